import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, type Notice, orElseLater } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { tryLock } from "../base/lock.ts";
import { projectKit } from "../base/paths.ts";
import { BUILTIN, USER } from "../kit/names.ts";
import { followsRemote, headStamp } from "../kit/repository.ts";
import { Store } from "../sources/store.ts";
import { followsOwnKit, recordedProfiles } from "../state/state.ts";
import { dueAfter } from "./fetcher.ts";
import type { Machine } from "./machine.ts";
// Most runs pull nothing.
import defer * as pull from "./pull/mod.ts";

/** A kit that follows a remote. It is pulled unattended, on the same cooldown as a source. */
export interface PulledKit {
  kit: string;
  /** Its fetch record's place in the store. */
  key: string;
  dueAt: number;
  /** Why it was last not pulled. */
  error?: string;
  /** What its fetched commits wait for, and the command that takes them. */
  waiting?: string;
  /** What this machine has not pushed, and since when. */
  unpushed?: string;
}

function keyOfKit(kit: string): string {
  return `kit-${hash(kit).slice(0, 12)}`;
}

/** Ends the banner's reminder, after a push. */
export function forgetUnpushed({ kitbagHome }: Context, kit: string): void {
  const store = new Store(kitbagHome);
  const { unpushed, unpushedSince: _since, ...record } = store.record(new Disk(), keyOfKit(kit));
  if (unpushed !== undefined) store.saveRecord(keyOfKit(kit), record);
}

export function pulledKits(machine: Machine): PulledKit[] {
  const { disk, context } = machine;
  const store = new Store(context.kitbagHome);
  return kitsInUse(machine).filter((kit) => followsRemote(disk, kit)).map((kit) => {
    const key = keyOfKit(kit);
    const { attemptedAt, error, waiting, waitingAt, unpushed, unpushedSince } = store.record(disk, key);
    // Any pull ends the wait, the user's own `git pull` too.
    const stillWaits = waiting !== undefined && waitingAt === headStamp(disk, kit);
    const notPushed = unpushed && `not pushed since ${unpushedSince?.slice(0, 10)}: ${unpushed}. Run \`kitbag push\`.`;
    return {
      kit,
      key,
      error,
      waiting: stillWaits ? waiting : undefined,
      unpushed: notPushed,
      dueAt: dueAfter(machine, attemptedAt),
    };
  });
}

/** Pulls unattended, and returns a notice for each pull that waits for a person. */
export async function pullDueKits(machine: Machine): Promise<Notice[]> {
  const { context } = machine;
  const store = new Store(context.kitbagHome);
  const waits: Notice[] = [];
  for (const { kit, key } of pulledKits(machine).filter(({ dueAt }) => dueAt <= context.now.getTime())) {
    Deno.mkdirSync(store.folderFor(key), { recursive: true, mode: 0o700 });
    using lock = tryLock(`${store.folderFor(key)}/lock`);
    if (!lock) continue;
    const { notices, failures: [failure] } = await pullKits(context, [kit], { isUnattended: true });
    const waiting = notices.find(({ level }) => level === "waiting" || level === "warning");
    if (waiting?.level === "waiting") waits.push(waiting);
    store.saveRecord(key, {
      ...store.record(new Disk(), key),
      attemptedAt: context.now.toISOString(),
      error: failure?.located,
      waiting: waiting?.message,
      waitingAt: waiting && headStamp(new Disk(), kit),
    });
  }
  return waits;
}

/** The user's default kit, and their own kits that something in these scopes is installed from. */
export function kitsInUse(
  { state, config }: Machine,
  scopes: readonly string[] = [USER, ...Object.keys(state.scopes)],
): string[] {
  const recorded = scopes.flatMap((scope) => state.scopes[scope] ? recordedProfiles(state.scopes[scope]) : []);
  const kits = [scopes.includes(USER) && config.kit || BUILTIN, ...recorded.map(({ kit }) => kit)];
  return [...new Set(kits)].filter((kit) => kit !== BUILTIN && !scopes.map(projectKit).includes(kit));
}

/** Those, and the kits of projects, which are edited here but pulled and pushed with their project. */
export function editableKits(machine: Machine): string[] {
  const projects = Object.keys(machine.state.scopes).filter((scope) => followsOwnKit(machine.state, scope));
  return [...projects.map(projectKit), ...kitsInUse(machine)];
}

export async function pullKits(
  context: Context,
  kits: readonly string[],
  policy: pull.PullPolicy,
): Promise<{ notices: Notice[]; failures: KitbagError[] }> {
  const [notices, failures]: [Notice[], KitbagError[]] = [[], []];
  for (const kit of kits) {
    const said = await orElseLater(pull.pullKit(context, kit, policy), (error) => {
      const remedy = error.details.remedy ?? "Check that `git pull` works there.";
      failures.push(new KitbagError(Exit.unreachable, `cannot be pulled: ${error.message}`, { path: kit, remedy }));
    });
    notices.push(...said ?? []);
  }
  return { notices, failures };
}
