import { Disk, inTheWay, type Node, type PathStatus } from "../base/disk.ts";
import { hash } from "../base/hash.ts";
import { basename, dirname } from "../base/path.ts";
import { byText, isWithin } from "../base/paths.ts";
import { encode, sameBytes } from "../base/text.ts";
import type { LayoutNotes } from "../formats/editor.ts";
import type { Part } from "./artifact.ts";
import type { NewBases } from "./journal/bases.ts";
import { Spellings } from "./spellings.ts";

/** The paths that are written, and every folder above one. In small letters, for a disk that ignores case. */
class Touched {
  readonly #paths = new Set<string>();

  add(path: string): void {
    for (let each = path.toLowerCase(); !this.#paths.has(each); each = dirname(each)) this.#paths.add(each);
  }

  has(path: string): boolean {
    return this.#paths.has(path.toLowerCase());
  }
}

/** The disk as some planned writes will leave it, so that the rest of a plan can be worked out on top of them. */
class Overlay extends Disk {
  #byFolder?: Map<string, string[]>;
  #spellings?: Spellings;
  readonly #touched = new Touched();

  constructor(readonly planned: ReadonlyMap<string, { before: Node | null; after: Node | null }>) {
    super();
    for (const path of planned.keys()) this.#touched.add(path);
  }

  /** Below a path that stops or starts being a folder, nothing on the real disk counts. */
  #isCutOff(path: string): boolean {
    for (let folder = dirname(path); folder !== "/"; folder = dirname(folder)) {
      const step = this.planned.get(folder);
      if (step && (step.before?.type !== "folder" || step.after?.type !== "folder")) return true;
    }
    return false;
  }

  override isAsStored(folder: string): boolean {
    return !this.#touched.has(folder);
  }

  override status(path: string): PathStatus | null {
    if (!this.planned.has(path)) {
      const status = this.#isCutOff(path) ? null : super.status(path);
      this.#spellings ??= new Spellings(new Disk(), this.planned.keys());
      const others = status ? this.#spellings.of(path) : [];
      return others.length > 0 && others.every((other) => !this.planned.get(other)?.after) ? null : status;
    }
    const node = this.planned.get(path)?.after;
    if (!node) return null;
    const [mode, size] = node.type === "file" ? [node.mode, node.bytes.length] : [0o755, 0];
    return { type: node.type, mode, size, uid: Deno.uid() ?? 0, signature: "planned", changedAt: Infinity };
  }

  override node(path: string): Node | null {
    return this.planned.has(path) ? this.planned.get(path)?.after ?? null : super.node(path);
  }

  override lists(folder: string, name: string): boolean {
    return this.list(folder).includes(name);
  }

