import { gitServer, publish, redirectGitHub, runAfter, tarballServer } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const RULES = ".codex/AGENTS.md";
const STORE = ".agents/kitbag/store";
const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
const withStubs = (home, more = {}) => ({ env: { PATH: `${home.path("stubs")}:/usr/bin:/bin`, ...more } });

test("every spelling of one GitHub repository is one source", async (home) => {
  const commit = await publish(home, "acme/team", { "rules/a.md": "Rule A\n", "skills/tea/SKILL.md": skill("tea") });
  await home.run("add acme/team --rule -a claude,codex");
  assert.match(home.read(RULES) + home.read(".claude/rules/kitbag-acme-team.md"), /Rule A[^]*Rule A/);
  const before = home.snapshot();
  await home.run("add @acme/team");
  await home.run("add https://github.com/acme/team/");
  assert.deepEqual(home.snapshot(), before);
  assert.deepEqual((await home.runJson("list")).sources.map((each) => [each.source, each.revision]), [[
    "acme/team",
    commit,
  ]]);
});

test("GH_HOST is recorded, so a later update goes to the same host", async (home) => {
  home.write({ ".gitconfig": `[url "file://${home.path("hub")}/"]\n\tinsteadOf = https://forge.invalid/\n` });
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await home.run("add @acme/team --rule -a codex", { env: { GH_HOST: "forge.invalid" } });
  await publish(home, "acme/team", { "rules/a.md": "two\n" });
  await home.run("update");
  assert.match(home.read(RULES), /two/);
});

