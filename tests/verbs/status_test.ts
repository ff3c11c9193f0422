import { lockHome } from "../../src/base/lock.ts";
import { assert, skill, test } from "../support/home.ts";

const KIT = {
  "profiles/default.yaml": "installers: [codex]\nsources: [{from: ., rule: true}]\n",
  "rules/a.md": "Rule A.\n",
  "skills/tea/SKILL.md": skill("tea"),
  "skills/jam/SKILL.md": skill("jam"),
};

test("on a new machine it says how to start, and writes nothing", async (home) => {
  assert.match((await home.run("status")).out, /^Installed +nothing\. `.* init` starts a kit\.\n$/);
  assert.deepEqual(home.list("."), []);
});

test("it shows drift and hand edits, exits 0, and neither writes nor waits for the lock", async (home) => {
  await home.commit("kit", KIT);
  await home.run("install --kit kit");
  assert.equal(
    (await home.run("status")).out,
    "Installed  2 skills, 1 rule from 1 source\n           codex (profile default)\n" +
      "Kit        ~/kit: clean, no upstream branch\nDisk       in sync\n",
  );
  home.remove(".agents/skills/jam");
  home.edit(".codex/AGENTS.md", (text) => text.replace("Rule A", "My rule"));
  const before = home.snapshot({ all: true });
  using _held = await lockHome(home.path(".agents/kitbag"), 0);
  const { out } = await home.run("status");
  assert.match(out, /^Changed +removed skill jam\n +changed rule a\n +2 changes for the kit/m);
  assert.doesNotMatch(out, /in sync|Drifted|Edited/);
  const { ok, changes, drift, edited } = await home.runJson("status");
  assert.deepEqual([ok, changes, drift.length, edited.length], [true, [], 0, 0]);
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("it tells uncommitted from unpushed, and a detached HEAD is neither", async (home) => {
  await home.commit("origin", KIT);
  await home.git(".", "clone", "-q", "origin", "kit");
  await home.run("install --kit kit");
  const kitLine = async () => /^Kit +~\/kit: (.*)/m.exec((await home.run("status")).out)[1];
  assert.equal(await kitLine(), "clean, level with origin/main");
  await home.commit("kit");
  home.write({ "kit/notes.txt": "" });
  assert.equal(await kitLine(), "1 uncommitted change, 1 unpushed commit");
  home.remove("kit/notes.txt");
  await home.git("kit", "checkout", "-q", "--detach");
  assert.equal(await kitLine(), "clean, no upstream branch");
});

test("a kit that is gone or invalid, and a conflict, are named and fail nothing", async (home) => {
  home.write(KIT, "kit");
  await home.run("install --kit kit");
  home.write({ "kit/skills/own/SKILL.md": skill("own"), ".agents/skills/own/SKILL.md": skill("own", "Mine.") });
  assert.match((await home.run("status")).out, /not in a git repository\nChanged +changed skill own \(conflict\)/);
  home.write({ "kit/profiles/default.yaml": "valut: x\n" });
  assert.match((await home.run("status")).out, /^Problems .*default.yaml:1: unknown key "valut"/m);
  home.remove("kit");
  const { out } = await home.run("status");
  assert.match(out, /^Kit +~\/kit: is missing$/m);
  assert.doesNotMatch(out, /in sync|nothing/);
});

test("it names stale sources and what only this machine has, without fetching", async (home) => {
  home.write({ ...KIT, "../.agents/skills/mine/SKILL.md": skill("mine") }, "kit");
  await home.commit("team", { "skills/pie/SKILL.md": skill("pie") });
  await home.run("install --kit kit");
  await home.run("install claude");
  await home.run(`add file://${home.path("team")}`);
  await home.run("disable jam");
  await home.run("config set vars.word sesame");
  await home.commit("team", { "skills/new/SKILL.md": skill("new") });
  const record = `.agents/kitbag/store/${
    home.list(".agents/kitbag/store").find((key) => /^team-/.test(key))
  }/fetch.json`;
  home.edit(record, (text) => text.replace(/"20\d\d-/g, '"2001-'));
  const { stale, drift, localOnly } = await home.runJson("status");
  assert.match(stale[0].reason, /^fetched \d+ days ago$/);
  assert.deepEqual(drift, []);
  assert.deepEqual(localOnly.map(({ kind, name }) => `${kind} ${name.replace(home.dir, "~")}`), [
    "source file://~/team",
    "installer claude:default",
    "disabled jam",
    "variable word",
  ]);
  home.remove("team");
  await home.run("update", { code: 2 });
  const { out } = await home.run("status");
  assert.match(out, /^Stale .*team: its last fetch failed/m);
  assert.doesNotMatch(out, /sesame/);
});

test("a long list is cut to one screen, and --verbose shows it all", async (home) => {
  home.write(KIT, "kit");
  await home.run("install --kit kit");
  for (let index = 0; index < 30; index++) home.write({ [`kit/skills/s${index}/SKILL.md`]: skill(`s${index}`) });
  const { out } = await home.run("status");
  assert.match(out, /and 26 more/);
  assert.ok(out.split("\n").length <= 24);
  assert.equal((await home.run("status --verbose")).out.match(/to create/g).length, 30);
});

test("the server that stands in for a hook is not the user's own", async (home) => {
  await home.run("install zed hook");
  assert.match(home.read(".config/zed/settings.json"), /mcp-serve/);
  assert.deepEqual((await home.runJson("status")).localOnly.filter(({ kind }) => kind === "server"), []);
});
