// What a bare import does with rules, skills and definitions, at first and from then on.
import { assert, Home, skill, test } from "../support/home.ts";

const KIT = ".config/kitbag";
const TOKEN = "ghp_MadeUpMadeUpMadeUpMadeUp0123456789";

async function onBothMachines(a, check) {
  check(a);
  await a.commit(KIT);
  const b = new Home();
  try {
    await b.run(`init file://${a.path(KIT)} --apply`);
    check(b);
  } finally {
    b.remove(".");
  }
}

async function assertSettled(home) {
  const { changes, notices } = await home.runJson("import");
  assert.deepEqual([changes, notices.filter(({ level }) => level !== "info")], [[], []]);
  await home.run("sync --check");
}

test("each agent gets the items that it had, also where agents read each other's folders", async (home) => {
  home.write({
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".agents/skills/pot/SKILL.md": skill("pot"),
    ".gemini/GEMINI.md": "For Gemini.\n",
    ".gemini/skills/jam/SKILL.md": skill("jam"),
    ".config/opencode/AGENTS.md": "For OpenCode.\n",
    ".copilot/instructions/ts.instructions.md": "---\napplyTo: '**/*.ts'\n---\nTyped.\n",
    ".cursor/extensions/list.json": "[]",
  });
  await home.run("import");
  assert.doesNotMatch(home.read(`${KIT}/profiles/default.yaml`), /codex|cursor/);
  await assertSettled(home);
  await onBothMachines(home, (each) => {
    assert.deepEqual([".claude", ".agents", ".gemini"].map((at) => each.list(`${at}/skills`)), [["tea"], ["pot"], [
      "jam",
    ]]);
    assert.deepEqual(each.read(".gemini/GEMINI.md").match(/For \w+|Typed/g), ["For Gemini"]);
    assert.deepEqual(each.read(".config/opencode/AGENTS.md").match(/For \w+|Typed/g), ["For OpenCode"]);
    assert.equal(each.read(".copilot/instructions/ts.instructions.md"), "---\napplyTo: '**/*.ts'\n---\nTyped.\n");
  });
});

test("an agent's own version of a shared skill stays that agent's", async (home) => {
  home.write({
    ".codex/AGENTS.md": "Mine.\n",
    ".agents/skills/tea/SKILL.md": skill("tea"),
    ".config/opencode/skills/tea/SKILL.md": skill("tea", "Another tea."),
  });
  await home.run("import");
  await assertSettled(home);
  await onBothMachines(home, (each) => {
    assert.equal(each.read(".agents/skills/tea/SKILL.md"), skill("tea"));
    assert.equal(each.read(".config/opencode/skills/tea/SKILL.md"), skill("tea", "Another tea."));
  });
});

test("skills in the shared folder are imported when no agent has a folder", async (home) => {
  home.write({ ".agents/skills/pot/SKILL.md": skill("pot") });
  await home.run("import");
  await onBothMachines(home, (each) => assert.equal(each.read(".agents/skills/pot/SKILL.md"), skill("pot")));
  assert.ok(!home.exists(".gemini") && !home.exists(".claude"));
});

test("items keep their names, and name no path of the first machine", async (home) => {
  const files = (dir) => ({
    "skills/git:commit/SKILL.md": skill("git:commit"),
    "skills/old/SKILL.md": skill("new", "Runs.", `Run ${dir}/.claude/skills/old/go.\n`),
    "skills/old/go": `#!/bin/sh\ncd ${dir}/notes\n`,
    "skills/_lib/common.sh": "true\n",
    "agents/team/reviewer.md": skill("Code Reviewer"),
    "commands/git:push.md": `---\ndescription: ${dir}/x\n---\nPush.\n`,
  });
  home.write(files(home.dir), ".claude");
  await home.run("import");
  await assertSettled(home);
  await home.run("lint");
  await onBothMachines(home, (each) => {
    for (const [name, text] of Object.entries(files(each.dir))) assert.equal(each.read(`.claude/${name}`), text);
  });
});

test("installAs cannot lead out of its folder", async (home) => {
  for (const place of ["../x", ".hidden", "a/b"]) {
    home.write({ "src/skills/a/SKILL.md": `---\nname: a\ndescription: A.\ninstallAs: ${place}\n---\n` });
    await home.run("add ./src -a claude", { code: 3 });
  }
});

