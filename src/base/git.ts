import type { Disk } from "./disk.ts";
import { type Cause, Exit, KitbagError } from "./errors.ts";
import { maskText } from "./secrets.ts";
import { listen } from "./signals.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export interface RunOptions {
  env: Env;
  cwd?: string;
  signal?: AbortSignal;
  /** It gets the terminal, so that it can ask for a password or about a new host. */
  mayPrompt?: boolean;
  /** Git runs as if the user had typed it, with their hooks, filters and signing. Only for their own kit, attended. */
  asUser?: boolean;
  /** An index file to work on, in place of the repository's. */
  index?: string;
  /** What the program reads from its standard input. */
  input?: string;
}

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
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !/^(?:warning:|hint:|To )/i.test(line));
  const own = lines.find((line) => !line.startsWith("remote:"))?.replace(/^(?:fatal:|error:| !) /, "");
  const remote = lines.find((line) => /^remote: *\S/.test(line))?.trim();
  return own && remote ? `${own} (${remote})` : own ?? remote ?? "";
}

/** Git tells why it failed only in words, which are in English because of `LC_ALL`. */
const CAUSES: [RegExp, Cause][] = [
  // Without the developer tools, a Mac's `git` is a stub that only says so.
  [/^(?:xcrun|xcode-select):/, "missing-program"],
  [/unadvertised|not our ref|not allow/, "not-by-id"],
  [/dumb http/, "not-shallow"],
  [/Permission denied \(|Host key verification/, "ssh-refused"],
  [/could not read (?:Username|Password)|Authentication failed|not found|error: 40[13]/i, "access-denied"],
];
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", SSH_ASKPASS_REQUIRE: "never", LC_ALL: "C" };

function commandOf(program: string, args: readonly string[], options: RunOptions): Deno.Command {
  const { env, cwd, mayPrompt, index, input } = options;
  const kept = Object.entries(env).filter((entry): entry is [string, string] =>
    entry[1] !== undefined && !REPOSITORY_VARIABLES.test(entry[0])
  );
  return new Deno.Command(program, {
    args: [...args],
    cwd,
    clearEnv: true,
    env: { ...Object.fromEntries(kept), ...!mayPrompt && NO_PROMPTS, ...index && { GIT_INDEX_FILE: index } },
    stdin: input !== undefined ? "piped" : mayPrompt ? "inherit" : "null",
    stdout: "piped",
    stderr: "piped",
    detached: !mayPrompt,
  });
}

/**
 * Runs a program and gives its output. Unless it may prompt, it gets a session of its own: with no terminal neither git
 * nor ssh can ask, and a timeout ends all that it started.
 */
async function runForBytes(program: string, args: readonly string[], options: RunOptions): Promise<Uint8Array> {
  const { signal, input } = options;
  const tooLate = new KitbagError(Exit.unreachable, "no answer in time");
  if (signal?.aborted) throw tooLate;
  let child: Deno.ChildProcess;
  try {
    child = commandOf(program, args, options).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    const remedy = `Install ${program}.`;
    throw new KitbagError(Exit.unreachable, `${program} is not installed`, { cause: "missing-program", remedy });
  }
  const stop = (): void => killGroup(child.pid);
  using _signals = listen(Object.keys(SIGNALS) as Deno.Signal[], (name) => {
    stop();
    Deno.exit(SIGNALS[name as keyof typeof SIGNALS]);
  });
  signal?.addEventListener("abort", stop);
  try {
    // A program that ends before it has read all says why by itself.
    if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const { success, code, stdout, stderr } = await child.output();
    if (signal?.aborted) throw tooLate;
    if (success) return stdout;
    const reason = reasonIn(new TextDecoder().decode(stderr)) || `${program} exited with ${code}`;
    throw new KitbagError(Exit.unreachable, maskText(reason), {
      cause: CAUSES.find(([words]) => words.test(reason))?.[1],
    });
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

export async function run(program: string, args: readonly string[], options: RunOptions): Promise<string> {
  return new TextDecoder().decode(await runForBytes(program, args, options));
}

export type Settings = readonly (readonly [string, string])[];

/** The hooks that our commands can fire. A clone makes its own config, so its hooks cannot all be known by name. */
const HOOK_EVENTS = ["post-checkout", "post-merge", "post-index-change", "reference-transaction", "pre-auto-gc"];
const NO_PROGRAMS: Settings = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", ""],
  ["core.alternateRefsCommand", "true"],
  ["protocol.ext.allow", "never"],
  ["log.showSignature", "false"],
  ["submodule.recurse", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ...HOOK_EVENTS.map((event) => [`hook.${event}.enabled`, "false"] as const),
];
/** For a command that writes files, so that none of the user's settings converts them. */
export const AS_COMMITTED: Settings = [
  ["core.autocrlf", "false"],
  ["core.eol", "lf"],
  ["core.symlinks", "true"],
  ["core.attributesFile", "/dev/null"],
  ["init.templateDir", ""],
];
/** These only read the repository, and reach no remote, hook or filter. */
const INERT = new RegExp(
  "^(?:--\\S+ )*(?:config|var|rev-parse|rev-list|symbolic-ref|for-each-ref|merge-base|log|diff-tree -r|ls-files|ls-tree|" +
    "cat-file (?:-e|blob)|worktree list) ",
);

export const LIST_CONFIG = ["config", "--list", "--name-only", "-z"];

/** Adds settings that outrank the user's. They go by the environment, which no other user can list. */
function withSettings(options: RunOptions, settings: Settings = []): RunOptions {
  const all = [...NO_PROGRAMS, ...settings];
  const first = Number(options.env.GIT_CONFIG_COUNT) || 0;
  const env: Record<string, string | undefined> = { ...options.env, GIT_CONFIG_COUNT: String(first + all.length) };
  for (const [index, [key, value]] of all.entries()) {
    env[`GIT_CONFIG_KEY_${first + index}`] = key;
    env[`GIT_CONFIG_VALUE_${first + index}`] = value;
  }
  return { ...options, env };
}

/** The names of the hooks or filters in what `LIST_CONFIG` printed. */
export function declared(config: string, section: "hook" | "filter"): string[] {
  const key = new RegExp(`^${section}\\.(.*)\\.(?:command|clean|smudge|process)$`, "s");
  return [...new Set(config.split("\0").flatMap((name) => key.exec(name)?.[1] ?? []))];
}

/** Git has no one switch for hooks and filters, so each is switched off by its name. */
export function switchedOff(config: string): Settings {
  return [
    ...declared(config, "hook").map((name) => [`hook.${name}.enabled`, "false"] as const),
    ...declared(config, "filter").flatMap((name) =>
      ["clean", "smudge", "process", "required"].map((key) => [`filter.${name}.${key}`, ""] as const)
    ),
  ];
}

/** Runs git with nothing that a config declares, but for the means to reach a remote, unless it runs `asUser`. */
export async function git(args: readonly string[], options: RunOptions, settings: Settings = []): Promise<string> {
  if (options.asUser) return await run("git", args, options);
  if (INERT.test(`${args.join(" ")} `)) {
    return await run("git", args, withSettings(options, settings));
  }
  const config = await run("git", LIST_CONFIG, withSettings(options, [["kitbag.obeyed", "true"], ...settings]));
  if (!config.split("\0").includes("kitbag.obeyed")) {
    const message = "git is older than 2.31, so its hooks and filters cannot be switched off";
    throw new KitbagError(Exit.unreachable, message, { remedy: "Install git 2.31 or newer." });
  }
  return await run("git", args, withSettings(options, [...settings, ...switchedOff(config)]));
}

/** Returns the content of each of these blobs, from one git. A name that stands for none gives nothing. */
export async function readBlobs(names: readonly string[], options: RunOptions): Promise<(Uint8Array | undefined)[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}\n`).join("");
  let rest = await runForBytes("git", ["cat-file", "--batch"], withSettings({ ...options, input }));
  return names.map(() => {
    const start = rest.indexOf(0x0a) + 1;
    const size = /^\w+ \w+ (\d+)\n$/.exec(new TextDecoder().decode(rest.subarray(0, start)))?.[1];
    const content = size === undefined ? undefined : rest.subarray(start, start + Number(size));
    rest = rest.subarray(content ? start + content.length + 1 : start);
    return content;
  });
}

function runForPlan(disk: Disk, args: readonly string[], options: RunOptions): Deno.CommandOutput | undefined {
  disk.look.isWatched = false;
  try {
    return commandOf("git", args, withSettings(options)).outputSync();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Asks git a yes-or-no question for a plan, by its exit code. Nothing where git is missing or fails. */
export function askGit(disk: Disk, args: readonly string[], options: RunOptions): boolean | undefined {
  return [true, false][runForPlan(disk, args, options)?.code ?? -1];
}

/** What git prints for a plan, from a command that reads only its objects. Nothing where git is missing or fails. */
export function readGit(disk: Disk, args: readonly string[], options: RunOptions): Uint8Array | undefined {
  const output = runForPlan(disk, args, options);
  return output?.success ? output.stdout : undefined;
}

const PATHS_AT_ONCE = 500;

/** Those of the paths that the repository itself ignores, whatever one person's own settings add. */
export function ignoredOf(disk: Disk, options: RunOptions, paths: readonly string[]): Set<string> {
  const ignored: string[] = [];
  for (let start = 0; start < paths.length; start += PATHS_AT_ONCE) {
    const args = [
      "-c",
      "core.quotePath=false",
      "-c",
      "core.excludesFile=",
      "check-ignore",
      "--",
      ...paths.slice(start, start + PATHS_AT_ONCE),
    ];
    ignored.push(...new TextDecoder().decode(readGit(disk, args, options)).split("\n"));
  }
  return new Set(ignored);
}
