import { parse } from "smol-toml";
import { assert, skill, test } from "../support/home.ts";

const MANIFEST = `installers: [claude, codex]
mcp:
  tea: {command: tea-mcp, args: [--port, 80], env: {TEA_TOKEN: "\${TEA_TOKEN}", COLOUR: green}}
  web:
    url: https://mcp.example.invalid
    headers: {Authorization: "Bearer \${TEA_TOKEN}", X-Team: "\${TEAM}", X-App: kitbag}
`;
const FOR_CLAUDE = {
  tea: { command: "tea-mcp", args: ["--port", "80"], env: { TEA_TOKEN: "${TEA_TOKEN}", COLOUR: "green" } },
  web: {
    type: "http",
    url: "https://mcp.example.invalid",
    headers: { Authorization: "Bearer ${TEA_TOKEN}", "X-Team": "${TEAM}", "X-App": "kitbag" },
  },
};
const FOR_CODEX = {
  tea: { command: "tea-mcp", args: ["--port", "80"], env: { COLOUR: "green" }, env_vars: ["TEA_TOKEN"] },
  web: {
    url: "https://mcp.example.invalid",
    bearer_token_env_var: "TEA_TOKEN",
    http_headers: { "X-App": "kitbag" },
    env_http_headers: { "X-Team": "TEAM" },
  },
};
const env = { TEA_TOKEN: "made-up-value", TEAM: "made-up-value" };
const codexServers = (home, path = ".codex/config.toml") => structuredClone(parse(home.read(path)).mcp_servers);
const manifest = (home, text) => home.write({ "kit/profiles/default.yaml": text });

test("a server reaches each agent in its own syntax, at both scopes, and no variable is expanded", async (home) => {
  manifest(home, MANIFEST);
  await home.commit("project");
  const user = await home.run("install --kit kit", { env });
  await home.run("install -p --kit ../kit", { env, cwd: "project" });
  assert.deepEqual(home.json(".claude.json"), { mcpServers: FOR_CLAUDE });
  assert.deepEqual(home.json("project/.mcp.json"), { mcpServers: FOR_CLAUDE });
  assert.deepEqual(codexServers(home), FOR_CODEX);
  assert.deepEqual(codexServers(home, "project/.codex/config.toml"), FOR_CODEX);
  assert.equal(home.mode(".claude.json"), 0o600);
  assert.doesNotMatch(user.text, /cannot say/);
  assert.doesNotMatch(user.text + JSON.stringify(home.snapshot({ all: true })), /k3Jq9xW2mP7v/);
});

test("the plan says what an agent cannot say", async (home) => {
  manifest(
    home,
    `mcp:
  a: {command: x, args: ["\${DIR}"], env: {KEY: "\${OTHER}"}}
  b: {url: "https://example.invalid", type: sse, headers: {X: "v \${V}"}}`,
  );
  const { out } = await home.run("install codex --kit kit --dry-run");
  assert.match(out, /server a: Codex cannot say \$\{DIR\}, KEY=\$\{OTHER\}/);
  assert.match(out, /server b: Codex cannot say the header X: v \$\{V\}, type: sse/);
});

test("agents, name and extra give one agent its own entry", async (home) => {
  manifest(
    home,
    `installers: [claude, codex]
mcp:
  a: {command: x, agents: claude-code}
  a-codex: {name: a, command: y, agents: codex, extra: {codex: {startup_timeout_sec: 30}}}`,
  );
  await home.run("install --kit kit");
  assert.deepEqual(home.json(".claude.json").mcpServers, { a: { command: "x" } });
  assert.deepEqual(codexServers(home), { a: { command: "y", startup_timeout_sec: 30 } });
});

