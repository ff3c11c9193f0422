// Merges a settings file or a manifest by its entries. By lines, two items that were added to one list are a conflict.
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { isObject, type Json, sameJson, valueAt } from "../../base/json.ts";
import { formatOf, isWholeList, parseData } from "../../formats/data.ts";
import type { EntryEditor } from "../../formats/editor.ts";
import { jsoncEditor } from "../../formats/json/mod.ts";
import { parseTomlExactly } from "../../formats/toml/document.ts";
import { respellToml, tomlEditor } from "../../formats/toml/mod.ts";
import { spellExactly } from "../../formats/toml/spell.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { withKey } from "../../formats/yaml_edit.ts";

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

type Value = Json | undefined;

function lacking(list: readonly Json[], items: readonly Json[]): Json[] {
  return items.filter((item) => !list.some((each) => sameJson(each, item)));
}

function keysOf(...values: Value[]): string[] {
  return [...new Set(values.filter(isObject).flatMap((value) => Object.keys(value)))];
}

/** Throws if both sides changed one entry in different ways. A list or map that is gone has lost its entries. */
function merged({ base, ours, theirs }: Sides<Value>, isToml: boolean, key: readonly string[] = []): Value {
  if (sameJson(ours, theirs) || sameJson(base, ours)) return theirs;
  if (sameJson(base, theirs)) return ours;
  const present = [base, ours, theirs].filter((value) => value !== undefined);
  if (present.every(isObject)) {
    return Object.fromEntries(
      keysOf(theirs, ours).flatMap((name) => {
        const [b, o, t] = [base, ours, theirs].map((value) => valueAt(value, [name]));
        const value = merged({ base: b, ours: o, theirs: t }, isToml, [...key, name]);
        return value === undefined ? [] : [[name, value]];
      }),
    );
  }
  const hasItems = !isWholeList(isToml ? "toml" : "json", key);
  if (hasItems && present.every(Array.isArray)) {
    const [b = [], o = [], t = []] = [base, ours, theirs] as (Json[] | undefined)[];
    const [added, removed] = [lacking(t, lacking(b, o)), lacking(o, b)];
    // A map in a list has no name, so one that both sides replaced may have been edited in two ways.
    const isEditedTwice = [lacking(t, removed), added, lacking(o, lacking(b, t))].every((items) =>
      items.some(isObject)
    );
    if (!isEditedTwice) return [...lacking(removed, t), ...added];
  }
  throw new KitbagError(Exit.conflict, `both changed ${key.join(".")}`);
}

/** Edits only what differs, so that the comments and the layout stay. */
function rewritten(
  editor: EntryEditor,
  text: string,
  from: Value,
  to: Value,
  key: readonly string[],
  spell: Respell,
): string {
  if (sameJson(from, to)) return text;
  if (to === undefined) return editor.remove(text, { key }, {});
  if (isObject(to) && (isObject(from) || editor === tomlEditor)) {
    return keysOf(from, to).reduce(
      (rest, name) => rewritten(editor, rest, valueAt(from, [name]), to[name], [...key, name], spell),
      text,
    );
  }
  if (editor === tomlEditor || !Array.isArray(from) || !Array.isArray(to)) {
    return spell(editor.write(text, { key }, to, {}), key);
  }
  const longer = lacking(from, to).reduce<string>(
    (rest, item) => editor.write(rest, { key, item: { equals: item } }, item, {}),
    text,
  );
  const edited = lacking(to, from).reduce<string>(
    (rest, item) => editor.remove(rest, { key, item: { equals: item } }, {}),
    longer,
  );
  return editor.write(edited, { key }, to, {});
}

type Respell = (text: string, key: readonly string[]) => string;

export function hasEntries(path: string): boolean {
  return /\.(?:jsonc?|toml|ya?ml)$/.test(path);
}

/** The text with both sides' entries. It starts from `draft`, a merge by lines, which has both sides' comments. */
export function mergeEntries(path: string, sides: Sides<string>, draft: string): string {
  const [isToml, isYaml] = [path.endsWith(".toml"), /\.ya?ml$/.test(path)];
  const parse = (text: string): Json =>
    isYaml ? parseYaml(text, path, Exit.usage) as Json ?? {} : parseData(text, formatOf(path));
  const wanted = merged({ base: parse(sides.base), ours: parse(sides.ours), theirs: parse(sides.theirs) }, isToml);
  const text = orElse(() => parse(draft)) === undefined ? sides.theirs : draft;
  const present = parse(text);
  if (isYaml) return keysOf(present, wanted).reduce((rest, name) => withKey(rest, name, valueAt(wanted, [name])), text);
  if (!isToml) return rewritten(jsoncEditor, text, present, wanted, [], (edited) => edited);
  return rewritten(tomlEditor, text, present, wanted, [], (edited, key) => {
    const side = sameJson(valueAt(parse(sides.ours), key), valueAt(wanted, key)) ? sides.ours : sides.theirs;
    return respellToml(edited, key, spellExactly(valueAt(parseTomlExactly(side) as Json, key)));
  });
}
