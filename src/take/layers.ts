import { listEditKey } from "../../installers/native/list_edits.ts";
import { mergedSettings, settingsLayers } from "../../installers/native/settings.ts";
import { Exit, orElse } from "../base/errors.ts";
import { canonicalJson, type Json, sameJson, valueAt, withValueAt } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { absolutePath } from "../base/paths.ts";
import { decode, encode } from "../base/text.ts";
import type { ManifestPlace } from "../core/origin.ts";
import { formatOf, isRecord, lacking, parseFile } from "../formats/data.ts";
import { linesOf } from "../formats/markdown.ts";
import { withData, withFileData } from "../formats/rewrite.ts";
import { filledJson, type Placeholders } from "../kit/placeholders.ts";
import { dotfilePlace } from "./files.ts";
import { type Batch, KitWriter } from "./kit_writer.ts";
import { portable, portableValue } from "./portable.ts";
import { Survey } from "./survey.ts";

// Writes changed settings into the files and maps that a kit keeps them in. Comments and layout there stay.

/** One change to a live file of settings. Without `to`, it is a removal. */
export interface EntryEdit {
  key: readonly string[];
  /** It adds an item to the list at `key`, or removes the item `from`. */
  isItem: boolean;
  from?: Json;
  to?: Json;
}

/** Where a kit keeps the settings of one live file: in the layers that a manifest lists, in a map there, or in a file. */
export interface SettingsPlaces {
  live: string;
  declared?: ManifestPlace;
  /** The file of the kit, if there is no `declared` or it lists no layer yet. */
  file?: string;
  values: Placeholders | undefined;
}

interface Layer {
  data: Json | undefined;
  save(data: Json): void;
}

export class SettingsWriter implements Batch {
  readonly edits: EntryEdit[] = [];

  constructor(readonly survey: Survey, readonly kit: KitWriter, readonly places: SettingsPlaces) {}

  static for(survey: Survey, kit: KitWriter, places: SettingsPlaces): SettingsWriter {
    const { declared, file } = places;
    return kit.batch(
      declared ? canonicalJson(declared) : `${file} ${places.values?.project}`,
      () => new SettingsWriter(survey, kit, places),
    );
  }

