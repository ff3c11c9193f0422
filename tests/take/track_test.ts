import { assert, skill } from "../support/home.ts";
import { cloneAt, entryOf, forget, learn, memoryOf, note, PROJECT } from "../support/tracked.ts";
import { KIT, twoMachines } from "../support/two_machines.ts";

const [A, B] = ["code/app", "src/my app"];
const LOCAL = ".claude/settings.local.json";
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const lines = (home, path) => home.read(path).split("\n").filter(Boolean).sort();

async function hook(home, cwd, agent = "claude", env = {}) {
  home.write({ ".agents/kitbag/cache/quiet-sync": "" });
  const { out } = await home.run(`hook session-start --agent ${agent}`, { cwd, env, stdin: "{}" });
  const { systemMessage = "", hookSpecificOutput } = JSON.parse(out || "{}");
  return { banner: systemMessage, context: hookSpecificOutput?.additionalContext ?? "" };
}

/** Both machines track a clone of their own. `prepare` fills the first one's before that. */
function twoClones(name, body, { prepare = () => {}, files = {} } = {}) {
  twoMachines(name, async (a, b) => {
    await cloneAt(a, A, { files });
    await cloneAt(b, B, { url: "https://me@example.com:443/acme/App", files });
    const [memoryA, memoryB] = [memoryOf(a, A), memoryOf(b, B)];
    for (const each of ["build", "style"]) learn(a, memoryA, each, `One.\n\nTwo.\n\nThree, in ${a.path(A)}/lib.`);
    await prepare(a, b);
    await a.run("track", { cwd: A });
    await a.run("push");
    await b.run("track", { cwd: B });
    await body(a, b, memoryA, memoryB);
  }, { ".codex/AGENTS.md": "Be brief.\n" });
}

async function pushAll(...homes) {
  for (const home of homes) await home.run("push");
}

twoClones(
  "notes reach a clone at another path, and both machines can learn at once",
  async (a, b, memoryA, memoryB) => {
    assert.equal(b.read(`${memoryB}/build.md`), a.read(`${memoryA}/build.md`).replace(a.path(A), b.path(B)));
    learn(a, memoryA, "tests");
    learn(b, memoryB, "deploy");
    learn(a, memoryA, "same", "From the first.");
    learn(b, memoryB, "same", "From the second.");
    forget(b, memoryB, "style");
    const edit = (from, to, day) => (text) => text.replace(from, to).replace("2026-01-01", day);
    a.edit(`${memoryA}/build.md`, edit("One.", "First.", "2026-03-03"));
    b.edit(`${memoryB}/build.md`, edit("Two.", "Second.", "2026-02-02"));
    assert.doesNotMatch((await hook(b, B)).banner, /kept your/, "what Claude learns is no drift");
    assert.equal(b.exists(`${memoryB}/style.md`), false);
    await pushAll(a, b, a);
    for (const [home, memory] of [[a, memoryA], [b, memoryB]]) {
      assert.deepEqual(home.list(memory), ["MEMORY.md", "build.md", "deploy.md", "same.md", "tests.md"]);
      assert.deepEqual(
        lines(home, `${memory}/MEMORY.md`),
        ["build", "deploy", "same", "tests"].map((each) => entryOf(each).trim()),
      );
      assert.match(home.read(`${memory}/build.md`), /^ {2}modified: 2026-03-03.*\n---\n\nFirst.\n\nSecond.\n/m);
      assert.deepEqual(home.read(`${memory}/same.md`).match(/From the \w+|modified/g).sort(), [
        "From the first",
        "From the second",
        "modified",
      ]);
      assert.match((await home.run("status")).out, /^Disk +in sync$/m);
    }
  },
);

