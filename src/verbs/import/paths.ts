import { absolutePath } from "../../base/context.ts";
import type { Notice } from "../../base/notice.ts";
import { isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { USER } from "../../state/state.ts";
import { addDotfile, addNewFiles, type DotfileOptions } from "./dotfiles.ts";
import { artifactsAt, carryEditsBack } from "./hand_edit.ts";

export interface PathOptions extends DotfileOptions {
  paths: readonly string[];
}

/** A folder that holds something installed is not added whole, and nobody should think that the rest of it was. */
function passedOver({ disk }: MachineDraft, folder: string, taken: readonly string[]): Notice[] {
  const real = taken.map((path) => disk.real(path));
  const rest = (disk.typeOf(folder) === "folder" ? disk.list(folder) : []).filter((name) => {
    const path = disk.real(`${folder}/${name}`);
    return name !== ".git" && !real.some((each) => isWithin(path, each) || isWithin(each, path));
  });
  const message = `holds installed files, so these were not added: ${rest.join(", ")}. Import them by name.`;
  return rest.length > 0 ? [{ level: "warning", path: folder, message }] : [];
}

/** Carries a hand edit back to the kit if a path is installed, and else adds it to the kit as a dotfile. */
export function importPaths(machine: MachineDraft, installed: readonly Artifact[], options: PathOptions): Edit {
  const { home, cwd } = machine.context;
  const paths = [...new Set(options.paths.map((typed) => absolutePath(typed, home, cwd)))];
  const added: string[] = [];
  const checks: Edit["verifyPlan"][] = [];
  const notices = paths.flatMap((path): Notice[] => {
    const ours = artifactsAt(machine, installed, path);
    if (ours.length === 0) {
      added.push(path);
      return addDotfile(machine, path, options);
    }
    const [check, fresh] = [carryEditsBack(machine, ours, path), addNewFiles(machine, installed, path)];
    checks.push(check);
    added.push(...fresh);
    const rest = passedOver(machine, path, [...ours.map((artifact) => artifact.path), ...fresh]);
    if (check || fresh.length > 0 || rest.length > 0) return rest;
    const message = ours.some(({ kind }) => kind === "entry")
      ? "its entries come from the manifest, so change them there"
      : "has no hand edit to carry back";
    return [{ level: "warning", path, message }];
  });
  return {
    scopes: [USER],
    notices,
    adopts: ({ path }) => added.some((each) => isWithin(each, path)),
    verifyPlan: (report) => checks.forEach((check) => check?.(report)),
  };
}
