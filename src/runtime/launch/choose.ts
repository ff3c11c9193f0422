import { currentFolder, defaultFolder } from "../../agents/registry.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { absolutePath } from "../../base/paths.ts";
import { suggestion, unknownName } from "../../base/words.ts";
import { lineOfKey } from "../../formats/yaml.ts";
import { loadMode, type Mode, modeNames } from "../../kit/mode.ts";
import { DEFAULT_PROFILE, NO_MODE } from "../../kit/names.ts";
import { presetsPath } from "../../kit/presets.ts";
import { attempt } from "../entry.ts";
import { boundProfile, requireBound } from "./bound.ts";
import type { Catalog } from "./catalog.ts";
import type { Choice, Launchable } from "./client.ts";
import { folderVariables } from "./environment.ts";
import { type Options, usage } from "./options.ts";

/** A profile goes before a preset of its name. */
function withName(catalog: Catalog, options: Options): Options {
  const { name, preset } = options;
  if (name === undefined) return options;
  if (catalog.knows(name)) return { ...options, profile: name };
  const presets = preset === undefined ? [...catalog.presets(DEFAULT_PROFILE).keys()] : [];
  if (presets.includes(name)) return { ...options, preset: name };
  const isMode = modeNames(catalog.disk, catalog.context, catalog.kitFolderOf(DEFAULT_PROFILE)).includes(name);
  throw isMode
    ? usage(`unknown profile "${name}"`, `It is a mode: give --mode ${name}.`)
    : catalog.unknown(name, presets);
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
  throw usage(`unknown preset "${options.preset}"`, remedy);
}

function projectFolder({ disk, context }: Catalog, typed: string): string {
  const folder = absolutePath(typed, context.home, context.cwd);
  if (disk.typeOf(folder) === "folder") return folder;
  throw usage(`the project ${folder} is not a folder`, "Give --project a folder that exists.");
}

function usualMode({ disk, context, client: { id } }: Catalog, profile: Launchable): string | undefined {
  const { [id]: { mode } = {}, kit, path = "" } = profile;
  if (mode === undefined) return undefined;
  const names = [...modeNames(disk, context, kit), NO_MODE];
  if (names.includes(mode)) return mode;
  throw new KitbagError(Exit.usage, `${id}.mode: unknown mode "${mode}"`, {
    path,
    line: lineOfKey(disk.text(path) ?? "", [id, "mode"]),
    remedy: suggestion(mode, names),
  });
}

function modeNamed(catalog: Catalog, { name: profile, kit }: Launchable, name = NO_MODE): Mode | undefined {
  const { disk, context } = catalog;
  const load = (): Mode => loadMode(disk, context, kit, name);
  if (modeNames(disk, context, kit).includes(name)) return catalog.withWayAround(profile, load);
  return name === NO_MODE ? undefined : load();
}

/** The profile that has the conversation. Where several have it, as with linked folders, `likely` goes first. */
function holderOf(catalog: Catalog, id: string, likely: string | undefined): string | undefined {
  return [...likely ? [likely] : [], ...catalog.profileNames()].find((name) =>
    orElse(() => catalog.client.conversationFile(catalog.disk, catalog.profile(name).folder, id))
  );
}

/** Returns the mode whose text a resumed conversation has. One that was edited since is known by its heading. */
function modeOfConversation(
  { disk, context, client }: Catalog,
  { kit }: Launchable,
  { folder }: Launchable,
  cwd: string,
  options: Options,
): string | undefined {
  const id = client.resumedId(options);
  const file = id ? client.conversationFile(disk, folder, id) : client.latestConversation(disk, folder, cwd, options);
  // A long conversation is over the limit of `disk`.
  const prompts = client.promptsIn((file && attempt(() => Deno.readTextFileSync(file)) || "").split("\n")).toReversed();
  const modes = modeNames(disk, context, kit).flatMap((name) => orElse(() => loadMode(disk, context, kit, name)) ?? [])
    .sort((a, b) => b.body.length - a.body.length);
  const has = (prompt: string, text: string | undefined): boolean =>
    Boolean(text) && prompt.includes(JSON.stringify(text).slice(1, -1));
  return prompts.map((prompt) =>
    modes.find(({ body }) => has(prompt, body.trim())) ??
      modes.find(({ body }) => has(prompt, /^# .+\n/.exec(body)?.[0]))
  ).find(Boolean)?.name;
}

/** The profile whose folder the environment names. For the client's own command any folder counts, as it always did. */
function fromEnvironment(catalog: Catalog, { plain }: Options): Launchable | undefined {
  const { context, client } = catalog;
  const { [folderVariables(client).folder]: named, [folderVariables(client).profile]: session } = context.env;
  const folder = plain && named ? absolutePath(named, context.home, context.cwd) : currentFolder(client.agent, context);
  const outer = plain && session ? orElse(() => catalog.profile(session)) : undefined;
  if (outer && outer.folder === (named ? folder : defaultFolder(client.agent, context))) return outer;
  const owner = catalog.ownerOf(folder);
  if (owner !== undefined) return catalog.profile(owner);
  if (!plain || !named || folder === catalog.profile(DEFAULT_PROFILE).folder) return undefined;
  return {
    name: basename(folder),
    kit: catalog.kitFolderOf(DEFAULT_PROFILE),
    path: undefined,
    folder,
    isUsualFolder: false,
  };
}

/** Settles what the command line leaves open: by the folder, by the defaults, and on a terminal by asking. */
export async function choose(
  catalog: Catalog,
  typed: Options,
  canAsk: boolean,
  onProfile: (chosen: Launchable) => void,
): Promise<Choice> {
  const { disk, context, client } = catalog;
  const options = withPreset(catalog, withName(catalog, typed));
  const project = options.project && projectFolder(catalog, options.project);
  const picker = () => import("./picker.ts");
  const survey = catalog.survey(options.profile === undefined);
  const bound = boundProfile(disk, context, client, options, survey, project);

  const resumed = options.profile === undefined && options.from === undefined ? client.resumedId(options) : undefined;
  const inherited = options.profile === undefined ? fromEnvironment(catalog, options) : undefined;
  const named = options.profile ??
    (resumed && !inherited ? holderOf(catalog, resumed, bound ?? catalog.usual) : undefined);
  const name = named ?? inherited?.name ?? bound ?? catalog.usual;
  const asksProfile = canAsk && name === undefined && catalog.profileNames().length > 1;
  const profile = inherited ??
    catalog.profile(asksProfile ? await (await picker()).pickProfile(catalog) : name ?? DEFAULT_PROFILE);
  requireBound(client, options, bound, profile);
  onProfile(profile);

  const from = options.from === undefined ? undefined : catalog.profile(options.from);
  const resumes = client.resumes(options);
  const kept = resumes
    ? modeOfConversation(catalog, profile, from ?? profile, project ?? context.cwd, options)
    : undefined;
  const modeName = options.mode ?? kept ?? usualMode(catalog, profile);
  // The client's own command starts as it always did.
  const asksMode = canAsk && modeName === undefined && !resumes && !options.plain;
  const mode = modeNamed(catalog, profile, asksMode ? await (await picker()).pickMode(catalog, profile) : modeName);
  const hasModeAlready = kept !== undefined && kept === mode?.name;
  return { profile, mode, project, from, survey, bound, hasModeAlready, isPassing: asksProfile || asksMode || resumes };
}
