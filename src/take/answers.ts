import { chooseKit } from "../edit/install.ts";
import { newKitFolder } from "../edit/kit/new_kit.ts";
import { Machine, MachineDraft } from "../engine/machine.ts";
import { withKey } from "../formats/yaml_edit.ts";
import { type Doubt, doubtId } from "../gate/doubt.ts";
import { Gate } from "../gate/mod.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { fingerprint, lintSettingsPath, recordedFingerprints } from "../kit/not_secrets.ts";
import { withPathPlaceholder } from "../kit/placeholders.ts";

// The gate of a run, and the record of what the user said to its doubts.

/** Returns the gate to the user's own kit. */
export function gateOf(machine: Machine): Gate {
  const chosen = chooseKit(machine, undefined, USER, DEFAULT_PROFILE);
  const kit = chosen === BUILTIN ? newKitFolder(machine.context, undefined) : chosen;
  return new Gate(machine.disk, kit, machine.config.vars);
}

/** Lists texts as no secrets in the kit's lint.yaml, each as it is here and as the kit would have it. */
export function recordNotSecrets(machine: MachineDraft, kit: string, texts: readonly string[]): void {
  if (texts.length === 0) return;
  const added = texts.flatMap((text) => [text, withPathPlaceholder(text, machine.context.home)]).map(fingerprint);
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
