// Turns hooks in Claude's plugin form into entries of an agent's settings, and a copy of the scripts that they run.
import * as z from "zod";
import type { Agent } from "../../src/agents/agent.ts";
import { type ScopeContext, settingsFile } from "../../src/agents/loading/places.ts";
import { Exit, KitbagError } from "../../src/base/errors.ts";
import { type JsonObject, mapText } from "../../src/base/json.ts";
import { shellQuote } from "../../src/base/paths.ts";
import type { Artifact, FolderFile } from "../../src/core/artifact.ts";
import { validate } from "../../src/formats/validate.ts";
import { filledBytes } from "../../src/kit/placeholders.ts";
import type { Profile } from "../../src/kit/profile.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import { type AgentInstall, type InstallContext, placeholdersOf } from "../installer.ts";
import { readKitSettings } from "../native/settings.ts";
import { KIT_HOOK } from "../owners.ts";

/** A kit's hooks.json, for one agent's folder. */
interface HooksFile {
  profile: Profile;
  folder: string;
  origin: string;
}

export type HookInstall = AgentInstall & HooksFile;

const handlerSchema = z.looseObject({ type: z.string(), command: z.string().optional() })
  .refine(({ type, command }) => type !== "command" || command, "a hook of this type needs a command");
const fileSchema = z.object({
  hooks: z.record(z.string(), z.array(z.looseObject({ hooks: z.array(handlerSchema) }))),
});
type Handler = z.output<typeof handlerSchema>;
type Hooks = z.output<typeof fileSchema>["hooks"];

const ROOT = /\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;
const BELOW_ROOT = new RegExp(String.raw`(?:${ROOT.source})(?:\\?["'])?/(?:\./)?([\w@.-]+)`, "g");
const QUOTE_OR_ROOT = new RegExp(String.raw`\\.|["']|${ROOT.source}`, "gs");

export function readHooks({ profile, folder, origin }: HooksFile, context: ScopeContext): Hooks {
  const { values } = readKitSettings(origin, placeholdersOf(profile, folder, context), context.disk);
  return validate(fileSchema, values, { path: origin, exit: Exit.usage }).hooks;
}

/** Puts `root` in a shell command, quoted as the place needs. It is exported too, since a plugin's scripts read it. */
function commandAt(command: string, root: string): string {
  let open = "";
  const placed = command.replace(QUOTE_OR_ROOT, (found) => {
    if (found.startsWith("$")) return open + shellQuote(root) + open;
    if (found === open) open = "";
    else if (open === "" && found.length === 1) open = found;
    return found;
  });
  return placed === command ? command : `export CLAUDE_PLUGIN_ROOT=${shellQuote(root)}; ${placed}`;
}

/** A handler with `args` is started without a shell, so nothing in it is quoted. */
function handlerAt(handler: Handler, root: string): Handler {
  const plain = mapText(handler, (text) => text.replace(ROOT, () => root));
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

function has(list: readonly string[] | undefined, name: string): boolean {
  return list?.includes(name) ?? true;
}

function runnable(hooks: Hooks, { events, types }: NonNullable<Agent["kitHooks"]>): Hooks {
  return Object.fromEntries(
    Object.entries(hooks).filter(([event]) => has(events, event)).map(([event, groups]) => [
      event,
      groups.map((group) => ({ ...group, hooks: group.hooks.filter(({ type }) => has(types, type)) }))
        .filter((group) => group.hooks.length > 0),
    ]),
  );
}

export function hookArtifacts(install: HookInstall, context: InstallContext): Artifact[] {
  const { agent, folder, origin, owner } = install;
  const place = agent.user.hook;
  if (context.root !== undefined || !agent.kitHooks || !place || !("format" in place)) return [];
  const [hooks, root] = [runnable(readHooks(install, context), agent.kitHooks), `${folder}/kitbag-hooks`];
  const common = { owners: [owner], grants: true } as const;
  const files = scriptsOf(hooks, install, context);
  const entries = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.map((group): Artifact => {
      const value = { ...group, hooks: group.hooks.map((handler) => handlerAt(handler, root)) } as JsonObject;
      const [path, key] = [settingsFile(place, install, context), [...place.key.slice(0, -1), event]];
      const item = { equals: value };
      return { kind: "entry", format: place.format, path, key, item, value, label: KIT_HOOK, origin, ...common };
    })
  );
  const copy = {
    kind: "folder",
    path: root,
    files,
    label: "scripts of the kit's hooks",
    origin: install.profile.kit,
  } as const;
  return [...files.size > 0 ? [{ ...copy, ...common }] : [], ...entries];
}

/** What this agent cannot do with the hooks, and what the user must do first. */
export function limitsOf(install: HookInstall, context: InstallContext): string[] {
  const { name, kitHooks, session } = install.agent;
  if (context.root !== undefined) return ["the kit's hooks are set up for a user, so a project gets none"];
  if (!kitHooks) return [`${name} cannot run hooks in Claude's form, so it gets none of the kit's`];
  const hooks = readHooks(install, context);
  const types = new Set(Object.values(hooks).flat().flatMap((group) => group.hooks.map(({ type }) => type)));
  const lacking = [
    ...Object.keys(hooks).filter((event) => !has(kitHooks.events, event)).map((event) => `the event ${event}`),
    ...[...types].filter((type) => !has(kitHooks.types, type)).map((type) => `the type ${type}`),
  ];
  const step = Object.values(runnable(hooks, kitHooks)).flat().length > 0 && session?.approval?.user;
  return [
    ...lacking.length > 0 ? [`${name} lacks ${lacking.join(" and ")}, so it does not get those hooks of the kit`] : [],
    ...step ? [`${name} will not run a new or changed hook of the kit until you ${step}`] : [],
  ];
}
