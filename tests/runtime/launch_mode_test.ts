// Model names, loadouts and secrets.
import { assert, skill, test } from "../support/home.ts";
import { launch, recordKit } from "../support/stub_claude.ts";

const mode = (keys) => `---\n${keys}\n---\nText.`;

test("a short model name means what it means to plain claude", async (home) => {
  recordKit(home, {
    "profiles/work.yaml": "{}",
    "modes/wide.md": mode("driver: Sonnet[1m]"),
    "modes/both.md": mode("driver: opusplan"),
  });
  const model = async (line, env) => (await launch(home, line, { env })).flag("--model");
  assert.equal(await model("--mode wide"), "claude-sonnet-5-6[1m]");
  assert.equal(await model("--mode both"), "opusplan");
  assert.equal(await model("--mode wide", { ANTHROPIC_DEFAULT_SONNET_MODEL: "gate-1" }), "gate-1[1m]");
  const cloud = await launch(home, "--mode deep-work", { env: { CLAUDE_CODE_USE_BEDROCK: "1" } });
  assert.deepEqual([cloud.flag("--model"), cloud.env.ANTHROPIC_DEFAULT_OPUS_MODEL], ["sonnet", undefined]);
  home.write({ ".claude-work/settings.json": '{"env":{"ANTHROPIC_DEFAULT_SONNET_MODEL":"eu.sonnet-1"}}' });
  const pinned = await launch(home, "work --mode deep-work", { env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "eu.opus-1" } });
  assert.deepEqual([pinned.flag("--model"), pinned.env.ANTHROPIC_DEFAULT_OPUS_MODEL, pinned.err], [
    "eu.sonnet-1",
    "eu.opus-1",
    "",
  ]);
});

test("a login in another folder counts as the profile's", async (home) => {
  home.write({
    ".claude-far/provider.env": {
      text: "ANTHROPIC_BASE_URL=https://llm.example\nANTHROPIC_API_KEY=made-up\n",
      mode: 0o600,
    },
    "logins/.credentials.json": '{"claudeAiOauth":{}}',
  });
  await launch(home, "far");
  const env = { CLAUDE_SECURESTORAGE_CONFIG_DIR: home.path("logins") };
  assert.equal((await launch(home, "far", { env })).env.CLAUDE_SECURESTORAGE_CONFIG_DIR, undefined);
  home.write({ ".claude-far/settings.json": JSON.stringify({ env }) });
  assert.match((await launch(home, "far", { code: 3 })).err, /logins\/\.credentials\.json/);
});

test("secrets reach the environment alone, and a dry run runs none", async (home) => {
  const command = (value) => `[sh, -c, 'touch ~/ran; printf "%s-%s" ${value} 1']`;
  recordKit(home, {
    "profiles/work.yaml": `secrets: { DOCS: ${command("docs")}, ANTHROPIC_API_KEY: ${command("key")} }`,
    "profiles/fails.yaml": "secrets: { DOCS: [sh, -c, 'echo half; exit 4'] }",
    "profiles/routes.yaml": "secrets: { ANTHROPIC_BASE_URL: [echo, 'https://llm.example'] }",
  });
  assert.match((await launch(home, "work -n")).out, /export DOCS='\*\*\*' # from secrets\.DOCS/);
  await launch(home, "work -- --version");
  assert.ok(!home.exists("ran"));
  const { env } = await launch(home, "work", { env: { ANTHROPIC_BASE_URL: "https://other.example" } });
  assert.deepEqual([env.DOCS, env.ANTHROPIC_API_KEY, env.ANTHROPIC_BASE_URL], ["docs-1", "key-1", undefined]);
  assert.equal((await home.exec("grep", ["-rl", "docs-1", "."])).out, "./seen.env\n");
  assert.equal((await launch(home, "default", { env })).env.DOCS, undefined);
  const failed = await launch(home, "fails", { code: 3 });
  assert.match(failed.err, /secrets\.DOCS: "sh" exited with 4/);
  assert.doesNotMatch(failed.text, /half/);
  await launch(home, "routes", { code: 3 });
});

test("a loadout is joined with the user's own --settings, and touches no file", async (home) => {
  recordKit(home, {
    "profiles/default.yaml": "{}",
    "modes/lean.md": mode("skills: [keep, gone]\nmcp: docs\nplugins: []"),
  });
  home.write({
    ".claude/skills/keep/SKILL.md": skill("keep"),
    ".claude/skills/drop/SKILL.md": skill("drop"),
    ".claude/commands/git/ship.md": "Ship.",
    ".claude/settings.json": '{"enabledPlugins":{"demo@mine":true}}',
    ".claude.json": '{"mcpServers":{"docs":{},"db":{}}}',
    "shop/.claude/skills/local/SKILL.md": skill("local"),
    "secret.json": '{"env":{"A":"b"}}',
  });
  const { flag, err } = await launch(home, [
    "--mode",
    "lean",
    "--settings",
    '{"model":"m","skillOverrides":{"x":"off"}}',
  ], { cwd: "shop" });
  assert.deepEqual(JSON.parse(flag("--settings")), {
    model: "m",
    skillOverrides: { drop: "off", local: "off", "git:ship": "user-invocable-only", x: "off" },
    enabledPlugins: { "demo@mine": false },
    allowedMcpServers: [{ serverName: "docs" }],
    deniedMcpServers: [{ serverName: "db" }],
  });
  assert.match(err, /lean\.md: skills: there is no "gone" here/);
  assert.equal(home.read(".claude/settings.json"), '{"enabledPlugins":{"demo@mine":true}}');
  assert.match((await launch(home, "--mode lean --settings secret.json", { code: 1 })).err, /env would be copied/);
});

test("budget shows what a mode saves, and when Claude last used each skill", async (home) => {
  home.write(
    { "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b"), "modes/lean.md": mode("skills: a") },
    "kit",
  );
  home.write({ ".claude.json": JSON.stringify({ skillUsage: { a: { lastUsedAt: Date.UTC(2026, 4, 6) } } }) });
  await home.run("install claude codex --kit kit");
  const [whole, lean] = [(await home.runJson("budget")).agents, (await home.runJson("budget --mode lean")).agents];
  assert.deepEqual(
    lean.map(({ saved, bytes }) => [saved.skills, saved.bytes > 0, saved.bytes + bytes]),
    whole.map(({ bytes }) => [1, true, bytes]),
  );
  assert.match((await home.run("budget -a claude")).out, /never +b\n.*2026-05-06 +a\n/);
  assert.match((await home.run("budget --mode lean")).out, /lean saves \d+ bytes/);
  await home.run("budget --mode laen", { code: 1 });
});
