// The ways in which text could be lost after the fact: later edits, moved folders, crashes and a damaged journal.
import { apply, plan } from "../../mod.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";

const JOURNAL = ".agents/kitbag/journal";
const converge = async (home, artifacts, force = false) =>
  await apply(await plan(artifacts, { home: home.path(".agents/kitbag"), name: "demo", force }));
const file = (home, path, content) => ({ kind: "file", path: home.path(path), content });
const entry = (home, path, format, key, value) => ({ kind: "entry", path: home.path(path), format, key, value });
const folder = (home, path, files) => ({
  kind: "folder",
  path: home.path(path),
  files: new Map(Object.entries(files).map(([name, text]) => [name, { bytes: new TextEncoder().encode(text) }])),
});

/** The text of every backup that `history` tells the user of. */
async function listedBackups(home) {
  const { transactions } = await home.runJson("history");
  return transactions.flatMap(({ backups }) => backups.map(({ backup }) => home.read(backup)));
}

/** Applies these artifacts by force, and dies just before the rename onto a path that ends in `ending`. */
async function dieBefore(home, ending, artifacts) {
  home.write({
    ".agents/kitbag/die.ts": `
      import { apply, plan } from ${JSON.stringify(`${ROOT}/mod.ts`)};
      const rename = Deno.renameSync;
      Deno.renameSync = (from, to) => ${ending}.test(to) ? Deno.kill(Deno.pid, "SIGKILL") : rename(from, to);
      await apply(await plan(${JSON.stringify(artifacts)}, { home: ".agents/kitbag", name: "demo", force: true }));`,
  });
  const script = ["run", "-qA", "--config", `${ROOT}/deno.json`, ".agents/kitbag/die.ts"];
  assert.equal((await home.exec(Deno.execPath(), script)).code, 137);
}

test("a repair that meets a later edit keeps the backup of what the dead run replaced", async (home) => {
  home.write({ taken: "only copy" });
  await dieBefore(home, /transactions/, [file(home, "taken", "ours")]);
  home.write({ taken: "ours, edited" });
  assert.match((await home.run("sync")).text, /taken: changed since.*backups/);
  assert.equal(home.read("taken"), "ours, edited");
  assert.deepEqual(await listedBackups(home), ["only copy"]);
  assert.match((await home.run("undo")).text, /nothing to undo/);
});

test("a run that died before its backups were made blocks no later run", async (home) => {
  home.write({ taken: "mine" });
  await dieBefore(home, /backups/, [file(home, "taken", "ours")]);
  home.remove("taken");
  await home.run("sync");
  assert.ok(!home.exists("taken") && !home.exists(`${JOURNAL}/pending.json`));
});

test("after a power cut that emptied the unflushed backups, our copies are made again", async (home) => {
  await converge(home, [file(home, "copy", "v1")]);
  await dieBefore(home, /transactions/, [file(home, "copy", "v2")]);
  const [name] = home.list(`${JOURNAL}/backups`).filter((name) => home.read(`${JOURNAL}/backups/${name}`) === "v1");
  home.write({ [`${JOURNAL}/backups/${name}`]: "" });
  await home.run("sync");
  await converge(home, [file(home, "copy", "v3")]);
  assert.equal(home.read("copy"), "v3");
});

test("a damaged old transaction does not block a repair", async (home) => {
  await converge(home, [file(home, "copy", "v1")]);
  await dieBefore(home, /transactions/, [file(home, "copy", "v2")]);
  home.write({ [`${JOURNAL}/transactions/1.json`]: "{" });
  await home.run("sync");
  assert.equal(home.read("copy"), "v1");
});

test("what we replaced comes back even when the transactions were deleted", async (home) => {
  home.write({ taken: "only copy" });
  await converge(home, [file(home, "taken", "v1")], true);
  home.remove(`${JOURNAL}/transactions`);
  await dieBefore(home, /transactions/, [file(home, "taken", "v2")]);
  await home.run("sync");
  await converge(home, []);
  assert.equal(home.read("taken"), "only copy");
});

test("pruning never makes an undone transaction stand again", async (home) => {
  home.write({ taken: "only copy" });
  await converge(home, [file(home, "taken", "ours")], true);
  await home.run("undo");
  for (let n = 0; n < 60; n++) await converge(home, [file(home, "other", `v${n}`)]);
  const { transactions } = await home.runJson("history");
  assert.ok(transactions.length < 60);
  assert.equal(transactions.find(({ id }) => id === 1).undone, true);
});

test("history names the backup of a forced entry, whatever else changed in its file", async (home) => {
  home.write({ "s.json": '{"b": "mine"}' });
  await converge(home, ["a", "b"].map((key) => entry(home, "s.json", "json", [key], "ours")), true);
  assert.deepEqual(await listedBackups(home), ['{"b": "mine"}']);
});

