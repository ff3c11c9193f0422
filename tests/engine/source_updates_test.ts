import { memory, passTime, publish, runAfter } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const RULES = ".codex/AGENTS.md";

async function added(home, name = "acme/team") {
  const commit = await publish(home, name, { [`rules/${name.slice(5)}.md`]: `${name} one\n` });
  await home.run(`add ${name} --rule -a codex`);
  return commit;
}
const change = (home, text, name = "acme/team") => publish(home, name, { [`rules/${name.slice(5)}.md`]: `${text}\n` });

test("sync fetches past the cooldown, update always, and --no-fetch never", async (home) => {
  const first = await added(home);
  const second = await change(home, "two");
  const before = home.snapshot({ all: true });
  await home.run("sync");
  await home.run("update --no-fetch");
  assert.deepEqual(home.snapshot({ all: true }), before);
  const { out } = await home.run("update acme/team");
  assert.match(out, new RegExp(`-acme/team one[^]*\\+two[^]*${first.slice(0, 7)} -> ${second.slice(0, 7)}`));
  await change(home, "three");
  passTime(home);
  await home.run("sync --no-fetch");
  assert.match(home.read(RULES), /two/);
  await home.run("sync");
  assert.match(home.read(RULES), /three/);
  await home.run("add acme/team --cooldown 0");
  await change(home, "four");
  await home.run("sync");
  assert.match(home.read(RULES), /four/);
  assert.equal(home.json(".agents/kitbag/config.json").cooldown, "0");
  await home.run("update acme/taem", { code: 1 });
});

test("a pinned branch moves only by update, also when the store is lost", async (home) => {
  await publish(home, "acme/team", { "rules/team.md": "one\n" });
  await home.run("add acme/team --rule -a codex --pin main --cooldown 0");
  await change(home, "two");
  await home.run("sync");
  await home.run("add acme/team -a claude,codex");
  await home.run("add acme/team --profile work -a claude");
  home.remove(".agents/kitbag/store");
  await home.run("sync");
  assert.match(home.read(RULES), /one/);
  await home.run("update");
  assert.match(home.read(RULES), /two/);
});

test("a failed fetch removes nothing, says why, and lets the other sources go on", async (home) => {
  await publish(home, "acme/team", { "skills/tea/SKILL.md": skill("tea"), "memories/m.md": memory("m") });
  await added(home);
  await added(home, "acme/other");
  Deno.renameSync(home.path("hub/acme/team"), home.path("away"));
  await change(home, "other two", "acme/other");
  assert.match((await home.run("update", { code: 2 })).err, /cannot fetch acme\/team: .*last good copy stays/);
  assert.match(home.read(RULES), /acme\/team one[^]*other two/);
  assert.match((await home.run("list")).out, /acme\/team .*stale/);
  const before = home.snapshot();
  home.remove(".agents/kitbag/store");
  await home.run("sync --no-fetch", { code: 2 });
  await home.run("sync", { code: 2 });
  assert.deepEqual(home.snapshot(), before);
  Deno.renameSync(home.path("away"), home.path("hub/acme/team"));
  await home.run("sync");
  assert.equal(home.read(".agents/memories/m.md"), memory("m"));
});

