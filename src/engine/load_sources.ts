import type { InstallContext, SourceItems } from "../../installers/installer.ts";
import { cachedPart } from "../base/cached_parts.ts";
import { Exit, KitbagError, type Notice, orElse, withFlags } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { basename } from "../base/path.ts";
import { byText, isWithin } from "../base/paths.ts";
import { firstFew } from "../base/words.ts";
import { folderDigest } from "../core/folder_files.ts";
import { discover, type Discovery, type DiscoveryOptions } from "../sources/discover.ts";
import type { Item } from "../sources/item.ts";
import { countedKind, traitsOf } from "../sources/kinds.ts";
import { repositoryId } from "../sources/location.ts";
import { ownOutput } from "../sources/own_output.ts";
import { dependencyNotices, hooksOf, leftOutNotices, submoduleNotices } from "../sources/parts.ts";
import { storedPlugins } from "../sources/remote_plugins.ts";
import { isInternal, select, type Selected, withPaths } from "../sources/select.ts";
import type { Store } from "../sources/store.ts";
import { requireUsable, SourceTree } from "../sources/tree.ts";
import { hiddenCharacters, htmlComments } from "../sources/vet.ts";
import type { WholePlugin } from "../sources/whole.ts";
import { DEFAULTS } from "../state/config.ts";
import { type Locked, readLock } from "../state/project_lock.ts";
import { isDisabled, type ScopeIntent } from "../state/state.ts";
import type { Machine } from "./machine.ts";
import { allRefusals, clashRefusal, type NamedSource, refusedNotices, withCommandsApart } from "./name_checks.ts";
import { SourcePlaces } from "./source_places.ts";
import { sourceLabel, type SourceRef } from "./source_refs.ts";
import { type ChosenServer, chosenServer, type OfferedServer, offeredServers } from "./source_servers.ts";
// Few sources have a patch, and applying one needs a package.
import defer * as patches from "../sources/patches.ts";
import defer * as whole from "../sources/whole.ts";
import defer * as ownFiles from "./team/own_files.ts";

/** A source, read. Its `items` still include the disabled ones. */
export interface LoadedSource extends SourceItems, Selected {
  ref: SourceRef;
  discovery: Discovery;
  offered: OfferedServer[];
  /** Those of them that were asked for by name. */
  servers: Map<string, ChosenServer>;
  /** Its parts that are not installed. */
  leftOut: Notice[];
  places: SourcePlaces;
  tree: SourceTree;
}

type Reading = DiscoveryOptions["reading"];

export function itemDigest(item: Item): string {
  if (item.kind !== "skill") return hash(item.text);
  return folderDigest(item.pluginFiles.size > 0 ? new Map([...item.pluginFiles, ...item.files]) : item.files);
}

function isClean(item: Item): boolean {
  return item.kind === "skill" &&
    cachedPart(() => ["clean", itemDigest(item), item.name], () => hiddenCharacters(item).length === 0);
}

/** The hash that a project's lock records: of the selected items, less those that this machine's environment adds. */
export function contentHash({ items, ref }: LoadedSource, kinds: readonly string[]): string {
  const lasting = items.filter((item) => kinds.includes(item.kind) && (ref.entry.internal || !isInternal(item)));
  return hash(lasting.map((item) => `${item.kind} ${item.name} ${itemDigest(item)}`).sort(byText).join("\n"));
}

/** Reads each source once for a scope, however many agents get it. */
export class SourceLoader {
  readonly #loaded = new Map<string, LoadedSource>();

  constructor(
    readonly machine: Machine,
    readonly intent: ScopeIntent,
    readonly store: Store,
    readonly context: Pick<InstallContext, "root" | "sourceNotices">,
  ) {}

  all(): LoadedSource[] {
    return [...this.#loaded.values()];
  }

  load(ref: SourceRef): LoadedSource {
    const key = canonicalJson([ref.location, ref.entry, ref.block, ref.patches, ref.disabled]);
    const loaded = this.#loaded.get(key) ?? this.#read(ref);
    this.#loaded.set(key, loaded);
    return loaded;
  }

  #folder({ location, key, entry, kit }: SourceRef): string {
    const { disk, context } = this.machine;
    if (key === undefined && location.type === "folder") {
      if (kit !== context.program.root) requireUsable(disk, location.path, "source");
      return location.path;
    }
    const revision = this.intent.revisions[key ?? ""];
    const folder = revision && this.store.revision(disk, key ?? "", revision);
    if (folder) return folder;
    const { error, latest } = this.store.record(disk, key ?? "");
    if (revision === undefined && latest !== undefined && error === undefined) {
      const details = { cause: "held-update", remedy: "Run `kitbag sync`." } as const;
      throw new KitbagError(Exit.unreachable, `${entry.from} is fetched, but not yet installed`, details);
    }
    const message = error ?? `${entry.from} is not in the store`;
    const remedy = [withFlags("Run this without --no-fetch.", "no-fetch"), "`kitbag update` fetches every source."];
    throw new KitbagError(Exit.unreachable, message, { remedy });
  }

