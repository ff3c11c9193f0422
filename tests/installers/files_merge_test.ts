import { assert, test } from "../support/home.ts";

const manifest = (files) => ({ "kit/profiles/default.yaml": `files:\n  ${files.join("\n  ")}\n` });

test("merge keeps null and an empty map, and leaves the user's keys in that map", async (home) => {
  home.write({ ...manifest(["~/a.json: { merge: keys.json }"]), "a.json": '{"full": {"x": 1}}' });
  home.write({ "kit/keys.json": '{"off": null, "empty": {}, "full": {}, "size": 12.0}' });
  await home.run("install --kit kit");
  assert.deepEqual(home.json("a.json"), { full: { x: 1 }, off: null, empty: {}, size: 12 });
  await home.run("sync --check");
  await home.run("uninstall --all");
  assert.equal(home.read("a.json"), '{"full": {"x": 1}}');
});

test("merge refuses a value that it would change", async (home) => {
  home.write({
    "float.toml": "[font]\nsize = 12.0\n",
    "date.toml": "at = [2026-01-02]\n",
    "big.json": '{"id": 12345678901234567890}',
    "fine.toml": 'size = 12.5\nn = 0x10\nat = "2026-01-02"\n',
  }, "kit");
  for (
    const [entry, said] of [
      ["~/a.toml: { merge: float.toml }", /font\.size in .*float\.toml would become an integer/],
      ["~/a.toml: { merge: date.toml }", /at\.0 in .*date\.toml would become text/],
      ["~/a.json: { merge: big.json }", /id in .*big\.json is too large/],
      ["~/a.toml: { merge: { size: 12.0 } }", /size would become an integer/],
    ]
  ) {
    home.write(manifest([entry]));
    assert.match((await home.run("install --kit kit", { code: 1 })).err, said);
  }
  home.write(manifest(["~/a.toml: { merge: fine.toml }"]));
  await home.run("install --kit kit");
  assert.equal(home.read("a.toml"), 'size = 12.5\nn = 16\nat = "2026-01-02"\n');
});

test("a plan names the key or block that goes, and status sends an edited key to the kit", async (home) => {
  home.write(manifest(["~/a.json: { merge: { x: 1, y: { z: 2 } } }", '~/.zshrc: { block: "a\\nb" }']));
  await home.run("install --kit kit");
  home.edit("a.json", (text) => text.replace("1", "3"));
  const status = (await home.run("status")).out;
  assert.match(status, /Edited +~\/a\.json\n.*in the kit/);
  assert.doesNotMatch(status, /import PATH/);
  const { out } = await home.run("uninstall --all");
  assert.match(out, /~\/\.zshrc +block files-default/);
  assert.match(out, /~\/a\.json +key y\.z/);
});