test("a refused revision keeps the last good one, whatever was wrong with it", async (home) => {
  await added(home);
  await added(home, "acme/other");
  const many = Object.fromEntries(Array.from({ length: 26 }, (_, n) => [`rules/r${n}.md`, "r"]));
  const faults = [
    [{ "rules/a.md": "a\u200Bb" }, /rules\/a\.md:1.*U\+200B[^]*add acme\/team`: .*--allow-hidden/],
    [many, /--cap 26/],
    [{ "rules/other.md": "twin" }, /--rename/],
    [{ "memories/m.md": memory("m", "[[lost]]") }, /\[\[lost\]\]/],
    [{ "README.md": "emptied" }, /nothing to install/],
  ];
  for (const [index, [files, said]] of faults.entries()) {
    await home.git("hub/acme/team", "rm", "-rq", ".");
    await publish(home, "acme/team", files);
    await change(home, `other ${index}`, "acme/other");
    assert.match((await home.run("update", { code: 2 })).err, said);
    assert.match(home.read(RULES), new RegExp(`acme/team one[^]*other ${index}`));
  }
  await change(home, "mended");
  await home.run("update");
  assert.match(home.read(RULES), /mended/);
});

test("a folder is copied unless it is linked, and neither loses anything by vanishing", async (home) => {
  home.write({ "copied/rules/c.md": "copied one", "live/rules/l.md": "live one", "here/rules/h.md": "here one" });
  await home.run("add ./copied --rule -a codex");
  await home.run("add live --link --rule -a codex");
  await home.run("add . --rule -a codex", { cwd: "here" });
  home.write({ "copied/rules/c.md": "copied two", "live/rules/l.md": "live two", "here/rules/h.md": "here two" });
  await home.run("sync --no-fetch");
  assert.match(home.read(RULES), /copied one[^]*live two[^]*here two/);
  await home.run("update");
  const rules = home.read(RULES);
  assert.match(rules, /copied two/);
  home.remove("copied");
  home.remove("live");
  assert.match((await home.run("update", { code: 2 })).err, /live is missing[^]*copied is missing/);
  assert.equal(home.read(RULES), rules);
  await home.run("remove live copied -y");
  assert.doesNotMatch(home.read(RULES), /live|copied/);
});

test("undo takes an update back to its revision, and no unattended sync redoes it", async (home) => {
  await publish(home, "acme/team", { "memories/m.md": memory("m", "one") });
  const first = await added(home);
  await publish(home, "acme/team", { "memories/m.md": memory("m", "two"), "rules/team.md": "two" });
  const before = home.snapshot();
  await home.run("update");
  await home.run("undo");
  assert.equal((await home.runJson("list")).sources[0].revision, first);
  await home.run("sync");
  passTime(home);
  await home.run("sync --quiet");
  assert.deepEqual(home.snapshot(), before);
  await home.run("update");
  assert.equal(home.read(".agents/memories/m.md"), memory("m", "two"));
});

test("--quiet runs once a minute, prints only notices, and always exits 0", async (home) => {
  await added(home);
  await home.run("config set cooldown 0");
  await change(home, "two");
  assert.equal((await home.run("sync --quiet")).text, "");
  await change(home, "three");
  await home.run("sync --quiet");
  assert.match(home.read(RULES), /two/);
  passTime(home);
  await home.run("sync --quiet");
  assert.match(home.read(RULES), /three/);

  passTime(home);
  home.remove("hub");
  assert.match((await home.run("sync --quiet")).text, /cannot fetch/);
  passTime(home);
  const broken = await runAfter(home, 'Map.groupBy = () => { throw new TypeError("boom"); };', "sync", "--quiet");
  assert.deepEqual([broken.code, broken.out], [0, ""]);
  assert.match(broken.err, /internal error: boom/);
  passTime(home);
  home.write({ ".agents/kitbag/state.json": "{" });
  assert.match((await home.run("sync --quiet")).text, /corrupt/);
  assert.match(home.read(RULES), /three/);
});

test("a dry run writes nothing anywhere, and exits as the real run would", async (home) => {
  await publish(home, "acme/team", { "rules/team.md": "one", "skills/tea/SKILL.md": skill("tea") });
  await publish(home, "acme/bad", { "rules/bad.md": "a\u202Eb" });
  await home.commit("shop");
  home.write({ "kit/profiles/default.yaml": "sources: []\n", "tmp/keep": "" });
  const options = { cwd: "shop", env: { TMPDIR: home.path("tmp") } };
  const writesNothing = async (lines) => {
    const before = home.snapshot({ all: true });
    for (const [line, code = 0] of lines) await home.run(`${line} -n`, { code, ...options });
    assert.deepEqual(home.snapshot({ all: true }), before);
  };
  await writesNothing([["add acme/team --rule -a codex --cap 3"], ["add acme/bad --rule -a codex", 3], [
    "add acme/team -l",
  ]]);
  await home.run("add acme/team --rule -a codex");
  await home.run("add acme/team --rule -a codex -p --share", options);
  await home.run("config set kit kit");
  await change(home, "two");
  passTime(home);
  await writesNothing([
    ["update"],
    ["sync --quiet"],
    ["sync --check", 1],
    ["add acme/team --save"],
    ["remove acme/team"],
    ["disable tea"],
    ["link acme/team -a claude"],
    ["unshare"],
    ["config set cap 2"],
  ]);
  assert.ok(!home.exists(".agents/kitbag/cache/quiet-sync"));
});

test("updates that run at once all end well, with one result", async (home) => {
  await added(home);
  await change(home, "two");
  await Promise.all([home.run("update"), home.run("update"), home.run("update --quiet"), home.run("sync")]);
  assert.equal(home.read(RULES).match(/^two$/gm).length, 1);
  await home.run("sync --check");
});
