import { assert, skill, test } from "../support/home.ts";

const WORK = "when: { vars: { role: work } }";
const KIT = {
  "profiles/default.yaml": `installers: [claude]
sources: [./all, { from: ./more, ${WORK} }]
mcp: { desk: { command: "true", ${WORK} } }
files: { ~/.desk: { copy: desk, ${WORK} } }
`,
  "profiles/work.yaml": `installers: [claude]\n${WORK}\nsources: [./more]\n`,
  "profiles/child.yaml": "extends: work\n",
  "all/skills/any/SKILL.md": skill("any"),
  "all/skills/tea/SKILL.md": skill("tea", `Brews.\n${WORK}`),
  "more/skills/pie/SKILL.md": skill("pie"),
  "desk": "x\n",
};

test("what has a `when` comes and goes with it", async (home) => {
  home.write(KIT, "kit");
  const found = () => [
    home.list(".claude/skills"),
    ...[".desk", ".claude-work/skills/pie", ".claude.json"].map((path) => home.exists(path)),
  ];
  assert.match((await home.run("init --kit kit --apply")).text, /skipped the profile "work"/);
  assert.deepEqual(found(), [["any"], false, false, false]);
  assert.match((await home.run("install --profile work", { code: 3 })).text, /config set vars.role work/);
  await home.run("install claude --profile child");
  await home.run("config set vars.role work");
  await home.run("sync");
  assert.deepEqual(found(), [["any", "pie", "tea"], true, true, true]);
  assert.doesNotMatch(home.read(".claude/skills/tea/SKILL.md") + home.read(".claude.json"), /when/);
  await home.commit("shop");
  await home.run("install claude -p", { cwd: "shop" });
  assert.deepEqual(home.list("shop/.claude/skills"), ["any"]);
  await home.run("config set vars.role home");
  await home.run("sync");
  assert.deepEqual(found(), [["any"], false, false, false]);
});

test("a malformed `when` in an item is an error", async (home) => {
  home.write({ "rules/a.md": "---\nwhen: { so: linux }\n---\nBe brief.\n", "rules/b.md": "Be kind.\n" }, "kit");
  assert.match((await home.run("install codex --kit kit", { code: 3 })).text, /a\.md.*unknown key "so"/);
});

test("a `when` in words limits nothing, and stays in the copy", async (home) => {
  const text = "---\nname: tea\ndescription: Brews.\nwhen: the user is thirsty\n---\nBrew.\n";
  home.write({ "team/skills/tea/SKILL.md": text });
  assert.match((await home.run("add ./team -a claude")).text, /every machine gets it/);
  assert.equal(home.read(".claude/skills/tea/SKILL.md"), text);
});

test("a profile's `when` does not make its installs count as new at every run", async (home) => {
  const manifest = (command) =>
    `when: { os: [linux, macos] }\ninstallers: [cursor]\nmcp: { a: { command: ${command} } }\n`;
  home.write({ "kit/profiles/default.yaml": manifest("sh") });
  await home.run("install --kit kit");
  home.write({ "kit/profiles/default.yaml": manifest("bash"), ".cursor/mcp.json": "{" });
  await home.run("install codex");
  assert.match(home.read(".codex/config.toml"), /bash/);
});
