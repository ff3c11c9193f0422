import { declaredAt } from "../../installers/installer.ts";
import { profileWideOwner } from "../../installers/owners.ts";
import { serversOf } from "../../installers/tracked/places.ts";
import { variablesIn } from "../agents/mcp_shapes.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse, orElseLater } from "../base/errors.ts";
import { workTreeOf } from "../base/git_folder.ts";
import { isWithin } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import { Draft, type Step } from "../core/draft.ts";
import { isOwn, pathsOf } from "../core/origin.ts";
import { isBehindLink } from "../core/plan/agreement.ts";
import { type Claim, locate, partId } from "../core/plan/claims.ts";
import type { Taken } from "../core/plan/options.ts";
import { linkIntoRepository } from "../core/plan/places.ts";
import { receiptsIn } from "../core/receipts.ts";
import { union } from "../edit/add/selection.ts";
import { chooseKit, install } from "../edit/install.ts";
import { makesKit } from "../edit/kit/new_kit.ts";
import { ownKit } from "../edit/kit/own_kit.ts";
import { installRecords } from "../engine/installs.ts";
import { MachineDraft } from "../engine/machine.ts";
import { isNamed, qualifiedName } from "../engine/naming.ts";
import { compareScope } from "../engine/plan_scope.ts";
import type { Edit } from "../engine/request.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import type { Doubt } from "../gate/doubt.ts";
import { type Consent, Gate } from "../gate/mod.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { recordAnswers } from "./answers.ts";
import { findHomes, type Home, importContext, isCovered, join } from "./homes.ts";
import { KitWriter } from "./kit_writer.ts";
import { belongsIn, bothChanged, type Offer, type Place, placeOf } from "./offer.ts";
import { isAmong, type OfferOptions, offersOf } from "./offers.ts";
import { Survey } from "./survey.ts";
import { listerOn } from "./walk.ts";

// The way back: compare, find the offers, ask the gate, write the chosen ones to the kit, and tell the plan of them.

export interface TakeOptions extends OfferOptions {
  kit?: string;
  consent?: Consent;
  /** What is to stay as it is on this machine from now on. */
  keep?: readonly string[];
  /** Which of the offers to take. By default, all that `only` allows. */
  chooses?(offer: Offer): boolean;
  /** It may install the kit for an agent that the kit has something for. Otherwise such an agent is passed over. */
  joins?: boolean;
  /** The project whose kit takes the changes, in place of the user's. */
  project?: string;
  /** The names that stand for something other than an offer. */
  otherNames?: readonly string[];
  /** An edit of the intent or the kit, which is made before anything is compared. */
  prepare?(machine: MachineDraft, kit: string): void;
}

export interface Take extends Edit {
  all: Offer[];
  /** Those that the gate lets through and the user allows, taken or not. */
  offers: Offer[];
  written: Offer[];
  /** What the gate keeps on this machine, less what the user has declined. */
  doubts: Doubt[];
  withheld: Doubt[];
}

/** Returns the ids by which a claim finds what became of its place: its path as it was named, and its real one. */
function idsOf(disk: Disk, { path, part, file }: Place): string[] {
  return [`${path}#${part ? partId(part) : ""}`, locate(disk, path, part).id].map((id) => `${id}\0${file ?? ""}`);
}

/** Marks the edits after which the kit could not be installed, or would not give what is here. */
async function refuseUnsound({ resolved, claims, gate: { kit } }: Survey, offers: readonly Offer[]): Promise<void> {
  const { machine, scope, frozen } = resolved;
  async function isSound(tried: readonly Offer[]): Promise<boolean> {
    const goBack = machine.checkpoint();
    const writer = new KitWriter(machine, kit);
    for (const offer of tried) orElse(() => offer.write?.(writer));
    writer.flush();
    const after = new ResolvedScope(machine, scope);
    const artifacts = await orElseLater(after.artifacts());
    goBack();
    // Where two copies of one text were edited, each gets the other's edit too.
    const isGiven = (offer: Offer): boolean =>
      tried.some((other) => other !== offer && other.name === offer.name) || (offer.verify?.(artifacts ?? []) ?? true);
    return artifacts !== undefined && after.frozen.size <= frozen.size && tried.every(isGiven);
  }
  const originOf = ({ places: [place] }: Offer): string =>
    pathsOf(claims.find(({ artifact }) => artifact?.path === place?.path)?.artifact?.origin).join(" or ");
  const risky = offers.filter(({ verify }) => verify);
  if (risky.length === 0 || await isSound(risky)) return;
  for (const offer of risky) {
    if (await isSound([offer])) continue;
    offer.write = undefined;
    offer.conflict = belongsIn(originOf(offer), offer.name, "With your edit in it, the kit would not give this text");
  }
}

/** One scope's part of a take. */
class ScopeTake {
  readonly written: Offer[] = [];
  readonly #settled = new Map<string, Taken>();
  readonly #unsettled = new Set<string>();

  constructor(readonly survey: Survey, readonly offers: Offer[], readonly options: TakeOptions) {}

