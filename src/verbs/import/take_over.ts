// Which originals leave the disk, once the kit holds their copies.
import { Exit } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { takeOriginals } from "../../core/originals.ts";
import { unfold } from "../../core/unfold.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { USER } from "../../state/state.ts";
import { contentFolders, type FoundItem } from "./find_content.ts";
import { leftName, type Placed } from "./import_items.ts";
import { sharedFolders } from "./keep_reasons.ts";
import { goneOriginals, setLeftAs, setOriginalsLeft } from "./left_in_place.ts";
import type { ImportScan } from "./scan.ts";

type Copy = readonly [FoundItem, Placed];

function whatOf([{ item }, { name }]: Copy): string {
  return `${item.kind} ${name}`;
}

function keyOf(copy: Copy): string {
  return `${copy[0].agentHome.slot} ${whatOf(copy)}`;
}

class TakeOver {
  /** By path, the slots that will stand in for it. */
  readonly #originals = new Map<string, string[]>();
  readonly #uninstalled: ReadonlySet<Copy>;
  readonly #leftBefore: ReadonlySet<string>;
  /** By the reason, the originals that this import is the first to leave in place. */
  readonly #newlyLeft = new Map<string, string[]>();

  constructor(
    readonly scan: ImportScan,
    readonly copies: readonly Copy[],
    readonly reasons: ReadonlyMap<FoundItem, string>,
  ) {
    const { machine } = scan;
    this.#leftBefore = new Set(Object.values(machine.intent(USER).leftAt ?? {}).flat());
    for (const copy of copies) setOriginalsLeft(machine.intent(USER), copy[0].agentHome.slot, whatOf(copy), []);
    const { agentInstalls = [], frozen } = copies.length > 0 ? new ResolvedScope(machine, USER) : {};
    const installed = new Set(
      agentInstalls.flatMap(({ owner, sources }) =>
        sources.flatMap(({ items }) => items.map(({ origin }) => `${owner} ${origin}`))
      ),
    );
    // A fault such as a clash of names fails the plan, which explains it better.
    const isFaulty = (slot: string): boolean => (frozen?.get(slot)?.exit ?? Exit.unreachable) !== Exit.unreachable;
    this.#uninstalled = new Set(
      copies.filter(([{ agentHome: { slot } }, { origin }]) => !installed.has(`${slot} ${origin}`) && !isFaulty(slot)),
    );
  }

  #take(original: string, slot: string): void {
    const path = this.scan.machine.disk.ownPath(original);
    this.#originals.set(path, [...new Set([...this.#originals.get(path) ?? [], slot])]);
  }

  #unfold(folders: readonly string[]): void {
    const { machine } = this.scan;
    const changes = folders.flatMap((folder) => unfold(machine.draft, USER, machine.context.home, folder));
    machine.changes.push(...changes);
    if (changes.length > 0) machine.settle();
  }

  #takeLink(path: string, slot: string): boolean {
    const { disk } = this.scan.machine;
    const isLink = disk.status(disk.ownPath(path))?.type === "link";
    if (isLink) this.#take(path, slot);
    return isLink;
  }

  /** The kit's copy of what stays is not installed here, so every other original that it stands for must stay too. */
  #heldBack(originals: readonly Copy[][]): Set<readonly Copy[]> {
    const mustStay = (copy: Copy): boolean =>
      copy[1].conflicts || copy[0].isPartial || this.reasons.has(copy[0]) || this.#uninstalled.has(copy);
    const heldBack = new Set(originals.filter((parts) => parts.some(mustStay)));
    for (const parts of heldBack) {
      const keys = parts.map(keyOf);
      for (const other of originals) if (other.some((part) => keys.includes(keyOf(part)))) heldBack.add(other);
    }
    return heldBack;
  }

  #explain({ item, original }: FoundItem, parts: readonly Copy[]): void {
    // A conflict is named with all the others that the import found.
    if (parts.some(([, { conflicts }]) => conflicts)) return;
    const reason = parts.map(([each]) => this.reasons.get(each)).find(Boolean);
    const why = parts.some((part) => this.#uninstalled.has(part))
      ? "the copy would not be installed. Look for its name under `disabled` and `skip`, and import again"
      : parts.some(([{ isPartial }]) => isPartial)
      ? "the kit does not have all of its files"
      : reason
      ? `${reason}. \`kitbag import --force\` takes it over`
      : `another ${item.kind} of its name or text stays`;
    if (this.#leftBefore.has(original) && !this.scan.force) return;
    const repository = this.scan.force ? undefined : this.scan.repositoryOf(original);
    if (repository) this.scan.leaveIn(repository, original);
    else this.#newlyLeft.getOrInsert(why, []).push(original);
  }

  /** An original and the files that it imports go or stay together. */
  #settle(parts: readonly Copy[], stays: boolean): void {
    const first = parts[0]?.[0];
    if (!first) return;
    if (stays) return this.#explain(first, parts);
    for (const [{ item, agentHome, original }] of parts) {
      // The copy may go to any of the agent's folders for its kind.
      const written = contentFolders(this.scan, agentHome).filter(({ kind }) => kind === item.kind);
      if (this.scan.force) this.#unfold([dirname(original), ...written.map(({ folder }) => folder)]);
      this.#take(original, agentHome.slot);
    }
    if (first.imports) {
      this.scan.warn(first.original, "what it imported is now a rule in the kit, so make your changes there");
    }
  }

  #sayWhatStays(): void {
    for (const [why, [path, ...others]] of this.#newlyLeft) {
      const message = `copied, and left in place, since ${why}.`;
      const also = others.map((other) => abbreviateHome(other, this.scan.machine.context.home)).join(", ");
      this.scan.warn(path ?? "", also ? `${message} The same goes for ${also}.` : message);
    }
  }

  #evict(): void {
    const { machine } = this.scan;
    takeOriginals(machine.draft, USER, this.#originals);
    machine.settle();
    for (const path of this.#originals.keys()) {
      machine.changes.push({ action: "remove", kind: "file", path, label: "imported", loss: true });
    }
    this.#originals.clear();
  }

  #partSharedFolders(): void {
    const { scan } = this;
    const { disk } = scan.machine;
    for (const agentHome of scan.agentHomes) {
      for (const folder of sharedFolders(scan, agentHome)) {
        if (!this.#takeLink(folder, agentHome.slot)) continue;
        const rest = disk.list(folder).filter((name) =>
          !name.startsWith(".") && !scan.isOurs(`${disk.real(folder)}/${name}`)
        );
        if (rest.length > 0) {
          scan.warn(folder, `is no longer a link, so it lacks what was not taken over: ${rest.join(", ")}`);
        }
      }
    }
  }

  run(): void {
    const { scan, copies } = this;
    const { machine } = scan;
    const intent = machine.intent(USER);
    const originals = [...Map.groupBy(copies, ([{ original }]) => original).values()];
    const heldBack = this.#heldBack(originals);
    for (const parts of originals) this.#settle(parts, heldBack.has(parts));
    this.#sayWhatStays();
    for (const parts of originals) {
      for (const copy of parts) {
        const [{ agentHome, original }, { digest }] = copy;
        setLeftAs(intent, agentHome.slot, leftName(whatOf(copy), original), heldBack.has(parts) ? digest : undefined);
      }
    }
    for (const group of Map.groupBy([...heldBack].flat(), keyOf).values()) {
      const [first] = group;
      const paths = group.map(([{ original }]) => original);
      if (first) setOriginalsLeft(intent, first[0].agentHome.slot, whatOf(first), paths);
    }
    this.#evict();
    if (scan.force) this.#partSharedFolders();
    for (const { slot, what, paths } of goneOriginals(machine.disk, intent)) {
      setOriginalsLeft(intent, slot, what, []);
      // A link that leads nowhere would be in the copy's way.
      for (const path of paths) this.#takeLink(path, slot);
      for (const path of paths) setLeftAs(intent, slot, leftName(what, path), undefined);
    }
    this.#evict();
  }
}

/** Takes each original into a backup, unless it has a reason to stay or its agent would not get the copy. */
export function takeOver(scan: ImportScan, copies: readonly Copy[], reasons: ReadonlyMap<FoundItem, string>): void {
  new TakeOver(scan, copies, reasons).run();
}
