import { Exit } from "../../base/errors.ts";
import { isObject, type Json } from "../../base/json.ts";
import type { KeyPath } from "../../base/secrets.ts";
import { installerIds } from "../../engine/installs.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { IMPLICIT_MANIFEST, profileNames } from "../../kit/kit.ts";
import { type ManifestFile, readManifest } from "../../kit/manifest.ts";
import type { Profile } from "../../kit/profile.ts";
import { checkLikelyCredentials } from "./credentials.ts";
import type { Inspection, Place } from "./inspection.ts";

function manifestFile({ machine: { disk }, folder }: Inspection, name: string): ManifestFile | undefined {
  const path = ["yaml", "yml"].map((ending) => `${folder}/profiles/${name}.${ending}`).find((each) =>
    disk.typeOf(each)
  );
  return path === undefined ? undefined : { name, path, text: disk.text(path, Exit.usage) ?? "" };
}

/** The keys along `steps` that a manifest has. A list's item is found by name, since `extends` shifts positions. */
function ownKeys(node: Json | undefined, [step, ...rest]: readonly string[]): PropertyKey[] {
  if (step === undefined || typeof node !== "object" || node === null) return [];
  if (!Array.isArray(node)) return Object.hasOwn(node, step) ? [step, ...ownKeys(Reflect.get(node, step), rest)] : [];
  const index = node.findIndex((item) => (isObject(item) ? item.from : item) === step);
  return index < 0 ? [] : [index, ...ownKeys(node[index], rest)];
}

/** Where a profile's key is written: in its own manifest, or in one that it extends. */
export function placeOf(inspection: Inspection, profile: Profile, steps: readonly string[]): Place {
  const holders: { path: string; keys: PropertyKey[] }[] = [];
  for (let file = manifestFile(inspection, profile.name); file;) {
    const data = (parseYaml(file.text, file.path, Exit.usage) ?? {}) as Record<string, Json>;
    holders.push({ path: file.path, keys: ownKeys(data, steps) });
    file = typeof data.extends === "string" ? manifestFile(inspection, data.extends) : undefined;
  }
  const [best] = holders.sort((a, b) => b.keys.length - a.keys.length);
  return best ? inspection.keyIn(best.path, best.keys) : { path: inspection.folder };
}

function checkNames(inspection: Inspection, profile: Profile): void {
  const { machine } = inspection;
  const at = (...steps: string[]): Place => placeOf(inspection, profile, steps);
  for (const id of profile.installers?.filter((each) => !machine.agent(each)) ?? []) {
    inspection.requireKnown(at("installers", id), "installer", id, installerIds(machine), "error");
  }
  for (const { from, agents } of profile.sources ?? []) inspection.requireAgents(at("sources", from, "agents"), agents);
  for (const [name, { agents, extra = {} }] of Object.entries(profile.mcp ?? {})) {
    inspection.requireAgents(at("mcp", name, "agents"), agents);
    for (const id of Object.keys(extra)) inspection.requireAgents(at("mcp", name, "extra", id), [id]);
  }
}

/** The valid part of every profile. A plain source has the one implicit profile. */
export function checkProfiles(inspection: Inspection): Profile[] {
  const { machine: { disk }, folder } = inspection;
  const names = profileNames(disk, folder);
  const open = (name: string): ManifestFile | undefined =>
    names.includes(name) ? manifestFile(inspection, name) : undefined;
  return names.flatMap((name) =>
    inspection.attempt({ path: folder }, () => {
      const own = open(name);
      const file = own ?? { name, path: folder, text: IMPLICIT_MANIFEST };
      const manifest = readManifest(file, open, names, (fault) => inspection.addFault(fault, file));
      const profile = { ...manifest, name, kit: folder, path: own?.path };
      checkNames(inspection, profile);
      const { mcp, claude: { settings, provider } = {} } = profile;
      const at = (key: KeyPath): Place => placeOf(inspection, profile, key.map(String));
      checkLikelyCredentials(inspection, { mcp, claude: { settings, provider } }, at);
      return profile;
    }) ?? []
  );
}
