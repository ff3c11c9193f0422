// The files in the places where an agent looks for rules, each with whether it would open it.
import { basename, dirname, relative } from "node:path";
import type { RulePlace } from "../../agents/agent.ts";
import { loadingOf, placePath } from "../../agents/loading/places.ts";
import { absolutePath } from "../../base/context.ts";
import { valueAt } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";
import { claudeSettings } from "./claude.ts";
import { codexSetting, isCodex, projectTrust, untrustedProject } from "./codex.ts";
import { type Found, LOADED, type Scope, skipped, type Verdict, verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { copyOverLink, edit, moveAside, rename, SYNC } from "./wording.ts";

export interface Candidate extends Found {
  place: RulePlace;
  hider?: string;
}

const MAX_DEPTH = 8;
const BOTH_FILES = ["pluginConfigs", "agents-md@builtin", "options", "instructionFiles"];

function foldersDownTo(path: string): string[] {
  return path === "/" ? [path] : [...foldersDownTo(dirname(path)), path];
}

function projectFolders(probe: Probe, root: string): string[] {
  const { walksFrom } = probe.quirks;
  if (!walksFrom) return [root];
  return foldersDownTo(probe.real(probe.context.cwd)).filter((folder) => walksFrom === "top" || isWithin(root, folder));
}

function filesBelow(probe: Probe, folder: string, above: readonly string[] = []): string[] {
  const real = probe.real(folder);
  if (above.includes(real) || above.length > MAX_DEPTH) return [];
  return probe.list(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    return probe.typeOf(path) === "folder" ? filesBelow(probe, path, [...above, real]) : [path];
  });
}

function globPattern(glob: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  return new RegExp(`^${glob.replace(/\*\*\/?|[*?]|[^*?]+/g, (part) => wildcards[part] ?? RegExp.escape(part))}$`);
}

/** The files that a list of globs in the settings names, wherever they are, and those in our folder that it misses. */
function listedFiles(probe: Probe, place: RulePlace, scope: Scope, inFolder: string[]): Candidate[] {
  const context = probe.context;
  const { root } = context;
  const { value } = place.listedIn ? probe.setting(place.listedIn, scope) : { value: [] };
  const listed = [value].flat().filter((each) => typeof each === "string").filter((each) => !each.includes("://"))
    .flatMap((each) => {
      const glob = absolutePath(each, context.home, root ?? context.cwd);
      if (!/[*?]/.test(glob)) return [glob];
      const base = glob.replace(/\/[^/]*[*?].*$/, "") || "/";
      const files = dirname(glob) === base
        ? probe.list(base).map((name) => `${base}/${name}`)
        : filesBelow(probe, base);
      return files.filter((path) => globPattern(glob).test(path));
    });
  const unlisted = skipped("unlisted", `no "${place.listedIn?.key.join(".")}" entry in the settings names it`, SYNC);
  return [...new Set([...listed, ...inFolder.filter((path) => basename(path).startsWith("kitbag-"))])]
    .map((path) => ({ place, scope, path, ...listed.includes(path) ? LOADED : unlisted }));
}

function folderFiles(probe: Probe, place: RulePlace, scope: Scope, folder: string): Candidate[] {
  // Cline's `.clinerules` may be one file, and also holds its skills, hooks and workflows.
  if (probe.typeOf(folder) === "file") {
    return basename(folder) === ".clinerules" ? [{ place, scope, path: folder, ...LOADED }] : [];
  }
  const files = filesBelow(probe, folder).filter((path) =>
    /\.mdc?$/.test(path) && !/\/\.clinerules\/[^/]+\//.test(path)
  );
  if (place.listedIn) return listedFiles(probe, place, scope, files);
  const { suffix = ".md", skipsLinks } = place;
  const judge = (path: string): Verdict => {
    if (!path.endsWith(suffix)) {
      return skipped("suffix", `only *${suffix} files are read here`, rename(path, path.replace(/\.mdc?$/, suffix)));
    }
    if (!skipsLinks || !probe.isLink(path)) return LOADED;
    return skipped("link", "it is a link, which is passed over here", copyOverLink(path, probe.real(path)));
  };
  return files.map((path) => ({ place, scope, path, ...judge(path) }));
}

function hiderOf(probe: Probe, place: RulePlace, resolve: (declared: string) => string): string | undefined {
  const { hiddenBy = [], hiddenByEmpty, hiddenFromAbove } = place;
  const readsBoth = claudeSettings(probe).some(({ data }) => valueAt(data, BOTH_FILES) === "claude-md-and-agents-md");
  if (readsBoth) return undefined;
  const above = hiddenFromAbove ? foldersDownTo(probe.real(probe.context.cwd)) : [];
  const bare = hiddenBy.filter((name) => !name.includes("/"));
  return [...hiddenBy.map(resolve), ...above.flatMap((folder) => bare.map((name) => absolutePath(name, "", folder)))]
    .find((path) => probe.typeOf(path) === "file" && (hiddenByEmpty || probe.text(path)?.trim()));
}

function namedFiles(probe: Probe, place: RulePlace, scope: Scope, resolve: (declared: string) => string): Candidate[] {
  const usual = resolve(place.file ?? "");
  const named = place.namedBy?.map((each) => probe.setting(each, scope)).find(({ value }) => value !== undefined);
  const names = [named?.value].flat().filter((name) => typeof name === "string");
  const paths = names.length > 0 ? names.map((name) => `${dirname(usual)}/${name}`) : [usual];
  const hider = hiderOf(probe, place, resolve);
  const judge = (path: string): Verdict => {
    if (!paths.includes(path)) {
      return skipped(
        "renamed",
        `${named?.path} names other files`,
        edit(named?.path ?? "", `List ${basename(path)} there`),
      );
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
    return place.legacy ? verdict("scoped", "legacy", "only older releases read it", "") : LOADED;
  };
  return [...new Set([...paths, usual])].map((path) => ({ place, scope, path, hider, ...judge(path) }));
}

function codexFallbacks(probe: Probe, places: readonly RulePlace[]): RulePlace[] {
  const names = [codexSetting(probe, "project_doc_fallback_filenames").value].flat().filter((name) =>
    typeof name === "string"
  );
  const usual = places.flatMap(({ file }) => file ?? []);
  return names.map((file, index) => ({ ...places[0], file, hiddenBy: [...usual, ...names.slice(0, index)] }));
}

/** In the order in which the agent reads them. Some may not exist. */
export function ruleCandidates(probe: Probe, scope: Scope): Candidate[] {
  const context = probe.contextAt(scope);
  const { root } = context;
  const declared = loadingOf(probe.install, context).rules;
  const isCodexProject = isCodex(probe) && root !== undefined;
  const places = [...declared, ...isCodexProject ? codexFallbacks(probe, declared) : []];
  const candidates = (root === undefined ? [undefined] : projectFolders(probe, root)).flatMap((folder) => {
    const resolve = (path: string): string => placePath(path, probe.install, { ...context, root: folder });
    // In the home folder `.claude` is the user's own, and no part of a project below it.
    const isHome = folder === probe.real(context.home);
    return places.filter(({ file }) => !isHome || file?.includes("/") === false).flatMap((place) =>
      place.folder === undefined
        ? namedFiles(probe, place, scope, resolve)
        : folderFiles(probe, place, scope, resolve(place.folder))
    );
  });
  const isDistrusted = isCodexProject && projectTrust(probe) === "untrusted";
  return isDistrusted ? candidates.map((each) => ({ ...each, ...untrustedProject(probe) })) : candidates;
}
