import { assert, skill, test } from "../support/home.ts";
import { marketplace } from "../support/plugins.ts";
import { KIT, SETTINGS, twoMachines } from "../support/two_machines.ts";

const POT = ".claude/kitbag-marketplace/pot";
const json = (value) => JSON.stringify(value);

test("a whole plugin reaches each agent in its own form, and is reviewed, undone and removed with its source", async (home) => {
  await home.commit("market", marketplace());
  const url = `file://${home.path("market")}`;
  home.write({ [SETTINGS]: json({ enabledPlugins: { "pot@acme": true } }) });
  assert.match((await home.run(`add ${url} --whole -a claude`, { code: 1 })).err, /several plugins: pot, cup/);
  const { text } = await home.run(`add ${url} --plugin pot,cup --whole -a claude,codex,gemini`);
  assert.match(text, /hook +Stop: true/);
  assert.match(text, /Gemini CLI does not get pot/);
  assert.deepEqual(home.json(SETTINGS), {
    enabledPlugins: { "pot@acme": false, "pot@kitbag": true, "cup@kitbag": true },
    extraKnownMarketplaces: {
      kitbag: { source: { source: "directory", path: home.path(".claude/kitbag-marketplace") } },
    },
  });
  assert.deepEqual(
    home.json(".claude/kitbag-marketplace/.claude-plugin/marketplace.json").plugins.map(({ source }) => source),
    ["./cup", "./pot"],
  );
  assert.match(home.read(".codex/config.toml"), /\[plugins\."pot@kitbag"\]\nenabled = true/);
  assert.ok(home.exists(".codex/plugins/cache/kitbag/pot/local/skills/pour/SKILL.md"));
  assert.deepEqual(home.list(".gemini/extensions"), ["cup"]);
  assert.equal(home.exists(".claude/skills") || home.exists(".agents/skills"), false);
  assert.match((await home.run("sync")).out, /Nothing to do/);
  assert.doesNotMatch((await home.run("doctor", { code: "any" })).text, /plugin/);

  home.remove("market/pot/skills/brew-first");
  await home.commit("market", { ...marketplace("second"), "pot/.lsp.json": json({ go: { command: "gopls" } }) });
  const review = (await home.run("update")).out;
  assert.match(
    review,
    /^Update of .*\n {2}added +skill brew-second\n {2}changed +skill pour\n {2}removed +skill brew-first\n/,
  );
  assert.match(review, /language servers.*gopls/);
  await home.run("undo");
  assert.match(home.read(`${POT}/skills/pour/SKILL.md`), /first/);
  await home.run(`remove ${url} -y`);
  assert.equal(home.exists(".claude/kitbag-marketplace") || home.exists(".codex/plugins"), false);
  assert.doesNotMatch(home.read(SETTINGS), /kitbag/);
});

twoMachines(
  "an installed plugin is offered, pinned at its commit by its id, and patched on every machine",
  async (a, b) => {
    const commit = await a.commit("market", marketplace());
    await a.commit("market", marketplace("second"));
    const source = { source: "git", url: `file://${a.path("market")}` };
    a.edit(SETTINGS, (text) =>
      json({
        ...JSON.parse(text),
        enabledPlugins: { "pot@acme": true },
        extraKnownMarketplaces: { acme: { source } },
      }));
    a.write({
      ".claude/plugins/cache/acme/pot/1.0.0/skills/tea/SKILL.md": skill("tea"),
      ".claude/plugins/installed_plugins.json": json({
        plugins: {
          "pot@acme": [{ installPath: a.path(".claude/plugins/cache/acme/pot/1.0.0"), gitCommitSha: commit }],
        },
      }),
    });
    assert.match(
      (await a.run("import")).text,
      new RegExp(`pot@acme \\(${commit.slice(0, 7)}\\).* add pot@acme --whole --save`),
    );
    assert.match(
      (await a.run("doctor", { code: "any" })).text,
      /sees skill tea twice, by itself and in the plugin pot@acme/,
    );
    await a.run("push");
    await b.run("update");
    assert.match((await b.run("doctor --strict", { code: 1 })).text, /pot@acme is switched on, and will not load/);

    await a.run("add pot@acme --whole --save");
    a.edit(`${POT}/skills/pour/SKILL.md`, (text) => `${text}Slowly.\n`);
    await a.run("push");
    await b.run("update");
    assert.match(b.read(`${POT}/skills/pour/SKILL.md`), /Pour the first.\nSlowly/);
    for (const home of [a, b]) {
      assert.deepEqual(home.json(SETTINGS).enabledPlugins, { "pot@acme": false, "pot@kitbag": true });
      assert.match((await home.run("status")).out, /^Disk +in sync$/m);
    }
    assert.doesNotMatch(a.read(`${KIT}/native/claude.json`), /@kitbag|kitbag-/);
    await a.run("add cup@acme --whole");
    assert.match((await a.run("add cup@nowhere", { code: 1 })).err, /knows the marketplace "nowhere"/);
  },
);

