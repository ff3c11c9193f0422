import { openParts, saveParts } from "../../base/cached_parts.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, orElseLater } from "../../base/errors.ts";
import { inert } from "../../base/terminal.ts";
import { converge } from "../../engine/converge.ts";
import { importContext } from "../../take/homes.ts";
import { changeLabel, changeLabels, changeOf } from "../../take/local_change.ts";
import { previewTake, type Take, take, type TakeOptions } from "../../take/mod.ts";
import { type Offer, withoutEditsOf } from "../../take/offer.ts";
import { canAsk, requestOf } from "./ask.ts";
import type { Call, Result } from "./call.ts";
import { askToSettle, type Settlement, sidesOf } from "./conflicts.ts";
import { askConsent } from "./consent.ts";

// Runs a take for `import`, `push` and `init`: it asks what a terminal can answer, and carries the rest out.

export interface Took extends Result {
  take: Pick<Take, "offers" | "written" | "doubts" | "withheld">;
}

async function askWhich(offers: readonly Offer[]): Promise<TakeOptions["chooses"]> {
  const labels = changeLabels(offers.filter(({ conflict }) => !conflict));
  if (labels.length === 0) return undefined;
  const prompts = await import("../../base/prompts.ts");
  const ticked = await prompts.ask(prompts.multiselect<string>, {
    message: "Take these into the kit? Space unticks one.",
    options: labels.map((value) => ({ value, label: inert(value) })),
    initialValues: labels,
    required: false,
  });
  const unticked = new Set(labels).difference(new Set(ticked));
  return (offer) => !unticked.has(changeLabel(offer));
}

/** Returns the options with a person's answers in them: to the gate's doubts, to conflicts, and which changes to take. */
async function withAnswers(call: Call, given: TakeOptions, asksWhich: boolean): Promise<TakeOptions> {
  if (!canAsk(call) || call.flags.dryRun) return { ...given, consent: { yes: call.flags.yes } };
  const unasked = await orElseLater(previewTake(call.context, given));
  const options = { ...given, consent: await askConsent(call, () => unasked?.doubts ?? []) };
  const hasAgreed = options.consent.answers?.values().some(Boolean);
  const { offers = [] } = (hasAgreed ? await previewTake(call.context, options) : unasked) ?? {};

  const settled: Record<Settlement, string[]> = { mine: [], theirs: [], keep: [], later: [] };
  for (const offer of offers.filter(({ conflict, theirs }) => conflict && theirs !== undefined)) {
    const isEntry = offer.places[0]?.part?.kind === "entry";
    settled[await askToSettle(call, sidesOf(offer), true)].push(isEntry ? `${offer.kind} ${offer.name}` : offer.path);
  }
  return {
    ...options,
    mine: [...given.mine ?? [], ...settled.mine],
    theirs: [...given.theirs ?? [], ...settled.theirs],
    keep: settled.keep,
    chooses: given.chooses ?? (asksWhich ? await askWhich(offers) : undefined),
  };
}

/** Takes this machine's changes into the kit, and installs the kit, in one plan. */
export async function takeChanges(call: Call, given: TakeOptions, asksWhich = false): Promise<Took> {
  openParts(call.context);
  const options = await withAnswers(call, given, asksWhich);
  let took: Take | undefined;
  const outcome = await converge(importContext(call.context), {
    ...requestOf(call, {}),
    // Here --force is about links. It must not also replace local changes, which are what a take is there to keep.
    force: false,
    canAsk: false,
    take: async (machine) => took = await take(machine, options),
  });
  if (!call.flags.dryRun) saveParts();
  const { offers = [], written = [], doubts = [], withheld = [], all = [] } = took ?? {};
  const isApplied = outcome.failures.every(({ exit }) => exit === Exit.unreachable);
  const taken = new Set(isApplied ? written : []);
  return {
    ...outcome,
    notices: withoutEditsOf(all, outcome.notices, new Disk()),
    data: { localChanges: offers.map((offer) => ({ ...changeOf(offer), taken: taken.has(offer) })) },
    take: { offers, written: [...taken], doubts, withheld },
  };
}
