// The files in the places where an agent looks for rules, each with whether it would open it.
import { basename, dirname, relative } from "../../base/path.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { usersPart } from "../../formats/block.ts";
import type { RulePlace } from "../agent.ts";
import {
  copyOverLink,
  edit,
  faulty,
  type Loadable,
  LOADED,
  type LoadState,
  moveAside,
  rename,
  type ScopeKind,
  skipped,
  SYNC,
} from "./findings.ts";
import { placePath, type ScopeContext } from "./places.ts";
import { fallbackPlaces, foldersDownTo, hidersOf, isHiding, pathsOf, stringsOf } from "./rules.ts";
import type { AgentView } from "./view.ts";

export interface Candidate extends Loadable {
  place: RulePlace;
  hider?: string;
}

const MAX_DEPTH = 8;

function projectFolders(view: AgentView, root: string): string[] {
  const { walksFrom } = view.quirks;
  if (!walksFrom) return [root];
  return foldersDownTo(view.real(view.context.cwd)).filter((folder) => walksFrom === "top" || isWithin(root, folder));
}

function filesBelow(view: AgentView, folder: string, above: readonly string[] = []): string[] {
  const real = view.real(folder);
  if (above.includes(real) || above.length > MAX_DEPTH) return [];
  return view.list(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    return view.typeOf(path) === "folder" ? filesBelow(view, path, [...above, real]) : [path];
  });
}

function globPattern(glob: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  return new RegExp(`^${glob.replace(/\*\*\/?|[*?]|[^*?]+/g, (part) => wildcards[part] ?? RegExp.escape(part))}$`);
}

/** The files that a list of globs in the settings names, wherever they are, and those in our folder that it misses. */
function listedFiles(view: AgentView, place: RulePlace, scope: ScopeKind, inFolder: string[]): Candidate[] {
  const { home, root, cwd } = view.context;
  const { value } = place.listedIn ? view.setting(place.listedIn, scope) : { value: [] };
  const listed = stringsOf(value).filter((each) => !each.includes("://"))
    .flatMap((each) => {
      const glob = absolutePath(each, home, root ?? cwd);
      if (!/[*?]/.test(glob)) return [glob];
      const base = glob.replace(/\/[^/]*[*?].*$/, "") || "/";
      const files = dirname(glob) === base ? view.list(base).map((name) => `${base}/${name}`) : filesBelow(view, base);
      return files.filter((path) => globPattern(glob).test(path));
    });
  const unlisted = skipped("unlisted", `no "${place.listedIn?.key.join(".")}" entry in the settings names it`, SYNC);
  return [...new Set([...listed, ...inFolder.filter((path) => basename(path).startsWith("kitbag-"))])]
    .map((path) => ({ place, scope, path, ...listed.includes(path) ? LOADED : unlisted }));
}

function folderFiles(view: AgentView, place: RulePlace, scope: ScopeKind, folder: string): Candidate[] {
  // Cline's `.clinerules` may be one file, and also holds its skills, hooks and workflows.
  if (view.typeOf(folder) === "file") {
    return basename(folder) === ".clinerules" ? [{ place, scope, path: folder, ...LOADED }] : [];
  }
  const files = filesBelow(view, folder).filter((path) =>
    /\.mdc?$/.test(path) && !/\/\.clinerules\/[^/]+\//.test(path)
  );
  if (place.listedIn) return listedFiles(view, place, scope, files);
  const { suffix = ".md", skipsLinks } = place;
  const judge = (path: string): LoadState => {
    if (!path.endsWith(suffix)) {
      return skipped("suffix", `only *${suffix} files are read here`, rename(path, path.replace(/\.mdc?$/, suffix)));
    }
    if (!skipsLinks || !view.isLink(path)) return LOADED;
    return skipped("link", "it is a link, which is passed over here", copyOverLink(path, view.real(path)));
  };
  return files.map((path) => ({ place, scope, path, ...judge(path) }));
}

/** Of several files that hide a place, one of the user's comes first: the place would stay hidden without ours. */
function hiderOf(view: AgentView, place: RulePlace, context: ScopeContext): string | undefined {
  const { readsHidden } = view.quirks;
  if (readsHidden && view.option(readsHidden[0]).value === readsHidden[1]) return undefined;
  const hiders = hidersOf(view, place, context, view.real(context.cwd)).filter((path) => isHiding(view, place, path));
  return hiders.find((path) => usersPart(view.text(path) ?? "").trim() !== "") ?? hiders[0];
}

function namedFiles(view: AgentView, place: RulePlace, scope: ScopeKind, context: ScopeContext): Candidate[] {
  const usual = placePath(place.file ?? "", view, context);
  const { paths, namedIn = "" } = pathsOf(view, place, scope, usual);
  const hider = hiderOf(view, place, context);
  const judge = (path: string): LoadState => {
    if (!paths.includes(path)) {
      return skipped("renamed", `${namedIn} names other files`, edit(namedIn, `List ${basename(path)} there`));
    }
    if (hider) {
      const remedy = place.hiddenFromAbove
        ? edit(hider, `To load both, add the line @${relative(dirname(hider), path)}`)
        // Newer releases read only the hiding file, so that one has to stay.
        : place.legacy
        ? edit(hider, "Copy its text there")
        : moveAside(hider, "Merge the two files, then move that one aside");
      return skipped("shadowed", `it is shadowed by ${hider}`, remedy);
    }
    return place.legacy ? faulty("scoped", "legacy", "only older releases read it", "") : LOADED;
  };
  return [...new Set([...paths, usual])].map((path) => ({ place, scope, path, hider, ...judge(path) }));
}

/** In the order in which the agent reads them. Some may not exist. */
export function ruleCandidates(view: AgentView, scope: ScopeKind): Candidate[] {
  const context = view.contextAt(scope);
  const { root } = context;
  const places = [...view.agent[scope].rules, ...scope === "project" ? fallbackPlaces(view) : []];
  const candidates = (root === undefined ? [undefined] : projectFolders(view, root)).flatMap((folder) => {
    const inFolder = { ...context, root: folder };
    // In the home folder `.claude` is the user's own, and no part of a project below it.
    const isHome = folder === view.real(context.home);
    return places.filter(({ file }) => !isHome || file?.includes("/") === false).flatMap((place) =>
      place.folder === undefined
        ? namedFiles(view, place, scope, inFolder)
        : folderFiles(view, place, scope, placePath(place.folder, view, inFolder))
    );
  });
  const distrust = scope === "project" ? view.client.distrust?.(view) : undefined;
  return distrust?.isTotal ? candidates.map((each) => ({ ...each, ...distrust.state })) : candidates;
}
