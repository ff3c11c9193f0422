import { Exit, KitbagError } from "../../core/errors.ts";
import { claimQuietSync } from "../../engine/debounce.ts";
import { carryOut } from "../ask.ts";
import type { Call, Result } from "../result.ts";

export async function run(call: Call): Promise<Result> {
  const { check, quiet, dryRun } = call.flags;
  if (quiet && !check && !dryRun && !claimQuietSync(call.context)) return { changes: [] };
  if (!check) return await carryOut(call, { fetch: "due" });
  const result = await carryOut(call, { fetch: "due", dryRun: true });
  const drifted = result.changes?.length || result.notices?.some(({ level }) => level === "edited");
  if (!drifted) return result;
  const drift = new KitbagError(Exit.usage, "the disk has drifted from what is installed", {
    remedy: "Run `kitbag sync`.",
  });
  return { ...result, failures: [...result.failures ?? [], drift] };
}
