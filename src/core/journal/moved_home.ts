// A home that was moved, renamed, copied or restored. Readers respell the records in memory, and the first run that
// holds the lock rewrites them. Transactions stay as they are, since each tells where it was made.
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import { encode } from "../../base/text.ts";
import { replaceFile } from "../../base/write.ts";
import type { Draft, Step } from "../draft.ts";
import { readReceipts, requireState } from "../receipts.ts";
import { corrupt, type Format, parseStored, storedText } from "../stored/mod.ts";
import {
  afterMove,
  type HomeLocation,
  isLocation,
  locationLike,
  locationOf,
  type Move,
  moveBetween,
  movedPath,
  ORDERS,
} from "./location.ts";
import { readPending, readTransaction, type Transaction, transactionIds } from "./mod.ts";
import { readRecord, RECORD_NAMES, recordPath } from "./records.ts";

/** The two folders of a run. A script that uses the library names only kitbag's own. */
export interface Homes {
  home?: string;
  kitbagHome: string;
}

interface Stored {
  /** Where the paths in the records belong. */
  current: HomeLocation;
  /** Oldest first. */
  former: HomeLocation[];
}

const locationPath = (kitbagHome: string): string => `${kitbagHome}/journal/location.json`;

function readStored(disk: Disk, kitbagHome: string): Stored | undefined {
  const path = locationPath(kitbagHome);
  return orElse(() => {
    const text = disk.text(path);
    if (text === undefined) return undefined;
    const { current, former } = parseStored("location", text, path);
    if (!isLocation(current) || !Array.isArray(former) || !former.every(isLocation)) throw corrupt(path, "no location");
    return { current, former: former as unknown as HomeLocation[] };
  }, (error) => {
    throw error.with({ remedy: "Delete it. The next run works it out from the journal." });
  });
}

/** Where the newest transactions were made, for a home that has not recorded its location. */
function lastLocation(here: HomeLocation): HomeLocation | undefined {
  const home = here.realKitbagHome;
  let real: string | undefined;
  for (const id of [undefined, ...transactionIds(home).reverse()]) {
    const transaction = orElse(() => id === undefined ? readPending(home) : readTransaction(home, id));
    if (!transaction) continue;
    if (transaction.location) return transaction.location;
    const { folder } = transaction;
    real ??= folder?.real;
    if (real === here.realKitbagHome) return here;
    if (folder?.spelled && folder.real === real) return locationLike(here, folder.spelled, real);
  }
  return real === undefined ? undefined : locationLike(here, real, real);
}

/** Where a run is, and where its records were written. */
export class Whereabouts {
  readonly here: HomeLocation | undefined;
  /** The move that the records have yet to follow. */
  readonly move: Move | undefined;
  /** Oldest first, up to where the records belong. */
  readonly #recorded: HomeLocation[];
  readonly #isStored: boolean;

  constructor(readonly disk: Disk, { home, kitbagHome }: Homes) {
    const stored = readStored(disk, kitbagHome);
    this.here = home === undefined
      ? stored && locationLike(stored.current, kitbagHome, disk.real(kitbagHome))
      : locationOf(disk, home, kitbagHome);
    const current = stored?.current ?? (this.here && lastLocation(this.here));
    this.#isStored = stored !== undefined;
    this.#recorded = [...stored?.former ?? [], ...current ? [current] : []];
    this.move = moveBetween(disk, current, this.here);
  }

  /** Throws if this is a second home that uses the kitbag folder of the first, whose records must stay as they are. */
  refuseSharedFolder(): void {
    if (!this.move) return;
    const { from, to } = this.move;
    if (!this.#isLeftBehind(from, to.realKitbagHome)) return;
    throw new KitbagError(Exit.conflict, `belongs to the home ${from.home}, and this one is ${to.home}`, {
      path: to.realKitbagHome,
      remedy: "Point KITBAG_HOME, or the link that leads there, at a folder of this home.",
    });
  }

  #isLeftBehind({ realHome }: HomeLocation, path: string): boolean {
    const present = this.here?.realHome ?? realHome;
    return isWithin(realHome, path) && !isWithin(present, path);
  }

