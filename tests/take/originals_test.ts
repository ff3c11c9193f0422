// What a bare import takes over, what it leaves, and what a later one does about that.
import { assert, Home, skill, test } from "../support/home.ts";

const KIT = ".config/kitbag";
const MANIFEST = `${KIT}/profiles/default.yaml`;
const TOKEN = "ghp_MadeUpMadeUpMadeUpMadeUp0123456789";
const servers = (mcpServers) => ({ ".claude.json": JSON.stringify({ mcpServers }) });

async function onSecondMachine(a, check) {
  await a.commit(KIT);
  const b = new Home();
  try {
    await b.run(`init file://${a.path(KIT)} --apply`);
    await check(b);
  } finally {
    b.remove(".");
  }
}

test("a link that is gone, or leads nowhere, removes nothing from the kit", async (home) => {
  await home.commit("dots", { "CLAUDE.md": "Mine.\n", "tea/SKILL.md": skill("tea"), "ship.md": "Ship.\n" });
  home.write({
    ".claude/CLAUDE.md": { link: "../dots/CLAUDE.md" },
    ".claude/skills/tea": { link: "../../dots/tea" },
    ".claude/commands/ship.md": { link: "../../dots/ship.md" },
  });
  await home.run("import");
  home.remove(".claude/CLAUDE.md");
  home.remove("dots/tea");
  home.write({ "dots/ship.md": `Ship with ${TOKEN}\n` });
  await home.run("import");
  assert.equal(home.read(".claude/CLAUDE.md"), "Mine.\n");
  assert.match(home.read(`${KIT}/skills/tea/SKILL.md`), /Body of tea/);
  assert.ok(home.isLink(".claude/commands/ship.md"));
  home.remove(".claude/commands/ship.md");
  assert.match((await home.run("import")).out, /ship\.md: was a link, and is gone/);
  assert.match(home.read(`${KIT}/commands/ship.md`), /Ship\.\n$/);
});

test("what is internal arrives, and what is disabled is taken once", async (home) => {
  const internal = "---\nname: tea\ndescription: Tea.\nmetadata:\n  internal: true\n---\nSteep.\n";
  home.write({ ".claude/skills/tea/SKILL.md": internal, ".claude/skills/jam/SKILL.md": skill("jam") });
  home.write({ [MANIFEST]: "sources: [{from: ., rule: true}]\ndisabled: [jam]\n" });
  await home.run("import --force");
  assert.match((await home.run("import")).out, /jam: skipped: .*switched off here[^]*Nothing to do/);
  assert.equal(home.read(".claude/skills/jam/SKILL.md"), skill("jam"));
  assert.match(home.read(".claude/skills/tea/SKILL.md"), /Steep/);
  await onSecondMachine(home, (b) => assert.deepEqual(b.list(".claude/skills"), ["tea"]));
});

test("--force leaves a server that its agent could not run from the kit, and a changed one keeps its variable", async (home) => {
  const config = `[mcp_servers.a]\ncommand = "a"\nargs = ["--token", "${TOKEN}"]\n`;
  const hub = (version) => servers({ hub: { command: "hub", args: [version], env: { HUB_TOKEN: `${TOKEN}2` } } });
  home.write({ ".codex/config.toml": config, ...hub("v1") });
  await home.run("import");
  home.write(hub("v2"));
  const { out } = await home.run("import --force");
  assert.match(out, /MCP server a: .*Codex cannot/);
  assert.equal(home.read(".codex/config.toml"), config);
  assert.match(home.read(MANIFEST), /args: \[v2\]/);
  assert.deepEqual(home.json(".claude.json").mcpServers.hub.env, { HUB_TOKEN: "${HUB_TOKEN}" });
});

test("a kit whose default profile is empty installs on a second machine", async (home) => {
  home.write({ ".claude/settings.json": "{}", ".claude-work/CLAUDE.md": "Work.\n" });
  await home.run("import");
  await onSecondMachine(home, (b) => assert.match(b.read(".claude-work/CLAUDE.md"), /Work/));
});

test("profiles that share a folder of skills or commands keep it, on every machine", async (home) => {
  home.write({
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".claude/commands/ship.md": "Ship.\n",
    ".claude-work/skills": { link: "../.claude/skills" },
    ".claude-work/commands": { link: "../.claude/commands" },
  });
  await home.run("import");
  home.edit(`${KIT}/commands/ship.md`, (text) => text.replace("Ship.", "Two."));
  await home.run("sync");
  const check = (each) => {
    assert.deepEqual([".claude", ".claude-work"].map((at) => each.read(`${at}/commands/ship.md`)), [
      "Two.\n",
      "Two.\n",
    ]);
    assert.equal(each.read(".claude-work/skills/tea/SKILL.md"), skill("tea"));
    assert.ok(each.isLink(".claude-work/skills"));
  };
  check(home);
  await onSecondMachine(home, check);
});

