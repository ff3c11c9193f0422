import { assert, skill, test } from "../support/home.ts";

test("a kit that needs a later kitbag is refused before its other faults, and what it installed stays", async (home) => {
  const manifest = (text) => home.write({ "kit/profiles/default.yaml": text });
  home.write({ "kit/skills/tea/SKILL.md": skill("tea"), "kit/profiles/base.yaml": "needs: 99.0.0\n" });
  manifest("needs: 0.2.0\ninstallers: [claude]\nsources: [.]\n");
  await home.run("install --kit kit");
  const installed = home.snapshot({ under: ".claude" });

  for (const text of ["needs: 0.100.0\nnovel: true\n", "needs: 99.0.0\nvars: !novel [\n", "extends: base\n"]) {
    manifest(text);
    const { err } = await home.run("sync", { code: 4 });
    assert.match(err, /\.yaml: needs kitbag [\d.]+, and this is [^]*Upgrade kitbag/);
    assert.deepEqual(home.snapshot({ under: ".claude" }), installed);
  }
  manifest("needs: latest\n");
  assert.match((await home.run("sync", { code: 1 })).err, /expected a release/);
});