test("a file that CLAUDE.md imports stays live", async (home) => {
  const files = { "CLAUDE.md": "@style.md\n@rules/tone.md\n", "style.md": "One.\n", "rules/tone.md": "Calm.\n" };
  home.write(files, ".claude");
  await home.run("import");
  home.write({ ".claude/style.md": files["style.md"] = "Two.\n" });
  await home.run("import");
  await onBothMachines(home, (each) => {
    for (const [name, text] of Object.entries(files)) assert.equal(each.read(`.claude/${name}`), text);
  });
});

test("what imports a file from elsewhere stays in place, and the kit follows that file", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Mine.\n@~/notes/style.md\n", "notes/style.md": "One.\n" });
  await home.run("import");
  home.write({ "notes/style.md": "Two.\n" });
  await home.run("import");
  await onBothMachines(home, (each) => {
    assert.deepEqual([".claude/CLAUDE.md", "notes/style.md"].map(each.read), ["Mine.\n@~/notes/style.md\n", "Two.\n"]);
  });
});

test("what profiles share by links is one copy in the kit", async (home) => {
  home.write({
    ".claude/CLAUDE.md": "Mine.\n",
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".claude-work/CLAUDE.md": { link: "../.claude/CLAUDE.md" },
    ".claude-work/skills/tea": { link: "../../.claude/skills/tea" },
    ".claude-work/commands/ship.md": "Ship.\n",
  });
  await home.run("import");
  const inKit = Object.keys(home.snapshot({ under: KIT })).filter((path) => /SKILL\.md|instructions\//.test(path));
  assert.equal(inKit.length, 2);
  await assertSettled(home);
  await onBothMachines(home, (each) => {
    for (const at of [".claude", ".claude-work"]) {
      assert.equal(each.read(`${at}/skills/tea/SKILL.md`), skill("tea"));
      assert.equal(each.read(`${at}/CLAUDE.md`), "Mine.\n");
    }
    assert.ok(!each.exists(".claude/commands") && each.isLink(".claude-work/CLAUDE.md"));
  });
});

test("a credential keeps one file of a skill out of the kit, and the skill keeps it here", async (home) => {
  home.write({ "SKILL.md": skill("tea"), "key.txt": `${TOKEN}\n`, "notes.md": "Notes.\n" }, ".claude/skills/tea");
  assert.match((await home.run("import --force")).out, /tea\/key\.txt:1: holds a credential/);
  assert.deepEqual(home.list(`${KIT}/skills/tea`), ["SKILL.md", "notes.md"]);
  assert.equal(home.read(".claude/skills/tea/key.txt"), `${TOKEN}\n`);
});

test("hand edits of installed items go to the kit, and placeholders survive", async (home) => {
  home.write({
    "profiles/default.yaml": "installers: [claude, codex]\nsources: [{from: ., rule: true}]\nvars: {who: Ann}\n",
    "rules/a.md": "Ask {{kitbag.vars.who}} first.\n",
    "rules/b.md": "Gone soon.\n",
    "skills/tea/SKILL.md": skill("tea", "Tea.", "See {{kitbag.home}}/x.\n"),
    "skills/tea/old.md": "Old.\n",
    "commands/ship.md": "Ship.\n",
  }, KIT);
  await home.run(`init --apply`);
  home.edit(".codex/AGENTS.md", (text) => text.replace("first.", "last.\nAnd @her.").replace("Gone soon.\n", ""));
  home.edit(".claude/skills/tea/SKILL.md", (text) => text.replace("/x.", "/y."));
  home.write({ "commands/ship.md": `Ship ${home.dir}/z.\n`, "skills/tea/new.md": "New.\n" }, ".claude");
  home.write({ ".claude/skills/tea/key.txt": TOKEN, ".claude/skills/tea/__pycache__/a.pyc": "" });
  home.remove(".agents/skills/tea/old.md");
  assert.match((await home.run("import")).out, /key\.txt:1: holds a credential/);
  assert.equal(home.read(`${KIT}/rules/a.md`), "Ask {{kitbag.vars.who}} last.\nAnd @her.\n");
  assert.deepEqual([home.list(`${KIT}/rules`), home.list(`${KIT}/skills/tea`)], [["a.md"], ["SKILL.md", "new.md"]]);
  assert.equal(home.read(`${KIT}/skills/tea/SKILL.md`), skill("tea", "Tea.", "See {{kitbag.home}}/y.\n"));
  assert.equal(home.read(`${KIT}/commands/ship.md`), "Ship {{kitbag.home}}/z.\n");
  home.remove(".claude/skills/tea/key.txt");
  await assertSettled(home);
  home.write({ [`${KIT}/skills/tea/new.md`]: "Newer.\n" });
  await home.run("sync");
  assert.equal(home.read(".claude/skills/tea/new.md"), "Newer.\n");
});

test("an edit is merged with the kit's unless they touch", async (home) => {
  const lines = "One.\n\nTwo.\n\nThree.\n";
  const files = (text) => ({ "rules/a.md": text, "skills/tea/SKILL.md": skill("tea", "Tea.", text) });
  await home.commit("kit", files(lines));
  await home.run("install claude codex --kit kit");
  await home.commit("kit", files(lines.replace("One", "Uno")));
  for (const path of [".codex/AGENTS.md", ".claude/skills/tea/SKILL.md"]) {
    home.edit(path, (text) => text.replace("Three", "Tres"));
  }
  home.edit(".agents/skills/tea/SKILL.md", (text) => text.replace("Two", "Dos"));
  await home.run("import --kit kit");
  assert.equal(home.read("kit/rules/a.md"), "Uno.\n\nTwo.\n\nTres.\n");
  assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea", "Tea.", "Uno.\n\nDos.\n\nTres.\n"));
  await assertSettled(home);

  await home.commit("kit");
  home.write({ "kit/rules/a.md": "Eins.\n\nTwo.\n\nTres.\n" });
  home.edit(".codex/AGENTS.md", (text) => text.replace("Uno", "Un"));
  assert.match((await home.run("import --kit kit")).out, /kit has changed it too/);
  assert.match(home.read("kit/rules/a.md") + home.read(".codex/AGENTS.md"), /Eins[^]*Un\./);
});

test("a deleted item leaves the kit, or the agents that lack it, and a lost folder is no removal", async (home) => {
  const skills = (...names) => Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)]));
  home.write({ ...skills("tea", "pot", "jam"), "commands/git/ship.md": "Ship.\n" }, "kit");
  home.write(skills("theirs"), "other");
  await home.run("install claude codex --kit kit");
  await home.run("add ./other");
  for (const path of ["skills/tea", "skills/pot", "skills/theirs", "commands/git"]) home.remove(`.claude/${path}`);
  home.remove(".agents/skills/tea");
  await home.run("import --kit kit");
  assert.match((await home.run("status")).out, /disabled: theirs/);
  assert.deepEqual([home.list("kit/skills"), home.list(".claude/skills")], [["jam", "pot"], ["jam"]]);
  assert.ok(!home.exists("kit/commands/git/ship.md") && home.exists(".agents/skills/pot"));
  assert.ok(!home.exists("kit/profiles"));
  const kit = home.snapshot({ under: "kit" });
  home.remove(".claude");
  await home.run("import --kit kit");
  assert.deepEqual(home.snapshot({ under: "kit" }), kit);
});

