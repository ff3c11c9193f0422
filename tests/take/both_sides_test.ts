// One machine removes or replaces what the other has just edited.
import { assert, skill } from "../support/home.ts";
import { editSettings, KIT, SETTINGS, twoMachines } from "../support/two_machines.ts";

const group = (...commands) => ({ matcher: "Bash", hooks: commands.map((command) => ({ type: "command", command })) });
const withHooks = (...commands) => ({ [SETTINGS]: JSON.stringify({ hooks: { PreToolUse: [group(...commands)] } }) });
const setGroup = (home, ...commands) => editSettings(home, ({ hooks }) => hooks.PreToolUse = [group(...commands)]);
const groupsOf = (home) => home.json(SETTINGS).hooks.PreToolUse;
const madeUpToken = () => `ghp_${crypto.randomUUID().replaceAll("-", "")}Zq7X`;

async function pushOffline(a, b) {
  Deno.renameSync(a.path("remote.git"), a.path("away.git"));
  await b.run("push", { code: 2 });
  Deno.renameSync(a.path("away.git"), a.path("remote.git"));
}

const ORDERS = { "": () => {}, ", after a pull": (_, b) => b.run("update"), ", after a push offline": pushOffline };

for (const [when, first] of Object.entries(ORDERS)) {
  twoMachines(`two edits of one hook group make one group${when}`, async (a, b) => {
    setGroup(a, "one");
    await a.run("push");
    setGroup(b, "one", "two", "three");
    await first(a, b);
    await b.run("push");
    await a.run("update");
    for (const home of [a, b]) assert.deepEqual(groupsOf(home), [group("one", "three")]);
  }, withHooks("one", "two"));

  twoMachines(`one machine's matcher and the other's command make one hook${when}`, async (a, b) => {
    editSettings(a, ({ hooks }) => hooks.PreToolUse[0].matcher = "Edit");
    await a.run("push");
    setGroup(b, "new");
    await first(a, b);
    await b.run("push");
    await a.run("update");
    for (const home of [a, b]) assert.deepEqual(groupsOf(home), [{ ...group("new"), matcher: "Edit" }]);
  }, withHooks("old"));

  twoMachines(`a skill that is kept against its deletion is kept whole${when}`, async (a, b) => {
    a.remove(".claude/skills/tea");
    await a.run("push");
    b.write({ ".claude/skills/tea/run.sh": "echo more\n" });
    await first(a, b);
    await b.run("push", { code: 6 });
    await b.run("push --mine tea");
    await a.run("update");
    for (const home of [a, b]) {
      assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea"));
      assert.equal(home.read(".claude/skills/tea/run.sh"), "echo more\n");
    }
  }, { ".claude/skills/tea/run.sh": "echo\n" });
}

for (const [side, winner] of [["mine", "b"], ["theirs", "a"]]) {
  twoMachines(`one hook that both machines changed is a conflict, which --${side} settles`, async (a, b) => {
    setGroup(a, "a");
    await a.run("push");
    setGroup(b, "b");
    await b.run("push", { code: 6 });
    assert.deepEqual(groupsOf(b), [group("b")]);
    await b.run(`push --${side} hooks.PreToolUse`);
    await a.run("update");
    for (const home of [a, b]) assert.deepEqual(groupsOf(home), [group(winner)]);
  }, withHooks("old"));
}

twoMachines("a hook that was rewritten with a secret leaves the old one on the other machine", async (a, b) => {
  setGroup(a, `curl -H "Authorization: Bearer ${madeUpToken()}" https://example.test`);
  await a.run("push");
  await b.run("update");
  assert.deepEqual(groupsOf(b), [group("echo stop")]);
}, withHooks("echo stop"));

const STATUS_LINE = { type: "command", command: "echo hi" };
for (const isDeletedFirst of [true, false]) {
  twoMachines(
    `a status line stays or goes whole, if it is deleted ${isDeletedFirst ? "first" : "last"}`,
    async (a, b) => {
      editSettings(a, (settings) => delete settings.statusLine);
      editSettings(b, ({ statusLine }) => statusLine.padding = 1);
      const [first, last] = isDeletedFirst ? [a, b] : [b, a];
      await first.run("push");
      await last.run("push");
      await first.run("update");
      const expected = isDeletedFirst ? { ...STATUS_LINE, padding: 1 } : {};
      for (const home of [a, b]) assert.deepEqual(home.json(SETTINGS).statusLine ?? {}, expected);
    },
    { [SETTINGS]: JSON.stringify({ a: 1, b: 2, c: 3, d: 4, statusLine: STATUS_LINE }) },
  );
}

