import { encode, sameBytes, tryDecode } from "../core/bytes.ts";
import type { Change } from "../core/change.ts";
import type { Draft } from "../core/draft.ts";
import { defaultMode } from "../core/write.ts";
import { maskText } from "../core/secrets.ts";
import type { Context } from "../kit/context.ts";
import { World } from "./world.ts";

/** The world as a verb edits it. Besides the intent it may write the kit's files, which are then part of the plan. */
export class EditedWorld extends World {
  readonly changes: Change[] = [];
  /** Shared sources whose entry in the lock is to be written anew, though they have not changed. */
  readonly relocks: Set<string> = new Set();

  constructor(readonly draft: Draft, context: Context) {
    super(draft.disk, context);
  }

  /** Writes a file of the kit, through a link if it is one. Without a label, it is one of many that have one line. */
  write(
    path: string,
    content: string | Uint8Array,
    { label, executable }: { label?: string; executable?: boolean } = {},
  ): void {
    const real = this.disk.real(path);
    const [present, bytes] = [this.draft.read(real), encode(content)];
    if (present?.type === "file" && sameBytes(present.bytes, bytes)) return;
    this.draft.write(real, {
      type: "file",
      bytes,
      mode: present?.type === "file" ? present.mode : defaultMode(executable),
    }, { durable: true });
    const shown = (of: Uint8Array): string => maskText(tryDecode(of) ?? "");
    const earlier = this.changes.find((change) => change.path === path);
    if (earlier?.diff) earlier.diff.after = shown(bytes);
    if (earlier || label === undefined) return;
    const diff = present?.type === "file" ? { before: shown(present.bytes), after: shown(bytes) } : undefined;
    this.changes.push({ action: present ? "update" : "create", kind: "file", path, label, ...diff && { diff } });
  }

  /** From here on, reads see what was written. */
  settle(): void {
    this.draft.settle();
    this.look(this.draft.disk);
  }
}
