import { assert, Home, skill, test } from "../support/home.ts";

const TOKEN = "ghp_MadeUpMadeUpMadeUpMadeUp0123456789";
const KIT = ".config/kitbag";
const SETTINGS = ".claude/settings.json";
const script = (mode = 0o755) => ({ text: "#!/bin/sh\necho hi\n", mode });
const kitText = (home) => Object.values(home.snapshot({ under: KIT })).join("\n");
const outsideKit = (home) =>
  Object.fromEntries(Object.entries(home.snapshot()).filter(([path]) => !/^\.config(?:\/kitbag|\/?$)/.test(path)));

function editJson(home, path, change) {
  const data = home.json(path);
  change(data);
  home.write({ [path]: JSON.stringify(data, null, 2) });
}

async function assertSettled(home) {
  assert.deepEqual((await home.runJson("import")).changes, []);
}

/** Runs `body` with a second machine that installs the first one's kit. */
async function withSecond(a, body) {
  const b = new Home();
  try {
    await b.run(["install", "--kit", a.path(KIT), "-y"]);
    await body(b);
  } finally {
    b.remove(".");
  }
}

test("settings and files of every agent arrive with their types and modes, and no state does", async (a) => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: `${a.dir}/bin/chime.sh` }] }] };
  a.write({
    [SETTINGS]: JSON.stringify({ hooks, statusLine: { command: "cat ~/.claude/line.dat" }, env: { GH_TOKEN: TOKEN } }),
    "bin/chime.sh": script(),
    ".claude/line.dat": "Line.\n",
    ".claude/hooks/guard.sh": script(0o700),
    ".claude/hooks/leaky.sh": `curl -H "Authorization: ${TOKEN}"\n`,
    ".claude/skills/_lib/table.csv": "a,b\n",
    ".claude/keybindings.json": "{}\n",
    ".claude/mystery.bin": "Unknown.\n",
    ".claude/plans/today.md": "STATE\n",
    ".codex/config.toml": {
      text: 'ratio = 1.0\nday = 2026-01-02\n[projects."/x"]\ntrust_level = "STATE"\n[profiles.bare]\n',
      mode: 0o600,
    },
    ".codex/hooks.json": JSON.stringify({ hooks }),
    ".codex/rules/default.rules": "allow\n",
    ".gemini/settings.json": '{"tools": {"core": []}, "mcpServers": {"web": {"httpUrl": "https://web.invalid"}}}',
    ".config/opencode/opencode.json": JSON.stringify({
      mcp: { pot: { type: "local", command: ["pot", "-v"], environment: { A: "{env:B}" }, enabled: false } },
    }),
    ".agents/notes.md": "Notes.\n",
  });
  const before = outsideKit(a);
  const { out } = await a.run("import");
  for (const said of [/mystery\.bin.*import PATH/, /leaky\.sh:1: .*credential/, /env\.GH_TOKEN holds a credential/]) {
    assert.match(out, said);
  }
  assert.doesNotMatch(out, /_lib: skipped/);
  assert.doesNotMatch(kitText(a), new RegExp(`STATE|Unknown|${TOKEN}|${a.dir}`));
  assert.deepEqual(outsideKit(a), before);
  await assertSettled(a);
  await a.run("import .claude/mystery.bin");
  assert.equal(a.read(`${KIT}/native/claude/mystery.bin`), "Unknown.\n");
  await withSecond(a, async (b) => {
    for (const path of [SETTINGS, ".codex/hooks.json"]) {
      assert.equal(b.json(path).hooks.Stop[0].hooks[0].command, `${b.dir}/bin/chime.sh`);
    }
    const files = [".claude/line.dat", ".claude/skills/_lib/table.csv", ".codex/rules/default.rules", "bin/chime.sh"];
    for (const path of [...files, ".claude/keybindings.json", ".agents/notes.md"]) {
      assert.equal(b.read(path), a.read(path));
    }
    assert.deepEqual([b.mode(".claude/hooks/guard.sh"), b.mode(".codex/config.toml")], [0o700, 0o600]);
    assert.match(b.read(".codex/config.toml"), /ratio = 1\.0\nday = 2026-01-02\n[^]*bare/);
    for (const path of [".gemini/settings.json", ".config/opencode/opencode.json"]) {
      assert.deepEqual(b.json(path), a.json(path));
    }
    const kit = kitText(a);
    await b.run("import");
    assert.equal(kitText(a), kit);
  });
  await a.run("uninstall --all");
  assert.deepEqual(outsideKit(a), before);
});

