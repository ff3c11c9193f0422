// Takes the files that this machine added, changed or removed, and takes their originals over.
import { type KitbagError, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { dirname, relative } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, tryDecode } from "../../base/text.ts";
import { takeOriginals } from "../../core/originals.ts";
import type { Receipt } from "../../core/receipts.ts";
import { unfold } from "../../core/unfold.ts";
import { mergeRuleLines } from "../../formats/rule_lines.ts";
import { filledBytes, hasPlaceholders, withHomePlaceholder } from "../../kit/placeholders.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import type { FileHome } from "./file_homes.ts";
import { setLeftAs } from "./left_in_place.ts";
import { CHOOSE, type ImportScan } from "./scan.ts";
import { localAction } from "./three_way.ts";

/** A file's mode as a manifest has it, unless it is the usual one. Write access for others does not travel. */
export function unusualMode({ machine: { disk } }: ImportScan, path: string): string | undefined {
  const mode = (disk.status(disk.real(path))?.mode ?? 0o644) & 0o755;
  return mode === 0o644 || mode === 0o755 ? undefined : mode.toString(8).padStart(3, "0");
}

/** The kit's rules, with those that the agent has appended here since the file had the hash `last`. */
function withAppended(
  path: string,
  here: Uint8Array,
  kit: Uint8Array,
  last: string | undefined,
): Uint8Array | undefined {
  const [ours, theirs] = [tryDecode(here), tryDecode(kit)];
  if (ours === undefined || theirs === undefined || !path.endsWith(".rules")) return undefined;
  const starts = [...ours.matchAll(/^|$/gm)].map(({ index }) => ours.slice(0, index));
  const base = last === undefined ? "" : starts.find((start) => hash(start) === last);
  const merged = base === undefined ? undefined : mergeRuleLines(path, base, ours, theirs);
  return merged === undefined ? undefined : encode(merged);
}

/** Whether a file of this machine may go into the kit, whose own version is `before`. What may not is named. */
function mayTake(scan: ImportScan, path: string, bytes: Uint8Array, before: Uint8Array | undefined): boolean {
  if (!scan.gate.admits(scan.gate.doubtsAboutFile({ path, bytes, before }))) return false;
  if (!hasPlaceholders(decodeLossily(bytes))) return true;
  scan.skip(path, "it has text that kitbag would take for a placeholder");
  return false;
}

export class FileImport {
  readonly #written: ReadonlyMap<string, string>;
  /** By real path, the kit's copy that this import made. */
  readonly #copies = new Map<string, string>();
  readonly #originals: { path: string; slots: readonly string[] }[] = [];

  constructor(readonly scan: ImportScan, receipts: readonly Receipt[]) {
    this.#written = new Map(receipts.flatMap(({ kind, path, digest }) => kind === "file" ? [[path, digest]] : []));
  }

