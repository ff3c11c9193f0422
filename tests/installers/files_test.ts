import { assert, skill, test } from "../support/home.ts";

const OS = Deno.build.os === "darwin" ? "macos" : "linux";

async function installFiles(home, manifest, files = {}, options = {}) {
  home.write({ "profiles/default.yaml": manifest, ...files }, "kit");
  return await home.run("install --kit kit", options);
}

test("copy and link take a file or a folder, and uninstall leaves what the user added", async (home) => {
  const bytes = new Uint8Array([0, 255, 13, 10]);
  await installFiles(
    home,
    `files:
  ~/.vault-token: dots/a
  ~/.config/tool: {copy: dots/tool}
  ~/.ssh/config: {copy: dots/a, mode: 0600}
  ~/bin/x: {copy: dots/a, mode: 0o750}
  ~/linked: {link: dots/tool}`,
    { "dots/a": "A\n", "dots/tool/sub/data": bytes, "dots/tool/run": { text: "run\n", mode: 0o755 } },
  );
  assert.equal(home.read(".vault-token"), "A\n");
  assert.deepEqual(Deno.readFileSync(home.path(".config/tool/sub/data")), bytes);
  assert.deepEqual([".ssh/config", "bin/x", ".config/tool/run"].map(home.mode), [0o600, 0o750, 0o755]);
  assert.ok(home.isLink("linked"));
  assert.equal(Deno.realPathSync(home.path("linked")), home.path("kit/dots/tool"));
  assert.deepEqual((await home.runJson("sync")).changes, []);
  home.edit("kit/profiles/default.yaml", (text) => text.replace("0600", "640"));
  home.remove("kit/dots/tool/sub");
  home.write({ ".config/tool/mine": "" });
  await home.run("sync");
  assert.equal(home.mode(".ssh/config"), 0o640);
  assert.deepEqual(home.list(".config/tool"), ["mine", "run"]);
  await home.run("uninstall --all");
  assert.deepEqual(home.list("."), [".agents", ".config", "kit"]);
  assert.deepEqual([home.list(".config/tool"), home.list("kit/dots/tool")], [["mine"], ["run"]]);
});

test("the user's file is a conflict, --force backs it up, and a hand edit is kept", async (home) => {
  home.write({ ".rc": "mine\n" });
  await installFiles(home, "files: {~/.rc: rc}", { rc: "kit\n" }, { code: 6 });
  await home.run("install --kit kit --force");
  home.write({ ".rc": "edited\n" });
  assert.match((await home.run("sync")).out, /kept your edit.*kit\/rc/);
  home.write({ ".rc": "kit\n" });
  await home.run("uninstall --all");
  assert.equal(home.read(".rc"), "mine\n");
});

test("when chooses by system and host name", async (home) => {
  await installFiles(
    home,
    `files:
  ~/by-os: [{copy: a, when: {os: ${OS}}}, {copy: b, when: {os: ${OS === "linux" ? "darwin" : "linux"}}}]
  ~/by-host: {copy: a, when: {hostname: [other, "${Deno.hostname().toUpperCase()}"]}}
  ~/not-here: {copy: missing, when: {os: ${OS}, hostname: other}}`,
    { a: "A", b: "B" },
  );
  assert.deepEqual([home.read("by-os"), home.read("by-host"), home.exists("not-here")], ["A", "A", false]);
});

test("a template sees vars and the machine, and a variable can be set on one machine", async (home) => {
  await installFiles(
    home,
    "vars: {email: kit@example.invalid, big: true}\nfiles: {~/a: {template: a, mode: 600}, ~/d: {template: d}}",
    { a: "{{ email }} {{ profile }} {{ os }} {{ hostname }} {{ home }}\r\n", "d/x": "{% if vars.big %}big{% endif %}" },
  );
  assert.equal(home.read("a"), `kit@example.invalid default ${OS} ${Deno.hostname()} ${home.dir}\r\n`);
  assert.deepEqual([home.mode("a"), home.read("d/x")], [0o600, "big"]);
  const kit = home.snapshot({ under: "kit" });
  await home.run("config set vars.email here@example.invalid");
  assert.match(home.read("a"), /^here@/);
  assert.deepEqual(home.snapshot({ under: "kit" }), kit);
  await home.run("config set vars.big false");
  assert.equal(home.read("d/x"), "");
  await home.run("config unset vars.email");
  assert.match(home.read("a"), /^kit@/);
});

