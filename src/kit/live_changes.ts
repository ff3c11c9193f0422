// What a pull would put into effect by itself. Most of a kit reaches an agent through a plan, which holds back whatever
// can run. But the launcher reads the kit as it lies, its commands run in the kit's folder, and a link leads into it.
import { Disk } from "../base/disk.ts";
import { Exit, type Notice, orElse } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, type JsonObject, sameJson, valueAt } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { absolutePath, isWithin } from "../base/paths.ts";
import { maskJson } from "../base/secrets.ts";
import { parseDocument } from "../formats/frontmatter.ts";
import { parseYaml } from "../formats/yaml.ts";
import { CONTENT_FOLDERS } from "../sources/kinds.ts";
import type { Checkout } from "./checkout.ts";
import { manifestFiles } from "./kit.ts";
import { presetsPath } from "./presets.ts";
import { PROJECTS } from "./projects.ts";

export interface LiveChange {
  /** From the repository's root. */
  path: string;
  detail: string;
}

interface ChangedFile {
  path: string;
  /** Its blob on each side. None where it is missing. */
  before?: string;
  after?: string;
  /** On both sides it is missing, or a regular file that is not executable. */
  isPlain: boolean;
}

/** How this machine uses the kit's files where they lie. */
interface LiveUse {
  /** The real paths that `link` dotfiles lead to. */
  linked: string[];
  /** The real paths of the manifests, modes and presets, any of which may be a link to another file. */
  readAtLaunch: string[];
  /** The words of all `secrets` and `keyCommand`s. */
  commands: string[];
  /** A file of the kit may be run where it lies, and may then read any other. */
  mayRunFiles: boolean;
}

const MANIFEST = /^profiles\/[^/]+\.ya?ml$/i;
const MODE = /^modes\/[^/]+\.md$/i;
const TEXT = /\.(?:md|markdown)$/i;
const AGENT_SETTINGS = /^native\/[^/]+\/[^/]+\.(?:jsonc?|toml)$/;
/** An agent gets these folders' scripts as copies, through a plan. One elsewhere may be on the user's PATH. */
const COPIED_FOLDERS = [...CONTENT_FOLDERS, "native", "hooks", "patches", "files", PROJECTS];
const CLIENTS = ["claude", "codex"];
/** `files` is here since a link stays on the disk after its entry has gone, and is known only by that entry. */
const LIVE_KEYS = ["extends", "when", "folders", "secrets", "files"];
/** The keys below a client's id that go through a plan. The launcher reads all others. */
const PLANNED_CLIENT_KEYS = ["instructions", "settings", "files", "links", "modes"];
/** The keys of a mode that neither grant nor limit anything. */
const HARMLESS_MODE_KEYS = ["description", "driver", "escalates_to", "effort"];

function mapOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

function without(value: Json | undefined, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(mapOf(value)).filter(([key]) => !keys.includes(key)));
}

/** Nothing if it cannot be parsed. */
function parsedManifest(text: string): JsonObject | undefined {
  return orElse(() => mapOf(parseYaml(text, "", Exit.usage) as Json));
}

function liveKeysOfManifest(text: string): JsonObject | undefined {
  const manifest = parsedManifest(text);
  return manifest && Object.fromEntries([
    ...LIVE_KEYS.map((key) => [key, manifest[key]]),
    ...CLIENTS.map((id) => [id, without(manifest[id], PLANNED_CLIENT_KEYS)]),
  ]);
}

function liveKeysOfMode(text: string): JsonObject | undefined {
  return orElse(() => without(parseDocument(text, "", Exit.usage).data, HARMLESS_MODE_KEYS));
}

/** Describes each key that differs, with its new value. Maps are followed one level down. */
function changedKeys(before: JsonObject, after: JsonObject, parent?: string): string[] {
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const was = before[key] ?? null;
    const is = after[key] ?? null;
    if (sameJson(was, is)) return [];
    const areMaps = [was, is].every((value) => value === null || isObject(value));
    if (areMaps && parent === undefined) return changedKeys(mapOf(was), mapOf(is), key);
    const name = parent === undefined ? key : `${parent}.${key}`;
    return is === null ? `${name} is removed` : `${name} is now ${canonicalJson(maskJson(is))}`;
  });
}

