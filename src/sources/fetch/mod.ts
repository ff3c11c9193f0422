import { Disk, reasonOf } from "../../base/disk.ts";
import {
  type ErrorOptions,
  Exit,
  hasCause,
  KitbagError,
  messageOf,
  orElseLater,
  withFlags,
} from "../../base/errors.ts";
import type { Env, RunOptions } from "../../base/git.ts";
import { makeHome, tryLock } from "../../base/lock.ts";
import { isWithin } from "../../base/paths.ts";
import { removeIfPresent } from "../../base/write.ts";
import type { SourceEntry } from "../entry.ts";
import type { Location } from "../location.ts";
import { lackingPlugins } from "../remote_plugins.ts";
import { pluginRevision, type Store } from "../store.ts";
import { fetchFolder } from "./folder.ts";
import { fetchGit, type FetchJob } from "./git.ts";
import { fetchTarball } from "./tarball.ts";

export interface FetchOrder {
  key: string;
  location: Location;
  entry: SourceEntry;
  /** Fetch exactly this commit, and leave the record alone. */
  commit?: string;
}

export interface FetchContext {
  store: Store;
  kitbagHome: string;
  env: Env;
  now: Date;
  timeoutMs: number;
  /** Wait for a fetch of the same source by another run, and not leave it to that one. */
  waits: boolean;
  onSkipped?(path: string): void;
}

async function download(location: Location, job: FetchJob, options: RunOptions, kitbagHome: string): Promise<string> {
  if (location.type === "folder") return fetchFolder(location.path, job, kitbagHome);
  try {
    return await fetchGit(location.url, job, options);
  } catch (error) {
    const commit = hasCause(error, "missing-program") ? await fetchTarball(location.url, job, options) : undefined;
    if (commit === undefined) throw error;
    return commit;
  }
}

function remedyFor(error: unknown, { auth }: SourceEntry): ErrorOptions["remedy"] {
  if (hasCause(error, "missing-program")) return "Install git. On a Mac, `xcode-select --install` does.";
  if (hasCause(error, "ssh-refused")) {
    return "ssh is never let prompt: load your key with `ssh-add`, and connect once by hand to accept the host's key.";
  }
  if (!hasCause(error, "access-denied")) return "Check its address and the network, then run this again.";
  return auth
    ? "Check its name, and that your token can read it. For GitHub, set GH_TOKEN or run `gh auth login`; " +
      "any other host needs a git credential helper."
    : ["Check its name.", withFlags("If it is private, add it with --auth.", "auth")];
}

function explain(
  error: unknown,
  { key, entry, location }: FetchOrder,
  { store, timeoutMs }: FetchContext,
  timedOut: boolean,
): KitbagError {
  const known = error instanceof KitbagError ? error : undefined;
  if (known && location.type === "folder") return known;
  const reason = timedOut ? `no answer in ${timeoutMs / 1000} s` : known?.message ?? reasonOf(error);
  const remedy = timedOut
    ? "Check the network, or raise KITBAG_FETCH_TIMEOUT (seconds)."
    : /\(os error \d+\)/.test(messageOf(error)) && !known
    ? `Check that ${store.folderFor(key)} can be written.`
    : remedyFor(error, entry);
  return new KitbagError(known?.exit ?? Exit.unreachable, `cannot fetch ${entry.from}: ${reason}`, {
    remedy: known?.remedies.length ? known.remedies : remedy,
  });
}

/** Brings one revision into the store, and records how that went. Tells whether this run did the fetching. */
export async function fetchSource(order: FetchOrder, context: FetchContext): Promise<boolean> {
  const { key, location, entry, commit } = order;
  const { store, env, now, kitbagHome, onSkipped } = context;
  const signal = AbortSignal.timeout(context.timeoutMs);
  const folder = store.folderFor(key);
  const into = `${folder}/partial`;
  const has = (revision: string): boolean => store.revision(new Disk(), key, revision) !== undefined;
  let lock: Disposable | undefined;
  try {
    if (isWithin(kitbagHome, folder)) makeHome(kitbagHome);
    store.hold(key);
    while (!(lock = tryLock(`${folder}/lock`))) {
      if (!context.waits) return false;
      signal.throwIfAborted();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    removeIfPresent(into);
    Deno.mkdirSync(into);
    const job = { ...entry, ref: commit ?? entry.pin, into, has, onSkipped };
    const latest = await download(location, job, { env, signal }, kitbagHome);
    if (!has(latest)) Deno.renameSync(into, `${folder}/${latest}`);
    for (const { url, name, ref, subdir } of lackingPlugins(new Disk(), store, order, latest)) {
      if (url.startsWith("file:") && location.type === "git" && !location.url.startsWith("file:")) {
        const remedy = "Leave that plugin out.";
        throw new KitbagError(Exit.refused, `its plugin ${name} names a repository on this machine`, { remedy });
      }
      removeIfPresent(into);
      Deno.mkdirSync(into);
      const whole = { ref, subdir, fullDepth: true, auth: entry.auth, into, has: () => false };
      await orElseLater(download({ type: "git", url }, whole, { env, signal }, kitbagHome), (error) => {
        throw error.with({ message: `its plugin ${name}, from ${url}: ${error.message}` });
      });
      Deno.renameSync(into, `${folder}/${pluginRevision(latest, name)}`);
    }
    const time = now.toISOString();
    if (!commit) {
      const { taken, held } = store.record(new Disk(), key);
      store.saveRecord(key, { taken, held, latest, fetchedAt: time, attemptedAt: time });
    }
    return true;
  } catch (error) {
    const failure = explain(error, order, context, signal.aborted);
    if (lock && !commit) {
      store.saveRecord(key, {
        ...store.record(new Disk(), key),
        attemptedAt: now.toISOString(),
        error: failure.located,
      });
    }
    throw failure;
  } finally {
    if (lock) removeIfPresent(into);
    lock?.[Symbol.dispose]();
  }
}
