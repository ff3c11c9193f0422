import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import type { LocalChange } from "./local_changes.ts";

/** The digests of one thing, each absent where the thing is. */
export interface Sides {
  here: string | undefined;
  kit: string | undefined;
  /** What kitbag last wrote, or last imported from an original that stayed. */
  last: string | undefined;
}

/** A value's digest, as a receipt has it. */
export function digestOf(value: unknown): string | undefined {
  return value === undefined ? undefined : hash(canonicalJson(value));
}

/** What this machine did to a thing, if anything, and whether the kit has moved too. */
export function localAction(
  { here, kit, last }: Sides,
): { action: LocalChange["action"]; clashes: boolean } | undefined {
  if (here === kit || here === last) return undefined;
  return { action: here === undefined ? "removed" : kit === undefined ? "added" : "changed", clashes: kit !== last };
}
