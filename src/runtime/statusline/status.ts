// The line is printed whatever is missing, unreadable or malformed, so a failure only means "unknown".
import { attempt } from "../entry.ts";

/** What the line can show. Empty text and a missing number mean unknown. */
export interface Status {
  profile: string;
  mode: string;
  model: string;
  escalatesTo: string;
  project: string;
  branch: string;
  contextPercent: number | undefined;
  costUsd: number | undefined;
  fiveHourPercent: number | undefined;
  sevenDayPercent: number | undefined;
  /** Seconds since 1970. */
  fiveHourResetsAt: number | undefined;
  sevenDayResetsAt: number | undefined;
}

export type Variables = (name: string) => string | undefined;

/** Control characters, and those that break a line or turn its direction. */
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const ANTHROPIC_URL = /^https:\/\/api\.anthropic\.com(?::443)?(?:\/|$)/i;

/** Reading a named pipe would block. */
function readFile(path: string): string | undefined {
  return attempt(() => Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : undefined);
}

/** Unlike the core's search for a work tree, this one loads no other file and never fails. */
function branchOf(folder: string): string {
  const start = attempt(() => Deno.realPathSync(folder));
  if (start === undefined) return "";
  for (let root = start;; root = root.slice(0, root.lastIndexOf("/"))) {
    const dotGit = attempt(() => Deno.statSync(`${root}/.git`));
    if (dotGit) {
      const pointer = dotGit.isFile ? /^gitdir: (.+)/.exec(readFile(`${root}/.git`) ?? "")?.[1] : ".git";
      const head = pointer && readFile(`${pointer.startsWith("/") ? "" : `${root}/`}${pointer}/HEAD`);
      const [, name, commit] = /^(?:ref: refs\/heads\/(.+)|([0-9a-f]{7})[0-9a-f]{33})/.exec(head ?? "") ?? [];
      // With the reftable format, HEAD holds this placeholder.
      return name === ".invalid" ? "" : name ?? commit ?? "";
    }
    if (root === "") return "";
  }
}

/** What the launcher said about this session. */
async function launchOf(env: Variables, hasInput: boolean): Promise<Variables> {
  if (env("CLAUDE_PROFILE") || env("CLAUDE_MODE") || env("CLAUDE_DRIVER")) return env;
  // The client sets CLAUDECODE and sends JSON. It was not launched by us, so the file is about another session.
  if (env("CLAUDECODE") && hasInput) return () => undefined;
  const folder = (env("CLAUDE_CONFIG_DIR") || "~/.claude").replace(/^~(?=\/|$)/, () => env("HOME") ?? "");
  const text = readFile(`${folder}/active-mode.env`);
  if (!text) return () => undefined;
  const { parseEnv } = await import("../../formats/env.ts");
  // Line by line, so that a bad one does not hide the rest.
  const values = new Map(text.split(/\r?\n/).flatMap((line) => [...attempt(() => parseEnv(line)) ?? []]));
  return (name) => values.get(name);
}

export async function readStatus(input: string, env: Variables): Promise<Status> {
  const payload: unknown = attempt(() => JSON.parse(input));
  const at = (keys: string[]): unknown => keys.reduce((value, key) => Object(value)[key], payload);
  const text = (...keys: string[]): string => {
    const value = at(keys);
    return typeof value === "string" ? value : "";
  };
  const amount = (...keys: string[]): number | undefined => {
    const value = at(keys);
    return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
  };
  const printable = (value = ""): string => value.replace(UNPRINTABLE, " ").trim();

  const launch = await launchOf(env, input.trim() !== "");
  // The client may add or drop a suffix for the window's size, as in `[1m]`.
  const [running, launched] = [text("model", "id"), launch("CLAUDE_MODEL_ID")].map((id) => id?.replace(/\[\w+\]$/, ""));
  const switched = running && launched && running !== launched;
  const current = text("workspace", "current_dir") || text("cwd");
  const project = text("workspace", "project_dir") || current || launch("CLAUDE_PROJECT") || attempt(Deno.cwd) || "";
  const baseUrl = env("ANTHROPIC_BASE_URL");
  // The client prices every model as if it were Anthropic's.
  const foreign = launch("CLAUDE_PROVIDER") || (baseUrl && !ANTHROPIC_URL.test(baseUrl));
  return {
    profile: printable(launch("CLAUDE_PROFILE")),
    mode: printable(launch("CLAUDE_MODE")),
    model: printable((!switched && launch("CLAUDE_DRIVER")) || text("model", "display_name") || running),
    escalatesTo: printable(launch("CLAUDE_ESCALATES_TO")),
    project: printable(project.split("/").findLast(Boolean) ?? project),
    branch: printable(branchOf(current || project)),
    contextPercent: amount("context_window", "used_percentage"),
    costUsd: foreign ? undefined : amount("cost", "total_cost_usd"),
    fiveHourPercent: amount("rate_limits", "five_hour", "used_percentage"),
    sevenDayPercent: amount("rate_limits", "seven_day", "used_percentage"),
    fiveHourResetsAt: amount("rate_limits", "five_hour", "resets_at"),
    sevenDayResetsAt: amount("rate_limits", "seven_day", "resets_at"),
  };
}
