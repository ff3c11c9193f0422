// The table of kitbag's stored formats. Only this folder knows a version number, or reads an old shape.
import { Exit, KitbagError } from "../../base/errors.ts";
import { canonicalJson, isObject, type JsonObject } from "../../base/json.ts";
import { lineAt, withoutBom } from "../../base/text.ts";
import * as toV2 from "./version_2.ts";

/**
 * One step from an old shape to the next. For the state, the config and the receipts, `old` may be only the keys that a
 * transaction changed, and `home` is kitbag's folder.
 */
export type Step = (old: JsonObject, home?: string) => JsonObject;

/** By format, the steps to each version after the first. A format with no steps is at version 1. */
const FORMATS = {
  state: { 2: [toV2.renameAgents, toV2.switchHookOn, toV2.joinOriginals] },
  receipts: { 2: [toV2.addSubjects] },
  transaction: { 2: [toV2.describeUnlocated] },
  lock: { 2: [toV2.nameHashedKinds] },
  agents: { 2: [toV2.flagImported] },
  bases: {},
  config: {},
  location: {},
  fetch: {},
  snooze: {},
  marker: {},
} satisfies Record<string, Record<number, Step[]>>;

export type Format = keyof typeof FORMATS;

export function versionOf(format: Format): number {
  return Object.keys(FORMATS[format]).length + 1;
}

export function corrupt(path: string, reason: string, line?: number): KitbagError {
  const remedy = "Mend it or restore it from a backup. Nothing that it records is changed until then.";
  return new KitbagError(Exit.badTarget, `is corrupt: ${reason}`, { path, line, remedy });
}

/** Returns the data of a stored file in today's shape, without its version. */
export function parseStored(format: Format, text: string, path: string, home?: string): JsonObject {
  let parsed: unknown;
  try {
    parsed = JSON.parse(withoutBom(text));
  } catch (error) {
    const position = /position (\d+)/.exec(String(error))?.[1];
    throw corrupt(path, "not valid JSON", position === undefined ? undefined : lineAt(text, Number(position)));
  }
  const { version, ...data }: JsonObject = isObject(parsed) ? parsed : {};
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) {
    throw corrupt(path, "it has no version");
  }
  if (version > versionOf(format)) {
    const message = `has version ${version}, which is newer than this kitbag's ${versionOf(format)}`;
    throw new KitbagError(Exit.badTarget, message, { path, cause: "newer-format", remedy: "Upgrade kitbag." });
  }
  const steps = Object.values<Step[]>(FORMATS[format]).slice(version - 1).flat();
  return steps.reduce((old, step) => step(old, home), data);
}

/** Returns the text that stores `data`, under today's version. `spell` lays out the JSON. */
export function storedText(format: Format, data: object, spell = indented): string {
  return `${spell({ version: versionOf(format), ...data })}\n`;
}

/** The layout of a file that is committed, in which the order of keys must never change. */
export function sortedJson(data: object): string {
  return canonicalJson(data, 2);
}

function indented(data: object): string {
  return JSON.stringify(data, null, 2);
}
