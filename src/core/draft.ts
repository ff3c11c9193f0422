import { basename, dirname } from "node:path";
import { Disk, inTheWay, type Node, type PathStatus } from "../base/disk.ts";
import { hash } from "../base/hash.ts";
import { byText, isWithin, parentOf } from "../base/paths.ts";
import { encode, sameBytes } from "../base/text.ts";
import type { LayoutNotes } from "../formats/editor.ts";
import type { Part } from "./artifact.ts";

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

/** How a step is flushed, and how it is taken back after a later edit to the same file. */
export interface Handling {
  /** It holds text that no sync could make again. */
  durable?: boolean;
  /** One of kitbag's own JSON files, which is taken back key by key. */
  record?: boolean;
  /** The blocks and entries that change in a shared file, which are taken back one by one. */
  parts?: Part[];
  memo?: LayoutNotes;
}

export interface Step extends Handling {
  path: string;
  before: Node | null;
  after: Node | null;
}

/** A node whose bytes are among the backups. */
export type SavedNode = { type: "file"; hash: string; mode: number } | Exclude<Node, { type: "file" }>;

export function describeNode(node: Node): SavedNode {
  return node.type === "file" ? { type: "file", hash: hash(node.bytes), mode: node.mode } : node;
}

export function sameNode(a: Node | null, b: Node | null): boolean {
  if (a?.type === "file" && b?.type === "file") return a.mode === b.mode && sameBytes(a.bytes, b.bytes);
  if (a?.type === "link" && b?.type === "link") return a.target === b.target;
  return a?.type === b?.type;
}

/** The disk as it will be: planned writes laid over what is there. It never follows a link, and never writes. */
export class Draft {
  #steps = new Map<string, Step>();
  #added = new Map<string, Set<string>>();
  /** Bytes that must outlive pruning, by hash. */
  kept: Map<string, Uint8Array> = new Map();
  /** kitbag's own folder. The lock and the journal make theirs, so here they always exist. */
  readonly home: string;

  constructor(public disk: Disk, home: string) {
    this.home = disk.real(home);
  }

  /** Gives a function that forgets every write since this call. */
  checkpoint(): () => void {
    const [steps, kept, disk] = [new Map(this.#steps), new Map(this.kept), this.disk];
    return () => [this.#steps, this.kept, this.disk] = [new Map(steps), new Map(kept), disk];
  }

  /** Makes the writes so far visible through `disk`. */
  settle(): void {
    this.disk = new Overlay(new Map(this.#steps));
  }

  #isGiven(path: string): boolean {
    return isWithin(path, this.home) || path === `${this.home}/journal`;
  }

  #reachable(path: string): boolean {
    const parent = dirname(path);
    if (this.#isGiven(parent)) return true;
    const step = this.#steps.get(parent);
    if (step) return step.before?.type === "folder";
    return this.#reachable(parent) && this.disk.status(parent)?.type === "folder";
  }

  read(path: string): Node | null {
    const step = this.#steps.get(path);
    if (step) return step.after;
    if (this.#isGiven(path)) return { type: "folder" };
    return this.#reachable(path) ? this.disk.node(path) : null;
  }

  list(path: string): string[] {
    const onDisk = this.#reachable(`${path}/x`) ? this.disk.list(path) : [];
    return [...new Set([...onDisk, ...this.#added.get(path) ?? []])].filter((name) => {
      const step = this.#steps.get(`${path}/${name}`);
      return step ? step.after !== null : onDisk.includes(name);
    }).sort(byText);
  }

  /** Sets what stands at `path`, and gives the folders that had to be made for it. */
  write(path: string, after: Node | null, handling: Handling = {}): string[] {
    const made = after ? this.#makeFolder(dirname(path)) : [];
    const earlier = this.#steps.get(path);
    // Once a file also changes outside our parts, taking back the parts alone would drop that text.
    const changedWhole = earlier && !earlier.parts && !sameNode(earlier.before, earlier.after);
    const parts = handling.parts && !changedWhole ? [...earlier?.parts ?? [], ...handling.parts] : undefined;
    const before = earlier ? earlier.before : this.read(path);
    this.#steps.set(path, { ...earlier, ...handling, parts, path, before, after });
    const siblings = this.#added.get(dirname(path)) ?? new Set();
    this.#added.set(dirname(path), siblings.add(basename(path)));
    return made;
  }

  /** Writes one of kitbag's own JSON files, through a link if the user made it one. */
  writeRecord(path: string, text: string): void {
    const node: Node = { type: "file", bytes: encode(text), mode: 0o600 };
    this.write(this.disk.real(path), node, { record: true, durable: true });
  }

  #makeFolder(path: string): string[] {
    const node = this.read(path);
    if (node?.type === "folder") return [];
    if (node) throw inTheWay(path, `is a ${node.type} where a folder is needed`);
    return [...this.write(path, { type: "folder" }), path];
  }

  /** Has the node at `path` backed up for good, and gives it under the name `relative`. */
  keep(path: string, relative = ""): Record<string, SavedNode> {
    const node = this.read(path);
    // After an earlier edit in this plan, the file as the user left it is the backup that they will look for.
    for (const each of [node, this.#steps.get(path)?.before]) {
      if (each?.type === "file") this.kept.set(hash(each.bytes), each.bytes);
    }
    return node ? { [relative]: describeNode(node) } : {};
  }

  /** Removes whatever is at `path`, keeping it for good, and gives it by relative path. */
  evict(path: string, relative = ""): Record<string, SavedNode> {
    const saved = this.keep(path, relative);
    if (saved[relative]?.type === "folder") {
      for (const name of this.list(path)) Object.assign(saved, this.evict(`${path}/${name}`, `${relative}/${name}`));
    }
    this.write(path, null, { durable: true });
    return saved;
  }

  removeIfEmpty(path: string): boolean {
    const empty = !this.#isGiven(path) && this.read(path)?.type === "folder" && this.list(path).length === 0;
    if (empty) this.write(path, null);
    return empty;
  }

  /** What really changes, a folder before its content. */
  steps(): Step[] {
    return [...this.#steps.values()].filter((step) => !sameNode(step.before, step.after))
      .sort((a, b) => byText(a.path, b.path));
  }
}