test("--pin takes a tag, a branch or a commit, and names a ref that is not there", async (home) => {
  const first = await publish(home, "acme/team", { "rules/a.md": "first\n" });
  await publish(home, "acme/team", { "rules/a.md": "tagged\n" });
  await home.git("hub/acme/team", "tag", "-a", "-m", "release", "v1");
  await publish(home, "acme/team", { "rules/a.md": "branched\n" });
  await home.git("hub/acme/team", "branch", "stable/one");
  await publish(home, "acme/team", { "rules/a.md": "newest\n" });
  await using server = gitServer(home);
  const add = `add ${server.url}acme/team --rule -a codex --pin`;
  for (
    const [pin, text] of [["v1", "tagged"], [first, "first"], ["stable/one", "branched"], [first.slice(0, 8), "first"]]
  ) {
    await home.run(`${add} ${pin}`);
    assert.match(home.read(RULES), new RegExp(text), pin);
  }
  const before = home.snapshot({ all: true });
  assert.match((await home.run(`${add} v2`, { code: 2 })).err, /no branch or tag "v2"/);
  assert.match((await home.run(`${add} ${"a".repeat(40)}`, { code: 2 })).err, /has no commit a+\n.*its pin/);
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("a fetch is sparse, converts no byte, and runs no hook, filter or submodule", async (home) => {
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  await publish(home, "acme/team", {
    "skills/tea/SKILL.md": skill("tea"),
    "skills/tea/blob": bytes,
    "skills/tea/dos.txt": "a\r\nb\n$Id$\n",
    "skills/tea/pour": script("true"),
    "src/large.bin": "not content",
  });
  await home.commit("hub/acme/team/skills/tea/vendor", { "inner.txt": "inner" });
  home.write({
    ".gitattributes": "* text eol=crlf filter=spy ident\n",
    ".gitmodules": `[submodule "v"]\n\tpath = skills/tea/vendor\n\turl = ${
      home.path("hub/acme/team/skills/tea/vendor")
    }\n`,
  }, "hub/acme/team");
  await home.git("hub/acme/team", "add", ".gitattributes", ".gitmodules", "skills/tea/vendor");
  await home.git("hub/acme/team", "commit", "-qm", "attributes");
  const spy = `touch ${home.path("ran")}`;
  home.write({ "hooks/post-checkout": script(spy), "hooks/reference-transaction": script(spy) });
  await using server = gitServer(home);
  redirectGitHub(
    home,
    server.url,
    `[core]\nautocrlf = true\neol = crlf\nhooksPath = ${home.path("hooks")}\n[init]\ntemplateDir = ${home.dir}\n` +
      `[filter "spy"]\nsmudge = ${spy}\nrequired = true\n[submodule]\nrecurse = true\n[clone]\ndefaultRemoteName = up\n`,
  );
  await home.run("add acme/team -a codex", { env: { GIT_DIR: home.path("elsewhere") } });
  const tea = ".agents/skills/tea";
  assert.deepEqual(home.list(tea), [".kitbag", "SKILL.md", "blob", "dos.txt", "pour"]);
  assert.equal(home.read(`${tea}/SKILL.md`) + home.read(`${tea}/dos.txt`), `${skill("tea")}a\r\nb\n$Id$\n`);
  assert.deepEqual(Deno.readFileSync(home.path(`${tea}/blob`)), bytes);
  assert.ok(home.mode(`${tea}/pour`) & 0o100);
  assert.ok(!home.exists("ran") && !home.exists("elsewhere"));
  assert.deepEqual(Object.keys(home.snapshot({ all: true, under: STORE })).filter((path) => /\/src/.test(path)), []);
});

test("a commit that changes only a mode is a change", async (home) => {
  await publish(home, "acme/team", { "skills/tea/SKILL.md": skill("tea"), "skills/tea/pour": script("true") });
  await home.run("add acme/team -a codex");
  await publish(home, "acme/team", { "skills/tea/pour": { ...script("true"), mode: 0o644 } });
  await home.run("update");
  assert.equal(home.mode(".agents/skills/tea/pour") & 0o111, 0);
});

test("without --auth no credential is read or sent; with it, it is remembered", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await using server = gitServer(home, { password: "made-up" });
  const spy = `touch ${home.path("asked")}`;
  home.write({
    "stubs/gh": script(`${spy}; echo made-up`),
    "stubs/helper": script(`${spy}; echo username=me; echo password=made-up`),
    "stubs/askpass": script(`${spy}; echo made-up`),
    ".netrc": "machine 127.0.0.1 login me password made-up\n",
  });
  const header = `[http]\nextraHeader = Authorization: Basic ${btoa("me:made-up")}\n`;
  redirectGitHub(home, server.url, `[credential]\nhelper = ${home.path("stubs/helper")}\n${header}`);
  const tempting = withStubs(home, { GH_TOKEN: "made-up", GIT_ASKPASS: home.path("stubs/askpass") });
  assert.match((await home.run("add acme/team --rule -a codex", { code: 2, ...tempting })).err, /--auth/);
  home.remove(".netrc");
  await home.run("add acme/team --rule -a codex", { code: 2, ...tempting });
  assert.deepEqual(server.requests.map(({ authorization }) => authorization), [null, null]);
  assert.ok(!home.exists("asked"));

  redirectGitHub(home, server.url);
  await home.run("add acme/team --rule -a codex --auth", { env: { GITHUB_TOKEN: "made-up" } });
  await publish(home, "acme/team", { "rules/a.md": "two\n" });
  await home.run("update", withStubs(home));
  assert.match(home.read(RULES), /two/);
  assert.match((await home.run("add acme/team --list", withStubs(home))).out, /rule +a/);
  const refused = await home.run("update", { code: 2, env: { GH_TOKEN: "expired" } });
  assert.match(refused.err, /your token/);
  assert.doesNotMatch(JSON.stringify(home.snapshot({ all: true, under: ".agents" })), /made-up|expired/);
});

test("a GitHub token goes to no other host, where git's helpers answer", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await using server = gitServer(home, { password: "from-helper" });
  home.write({ helper: script("echo username=me; echo password=from-helper") });
  home.write({ ".gitconfig": `[credential]\nhelper = ${home.path("helper")}\n` });
  await home.run(`add ${server.url}acme/team --rule -a codex --auth`, { env: { GH_TOKEN: "for-github" } });
  const sent = new Set(server.requests.map(({ authorization }) => authorization));
  assert.deepEqual(sent, new Set([null, `Basic ${btoa("me:from-helper")}`]));
  const { err } = await home.run(`add http://me:from-helper@${server.host}/acme/team -a codex`, { code: 3 });
  assert.doesNotMatch(err, /from-helper/);
});

test("an SSH URL reaches ssh as typed, with the user's agent and without its subfolder", async (home) => {
  await publish(home, "team/kit.git", { "inner/rules/a.md": "one\n" });
  home.write({
    "stubs/ssh": script(
      `[ "$1" = -G ] && exit 0; echo "$SSH_AUTH_SOCK $*" >> ~/ssh.log
       [ -e ~/locked ] && { echo "Warning: added a host" >&2; echo "git@forge: Permission denied (publickey)." >&2; exit 255; }
       for last; do :; done; cd ~/hub; eval "$last"`,
    ),
  });
  const options = withStubs(home, { SSH_AUTH_SOCK: "agent-socket" });
  await home.run("add git@forge.invalid:team/kit.git --from inner --rule -a codex", options);
  await publish(home, "team/kit.git", { "inner/rules/a.md": "two\n" });
  await home.run("update", options);
  assert.match(home.read(RULES), /two/);
  for (const line of home.read("ssh.log").trim().split("\n")) {
    assert.match(line, /^agent-socket .*git@forge\.invalid git-upload-pack 'team\/kit\.git'$/);
  }
  home.write({ locked: "" });
  assert.match((await home.run("update", { code: 2, ...options })).err, /Permission denied[^]*ssh-add/);
});

