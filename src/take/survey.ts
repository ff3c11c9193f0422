import { placeholdersOf } from "../../installers/installer.ts";
import { profileOwner, profileWideOwner, sourceOwner, trackedOwner, trackedOwnerOf } from "../../installers/owners.ts";
import { type TrackedHome, trackedHomes, valuesAt } from "../../installers/tracked/homes.ts";
import type { ScopeContext } from "../agents/loading/places.ts";
import { Disk } from "../base/disk.ts";
import { type Notice, orElse } from "../base/errors.ts";
import { readGit } from "../base/git.ts";
import { workTreeOf } from "../base/git_folder.ts";
import { relative } from "../base/path.ts";
import { foldersAbove, isWithin } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import type { Claim } from "../core/plan/claims.ts";
import { MachineDraft } from "../engine/machine.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { Gate } from "../gate/mod.ts";
import { USER } from "../kit/names.ts";
import type { Placeholders } from "../kit/placeholders.ts";
import type { Profile } from "../kit/profile.ts";
import { findHomes, type Home, isCovered, profileOf } from "./homes.ts";
import { walk } from "./walk.ts";

// What the way back knows of one scope: what kitbag accounts for there, and where else to look.

export class Survey {
  readonly notices: Notice[] = [];
  readonly machine: MachineDraft;
  readonly context: ScopeContext;
  readonly disk: Disk;
  /** The homes in which finders look. */
  readonly homes: Home[];
  /** The same in each tracked repository. */
  readonly tracked: TrackedHome[];
  /** The paths that are accounted for whole, each with its folder's links resolved. */
  readonly #accounted: Set<string>;
  readonly #partsByFile: Map<string, Claim[]>;
  /** By work tree, the paths that git tracks. */
  readonly #inGit = new Map<string, Set<string>>();

  constructor(readonly resolved: ResolvedScope<MachineDraft>, readonly claims: readonly Claim[], readonly gate: Gate) {
    this.machine = resolved.machine;
    this.context = this.machine.contextAt(resolved.scope);
    this.disk = this.context.disk;
    this.#accounted = new Set(claims.flatMap(({ part, path }) => part ? [] : path));
    this.#partsByFile = Map.groupBy(claims.filter(({ part }) => part), ({ path }) => path);
    const homes = resolved.scope === USER ? findHomes(resolved, (path, reason) => this.skip(path, reason)) : [];
    this.homes = homes.filter((home) => this.#isComparable(home));
    this.tracked = trackedHomes(resolved, this.context).filter(({ profile, slot, root }) =>
      profile.kit === gate.kit && !resolved.frozen.has(trackedOwner(slot, root))
    );
  }

  /** Where the kit has something that this run cannot compare with, all would look new. */
  #isComparable(home: Home): boolean {
    const { resolved: { records, frozen, skipped }, machine, gate: { kit } } = this;
    const installed = records.get(home.slot);
    const owners = [home.slot, profileOwner(home.profile), profileWideOwner(home.profile)];
    const isFrozen = frozen.keys().some((owner) =>
      owners.includes(owner) || owner.startsWith(sourceOwner(home.slot, ""))
    );
    if (isFrozen || skipped.has(home.profile)) return false;
    return installed ? installed.kit === kit : !isCovered(machine, kit, home);
  }

  profileOf(home: Pick<Home, "profile">): Profile | undefined {
    return profileOf(this.machine, this.gate.kit, home);
  }

  /** Returns what fills in the placeholders of a home, or of an artifact's owner. */
  valuesFor(slot: string): Placeholders | undefined {
    const { installs, profiles } = this.resolved;
    const tracked = trackedOwnerOf(slot);
    const inClone = installs.find((each) => each.slot === tracked?.slot);
    const folder = [...installs, ...this.homes].find((each) => each.slot === slot)?.folder;
    const profile = installs.find((each) => each.slot === slot)?.profile ??
      profiles.values().find(({ name }) => profileWideOwner(name) === slot);
    const values = tracked && inClone
      ? valuesAt(inClone, tracked.root, this.context)
      : placeholdersOf(profile, folder, this.context);
    return values && { ...values, realHome: this.disk.real(values.home) };
  }

  /** Returns the claims of the blocks and entries in a file. */
  partsIn(path: string): Claim[] {
    return this.#partsByFile.get(this.disk.real(path)) ?? [];
  }

  /** Tells later finders to pass over a path. */
  accountFor(path: string): void {
    this.#accounted.add(orElse(() => this.disk.ownPath(path)) ?? path);
  }

  /** Without a receipt, a name shows our output only outside the folders in which people name their own items. */
  isAccountedFor(path: string): boolean {
    const real = orElse(() => this.disk.real(path)) ?? path;
    return this.#accounted.has(orElse(() => this.disk.ownPath(path)) ?? path) ||
      /(?<!\/(?:skills?|commands?|agents?|prompts|output-styles))\/kitbag-[^/]+$/.test(path) ||
      [this.gate.kit, this.context.kitbagHome].some((own) => isWithin(this.disk.real(own), real));
  }

  isInAccountedFolder(path: string): boolean {
    return foldersAbove(path).some((folder) => this.#accounted.has(this.disk.ownPath(folder)));
  }

  /** Returns the home whose own folder holds a path. */
  homeOf(path: string): Home | undefined {
    return this.homes.filter(({ folder }) => isWithin(folder, path))
      .sort((a, b) => b.folder.length - a.folder.length)[0];
  }

  warn(path: string, message: string): void {
    // Several agents may read one file.
    if (this.notices.some((each) => each.path === path && each.message === message)) return;
    this.notices.push({ level: "warning", path, message });
  }

  skip(path: string, reason: string): [] {
    this.accountFor(path);
    this.warn(path, `skipped: ${reason}`);
    return [];
  }

  /** Runs `read`. What it cannot read is named, and holds back nothing else. */
  orSkip<T>(path: string, read: () => T[]): T[] {
    return orElse(read, (error) => {
      const { path: at = path, line } = error.details;
      const why = at !== path ? error.located : line ? `${error.message}, on line ${line}` : error.message;
      const remedies = error.remedies.flatMap(({ text, flags }) => flags ? [] : text);
      return this.skip(path, [`${why}.`, ...remedies].join(" "));
    });
  }

  /** Returns the path of each file below `folder`, and names what cannot be read. */
  walk(folder: string, enter?: (path: string) => boolean): string[] {
    return walk(this.disk, folder, { enter, orSkip: (path, read) => this.orSkip(path, read) });
  }

  /** The permissions that travel. Write access for others is the umask's doing. */
  modeOf(path: string): number {
    return (this.disk.status(this.disk.real(path))?.mode ?? 0o644) & 0o755;
  }

  /** Whether the user keeps a file in git. */
  isInGit(path: string): boolean {
    const { disk, context: { env } } = this;
    const real = disk.real(path);
    const root = workTreeOf(disk, real)?.root;
    if (root === undefined) return false;
    const list = (): Set<string> =>
      new Set(decodeLossily(readGit(disk, ["ls-files", "-z"], { env, cwd: root })).split("\0"));
    return this.#inGit.getOrInsertComputed(root, list).has(relative(root, real));
  }
}
