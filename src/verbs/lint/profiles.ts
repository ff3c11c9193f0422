import { Exit } from "../../base/errors.ts";
import { isObject, type Json } from "../../base/json.ts";
import { installerIds } from "../../engine/installs.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { manifestFiles, profileNames, readProfile } from "../../kit/kit.ts";
import type { Profile } from "../../kit/profile.ts";
import { checkLikelyCredentials } from "./credentials.ts";
import type { Inspection, Place } from "./inspection.ts";

/** The keys along `steps` that a manifest has. A list's item is found by name, since `extends` shifts positions. */
function ownKeys(node: Json | undefined, [step, ...rest]: readonly string[]): PropertyKey[] {
  if (step === undefined || typeof node !== "object" || node === null) return [];
  if (!Array.isArray(node)) return Object.hasOwn(node, step) ? [step, ...ownKeys(Reflect.get(node, step), rest)] : [];
  const index = node.findIndex((item) => (isObject(item) ? item.from : item) === step);
  return index < 0 ? [] : [index, ...ownKeys(node[index], rest)];
}

/** Where a profile's key is written: in its own manifest, or in one that it extends. */
export function placeOf(inspection: Inspection, profile: Profile, steps: readonly string[]): Place {
  const { machine: { disk }, folder } = inspection;
  const files = manifestFiles(disk, folder);
  const holders: { path: string; keys: PropertyKey[] }[] = [];
  for (let path = profile.path; path !== undefined;) {
    const data = (parseYaml(disk.text(path) ?? "", path, Exit.usage) ?? {}) as Record<string, Json>;
    holders.push({ path, keys: ownKeys(data, steps) });
    path = typeof data.extends === "string" ? files.get(data.extends) : undefined;
  }
  const [best] = holders.sort((a, b) => b.keys.length - a.keys.length);
  return best ? inspection.keyIn(best.path, best.keys) : { path: folder };
}

function checkProfile(inspection: Inspection, profile: Profile): void {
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
  const { mcp, claude: { settings, provider } = {} } = profile;
  checkLikelyCredentials(inspection, { mcp, claude: { settings, provider } }, (key) => at(...key.map(String)));
}

/** The valid part of every profile. A plain source has the one implicit profile. */
export function checkProfiles(inspection: Inspection): Profile[] {
  const { machine: { disk }, folder } = inspection;
  return profileNames(disk, folder).flatMap((name) =>
    inspection.attempt({ path: folder }, () => {
      const profile = readProfile(disk, folder, name, (fault) => inspection.addFault(fault, { path: folder }));
      checkProfile(inspection, profile);
      return profile;
    }) ?? []
  );
}
