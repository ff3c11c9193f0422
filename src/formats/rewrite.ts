// Gives a JSON or TOML text other data. Only what differs is edited, so that its comments and layout stay.
import { orElse } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, sameJson, valueAt } from "../base/json.ts";
import { formatOf, isYaml, parseData } from "./data.ts";
import { jsoncEditor } from "./json/mod.ts";
import { respellToml, spellingIn, tomlEditor } from "./toml/mod.ts";
import { withYamlData } from "./yaml_edit.ts";

type Value = Json | undefined;
type Key = readonly string[];

/** A list with comments is edited item by item. One without is quicker to write anew. */
function withList(text: string, key: Key, from: readonly Json[], to: Json[]): string {
  const hasComments = jsoncEditor.comments(jsoncEditor.read(text, { key })?.raw ?? "").length > 0;
  const idsOf = (list: readonly Json[]): Set<string> => new Set(list.map((item) => canonicalJson(item)));
  let edited = text;
  for (const id of hasComments ? idsOf(to).symmetricDifference(idsOf(from)) : []) {
    const value: Json = JSON.parse(id);
    const address = { key, item: { equals: value } };
    edited = jsoncEditor.read(edited, address)
      ? jsoncEditor.remove(edited, address, {})
      : jsoncEditor.write(edited, address, value, {});
  }
  return jsoncEditor.write(edited, { key }, to, {});
}

/** In TOML, a value is spelled as in the first of `models` that has it, so that `1.0` or a long text keeps its form. */
export function withData(text: string, format: "jsonc" | "toml", data: Json, models: readonly string[] = []): string {
  const editor = format === "toml" ? tomlEditor : jsoncEditor;

  function withValue(before: string, key: Key, from: Value, to: Value): string {
    if (sameJson(from, to)) return before;
    if (to === undefined) return editor.remove(before, { key }, {});
    const isNewTable = format === "toml" && from === undefined && isObject(to) && Object.keys(to).length > 0;
    if (isObject(to) && (isObject(from) || isNewTable)) {
      const names = new Set([from, to].flatMap((map) => Object.keys(map ?? {})));
      const byMember = (): string =>
        [...names].reduce(
          (rest, name) => withValue(rest, [...key, name], valueAt(from, [name]), valueAt(to, [name])),
          before,
        );
      // An inline table can only be written whole.
      return key.length === 0 ? byMember() : orElse(byMember, () => editor.write(before, { key }, to, {}));
    }
    if (format === "jsonc") {
      return Array.isArray(from) && Array.isArray(to)
        ? withList(before, key, from, to)
        : editor.write(before, { key }, to, {});
    }
    const written = editor.write(before, { key }, to, {});
    const model = models.find((each) => sameJson(valueAt(parseData(each, format), key), to));
    return model === undefined ? written : respellToml(written, key, spellingIn(model, key));
  }

  return withValue(text, [], parseData(text, format), data);
}

/** Like `withData`, for a file of a kit, which may also be YAML. */
export function withFileData(path: string, text: string, data: Json, models: readonly string[]): string {
  return isYaml(path) ? withYamlData(text, data) : withData(text, formatOf(path), data, models);
}
