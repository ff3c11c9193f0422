// A profile's settings for an agent, owned entry by entry, so that the user's and the agent's own can stand beside them.
import { hasLongInteger, isObject, type Json, type JsonObject, sameJson, valueAt } from "../../src/base/json.ts";
import { formatOf, isWholeList, parseFile } from "../../src/formats/data.ts";
import { listEditKey, withLayer } from "./list_edits.ts";
import type { ManifestPlace } from "../../src/core/origin.ts";
import type { SettingsPlace } from "../../src/agents/agent.ts";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import type { Disk } from "../../src/base/disk.ts";
import { Exit, KitbagError, orElse } from "../../src/base/errors.ts";
import { dirname } from "../../src/base/path.ts";
import { absolutePath } from "../../src/base/paths.ts";
import type { EntryArtifact } from "../../src/core/artifact.ts";
import type { EntryFormat } from "../../src/formats/editor.ts";
import { parseTomlExactly } from "../../src/formats/toml/document.ts";
import { spellExactly } from "../../src/formats/toml/spell.ts";
import { filledJson, type Placeholders } from "../../src/kit/placeholders.ts";
import { nativeOf } from "../../src/kit/profile.ts";
import { requirePresent } from "../../src/sources/away.ts";
import { type Install, placeholdersOf } from "../installer.ts";

export type Leaf = Pick<EntryArtifact, "key" | "item" | "value">;

/** One map or file of settings in a kit. For a TOML file, `exact` is the same tree with TOML's own types. */
export interface KitSettings {
  values: JsonObject;
  exact?: unknown;
  /** The file that holds it, which for a map is the manifest. */
  path: string;
  isFile?: boolean;
}

/** Keys under which an empty list or map says nothing, since what they hold only adds up. */
const ADDITIVE = ["hooks", "permissions", "env"];

export function isEmptyContainer(value: Json | undefined): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** Each scalar is an entry, and so is each item of a list. A command line is one entry, as is any list in TOML. */
export function leavesOf(value: Json, format: EntryFormat, key: readonly string[] = []): Leaf[] {
  if (isEmptyContainer(value)) {
    return ADDITIVE.includes(key[0] ?? "") || (isObject(value) && key.length < 2) ? [] : [{ key, value }];
  }
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, member]) => leavesOf(member, format, [...key, name]));
  }
  if (!Array.isArray(value) || isWholeList(format, key)) return [{ key, value }];
  return value.map((item) => ({ key, item: { equals: item }, value: item }));
}

/** Reads a file of the kit that is in an agent's own syntax. */
export function readKitSettings(path: string, placeholders: Placeholders | undefined, disk: Disk): KitSettings {
  requirePresent(disk, path, dirname(path));
  const text = disk.text(path, Exit.usage);
  if (text === undefined) {
    const remedy = "Bring it back, or take it out of the profile's `settings`.";
    throw new KitbagError(Exit.usage, "is named in a profile, and does not exist", { path, remedy });
  }
  const format = formatOf(path);
  const data = orElse(() => parseFile(path, text), (error) => {
    throw error.with({ exit: Exit.usage, path });
  });
  if (!isObject(data)) throw new KitbagError(Exit.usage, "is not a map of keys", { path, remedy: "Mend it." });
  const exact = format === "toml" ? filledJson(parseTomlExactly(text), placeholders, path) : undefined;
  return { values: filledJson(data, placeholders, path), exact, path, isFile: true };
}

/** What a profile has under `ID.settings`, the lowest first. */
export function settingsLayers(
  { profile, folder }: Pick<Install, "profile" | "folder">,
  id: string,
  context: ScopeContext,
): KitSettings[] {
  const placeholders = placeholdersOf(profile, folder, context);
  return (nativeOf(profile, id).settings ?? []).map((layer) =>
    typeof layer === "string"
      ? readKitSettings(absolutePath(layer, context.home, profile.kit), placeholders, context.disk)
      : { values: filledJson(layer, placeholders, profile.path), path: profile.path ?? profile.kit }
  );
}

export function mergedSettings(layers: readonly KitSettings[]): JsonObject {
  return layers.reduce((below, { values, isFile = false }) => withLayer(below, values, isFile), {});
}

/** Returns how TOML is to spell a leaf. Throws for one that would not arrive as it was written. */
function spellingOf(leaf: Leaf, layer: KitSettings | undefined, format: EntryFormat): string | undefined {
  const isAsWritten = layer?.exact !== undefined && sameJson(valueAt(layer.values, leaf.key), leaf.value);
  if (isAsWritten && format === "toml") return spellExactly(valueAt(layer.exact as Json, leaf.key));
  const isExactJson = format !== "toml" && (leaf.value === null || /\.jsonc?$/.test(layer?.path ?? ""));
  if (isExactJson || (leaf.value !== null && !hasLongInteger(leaf.value))) return undefined;
  const problem = leaf.value === null ? "is null, which TOML cannot hold" : "is too large to stay exact";
  const remedy = `Write it in a ${
    format === "toml" ? "TOML" : "JSON"
  } file of the kit, and name that file in its place.`;
  throw new KitbagError(Exit.usage, `${leaf.key.join(".")} ${problem}`, { path: layer?.path, remedy });
}

/** The entry that puts one leaf of a layer in the file at `path`. */
export function settingEntry(
  leaf: Leaf,
  layer: KitSettings | undefined,
  path: string,
  format: EntryFormat,
  declared: ManifestPlace | undefined,
): EntryArtifact {
  const name = leaf.key.join(".");
  return {
    kind: "entry",
    format,
    path,
    label: `setting ${name}`,
    subject: { kind: "setting", name },
    origin: { via: "entry", path: layer?.path ?? "", declared },
    spelling: spellingOf(leaf, layer, format),
    ifAbsent: isObject(leaf.value) && isEmptyContainer(leaf.value) || undefined,
    ...leaf,
  };
}

/** The entries that put these settings in a file of the agent's. `declared` is where a manifest lists the layers. */
export function settingEntries(
  layers: readonly KitSettings[],
  path: string,
  { format, selfSaved = [] }: Omit<SettingsPlace, "file">,
  declared?: ManifestPlace,
): EntryArtifact[] {
  return leavesOf(mergedSettings(layers), format).map((leaf) => {
    const keys = [leaf.key, listEditKey(leaf.key, "add")];
    const layer = layers.findLast(({ values }) => keys.some((key) => valueAt(values, key) !== undefined));
    const entry = settingEntry(leaf, layer, path, format, declared);
    return selfSaved.includes(leaf.key[0] ?? "") || isEmptyContainer(leaf.value) ? { ...entry, ifAbsent: true } : entry;
  });
}
