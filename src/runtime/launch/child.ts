// Deno cannot replace itself with Claude, and the theme must be reset afterwards. So the launcher stays as Claude's
// parent, in its process group, and passes on whatever would otherwise reach only one of the two.
import { listen } from "../../base/signals.ts";
import { attempt } from "../entry.ts";

/** A terminal sends these to its whole foreground group. A second Ctrl-C would make Claude quit. */
const KEYBOARD_SIGNALS = ["SIGINT", "SIGQUIT"] as const;
const OTHER_SIGNALS = ["SIGTERM", "SIGUSR1", "SIGUSR2"] as const;
const PS_ECHO_MS = 100;

export type Ending = Pick<Deno.CommandStatus, "code" | "signal">;

function stateOf(pid: number): { stopped: boolean; foreground: boolean } {
  try {
    if (Deno.build.os === "linux") {
      const [state, , group, , , terminalGroup] = Deno.readTextFileSync(`/proc/${pid}/stat`).replace(/^.*\) /s, "")
        .split(" ");
      return { stopped: state === "T", foreground: group === terminalGroup };
    }
    const { stdout } = new Deno.Command("/bin/ps", { args: ["-o", "stat=", "-p", String(pid)] }).outputSync();
    const state = new TextDecoder().decode(stdout).trim();
    return { stopped: state.startsWith("T"), foreground: state.includes("+") };
  } catch {
    // It has just ended.
    return { stopped: false, foreground: false };
  }
}

/** Starts the child and waits for it. `onResume` is called after `fg`. */
export async function supervise(spawn: () => Deno.ChildProcess, onResume: () => void): Promise<Ending> {
  // It may have just ended.
  const pass = (signal: Deno.Signal): void => attempt(() => child.kill(signal));
  using _others = listen(OTHER_SIGNALS, pass);
  using _keyboard = listen(KEYBOARD_SIGNALS, (signal) => stateOf(child.pid).foreground || pass(signal));
  let askedAt = -Infinity;
  using _stops = listen(["SIGCHLD"], () => {
    // Asking `ps` raises a SIGCHLD of its own, which must not lead to asking again.
    if (Deno.build.os !== "linux" && performance.now() - askedAt < PS_ECHO_MS) return;
    const { stopped, foreground } = stateOf(child.pid);
    askedAt = performance.now();
    // The shell watches only the launcher, and would wait for ever on a Claude that stopped only itself.
    if (stopped && foreground) Deno.kill(Deno.pid, "SIGTSTP");
  });
  using _resumes = listen(["SIGCONT"], () => {
    const { stopped, foreground } = stateOf(child.pid);
    if (stopped) pass("SIGCONT");
    if (foreground) onResume();
  });
  const child = spawn();
  // Only now, so that under nohup the child still inherits an ignored SIGHUP.
  using _hangUp = listen(["SIGHUP"], pass);
  return await child.status;
}

/** Dies of the child's signal, since a shell loop tells that from an exit code. Else gives the code to exit with. */
export async function endLike({ code, signal }: Ending): Promise<number> {
  // A crash of Claude's must not leave a core dump of Deno's.
  if (signal && ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "SIGUSR1", "SIGUSR2"].includes(signal)) {
    Deno.kill(Deno.pid, signal as Deno.Signal);
    // Another thread delivers it.
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return code;
}
