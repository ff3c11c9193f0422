import { assert, ROOT, skill, test } from "../support/home.ts";

const CACHE = ".agents/kitbag/cache";
const COPY = ".agents/skills/tea/SKILL.md";
const settle = () => new Promise((resolve) => setTimeout(resolve, 1200));
const memos = (home) => home.exists(CACHE) ? home.list(CACHE).filter((name) => name.startsWith("sync-")) : [];

function editInPlace(home, path, change) {
  const { atime, mtime } = Deno.statSync(home.path(path));
  home.edit(path, change);
  Deno.utimeSync(home.path(path), atime, mtime);
}

/** Installs a kit, and plants a word in the remembered result, which shows whether a later sync was answered from it. */
async function remembered(home, run = (line) => home.run(line)) {
  home.write({
    "rules/a.md": "Rule A.\n",
    "skills/tea/SKILL.md": skill("tea"),
    "skills/tea/notes/a.md": "A.\n",
    "profiles/default.yaml": "sources: [{from: ., rule: true}]\n",
  }, "kit");
  await run("install codex --kit kit");
  await settle();
  await run("sync");
  home.edit(
    `${CACHE}/${memos(home)[0]}`,
    (text) => text.replace('"notices":[', '$&{"level":"info","message":"REMEMBERED"}'),
  );
  assert.match((await run("sync")).out, /REMEMBERED/);
}

const CHANGES = {
  "a same-size edit with its mtime put back": (home) =>
    editInPlace(home, "kit/rules/a.md", (text) => text.replace("A.", "Z.")),
  "such an edit to an installed file": (home) => editInPlace(home, COPY, (text) => text.replace("Body", "Mine")),
  "a new file": (home) => home.write({ "kit/skills/tea/more.md": "" }),
  "a new kind of content": (home) => home.write({ "kit/agents/helper.md": skill("helper") }),
  "a deleted file": (home) => home.remove(COPY),
  "a changed mode": (home) => Deno.chmodSync(home.path("kit/skills/tea/SKILL.md"), 0o755),
  "a changed manifest": (home) => home.edit("kit/profiles/default.yaml", (text) => `${text}vault: /notes\n`),
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`a remembered sync gives way to ${name}`, async (home) => {
    await remembered(home);
    change(home);
    await home.run("sync --check", { code: 1 });
  });
}

test("a remembered sync gives way to a copy's subfolder that moved behind a link", async (home) => {
  await remembered(home);
  Deno.renameSync(home.path(".agents/skills/tea/notes"), home.path("notes"));
  home.write({ ".agents/skills/tea/notes": { link: home.path("notes") } });
  assert.doesNotMatch((await home.run("sync", { code: "any" })).text, /REMEMBERED/);
});

test("what changed within the last second is never remembered, so a second edit in that instant is seen", async (home) => {
  await remembered(home);
  home.remove(CACHE);
  let isRunning = true;
  const touching = (async () => {
    for (; isRunning; await new Promise((resolve) => setTimeout(resolve, 1))) {
      editInPlace(home, "kit/skills/tea/SKILL.md", (text) => text);
    }
  })();
  // The file is emptied for an instant by each write, which a sync may see. Only what it remembers matters here.
  await home.run("sync", { code: "any" }).finally(() => isRunning = false);
  await touching;
  assert.deepEqual(memos(home), []);
});

test("an upgraded kitbag works the result out anew", async (home) => {
  Deno.mkdirSync(home.path("program"));
  await home.exec("cp", [
    "-R",
    ...JSON.parse(Deno.readTextFileSync(`${ROOT}/package.json`)).files.filter((name) => name !== "dist"),
    home.path("program"),
  ], { cwd: ROOT });
  const run = (line) => home.exec(Deno.execPath(), ["run", "-qA", "program/mod.ts", ...line.split(" ")]);
  await remembered(home, run);
  editInPlace(
    home,
    "program/installers/codex/skill_list.ts",
    (text) => text.replace(', cause: "skill-room"', ""),
  );
  assert.match((await run("sync")).out, /skill list/);
});

test("a remembered sync still waits for the lock, and a damaged cache costs only time", async (home) => {
  await remembered(home);
  {
    using lock = Deno.openSync(home.path(".agents/kitbag/lock"));
    lock.lockSync(true);
    await home.run("sync", { code: 5 });
  }
  home.write({ [`${CACHE}/${memos(home)[0]}`]: '{"key":' });
  assert.match((await home.run("sync")).out, /^Nothing to do/);
});

test(
  "a sync that had to ask git is not remembered, since git reads files that kitbag does not see",
  async (home) => {
    home.write({ "kit/rules/tabs.md": "Indent with tabs.\n", "shop/CLAUDE.md": "Private notes.\n" });
    await home.git("shop", "init", "-q");
    home.cwd = home.path("shop");
    await home.run(`install pi codex -p --kit ${home.path("kit")}`);
    assert.match(home.read("shop/AGENTS.md"), /Private notes/);
    await settle();
    await home.run("sync");
    home.write({ ".config/git/ignore": "CLAUDE.md\n" });
    await home.run("sync --check", { code: 1 });
  },
);
