// What the entries share: flags, stdin and a hook's answer. Each further module costs start-up time, so this is one
// file that loads no other until it must print.
import type { Output } from "../base/output.ts";

const PATIENCE_MS = 500;

/** A flag with a `value` takes one, and a `list` may be repeated. `also` is a second long name. */
export interface FlagSpec {
  brief?: string;
  short?: string;
  also?: string;
  value?: string;
  list?: boolean;
}

export type FlagSpecs = Readonly<Record<string, FlagSpec>>;

export type FlagValues<Specs extends FlagSpecs> = {
  -readonly [Name in keyof Specs]?: Specs[Name] extends { list: true } ? string[]
    : Specs[Name] extends { value: string } ? string
    : boolean;
};

export const COMMON_FLAGS = {
  dryRun: { short: "n", also: "dryrun", brief: "Show the plan and write nothing (also --dryrun)" },
  json: { brief: "Print one JSON document" },
} as const;

export const HOOK_FLAGS = { agent: { short: "a", value: "ID", brief: "The agent that runs it" } } as const;

export const STATUSLINE_FLAGS = {
  segments: { value: "NAME,...", brief: "What to show, in order" },
  ascii: { brief: "Draw with ASCII alone" },
  color: { value: "NAME", brief: "The profile's colour, in place of the one that its name gives" },
} as const;

export function longName(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** How `own` and the common flags are typed. */
export function longFlags(own: FlagSpecs): string[] {
  return Object.keys({ ...own, ...COMMON_FLAGS }).map((name) => `--${longName(name)}`);
}

/** The name of the flag that is spelled so, with its dashes. */
export function flagNamed(specs: FlagSpecs, spelled: string): string | undefined {
  return Object.entries(specs).find(([name, { short, also }]) =>
    [`--${longName(name)}`, short && `-${short}`, also && `--${also}`].includes(spelled)
  )?.[0];
}

export interface Mistake {
  cause: "unknown" | "needs-value" | "takes-no-value" | "two-values";
  /** As it was typed, without its value. */
  flag: string;
  message: string;
}

export interface Words<Specs extends FlagSpecs> {
  flags: FlagValues<Specs & typeof COMMON_FLAGS>;
  operands: string[];
  /** What follows `--`. */
  passedOn: string[];
  mistakes: Mistake[];
}

/** A lone `-`, a negative number and a text such as `- a note` are no flags. */
function isFlag(word = ""): boolean {
  return /^-[^\d]/.test(word) && !/^[^=]*\s/.test(word);
}

/** Reads `own` and the common flags. It never throws, since a hook goes on whatever it is given. The last value wins. */
export function readWords<Specs extends FlagSpecs>(own: Specs, args: readonly string[]): Words<Specs> {
  const specs: FlagSpecs = { ...own, ...COMMON_FLAGS };
  const flags: Record<string, string | string[] | boolean> = {};
  const words = [...args];
  const operands: string[] = [];
  const mistakes: Mistake[] = [];

  function readFlag(flag: string, attached: string | undefined): Omit<Mistake, "flag"> | undefined {
    const name = flagNamed(specs, flag);
    if (name === undefined) return { cause: "unknown", message: `unknown flag ${flag}` };
    if (!specs[name]?.value) {
      if (![undefined, "true", "false"].includes(attached)) {
        return { cause: "takes-no-value", message: `${flag} takes no value but false` };
      }
      flags[name] = attached !== "false";
      return;
    }
    const value = attached ?? (isFlag(words[0]) ? undefined : words.shift());
    if (!value) return { cause: "needs-value", message: `${flag} needs a value` };
    const earlier = flags[name];
    flags[name] = specs[name].list ? [...Array.isArray(earlier) ? earlier : [], value] : value;
    if (typeof earlier === "string" && earlier !== value) {
      return { cause: "two-values", message: `two ${name}s were given: "${earlier}" and "${value}"` };
    }
  }

  for (let word = words.shift(); word !== undefined && word !== "--"; word = words.shift()) {
    if (!isFlag(word)) {
      operands.push(word);
      continue;
    }
    const [typed = "", attached] = word.split(/=(.*)/s);
    // Short flags may be joined, as in -yn.
    const spelled = /^-[a-z]+$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [typed];
    for (const flag of spelled) {
      const mistake = readFlag(flag, attached);
      if (mistake) mistakes.push({ ...mistake, flag });
    }
  }
  return { flags: flags as Words<Specs>["flags"], operands, passedOn: words, mistakes };
}

/** What arrives on stdin. A terminal is not read, and a pipe that stays open is not waited for. */
export async function readInput(): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  // The first setTimeout of a process costs about 10 ms. This timer does not.
  const deadline = AbortSignal.timeout(PATIENCE_MS);
  const patience = new Promise<null>((resolve) => deadline.onabort = () => resolve(null));
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(16384)];
  let text = "";
  try {
    for (let count; (count = await Promise.race([Deno.stdin.read(buffer), patience]));) {
      text += decoder.decode(buffer.subarray(0, count), { stream: true });
    }
  } catch {
    // What cannot be read counts as no input.
  }
  return text;
}

/** Gives nothing if `work` throws anything at all. For a step that must not stop an agent; else use `orElse`. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

/** The fields of the JSON on stdin; none if it is not JSON. */
export async function readPayload(): Promise<Fields> {
  const input = await readInput();
  return fieldsOf(attempt(() => JSON.parse(input)));
}

/** Prints as a verb does, and gives the exit code. */
export async function report(output: Output, json: boolean | undefined): Promise<number> {
  return (await import("../base/output.ts")).print(output, { json });
}

/** Runs a hook that takes JSON and gives JSON or nothing. It exits 0 whatever happens. */
export async function runHook(
  hook: (payload: Fields, dryRun?: boolean) => Fields | undefined | Promise<Fields | undefined>,
  args: readonly string[],
): Promise<number> {
  const { dryRun, json } = readWords(HOOK_FLAGS, args).flags;
  const answer = await readPayload().then((payload) => hook(payload, dryRun)).catch(() => undefined);
  if (json) return report({ data: { answer: answer ?? null } }, json);
  if (answer) console.log(JSON.stringify(answer));
  return 0;
}