test("an undefined variable is an error with its line, and a template reads no other file", async (home) => {
  const { err } = await installFiles(home, "files: {~/a: {template: a}}", { a: "\n{{ email }}" }, { code: 1 });
  assert.match(err, /kit\/a:2: undefined variable: email\n.*config set vars.email VALUE/);
  await home.run("config set vars.email me");
  await home.run("install --kit kit");
  assert.equal(home.read("a"), "\nme");
  home.write({ "kit/a": '{% include "kit/profiles/default.yaml" %}' });
  assert.match((await home.run("sync", { code: 1 })).err, /kit\/a:1: /);
  assert.equal(home.read("a"), "\nme");
});

test("variables can be set one at a time while an installed template needs several", async (home) => {
  await installFiles(home, "files: {~/a: {template: a}}", { a: "old" });
  home.write({ "kit/a": "{{ one }} {{ two }}" });
  await home.run("config set vars.one 1");
  await home.run("config set vars.two 2");
  assert.equal(home.read("a"), "1 2");
});

test("a block uses its file's comment syntax, and leaves the rest byte for byte", async (home) => {
  const openers = { ".zshrc": "# ", ".vimrc": '" ', "init.lua": "-- ", "a.css": "/* ", "a.md": "<!-- ", odd: "REM " };
  home.write(Object.fromEntries(Object.keys(openers).map((name) => [name, "mine\r\nlast"])));
  const entries = Object.keys(openers).map((name) =>
    name === "odd" ? '  ~/odd: {block: "ours\\n", comment: REM}' : `  ~/${name}: {block: text}`
  );
  await installFiles(home, `files:\n${entries.join("\n")}`, { text: "ours\n" });
  for (const [name, opener] of Object.entries(openers)) {
    assert.ok(home.read(name).startsWith("mine\r\nlast\r\n"), name);
    assert.ok(home.read(name).includes(`\r\nours\r\n${opener}kitbag:end files-default`), name);
  }
  await home.run("uninstall --all");
  for (const name of Object.keys(openers)) assert.equal(home.read(name), "mine\r\nlast");
});

