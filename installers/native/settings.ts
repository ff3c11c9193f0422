// A profile's settings for an agent, owned entry by entry, so that the user's and the agent's own can stand beside them.
import type { SettingsPlace } from "../../src/agents/agent.ts";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import type { Disk } from "../../src/base/disk.ts";
import { Exit, KitbagError, orElse } from "../../src/base/errors.ts";
import { hash } from "../../src/base/hash.ts";
import { canonicalJson, isObject, type Json, type JsonObject, overlay, valueAt } from "../../src/base/json.ts";
import { dirname } from "../../src/base/path.ts";
import { absolutePath } from "../../src/base/paths.ts";
import type { EntryArtifact } from "../../src/core/artifact.ts";
import { formatOf, isWholeList, parseData } from "../../src/formats/data.ts";
import type { EntryFormat } from "../../src/formats/editor.ts";
import { parseTomlExactly } from "../../src/formats/toml/document.ts";
import { spellExactly } from "../../src/formats/toml/spell.ts";
import { filledJson, type Placeholders } from "../../src/kit/placeholders.ts";
import { nativeOf } from "../../src/kit/profile.ts";
import { requirePresent } from "../../src/sources/away.ts";
import { type Install, placeholdersOf } from "../installer.ts";
import { entryLabel } from "../labels.ts";
import { listEditKey, withListEdits } from "./list_edits.ts";

export type Leaf = Pick<EntryArtifact, "key" | "item" | "value">;

/** One map or file of settings in a kit. For a TOML file, `exact` is the same tree with TOML's own types. */
export interface KitSettings {
  values: JsonObject;
  exact?: unknown;
  origin: string | undefined;
}

/** Keys under which an empty list or map says nothing, since what they hold only adds up. */
const ADDITIVE = ["hooks", "permissions", "env"];

export function isEmptyContainer(value: Json | undefined): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** Tells one entry from the others of an agent's folder. */
export function entryName(path: string, { key, item }: Pick<Leaf, "key" | "item">): string {
  return canonicalJson([path.slice(path.lastIndexOf("/") + 1), ...key, ...item ? [hash(canonicalJson(item))] : []]);
}

/** Each scalar is an entry, and so is each item of a list. A command line is one entry, as is any list in TOML. */
export function leavesOf(value: Json, format: EntryFormat, key: readonly string[] = []): Leaf[] {
  if (isEmptyContainer(value)) {
    return ADDITIVE.includes(key[0] ?? "") || (isObject(value) && key.length < 2) ? [] : [{ key, value }];
  }
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, member]) => leavesOf(member, format, [...key, name]));
  }
  if (!Array.isArray(value) || isWholeList(format, key)) return value === null ? [] : [{ key, value }];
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
  const data = orElse(() => parseData(text, format), (error) => {
    throw error.with({ exit: Exit.usage, path });
  });
  if (!isObject(data)) throw new KitbagError(Exit.usage, "is not a map of keys", { path, remedy: "Mend it." });
  const exact = format === "toml" ? filledJson(parseTomlExactly(text), placeholders, path) : undefined;
  return { values: filledJson(data, placeholders, path), exact, origin: path };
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
      : { values: filledJson(layer, placeholders, profile.path), origin: profile.path }
  );
}

export function mergedSettings(layers: readonly KitSettings[]): JsonObject {
  return layers.reduce((below, { values }) => withListEdits(overlay(below, values) as JsonObject), {});
}

function hasLongInteger(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(hasLongInteger);
}

/** The entries that put these settings in a file of the agent's. Each has the layer that it comes from as its origin. */
export function settingEntries(
  layers: readonly KitSettings[],
  path: string,
  place: Omit<SettingsPlace, "file">,
): EntryArtifact[] {
  const { format, selfSaved = [] } = place;
  return leavesOf(mergedSettings(layers), format).map((leaf) => {
    const editKeys = [listEditKey(leaf.key, "add"), listEditKey(leaf.key, "remove")];
    const keys = [leaf.key, ...editKeys];
    const { origin, exact } = layers.findLast(({ values }) => keys.some((key) => valueAt(values, key) !== undefined)) ??
      {};
    if (format === "toml" && exact === undefined && hasLongInteger(leaf.value)) {
      const remedy = "Write it in a TOML file of the kit, and name that file in `settings`.";
      throw new KitbagError(Exit.usage, `${leaf.key.join(".")} is too large to stay exact`, { path: origin, remedy });
    }
    const isAsWritten = exact !== undefined && editKeys.every((key) => valueAt(exact as Json, key) === undefined);
    const spelling = isAsWritten ? spellExactly(valueAt(exact as Json, leaf.key)) : undefined;
    const ifAbsent = selfSaved.includes(leaf.key[0] ?? "") || isEmptyContainer(leaf.value) || undefined;
    const label = entryLabel("setting", leaf.key.join("."));
    return { kind: "entry", format, path, label, origin, spelling, ifAbsent, ...leaf };
  });
}
