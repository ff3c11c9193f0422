import { inTheWay as obstacle, outsideProject } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse, withFlags } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { distinct } from "../../base/lists.ts";
import { dirname, normalize } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { byteLength, decodeLossily } from "../../base/text.ts";
import { readBlock } from "../../formats/block.ts";
import { checkWritable } from "../apply/perform.ts";
import type { Action, Artifact, Change, Report } from "../artifact.ts";
import { type Draft, sameNode } from "../draft.ts";
import { partName } from "../parts.ts";
import { noReceipts, readReceipts, type Receipt, type ScopeReceipts, writeReceipts } from "../receipts.ts";
import { unfold } from "../unfold.ts";
import { type Claim, claimsInTheWay, claimsOf, distinctReceipts, isOwnOrigin } from "./claims.ts";
import { folderTarget } from "./folder.ts";
import { partTarget } from "./part.ts";
import { linkIntoRepository, type Places } from "./places.ts";
import type { Effect, Target, Workspace } from "./target.ts";
import { judge, type Verdict } from "./verdict.ts";
import { wholeTarget } from "./whole.ts";

export interface ScopeOptions {
  /** Names the receipts. Whatever they record and `artifacts` lacks is removed. */
  scope: string;
  /** A project's root: nothing outside it is written, and other people's output in it is respected. */
  root?: string;
  force?: boolean;
  unattended?: boolean;
  /** Owners whose artifacts stay as they are. */
  frozen?: ReadonlySet<string>;
  /** The artifacts that take over what is there, equal or not, because it was just imported into them. */
  adopts?(artifact: Artifact): boolean;
  /** The artifacts that take charge of a teammate's unedited output. `isMarked`: it shows that a kitbag wrote it. */
  inherits?(artifact: Artifact, isMarked: boolean): boolean;
  /** What the project itself shows to be kitbag's output. It counts as inherited, where this machine has no receipt. */
  committed?: readonly Pick<Receipt, "kind" | "path" | "part">[];
  /** What was inherited and is no longer wanted stays on the disk, for the team. */
  keepsInherited?: boolean;
  /** The artifacts that are not put back once the user has deleted them, until they change. */
  staysRemoved?(artifact: Artifact): boolean;
  isInstalled?(owner: string): boolean;
  /** The hand edits to replace, as their notices identified them. */
  agreed?: ReadonlySet<string>;
  /** The user's scope alone has links that lead out of it. */
  places?: Places;
  /** Whether the run fails if this claim's place cannot be read or written. If not, the rest goes on without it. */
  needs?(claim: Claim): boolean;
}

/** What `held` records for an artifact whose removal was undone. */
export const ABSENT = "absent";
/** The digest of what a teammate wrote. */
const UNKNOWN = "unknown";

function targetOf(space: Workspace, { path, part, artifact, receipt }: Claim): Target {
  if (artifact?.kind === "block" || artifact?.kind === "entry") {
    return partTarget(space, path, part ?? artifact, artifact, receipt);
  }
  if (artifact?.kind === "folder") return folderTarget(space, path, artifact, receipt);
  if (artifact) return wholeTarget(space, path, artifact, receipt);
  if (part) return partTarget(space, path, part, undefined, receipt);
  return (receipt?.kind === "folder" ? folderTarget : wholeTarget)(space, path, undefined, receipt);
}

function editId({ id }: Claim, path: string, state: string): string {
  return hash([id, path, state].join("\0"));
}

function withDisplaced(replaced: Receipt["replaced"], { displaced = {} }: Target): Receipt["replaced"] {
  return typeof replaced === "string" || Object.keys(displaced).length === 0 ? replaced : { ...displaced, ...replaced };
}

class ScopePlanner {
  readonly report: Report = { changes: [], notices: [] };
  readonly #recorded: ScopeReceipts;
  readonly #receipts: Record<string, Receipt> = {};
  readonly #conflicts: { path: string; claim: Claim }[] = [];
  readonly #emptied = new Set<string>();

  /** The paths whose links must be replaced before what lies there is taken over. */
  readonly toUnfold = new Set<string>();

  /** `faults` has, by claim, what keeps it from being planned. This planner adds those that it finds. */
  constructor(readonly draft: Draft, readonly options: ScopeOptions, readonly faults: Map<string, KitbagError>) {
    this.#recorded = readReceipts(draft)[options.scope] ?? noReceipts();
  }

