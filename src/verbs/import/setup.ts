import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import { install } from "../../edit/install.ts";
import { openManifest, ownKit } from "../../edit/kit/own_kit.ts";
import { installRecords } from "../../engine/installs.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import type { Doubt } from "../../gate/doubt.ts";
import type { Consent } from "../../gate/mod.ts";
import { profileNames } from "../../kit/kit.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { USER } from "../../state/state.ts";
import { gateOf, recordAnswers } from "../shared/consent.ts";
import { reserveVariables } from "./declare_servers.ts";
import { isDotfile } from "./dotfiles.ts";
import { findContent, type FoundItem } from "./find_content.ts";
import { textsAt } from "./find_files.ts";
import { ItemImport, type Placed } from "./import_items.ts";
import { importInstalledItems } from "./installed_items.ts";
import { reasonsToStay } from "./keep_reasons.ts";
import type { LocalChange, LocalChanges } from "./local_changes.ts";
import { NativeImport } from "./native.ts";
import { type ImportedHome, ImportScan } from "./scan.ts";
import { takeOver } from "./take_over.ts";

class SetupImport {
  readonly placed: [FoundItem, Placed][] = [];
  readonly native: NativeImport;

  constructor(readonly scan: ImportScan, readonly kit: string) {
    this.native = new NativeImport(scan, kit);
  }

  #taken(): LocalChange[] {
    const { changes } = this.scan;
    return changes.found.filter((change) => !change.conflict && changes.chooses(change));
  }

  /** The agents that something was taken from. A first import also installs for those that have only a folder. */
  #joining(agentHomes: readonly ImportedHome[], isFirst: boolean): ImportedHome[] {
    const slots = [
      ...this.#taken().map(({ slot }) => slot),
      ...this.placed.map(([{ agentHome }]) => agentHome.slot),
    ];
    return agentHomes.filter(({ agent, slot }) => slots.includes(slot) || (isFirst && agent.quirks?.imported));
  }

  profile(name: string, agentHomes: readonly ImportedHome[], found: readonly FoundItem[]): Edit {
    const { scan, kit } = this;
    const { machine } = scan;
    const isNew = !profileNames(machine.disk, kit).includes(name);
    const placed = new ItemImport(scan, kit, name, found).run();
    this.placed.push(...placed);
    const [forget, written, recorded] = [machine.draft.checkpoint(), machine.changes.length, this.#taken().length];
    const hasManifest = !isNew && machine.profile(kit, name).path !== undefined;
    const editor = openManifest(machine, kit, name);
    const originals = new Set([...placed.keys()].map(({ original }) => original));
    this.native.profile(editor, agentHomes, [...originals].flatMap((original) => textsAt(scan, original)));
    const installed = installRecords(machine, USER);
    const isMissing = ({ slot }: ImportedHome): boolean => installed.get(slot)?.kit !== kit;
    const joining = this.#joining(agentHomes, agentHomes.every(isMissing));
    if (!hasManifest && joining.filter(isMissing).length === 0 && this.#taken().length === recorded) {
      // The manifest was started only to compare with.
      forget();
      machine.changes.length = written;
      machine.settle();
      return { scopes: [USER] };
    }
    const listed = [editor.get("installers") ?? machine.profile(kit, name).installers ?? []].flat();
    const unlisted = joining.map(({ agent }) => agent.id).filter((id) => !listed.includes(id));
    if (unlisted.length > 0) editor.set("installers", [...listed, ...unlisted]);
    const missing = joining.filter(isMissing).map(({ agent }) => agent.id);
    if (missing.length === 0) return { scopes: [USER] };
    // Only what the user has is installed, so a list that names more is not followed.
    const follows = isNew || listed.length === 0;
    return install(machine, { installers: follows ? [] : missing, kit, profile: name });
  }

  /** Only what is not ours yet is adopted, so `--force` takes a dotfile that is in the way, and no hand edit. */
  adopts(artifact: Artifact): boolean {
    if (this.native.adopts(artifact)) return true;
    const isInNobodysWay = artifact.kind === "block" || (artifact.kind === "entry" && artifact.ifAbsent);
    return this.scan.force && isDotfile(artifact) && !isInNobodysWay;
  }
}

/** Writes the user's agents' configuration to their kit, and installs the kit in its place. */
export function importSetup(
  machine: MachineDraft,
  options: { kit?: string; force?: boolean; changes?: LocalChanges; consent?: Consent },
): Edit & { doubts: Doubt[] } {
  const gate = gateOf(machine, options.kit, options.consent);
  const scan = new ImportScan(machine, gate, options.force, options.changes);
  if (scan.agentHomes.length === 0) {
    const remedy = "`kitbag init` starts a kit from the starter.";
    throw new KitbagError(Exit.refused, "nothing to import: no agent has a folder with configuration here", {
      remedy,
      cause: "nothing-to-import",
    });
  }
  const kit = ownKit(machine, options.kit, DEFAULT_PROFILE);
  const isFirst = ![...installRecords(machine, USER).values()].some((each) => each.kit === kit);
  importInstalledItems(scan);
  // What already lives in the kit, through a link, is neither to be copied nor to be taken away.
  const found = findContent(scan).filter(({ original }) =>
    !isWithin(machine.disk.real(kit), machine.disk.real(original))
  );
  for (const { item } of found) scan.claimed.add(item.origin);
  const reasons = reasonsToStay(scan, found);
  const job = new SetupImport(scan, kit);
  reserveVariables(scan, kit);
  const edits = [...Map.groupBy(scan.agentHomes, ({ profile }) => profile)].map(([name, agentHomes]) =>
    job.profile(name, agentHomes, found)
  );
  job.native.takeOver();
  const placed = new Set(job.placed.map(([each]) => each));
  const halfTaken = new Set(found.filter((each) => !placed.has(each)).map(({ original }) => original));
  for (const each of placed) if (halfTaken.has(each.original)) reasons.set(each, "a part of it was not chosen");
  takeOver(scan, job.placed, reasons);
  const message = "credentials, history and caches are never copied, and uninstalling puts your originals back";
  const said: Notice[] = isFirst ? [{ level: "info", message }] : [];
  const doubts = recordAnswers(machine, gate);
  return {
    scopes: [USER],
    doubts,
    notices: [...scan.allNotices(), ...edits.flatMap(({ notices = [] }) => notices), ...said],
    adopts: (artifact) => job.adopts(artifact),
  };
}
