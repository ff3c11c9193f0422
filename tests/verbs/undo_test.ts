import { assert, skill, test } from "../support/home.ts";

const AGENTS = ".codex/AGENTS.md";

async function installV1(home) {
  home.write({ [AGENTS]: "mine\n", "kit/rules/a.md": "v1\n", "kit/skills/tea/SKILL.md": skill("tea") });
  await home.run("install codex --kit kit");
}

test("undo walks back one transaction at a time, intent included", async (home) => {
  await installV1(home);
  home.write({ "kit/rules/a.md": "v2\n" });
  await home.run("sync");
  await home.run("sync");
  assert.equal((await home.runJson("history")).transactions.length, 2);
  await home.run("undo");
  assert.match(home.read(AGENTS), /v1/);
  await home.run("undo");
  assert.equal(home.read(AGENTS), "mine\n");
  assert.deepEqual((await home.runJson("sync")).changes, []);
  assert.match((await home.run("undo")).out, /nothing to undo/);
});

test("undo keeps later text around our block, and refuses over an edit inside it", async (home) => {
  await installV1(home);
  home.edit(AGENTS, (text) => `first\n${text.replace("v1", "edited")}last\n`);
  const before = home.snapshot({ all: true });
  await home.run("undo", { code: 6 });
  assert.deepEqual(home.snapshot({ all: true }), before);
  await home.run("undo --force");
  assert.equal(home.read(AGENTS), "first\nmine\nlast\n");
  await home.run("undo 2");
  assert.match(home.read(AGENTS), /edited/);
  assert.ok(home.exists(".agents/skills/tea/SKILL.md"));
});

test("undoing an older transaction leaves a newer one standing", async (home) => {
  await installV1(home);
  await home.commit("shop");
  await home.run("install codex -p", { cwd: "shop" });
  home.write({ ".agents/skills/tea/mine.txt": "mine" });
  await home.run("undo 1");
  assert.deepEqual(home.list(".agents/skills/tea"), ["mine.txt"]);
  assert.deepEqual((await home.runJson("list", { cwd: "shop" })).installs.map(({ scope }) => scope), [
    home.path("shop"),
  ]);
  await home.run("uninstall --all -p", { cwd: "shop" });
  assert.deepEqual(home.list("shop"), [".git"]);
  await home.run("undo 1", { code: 1 });
});

test("an unattended sync does not redo what was undone, and a person's does", async (home) => {
  await installV1(home);
  home.write({ "kit/rules/a.md": "v2\n" });
  await home.run("sync");
  await home.run("undo");
  await home.run("sync --quiet");
  assert.match(home.read(AGENTS), /v1/);
  await home.run("sync");
  assert.match(home.read(AGENTS), /v2/);
});

test("bare undo takes the unattended syncs that built on a person's run along with it", async (home) => {
  await installV1(home);
  home.write({ "kit/rules/a.md": "v2\n", "kit/skills/pot/SKILL.md": skill("pot") });
  await home.run("sync --quiet");
  await home.run("undo");
  assert.equal(home.read(AGENTS), "mine\n");
  assert.deepEqual(home.list(".agents"), ["kitbag"]);
});

test("a person waits for the lock and then exits 5; readers and dry runs do not wait", async (home) => {
  await installV1(home);
  using lock = Deno.openSync(home.path(".agents/kitbag/lock"));
  lock.lockSync(true);
  for (const line of ["list", "history", "sync --check", "uninstall --all -n", "sync --quiet"]) await home.run(line);
  await home.run("uninstall --all", { code: 5 });
  assert.match(home.read(AGENTS), /v1/);
});

test("eight first installs at once make one transaction", async (home) => {
  await Promise.all(Array.from({ length: 8 }, () => home.run("install codex")));
  assert.equal(home.read(AGENTS).match(/kitbag:begin/g).length, 1);
  assert.equal((await home.runJson("history")).transactions.length, 1);
});

test("undoing an old change of a default keeps a newer value of it", async (home) => {
  for (const setting of ["cooldown 2h", "cap 30", "cap 40"]) await home.run(`config set ${setting}`);
  await home.run("undo 2");
  await home.run("undo 1");
  assert.deepEqual(home.json(".agents/kitbag/config.json"), { version: 1, cap: 40 });
});
