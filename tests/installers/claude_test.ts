import { assert, skill, test } from "../support/home.ts";
import { inNpxCache } from "../support/npx_cache.ts";

const CONTENT = {
  "rules/b.md": "Rule B.\n",
  "rules/a.md": "Rule A.\n",
  "rules/ts.md": "---\npaths: ['**/*.ts']\n---\nTyped.\n",
  "skills/tea/SKILL.md": "---\nname: tea\ndescription: Tea.\nallowed-tools: Bash\n---\n${CLAUDE_SKILL_DIR}/x\n",
  "agents/helper.md": "---\nname: helper\ndescription: Helps: a lot\n---\nHelp.\n",
  "commands/git/ship.md": "Ship $ARGUMENTS\n",
};
const WORK = `
sources: [{from: ., rule: true}]
vault: ~/notes
wezterm: {theme: dark}
statusline: {segments: [mode, model], ascii: true}
claude:
  settings: {model: sonnet, permissions: {allow: ["Bash(git status)", "Read"]}}
  provider: {ANTHROPIC_BASE_URL: "https://llm.invalid", API_TIMEOUT_MS: 3000}
`;

test("a named profile gets its own folder, with rules, skills, subagents, commands and provider", async (home) => {
  home.write({ ...CONTENT, "profiles/work.yaml": WORK }, "kit");
  const { out } = await home.run("install claude-code --profile work --kit kit", {
    env: { CLAUDE_CONFIG_DIR: home.path("own") },
  });
  assert.match(out, /export PATH=\S+\/\.agents\/kitbag\/bin:"\$PATH"/);
  assert.deepEqual(home.list("."), [".agents", ".claude-work", "kit"]);
  assert.deepEqual(home.list(".claude-work/rules"), ["kitbag-kit--ts.md", "kitbag-kit.md", "kitbag-vault.md"]);
  assert.match(home.read(".claude-work/rules/kitbag-kit.md"), /^Rule A\.\n\nRule B\.\n/);
  assert.match(home.read(".claude-work/rules/kitbag-kit--ts.md"), /^---\npaths:\n {2}- '\*\*\/\*\.ts'\n---\n\nTyped/);
  assert.equal(home.read(".claude-work/skills/tea/SKILL.md"), CONTENT["skills/tea/SKILL.md"]);
  assert.match(home.read(".claude-work/agents/helper.md"), /description: 'Helps: a lot'/);
  assert.equal(home.read(".claude-work/commands/git/ship.md"), "Ship $ARGUMENTS\n");
  assert.match(home.read(".claude-work/provider.env"), /^API_TIMEOUT_MS=3000$/m);
  assert.equal(home.mode(".claude-work/provider.env"), 0o600);
  assert.equal(home.read(".claude-work/wezterm-theme"), "dark\n");
  await home.run("uninstall claude --profile work -y");
  assert.deepEqual(home.list("."), [".agents", "kit"]);
});

test("settings are owned entry by entry, and a model that the user chose stays", async (home) => {
  const mine = '\uFEFF{\r\n    "model": "opus",\r\n    "futureKey": 1,\r\n    "permissions": {"allow": ["Read"]}\r\n}';
  home.write({ "kit/profiles/work.yaml": WORK, ".claude-work/settings.json": mine });
  const settings = () => JSON.parse(home.read(".claude-work/settings.json").slice(1));
  await home.run("install claude --profile work --kit kit");
  assert.deepEqual(settings(), { model: "opus", futureKey: 1, permissions: { allow: ["Read", "Bash(git status)"] } });
  home.edit("kit/profiles/work.yaml", (text) => text.replace('"Bash(git status)", "Read"', '"Edit"'));
  assert.match((await home.run("sync --quiet")).out, /waiting: .*permissions\.allow/);
  await home.run("sync");
  assert.deepEqual(settings().permissions.allow, ["Edit"], "what the kit had too goes when the kit drops it");
  await home.run("uninstall --all");
  assert.equal(home.read(".claude-work/settings.json"), mine.replace('"Read"', ""));
});

test("undo takes our entries out of settings that Claude has since rewritten", async (home) => {
  home.write({ "kit/profiles/work.yaml": WORK, ".claude-work/settings.json": '{"a":1}' });
  await home.run("install claude --profile work --kit kit");
  home.edit(".claude-work/settings.json", (text) => JSON.stringify({ added: true, ...JSON.parse(text) }, null, 2));
  await home.run("undo");
  assert.deepEqual(home.json(".claude-work/settings.json"), { added: true, a: 1 });
});

test("settings that Claude would ignore are refused with their line", async (home) => {
  home.write({ "kit/profiles/work.yaml": WORK, ".claude-work/settings.json": '{\n// note\n"a": 1}' });
  assert.match((await home.run("install claude --profile work --kit kit", { code: 4 })).err, /settings\.json:2/);
});

test("the user's statusline is a conflict, and comes back after --force", async (home) => {
  const mine = '{ "statusLine": {"type":"command", "command":"mine"} }\n';
  home.write({ "kit/profiles/work.yaml": WORK, ".claude-work/settings.json": mine });
  const env = { KITBAG_HOME: home.path("it's here") };
  await home.run("install statusline --profile work --kit kit", { code: 6, env });
  await home.run("install statusline --profile work --kit kit --force", { env });
  const { command } = home.json(".claude-work/settings.json").statusLine;
  const line = await home.exec("sh", ["-c", command], {
    stdin: "{}",
    env: { CLAUDE_PROFILE: "work", CLAUDE_MODE: "quick" },
  });
  assert.match(line.out, /quick/);
  await home.run("uninstall statusline --profile work -y", { env });
  assert.equal(home.read(".claude-work/settings.json"), mine);
});

