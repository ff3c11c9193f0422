import { cachedPart } from "../base/cached_parts.ts";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { suggestion } from "../base/words.ts";
import { requirePresent } from "../sources/away.ts";
import { requireUsable } from "../sources/tree.ts";
import { type ManifestFile, readManifest, type ReadOptions } from "./manifest.ts";
import { BUILTIN, DEFAULT_PROFILE } from "./names.ts";
import { lintSettingsPath, notSecretIn } from "./not_secrets.ts";
import type { Profile } from "./profile.ts";

/** The one profile of a kit that has no `profiles/`. */
export const IMPLICIT_MANIFEST = "sources:\n  - from: .\n    rule: true\n";

export function kitFolder(context: Context, kit: string): string {
  return kit === BUILTIN ? context.program.root : kit;
}

export function manifestFiles(disk: Disk, folder: string): Map<string, string> {
  return new Map(
    disk.list(`${folder}/profiles`).filter((file) => /^[^.].*\.ya?ml$/i.test(file)).reverse()
      .map((file) => [file.replace(/\.ya?ml$/i, ""), `${folder}/profiles/${file}`]),
  );
}

export function profileNames(disk: Disk, folder: string): string[] {
  return disk.typeOf(`${folder}/profiles`) ? [...manifestFiles(disk, folder).keys()].reverse() : [DEFAULT_PROFILE];
}

export function loadProfile(disk: Disk, context: Context, kit: string, name: string, options: ReadOptions): Profile {
  const folder = kitFolder(context, kit);
  if (kit !== BUILTIN) {
    requireUsable(disk, folder, "kit");
    // Without its manifests, a kit would pass for one that has the implicit profile.
    const profiles = `${folder}/profiles`;
    for (const path of [profiles, `${profiles}/${name}.yaml`]) requirePresent(disk, path, profiles);
  }
  const names = profileNames(disk, folder);
  if (!names.includes(name)) {
    const where = kit === BUILTIN ? "the starter kit" : `the kit ${folder}`;
    const remedy = suggestion(name, names);
    throw new KitbagError(Exit.usage, `${where} has no profile "${name}"`, { cause: "missing-profile", remedy });
  }
  return readProfile(disk, context, folder, name, options);
}

/** A profile that `profileNames` lists, whatever state its kit is in. */
export function readProfile(disk: Disk, context: Context, folder: string, name: string, options: ReadOptions): Profile {
  const [files, names] = [manifestFiles(disk, folder), profileNames(disk, folder)];
  const open = (each: string): ManifestFile | undefined => {
    const path = files.get(each);
    return path === undefined ? undefined : { name: each, path, text: disk.text(path, Exit.usage) ?? "" };
  };
  const own = open(name) ?? { name, path: folder, text: IMPLICIT_MANIFEST };
  const read = () => readManifest(context, own, open, names, { ...options, notSecret: notSecretIn(disk, folder) });
  // Building and running the schema takes a tenth of a run.
  const texts = () => [...files.values(), lintSettingsPath(folder)].map((path) => orElse(() => disk.text(path)));
  const manifest = options.onFault
    ? read()
    : cachedPart(() => ["manifest", name, names, texts(), options.agentIds], read);
  return { ...manifest, name, kit: folder, path: files.get(name) };
}
