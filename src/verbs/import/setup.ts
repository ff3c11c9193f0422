import { absolutePath } from "../../base/context.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { abbreviateHome, isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import { installsOf } from "../../engine/installs.ts";
import type { EditedWorld } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { sourceId } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE, profileNames } from "../../kit/kit.ts";
import { isInternal } from "../../sources/select.ts";
import { USER } from "../../state/state.ts";
import { install } from "../install/edit.ts";
import type { ManifestEditor } from "../shared/kit/manifest_editor.ts";
import { contentFolder, inheritedItems, openManifest, ownKit } from "../shared/kit/own_kit.ts";
import { declareServers, reserveVariables } from "./declare_servers.ts";
import { isDotfile } from "./dotfiles.ts";
import { findContent, type Found } from "./find_content.ts";
import { reasonsToStay } from "./keep_reasons.ts";
import { setEntriesLeft } from "./left_in_place.ts";
import { type Setup, Survey } from "./scan.ts";
import { withSettings } from "./settings.ts";
import { takeOver } from "./take_over.ts";
import { ContentWriter, type Placed } from "./write_content.ts";

class SetupImport {
  readonly placed: [Found, Placed][] = [];
  /** The files whose imported entries become ours. */
  readonly adopted = new Set<string>();

  constructor(readonly survey: Survey, readonly kit: string) {}

  /** A source holds back what is marked internal, unless it says otherwise. */
  #admitInternal(editor: ManifestEditor, folder: string): void {
    const { world } = this.survey;
    const source = world.profile(this.kit, editor.profile).sources
      ?.find(({ from }) => absolutePath(from, world.context.home, this.kit) === folder);
    if (source && !source.internal) editor.editSource(sourceId(source), () => ({ ...source, internal: true }));
  }

  #content(editor: ManifestEditor, found: readonly Found[]): void {
    const { world } = this.survey;
    const vault = found.find((each) => each.vault)?.vault;
    if (vault && editor.get("vault") === undefined) editor.set("vault", abbreviateHome(vault, world.context.home));
    if (found.length === 0) return;
    const folder = contentFolder(world, this.kit, editor.profile);
    const writer = new ContentWriter(this.survey, folder, inheritedItems(world, this.kit, editor.profile));
    this.placed.push(...writer.writeAll(found));
    world.settle();
    if (found.some(({ item }) => isInternal(item))) this.#admitInternal(editor, folder);
  }

  #mayAdopt(path: string): boolean {
    const mayAdopt = this.survey.force || !this.survey.repositoryOf(path);
    if (mayAdopt) this.adopted.add(path);
    return mayAdopt;
  }

  profile(name: string, setups: readonly Setup[], found: readonly Found[]): Edit {
    const { survey, kit } = this;
    const { world } = survey;
    const isNew = !profileNames(world.disk, kit).includes(name);
    const editor = openManifest(world, kit, name);
    const listed = [editor.get("installers") ?? []].flat();
    const installers = setups.map(({ installer }) => installer);
    editor.set("installers", [...new Set([...listed, ...installers])]);
    this.#content(editor, found);
    for (const setup of setups.filter(({ installer }) => installer === "claude")) {
      const { claude, paths, differing } = withSettings(survey, setup, editor.get("claude"));
      if (paths.length > 0 && !sameJson(claude, editor.get("claude"))) editor.set("claude", claude);
      paths.forEach((path) => this.#mayAdopt(path));
      setEntriesLeft(world.intent(USER), setup.slot, ["setting", "provider"], differing);
    }
    declareServers(survey, editor, setups, (path) => this.#mayAdopt(path));
    const installed = installsOf(world, world.intent(USER), () => {});
    const missing = setups.filter(({ slot }) => installed.get(slot)?.kit !== kit).map(({ installer }) => installer);
    if (missing.length === 0) return { scopes: [USER] };
    // Only what the user has is installed, so a list that names more is not followed.
    const follows = isNew || listed.length === 0;
    return install(world, { installers: follows ? [] : missing, kit, profile: name });
  }

  /** Only what is not ours yet is adopted, so `--force` takes a dotfile that is in the way, and no hand edit. */
  adopts(artifact: Artifact): boolean {
    if (artifact.kind === "entry" && this.adopted.has(artifact.path)) return true;
    const isInNobodysWay = artifact.kind === "block" || (artifact.kind === "entry" && artifact.ifAbsent);
    return this.survey.force && isDotfile(artifact) && !isInNobodysWay;
  }
}

/** Writes the user's agents' configuration to their kit, and installs the kit in its place. */
export function importSetup(world: EditedWorld, options: { kit?: string; force?: boolean }): Edit {
  const survey = new Survey(world, options.force ?? false);
  if (survey.setups.length === 0) {
    throw new KitbagError(Exit.refused, "nothing to import: there is no Claude or Codex folder", {
      remedy: "`kitbag init` starts a kit from the starter.",
    });
  }
  const kit = ownKit(world, options.kit, DEFAULT_PROFILE);
  // What already lives in the kit, through a link, is neither to be copied nor to be taken away.
  const found = survey.setups.flatMap((setup) => findContent(survey, setup)).filter(({ original }) =>
    !isWithin(world.disk.real(kit), world.disk.real(original))
  );
  const reasons = reasonsToStay(survey, found);
  const job = new SetupImport(survey, kit);
  reserveVariables(survey, kit);
  const edits = [...Map.groupBy(survey.setups, ({ profile }) => profile)].map(([name, setups]) =>
    job.profile(name, setups, found.filter(({ setup }) => setups.includes(setup)))
  );
  takeOver(survey, job.placed, reasons);
  const message = "credentials, history and caches are never copied, and uninstalling puts your originals back";
  return {
    scopes: [USER],
    notices: [...survey.notices, ...edits.flatMap(({ notices = [] }) => notices), { level: "info", message }],
    adopts: (artifact) => job.adopts(artifact),
  };
}
