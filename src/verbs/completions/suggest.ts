import { CLIENT_IDS, NO_MODE } from "../../kit/names.ts";
import { STATUSLINE_SEGMENTS } from "../../kit/statusline_segments.ts";
import { flagNamed, type FlagSpecs, longName, readWords } from "../../runtime/entry.ts";
import { SHELLS } from "../shared/shells.ts";
import { CONFIG_KEYS, flagsOf, listed, SCAFFOLDED, type Verb, VERBS } from "../table.ts";
import type { LiveNames } from "./names.ts";

export interface Suggestion {
  word: string;
  brief?: string;
}

/** Paths are left to the shell, which knows how its user wants them. */
export type Suggestions = Suggestion[] | "files" | "folders";

/** The words that stand after the verb so far. */
interface Line {
  verb: string;
  args: string[];
  values: { profile?: string; kit?: string };
}

function offer(words: readonly string[], before = ""): Suggestion[] {
  return [...new Set(words)].map((word) => ({ word: before + word }));
}

/** The next of several names that commas separate. */
function nextInList(names: readonly string[], typed: string): string[] {
  const head = typed.slice(0, typed.lastIndexOf(",") + 1);
  return names.filter((name) => !head.split(",").includes(name)).map((name) => head + name);
}

function valuesOf(flag: string, { verb, args, values }: Line, typed: string, names: LiveNames): string[] {
  const profile = values.profile ?? args[0];
  if (flag === "profile") return verb === "launch" ? names.launchable() : names.profiles(values.kit);
  if (flag === "from" && verb === "launch") return names.launchable();
  if (flag === "client") return [...CLIENT_IDS];
  if (flag === "mode") return [...names.modes(profile), NO_MODE];
  if (flag === "preset") return names.presets(profile);
  if (flag === "agent") return nextInList(names.agents(), typed);
  if (flag === "segments") return nextInList(STATUSLINE_SEGMENTS, typed);
  return flag === "skillBudget" ? ["off"] : [];
}

function configWords([action, key, value]: readonly string[], typed: string, names: LiveNames): Suggestions {
  if (action === undefined) return offer(["get", "set", "unset"]);
  if (key === undefined) return offer([...CONFIG_KEYS, ...names.variables().map((name) => `vars.${name}`)]);
  if (action !== "set" || value !== undefined) return [];
  if (key === "profile") return offer(names.launchable());
  return key === "kit" ? "folders" : offer(key === "agents" ? nextInList(names.agents(), typed) : []);
}

/** Suggests by the argument's name in the table of verbs, so that a new verb needs nothing here. */
function argumentsOf({ args: spec }: Verb, { verb, args }: Line, typed: string, names: LiveNames): Suggestions {
  if (!spec || args.length >= (spec.max ?? Infinity)) return [];
  if (verb === "config") return configWords(args, typed, names);
  const name = spec.name.split(" ")[args.length] ?? spec.name;
  if (name === "PATH" || name === "FILE") return "files";
  if (name === "DIR" || verb === "add") return "folders";
  const byName: Record<string, () => readonly string[]> = {
    INSTALLER: () => names.installers(),
    AGENT: () => names.agents(),
    PROFILE: () => names.launchable(),
    SOURCE: () => names.sources(),
    NAME: () => verb === "new" ? [] : [...names.items(), ...verb === "remove" ? names.sources() : []],
    KIND: () => SCAFFOLDED,
    SHELL: () => SHELLS,
  };
  return offer((byName[name]?.() ?? []).filter((word) => !args.includes(word)));
}

/** What can stand where `typed` is, after these words of `kitbag`. The shell narrows it to what was typed. */
export function suggest(before: readonly string[], typed: string, names: LiveNames): Suggestions {
  const verbAt = before.findIndex((word) => !word.startsWith("-"));
  const [verb, words] = [before[verbAt], before.slice(verbAt + 1)];
  if (verb === undefined && typed.startsWith("-")) return offer(["--help", "--version"]);
  if (verb === undefined || (verb === "help" && words.length === 0)) {
    return listed().map(([word, { brief }]) => ({ word, brief }));
  }
  const known = VERBS[verb];
  if (!known || known.hidden) return [];
  if (words.includes("--")) return "files";
  const specs: FlagSpecs = { ...flagsOf(known), help: { short: "h", brief: "Print the help" } };
  const { flags, operands } = readWords(specs, words);
  const line: Line = { verb, args: operands, values: flags as Line["values"] };
  const last = flagNamed(specs, words.at(-1) ?? "");
  const awaiting = last && specs[last]?.value ? last : undefined;
  const [, flag = "", attached = typed] = !awaiting && /^(--[^=]+)=(.*)$/s.exec(typed) || [];
  const option = awaiting ?? flagNamed(specs, flag);
  if (option && specs[option]?.value === "DIR") return "folders";
  if (option) return offer(valuesOf(option, line, attached, names), flag && `${flag}=`);
  if (typed.startsWith("-")) {
    return Object.entries(specs).map(([name, { brief }]) => ({ word: `--${longName(name)}`, brief }));
  }
  return argumentsOf(known, line, typed, names);
}
