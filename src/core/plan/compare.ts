// The one comparison of the kit, the disk, and what they last agreed on. Both directions read its differences.
import type { Json } from "../../base/json.ts";
import type { Claim } from "./claims.ts";

/** One state of a file, a block or an entry. */
export interface Version {
  digest: string;
  /** Where permissions count. */
  mode?: number;
  /** The text or bytes, read on use. An entry has its value as JSON, and a link its target. */
  content?(): Uint8Array | undefined;
  value?: Json;
}

/** Each is absent where the thing is. */
export interface Versions {
  /** What kitbag last wrote, or took on. */
  base?: Version;
  kit?: Version;
  disk?: Version;
}

export type Side = "kit" | "disk" | "both";

/** One thing that the kit and the disk disagree on, with the side that changed it. */
export interface Difference extends Versions {
  side: Side;
  claim: Claim;
  /** In a copied folder, the file's name. */
  file?: string;
}

/** The digest of what was never agreed on, or what a teammate wrote. */
export const UNKNOWN = "unknown";

export function sameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.digest === b?.digest && a?.mode === b?.mode;
}

/** Returns the side that changed, or nothing if the kit and the disk agree. */
export function sideOf({ base, kit, disk }: Versions): Side | undefined {
  if (sameVersion(kit, disk)) return undefined;
  if (sameVersion(base, disk)) return "kit";
  return sameVersion(base, kit) ? "disk" : "both";
}