  #settle({ places }: Offer, how: Taken): void {
    for (const place of places) for (const id of idsOf(this.survey.disk, place)) this.#settled.set(id, how);
  }

  /** `all` includes the offers that the gate or the user has held back. */
  async write(all: readonly Offer[]): Promise<void> {
    const { survey: { machine, gate, disk }, options: { mine, theirs, chooses } } = this;
    const writer = new KitWriter(machine, gate.kit);
    const givenUp = this.offers.filter((offer) => !offer.isSettled && isAmong(offer, theirs));
    for (const offer of this.offers) if (offer.write && isAmong(offer, mine)) offer.conflict = undefined;
    const chosen = this.offers.filter((offer) =>
      !offer.conflict && !givenUp.includes(offer) && (offer.isSilent || (chooses?.(offer) ?? true))
    );
    await refuseUnsound(this.survey, chosen);
    for (const offer of chosen) {
      orElse(() => offer.write?.(writer), ({ message }) => offer.conflict = bothChanged(offer.name, message));
      if (offer.conflict) continue;
      this.#settle(offer, offer.settles);
      if (!offer.isSilent) this.written.push(offer);
    }
    // Another agent's edit of the same server may just have changed the kit.
    for (const offer of chosen.filter(({ isSilent, settles }) => isSilent && settles === "with-credential")) {
      const isOvertaken = this.written.some(({ kind, name }) => kind === offer.kind && name === offer.name);
      if (isOvertaken) this.#settle(offer, "behind-with-credential");
    }
    for (const offer of givenUp) {
      offer.giveUp?.(writer);
      this.#settle(offer, "given-up");
      this.offers.splice(this.offers.indexOf(offer), 1);
    }
    writer.flush();
    const written = new Set(this.written);
    for (
      const { places } of all.filter((offer) => !written.has(offer) && !offer.isSilent && !givenUp.includes(offer))
    ) {
      for (const { path, part } of places) this.#unsettled.add(locate(disk, path, part).id);
    }
  }

  /** With `force`, the kit's copy also takes the place of the user's link or credential. */
  taken(claim: Claim, file: string | undefined): Taken | undefined {
    const { machine, machine: { draft, context }, disk } = this.survey;
    const how = idsOf(disk, placeOf(claim, file)).map((id) => this.#settled.get(id)).find(Boolean);
    const { artifact, receipt } = claim;
    // A folder that the kit has dropped is given up whole.
    if (!artifact && file !== undefined) return how ?? this.taken(claim, undefined);
    const mayReplace = this.options.force && artifact && isOwn(artifact.origin) && file === undefined;
    if (!mayReplace || (receipt && !receipt.takenOn) || this.#unsettled.has(claim.id)) return how;
    const { origin } = artifact;
    const fillsIn = origin.via === "server" && machine.agent(origin.agent)?.user.mcp?.variable !== undefined;
    // The agent would send the variable's name in place of the token.
    if (artifact.kind === "entry" && origin.via === "server" && !fillsIn && variablesIn(artifact.value).length > 0) {
      return how;
    }
    const hasCredential = how === "with-credential" || how === "behind-with-credential" ||
      receipt?.stays === "credential";
    return hasCredential || isBehindLink(draft.disk, context.home, claim) ? "over" : how;
  }
}

/** Returns the offers that the user's names allow and the gate lets through. To name a change is a yes to it. */
export function admitted(offers: readonly Offer[], gate: Gate, { only, mine, theirs }: TakeOptions = {}): Offer[] {
  const isAllowed = (offer: Offer): boolean =>
    !only || offer.isSilent || isAmong(offer, only) || isAmong(offer, [...mine ?? [], ...theirs ?? []]);
  return offers.filter(isAllowed).filter((offer) =>
    (!offer.isSettled && isAmong(offer, theirs)) ||
    gate.admits(isAmong(offer, only) ? offer.doubts.filter(({ needs }) => needs !== "yes") : offer.doubts)
  );
}

/** Throws for a name that fits no offer, since a slip of the keys must not pass for "nothing to do". */
function requireNames(offers: readonly Offer[], options: TakeOptions): void {
  const { only = [], mine = [], theirs = [], paths = [], otherNames = [] } = options;
  for (const name of [...only, ...mine, ...theirs].filter((each) => ![...paths, ...otherNames].includes(each))) {
    const named = offers.filter((offer) => isNamed(offer, name));
    if (named.length === 0) throw unknownName("change", name, [...new Set(offers.map((offer) => offer.name))]);
    const saved = new Set(named.filter((offer) => offer.isSelfSaved && offer.name === name).map(qualifiedName));
    if (saved.size < 2) continue;
    const remedy = `Give one of ${[...saved].join(", ")}.`;
    throw new KitbagError(Exit.usage, `several agents have saved a ${name} of their own`, { remedy });
  }
}

/** Says, once for each repository, that the links into it stay. */
function linkNotices({ disk, context: { home } }: Survey, written: readonly Offer[]): Notice[] {
  const links = written.flatMap(({ action, path }) => action === "added" && linkIntoRepository(disk, home, path) || []);
  return [...new Set(links.map((link) => workTreeOf(disk, disk.real(link))?.root))].map((path) => ({
    level: "warning",
    path,
    message:
      "your links into it are left in place. Another machine's changes to those files wait until `kitbag import --force`.",
  }));
}

/** To keep an item that another machine has disabled is to enable it again. Its edit then goes the usual way. */
function enableKept(machine: MachineDraft, kit: string, mine: readonly string[]): void {
  const writer = new KitWriter(machine, kit);
  const isKept = (name: string): boolean =>
    receiptsIn(machine.draft, USER).some(({ subject, path }) =>
      subject?.name === name && isAmong({ ...subject, path }, mine)
    );
  for (const profile of new ScopeInstalls(machine, USER).profiles.values()) {
    if (profile.kit !== kit || !profile.disabled?.some(isKept)) continue;
    writer.set(declaredAt(profile, "disabled"), profile.disabled.filter((name) => !isKept(name)));
  }
  writer.flush();
}

/** Takes this machine's changes into the kit. What is not chosen stays on this machine as it is. */
export async function take(machine: MachineDraft, options: TakeOptions): Promise<Take> {
  const { paths = [], joins, profile = DEFAULT_PROFILE } = options;
  const homes = findHomes(new ScopeInstalls(machine, USER));
  const scopes = paths.length > 0 ? machine.coveredScopes({}) : [USER];
  const project = options.project ??
    scopes.find((scope) => scope !== USER && paths.some((path) => isWithin(scope, machine.disk.real(path))));
  if (!project && homes.length === 0 && paths.length === 0 && installRecords(machine, USER).size === 0) {
    throw new KitbagError(Exit.refused, "nothing to import: no agent has a folder with configuration here", {
      remedy: "`kitbag init` starts a kit from the starter.",
      cause: "nothing-to-import",
    });
  }
  const scope = project ?? USER;
  const [goBack, defaultKit] = [machine.checkpoint(), machine.config.kit];
  const kit = project
    ? chooseKit(machine, options.kit, project, DEFAULT_PROFILE)
    : ownKit(machine, options.kit, profile);
  const isInstalled = ({ slot }: Home): boolean => installRecords(machine, USER).has(slot);
  const isFirst = !homes.some(isInstalled);
  const isForHomes = joins && paths.length === 0;
  const notices = isForHomes
    ? join(machine, kit, homes.filter((home) => !isInstalled(home) && isCovered(machine, kit, home)))
    : [];

  options.prepare?.(machine, kit);
  if (options.mine?.length && !project) enableKept(machine, kit, options.mine);
  if (options.keep?.length) machine.intent(USER).kept = union(machine.intent(USER).kept, options.keep);
  const gate = new Gate(machine.disk, kit, machine.config.vars, options.consent);
  const comparison = await compareScope(machine, scope, listerOn(machine.disk));
  const { survey, offers: all } = offersOf(comparison, gate, options);
  requireNames(all, options);
  const taking = new ScopeTake(survey, admitted(all, gate, options), options);
  await taking.write(all);
  const { written } = taking;
  const isInVain = paths.length > 0 && written.length === 0 && machine.changes.some(makesKit);
  if (isInVain) {
    goBack();
    machine.config.kit = defaultKit;
  }

  // A first import also installs for the agents that have only a folder.
  const joining = survey.homes.filter((home) =>
    !isInstalled(home) &&
    (written.some(({ slot }) => slot === home.slot) || (isFirst && isForHomes && home.agent.quirks?.imported))
  );
  notices.push(...join(machine, kit, joining));
  const hasDotfile = written.some(({ slot }) => slot === profileWideOwner(profile));
  if (hasDotfile && !new ScopeInstalls(machine, USER).profiles.has(profile)) {
    install(machine, { installers: ["files"], kit, profile });
  }
  const hadNoReceipts = comparison.resolved.profiles.size > 0 && receiptsIn(machine.draft, scope).length === 0;
  if (hadNoReceipts && !project) machine.intent(USER).metKitAt = machine.context.now.toISOString();

  const isInClone = ({ path = "" }: Notice): boolean =>
    survey.tracked.some((home) =>
      home.workTrees.some((root) => isWithin(root, path)) ||
      serversOf(home, survey.context).some(({ live }) => live === path)
    );
  const isAsked = ({ path = "" }: Notice): boolean => paths.length === 0 || paths.some((each) => isWithin(each, path));
  return {
    scopes: [scope],
    all,
    offers: taking.offers.filter(({ isSilent }) => !isSilent),
    written,
    doubts: isInVain ? gate.withheld : recordAnswers(machine, gate),
    withheld: gate.withheld,
    notices: [
      ...survey.notices.filter((notice) => isAsked(notice) && (!options.tracks || isInClone(notice))),
      ...options.force ? [] : linkNotices(survey, written),
      ...notices,
    ],
    taken: (claim, file) => taking.taken(claim, file),
  };
}

/** Returns what a take would find and write, with nothing applied. */
export async function previewTake(context: Context, options: TakeOptions): Promise<Take & { steps: Step[] }> {
  const machine = new MachineDraft(new Draft(new Disk(), context.kitbagHome), importContext(context));
  return { ...await take(machine, options), steps: machine.draft.steps() };
}
