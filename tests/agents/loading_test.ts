// Install, import, doctor and the launcher agree on what an agent loads.
import { assert, knownFault } from "../support/home.ts";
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

knownFault("an install warns when its AGENTS.md hides a fallback file that Codex was told to read", async (home) => {
  home.write({ ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' });
  const { notices } = await installInProject(home, "codex", { "TEAM.md": "Ask the team.\n" });
  assert.match(notices.filter(({ level }) => level === "warning").map(({ message }) => message).join(), /TEAM\.md/);
  // A project's files must not depend on one machine's settings, so there is no copy, and a sync cannot help.
  assert.doesNotMatch(home.read("shop/AGENTS.md"), /Ask the team/);
  const { problems } = await home.runJson("doctor");
  assert.deepEqual(problems.map(({ path }) => path), [home.path("shop/TEAM.md")]);
  assert.doesNotMatch(problems[0].remedy, /kitbag sync/);
});

knownFault("an import that ends a sentence counts, for install and doctor alike", async (home) => {
  await installInProject(home, "claude codex", { "CLAUDE.md": "Read @AGENTS.md.\n" });
  assert.deepEqual(filesWithRule(home), ["shop/AGENTS.md"]);
  assert.deepEqual((await home.runJson("doctor")).problems, []);
});

knownFault("a rule is written once where Claude reaches AGENTS.md through another import", async (home) => {
  await installInProject(home, "claude codex", { "CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@../AGENTS.md\n" });
  assert.deepEqual(filesWithRule(home), ["shop/AGENTS.md"]);
  assert.deepEqual((await home.runJson("doctor")).agents.flatMap(({ findings }) => findings), []);
});

knownFault("another tool's ~/.claude-NAME is a profile to no verb", async (home) => {
  home.write({ ".claude/CLAUDE.md": "Mine.\n", ".claude-work/settings.json": "{}", ".claude-squad/state.json": "{}" });
  assert.deepEqual((await home.runJson("doctor")).agents.map(({ label }) => label), ["claude", "claude:work"]);
  const { out } = await launch(home, "--list");
  assert.match(out, /work/);
  assert.doesNotMatch(out, /squad/);
  await home.run("import");
  assert.deepEqual(home.list(".config/kitbag/profiles"), ["default.yaml", "work.yaml"]);
});
