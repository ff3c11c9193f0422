// A home that 0.1.0 was used in: originals left in place, a push, a patch, two profiles and a project's kit.
import { assert, test } from "../support/home.ts";
import { filesOf, restore, savedStates } from "../support/saved_home.ts";
import { allow, allowed, KIT, SETTINGS } from "../support/two_machines.ts";

const agentsFiles = (files) =>
  Object.fromEntries(Object.entries(files).filter(([path]) => /^\.(?:claude|codex|tearc)/.test(path)));

/** A saved home holds no repository, so each is made again from its files. */
function livedInTest(name, body) {
  test(`a lived-in home of version 1: ${name}`, async (home) => {
    const saved = savedStates(home, "v1-lived-in");
    restore(home, saved("lived"));
    for (const folder of ["dotfiles", "shop", KIT]) await home.commit(folder);
    await home.git(".", "clone", "-q", "--bare", KIT, "hub/kit.git");
    await home.git(KIT, "remote", "add", "origin", home.path("hub/kit.git"));
    await body(home, saved);
  });
}

livedInTest(
  "a sync changes no file of the agents, and the project passes in a clone after its upgrade step",
  async (home, saved) => {
    await home.run("sync -g --no-fetch", { cwd: "shop" });
    assert.deepEqual(agentsFiles(filesOf(home)), agentsFiles(saved("lived")));
    assert.equal(await home.git("shop", "status", "--porcelain"), "");
    assert.match(home.read(".claude/skills/pot/SKILL.md"), /Rinse it/);
    for (const [clone, folder] of [["lead", "shop"], ["teammate", "fresh"]]) {
      const env = clone === "lead" ? {} : { KITBAG_HOME: home.path("teammate") };
      if (clone === "lead") await home.git(".", "clone", "-q", "shop", "fresh");
      await home.run("import -p -y", { cwd: folder, env });
      await home.commit(folder);
      await home.git(".", "clone", "-q", folder, `${clone}-ci`);
      await home.run("sync --check", { cwd: `${clone}-ci`, env: { KITBAG_HOME: home.path("ci") } });
    }
    assert.equal(
      await home.git("fresh", "rev-parse", "HEAD^{tree}"),
      await home.git("shop", "rev-parse", "HEAD^{tree}"),
    );
  },
);

livedInTest("a push takes a new permission and an edited skill", async (home) => {
  await home.run("config set cooldown 36500d");
  allow(home, "Glob");
  home.edit(".claude/skills/tea/SKILL.md", (text) => text.replace("Steep.", "Steep long."));
  await home.run("push");
  const pushed = (path) => home.git("hub/kit.git", "show", `main:${path}`);
  assert.deepEqual(JSON.parse(await pushed("native/claude.json")).permissions.allow.toSorted(), allowed(home));
  assert.match(await pushed("skills/tea/SKILL.md"), /Steep long/);
});

livedInTest("undo takes back the last push's import", async (home) => {
  await home.run("undo");
  assert.doesNotMatch(home.read(`${KIT}/native/claude.json`), /Grep/);
  assert.match(home.read(SETTINGS), /Grep/);
});

livedInTest("uninstall gives the originals back", async (home, saved) => {
  await home.run("uninstall --all");
  const [now, before] = [filesOf(home), saved("original")].map(agentsFiles);
  assert.deepEqual(allowed(home), ["Bash(git status)", "Grep", "Read"]);
  assert.deepEqual({ ...now, [SETTINGS]: undefined }, { ...before, [SETTINGS]: undefined });
});