twoMachines("a hand-written plugin or extension travels, and an installed extension is named", async (a, b) => {
  for (
    const path of [
      "own-plugins/pot/skills/pour/SKILL.md",
      ".gemini/extensions/mine/GEMINI.md",
      ".claude/skills/box/hooks/hooks.json",
    ]
  ) {
    assert.equal(b.read(path), a.read(path));
  }
  assert.equal(b.exists(".gemini/extensions/theirs"), false);
  assert.match((await a.run("import")).text, /extensions\/theirs: skipped: it was installed from elsewhere/);
}, {
  ...Object.fromEntries(Object.entries(marketplace()).map(([path, text]) => [`own-plugins/${path}`, text])),
  [SETTINGS]: json({
    enabledPlugins: { "pot@acme": true },
    extraKnownMarketplaces: { acme: { source: { source: "directory", path: "~/own-plugins" } } },
  }),
  ".claude/skills/box/.claude-plugin/plugin.json": json({ name: "box" }),
  ".claude/skills/box/hooks/hooks.json": json({ hooks: {} }),
  ".gemini/settings.json": json({ ui: { theme: "dark" } }),
  ".gemini/extensions/mine/gemini-extension.json": json({ name: "mine" }),
  ".gemini/extensions/mine/GEMINI.md": "Mine.\n",
  ".gemini/extensions/theirs/gemini-extension.json": json({ name: "theirs" }),
  ".gemini/extensions/theirs/.gemini-extension-install.json": json({ source: "https://example.com/theirs" }),
});

test("a marketplace is read as its client reads it", async (home) => {
  const stop = (command) => ({ Stop: [{ hooks: [{ type: "command", command }] }] });
  home.write({
    ...marketplace(),
    ".claude-plugin/marketplace.json": json({
      name: "acme",
      plugins: [{ name: "pot", source: "./pot", commands: "./extra/more.md", hooks: stop("from-entry") }, {
        name: "cup",
        source: "./cup",
      }],
    }),
    "pot/.claude-plugin/plugin.json": json({
      name: "pot",
      dependencies: ["cup", { name: "lid", marketplace: "other" }],
    }),
    "pot/commands/usual.md": "Usual.\n",
    "pot/extra/more.md": "More.\n",
    "pot/workflows/flow.js": "\n",
  }, "market");
  const { text } = await home.run("add ./market --plugin pot --hooks -a claude");
  assert.deepEqual(home.list(".claude/commands"), ["more.md", "usual.md"]);
  assert.deepEqual(home.json(SETTINGS).hooks, stop("from-entry"));
  assert.ok(home.exists(".claude/skills/sip"), "its dependency");
  for (const said of [/the plugin lid@other, which pot depends on/, /the workflows of pot/]) assert.match(text, said);

  home.write({
    ".agents/plugins/marketplace.json": json({
      name: "mine",
      plugins: [{ name: "p", source: { source: "local", path: "./plugins/p" } }],
    }),
    "plugins/p/.codex-plugin/plugin.json": json({ name: "p", skills: "./skills/" }),
    "plugins/p/skills/stir/SKILL.md": skill("stir"),
  }, "for-codex");
  await home.run("add ./for-codex --plugin p -a codex");
  assert.ok(home.exists(".agents/skills/stir"));
});

test("skills outside skills/ are installed or named, and a source with its own set-up is refused whole", async (home) => {
  const add = async (name, files, code = 0) => {
    await home.commit(name, files);
    return (await home.run(`add file://${home.path(name)} -a claude`, { code })).text;
  };
  await add("top", { "commands/go.md": "Go.\n", "boats/SKILL.md": skill("boats") });
  assert.deepEqual(home.list(".claude/skills"), ["boats"]);
  assert.match(
    await add("deep", { "commands/run.md": "Run.\n", "tools/a/kites/SKILL.md": skill("kites") }),
    /kites.*--unlisted/,
  );
  const stack = {
    "setup": "#!/bin/sh\n",
    "SKILL.md": skill("stack"),
    "ship/SKILL.md": skill("ship", "Ships.", "Run ~/.claude/skills/stack/bin/go.\n"),
  };
  assert.match(await add("fork", stack, 3), /works only after its own \.\/setup/);
  assert.deepEqual(home.list(".claude/skills"), ["boats"]);
});

test("a whole plugin's skills are put where its agent looks for them", async (home) => {
  await home.commit("top", { "brew/SKILL.md": skill("brew"), "commands/go.md": "Read brew/SKILL.md.\n" });
  await home.commit("deep", { "skills/.curated/pour/SKILL.md": skill("pour") });
  for (const name of ["top", "deep"]) await home.run(`add file://${home.path(name)} --whole -a claude`);
  const has = (path) => home.exists(`.claude/kitbag-marketplace/${path}/SKILL.md`);
  assert.deepEqual(["top/skills/brew", "top/brew", "deep/skills/pour", "deep/skills/.curated/pour"].map(has), [
    true,
    true,
    true,
    false,
  ]);
});

test("a whole plugin is disabled and removed by its name, and none of its skills alone", async (home) => {
  await home.commit("market", marketplace());
  await home.run(`add file://${home.path("market")} --plugin pot,cup --whole -a claude,codex`);
  await home.run("doctor --expect pour -a claude,codex");
  assert.doesNotMatch((await home.run("import")).text, /only the names/);
  for (const verb of ["disable", "remove"]) {
    assert.match((await home.run(`${verb} pour -y`, { code: 1 })).err, /comes with the whole plugin pot/);
  }
  await home.run("disable pot");
  assert.equal(home.exists(POT), false);
  await home.run("enable pot");
  await home.run("remove cup -y");
  assert.deepEqual(home.list(".claude/kitbag-marketplace"), [".claude-plugin", "pot"]);
});