  override list(path: string): string[] {
    const real = this.real(path);
    this.#byFolder ??= Map.groupBy(this.planned.keys(), dirname);
    const added = this.#byFolder.get(real) ?? [];
    const names = [
      ...this.#isCutOff(`${real}/x`) ? [] : super.list(real),
      ...added.map((each) => basename(each)),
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
  /** The paths of the steps, and their folders. */
  readonly #spellings: Spellings;
  /** By folder, the names that a step leaves in it. */
  readonly #written = new Map<string, Set<string>>();
  /** By folder, its names on the disk, less some that are known to go. It keeps `removeIfEmpty` from listing again. */
  readonly #remaining = new Map<string, string[]>();
  /** The files of entries and kitbag's records as they were read, since each entry asks for its file in turn. */
  readonly #dataFiles = new WeakMap<Disk, Map<string, Node | null>>();
  /** It may name more than is still planned. */
  readonly touched: Touched = new Touched();
  /** Bytes that must outlive pruning, by hash. */
  kept: Map<string, Uint8Array> = new Map();
  readonly bases: NewBases = {};
  /** kitbag's own folder. The lock and the journal make theirs, so here they always exist. */
  readonly home: string;

  constructor(public disk: Disk, home: string) {
    this.home = disk.real(home);
    this.#spellings = new Spellings(disk);
  }

  /** Gives a function that forgets every write since this call. */
  checkpoint(): () => void {
    const [steps, kept, disk] = [new Map(this.#steps), new Map(this.kept), this.disk];
    return () => {
      [this.#steps, this.kept, this.disk] = [new Map(), new Map(kept), disk];
      this.#written.clear();
      this.#remaining.clear();
      for (const step of steps.values()) this.#set(step);
    };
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

  /** The step that decides what is at `path`. On a disk that ignores case, it may be spelled otherwise. */
  #stepAt(path: string): Step | undefined {
    const own = this.#steps.get(path);
    if (own?.after) return own;
    const steps = this.#spellings.of(path).flatMap((each) => this.#steps.get(each) ?? []);
    return steps.find(({ after }) => after) ?? own ?? steps[0];
  }

  #set(step: Step): void {
    const [folder, name] = [dirname(step.path), basename(step.path)];
    this.#steps.set(step.path, step);
    this.touched.add(step.path);
    this.#spellings.add(step.path);
    if (!this.#written.has(folder)) this.#spellings.add(folder);
    const names = this.#written.get(folder) ?? new Set();
    if (step.after) names.add(name);
    else names.delete(name);
    this.#written.set(folder, names);
  }

  #writtenIn(folder: string): Set<string>[] {
    return this.#spellings.of(folder).flatMap((each) => this.#written.get(each) ?? []);
  }

  #onDisk(folder: string): string[] {
    return this.#reachable(`${folder}/x`) ? this.disk.list(folder) : [];
  }

  read(path: string): Node | null {
    const step = this.#stepAt(path);
    if (step) return step.after;
    if (this.#isGiven(path)) return { type: "folder" };
    if (!this.#reachable(path)) return null;
    const { disk } = this;
    if (!/\.(?:jsonc?|toml|env)$/.test(path)) return disk.node(path);
    return this.#dataFiles.getOrInsertComputed(disk, () => new Map()).getOrInsertComputed(path, () => disk.node(path));
  }

  list(path: string): string[] {
    const untouched = this.#onDisk(path).filter((name) => !this.#stepAt(`${path}/${name}`));
    return [...untouched, ...this.#writtenIn(path).flatMap((names) => [...names])].sort(byText);
  }

  #isEmpty(folder: string): boolean {
    if (this.#writtenIn(folder).some((names) => names.size > 0)) return false;
    const names = this.#remaining.get(folder) ?? this.#onDisk(folder);
    this.#remaining.set(folder, names);
    while (names.length > 0 && this.#stepAt(`${folder}/${names.at(-1)}`)) names.pop();
    return names.length === 0;
  }

  /** Sets what stands at `path`, and gives the folders that had to be made for it. */
  write(path: string, after: Node | null, handling: Handling = {}): string[] {
    const standing = this.#stepAt(path);
    if (standing?.after) path = standing.path;
    const made = after ? this.#makeFolder(dirname(path)) : [];
    const earlier = this.#steps.get(path);
    // Once a file also changes outside our parts, taking back the parts alone would drop that text.
    const changedWhole = earlier && !earlier.parts && !sameNode(earlier.before, earlier.after);
    const parts = handling.parts && !changedWhole ? [...earlier?.parts ?? [], ...handling.parts] : undefined;
    const before = earlier ? earlier.before : this.read(path);
    this.#set({ ...earlier, ...handling, parts, path, before, after });
    return made;
  }

  /** Writes one of kitbag's own JSON files, through a link if the user made it one. */
  writeRecord(path: string, text: string): void {
    const node: Node = { type: "file", bytes: encode(text), mode: 0o600 };
    this.write(this.disk.real(path), node, { record: true, durable: true });
  }

  /** Makes a folder no more open than `mode`, if this plan creates it. One that is there is the user's. */
  limitNewFolder(path: string, mode: number): void {
    const step = this.#stepAt(path);
    if (step?.after?.type !== "folder" || step.before?.type === "folder") return;
    this.#set({ ...step, after: { type: "folder", mode: mode & (step.after.mode ?? 0o777) } });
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
    for (const each of [node, this.#stepAt(path)?.before]) {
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
    const empty = !this.#isGiven(path) && this.read(path)?.type === "folder" && this.#isEmpty(path);
    if (empty) this.write(path, null);
    return empty;
  }

  /** What really changes, a folder before its content. */
  steps(): Step[] {
    return [...this.#steps.values()].filter((step) => !sameNode(step.before, step.after))
      .sort((a, b) => byText(a.path, b.path));
  }
}
