import { VERBS } from "../../src/verbs/table.ts";
import { assert, skill, test } from "../support/home.ts";
import { stubClaude } from "../support/stub_claude.ts";

const DRY_RUNS = [
  "install codex claude --kit ~/kit",
  "uninstall --all",
  "sync",
  "update",
  "add ~/more --rule -a codex",
  "remove ~/team -y",
  "enable pot",
  "disable tea",
  "link ~/team -a claude",
  "unlink ~/team -a codex",
  "share",
  "unshare",
  "init --kit ~/fresh",
  "import",
  "push",
  "keep tea",
  "track shop",
  "edit tea",
  "new rule extra --kit ~/kit",
  "lint ~/kit",
  "status",
  "completions bash",
  "shell-init bash",
  "outdated",
  "snooze vault-hub",
  "hook session-start --agent codex",
  "config set cap 30",
  "undo",
  "history",
  "launch default --mode quick",
];
const READERS = ["list", "diff", "doctor", "budget", "statusline"];

Deno.test("the dry runs below leave out no verb", () => {
  const tried = [...DRY_RUNS, ...READERS].map((line) => line.split(" ")[0]);
  assert.deepEqual(Object.keys(VERBS).filter((verb) => !VERBS[verb].hidden && !tried.includes(verb)), []);
});

for (const state of ["empty", "outdated"]) {
  test(`no dry run and no reading verb writes anything on an ${state} home`, async (home) => {
    stubClaude(home);
    home.write({ "kit/rules/a.md": "v1\n", "kit/skills/tea/SKILL.md": skill("tea"), "more/rules/m.md": "More.\n" });
    await home.commit("shop");
    home.cwd = "shop";
    if (state === "outdated") {
      home.write({ "team/skills/pot/SKILL.md": skill("pot") });
      await home.run("install codex --kit ~/kit");
      await home.run("add ~/team -a codex --cooldown 0");
      home.write({ "kit/rules/a.md": "v2\n", "team/skills/cup/SKILL.md": skill("cup") });
    }
    const everything = () => ({
      files: home.snapshot({ all: true }),
      cache: home.exists(".agents/kitbag/cache") && home.snapshot({ all: true, under: ".agents/kitbag/cache/" }),
      exclude: home.exists("shop/.git/info/exclude") && home.read("shop/.git/info/exclude"),
    });
    const before = everything();
    for (const line of [...DRY_RUNS.map((each) => `${each} --dry-run`), ...READERS]) {
      // Some have nothing to work on, and say so. None may fail for the way that it was called.
      assert.doesNotMatch((await home.run(line, { code: "any" })).text, /internal error|unknown (flag|verb)/, line);
      // `status` may remember its result.
      if (line.startsWith("status")) before.cache = everything().cache;
      assert.deepEqual(everything(), before, line);
    }
  });
}
