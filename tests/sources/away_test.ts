import { assert, skill, test } from "../support/home.ts";

const KIT = {
  "profiles/default.yaml": "installers: [claude]\nsources: [{ from: . }]\nfiles: { ~/.zshrc: zshrc, ~/.conf: conf }\n",
  "skills/tea/SKILL.md": skill("tea"),
  "skills/tea/notes.txt": "one\n",
  "conf/a": "a\n",
  zshrc: "one\n",
};
const ALLOW_FILE = '[protocol "file"]\nallow = always\n';
const CLONE = ".config/kitbag";

const install = (home) => home.run(["install", "claude", "--kit", home.path("kit")]);
const installed = (
  home,
) => [home.read(".zshrc"), home.snapshot({ under: ".claude" }), home.snapshot({ under: ".conf" })];

/** Asserts that no sync changes anything, and gives the git command that `status` offers. */
async function assertFrozen(home, reason) {
  const before = installed(home);
  assert.match((await home.run("sync", { code: 2 })).err, reason);
  await home.run("sync --quiet");
  assert.deepEqual(installed(home), before);
  const { out } = await home.run("status");
  assert.match(out, reason);
  assert.doesNotMatch(out, /in sync/);
  return /`(git .*?)`/.exec(out)?.[1];
}

async function follow(home, command) {
  const { code, text } = await home.exec("sh", ["-c", command]);
  assert.equal(code, 0, text);
}

const CONFLICTS = {
  "stash pop": ["echo mine > FILE; git stash; git merge other; git stash pop", ""],
  "pull --rebase --autostash": ["echo mine > FILE; git pull --rebase --autostash . other", "--index-version 4"],
  "merge --squash": ["echo mine > FILE; git commit -am mine; git merge --squash other", "--split-index"],
};
for (const [name, [script, format]] of Object.entries(CONFLICTS)) {
  test(`a conflicted ${name} freezes the kit until it is resolved`, async (home) => {
    const file = format ? "skills/tea/notes.txt" : "zshrc";
    if (name === "stash pop") home.env.GIT_DEFAULT_HASH = "sha256";
    await home.commit("kit", KIT);
    await follow(home, `cd kit; git update-index ${format}; git checkout -b other; echo theirs > ${file}`);
    await follow(home, "cd kit; git commit -am theirs; git checkout main");
    await install(home);
    await home.exec("sh", ["-c", script.replace("FILE", file)], { cwd: "kit" });
    assert.match(home.read(`kit/${file}`), /<<<<<<</);
    const command = await assertFrozen(home, /unresolved git conflict/);
    assert.match((await home.run("launch default --mode quick", { code: 2 })).err, /unresolved git conflict/);
    home.write({ [`kit/${file}`]: "both\n" });
    await follow(home, command);
    await home.run("sync");
    assert.equal(home.read(format ? `.claude/${file}` : ".zshrc"), "both\n");
  });
}

test("a remembered sync notices a conflict that only the index shows", async (home) => {
  await home.commit("kit", KIT);
  await install(home);
  await new Promise((resolve) => setTimeout(resolve, 2200));
  await home.run("sync");
  assert.ok(home.list(".agents/kitbag/cache").some((name) => name.startsWith("sync")));
  const blob = await home.git("kit", "rev-parse", "HEAD:zshrc");
  await home.exec("git", ["update-index", "--index-info"], { cwd: "kit", stdin: `100644 ${blob} 2\tother\n` });
  await home.run("sync", { code: 2 });
});

test("files that show conflict markers on purpose install", async (home) => {
  const markers = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
  const body = `\`\`\`\n${markers}\`\`\`\n`;
  await home.commit("kit", {
    ...KIT,
    "skills/tea/SKILL.md": skill("tea", "Merges.", body),
    "skills/tea/notes.txt": markers,
  });
  await install(home);
  assert.equal(home.read(".claude/skills/tea/notes.txt"), markers);
});

async function kitWithSubmodule(home, path) {
  home.write({ ".gitconfig": ALLOW_FILE });
  await home.commit("part", { "SKILL.md": skill("part") });
  await home.commit("kit", KIT);
  await home.git("kit", "submodule", "add", `file://${home.path("part")}`, path);
  await home.commit("kit", path.startsWith("vendor") ? { "skills/part": { link: `../${path}` } } : {});
}

