import { commaList } from "../../base/lists.ts";
import { inert } from "../../base/terminal.ts";
import { unknownName } from "../../base/words.ts";
import type { Consent } from "../../gate/mod.ts";
import { canAsk } from "../shared/ask.ts";
import type { Call } from "../shared/call.ts";
import { changeLabel, changeLabels, previewImport } from "../shared/differences.ts";
import type { LocalChange } from "./local_changes.ts";

export type Choice = (change: LocalChange) => boolean;

/** A name also stands for the keys and files below it, as `permissions` does for `permissions.allow`. */
function isNamed({ name }: LocalChange, typed: string): boolean {
  return name === typed || name.startsWith(`${typed}.`) || name.startsWith(`${typed}/`);
}

/** Which changes to take, by `--only` or from a list on the terminal. Nothing means all. */
export async function choose(call: Call, consent: Consent): Promise<Choice | undefined> {
  const names = commaList(call.flags.only);
  if (!names && (!canAsk(call) || call.flags.dryRun)) return undefined;
  const { local } = previewImport(call.context, { ...call.flags, consent });
  if (names) {
    const unknown = names.find((typed) => !local.some((change) => isNamed(change, typed)));
    if (unknown !== undefined) throw unknownName("change", unknown, [...new Set(local.map(({ name }) => name))]);
    return (change) => names.some((typed) => isNamed(change, typed));
  }
  const labels = changeLabels(local.filter(({ conflict }) => !conflict));
  if (labels.length === 0) return undefined;
  const prompts = await import("../../base/prompts.ts");
  const ticked = await prompts.ask(prompts.multiselect<string>, {
    message: "Take these into the kit? Space unticks one.",
    options: labels.map((value) => ({ value, label: inert(value) })),
    initialValues: labels,
    required: false,
  });
  return ticked.length === labels.length ? undefined : (change) => ticked.includes(changeLabel(change));
}
