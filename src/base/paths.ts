import { dirname, normalize } from "./path.ts";

/** The file that lists what is ours in a copied folder. */
export const FOLDER_MARKER = ".kitbag";
/** macOS leaves one in every folder that a person has looked at. */
export const FINDER_FILE = ".DS_Store";

/** Whether `path` is `folder` or lies below it. Both are absolute and normal. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** Whether a relative path stays below the folder that it is joined to. */
export function staysBelow(relative: string): boolean {
  return relative.split("/").every((part) => part !== "" && part !== "." && part !== ".." && !part.includes("\0"));
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}

export function abbreviateHome(path: string, home: string): string {
  return isWithin(home, path) && home !== "/" ? `~${path.slice(home.length)}` : path;
}

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Orders by code unit, which is the same in every locale. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A path and the folders above it, outermost first. */
export function pathsDownTo(path: string): string[] {
  return path === "/" ? [] : [...pathsDownTo(dirname(path)), path];
}

export function foldersAbove(path: string): string[] {
  return pathsDownTo(dirname(path));
}

/** A path as a user types it: `~` is expanded, and a relative one starts at `base`. */
export function absolutePath(typed: string, home: string, base: string): string {
  const expanded = expandHome(typed, home);
  return normalize(expanded.startsWith("/") ? expanded : `/${base}/${expanded}`);
}

/** A project's own kit, below its root. */
export const PROJECT_KIT = ".agents/kit";

export function projectKit(root: string): string {
  return `${root}/${PROJECT_KIT}`;
}

/** Below kitbag's own folder. */
export const RECORDS = { state: "state.json", config: "config.json", receipts: "journal/receipts.json" } as const;

/** The transaction under way. */
export function pendingPath(kitbagHome: string): string {
  return `${kitbagHome}/journal/pending.json`;
}

/** The end of the path by which hooks call kitbag. */
export const SHIM = "/bin/kitbag";

/** Whether a command, or a text that holds one, calls kitbag by such a path. */
export function callsShim(text: string | undefined): boolean {
  return text?.split(SHIM).slice(1).some((rest) => !/^[\w.-]/.test(rest)) ?? false;
}

/** Holds the scripts that give MCP servers their secrets. */
export function scriptsFolder(kitbagHome: string): string {
  return `${kitbagHome}/servers`;
}

/** Returns the file that names the secrets which one profile's servers fetch by themselves, for the launcher to leave out. */
export function servedSecretsFile(kitbagHome: string, agent: string, profile: string): string {
  return `${scriptsFolder(kitbagHome)}/${agent}-${profile}.secrets`;
}
