import { trustHash } from "../../src/agents/codex/mod.ts";
import { assert, skill, test } from "../support/home.ts";

const KIT = {
  "rules/tabs.md": "Indent with tabs.\n",
  "rules/web.md": "---\npaths: ['web/**']\n---\nUse semantic HTML.\n",
  "memories/ports.md": "---\nname: ports\ndescription: Which ports are taken\n---\n8080\n",
  "skills/ship/SKILL.md": skill("ship"),
};

async function install(home, words, options = {}) {
  home.write(KIT, "kit");
  await home.run(`install ${words} --kit ${home.path("kit")}`, options);
}

function enterProject(home, files = {}) {
  home.write({ ".git/HEAD": "ref: refs/heads/main\n", ...files }, "shop");
  home.cwd = home.path("shop");
}

async function doctor(home, words = "", options = {}) {
  const report = await home.runJson(`doctor ${words}`.trim(), options);
  for (const { remedy } of report.problems) assert.match(remedy, /\S/);
  return { ...report, of: Object.fromEntries(report.agents.map((agent) => [agent.label, agent])) };
}

const codes = ({ problems }) => problems.map(({ agent, code }) => `${agent} ${code}`);
const outcomes = (found) => Object.fromEntries(found.map(({ name, code, status }) => [name, code ?? status]));
const files = (home, { rules }) =>
  Object.fromEntries(rules.map(({ path, code, status }) => [path.slice(home.dir.length + 1), code ?? status]));
