import { inTheWay as obstacle, outsideProject } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { sameJson } from "../../base/json.ts";
import { dirname, normalize } from "../../base/path.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { checkWritable } from "../apply/perform.ts";
import { type Action, type Artifact, type Change, NOTE } from "../artifact.ts";
import { type Draft, sameNode } from "../draft.ts";
import { loadBase } from "../journal/bases.ts";
import { isOwn } from "../origin.ts";
import { type Receipt, receiptsToEdit, type ScopeReceipts, writeReceipts } from "../receipts.ts";
import { unfold } from "../unfold.ts";
import { agreementAt } from "./agreement.ts";
import { type Claim, claimsInTheWay, claimsOf, distinctReceipts, isOwnOrigin } from "./claims.ts";
import { type Difference, sameVersion, UNKNOWN } from "./compare.ts";
import { withWholesKept } from "./edited_twice.ts";
import { folderTarget } from "./folder.ts";
import { ItemRun } from "./item_run.ts";
import { editId, keptNotice } from "./kept.ts";
import type { ScopeOptions, ScopeReport, Taken } from "./options.ts";
import { partTarget } from "./part.ts";
import { linkIntoRepository } from "./places.ts";
import { mergedOverBase, mergePathOf } from "./receive.ts";
import { checkLimit, conflictError } from "./refusals.ts";
import type { Effect, Target, Workspace } from "./target.ts";
import { judge, type Situation, type Verdict } from "./verdict.ts";
import { wholeTarget } from "./whole.ts";

/** What `held` records for an artifact whose removal was undone. */
export const ABSENT = "absent";
/** A larger text is no base: nobody edits it by hand on two machines. */
const LARGEST_BASE = 1 << 20;

function targetOf(space: Workspace, { path, part, editedAs, artifact, receipt }: Claim): Target {
  if (artifact?.kind === "block" || artifact?.kind === "document" || artifact?.kind === "entry") {
    return partTarget(space, path, part ?? artifact, artifact, receipt, editedAs);
  }
  if (artifact?.kind === "folder") return folderTarget(space, path, artifact, receipt);
  if (artifact) return wholeTarget(space, path, artifact, receipt);
  if (part) return partTarget(space, path, part, undefined, receipt);
  return (receipt?.kind === "folder" ? folderTarget : wholeTarget)(space, path, undefined, receipt);
}

function isNote({ artifact, receipt }: Claim): boolean {
  return (artifact ?? receipt)?.subject?.kind === NOTE;
}

function withDisplaced(replaced: Receipt["replaced"], { displaced = {} }: Target): Receipt["replaced"] {
  return typeof replaced === "string" || Object.keys(displaced).length === 0 ? replaced : { ...displaced, ...replaced };
}

class ScopePlanner {
  readonly report: ScopeReport = { changes: [], notices: [], differences: [], claims: [] };
  readonly #recorded: ScopeReceipts;
  readonly #receipts: Record<string, Receipt> = {};
  readonly #conflicts: { path: string; claim: Claim }[] = [];
  readonly #removed = new Set<string>();
  readonly #emptied = new Set<string>();
  readonly #itemRun = new ItemRun();
  #grants?: Set<Receipt["grants"]>;

  /** The paths whose links must be replaced before what lies there is taken over. */
  readonly toUnfold = new Set<string>();

  /** `faults` has, by claim, what keeps it from being planned. This planner adds those that it finds. */
  constructor(readonly draft: Draft, readonly options: ScopeOptions, readonly faults: Map<string, KitbagError>) {
    this.#recorded = receiptsToEdit(draft, options.scope);
  }

  run(artifacts: readonly Artifact[]): void {
    const committed = this.options.committed?.map((each): Receipt => ({ ...each, digest: UNKNOWN, inherited: true })) ??
      [];
    const own = Object.values(this.#recorded.artifacts);
    const receipts = committed.length > 0 ? distinctReceipts(this.draft.disk, [...committed, ...own]) : own;
    let claims: readonly Claim[] = claimsOf(this.draft.disk, artifacts, receipts);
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
    claims = withWholesKept(this.draft.disk, claims, (each) => this.#isDropped(each));
    this.#settleAll(claims.filter(({ artifact }) => !artifact));
    // Before anything is written: a disk that ignores case would put `tool/a` into an emptied `Tool`.
    this.#removeEmptiedFolders();
    this.#settleAll(claims.filter(({ artifact }) => artifact));
    this.#refuseConflicts();
    for (const claim of claims) {
      if (!this.faults.has(claim.id)) this.report.notices.push(...checkLimit(this.draft, claim));
    }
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
      this.#itemRun.endBefore(claim);
      const fault = this.faults.get(claim.id);
      const receipt = fault ? this.#passOver(claim, fault) : orElse(() => this.#settle(claim), (error) => {
        if (error.exit !== Exit.badTarget || (this.options.needs?.(claim) ?? true)) throw error;
        this.faults.set(claim.id, error);
        return undefined;
      });
      if (receipt) this.#receipts[claim.id] = receipt;
      const isReleased = !claim.artifact && !receipt && !this.#removed.has(claim.id);
      if (!isReleased) this.report.claims.push(claim);
    }
    this.#itemRun.endBefore();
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