twoClones("an edit of a note beats its deletion, also between commits made offline", async (a, b, memoryA, memoryB) => {
  const isListed = () => a.read(`${memoryA}/MEMORY.md`).includes("(build.md)");
  forget(a, memoryA, "build");
  b.edit(`${memoryB}/build.md`, (text) => `${text}Kept.\n`);
  await pushAll(a, b, a);
  assert.ok(/Kept/.test(a.read(`${memoryA}/build.md`)) && isListed());

  b.edit(`${memoryB}/build.md`, (text) => `${text}Again.\n`);
  a.remove(`${memoryA}/build.md`);
  a.write({ [`${memoryA}/MEMORY.md`]: entryOf("style") });
  await pushAll(b, a);
  assert.ok(/Again/.test(a.read(`${memoryA}/build.md`)) && isListed());

  forget(a, memoryA, "build");
  learn(a, memoryA, "mine");
  await a.run("import -y");
  await a.git(KIT, "add", "-A");
  await a.git(KIT, "commit", "-qm", "offline");
  b.edit(`${memoryB}/build.md`, (text) => `${text}Third.\n`);
  learn(b, memoryB, "theirs");
  await pushAll(b, a);
  assert.match(a.read(`${memoryA}/build.md`), /Third/);
  assert.match(a.read(`${memoryA}/MEMORY.md`), /^(?=[^]*mine\.md)(?=[^]*theirs\.md)/);
});

twoClones(
  "the hook brings notes over unpushed ones, and gives Codex the index of its own profile",
  async (a, b, memoryA, memoryB) => {
    await b.run("config set cooldown 0");
    learn(a, memoryA, "tests");
    await a.run("push");
    learn(b, memoryB, "deploy");
    const { context } = await hook(b, B, "codex");
    for (const text of [b.path(memoryB), entryOf("tests").trim(), entryOf("deploy").trim()]) {
      assert.ok(
        context.includes(text),
        context,
      );
    }
    assert.equal((await hook(b, B)).context, "", "Claude reads it by itself");
    assert.equal((await hook(b, ".", "codex")).context, "");
    assert.equal((await hook(b, B, "codex", { CODEX_HOME: b.path("other-account") })).context, "");

    await a.run("new profile work");
    learn(a, memoryOf(a, A, ".claude-work"), "client");
    learn(a, ".claude-work/agent-memory/reviewer", "habits");
    await pushAll(a, b);
    assert.deepEqual(a.list(`${PROJECT}/memory-work`), ["MEMORY.md", "client.md"]);
    assert.doesNotMatch((await hook(b, B, "codex")).context + b.list(memoryB), /client/);
    await b.run("install --profile work");
    assert.ok(b.exists(`${memoryOf(b, B, ".claude-work")}/client.md`));
    assert.ok(b.exists(".claude-work/agent-memory/reviewer/habits.md"));
    assert.equal(b.exists(".claude/agent-memory"), false);
  },
  { prepare: (a) => a.run("install hook").then(() => a.run("push --only hook")) },
);

twoClones(
  "an emptied folder removes nothing, the last note can go, and a secret stays",
  async (a, b, memoryA, memoryB) => {
    for (const name of a.list(memoryA)) a.remove(`${memoryA}/${name}`);
    await a.run("push");
    assert.deepEqual(a.list(memoryA), ["MEMORY.md", "build.md", "style.md"]);

    for (const name of a.list(memoryA)) a.remove(`${memoryA}/${name}`);
    learn(a, memoryA, "fresh");
    assert.match((await a.run("push")).text, /has lost all 2 of its notes/);
    assert.match(a.read(`${PROJECT}/memory/MEMORY.md`), /build\.md/);
    await a.run(["sync", "--force", "--only", a.path(memoryA)]);
    a.remove(`${memoryA}/fresh.md`);

    for (const name of ["build", "style"]) {
      forget(a, memoryA, name);
      await a.run("push");
    }
    await b.run("push");
    assert.deepEqual([b.list(memoryB), b.read(`${memoryB}/MEMORY.md`)], [["MEMORY.md"], ""]);

    learn(a, memoryA, "login", `The token is ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8.`);
    assert.match((await a.run("push")).text, /login\.md:\d+.*holds a credential/);
    assert.equal(a.exists(`${PROJECT}/memory/login.md`), false);
  },
);

const personal = (a) =>
  a.write({
    [`${A}/${LOCAL}`]: json({
      permissions: { allow: ["Bash(make)", `Read(/${a.path(A)}/logs/**)`] },
      enableAllProjectMcpServers: true,
    }),
    [`${A}/CLAUDE.local.md`]: "Use my sandbox.\n",
    [`${A}/.claude/rules/mine.md`]: "Prefer tabs.\n",
    [`${A}/.claude/skills/seed/SKILL.md`]: skill("seed"),
    [`${A}/.claude/skills/seed/run.sh`]: { text: "#!/bin/sh\n", mode: 0o755 },
    [`${A}/.codex/config.toml`]: 'model_verbosity = "low"\n\n[mcp_servers.web]\ncommand = "web"\n',
    ".claude.json": json({
      projects: {
        [a.path(A)]: { hasTrustDialogAccepted: true, mcpServers: { db: { command: "db", args: [a.path(A)] } } },
      },
    }),
  });