  run(artifacts: readonly Artifact[]): void {
    const committed = this.options.committed?.map((each): Receipt => ({ ...each, digest: UNKNOWN, inherited: true })) ??
      [];
    const own = Object.values(this.#recorded.artifacts);
    const receipts = committed.length > 0 ? distinctReceipts(this.draft.disk, [...committed, ...own]) : own;
    let claims = claimsOf(this.draft.disk, artifacts, receipts);
    const inTheWay = claimsInTheWay(this.draft.disk, claims, artifacts);
    if (inTheWay.length > 0) {
      this.#settleAll(inTheWay);
      this.#removeEmptiedFolders();
      this.draft.settle();
      claims = claimsOf(
        this.draft.disk,
        artifacts,
        receipts.filter(({ path, part }) =>
          !inTheWay.some(({ receipt }) => receipt?.path === path && receipt.part === part)
        ),
      );
    }
    claims = this.#withFilesSplit(claims);
    this.#settleAll(claims.filter(({ artifact }) => !artifact));
    // Before anything is written: a disk that ignores case would put `tool/a` into an emptied `Tool`.
    this.#removeEmptiedFolders();
    this.#settleAll(claims.filter(({ artifact }) => artifact));
    this.#refuseConflicts();
    for (const claim of claims) if (!this.faults.has(claim.id)) this.#checkLimit(claim);
    this.#removeEmptiedFolders();
    this.#forgetUnusedFiles();
    writeReceipts(this.draft, this.options.scope, { ...this.#recorded, artifacts: this.#receipts });
  }

  /** A file that we wrote whole, and now want only entries of, stays in place. Those entries inherit its receipt. */
  #withFilesSplit(claims: readonly Claim[]): Claim[] {
    const shared = new Set(claims.flatMap(({ artifact, path }) => artifact?.kind === "entry" ? path : []));
    const isSplit = ({ artifact, receipt, path }: Claim): boolean =>
      !artifact && receipt?.kind === "file" && shared.has(path);
    const wholes = new Map(claims.filter(isSplit).map(({ path, receipt }) => [path, receipt?.digest]));
    return claims.filter((claim) => !isSplit(claim)).map((claim) => {
      const { path, part, receipt } = claim;
      if (receipt || !wholes.has(path)) return claim;
      const { present, digest = "" } = targetOf(this.#workspace(claim), claim);
      const isAsWritten = hash(this.draft.disk.bytes(path) ?? "") === wholes.get(path);
      return {
        ...claim,
        receipt: { kind: "entry", path, part, digest: isAsWritten && present ? present.digest : digest },
      };
    });
  }

  #settleAll(claims: readonly Claim[]): void {
    for (const claim of claims) {
      const fault = this.faults.get(claim.id);
      const receipt = fault ? this.#passOver(claim, fault) : orElse(() => this.#settle(claim), (error) => {
        if (error.exit !== Exit.badTarget || (this.options.needs?.(claim) ?? true)) throw error;
        return void this.faults.set(claim.id, error);
      });
      if (receipt) this.#receipts[claim.id] = receipt;
    }
  }

