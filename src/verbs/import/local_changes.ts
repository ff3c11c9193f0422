import type { Kind } from "../../sources/kinds.ts";

/** One thing that this machine has otherwise than the kit, and than kitbag last wrote it. */
export interface LocalChange {
  action: "added" | "changed" | "removed";
  kind: Kind | "setting" | "server" | "file";
  /** What `--only` calls it: an item's or server's name, a setting's dotted key, a file's path in its agent's folder. */
  name: string;
  /** For one item of a list in the settings, that item, with credentials masked. */
  detail?: string;
  /** The install that has it, such as `claude:default`. */
  slot: string;
  /** Where it is, or was, on this machine. */
  path: string;
  /** Set when the kit has changed too, so that neither side can simply be taken. It says how to settle that. */
  conflict?: string;
}

/** All that an import came across, and which of it the user wants in the kit. */
export class LocalChanges {
  readonly found: LocalChange[] = [];

  constructor(readonly chooses: (change: LocalChange) => boolean = () => true) {}

  /** Records a change, and tells whether to write it to the kit. Ask before touching anything that belongs to it. */
  takes(change: LocalChange): boolean {
    this.found.push(change);
    return change.conflict === undefined && this.chooses(change);
  }
}