const TEAM = { "AGENTS.md": "The team's.\n", ".claude/rules/team.md": "Team rule.\n" };

twoClones("personal things reach each clone and work tree, unseen by git, and without trust", async (a, b) => {
  assert.deepEqual(b.json(`${B}/${LOCAL}`), { permissions: { allow: ["Bash(make)", `Read(/${b.path(B)}/logs/**)`] } });
  assert.deepEqual(b.json(".claude.json").projects, {
    [b.path(B)]: { mcpServers: { db: { command: "db", args: [b.path(B)] } } },
  });
  assert.match(b.read(`${B}/.codex/config.toml`), /model_verbosity = "low"[^]*\[mcp_servers\.web\]/);
  assert.equal(a.read(`${A}/CLAUDE.local.md`), "Use my sandbox.\n");
  assert.equal(b.exists(`${B}/CLAUDE.local.md`), false, "it would hide the team's AGENTS.md");
  assert.deepEqual(b.list(`${B}/.claude/rules`), ["kitbag-personal.md", "mine.md", "team.md"]);
  assert.deepEqual(a.list(`${PROJECT}/rules`), ["mine.md"]);

  await b.git(B, "worktree", "add", "-q", b.path("tree"));
  const { banner, context } = await hook(b, "tree", "codex");
  assert.equal(banner, "");
  assert.match(context, /Use my sandbox[^]*Prefer tabs/);
  for (const folder of [".claude", ".agents"]) assert.equal(b.mode(`tree/${folder}/skills/seed/run.sh`), 0o755);
  assert.equal(b.read("tree/.codex/config.toml"), b.read(`${B}/.codex/config.toml`));

  b.write({
    "tree/.claude/rules/mine.md": "Prefer spaces.\n",
    [`${B}/${LOCAL}`]: json({ permissions: { allow: ["Bash(make)", "Bash(ls)"] } }),
  });
  b.edit(".claude.json", (text) => text.replace('"command": "db"', '"command": "db2"'));
  b.remove(`${B}/.claude/skills/seed`);
  await pushAll(b, a);
  assert.deepEqual(a.json(`${A}/${LOCAL}`), {
    permissions: { allow: ["Bash(make)", "Bash(ls)"] },
    enableAllProjectMcpServers: true,
  });
  assert.equal(a.json(".claude.json").projects[a.path(A)].mcpServers.db.command, "db2");
  assert.equal(a.read(`${A}/.claude/rules/mine.md`), "Prefer spaces.\n");
  assert.equal(a.exists(`${A}/.claude/skills/seed`), false);
  for (const [home, dir] of [[a, A], [b, B], [b, "tree"]]) {
    assert.equal(await home.git(dir, "status", "--porcelain"), "");
    assert.match((await home.run("status")).out, /^Disk +in sync$/m);
  }
}, { prepare: personal, files: TEAM });

