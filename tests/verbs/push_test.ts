import { assert, skill, test } from "../support/home.ts";
import { allow, allowed, KIT, revoke, twoMachines } from "../support/two_machines.ts";

const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
const remoteHead = (home) => home.git("remote.git", "rev-parse", "HEAD");

/** A kit in `kit`, installed for Claude and level with `remote.git`, which `other` is a second clone of. */
async function pushedKit(home, files = {}) {
  await home.commit("kit", {
    "profiles/default.yaml": "installers: [claude]\nsources: [{from: ., rule: true}]\n",
    "rules/a.md": "A.\n",
    ...files,
  });
  await home.git(".", "clone", "-q", "--bare", "kit", "remote.git");
  await home.git("kit", "remote", "add", "origin", home.path("remote.git"));
  await home.git(".", "clone", "-q", "remote.git", "other");
  await home.run("install --kit kit");
}

async function pushFromOther(home, files) {
  await home.commit("other", files);
  await home.git("other", "push", "-q");
}

twoMachines(
  "two machines grant and revoke permissions, with an update between, and both end with all of it",
  async (a, b) => {
    allow(a, "Bash(ls)");
    allow(b, "Bash(pwd)");
    revoke(b, "Read");
    await a.run(["push", "-m", "Allow ls"]);
    assert.equal(await a.git("remote.git", "log", "-1", "--format=%s"), "Allow ls");
    assert.match((await b.run("update")).out, /kept your deletion of permissions.allow/);
    await b.run("push");
    await a.run("push");
    for (const home of [a, b]) assert.deepEqual(allowed(home), ["Bash(ls)", "Bash(pwd)", "Grep"]);
    assert.match((await b.run("status")).out, /clean, level with origin\S+\nDisk +in sync/);
    assert.match((await b.run("push")).out, /^Nothing to push/m);
  },
);

twoMachines("no verb puts back a permission, server or script, until sync --force", async (a) => {
  const state = () => [allowed(a), Object.keys(a.json(".claude.json").mcpServers), a.exists(".claude/hooks/x.sh")];
  revoke(a, "Read");
  a.remove(".claude/hooks/x.sh");
  a.write({ ".claude.json": '{"mcpServers": {}}' });
  await a.run("sync --quiet");
  assert.deepEqual(state(), [["Grep"], [], false]);
  for (const line of ["update", "sync", "disable tea", "enable tea"]) await a.run(line);
  assert.deepEqual(state(), [["Grep"], [], false]);
  assert.deepEqual((await a.runJson("status")).counts, { toMachine: 0, toKit: 3 });
  await a.run("sync --force --only docs");
  assert.deepEqual(state(), [["Grep"], ["docs"], false]);
  await a.run("sync --force");
  assert.deepEqual(state(), [["Grep", "Read"], ["docs"], true]);
}, { ".claude/hooks/x.sh": script("true"), ".claude.json": '{"mcpServers": {"docs": {"command": "docs"}}}' });

twoMachines("a push that lands between our pull and our push is merged", async (a, b) => {
  allow(a, "Bash(ls)");
  await a.run("import");
  await a.commit(KIT);
  allow(b, "Bash(pwd)");
  b.write({ [`${KIT}/.git/hooks/pre-commit`]: script(`env -i PATH="$PATH" git -C '${a.path(KIT)}' push -q`) });
  await b.run("push");
  assert.deepEqual(allowed(b), ["Bash(ls)", "Bash(pwd)", "Grep", "Read"]);
  assert.equal(await b.git(KIT, "rev-parse", "HEAD"), await remoteHead(a));
});

twoMachines("a refused push and an offline one lose nothing, and the next one merges", async (a, b) => {
  allow(b, "Bash(pwd)");
  a.write({ "remote.git/hooks/pre-receive": script("echo closed for the day; exit 1") });
  assert.match((await b.run("push", { code: 2 })).err, /closed for the day[^]*committed here/);
  a.remove("remote.git/hooks/pre-receive");
  Deno.renameSync(a.path("remote.git"), a.path("away"));
  assert.match((await b.run("push", { code: 2 })).err, /cannot reach origin/);
  Deno.renameSync(a.path("away"), a.path("remote.git"));
  allow(a, "Bash(ls)");
  await a.run("push");
  await b.run("push");
  assert.deepEqual(allowed(b), ["Bash(ls)", "Bash(pwd)", "Grep", "Read"]);
});

twoMachines("two machines each approve a command in Codex", async (a, b) => {
  const approve = (home, word) =>
    home.edit(".codex/rules/default.rules", (text) => `${text}prefix_rule(pattern=["${word}"], decision="allow")\n`);
  approve(a, "make");
  approve(b, "cargo");
  await a.run("push");
  await b.run("push");
  await a.run("update");
  for (const home of [a, b]) assert.match(home.read(".codex/rules/default.rules"), /"ls".*\n.*"make".*\n.*"cargo"/);
}, { ".codex/rules/default.rules": 'prefix_rule(pattern=["ls"], decision="allow")\n' });

