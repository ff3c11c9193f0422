import { assert, skill } from "../support/home.ts";
import { clientTest } from "./harness.ts";

const PLUGINS = {
  rooted: { source: "./", skills: ["./skills/rooted-listed"] },
  bare: { source: "./bare", skills: ["./skills/bare-listed"], strict: false },
  keyed: { source: "./keyed" },
  mapped: { source: "./mapped" },
};
const item = (path) => {
  const name = path.replace(/\/SKILL\.md$|\.md$/, "").replace(/.*\//, "");
  return [path, skill(name, `MARK-${name}.`)];
};
const FILES = {
  ".claude-plugin/marketplace.json": JSON.stringify({
    name: "shop",
    owner: { name: "test" },
    plugins: Object.entries(PLUGINS).map(([name, entry]) => ({ name, ...entry })),
  }),
  ".claude-plugin/plugin.json": '{"name":"rooted"}',
  "keyed/.claude-plugin/plugin.json": JSON.stringify({
    name: "keyed",
    skills: ["./skills/group/deep-listed"],
    commands: ["./extra/command-listed.md"],
    agents: ["./extra/agent-listed.md"],
  }),
  "mapped/.claude-plugin/plugin.json": JSON.stringify({
    name: "mapped",
    commands: { inline: { content: "Go.", description: "MARK-inline." }, filed: { source: "./extra/filed.md" } },
  }),
  ...Object.fromEntries([
    ...["skills/rooted-listed", "skills/rooted-other", "bare/skills/bare-listed", "bare/skills/bare-other"].map((
      path,
    ) => `${path}/SKILL.md`),
    ...["flat", "group/deep-listed", "group/deep-other"].map((path) => `keyed/skills/${path}/SKILL.md`),
    ...["mapped/skills/mapped-flat", "mapped/skills/group/mapped-deep"].map((path) => `${path}/SKILL.md`),
    ...[
      "commands/rooted-command",
      "bare/commands/bare-command",
      "bare/agents/bare-agent",
      "mapped/extra/filed",
      "mapped/commands/mapped-other",
    ].map((path) => `${path}.md`),
    ...["extra/command-listed", "extra/agent-listed", "commands/command-other", "agents/agent-other"].map((path) =>
      `keyed/${path}.md`
    ),
  ].map(item)),
};

export function manifestsTest() {
  clientTest("claude", "a marketplace gives the items that Claude's own plugin system loads", async (home, { ask }) => {
    home.write(FILES, "market");
    const marks = async () => [...new Set((await ask()).text.match(/MARK-[\w-]+/g))].sort();
    const settings = {
      extraKnownMarketplaces: { shop: { source: { source: "directory", path: home.path("market") } } },
      enabledPlugins: Object.fromEntries(Object.keys(PLUGINS).map((name) => [`${name}@shop`, true])),
    };
    home.write({ ".claude/settings.json": JSON.stringify(settings) });
    const loaded = await marks();
    assert.ok(loaded.length > 10, String(loaded));
    home.remove(".claude");
    await home.run(["add", home.path("market"), "-g", "-a", "claude"]);
    assert.deepEqual(await marks(), loaded);
  });
}
