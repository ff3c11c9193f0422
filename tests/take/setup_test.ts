import { assert, Home, skill, test } from "../support/home.ts";

const TOKEN = "ghp_MadeUpMadeUpMadeUpMadeUp0123456789";
const KIT = ".config/kitbag";
const CONFIG = `# my notes\nmodel = "x"\n\n[mcp_servers.kettle] # boils\ncommand = "kettle"\nwait = 30\n`;
const MESSY = {
  "notes/claude.md": "Claude only.\nBrain vault: ~/notes\n",
  ".claude/CLAUDE.md": { link: "../notes/claude.md" },
  ".claude/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nTyped.\n",
  ".claude/skills/tea/SKILL.md": skill("tea"),
  ".claude/skills/tea/pour": { text: "#!/bin/sh\n", mode: 0o755 },
  ".claude/skills/pot": { link: "../../.agents/skills/pot" },
  ".claude/skills/leaky/SKILL.md": skill("leaky", "Leaks.", `Use ${TOKEN}\n`),
  ".claude/agents/helper.md": skill("helper"),
  ".claude/commands/ship.md": "Ship it.\n",
  ".claude/settings.json": JSON.stringify({
    model: "opus",
    permissions: { allow: ["Read"] },
    env: { EDITOR: "vi", GITHUB_TOKEN: TOKEN },
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo hi" }] }] },
  }),
  ".claude/.credentials.json": `{"token": "${TOKEN}"}`,
  ".claude/history.jsonl": "history\n",
  ".claude.json": JSON.stringify({
    userID: "someone",
    mcpServers: {
      hub: { type: "stdio", command: "hub", args: ["--key", "0123456789abcdef"], env: { HUB_TOKEN: TOKEN } },
      kettle: { type: "stdio", command: "kettle", args: [], env: {} },
    },
  }),
  ".claude-work/CLAUDE.md": "Work only.\n",
  ".claude-work/provider.env": `ANTHROPIC_BASE_URL=https://llm.invalid\nANTHROPIC_AUTH_TOKEN=${TOKEN}\n`,
  ".codex/AGENTS.md": "Codex only.\r\n",
  ".codex/config.toml": CONFIG,
  ".codex/auth.json": `{"token": "${TOKEN}"}`,
  ".agents/skills/pot/SKILL.md": skill("pot"),
  ".agents/skills/tea/SKILL.md": skill("tea", "Another tea."),
};

const everything = (home, ...folders) =>
  folders.flatMap((under) => home.exists(under) ? Object.values(home.snapshot({ under })) : []).join("\n");
const count = (text, word) => text.split(word).length - 1;
const outsideKit = (home) =>
  Object.fromEntries(Object.entries(home.snapshot()).filter(([path]) => !path.startsWith(".config")));

function assertLoadedOnce(home) {
  const claude = home.read(".claude/CLAUDE.md") + everything(home, ".claude/rules");
  const codex = home.read(".codex/AGENTS.md");
  assert.deepEqual(
    ["Claude only", "Typed", "Brain vault: ", "Codex only", "Work only"].map((
      text,
    ) => count(claude, text)),
    [1, 1, 1, 0, 0],
  );
  assert.deepEqual(["Codex only", "Claude only", "Typed"].map((text) => count(codex, text)), [1, 0, 0]);
  assert.equal(count(everything(home, ".claude-work/CLAUDE.md", ".claude-work/rules"), "Work only"), 1);
  assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea"));
  assert.equal(home.read(".agents/skills/tea/SKILL.md"), skill("tea", "Another tea."));
  assert.ok(home.mode(".claude/skills/tea/pour") & 0o100);
  for (const path of [".claude/skills/pot/SKILL.md", ".agents/skills/pot/SKILL.md"]) {
    assert.equal(home.read(path), skill("pot"));
  }
  assert.equal(home.read(".claude/agents/helper.md"), skill("helper"));
  assert.equal(home.read(".claude/commands/ship.md"), "Ship it.\n");
}