test("a git that never answers is ended in time, with all that it started", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await home.run("add acme/team --rule -a codex");
  home.write({ "stubs/git": script("sleep 60 & wait") });
  const [before, start] = [home.snapshot(), performance.now()];
  const { err } = await home.run("update", { code: 2, ...withStubs(home, { KITBAG_FETCH_TIMEOUT: "0.3" }) });
  assert.match(err, /no answer in 0\.3 s.*last good copy[^]*KITBAG_FETCH_TIMEOUT/);
  assert.ok(performance.now() - start < 30_000);
  assert.deepEqual(home.snapshot(), before);
  await home.run("update", { code: 1, env: { KITBAG_FETCH_TIMEOUT: "soon" } });
});

test("several sources are fetched at once", async (home) => {
  for (const name of ["one", "two", "three"]) await publish(home, `acme/${name}`, { [`rules/${name}.md`]: name });
  const [asking, everyone] = [new Set(), Promise.withResolvers()];
  // No request is answered until all three have asked.
  await using server = gitServer(home, {
    before({ pathname }) {
      if (asking.add(pathname.split("/")[2]).size === 3) everyone.resolve();
      return everyone.promise;
    },
  });
  redirectGitHub(home, server.url);
  const sources = ["one", "two", "three"].map((name) => `  - { from: acme/${name}, rule: true }\n`).join("");
  home.write({ "kit/profiles/default.yaml": `sources:\n${sources}` });
  await home.run("install codex --kit kit").finally(everyone.resolve);
  assert.match(home.read(RULES), /one\n\nthree\n\ntwo/);
});

test("without git, GitHub's tarball gives the same commit, and no other host is tried", async (home) => {
  const first = await publish(home, "acme/team", {
    "skills/tea/SKILL.md": skill("tea"),
    "skills/tea/pour": script(""),
  });
  await using server = await tarballServer(home);
  const { env } = server;
  await home.run("add acme/team -a codex", { env: { ...env, GH_TOKEN: "made-up" } });
  assert.ok(home.mode(".agents/skills/tea/pour") & 0o100);
  assert.equal((await home.runJson("list")).sources[0].revision, first);
  await publish(home, "acme/team", { "skills/pot/SKILL.md": skill("pot") });
  await home.run("add acme/team --auth", { env: { ...env, GH_TOKEN: "made-up" } });
  assert.deepEqual(home.list(".agents/skills"), ["pot", "tea"]);
  assert.deepEqual(server.requests.map(({ authorization }) => authorization), [null, "Bearer made-up"]);
  assert.match((await home.run("add acme/lost -a codex", { code: 2, env })).err, /404[^]*--auth/);
  const { err } = await home.run(`add file://${home.path("hub/acme/team")} -a codex`, { code: 2, env });
  assert.match(err, /git is not installed/);
});

