import { orElse } from "../base/errors.ts";
import { type Json, mapText } from "../base/json.ts";
import { encode, tryDecode } from "../base/text.ts";
import { linesOf } from "../formats/markdown.ts";
import { textsIn } from "../gate/mod.ts";
import {
  filled,
  hasPlaceholders,
  PLACEHOLDER,
  type Placeholders,
  withPathPlaceholder,
  withPlaceholdersEscaped,
} from "../kit/placeholders.ts";

// The reverse of filling in placeholders, for a text or a value on its way into a kit.

/**
 * Returns a live text with a placeholder for the home's path. It also gets the placeholders of `like`, the text that
 * it replaces, wherever it still has their values. Without values, as in a project, it stays as it is.
 */
export function portable(text: string, values: Placeholders | undefined, like = ""): string {
  if (!values) return text;
  const used = (like.match(PLACEHOLDER) ?? []).filter((name) => /^\{\{kitbag\.(?:vars|folder)/.test(name));
  const byValue = new Map<string, string>(
    used.map((name) => [orElse(() => filled(name, values, undefined), () => ""), name]),
  );
  const known = [...byValue.keys()].filter(Boolean).sort((a, b) => b.length - a.length).map(RegExp.escape);
  const escaped = withPlaceholdersEscaped(text);
  const restored = known.length === 0 ? escaped : escaped.replace(
    new RegExp(`(?<![\\w-])(?:${known.join("|")})(?![\\w-])`, "g"),
    (value) => byValue.get(value) ?? value,
  );
  const homes = new Set([values.realHome ?? values.home, values.home]);
  const inProject = values.project ? withPathPlaceholder(restored, values.project, "project") : restored;
  return [...homes].reduce((rest, home) => withPathPlaceholder(rest, home), inProject);
}

export function portableBytes(bytes: Uint8Array, values: Placeholders | undefined): Uint8Array {
  const text = tryDecode(bytes);
  return text === undefined ? bytes : encode(portable(text, values));
}

/** Each of `texts` that the kit has among `written` keeps the kit's spelling, and each other is made portable. */
function respeller(written: readonly string[], texts: readonly string[], values: Placeholders | undefined) {
  const fill = (text: string): string => orElse(() => filled(text, values, undefined)) ?? text;
  const asWritten = new Map(written.map((text) => [fill(text), text]));
  const kept = new Set(texts);
  const replaced = written.filter((text) => hasPlaceholders(text) && !kept.has(fill(text))).join("\n");
  return (text: string): string => asWritten.get(text) ?? portable(text, values, replaced);
}

/** Returns the text that gives `edited` when it is filled in, and is as much like `written` as can be. */
export function portableEdit(written: string, edited: string, values: Placeholders | undefined): string {
  const lines = linesOf(edited);
  return lines.map(respeller(linesOf(written), lines, values)).join("");
}

/** Like `portableEdit`, for a value. */
export function portableValue<T extends Json>(value: T, values: Placeholders | undefined, written: Json = null): T {
  return mapText(value, respeller(textsIn(written), textsIn(value), values));
}

/** Whether `edited` has lost a variable of `written`, so that one machine's value would become every machine's. */
export function losesVariable(written: Json, edited: Json): boolean {
  const variablesOf = (value: Json): Set<string> => new Set(JSON.stringify(value).match(/\{\{kitbag\.vars\.[\w.-]+/g));
  return !variablesOf(written).isSubsetOf(variablesOf(edited));
}
