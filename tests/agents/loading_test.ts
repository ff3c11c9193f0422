// Install, import, doctor and the launcher agree on what an agent loads.
import { assert, test } from "../support/home.ts";
import { launch } from "../support/stub_claude.ts";

const RULE = "Indent with tabs.";

async function installInProject(home, agents, files) {
  home.write({ "kit/rules/tabs.md": `${RULE}\n` });
  await home.commit("shop", files);
  home.cwd = home.path("shop");
  return await home.runJson(`install ${agents} -p --kit ${home.path("kit")}`);
}

const filesWithRule = (home) =>
  Object.entries(home.snapshot({ under: "shop" })).filter(([, text]) => text.includes(RULE)).map(([path]) => path);

test("an install warns when its AGENTS.md hides a fallback file that Codex was told to read", async (home) => {
  home.write({ ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' });
  const { notices } = await installInProject(home, "codex", { "TEAM.md": "Ask the team.\n" });
  assert.match(notices.filter(({ level }) => level === "warning").map(({ message }) => message).join(), /TEAM\.md/);
  // A project's files must not depend on one machine's settings, so there is no copy, and a sync cannot help.
  assert.doesNotMatch(home.read("shop/AGENTS.md"), /Ask the team/);
  const { problems } = await home.runJson("doctor");
  assert.deepEqual(problems.map(({ path }) => path), [home.path("shop/TEAM.md")]);
  assert.doesNotMatch(problems[0].remedy, /kitbag sync/);
});

test("an import that ends a sentence counts, for install and doctor alike", async (home) => {
  await installInProject(home, "claude codex", { "CLAUDE.md": "Read @AGENTS.md.\n" });
  assert.deepEqual(filesWithRule(home), ["shop/AGENTS.md"]);
  assert.deepEqual((await home.runJson("doctor")).problems, []);
});

test("a rule is written once where Claude reaches AGENTS.md through another import", async (home) => {
  await installInProject(home, "claude codex", { "CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@../AGENTS.md\n" });
  assert.deepEqual(filesWithRule(home), ["shop/AGENTS.md"]);
  assert.deepEqual((await home.runJson("doctor")).agents.flatMap(({ findings }) => findings), []);
});

test("another tool's ~/.claude-NAME is a profile to no verb", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Mine.\n", ".claude-work/settings.json": "{}", ".claude-squad/state.json": "{}" });
  assert.deepEqual((await home.runJson("doctor")).agents.map(({ label }) => label), ["claude", "claude:work"]);
  const { out } = await launch(home, "--list");
  assert.match(out, /work/);
  assert.doesNotMatch(out, /squad/);
  await home.run("import");
  assert.deepEqual(home.list(".config/kitbag/profiles"), ["default.yaml", "work.yaml"]);
});

test("a ~/.claude-NAME that is still empty is listed and launched, and gives import nothing", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Mine.\n" });
  Deno.mkdirSync(home.path(".claude-new"));
  assert.match((await launch(home, "--list")).out, /new/);
  assert.equal((await launch(home, "new")).env.CLAUDE_CONFIG_DIR, home.path(".claude-new"));
  home.remove(".claude-new");
  Deno.mkdirSync(home.path(".claude-new"));
  await home.run("import");
  assert.deepEqual(home.list(".config/kitbag/profiles"), ["default.yaml"]);
});

test("an import inside a comment does not count, since Claude strips it", async (home) => {
  await installInProject(home, "claude codex", { "CLAUDE.md": "Ours.\n\n<!-- @AGENTS.md -->\n" });
  assert.equal(filesWithRule(home).length, 2);
  assert.deepEqual((await home.runJson("doctor")).problems, []);
});

test("a replaced declaration keeps its built-in quirks, and a new agent can have them", async (home) => {
  const declared = (id, more) => ({
    id,
    name: id,
    home: { default: `~/.${id}` },
    project: { rules: [{ file: "AGENTS.md" }] },
    ...more,
  });
  const quirks = { client: "codex", fallbackNames: ["others"] };
  home.write({
    ".agents/kitbag/agents.json": JSON.stringify({
      version: 1,
      agents: [declared("codex"), declared("fork", { quirks })],
    }),
    ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n',
    ".fork/config.toml": 'others = ["CREW.md"]\n',
  });
  const { notices } = await installInProject(home, "codex fork", { "TEAM.md": "Team.\n", "CREW.md": "Crew.\n" });
  assert.deepEqual(notices.flatMap(({ message }) => /^hides (\S+ from \w+)/.exec(message)?.[1] ?? []), [
    "TEAM.md from codex",
    "CREW.md from fork",
  ]);
});

test("an install warns when it fills a blank file that hides another agent's", async (home) => {
  home.write({ ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' });
  const { notices } = await installInProject(home, "zed", { "AGENTS.md": "", "TEAM.md": "Ask the team.\n" });
  assert.match(notices.map(({ message }) => message).join(), /hides TEAM\.md from Codex/);
});

test("import names the user's content in a place that a replaced declaration lacks, and carries it on a yes", async (home) => {
  const claude = { id: "claude", name: "Claude", home: { default: "~/.claude" }, user: { skills: ["{home}/skills"] } };
  home.write({
    ".agents/kitbag/agents.json": JSON.stringify({ version: 1, agents: [claude] }),
    ".claude/commands/ship.md": "Ship it.\n",
  });
  assert.match((await home.run("import")).out, /commands: is a folder that kitbag has not seen/);
  await home.run("import -y");
  assert.match(home.read(".config/kitbag/native/claude/commands/ship.md"), /Ship it/);
});

test("doctor does not blame our file for what the user's own hides too", async (home) => {
  home.write({ ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' });
  await installInProject(home, "warp", { "AGENTS.override.md": "Mine.\n", "TEAM.md": "Ask the team.\n" });
  const { problems, agents } = await home.runJson("doctor -a codex");
  assert.deepEqual(problems, []);
  assert.equal(
    agents[0].rules.find(({ path }) => path.endsWith("TEAM.md")).hider,
    home.path("shop/AGENTS.override.md"),
  );
});