  #differs(difference: Difference, state: string | undefined): void {
    const { base, kit, disk, side, claim } = difference;
    const known = [kit, disk].find((version) => version?.digest === base?.digest);
    const content = (): Uint8Array | undefined => known?.content?.() ?? loadBase(this.draft.home, base?.digest ?? "");
    const hasBase = base !== undefined && base.digest !== UNKNOWN;
    this.report.differences.push({ ...difference, base: hasBase ? { ...base, content } : undefined });
    if (side === "kit" || state === undefined || isNote(claim)) return;
    this.report.notices.push(keptNotice(difference, state, this.#keepsLocal(claim)));
  }

  #keepsLocal({ artifact }: Claim): boolean {
    return this.options.places !== undefined && artifact?.origin.via !== "made";
  }

  #workspace(claim: Claim): Workspace {
    const { force = false, forces, agreed, taken, root, toleratesConflicts = false, listsAdded } = this.options;
    const takenAt = (file: string | undefined): Taken | undefined => taken?.(claim, file);
    const isForced = (file: string | undefined): boolean =>
      forces ? forces(claim, file) : force || takenAt(file) === "given-up";
    return {
      draft: this.draft,
      recorded: this.#recorded,
      itemRun: this.#itemRun,
      force: isForced(undefined),
      shared: root !== undefined,
      keepsLocal: this.#keepsLocal(claim),
      toleratesConflicts,
      isDropped: this.#isDropped(claim),
      put: (path, node, handling) => {
        for (const folder of this.draft.write(path, node, handling)) this.#recorded.folders[folder] = true;
        if (!node) this.#emptied.add(dirname(path));
      },
      isForced,
      givesUp: (file, state) => isForced(file) || (agreed?.has(editId(claim, file, state)) ?? false),
      taken: takenAt,
      addedIn: (folder) => listsAdded?.(folder) ?? [],
      differs: (difference, state) => this.#differs({ ...difference, claim }, state),
      conflict: (path) => this.#conflicts.push({ path, claim }),
      warn: (path, message) => this.#notice("warning", path, message),
    };
  }

  /** Plans one claim, and gives its receipt from now on. */
  #settle(claim: Claim): Receipt | undefined {
    const { artifact, path } = claim;
    const { disk } = this.draft;
    const { root, isFrozen, places } = this.options;
    if (isFrozen?.(claim)) return claim.receipt;
    // This throws for a folder that cannot be followed, which a draft would read as empty.
    disk.real(dirname(path));
    if (root !== undefined && (!isWithin(disk.real(root), path) || /\/\.git(?:\/|$)/i.test(path.slice(root.length)))) {
      if (!artifact) return undefined;
      throw outsideProject(artifact.path, path);
    }
    const away = places?.awayLink(path, artifact?.path ?? claim.receipt?.via);
    if (away) return claim.receipt && { via: away + path.slice(disk.real(away).length), ...claim.receipt };
    if (isOwnOrigin(disk, claim)) {
      this.#notice("info", path, "is its own source, so it is left as it is");
      return undefined;
    }
    const space = this.#workspace(claim);
    const found = targetOf(space, claim);
    if (!artifact && claim.receipt?.subject && this.options.leaves?.(claim)) {
      found.release();
      return undefined;
    }
    const agreed = { ...claim, receipt: agreementAt(disk, claim, found, this.options) };
    // A part is read the same whatever its receipt says.
    const target = claim.part || sameJson(agreed.receipt, claim.receipt) ? found : targetOf(space, agreed);
    const verdict = judge(this.#situationOf(agreed, target, space));
    this.#compare(agreed, target, verdict, space);
    return (verdict === "kept" ? this.#receive(agreed, target, space) : undefined) ??
      this.#follow(agreed, target, verdict, space);
  }

  /** Merges the kit's change into a text that was edited here, and gives the new receipt. The edit stays local. */
  #receive(claim: Claim, target: Target, space: Workspace): Receipt | undefined {
    const { artifact, receipt, path } = claim;
    const { kit, disk } = target.versions ?? {};
    const isText = artifact?.kind === "document" || (artifact?.kind === "file" && !artifact.sealed);
    if (!isText || !isOwn(artifact.origin) || !space.keepsLocal || !receipt || receipt.stays) return undefined;
    const text = kit && kit.digest !== receipt.digest &&
      mergedOverBase(this.draft.home, mergePathOf(artifact, path), receipt.digest, disk, kit);
    if (!text || this.#mustWait(claim, target, "update")) return undefined;
    const merged = artifact.kind === "document" ? { ...artifact, text } : { ...artifact, content: text };
    this.draft.keep(path);
    const effect = targetOf(space, { ...claim, artifact: merged }).write();
    if (text !== decodeLossily(disk?.content?.())) this.#record(claim, "update", effect);
    this.report.notices = this.report.notices.filter((notice) => notice.level !== "edited" || notice.path !== path);
    if (hash(text) !== kit.digest && !isNote(claim)) {
      const stillDiffers = { claim, side: "disk", base: kit, disk: { digest: hash(text) } } as const;
      this.report.notices.push(keptNotice(stillDiffers, hash(text), true));
    }
    const hasBase = this.#keepBase(claim, target) || undefined;
    return { ...receipt, ...this.#describe(claim, artifact), digest: kit.digest, digestHere: undefined, hasBase };
  }

  #situationOf(claim: Claim, target: Target, space: Workspace): Situation {
    const { artifact, receipt, path } = claim;
    const { present, digest } = target;
    const ifAbsent = artifact?.kind === "entry" && artifact.ifAbsent;
    const hasFolder = (): boolean =>
      !artifact?.wasReset && this.draft.disk.typeOf(artifact?.within ?? dirname(artifact?.path ?? path)) === "folder";
    const wasWritten = receipt !== undefined && receipt.adopted !== "withdrawn" && !receipt.followed;
    // An empty list or map is only a place for values, and comes back without a word.
    const isContainer = ifAbsent && typeof artifact.value === "object";
    return {
      wanted: digest === undefined ? undefined : { digest, ifAbsent, takesOver: space.taken(undefined) === "over" },
      present,
      receipt,
      shared: space.shared,
      force: space.force,
      givesUp: space.givesUp(undefined, present?.fingerprint ?? present?.digest ?? ""),
      wasDeleted: !present && space.keepsLocal && wasWritten && target.wasDeleted && !isContainer && hasFolder(),
      cutOff: !artifact && this.#isCutOff(claim),
      folderIsMissing: !present && !this.draft.read(dirname(path)),
      hasOwner: this.#hasOwner(claim),
      staysWithdrawn: !artifact && this.#staysWithdrawn(claim),
      keepsInherited: this.options.keepsInherited ?? false,
    };
  }

  /** Lists the difference that a verdict stands for. */
  #compare({ receipt, artifact, path }: Claim, target: Target, verdict: Verdict, space: Workspace): void {
    const { present, digest, hasOwnMode } = target;
    const isFolderCompared = !target.versions && present !== undefined;
    const isFilledContainer = verdict === "self-saved" && typeof target.versions?.kit?.value === "object";
    if (isFolderCompared || isFilledContainer) return;
    const base = receipt && { digest: receipt.digest };
    const versions = { base, kit: digest === undefined ? undefined : { digest }, ...target.versions };
    if (verdict === "kept" || verdict === "self-saved" || hasOwnMode) {
      const isNamed = verdict !== "self-saved";
      const side = sameVersion(versions.base, versions.kit) ? "disk" : "both";
      space.differs({ ...versions, side }, isNamed ? present?.fingerprint ?? present?.digest ?? "" : undefined);
    } else if (["create", "update", "held"].includes(verdict) || (!artifact && present && verdict === "remove")) {
      space.differs({ ...versions, side: "kit" });
    }
    if (verdict === "held") {
      const message = receipt?.stays === "link"
        ? "the kit has changed it, and your link stays until `kitbag import --force`"
        : `the kit has ${artifact ? "changed" : "dropped"} ${
          (artifact ?? receipt)?.label
        }, and yours stays, since it holds a credential. ` +
          `\`kitbag sync --force --only ${shellQuote((artifact ?? receipt)?.subject?.name ?? path)}\` ${
            artifact ? "takes the kit's" : "removes it"
          }.`;
      this.report.notices.push({ level: "edited", cause: "held-update", path, message });
    }
  }

  /** Does what a verdict says, and gives the claim's receipt from now on. */
  #follow(claim: Claim, target: Target, verdict: Verdict, space: Workspace): Receipt | undefined {
    const { artifact, receipt, path } = claim;
    const { places } = this.options;
    if (verdict === "conflict") space.conflict(path);
    if (verdict === "unproven") {
      this.#notice("info", path, "is behind a new link, and may be the source of our copy, so it is left as it is");
    }
    if (verdict === "release" || verdict === "unproven") return undefined;
    if (["leave", "kept", "self-saved", "held", "conflict"].includes(verdict)) {
      // What is new in a receipt that was only just worked out must outlast this run.
      return receipt && artifact ? { ...this.#describe(claim, artifact), ...receipt } : receipt;
    }
    const isWithdrawnAlready = receipt?.adopted === "withdrawn" && verdict === "withdraw";
    if (isWithdrawnAlready || this.#mustWait(claim, target, verdict)) return receipt;
    if (places && artifact && !receipt && (verdict === "adopt" || verdict === "overwrite")) {
      const way = claim.part ? artifact.path : dirname(artifact.path);
      const isForeign = verdict === "adopt" || target.present?.intact === undefined;
      if (isForeign && linkIntoRepository(this.draft.disk, places.home, way)) {
        this.toUnfold.add(way);
        return undefined;
      }
    }
    return this.#carryOut(claim, target, verdict);
  }

  #isCutOff({ path, part, receipt }: Claim): boolean {
    const { draft: { disk }, options: { places } } = this;
    if (!places || !receipt) return false;
    if (receipt.via !== undefined) return (part ? disk.real(receipt.via) : disk.ownPath(receipt.via)) !== path;
    // An adopted entry lay in a file that an agent read.
    return receipt.adopted !== undefined && !places.isReached(path);
  }

  #hasOwner({ receipt }: Claim): boolean {
    return receipt?.owners?.some((owner) => this.options.isInstalled?.(owner)) ?? false;
  }

  #isDropped(claim: Claim): boolean {
    const { places, isFrozen, isDisabled } = this.options;
    return !claim.artifact && places !== undefined && this.#hasOwner(claim) && !isFrozen?.(claim) &&
      !isDisabled?.(claim.receipt?.subject?.name ?? "");
  }

  /** Whether this is an adopted entry whose install is still there. The user's spelling comes back only at uninstall. */
  #staysWithdrawn(claim: Claim): boolean {
    const { adopted, via, path = claim.path } = claim.receipt ?? {};
    const { places } = this.options;
    return adopted !== undefined && this.#hasOwner(claim) && !this.#isCutOff(claim) &&
      !(places && linkIntoRepository(this.draft.disk, places.home, via ?? path));
  }

  /** Returns the grants that are on the disk already, at any place. */
  #accepted(): Set<Receipt["grants"]> {
    return this.#grants ??= new Set(Object.values(this.#recorded.artifacts).flatMap(({ grants }) => grants ?? []));
  }

  #mustWait({ id, path, artifact, receipt }: Claim, target: Target, verdict: Verdict): boolean {
    if (!this.options.unattended) return false;
    if (this.#recorded.held[id] === (target.digest ?? ABSENT)) return true;
    const grants = artifact?.grants;
    const isUnchanged = receipt !== undefined && receipt.digest === target.digest && grants !== true;
    if (isUnchanged || (grants !== true && grants === receipt?.grants)) return false;
    if (artifact?.sharesGrants && this.#accepted().has(grants)) return false;
    if (verdict !== "current") this.#notice("waiting", path, artifact?.label ?? receipt?.label ?? path);
    return true;
  }

  /** Returns what a receipt says of its artifact, whatever stands on the disk. */
  #describe({ path, part }: Claim, artifact: Artifact): Omit<Receipt, "digest"> {
    const { kind, label, subject, owners, grants, staysIfDropped } = artifact;
    const via = normalize(artifact.path) === path ? undefined : normalize(artifact.path);
    const ifAbsent = artifact.kind === "entry" ? artifact.ifAbsent : undefined;
    return { kind, path, via, part, label, subject, owners, grants, ifAbsent, staysIfDropped };
  }

  /** Stores the text of what comes from the user's kit, and tells whether it did. */
  #keepBase({ artifact, receipt }: Claim, target: Target): boolean {
    const hasWayBack = artifact !== undefined && (isOwn(artifact.origin) || artifact.origin.via === "joined");
    if (!hasWayBack || this.options.root !== undefined && !this.options.committed) return false;
    if (receipt?.hasBase && receipt.digest === target.digest) return true;
    const bases = target.bases();
    for (const [place, content] of bases) {
      if (content.length <= LARGEST_BASE) {
        (this.draft.bases[hash(content)] ??= { bytes: content, places: [] }).places.push(place);
      }
    }
    return bases.length > 0;
  }

  #remove(claim: Claim, target: Target, replaced: Receipt["replaced"], loss: Effect): Receipt | undefined {
    const { receipt } = claim;
    this.#removed.add(claim.id);
    if (receipt && this.#staysWithdrawn(claim)) {
      const effect = target.revert(undefined);
      if (target.present) this.#record(claim, "remove", { ...effect, ...loss });
      return { ...receipt, adopted: "withdrawn" };
    }
    const effect = target.revert(replaced);
    if (effect && (target.present || replaced)) {
      this.#record(claim, replaced ? "restore" : "remove", { ...effect, ...loss });
    }
    return effect ? undefined : receipt;
  }

  #carryOut(claim: Claim, target: Target, verdict: Verdict): Receipt | undefined {
    const { artifact, receipt, path, part } = claim;
    const takesTeammates = verdict === "update" && !receipt && this.options.root !== undefined;
    const saved = verdict === "overwrite" || verdict === "adopt" || takesTeammates ? target.save() : target.underlay;
    const replaced = receipt ? receipt.replaced : saved;
    const isEqual = target.present?.digest === target.digest;
    const loss = verdict === "overwrite" || (verdict === "adopt" && !part && !isEqual) ? { loss: true } : {};
    if (!artifact || target.digest === undefined) return this.#remove(claim, target, replaced, loss);
    // An adopted part that is already right keeps its spelling and comments.
    const isRight = verdict === "current" || (verdict === "adopt" && part !== undefined && isEqual);
    if (!isRight || target.needsRepair) {
      const effect = { ...target.write(), ...loss };
      const action = verdict === "create" ? "create" : effect.loss ? "replace" : "update";
      const isAsBefore = verdict === "adopt"
        ? sameNode(this.draft.disk.node(path), this.draft.read(path)) && !effect.files?.length
        : effect.files?.length === 0 && (isRight || receipt?.takenOn);
      if (!isAsBefore) this.#record(claim, action, effect);
    }
    return {
      ...this.#describe(claim, artifact),
      followed: verdict === "create" ? undefined : receipt?.followed,
      digest: target.digest,
      digestHere: isRight && !isEqual ? receipt?.digestHere : undefined,
      hasBase: this.#keepBase(claim, target) || undefined,
      takenOn: receipt?.takenOn,
      stays: verdict === "create" || verdict === "overwrite" ? undefined : receipt?.stays,
      inherited: receipt?.inherited,
      adopted: (receipt ? receipt.adopted !== undefined : verdict === "adopt" && artifact.kind === "entry") ||
        undefined,
      replaced: withDisplaced(replaced, target),
      ...target.recorded?.(),
    };
  }

  #record(claim: Claim, action: Action, effect: Effect): void {
    const { id, path, artifact, receipt } = claim;
    const { kind = "file", label, subject } = artifact ?? receipt ?? {};
    const written = [...effect.files ?? [], ...effect.files && action === "update" ? [] : [{ action, path }]];
    // The whole plan is checked before it is applied, which is too late to go on without one claim.
    if (this.options.needs?.(claim) === false) {
      checkWritable(this.draft.disk, written.map(({ path }) => ({ path, before: null, after: null })));
    }
    const inFile = claim.part &&
      (action === "create" ? this.draft.disk.status(path) : action === "remove" && this.draft.read(path));
    this.report.changes.push({
      action,
      kind,
      path,
      ...label && { label },
      ...subject && { subject },
      ...inFile && { inFile: true },
      ...effect,
    });
    if (artifact?.whenWritten) this.#notice("warning", path, artifact.whenWritten);
    delete this.#recorded.held[id];
  }

  #refuseConflicts(): void {
    // A run that only compares must see the rest.
    if (this.#conflicts.length === 0 || this.options.onlyCompares) return;
    throw conflictError(this.#conflicts);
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
export function planScope(draft: Draft, artifacts: readonly Artifact[], options: ScopeOptions): ScopeReport {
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