test("what cannot be a source is refused, and leaves no trace", async (home) => {
  await publish(home, "acme/empty");
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await home.run("add acme/team --from . --rule -a codex");
  const before = home.snapshot({ all: true });
  for (
    const [line, code, said] of [
      ["ext::true", 1, /is not a source/],
      ["acme/team --link", 1, /only a folder/],
      ["./hub --pin v1", 1, /file:\/\//],
      ["acme/team --from ../x", 1, /inside the source/],
      ["acme/team --from lost", 3, /no folder lost[^]*--from/],
      ["acme/team -a codx", 1, /Did you mean "codex"/],
      ["acme/empty", 3, /nothing to install[^]*--full-depth/],
      ["acme/lost", 2, /cannot fetch acme\/lost/],
      ["acme/empty --no-fetch", 2, /without --no-fetch/],
      ["acme/empty --no-fetch --list", 2, /without --no-fetch/],
      ["./lost", 2, /is missing/],
    ]
  ) assert.match((await home.run(`add ${line}`, { code })).err, said, line);
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("a refused add leaves the store to another run that is fetching the same source", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  await using server = gitServer(home, { before: () => (asked.resolve(), answer.promise) });
  redirectGitHub(home, server.url);
  const refused = home.run("add acme/team --rule -a codex --only typo", { code: 1 });
  await asked.promise;
  // The second run says when it has begun to wait for the first one's fetch.
  const waits = `const { tryLockSync } = Deno.FsFile.prototype;
    Deno.FsFile.prototype.tryLockSync = function (exclusive) {
      Deno.writeTextFileSync(${JSON.stringify(home.path("waiting"))}, "");
      return tryLockSync.call(this, exclusive);
    };`;
  const second = runAfter(home, waits, "add", "acme/team", "--rule", "-a", "codex");
  while (!home.exists("waiting")) await new Promise((resolve) => setTimeout(resolve, 20));
  answer.resolve();
  const [, { code, text }] = await Promise.all([refused, second]);
  assert.equal(code, 0, text);
  await home.run("sync --check --no-fetch");
});

test("a server that filters but sends no file by its id is fetched from whole", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await using server = gitServer(home);
  redirectGitHub(home, server.url, "[protocol]\nversion = 0\n");
  await home.run("add acme/team --rule -a codex");
  assert.match(home.read(RULES), /one/);
});

test("a repository's own kind of hash is used, whatever the user's default", async (home) => {
  await home.git(".", "init", "-q", "-b", "main", "--object-format=sha256", "hub/acme/new");
  assert.equal((await publish(home, "acme/new", { "rules/a.md": "Long ids.\n" })).length, 64);
  await publish(home, "acme/old", { "rules/b.md": "Short ids.\n" });
  await home.run("add acme/new --rule -a codex");
  await home.run("add acme/old --rule -a codex", { env: { GIT_DEFAULT_HASH: "sha256" } });
  assert.match(home.read(RULES), /Long ids[^]*Short ids/);
});

test("a server's own words do not hide that the repository is closed", async (home) => {
  const refuse = () => new Response("Ask your admin.\n", { status: 403 });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, refuse);
  const { err } = await home.run(`add http://127.0.0.1:${server.addr.port}/acme/team -a codex`, { code: 2 });
  assert.match(err, /403.*Ask your admin[^]*--auth/);
});

test("a fault of this machine is not blamed on the network or on kitbag", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  const add = "add acme/team --rule -a codex";
  assert.match((await home.run(`${add} -n`, { code: 4, env: { TMPDIR: home.path("gone") } })).err, /Set TMPDIR/);
  home.write({ ".agents/kitbag/store": "" });
  assert.match((await home.run(add, { code: 2 })).err, /kitbag\/store\/.* can be written/);
  home.remove(".agents/kitbag/store");
  await home.run(add, { env: { KITBAG_FETCH_TIMEOUT: "999999999" } });

  const record = `.agents/kitbag/store/${home.list(".agents/kitbag/store")[0]}/fetch.json`;
  home.write({ [record]: "" });
  assert.match((await home.run("sync", { code: 4 })).err, /fetch\.json[^]*Delete it/);
  home.remove(record);
  await home.run("sync");
  assert.match(home.read(RULES), /one/);
});

test("an expired token does not cost the password that git has stored", async (home) => {
  await publish(home, "acme/team", { "rules/a.md": "one\n" });
  await using server = gitServer(home, { password: "made-up" });
  const stored = `http://me:made-up@${server.host}\n`;
  home.write({ ".git-credentials": stored });
  redirectGitHub(home, server.url, "[credential]\nhelper = store\n");
  await home.run("add acme/team --rule -a codex --auth", { code: 2, env: { GH_TOKEN: "expired" } });
  assert.equal(home.read(".git-credentials"), stored);
  await home.run("add acme/team --rule -a codex --auth");
});

test("a fetched skill at a repository's root keeps its READMEs, dotfiles and odd bytes", async (home) => {
  const files = {
    "SKILL.md": skill("tea"),
    "lib/__init__.py": "",
    "notes/README.md": "Notes.\n",
    ".env.example": "A=1\n",
    "latin.txt": new Uint8Array([0x63, 0x61, 0x66, 0xe9]),
  };
  await home.commit("tea", files);
  await home.run(`add file://${home.path("tea")} -a codex`);
  for (const name of Object.keys(files)) {
    const [source, copy] = ["tea", ".agents/skills/tea"].map((at) => Deno.readFileSync(home.path(`${at}/${name}`)));
    assert.deepEqual(copy, source, name);
  }
});