  /** A new file of the kit starts as the live one, so that its comments and long texts come along. */
  #newText(path: string, data: Json, live: string): string {
    const format = formatOf(path);
    const isInDoubt = (text: string): boolean =>
      this.survey.gate.doubtsAboutFile({ path, bytes: encode(text) }).length > 0;
    const isPlain = format === "jsonc" && !/^\s*\/[/*]/m.test(live);
    if (isPlain) return `${JSON.stringify(data, null, 2)}\n`;
    const lines = linesOf(live).filter((line) => !(/^\s*(?:#|\/\/)/.test(line) && isInDoubt(line)));
    const seeded = orElse(() => withData(lines.join(""), format, data, [live]));
    return seeded === undefined || isInDoubt(seeded) ? withData("", format, data, [live]) : seeded;
  }

  #fileLayer(path: string): Layer {
    const { kit, survey: { disk }, places: { live, values } } = this;
    const bytes = kit.bytes(path);
    const text = bytes && decode(bytes, path, Exit.usage);
    const save = (data: Json): void => {
      const liveText = formatOf(live) === formatOf(path) ? portable(disk.text(live) ?? "", values) : "";
      const edited = text === undefined
        ? this.#newText(path, data, liveText)
        : withFileData(path, text, data, [liveText]);
      kit.write(path, edited, "settings");
    };
    return { data: text === undefined ? undefined : parseFile(path, text), save };
  }

  #mapLayer(place: ManifestPlace): Layer {
    return { data: this.kit.get(place), save: (data) => this.kit.set(place, data) };
  }

  /** Returns the layers that the manifest itself lists, the lowest first. The last takes what is new. */
  #layers(): Layer[] {
    const { kit, places: { declared, file = "" }, survey: { context: { home } } } = this;
    if (!declared) return [this.#fileLayer(file)];
    if (declared.key[0] === "files") return [this.#mapLayer(dotfilePlace(kit, declared))];
    if (declared.key[1] !== "settings") return [this.#mapLayer(declared)];
    if (kit.get(declared) === undefined) kit.set(declared, relative(declared.kit, file));
    const listed = kit.get(declared);
    return [listed].flat().map((layer, index) => {
      if (typeof layer === "string") return this.#fileLayer(absolutePath(layer, home, declared.kit));
      return this.#mapLayer(Array.isArray(listed) ? { ...declared, key: [...declared.key, String(index)] } : declared);
    });
  }

  /** Returns what the profile's parent has, filled in, if it has a parent. */
  #inherited(): Json | undefined {
    const { kit, places: { declared, values }, survey: { context } } = this;
    const parent = declared && declared.key[0] !== "files" && kit.parentOf(declared);
    if (!parent) return undefined;
    if (declared.key[1] !== "settings") return valueAt(parent as unknown as Json, declared.key) ?? {};
    const install = { profile: { ...parent, vars: values?.vars }, folder: values?.folder ?? "" };
    return mergedSettings(settingsLayers(install, declared.key[0] ?? "", context));
  }

  #editValue(layers: Layer[], inherited: Json | undefined, { key: liveKey, to }: EntryEdit): void {
    const { values } = this.places;
    const key = portableValue([...liveKey], values);
    const holders = layers.filter(({ data }) => valueAt(data, key) !== undefined);
    if (to === undefined) { for (const layer of holders) layer.data = withValueAt(layer.data, key, undefined); }
    const layer = holders.at(-1) ?? layers.at(-1);
    if (!layer || (to === undefined && valueAt(inherited, liveKey) === undefined)) return;
    // A null hides what is inherited.
    layer.data = withValueAt(layer.data, key, portableValue(to ?? null, values, valueAt(layer.data, key)));
  }

  /** A list would hide the inherited one, so a profile writes only what it adds to that, or removes from it. */
  #editList(layers: Layer[], inherited: Json | undefined, liveKey: readonly string[], edits: EntryEdit[]): void {
    const { values, live } = this.places;
    const key = portableValue([...liveKey], values);
    const removed = edits.flatMap(({ from }) => from === undefined ? [] : [from]);
    const added = edits.flatMap(({ to }) => to === undefined ? [] : [to]);
    const listAt = (data: Json | undefined, at: readonly string[]): Json[] => [valueAt(data, at) ?? []].flat();
    const holder = layers.findLast(({ data }) => Array.isArray(valueAt(data, key)));
    const hides = inherited !== undefined || layers.length > 1;
    const replaced: Json[] = [];
    const drop = (layer: Layer, at: readonly string[], items: readonly Json[]): void => {
      const gone = new Set(items.map((item) => canonicalJson(item)));
      const { true: dropped = [], false: kept = [] } = Object.groupBy(
        listAt(layer.data, at),
        (item) => `${gone.has(canonicalJson(filledJson(item, values, live)))}`,
      );
      replaced.push(...dropped);
      const staysEmpty = hides && at === key;
      if (dropped.length > 0) {
        layer.data = withValueAt(layer.data, at, kept.length > 0 || staysEmpty ? kept : undefined);
      }
    };
    const append = (layer: Layer | undefined, at: readonly string[], items: readonly Json[]): void => {
      if (!layer || items.length === 0) return;
      const list = listAt(layer.data, at);
      layer.data = withValueAt(layer.data, at, [
        ...list,
        ...lacking(list, portableValue([...items], values, replaced)),
      ]);
    };
    for (const layer of layers) {
      drop(layer, key, removed);
      drop(layer, listEditKey(key, "add"), removed);
      drop(layer, listEditKey(key, "remove"), added);
    }
    if (holder || inherited === undefined) return append(holder ?? layers.at(-1), key, added);
    const below = listAt(inherited, liveKey);
    append(layers.at(-1), listEditKey(key, "add"), lacking(below, added));
    append(layers.at(-1), listEditKey(key, "remove"), lacking(lacking(below, removed), removed));
  }

  flush(): void {
    const layers = this.#layers();
    const before = layers.map(({ data }) => data);
    const inherited = this.#inherited();
    // Removals come first, so that a key can change from a value to a map or a list.
    const edits = this.edits.toSorted((a, b) => Number(a.to !== undefined) - Number(b.to !== undefined));
    for (const ofKey of Map.groupBy(edits, ({ key, isItem }) => canonicalJson([key, isItem])).values()) {
      const last = ofKey.at(-1);
      if (last?.isItem) this.#editList(layers, inherited, last.key, ofKey);
      else if (last) this.#editValue(layers, inherited, last);
    }
    // A record that was deleted here goes whole, with any key that another machine has given it since.
    const deleted = edits.flatMap(({ key, to }) =>
      to === undefined && key.at(-1) === "command" ? [key.slice(0, -1)] : []
    );
    for (const key of deleted.filter((each) => each.length > 0 && inherited === undefined)) {
      const hadType = before.some((data) => valueAt(data, [...key, "type"]) !== undefined);
      if (!hadType || layers.some(({ data }) => isRecord(valueAt(data, key)))) continue;
      for (const layer of layers) layer.data = withValueAt(layer.data, key, undefined);
    }
    for (const [index, { data = {}, save }] of layers.entries()) if (!sameJson(data, before[index])) save(data);
  }
}