test("an original that stays is compared three ways, and said to stay once", async (home) => {
  await home.commit("dots", { "commands/a.md": "A.\n", "commands/b.md": "B.\n", "commands/c.md": "C.\n" });
  home.write({ ".claude/commands": { link: "../dots/commands" } });
  assert.equal((await home.run("import")).out.match(/left in place/g).length, 1);
  await assertSettled(home);
  home.write({ "a.md": "A here.\n", "c.md": "C here.\n" }, "dots/commands");
  for (const name of ["b", "c"]) home.edit(`${KIT}/commands/${name}.md`, (text) => `${text}In the kit.\n`);
  const { out } = await home.run("import");
  assert.deepEqual(out.match(/command \w was changed here/g), ["command c was changed here"]);
  assert.match(home.read(`${KIT}/commands/a.md`), /A here/);
  for (const name of ["b", "c"]) assert.match(home.read(`${KIT}/commands/${name}.md`), /In the kit/);
});

test("taking over writes no skill through a link that no original lay behind", async (home) => {
  await home.commit("dotfiles", { "skills/.gitkeep": "" });
  home.write({
    ".codex/AGENTS.md": "Mine.\n",
    ".agents/skills/tea/SKILL.md": skill("tea"),
    ".config/opencode/skills/tea/SKILL.md": skill("tea", "Another tea."),
  });
  Deno.symlinkSync(home.path("dotfiles/skills"), home.path(".codex/skills"));
  await home.run("import --force");
  assert.equal(home.read(".agents/skills/tea/SKILL.md"), skill("tea"));
  assert.equal(await home.git("dotfiles", "status", "--short"), "");
  await home.run("uninstall codex opencode -y");
  assert.equal(Deno.readLinkSync(home.path(".codex/skills")), home.path("dotfiles/skills"));
});