  #passOver({ artifact, receipt, path }: Claim, fault: KitbagError): Receipt | undefined {
    const remedies = fault.remedies.filter(({ flags }) => !flags).map(({ text }) => text.replace(/\.?$/, "."));
    const where = fault.details.path === path && !fault.details.line ? fault.message : fault.located;
    this.#notice("warning", path, `was left as it is: ${where}. Next: ${remedies.join(" ")} Then run \`kitbag sync\`.`);
    return artifact ? receipt : receipt && { ...receipt, stuck: true };
  }

  #notice(level: Notice["level"], path: string, message: string): void {
    this.report.notices.push({ level, path, message });
  }

  #workspace(claim: Claim): Workspace {
    return {
      draft: this.draft,
      recorded: this.#recorded,
      force: this.options.force ?? false,
      shared: this.options.root !== undefined,
      put: (path, node, handling) => {
        for (const folder of this.draft.write(path, node, handling)) this.#recorded.folders[folder] = true;
        if (!node) this.#emptied.add(dirname(path));
      },
      conflict: (path) => this.#conflicts.push({ path, claim }),
      warn: (path, message) => this.#notice("warning", path, message),
      isAgreed: (path, state) => this.options.agreed?.has(editId(claim, path, state)) ?? false,
      keptEdit: (path, state) => {
        const { artifact, part, receipt } = claim;
        const what = part ? `kept your edit to ${partName(part)}` : "kept your edit";
        const origin = artifact?.origin && artifact.origin + path.slice(claim.path.length);
        const effect = receipt?.replaced ? "puts back what you had before" : "removes it";
        const next = artifact
          ? `${origin ? `It belongs in ${origin}. ` : ""}\`kitbag sync --force\` replaces it`
          : `It is no longer installed. \`kitbag sync --force\` ${effect}`;
        const message = `${what}. ${next}, with a backup.`;
        this.report.notices.push({ level: "edited", path, message, edit: editId(claim, path, state) });
      },
    };
  }

  /** Plans one claim, and gives its receipt from now on. */
  #settle(claim: Claim): Receipt | undefined {
    const { artifact, path } = claim;
    const { root, frozen, places, force = false, keepsInherited = false } = this.options;
    if ([...artifact?.owners ?? [], ...claim.receipt?.owners ?? []].some((owner) => frozen?.has(owner))) {
      return claim.receipt;
    }
    // This throws for a folder that cannot be followed, which a draft would read as empty.
    this.draft.disk.real(dirname(path));
    if (
      root !== undefined &&
      (!isWithin(this.draft.disk.real(root), path) || /\/\.git(?:\/|$)/i.test(path.slice(root.length)))
    ) {
      if (!artifact) return undefined;
      throw outsideProject(artifact.path, path);
    }
    const away = places?.awayLink(path, artifact?.path ?? claim.receipt?.via);
    if (away) return claim.receipt && { via: away + path.slice(this.draft.disk.real(away).length), ...claim.receipt };
    if (isOwnOrigin(this.draft.disk, claim)) {
      this.#notice("info", path, "is its own source, so it is left as it is");
      return undefined;
    }
    const space = this.#workspace(claim);
    const target = targetOf(space, claim);
    const isWithdrawn = claim.receipt?.adopted === "withdrawn";
    const isUsers = target.disowned || (isWithdrawn && target.present !== undefined);
    const known = isUsers ? undefined : claim.receipt ?? this.#inheritance(claim, target);
    // Where the project says what its output is, whatever a kitbag wrote gives way to that.
    const receipt = known && this.options.committed && target.present?.intact
      ? { ...known, digest: target.present.digest }
      : known;
    const ifAbsent = artifact?.kind === "entry" && artifact.ifAbsent;
    const wanted = target.digest === undefined ? undefined : { digest: target.digest, ifAbsent };
    const adopts = artifact !== undefined && this.options.adopts?.(artifact);
    const yields = artifact?.kind === "entry" && artifact.yields;
    const state = target.present?.fingerprint ?? target.present?.digest ?? "";
    const verdict = judge({
      wanted: wanted && { ...wanted, adopts, yields },
      present: target.present,
      receipt,
      shared: root !== undefined,
      force,
      agreed: space.isAgreed(path, state),
      cutOff: !artifact && this.#isCutOff(claim),
      folderIsMissing: !target.present && !this.draft.read(dirname(path)),
      standsIn: !artifact && this.#standsIn(claim),
      keepsInherited,
    });
    if (verdict === "create" && receipt && receipt.digest === target.digest && this.#staysRemoved(claim)) {
      return receipt;
    }
    if (verdict === "edited") space.keptEdit(path, state);
    if (verdict === "conflict") space.conflict(path);
    if (verdict === "unproven") {
      this.#notice("info", path, "is behind a new link, and may be the source of our copy, so it is left as it is");
    }
    if (verdict === "release" || verdict === "unproven") return undefined;
    if (verdict === "leave" || verdict === "edited" || verdict === "conflict") return receipt;
    if ((isWithdrawn && verdict === "withdraw") || this.#mustWait(claim, target, verdict)) return receipt;
    if (places && artifact && !receipt && (verdict === "adopt" || verdict === "overwrite")) {
      const way = claim.part ? artifact.path : dirname(artifact.path);
      const isForeign = verdict === "adopt" || target.present?.intact === undefined;
      if (isForeign && linkIntoRepository(this.draft.disk, places.home, way)) return void this.toUnfold.add(way);
    }
    return this.#carryOut({ ...claim, receipt }, target, verdict);
  }

  /** If the file or folder that held it is gone as well, that is away or was reset, and nobody deleted this one thing. */
  #staysRemoved({ artifact, path, part }: Claim): boolean {
    if (!artifact || !this.options.staysRemoved?.(artifact)) return false;
    if (!this.draft.disk.typeOf(part ? path : dirname(path))) return false;
    const next = "`kitbag push` takes it out of the kit, and `kitbag sync` puts it back.";
    this.#notice("warning", path, `${artifact.label ?? "it"} was removed here, and stays so. ${next}`);
    return true;
  }

  #isCutOff({ path, part, receipt }: Claim): boolean {
    const { draft: { disk }, options: { places } } = this;
    if (!places || !receipt) return false;
    if (receipt.via !== undefined) return (part ? disk.real(receipt.via) : disk.ownPath(receipt.via)) !== path;
    // Older receipts name no link, but an imported entry lay in an agent's own file.
    return receipt.adopted !== undefined && !places.isReached(path);
  }

  /** Whether this is a user's entry that was imported, and its install is still there. It then comes back only at uninstall. */
  #standsIn(claim: Claim): boolean {
    const { adopted, owners = [], via, path = claim.path } = claim.receipt ?? {};
    const { places } = this.options;
    return adopted !== undefined && owners.some((owner) => this.options.isInstalled?.(owner)) &&
      !this.#isCutOff(claim) && !(places && linkIntoRepository(this.draft.disk, places.home, via ?? path));
  }

  #inheritance({ artifact, path, part }: Claim, { present, digest }: Target): Receipt | undefined {
    if (!artifact || !present || !(present.intact ?? present.digest === digest)) return undefined;
    if (!this.options.inherits?.(artifact, present.intact === true)) return undefined;
    return { kind: artifact.kind, path, part, digest: present.digest, inherited: true };
  }

  #mustWait({ id, path, artifact, receipt }: Claim, target: Target, verdict: Verdict): boolean {
    if (!this.options.unattended) return false;
    if (this.#recorded.held[id] === (target.digest ?? ABSENT)) return true;
    const grants = artifact?.grants;
    if (receipt && artifact?.installedGrants) {
      const isRecorded = receipt.digest === target.digest || (grants !== undefined && grants === receipt.grants);
      if (isRecorded || grants === artifact.installedGrants()) return false;
    } else if (grants !== true && grants === receipt?.grants) return false;
    if (verdict !== "current") this.#notice("waiting", path, artifact?.label ?? receipt?.label ?? path);
    return true;
  }

  #carryOut(claim: Claim, target: Target, verdict: Verdict): Receipt | undefined {
    const { artifact, receipt, path, part } = claim;
    const takesTeammates = verdict === "update" && !receipt && this.options.root !== undefined;
    const saved = verdict === "overwrite" || verdict === "adopt" || takesTeammates ? target.save() : target.underlay;
    const replaced = receipt ? receipt.replaced : saved;
    const adoptsOtherFile = verdict === "adopt" && !part && target.present?.digest !== target.digest;
    const loss = verdict === "overwrite" || adoptsOtherFile ? { loss: true } : {};
    if (!artifact && receipt && this.#standsIn(claim)) {
      const effect = target.revert(undefined);
      if (target.present) this.#record(claim, "remove", { ...effect, ...loss });
      return { ...receipt, adopted: "withdrawn" };
    }
    if (!artifact || target.digest === undefined) {
      const effect = target.revert(replaced);
      if (effect && (target.present || replaced)) {
        this.#record(claim, replaced ? "restore" : "remove", { ...effect, ...loss });
      }
      return effect ? undefined : receipt;
    }
    // An adopted part that is already right keeps its spelling and comments.
    const isRight = verdict === "current" || (verdict === "adopt" && part && target.present?.digest === target.digest);
    if (!isRight || target.needsRepair) {
      const effect = { ...target.write(), ...loss };
      const action = verdict === "create" ? "create" : effect.loss ? "replace" : "update";
      const isAsBefore = verdict === "adopt"
        ? sameNode(this.draft.disk.node(path), this.draft.read(path))
        : isRight && effect.files?.length === 0;
      if (!isAsBefore) this.#record(claim, action, effect);
    }
    const { kind, label, owners, grants } = artifact;
    const ifAbsent = artifact.kind === "entry" ? artifact.ifAbsent : undefined;
    return {
      kind,
      path,
      via: normalize(artifact.path) === path ? undefined : normalize(artifact.path),
      followed: verdict === "create" ? undefined : receipt?.followed,
      part,
      digest: target.digest,
      label,
      owners,
      grants,
      ifAbsent,
      inherited: receipt?.inherited,
      adopted: (receipt ? receipt.adopted !== undefined : verdict === "adopt" && kind === "entry") || undefined,
      replaced: withDisplaced(replaced, target),
    };
  }

  #record(claim: Claim, action: Action, effect: Effect): void {
    const { id, path, artifact, receipt } = claim;
    const { kind = "file", label } = artifact ?? receipt ?? {};
    const written = [...effect.files ?? [], ...effect.files && action === "update" ? [] : [{ action, path }]];
    // The whole plan is checked before it is applied, which is too late to go on without one claim.
    if (this.options.needs?.(claim) === false) {
      checkWritable(this.draft.disk, written.map(({ path }) => ({ path, before: null, after: null })));
    }
    const inFile = action === "create" && (kind === "block" || kind === "entry") && this.draft.disk.status(path);
    this.report.changes.push({ action, kind, path, ...label && { label }, ...inFile && { inFile: true }, ...effect });
    delete this.#recorded.held[id];
  }

  #refuseConflicts(): void {
    const [first] = this.#conflicts;
    if (!first) return;
    const lines = this.#conflicts.map(({ path, claim: { part } }) => `${path}${part ? ` (${partName(part)})` : ""}`);
    const remedies = this.#conflicts.flatMap(({ claim }) => claim.artifact?.remedy ?? []);
    const message = lines.length === 1
      ? `${lines[0]} is not kitbag's, and differs from what would be installed`
      : `these are not kitbag's, and differ from what would be installed:\n  ${lines.join("\n  ")}`;
    throw new KitbagError(Exit.conflict, message, {
      cause: "in-the-way",
      remedy: [
        ...distinct(remedies, (remedy) => JSON.stringify(remedy)),
        withFlags("--force backs up what is there and takes it over; uninstalling puts it back.", "force"),
        "Or move what is in the way, and run this again.",
      ],
    });
  }

  #checkLimit({ path, artifact }: Claim): void {
    if (artifact?.kind !== "block" || !artifact.limit) return;
    const node = this.draft.read(path);
    if (node?.type !== "file" || node.bytes.length <= artifact.limit.bytes) return;
    const { bytes, reader } = artifact.limit;
    const end = byteLength(readBlock(decodeLossily(node.bytes), artifact)?.through ?? "");
    if (end <= bytes) {
      return this.#notice(
        "warning",
        path,
        `has ${node.bytes.length} bytes, and ${reader} reads only the first ${bytes}`,
      );
    }
    throw new KitbagError(Exit.overBudget, `our block would end at byte ${end}, but ${reader} reads only ${bytes}`, {
      path,
      remedy: [
        `Shorten the file or the rules by ${end - bytes} bytes.`,
        withFlags("Leave rules out with --skip NAME.", "skip"),
      ],
    });
  }

  /** Only those that we made. */
  #removeEmptiedFolders(): void {
    const { folders } = this.#recorded;
    for (const start of this.#emptied) {
      for (let folder = start; folder !== "/"; folder = dirname(folder)) {
        if (this.draft.read(folder) && !(folders[folder] && this.draft.removeIfEmpty(folder))) break;
        delete folders[folder];
      }
    }
    this.#emptied.clear();
  }

  #forgetUnusedFiles(): void {
    const { files } = this.#recorded;
    const inUse = new Set(Object.values(this.#receipts).map(({ path }) => path));
    for (const path of Object.keys(files)) if (!inUse.has(path)) delete files[path];
  }
}

/** Adds to the draft what brings one scope to `artifacts`. */
export function planScope(draft: Draft, artifacts: readonly Artifact[], options: ScopeOptions): Report {
  const faults = new Map<string, KitbagError>();
  const unfolded: Change[] = [];
  // A claim that fails may be half written, and replacing a link moves many claims. Either takes a new plan.
  for (;;) {
    const [goBack, known] = [draft.checkpoint(), faults.size];
    const planner = new ScopePlanner(draft, options, faults);
    const failure = orElse(() => planner.run(artifacts), (error) => error);
    if (faults.size === known && planner.toUnfold.size === 0) {
      if (failure) throw failure;
      return { ...planner.report, changes: [...unfolded, ...planner.report.changes] };
    }
    goBack();
    const changes = [...planner.toUnfold].flatMap((path) =>
      unfold(draft, options.scope, options.places?.home ?? "/", path)
    );
    if (changes.length === 0 && faults.size === known) {
      throw obstacle([...planner.toUnfold].join(", "), "is behind a link");
    }
    unfolded.push(...changes);
  }
}
