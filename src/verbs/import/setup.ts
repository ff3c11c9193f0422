import { Exit, KitbagError } from "../../base/errors.ts";
import { abbreviateHome, absolutePath, isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import { installRecords } from "../../engine/installs.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { sourceId } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE, profileNames } from "../../kit/kit.ts";
import { isInternal } from "../../sources/select.ts";
import { USER } from "../../state/state.ts";
import { install } from "../install/edit.ts";
import type { ManifestEditor } from "../shared/kit/manifest_editor.ts";
import { contentFolder, inheritedItems, openManifest, ownKit } from "../shared/kit/own_kit.ts";
import { reserveVariables } from "./declare_servers.ts";
import { isDotfile } from "./dotfiles.ts";
import { findContent, type FoundItem } from "./find_content.ts";
import { textsAt } from "./find_files.ts";
import { reasonsToStay } from "./keep_reasons.ts";
import type { LocalChanges } from "./local_changes.ts";
import { NativeImport } from "./native.ts";
import { type ImportedHome, ImportScan } from "./scan.ts";
import { takeOver } from "./take_over.ts";
import { ContentWriter, type Placed } from "./write_content.ts";

class SetupImport {
  readonly placed: [FoundItem, Placed][] = [];
  readonly native: NativeImport;

  constructor(readonly scan: ImportScan, readonly kit: string) {
    this.native = new NativeImport(scan, kit);
  }

  /** A source holds back what is marked internal, unless it says otherwise. */
  #admitInternal(editor: ManifestEditor, folder: string): void {
    const { machine } = this.scan;
    const source = machine.profile(this.kit, editor.profile).sources
      ?.find(({ from }) => absolutePath(from, machine.context.home, this.kit) === folder);
    if (source && !source.internal) editor.editSource(sourceId(source), () => ({ ...source, internal: true }));
  }

  #content(editor: ManifestEditor, found: readonly FoundItem[]): void {
    const { machine } = this.scan;
    const vault = found.find((each) => each.vault)?.vault;
    if (vault && editor.get("vault") === undefined) editor.set("vault", abbreviateHome(vault, machine.context.home));
    if (found.length === 0) return;
    const folder = contentFolder(machine, this.kit, editor.profile);
    const writer = new ContentWriter(this.scan, folder, inheritedItems(machine, this.kit, editor.profile));
    this.placed.push(...writer.writeAll(found));
    machine.settle();
    if (found.some(({ item }) => isInternal(item))) this.#admitInternal(editor, folder);
  }

  profile(name: string, agentHomes: readonly ImportedHome[], found: readonly FoundItem[]): Edit {
    const { scan, kit } = this;
    const { machine } = scan;
    const isNew = !profileNames(machine.disk, kit).includes(name);
    const editor = openManifest(machine, kit, name);
    const listed = [editor.get("installers") ?? []].flat();
    const installers = agentHomes.map(({ agent }) => agent.id);
    editor.set("installers", [...new Set([...listed, ...installers])]);
    const chosen = found.filter(({ item: { kind, name }, agentHome: { slot }, original: path }) =>
      scan.changes.takes({ action: "added", kind, name, slot, path })
    );
    this.#content(editor, chosen);
    this.native.profile(editor, agentHomes, chosen.flatMap(({ original }) => textsAt(scan, original)));
    const installed = installRecords(machine, machine.intent(USER));
    const missing = agentHomes.filter(({ slot }) => installed.get(slot)?.kit !== kit).map(({ agent }) => agent.id);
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
  options: { kit?: string; force?: boolean; changes?: LocalChanges },
): Edit {
  const scan = new ImportScan(machine, options.force ?? false, options.changes);
  if (scan.agentHomes.length === 0) {
    const remedy = "`kitbag init` starts a kit from the starter.";
    throw new KitbagError(Exit.refused, "nothing to import: no agent has a folder with configuration here", {
      remedy,
      cause: "nothing-to-import",
    });
  }
  const kit = ownKit(machine, options.kit, DEFAULT_PROFILE);
  // What already lives in the kit, through a link, is neither to be copied nor to be taken away.
  const found = scan.agentHomes.flatMap((agentHome) => findContent(scan, agentHome)).filter(({ original }) =>
    !isWithin(machine.disk.real(kit), machine.disk.real(original))
  );
  for (const { original } of found) scan.claimed.add(original);
  const reasons = reasonsToStay(scan, found);
  const job = new SetupImport(scan, kit);
  reserveVariables(scan, kit);
  const edits = [...Map.groupBy(scan.agentHomes, ({ profile }) => profile)].map(([name, agentHomes]) =>
    job.profile(name, agentHomes, found.filter(({ agentHome }) => agentHomes.includes(agentHome)))
  );
  job.native.takeOver();
  takeOver(scan, job.placed, reasons);
  const message = "credentials, history and caches are never copied, and uninstalling puts your originals back";
  return {
    scopes: [USER],
    notices: [...scan.notices, ...edits.flatMap(({ notices = [] }) => notices), { level: "info", message }],
    adopts: (artifact) => job.adopts(artifact),
  };
}
