import type { Context } from "../base/context.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, overlay, valueAt } from "../base/json.ts";
import type { NotSecret } from "../base/secrets.ts";
import { suggestion } from "../base/words.ts";
import { type OnFault, validateLeniently } from "../formats/validate.ts";
import { lineOfKey, parseYaml, parseYamlAsText } from "../formats/yaml.ts";
import { sourceId } from "../sources/location.ts";
import { BASE_URL, isAuth } from "./claude_variables.ts";
import { credentialFaults } from "./credentials.ts";
import { refuseLaterRelease } from "./needs.ts";
import { type Manifest, profileSchema } from "./profile.ts";

export interface ManifestFile {
  name: string;
  path: string;
  text: string;
}

export interface ReadOptions {
  /** The declared agents, each of which is a key of a manifest. */
  agentIds: readonly string[];
  /** With it, an invalid key is reported and left out. */
  onFault?: OnFault;
  notSecret?: NotSecret;
}

interface Layer extends ManifestFile {
  data: JsonObject;
}

/** Where a number is really text, whose spelling matters: `0600`, `1.10`. */
const SPELLED =
  /^(?:sources\0\d+\0pin|files\0.*\0mode|[^\0]*\0modes\0.*|(?:claude\0provider|[^\0]*\0keyCommand|secrets)\0.*|mcp\0[^\0]*\0(?:args|env|headers)\0.*)$/;

function respelled(value: Json, asText: () => unknown, key: readonly string[] = []): Json {
  if (typeof value === "number" && SPELLED.test(key.join("\0"))) {
    return String(key.reduce((node, name) => (node as Record<string, unknown> | undefined)?.[name], asText()) ?? value);
  }
  if (Array.isArray(value)) return value.map((item, index) => respelled(item, asText, [...key, String(index)]));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, respelled(item, asText, [...key, name])]))
    : value;
}

/** The keys that are not merged, or whose errors a merge would move, are checked in their own file. */
const OWN_KEYS = ["needs", "extends", "sources"];