for (const [format, comment] of [["toml", "# my reason"], ["jsonc", "// my reason"]]) {
  test(`a comment inside our ${format} entry is a hand edit`, async (home) => {
    const server = (command) => [entry(home, "config", format, ["servers", "tea"], { command, url: "a://b/#c" })];
    await converge(home, server("v0"));
    await converge(home, server("v1"));
    home.edit("config", (text) => text.replace(/"v1",?/, `$& ${comment}`));
    const edited = home.read("config");
    await converge(home, server("v2"));
    await converge(home, []);
    await home.run("undo 2", { code: 6 });
    assert.equal(home.read("config"), edited);
    await converge(home, server("v2"), true);
    assert.match(home.read("config"), /v2/);
    assert.deepEqual(await listedBackups(home), [edited]);
  });
}

test("a file that was forced out of our folder comes back with the folder's removal", async (home) => {
  await converge(home, [folder(home, "tree", { a: "ours" })]);
  home.write({ "tree/notes": "mine" });
  await converge(home, [folder(home, "tree", { a: "ours", notes: "ours" })], true);
  assert.equal(home.read("tree/notes"), "ours");
  await converge(home, []);
  assert.deepEqual([home.list("tree"), home.read("tree/notes")], [["notes"], "mine"]);
});

test("what we replaced and cannot put back is named, with its backup", async (home) => {
  home.write({ "tree/notes": "first" });
  await converge(home, [folder(home, "tree", { a: "ours" })], true);
  home.write({ "tree/notes": "second" });
  const { notices } = await plan([], { home: home.path(".agents/kitbag"), name: "demo" });
  assert.deepEqual(notices.map(({ path }) => path), [home.path("tree/notes")]);
  assert.equal(home.read(/\S+backups\/\w+/.exec(notices[0].message)[0]), "first");
});

test("a removal does not follow a new link into the folder that the copy came from", async (home) => {
  home.write({ "kit/tool/rc": "my settings" });
  await converge(home, [{ ...file(home, "tool/rc", "my settings"), origin: home.path("kit/tool/rc") }]);
  home.remove("tool");
  home.write({ tool: { link: "kit/tool" } });
  await converge(home, []);
  assert.equal(home.read("kit/tool/rc"), "my settings");
});

test("undo does not follow a new link into the kit", async (home) => {
  home.write({ "kit/skills/tea/SKILL.md": skill("tea"), ".agents/skills/own/SKILL.md": skill("own") });
  await home.run("install codex --kit kit");
  home.remove(".agents/skills");
  home.write({ ".agents/skills": { link: "../kit/skills" } });
  await home.run("undo", { code: 6 });
  assert.equal(home.read("kit/skills/tea/SKILL.md"), skill("tea"));
});

test("undo neither makes a project that is gone, nor writes outside one", async (home) => {
  home.write({ "kit/skills/tea/SKILL.md": skill("tea"), "kit/rules/a.md": "Rule.\n", "outside.md": "Mine.\n" });
  for (const cwd of ["gone", "linked"]) {
    await home.commit(cwd, {
      "AGENTS.md": "Ours.\n",
      "kit/rules/a.md": "Rule.\n",
      "kit/skills/t/SKILL.md": skill("t"),
    });
    await home.run("install codex -p --kit kit", { cwd });
    await home.run("uninstall codex -p -y", { cwd });
    home.remove(cwd === "gone" ? cwd : `${cwd}/AGENTS.md`);
    if (cwd === "linked") home.write({ "linked/AGENTS.md": { link: "../outside.md" } });
    await home.run("undo", { code: cwd === "gone" ? 0 : 4 });
  }
  assert.deepEqual([home.exists("gone"), home.read("outside.md")], [false, "Mine.\n"]);
});

test("undoing an import after a later edit never drops the imported text", async (home) => {
  home.write({ ".codex/AGENTS.md": "My only rules.\n" });
  await home.run("import -y");
  home.edit(".codex/AGENTS.md", (text) => `${text}Later.\n`);
  await home.run("undo");
  assert.equal(home.read(".codex/AGENTS.md"), "My only rules.\nLater.\n");
});

test("with the journal lost, a sync knows our marked text again, and takes nothing else", async (home) => {
  home.write({ "kit/skills/tea/SKILL.md": skill("tea"), "kit/rules/a.md": "Rule.\n", ".codex/AGENTS.md": "Mine.\n" });
  await home.run("install codex --kit kit");
  home.write({ ".agents/skills/tea/notes": "mine" });
  home.remove(JOURNAL);
  await home.run("sync");
  await home.run("uninstall --all");
  assert.deepEqual([home.read(".codex/AGENTS.md"), home.list(".agents/skills/tea")], ["Mine.\n", ["notes"]]);
});
