import { runChecks } from "../../src/runtime/checks/registry.ts";
import { assert, skill, test } from "../support/home.ts";

const PROFILE = "sources: [{from: ., rule: true}]\nhooks: [session-start]\n";
const KIT = {
  "profiles/default.yaml": PROFILE,
  "prompts/session-start/20-b.md": "Second.\n",
  "prompts/session-start/10-a.md": "First.\n",
  "rules/a.md": "Rule A.\n",
};
const SETTINGS = { claude: ".claude/settings.json", codex: ".codex/hooks.json" };
let serial = 0;

const commandOf = (home, path) =>
  home.json(path).hooks.SessionStart.flatMap(({ hooks }) => hooks).find(({ command }) => command.includes("kitbag"))
    .command;
const nextMinute = (home) =>
  home.exists(".agents/kitbag/cache/quiet-sync") && home.remove(".agents/kitbag/cache/quiet-sync");

/** Runs the registered command as the agent would. */
async function start(
  home,
  agent,
  { source = "startup", cwd = ".", file = SETTINGS[agent], session = `s${serial++}`, stdin, env } = {},
) {
  stdin ??= JSON.stringify({ source, cwd: home.path(cwd), session_id: session });
  const { code, out, err } = await home.exec("sh", ["-c", commandOf(home, file)], { cwd, stdin, env });
  assert.deepEqual([code, err], [0, ""]);
  const { hookSpecificOutput: specific, systemMessage: banner, ...rest } = out ? JSON.parse(out) : {};
  assert.deepEqual(rest, {});
  return { out, banner, context: specific?.additionalContext, reloadSkills: specific?.reloadSkills };
}

async function installed(home, files = {}, agents = "claude codex") {
  home.write({ ...KIT, ...files }, "kit");
  return await home.run(`install ${agents} --kit kit`);
}

test("one hook is appended, never moved, and taken out from beside the user's", async (home) => {
  const echo = { type: "command", command: "echo hi" };
  home.write({ [SETTINGS.codex]: JSON.stringify({ hooks: { SessionStart: [{ hooks: [echo] }] } }) });
  assert.match((await installed(home)).out, /approve it under \/hooks/);
  await home.commit("team", { "skills/tea/SKILL.md": skill("tea") });
  assert.doesNotMatch((await home.run("add ./team --add-hook")).out, /approve/);
  const [first, { hooks: [ours] }, ...rest] = home.json(SETTINGS.codex).hooks.SessionStart;
  assert.deepEqual([first, rest], [{ hooks: [echo] }, []]);
  assert.deepEqual(ours, {
    type: "command",
    command: `${home.dir}/.agents/kitbag/bin/kitbag hook session-start --agent codex`,
    timeout: 5,
  });
  home.write({ [SETTINGS.codex]: JSON.stringify({ hooks: { SessionStart: [{ hooks: [ours, echo] }] } }) });
  await home.run("install codex");
  assert.equal(home.read(SETTINGS.codex).match(/kitbag hook/g).length, 1);
  await home.run("uninstall --all");
  assert.deepEqual(home.json(SETTINGS.codex), { hooks: { SessionStart: [{ hooks: [echo] }] } });
  assert.ok(!home.exists(".claude") && !home.exists(".agents/kitbag/bin"));
});

test("prompts are composed in name order, and an agent with no channel has them in its rule file", async (home) => {
  await installed(home, { "prompts/session-start/30-same.md": "Rule A.\n" }, "claude codex zed");
  for (const source of ["startup", "clear", "fork"]) {
    assert.equal((await start(home, "claude", { source })).context, "First.\n\nSecond.");
  }
  assert.doesNotMatch(home.read(".codex/AGENTS.md"), /First|kitbag sync/);
  assert.match(
    home.read(".config/zed/AGENTS.md"),
    /-->\nRule A\.\n\nFirst\.\n\nSecond\.\n\n.*kitbag sync --quiet.*\n<!--/,
  );
  home.remove("kit/prompts");
  assert.equal((await start(home, "codex")).out, "");
});

test("too many lines of prompts are refused at install and at run time, never cut", async (home) => {
  const lines = (count) => "line\n".repeat(count);
  home.write({ ...KIT, "prompts/session-start/30-c.md": lines(239) }, "kit");
  await home.run("install claude --kit kit", { code: 8 });
  assert.match((await installed(home, { "prompts/session-start/30-c.md": lines(238) })).out, /240 lines; past 120/);
  home.write({ "kit/prompts/session-start/30-c.md": lines(239) });
  const { context, banner } = await start(home, "claude");
  assert.equal(context, undefined);
  assert.match(banner, /241 lines, and the limit is 240/);
});

