// Why a scope cannot be planned: something of the user's is in the way, or an agent would not read our block.
import { Exit, KitbagError, type Notice, withFlags } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { byteLength, decodeLossily } from "../../base/text.ts";
import { readBlock } from "../../formats/block.ts";
import type { Draft } from "../draft.ts";
import { partName } from "../parts.ts";
import type { Claim } from "./claims.ts";

export function conflictError(conflicts: readonly { path: string; claim: Claim }[]): KitbagError {
  const lines = conflicts.map(({ path, claim: { part } }) => `${path}${part ? ` (${partName(part)})` : ""}`);
  const remedies = conflicts.flatMap(({ claim }) => claim.artifact?.remedy ?? []);
  const message = lines.length === 1
    ? `${lines[0]} is not kitbag's, and differs from what would be installed`
    : `these are not kitbag's, and differ from what would be installed:\n  ${lines.join("\n  ")}`;
  return new KitbagError(Exit.conflict, message, {
    cause: "in-the-way",
    remedy: [
      ...distinct(remedies, (remedy) => JSON.stringify(remedy)),
      withFlags("--force backs up what is there and takes it over; uninstalling puts it back.", "force"),
      "Or move what is in the way, and run this again.",
    ],
  });
}

/** Throws if a block ends past what its agent reads, and warns if only the user's text does. */
export function checkLimit(draft: Draft, { path, artifact }: Claim): Notice[] {
  if (artifact?.kind !== "block" || !artifact.limit) return [];
  const node = draft.read(path);
  if (node?.type !== "file" || node.bytes.length <= artifact.limit.bytes) return [];
  const { bytes, reader } = artifact.limit;
  const end = byteLength(readBlock(decodeLossily(node.bytes), artifact)?.through ?? "");
  if (end <= bytes) {
    return [{
      level: "warning",
      path,
      message: `has ${node.bytes.length} bytes, and ${reader} reads only the first ${bytes}`,
    }];
  }
  throw new KitbagError(Exit.overBudget, `our block would end at byte ${end}, but ${reader} reads only ${bytes}`, {
    path,
    remedy: [
      `Shorten the file or the rules by ${end - bytes} bytes.`,
      withFlags("Leave rules out with --skip NAME.", "skip"),
    ],
  });
}