test("merge owns single keys of JSON and TOML, given inline or in a file", async (home) => {
  const own = {
    "a.json": '{\n  // mine\n  "editor": { "font": "x" },\n}\n',
    "b.toml": "# mine\nwait = 30\n\n[ui]\nown = true # yes\n",
  };
  home.write(own);
  await installFiles(
    home,
    "files:\n  ~/a.json: {merge: {editor: {size: 12}, rulers: [80]}}\n  ~/b.toml: {merge: b.toml}\n  ~/c.json: {merge: c.yaml}",
    { "b.toml": 'top = 1\n[ui]\ntheme = "dark"\n[new.table]\nx = [1]\n', "c.yaml": "a.b: {c: 1}" },
  );
  assert.match(home.read("a.json"), /\/\/ mine\n {2}"editor": \{ "font": "x", "size": 12 \},\n {2}"rulers": \[\s*80/);
  assert.match(home.read("b.toml"), /^# mine\nwait = 30\ntop = 1\n\n\[ui\]\nown = true # yes\ntheme = "dark"\n/);
  assert.deepEqual(home.json("c.json"), { "a.b": { c: 1 } });
  await home.run("uninstall --all");
  assert.deepEqual([home.read("a.json"), home.read("b.toml"), home.exists("c.json")], [...Object.values(own), false]);
});

test("merge refuses what is not a map of keys, and a file that is neither JSON nor TOML", async (home) => {
  const refusal = async (manifest) => (await installFiles(home, manifest, { "list.json": "[1]" }, { code: 1 })).err;
  assert.match(await refusal("files: {~/a.json: {merge: list.json}}"), /list.json: is not a map of keys/);
  assert.match(await refusal("files: {~/a.yaml: {merge: {a: 1}}}"), /only JSON and TOML/);
});

test("the files of several profiles add up, and an inherited entry is written once", async (home) => {
  home.write({
    "profiles/default.yaml": "files: {~/who: {template: who}, ~/.zshrc: {block: a}, ~/gone: a}",
    "profiles/work.yaml": "extends: default\nfiles: {~/work: {template: who}, ~/.zshrc: {block: b}, ~/gone: null}",
    "profiles/rival.yaml": "files: {~/who: b}",
    who: "{{ profile }}",
    a: "A\n",
    b: "B\n",
  }, "kit");
  await home.run("install --kit kit --profile work");
  assert.deepEqual([home.read("who"), home.exists("gone")], ["work", false]);
  await home.run("install --kit kit");
  assert.deepEqual(["who", "work", "gone"].map(home.read), ["default", "work", "A\n"]);
  assert.deepEqual(home.read(".zshrc").match(/^[AB]$/gm).sort(), ["A", "B"]);
  assert.match((await home.run("install --kit kit --profile rival", { code: 6 })).err, /different content/);
  await home.run("uninstall --all --profile work");
  assert.deepEqual([home.exists("work"), home.read(".zshrc").match(/^[AB]$/gm)], [false, ["A"]]);
});

test("two profiles that inherit one entry from a profile that is not installed share it", async (home) => {
  home.write({
    "profiles/base.yaml": "files: {~/.zshrc: {block: a}, ~/a: a}",
    "profiles/one.yaml": "extends: base",
    "profiles/two.yaml": "extends: base",
    a: "A\n",
  }, "kit");
  await home.run("install --kit kit --profile one");
  await home.run("install --kit kit --profile two");
  assert.deepEqual([home.read("a"), home.read(".zshrc").match(/^A$/gm)], ["A\n", ["A"]]);
});

test("unattended, a dotfile waits for a person while text for the model goes ahead", async (home) => {
  const start = "installers: [codex]\nsources: [{from: ., rule: true}]\n";
  await installFiles(home, `${start}files: {~/a: a, ~/old: a}`, { a: "1", "rules/r.md": "One.\n" });
  home.write({ "profiles/default.yaml": `${start}files: {~/a: a, ~/new: a}`, a: "2", "rules/r.md": "Two.\n" }, "kit");
  assert.equal((await home.run("sync --quiet")).out.match(/waits for you/g).length, 1);
  assert.match(home.read(".codex/AGENTS.md"), /Two\./);
  assert.deepEqual([home.read("a"), home.exists("old"), home.exists("new")], ["1", true, false]);
  await home.run("sync");
  assert.deepEqual([home.read("a"), home.exists("old"), home.exists("new")], ["2", false, true]);
});

test("neither a source's own manifest nor a project install writes dotfiles", async (home) => {
  const content = {
    "skills/tea/SKILL.md": skill("tea"),
    "profiles/default.yaml": "sources: [.]\nfiles: {~/a: a}",
    a: "",
  };
  home.write(content, "kit");
  await home.commit("project");
  await home.run("add ./kit -a codex");
  await home.run("install codex -p --kit ../kit", { cwd: "project" });
  assert.ok(home.exists(".agents/skills/tea") && home.exists("project/.agents/skills/tea"));
  assert.ok(!home.exists("a"));
});

test("a folder changes from a link to a copy, and back, in one sync each", async (home) => {
  const manifest = (how) => `files:\n  ~/.config/tool: {${how}: dots/tool}\n`;
  await installFiles(home, manifest("link"), { "dots/tool/sub/data": "Data\n" });
  for (const how of ["copy", "link"]) {
    const before = home.snapshot();
    home.write({ "kit/profiles/default.yaml": manifest(how) });
    await home.run("sync");
    assert.deepEqual([home.isLink(".config/tool"), home.read(".config/tool/sub/data")], [how === "link", "Data\n"]);
    assert.deepEqual((await home.runJson("sync")).changes, []);
    await home.run("undo");
    assert.deepEqual(
      home.snapshot({ under: ".config" }),
      Object.fromEntries(Object.entries(before).filter(([path]) => path.startsWith(".config"))),
    );
    await home.run("sync");
  }
  await home.run("uninstall --all");
  assert.deepEqual([home.exists(".config"), home.read("kit/dots/tool/sub/data")], [false, "Data\n"]);
});
