// The texts that kitbag installed from the user's kit. A merge needs them once both the kit and the disk have changed.
// Each transaction adds one file, so that a large install pays for one write.
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { encode, tryDecode, writeAll } from "../../base/text.ts";
import { removeIfPresent } from "../../base/write.ts";
import { parseStored, storedText } from "../stored/mod.ts";

/** By hash, a text and the places on the disk that it is the base of. */
export type Bases = Record<string, { text: string; places: string[] }>;

/** The same before it is stored. The bytes are those of the plan, so they cost no memory. */
export type NewBases = Record<string, { bytes: Uint8Array; places: string[] }>;

const folderOf = (home: string): string => `${home}/journal/bases`;

/** Oldest first. */
function packsOf(home: string): string[] {
  const ids = new Disk().list(folderOf(home)).filter((name) => /^\d+\.json$/.test(name)).map((name) => parseInt(name));
  return ids.sort((a, b) => a - b).map((id) => `${folderOf(home)}/${id}.json`);
}

/** A pack is not flushed, so a crash may have cut it short. Without its texts, a merge is a conflict. */
function readPack(path: string): Bases {
  return orElse(() => parseStored("bases", new Disk().text(path) ?? "", path).bases as Bases) ?? {};
}

/** Writes one base after the other, since all of a large install's as one text would take a sixth of its memory. */
function writePack(path: string, bases: Iterable<[string, Bases[string]]>): void {
  const [head = "", tail = ""] = storedText("bases", { bases: {} }, JSON.stringify).split("{}");
  using file = Deno.openSync(`${path}.new`, { write: true, create: true, truncate: true, mode: 0o600 });
  let opening = `${head}{`;
  for (const [digest, base] of bases) {
    writeAll(file, encode(`${opening}"${digest}":${JSON.stringify(base)}`));
    opening = ",";
  }
  writeAll(file, encode(`${opening === "," ? "" : opening}}${tail}`));
  Deno.renameSync(`${path}.new`, path);
}

function* textsOf(fresh: NewBases): Iterable<[string, Bases[string]]> {
  for (const [digest, { bytes, places }] of Object.entries(fresh)) {
    const text = tryDecode(bytes);
    if (text !== undefined) yield [digest, { text, places }];
  }
}

export function saveBases(home: string, transaction: number, fresh: NewBases): void {
  if (Object.keys(fresh).length === 0) return;
  Deno.mkdirSync(folderOf(home), { recursive: true, mode: 0o700 });
  writePack(`${folderOf(home)}/${transaction}.json`, textsOf(fresh));
}

export function loadBase(home: string, digest: string): Uint8Array | undefined {
  for (const path of packsOf(home).reverse()) {
    const text = readPack(path)[digest]?.text;
    if (text !== undefined) return encode(text);
  }
}

/** Folds all but the newest `retained` packs into one, which has the last text of each place. */
export function pruneBases(home: string, retained: number): void {
  const [oldest, ...later] = packsOf(home).slice(0, -retained);
  if (oldest === undefined || later.length === 0) return;
  const newest = new Map<string, [digest: string, text: string]>();
  for (const [digest, { text, places }] of [oldest, ...later].flatMap((path) => Object.entries(readPack(path)))) {
    for (const place of places) newest.set(place, [digest, text]);
  }
  const folded: Bases = {};
  for (const [place, [digest, text]] of newest) (folded[digest] ??= { text, places: [] }).places.push(place);
  writePack(oldest, Object.entries(folded));
  for (const path of later) removeIfPresent(path);
}