  /** What profiles share by a link is one file in the kit, with a link to it. */
  #copy(home: FileHome, path: string, bytes: Uint8Array): void {
    const { scan, scan: { machine } } = this;
    const [real, inKit] = [machine.disk.real(path), home.origins.get(path) ?? home.placeFor(path)];
    const shared = home.origins.has(path) ? undefined : this.#copies.get(real);
    home.record(path, unusualMode(scan, path));
    if (shared) {
      machine.draft.write(inKit, { type: "link", target: relative(dirname(inKit), shared) }, { durable: true });
      return void machine.changes.push({ action: "create", kind: "link", path: inKit, label: "file" });
    }
    const text = home.placeholders && tryDecode(bytes);
    const portable = text === undefined ? bytes : encode(withHomePlaceholder(text, machine.context.home));
    machine.write(inKit, portable, { label: "file" });
    const mode = ((machine.disk.status(real)?.mode ?? 0o644) & 0o755) | 0o600;
    machine.draft.write(machine.disk.real(inKit), { type: "file", bytes: portable, mode }, { durable: true });
    this.#copies.set(real, inKit);
  }

  #remove(home: FileHome, path: string, origin: string): void {
    const { draft, changes, disk } = this.scan.machine;
    const target = disk.ownPath(origin);
    const linksIn = (folder: string): string[] =>
      disk.list(folder).map((name) => `${folder}/${name}`).flatMap((each) => {
        const type = disk.status(each)?.type;
        return type === "folder" ? linksIn(each) : type === "link" && disk.real(each) === target ? [each] : [];
      });
    for (const each of [target, ...linksIn(disk.real(`${home.kit}/native`))]) {
      draft.write(each, null, { durable: true });
      changes.push({ action: "remove", kind: "file", path: each, label: "file" });
    }
    home.forget(path);
  }

  /** Brings one file in step. Tells whether the kit then has it as it is here. */
  take(home: FileHome, path: string): boolean {
    const { scan } = this;
    const refused = (error: KitbagError): boolean => scan.skip(path, error.message).length > 0;
    return orElse(() => this.#take(home, path), refused);
  }

  #take(home: FileHome, path: string): boolean {
    const { scan, scan: { machine } } = this;
    const { disk } = machine;
    const [intent, origin, { owner }] = [machine.intent(USER), home.origins.get(path), home];
    const bytes = disk.typeOf(path) === "file" ? new SourceTree(disk, "/", true).file(path).bytes : undefined;
    const kept = origin === undefined ? undefined : disk.bytes(origin);
    const written = this.#written.get(disk.ownPath(path));
    // An original that stayed and has gone makes room for the kit's copy.
    if (!bytes) setLeftAs(intent, owner, path, undefined);
    if (origin && disk.real(origin) === disk.real(path)) return true;
    const sides = {
      here: bytes && hash(bytes),
      kit: kept && hash(filledBytes(kept, home.placeholders, origin ?? path)),
      last: written ?? intent.leftAs?.[owner]?.[path],
    };
    // Another profile's copy of a file that both reach says nothing about this profile.
    if (!origin && this.#copies.has(disk.real(path))) sides.last = undefined;
    const local = localAction(sides);
    let agrees = sides.here === sides.kit;
    if (local) {
      const isRefused = bytes && !mayTake(scan, path, bytes, kept && filledBytes(kept, home.placeholders, path));
      const isComputed = bytes && kept && hasPlaceholders(decodeLossily(kept).replaceAll("{{kitbag.home}}", ""));
      const merged = local.clashes && bytes && kept && !isComputed && !scan.repositoryOf(path)
        ? withAppended(path, bytes, filledBytes(kept, home.placeholders, path), sides.last)
        : undefined;
      const conflict = local.clashes && !merged
        ? `It differs from ${origin ?? "the kit, which no longer has it"}. ${CHOOSE}`
        : isComputed || (origin && !isWithin(home.kit, origin))
        ? `It is made from ${origin}. Change it there.`
        : undefined;
      const name = relative(home.folder, path);
      agrees = !isRefused &&
        scan.changes.takes({ action: local.action, kind: "file", name, slot: owner, path, conflict });
      if (agrees && merged) machine.write(path, merged, { label: `file ${name}` });
      if (agrees && bytes) this.#copy(home, path, merged ?? bytes);
      else if (agrees && origin) this.#remove(home, path, origin);
      // The user's own stays, and must not fail the plan. No digest is equal to this.
      else if (origin && bytes && sides.last === undefined) setLeftAs(intent, owner, path, "");
    }
    if (!bytes || written !== undefined || !(agrees || (origin && !local))) return agrees;
    const repository = scan.force ? undefined : scan.repositoryOf(path);
    if (!repository) this.#originals.push({ path, slots: home.slots });
    else if (local) scan.leaveIn(repository, path);
    if (agrees || !repository) setLeftAs(intent, owner, path, repository && sides.here);
    return agrees;
  }

  /** Each original goes to a backup, and comes back when its install goes. */
  takeOver(): void {
    const { scan, scan: { machine } } = this;
    for (const folder of new Set(this.#originals.map(({ path }) => dirname(path)))) {
      if (scan.force) machine.changes.push(...unfold(machine.draft, USER, machine.context.home, folder));
      machine.settle();
    }
    const byPath = Map.groupBy(this.#originals, ({ path }) => machine.disk.ownPath(path));
    const owners = new Map([...byPath].map(([path, each]) => [path, [...new Set(each.flatMap(({ slots }) => slots))]]));
    takeOriginals(machine.draft, USER, owners);
    machine.settle();
    for (const path of owners.keys()) {
      machine.changes.push({ action: "remove", kind: "file", path, label: "imported", loss: true });
    }
  }
}
