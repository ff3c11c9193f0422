import { Disk } from "../../base/disk.ts";
import { type Notice, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { sameJson } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { decodeLossily } from "../../base/text.ts";
import { attempt } from "../../runtime/entry.ts";
import type { Call } from "../shared/call.ts";

/** Returns the notices that the last push did not have too, and remembers these for the next. */
export function unsaid({ context, flags }: Call, notices: readonly Notice[]): Notice[] {
  const path = `${context.kitbagHome}/cache/said-by-push`;
  const idOf = ({ path, message }: Notice): string => hash(`${path} ${message}`);
  const said = decodeLossily(orElse(() => new Disk().bytes(path))).split("\n");
  const ids = notices.map(idOf);
  if (!flags.dryRun && !flags.only && !sameJson(ids, said.filter(Boolean))) {
    // Without the record, a warning is only said again.
    attempt(() => Deno.mkdirSync(dirname(path), { mode: 0o700 }));
    attempt(() => Deno.writeTextFileSync(path, ids.join("\n"), { mode: 0o600 }));
  }
  return notices.filter((notice) => flags.verbose || flags.json || !said.includes(idOf(notice)));
}
