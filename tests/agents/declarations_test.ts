// Each agent's own forms, and the agents that a user declares.
import { parse } from "smol-toml";
import { parseYaml } from "../../src/formats/yaml.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";

const SERVER = 'mcp: { tea: { command: tea-mcp, args: [--hot], env: { KEY: "${TEA_KEY}" } } }\n';
const RULES = { "profiles/default.yaml": "sources: [{ from: ., rule: true }]\n", "rules/tea.md": "Warm the pot.\n" };
const manifest = (home, text) => home.write({ "kit/profiles/default.yaml": text });
const declare = (home, agents) =>
  home.write({ ".agents/kitbag/agents.json": JSON.stringify({ version: 1, agents }, null, 2) });

test("a variable is written in each agent's own form, and named where there is none", async (home) => {
  manifest(home, SERVER);
  const { out } = await home.run(
    "install gemini copilot opencode pi qwen cline cursor windsurf amp zed warp kiro antigravity --kit kit",
    {
      env: { TEA_KEY: "made-up-value" },
    },
  );
  for (
    const [path, key, KEY] of [
      [".gemini/settings.json", "mcpServers", "${TEA_KEY}"],
      [".copilot/mcp-config.json", "mcpServers", "${TEA_KEY}"],
      [".pi/agent/mcp.json", "mcpServers", "${TEA_KEY}"],
      [".qwen/settings.json", "mcpServers", "${TEA_KEY}"],
      [".cursor/mcp.json", "mcpServers", "${env:TEA_KEY}"],
      [".cline/data/settings/cline_mcp_settings.json", "mcpServers", "${TEA_KEY}"],
      [".config/devin/mcp_config.json", "mcpServers", "${env:TEA_KEY}"],
      [".kiro/settings/mcp.json", "mcpServers", "${TEA_KEY}"],
      [".gemini/config/mcp_config.json", "mcpServers", "${TEA_KEY}"],
      [".config/amp/settings.json", "amp.mcpServers", "${TEA_KEY}"],
      [".config/zed/settings.json", "context_servers", "${TEA_KEY}"],
      [".warp/.mcp.json", "mcpServers", "${TEA_KEY}"],
    ]
  ) assert.deepEqual(home.json(path), { [key]: { tea: { command: "tea-mcp", args: ["--hot"], env: { KEY } } } }, path);
  assert.deepEqual(home.json(".config/opencode/opencode.json").mcp.tea, {
    type: "local",
    command: ["tea-mcp", "--hot"],
    environment: { KEY: "{env:TEA_KEY}" },
  });
  const unable = [...out.matchAll(/tea: (.*) cannot say \$\{TEA_KEY\}/g)].map(([, name]) => name);
  assert.deepEqual(unable.sort(), ["Antigravity CLI", "Cline", "Zed"]);
});

test("an SSE server gets each agent's own key, and a default is named where it is lost", async (home) => {
  manifest(home, 'mcp: { old: { type: sse, url: "https://${HOST:-a.invalid}/sse" } }');
  const { out } = await home.run("install gemini copilot pi --kit kit");
  assert.deepEqual(home.json(".gemini/settings.json").mcpServers.old, { url: "https://${HOST}/sse" });
  assert.deepEqual(home.json(".copilot/mcp-config.json").mcpServers.old, {
    type: "sse",
    url: "https://${HOST:-a.invalid}/sse",
  });
  assert.match(out, /Gemini CLI cannot say \$\{HOST:-a.invalid\}/);
  assert.match(out, /Pi cannot say type: sse/);
});

test("Claude and Copilot share a project's .mcp.json, and Cline's lack of one is named", async (home) => {
  manifest(home, SERVER);
  await home.commit("shop");
  const { out } = await home.run("install claude copilot cline -p --kit ../kit", { cwd: "shop" });
  assert.match(out, /Cline has no MCP file at this scope; skipped tea/);
  await home.run("uninstall claude -p -y", { cwd: "shop" });
  assert.deepEqual(Object.keys(home.json("shop/.mcp.json").mcpServers), ["tea"]);
});