  #places(ref: SourceRef): SourcePlaces {
    const { key, entry } = ref;
    const revision = this.intent.revisions[key ?? ""] ?? "";
    const plugins = key === undefined ? [] : storedPlugins(this.machine.disk, this.store, { key, entry }, revision);
    return new SourcePlaces(ref, this.#folder(ref), revision, plugins);
  }

  #read(ref: SourceRef): LoadedSource {
    const places = this.#places(ref);
    const notices: Notice[] = [];
    const read = (reading: Reading): LoadedSource => {
      notices.length = 0;
      return orElse(() => this.#readFrom(ref, places, reading, notices), (error) => {
        throw places.shownIn(error);
      });
    };
    let loaded = read(ref.kit ? "kit" : "source");
    const locked = this.#lockEntry(ref);
    if (locked && contentHash(loaded, locked.hashed) !== locked.hash) {
      const first = orElse(() => read("first"));
      loaded = first && contentHash(first, locked.hashed) === locked.hash ? first : read("source");
    }
    const isFault = ({ cause }: Notice): boolean => ref.kit !== undefined && cause === "skipped";
    this.context.sourceNotices.push(
      ...notices.map((notice) => ({
        source: ref.id,
        notice: { ...notice, path: notice.path && places.show(notice.path) },
        isFault: isFault(notice),
      })),
    );
    return loaded;
  }

  /** A teammate must get what the lock was made from, though a manifest would be read otherwise now. */
  #lockEntry({ added, key, id }: SourceRef): Locked | undefined {
    const { root } = this.context;
    return added?.shared && key && root ? orElse(() => readLock(this.machine.disk, root))?.sources[id] : undefined;
  }

  #tree(ref: SourceRef, places: SourcePlaces): SourceTree {
    const { disk, context } = this.machine;
    const [boundary, isLive] = [ref.kit ?? places.folder, ref.key === undefined];
    const tree = new SourceTree(
      disk,
      boundary,
      isLive,
      isLive && ref.kit !== context.program.root ? boundary : undefined,
    );
    for (const { folder } of places.plugins) if (folder) tree.include(folder);
    if (ref.patches && disk.typeOf(ref.patches)) patches.applyPatches(tree, ref.patches, (name) => places.pathOf(name));
    return tree;
  }

  #readFrom(ref: SourceRef, places: SourcePlaces, reading: Reading, notices: Notice[]): LoadedSource {
    const { id, name, block, entry, location } = ref;
    const { disk, context } = this.machine;
    const [tree, { folder }, show] = [this.#tree(ref, places), places, (path: string): string => places.show(path)];
    const root = entry.subdir ? `${folder}/${entry.subdir}` : folder;
    if (tree.typeOf(root) !== "folder") {
      throw new KitbagError(ref.key ? Exit.refused : Exit.unreachable, `${entry.from} has no folder ${entry.subdir}`, {
        remedy: withFlags("Check --from.", "from"),
      });
    }
    const ownName = basename(
      entry.subdir ?? (location.type === "git" ? repositoryId(location.url).replace(":", "/") : location.path),
    );
    const isOutput = tree.isLive && !ref.kit ? ownOutput(disk, context.kitbagHome) : undefined;
    const project = this.context.root ?? "";
    const own = ref.inPlace && ownFiles.readOwnFiles(ref, { ...this.machine.contextAt(project), root: project });
    const discovery = own?.discovery ??
      discover(tree, root, ownName, entry, { reading, fetched: places.pluginRoots(), isOutput });
    const internal = entry.internal || !ref.isLocked && context.env.KITBAG_INSTALL_INTERNAL === "1";
    // Naming an item is asking for it, listed or not.
    const candidates = [...discovery.candidates, ...entry.unlisted || entry.only ? discovery.unlisted : []];
    const plugins = entry.whole ? this.#wholePlugins(tree, discovery, ref) : undefined;
    // A whole plugin's items are read only for their review, and its agent judges whether they load.
    const selected = plugins
      ? { ...select(candidates, { internal: true }, true), refused: [], heldBack: [] }
      : select(candidates, { ...entry, internal }, true);
    const source = {
      id,
      label: sourceLabel(ref),
      name,
      block,
      show,
      isAdded: ref.added !== undefined,
      skipsRefused: entry.skipRefused,
    };
    const items = this.#vetted(ref, source, selected, places, notices);
    const enabled = items.filter((item) => !isDisabled(this.intent, item.name, ref.disabled));

    const offered = offeredServers(tree, discovery.declared, entry.mcp !== undefined);
    const servers = own?.servers ?? new Map(
      entry.mcp?.map((each) => [each, chosenServer(offered, each, this.context.root !== undefined)]),
    );
    // With --only, a marketplace's other plugins are not wanted.
    const declared = discovery.declared.filter(({ plugin }) =>
      !entry.only?.length || discovery.declared.length === 1 || items.some((item) => item.plugin.root === plugin.root)
    );
    const hooks = entry.hooks || plugins ? declared.flatMap((each) => hooksOf(tree, each)) : [];
    const leftOut = ref.kit ? [] : [
      ...submoduleNotices(tree, folder, root, discovery),
      ...dependencyNotices(declared),
      ...plugins ? [] : leftOutNotices(tree, root, { ...discovery, declared }, entry, source.isAdded),
    ];
    // An item that is not selected is read only for its name, so its warnings are dropped.
    const unselected = [...discovery.candidates, ...discovery.unlisted].filter(({ path }) =>
      !items.some(({ origin }) => origin === path)
    );
    const isOfSelected = ({ path }: Notice): boolean => !unselected.some((each) => path && isWithin(each.path, path));
    notices.push(
      ...[...leftOut, ...tree.notices, ...own ? [] : enabled.flatMap(htmlComments)].filter(isOfSelected),
      ...heldBackNotice(ref, selected),
      ...unchosenNotice(ref, offered.map((each) => each.name).filter((each) => !plugins && !servers.has(each))),
    );
    return {
      ...source,
      ...selected,
      ...{ items, ref, discovery, offered, servers, hooks, plugins, leftOut, places, tree },
      // A link would lead to the text without its patch.
      copiesMemories: entry.copy || tree.patched.size > 0,
      isLive: tree.isLive,
      isOwn: tree.isLive && ref.kit !== undefined && ref.kit !== context.program.root,
    };
  }

  #wholePlugins(tree: SourceTree, discovery: Discovery, { id, entry }: SourceRef): WholePlugin[] {
    const { only, skip, mcp, rename = {} } = entry;
    const fault = this.context.root !== undefined
      ? "is for a user, and not for a project"
      : only || skip?.length || mcp || Object.keys(rename).length > 0
      ? "takes no `only`, `skip`, `mcp` or `rename`"
      : undefined;
    if (!fault) return whole.wholePlugins(tree, discovery, entry.plugin);
    throw new KitbagError(Exit.usage, `${id}: a whole plugin ${fault}`, {
      remedy: "Install its parts, without `whole`.",
    });
  }

  /** The items that may be installed. Unless the entry skips the others, it throws one error that names them all. */
  #vetted(ref: SourceRef, source: NamedSource, selected: Selected, places: SourcePlaces, notices: Notice[]): Item[] {
    const { entry } = ref;
    const all = selected.items.map((item) => withPaths(item, entry.paths));
    const enabled = all.filter((item) => !isDisabled(this.intent, item.name, ref.disabled));
    const hidden = (entry.allowHidden ? [] : enabled).flatMap((item) =>
      (isClean(item) ? [] : hiddenCharacters(item)).slice(0, 1).map((error) => ({
        item,
        label: `${item.kind} ${item.name}`,
        error,
      }))
    );
    const refused = [...selected.refused, ...hidden].map(({ label, error }) => ({
      label,
      error: places.shownIn(error),
    }));
    const isSound = (item: Item): boolean => !hidden.some((each) => each.item === item);
    const overCap = ref.kit || ref.isLocked ? [] : this.#overCap(ref, enabled.filter(isSound));
    if (overCap.length > 0 || refused.length > 0 && !entry.skipRefused) {
      const clashes = entry.skipRefused ? [] : clashRefusal(withCommandsApart([{ ...source, items: enabled }]));
      throw allRefusals(
        [...entry.skipRefused ? [] : refused.map(({ error }) => error), ...overCap, ...clashes],
        !ref.kit && overCap.length === 0,
      );
    }
    notices.push(...refusedNotices(source, refused));
    return all.filter(isSound);
  }

  #overCap({ id }: SourceRef, items: readonly Item[]): KitbagError[] {
    const { cap = DEFAULTS.cap } = this.machine.config;
    const count = items.filter(({ kind }) => traitsOf(kind).takesPaths).length;
    const remedy = [
      withFlags("Choose some with --only NAME.", "only"),
      withFlags(`Raise the cap with --cap ${count}.`, "cap"),
    ];
    return count > cap
      ? [new KitbagError(Exit.overBudget, `${id} has ${count} rules and memories, and the cap is ${cap}`, { remedy })]
      : [];
  }
}

function heldBackNotice({ id, added }: SourceRef, { heldBack }: Selected): Notice[] {
  if (heldBack.length === 0) return [];
  const counts = [...Map.groupBy(heldBack, ({ kind }) => kind)].map(([kind, group]) => countedKind(group.length, kind));
  return [{
    level: "info",
    message: `${counts.join(" and ")} of ${id} held back.`,
    remedy: added ? withFlags("--rule publishes them.", "rule") : { text: '"rule: true" publishes them.' },
  }];
}

function unchosenNotice({ id, added }: SourceRef, names: readonly string[]): Notice[] {
  const remedy = added ? withFlags("--mcp NAME installs one.", "mcp") : { text: '"mcp: [NAME]" installs one.' };
  return names.length > 0 ? [{ level: "info", message: `${id} has MCP servers: ${firstFew(names, 12)}.`, remedy }] : [];
}