  /** Throws if one of the user's links still leads into a home that was left, and these steps would act on that. */
  refuseFormerHome(draft: Draft, steps: readonly Step[]): void {
    const to = this.here;
    const left = this.#recorded.filter(({ realHome }) => realHome !== to?.realHome);
    if (!to || left.length === 0 || steps.length === 0) return;
    const byScope = readReceipts(draft);
    const isTouched = (folder: string): boolean => steps.some(({ path }) => isWithin(folder, path));
    const ours = new Set(
      [...steps, ...Object.values(byScope).flatMap(({ artifacts }) => Object.values(artifacts))].map(({ path }) =>
        path
      ),
    );
    const links = [...draft.disk.look.seen].filter(([path, status]) => status?.type === "link" && !ours.has(path));
    for (const from of left) {
      for (const [path] of links) {
        const target = orElse(() => draft.disk.real(path)) ?? path;
        const moved = movedPath({ from, to }, target);
        if (!isWithin(to.realHome, path) || !this.#isLeftBehind(from, target)) continue;
        if (!isTouched(target) && !isTouched(moved)) continue;
        const remedy = `Run \`ln -sfn ${shellQuote(moved)} ${shellQuote(path)}\`, and then this again.`;
        throw new KitbagError(Exit.badTarget, `still leads into the former home ${from.home}`, { path, remedy });
      }
      // A draft forgets what it has looked at when it settles, so the link may be out of sight.
      const reached = Object.values(byScope.user?.artifacts ?? {})
        .find(({ path }) => this.#isLeftBehind(from, path) && isTouched(path));
      if (!reached) continue;
      const remedy = `Point the link or variable that leads there into ${to.home}, and run this again.`;
      throw new KitbagError(Exit.badTarget, `is in the former home ${from.home}`, { path: reached.path, remedy });
    }
  }

  /** How a path or `file:` URL was spelled in each earlier place. */
  formerSpellings(path: string): string[] {
    const from = this.here;
    return from ? this.#recorded.flatMap((to) => ORDERS.map((order) => movedPath({ from, to }, path, order))) : [];
  }

  /** A transaction with the paths that it has here. */
  bring(transaction: Transaction): Transaction {
    const first = this.#recorded[0];
    const folder = transaction.folder?.real;
    const isElsewhere = first && folder !== undefined && folder !== first.realKitbagHome;
    const from = transaction.location ?? (isElsewhere ? locationLike(first, folder, folder) : first);
    const move = moveBetween(this.disk, from, this.here);
    const { steps, changes } = transaction;
    return { ...transaction, ...afterMove(move, { steps, changes }), location: this.here, move };
  }

  /** Adds to the draft what respells the records for their new place. */
  follow(draft: Draft): void {
    if (!this.move) return;
    const { home, disk } = draft;
    requireState(disk, home);
    const write = (format: Format, path: string, data: object): void => {
      const bytes = encode(storedText(format, data));
      draft.write(disk.real(path), { type: "file", bytes, mode: 0o600 }, { durable: true });
    };
    for (const name of RECORD_NAMES) {
      const data = readRecord(disk, home, name, (stored) => stored);
      if (data) write(name, recordPath(home, name), afterMove(this.move, data));
    }
    for (const path of disk.list(`${home}/store`).map((key) => `${home}/store/${key}/fetch.json`)) {
      // One that is missing or damaged is the store's to report.
      const data = orElse(() => parseStored("fetch", disk.text(path) ?? "", path));
      if (data) write("fetch", path, afterMove(this.move, data));
    }
    write("location", locationPath(home), { current: this.here, former: this.#recorded });
    draft.settle();
  }

  /** Records the location of a home that has none yet. The caller holds the lock. */
  save(): void {
    if (this.#isStored || this.move || !this.here) return;
    replaceFile(locationPath(this.here.realKitbagHome), storedText("location", { current: this.here, former: [] }));
  }
}