async function changedFiles(checkout: Checkout, from: string, to: string): Promise<ChangedFile[]> {
  const raw = await checkout.git(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  const blobOf = (id = ""): string | undefined => /^0+$/.test(id) ? undefined : id;
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map((
    [, oldMode, newMode, before, after, path = ""],
  ) => ({
    path,
    before: blobOf(before),
    after: blobOf(after),
    isPlain: [oldMode, newMode].every((mode) => mode === "100644" || mode === "000000"),
  }));
}

async function liveUseOf(checkout: Checkout, disk: Disk, home: string): Promise<LiveUse> {
  const { kit } = checkout;
  const manifests = [...manifestFiles(disk, kit).values()].map((path) => parsedManifest(disk.text(path) ?? "") ?? {});
  const linked = manifests.flatMap(({ files }) => Object.values(mapOf(files)).flat())
    .map((entry) => valueAt(entry, ["link"])).filter((link) => typeof link === "string")
    .map((link) => disk.real(absolutePath(link, home, kit)));
  const commands = manifests.flatMap((manifest) => [
    ...Object.values(mapOf(manifest.secrets)),
    ...CLIENTS.map((id) => valueAt(manifest, [id, "keyCommand"])),
  ]).flat().filter((word) => typeof word === "string");
  // A server, a hook or a shell's start-up file can run a file of the kit by its path.
  const spellings = [kit, disk.real(kit)].flatMap((path) => ["-e", isWithin(home, path) ? relative(home, path) : path]);
  const isNamed = await checkout.ask("grep", "-qF", ...spellings, "HEAD", "--", ":!*.md") !== undefined;
  const modes = disk.list(`${kit}/modes`).map((name) => `${kit}/modes/${name}`);
  const readAtLaunch = [...manifestFiles(disk, kit).values(), ...modes, presetsPath(kit)].map((path) =>
    disk.real(path)
  );
  return { linked, readAtLaunch, commands, mayRunFiles: commands.length > 0 || linked.length > 0 || isNamed };
}

async function keyChanges(
  checkout: Checkout,
  { before, after }: ChangedFile,
  liveKeysOf: (text: string) => JsonObject | undefined,
): Promise<string[]> {
  const read = async (blob?: string): Promise<JsonObject | undefined> =>
    blob ? liveKeysOf(await checkout.git(["cat-file", "blob", blob])) : {};
  const old = await read(before);
  const fresh = await read(after);
  return fresh ? changedKeys(old ?? {}, fresh) : ["it cannot be parsed"];
}

/** `name` is the file's path from the kit's folder. */
function isInert({ isPlain }: ChangedFile, name: string, use: LiveUse): boolean {
  if (use.commands.some((word) => word.includes(name))) return false;
  if (isPlain && (TEXT.test(name) || AGENT_SETTINGS.test(name) || isWithin(PROJECTS, name))) return true;
  // What lies beside the kit is another tool's, and stow links to it.
  if (use.mayRunFiles || name.startsWith("../")) return false;
  return isPlain || COPIED_FOLDERS.some((folder) => isWithin(folder, name));
}

/** Returns what would run, be linked or decide a launch at once, if the work tree took the changes between two commits. */
export async function liveChanges(checkout: Checkout, from: string, to: string, home: string): Promise<LiveChange[]> {
  const disk = new Disk();
  const use = await liveUseOf(checkout, disk, home);
  const detailsOf = async (file: ChangedFile): Promise<string[]> => {
    const path = `${checkout.root}/${file.path}`;
    const name = relative(disk.real(checkout.kit), path);
    const verb = file.before === undefined ? "is new" : file.after === undefined ? "is removed" : "has changed";
    const isLinked = use.linked.some((target) => isWithin(target, path) || isWithin(path, target));
    if (isLinked) return [`it ${verb}, and a dotfile links to it`];
    if (file.isPlain && MANIFEST.test(name)) return await keyChanges(checkout, file, liveKeysOfManifest);
    if (file.isPlain && MODE.test(name)) return await keyChanges(checkout, file, liveKeysOfMode);
    const decidesLaunch = use.readAtLaunch.some((read) => isWithin(path, read));
    return !decidesLaunch && isInert(file, name, use) ? [] : [`it ${verb}`];
  };
  const changes: LiveChange[] = [];
  for (const file of await changedFiles(checkout, from, to)) {
    for (const detail of await detailsOf(file)) changes.push({ path: file.path, detail });
  }
  return changes;
}

export function liveChangeNotices({ root }: Checkout, changes: readonly LiveChange[]): Notice[] {
  return changes.map(({ path, detail }) => ({
    level: "warning",
    path: `${root}/${path}`,
    message: `takes effect with the pull: ${detail}`,
  }));
}
