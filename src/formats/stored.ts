import { Exit, KitbagError } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { lineAt, withoutBom } from "../base/text.ts";

/** `upgrades[0]` turns version 1 into version 2, and so on. The current version is the one past the last. */
export type Upgrades = readonly ((old: JsonObject) => JsonObject)[];

export function corrupt(path: string, reason: string, line?: number): KitbagError {
  const remedy = "Mend it or restore it from a backup. Nothing that it records is changed until then.";
  return new KitbagError(Exit.badTarget, `is corrupt: ${reason}`, { path, line, remedy });
}

/** Reads one of kitbag's own versioned JSON files, and brings it to the current version. */
export function parseStored(text: string, path: string, upgrades: Upgrades = []): JsonObject {
  let data: unknown;
  try {
    data = JSON.parse(withoutBom(text));
  } catch (error) {
    const position = /position (\d+)/.exec(String(error))?.[1];
    throw corrupt(path, "not valid JSON", position === undefined ? undefined : lineAt(text, Number(position)));
  }
  if (!isObject(data) || typeof data.version !== "number" || !Number.isInteger(data.version) || data.version < 1) {
    throw corrupt(path, "it has no version");
  }
  const current = upgrades.length + 1;
  if (data.version > current) {
    throw new KitbagError(Exit.badTarget, `has version ${data.version}, which is newer than this kitbag's ${current}`, {
      path,
      cause: "newer-format",
      remedy: "Upgrade kitbag.",
    });
  }
  return { ...upgrades.slice(data.version - 1).reduce((old, upgrade) => upgrade(old), data), version: current };
}

export function storedText(data: unknown): string {
  return `${JSON.stringify(data, null, 2)}\n`;
}
