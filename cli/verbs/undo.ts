import { transact } from "../../core/transact.ts";
import { planKitAwareUndo } from "../../engine/undo.ts";
import type { Call, Result } from "../result.ts";
import { badValue } from "../values.ts";

export async function run({ context, flags, args: [typed], command }: Call): Promise<Result> {
  if (typed !== undefined && !/^\d+$/.test(typed)) throw badValue("the id", typed, "a number from `kitbag history`");
  const { changes, notices, transaction } = await transact(
    { home: context.kitbagHome, command, dryRun: flags.dryRun, attended: true, time: context.now },
    (draft) => planKitAwareUndo(draft, { id: typed === undefined ? undefined : Number(typed), force: flags.force }),
  );
  return { changes, notices, transaction };
}
