import { assert, test } from "../support/home.ts";

test("the hook is an installer like any other: a manifest lists it, and it is uninstalled by name", async (home) => {
  home.write({
    "profiles/default.yaml": "installers: [codex, hook]\nsources: [{from: ., rule: true}]\n",
    "rules/a.md": "A.\n",
  }, "kit");
  await home.run("lint kit");
  await home.run("install --kit kit");
  assert.match(home.read(".codex/hooks.json"), /kitbag hook session-start --agent codex/);
  assert.ok(home.exists(".agents/kitbag/bin/kitbag"));
  await home.run("uninstall hook -y");
  await home.run("sync");
  assert.deepEqual(
    [".codex/hooks.json", ".agents/kitbag/bin/kitbag", ".codex/AGENTS.md"].map((path) => home.exists(path)),
    [false, false, true],
  );
  assert.match((await home.run("__complete fish :kitbag :install :")).out, /^hook$/m);
});
