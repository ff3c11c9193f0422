import type { Nameable } from "../engine/naming.ts";

/** One thing that this machine has otherwise than the kit, and than kitbag last wrote it. */
export interface LocalChange extends Nameable {
  action: "added" | "changed" | "removed";
  slot: string;
  /** Set when it cannot simply be taken, as when the kit has changed too. It says why, and how to settle that. */
  conflict?: string;
}

/** What a person calls a change. It is the same for every agent that has it. */
export function changeLabel({ action, kind, name, detail, conflict }: LocalChange): string {
  return `${action} ${kind} ${name}${detail ? ` ${detail}` : ""}${conflict ? " (conflict)" : ""}`;
}

export function changeLabels(changes: readonly LocalChange[]): string[] {
  return [...new Set(changes.map(changeLabel))];
}

export function changeOf({ action, kind, name, detail, slot, path, conflict }: LocalChange): LocalChange {
  return { action, kind, name, detail, slot, path, conflict };
}
