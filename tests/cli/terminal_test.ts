import { assert, ROOT, skill, test } from "../support/home.ts";
import { recordKit } from "../support/stub_claude.ts";
import { terminalTest } from "../support/terminal.ts";

const KITBAG = `'${Deno.execPath()}' run -qA '${ROOT}/mod.ts'`;
const SKILLS = { "skills/tea/SKILL.md": skill("tea"), "skills/pie/SKILL.md": skill("pie") };

/** How to get to each prompt, its command, and what it shows. */
const PROMPTS = {
  "a confirmation": [
    async (home) => {
      home.write(SKILLS, "kit");
      await home.run("install codex --kit kit");
      home.write({ ".agents/skills/tea/SKILL.md": "Mine.\n" });
    },
    "sync",
    /Replace 1 hand edit/,
  ],
  "the picker of add": [(home) => home.write(SKILLS, "more"), "add ./more --agent codex", /What should be installed/],
  "the launcher's picker": [(home) => recordKit(home, { "profiles/work.yaml": "{}" }), "launch", /○ work/],
  "the launcher's second picker": [(home) => recordKit(home, { "profiles/work.yaml": "{}" }), "launch work", /● none/],
};

for (const [name, [prepare, line, shown]] of Object.entries(PROMPTS)) {
  terminalTest(
    `Ctrl-C or a signal at ${name} leaves the terminal as it was`,
    async (home, { tmux, keys, sees, type }) => {
      await prepare(home);
      // Under sh, since an interactive shell mends the terminal by itself after a signal.
      home.write({
        "run.sh": `stty -g >before; sh -c 'echo $$ >pid; exec "$@"' sh ${KITBAG} ${line}
code=$?; stty -g >after; echo "code=$code"`,
      });
      for (const [signal, code] of [[undefined, 130], ["SIGTERM", 143], ["SIGHUP", 129]]) {
        await type("clear; sh run.sh");
        await sees(shown);
        if (signal) Deno.kill(Number(home.read("pid")), signal);
        else await keys("C-c");
        await sees(new RegExp(`code=${code}`));
        assert.equal(home.read("after"), home.read("before"), signal);
        assert.equal((await tmux("display-message", "-p", "#{cursor_flag}")).out, "1\n", signal);
        await type("clear; echo cleared=$?");
        await sees(/cleared=0/);
      }
    },
  );
}

const fullTest = Deno.build.os === "linux"
  ? test
  : (name) => Deno.test.ignore(`${name} (skipped: no /dev/full)`, () => {});

fullTest("a full stdout is a clear error that says whether the work was done", async (home) => {
  home.write(SKILLS, "kit");
  const cases = [
    ["--help", /elsewhere/],
    ["install codex --kit kit -n", /Nothing was changed/],
    ["install codex --kit kit", /changes were made all the same.*undo 1`/],
    ["uninstall --all --json", /changes were made all the same.*undo 2`/],
    ["launch --list", /elsewhere/],
  ];
  for (const [line, says] of cases) {
    const { code, err } = await home.exec("sh", ["-c", `${KITBAG} ${line} >/dev/full`]);
    assert.equal(code, 4, err);
    assert.match(err, /^error: the output cannot be written: no space left on device\n/);
    assert.match(err, says);
  }
  assert.equal((await home.exec("sh", ["-c", `${KITBAG} --help >/dev/full 2>&1`])).code, 4);
});
