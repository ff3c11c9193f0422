import { assert, test } from "../support/home.ts";
import { launch, LAUNCHER, recordKit, stubClaude } from "../support/stub_claude.ts";
import { terminalTest, until } from "../support/terminal.ts";

const READY = 'echo $$ >"$HOME/ready"; echo READY\n';
const IDLE = "while :; do sleep 0.05; done\n";

test("stdin, stdout and the exit code are Claude's, and a pipe gets no theme", async (home) => {
  stubClaude(home, "cat; exit 42");
  assert.equal((await launch(home, "", { code: 42, stdin: "a prompt" })).text, "a prompt");
});

test("a signal to the launcher reaches Claude, and the launcher ends as Claude does", async (home) => {
  const cases = [["SIGTERM", ""], ["SIGHUP", ""], ["SIGINT", ""], ["SIGTERM", "trap 'exit 9' TERM\n"]];
  for (const [signal, trap] of cases) {
    stubClaude(home, `${trap}${READY}${IDLE}`);
    // Detached, it is in no terminal's foreground, wherever the tests run.
    const child = new Deno.Command(LAUNCHER, {
      clearEnv: true,
      env: home.env,
      cwd: home.dir,
      stdin: "null",
      stdout: "null",
      detached: true,
    }).spawn();
    await until(() => home.exists("ready"));
    child.kill(signal);
    const status = await child.status;
    assert.equal(trap ? status.code : status.signal, trap ? 9 : signal);
    assert.throws(() => Deno.kill(Number(home.read("ready")), "SIGCONT"), Deno.errors.NotFound);
    home.remove("ready");
  }
});

terminalTest(
  "the pickers ask for what is open, and the theme is sent and reset",
  async (home, { keys, sees, type }) => {
    const key = "é".repeat(70);
    recordKit(home, { "profiles/work.yaml": "{}" });
    home.write({ ".claude-work/wezterm-theme": `${key}\r\n` });
    await type(`'${LAUNCHER}'; echo code=$?`);
    await sees(/○ work/);
    await keys("Down", "Enter");
    await sees(/○ quick +Haiku +Small edits[^]*● none/);
    await keys("Up", "Up", "Enter");
    await sees(/code=0/);
    assert.match(home.read("seen.env"), /^CLAUDE_MODE=quick$/m);

    await type(`TMUX= '${LAUNCHER}' default; echo code=$?`);
    await sees(/Mode for default/);
    await keys("C-c");
    await sees(/code=130/);
    await type(`KITBAG_NO_THEME=1 '${LAUNCHER}' work --mode quick; '${LAUNCHER}' work --mode quick -n; echo last=$?`);
    await until(() => home.read("raw").includes("last=0"));

    const plain = (text) =>
      `\x1b]1337;SetUserVar=kitbag_theme=${btoa(String.fromCharCode(...new TextEncoder().encode(text)))}\x07`;
    const wrapped = (text) => `\x1bPtmux;\x1b${plain(text)}\x1b\\`;
    const raw = home.read("raw");
    const places = [wrapped(key), "Mode for work", wrapped(""), plain("default"), "code=130"].map((text) =>
      raw.indexOf(text)
    );
    assert.ok(places.every((place, index) => place > (places[index - 1] ?? -1)), String(places));
    assert.equal(raw.split("SetUserVar").length - 1, 4);
  },
);

terminalTest("Ctrl-D cancels the picker, and gives the cursor back", async (home, { tmux, keys, sees, type }) => {
  recordKit(home, { "profiles/work.yaml": "{}" });
  await type(`'${LAUNCHER}'; echo code=$?`);
  await sees(/○ work/);
  await keys("C-d");
  await sees(/code=130/);
  assert.equal((await tmux("display-message", "-p", "#{cursor_flag}")).out, "1\n");
});

terminalTest(
  "Ctrl-C and a resize reach Claude once, and do not end the launcher",
  async (home, { tmux, keys, sees, type }) => {
    stubClaude(
      home,
      `trap 'echo int >>~/log' INT; trap 'echo resized >>~/log; exit 5' WINCH\n${READY}${IDLE}`,
    );
    await type(`'${LAUNCHER}' --mode quick; echo code=$?`);
    await sees(/READY/);
    await keys("C-c");
    await until(() => home.exists("log"));
    await new Promise((resolve) => setTimeout(resolve, 200));
    await tmux("resize-window", "-x", "150");
    await sees(/code=5/);
    assert.equal(home.read("log"), "int\nresized\n");
  },
);

for (const [how, stop] of [["Ctrl-Z", ""], ["a Claude that stops only itself", "kill -STOP $$\n"]]) {
  terminalTest(`${how} gives the shell back, and fg resumes`, async (home, { keys, sees, type }) => {
    stubClaude(home, `${READY}${stop}read line; echo "got $line"`);
    await type(`'${LAUNCHER}' --mode quick`);
    await sees(/READY/);
    if (!stop) await keys("C-z");
    await sees(/Stopped/);
    await type("fg");
    // The theme comes again, since another launch may have reset it meanwhile.
    await until(() => home.read("raw").split("SetUserVar").length > 2);
    await type("more");
    await sees(/got more/);
  });
}