twoMachines("an item that is moved is at its new place alone, on every machine", async (a, b) => {
  const moves = {
    ".claude/rules/style.md": ".claude/rules/sub/style.md",
    ".claude/skills/tea": ".claude/skills/hot/tea",
  };
  for (const [from, to] of Object.entries(moves)) {
    Deno.mkdirSync(a.path(to.replace(/\/[^/]+$/, "")));
    Deno.renameSync(a.path(from), a.path(to));
  }
  await a.run("push");
  await b.run("update");
  for (const [from, to] of Object.entries(moves)) {
    for (const home of [a, b]) assert.deepEqual([home.exists(from), home.exists(to)], [false, true]);
  }
}, { ".claude/rules/style.md": "Be plain.\n" });

twoMachines("a server that is renamed keeps the variable of its token", async (a) => {
  a.edit(".claude.json", (text) => text.replace('"gh"', '"github"'));
  await a.run("push");
  assert.match(a.read(`${KIT}/profiles/default.yaml`), /github:[^]*\$\{GITHUB_TOKEN\}/);
}, { ".claude.json": JSON.stringify({ mcpServers: { gh: { command: "gh", env: { GITHUB_TOKEN: madeUpToken() } } } }) });

async function addTeam(a, b, ...flags) {
  a.write({
    "team/skills/lint/SKILL.md": skill("lint"),
    "team/skills/lint/state.md": "1\n",
    "team/rules/tone.md": "Be kind.\n",
    "team/rules/pace.md": "Be quick.\n",
  });
  await a.git("team", "init", "-q");
  await a.git("team", "add", ".");
  await a.git("team", "commit", "-qm", "Start");
  await a.run(`add file://${a.path("team")} --all --save -y ${flags.join(" ")}`.trim());
  await a.run("push");
  await b.run("update -y");
}

twoMachines("to keep an edited skill that another machine disabled enables it, with the edit", async (a, b) => {
  await addTeam(a, b);
  a.remove(".claude/skills/lint");
  await a.run("push");
  b.write({ ".claude/skills/lint/state.md": "Mine.\n" });
  await b.run("push", { code: 6 });
  assert.ok(!b.exists(".claude/skills/lint/SKILL.md"));
  await b.run("push --mine lint");
  await a.run("update -y");
  assert.equal(a.read(".claude/skills/lint/state.md"), "Mine.\n");
  assert.ok(b.exists(".claude/skills/lint/SKILL.md"));
});

twoMachines("a source's rule file that is deleted stays away", async (a, b) => {
  await addTeam(a, b, "--rule");
  assert.ok(b.exists(".claude/rules/kitbag-team.md"));
  a.remove(".claude/rules/kitbag-team.md");
  await a.run("push -y");
  await b.run("update");
  for (const home of [a, b]) assert.ok(!home.exists(".claude/rules/kitbag-team.md"));
}, { ".codex/AGENTS.md": "Be plain.\n" });

twoMachines("a rule of the kit that is deleted for one agent stays with the other", async (a) => {
  a.write({ [`${KIT}/rules/tone.md`]: "Be kind.\n" });
  await a.run("push");
  a.remove(".claude/rules/kitbag-kit.md");
  await a.run("push");
  assert.match(a.read(`${KIT}/rules/tone.md`), /agents: \[codex\]/);
  assert.ok(!a.exists(".claude/rules/kitbag-kit.md"));
  assert.match(a.read(".codex/AGENTS.md"), /Be kind/);
}, { ".codex/AGENTS.md": "Be plain.\n" });

twoMachines("a secret stays out of a commit's message, and off a new remote that an old one had it", async (a) => {
  assert.match((await a.run(["push", "-m", `use ${madeUpToken()}`], { code: 3 })).err, /message holds a credential/);
  a.write({ [`${KIT}/notes.txt`]: madeUpToken() });
  await a.git(KIT, "add", ".");
  await a.git(KIT, "commit", "-qm", "By hand");
  await a.git(KIT, "push", "-q");
  await a.git(".", "init", "-q", "--bare", "public.git");
  await a.git(KIT, "remote", "set-url", "origin", a.path("public.git"));
  assert.match((await a.run("push", { code: 3 })).err, /nothing was pushed/);
});

twoMachines("a cloned skill's file that the kit ignores is not pushed", async (a) => {
  a.write({ [`${KIT}/skills/pot/SKILL.md`]: skill("pot"), [`${KIT}/skills/pot/A.local.md`]: "Mine.\n" });
  a.edit(`${KIT}/.gitignore`, (text) => `${text}*.local.md\n`);
  await a.git(`${KIT}/skills/pot`, "init", "-q");
  await a.run("push");
  assert.equal((await a.git(KIT, "ls-files", "skills/pot")).trim(), "skills/pot/SKILL.md");
});

twoMachines("unlinking a source that is listed twice changes only that agent's entry", async (a) => {
  a.write({ "team/skills/lint/SKILL.md": skill("lint"), "team/skills/ship/SKILL.md": skill("ship") });
  const entries =
    "  - { from: ~/team, only: [lint], agents: [claude] }\n  - { from: ~/team, only: [ship], agents: [codex] }\n";
  a.edit(`${KIT}/profiles/default.yaml`, (text) => text.replace("sources:\n", `sources:\n${entries}`));
  await a.run("sync");
  await a.run("unlink ~/team -a codex --save");
  assert.match(a.read(`${KIT}/profiles/default.yaml`), /\[lint\], agents: \[claude\][^]*\[ship\], agents: \[\s*\]/);
});