test("a command cannot run a shell in translation, and what an agent lacks is listed", async (home) => {
  home.write({
    "commands/pour.md": "Pour $ARGUMENTS, not !{date} or @{file}.\n",
    "agents/taster.md": "---\nname: taster\ndescription: Tastes.\ntools: Read\nmodel: opus\n---\nSlurp.\n",
  }, "kit");
  const { out } = await home.run("install gemini zed --kit kit");
  assert.equal(parse(home.read(".gemini/commands/pour.toml")).prompt, "Pour {{args}}, not ! {date} or @ {file}.\n");
  assert.equal(home.read(".gemini/agents/taster.md"), "---\nname: taster\ndescription: Tastes.\n---\nSlurp.\n");
  assert.match(out, /lost limits +taster runs in Gemini CLI without its tool limits .*taster\.md:4/);
  assert.match(out, /Zed has no subagents here; skipped 1 subagent: taster/);
  assert.match(out, /Zed has no commands here; skipped 1 command: pour/);
});

const PATCH = ".dsh/cordis.patch.yml";
const rows = (home) => parseYaml(home.read(PATCH), PATCH, 1).flatMap(({ insert }) => insert);

test("dsh gets a row for each server, and its hook only where the bridge is installed", async (home) => {
  manifest(home, "hooks: [session-start]\nmcp: { tea: { command: tea-mcp }, web: { url: https://a.invalid } }");
  home.write({ [PATCH]: "- insert:\n    - id: mine\n" });
  await home.run("install dsh --kit kit");
  assert.deepEqual(rows(home)[2].config, { serverName: "web", transport: "streamable-http", url: "https://a.invalid" });
  assert.deepEqual(rows(home).map(({ id }) => id), ["mine", "kitbag-mcp-tea", "kitbag-mcp-web", "kitbag-mcp-kitbag"]);
  assert.deepEqual(rows(home)[1].config, { serverName: "tea", transport: "stdio", command: "tea-mcp", args: [] });

  home.write({ ".dsh/node_modules/@deepseek-ai/dsh-hooks-claude-code/package.json": "{}" });
  await home.run("sync");
  assert.deepEqual(rows(home).map(({ id }) => id), ["mine", "kitbag-mcp-tea", "kitbag-mcp-web", "kitbag-hooks"]);
  const [{ hooks: [hook] }] = home.json(rows(home)[3].config.configPath).hooks.SessionStart;
  assert.match(hook.command, /hook session-start --agent dsh$/);
});

test("dsh's file is never left empty, and one that rows cannot follow is refused", async (home) => {
  manifest(home, SERVER);
  await home.run("install dsh --kit kit");
  await home.run("uninstall dsh -y");
  assert.ok(!home.exists(PATCH));
  home.write({ [PATCH]: "[]\n" });
  assert.match((await home.run("install dsh --kit kit", { code: 4 })).err, /cordis.patch.yml.*\n.*delete it/);
  assert.equal(home.read(PATCH), "[]\n");
});

test("the agents.json of the docs adds an agent", async (home) => {
  const [, example] = /```json\n([^]*?)```/.exec(Deno.readTextFileSync(`${ROOT}/docs/agents.md`));
  home.write({ ".agents/kitbag/agents.json": example });
  home.write({ ...RULES, "skills/oolong/SKILL.md": skill("oolong") }, "kit");
  home.edit("kit/profiles/default.yaml", (text) => `${text}${SERVER}hooks: [session-start]\n`);
  const before = home.snapshot();
  await home.run("install acme --kit kit", { env: { ACME_HOME: "~/moved" } });
  assert.match(home.read("moved/RULES.md"), /Warm the pot/);
  assert.ok(home.exists(".agents/skills/oolong/SKILL.md"));
  const { servers, hooks } = home.json("moved/config.json");
  assert.equal(servers.tea.env.KEY, "$TEA_KEY");
  assert.match(hooks.start[0].command, /hook session-start --agent acme$/);
  await home.run("uninstall acme -y");
  assert.deepEqual(home.snapshot(), before);
});

