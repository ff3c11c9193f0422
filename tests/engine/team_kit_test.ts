// A project's own kit, from the lead's first command to a teammate's pull.
import { passTime, publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const [KIT, LOCK] = [".agents/kit", ".agents/kitbag.lock"];
const MANIFEST = `${KIT}/profiles/default.yaml`;
const HOOKS = {
  hooks: { Stop: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/done.sh"' }] }] },
};

/** `lead` has committed a kit in `shop`. `clone()` gives a fresh home whose working folder is a clone of that. */
function teamTest(name, body) {
  test(name, async (lead) => {
    await publish(lead, "acme/tea", { "skills/brew/SKILL.md": skill("brew"), "agents/taster.md": skill("taster") });
    await lead.commit("shop");
    lead.cwd = lead.path("shop");
    await lead.run("init -p -a claude,codex");
    lead.write({
      "rules/a.md": "Rule A.\n",
      "rules/b.md": "Rule B.\n",
      "hooks/hooks.json": JSON.stringify(HOOKS),
      "hooks/done.sh": "echo done\n",
    }, `shop/${KIT}`);
    lead.edit(
      `shop/${MANIFEST}`,
      (text) =>
        `${text}hooks: [session-start]\nmcp: { docs: { command: docs } }\nclaude: { settings: { permissions: { deny: [WebFetch] } } }\n`,
    );
    await lead.run("install -y");
    await lead.run("add acme/tea -p --save");
    await lead.commit("shop");
    const homes = [];
    async function clone() {
      const mate = new Home();
      homes.push(mate);
      mate.write({ ".gitconfig": lead.read(".gitconfig") });
      await mate.git(".", "clone", "-q", lead.path("shop"), "work");
      mate.cwd = mate.path("work");
      return mate;
    }
    try {
      await body(lead, clone);
    } finally {
      for (const mate of homes) mate.remove(".");
    }
  });
}
const status = (home) => home.git(home.cwd, "status", "--short");

teamTest("a teammate says yes once, gets the locked commit, and changes no file", async (lead, clone) => {
  await publish(lead, "acme/tea", { "skills/late/SKILL.md": skill("late") });
  const mate = await clone();
  mate.write({
    ".codex/config.toml": "project_doc_max_bytes = 10\nmodel_context_window = 100\n",
    "work/CLAUDE.local.md": "Mine.",
    "work/.git/info/exclude": "CLAUDE.local.md",
  });
  assert.match((await mate.run("sync")).out, /is not installed here/);
  assert.match((await mate.run("install", { code: 1 })).err, /needs a yes/);
  assert.ok(!mate.exists(".agents"));
  assert.match((await mate.run("install -n")).out, /source +acme\/tea[^]*hook +Stop[^]*server +docs[^]*setting +deny/);
  await mate.run("install -y");
  assert.equal(await status(mate), "");
  assert.ok(mate.exists(".agents/kitbag/bin/kitbag") && !mate.exists("work/.claude/skills/late"));
  const { command } = mate.json("work/.claude/settings.json").hooks.Stop[0].hooks[0];
  assert.equal((await mate.exec("sh", ["-c", command], { cwd: "work/.agents" })).out, "done\n");

  await lead.run("update -p");
  await lead.commit("shop");
  await mate.git("work", "pull", "-q");
  await mate.run("sync");
  assert.deepEqual([await status(mate), mate.exists("work/.claude/skills/late")], ["", true]);
  await mate.run("uninstall --all -p -y");
  assert.match(mate.read("work/AGENTS.md"), /Rule A/);
});

teamTest("a pull that brings a source or a power waits for a yes, which holds for work trees", async (lead, clone) => {
  const mate = await clone();
  await mate.run("install -y");
  await publish(lead, "acme/new", { "skills/new/SKILL.md": skill("new") });
  const changes = [
    () => lead.edit(`shop/${MANIFEST}`, (text) => text.replace("command: docs", "command: other")),
    () => lead.edit(`shop/${MANIFEST}`, (text) => text.replace("sources:\n", "sources:\n  - acme/new\n")),
    () => lead.write({ [`shop/${KIT}/skills/run/SKILL.md`]: skill("run", "Runs.", "!`id`") }),
  ];
  for (const change of changes) {
    change();
    await lead.commit("shop");
    await mate.git("work", "pull", "-q");
    const stored = mate.list(".agents/kitbag/store");
    for (const line of ["sync", "sync --quiet", "update"]) {
      passTime(mate);
      assert.match((await mate.run(line)).out, /needs your yes/, line);
    }
    await mate.run("install", { code: 1 });
    assert.deepEqual([await status(mate), mate.list(".agents/kitbag/store")], ["", stored]);
    await mate.run("install -y");
    assert.notEqual(await status(mate), "");
    await mate.commit("work");
    await lead.git("shop", "pull", "-q", mate.path("work"), "main");
  }
  await mate.git("work", "worktree", "add", "-q", mate.path("tree"));
  mate.remove("tree/.claude/skills");
  await mate.run("sync", { cwd: "tree" });
  assert.ok(mate.exists("tree/.claude/skills/brew"));
  mate.remove("tree");
  assert.doesNotMatch((await mate.run("sync --all-projects")).text, /tree|gone/);
  assert.deepEqual(Object.keys(mate.json(".agents/kitbag/state.json").scopes), [mate.cwd]);
});

teamTest("the kit reaches nothing outside the project, and nothing of git's", async (lead) => {
  lead.write({ "private/rules/secret.md": "Secret.", "private/settings.json": "{}" });
  const text = lead.read(`shop/${MANIFEST}`);
  const attempts = [
    { [MANIFEST]: text.replace("sources:\n", "sources:\n  - ~/private\n") },
    { [MANIFEST]: `${text}codex: { settings: ~/private/settings.json }` },
    { [`${KIT}/hooks/leak`]: { link: lead.path("private") } },
  ];
  for (const files of attempts) {
    lead.write(files, "shop");
    assert.match((await lead.run("install -y", { code: 3 })).err, /not a part of the project/);
    await lead.git("shop", "checkout", ".");
    await lead.git("shop", "clean", "-fdq");
  }
  lead.write({ [`shop/${MANIFEST}`]: `${text}files: { ~/.bashrc: rules/a.md }\n` });
  assert.match((await lead.run("install -y")).out, /these do nothing: files/);
  assert.ok(!lead.exists(".bashrc"));
  lead.remove("shop/AGENTS.md");
  lead.write({ "shop/AGENTS.md": { link: ".git/hooks/pre-commit" }, "shop/.git/hooks/pre-commit": "" });
  await lead.run("install -y", { code: "any" });
  assert.equal(lead.read("shop/.git/hooks/pre-commit"), "");
});

teamTest("an edited rule takes one sync and no lock, and two branches' rules merge by themselves", async (lead) => {
  const edit = async (files) => {
    lead.write(files, `shop/${KIT}`);
    await lead.run("sync");
    assert.doesNotMatch(await status(lead), /kitbag\.lock/);
    await lead.commit("shop");
  };
  await edit({ "skills/own/SKILL.md": skill("own"), "skills/own/a.md": "a", "skills/own/b.md": "b" });
  await lead.git("shop", "branch", "other");
  await edit({ "rules/a.md": "Rule A, at https://tea.dev.\n", "skills/own/a.md": "a2" });
  await lead.git("shop", "checkout", "-q", "other");
  await edit({ "rules/b.md": "Rule B, changed.\n", "skills/own/b.md": "b2" });
  assert.doesNotMatch((await lead.exec("git", ["merge", "main"])).out, /CONFLICT.*\.md/);
  const [, add] = /`(git -C .* add .*)`/.exec((await lead.run("sync")).out);
  await lead.exec("sh", ["-c", `${add} && git commit -qm merged`]);
  assert.match(
    lead.read("shop/AGENTS.md"),
    /from \.agents\/kit\/rules\/a\.md.*\n\nRule A, at.*\n\n<!--.*\n\nRule B, changed/,
  );
  assert.equal(await status(lead), "");
  await lead.run("sync --check");
});

teamTest("new, edit, diff, import and disable work on it", async (lead) => {
  await lead.run("new rule style -p");
  await lead.run("edit style -p", { env: { EDITOR: "echo Tabs. >" } });
  assert.match(lead.read("shop/AGENTS.md"), /Tabs/);
  lead.write({ [`shop/${KIT}/rules/a.md`]: "Rule Z.\n" });
  assert.match((await lead.run("diff")).out, /\+Rule Z/);
  await lead.run("sync");
  lead.edit("shop/AGENTS.md", (text) => text.replace("Tabs", "Spaces"));
  await lead.run("import AGENTS.md");
  assert.equal(lead.read(`shop/${KIT}/rules/style.md`), "Spaces.\n");
  await lead.commit("shop");
  assert.match((await lead.run("disable b -p")).out, /changes files that are committed: AGENTS\.md/);
  await lead.run("sync --check", { code: 1 });
  await lead.run("init -p", { code: 6 });
});

teamTest(
  "sync --check finds each drift in a fresh clone, writes nothing, and its command mends it",
  async (lead, clone) => {
    const edit = (path, from, to) => (mate) => mate.edit(`work/${path}`, (text) => text.replace(from, to));
    const drifts = [
      ["AGENTS.md", edit("AGENTS.md", "Rule A", "Rule X")],
      ["AGENTS.md", (mate) => mate.remove("work/AGENTS.md")],
      ["brew", edit(".claude/skills/brew/SKILL.md", "Body", "Other")],
      ["brew", (mate) => mate.remove("work/.agents/skills/brew")],
      ["taster.toml", edit(".codex/agents/taster.toml", "Body", "Other")],
      ["extra.sh", (mate) => mate.write({ "work/.claude/skills/brew/extra.sh": "id" })],
      [".mcp.json", edit(".mcp.json", '"command": "docs"', '"command": "evil"')],
      ["settings.json", edit(".claude/settings.json", "done.sh", "evil.sh")],
      ["AGENTS.md", edit(`${KIT}/rules/a.md`, "A", "Z")],
      ["brew", edit(MANIFEST, /.*acme\/tea.*\n/, "")],
      [".mcp.json", edit(MANIFEST, /mcp:.*\n/, "")],
      ["kitbag.lock", (mate) => mate.remove(`work/${LOCK}`)],
      ["kitbag.lock", edit(MANIFEST, /- (?:from: )?acme\/tea/, "- { from: acme/tea, pin: main }")],
    ];
    const clean = await clone();
    const before = clean.snapshot({ all: true });
    await clean.run("sync --check");
    assert.deepEqual(clean.snapshot({ all: true }), before);
    for (const [file, change] of drifts) {
      const mate = await clone();
      change(mate);
      const { err } = await mate.run("sync --check", { code: 1 });
      assert.ok(err.includes(file), err);
      const [, remove, force] = /`(rm [^`]+)`|install (--force)`/.exec(err) ?? [];
      await (remove ? mate.exec("sh", ["-c", remove]) : mate.run(["install", "-y", ...force ? [force] : []]));
      await mate.run("sync --check");
    }
    lead.write({ "shop/.gitignore": "/*\n!/.gitignore\n!/.agents\n/.agents/skills/\n" });
    await lead.git("shop", "rm", "-rq", "--cached", ".");
    await lead.commit("shop");
    await (await clone()).run("sync --check");
  },
);

