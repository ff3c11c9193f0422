import { assert, test } from "./home.ts";
import { stubClaude } from "./stub_claude.ts";

const hasTmux = new Deno.Command("sh", { args: ["-c", "command -v tmux"] }).outputSync().success;

export async function until(condition, describe = () => String(condition)) {
  for (const deadline = Date.now() + 20_000; !await condition();) {
    assert.ok(Date.now() < deadline, `timed out: ${await describe()}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** A test with an interactive shell in a tmux of its own. All that the pane is sent goes to `raw`. */
export function terminalTest(name, body) {
  if (!hasTmux) return Deno.test.ignore(name, () => {});
  test(name, async (home) => {
    stubClaude(home);
    const tmux = (...args) => home.exec("tmux", ["-S", home.path("tmux"), "-f", "/dev/null", ...args]);
    const screen = async () => (await tmux("capture-pane", "-p", "-J")).out;
    const keys = (...words) => tmux("send-keys", ...words);
    const sees = (pattern) => until(async () => pattern.test(await screen()), screen);
    await tmux(
      "new-session",
      "-d",
      "-x",
      "200",
      "-y",
      "50",
      "env",
      "HISTFILE=",
      `PATH=${home.env.PATH}`,
      "bash",
      "--norc",
    );
    try {
      await tmux("pipe-pane", `cat >'${home.path("raw")}'`);
      await body(home, { tmux, keys, sees, type: (line) => keys(line, "Enter") });
    } finally {
      await tmux("kill-server");
    }
  });
}
