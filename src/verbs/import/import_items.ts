// Compares the user's own items with the kit's, and takes what is new or has changed.
import { abbreviateHome, absolutePath } from "../../base/paths.ts";
import {
  contentFolder,
  inheritedItems,
  itemsIn,
  openManifest,
  ownFolders,
  SHARED_FOLDER,
} from "../../edit/kit/own_kit.ts";
import { profileNames } from "../../kit/kit.ts";
import type { Item } from "../../sources/item.ts";
import { sourceId } from "../../sources/location.ts";
import { isInternal } from "../../sources/select.ts";
import { USER } from "../../state/state.ts";
import type { FoundItem } from "./find_content.ts";
import type { LocalChange } from "./local_changes.ts";
import { CHOOSE, type ImportScan } from "./scan.ts";
import { localAction } from "./three_way.ts";
import { contentDigest, ContentWriter, setAgents, wantedName, writeItem } from "./write_content.ts";

/** An item's name and path in the kit. With `conflicts`, another text has them, and nothing was written. */
export interface Placed {
  name: string;
  origin: string;
  conflicts?: boolean;
  /** The original's digest when the kit last had the same text. */
  digest?: string;
}

/** An item is for every agent only if these had it, beside all that its profile installs. */
const MAIN_AGENTS = ["claude", "codex"];

/** What `leftAs` calls an original that stays, as one of the items that it stands for. */
export function leftName(what: string, original: string): string {
  return `${what} at ${original}`;
}

function agentsOf(group: readonly FoundItem[]): string[] {
  return [...new Set(group.map(({ agentHome }) => agentHome.agent.id))].sort();
}

/** The items of one profile. Nothing is written, and no manifest is opened, until a change is chosen. */
export class ItemImport {
  readonly placed = new Map<FoundItem, Placed>();
  readonly #inherited: Item[] = [];
  readonly #own: Item[] = [];
  readonly #agents: string[];
  readonly #writers = new Map<string, ContentWriter>();

