import { assert, ROOT, skill, test } from "../support/home.ts";
import { terminalTest } from "../support/terminal.ts";
import { allow, allowed, KIT, revoke, SETTINGS } from "../support/two_machines.ts";

async function imported(home) {
  home.write({
    [SETTINGS]: JSON.stringify({ permissions: { allow: ["Read", "Grep"] } }),
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".agents/skills/tea/SKILL.md": skill("tea"),
    ".codex/config.toml": "",
  });
  await home.run("import");
}

test("diff shows each direction once and writes nothing, and status counts the same", async (home) => {
  await imported(home);
  assert.equal((await home.run("diff")).out, "No differences.\n");
  home.edit(`${KIT}/skills/tea/SKILL.md`, (text) => `${text}Steep it.\n`);
  home.write({ [`${KIT}/rules/new.md`]: `Be brief, ghp_${"a1B2c3D4e5F6".repeat(3)}.\n` });
  allow(home, "Bash(ls)");
  revoke(home, "Read");
  const before = home.snapshot({ all: true });
  const [toMachine, toKit] = (await home.run("diff")).out.split("would change in the kit");
  for (const line of [/\+Steep it/g, /\+Be brief/g]) assert.equal(toMachine.match(line).length, 1, toMachine);
  assert.doesNotMatch(toMachine, /Read|a1B2c3D4/);
  assert.match(toKit, /^ +- +"Read"/m);
  assert.match(toKit, /^ +\+ +"Bash\(ls\)"/m);
  assert.deepEqual((await home.runJson("status")).counts, { toMachine: 2, toKit: 2 });
  assert.equal((await home.run("status")).out.match(/Bash\(ls\)/g).length, 1);
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("import --only takes what is named, and leaves the other changes on this machine", async (home) => {
  await imported(home);
  home.write({ ".claude/skills/jam/SKILL.md": skill("jam"), ".claude/skills/pie/SKILL.md": skill("pie") });
  revoke(home, "Read");
  assert.match((await home.run("import --only jan", { code: 1 })).err, /Valid: .*pie/);
  const { localChanges } = await home.runJson("import --only jam");
  assert.deepEqual(localChanges.filter(({ taken }) => taken).map(({ name }) => name), ["jam"]);
  assert.deepEqual(home.list(`${KIT}/skills`), ["jam", "tea"]);
  assert.deepEqual(allowed(home), ["Grep"]);
  assert.equal((await home.runJson("status")).counts.toKit, 2);
});

terminalTest("on a terminal, import takes what stays ticked", async (home, { type, keys, sees }) => {
  home.write({ ".claude/skills/jam/SKILL.md": skill("jam"), ".claude/skills/pie/SKILL.md": skill("pie") });
  await type(`'${Deno.execPath()}' run -qA '${ROOT}/mod.ts' import`);
  await sees(/added skill jam[^]*added skill pie/);
  await keys("Space", "Enter");
  await sees(/takes it back/);
  assert.deepEqual(home.list(`${KIT}/skills`), ["pie"]);
  assert.equal(home.read(".claude/skills/jam/SKILL.md"), skill("jam"));
});

test("what kitbag wrote for its own use is no local change", async (home) => {
  home.write({ "kit/rules/a.md": "A.\n", ".config/opencode/AGENTS.md": "", ".claude/CLAUDE.md": "Mine.\n" });
  home.write({ "kit/profiles/default.yaml": "sources: [{from: ., rule: true}]\nhooks: [session-start]\n" });
  await home.run("install opencode claude statusline --kit kit");
  assert.ok(home.json(".config/opencode/opencode.json").instructions);
  assert.deepEqual((await home.runJson("diff")).localChanges.filter(({ kind }) => kind === "setting"), []);
});

test("the body of a PGP key is masked too", async (home) => {
  home.write({ "kit/profiles/default.yaml": "files: { ~/.notes: notes }\n", "kit/notes": "A.\n" });
  await home.run("install files --kit kit");
  home.write({
    "kit/notes": "-----BEGIN PGP PRIVATE KEY BLOCK-----\nmade up body\n-----END PGP PRIVATE KEY BLOCK-----\n",
  });
  const { text } = await home.run("diff");
  assert.ok(text.includes("+***") && !text.includes("made up body"), text);
});