test("an imported entry leaves with its line in the manifest, and an uninstall leaves the rest as it is", async (home) => {
  const SETTINGS = ".claude/settings.json";
  home.write({
    ...servers({ hub: { command: "hub" }, mine: { command: "old" } }),
    ".codex/config.toml": '[mcp_servers.pot]\ncommand = "pot" # brown\n',
    [SETTINGS]: '{"permissions":{"allow":["Read","Bash"]}}',
  });
  await home.run("import");
  const imported = home.read(MANIFEST);
  const emptied = "installers: [claude, codex]\nclaude: { settings: { permissions: { allow: [Read] } } }\n";
  for (const manifest of [emptied, imported, emptied]) {
    home.write({ [MANIFEST]: manifest });
    await home.run("sync");
    const text = [SETTINGS, ".claude.json", ".codex/config.toml"].map(home.read).join();
    assert.deepEqual(["Bash", "hub", "pot"].map((word) => text.includes(word)), Array(3).fill(manifest === imported));
    assert.deepEqual((await home.runJson("sync")).changes, []);
  }
  assert.doesNotMatch((await home.run("status")).out, /of your own/);
  home.write(servers({ mine: { command: "new" } }));
  assert.match((await home.run("status")).out, /added server mine/);
  await home.run("uninstall --all");
  assert.deepEqual(home.json(".claude.json").mcpServers, { mine: { command: "new" } });
  assert.deepEqual(home.json(SETTINGS).permissions.allow, ["Read"]);
});

test("an env value becomes one whole variable, and no variable stands for two secrets", async (home) => {
  const first = { command: "a", env: { API_KEY: "SECRET1", DATABASE_URL: "postgres://me:SECRET7x@db/x" } };
  home.write(servers({ first }));
  assert.match((await home.run("import")).out, /first: the kit has \$\{API_KEY\}, \$\{DATABASE_URL\} /);
  const env = { API_KEY: "SECRET2", DB_PASSWORD: "$ecret99!", PASSWORD: "123456", TOKEN: "/Abc123madeup+xyz456" };
  const plain = { SSH_KEY: "/home/me/.ssh/id", MAX_TOKEN: "4096", CREDENTIALS: "$HOME/c.json" };
  home.write(servers({ first, second: { command: "b", env: { ...env, ...plain } } }));
  await home.run("import");
  await onSecondMachine(home, (b) => {
    const { first, second } = b.json(".claude.json").mcpServers;
    assert.deepEqual(first.env, { API_KEY: "${API_KEY}", DATABASE_URL: "${DATABASE_URL}" });
    assert.deepEqual(second.env, {
      API_KEY: "${SECOND_API_KEY}",
      DB_PASSWORD: "${DB_PASSWORD}",
      PASSWORD: "${PASSWORD}",
      TOKEN: "${TOKEN}",
      ...plain,
    });
  });
});

test("import and status name the kit's files that git ignores", async (home) => {
  home.write({ ".config/git/ignore": "*.local\n", ".zshrc.local": "alias a=b\n" });
  home.write({ "SKILL.md": skill("tea"), ".gitignore": "data/\n", "data/leaves": "" }, ".claude/skills/tea");
  assert.match((await home.run("import -y")).out, /git ignores skills\/tea\/data\/leaves, /);
  assert.match((await home.run("import .zshrc.local")).out, /git ignores files\/zshrc\.local, /);
  assert.match((await home.run("status")).out, /ignored by git: .*zshrc\.local, .*data\/leaves/);
});

test("CLAUDE_CONFIG_DIR hides no folder from an import", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Home.\n", ".claude-work/CLAUDE.md": "Work.\n", "moved/CLAUDE.md": "Moved.\n" });
  const moved = await home.run("import -n", { env: { CLAUDE_CONFIG_DIR: home.path("moved") } });
  assert.match(moved.out, /~\/\.claude: skipped/);
  await home.run("import", { env: { CLAUDE_CONFIG_DIR: home.path(".claude-work") } });
  assert.match(home.read(`${KIT}/instructions/claude.md`), /Home/);
  assert.match(home.read(`${KIT}/instructions/claude-work.md`), /Work/);
});

