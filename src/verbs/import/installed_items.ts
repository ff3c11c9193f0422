// What this machine did to the items that kitbag installed: hand edits, and items that were deleted.
import { itemArtifacts } from "../../../installers/content/mod.ts";
import type { AgentInstall } from "../../../installers/installer.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import { folderDigest } from "../../core/folder_files.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { parseDocument } from "../../formats/frontmatter.ts";
import { installedName, type Item } from "../../sources/item.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { USER } from "../../state/state.ts";
import { orSkip } from "./find_content.ts";
import { admitsEdit, type Carried, type HandEdit, HandEdits, isInOwnKit, originsOf, wantedBytes } from "./hand_edit.ts";
import type { LocalChange } from "./local_changes.ts";
import type { ImportScan } from "./scan.ts";
import { removeFromKit, setAgents } from "./write_content.ts";

/** An item, the installs that get it, and where they get it. */
interface Installed {
  item: Item;
  origin: string;
  installs: AgentInstall[];
  artifacts: Artifact[];
}

function keyOf(artifact: Artifact): string {
  return `${artifact.path}\0${artifact.kind === "block" ? artifact.name : ""}`;
}

function conflictOf({ exit, message, remedies }: KitbagError): string {
  return `${exit === Exit.conflict ? "The kit has changed too" : `It cannot be taken: ${message}`}. ${
    remedies.map(({ text }) => text).join(" ")
  }`;
}

/** The user's scope as the kit now has it. */
class InstalledNow {
  readonly artifacts: Map<string, Artifact>;
  /** By origin. */
  readonly items = new Map<string, Installed>();
  readonly faults: number;

  constructor(machine: MachineDraft) {
    const { context, agentInstalls, frozen } = new ResolvedScope(machine, USER);
    // The plan meets the same fault, and reports it.
    const artifacts = orElse(() => itemArtifacts(context));
    this.artifacts = new Map(artifacts?.map((artifact) => [keyOf(artifact), artifact]));
    this.faults = frozen.size + (artifacts ? 0 : 1);
    for (const install of agentInstalls) {
      for (const { items, show } of install.sources) {
        for (const item of items) {
          const origin = show(item.origin);
          this.items.getOrInsert(origin, { item, origin, installs: [], artifacts: [] }).installs.push(install);
        }
      }
    }
    for (const artifact of this.artifacts.values()) {
      for (const origin of originsOf(artifact)) this.items.get(origin)?.artifacts.push(artifact);
    }
  }
}

class InstalledItems {
  readonly #handEdits: HandEdits;
  #now: InstalledNow;

  constructor(readonly scan: ImportScan) {
    this.#handEdits = new HandEdits(scan.machine);
    this.#now = new InstalledNow(scan.machine);
  }