test("Codex's TOML keeps its bytes, and a name that is taken is a conflict, never a second table", async (home) => {
  const own = '# mine\n[mcp_servers.kettle]\ncommand = "k" # boils\nwait = 30\nodd_key = true\n';
  home.write({ ".codex/config.toml": own });
  manifest(home, "mcp:\n  teapot: {command: t}\n");
  await home.run("install codex --kit kit");
  const installed = home.read(".codex/config.toml");
  assert.ok(installed.startsWith(own));
  manifest(home, "mcp:\n  teapot: {command: t}\n  kettle: {command: other}\n");
  assert.match((await home.run("sync")).out, /kept your edit to mcp_servers.kettle, though .* has another version/);
  assert.equal(home.read(".codex/config.toml"), installed);
  // Codex may strip the comments, and the entry is still ours.
  const strip = (text) => text.replace(/ *#.*/g, "");
  home.edit(".codex/config.toml", strip);
  manifest(home, "mcp: {}");
  await home.run("sync");
  assert.equal(home.read(".codex/config.toml"), strip(own));
});

test("Claude may rewrite .claude.json, and its keys and the user's servers stay", async (home) => {
  home.write({ ".claude.json": '{"numStartups":1,"mcpServers":{"own":{"command":"o"}}}' });
  manifest(home, MANIFEST);
  await home.run("install claude --kit kit");
  home.edit(".claude.json", (text) => JSON.stringify({ ...JSON.parse(text), numStartups: 2 }, null, 2));
  assert.deepEqual(await home.runJson("sync"), { ok: true, changes: [], notices: [] });
  await home.run("uninstall claude -y");
  assert.deepEqual(home.json(".claude.json"), { numStartups: 2, mcpServers: { own: { command: "o" } } });
});

test("a moved Claude folder has its own .claude.json, and a change waits when unattended", async (home) => {
  manifest(home, "mcp: {a: {command: old}}");
  await home.run("install claude --kit kit", { env: { CLAUDE_CONFIG_DIR: home.path("moved") } });
  manifest(home, "mcp: {a: {command: new}}");
  assert.match((await home.run("sync --quiet")).out, /waits for you \(MCP server a\)/);
  assert.equal(home.json("moved/.claude.json").mcpServers.a.command, "old");
  await home.run("sync");
  assert.equal(home.json("moved/.claude.json").mcpServers.a.command, "new");
  assert.ok(!home.exists(".claude.json"));
});

test("a token in a manifest is refused, and not repeated", async (home) => {
  manifest(home, "mcp:\n  a:\n    command: x\n    args: [--api-key, k3Jq9xW2mP7v]\n");
  const { text } = await home.run("install codex --kit kit", { code: 3 });
  assert.match(text, /default.yaml:4: mcp.a.args.1 holds a credential.*\n.*\$\{NAME\}/);
  assert.doesNotMatch(text, /made-up-value/);
});

test("a type must agree with the rest of the entry", async (home) => {
  for (const entry of ["{type: http, command: x}", "{type: stdio, url: x}"]) {
    manifest(home, `mcp: {a: ${entry}}`);
    assert.match((await home.run("install codex --kit kit", { code: 1 })).err, /mcp.a: stdio goes with command/);
  }
});

const OFFERED = { tea: { command: "tea-mcp", args: ["--brew"] }, jam: { command: "jam-mcp" } };

for (const [shape, file] of Object.entries({ wrapped: { mcpServers: OFFERED }, bare: OFFERED })) {
  test(`a source's ${shape} .mcp.json is installed only by name, with the command shown`, async (home) => {
    await home.commit("team", { ".mcp.json": JSON.stringify(file), "skills/pie/SKILL.md": skill("pie") });
    const add = `add file://${home.path("team")} -a claude,codex`;
    assert.match((await home.run(`${add} --all`)).out, /tea, jam. --mcp NAME installs/);
    assert.ok(!home.exists(".claude.json") && !home.exists(".codex/config.toml"));
    assert.match((await home.run(`${add} --mcp tae`, { code: 1 })).err, /Did you mean "tea"/);
    assert.match((await home.run(`${add} --mcp tea`)).out, /tea-mcp[^]*--brew/);
    assert.deepEqual(home.json(".claude.json").mcpServers, { tea: OFFERED.tea });
    assert.deepEqual(codexServers(home), { tea: OFFERED.tea });
    await home.run("remove --all");
    assert.ok(!home.exists(".claude.json") && !home.exists(".codex/config.toml"));
  });
}

test("a .claude.json of megabytes is compared without a syntax tree, and edited like any other", async (home) => {
  const mine = JSON.stringify({ history: Array(4000).fill("x".repeat(80)), mcpServers: { docs: { command: "mine" } } });
  home.write({ ".claude.json": mine, "kit/profiles/default.yaml": "mcp: {docs: {command: ours}}\n" });
  await home.run("install claude --kit kit", { code: 6 });
  await home.run("install claude --kit kit --force");
  assert.deepEqual((await home.runJson("sync")).changes, []);
  assert.equal(home.json(".claude.json").mcpServers.docs.command, "ours");
  await home.run("uninstall --all");
  assert.equal(home.read(".claude.json"), mine);
});