test("a messy home becomes a kit without a token, and a second machine gets the same from it", async (a) => {
  a.write({ ...MESSY, ".gitconfig": { text: "[alias]\n\tst = status\n", mode: 0o600 } });
  const before = a.snapshot({ all: true });
  await a.run("import --dry-run");
  assert.deepEqual(a.snapshot({ all: true }), before);

  const { out } = await a.run("import");
  for (
    const said of [
      /leaky\/SKILL\.md:5: .*credential/,
      /\$\{HUB_TOKEN/,
      /ANTHROPIC_AUTH_TOKEN holds a credential/,
    ]
  ) assert.match(out, said);
  assert.ok(!out.includes(TOKEN));
  assertLoadedOnce(a);
  assert.doesNotMatch(everything(a, KIT), new RegExp(`${TOKEN}|0123456789abcdef|someone|history|${a.dir}`));
  assert.equal(a.json(".claude.json").mcpServers.hub.env.HUB_TOKEN, TOKEN);
  assert.equal(a.read(".codex/config.toml"), CONFIG);
  assert.equal(a.read(".claude/settings.json"), MESSY[".claude/settings.json"]);
  assert.equal(a.read("notes/claude.md"), MESSY["notes/claude.md"]);
  for (const again of ["sync", "import"]) assert.deepEqual((await a.runJson(again)).changes, []);

  await a.run("import .gitconfig");
  await a.commit(KIT);
  await a.git(".", "init", "-q", "--bare", "remote.git");
  await a.git(KIT, "push", "-q", "-u", a.path("remote.git"), "HEAD");

  const b = new Home();
  try {
    const url = `file://${a.path("remote.git")}`;
    await b.run(`init ${url} --apply --dry-run`);
    assert.deepEqual(b.list("."), []);
    assert.match((await b.run(`init ${url}`)).out, /skill tea[^]*--apply` installs it/);
    assert.ok(!b.exists(".claude"));
    await b.run(`init ${url} --apply`);
    assertLoadedOnce(b);
    assert.equal(b.read(".gitconfig"), a.read(".gitconfig"));
    assert.equal(b.mode(".gitconfig"), 0o600);
    assert.deepEqual(b.json(".claude/settings.json"), {
      model: "opus",
      permissions: { allow: ["Read"] },
      env: { EDITOR: "vi" },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo hi" }] }] },
    });
    assert.deepEqual(b.json(".claude.json").mcpServers.hub.args, ["--key", "${HUB_TOKEN}"]);
    assert.match(b.read(".codex/config.toml"), /\[mcp_servers\.kettle\]\ncommand = "kettle"\nwait = 30\n/);

    await a.commit(KIT, { "rules/new.md": "Pushed later.\n" });
    await a.git(KIT, "push", "-q");
    b.write({ [`${KIT}/draft.txt`]: "" });
    assert.match((await b.run("update -n")).out, /would be pulled/);
    await b.run("update");
    assert.match(b.read(".codex/AGENTS.md"), /Pushed later/);
  } finally {
    b.remove(".");
  }
});

test("undo takes back an import and its kit, but never a kit that has commits", async (home) => {
  home.write(MESSY);
  const before = home.snapshot();
  await home.run("import");
  await home.run("undo");
  assert.deepEqual(home.snapshot(), before);
  await home.run("import");
  await home.commit(KIT);
  const kit = home.snapshot({ under: KIT });
  assert.match((await home.run("undo")).out, /stays, since it has commits/);
  assert.deepEqual(home.snapshot({ under: KIT }), kit);
  assert.deepEqual(outsideKit(home), before);
});

test("uninstall leaves what was taken on, gives links and tokens back, and keeps what was written since", async (home) => {
  home.write(MESSY);
  const before = home.snapshot();
  await home.run("import");
  await home.run("import --force");
  assert.equal(home.json(".claude.json").mcpServers.hub.env.HUB_TOKEN, "${HUB_TOKEN_2}");
  await home.run("uninstall --all");
  assert.deepEqual(outsideKit(home), before);
  await home.run("undo");
  home.edit(".codex/AGENTS.md", (text) => `${text}Since.\n`);
  await home.run("uninstall codex -y");
  assert.equal(home.read(".codex/AGENTS.md"), "Codex only.\r\nSince.\n");
  assert.equal(home.read(".claude/CLAUDE.md"), MESSY["notes/claude.md"]);
});

test("an original in another git work tree is copied and left in place, until --force", async (home) => {
  await home.commit("dots", { "AGENTS.md": "Shared text.\n" });
  home.write({ ".claude/CLAUDE.md": { link: "../dots/AGENTS.md" }, ".codex/AGENTS.md": { link: "../dots/AGENTS.md" } });
  assert.match((await home.run("import")).out, /left in place/);
  assert.equal(home.read(`${KIT}/instructions/claude.md`), "Shared text.\n");
  assert.ok(home.isLink(".claude/CLAUDE.md") && !home.exists(".claude/rules"));
  await home.run("import --force");
  assert.deepEqual(home.list(`${KIT}/instructions`), ["claude.md"]);
  assert.ok(!home.isLink(".claude/CLAUDE.md") && !home.isLink(".codex/AGENTS.md"));
  assert.equal(count(everything(home, ".claude", ".codex"), "Shared text"), 2);
  assert.equal(await home.git("dots", "status", "--porcelain"), "");
});

test("an import after the starter was installed keeps both texts, once", async (home) => {
  home.write({ ".codex/AGENTS.md": "Mine.\n" });
  await home.run("install codex");
  await home.run("import");
  assert.deepEqual(["Mine.", "## Communication"].map((text) => count(home.read(".codex/AGENTS.md"), text)), [1, 1]);
  await home.run("uninstall --all");
  assert.equal(home.read(".codex/AGENTS.md"), "Mine.\n");
});

test("import PATH carries a hand edit back to the file that it belongs in", async (home) => {
  home.write({
    "rules/a.md": "---\nagents: [claude, codex]\n---\nOne.\r\nTwo @me.\r\n",
    "rules/b.md": "Three.",
    "skills/tea/SKILL.md": "---\ndescription: Tea.\nmodel: opus\n---\nSteep.\n",
  }, "kit");
  await home.run("install claude codex --kit kit");
  home.edit(".codex/AGENTS.md", (text) => text.replace("One.", "Uno.").replace("Three.", "Three.\nFour."));
  await home.run("import .codex/AGENTS.md");
  assert.equal(home.read("kit/rules/a.md"), "---\nagents: [claude, codex]\n---\nUno.\nTwo @me.\r\n");
  assert.equal(home.read("kit/rules/b.md"), "Three.\nFour.\n");
  home.edit(".claude/rules/kitbag-kit.md", (text) => text.replace("Four.\n", ""));
  home.edit(".agents/skills/tea/SKILL.md", (text) => text.replace("Steep.", "Steep long."));
  home.write({ ".agents/skills/tea/added.md": "New.\n" });
  await home.run("import .claude/rules/kitbag-kit.md .agents/skills/tea");
  assert.equal(home.read("kit/skills/tea/SKILL.md"), "---\ndescription: Tea.\nmodel: opus\n---\nSteep long.\n");
  assert.equal(home.read(".claude/skills/tea/added.md"), "New.\n");
  assert.doesNotMatch(home.read(".codex/AGENTS.md"), /Four/);
  await home.run("sync --check");
  home.edit(".codex/AGENTS.md", (text) => text.replace("Two", "Dos"));
  assert.match((await home.run("import .codex/AGENTS.md", { code: 3 })).err, /rules\/a\.md/);
});

test("import PATH never takes back a change that was made in the kit", async (home) => {
  const files = (text) => ({ "rules/a.md": text, "skills/tea/notes": text, "commands/c.md": text });
  home.write({ ...files("One.\n"), "skills/tea/SKILL.md": skill("tea") }, "kit");
  await home.run("install claude codex --kit kit");
  home.write(files("Eins.\n"), "kit");
  const kit = home.snapshot({ under: "kit" });
  home.edit(".codex/AGENTS.md", (text) => text.replace("One.", "Uno."));
  await home.run("import .claude");
  assert.match((await home.run("import .codex/AGENTS.md", { code: 6 })).err, /changed it too.*--mine a/);
  assert.deepEqual(home.snapshot({ under: "kit" }), kit);
});

test("import PATH refuses a dotfile that holds a credential", async (home) => {
  home.write({ ".npmrc": "fund=false\n//host.invalid/:_authToken=0123456789abcdef\n" });
  home.write({ ".zshrc": "export PGPASSWORD=hunter\n", "docker.json": '{"auth": "dXNlcjpwYXNz"}' });
  const before = home.snapshot({ all: true });
  assert.match((await home.run("import .npmrc", { code: 3 })).err, /\.npmrc:2/);
  for (const name of [".zshrc", "docker.json"]) await home.run(`import ${name}`, { code: 3 });
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("init starts a git kit that takes over from the starter, and new scaffolds valid files in it", async (home) => {
  await home.run("new rule tone", { code: 1 });
  await home.run("install codex");
  await home.run("init");
  assert.ok(home.exists(`${KIT}/.git/HEAD`));
  assert.deepEqual((await home.runJson("init")).changes, []);
  for (const kind of ["rule", "memory", "skill", "mode", "profile"]) await home.run(`new ${kind} my-${kind}`);
  await home.run("new rule my-rule", { code: 6 });
  await home.run("new skill ../x", { code: 1 });
  await home.run("lint --strict");
  await home.run("init --apply");
  assert.match(home.read(".codex/AGENTS.md"), /## my-rule[^]*my-memory/);
  assert.ok(home.exists(".claude-my-profile/skills/my-skill/SKILL.md"));
  home.write({ "taken/notes.txt": "" });
  await home.run("init --kit taken", { code: 6 });
});

test("no token reaches the kit from a command, header, URL, permission rule or script", async (home) => {
  const image = `mcp/x@sha256:${"0a".repeat(32)}`;
  const allow = ["PGPASSWORD=SECRETp psql:*", "curl -u me:SECRETu x", "mysql -pSECRETm", "gh auth token:*"];
  home.write({
    ".claude.json": JSON.stringify({
      mcpServers: {
        remote: { command: "npx", args: ["https://x.invalid/?apiKey=SECRETq&a=b", "X-Key: SECRETh", image] },
        shell: { command: "sh", args: ["-c", "A_TOKEN=SECRETa srv --api-key SECRETb"], env: { API_KEY: "SECRET1" } },
        other: { command: "x", args: ['{"apiKey":"SECRETj"}'], env: { API_KEY: "SECRET2", DB_PASS: "SECRETd" } },
      },
    }),
    ".claude/settings.json": JSON.stringify({
      env: { HEADERS: "Authorization=Basic SECRETo", ANTHROPIC_MODEL: "Qwen3-Coder-480B-A35B-Instruct" },
      permissions: { allow: allow.map((rule) => `Bash(${rule})`) },
    }),
    ".claude/skills/literal/SKILL.md": skill("literal"),
    ".claude/skills/literal/run.py": 'API_KEY = "SECRETabc12345"\n',
    ".claude/skills/hidden/SKILL.md": skill("hidden"),
    ".claude/skills/hidden/notes": { text: "SECRET\n", mode: 0o600 },
    ".claude/skills/clean/SKILL.md": skill("clean"),
    ".claude/skills/clean/run.py": '# export API_KEY=your-key-here\nAPI_KEY=os.environ["S3_KEY"]\n',
    ".private/a": { text: "Mine.\n", mode: 0o600 },
  });
  const { text } = await home.run("import --verbose");
  assert.doesNotMatch(text + everything(home, KIT), /SECRET/);
  assert.deepEqual(["clean", "hidden", "literal"].map((name) => home.list(`${KIT}/skills/${name}`).length), [2, 1, 1]);
  const manifest = home.read(`${KIT}/profiles/default.yaml`) + home.read(`${KIT}/native/claude.json`);
  for (
    const kept of [image, "Qwen3", "gh auth token:*", "${REMOTE_TOKEN}&a=b", "} srv --api-key ${", "${OTHER_API_KEY}"]
  ) assert.ok(manifest.includes(kept), `${kept} in\n${manifest}`);
  await home.run("import .private");
  assert.equal(home.mode(`${KIT}/files/private/a`), 0o600);
  assert.match(home.read(`${KIT}/profiles/default.yaml`), /private\/a: "600"/);
});

test("an original that something else needs stays, and a later edit to it makes no second copy", async (home) => {
  home.write({
    ".claude-a/CLAUDE.md": "Base.\n",
    ".claude-b/CLAUDE.md": `@../.claude-a/CLAUDE.md\n${TOKEN}\n`,
    ".codex/skills/old/SKILL.md": skill("old", "Runs.", "Run ~/.codex/skills/old/go.\n"),
    ".agents/skills/tea/SKILL.md": skill("tea"),
    ".codex/skills/tea/SKILL.md": skill("tea", "Another tea."),
  });
  await home.run("import");
  assert.equal(home.read(".claude-a/CLAUDE.md"), "Base.\n");
  assert.deepEqual([home.list(".codex/skills"), home.list(".agents/skills")], [["old", "tea"], ["tea"]]);
  home.write({ ".claude-a/CLAUDE.md": "Base.\nMore.\n" });
  await home.run("import");
  assert.deepEqual(["Base.", "More."].map((text) => count(everything(home, KIT), text)), [1, 1]);
});

test("profiles that share a rules folder do not get each other's instructions", async (home) => {
  home.write({
    ".claude/CLAUDE.md": "Mine.\n",
    ".claude/rules/both.md": "Both.\n",
    ".claude-work/CLAUDE.md": "Work.\n",
    ".claude-work/rules": { link: "../.claude/rules" },
  });
  await home.run("import");
  assert.deepEqual(home.list(".claude/rules"), ["both.md"]);
  await home.run("import --force");
  const textOf = (folder) =>
    home.read(`${folder}/CLAUDE.md`) + home.list(`${folder}/rules`).map((name) => home.read(`${folder}/rules/${name}`));
  const loaded = (folder) => ["Mine.", "Work.", "Both."].map((text) => count(textOf(folder), text));
  assert.deepEqual([loaded(".claude"), loaded(".claude-work")], [[1, 0, 1], [0, 1, 1]]);
});

test("init leaves no clone of what is no kit, and its advice works on a machine that has files", async (home) => {
  await home.commit("wrong", { "notes.txt": "" });
  await home.run("init ./wrong", { code: 3 });
  await home.commit("right", {
    "profiles/default.yaml": "installers: [claude]\nsources: [{from: ., rule: true}]\n",
    "skills/tea/SKILL.md": skill("tea"),
  });
  home.write({ ".claude/CLAUDE.md": "Mine.\n", ".claude/skills/tea/SKILL.md": skill("tea", "Another tea.") });
  assert.match((await home.run("init ./right -n")).out, /tea.*has another version[^]*right --apply`/);
  assert.match(
    (await home.run("init ./right --apply")).out,
    /skill tea was changed here, and conflicts[^]*only this machine has: added instructions/,
  );
  assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea", "Another tea."));
  await home.run("init ./right --apply --force");
  assert.deepEqual([".claude/skills/tea/SKILL.md", ".claude/CLAUDE.md"].map(home.read), [skill("tea"), "Mine.\n"]);
});

for (const editor of ["the kit", "another agent"]) {
  test(`a server with a pasted token is not in sync once ${editor} has changed it`, async (home) => {
    const manifest = "kit/profiles/default.yaml";
    home.write({
      [manifest]: `installers: [claude, codex]
mcp: { docs: { url: "https://example.com/mcp", headers: { Authorization: "Bearer \${DOCS_TOKEN}", Team: blue } } }\n`,
    });
    await home.run("install --kit kit");
    const token = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;
    home.edit(".claude.json", (text) => text.replace("${DOCS_TOKEN}", token));
    home.edit(editor === "the kit" ? manifest : ".codex/config.toml", (text) => text.replace("blue", "red"));
    await home.run("import");
    const headers = () => home.json(".claude.json").mcpServers.docs.headers;
    assert.deepEqual(headers(), { Authorization: `Bearer ${token}`, Team: "blue" });
    assert.ok(/red/.test(home.read(manifest)) && !home.read(manifest).includes(token));
    const { out } = await home.run("status");
    assert.match(out, /the kit has changed MCP server docs, and yours stays/);
    assert.doesNotMatch(out, /in sync/);
    await home.run("sync --force --only docs");
    assert.equal(headers().Team, "red");
  });
}
