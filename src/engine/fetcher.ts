import type { Context } from "../base/context.ts";
import { Disk, statusOf } from "../base/disk.ts";
import { durationMs } from "../base/duration.ts";
import { Exit, KitbagError, type Notice, orElseLater } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { dirname } from "../base/path.ts";
import { makeScratch, removeIfPresent } from "../base/write.ts";
import type { FetchOrder } from "../sources/fetch/mod.ts";
import { lackingPlugins } from "../sources/remote_plugins.ts";
import { Store } from "../sources/store.ts";
import { cooldownMs } from "../state/config.ts";
import type { Machine } from "./machine.ts";
import type { ScopeInstalls } from "./scope_installs.ts";
import type { SourceRef } from "./source_refs.ts";
import { mayFetch } from "./team/approvals.ts";

export interface FetchPolicy {
  /** `missing`: only what the store lacks. `due`: also what is past the cooldown. */
  fetch?: "never" | "missing" | "due";
  /** The sources to fetch in any case, and to move even if they are pinned or locked. */
  renews?(ref: SourceRef): boolean;
  /** The revisions that a person has said yes to, each as its key and its id. */
  approved?: ReadonlySet<string>;
  unattended?: boolean;
  dryRun?: boolean;
  onFetch?(sources: readonly string[]): void;
}

/** A revision in the store that a scope could move to. */
export interface NewRevision {
  ref: SourceRef;
  key: string;
  from: string | undefined;
  to: string;
}

const DEFAULT_TIMEOUT_MS = 60_000;
/** A timer that is set for longer fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const AT_ONCE = 6;

export function fetchTimeoutMs({ env }: Context): number {
  const typed = env.KITBAG_FETCH_TIMEOUT;
  const ms = typed ? durationMs(/^[\d.]+$/.test(typed) ? `${typed}s` : typed) : DEFAULT_TIMEOUT_MS;
  if (ms) return Math.min(Math.ceil(ms), MAX_TIMEOUT_MS);
  const remedy = "Give seconds, or a duration such as 2m.";
  throw new KitbagError(Exit.usage, `KITBAG_FETCH_TIMEOUT cannot be "${typed}"`, { remedy });
}

/** When the cooldown after an attempt ends. A time in the future was written under a wrong clock. */
export function dueAfter({ context, config }: Machine, attempt: string | undefined): number {
  const last = Date.parse(attempt ?? "");
  return last <= context.now.getTime() + 60_000 ? last + cooldownMs(config) : 0;
}

/** Whether only `update` moves it. */
export function isFixed({ entry, added, isLocked }: SourceRef): boolean {
  return entry.pin !== undefined || isLocked === true || added?.shared === true;
}

/** The stored sources that some agent gets. One that was added and then unlinked is fetched only on request. */
function stored(scopeInstalls: ScopeInstalls, { renews }: FetchPolicy): (SourceRef & { key: string })[] {
  const received = [...scopeInstalls.agentSources.values()].flatMap(({ refs }) => refs);
  const requested = scopeInstalls.refs.filter((ref) => ref.added && renews?.(ref));
  return [...new Set([...received, ...requested])].flatMap((ref) =>
    ref.key === undefined ? [] : { ...ref, key: ref.key }
  );
}

/** Fetches sources into the store for one run, outside the lock, and tells each scope of new revisions. */
export class Fetcher implements Disposable {
  store: Store;
  readonly failures: Map<string, KitbagError> = new Map();
  readonly notices: Notice[] = [];
  readonly #fetched = new Set<string>();
  /** Folders that did not exist before this run, outermost last. */
  readonly #made: string[] = [];
  #scratch: string | undefined;

  constructor(readonly context: Context, readonly policy: FetchPolicy) {
    this.store = new Store(context.kitbagHome);
  }

  get hasFetched(): boolean {
    return this.#fetched.size > 0;
  }

  /** When a source is next due. Unattended, a failed attempt counts too, so that a dead remote is not asked each time. */
  dueAt(scopeInstalls: ScopeInstalls, ref: SourceRef): number {
    if (ref.key === undefined || isFixed(ref)) return Infinity;
    const { fetchedAt, attemptedAt, error } = this.store.record(scopeInstalls.machine.disk, ref.key);
    if (error !== undefined && !this.policy.unattended) return 0;
    return dueAfter(scopeInstalls.machine, attemptedAt ?? fetchedAt);
  }