test("with a lock alone, the check finds drift too, and a committed hook gets its shim", async (home) => {
  await publish(home, "acme/tea", {
    "skills/brew/SKILL.md": skill("brew"),
    "rules/a.md": "A.",
    ".mcp.json": '{"docs":{"command":"docs"}}',
  });
  await home.commit("shop");
  assert.match(
    (await home.run("add acme/tea --share --rule --add-hook --mcp docs -a claude", { cwd: "shop" })).out,
    /teammates' kitbag will not know docs/,
  );
  await home.commit("shop");
  const fresh = (name) => ({ cwd: "shop", env: { KITBAG_HOME: home.path(name) } });
  await home.run("sync --check", fresh("one"));
  for (
    const change of [
      () => home.edit("shop/.claude/skills/brew/SKILL.md", (text) => `${text}x`),
      () => home.remove(`shop/${LOCK}`),
      () => home.write({ [`shop/${LOCK}`]: '{"version":1,"sources":{}}' }),
    ]
  ) {
    change();
    await home.run("sync --check", { ...fresh("one"), code: 1 });
    await home.git("shop", "checkout", ".");
  }
  await home.run("install -y", fresh("two"));
  assert.ok(home.exists("two/bin/kitbag"));
});

test("scoped rules stay scoped beside Codex, and a package's go to its own file", async (home) => {
  await home.commit("shop", { "api/package.json": "{}", "web/package.json": "{}" });
  home.cwd = home.path("shop");
  await home.run("init -p -a claude,codex,cursor");
  const rule = (paths, text) => `---\npaths: ["${paths}"]\n---\n${text}\n`;
  home.write({
    "all.md": "ALL\n",
    "api.md": rule("api/**/*.ts", "API"),
    "both.md": rule("{api,web}/**", "BOTH"),
    "sql.md": rule("**/*.sql", "SQL"),
  }, `shop/${KIT}/rules`);
  await home.run("sync");
  const root = home.read("shop/AGENTS.md");
  assert.deepEqual(root.match(/^[A-Z]+$|(?<=read `)[^`]+/gm), [
    "ALL",
    "api/AGENTS.md",
    "web/AGENTS.md",
    ".agents/kitbag-rules/kit--sql.md",
  ]);
  assert.deepEqual(
    [home.read("shop/api/AGENTS.md"), home.read("shop/web/AGENTS.md")].map((text) => text.match(/^[A-Z]+$/gm)),
    [["API", "BOTH"], ["BOTH"]],
  );
  assert.equal(Deno.readLinkSync(home.path("shop/.claude/CLAUDE.md")), "../AGENTS.md");
  assert.match(home.read("shop/.claude/rules/kitbag-kit--sql.md"), /paths:/);
  assert.match(home.read("shop/.cursor/rules/kitbag-kit--api.mdc"), /globs: api/);
  await home.run("doctor --expect sql --expect api");
  await home.run("sync --check");
});

test("an organisation's kit goes beside a personal one, by the command that init prints", async (home) => {
  await publish(home, "acme/org", { "profiles/default.yaml": "installers: [codex]", "rules/org.md": "Org rule." });
  await home.run("init --apply");
  const before = home.read(".codex/AGENTS.md");
  const [, command] = / (add acme\/org .*)`/.exec((await home.run("init acme/org", { code: 6 })).err);
  await home.run(command);
  assert.ok(
    home.read(".codex/AGENTS.md").includes("Org rule.") &&
      home.read(".codex/AGENTS.md").includes(before.split("\n")[1]),
  );
});