test("a declaration with a built-in id replaces ours", async (home) => {
  home.write(RULES, "kit");
  const user = { rules: [{ folder: "{home}/rules", suffix: ".mdc", scoping: "cursor" }] };
  declare(home, [{ id: "cursor", name: "Cursor", home: { default: "~/.cursor" }, user }]);
  await home.run("install cursor --kit kit");
  assert.match(home.read(".cursor/rules/kitbag-kit.mdc"), /^---\nalwaysApply: true\n---\n[^]*Warm the pot/);
});

test("a mistake in agents.json is named with its line", async (home) => {
  const acme = { id: "acme", name: "Acme", home: { default: "~/.acme" } };
  for (
    const [agent, message] of [
      [{ ...acme, user: { rule: [] } }, /agents.json:11: [^]*"rules"/],
      [{ ...acme, user: { rules: [{}] } }, /agents.json:12: .*either file or folder/],
      [{ ...acme, id: "wezterm" }, /agents.json:\d+: .*that id is taken/],
    ]
  ) {
    declare(home, [agent]);
    assert.match((await home.run("install codex", { code: 1 })).err, message);
  }
});

/** Leaves the home as the release that had a built-in Windsurf wrote it. */
function dropWindsurf(home) {
  home.remove(".agents/kitbag/agents.json");
  home.edit(".agents/kitbag/state.json", (text) => JSON.stringify({ ...JSON.parse(text), version: 1 }));
}

test("an install for Windsurf moves to Devin's places at the next sync, and its id still works", async (home) => {
  // The declaration of the first release.
  declare(home, [{
    id: "windsurf",
    name: "Windsurf",
    home: { default: "~/.codeium/windsurf" },
    user: {
      rules: [{ file: "{home}/memories/global_rules.md" }],
      skills: ["~/.agents/skills"],
      hook: { file: "{home}/hooks.json", format: "json", key: ["hooks", "pre_user_prompt"] },
    },
  }]);
  home.write({ ...RULES, "profiles/default.yaml": `${RULES["profiles/default.yaml"]}hooks: [session-start]\n` }, "kit");
  home.write({ ".codeium/windsurf/memories/global_rules.md": "Mine.\n", "more/skills/tea/SKILL.md": skill("tea") });
  const before = home.snapshot();
  await home.run("install windsurf --kit kit");
  await home.run("add ./more -a windsurf");
  assert.match(home.read(".codeium/windsurf/hooks.json"), /--agent windsurf/);
  dropWindsurf(home);

  await home.run("sync");
  assert.deepEqual(Object.values(home.snapshot({ under: ".codeium" })).filter((text) => /kitbag/.test(text)), []);
  assert.match(home.read(".config/devin/AGENTS.md"), /Warm the pot/);
  assert.match(home.json(".config/devin/config.json").hooks.SessionStart[0].hooks[0].command, /--agent devin$/);
  assert.match((await home.run("doctor -a windsurf --strict")).out, /^devin +should load .*hook should run.*1 skill/m);
  await home.run("unlink ./more -a windsurf");
  await home.run("uninstall windsurf -y");
  assert.deepEqual(home.snapshot(), before);
});