  orders(allInstalls: readonly ScopeInstalls[], isAgreed: (ref: SourceRef) => boolean = () => false): FetchOrder[] {
    const { fetch = "missing", renews } = this.policy;
    const orders = allInstalls.flatMap((scopeInstalls) =>
      stored(scopeInstalls, this.policy).filter((ref) =>
        !ref.isLocked || isAgreed(ref) || mayFetch(scopeInstalls.machine, scopeInstalls.scope, ref)
      ).flatMap(
        (ref): FetchOrder[] => {
          const { key, location, entry } = ref;
          const revision = scopeInstalls.intent.revisions[key];
          const order = { key, location, entry };
          const { disk } = scopeInstalls.machine;
          const isStored = revision !== undefined && this.store.revision(disk, key, revision) !== undefined;
          const lacksPlugin = isStored && lackingPlugins(disk, this.store, order, revision).length > 0;
          const staysAt = location.type === "git" && (isFixed(ref) || entry.review || lacksPlugin)
            ? revision
            : undefined;
          const missing = isStored && !lacksPlugin ? [] : [{ ...order, commit: staysAt }];
          // An update that is held needs the installed revision too.
          if (renews?.(ref)) return [...entry.review && staysAt ? missing : [], order];
          if (missing.length > 0) return missing;
          return fetch === "due" && this.dueAt(scopeInstalls, ref) <= this.context.now.getTime() ? [order] : [];
        },
      )
    );
    return fetch === "never" ? [] : distinct(orders, (order) => `${order.key} ${order.commit} ${order.entry.plugin}`);
  }

  async fetch(orders: readonly FetchOrder[]): Promise<void> {
    if (orders.length === 0) return;
    const { kitbagHome, env, now } = this.context;
    const timeoutMs = fetchTimeoutMs(this.context);
    if (this.policy.dryRun && !this.#scratch) this.store = new Store(kitbagHome, this.#scratch = makeScratch());
    for (const { key } of orders) {
      for (let path = this.store.folderFor(key); !statusOf(path); path = dirname(path)) {
        this.#made.push(path);
      }
    }
    this.policy.onFetch?.(orders.map(({ entry }) => entry.from));
    const { fetchSource } = await import("../sources/fetch/mod.ts");
    const onSkipped = (path: string): number =>
      this.notices.push({ level: "warning", path, message: "skipped: not a regular file", cause: "skipped" });
    const fetchContext = {
      store: this.store,
      kitbagHome,
      env,
      now,
      timeoutMs,
      waits: !this.policy.unattended,
      onSkipped,
    };
    const queue = [...orders];
    await Promise.all(Array.from({ length: AT_ONCE }, async () => {
      for (let order = queue.shift(); order; order = queue.shift()) {
        const { key, commit } = order;
        const fetched = await orElseLater(
          fetchSource(order, fetchContext),
          (error) => void this.failures.set(key, error),
        );
        if (fetched && !commit) this.#fetched.add(key);
      }
    }));
  }

  newRevisions(scopeInstalls: ScopeInstalls): NewRevision[] {
    const { disk } = scopeInstalls.machine;
    const newRevisions = stored(scopeInstalls, this.policy).flatMap((ref): NewRevision[] => {
      const { key } = ref;
      const from = scopeInstalls.intent.revisions[key];
      const { latest: to, taken } = this.store.record(disk, key);
      if (to === undefined || to === from || !this.store.revision(disk, key, to)) return [];
      const isFresh = this.#fetched.has(key);
      if (this.policy.approved?.has(key + to)) return [{ ref, key, from, to }];
      if (from === undefined) return this.failures.has(key) ? [] : [{ ref, key, from, to }];
      if (this.policy.renews?.(ref)) return isFresh ? [{ ref, key, from, to }] : [];
      if (isFixed(ref)) return [];
      if (!this.store.revision(disk, key, from)) return [{ ref, key, from, to }];
      const isNews = taken?.[scopeInstalls.scope] !== to || (isFresh && !this.policy.unattended);
      return this.policy.fetch !== undefined && this.policy.fetch !== "missing" && isNews
        ? [{ ref, key, from, to }]
        : [];
    });
    return distinct(newRevisions, (revision) => revision.key);
  }

  /** Notes what a scope accepted, and drops old revisions. */
  taken(scope: string, { key, to }: NewRevision, inUse: readonly string[]): void {
    const record = this.store.record(new Disk(), key);
    this.store.saveRecord(key, { ...record, held: undefined, taken: { ...record.taken, [scope]: to } });
    this.store.prune(key, [...inUse, to]);
  }

  /** Keeps later runs from installing what a person has not said yes to. */
  hold({ key, to }: NewRevision): void {
    this.store.saveRecord(key, { ...this.store.record(new Disk(), key), held: to });
  }

  /** Removes from the store what this run fetched for the first time and no scope uses. */
  discardNew(isKept: (key: string) => boolean): void {
    for (const path of this.#made.toSorted((a, b) => b.length - a.length)) {
      const key = path.slice(path.lastIndexOf("/") + 1);
      if (path === this.store.folderFor(key)) {
        if (!isKept(key)) this.store.discard(key);
      } else if (new Disk().list(path).length === 0) removeIfPresent(path);
    }
  }

  [Symbol.dispose](): void {
    this.store[Symbol.dispose]();
    if (this.#scratch) removeIfPresent(this.#scratch);
  }
}