const mend = (home, { remedy }) => home.exec("sh", ["-c", /`([^`]+)`/.exec(remedy)[1]]);

test("a sound set-up of every agent fits one screen, and nothing is written", async (home) => {
  await install(home, "claude codex gemini copilot opencode pi qwen cline dsh cursor windsurf amp zed warp");
  const cache = () => home.exists(".agents/kitbag/cache") && home.snapshot({ under: ".agents/kitbag/cache" });
  const cached = cache();
  const before = home.snapshot({ all: true });
  const { out } = await home.run("doctor --expect tabs --expect web --expect ports --expect ship --expect kit");
  assert.match(out, /^No problems/m);
  assert.ok(out.split("\n").length <= 32, out);
  await home.run("budget");
  assert.deepEqual(home.snapshot({ all: true }), before);
  assert.deepEqual(cache(), cached);
});

test("detected agents and hand-made Claude profiles are covered", async (home) => {
  assert.match((await home.run("doctor")).out, /No agent was found/);
  home.write({ ".gemini/GEMINI.md": "Mine.\n", ".claude-side/CLAUDE.md": "Side.\n" });
  const { agents } = await doctor(home);
  assert.deepEqual(agents.map(({ label, installed, tier, rules }) => [label, installed, tier, rules.length]), [
    ["claude:side", false, 2, 1],
    ["gemini", false, 2, 1],
  ]);
  assert.match((await home.run("doctor -a codx", { code: 1 })).err, /Did you mean "codex"/);
});

test("a shadowed rule fails --expect only, and the remedy mends it", async (home) => {
  await install(home, "claude codex");
  home.write({ ".codex/AGENTS.override.md": "" });
  await doctor(home, "--expect tabs");
  home.write({ ".codex/AGENTS.override.md": "Mine.\n" });
  assert.deepEqual(codes(await doctor(home)), ["codex shadowed"]);
  await doctor(home, "--expect tabs -a claude");
  const { ok, expectations: [{ agents, misses }] } = await doctor(home, "--expect tabs", { code: 1 });
  assert.deepEqual([ok, agents, misses.map(({ agent }) => agent)], [false, ["claude"], ["codex"]]);
  await mend(home, misses[0]);
  await doctor(home, "--expect tabs");
});

test("--expect trusts the disk, not the records", async (home) => {
  await install(home, "codex");
  const why = async (words) => (await doctor(home, `--expect ${words}`, { code: 1 })).expectations[0].misses[0];
  assert.match((await why("tabz")).remedy, /Did you mean "tabs"/);
  assert.match((await why("tabs -a gemini")).reason, /not installed for this agent/);
  home.edit(".codex/AGENTS.md", (text) => text.replace("with tabs", "with spaces"));
  assert.match((await why("tabs")).reason, /not the source's/);
  home.remove(".agents/memories/ports.md");
  assert.match((await why("ports")).reason, /points to is gone/);
  home.remove(".agents/skills/ship");
  assert.match((await why("ship")).remedy, /kitbag sync/);
  assert.match((await why("kit")).reason, /^(?:rule|memory|skill) /);
  await home.run("disable web");
  assert.match((await why("web")).remedy, /kitbag enable web/);
  home.write({ ".agents/skills/mine/SKILL.md": skill("mine") });
  await doctor(home, "--expect mine");
});

test("Codex's project files share one limit, from the root down to the working folder", async (home) => {
  enterProject(home, { "api/AGENTS.md": "Deeper.\n" });
  await install(home, "codex -p");
  home.edit("shop/AGENTS.md", (text) => "filler\n".repeat(5000) + text);
  const report = await doctor(home, "--expect tabs", { code: 1, cwd: "shop/api" });
  assert.deepEqual(report.of.codex.rules.map(({ status }) => status), ["cut", "skipped"]);
  assert.match(report.expectations[0].misses[0].remedy, /project_doc_max_bytes/);
  home.write({ ".codex/config.toml": "project_doc_max_bytes = 65536\n" });
  await doctor(home, "--expect tabs");
  home.edit(".codex/config.toml", (text) => `${text}[projects."${home.cwd}"]\ntrust_level = "untrusted"\n`);
  assert.deepEqual(codes(await doctor(home)), ["codex untrusted"]);
});

test("imports, scoping, links and fallbacks follow each client", async (home) => {
  enterProject(home, {
    "CLAUDE.md": "See @docs/a.md and @../out.md, not `@docs/b.md`\n@../out.md\n",
    "docs/a.md": "@../CLAUDE.md\nA\n",
    "docs/b.md": "B\n",
    "AGENTS.md": "Hidden.\n",
    ".clinerules/same.md": "Project.\n",
  });
  home.write({
    "out.md": "Outside.\n",
    ".claude/rules/web.md": "---\r\npaths:\r\n  - web/**\r\n---\r\nWeb.\r\n",
    ".qwen/rules/linked.md": { link: home.path("out.md") },
    ".copilot/instructions/plain.md": "Plain.\n",
    ".cline/rules/same.md": "User.\n",
  });
  const { of } = await doctor(home);
  assert.deepEqual(files(home, of.claude), {
    ".claude/rules/web.md": "scoped",
    "shop/CLAUDE.md": "loaded",
    "shop/docs/a.md": "loaded",
    "out.md": "outside",
    "shop/AGENTS.md": "shadowed",
  });
  assert.equal(files(home, of.qwen)[".qwen/rules/linked.md"], "link");
  assert.equal(files(home, of.copilot)[".copilot/instructions/plain.md"], "suffix");
  assert.equal(files(home, of.cline)["shop/.clinerules/same.md"], "shadowed");
});

test("each client refuses its own kind of skill", async (home) => {
  home.write({
    "real.md": skill("linked"),
    "skills/linked/SKILL.md": { link: home.path(".agents/real.md") },
    "skills/bom/SKILL.md": `\uFEFF${skill("bom")}`,
    "skills/colon/SKILL.md": skill("colon", "Use when: always"),
    "skills/nameless/SKILL.md": "---\ndescription: D\n---\n",
    "skills/group/deep/SKILL.md": skill("deep"),
    "skills/manual/SKILL.md": skill("manual", "D\ndisable-model-invocation: true"),
  }, ".agents");
  const { of, problems } = await doctor(home, "-a codex,gemini,copilot");
  const fine = {
    bom: "loaded",
    colon: "loaded",
    deep: "loaded",
    linked: "loaded",
    manual: "loaded",
    nameless: "loaded",
  };
  assert.deepEqual(outcomes(of.codex.skills), { ...fine, linked: "link", bom: "bom" });
  assert.deepEqual(outcomes(of.gemini.skills), { ...fine, nameless: "no-name", deep: "nested" });
  assert.deepEqual(outcomes(of.copilot.skills), { ...fine, colon: "loose-yaml", manual: "manual" });
  assert.ok(of.codex.findings.some(({ code }) => code === "no-descriptions"));
  await mend(home, problems.find(({ code }) => code === "link"));
  await doctor(home, "-a codex --expect linked");
});

Deno.test("a hook's hash is the one that Codex 0.177.3 reports", () => {
  assert.equal(
    trustHash(undefined, { type: "command", command: "echo a", timeout: 5 }),
    "sha256:deff5284e18471d0c3c48c6b3bb8550d07b2a432c4996a175ecdf8013c0be849",
  );
  assert.equal(
    trustHash("startup", { type: "command", command: "echo b" }),
    "sha256:963010b9842a1d78c6afa6f2b9eebae57910294e49d7efa9a4a6017adbab2c62",
  );
});

test("Codex is tier 1 only while its hook is trusted as it stands, and switched on", async (home) => {
  await install(home, "codex hook");
  const state = async () => {
    const { tier, hooks: [hook] } = (await doctor(home)).of.codex;
    return `${tier} ${hook?.reason ?? hook?.status}`;
  };
  assert.equal(await state(), "2 it is not yet trusted");
  const hash = trustHash(undefined, home.json(".codex/hooks.json").hooks.SessionStart[0].hooks[0]);
  const trust = `[hooks.state."${home.path(".codex/hooks.json")}:session_start:0:0"]\ntrusted_hash = "${hash}"\n`;
  home.write({ ".codex/config.toml": `${trust}[features]\nhooks = false\n` });
  assert.match(await state(), /^2 hooks are switched off/);
  home.write({ ".codex/config.toml": trust });
  assert.equal(await state(), "1 loaded");
  home.edit(".codex/hooks.json", (text) => text.replace('"timeout": 5', '"timeout": 9'));
  assert.match(await state(), /^2 it has changed/);
});

test("a dangling shim, hooks that are off and a deleted hook are found, and list tells", async (home) => {
  await install(home, "claude hook");
  assert.equal((await doctor(home)).of.claude.tier, 1);
  assert.match((await home.run("list")).out, /session-start +claude +on the disk/);
  home.edit(".agents/kitbag/bin/kitbag", (text) => text.replace(/ root=.*/, " root='/gone for/good'"));
  assert.match((await doctor(home)).problems[0].reason, /points at \/gone for\/good/);
  home.write({
    ".claude/settings.json": JSON.stringify({ ...home.json(".claude/settings.json"), disableAllHooks: true }),
  });
  assert.deepEqual(codes(await doctor(home)), ["claude hooks-off"]);
  home.write({ ".claude/settings.json": "{}" });
  assert.deepEqual(codes(await doctor(home)), ["claude missing"]);
  assert.deepEqual((await home.runJson("list")).hooks.map(({ registered }) => registered), [false]);
});

test("every unreadable file is reported, and none stops the rest", async (home) => {
  await install(home, "claude codex gemini qwen");
  home.write({
    ".claude/settings.json": '{\n  "model": "opus",\n}',
    ".claude-typed/settings.json": '{"env": []}',
    ".codex/config.toml": "[a]\n[a]\n",
    ".gemini/settings.json": new Uint8Array([0xff, 0xfe]),
    ".qwen/rules/loop.md": { link: "loop.md" },
    ".qwen/rules/again": { link: "." },
  });
  const expected = ["claude", "claude:typed", "codex", "gemini", "qwen"].map((agent) => `${agent} unparsable`);
  const report = await doctor(home, "--expect tabs", { code: 1 });
  assert.deepEqual(codes(report), expected);
  assert.match(report.expectations[0].misses[0].reason, /Codex will not start: line 2/);
  home.write({ ".agents/kitbag/state.json": "{", ".agents/kitbag/agents.json": "[" });
  assert.deepEqual(codes(await doctor(home)).slice(2), expected);
  assert.match((await home.run("budget")).out, /warning: .*state\.json/);
});

test("a source that cannot be read fails --expect", async (home) => {
  await install(home, "codex");
  home.remove("kit");
  const { problems, expectations } = await doctor(home, "--expect tabs", { code: 1 });
  assert.equal(problems[0].code, "records");
  assert.match(expectations[0].misses[0].reason, /unknown/);
});

test("settings that override the provider, a lost server and the start-up checks show, without secrets", async (home) => {
  home.write({
    "provider.env": { text: "ANTHROPIC_BASE_URL=https://llm.example\nANTHROPIC_AUTH_TOKEN=made-up-1\n", mode: 0o600 },
    "settings.json": '{"env": {"ANTHROPIC_BASE_URL": "https://other.example"}}',
    ".claude.json":
      '{"mcpServers": {"docs": {"command": "no-such-mcp", "args": ["made-up-2"]}, "sh": {"command": "sh"}}}',
  }, ".claude-work");
  const report = await doctor(home, "-a claude:work", { env: { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" } });
  assert.deepEqual(codes(report), ["claude:work provider"]);
  assert.deepEqual(outcomes(report.agents[0].servers), { docs: "no-command", sh: "loaded" });
  assert.equal(report.checks.find(({ name }) => name === "subagent-model").status, "warn");
  assert.doesNotMatch(JSON.stringify(report), /made-up/);
});

test("a rule that is seen twice is named, with its cause", async (home) => {
  enterProject(home, { "GEMINI.md": "For Gemini.\n" });
  await install(home, "codex gemini copilot -p");
  const twice = async (label) => (await doctor(home)).of[label].findings.filter(({ code }) => code === "twice");
  assert.match((await twice("copilot"))[0].reason, /AGENTS\.md and .*GEMINI\.md.*cannot be arranged otherwise/);
  assert.deepEqual(await twice("codex"), []);
  home.write({ ".codex/AGENTS.md": "Indent with tabs.\n" });
  assert.deepEqual((await twice("codex")).map(({ level }) => level), ["problem"]);
});

test("--live compares with the client, and gives up on one that hangs", async (home) => {
  await install(home, "codex copilot");
  const env = { PATH: `${home.path("bin")}:/usr/bin:/bin`, KITBAG_LIVE_TIMEOUT: "2s" };
  const stub = (name, script) => home.write({ [`bin/${name}`]: { text: `#!/bin/sh\n${script}\n`, mode: 0o755 } });
  const live = async (words, code) =>
    (await doctor(home, `--live ${words}`, { env, code })).live.map(({ status, reason }) => reason ?? status);
  home.write({
    "codex.json": JSON.stringify([{
      content: [{ text: home.read(".codex/AGENTS.md") }, { text: "\n- ship: (file: r0)" }],
    }]),
    "copilot.json": JSON.stringify(
      home.list(".copilot/instructions").map((name) => ({ sourcePath: `.copilot/instructions/${name}` })),
    ),
  });
  stub("codex", "cat ~/codex.json");
  assert.deepEqual(await live("--expect tabs", 0), ["agrees", "copilot is not on PATH"]);
  stub("codex", "echo '[]'");
  stub("copilot", "cat ~/copilot.json");
  assert.deepEqual(await live("--expect tabs", 1), ["differs", "agrees"]);
  stub("codex", "trap '' TERM; sleep 600; :");
  stub("copilot", "echo oops");
  assert.deepEqual(await live("--expect tabs", 0), ["no answer in 2 s", "its answer is not a list"]);
});

