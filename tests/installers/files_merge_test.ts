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

test("merge keeps a value's spelling", async (home) => {
  home.write({
    "float.toml": "[font]\nsize = 12.0\n",
    "date.toml": "at = [2026-01-02]\n",
    "big.json": '{"id": 12345678901234567890}',
    "fine.toml": 'size = 12.5\nn = 0x10\nat = "2026-01-02"\n',
  }, "kit");
  for (
    const [name, merge, written] of [
      ["float.toml", "float.toml", /size = 12\.0\n/],
      ["date.toml", "date.toml", /at = \[ ?2026-01-02 ?\]/],
      ["big.json", "big.json", /"id": 12345678901234567890\b/],
      ["inline.toml", "{ size: 12.0, count: 12 }", /^size = 12\.0\ncount = 12\n$/],
    ]
  ) {
    home.write(manifest([`~/${name}: { merge: ${merge} }`]));
    await home.run("install --kit kit");
    assert.match(home.read(name), written);
  }
  home.write(manifest(["~/a.toml: { merge: fine.toml }"]));
  await home.run("install --kit kit");
  assert.equal(home.read("a.toml"), 'size = 12.5\nn = 16\nat = "2026-01-02"\n');
});

test("a plan names the key or block that goes, and an edited key goes to the kit", async (home) => {
  home.write(manifest(["~/a.json: { merge: { x: 1, y: { z: 2 } } }", '~/.zshrc: { block: "a\\nb" }']));
  await home.run("install --kit kit");
  home.edit("a.json", (text) => text.replace("1", "3"));
  assert.match((await home.run("status")).out, /Changed +changed setting x/);
  await home.run("import a.json");
  assert.match(home.read("kit/profiles/default.yaml"), /merge: \{ x: 3, y: \{ z: 2 \} \}/);
  const { out } = await home.run("uninstall --all");
  assert.match(out, /~\/\.zshrc +block files-default/);
  assert.match(out, /~\/a\.json +key y\.z/);
});