twoMachines("a skill that both machines edited stops the push, and stays as each has it", async (a, b) => {
  a.write({ ".claude/skills/tea/SKILL.md": skill("tea", "Green.") });
  b.write({ ".claude/skills/tea/SKILL.md": skill("tea", "Black.") });
  await a.run("push");
  const before = await remoteHead(a);
  assert.match(
    (await b.run("push", { code: 6 })).err,
    /skill tea was changed here, and conflicts with the kit\n {2}\S/,
  );
  await b.run("push", { code: 6 });
  assert.match(b.read(".claude/skills/tea/SKILL.md"), /Black/);
  assert.equal(await remoteHead(a), before);
  b.write({ [`${KIT}/skills/tea/SKILL.md`]: skill("tea", "Black.") });
  await b.run("push");
  assert.match(await a.git("remote.git", "show", "HEAD:skills/tea/SKILL.md"), /Black/);
});

test("an original that differed from the kit all along is named, and stops no push", async (home) => {
  await pushedKit(home);
  home.write({ "kit/skills/jam/SKILL.md": skill("jam"), ".claude/skills/jam/SKILL.md": skill("jam", "Mine.") });
  assert.match(
    (await home.run("push", { code: 6 })).text,
    /-description: Does jam.\n.*\+description: Mine[^]*Pushed[^]*--mine jam/,
  );
  assert.match(home.read(".claude/skills/jam/SKILL.md"), /Mine/);
});

test("kit files that both sides edited merge by entries, with their comments and spelling", async (home) => {
  const files = (word, more = "") => ({
    "x.toml": `# Mine\nlimit = 1.0\n${more}`,
    "x.yaml": `# Mine\nlist:\n  - one\n${word && `  - ${word}\n`}`,
    "x.json": `{\n  "list": [\n    "one"${word && `,\n    "${word}"`}\n  ]\n}\n`,
  });
  await pushedKit(home, files(""));
  await pushFromOther(home, files("two", "near = 2.0\n"));
  home.write(files("three", "far = 3.0\n"), "kit");
  await home.run("push");
  const wanted = files("two", "near = 2.0\nfar = 3.0\n");
  assert.equal(home.read("kit/x.toml"), wanted["x.toml"]);
  assert.equal(home.read("kit/x.yaml"), `${wanted["x.yaml"]}  - three\n`);
  assert.equal(home.read("kit/x.json"), wanted["x.json"].replace('"two"', '"two",\n    "three"'));
  assert.equal(await home.git("kit", "status", "-sb"), "## main...origin/main");
});

test("a real conflict leaves no markers and no merge, and the remedy settles it", async (home) => {
  await pushedKit(home, { "x.json": '{"a": 1}\n' });
  await pushFromOther(home, { "rules/a.md": "Theirs.\n", "x.json": '{"a": 2}\n' });
  home.write({ "kit/rules/a.md": "Ours.\n", "kit/x.json": '{"a": 3}\n' });
  const { err } = await home.run("push", { code: 6 });
  assert.match(err, /both changed rules\/a.md, x.json/);
  assert.equal(home.read("kit/rules/a.md"), "Ours.\n");
  assert.equal(await home.git("kit", "status", "--porcelain"), "");
  assert.match((await home.exec("sh", ["-c", /`(git .*?)`/.exec(err)[1]])).text, /CONFLICT/);
  assert.match((await home.run("push", { code: 6 })).err, /middle of a git merge/);
  await home.commit("kit", { "rules/a.md": "Both.\n", "x.json": "{}\n" });
  await home.run("push");
  assert.equal(await home.git("remote.git", "show", "HEAD:rules/a.md"), "Both.");
});

test("a credential is not pushed, from the work tree or from an earlier commit", async (home) => {
  await pushedKit(home);
  const before = await remoteHead(home);
  home.write({ "kit/notes/todo.txt": `One\n${TOKEN}\n` });
  const { text } = await home.run("push", { code: 3 });
  assert.match(text, /notes\/todo.txt:2/);
  assert.ok(!text.includes(TOKEN));
  assert.equal(await home.git("kit", "rev-parse", "HEAD"), before);
  await home.commit("kit");
  await home.commit("kit", { "notes/todo.txt": "One\n" });
  const { err } = await home.run("push", { code: 3 });
  assert.equal(await remoteHead(home), before);
  await home.exec("sh", ["-c", /`(git .*?)`/.exec(err)[1]]);
  await home.run("push");
  assert.doesNotMatch(await home.git("remote.git", "log", "-p"), /ghp_/);
});