test("default follows the user's CLAUDE_CONFIG_DIR, but not the launcher's", async (home) => {
  await home.run("install claude", { env: { CLAUDE_CONFIG_DIR: "~/own" } });
  assert.ok(home.exists("own/rules/kitbag-starter.md"));
  await home.run("install claude", { env: { CLAUDE_CONFIG_DIR: home.path(".claude-work"), CLAUDE_PROFILE: "work" } });
  assert.deepEqual(home.list("."), [".agents", ".claude"]);
});

test("a project gets no vault line, provider or path of this machine", async (home) => {
  home.write({ ...CONTENT, "profiles/work.yaml": WORK }, "kit");
  await home.commit("shop");
  await home.run("install claude -p --profile work --kit ~/kit", { cwd: "shop" });
  assert.deepEqual(home.list("shop/.claude"), ["agents", "commands", "rules", "settings.json", "skills"]);
  assert.doesNotMatch(
    JSON.stringify(home.snapshot({ under: "shop" })),
    new RegExp(`Brain vault|llm\\.invalid|${home.dir}`),
  );
  assert.deepEqual(home.list("."), [".agents", "kit", "shop"]);
});

test("agents that share a real file or folder get one copy that suits both", async (home) => {
  home.write(CONTENT, "kit");
  home.write({
    ".codex/AGENTS.md": "mine\n",
    ".claude/CLAUDE.md": { link: "../.codex/AGENTS.md" },
    ".claude/skills": { link: "../.agents/skills" },
    ".agents/skills/own/SKILL.md": skill("own"),
  });
  await home.run("install claude codex --kit kit");
  assert.equal(home.read(".claude/CLAUDE.md").match(/Rule A/g).length, 1);
  assert.ok(!home.exists(".claude/rules"));
  assert.match(home.read(".agents/skills/tea/SKILL.md"), /allowed-tools: Bash\n---\n\/.*skills\/tea\/x/);
});

test("a credential in a manifest is refused, and not repeated", async (home) => {
  home.write({ "kit/profiles/default.yaml": "claude:\n  provider:\n    ANTHROPIC_AUTH_TOKEN: made-up-value\n" });
  const { err } = await home.run("install claude --kit kit", { code: 3 });
  assert.match(err, /default\.yaml:3/);
  assert.doesNotMatch(err, /made-up-value/);
});

test("the shims outlive the npx cache that kitbag and Deno ran from, and old copies go", async (home) => {
  const { root, deno, args } = await inNpxCache(home);
  const copies = [];
  for (const release of [1, 2, 3]) {
    home.write({ "README.md": `Release ${release}` }, root);
    assert.equal((await home.exec(deno, [...args, "install", "claude", "statusline"])).code, 0);
    copies.push(/kitbag-\w{12}/.exec(home.read(".agents/kitbag/bin/kitbag").split("/runtime/").at(-1))[0]);
  }
  assert.deepEqual(home.list(".agents/kitbag/runtime"), [`deno-${Deno.version.deno}`, ...copies.slice(1).sort()]);
  home.remove(".npm");
  const check = await home.exec(home.path(".agents/kitbag/bin/kitbag"), ["sync", "--check"]);
  assert.equal(check.code, 0, check.text);
});

test("the statusline carries the profile's other statusLine settings, and a second command is a clear conflict", async (home) => {
  home.write({ "kit/profiles/default.yaml": "claude: { settings: { statusLine: { padding: 0 } } }\n" });
  await home.run("install claude --kit kit");
  await home.run("install statusline");
  const { command, ...options } = home.json(".claude/settings.json").statusLine;
  assert.deepEqual([options, command.endsWith(" statusline")], [{ type: "command", padding: 0 }, true]);
  assert.deepEqual((await home.runJson("sync")).changes, []);
  home.edit("kit/profiles/default.yaml", (text) => text.replace("padding: 0", "command: mine"));
  assert.match((await home.run("sync", { code: 6 })).err, /by statusline and by setting statusLine\.command/);
});

test("a statusline that was edited by hand keeps its shim until it goes too", async (home) => {
  const mine = '{"statusLine": {"type": "command", "command": "mine"}}';
  home.write({ ".claude/settings.json": mine });
  await home.run("install statusline --force");
  home.edit(".claude/settings.json", (text) => text.replace('"type"', '"padding": 2, "type"'));
  assert.match((await home.run("uninstall statusline -y")).out, /puts back what you had/);
  assert.ok(home.exists(".agents/kitbag/bin/kitbag"));
  await home.run("sync --force");
  assert.deepEqual([home.read(".claude/settings.json"), home.exists(".agents/kitbag/bin")], [mine, false]);
});

test("undoing a run that a later one built on says how to mend that", async (home) => {
  await home.run("install claude");
  await home.run("install statusline");
  assert.match((await home.run("undo 1")).out, /in line with what is still installed.*sync`/);
  await home.run("sync");
  assert.ok(home.exists(".agents/kitbag/bin/kitbag"));
});

test("a kit that holds its own target does not read kitbag's rule file as a rule", async (home) => {
  home.write({ ".claude/rules/a.md": "Rule A.\n" });
  const before = home.snapshot();
  await home.run("install claude codex --kit .claude");
  assert.deepEqual((await home.runJson("sync")).changes, []);
  await home.run("uninstall --all");
  assert.deepEqual(home.snapshot(), before);
});
