// The fortnight after the move: what stays on one machine, what a second one brings along, and how both are told.
import { passTime, publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";
import { allow, allowed, editSettings, KIT, revoke, SETTINGS, twoMachines } from "../support/two_machines.ts";

const CLAUDE_MD = { ".claude/CLAUDE.md": "# Mine\n\nBe brief.\nWarm the pot.\n" };
const days = (home) => home.json(SETTINGS).cleanupPeriodDays;
const setDays = (home, count) => editSettings(home, (settings) => settings.cleanupPeriodDays = count);

/** Runs `body` with a third home, which has `files` before it meets the kit. */
async function withNewcomer(a, files, body) {
  const newcomer = new Home();
  try {
    newcomer.write(files);
    await newcomer.run(`init file://${a.path("remote.git")} --apply`);
    await body(newcomer);
  } finally {
    newcomer.remove(".");
  }
}

twoMachines("what is kept is neither pushed nor overwritten, until --stop", async (a, b) => {
  setDays(a, 1);
  await a.run("keep cleanupPeriodDays");
  setDays(b, 2);
  await b.run("push");
  assert.doesNotMatch((await a.run("push")).text, /warning|conflict/);
  await a.run("sync --force");
  await b.run("push");
  assert.deepEqual([days(a), days(b)], [1, 2]);
  assert.match((await a.run("status")).out, /in sync[^]*kept as it is: cleanupPeriodDays/);
  await a.run("keep --stop cleanupPeriodDays");
  assert.match((await a.run("push", { code: 6 })).text, /^ +-2\n +\+1$/m);
  await a.run("push --theirs cleanupPeriodDays");
  assert.equal(days(a), 2);
});

twoMachines("push --only chooses, and a model that the agent saved waits for its name", async (a, b) => {
  editSettings(a, (settings) => settings.model = "big");
  allow(a, "Edit");
  a.remove(".claude/skills/tea");
  await a.run("push --only permissions");
  await b.run("update");
  assert.deepEqual([allowed(b), b.exists(".claude/skills/tea")], [["Edit", "Grep", "Read"], true]);
  await a.run("push");
  await b.run("update");
  assert.deepEqual([b.json(SETTINGS).model, b.exists(".claude/skills/tea")], [undefined, false]);
  await a.run("push --only model");
  await b.run("update");
  assert.equal(b.json(SETTINGS).model, "big");
});

twoMachines("a second machine's instructions become one text, and its own things are only offered", async (a, b) => {
  const own = { ".claude/CLAUDE.md": "# Mine\n\nBe brief.\nMilk last.\n", ".claude/skills/jam/SKILL.md": skill("jam") };
  await withNewcomer(a, own, async (newcomer) => {
    const lines = (home) => home.read(".claude/CLAUDE.md").split("\n").filter(Boolean).sort();
    assert.deepEqual(lines(newcomer), ["# Mine", "Be brief.", "Milk last.", "Warm the pot."]);
    assert.ok(!newcomer.exists(`${KIT}/skills/jam`));
    await newcomer.run("push");
    await b.run("update");
    assert.equal(b.read(".claude/CLAUDE.md"), newcomer.read(".claude/CLAUDE.md"));
    assert.equal(b.read(".claude/skills/jam/SKILL.md"), skill("jam"));
  });
}, CLAUDE_MD);

twoMachines("with its journal lost, a machine pushes nothing that the kit has dropped", async (a, b) => {
  revoke(a, "Grep");
  a.remove(".claude/skills/tea");
  await a.run("push");
  b.remove(".agents/kitbag/journal");
  await b.run("push");
  await b.run("push -y");
  await a.run("update");
  assert.deepEqual([allowed(a), a.exists(".claude/skills/tea")], [["Read"], false]);
});

twoMachines("uninstall leaves what was taken on, and --keep leaves the rest without marks", async (a, b) => {
  a.edit(".claude/CLAUDE.md", (text) => `${text}Later.\n`);
  const before = a.snapshot({ under: ".claude" });
  await a.run("uninstall --all");
  assert.deepEqual(a.snapshot({ under: ".claude" }), before);
  await b.run("install hook");
  await b.run("uninstall --keep -y");
  assert.deepEqual(b.list(".claude/skills/tea"), ["SKILL.md"]);
  assert.equal(b.read(".claude/CLAUDE.md"), CLAUDE_MD[".claude/CLAUDE.md"]);
  assert.deepEqual(b.json(SETTINGS), { cleanupPeriodDays: 9, permissions: { allow: ["Read", "Grep"] } });
}, CLAUDE_MD);

twoMachines("link gives one of your items to another agent, and edit takes a live file's name", async (a, b) => {
  await a.run("link tea -a codex");
  await a.run("edit CLAUDE.md", { env: { EDITOR: "echo Edited. >>" } });
  assert.match(a.read(".claude/CLAUDE.md"), /pot\.\nEdited\.\n$/);
  await a.run("push");
  await b.run("update");
  assert.match(b.read(".agents/skills/tea/SKILL.md"), /Body of tea/);
  assert.equal(b.read(".claude/CLAUDE.md"), a.read(".claude/CLAUDE.md"));
}, { ...CLAUDE_MD, ".codex/AGENTS.md": "For Codex.\n" });

twoMachines("a program's path on one machine does not replace the other's", async (a, b) => {
  b.edit(".claude.json", (text) => text.replace('"npx"', '"/opt/homebrew/bin/npx"').replace("urn@1", "urn@2"));
  await b.run("push");
  await a.run("update");
  const urn = (home) => home.json(".claude.json").mcpServers.urn;
  assert.deepEqual([urn(a).command, urn(a).args, urn(b).command], ["npx", ["urn@2"], "/opt/homebrew/bin/npx"]);
}, { ".claude.json": JSON.stringify({ mcpServers: { urn: { command: "npx", args: ["urn@1"] } } }) });

twoMachines("the first machine's hook receives over an unpushed edit, and names that edit", async (a, b) => {
  await a.run("install hook");
  b.edit(".claude/CLAUDE.md", (text) => `${text}From B.\n`);
  await b.run("push");
  a.edit(`${KIT}/skills/tea/SKILL.md`, (text) => `${text}Unpushed.\n`);
  let said = "";
  for (let tries = 0; tries < 30 && !/not pushed since/.test(said); tries++) {
    if (tries === 0 && a.exists(".agents/kitbag/store")) passTime(a);
    for (const stamp of ["snooze.json", "cache"].map((name) => `.agents/kitbag/${name}`)) {
      if (tries > 0 && a.exists(stamp)) a.remove(stamp);
    }
    said = (await a.run("hook session-start --agent claude", { stdin: `{"session_id":"${tries}"}` })).out;
  }
  assert.match(said, /not pushed since \d{4}-\d\d-\d\d: .*tea/);
  assert.match(a.read(".claude/CLAUDE.md"), /From B/);
}, CLAUDE_MD);

twoMachines("a file that the user's own ignore list hides still reaches the other machine", async (a, b) => {
  a.write({ ".config/git/ignore": "*.local.md\n", ".claude/skills/tea/notes.local.md": "Notes.\n" });
  await a.run("push");
  await b.run("update");
  assert.equal(b.read(".claude/skills/tea/notes.local.md"), "Notes.\n");
});

test("a skill that `npx skills` installed keeps its upstream, unless it was edited", async (home) => {
  await publish(home, "acme/team", { "skills/pot/SKILL.md": skill("pot"), "skills/cup/SKILL.md": skill("cup") });
  const entryOf = async (name) => [name, {
    source: "acme/team",
    sourceType: "github",
    skillFolderHash: await home.git("hub/acme/team", "rev-parse", `HEAD:skills/${name}`),
  }];
  const skills = Object.fromEntries([await entryOf("pot"), await entryOf("cup")]);
  home.write({
    ".agents/.skill-lock.json": JSON.stringify({ version: 3, skills }),
    ".agents/skills/pot/SKILL.md": skill("pot"),
    ".agents/skills/cup/SKILL.md": skill("cup", "My cup."),
  });
  const before = home.snapshot({ under: ".agents/skills" });
  assert.match((await home.run("import")).text, /cup/);
  assert.deepEqual(home.snapshot({ under: ".agents/skills" }), before);
  assert.deepEqual(home.list(`${KIT}/skills`), ["cup"]);
  await publish(home, "acme/team", { "skills/pot/SKILL.md": skill("pot", "A new pot.") });
  assert.match((await home.run("outdated")).out, /acme\/team/);
  await home.run("update");
  assert.match(home.read(".agents/skills/pot/SKILL.md"), /A new pot/);
});

test("a variant of the settings is carried, and an old copy is only named", async (home) => {
  home.write({ "settings.json": "{}", "settings.quiet.json": "{}", "settings.backup.json": "{}" }, ".claude");
  assert.match((await home.run("import")).text, /not be configuration: settings\.backup\.json\./);
  assert.deepEqual(home.list(`${KIT}/native/claude`), ["settings.quiet.json"]);
});

twoMachines("an update merges the kit's change into a text that has an unpushed edit", async (a, b) => {
  const paths = [".claude/CLAUDE.md", ".claude/skills/tea/SKILL.md"];
  for (const path of paths) {
    a.edit(path, (text) => `${text}From A.\n`);
    b.edit(path, (text) => text.replace(/Mine|Does tea/, "From B"));
  }
  await a.run("push");
  await b.run("update");
  for (const path of paths) assert.match(b.read(path), /From B[^]*From A/);
  assert.doesNotMatch(JSON.stringify(b.snapshot({ under: KIT })), /From B/);
  await b.run("push");
  await a.run("update");
  for (const path of paths) assert.equal(a.read(path), b.read(path));
}, CLAUDE_MD);

twoMachines("--theirs settles the edit of a skill that the other machine deleted", async (a, b) => {
  b.remove(".claude/skills/tea");
  await b.run("push");
  a.edit(".claude/skills/tea/SKILL.md", (text) => `${text}More.\n`);
  await a.run("push", { code: 6 });
  await a.run("push --theirs tea");
  assert.ok(!a.exists(".claude/skills/tea"));
  await a.run("push");
});

twoMachines("a newcomer's namesake skill is settled whole, with its other files", async (a) => {
  const own = { ".claude/skills/tea/SKILL.md": skill("tea", "Mine."), ".claude/skills/tea/notes.md": "Notes.\n" };
  for (const side of ["theirs", "mine"]) {
    await withNewcomer(a, own, async (newcomer) => {
      await newcomer.run("push", { code: 6 });
      await newcomer.run(`push --${side} tea`);
      await newcomer.run("push");
      await a.run("update");
      for (const home of [a, newcomer]) assert.equal(home.exists(".claude/skills/tea/notes.md"), side === "mine");
    });
  }
});

twoMachines("what is kept stays private through an uninstall", async (a, b) => {
  b.write({ ".claude/skills/acme/SKILL.md": skill("acme") });
  await b.run("keep acme");
  await b.run("uninstall --keep -y");
  await b.run(`init file://${a.path("remote.git")} --apply`);
  await b.run("push");
  assert.ok(!b.exists(`${KIT}/skills/acme`));
});

twoMachines("--only names one agent's model, and leaves other edits of the kit uncommitted", async (a, b) => {
  editSettings(a, (settings) => settings.model = "big");
  a.write({ ".codex/config.toml": 'model = "other"\n' });
  a.edit(`${KIT}/skills/tea/SKILL.md`, (text) => `${text}Not yet.\n`);
  assert.match((await a.run("push --only model", { code: 1 })).err, /claude:model, codex:model/);
  await a.run("push --only claude:model");
  await b.run("update");
  assert.deepEqual([b.json(SETTINGS).model, b.read(".codex/config.toml")], ["big", 'model = "small"\n']);
  assert.equal(b.read(".claude/skills/tea/SKILL.md"), skill("tea"));
  await a.run("push --only tea");
  await b.run("update");
  assert.match(b.read(".claude/skills/tea/SKILL.md"), /Not yet/);
}, { ".codex/config.toml": 'model = "small"\n' });

twoMachines("a conflict between commits is settled by the live file's name", async (a, b) => {
  for (const [home, word] of [[a, "A"], [b, "B"]]) {
    home.edit(".claude/CLAUDE.md", (text) => text.replace("brief", word));
  }
  await b.run("import");
  await a.run("push");
  await b.run("push", { code: 6 });
  await b.run("push --theirs CLAUDE.md");
  assert.match(b.read(".claude/CLAUDE.md"), /Be A/);
}, CLAUDE_MD);