test("the user's filters and hooks run, and what a filter hides may be pushed", async (home) => {
  await pushedKit(home, { ".gitattributes": "*.secret filter=hide\n" });
  await home.git("kit", "config", "filter.hide.clean", "sed s/ghp_.*/hidden/");
  home.write({ "kit/a.secret": `${TOKEN}\n`, "kit/.git/hooks/pre-commit": script("echo not today; exit 1") });
  assert.match((await home.run("push", { code: 3 })).err, /could not be committed: not today/);
  home.remove("kit/.git/hooks/pre-commit");
  await home.run("push");
  assert.equal(await home.git("remote.git", "show", "HEAD:a.secret"), "hidden");
});

test("the commit and the merge are signed if the user signs", async (home) => {
  await pushedKit(home);
  await pushFromOther(home, { "rules/b.md": "B.\n" });
  await home.commit("kit", { "rules/c.md": "C.\n" });
  const signer = script("cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo made-up");
  home.write({ signer, "kit/rules/d.md": "D.\n" });
  await home.git("kit", "config", "gpg.program", home.path("signer"));
  await home.git("kit", "config", "commit.gpgsign", "true");
  await home.run("push");
  for (const commit of ["HEAD", "HEAD^"]) {
    assert.match(await home.git("remote.git", "cat-file", "commit", commit), /^gpgsig made-up/m);
  }
});

test("a dry run writes, fetches and pushes nothing", async (home) => {
  await pushedKit(home);
  await pushFromOther(home, { "rules/b.md": "B.\n" });
  home.write({ "kit/rules/c.md": "C.\n", ".claude/skills/jam/SKILL.md": skill("jam") });
  const all = () => [".", "kit/.git/"].map((under) => home.snapshot({ all: true, under }));
  const before = all();
  assert.match(
    (await home.run("push -n")).out,
    /added skill jam[^]*would be pulled[^]*would commit rules\/c.md[^]*would be pushed/,
  );
  assert.deepEqual(all(), before);
});

test("what is missing for a push is named, with its remedy", async (home) => {
  assert.match((await home.run("push", { code: 1 })).err, /no kit of your own/);
  await pushedKit(home);
  await home.run("push --quiet", { code: 1 });
  assert.match((await home.run("push", { code: 1, env: { GIT_AUTHOR_NAME: "" } })).err, /user\.name/);
  await home.git("kit", "remote", "remove", "origin");
  assert.match((await home.run("push", { code: 1 })).err, /no remote[^]*remote add origin/);
  await home.git("kit", "checkout", "-q", "--detach");
  assert.match((await home.run("push", { code: 1 })).err, /detached HEAD[^]*switch/);
});

test("a kit in a folder of a repository is cloned, pulled and pushed, and the rest stays as it is", async (home) => {
  await home.commit("other", {
    "ai/profiles/default.yaml": "files: { ~/.a: a }\n",
    "ai/a": "1\n",
    zshrc: "z\n",
    vimrc: "v\n",
  });
  await home.git(".", "clone", "-q", "--bare", "other", "remote.git");
  await home.git("other", "remote", "add", "origin", home.path("remote.git"));
  await home.git("other", "push", "-qu", "origin", "main");
  const init = `init file://${home.path("remote.git")} --kit dotfiles --apply`;
  assert.match((await home.run(init, { code: 3 })).err, /--from SUBDIR/);
  await home.run(`${init} --from ../x`, { code: 1 });
  await home.run(`${init} --from ai/`);
  home.write({ zshrc: "staged\n", vimrc: "edited\n", fresh: "" }, "dotfiles");
  await home.git("dotfiles", "add", "zshrc");
  const rest = await home.git("dotfiles", "status", "--porcelain");
  await pushFromOther(home, { "ai/a": "2\n" });
  await home.run("sync --quiet");
  assert.equal(home.read("dotfiles/ai/a"), "2\n");
  await pushFromOther(home, { "ai/a": "3\n" });
  await home.run("update");
  assert.equal(home.read(".a"), "3\n");
  assert.match((await home.run("status")).out, /dotfiles\/ai: clean, level/);
  await home.git("dotfiles", "commit", "-q", "--allow-empty", "--only", "-m", "Ahead");
  await pushFromOther(home, { "ai/a": "4\n" });
  home.write({ "dotfiles/ai/b": "B\n" });
  await home.run("push");
  assert.equal(home.read(".a"), "4\n");
  assert.equal(await home.git("remote.git", "show", "HEAD:ai/b", "HEAD:zshrc"), "B\nz");
  assert.equal(await home.git("dotfiles", "status", "--porcelain"), rest);
});

test("push refuses a credential in a Markdown dotfile, as lint does", async (home) => {
  await pushedKit(home);
  home.write({ "kit/files/notes.md": "postgres://bob:Zq81xkkP@db.example.com/x\n" });
  assert.match((await home.run("push", { code: 3 })).err, /files\/notes\.md:1/);
});
