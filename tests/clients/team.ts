import { assertSent, clientTest } from "./harness.ts";

export function teamTest(id) {
  clientTest(
    id,
    "a team's rule arrives once whatever one person has, and a package's only in that package",
    async (home, { ask }) => {
      await home.run("init -p -a claude,codex");
      const hooks = {
        SessionStart: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/say.sh"' }] }],
      };
      home.write({
        "api/package.json": "{}",
        ".agents/kit/rules/team.md": "TEAM-RULE\n",
        ".agents/kit/rules/api.md": "---\npaths: [api/**]\n---\nAPI-RULE\n",
        ".agents/kit/hooks/hooks.json": JSON.stringify({ hooks }),
        ".agents/kit/hooks/say.sh": "echo TEAM-HOOK\n",
      }, "shop");
      await home.run("install -y");
      home.remove(".agents/kitbag");
      assertSent(await ask(), { "TEAM-RULE": 1, "API-RULE": 0, "TEAM-HOOK": 1 });
      home.write({ "shop/CLAUDE.local.md": "MY-RULE\n" });
      assertSent(await ask(), { "TEAM-RULE": 1, "API-RULE": 0, "MY-RULE": id === "claude" ? 1 : 0 });
      if (id === "codex") return assertSent(await ask({ args: ["-C", "api"] }), { "TEAM-RULE": 1, "API-RULE": 1 });
      assertSent(await ask({ cwd: "shop/api" }), { "TEAM-RULE": 1 });
      assertSent(await ask({ message: "look at @api/package.json" }), { "TEAM-RULE": 1, "API-RULE": 1 });
    },
  );

  clientTest(id, "a repository's own files each arrive once, at the root and in a package", async (home, { ask }) => {
    home.write({
      "AGENTS.md": "ROOT-RULE\n",
      "CLAUDE.md": "@AGENTS.md\n",
      "api/CLAUDE.md": "API-RULE\n",
      ".claude/rules/plain.md": "PLAIN-RULE\n",
      ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---\nCURSOR-RULE\n",
    }, "shop");
    await home.run("import -p -a claude,codex");
    const everywhere = { "ROOT-RULE": 1, "PLAIN-RULE": 1, "CURSOR-RULE": 1 };
    assertSent(await ask(), { ...everywhere, "API-RULE": 0 });
    assertSent(await ask({ cwd: "shop/api" }), { ...everywhere, "API-RULE": 1 });
  });
}
