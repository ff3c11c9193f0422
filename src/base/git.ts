import { Exit, KitbagError } from "./errors.ts";
import { maskText } from "./secrets.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export interface RunOptions {
  env: Env;
  cwd?: string;
  signal?: AbortSignal;
}

export class MissingProgram extends KitbagError {}

/** These would point git at the repository of whatever started us, such as a git hook. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/;
const SIGNALS = { SIGINT: 130, SIGTERM: 143 } as const;

function killGroup(pid: number): void {
  try {
    Deno.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** A server's own words come first, but only git's line holds the status that tells what to do. */
function reasonIn(stderr: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !/^(?:warning|hint):/i.test(line));
  const own = lines.find((line) => !line.startsWith("remote:"))?.replace(/^(?:fatal|error): /, "");
  const remote = lines.find((line) => /^remote: *\S/.test(line))?.trim();
  return own && remote ? `${own} (${remote})` : own ?? remote ?? "";
}

/**
 * Runs a program and gives its output. It gets a session of its own: with no terminal neither git nor ssh can prompt,
 * and a timeout ends all that it started.
 */
export async function run(program: string, args: readonly string[], { env, cwd, signal }: RunOptions): Promise<string> {
  signal?.throwIfAborted();
  const kept = Object.entries(env).filter((entry): entry is [string, string] =>
    entry[1] !== undefined && !REPOSITORY_VARIABLES.test(entry[0])
  );
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(program, {
      args: [...args],
      cwd,
      clearEnv: true,
      env: {
        ...Object.fromEntries(kept),
        GIT_TERMINAL_PROMPT: "0",
        GCM_INTERACTIVE: "never",
        SSH_ASKPASS_REQUIRE: "never",
        LC_ALL: "C",
      },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      detached: true,
    }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new MissingProgram(Exit.unreachable, `${program} is not installed`, { remedy: `Install ${program}.` });
  }
  const stop = (): void => killGroup(child.pid);
  const listeners = Object.entries(SIGNALS).map(([name, code]) =>
    [name as keyof typeof SIGNALS, () => (stop(), Deno.exit(code))] as const
  );
  signal?.addEventListener("abort", stop);
  for (const [name, listener] of listeners) Deno.addSignalListener(name, listener);
  try {
    const { success, code, stdout, stderr } = await child.output();
    signal?.throwIfAborted();
    if (success) return new TextDecoder().decode(stdout);
    const reason = reasonIn(new TextDecoder().decode(stderr)) || `${program} exited with ${code}`;
    throw new KitbagError(Exit.unreachable, maskText(reason));
  } finally {
    signal?.removeEventListener("abort", stop);
    for (const [name, listener] of listeners) Deno.removeSignalListener(name, listener);
  }
}

/** Runs git with settings that outrank the user's. They go by the environment, which no other user can list. */
export function git(
  args: readonly string[],
  options: RunOptions,
  settings: readonly (readonly [string, string])[] = [],
): Promise<string> {
  const all = [
    ["core.hooksPath", "/dev/null"],
    ["core.fsmonitor", "false"],
    ["protocol.ext.allow", "never"],
    ...settings,
  ];
  const first = Number(options.env.GIT_CONFIG_COUNT) || 0;
  const env = all.flatMap((
    [key, value],
    index,
  ) => [[`GIT_CONFIG_KEY_${first + index}`, key], [`GIT_CONFIG_VALUE_${first + index}`, value]]);
  return run("git", args, {
    ...options,
    env: { ...options.env, ...Object.fromEntries(env), GIT_CONFIG_COUNT: String(first + all.length) },
  });
}
