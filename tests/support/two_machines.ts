// Two homes that share one kit through a bare repository.
import { Home, skill, test } from "./home.ts";

export const KIT = ".config/kitbag";
export const SETTINGS = ".claude/settings.json";

export const editSettings = (home, change) =>
  home.edit(SETTINGS, (text) => {
    const settings = JSON.parse(text);
    change(settings);
    return `${JSON.stringify(settings, null, 2)}\n`;
  });
export const allow = (home, rule) => editSettings(home, ({ permissions }) => permissions.allow.push(rule));
export const revoke = (home, rule) =>
  editSettings(home, ({ permissions }) => permissions.allow = permissions.allow.filter((each) => each !== rule));
export const allowed = (home) => home.json(SETTINGS).permissions.allow.toSorted();

/** A has imported its set-up and pushed it, and B has installed that. */
export function twoMachines(name, body, files = {}) {
  test(name, async (a) => {
    const b = new Home();
    try {
      a.write({
        [SETTINGS]: JSON.stringify({ cleanupPeriodDays: 9, permissions: { allow: ["Read", "Grep"] } }),
        ".claude/skills/tea/SKILL.md": skill("tea"),
        ...files,
      });
      await a.run("import");
      await a.git(".", "init", "-q", "--bare", "remote.git");
      await a.git(KIT, "remote", "add", "origin", a.path("remote.git"));
      await a.run("push");
      await b.run(`init file://${a.path("remote.git")} --apply`);
      await body(a, b);
    } finally {
      b.remove(".");
    }
  });
}
