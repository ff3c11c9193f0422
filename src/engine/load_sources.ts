import { basename } from "node:path";
import type { InstallContext, SourceItems } from "../../installers/installer.ts";
import { Exit, KitbagError, type Notice, withFlags } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { byText, isWithin } from "../base/paths.ts";
import { folderDigest } from "../core/plan/folder.ts";
import type { McpServer } from "../kit/mcp.ts";
import { discover, type Discovery } from "../sources/discover.ts";
import type { Item } from "../sources/item.ts";
import { countedKind, traitsOf } from "../sources/kinds.ts";
import { repositoryId } from "../sources/location.ts";
import { isInternal, select, type Selected, withPaths } from "../sources/select.ts";
import type { Store } from "../sources/store.ts";
import { requireUsable, SourceTree } from "../sources/tree.ts";
import { hiddenCharacters, htmlComments } from "../sources/vet.ts";
import { DEFAULTS } from "../state/config.ts";
import type { ScopeIntent } from "../state/state.ts";
import type { Machine } from "./machine.ts";
import { sourceLabel, type SourceRef } from "./source_refs.ts";
import { chosenServer, type OfferedServer, offeredServers } from "./source_servers.ts";

/** A source, read. Its `items` still include the disabled ones. */
export interface LoadedSource extends SourceItems, Selected {
  ref: SourceRef;
  discovery: Discovery;
  offered: OfferedServer[];
  /** Those of them that were asked for by name. */
  servers: Map<string, McpServer>;
}

export function itemDigest(item: Item): string {
  return item.kind === "skill" ? folderDigest(new Map([...item.pluginFiles, ...item.files])) : hash(item.text);
}

/** The hash that a project's lock records: of the selected items, less those that this machine's environment adds. */
export function contentHash({ items, ref }: LoadedSource): string {
  const lasting = items.filter((item) => !traitsOf(item.kind).unhashed && (ref.entry.internal || !isInternal(item)));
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
    const key = canonicalJson([ref.location, ref.entry, ref.block]);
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
    const message = this.store.record(disk, key ?? "").error ?? `${entry.from} is not in the store`;
    const remedy = [withFlags("Run this without --no-fetch.", "no-fetch"), "`kitbag update` fetches every source."];
    throw new KitbagError(Exit.unreachable, message, { remedy });
  }

  /** A store path means nothing to a person, so it is shown as a path inside the source. */
  #shown(ref: SourceRef, folder: string, path: string | undefined): string | undefined {
    if (path === undefined || ref.key === undefined || !isWithin(folder, path)) return path;
    return (ref.location.type === "git" ? repositoryId(ref.location.url) : ref.location.path) +
      path.slice(folder.length);
  }

  #read(ref: SourceRef): LoadedSource {
    const folder = this.#folder(ref);
    const show = (path: string): string => this.#shown(ref, folder, path) ?? path;
    try {
      return this.#readFrom(ref, folder, show);
    } catch (error) {
      if (error instanceof KitbagError) error.details.path = this.#shown(ref, folder, error.details.path);
      throw error;
    }
  }

  #readFrom(ref: SourceRef, folder: string, show: (path: string) => string): LoadedSource {
    const { id, name, block, entry, location } = ref;
    const { disk, context } = this.machine;
    const [boundary, isLive] = [ref.kit ?? folder, ref.key === undefined];
    const tree = new SourceTree(
      disk,
      boundary,
      isLive,
      isLive && ref.kit !== context.program.root ? boundary : undefined,
    );
    const root = entry.subdir ? `${folder}/${entry.subdir}` : folder;
    if (tree.typeOf(root) !== "folder") {
      throw new KitbagError(ref.key ? Exit.refused : Exit.unreachable, `${entry.from} has no folder ${entry.subdir}`, {
        remedy: withFlags("Check --from.", "from"),
      });
    }
    const ownName = basename(
      entry.subdir ?? (location.type === "git" ? repositoryId(location.url).replace(":", "/") : location.path),
    );
    const discovery = discover(tree, root, ownName, entry);
    const internal = entry.internal || context.env.KITBAG_INSTALL_INTERNAL === "1";
    const selected = select(discovery.candidates, { ...entry, internal });
    const items = selected.items.map((item) => withPaths(item, entry.paths));
    const enabled = items.filter((item) => !this.intent.disabled[item.name]);
    const [hidden] = entry.allowHidden ? [] : enabled.flatMap(hiddenCharacters);
    if (hidden) throw hidden;
    if (!ref.kit) this.#checkCap(ref, enabled);
    // An item that is not selected is read only for its name, so its warnings are dropped.
    const leftOut = discovery.candidates.filter(({ path }) => !items.some(({ origin }) => origin === path));
    const said = [...tree.notices, ...enabled.flatMap(htmlComments)].filter(({ path }) =>
      !leftOut.some((each) => path && isWithin(each.path, path))
    );
    const offered = offeredServers(tree, discovery.plugins, entry.mcp !== undefined);
    const servers = new Map(
      entry.mcp?.map((each) => [each, chosenServer(offered, each, this.context.root !== undefined)]),
    );
    const unchosen = offered.map((each) => each.name).filter((each) => !servers.has(each));
    const notices: Notice[] = [
      ...said.map((notice) => ({ ...notice, path: notice.path && show(notice.path) })),
      ...heldBackNotice(ref, selected),
      ...unchosenNotice(ref, unchosen),
    ];
    this.context.sourceNotices.push(
      ...notices.map((notice) => ({
        source: id,
        notice,
        isFault: ref.kit !== undefined && notice.cause === "skipped",
      })),
    );
    return {
      id,
      label: sourceLabel(ref),
      name,
      block,
      ...selected,
      items,
      ref,
      discovery,
      offered,
      servers,
      show,
      isAdded: ref.added !== undefined,
      copiesMemories: entry.copy ?? false,
      isLive: ref.key === undefined,
    };
  }

  #checkCap({ id }: SourceRef, items: readonly Item[]): void {
    const { cap = DEFAULTS.cap } = this.machine.config;
    const count = items.filter(({ kind }) => traitsOf(kind).takesPaths).length;
    if (count <= cap) return;
    throw new KitbagError(Exit.overBudget, `${id} has ${count} rules and memories, and the cap is ${cap}`, {
      remedy: [
        withFlags("Choose some with --only NAME.", "only"),
        withFlags(`Raise the cap with --cap ${count}.`, "cap"),
      ],
    });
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
  return names.length > 0 ? [{ level: "info", message: `${id} has MCP servers: ${names.join(", ")}.`, remedy }] : [];
}
