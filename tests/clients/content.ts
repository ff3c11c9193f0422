// What every client must do with an install.
import { skill } from "../support/home.ts";
import { assertSent, clientTest } from "./harness.ts";

export const KIT = {
  "profiles/default.yaml": "sources: [{ from: ., rule: true }]\n",
  "rules/tea.md": "Warm the pot first.\n",
  "rules/toast.md": "Butter to the edges.\n",
  "skills/brew-oolong/SKILL.md": skill("brew-oolong", "Brews a pot of oolong.", "Steep for four minutes.\n"),
};

/** A skill is listed by name, as Codex leaves descriptions out. Its body is read only on use. */
export const content = (times) => ({
  "Warm the pot first.": times,
  "Butter to the edges.": times,
  "- brew-oolong": times,
  "Steep for four minutes.": 0,
});

export function contentTests(id) {
  for (const [scope, flag] of [["user", "-g"], ["project", "-p"]]) {
    clientTest(id, `${scope} rules and skills arrive once, and no more after uninstall`, async (home, { ask }) => {
      home.write(KIT, "kit");
      await home.run(["install", id, flag, "--kit", home.path("kit"), "-y"]);
      assertSent(await ask(), content(1));
      await home.run(["uninstall", id, flag, "-y"]);
      assertSent(await ask(), content(0));
    });
  }
}
