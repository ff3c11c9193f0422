import { relative } from "node:path";
import type { Artifact } from "../../core/artifact.ts";
import type { Notice } from "../../core/change.ts";
import { Exit, KitbagError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { abbreviateHome, isWithin } from "../../core/paths.ts";
import { absolutePath } from "../../kit/context.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { USER } from "../../kit/state.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { EditedWorld } from "../editing.ts";
import { install } from "../install.ts";
import { openManifest, ownKit } from "../own_kit.ts";
import type { Edit } from "../request.ts";
import { Roster } from "../roster.ts";
import { artifactsAt, carryEditsBack, refuseCredential } from "./hand_edit.ts";
import { Survey } from "./survey.ts";

export interface PathOptions {
  paths: readonly string[];
  kit?: string;
  profile?: string;
  force?: boolean;
}

function addDotfile(
  world: EditedWorld,
  path: string,
  { kit: typed, profile = DEFAULT_PROFILE, force = false }: PathOptions,
): Notice[] {
  const { disk, context: { home, kitbagHome } } = world;
  const tree = new SourceTree(disk, "/", true);
  const type = tree.typeOf(path);
  const refuse = (message: string, remedy: string): KitbagError =>
    new KitbagError(Exit.usage, message, { path, remedy });
  if (!type) throw refuse("does not exist", "Check the path.");
  const survey = new Survey(world, force);
  const repository = survey.repositoryOf(path);
  const kit = ownKit(world, typed, profile);
  if (
    [kit, kitbagHome].some((own) =>
      isWithin(disk.real(own), disk.real(path)) || isWithin(disk.real(path), disk.real(own))
    )
  ) {
    throw refuse("is part of the kit or of kitbag's home, or holds one of them", "Name a dotfile.");
  }
  if (repository && !force) {
    throw new KitbagError(Exit.conflict, `lives in the git work tree ${repository}`, {
      path,
      remedy: "--force takes it over all the same.",
    });
  }
  const files = type === "folder"
    ? [...tree.files(path)].map(([name, file]) => [`/${name}`, file] as const)
    : [["", tree.file(path)] as const];
  const inKit = `files/${(isWithin(home, path) ? relative(home, path) : `root${path}`).replace(/^\./, "")}`;
  if (world.disk.typeOf(`${kit}/${inKit}`)) {
    throw new KitbagError(Exit.conflict, "exists already", {
      path: `${kit}/${inKit}`,
      remedy: "Move it away, or list it under `files` yourself.",
    });
  }
  for (const [name, { bytes, executable }] of files) {
    refuseCredential(path + name, bytes);
    world.write(`${kit}/${inKit}${name}`, bytes, { label: "dotfile", executable });
    if (survey.isPrivate(path + name)) {
      const copy = { type: "file", bytes, mode: executable ? 0o700 : 0o600 } as const;
      world.draft.write(disk.real(`${kit}/${inKit}${name}`), copy, { durable: true });
    }
  }
  // Git keeps only the exec bit, so a private file's mode has to be written down.
  const modes = new Set(files.map(([name]) => (disk.status(disk.real(path + name))?.mode ?? 0) & 0o777));
  const hidden = files.find(([name]) => survey.isPrivate(path + name))?.[0];
  if (hidden !== undefined && modes.size > 1) {
    throw new KitbagError(Exit.refused, "is private, and a folder has one mode for all its files on another machine", {
      path: path + hidden,
      remedy: "Import the files one by one.",
    });
  }
  const editor = openManifest(world, kit, profile);
  const listed = editor.get("files");
  const entry = { copy: inKit, ...hidden !== undefined && { mode: [...modes][0]?.toString(8) ?? "600" } };
  editor.set("files", { ...isObject(listed) && listed, [abbreviateHome(path, home)]: entry });
  if (new Roster(world, USER).profiles.get(profile)?.kit !== kit) {
    install(world, { installers: ["files"], kit, profile });
  }
  return tree.notices;
}

/** Carries a hand edit back to the kit if a path is installed, and else adds it to the kit as a dotfile. */
export function importPaths(world: EditedWorld, installed: readonly Artifact[], options: PathOptions): Edit {
  const { home, cwd } = world.context;
  const paths = options.paths.map((typed) => absolutePath(typed, home, cwd));
  const added: string[] = [];
  const notices = paths.flatMap((path): Notice[] => {
    const ours = artifactsAt(world, installed, path);
    if (ours.length === 0) {
      added.push(path);
      return addDotfile(world, path, options);
    }
    if (carryEditsBack(world, ours, path)) return [];
    const message = ours.some(({ kind }) => kind === "entry")
      ? "its entries come from the manifest, so change them there"
      : "has no hand edit to carry back";
    return [{ level: "warning", path, message }];
  });
  return { scopes: [USER], notices, adopts: ({ path }) => added.some((each) => isWithin(each, path)) };
}