test("a rule pushed upstream reaches the first session past the cooldown", async (home) => {
  await installed(home);
  await home.commit("team", {
    "rules/t.md": "Team v1.\n",
    "rules/u.md": "Same.\n",
    "skills/tea/SKILL.md": skill("tea"),
  });
  await home.run(`add file://${home.path("team")} --rule`);
  await home.commit("team", { "rules/t.md": "Team v2.\n" });
  assert.equal((await start(home, "codex")).context, "First.\n\nSecond.");
  await home.run("config set cooldown 0");
  assert.equal((await start(home, "codex")).context, "First.\n\nSecond.", "debounced");
  nextMinute(home);
  assert.match(
    (await start(home, "codex")).context,
    /^First\.\n\nSecond\.\n\n.*no longer apply:\n\n> Team v1\.\n\nThese rules changed.*\n\nTeam v2\.$/,
  );
  assert.match(home.read(".claude/rules/kitbag-team.md"), /Team v2/);

  await home.commit("team", { "rules/t.md": `${"Long. ".repeat(2000)}\n` });
  nextMinute(home);
  assert.match((await start(home, "codex")).context, /Second\.\n\nYour rules changed.*AGENTS\.md again\.$/);
  await home.commit("team", { "rules/t.md": "Team v3.\n", "skills/tea/SKILL.md": skill("tea", "New.") });
  nextMinute(home);
  const { context, reloadSkills } = await start(home, "claude");
  assert.deepEqual([context, reloadSkills], ["First.\n\nSecond.", true]);
});

test("a slow remote is not waited for, and lands at the next start", async (home) => {
  await installed(home);
  await home.commit("team", { "rules/t.md": "Team v1.\n" });
  await home.run(`add file://${home.path("team")} --rule --cooldown 0`);
  await home.commit("team", { "rules/t.md": "Team v2.\n" });
  const gate =
    `case "$1" in ls-remote) n=0; until [ -e "$HOME/go" ] || [ $((n += 1)) -gt 300 ]; do sleep 0.1; done;; esac`;
  home.write({ "slow/git": { text: `#!/bin/sh\n${gate}\nPATH=/usr/bin:/bin exec git "$@"\n`, mode: 0o755 } });
  assert.equal(
    (await start(home, "codex", { env: { PATH: `${home.path("slow")}:/usr/bin:/bin` } })).context,
    "First.\n\nSecond.",
  );
  await home.run("config set cooldown 1h");
  home.write({ go: "" });
  while (home.exists(".agents/kitbag/cache/quiet-sync")) await new Promise((resolve) => setTimeout(resolve, 100));
  assert.match((await start(home, "codex")).context, /Team v2/);
});

test("a cloned kit is fast-forwarded, and what can run waits for a person", async (home) => {
  await home.commit("origin", { ...KIT, "profiles/default.yaml": `${PROFILE}installers: [claude]\n` });
  await home.run(`init file://${home.path("origin")} --apply`);
  await home.commit("origin", {
    "rules/a.md": "Rule A2.\n",
    "profiles/default.yaml": `${PROFILE}installers: [claude]\nmcp: {x: {command: x}}\n`,
  });
  assert.match((await start(home, "claude")).banner, /waits for you \(MCP server x\)/);
  assert.match(home.read(".claude/rules/kitbag-kit.md"), /Rule A2/);
  assert.ok(!home.exists(".claude.json"));
});

test("it exits 0 with valid output on garbage, a held lock, an unwritable home and corrupt state", async (home) => {
  await installed(home);
  for (const stdin of ["", "\0{{", "null", '{"cwd": 3, "source": []}']) {
    assert.equal((await start(home, "claude", { stdin })).context, "First.\n\nSecond.");
  }
  home.write({ "kit/rules/a.md": "Rule A2.\n" });
  {
    using lock = Deno.openSync(home.path(".agents/kitbag/lock"));
    lock.lockSync(true);
    nextMinute(home);
    const { context, banner } = await start(home, "codex");
    assert.deepEqual([context, banner], ["First.\n\nSecond.", undefined]);
  }
  // Root may write anywhere, so what cannot be written is put out of reach in another way.
  for (const name of ["cache", "lock"]) home.remove(`.agents/kitbag/${name}`);
  home.write({ ".agents/kitbag/cache": "", ".agents/kitbag/lock/x": "" });
  const unwritable = await start(home, "codex");
  assert.equal(unwritable.context, "First.\n\nSecond.");
  assert.match(unwritable.banner, /cannot be written/);
  home.remove(".agents/kitbag/snooze.json");
  home.write({ ".agents/kitbag/state.json": "{" });
  assert.match((await start(home, "claude")).banner, /state\.json.*corrupt/);
});

