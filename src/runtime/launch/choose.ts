import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { suggestion, unknownName } from "../../base/words.ts";
import { lineOfKey } from "../../formats/yaml.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { loadMode, type Mode, modeNames } from "../../kit/mode.ts";
import { presetsPath } from "../../kit/presets.ts";
import { type Catalog, type Launchable, withWayAround } from "./catalog.ts";
import type { Options } from "./options.ts";

export interface Choice {
  profile: Launchable;
  mode: Mode | undefined;
  /** The folder that `--project` or the preset names. */
  project: string | undefined;
  wasAsked: boolean;
}

function withPreset(catalog: Catalog, options: Options): Options {
  if (options.preset === undefined) return options;
  const name = options.profile ?? DEFAULT_PROFILE;
  const presets = catalog.presets(name);
  const preset = presets.get(options.preset);
  if (preset) {
    const { home } = catalog.context;
    const { profile, mode, project } = preset;
    return { profile, mode, project: project && absolutePath(project, home, home), ...options };
  }
  if (presets.size > 0) throw unknownName("preset", options.preset, [...presets.keys()]);
  // A kit that is gone has no presets either, and that is the cause to name.
  const { kit } = catalog.profile(name);
  const file = kit === catalog.context.program.root ? "your kit's presets.yaml" : presetsPath(kit);
  const remedy = `There are none. Add to ${file} a line such as: shop: { profile: work, mode: quick, project: ~/shop }`;
  throw new KitbagError(Exit.usage, `unknown preset "${options.preset}"`, { remedy });
}

function projectFolder({ disk, context }: Catalog, typed: string): string {
  const folder = absolutePath(typed, context.home, context.cwd);
  if (disk.typeOf(folder) === "folder") return folder;
  const remedy = "Give --project a folder that exists.";
  throw new KitbagError(Exit.usage, `the project ${folder} is not a folder`, { remedy });
}

function usualMode({ disk, context }: Catalog, { claude, kit, path = "" }: Launchable): string | undefined {
  const names = modeNames(disk, context, kit);
  if (claude?.mode === undefined || names.includes(claude.mode)) return claude?.mode;
  throw new KitbagError(Exit.usage, `claude.mode: unknown mode "${claude.mode}"`, {
    path,
    line: lineOfKey(disk.text(path) ?? "", ["claude", "mode"]),
    remedy: suggestion(claude.mode, names),
  });
}

/** Settles what the command line leaves open: by asking on a terminal, else by the defaults. */
export async function choose(
  catalog: Catalog,
  typed: Options,
  canAsk: boolean,
  onProfile: (chosen: Launchable) => void,
): Promise<Choice> {
  const { disk, context } = catalog;
  const options = withPreset(catalog, typed);
  const project = options.project && projectFolder(catalog, options.project);
  const picker = () => import("./picker.ts");

  const asksProfile = canAsk && options.profile === undefined && catalog.profileNames().length > 1;
  const profile = catalog.profile(
    asksProfile ? await (await picker()).pickProfile(catalog) : options.profile ?? DEFAULT_PROFILE,
  );
  onProfile(profile);

  const name = options.mode ??
    (canAsk ? await (await picker()).pickMode(catalog, profile) : usualMode(catalog, profile));
  const wasAsked = asksProfile || canAsk && options.mode === undefined;
  if (name === undefined) return { profile, mode: undefined, project, wasAsked };
  const load = (): Mode => loadMode(disk, context, profile.kit, name);
  const exists = modeNames(disk, context, profile.kit).includes(name);
  return { profile, mode: exists ? withWayAround(profile.name, load) : load(), project, wasAsked };
}