test("dsh's own scripts are left as they are, and a variable that moves ~/.agents is noticed", async (home) => {
  const own = "- insert:\n    - { id: own, config: { serverName: a.b, token: !!js process.env.TOKEN } }\n";
  home.write({ ".dsh/cordis.patch.yml": own, "kit/skills/tea/SKILL.md": skill("tea") });
  manifest(home, `${SERVER}sources: [.]\n`);
  await home.run("install dsh --kit kit");
  assert.ok(home.read(".dsh/cordis.patch.yml").startsWith(own));
  assert.match(home.read(".dsh/cordis.patch.yml"), /KEY: !!js .*process\.env\["TEA_KEY"\]/);
  home.edit(
    ".dsh/cordis.patch.yml",
    (text) => text.replace("insert:\n    - { id: own", "insert:\n    - { id:\u00A0own"),
  );
  assert.match((await home.run("sync", { code: 4 })).err, /Type the spaces on that line again/);
  home.edit(".dsh/cordis.patch.yml", (text) => text.replace("\u00A0", " "));
  const { out } = await home.run("doctor -a dsh", { env: { DSH_AGENTS_HOME: home.path("other") } });
  assert.match(out, /problem: .*server a\.b will not load: dsh takes no such name/);
  assert.match(out, /problem: .*skill tea will not load: .*DSH_AGENTS_HOME is set/);
});

test("Warp sees a skill twice only where the two copies differ", async (home) => {
  home.write({ "kit/profiles/default.yaml": "sources: [.]\n", "kit/skills/tea/SKILL.md": skill("tea") });
  await home.run("install claude warp --kit kit");
  assert.doesNotMatch((await home.run("doctor -a warp")).out, /twice/);
  home.write({ ".factory/skills/tea/SKILL.md": skill("tea", "Another.") });
  assert.match((await home.run("doctor -a warp")).out, /twice.*\.factory/);
});

test("Cursor reads CLAUDE.md, so doctor counts it", async (home) => {
  await home.commit("shop", { "CLAUDE.md": "Mine.\n" });
  const { agents: [{ rules }] } = await home.runJson("doctor -a cursor", { cwd: home.path("shop") });
  assert.deepEqual(rules.map(({ path, status }) => [path, status]), [[home.path("shop/CLAUDE.md"), "loaded"]]);
});

test("no WezTerm config is made where it would hide the system's", async (home) => {
  home.write({ "etc/wezterm/wezterm.lua": "return {}\n" });
  const { out } = await home.run("install wezterm", { env: { XDG_CONFIG_DIRS: `/nowhere:${home.path("etc")}` } });
  assert.match(out, /is the whole system's/);
  assert.deepEqual(home.list(".config/wezterm"), ["kitbag-theme.lua"]);
});

test("a lock that names Windsurf stays as it is, and gives Devin its files", async (home) => {
  const project = { rules: [{ folder: ".windsurf/rules" }] };
  declare(home, [{ id: "windsurf", name: "Windsurf", home: { default: "~/.codeium/windsurf" }, project }]);
  await home.commit("shop", { "team/rules/tea.md": "Warm the pot.\n" });
  home.cwd = home.path("shop");
  await home.run("add ./team --rule -p -a windsurf --share");
  const lock = home.read("shop/.agents/kitbag.lock");
  dropWindsurf(home);
  await home.run("sync");
  await home.run("sync --check");
  assert.equal(home.read("shop/.agents/kitbag.lock"), lock);
  assert.match(home.read("shop/.devin/rules/kitbag-team.md"), /Warm the pot/);
});

test("a rule is measured in the unit that its agent counts", async (home) => {
  const agent = (id, quirks) => ({
    id,
    name: id,
    home: { default: `~/.${id}` },
    user: { rules: [{ folder: "{home}/rules", limit: 200 }], skills: [] },
    project: { rules: [], skills: [] },
    quirks,
  });
  home.write({
    ".agents/kitbag/agents.json": JSON.stringify({
      version: 1,
      agents: [agent("a"), agent("b", { limitUnit: "characters" })],
    }),
    "kit/profiles/default.yaml": "sources: [{ from: ., rule: true }]\n",
    "kit/rules/tea.md": "茶".repeat(100),
  });
  assert.match((await home.run("install a --kit kit", { code: 8 })).err, /200 bytes/);
  await home.run("install b --kit kit");
});
