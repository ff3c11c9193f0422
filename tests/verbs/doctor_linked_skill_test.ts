import { assert, skill, test } from "../support/home.ts";

test("doctor names a SKILL.md that is a link, which Codex would skip", async (home) => {
  home.write({
    "kit/rules/a.md": "Rule.\n",
    "common/tea.md": skill("brew-tea"),
    ".agents/skills/brew-tea/SKILL.md": { link: "../../../common/tea.md" },
  });
  await home.run("install codex --kit kit");
  assert.match((await home.run("doctor -a codex", { code: "any" })).text, /brew-tea\/SKILL\.md.*link/);
});
