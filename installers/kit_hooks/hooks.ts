// Turns hooks in Claude's plugin form into entries of an agent's settings, and a copy of the scripts that they run.
import type { Setting } from "../../src/agents/agent.ts";
import { loadingOf, type ScopeContext, settingsFile } from "../../src/agents/loading/places.ts";
import { Exit, KitbagError } from "../../src/base/errors.ts";
import { type JsonObject, mapText } from "../../src/base/json.ts";
import { basename, relative } from "../../src/base/path.ts";
import { shellQuote } from "../../src/base/paths.ts";
import { decodeLossily } from "../../src/base/text.ts";
import { counted } from "../../src/base/words.ts";
import type { Artifact, FolderFile } from "../../src/core/artifact.ts";
import { validate } from "../../src/formats/validate.ts";
import { filledBytes } from "../../src/kit/placeholders.ts";
import type { Profile } from "../../src/kit/profile.ts";
import { slug } from "../../src/sources/item.ts";
import { PLUGIN_ROOT } from "../../src/sources/plugin_parts.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import { type AgentInstall, type InstallContext, placeholdersOf, type SourceItems } from "../installer.ts";
import { readKitSettings } from "../native/settings.ts";
import { sourceOwner } from "../owners.ts";
import {
  type Handler,
  has,
  type HookSupport,
  PROJECT_DIR,
  PROJECT_ROOT,
  translated,
  untranslatableKeys,
} from "./translate.ts";
import * as z from "zod/mini";

/** A kit's hooks.json, for one agent's folder. */
interface HooksFile {
  profile: Profile;
  folder: string;
  origin: string;
}

export type HookInstall = AgentInstall & HooksFile;

const handlerSchema = z.looseObject({ type: z.string(), command: z.optional(z.string()) }).check(
  z.refine(({ type, command }) => type !== "command" || command, "a hook of this type needs a command"),
);
const fileSchema = z.object({
  hooks: z.record(z.string(), z.array(z.looseObject({ hooks: z.array(handlerSchema) }))),
});
type Hooks = z.output<typeof fileSchema>["hooks"];

const BELOW_ROOT = new RegExp(String.raw`(?:${PLUGIN_ROOT.source})(?:\\?["'])?/(?:\./)?([\w@.-]+)`, "g");
const QUOTE_OR_ROOT = new RegExp(String.raw`\\.|["']|${PLUGIN_ROOT.source}`, "gs");

export function readHooks({ profile, folder, origin }: HooksFile, context: ScopeContext): Hooks {
  const { values } = readKitSettings(origin, placeholdersOf(profile, folder, context), context.disk);
  return validate(fileSchema, values, { path: origin, exit: Exit.usage }).hooks;
}

/** Puts `root` in a shell command, quoted as the place needs. It is exported too, since a plugin's scripts read it. */
function commandAt(command: string, root: string): string {
  const spelled = root.startsWith("/") ? shellQuote(root) : `${PROJECT_ROOT}/${shellQuote(root)}`;
  let open = "";
  const placed = command.replace(QUOTE_OR_ROOT, (found) => {
    if (found.startsWith("$")) return open + spelled + open;
    if (found === open) open = "";
    else if (open === "" && found.length === 1) open = found;
    return found;
  });
  return placed === command ? command : `export CLAUDE_PLUGIN_ROOT=${spelled}; ${placed}`;
}

/** A handler with `args` is started without a shell, so nothing in it is quoted. */
function handlerAt(handler: Handler, root: string): Handler {
  const plain = mapText(
    handler,
    (text) => text.replace(PLUGIN_ROOT, () => root.startsWith("/") ? root : `\${${PROJECT_DIR}}/${root}`),
  );
  return handler.command && !handler.args ? { ...plain, command: commandAt(handler.command, root) } : plain;
}

