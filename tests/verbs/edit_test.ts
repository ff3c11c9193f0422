import { assert, skill, test } from "../support/home.ts";

const KIT = {
  "profiles/default.yaml": "installers: [claude]\nsources: [{from: ., rule: true}]\n",
  "skills/tea/SKILL.md": skill("tea"),
  "rules/twice.md": "Rule.\n",
  "skills/twice/SKILL.md": skill("twice"),
  "modes/quick.md": "Quick.\n",
  "native/claude/hooks/guard.sh": "",
};

test("it opens an item in an editor that has arguments, and then syncs", async (home) => {
  home.write(KIT, "my kit");
  await home.run(["install", "--kit", "my kit"]);
  await home.run("edit tea", { env: { VISUAL: "perl -pi -e 's/Body/New body/'", EDITOR: "false" } });
  assert.match(home.read(".claude/skills/tea/SKILL.md"), /New body/);
  assert.match((await home.run("edit tea", { code: 1, env: { EDITOR: "false" } })).err, /nothing was synced/);
  assert.match((await home.run("edit tea", { code: 1 })).err, /export EDITOR/);
});

test("it finds profiles, modes and carried files, and asks which of two is meant", async (home) => {
  home.write(KIT, "kit");
  await home.run("install --kit kit");
  const opened = async (...words) => (await home.runJson(["edit", "-n", ...words])).path.slice(home.path("kit").length);
  assert.equal(await opened(), "");
  assert.equal(await opened("default"), "/profiles/default.yaml");
  assert.equal(await opened("quick"), "/modes/quick.md");
  assert.equal(await opened("hooks/guard.sh"), "/native/claude/hooks/guard.sh");
  assert.match((await home.run("edit twice", { code: 1 })).err, /several files[^]*rules\/twice.md/);
  assert.match((await home.run("edit tee", { code: 1 })).err, /Did you mean "tea"/);
  home.write({ "kit/profiles/default.yaml": "valut: [\n" });
  assert.equal(await opened("default"), "/profiles/default.yaml");
});