test("changes and removals of settings, servers and files reach the kit, whose comments stay", async (home) => {
  home.write({
    [SETTINGS]: JSON.stringify({ theme: "dark", verbose: true, permissions: { allow: ["Read", "Edit"] } }),
    ".claude.json": JSON.stringify({ mcpServers: { pot: { command: "pot" }, cup: { command: "cup" } } }),
    ".claude/hooks/a.sh": script(),
    ".claude/hooks/b.sh": script(),
  });
  await home.run("import");
  home.edit(`${KIT}/native/claude.json`, (text) => `// Mine.\n${text}`);
  editJson(home, SETTINGS, (data) => {
    Object.assign(data, { theme: "light", verbose: undefined, permissions: { allow: ["Read", "Write"] } });
  });
  editJson(home, ".claude.json", (data) => data.mcpServers = { pot: { command: "kettle" } });
  home.write({ ".claude/hooks/a.sh": "echo edited\n", ".claude/hooks/c.sh": script() });
  home.remove(".claude/hooks/b.sh");
  await home.run("import");
  const kept = { theme: "light", permissions: { allow: ["Read", "Write"] } };
  assert.equal(home.read(`${KIT}/native/claude.json`), `// Mine.\n${JSON.stringify(kept, null, 2)}\n`);
  assert.deepEqual(home.json(SETTINGS), kept);
  assert.deepEqual(home.json(".claude.json").mcpServers, { pot: { command: "kettle" } });
  assert.doesNotMatch(home.read(`${KIT}/profiles/default.yaml`), /cup/);
  for (const folder of [".claude", `${KIT}/native/claude`]) {
    assert.deepEqual(home.list(`${folder}/hooks`), ["a.sh", "c.sh"]);
    assert.equal(home.read(`${folder}/hooks/a.sh`), "echo edited\n");
  }
  await assertSettled(home);
  await home.run("sync --check");
});

for (const isLinked of [false, true]) {
  test(`what only the kit changed or removed is no local change${isLinked ? ", behind links" : ""}`, async (home) => {
    const files = {
      "settings.json": JSON.stringify({ model: "opus", theme: "dark", permissions: { allow: ["Read", "Edit"] } }),
      "a.sh": "echo a\n",
      "b.sh": "echo b\n",
    };
    if (isLinked) await home.commit("dots", files);
    for (const [name, text] of Object.entries(files)) {
      home.write({ [`.claude/${name}`]: isLinked ? { link: `../dots/${name}` } : text });
    }
    await home.run("import");
    home.write({
      "claude.json": JSON.stringify({ model: "haiku", theme: "light", permissions: { allow: ["Read"] } }),
      "claude/a.sh": "echo newer\n",
    }, `${KIT}/native`);
    home.remove(`${KIT}/native/claude/b.sh`);
    const kit = kitText(home);
    await home.run("import");
    await assertSettled(home);
    assert.equal(kitText(home), kit);
    if (isLinked) await home.run("import --force");
    assert.deepEqual([home.json(SETTINGS).theme, home.read(".claude/a.sh")], ["light", "echo newer\n"]);
    assert.equal(kitText(home), kit);
    if (isLinked) assert.equal(await home.git("dots", "status", "--porcelain"), "");
  });
}

test("a value that both sides changed stays on both, and is named", async (home) => {
  home.write({ [SETTINGS]: '{"theme": "dark"}' });
  await home.run("import");
  home.write({ [SETTINGS]: '{"theme": "here"}', [`${KIT}/native/claude.json`]: '{"theme": "there"}' });
  assert.match((await home.run("import")).out, /setting theme was changed here, and conflicts with the kit/);
  assert.deepEqual([home.json(SETTINGS).theme, home.json(`${KIT}/native/claude.json`).theme], ["here", "there"]);
});

test("a model that the agent saved is taken only on a yes, and the other machine follows", async (a) => {
  a.write({ [SETTINGS]: '{"model": "opus"}' });
  await a.run("import");
  await withSecond(a, async (b) => {
    for (const [from, to, model] of [[a, b, "sonnet"], [b, a, "haiku"]]) {
      editJson(from, SETTINGS, (data) => data.model = model);
      const before = a.read(`${KIT}/native/claude.json`);
      await from.run("sync");
      assert.match((await from.run("import")).out, /model = .* was saved by the agent itself/);
      assert.equal(a.read(`${KIT}/native/claude.json`), before);
      await from.run("import --only model");
      await to.run("sync");
      assert.deepEqual([a, b].map((home) => home.json(SETTINGS).model), [model, model]);
      assert.deepEqual(a.json(`${KIT}/native/claude.json`), { model });
    }
  });
});