test("a setting that differs from the manifest's changes neither, and a path in this home becomes a placeholder", async (home) => {
  home.write({ [MANIFEST]: "claude: { settings: { model: opus, theme: dark } }\n" });
  const settings = JSON.stringify({ model: "haiku", theme: "light", env: { NOTES: home.path("notes") } });
  home.write({ ".claude/settings.json": settings });
  const { out } = await home.run("import");
  assert.match(out, /model = "haiku" was saved[^]*setting theme .*conflicts/);
  assert.match(home.read(MANIFEST), /model: opus[^]*theme: dark[^]*NOTES: "\{\{kitbag\.home\}\}\/notes/);
  await home.run("sync");
  assert.equal(home.read(".claude/settings.json"), settings);
});

test("a dotfile that is in the way is a conflict, and import --force gives up no local change", async (home) => {
  home.write({ [MANIFEST]: "files: { ~/.a: a, ~/.b: b }\n", [`${KIT}/a`]: "Kit.\n", [`${KIT}/b`]: "Kit.\n" });
  home.write({ ".a": "Mine.\n", ".claude/CLAUDE.md": "Text.\n" });
  assert.match((await home.run("import --force")).out, /\.a: kept your edit, though .* has another version/);
  assert.match((await home.run("sync --force --only ~/.a")).out, /replace ~\/\.a .*yours goes to a backup/);
  home.write({ ".b": "Edited.\n" });
  await home.run("import --force");
  assert.deepEqual([home.read(".a"), home.read(".b")], ["Kit.\n", "Edited.\n"]);
});

test("nothing gets a second owner", async (home) => {
  home.write({ ".claude/skills/mine/SKILL.md": skill("mine"), ".claude/settings.json": '{"theme": "dark"}' });
  await home.run("import .claude/skills/mine");
  await home.run("import .claude/settings.json");
  home.write({ [`${KIT}/files/tea/SKILL.md`]: skill("tea") });
  home.edit(MANIFEST, (text) => `${text}files:\n  ~/.claude/skills/tea: files/tea\n`);
  await home.run("sync");
  await home.run("import");
  assert.deepEqual(home.list(`${KIT}/skills`), ["mine"]);
  assert.doesNotMatch(home.read(MANIFEST), /theme/);
});

test("nothing blank takes the place of a kit or profile that is lost", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Mine.\n", ".claude-work/CLAUDE.md": "Work.\n", ".vimrc": "set nu\n" });
  await home.run("import");
  home.remove(`${KIT}/profiles/work.yaml`);
  const installed = home.snapshot();
  assert.match((await home.run("import", { code: 2 })).err, /has no profile "work"; what it installed stays/);
  assert.deepEqual(home.snapshot(), installed);
  home.remove(KIT);
  const lost = home.snapshot();
  for (const line of ["import", "import .vimrc", "init"]) await home.run(line, { code: 2 });
  assert.deepEqual(home.snapshot(), lost);
  await home.run("uninstall --all");
  await home.run("import");
  assert.match(home.read(`${KIT}/instructions/claude.md`), /Mine/);
});

test("a server that the manifest has already is taken over, and follows it", async (home) => {
  const mcpServers = { docs: { type: "stdio", command: "docs", args: ["one"], env: {} } };
  home.write({ ".claude.json": JSON.stringify({ mcpServers }) });
  for (const line of ["import", "uninstall --all", "import"]) await home.run(line);
  home.edit(`${KIT}/profiles/default.yaml`, (text) => text.replace("one", "two"));
  await home.run("sync");
  assert.deepEqual(home.json(".claude.json").mcpServers.docs.args, ["two"]);
  await home.run("uninstall --all");
  assert.deepEqual(home.json(".claude.json").mcpServers.docs.args, ["two"]);
});

test("an imported profile can extend another, and its own instructions and files stay its own", async (home) => {
  const own = (text) => ({ "CLAUDE.md": text, "hooks/a.sh": `echo ${text}`, "rules/style.md": `Style ${text}` });
  home.write({ ...own("Mine.\n"), "skills/both/SKILL.md": skill("both") }, ".claude");
  home.write(own("Late.\n"), ".claude-late");
  await home.run("import");
  home.edit(`${KIT}/profiles/late.yaml`, (text) => `${text}extends: default\n`);
  await home.run("new profile work");
  await home.run("new skill both --profile work", { code: 6 });
  home.write({ "CLAUDE.md": "Work.\n", "hooks/a.sh": "echo Work.\n" }, ".claude-work");
  await home.run("import");
  const check = (each) => {
    const texts = (folder) =>
      Object.keys(own("")).map((name) => each.read(`${folder}/${name}`).match(/\w+\./)[0]).join("");
    assert.deepEqual([".claude", ".claude-late", ".claude-work"].map(texts), [
      "Mine.Mine.Mine.",
      "Late.Late.Late.",
      "Work.Work.Mine.",
    ]);
    assert.equal(each.read(".claude-late/skills/both/SKILL.md"), skill("both"));
  };
  check(home);
  await onSecondMachine(home, check);
});