  #takes(action: LocalChange["action"], { item, installs }: Installed, artifact: Artifact, conflict?: string): boolean {
    const slot = installs.find(({ owner }) => artifact.owners?.includes(owner))?.owner ?? "";
    const change = { action, kind: item.kind, name: item.name, slot, path: artifact.path };
    return this.scan.changes.takes({ ...change, ...conflict !== undefined && { conflict } });
  }

  /** A file that may not go into a kit is named, and holds back nothing else. */
  #carried(edit: HandEdit): Carried[] {
    const carried = this.#handEdits.carried(edit);
    return admitsEdit(this.scan, carried) ? [carried] : [];
  }

  /** Tries the edits, and throws if the kit could then not be installed, or would give a translated file otherwise. */
  #refuseUnsound(artifact: Artifact, carried: readonly Carried[]): void {
    const { machine } = this.scan;
    const [forget, changes] = [machine.draft.checkpoint(), structuredClone(machine.changes)];
    for (const each of carried) this.#handEdits.write(each);
    const after = new InstalledNow(machine);
    const fresh = after.artifacts.get(keyOf(artifact));
    const isUnfaithful = fresh?.kind === "file" && !fresh.sealed && !carried[0]?.base &&
      this.#handEdits.in(fresh).length > 0;
    forget();
    machine.changes.splice(0, Infinity, ...changes);
    machine.settle();
    if (after.faults <= this.#now.faults && !isUnfaithful) return;
    const remedy = `Make it in ${originsOf(artifact).join(" or ")}, then run \`kitbag sync --force\`.`;
    throw new KitbagError(Exit.refused, "your edit would not be installed as it is", { remedy });
  }

  #takeEdits(artifact: Artifact): void {
    const { machine } = this.scan;
    const items = originsOf(artifact).flatMap((origin) => this.#now.items.get(origin) ?? []);
    // The plan names a hand edit of somebody else's item.
    if (!items.some(({ origin }) => isInOwnKit(machine, origin))) return;
    if (!this.#handEdits.receiptOf(artifact) || this.#isGone(artifact)) return;
    const edits = orSkip(this.scan, artifact.path, () => this.#handEdits.in(artifact));
    const carried = orElse(() => {
      const all = edits.flatMap((edit) => this.#carried(edit));
      if (all.length > 0) this.#refuseUnsound(artifact, all);
      return all;
    }, (error): Carried[] => {
      if (items[0]) this.#takes("changed", items[0], artifact, conflictOf(error));
      return [];
    });
    const writes = new Map(carried.flatMap((each) => [...each.writes]));
    const touched = items.filter(({ origin }) => [...writes.keys()].some((path) => isWithin(origin, path)));
    const chosen = touched.filter((each) =>
      this.#takes(writes.has(each.origin) && !writes.get(each.origin) ? "removed" : "changed", each, artifact)
    );
    if (chosen.length < touched.length) {
      // The installed text holds another item's edit too, so it stays as it is.
      for (const { origin, item } of chosen) this.#writeAlone(origin, writes.get(origin), item);
    } else for (const each of carried) this.#handEdits.write(each, artifact.origins ? "your edit" : artifact.label);
    if (chosen.length === 0) return;
    this.#now = new InstalledNow(machine);
    // Installing may spell an edit otherwise, as it does a line that starts with @.
    const fresh = this.#now.artifacts.get(keyOf(artifact)) ?? artifact;
    const left = chosen.length < touched.length ? [] : this.#handEdits.in(fresh).map(({ path }) => path);
    for (const each of carried) if (left.includes(each.edit.path)) this.#handEdits.release(each);
    machine.settle();
  }

  #writeAlone(origin: string, bytes: Uint8Array | undefined, { kind, name }: Item): void {
    const { machine } = this.scan;
    if (bytes) machine.write(origin, bytes, { label: `${kind} ${name}` });
    else removeFromKit(machine, origin, `${kind} ${name}`);
    machine.settle();
  }

  #isGone({ kind, path }: Artifact): boolean {
    return !this.scan.machine.disk.typeOf(kind === "folder" ? `${path}/${SKILL_FILE}` : path);
  }

  /** A folder that is gone, or a file that holds several items, is more likely lost than meant to go. */
  #wasDeleted({ item }: Installed, artifact: Artifact): boolean {
    const { disk } = this.scan.machine;
    const depth = item.kind === "rule" ? 1 : installedName(item).split("/").length;
    const folder = artifact.path.split("/").slice(0, -depth).join("/");
    const isLink = (): boolean => disk.status(disk.ownPath(artifact.path))?.type === "link";
    return artifact.kind !== "block" && originsOf(artifact).length === 1 && item.kind !== "memory" &&
      disk.typeOf(folder) === "folder" && this.#isGone(artifact) && !isLink() && !!this.#handEdits.receiptOf(artifact);
  }

  #hasKitChanged(artifact: Artifact): boolean {
    const bytes = wantedBytes(artifact);
    const digest = artifact.kind === "folder" ? folderDigest(artifact.files) : bytes && hash(bytes);
    return digest !== this.#handEdits.receiptOf(artifact)?.digest;
  }

  /** The agents that still have an item on this machine, and those that no longer do. */
  #keepers({ item, installs, artifacts }: Installed, deleted: readonly Artifact[]): { has: string[]; lacks: string[] } {
    const { machine } = this.scan;
    const isIn = (list: readonly Artifact[], slot: string): boolean =>
      list.some(({ owners }) => owners?.includes(slot));
    const kept = artifacts.filter((each) => !deleted.includes(each));
    const asOriginal = this.scan.agentHomes.filter(({ slot }) =>
      machine.intent(USER).leftInPlace[slot]?.includes(`${item.kind} ${item.name}`)
    );
    return {
      has: [...installs.filter(({ owner }) => isIn(kept, owner)), ...asOriginal].map(({ agent }) => agent.id),
      lacks: installs.filter(({ owner }) => isIn(deleted, owner) && !isIn(kept, owner)).map(({ agent }) => agent.id),
    };
  }

  #takeRemoval(installed: Installed): void {
    const { scan, scan: { machine } } = this;
    const { item, item: { kind, name }, origin, installs } = installed;
    const deleted = installed.artifacts.filter((artifact) => this.#wasDeleted(installed, artifact));
    const [first] = deleted;
    const { has, lacks } = this.#keepers(installed, deleted);
    if (!first || lacks.length === 0) return;
    if (!isInOwnKit(machine, origin)) {
      return scan.warn(first.path, `was deleted, and is not from your kit. \`kitbag disable ${name}\` keeps it away.`);
    }
    if (has.some((id) => lacks.includes(id))) {
      return scan.warn(
        first.path,
        `was deleted, and another profile has it. To keep it away, list ${name} under \`disabled\` in this one.`,
      );
    }
    const conflict = deleted.some((artifact) => this.#hasKitChanged(artifact))
      ? `The kit has changed it since. Delete ${origin} too, or run \`kitbag sync\` to have it back.`
      : undefined;
    if (!this.#takes("removed", installed, first, conflict)) return;
    if (has.length === 0) return removeFromKit(machine, origin, `${kind} ${name}`);
    const listed = item.agents ?? [...installs.flatMap(({ profile }) => profile?.installers ?? []), ...has];
    const agents = listed.flatMap((id) => machine.agent(id)?.id ?? []).filter((id) => !lacks.includes(id));
    // `item` has its placeholders filled in, so the kit's file is read again.
    const path = kind === "skill" ? `${origin}/${SKILL_FILE}` : origin;
    const document = parseDocument(machine.disk.text(path) ?? "", path, Exit.refused);
    setAgents(machine, { ...item, document }, [...new Set(agents)].sort());
  }

  run(): void {
    const [{ machine }, written] = [this.scan, this.scan.machine.changes.length];
    for (const installed of this.#now.items.values()) this.#takeRemoval(installed);
    machine.settle();
    if (machine.changes.length > written) this.#now = new InstalledNow(machine);
    for (const key of [...this.#now.artifacts.keys()]) {
      const artifact = this.#now.artifacts.get(key);
      if (artifact && artifact.kind !== "entry") this.#takeEdits(artifact);
    }
  }
}

/** Takes the hand edits and deletions of installed items into the kit. */
export function importInstalledItems(scan: ImportScan): void {
  new InstalledItems(scan).run();
}
