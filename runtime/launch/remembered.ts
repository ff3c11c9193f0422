// Loading the schemas and the YAML parser takes half of a launch. So a choice that needed no question is remembered,
// with the state of every path that it rests on. Providers and settings are never remembered.
import { type Disk, type Status, statusOf } from "../../core/disk.ts";
import { replaceFile } from "../../core/write.ts";
import { absolutePath, type Context } from "../../kit/context.ts";
import type { Choice } from "./choose.ts";
import type { Options } from "./options.ts";

const KEPT = 16;
/** Some file systems keep whole seconds, and would hide a second edit within one. */
const SETTLING_MS = 2000;

interface Entry {
  key: string;
  choice: Choice;
  /** Of a path that was not read, only the type matters. */
  witnesses: [path: string, wasRead: boolean, state: string][];
}

function cachePath({ kitbagHome }: Context): string {
  return `${kitbagHome}/cache/launch.json`;
}

function stateOf(status: Status | null, wasRead: boolean): string {
  return (wasRead ? status?.signature : status?.type) ?? "missing";
}

/** All that a choice depends on apart from the disk. */
export function choiceKey(context: Context, options: Options, canAsk: boolean): string {
  const { home, cwd, env, hostname, program } = context;
  const paths = [options.project, env.CLAUDE_CONFIG_DIR, env.KITBAG_CLAUDE_CONFIG_DIR]
    .map((path) => path && absolutePath(path, home, cwd));
  // An upgrade replaces files in these folders, and may read a kit differently.
  const code = ["kit", "engine", "runtime/launch"].map((folder) => statusOf(`${program.root}/${folder}`)?.signature);
  const { profile, mode, preset, noKit } = options;
  return JSON.stringify([profile, mode, preset, noKit, canAsk, paths, !env.CLAUDE_PROFILE, home, hostname, code]);
}

function entries(context: Context): Entry[] {
  try {
    return (JSON.parse(Deno.readTextFileSync(cachePath(context))) as Entry[]).filter(({ key }) => key);
  } catch {
    // A cache that is missing or damaged costs only time.
    return [];
  }
}

export function recall(context: Context, key: string): Choice | undefined {
  const entry = entries(context).find((each) => each.key === key);
  try {
    const holds = entry?.witnesses.every(([path, wasRead, state]) => stateOf(statusOf(path), wasRead) === state);
    return holds ? entry?.choice : undefined;
  } catch {
    // Choosing anew names a path that has become unreadable.
    return undefined;
  }
}

/** `disk` is the view that the choice was made through. */
export function remember(context: Context, key: string, choice: Choice, { seen, opened }: Disk): void {
  const isSettled = (path: string): boolean => (seen.get(path)?.changedAt ?? 0) < context.now.getTime() - SETTLING_MS;
  // A launch is no reason to create kitbag's home.
  if (!seen.get(context.kitbagHome) || ![...opened].every(isSettled)) return;
  const witnesses = [...seen].map(([path, status]): Entry["witnesses"][number] => [
    path,
    opened.has(path),
    stateOf(status, opened.has(path)),
  ]);
  const others = entries(context).filter((entry) => entry.key !== key);
  try {
    replaceFile(cachePath(context), JSON.stringify([{ key, choice, witnesses }, ...others].slice(0, KEPT)));
  } catch {
    // With a read-only home, each launch reads the kit.
  }
}
