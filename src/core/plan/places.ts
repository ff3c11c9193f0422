import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { dirname, relative, resolve } from "../../base/path.ts";
import { isWithin, pathsDownTo } from "../../base/paths.ts";
import type { Receipt } from "../receipts.ts";

function leadsIntoRepository(disk: Disk, link: string): boolean {
  const own = disk.ownPath(link);
  const root = disk.status(own)?.type === "link" ? workTreeOf(disk, own)?.root : undefined;
  return root !== undefined && !isWithin(root, own);
}

/** The outermost link, at `path` or above it, into a git work tree that it is no part of. The user's `home` is none. */
export function linkIntoRepository(disk: Disk, home: string, path: string): string | undefined {
  const link = pathsDownTo(path).find((each) => !isWithin(each, home) && leadsIntoRepository(disk, each));
  return link && disk.ownPath(link);
}

/** Where the links in the agents' places lead today. Receipts hold real paths, which tell nothing of that. */
export class Places {
  /** The places that are away, by the link that leads there. */
  readonly away: Map<string, KitbagError> = new Map();
  #inside: string[] | undefined;
  #links: string[] | undefined;

  /** `known`: the folders and files that agents read. `receipts`: as they were before this run. */
  constructor(
    readonly disk: Disk,
    readonly home: string,
    readonly known: readonly string[],
    readonly receipts: readonly Receipt[],
  ) {}

  /** Listed only when needed, since a listing makes a remembered sync depend on every file that an agent adds. */
  get #children(): string[] {
    return this.#inside ??= this.known.flatMap((place) =>
      orElse(() => this.disk.list(place))?.map((name) => `${place}/${name}`) ?? []
    );
  }

  /** The links at, above and in the known places. Found once, since every new file asks about them. */
  get #allLinks(): string[] {
    return this.#links ??= [...new Set([...this.known.flatMap(pathsDownTo), ...this.#children])].filter((path) =>
      orElse(() => this.disk.status(this.disk.ownPath(path))?.type) === "link"
    );
  }

  #leadsTo(place: string, path: string): boolean {
    return orElse(() => isWithin(this.disk.real(place), path)) ?? false;
  }

  /** Whether some agent still reads this real path. */
  isReached(path: string): boolean {
    const leads = (place: string): boolean => this.#leadsTo(place, path);
    return this.known.some(leads) || this.#children.some(leads);
  }

  /** A volume that is not mounted leaves nothing, or an empty folder where we know that we have files. */
  #isAway(link: string, path: string): boolean {
    const { disk, home } = this;
    if (disk.status(disk.ownPath(link))?.type !== "link" || !this.#leadsTo(link, path)) return false;
    const target = disk.real(link);
    const folder = target === path ? dirname(path) : target;
    const isBare = !disk.status(folder) ||
      (disk.list(folder).length === 0 && this.receipts.some((receipt) => isWithin(folder, receipt.path)));
    // A repository that is here, and an agent's own folder, are on no absent volume.
    const isPlain = (place: string): boolean => disk.real(place) === resolve(disk.real(home), relative(home, place));
    return isBare && !leadsIntoRepository(disk, link) &&
      !this.known.some((place) => this.#leadsTo(place, target) && isPlain(place));
  }

  /** The link through which a real path lies on an absent volume, if it does. `via` is a way that led there. */
  awayLink(path: string, via = path): string | undefined {
    if (orElse(() => this.disk.status(path)) !== null) return undefined;
    const isAway = (link: string): boolean => orElse(() => this.#isAway(link, path)) ?? false;
    const link = pathsDownTo(via).find(isAway) ?? this.#allLinks.find(isAway);
    if (link === undefined) return undefined;
    const message = `leads to ${this.disk.real(link)}, which is missing or empty, so nothing there was changed`;
    const remedy = [
      "Mount it or bring it back, and run `kitbag sync`.",
      "If it is gone for good, remove the link. If you emptied it yourself, put any file in it.",
    ];
    this.away.set(link, new KitbagError(Exit.unreachable, message, { path: link, remedy }));
    return link;
  }
}