function readLayer(context: Context, file: ManifestFile, { agentIds, onFault, notSecret }: ReadOptions): Layer {
  const { path, text } = file;
  const parsed = orElse(() => parseYaml(text, path, Exit.usage) ?? {}, (error) => {
    // A later release may take YAML that this one refuses.
    refuseLaterRelease(context, /^needs: *["']?([\d.]+)/m.exec(text)?.[1], path);
    throw error;
  }) as Json;
  refuseLaterRelease(context, valueAt(parsed, ["needs"]), path);
  for (const fault of credentialFaults(parsed, path, text, notSecret)) {
    if (!onFault) throw fault;
    onFault(fault);
  }
  const data = respelled(parsed, () => parseYamlAsText(text));
  const given = isObject(data) ? Object.keys(data).filter((key) => data[key] !== null) : [];
  validateLeniently(
    profileSchema(agentIds, OWN_KEYS.filter((key) => given.includes(key))),
    data,
    { path, text, exit: Exit.usage },
    onFault,
  );
  return { ...file, data: isObject(data) ? data : {} };
}

/** Sources add up. One that the child lists again is the child's. */
function addedUp(inherited: Json | undefined, own: readonly Json[]): Json[] {
  const idOf = (entry: Json): string =>
    sourceId(isObject(entry) ? { from: `${entry.from}`, subdir: `${entry.subdir ?? ""}` } : { from: `${entry}` });
  return [
    ...(Array.isArray(inherited) ? inherited : []).filter((entry) => !own.some((each) => idOf(each) === idOf(entry))),
    ...own,
  ];
}

/** Settings are merged where they are installed, since some are in files. So the child's are listed over the parent's. */
function withInheritedSettings(parent: Json | undefined, own: Json): Json {
  const [below, above] = [valueAt(parent, ["settings"]), valueAt(own, ["settings"])];
  if (!below || !above || !isObject(own)) return own;
  return { ...own, settings: [below, above].flat() };
}

/** What a child does not inherit for a client: the folder, and at another server the ways to a credential. */
function keptByParent(parent: JsonObject, data: JsonObject): JsonObject {
  const differs = (...key: string[]): boolean => valueAt(overlay(parent, data), key) !== valueAt(parent, key);
  const [claudeMoves, codexMoves] = [differs("claude", "provider", BASE_URL), differs("codex", "provider", "base_url")];
  const logins = Object.keys(parent.secrets ?? {}).filter(isAuth).map((name) => [name, null]);
  return {
    ...isObject(parent.claude) && { claude: { dir: null, ...claudeMoves && { keyCommand: null } } },
    ...isObject(parent.codex) && { codex: { dir: null, ...codexMoves && { keyCommand: null, provider: null } } },
    ...isObject(parent.secrets) && claudeMoves && { secrets: Object.fromEntries(logins) },
  };
}

function extend(parent: JsonObject, { data }: Layer): JsonObject {
  // Two profiles cannot share a folder, and a file's entry is one choice, not a map of them.
  const inherited = overlay(parent, {
    installers: null,
    when: null,
    folders: null,
    ...keptByParent(parent, data),
    ...isObject(data.files) && { files: Object.fromEntries(Object.keys(data.files).map((path) => [path, null])) },
  });
  const merged = overlay(inherited, {
    ...Object.fromEntries(Object.entries(data).map(([key, own]) => [key, withInheritedSettings(parent[key], own)])),
    ...Array.isArray(data.sources) && { sources: addedUp(parent.sources, data.sources) },
  });
  return isObject(merged) ? merged : {};
}

/** The manifest and those that it extends, itself first. */
function chainOf(
  context: Context,
  first: ManifestFile,
  open: (name: string) => ManifestFile | undefined,
  names: readonly string[],
  options: ReadOptions,
): Layer[] {
  const chain: Layer[] = [];
  for (let file: ManifestFile | undefined = first; file;) {
    const layer = readLayer(context, file, options);
    chain.push(layer);
    const parent = layer.data.extends;
    if (typeof parent !== "string") break;
    const where = { path: layer.path, line: lineOfKey(layer.text, ["extends"]) };
    if (chain.some(({ name }) => name === parent)) {
      const message = `extends runs in a circle: ${[...chain.map(({ name }) => name), parent].join(" -> ")}`;
      throw new KitbagError(Exit.usage, message, { ...where, remedy: "Take one of those out." });
    }
    file = open(parent);
    if (!file) {
      const remedy = suggestion(parent, names);
      throw new KitbagError(Exit.usage, `extends: unknown profile "${parent}"`, { ...where, remedy });
    }
  }
  return chain;
}

function depthIn(data: Json | undefined, keys: readonly PropertyKey[]): number {
  const [key, ...rest] = keys;
  const member = key !== undefined && typeof data === "object" && data !== null
    ? (data as Record<PropertyKey, Json>)[key]
    : undefined;
  return member === undefined ? 0 : 1 + depthIn(member, rest);
}

/** Reads a manifest with all that it inherits. `filesFrom` names the profile that declares each of its `files`. */
export function readManifest(
  context: Context,
  file: ManifestFile,
  open: (name: string) => ManifestFile | undefined,
  names: readonly string[],
  options: ReadOptions,
): Manifest & { filesFrom: Record<string, string> } {
  const chain = chainOf(context, file, open, names, options);
  const holder = (keys: readonly PropertyKey[]): ManifestFile =>
    chain.toSorted((a, b) => depthIn(b.data, keys) - depthIn(a.data, keys))[0] ?? file;
  const merged = chain.reduceRight(extend, {});
  const schema = profileSchema(options.agentIds, Object.keys(merged));
  const manifest = validateLeniently(schema, merged, { exit: Exit.usage, holder }, options.onFault);
  return {
    ...manifest,
    filesFrom: Object.fromEntries(
      Object.keys(manifest.files ?? {}).map((path) => [path, holder(["files", path]).name]),
    ),
  };
}
