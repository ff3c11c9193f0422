import { assert, preloadedArgs, ROOT, skill, test } from "../support/home.ts";

const PRELOADS = ["support/case_blind.ts", "faults/support/saboteur.ts"].map((path) => `${ROOT}/tests/${path}`);
const start = (home, line, env) => home.exec(Deno.execPath(), preloadedArgs(PRELOADS, line.split(" ")), { env });

async function run(home, line, code = 0) {
  const result = await start(home, line);
  assert.equal(result.code, code, `${line}\n${result.text}`);
  return result;
}

const dotfile = (path) => ({ "profiles/default.yaml": `files: { ~/${path}: { template: rc } }`, rc: "Text.\n" });

/** The kit's files for a name, and where that name is installed. */
const RENAMES = {
  "a file in a skill": [(name) => ({ [`skills/tea/${name}.md`]: "Text.\n" }), ".claude/skills/tea/NAME.md"],
  "a file that also changes": [(name) => ({ [`skills/tea/${name}.md`]: name }), ".claude/skills/tea/NAME.md"],
  "a folder in a skill": [(name) => ({ [`skills/tea/${name}/in/a.md`]: "Text.\n" }), ".claude/skills/tea/NAME/in/a.md"],
  "a command": [(name) => ({ [`commands/${name}.md`]: "Text.\n" }), ".claude/commands/NAME.md"],
  "a dotfile": [(name) => dotfile(`.${name}`), ".NAME"],
  "a dotfile's folder": [(name) => dotfile(`.config/${name}/rc`), ".config/NAME/rc"],
};

function writeKit(home, files) {
  if (home.exists("kit")) home.remove("kit");
  home.write({ "skills/tea/SKILL.md": skill("tea"), ...files }, "kit");
}

const installed = (home) => Object.entries(home.snapshot()).filter(([path]) => !/^kit\b/.test(path));

for (const [what, [filesOf, place]] of Object.entries(RENAMES)) {
  test(`a change of case in ${what} is synced, undone and uninstalled`, async (home) => {
    const spellings = () => ["Notes", "notes"].filter((name) => home.exists(place.replace("NAME", name)));
    const empty = installed(home);
    writeKit(home, filesOf("Notes"));
    await run(home, "install claude --kit kit");
    assert.deepEqual(spellings(), ["Notes"]);
    const before = installed(home);
    writeKit(home, filesOf("notes"));
    await run(home, "sync");
    assert.deepEqual(spellings(), ["notes"]);
    assert.match((await run(home, "sync")).out, /Nothing to do/);
    await run(home, "undo");
    assert.deepEqual(installed(home), before);
    await run(home, "sync");
    await run(home, "uninstall --all");
    assert.deepEqual(installed(home), empty);
  });
}

test("a folder that changes case keeps the user's file, and our own", async (home) => {
  writeKit(home, { "skills/tea/Notes/a.md": "Text.\n" });
  await run(home, "install claude --kit kit");
  home.write({ ".claude/skills/tea/Notes/mine.md": "Mine.\n" });
  writeKit(home, { "skills/tea/notes/a.md": "Text.\n" });
  await run(home, "sync");
  assert.deepEqual(home.list(".claude/skills/tea/Notes"), ["a.md", "mine.md"]);
  await run(home, "uninstall --all");
  assert.deepEqual(home.list(".claude/skills/tea/Notes"), ["mine.md"]);
});

test("an edited file that changes case stays until --force, and undo brings the edit back", async (home) => {
  writeKit(home, { "skills/tea/Notes.md": "Text.\n" });
  await run(home, "install claude --kit kit");
  home.write({ ".claude/skills/tea/Notes.md": "Mine.\n" });
  writeKit(home, { "skills/tea/notes.md": "Text.\n" });
  await run(home, "sync");
  assert.equal(home.read(".claude/skills/tea/Notes.md"), "Mine.\n");
  await run(home, "sync --force");
  assert.equal(home.read(".claude/skills/tea/notes.md"), "Text.\n");
  await run(home, "undo");
  assert.equal(home.read(".claude/skills/tea/Notes.md"), "Mine.\n");
});

test("a change of case that is killed is rolled back, and then made", async (home) => {
  const filesOf = (name) => ({ [`skills/tea/${name}.md`]: "Text.\n", [`skills/tea/${name}/a.md`]: "Text.\n" });
  writeKit(home, filesOf("Notes"));
  await run(home, "install claude --kit kit");
  for (let call = 1, isKilled = true; isKilled; call += 3) {
    const name = home.exists("kit/skills/tea/Notes") ? "notes" : "Notes";
    writeKit(home, filesOf(name));
    isKilled = (await start(home, "sync", { FAULT_KILL_AT: String(call) })).code !== 0;
    await run(home, "sync");
    assert.deepEqual(
      home.list(".claude/skills/tea"),
      [".kitbag", "SKILL.md", name, `${name}.md`].sort(),
      `call ${call}`,
    );
    assert.equal(home.read(`.claude/skills/tea/${name}/a.md`), "Text.\n");
  }
});

test("where case counts, the user's file of the other spelling is not taken for ours", async (home) => {
  writeKit(home, { "skills/tea/Notes.md": "Text.\n" });
  await home.run("install claude --kit kit");
  home.write({ ".claude/skills/tea/notes.md": "Mine.\n" });
  writeKit(home, { "skills/tea/notes.md": "Text.\n" });
  assert.match((await home.run("sync")).out, /notes\.md: kept your edit/);
  assert.equal(home.read(".claude/skills/tea/notes.md"), "Mine.\n");
});