test("kitbag's own hook and statusline are not imported, and the user's hook beside them is", async (home) => {
  home.write({ "profiles/default.yaml": "installers: [claude, codex, statusline]\nhooks: [session-start]\n" }, KIT);
  await home.run(["install", "--kit", home.path(KIT), "-y"]);
  const group = { hooks: [{ type: "command", command: "echo mine" }] };
  for (const path of [SETTINGS, ".codex/hooks.json"]) {
    editJson(home, path, (data) => data.hooks.SessionStart.push(group));
  }
  await home.run("import");
  for (const path of ["claude.json", "codex/hooks.json"]) {
    assert.deepEqual(home.json(`${KIT}/native/${path}`), { hooks: { SessionStart: [group] } });
  }
  await assertSettled(home);
});

test("what profiles share by links is one copy in the kit", async (home) => {
  home.write({
    [SETTINGS]: '{"theme": "dark"}',
    ".claude/hooks/a.sh": script(),
    ".claude/line.sh": script(),
    ".claude-work/skills/tea/SKILL.md": skill("tea"),
    ".claude-work/settings.json": { link: "../.claude/settings.json" },
    ".claude-work/hooks": { link: "../.claude/hooks" },
    ".claude-work/line.sh": { link: "../.claude/line.sh" },
  });
  const before = outsideKit(home);
  await home.run("import");
  assert.deepEqual(home.list(`${KIT}/native`), ["claude", "claude.json"]);
  await withSecond(home, async (b) => {
    await b.run(`install --profile work --kit ${home.path(KIT)}`);
    for (const name of ["settings.json", "hooks", "line.sh"]) assert.ok(b.isLink(`.claude-work/${name}`), name);
    assert.equal(b.read(".claude-work/hooks/a.sh"), script().text);
  });
  await assertSettled(home);
  home.write({ ".claude/hooks/a.sh": "echo edited\n" });
  await home.run("import");
  assert.equal(home.read(`${KIT}/native/claude/hooks/a.sh`), "echo edited\n");
  home.remove(".claude/hooks/a.sh");
  await home.run("import");
  assert.deepEqual(home.list(`${KIT}/native/claude`), ["line.sh"]);
  await home.run("uninstall --all");
  delete before[".claude/hooks/a.sh"];
  assert.deepEqual(outsideKit(home), before);
});

test("a permission that a profile inherits is revoked for that profile alone", async (home) => {
  home.write({
    "profiles/base.yaml": "claude: { settings: { theme: dark, permissions: { allow: [Read] } } }\n",
    "profiles/default.yaml": "extends: base\ninstallers: [claude]\n",
  }, KIT);
  await home.run(["install", "claude", "--kit", home.path(KIT), "-y"]);
  home.write({ [SETTINGS]: '{"theme": "dark", "permissions": {"allow": []}}' });
  await home.run("import");
  await home.run("sync");
  assert.doesNotMatch(home.read(SETTINGS), /Read/);
  assert.match(home.read(`${KIT}/profiles/base.yaml`), /Read/);
  await assertSettled(home);
});

test("a permission for a command that is named like a credential is carried", async (home) => {
  const settings = { permission: { bash: { pwd: "allow", passwd: "deny", "gh auth token": "ask" } } };
  home.write({ ".config/opencode/opencode.json": JSON.stringify(settings) });
  await home.run("import");
  assert.deepEqual(home.json(`${KIT}/native/opencode.json`), settings);
  await home.run("lint --strict");
});

test("the other keys of a file of servers travel", async (home) => {
  const mine = { imports: ["tea"], mcpServers: { pot: { command: "pot" } } };
  home.write({ ".pi/agent/mcp.json": JSON.stringify(mine) });
  await home.run("import -y");
  await assertSettled(home);
  await withSecond(home, (b) => {
    const { imports, mcpServers } = b.json(".pi/agent/mcp.json");
    assert.deepEqual([imports, mcpServers.pot.command], [["tea"], "pot"]);
  });
});

test("an import of a file that only another machine has stays an import", async (home) => {
  const text = "Ask @ann.\n\n@~/.claude/work.md\n";
  home.write({ ".claude/CLAUDE.md": text });
  await home.run("import -y");
  await assertSettled(home);
  assert.equal(home.read(".claude/CLAUDE.md"), text);
  await withSecond(home, (b) => assert.equal(b.read(".claude/CLAUDE.md"), text));
});
