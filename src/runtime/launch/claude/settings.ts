import type { Context } from "../../../base/context.ts";
import type { Disk } from "../../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../../base/errors.ts";
import { mainRootOf, workTreeOf } from "../../../base/git_folder.ts";
import { isObject, type JsonObject } from "../../../base/json.ts";
import { absolutePath } from "../../../base/paths.ts";
import { decodeLossily, lineAt, withoutBom } from "../../../base/text.ts";
import type { Launchable } from "../client.ts";

const MANAGED_FOLDERS = { linux: "/etc/claude-code", macos: "/Library/Application Support/ClaudeCode" };
const MANAGED_PLIST = "/Library/Managed Preferences/com.anthropic.claudecode.plist";

/** A place whose `env` Claude puts over the environment that it was started with. */
export interface Settings {
  path: string;
  /** Whoever wrote the project may have chosen it. */
  isProjects?: boolean;
  read(): JsonObject;
}

function parseSettings(source: string, path: string): JsonObject {
  const text = withoutBom(source);
  let line: number | undefined;
  try {
    const data: unknown = JSON.parse(text.trim() === "" ? "{}" : text);
    if (isObject(data)) return data;
  } catch (error) {
    // The parser's message quotes the text, which may be a key.
    const position = /position (\d+)/.exec(String(error))?.[1];
    line = position === undefined ? undefined : lineAt(text, Number(position));
  }
  throw new KitbagError(Exit.badTarget, "is not a JSON object, so where it sends the credential cannot be checked", {
    path,
    line,
    remedy: "Mend it. Claude takes strict JSON, with no comments or trailing commas.",
  });
}

function readPlist(path: string): JsonObject {
  const { stdout } = new Deno.Command("/usr/bin/plutil", { args: ["-convert", "json", "-o", "-", path] }).outputSync();
  return parseSettings(decodeLossily(stdout), path);
}

export function settingsFile(disk: Disk, path: string): Settings {
  let data: JsonObject | undefined;
  return { path, read: () => data ??= parseSettings(disk.text(path) ?? "", path) };
}

/** In a subfolder or a linked work tree, Claude also takes settings from the repository's root. */
function projectFolders(disk: Disk, cwd: string): string[] {
  const tree = workTreeOf(disk, cwd);
  return [cwd, tree?.root, mainRootOf(tree)].filter((folder) => folder !== undefined);
}

/** The value of `--settings` is a file's path, or the settings themselves. */
export function flagSettings(disk: Disk, { home }: Context, cwd: string, flag: string): Settings {
  if (flag.trimStart().startsWith("{")) return { path: "--settings", read: () => parseSettings(flag, "--settings") };
  return settingsFile(disk, absolutePath(flag, home, cwd));
}

/** All that a session in `cwd` reads, but for Claude's state file. `flag` is the value of `--settings`. */
export function settingsOf(disk: Disk, context: Context, folder: string, cwd: string, flag?: string): Settings[] {
  const managed = MANAGED_FOLDERS[context.os];
  const roots = projectFolders(disk, cwd);
  const shared = roots.filter((root) => disk.real(root) !== disk.real(context.home)).map((root) =>
    `${root}/.claude/settings.json`
  );
  const paths = [
    `${folder}/settings.json`,
    ...roots.flatMap((root) => [`${root}/.claude/settings.json`, `${root}/.claude/settings.local.json`]),
    `${managed}/managed-settings.json`,
    ...disk.list(`${managed}/managed-settings.d`).filter((file) => file.endsWith(".json"))
      .map((file) => `${managed}/managed-settings.d/${file}`),
  ];
  return [
    ...[...new Set(paths)].map((path) => ({ ...settingsFile(disk, path), isProjects: shared.includes(path) })),
    ...context.os === "macos" && disk.typeOf(MANAGED_PLIST)
      ? [{ path: MANAGED_PLIST, read: () => readPlist(MANAGED_PLIST) }]
      : [],
    ...flag ? [flagSettings(disk, context, cwd, flag)] : [],
  ];
}

export function variablesIn({ env }: JsonObject): [name: string, value: string][] {
  return isObject(env) ? Object.entries(env).map(([name, value]) => [name, String(value)]) : [];
}

export function readableVariables({ read }: Settings): [name: string, value: string][] {
  // Claude reports a broken settings file itself, and ignores it.
  return orElse(() => variablesIn(read())) ?? [];
}

/** The file in which Claude keeps its account and its own records. */
export function stateFile(
  disk: Disk,
  { home }: Context,
  { folder, isUsualFolder }: Pick<Launchable, "folder" | "isUsualFolder">,
): Settings {
  return settingsFile(disk, `${isUsualFolder ? home : folder}/.claude.json`);
}
