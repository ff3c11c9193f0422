// A team's output is the same in every clone, and each remedy that a check gives works.
import { assert, skill, test } from "../support/home.ts";

async function checkFreshClone(home) {
  await home.commit("app");
  if (home.exists("ci")) home.remove("ci");
  await home.git(".", "clone", "-q", "app", "ci");
  await home.run("sync --check", { cwd: "ci" });
}

test("what git ignores in one clone has no part in the team's output", async (home) => {
  await home.commit("app", {
    ".gitignore": "/CLAUDE.md\n/AGENTS.md\n/.claude/skills\n",
    ".ruler/AGENTS.md": "Use tabs.\n",
    ".ruler/ruler.toml": 'default_agents = ["claude", "codex"]\n',
    ".ruler/skills/tea/SKILL.md": skill("tea"),
  });
  home.write(
    { "CLAUDE.md": "Mine.\n", "AGENTS.md": "Mine too.\n", ".claude/skills/tea/SKILL.md": skill("tea") },
    "app",
  );
  home.cwd = "app";
  await home.run("import -p");
  assert.equal(home.read("app/CLAUDE.md"), "Mine.\n");
  await home.run("sync --check");
  await checkFreshClone(home);
});

test("an edit that cannot be taken in, and a disabled item, get a remedy that works", async (home) => {
  await home.commit("app", {
    ".mcp.json": '{ "mcpServers": { "docs": { "command": "docs", "args": ["--stdio"] } } }',
    ".claude/skills/tea/SKILL.md": skill("tea"),
  });
  home.cwd = "app";
  await home.run("import -p -a codex");
  await home.run("new skill pot -p");
  await home.run("sync");
  await checkFreshClone(home);
  assert.match((await home.run("disable tea -p", { code: 1 })).err, /where it lies/);
  await home.run("disable pot -p");
  await home.run(/ (enable .*?)`/.exec((await home.run("sync --check -p", { code: 1 })).err)[1]);

  home.edit("app/.codex/config.toml", (text) => text.replace("--stdio", "--http"));
  assert.match((await home.run("import -p")).text, /belongs in \S+\/\.mcp\.json/);
  for (const folder of [".claude", ".agents"]) {
    home.edit(`app/${folder}/skills/pot/SKILL.md`, (text) => `${text}${folder}\n`);
  }
  assert.doesNotMatch((await home.run("import -p", { code: 6 })).err, /kitbag push/);
  await home.run("sync -p --force");
  await checkFreshClone(home);
});
