// Asks a person about what the gate would keep on this machine, and records what they call no secret.
import { distinct } from "../../base/lists.ts";
import { inert, localiser } from "../../base/terminal.ts";
import { chooseKit } from "../../edit/install.ts";
import { newKitFolder } from "../../edit/kit/new_kit.ts";
import type { Machine, MachineDraft } from "../../engine/machine.ts";
import { withKey } from "../../formats/yaml_edit.ts";
import { type Doubt, doubtId, placeOfDoubt } from "../../gate/doubt.ts";
import { type Consent, Gate } from "../../gate/mod.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../../kit/names.ts";
import { fingerprint, lintSettingsPath, recordedFingerprints } from "../../kit/not_secrets.ts";
import { withHomePlaceholder } from "../../kit/placeholders.ts";
import { USER } from "../../state/state.ts";
import { canAsk } from "./ask.ts";
import type { Call } from "./call.ts";

/** Returns the gate to the kit that the user named, or else to their own. */
export function gateOf(machine: Machine, typedKit: string | undefined, consent?: Consent): Gate {
  const chosen = chooseKit(machine, typedKit, USER, DEFAULT_PROFILE);
  const kit = chosen === BUILTIN ? newKitFolder(machine.context, undefined) : chosen;
  return new Gate(machine.disk, kit, machine.config.vars, consent);
}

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

/** Lists texts as no secrets in the kit's lint.yaml, each as it is here and as the kit would have it. */
export function recordNotSecrets(machine: MachineDraft, kit: string, texts: readonly string[]): void {
  if (texts.length === 0) return;
  const added = texts.flatMap((text) => [text, withHomePlaceholder(text, machine.context.home)]).map(fingerprint);
  const all = new Set([...recordedFingerprints(machine.disk, kit), ...added]);
  const path = lintSettingsPath(kit);
  machine.write(path, withKey(machine.disk.text(path) ?? "", "notSecrets", [...all]), { label: "not a secret" });
  machine.settle();
}

/** Records what the user said to the gate's doubts, so that none is asked twice. Returns those that are still open. */
export function recordAnswers(machine: MachineDraft, gate: Gate): Doubt[] {
  recordNotSecrets(machine, gate.kit, gate.settled.flatMap(({ texts = [] }) => texts));
  const intent = machine.intent(USER);
  const isDeclined = (id: string): boolean => gate.consent.answers?.has(id) || intent.declined?.includes(id) || false;
  const declined = [...new Set(gate.withheld.map(doubtId))].filter(isDeclined);
  intent.declined = declined.length > 0 ? declined : undefined;
  return gate.withheld.filter((doubt) => !declined.includes(doubtId(doubt)));
}