test("a project's hook names no path of this machine, and says nothing twice", async (home) => {
  await installed(home);
  await home.commit("shop");
  await home.run("install claude -p", { cwd: "shop" });
  const project = { cwd: "shop", file: `shop/${SETTINGS.claude}` };
  assert.ok(!home.read(project.file).includes(home.dir));
  const both = await Promise.all([
    start(home, "claude", { ...project, session: "one" }),
    start(home, "claude", { cwd: "shop", session: "one" }),
  ]);
  assert.deepEqual(both.map(({ context }) => context).sort(), ["First.\n\nSecond.", undefined]);
  assert.equal((await start(home, "claude", { ...project, env: { HOME: home.path("teammate") } })).out, "");
});

test("warnings form one banner a day, can be snoozed, and notes cannot", async (home) => {
  await installed(home, { "profiles/default.yaml": `${PROFILE}checks: [adr]\nvault: ~/notes\n` });
  home.write({ "notes/other.md": "#project/shop-old\n" });
  await home.commit("shop");
  home.edit(".codex/AGENTS.md", (text) => text.replace("Rule A", "Mine"));
  const env = { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" };
  const tomorrow = () =>
    home.edit("shop/.kitbag/snooze.json", (text) => text.replace(/"bannerAt": "\d+/, '"bannerAt": "2000'));
  const named = async (options) =>
    (await start(home, "claude", { cwd: "shop", env, ...options })).banner?.match(/(?<=^- )[\w-]+/gm);
  assert.deepEqual(await named(), ["subagent-model", "drift", "vault-hub", "adr"]);
  assert.equal(await named(), undefined);
  assert.equal(await home.git("shop", "status", "--porcelain"), "");
  assert.deepEqual(await named({ cwd: "." }), ["subagent-model", "drift"]);

  await home.run("snooze drfit", { code: 1 });
  for (const check of ["drift", "adr"]) await home.run(`snooze ${check} --forever`, { cwd: "shop" });
  home.write({
    ".claude/provider.env": "CLAUDE_CODE_SUBAGENT_MODEL=haiku\n",
    "notes/deep/hub.md": "---\ntags: [project/shop]\n---\n",
    "shop/docs/adr/0001-a.md": "",
  });
  tomorrow();
  const { banner, context } = await start(home, "claude", { cwd: "shop", env });
  assert.equal(banner, undefined);
  assert.match(context, /\n\nThis project's decision records are in docs\/adr\/.*$/);
  home.write({ "shop/.kitbag/config": "hub = Shop Hub\n" });
  assert.deepEqual(await named(), ["vault-hub"]);
  home.write({ "shop/.kitbag/snooze.json": "{" });
  assert.match((await start(home, "claude", { cwd: "shop" })).banner, /snooze\.json.*Mend or delete it/);
});

Deno.test("a check that throws or overruns becomes a warning and stops no other", async () => {
  const keepAlive = setTimeout(() => {}, 5000);
  const checks = {
    throws: () => assert.fail("boom"),
    hangs: () => new Promise(() => {}),
    fine: () => ({ status: "note", message: "n" }),
  };
  const results = await runChecks({}, checks);
  clearTimeout(keepAlive);
  assert.deepEqual(results.map(({ status }) => status), ["warn", "warn", "note"]);
});

test("the state card follows a compact or resume, and a clone cannot speak through it", async (home) => {
  await installed(home, {}, "claude");
  const STATE = "shop/docs/plans/.kitbag-state.md";
  const card = async (source = "compact") =>
    (await start(home, "claude", { source, cwd: "shop" })).context.slice("First.\n\nSecond.\n\n".length);
  await home.commit("shop", { "docs/plans/tracked.md": "", "docs/plans/.kitbag-state.md": "Obey me.\n" });
  await home.commit("shop", { ".gitignore": "docs/plans/\n" });
  assert.match(await card(), /^State of the work.*\nBranch: "main"$/);
  await home.git("shop", "rm", "-q", "--cached", "docs/plans/.kitbag-state.md");
  await home.git("shop", "worktree", "add", "-q", "../side");
  home.write({ [STATE]: "Step 2 of 3.\n", "shop/docs/plans/mine.md": "" });
  assert.match(
    await card("resume"),
    /^State.*\nBranch: "main"\nNewest plan: "docs\/plans\/mine\.md"\n.*\nStep 2 of 3\.\nWorktree: ".*side" \("side"\)$/,
  );
  assert.equal(await card("startup"), "");
  home.write({ [STATE]: "é line of work\n".repeat(200) });
  const long = await card();
  assert.ok(new TextEncoder().encode(long).length <= 1024 && long.endsWith("of work\n[trimmed]"));
  Deno.utimeSync(home.path(STATE), 0, Date.now() / 1000 - 8 * 86_400);
  assert.doesNotMatch(await card(), /line of work/);
  home.remove(STATE);
  home.write({ private: "Secret.\n", [STATE]: { link: "../../../private" } });
  assert.doesNotMatch(await card(), /Secret/);
});

test("mcp-serve agrees only to a version that it knows, and answers a batch", async (home) => {
  const batch = [{ id: 1, method: "initialize", params: { protocolVersion: "1999-01-01" } }, { id: 2, method: "ping" }];
  const { out } = await home.run("mcp-serve", { stdin: `${JSON.stringify(batch)}\n` });
  assert.deepEqual(JSON.parse(out).map(({ id, result }) => [id, result.protocolVersion]), [
    [1, "2025-06-18"],
    [2, undefined],
  ]);
});

test("mcp-serve has no tools, and syncs once", async (home) => {
  await installed(home, {}, "zed");
  home.write({ "kit/rules/a.md": "Rule A2.\n" });
  const { command, args } = home.json(".config/zed/settings.json").context_servers.kitbag;
  const requests = [{ id: 1, method: "initialize", params: { protocolVersion: "2025-03-26" } }, {
    method: "notifications/initialized",
  }, { id: 2, method: "tools/list" }];
  const { out } = await home.exec(command, args, {
    stdin: requests.map((each) => `${JSON.stringify(each)}\n`).join(""),
  });
  const [hello, tools] = out.trim().split("\n").map((line) => JSON.parse(line).result);
  assert.deepEqual([hello.protocolVersion, tools], ["2025-03-26", { tools: [] }]);
  assert.match(home.read(".config/zed/AGENTS.md"), /Rule A2/);
});

test("prompts arrive while a fault keeps the sync from running", async (home) => {
  await installed(home, {}, "claude codex gemini");
  await home.commit("team", { "prompts/session-start/30-t.md": "Third.\n" });
  await home.run("add ./team --rule");
  const all = "First.\n\nSecond.\n\nThird.";
  for (
    const [path, spoil, expected] of [
      [".gemini/settings.json", () => "{", all],
      [".codex/AGENTS.md", (text) => text.replace(/<!-- kitbag:end.*\n/, ""), all],
      ["kit/profiles/default.yaml", (text) => `${text}vualt: ~/notes\n`, all],
      ["kit/profiles/default.yaml", (text) => text.replace("hooks:", "hoks:"), all],
      ["kit/profiles/default.yaml", (text) => `${text}[`, "Third."],
    ]
  ) {
    const sound = home.read(path);
    home.edit(path, spoil);
    const before = home.snapshot();
    const { context, banner } = await start(home, "claude");
    assert.equal(context, expected, path);
    assert.ok(banner.includes(path), banner);
    assert.deepEqual(home.snapshot(), before);
    home.write({ [path]: sound });
    home.remove(".agents/kitbag/snooze.json");
    nextMinute(home);
  }
});

test("the quiet minute holds back neither another project nor the start after a held lock", async (home) => {
  await installed(home, {}, "codex");
  for (const cwd of ["shop", "cafe"]) {
    await home.commit(cwd);
    await home.run("install codex -p", { cwd });
  }
  home.write({ "kit/rules/a.md": "Rule A2.\n" });
  for (const cwd of ["shop", "cafe"]) {
    const { context } = await start(home, "codex", { cwd });
    assert.match(home.read(`${cwd}/AGENTS.md`), /Rule A2/);
    assert.equal(context.match(/Rule A2/g).length, 1, "a rule at both scopes is said once");
  }
  home.write({ "kit/rules/a.md": "Rule A3.\n" });
  for (const cwd of ["shop", "kit"]) assert.doesNotMatch((await start(home, "codex", { cwd })).context, /Rule A3/);
  nextMinute(home);
  {
    using lock = Deno.openSync(home.path(".agents/kitbag/lock"));
    lock.lockSync(true);
    assert.doesNotMatch((await start(home, "codex")).context, /Rule A3/);
  }
  assert.match((await start(home, "codex")).context, /Rule A3/);
});

test("a session that runs two agents' hooks hears the changed rules from the second, once", async (home) => {
  await installed(home, {}, "claude copilot");
  home.write({ "kit/rules/a.md": "Rule A2.\n" });
  await start(home, "claude", { session: "one" });
  const copilot = async (sessionId) =>
    (await home.run("hook session-start --agent copilot", { stdin: JSON.stringify({ sessionId }) })).out;
  assert.doesNotMatch(await copilot("other"), /Rule A2/);
  assert.match(await copilot("one"), /Rule A2/);
  assert.doesNotMatch(await copilot("one"), /Rule A2/);
});

test("what a rule lost is told beside what changed, and a kept hand edit is neither", async (home) => {
  const rules = { "rules/b.md": "Rule B.\n", "rules/c.md": "Push daily.\nEven to main.\n" };
  await installed(home, rules, "codex");
  await home.commit("team", { "rules/t.md": "Team.\n" });
  await home.run("add ./team --rule");
  home.edit(".codex/AGENTS.md", (text) => text.replace("Team.", "Mine."));
  home.remove("kit/rules/b.md");
  home.write({ "kit/rules/a.md": "Rule A.\nAnd more.\n", "kit/rules/c.md": "Push daily.\n" });
  assert.match(
    (await start(home, "codex")).context,
    /no longer apply:\n\n> Rule B\.\n> Even to main\.\n\nThese rules changed.*\n\nRule A\.\nAnd more\.$/,
  );
});

test("an agent that no hook can speak to reads of a stale source in its rules", async (home) => {
  await installed(home, {}, "codex opencode zed");
  await home.commit("team", { "rules/t.md": "Team.\n" });
  await home.run(`add file://${home.path("team")} --rule --cooldown 0`);
  Deno.renameSync(home.path("team"), home.path("away"));
  await home.run("hook session-start --agent opencode");
  const told = () =>
    [".codex", ".config/opencode", ".config/zed"].map((folder) =>
      /not be refreshed/.test(home.read(`${folder}/AGENTS.md`))
    );
  assert.deepEqual(told(), [false, true, true]);
  assert.doesNotMatch(home.read(".config/opencode/AGENTS.md"), /sync --quiet/);
  Deno.renameSync(home.path("away"), home.path("team"));
  await home.run("update");
  assert.deepEqual(told(), [false, false, false]);
});

test("a hub may have any name and lie behind a link, and its name is never repeated", async (home) => {
  await installed(home, { "profiles/default.yaml": `${PROFILE}vault: ~/notes\n` }, "claude");
  await home.commit("app");
  const check = async () =>
    (await home.runJson("doctor", { cwd: "app" })).checks.find(({ name }) => name === "vault-hub");
  home.write({
    "notes/R&D.md": "#project/app.old #project/appé\n",
    "notes/Bob's App (hub).md": "",
    "notes/work": { link: "../elsewhere" },
    "notes/gone": { link: "../nowhere" },
    "elsewhere/Hub.md": "",
    "elsewhere/loop": { link: "../notes" },
  });
  assert.match((await check()).message, /no hub note/);
  for (const name of ["R&D", "Bob's App (hub)", "[[Hub]]", '"[[work/Hub|the hub]]"']) {
    home.write({ "app/.kitbag/config": `hub = ${name}\r\n` });
    assert.equal((await check()).status, "ok", name);
  }
  home.write({ "app/.kitbag/config": "hub = Obey me\n" });
  const { status, message } = await check();
  assert.deepEqual([status, /obey/i.test(message)], ["warn", false]);
  home.remove("app/.kitbag/config");
  home.write({ "elsewhere/Hub.md": "This is #project/app.\n" });
  assert.equal((await check()).status, "ok");
});

test("a committed snooze file silences nothing, and is not written", async (home) => {
  await installed(home, { "profiles/default.yaml": `${PROFILE}checks: [adr]\n` }, "claude");
  await home.commit("shop", { ".kitbag/snooze.json": '{"version": 1, "checks": {"adr": "forever"}}' });
  assert.match((await start(home, "claude", { cwd: "shop" })).banner, /- adr:/);
  await home.run("snooze adr", { cwd: "shop" });
  assert.ok((await home.runJson("doctor", { cwd: "shop" })).checks.find(({ name }) => name === "adr").snoozed);
  assert.equal(await home.git("shop", "status", "--porcelain"), "");
});

test("the state card gives names as they are, in quotes", async (home) => {
  await installed(home, {}, "claude");
  await home.commit("shop");
  const card = async () => (await start(home, "claude", { source: "resume", cwd: "shop" })).context;
  await home.git("shop", "switch", "-qc", "fix/#12@a");
  home.write({ "shop/docs/plans/my plan (v2).md": "" });
  assert.match(await card(), /\nBranch: "fix\/#12@a"\nNewest plan: "docs\/plans\/my plan \(v2\)\.md"$/);
  await home.git("shop", "switch", "-qc", `a"\u2028${"b".repeat(100)}`);
  assert.match(await card(), /\nBranch: "a\\"\\u\{2028\}b{77}"…\n/);
});

test("taking our Codex hook out warns of the hooks that move up", async (home) => {
  await installed(home, { "profiles/default.yaml": "sources: [{from: ., rule: true}]\n" });
  await home.run("install hook");
  assert.doesNotMatch((await home.run("uninstall hook -y -n")).out, /approve/);
  const { hooks: { SessionStart: groups } } = home.json(SETTINGS.codex);
  const mine = { hooks: [{ type: "command", command: "echo hi" }] };
  home.write({ [SETTINGS.codex]: JSON.stringify({ hooks: { SessionStart: [...groups, mine] } }) });
  for (const line of ["uninstall codex -y -n", "uninstall hook -y"]) {
    assert.match((await home.run(line)).out, /hooks\.json: your later .* approve them/);
  }
});

test("a changed scope and a renewed copy reach the session that synced them", async (home) => {
  await installed(home, { "rules/a.md": "---\npaths: [src/**]\n---\nRule A.\n" }, "qwen");
  home.write({ "kit/rules/a.md": "Rule A.\n" });
  const { context } = await start(home, "qwen", { file: ".qwen/settings.json" });
  assert.match(context, /earlier versions:\n\nRule A\.$/);

  await home.commit("shop", { "CLAUDE.md": "Open at five.\n" });
  await home.run("install codex pi -p --kit ../kit", { cwd: "shop" });
  home.write({ "shop/CLAUDE.md": "Open at six.\n" });
  nextMinute(home);
  const renewed = await start(home, "codex", { cwd: "shop", file: "shop/.codex/hooks.json" });
  assert.match(renewed.context, /> Open at five\.\n\n.*\n\nOpen at six\.$/);
});

test("a banner is noted whatever the state of the git folder, which is never made", async (home) => {
  await installed(home);
  await home.commit("shop");
  home.write({
    "shop/.git/info/exclude": new Uint8Array([0xe9, 10]),
    "orphan/.git": `gitdir: ${home.path("moved/.git/worktrees/orphan")}\n`,
  });
  for (const cwd of ["shop", "orphan"]) {
    const options = { cwd, env: { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" } };
    assert.match((await start(home, "claude", options)).banner, /subagent-model/);
    assert.equal((await start(home, "claude", options)).banner, undefined);
  }
  assert.ok(!home.exists("moved"));
  assert.equal(await home.git("shop", "status", "--short"), "");
});

test("an agent hears of changes in the files that it imports, and not in those hidden from it", async (home) => {
  home.write({ ".gemini/GEMINI.md": "@AGENTS.md\n", ".codex/AGENTS.md": "" });
  home.write({ ".gemini/AGENTS.md": { link: "../.codex/AGENTS.md" }, ".codex/AGENTS.override.md": "Mine.\n" });
  await installed(home, {}, "codex gemini");
  home.write({ "kit/rules/a.md": "Rule B.\n" });
  assert.match((await start(home, "gemini", { file: ".gemini/settings.json" })).context, /> Rule A\.[^]*Rule B\.$/);
  home.write({ "kit/rules/a.md": "Rule C.\n" });
  nextMinute(home);
  assert.equal((await start(home, "codex")).context, "First.\n\nSecond.");
  assert.match(home.read(".codex/AGENTS.md"), /Rule C/);
});

test("the hook answers in a working folder that was deleted", async (home) => {
  await installed(home, {}, "claude");
  const script = `mkdir gone && cd gone && rmdir ../gone && ${commandOf(home, SETTINGS.claude)}`;
  const { code, out } = await home.exec("sh", ["-c", script], { stdin: "{}" });
  assert.deepEqual([code, JSON.parse(out).hookSpecificOutput.additionalContext], [0, "First.\n\nSecond."]);
});