for (const side of ["mine", "theirs"]) {
  twoMachines(
    `a commit that adds a file to a deleted skill conflicts, and --${side} settles all of it`,
    async (a, b) => {
      a.remove(".claude/skills/tea");
      await a.run("push");
      b.write({ ".claude/skills/tea/new.md": "New.\n" });
      b.edit(".claude/skills/tea/SKILL.md", (text) => side === "theirs" ? `${text}More.\n` : text);
      await pushOffline(a, b);
      await b.run("push", { code: 6 });
      await b.run(`push --${side} tea`);
      const files = side === "mine" ? "skills/tea/SKILL.md\nskills/tea/new.md" : "";
      assert.equal(await b.git(KIT, "ls-files", "skills/tea"), files);
    },
  );
}

twoMachines("an edited skill is whole again after an uninstall and an install, and its edit travels", async (a, b) => {
  b.write({ ".claude/skills/tea/notes.md": "Edited.\n", ".claude/skills/pot/scripts/__pycache__/a.pyc": "x" });
  await b.run("uninstall --all -y");
  assert.doesNotMatch((await b.run("push", { code: "any" })).text, /no longer has/);
  await b.run("install claude");
  await b.run("push");
  await a.run("update");
  assert.equal(a.read(".claude/skills/tea/notes.md"), "Edited.\n");
  for (const name of ["tea", "pot"]) assert.equal(b.read(`.claude/skills/${name}/SKILL.md`), skill(name));
}, { ".claude/skills/tea/notes.md": "Notes.\n", ".claude/skills/pot/SKILL.md": skill("pot") });

twoMachines("a skill's file becomes a folder, and a folder a file, on both machines", async (a, b) => {
  for (const [editor, reader, gone, made] of [[a, b, "notes", "notes/one.md"], [b, a, "notes", "notes"]]) {
    editor.remove(`.claude/skills/tea/${gone}`);
    editor.write({ [`.claude/skills/tea/${made}`]: `${made}\n` });
    await editor.run("push -y");
    await reader.run("update");
    assert.equal(reader.read(`.claude/skills/tea/${made}`), `${made}\n`);
  }
}, { ".claude/skills/tea/notes": "#!/bin/sh\n" });

twoMachines("a hook waits with its new script, which holds a secret", async (a, b) => {
  a.write({ ".claude/hooks/new.sh": `#!/bin/sh\nexport GH_TOKEN=${madeUpToken()}\n` });
  setGroup(a, "~/.claude/hooks/new.sh");
  await a.run("push");
  await b.run("update");
  assert.deepEqual(groupsOf(b), [group("old")]);
}, withHooks("old"));

twoMachines("a skill that is disabled stops loading, though a file of it was edited", async (_, b) => {
  b.write({ ".claude/skills/tea/state.md": "2\n" });
  await b.run("disable tea");
  assert.ok(!b.exists(".claude/skills/tea/SKILL.md"));
  await b.run("enable tea");
  assert.deepEqual([b.read(".claude/skills/tea/SKILL.md"), b.read(".claude/skills/tea/state.md")], [
    skill("tea"),
    "2\n",
  ]);
}, { ".claude/skills/tea/state.md": "1\n" });

const alone = (commands) => commands.map((command) => ({ hooks: [{ type: "command", command }] }));
for (
  const [base, onA, onB, merged] of [
    [["one", "two", "three"], ["two -v", "three"], ["two", "three -q"], ["three -q", "two -v"]],
    [["old"], ["new", "lint"], ["new", "notify"], ["lint", "new", "notify"]],
  ]
) {
  twoMachines(`hook groups that are only alike stay apart: ${merged.join(", ")}`, async (a, b) => {
    for (const [home, commands] of [[a, onA], [b, onB]]) {
      editSettings(home, ({ hooks }) => hooks.Stop = alone(commands));
      await home.run("push -y");
    }
    await a.run("update");
    for (const home of [a, b]) {
      assert.deepEqual(home.json(SETTINGS).hooks.Stop.map(({ hooks }) => hooks[0].command).sort(), merged);
    }
  }, { [SETTINGS]: JSON.stringify({ hooks: { Stop: alone(base) } }) });
}

twoMachines("an edited skill that stays whole is said to load still, until it is forced out", async (a, b) => {
  a.remove(".claude/skills/tea");
  await a.run("push");
  b.write({ ".claude/skills/tea/state.md": "2\n" });
  assert.match((await b.run("update")).text, /all of it stays, and still loads/);
  assert.ok(b.exists(".claude/skills/tea/SKILL.md"));
  await b.run("sync --force");
  assert.ok(!b.exists(".claude/skills/tea"));
}, { ".claude/skills/tea/state.md": "1\n" });
