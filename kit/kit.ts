import type { Disk } from "../core/disk.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { isMidMerge } from "../core/git_folder.ts";
import { isObject } from "../core/json.ts";
import { suggestion } from "../core/parse/nearest.ts";
import { validate } from "../core/parse/validate.ts";
import { parseYaml } from "../core/parse/yaml.ts";
import type { Context } from "./context.ts";
import { refuseCredentials } from "./credentials.ts";
import { type Manifest, type Profile, profileSchema } from "./profile.ts";

/** How the starter kit is recorded: its path changes with every upgrade. */
export const BUILTIN = "builtin";
export const DEFAULT_PROFILE = "default";

export function kitFolder(context: Context, kit: string): string {
  return kit === BUILTIN ? context.program.root : kit;
}

/** A folder that is gone, empty or mid-merge says nothing of what the user wants, so it must not be read as empty. */
export function requireUsable(disk: Disk, folder: string, what: "kit" | "source"): void {
  const fault = disk.typeOf(folder) !== "folder"
    ? "is missing"
    : disk.list(folder).length === 0
    ? "is an empty folder"
    : isMidMerge(disk, folder) && "is in the middle of a git merge or rebase";
  if (!fault) return;
  throw new KitbagError(Exit.unreachable, `the ${what} ${folder} ${fault}`, {
    remedy: fault.includes("git") ? "Finish or abort it." : "Check the path, or bring the folder back.",
  });
}

function manifestFiles(disk: Disk, folder: string): Map<string, string> {
  return new Map(
    disk.list(`${folder}/profiles`).filter((file) => /^[^.].*\.ya?ml$/.test(file)).reverse()
      .map((file) => [file.replace(/\.ya?ml$/, ""), `${folder}/profiles/${file}`]),
  );
}

export function profileNames(disk: Disk, folder: string): string[] {
  return disk.typeOf(`${folder}/profiles`) ? [...manifestFiles(disk, folder).keys()].reverse() : [DEFAULT_PROFILE];
}

function readManifest(disk: Disk, path: string): Manifest {
  const text = disk.text(path, Exit.usage) ?? "";
  const data = parseYaml(text, path, Exit.usage) ?? {};
  refuseCredentials(data, path, text);
  const given = isObject(data) ? Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null)) : data;
  return validate(profileSchema, given, { path, text, exit: Exit.usage });
}

export class MissingProfile extends KitbagError {}

export function loadProfile(disk: Disk, context: Context, kit: string, name: string): Profile {
  const folder = kitFolder(context, kit);
  if (kit !== BUILTIN) requireUsable(disk, folder, "kit");
  const names = profileNames(disk, folder);
  if (!names.includes(name)) {
    const where = kit === BUILTIN ? "the starter kit" : `the kit ${folder}`;
    throw new MissingProfile(Exit.usage, `${where} has no profile "${name}"`, { remedy: suggestion(name, names) });
  }
  const path = manifestFiles(disk, folder).get(name);
  const manifest = path === undefined ? { sources: [{ from: ".", rule: true }] } : readManifest(disk, path);
  return { ...manifest, name, kit: folder, path };
}
