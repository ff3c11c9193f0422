import type { Notice } from "../../core/change.ts";
import { transact } from "../../core/transact.ts";
import { counted } from "../../core/words.ts";
import { planKitAwareUndo } from "../../engine/undo.ts";
import type { Context } from "../../kit/context.ts";
import type { Call, Result } from "../result.ts";
import { badValue } from "../values.ts";

/** Later runs may have built on the one that was taken back, as a statusline does on a shim. */
async function driftNotice(context: Context, command: string): Promise<Notice[]> {
  const { converge } = await import("../../engine/converge.ts");
  const { changes } = await converge(context, { command, dryRun: true, fetch: "never" });
  const message = `${
    counted(changes.length, "change")
  } would bring the disk in line with what is still installed. Run \`kitbag sync\`.`;
  return changes.length > 0 ? [{ level: "warning", message }] : [];
}

export async function run({ context, flags, args: [typed], command }: Call): Promise<Result> {
  if (typed !== undefined && !/^\d+$/.test(typed)) throw badValue("the id", typed, "a number from `kitbag history`");
  const { changes, notices, transaction } = await transact(
    { home: context.kitbagHome, command, dryRun: flags.dryRun, attended: true, time: context.now },
    (draft) => planKitAwareUndo(draft, { id: typed === undefined ? undefined : Number(typed), force: flags.force }),
  );
  const isOutOfTurn = transaction !== undefined && typed !== undefined && Number(typed) < transaction - 1;
  return { changes, notices: [...notices, ...isOutOfTurn ? await driftNotice(context, command) : []], transaction };
}
