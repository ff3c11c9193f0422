import { ALL_KINDS } from "../../src/sources/kinds.ts";
import { canonicalJson } from "../../src/base/json.ts";
import { memory, passTime, publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const LOCK = "shop/.agents/kitbag.lock";
const team = (version) => ({
  "rules/a.md": `Rule ${version}\n`,
  "commands/ship.md": `Ship ${version}\n`,
  "memories/m.md": memory("m", `${version}\n`),
  "skills/tea/SKILL.md": skill("tea", `Tea ${version}.`),
});
const project = (home) => home.snapshot({ under: "shop" });
const locked = (home) => home.json(LOCK).sources["acme/team"];
const pull = (home, from) => home.git("shop", "pull", "-q", "--ff-only", from.path("shop"), "main");

/** Ann shares a source in her project, and Bob clones it: with what kitbag wrote there, or with the lock alone. */
function story(name, { commitsOutput }, body) {
  test(name, async (ann) => {
    const bob = new Home();
    try {
      const first = await publish(ann, "acme/team", team("one"));
      const ignored = commitsOutput ? "" : "/AGENTS.md\n/.claude\n/.agents/*\n!/.agents/kitbag.lock\n";
      await ann.commit("shop", { ".gitignore": ignored });
      [ann.cwd, bob.cwd] = ["shop", "shop"];
      await ann.run("add acme/team -p --share --rule -a claude,codex");
      await ann.commit("shop");
      bob.write({ ".gitconfig": ann.read(".gitconfig") });
      await bob.git(".", "clone", "-q", ann.path("shop"), "shop");
      await body(ann, bob, first);
    } finally {
      bob.remove(".");
    }
  });
}

story(
  "a clone gets exactly the locked commit, and only when asked",
  { commitsOutput: false },
  async (ann, bob, first) => {
    assert.equal(ann.read(LOCK), `${canonicalJson(ann.json(LOCK), 2)}\n`);
    const { hash, ...entry } = locked(ann);
    assert.deepEqual(entry, {
      agents: ["claude", "codex"],
      commit: first,
      from: "acme/team",
      hashed: ALL_KINDS,
      rule: true,
    });
    assert.match(hash, /^[\da-f]+$/);
    assert.ok(!JSON.stringify(project(ann)).includes(ann.dir));
    const second = await publish(ann, "acme/team", team("two"));
    const cloned = bob.snapshot();
    for (const line of ["sync", "sync --quiet", "update -p"]) await bob.run(line);
    assert.match((await bob.run("install", { code: 1 })).err, /install -y/);
    assert.deepEqual(bob.snapshot(), cloned);
    assert.ok(!bob.exists(".agents/kitbag/store"));
    await bob.run("install -y");
    assert.deepEqual(project(bob), project(ann));

    passTime(ann);
    await ann.run("sync");
    await ann.run("add acme/team -p --rule");
    assert.equal(locked(ann).commit, first);
    await ann.run("update");
    assert.equal(locked(ann).commit, second);
    await ann.commit("shop");
    await pull(bob, ann);
    assert.match((await bob.run("sync")).out, /has changed for acme\/team/);
    assert.match(bob.read("shop/AGENTS.md"), /Rule one/);
    await bob.run("install --frozen");
    assert.deepEqual(project(bob), project(ann));
    await bob.run("uninstall --all -p");
    assert.deepEqual([bob.list("shop/.agents"), bob.read(LOCK)], [["kitbag.lock"], ann.read(LOCK)]);
  },
);

story("teammates who commit the output take turns at updating it", { commitsOutput: true }, async (ann, bob) => {
  await bob.run("install -y");
  assert.equal(await bob.git("shop", "status", "--porcelain"), "");
  await publish(ann, "acme/team", team("two"));
  await bob.run("update");
  assert.match(bob.read("shop/.agents/memories/m.md"), /two/);
  await bob.commit("shop");
  await pull(ann, bob);
  await ann.run("sync");
  await ann.run("install");
  assert.deepEqual(project(ann), project(bob));
  await publish(ann, "acme/team", team("three"));
  await ann.run("update");
  assert.match(ann.read("shop/AGENTS.md") + ann.read("shop/.agents/memories/m.md"), /three[^]*three/);
});

story("a machine that is behind the lock undoes nothing of a teammate's", { commitsOutput: true }, async (ann, bob) => {
  await bob.run("install -y");
  await publish(ann, "acme/other", { "skills/pot/SKILL.md": skill("pot") });
  await ann.run("remove tea -p -y");
  await ann.run("add acme/other --share -a codex");
  await ann.commit("shop");
  await pull(bob, ann);
  assert.match((await bob.run("sync")).out, /has changed for acme\/team[^]*new source acme\/other/);
  assert.match((await bob.run("unlink acme/team -p -a claude", { code: 6 })).err, /install` first/);
  await publish(ann, "acme/team", team("two"));
  assert.match((await bob.run("update", { code: 2 })).err, /install` first/);
  assert.deepEqual(project(bob), project(ann));
  await bob.run("install");
  await bob.run("unlink acme/team -p -a claude");
  assert.deepEqual([locked(bob).agents, locked(bob).skip], [["codex"], ["tea"]]);
  bob.remove(LOCK);
  assert.match((await bob.run("update")).out, /no longer has acme\/team.*remove acme\/team -p/);
  assert.ok(!bob.exists(LOCK));
});

story("--frozen fails on any difference, and a lock is not trusted", { commitsOutput: false }, async (ann, bob) => {
  const good = ann.read(LOCK);
  const withEntry = (change) => JSON.stringify({ version: 1, sources: { "acme/team": { ...locked(ann), ...change } } });
  for (
    const [text, flags, code, said] of [
      [withEntry({ hash: "0" }), "--frozen", 1, /not what the lock records/],
      [withEntry({ hash: "0" }), "--no-fetch", 2, /not in the store/],
      [withEntry({ commit: "b".repeat(40) }), "--frozen", 2, /has no commit/],
      [withEntry({ from: "../" }), "--frozen", 3, /outside the project/],
      [withEntry({ mcp: ["x"] }), "--frozen", 4, /unknown key "mcp"/],
      [`<<<<<<< ours\n${good}`, "--frozen", 4, /merge/],
    ]
  ) {
    bob.write({ [LOCK]: text });
    assert.match((await bob.run(`install -y ${flags}`, { code })).err, said);
    assert.ok(!bob.exists("shop/AGENTS.md"));
  }
  bob.write({ [LOCK]: good });
  await bob.run("install -y --frozen");
  bob.edit("shop/AGENTS.md", (text) => text.replace("Rule one", "Mine"));
  assert.match((await bob.run("install --frozen", { code: 1 })).err, /edited by hand/);
});

test("share and unshare edit the lock alone, which holds no path of one machine", async (home) => {
  home.write({ "outside/rules/o.md": "Outside" });
  await home.commit("shop", { "team/rules/t.md": "Inside one" });
  home.cwd = "shop";
  await home.run("add ../outside -p --rule -a codex");
  await home.run("add ./team -p --rule -a codex");
  assert.match((await home.run("share", { code: 3 })).err, /folder of this machine/);
  await home.run("share team");
  assert.deepEqual(Object.keys(home.json(LOCK).sources), ["./team"]);
  home.write({ "shop/team/rules/t.md": "Inside two" });
  await home.run("sync");
  assert.match(home.read("shop/AGENTS.md"), /Inside two/);
  await home.run("install --frozen", { code: 1 });
  await home.run("update");
  await home.run("install --frozen");
  const rules = home.read("shop/AGENTS.md");
  await home.run("unshare");
  assert.deepEqual([home.exists(LOCK), home.read("shop/AGENTS.md")], [false, rules]);
  await home.run("add ./team -g --share", { code: 1 });
});

story(
  "committed output follows a teammate's verbs, and outlives their uninstall",
  { commitsOutput: true },
  async (ann, bob) => {
    const cloned = project(bob);
    await bob.run("install -y");
    await bob.run("uninstall --all -p");
    assert.deepEqual(project(bob), cloned);
    await bob.run("install -y");
    await bob.run("disable tea -p");
    assert.ok(!bob.exists("shop/.agents/skills/tea"));
    await bob.run("enable tea -p");
    ann.remove("hub/acme/team/commands");
    await publish(ann, "acme/team", { "rules/a.md": "Rule two\n" });
    await bob.run("update");
    assert.ok(!bob.exists("shop/.claude/commands/ship.md"));
    await bob.run("remove acme/team -p -y");
    assert.deepEqual(Object.entries(project(bob)).filter(([, seen]) => seen !== "folder").map(([path]) => path), [
      "shop/.gitignore",
    ]);
  },
);

story(
  "only update moves a lock, and an old checkout cannot unshare it",
  { commitsOutput: true },
  async (ann, bob, first) => {
    await bob.run("install -y");
    await publish(ann, "acme/team", team("two"));
    await ann.run("add acme/team -p --full-depth");
    assert.equal(locked(ann).commit, first);
    await ann.commit("shop");
    await pull(bob, ann);
    await bob.run("unshare", { code: 6 });
    assert.deepEqual(project(bob), project(ann));
  },
);

story(
  "a clone is told of its lock, asked once, and has ways past a refusal",
  { commitsOutput: false },
  async (ann, bob) => {
    for (const verb of ["list", "update"]) {
      assert.match(
        (await bob.run(verb)).out,
        /kitbag\.lock: is not installed here/,
      );
    }
    await publish(ann, "acme/other", { "skills/pot/SKILL.md": skill("pot") });
    await bob.run("add acme/other --share -a codex");
    await bob.run("install", { code: 1 });
    bob.write({ "shop/.claude/skills/tea/SKILL.md": "mine" });
    await bob.run("install -y", { code: 6 });
    await bob.run("install -y --rename tea=chai", { code: 1 });
    await bob.run("install -y --skip tea");
    assert.deepEqual([bob.read("shop/.claude/skills/tea/SKILL.md"), locked(bob)], ["mine", locked(ann)]);
  },
);

story("a lock whose commit is gone can be written anew", { commitsOutput: false }, async (_ann, bob, first) => {
  bob.edit(LOCK, (text) => text.replace(first, "b".repeat(40)));
  assert.match((await bob.run("install -y", { code: 2 })).err, /--share --force/);
  await bob.run("add acme/team --share -a codex", { code: 6 });
  await bob.run("add acme/team --share -a codex --force");
  assert.equal(locked(bob).commit, first);
});

test("a project that shares itself is the same under any folder name, and -o alone cannot be shared", async (home) => {
  await home.commit("shop", { "rules/r.md": "Rule R\n" });
  await home.run("add . --share -o out", { cwd: "shop", code: 1 });
  await home.run("add . --share --rule -a codex,cursor", { cwd: "shop" });
  await home.commit("shop");
  await home.git(".", "clone", "-q", "shop", "other");
  await home.run("install -y --frozen", { cwd: "other" });
  assert.equal(await home.git("other", "status", "--porcelain"), "");
});

story("a clone that git checks out with CRLF follows the lock", { commitsOutput: true }, async (ann, bob) => {
  bob.remove("shop");
  await bob.git(".", "clone", "-q", "-c", "core.autocrlf=true", ann.path("shop"), "shop");
  assert.match(bob.read("shop/.claude/commands/ship.md"), /\r\n/);
  const cloned = project(bob);
  await bob.run("install --frozen -y");
  assert.deepEqual(project(bob), cloned);
  await publish(ann, "acme/team", team("two"));
  assert.doesNotMatch((await bob.run("update")).text, /edited/);
  assert.match(bob.read("shop/.claude/commands/ship.md"), /Ship two/);
});

story("--quiet cannot make a check pass that never ran", { commitsOutput: true }, async (_ann, bob) => {
  for (const flag of ["-q", "--quiet"]) await bob.run(`install --frozen -y ${flag}`, { code: 1 });
  assert.match((await bob.run("sync --quiet --typo")).text, /typo/);
});
