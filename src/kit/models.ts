import { Exit, KitbagError } from "../base/errors.ts";
import { suggestion } from "../base/words.ts";
import type { Mode } from "./mode.ts";

/** What Claude Code's aliases stand for. A launch passes the id, so a client update cannot change a mode's model. */
export const MODEL_IDS = { sonnet: "claude-sonnet-5-6", opus: "claude-opus-5-6", haiku: "claude-haiku-5-5" } as const;

/** The aliases that a subagent can ask for, and that a variable can redefine. */
export const MODEL_ALIASES: readonly string[] = ["sonnet", "opus", "haiku", "fable"];

/** Names that Claude takes, and that stand for no one model of ours. */
const CLAUDES_OWN = [...MODEL_ALIASES, "opusplan", "default", "best"];

/** Full ids by short name. */
export type ModelTable = ReadonlyMap<string, string>;

/** The built-in table under a profile's `claude.models`. */
export function modelTable(overrides: Readonly<Record<string, string>> = {}): Map<string, string> {
  return new Map(Object.entries({ ...MODEL_IDS, ...overrides }).map(([name, id]) => [name.toLowerCase(), id]));
}

/** A plain word is a short name or a slip of the keyboard. A suffix such as `[1m]` does not make it an id. */
export function isFullId(name: string): boolean {
  return /^[^[]*[\d./:-]/.test(name);
}

/** A short name keeps its suffix. One that only Claude can resolve stays as it is. */
export function modelId(table: ModelTable, name: string): string | undefined {
  const [word = "", suffix = ""] = name.toLowerCase().split(/(?=\[\w+\]$)/);
  const id = table.get(word);
  if (id !== undefined) return table.get(word + suffix) ?? (id.endsWith(suffix) ? id : id + suffix);
  return table.get(word + suffix) ?? (isFullId(name) || CLAUDES_OWN.includes(word) ? name : undefined);
}

/** The alias that a short name is, or that an Anthropic id belongs to. */
export function aliasOf(name: string): string | undefined {
  const word = name.toLowerCase();
  return MODEL_ALIASES.find((alias) => word.replace(/\[.*/, "") === alias || word.includes(`claude-${alias}`));
}

export function aliasVariable(alias: string): string {
  return `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`;
}

/** `Sonnet` for any Sonnet. Another maker's model keeps its id, whichever alias it stands in for. */
export function shortName(id: string): string {
  return aliasOf(id)?.replace(/^./, (initial) => initial.toUpperCase()) ?? id;
}

/** The full ids of a mode's models. Which short names are valid depends on the profile, so parsing cannot tell. */
export function modelsOfMode(
  mode: Mode,
  table: ModelTable,
): { driver: string | undefined; escalatesTo: string | undefined } {
  const resolve = (key: string, name: string): string => {
    const id = modelId(table, name);
    if (id !== undefined) return id;
    const remedy = `${suggestion(name, [...table.keys()])} Or give a full id, or add the name to claude.models.`;
    throw new KitbagError(Exit.usage, `${key}: unknown model "${name}"`, { path: mode.path, remedy });
  };
  return {
    driver: mode.driver && resolve("driver", mode.driver),
    escalatesTo: mode.escalates_to && resolve("escalates_to", mode.escalates_to),
  };
}
