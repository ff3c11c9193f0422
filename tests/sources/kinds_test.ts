import { ALL_KINDS, KINDS } from "../../src/sources/kinds.ts";
import { publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const STYLE = "---\nname: Terse Pirate\ndescription: Few words.\nkeep-coding-instructions: true\n---\nSay arr.\n";

test("every kind arrives from a git source, of which only the content folders are fetched", async (home) => {
  const files = ALL_KINDS.map((kind) => [
    `${KINDS[kind].folder}/a-${kind}${kind === "skill" ? "/SKILL.md" : ".md"}`,
    skill(`a-${kind}`),
  ]);
  await publish(home, "acme/team", Object.fromEntries(files));
  await home.run("add acme/team --rule -a claude");
  assert.deepEqual((await home.runJson("list")).items.map(({ kind }) => kind), ALL_KINDS);
});

test("a kit's output style reaches Claude as it is, at both scopes, and leaves with the kit", async (home) => {
  home.write({ "kit/output-styles/pirate.md": STYLE, "shop/.git/HEAD": "ref: refs/heads/main\n" });
  const before = home.snapshot();
  assert.match((await home.run("install claude codex --kit kit")).out, /Codex has no output styles here/);
  await home.run("install claude -p --kit ../kit", { cwd: "shop" });
  for (const folder of [".claude", "shop/.claude"]) assert.equal(home.read(`${folder}/output-styles/pirate.md`), STYLE);
  await home.run("uninstall --all --all-projects");
  assert.deepEqual(home.snapshot(), before);
});

test("a plugin's manifest can say where its output styles are", async (home) => {
  home.write(
    { ".claude-plugin/plugin.json": '{"name": "p", "outputStyles": "./looks"}', "looks/pirate.md": STYLE },
    "p",
  );
  await home.run("add ./p -a claude");
  assert.equal(home.read(".claude/output-styles/pirate.md"), STYLE);
});

test("import takes an output style into the kit", async (home) => {
  home.write({ ".claude/output-styles/pirate.md": STYLE });
  await home.run("import");
  assert.match(home.read(".config/kitbag/output-styles/pirate.md"), /name: Terse Pirate[^]*Say arr/);
  assert.equal(home.read(".claude/output-styles/pirate.md"), STYLE);
});

test("a lock's hash covers output styles, unless the lock is older than they are", async (home) => {
  await home.commit("shop", { "team/skills/tea/SKILL.md": skill("tea") });
  home.cwd = "shop";
  await home.run("add ./team --share -a claude");
  const lock = home.json("shop/.agents/kitbag.lock");
  const { hashed: _hashed, ...entry } = lock.sources["./team"];
  const old = JSON.stringify({ version: 1, sources: { "./team": entry } });
  home.write({ "shop/.agents/kitbag.lock": old });
  await home.run("share ./team");
  assert.equal(home.read("shop/.agents/kitbag.lock"), old);

  home.write({ "shop/team/output-styles/pirate.md": STYLE });
  await home.run("install --frozen");
  assert.equal(home.read("shop/.agents/kitbag.lock"), old);
  home.write({ "shop/.agents/kitbag.lock": JSON.stringify(lock) });
  assert.match((await home.run("install --frozen", { code: 1 })).err, /not what the lock records/);
});