for (const path of ["skills/part", "skills/tea/part", "vendor/part", "conf/part"]) {
  test(`a submodule at ${path} that is not checked out freezes what depends on it`, async (home) => {
    await kitWithSubmodule(home, path);
    await install(home);
    await home.git("kit", "submodule", "deinit", path);
    await follow(home, await assertFrozen(home, /submodule \S+part, which is not checked out/));
    await home.run("sync");
  });
}

test("a submodule that nothing reads may stay away", async (home) => {
  await kitWithSubmodule(home, "other/part");
  await home.git("kit", "submodule", "deinit", "other/part");
  await install(home);
  assert.ok(home.exists(".claude/skills/tea"));
});

test("a copied folder keeps its last good copy while a submodule is away", async (home) => {
  await kitWithSubmodule(home, "skills/part");
  await home.run("add ./kit -a claude -g -y");
  await home.git("kit", "submodule", "deinit", "skills/part");
  assert.match((await home.run("update", { code: 2 })).err, /not checked out/);
  assert.ok(home.exists(".claude/skills/part"));
});

test("init brings submodules, and update keeps them at the kit's commit", async (home) => {
  await kitWithSubmodule(home, "skills/part");
  await home.run(`init file://${home.path("kit")} --apply`);
  const publish = async (body) => {
    await home.commit("part", { "SKILL.md": skill("part", "Part.", body) });
    await home.git("kit/skills/part", "pull", "-q");
    await home.commit("kit");
  };
  await publish("Second.\n");
  await home.run("update");
  assert.match(home.read(".claude/skills/part/SKILL.md"), /Second/);
  await publish("Third.\n");
  await home.git(CLONE, "pull", "-q");
  await home.run("update");
  assert.match(home.read(".claude/skills/part/SKILL.md"), /Third/);
  const own = await home.commit(`${CLONE}/skills/part`, { "mine.md": "Mine.\n" });
  assert.match((await home.run("update")).text, /uncommitted changes/);
  assert.equal(await home.git(`${CLONE}/skills/part`, "rev-parse", "HEAD"), own);
});

test("init leaves a submodule whose URL git does not allow, and says so", async (home) => {
  await kitWithSubmodule(home, "skills/part");
  home.remove(".gitconfig");
  const { text } = await home.run(`init file://${home.path("kit")} --apply`, { code: 2 });
  assert.match(text, /submodule update --init/);
  assert.deepEqual(home.list(`${CLONE}/skills/part`), []);
});

for (const kept of ["skills conf", "profiles conf", "profiles conf skills/other"]) {
  test(`a sparse checkout of only ${kept} removes nothing`, async (home) => {
    await home.commit("kit", { ...KIT, "skills/other/SKILL.md": skill("other") });
    await install(home);
    await home.git("kit", "sparse-checkout", "set", "--cone", ...kept.split(" "));
    await follow(home, await assertFrozen(home, /sparse checkout/));
    await home.run("sync");
  });
}

for (const [link, target] of [["kit/skills/far", "kit/vendor/far"], ["kit/conf/far", "far"], ["kit/profiles", "far"]]) {
  test(`a link at ${link} whose target is away removes nothing`, async (home) => {
    home.write(KIT, "kit");
    if (home.exists(link)) Deno.renameSync(home.path(link), home.path(target));
    else home.write({ [`${target}/SKILL.md`]: skill("far") });
    home.write({ [link]: { link: home.path(target) } });
    await install(home);
    home.remove(target);
    await assertFrozen(home, /which is away/);
  });
}

test("a split index shows a conflict, and its end, wherever git keeps the entries", async (home) => {
  await home.commit("kit", { ...KIT, ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`pad/${n}`, ""])) });
  await install(home);
  const blob = await home.git("kit", "rev-parse", "HEAD:zshrc");
  const stdin = `0 ${blob} 0\tzshrc\n100644 ${blob} 2\tzshrc\n`;
  await home.exec("git", ["update-index", "--index-info"], { cwd: "kit", stdin });
  await home.git("kit", "update-index", "--split-index");
  await follow(home, await assertFrozen(home, /conflict, in zshrc/));
  await home.run("sync");
  await home.git("kit", "update-index", "--skip-worktree", "conf/a");
  home.remove("kit/conf/a");
  await follow(home, await assertFrozen(home, /conf\/a: is left out/));
  await home.run("sync");
});
