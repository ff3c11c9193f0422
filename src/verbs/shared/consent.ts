// Asks a person about what the gate would keep on this machine.
import { distinct } from "../../base/lists.ts";
import { inert, localiser } from "../../base/terminal.ts";
import { type Doubt, doubtId, placeOfDoubt } from "../../gate/doubt.ts";
import { type Consent } from "../../gate/mod.ts";
import { canAsk } from "./ask.ts";
import type { Call } from "./call.ts";

/** `findDoubts` runs only where there is a terminal to ask on. */
export async function askConsent(call: Call, findDoubts: () => readonly Doubt[]): Promise<Consent> {
  const doubts = canAsk(call) && !call.flags.dryRun ? distinct(findDoubts(), doubtId) : [];
  if (doubts.length === 0) return { yes: call.flags.yes };
  const prompts = await import("../../base/prompts.ts");
  const shorten = localiser(call.context);
  const ticked = await prompts.ask(prompts.multiselect<string>, {
    message: "These stay on this machine. Space ticks one that may go to the others, and Enter goes on.",
    options: doubts.map((doubt) => ({
      value: doubtId(doubt),
      label: inert(shorten(`${placeOfDoubt(doubt)} ${doubt.reason}`)),
    })),
    required: false,
  });
  return { answers: new Map(doubts.map(doubtId).map((id) => [id, ticked.includes(id)])) };
}