const miss = async (home, words, options = {}) =>
  (await doctor(home, `--expect ${words}`, { code: 1, ...options })).expectations[0].misses[0];

test("prompts are measured as the hook measures them, and both scopes together", async (home) => {
  const lines = (count, letter) => `${letter.repeat(50)}\n`.repeat(count);
  home.write({ "big/prompts/session-start/10-a.md": lines(80, "茶"), "shop/.git/HEAD": "" });
  assert.match((await home.run("add ./big --rule --add-hook -a gemini", { code: 8 })).err, /12079 bytes/);
  home.write({
    "big/prompts/session-start/10-a.md": lines(40, "茶"),
    "more/prompts/session-start/20-b.md": lines(40, "水"),
  });
  await home.run("add ./big --rule --add-hook -a gemini");
  await home.run("add ../more --rule --add-hook -a gemini -p", { cwd: "shop" });
  await doctor(home, "--expect 10-a");
  assert.match((await miss(home, "10-a", { cwd: "shop" })).reason, /12080 bytes/);
});

test("--expect fails for what lies in a folder that this shell's agent does not read", async (home) => {
  home.write(KIT, "team");
  const env = { CODEX_HOME: home.path("cx") };
  await home.run("add ./team --rule -a codex", { env });
  await doctor(home, "--expect tabs", { env });
  await doctor(home, "--expect ship");
  const { reason, remedy } = await miss(home, "tabs");
  assert.match(reason, /installed in .*cx/);
  assert.doesNotMatch(remedy, /kitbag install/);
  assert.match((await home.run("doctor --expect tabs", { code: 1 })).out, /^1 unmet expectation, 1 problem\./m);
});

