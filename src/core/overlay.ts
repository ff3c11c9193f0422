import { Disk, type Node, type PathStatus } from "../base/disk.ts";
import { byText, parentOf } from "../base/paths.ts";

/** The disk as some planned writes will leave it, so that the rest of a plan can be worked out on top of them. */
export class Overlay extends Disk {
  constructor(readonly planned: ReadonlyMap<string, { before: Node | null; after: Node | null }>) {
    super();
  }

  /** Below a path that stops or starts being a folder, nothing on the real disk counts. */
  #isCutOff(path: string): boolean {
    for (let folder = parentOf(path); folder !== "/"; folder = parentOf(folder)) {
      const step = this.planned.get(folder);
      if (step && (step.before?.type !== "folder" || step.after?.type !== "folder")) return true;
    }
    return false;
  }

  override status(path: string): PathStatus | null {
    if (!this.planned.has(path)) return this.#isCutOff(path) ? null : super.status(path);
    const node = this.planned.get(path)?.after;
    if (!node) return null;
    const [mode, size] = node.type === "file" ? [node.mode, node.bytes.length] : [0o755, 0];
    return { type: node.type, mode, size, uid: Deno.uid() ?? 0, signature: "planned", changedAt: Infinity };
  }

  override node(path: string): Node | null {
    return this.planned.has(path) ? this.planned.get(path)?.after ?? null : super.node(path);
  }

  override list(path: string): string[] {
    const real = this.real(path);
    const added = [...this.planned.keys()].filter((each) =>
      each.startsWith(`${real}/`) && !each.includes("/", real.length + 1)
    );
    const names = [
      ...this.#isCutOff(`${real}/x`) ? [] : super.list(real),
      ...added.map((each) => each.slice(real.length + 1)),
    ];
    return [...new Set(names)].filter((name) => this.status(`${real}/${name}`)).sort(byText);
  }
}
