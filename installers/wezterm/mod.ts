import type { Context } from "../../src/base/context.ts";
import type { Disk } from "../../src/base/disk.ts";
import { inFile } from "../../src/base/errors.ts";
import { basename, dirname } from "../../src/base/path.ts";
import { absolutePath, byText } from "../../src/base/paths.ts";
import { tryDecode, withoutBom } from "../../src/base/text.ts";
import type { Artifact, BlockArtifact } from "../../src/core/artifact.ts";
import { MADE } from "../../src/core/origin.ts";
import { outsideBlocks, readBlock } from "../../src/formats/block.ts";
import { beginLinePattern } from "../../src/formats/markers.ts";
import type { Install, InstallContext, Installer } from "../installer.ts";
import { finalReturn, luaCode, luaString } from "./lua.ts";

const MODULE = "kitbag-theme";
const CONFIG = "wezterm.lua";
const BUILT_IN_SCHEMES = { personal: "Catppuccin Mocha", work: "tokyonight_night" };

const comment = { open: "--" };
const HOOK = { name: "wezterm-theme", comment, above: "^return\\b" };
/** WezTerm refuses a config that returns nothing. */
const EMPTY_CONFIG = {
  name: "wezterm-empty-config",
  comment,
  text: "-- Replace this block, with its two marker lines, by your own settings and their `return`.\nreturn {}",
};

type Block = Pick<BlockArtifact, "name" | "comment" | "above" | "text">;

/** Where WezTerm's config is: a folder, or the file itself when it is not called `wezterm.lua`. */
function weztermFolder({ env, home, cwd }: Context): string {
  const named = env.WEZTERM_CONFIG_FILE && absolutePath(env.WEZTERM_CONFIG_FILE, home, cwd);
  // WezTerm sets the variable for every program in it, also to a file that it found by itself.
  if (named && named !== `${home}/.wezterm.lua`) return basename(named) === CONFIG ? dirname(named) : named;
  return absolutePath(`${env.XDG_CONFIG_HOME || "~/.config"}/wezterm`, home, cwd);
}

/** A config is often shared between machines, so the home folder is left for WezTerm to fill in. */
function luaPath(path: string, home: string): string {
  return path.startsWith(`${home}/`)
    ? `require("wezterm").home_dir .. ${luaString(path.slice(home.length))}`
    : luaString(path);
}

function moduleText({ disk, home, program }: InstallContext, schemes: Record<string, string>, path: string): string {
  const rows = Object.entries({ ...BUILT_IN_SCHEMES, ...schemes })
    .filter(([key, scheme]) => key !== "" && scheme !== "")
    .sort(([a], [b]) => byText(a, b))
    .map(([key, scheme]) => `  [${luaString(key)}] = ${luaString(scheme)},\n`);
  const template = disk.text(`${program.root}/installers/wezterm/theme.lua`);
  if (template === undefined) throw new Error("installers/wezterm/theme.lua is missing from this copy of kitbag");
  return template.replace(
    / --\[\[(SCHEMES|PATH)\]\] /g,
    (_, slot) => slot === "PATH" ? luaPath(path, home) : `\n${rows.join("")}`,
  );
}

function isReadOnly(disk: Disk, path: string): boolean {
  const status = disk.status(disk.real(path));
  return status !== null && (status.mode & 0o222) === 0;
}

/** The blocks that make a config run `line`, or the reason why none can be added. */
function blocksFor(disk: Disk, path: string, line: string): Block[] | string {
  const text = tryDecode(disk.bytes(path) ?? new Uint8Array());
  if (text === undefined) return "is not UTF-8";
  const own = withoutBom(inFile(path, () => outsideBlocks(text, comment)));
  if (luaCode(own, { keepStrings: true }).includes(MODULE)) return [];
  const hook = { ...HOOK, text: line };
  const returnAt = finalReturn(own);
  const hasNoSettings = own.trim() === "" || (returnAt === undefined && readBlock(text, EMPTY_CONFIG));
  if (isReadOnly(disk, path) && !readBlock(text, HOOK)) return "is read-only";
  if (hasNoSettings) return [{ ...hook, above: beginLinePattern(EMPTY_CONFIG.name, comment) }, EMPTY_CONFIG];
  if (readBlock(text, HOOK)) return [hook];
  // The block goes above the last line that starts with `return`, which may be in a comment, a string or a function.
  const anchor = [...own.matchAll(/(?<=^|\n)return\b/g)].at(-1)?.index;
  return anchor !== undefined && anchor === returnAt ? [hook] : "has no last line that starts with its own `return`";
}

/** The Lua module, and the line that loads it in each config that WezTerm may read. */
function themeArtifacts({ profile, slot, folder: recordedFolder }: Install, context: InstallContext): Artifact[] {
  // One WezTerm shows every profile, so each adds its schemes, and the installing profile has the last word.
  const schemes = Object.assign({}, ...[...context.profiles.values(), profile].map(({ wezterm }) => wezterm?.schemes));
  const { disk, home, notices } = context;
  const isFile = disk.typeOf(recordedFolder) === "file" || recordedFolder.endsWith(".lua");
  const main = isFile ? recordedFolder : `${recordedFolder}/${CONFIG}`;
  const folder = isReadOnly(disk, dirname(main)) ? `${home}/.config/wezterm` : dirname(main);
  const module = `${folder}/${MODULE}.lua`;
  // pcall: on a machine that shares the config but lacks the module, WezTerm must still start.
  const line = `pcall(dofile, ${luaPath(module, home)})`;
  const common = { origin: MADE, owners: [slot], grants: true } as const;

  // Which of the two wins differs between versions of WezTerm, so both get the line.
  const found = [main, `${home}/.wezterm.lua`].filter((path) => disk.typeOf(path) === "file");
  // A config of ours would hide the system's, which WezTerm looks for last.
  const system = (context.env.XDG_CONFIG_DIRS ?? "").split(":").filter((each) => each.startsWith("/"))
    .map((each) => `${each}/wezterm/${CONFIG}`).find((path) => found.length === 0 && disk.typeOf(path) === "file");
  if (system) {
    const message = `is the whole system's, so it was not changed. Copy it to ${main}, and sync`;
    notices.push({ level: "warning", path: system, message });
  }
  const hooks = (found.length > 0 || system ? found : [main]).flatMap((path): Artifact[] => {
    const blocks = blocksFor(disk, path, line);
    if (typeof blocks !== "string") {
      return blocks.map((block) => ({ kind: "block", path, ...block, label: "WezTerm config", ...common }));
    }
    const message = `${blocks}, so it was not changed. Add this line at its top: ${line}`;
    notices.push({ level: "warning", path, message });
    return [];
  });
  return [
    { kind: "file", path: module, content: moduleText(context, schemes, module), label: "WezTerm theme", ...common },
    ...hooks,
  ];
}

/** A colour scheme for each Claude profile. */
export const wezterm: Installer = {
  id: "wezterm",
  userOnly: true,
  locate: weztermFolder,
  artifacts: (installs, context) => installs.flatMap((install) => themeArtifacts(install, context)),
};