/** All of hooks/, and each other folder or file at the kit's root that a hook names. */
export function scriptsOf(
  hooks: Hooks,
  { profile, folder, origin }: HooksFile,
  context: ScopeContext,
): Map<string, FolderFile> {
  const [tree, values] = [new SourceTree(context.disk, "/", true), placeholdersOf(profile, folder, context)];
  const named = [...JSON.stringify(hooks).matchAll(BELOW_ROOT)].map(([, name = ""]) => name);
  const names = [...new Set(named.length > 0 ? ["hooks", ...named] : [])].flatMap((name) => {
    const type = name !== ".." && tree.typeOf(`${profile.kit}/${name}`);
    if (type) return type === "folder" ? tree.walk(`${profile.kit}/${name}`).map((each) => `${name}/${each}`) : name;
    const remedy = "Add it to the kit. ${CLAUDE_PLUGIN_ROOT} stands for the kit's folder.";
    throw new KitbagError(Exit.usage, `a hook names ${name}, which is not in the kit`, { path: origin, remedy });
  });
  return new Map(names.map((name) => {
    const path = `${profile.kit}/${name}`;
    const file = tree.file(path);
    return [name, { ...file, bytes: filledBytes(file.bytes, values, path) }];
  }));
}

function runnable(hooks: Hooks, support: HookSupport): Hooks {
  const canRun = (handler: Handler): boolean =>
    has(support.types, handler.type) && untranslatableKeys(handler, support).length === 0;
  return Object.fromEntries(
    Object.entries(hooks).filter(([event]) => has(support.events, event)).map(([event, groups]) => [
      event,
      groups.map((group) => ({ ...group, hooks: group.hooks.filter(canRun) }))
        .filter((group) => group.hooks.length > 0),
    ]),
  );
}

/** Whether a script reads the variable. A hooks.json lies among the scripts, and is none. */
function readsProjectDir(files: ReadonlyMap<string, FolderFile>): boolean {
  return [...files].some(([name, { bytes }]) =>
    !/\.(?:json|md)$/.test(name) && decodeLossily(bytes).includes(PROJECT_DIR)
  );
}

/** The hooks of a kit or of one plugin, for one agent. */
export interface HookSet {
  install: AgentInstall;
  /** `the kit`, or a plugin's name. */
  of: string;
  label: string;
  origin: string;
  owners: string[];
  /** Where the files that they run are copied to, and from. */
  root: string;
  from: string;
  read(): Hooks;
  scripts(hooks: Hooks): Map<string, FolderFile>;
}

export function kitSet(install: HookInstall, context: ScopeContext): HookSet {
  const { origin, folder, owner, profile } = install;
  return {
    ...{
      install,
      of: "the kit",
      label: "hook of the kit",
      origin,
      owners: [owner],
      root: context.isTeams ? profile.kit : `${folder}/kitbag-hooks`,
      from: profile.kit,
    },
    read: () => readHooks(install, context),
    scripts: (hooks) => scriptsOf(hooks, install, context),
  };
}

export function pluginSets(
  install: AgentInstall,
  { id, name, hooks = [], show }: SourceItems,
  { root }: ScopeContext,
): HookSet[] {
  return [...Map.groupBy(hooks, ({ plugin }) => plugin)].map(([plugin, files]) => ({
    install,
    of: plugin.name,
    label: `hook of ${plugin.name}`,
    origin: show(files[0]?.path ?? plugin.root),
    owners: [install.owner, sourceOwner(install.owner, id)],
    root: `${root === undefined ? install.folder : `${root}/.agents`}/kitbag-plugins/${name}/${slug(plugin.name)}`,
    from: show(plugin.root),
    read() {
      const events = files.flatMap(({ path, data }) =>
        Object.entries(validate(fileSchema, data, { path: show(path), exit: Exit.refused }).hooks)
      );
      return Object.fromEntries(
        [...Map.groupBy(events, ([event]) => event)].map((
          [event, like],
        ) => [event, like.flatMap(([, groups]) => groups)]),
      );
    },
    scripts: (used) => JSON.stringify(used).search(PLUGIN_ROOT) >= 0 && files[0]?.files() || new Map(),
  }));
}

/** Returns the file that takes an agent's hooks, and the key of one event's list there. */
function placeOf(install: AgentInstall, context: ScopeContext): Setting | undefined {
  const { file } = install.agent.kitHooks ?? {};
  if (file && context.root === undefined) return { file, format: "json", key: ["hooks", "SessionStart"] };
  const { hook } = loadingOf(install, context);
  return hook && "format" in hook ? hook : undefined;
}

