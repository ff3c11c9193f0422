// A home that was moved, renamed, copied or restored works where it is, and leaves the place that it came from alone.
import { apply, plan } from "../../mod.ts";
import { assert, preloadedArgs, skill, test } from "../support/home.ts";
import { filesOf, restore, savedStates } from "../support/saved_home.ts";

const OWN = {
  ".claude/settings.json": '{"statusLine": {"type": "command", "command": "echo mine"}}\n',
  ".claude/skills/tea/SKILL.md": skill("tea", "My own tea."),
  "kit/profiles/default.yaml":
    "installers: [claude, statusline]\nsources: [{ from: . }, { from: ~/listed }]\nhooks: [session-start]\n",
  "kit/skills/tea/SKILL.md": skill("tea"),
  "kit/memories/milk.md": "---\nname: milk\ndescription: Milk first.\n---\nAlways.\n",
  "listed/skills/cup/SKILL.md": skill("cup"),
  "added/skills/pot/SKILL.md": skill("pot"),
};
const at = (home, name, cwd = name) => ({ cwd, env: { HOME: home.path(name) } });
const move = (home, from, to) => Deno.renameSync(home.path(from), home.path(to));
const copy = async (home, from, to) => assert.equal((await home.exec("cp", ["-a", from, to])).code, 0);
const naming = (home, under, name) =>
  Object.entries(home.snapshot({ all: true, under }))
    .filter(([path, text]) => !/\/journal\/(?!receipts)|\/cache\//.test(path) && text.includes(`${home.path(name)}/`))
    .map(([path]) => path);

/** Installs in the home `first`, in a project inside it and in one outside. Gives that home as it was before. */
async function furnish(home) {
  home.write(OWN, "first");
  for (const project of ["first/shop", "outside"]) await home.commit(project, { "README.md": "Shop.\n" });
  const before = home.snapshot({ under: "first" });
  await home.run("install --kit kit --force", at(home, "first"));
  await home.run("add ./added -y", at(home, "first"));
  for (const project of ["first/shop", "outside"]) {
    await home.run(["add", home.path("first/added"), "-p", "-y", "-a", "claude"], at(home, "first", project));
  }
  return before;
}

function assertAsBefore(home, name, before) {
  const own = (snapshot) =>
    Object.entries(snapshot).map(([path, text]) => [path.replace(/^\w+/, ""), text]).filter(([path]) =>
      !path.startsWith("/.agents")
    );
  assert.deepEqual(own(home.snapshot({ under: name })), own(before));
  assert.deepEqual(home.list("outside"), [".git", "README.md"]);
}

for (const [how, carry] of Object.entries({ moved: move, copied: copy })) {
  for (const back of ["uninstall", "undo"]) {
    test(`a ${how} home works at the next sync, and ${back} gives the originals back there`, async (home) => {
      const before = await furnish(home);
      await carry(home, "first", "second");
      const first = () => home.exists("first") && home.snapshot({ all: true, under: "first" });
      const [left, there] = [first(), at(home, "second")];
      const untouched = home.snapshot({ all: true });
      for (const line of ["sync -n --no-fetch", "list", "undo -n"]) await home.run(line, there);
      assert.ok(!JSON.stringify(await home.runJson("history", there)).includes(`"path":"${home.path("first")}`));
      assert.deepEqual(home.snapshot({ all: true }), untouched);

      const { notices } = await home.runJson("sync --all-projects --no-fetch", there);
      assert.deepEqual(notices.filter(({ level }) => level !== "info"), []);
      assert.deepEqual(naming(home, "second", "first"), []);
      assert.ok(home.read("second/.claude/settings.json").includes(home.path("second/.agents/kitbag/bin/kitbag")));
      assert.deepEqual((await home.runJson("sync --all-projects", there)).changes, []);
      if (back === "uninstall") await home.run("uninstall --all --all-projects -y", there);
      else for (let steps = 5; steps > 0; steps--) await home.run("undo", there);
      assertAsBefore(home, "second", before);
      assert.deepEqual(first(), left);
    });
  }
}

test("a home that moves twice, once into its own former place, is undone with no sync between", async (home) => {
  const before = await furnish(home);
  move(home, "first", "second");
  await home.run("undo", at(home, "second"));
  Deno.mkdirSync(home.path("first"));
  move(home, "second", "first/third");
  for (let steps = 3; steps > 0; steps--) await home.run("undo", at(home, "first/third"));
  move(home, "first/third", "third");
  assertAsBefore(home, "third", before);
  assert.deepEqual(home.list("first"), []);
});

test("a moved KITBAG_HOME is followed by hooks, shims and links", async (home) => {
  const before = await furnish(home);
  move(home, "first/.agents/kitbag", "elsewhere");
  const there = { env: { HOME: home.path("first"), KITBAG_HOME: home.path("elsewhere") } };
  await home.run("sync --all-projects", there);
  assert.deepEqual(naming(home, ".", "first/.agents/kitbag"), []);
  await home.run("uninstall --all --all-projects -y", there);
  assertAsBefore(home, "first", before);
  assert.ok(!home.exists("first/.agents/kitbag") && !home.exists("elsewhere/bin"));
});

for (const [linked, code] of [[".claude", 4], [".agents", 6]]) {
  test(`a copy whose ${linked} is a link into the first home does not write through it`, async (home) => {
    home.write({ "first/dotfiles/real/keep": "", [`first/${linked}`]: { link: home.path("first/dotfiles/real") } });
    await home.run("install claude", at(home, "first"));
    await copy(home, "first", "second");
    const left = home.snapshot({ all: true, under: "first" });
    await home.run("sync", { code, ...at(home, "second") });
    home.remove(`second/${linked}`);
    home.write({ [`second/${linked}`]: { link: "dotfiles/real" } });
    await home.run("sync", at(home, "second"));
    assert.deepEqual(home.snapshot({ all: true, under: "first" }), left);
  });
}

test("a move that is killed half way is finished by the next run", async (home) => {
  const before = await furnish(home);
  move(home, "first", "second");
  const die = `const rename = Deno.renameSync;
    Deno.renameSync = (from, to) => to.endsWith("/state.json") ? Deno.kill(Deno.pid, "SIGKILL") : rename(from, to);`;
  const args = preloadedArgs([`data:text/javascript,${encodeURIComponent(die)}`], ["sync"]);
  assert.equal((await home.exec(Deno.execPath(), args, at(home, "second"))).code, 137);
  await home.run("uninstall --all --all-projects -y", at(home, "second"));
  assertAsBefore(home, "second", before);
  assert.ok(!home.exists("first"));
});

test("a script's artifacts are removed from the home that they were copied to", async (home) => {
  const options = (name) => ({ home: home.path(`${name}/.agents/kitbag`), name: "demo" });
  home.write({ "first/keep": "" });
  await home.run("config set cap 30", at(home, "first"));
  await apply(await plan([{ kind: "file", path: home.path("first/note"), content: "ours" }], options("first")));
  await copy(home, "first", "second");
  await apply(await plan([], options("second")));
  assert.deepEqual([home.exists("first/note"), home.exists("second/note")], [true, false]);
});

for (const [state, original] of [["installed", "original"], ["interrupted", "original"], ["imported", "handmade"]]) {
  test(`version 1 recorded no location, and its ${state} home can move all the same`, async (home) => {
    const saved = savedStates({ dir: home.path("gone") }, "v1");
    for (const name of state === "interrupted" ? ["installed", state] : [state]) restore(home, saved(name));
    await home.run("sync --no-fetch");
    assert.deepEqual(naming(home, ".", "gone"), [".gitconfig"].filter(home.exists, home));
    if (state === "installed") { for (let steps = 6; steps > 0; steps--) await home.run("undo"); }
    else await home.run("uninstall --all -y");
    const agents = (files) => Object.entries(files).filter(([path]) => /^\.(?:claude|codex)(?!\/active)/.test(path));
    assert.deepEqual(agents(filesOf(home)), agents(saved(original)));
    assert.ok(!home.exists("gone"));
  });
}