test("a matcher that leaves out new sessions blocks the hook", async (home) => {
  home.write({ "team/prompts/session-start/10-a.md": "First.\n" });
  await home.run("add ./team --rule --add-hook -a claude");
  const [group] = home.json(".claude/settings.json").hooks.SessionStart;
  const match = (matcher) =>
    home.write({ ".claude/settings.json": JSON.stringify({ hooks: { SessionStart: [{ ...group, matcher }] } }) });
  match("startup|resume");
  await doctor(home, "--expect 10-a");
  match("resume");
  assert.deepEqual(codes(await doctor(home, "--expect 10-a", { code: 1 })), ["claude matcher"]);
});

test("for an agent with no rule file, the remedy brings that source and no other", async (home) => {
  home.write({ ...KIT, "prompts/session-start/10-a.md": "First.\n" }, "team");
  enterProject(home);
  await home.run("add ../team --rule -a cursor");
  const { reason, remedy } = await miss(home, "10-a");
  assert.match(reason, /Cursor has no file for rules/);
  await home.run(/`kitbag ([^`]+)`/.exec(remedy)[1]);
  await doctor(home, "--expect 10-a --expect tabs -a cursor");
  assert.deepEqual(home.list("shop/.cursor/rules").filter((name) => !name.startsWith("kitbag-team")), []);
});

test("an unknown Claude profile is answered with the profiles", async (home) => {
  home.write({ ".claude-work/CLAUDE.md": "" });
  assert.match((await home.run("doctor -a claude:nope", { code: 1 })).err, /profile "nope"[^]*Valid: work\./);
});

test("a hidden CLAUDE.md is no finding while all that it says arrives", async (home) => {
  enterProject(home, { "AGENTS.md": "Ours.\n", "CLAUDE.md": "@AGENTS.md\n" });
  await install(home, "pi opencode -p");
  const hidden = async () =>
    (await doctor(home)).agents.flatMap(({ findings }) => findings).filter(({ path }) => path?.endsWith("CLAUDE.md"));
  assert.deepEqual(await hidden(), []);
  await home.run("uninstall --all -p");
  home.write({ "shop/CLAUDE.md": "@AGENTS.md\nMore.\n", ".config/opencode/opencode.json": "{}" });
  assert.match((await hidden())[0].remedy, /^Copy its text there/);

  for (const name of [".git", "AGENTS.md"]) home.remove(`shop/${name}`);
  await home.commit("shop", { "CLAUDE.md": "See @docs/style.md for more.\n" });
  await install(home, "codex pi opencode -p");
  assert.deepEqual(await hidden(), []);
});

test("the remedy for a project's double names the project, though the user has the source too", async (home) => {
  await install(home, "copilot");
  enterProject(home, { "AGENTS.md": "Ours.\n" });
  await install(home, "codex gemini copilot -p");
  const { findings } = (await doctor(home)).of.copilot;
  assert.match(findings.find(({ reason }) => reason.includes("GEMINI.md")).remedy, /unlink kit -p -a AGENT/);
});

const WITH_ENTRIES = "sources: [{from: ., rule: true}]\nhooks: [session-start]\nmcp: {docs: {command: sh}}\n";

test("a variable that names the default folder still hides what lies outside it", async (home) => {
  home.write({ "kit/profiles/default.yaml": WITH_ENTRIES });
  await install(home, "claude copilot");
  assert.deepEqual(codes(await doctor(home, "--expect ship")), []);
  const env = { CLAUDE_CONFIG_DIR: home.path(".claude"), COPILOT_HOME: home.path(".copilot") };
  const report = await doctor(home, "--expect ship", { env, code: 1 });
  assert.deepEqual(codes(report), ["claude moved", "copilot moved"]);
  assert.match(report.problems[0].remedy, /unset CLAUDE_CONFIG_DIR/);
});

test("a hook in settings that the agent rejects is mended there, not by a sync", async (home) => {
  home.write({ "kit/profiles/default.yaml": WITH_ENTRIES, "kit/prompts/session-start/hello.md": "Hello.\n" });
  home.write({ ".claude/settings.json": '{"model": 3}' });
  await install(home, "claude");
  const { problems, expectations } = await doctor(home, "--expect hello", { code: 1 });
  const remedies = [...problems, ...expectations[0].misses].map(({ remedy }) =>
    /^Mend it: .*settings\.json/.test(remedy)
  );
  assert.deepEqual(remedies, [true, true, true]);
});
