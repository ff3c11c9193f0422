// kitbag's own keys in an item's frontmatter. They are put in and taken out by line, so that every other byte stays.
import { lineEndingOf } from "../base/text.ts";

const OPENING = /^(\uFEFF?)---[ \t]*\r?\n(?=(?:[^]*?\n)??---[ \t]*(?:\r?\n|$))/;
const HEAD = /^(\uFEFF?)(---[ \t]*\r?\n)((?:[^]*?\n)??)(---[ \t]*(?:\r?\n|$))/;
/** A key's line, with the indented lines or list items below it. `when` is ours only as a map. */
const OWN_FIELD = /^(?:agents:|installAt:|when:(?= *(?:\{|\r?\n)))[^\n]*\n(?:(?:[ \t]+\S|- )[^\n]*\n)*/gm;

/** Returns the text without our keys. Frontmatter that held nothing else goes too. */
export function withoutOwnKeys(text: string): string {
  return text.replace(HEAD, (whole, bom: string, opening: string, yaml: string, closing: string) => {
    const rest = yaml.replace(OWN_FIELD, "");
    return rest === yaml ? whole : rest === "" ? bom : bom + opening + rest + closing;
  });
}

/** Returns the lines of our keys. */
export function ownKeysIn(text: string): string {
  return HEAD.exec(text)?.[3]?.match(OWN_FIELD)?.join("") ?? "";
}

/** Returns the text with `lines` at the top of its frontmatter, which is made if need be. */
export function withOwnKeys(text: string, lines: string): string {
  if (lines === "") return text;
  const eol = lineEndingOf(text);
  const ended = lines.replace(/\r?\n/g, eol);
  if (OPENING.test(text)) return text.replace(OPENING, (opening) => opening + ended);
  return text.replace(/^\uFEFF?/, (bom) => `${bom}---${eol}${ended}---${eol}`);
}

/** Returns the text with one of our keys set to a list, or taken out. */
export function withOwnList(text: string, key: "agents" | "installAt", list: readonly string[] | undefined): string {
  const others = (ownKeysIn(text).match(OWN_FIELD) ?? []).filter((field) => !field.startsWith(`${key}:`));
  const items = list?.map((item) => /^[\w~][\w:/.@-]*\w$/.test(item) ? item : JSON.stringify(item));
  const fields = [...others, ...items ? [`${key}: [${items.join(", ")}]\n`] : []];
  return withOwnKeys(withoutOwnKeys(text), fields.sort().join(""));
}