twoClones("git clean, a new work tree and a commit of a personal file delete nothing", async (a, b) => {
  const kit = a.snapshot({ under: PROJECT });
  await b.git(B, "worktree", "add", "-q", b.path("tree"));
  await b.run("sync");
  await b.git(B, "worktree", "remove", "--force", b.path("tree"));
  await b.git(B, "worktree", "add", "-q", b.path("tree"));
  await b.git(B, "clean", "-qfdX");
  await a.git(A, "add", "-f", ".claude/rules/mine.md", ".codex/config.toml");
  await a.git(A, "commit", "-qm", "share");
  await b.run("push");
  assert.match((await a.run("push")).text, /config\.toml: is the team's, so Codex does not get/);
  assert.deepEqual(a.snapshot({ under: PROJECT }), kit);
  assert.equal(await a.git(A, "status", "--porcelain"), "");
  for (const dir of [B, "tree"]) assert.equal(b.read(`${dir}/.claude/rules/mine.md`), "Prefer tabs.\n");

  b.write({ [`${B}/.claude/rules/draft.md`]: "For everyone.\n" });
  assert.match((await b.run("push")).text, /draft\.md: is new, and may be meant for the team/);
  assert.equal(await b.git(B, "status", "--porcelain"), "?? .claude/rules/draft.md");
  await b.run("push --only draft.md");
  assert.equal(await b.git(B, "status", "--porcelain"), "");

  const files = () => Object.entries(b.snapshot({ under: B })).filter(([path]) => !path.includes(".kitbag"));
  const before = files();
  await b.run("track --stop", { cwd: "tree" });
  await b.run("sync");
  assert.deepEqual(files(), before);
  assert.equal(await b.git(B, "status", "--porcelain"), "");
  assert.ok(b.json(".claude.json").projects[b.path(B)].mcpServers.db);
}, { prepare: personal, files: TEAM });

twoClones("a new permission waits for a person, and a clone's link leads no write out of it", async (a, b) => {
  await b.run("config set cooldown 0");
  a.write({ [`${A}/${LOCAL}`]: json({ permissions: { allow: ["Bash(make)"] } }) });
  await a.run("push");
  assert.match((await hook(b, B)).banner, /permissions\.allow/);
  assert.equal(b.exists(`${B}/${LOCAL}`), false);
  b.write({ "elsewhere/.keep": "", [`${B}/.claude`]: { link: b.path("elsewhere") } });
  await b.run("sync");
  assert.deepEqual(b.list("elsewhere"), [".keep"]);
});

twoClones(
  "another clone is offered once, a fork joins by name, and a renamed folder is followed",
  async (a, b, memoryA) => {
    await cloneAt(b, "archive");
    assert.match((await hook(b, "archive")).banner, /example\.com\/acme\/app.* track`/);
    b.edit("archive/.kitbag/snooze.json", (text) => text.replace(/"bannerAt": "\d+/, '"bannerAt": "2001'));
    assert.equal((await hook(b, "archive")).banner, "");
    assert.equal(b.exists(memoryOf(b, "archive")), false);

    await cloneAt(b, "fork", { url: "git@work:me/app.git" });
    await b.run("track example.com/acme/app", { cwd: "fork" });
    assert.ok(b.exists(`${memoryOf(b, "fork")}/build.md`));
    assert.match(b.read(`${PROJECT}/remotes`), /^work\/me\/app$/m);

    await cloneAt(b, "scratch", { url: null });
    assert.match((await b.run("track", { cwd: "scratch", code: 1 })).err, / track NAME/);
    await b.run(["track", "../My Notes"], { cwd: "scratch" });
    assert.deepEqual(b.list(`${KIT}/projects`), ["example.com", "my-notes"]);
    await cloneAt(b, "src/my_app", { url: "git@example.com:acme/other" });
    assert.match((await b.run("track", { cwd: "src/my_app", code: 6 })).err, /shares Claude's memory with/);

    learn(a, memoryA, "unpushed");
    Deno.renameSync(a.path(A), a.path("code/renamed"));
    await hook(a, "code/renamed");
    assert.ok(a.exists(`${memoryOf(a, "code/renamed")}/build.md`));
    await a.run("push");
    assert.ok(a.exists(`${memoryOf(a, "code/renamed")}/unpushed.md`));
  },
);

twoClones("import NOTE lifts it to the memories, and what is not tracked is named", async (a, b, memoryA, memoryB) => {
  a.write({ [`${memoryA}/style.md`]: note("style", "See [[not-yet]].") });
  await a.run("import style", { cwd: A });
  await pushAll(a, b);
  assert.match(b.read(".codex/AGENTS.md"), /- style: About style/);
  for (const [home, memory] of [[a, memoryA], [b, memoryB]]) {
    assert.deepEqual([home.list(memory), home.read(`${memory}/MEMORY.md`)], [
      ["MEMORY.md", "build.md"],
      entryOf("build"),
    ]);
  }

  learn(a, memoryOf(a, "code/site"), "colours");
  a.write({ ".claude.json": json({ projects: { [a.path("code/api")]: { mcpServers: { db: { command: "db" } } } } }) });
  for (const verb of ["status", "import"]) {
    const said = (await a.run(verb)).text.split("\n").filter((line) => line.includes(" track`"));
    assert.equal(said.length, 1);
    assert.match(said[0], /code-site, ~\/code\/api/);
  }
});

twoClones("doctor and budget count the index, and the hook shortens one that is too long", async (a, _b, memoryA) => {
  const bytes = async () => (await a.runJson("budget -a claude", { cwd: A })).agents[0].bytes;
  const before = await bytes();
  a.edit(`${memoryA}/MEMORY.md`, (text) => text + entryOf("more"));
  assert.equal(await bytes(), before + new TextEncoder().encode(entryOf("more")).length);
  a.write({
    [`${memoryA}/MEMORY.md`]: Array.from({ length: 210 }, (_, index) => entryOf(`a-long-name-of-a-note-${index}`)).join(
      "",
    ),
  });
  assert.match(
    (await a.run("doctor -a claude", { cwd: A, code: "any" })).text,
    /gets 200 lines of the memory's index, and it has 210/,
  );
  const { context } = await hook(a, A, "codex");
  assert.ok(context.length > 8000 && context.length <= 10_000);
  assert.match(context, /MEMORY\.md there has the rest/);
});

twoClones("what was dropped while a clone was not tracked does not come back", async (a, b, memoryA, memoryB) => {
  await b.run("track --stop", { cwd: B });
  a.write({
    [`${A}/${LOCAL}`]: json({ permissions: { allow: ["Bash(ls)"] } }),
    [`${A}/CLAUDE.local.md`]: "Use staging.\n",
  });
  forget(a, memoryA, "style");
  await a.run("push");
  const kit = a.snapshot({ under: PROJECT });
  await b.run("update");
  assert.match((await b.run("track", { cwd: B })).text, /Bash\(make\).*which the kit once had and has dropped/);
  await pushAll(b, a);
  assert.deepEqual(a.snapshot({ under: PROJECT }), kit);
  assert.deepEqual([b.list(memoryB), b.read(`${B}/CLAUDE.local.md`)], [["MEMORY.md", "build.md"], "Use staging.\n"]);
}, { prepare: personal });

twoClones("an undo of track leaves other machines tracking, and a clone that the kit drops is named", async (a, b) => {
  learn(b, memoryOf(b, "third"), "own");
  await cloneAt(b, "third");
  await b.run("track", { cwd: "third" });
  await b.run("undo");
  await pushAll(b, a);
  assert.ok(a.exists(`${PROJECT}/memory/own.md`));
  assert.deepEqual(b.list(memoryOf(b, "third")), ["MEMORY.md", "own.md"]);
  a.remove(`${KIT}/projects`);
  await pushAll(a, b);
  assert.match((await b.run("status")).out, /until `.*track` there: .*src\/my app/);
});

twoClones(
  "a late AGENTS.md is not hidden by kitbag's own copy, and a renamed clone keeps its servers",
  async (a, b) => {
    for (const [home, dir] of [[a, A], [b, B]]) {
      await home.commit(dir, { "AGENTS.md": "The team's.\n" });
      await home.run("sync");
    }
    assert.deepEqual([a.exists(`${A}/CLAUDE.local.md`), b.exists(`${B}/CLAUDE.local.md`)], [true, false]);
    assert.equal(b.read(`${B}/.claude/rules/kitbag-personal.md`), "Use my sandbox.\n");
    Deno.renameSync(a.path(A), a.path("code/renamed"));
    await a.run("push", { cwd: "code/renamed" });
    assert.deepEqual(Object.values(a.json(".claude.json").projects).map(({ mcpServers }) => mcpServers.db.command), [
      "db",
      "db",
    ]);
  },
  { prepare: personal },
);

twoMachines("a machine that gets a repository's server is told which variable it needs", async (a, b) => {
  await cloneAt(a, "app");
  await cloneAt(b, "app");
  const mcpServers = { docs: { command: "sh", env: { DOCS_TOKEN: `ghp_${"aB3x".repeat(9)}` } } };
  a.write({ ".claude.json": JSON.stringify({ projects: { [a.path("app")]: { mcpServers } } }) });
  await a.run("track", { cwd: "app" });
  await a.run("push");
  await b.run("update");
  assert.match((await b.run("track", { cwd: "app" })).text, /server docs needs DOCS_TOKEN/);
  assert.doesNotMatch((await b.run("sync")).text, /DOCS_TOKEN/);
  assert.match((await b.run("doctor --strict", { cwd: "app", code: 1 })).text, /needs the variable DOCS_TOKEN/);
});
