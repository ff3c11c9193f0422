// A source's plugins as they are, for the agents that have a plugin system.
import { Exit, KitbagError, withFlags } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { basename, dirname, relative, resolve } from "../base/path.ts";
import { isWithin } from "../base/paths.ts";
import { firstFew } from "../base/words.ts";
import type { FolderFile } from "../core/artifact.ts";
import type { Discovery } from "./discover.ts";
import { filesOf } from "./parts.ts";
import type { DeclaredPlugin } from "./plugins.ts";
import type { SourceTree } from "./tree.ts";

export interface WholePlugin {
  name: string;
  root: string;
  /** The marketplace that lists it upstream, and its entry there. */
  market?: string;
  listing: JsonObject;
  files: Map<string, FolderFile>;
}

/** Returns the files with each skill in `skills/NAME` that lies where no plugin system looks, such as at the top. */
function withSkillsInSight(
  files: ReadonlyMap<string, FolderFile>,
  { plugin: { root }, values }: DeclaredPlugin,
  { candidates }: Discovery,
): Map<string, FolderFile> {
  const places = ["skills", ...values("skills").map((path) => relative(root, resolve(root, String(path))))];
  const unseen = candidates.filter(({ kind, plugin }) => kind === "skill" && plugin.root === root)
    .map(({ path }) => relative(root, path))
    .filter((folder) => folder !== "" && !places.includes(folder) && !places.includes(dirname(folder)));
  return new Map([...files].flatMap(([path, file]): [string, FolderFile][] => {
    const folder = unseen.find((each) => isWithin(each, path));
    if (!folder) return [[path, file]];
    const inSight = `skills/${basename(folder)}/${relative(folder, path)}`;
    // The plugin's commands may name the old place. Below `skills/`, Codex would find the skill twice.
    return isWithin("skills", folder) ? [[inSight, file]] : [[path, file], [inSight, file]];
  }));
}

function wholeOf(tree: SourceTree, declared: DeclaredPlugin, discovery: Discovery): WholePlugin {
  const { plugin, market, listing, listedSkills, isAtRoot } = declared;
  const { name, root } = plugin;
  if (!/^\w[\w.-]*$/.test(name)) {
    const remedy = "Install its parts, without --whole.";
    throw new KitbagError(Exit.refused, `"${name}" cannot name a plugin's folder`, { path: root, remedy });
  }
  // Plugins that share their marketplace's folder each have only the skills that their entry lists.
  const own = isAtRoot && listedSkills?.map((path) => relative(root, resolve(root, String(path))));
  const isOthers = (file: string): boolean =>
    own !== undefined && own !== false && isWithin("skills", file) &&
    !own.some((path) => path === "" || isWithin(path, file));
  const files = new Map([...filesOf(tree, plugin)].filter(([file]) => !isOthers(file)));
  return {
    name,
    root,
    market,
    listing: listing?.data ?? { name },
    files: withSkillsInSight(files, declared, discovery),
  };
}

/** `chosen` are the names that the entry gives. Without any, the source must have just one plugin. */
export function wholePlugins(
  tree: SourceTree,
  discovery: Discovery,
  chosen: readonly string[] | undefined,
): WholePlugin[] {
  const { declared } = discovery;
  const listed = declared.filter(({ listing }) => listing);
  const plugins = listed.length > 0 ? listed : declared;
  if (chosen || plugins.length === 1) return plugins.map((each) => wholeOf(tree, each, discovery));
  const names = firstFew(plugins.map(({ plugin }) => plugin.name), 8);
  throw new KitbagError(Exit.usage, `it has several plugins: ${names}`, {
    remedy: [withFlags("Choose with --plugin NAME.", "plugin"), "In a manifest, the key is `plugin`."],
  });
}
