// The places of a kit that hold an agent's settings, open for edits that keep their comments.
import { isEmptyContainer, type Leaf } from "../../../installers/native/settings.ts";
import { isObject, type Json, type JsonObject, sameJson, valueAt } from "../../base/json.ts";
import { absolutePath } from "../../base/paths.ts";
import { revertPart, writePart } from "../../core/parts.ts";
import type { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { formatOf, parseData } from "../../formats/data.ts";
import { spellExactly } from "../../formats/toml/spell.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import type { ImportedHome } from "./scan.ts";

/** The name in a kit of an install's folder of files, and without its extension of its settings. */
export function nativeName({ agent, profile }: ImportedHome): string {
  return `native/${agent.id}${profile === DEFAULT_PROFILE ? "" : `-${profile}`}`;
}

/** What the manifest itself has under `ID.KEY`. */
export function nativeValue(editor: ManifestEditor, id: string, key: string): Json | undefined {
  return valueAt(editor.get(id), [key]);
}

export function setNativeValue(editor: ManifestEditor, id: string, key: string, value: Json | undefined): void {
  const present = editor.get(id);
  if (sameJson(valueAt(present, [key]), value)) return;
  const changed: JsonObject = isObject(present) ? { ...present } : {};
  if (value === undefined) delete changed[key];
  else changed[key] = value;
  editor.set(id, changed);
}

/** One file or map of settings, with its placeholders as they are written. */
export class KitLayer {
  #text: string;

  constructor(
    readonly format: "jsonc" | "toml",
    readonly before: string,
    readonly store: (text: string) => void,
  ) {
    this.#text = before;
  }

  static ofMap(map: Json | undefined, store: (map: Json) => void): KitLayer {
    return new KitLayer("jsonc", JSON.stringify(map ?? {}), (text) => store(JSON.parse(text)));
  }

  /** `declare` names a new file in the manifest, once it is written. */
  static ofFile({ machine, kit }: ManifestEditor, named: string, declare?: () => void): KitLayer {
    const path = absolutePath(named, machine.context.home, kit);
    return new KitLayer(formatOf(path), machine.disk.text(path) ?? "", (text) => {
      machine.write(path, text, { label: "settings" });
      machine.settle();
      declare?.();
    });
  }

  valueAt(key: readonly string[]): Json | undefined {
    return valueAt(parseData(this.#text, this.format), key);
  }

  /** `exact` is the value with TOML's own types. */
  write(leaf: Leaf, exact?: unknown): void {
    const spelling = Array.isArray(exact) && exact.length > 0
      ? `[\n${exact.map((item) => `  ${spellExactly(item)},\n`).join("")}]`
      : exact === undefined
      ? undefined
      : spellExactly(exact);
    this.#text = writePart(this.#text, { kind: "entry", path: "", format: this.format, spelling, ...leaf }, {});
  }

  /** `hides`: a lower layer may have the same list, which would show again if this one went with its last item. */
  remove({ key, item }: Pick<Leaf, "key" | "item">, hides = false): void {
    this.#text = revertPart(this.#text, { kind: "entry", format: this.format, key, item }, undefined, {});
    // What is left empty would arrive as a setting of its own.
    const parent = item ? key : key.slice(0, -1);
    if (!(item && hides) && parent.length > 0 && isEmptyContainer(this.valueAt(parent))) this.remove({ key: parent });
  }

  save(): void {
    if (this.#text === this.before) return;
    const isNewJson = this.before === "" && this.format === "jsonc";
    this.store(isNewJson ? `${JSON.stringify(JSON.parse(this.#text), null, 2)}\n` : this.#text);
  }
}

/** The layers of `ID.settings` that this manifest lists, the lowest first, or else a new file. */
export function ownLayers(editor: ManifestEditor, agentHome: ImportedHome, format: string): KitLayer[] {
  const { id } = agentHome.agent;
  const listed = (): Json[] => [nativeValue(editor, id, "settings") ?? []].flat();
  const layers = listed().map((layer, index) =>
    typeof layer === "string" ? KitLayer.ofFile(editor, layer) : KitLayer.ofMap(layer, (map) => {
      const isList = Array.isArray(nativeValue(editor, id, "settings"));
      setNativeValue(editor, id, "settings", isList ? listed().with(index, map) : map);
    })
  );
  const named = `${nativeName(agentHome)}.${format === "toml" ? "toml" : "json"}`;
  return layers.length > 0
    ? layers
    : [KitLayer.ofFile(editor, named, () => setNativeValue(editor, id, "settings", named))];
}