export function hookArtifacts(set: HookSet, context: InstallContext): Artifact[] {
  const { install, install: { agent }, root, label, origin, owners } = set;
  const place = placeOf(install, context);
  if (context.root !== undefined && !context.isTeams || !agent.kitHooks || !place) return [];
  const support = agent.kitHooks;
  const hooks = runnable(set.read(), support);
  const common = { owners, grants: true } as const;
  const files = set.scripts(hooks);
  const scriptsRoot = context.root === undefined ? root : relative(context.root, root);
  const scriptsReadProjectDir = !has(support.variables, PROJECT_DIR) && readsProjectDir(files);
  const entries = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.map((group): Artifact => {
      const value = {
        ...group,
        hooks: group.hooks.map((handler) =>
          translated(handlerAt(handler, scriptsRoot), support, scriptsReadProjectDir)
        ),
      } as JsonObject;
      const [path, key] = [settingsFile(place, install, context), [...place.key.slice(0, -1), event]];
      const item = { equals: value };
      const subject = { kind: "hook", name: key.join(".") };
      return {
        kind: "entry",
        format: place.format,
        path,
        key,
        item,
        value,
        label,
        subject,
        origin: { via: "derived", path: origin },
        ...common,
      };
    })
  );
  const copy = {
    kind: "folder",
    path: root,
    files,
    label: `scripts of ${set.of}'s hooks`,
    subject: { kind: "file", name: basename(root) },
    origin: { via: set.from === install.profile?.kit ? "copy" : "fetched", path: set.from },
  } as const;
  // A project's own kit is in every clone, so its scripts run from there.
  return [...files.size > 0 && root !== set.from ? [{ ...copy, ...common }] : [], ...entries];
}

/** Names each hook that the agent does not get because of a key. */
export function omissionsOf({ install, of, read }: HookSet): string[] {
  const { name, kitHooks } = install.agent;
  if (!kitHooks) return [];
  return Object.entries(read()).filter(([event]) => has(kitHooks.events, event)).flatMap(([event, groups]) => {
    const handlers = groups.flatMap((group) => group.hooks).filter(({ type }) => has(kitHooks.types, type));
    const reasons = handlers.map((handler) => untranslatableKeys(handler, kitHooks)).filter((keys) => keys.length > 0);
    if (reasons.length === 0) return [];
    const keys = [...new Set(reasons.flat())].map((key) => `\`${key}\``).join(" and ");
    return `${name} would ignore ${keys}, so it does not get ${counted(reasons.length, `${event} hook`)} of ${of}`;
  });
}

/** What this agent cannot do with the hooks, and what the user must do first. */
export function limitsOf(set: HookSet, context: InstallContext): string[] {
  const { install, of, read } = set;
  const { name, kitHooks, session } = install.agent;
  if (context.root !== undefined && !context.isTeams) {
    return [`${of}'s hooks are set up for a user, so a project gets none, unless it has a kit of its own`];
  }
  if (!kitHooks) return [`${name} is not known to run hooks in Claude's form, so it gets none of ${of}'s`];
  if (!placeOf(install, context)) {
    return [
      `${name} gets no copy of ${of}'s hooks in a project. Once that is trusted, it runs those of .claude/settings.json`,
    ];
  }
  const lacks = kitHooks.partlyTried ? "is not known to run" : "lacks";
  const hooks = read();
  const types = new Set(Object.values(hooks).flat().flatMap((group) => group.hooks.map(({ type }) => type)));
  const lacking = [
    ...Object.keys(hooks).filter((event) => !has(kitHooks.events, event)).map((event) => `the event ${event}`),
    ...[...types].filter((type) => !has(kitHooks.types, type)).map((type) => `the type ${type}`),
  ];
  const step = Object.values(runnable(hooks, kitHooks)).flat().length > 0 &&
    session?.approval?.[context.root === undefined ? "user" : "project"];
  const unset = /\$\{?(?:CLAUDE_PLUGIN_DATA|user_config)\b/.exec(JSON.stringify(hooks))?.[0].replace(/\W+/, "");
  return [
    ...lacking.length > 0 ? [`${name} ${lacks} ${lacking.join(" and ")}, so it does not get those hooks of ${of}`] : [],
    ...omissionsOf(set),
    ...step ? [`${name} will not run a new or changed hook of ${of} until you ${step}`] : [],
    ...unset ? [`a hook of ${of} uses ${unset}, which only Claude's own plugin system sets`] : [],
  ];
}
