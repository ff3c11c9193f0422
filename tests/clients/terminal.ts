// A tmux of the test's own, for what a client shows only on a terminal.
import { assert } from "../support/home.ts";

const PATIENCE_MS = 40000;

export const HAS_TMUX = await new Deno.Command("sh", { args: ["-c", "command -v tmux"] }).output().then(({ success }) =>
  success
);

/** Runs `command` on a terminal until the result is disposed of. */
export async function openTerminal(home, command, env) {
  const socket = `test-${crypto.randomUUID().slice(0, 8)}`;
  const tmux = (...args) => home.exec("tmux", ["-u", "-L", socket, ...args], { env });
  const started = await tmux(
    "-f",
    "/dev/null",
    "new-session",
    "-d",
    "-x",
    "110",
    "-y",
    "40",
    "-P",
    "-F",
    "#{pane_pid}",
    "env",
    ...command,
  );
  assert.equal(started.code, 0, started.text);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 100));
  return {
    press: (...keys) => tmux("send-keys", ...keys),
    resize: (columns) => tmux("resize-window", "-x", String(columns)),
    /** Waits until the screen matches, and gives it. */
    async shows(pattern) {
      for (const deadline = Date.now() + PATIENCE_MS;; await pause()) {
        const screen = (await tmux("capture-pane", "-p")).text;
        if (pattern.test(screen)) return screen;
        assert.ok(Date.now() < deadline, `the screen never showed ${pattern}\n${screen}`);
      }
    },
    async [Symbol.asyncDispose]() {
      await tmux("kill-server");
      // The client saves its state as it ends, which must be over before the scratch home is removed.
      const isRunning = async () =>
        /\) [^Z]/.test(await Deno.readTextFile(`/proc/${started.out.trim()}/stat`).catch(() => ""));
      for (const deadline = Date.now() + PATIENCE_MS; await isRunning() && Date.now() < deadline;) await pause();
    },
  };
}