  constructor(
    readonly scan: ImportScan,
    readonly kit: string,
    readonly profile: string,
    readonly all: readonly FoundItem[],
  ) {
    const { machine } = scan;
    this.#agents = scan.agentHomes.filter((each) => each.profile === profile).map(({ agent }) => agent.id);
    if (!all.some(({ agentHome }) => agentHome.profile === profile)) return;
    if (!profileNames(machine.disk, kit).includes(profile)) return;
    const { installers = [] } = machine.profile(kit, profile);
    this.#agents.push(...installers.flatMap((id) => machine.agent(id)?.id ?? []));
    this.#inherited = inheritedItems(machine, kit, profile);
    this.#own = ownFolders(machine, kit, profile).flatMap((from) =>
      itemsIn(machine, from, { from, rule: true, internal: true })
    );
  }

  #digest(item: Item): string {
    return contentDigest(item, this.scan.machine.context.home);
  }

  /** Equal for items that an agent cannot tell apart. A rule's name is not loaded. */
  #identity(item: Item): string {
    return `${item.kind === "rule" ? "" : item.name}\0${this.#digest(item)}`;
  }

  #takes(action: LocalChange["action"], found: FoundItem, name: string, differsFrom?: Item): boolean {
    const { item: { kind }, agentHome: { slot }, original: path } = found;
    const conflict = differsFrom && `It differs from ${differsFrom.origin}. ${CHOOSE}`;
    return this.scan.changes.takes({ action, kind, name, slot, path, ...conflict && { conflict } });
  }

  #place(group: readonly FoundItem[], { name, origin }: Item, rest: Partial<Placed>): void {
    for (const each of group) this.placed.set(each, { name, origin, ...rest });
  }

  /** The kit's copy of an original that an earlier import left in place. */
  #earlierCopy({ item, agentHome: { slot }, original, isInstructions }: FoundItem): Item | undefined {
    const { leftAt } = this.scan.machine.intent(USER);
    const copies = [...this.#own, ...this.#inherited].filter(({ kind, name }) =>
      kind === item.kind && leftAt?.[`${slot} ${kind} ${name}`]?.includes(original)
    );
    // One original may stand for several items: a folder behind a link, or a file with what it imports.
    const isItsName = (name: string): boolean =>
      isInstructions
        ? `-${name}-`.includes(`-${item.name}-`)
        : item.kind === "rule" && name.startsWith(`${item.name}-`);
    return copies.find((copy) => this.#identity(copy) === this.#identity(item)) ??
      copies.find(({ name }) => name === item.name) ??
      copies.find(({ name }) => item.kind === "skill" || isItsName(name));
  }

  /** Three ways: the original, its copy, and the text that both last had. */
  #compare(group: readonly FoundItem[], first: FoundItem, earlier: Item): void {
    const { machine } = this.scan;
    const { item, agentHome: { slot }, original } = first;
    const list = this.#own.some(({ origin }) => origin === earlier.origin) ? this.#own : this.#inherited;
    const index = list.findIndex(({ origin }) => origin === earlier.origin);
    const copy = list[index] ?? earlier;
    const base = machine.intent(USER).leftAs?.[slot]?.[leftName(`${copy.kind} ${copy.name}`, original)];
    const [digest, inKit] = [this.#digest(item), this.#digest(copy)];
    const local = localAction({ here: digest, kit: inKit, last: base });
    if (!local) return this.#place(group, copy, { digest });
    const conflicts = local.clashes;
    if (this.#takes("changed", first, copy.name, conflicts ? copy : undefined)) {
      const { when } = copy.document.data;
      const document = {
        ...item.document,
        data: { ...item.document.data, ...when && { when } },
        repaired: [...item.document.repaired, ...when ? ["when"] : []],
      };
      const changed = list[index] = { ...item, document, name: copy.name, origin: copy.origin, agents: copy.agents };
      // A file that is there, and was refused this time, is no removal.
      writeItem(machine, changed, copy, (name) => machine.disk.typeOf(`${original}/${name}`) !== undefined);
      this.#place(group, copy, { digest });
    } else if (conflicts) this.#place(group, copy, { conflicts, digest: base });
  }

  #listed(agents: readonly string[]): string[] | undefined {
    return [...MAIN_AGENTS, ...this.#agents].every((id) => agents.includes(id)) ? undefined : [...agents];
  }

  /** What profiles share by links goes to a folder that each of them lists. */
  #writerFor(group: readonly FoundItem[]): ContentWriter {
    const { scan, scan: { machine }, kit, profile } = this;
    const reals = group.map(({ item }) => machine.disk.real(item.origin));
    const agents = agentsOf(group);
    const sharing = this.all.filter(({ item, agentHome }) =>
      item.kind === group[0]?.item.kind && agents.includes(agentHome.agent.id) &&
      reals.includes(machine.disk.real(item.origin))
    );
    const names = [...new Set(sharing.map(({ agentHome }) => agentHome.profile))].sort();
    return this.#writers.getOrInsertComputed(names.join("-"), (name) => {
      const editor = openManifest(machine, kit, profile);
      const from = `./${SHARED_FOLDER}/${name}`;
      if (names.length > 1 && !machine.profile(kit, profile).sources?.some((each) => each.from === from)) {
        const listed = editor.get("sources") ?? [];
        editor.set("sources", [...[listed].flat(), { from, rule: true }]);
      }
      const folder = names.length > 1 ? `${kit}/${SHARED_FOLDER}/${name}` : contentFolder(machine, kit, profile);
      machine.settle();
      return new ContentWriter(scan, folder, () => [...this.#own, ...this.#inherited]);
    });
  }

  #add(group: readonly FoundItem[], first: FoundItem): void {
    const { item } = first;
    const agents = agentsOf(group);
    const isSame = (each: Item): boolean => this.#identity(each) === this.#identity(item);
    const inherited = this.#inherited.filter((each) => agents.every((id) => each.agents?.includes(id) ?? true));
    const held = [...this.#own, ...inherited];
    const known = held.find(isSame);
    const rival = known || item.kind === "rule"
      ? undefined
      : held.find((each) =>
        each.kind === item.kind && each.name === item.name && (each.agents?.some((id) => agents.includes(id)) ?? true)
      );
    if (!this.#takes("added", first, known?.name ?? wantedName(first, agents), rival)) {
      return rival && this.#place(group, rival, { conflicts: true });
    }
    const writer = known ? undefined : this.#writerFor(group);
    const same = known ?? writer?.held.find(isSame);
    if (same?.agents && agents.some((id) => !same.agents?.includes(id))) {
      setAgents(this.scan.machine, same, this.#listed([...new Set([...same.agents, ...agents])].sort()));
    }
    const copy = same ?? writer?.add(first, agents, !this.#listed(agents));
    if (!copy) return;
    if (!known) this.#own.push(copy);
    this.#place(group, copy, { digest: this.#digest(item) });
  }

  /** What the manifest has to say for the chosen items to be installed as they were. */
  #completeManifest(): void {
    const { scan: { machine }, kit, profile } = this;
    const { home } = machine.context;
    const vault = [...this.placed.keys()].find((each) => each.vault)?.vault;
    if (vault && machine.profile(kit, profile).vault === undefined) {
      openManifest(machine, kit, profile).set("vault", abbreviateHome(vault, home));
    }
    // A source holds back what is marked internal, unless it says otherwise.
    for (const { folder, held } of this.#writers.values()) {
      const source = machine.profile(kit, profile).sources?.find(({ from }) =>
        absolutePath(from, home, kit) === folder
      );
      const isNeeded = [...this.placed].some(([{ item }, { origin }]) =>
        isInternal(item) && held.some((each) => each.origin === origin)
      );
      if (!source || source.internal || !isNeeded) continue;
      openManifest(machine, kit, profile).editSource(sourceId(source), () => ({ ...source, internal: true }));
    }
  }

  /** Gives the kit's copy of each item that has one. */
  run(): Map<FoundItem, Placed> {
    const found = this.all.filter(({ agentHome }) => agentHome.profile === this.profile);
    const earlier = new Map(found.map((each) => [each, this.#earlierCopy(each)]));
    const groups = Map.groupBy(found, (each) => `${earlier.get(each)?.origin}\0${this.#identity(each.item)}`);
    for (const group of groups.values()) {
      const first = group.find(({ isInstructions }) => isInstructions) ?? group[0];
      const copy = first && earlier.get(first);
      if (first && copy) this.#compare(group, first, copy);
      else if (first) this.#add(group, first);
    }
    this.scan.machine.settle();
    this.#completeManifest();
    return this.placed;
  }
}
