import type { Agent, SettingsPlace } from "../../src/agents/agent.ts";
import {
  type AgentHome,
  instructionFile,
  loadingOf,
  type ScopeContext,
  settingsFile,
} from "../../src/agents/loading/places.ts";
import type { Coming } from "../../src/agents/loading/view.ts";
import { stateKeyOf } from "../../src/agents/machine_state.ts";
import { Exit, KitbagError, orElse } from "../../src/base/errors.ts";
import { type JsonObject, sameJson } from "../../src/base/json.ts";
import { basename, dirname, relative } from "../../src/base/path.ts";
import { absolutePath } from "../../src/base/paths.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { pathsOf } from "../../src/core/origin.ts";
import { blockNamesIn } from "../../src/formats/block.ts";
import { linesOf } from "../../src/formats/markdown.ts";
import { isMarkerLine } from "../../src/formats/markers.ts";
import { folderModes, modeNumber } from "../../src/kit/dotfile.ts";
import { filled, filledBytes } from "../../src/kit/placeholders.ts";
import { nativeOf, type Profile } from "../../src/kit/profile.ts";
import { requirePresent } from "../../src/sources/away.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import {
  declaredAt,
  type Install,
  type InstallContext,
  type InstalledScope,
  type Installer,
  placeholdersOf,
} from "../installer.ts";
import { supersededKeys } from "../plugins.ts";
import { mergedSettings, readKitSettings, settingEntries, settingsLayers } from "./settings.ts";

/** The format of a file that kitbag or the agent keeps entries in, such as Codex's `hooks.json`. It cannot be copied whole. */
export function sharedFormatOf(
  path: string,
  agentHome: AgentHome,
  context: ScopeContext,
): SettingsPlace["format"] | undefined {
  const { settings, mcp, hook } = loadingOf(agentHome, context);
  const places = [settings, mcp, hook && "format" in hook ? hook : undefined];
  const format = places.find((place) => place && settingsFile(place, agentHome, context) === path)?.format;
  return format ?? (isFurtherSettings(path, agentHome) ? settings?.format : undefined);
}

/** Whether the agent reads a file as settings beside its main ones, and so saves its own state there too. */
function isFurtherSettings(path: string, { agent, folder }: AgentHome): boolean {
  const suffix = agent.quirks?.settingsSuffix;
  return suffix !== undefined && dirname(path) === folder && path.endsWith(suffix);
}

/** Returns the agent's further settings files that exist. */
export function furtherSettings(agentHome: AgentHome, { disk }: ScopeContext): string[] {
  const { folder } = agentHome;
  return disk.list(folder).map((name) => `${folder}/${name}`).filter((path) => isFurtherSettings(path, agentHome));
}

function settingArtifacts(install: Install, agent: Agent, context: InstallContext): Artifact[] {
  const { folder, profile } = install;
  const [layers, place] = [settingsLayers(install, agent.id, context), loadingOf({ agent }, context).settings];
  if (layers.length === 0) return [];
  if (!place) {
    const message =
      `${agent.name} has no settings file here that kitbag can add to, so \`${agent.id}.settings\` is skipped`;
    context.notices.push({ level: "warning", path: profile.path, message });
    return [];
  }
  // The statusline's own entry carries its other options, such as `padding`.
  const hasStatusline = context.installs.some((each) => each.installer === "statusline" && each.folder === folder);
  const path = settingsFile(place, { agent, folder }, context);
  const superseded = context.agentInstalls.filter(({ owner }) => owner === install.slot).flatMap(supersededKeys);
  const mode = nativeOf(profile, agent.id).modes?.[path.slice(folder.length + 1)];
  return settingEntries(layers, path, place, declaredAt(profile, agent.id, "settings"))
    .map((entry) => mode === undefined ? entry : { ...entry, mode: modeNumber(mode) })
    .filter(({ key }) => !(hasStatusline && key[0] === "statusLine" && key[1] !== "command"))
    .filter(({ key }) => !superseded.some((each) => sameJson(each, key)));
}

/** By path inside the agent's folder, the kit's file for it. */
export function nativeFiles(profile: Profile, id: string, { disk, home }: ScopeContext): Map<string, string> {
  const tree = new SourceTree(disk, "/", true);
  return new Map((nativeOf(profile, id).files ?? []).flatMap((named) => {
    const folder = absolutePath(named, home, profile.kit);
    requirePresent(disk, folder, profile.kit);
    if (tree.typeOf(folder) === "folder") return tree.walk(folder).map((name) => [name, `${folder}/${name}`] as const);
    const remedy = `Bring it back, or take it out of \`${id}.files\`. Git keeps no empty folder.`;
    throw new KitbagError(Exit.usage, "is named in a profile, and is not a folder", { path: folder, remedy });
  }));
}

/** It decides where rules go, which would otherwise move at the second run. What cannot be read is reported elsewhere. */
export function comingNatives(context: InstallContext): Coming {
  const [files, settings] = [new Map<string, string>(), new Map<string, JsonObject>()];
  for (const { agent, folder, profile } of context.root === undefined || context.isTeams ? context.agentInstalls : []) {
    if (!profile) continue;
    orElse(() => {
      const [layers, place] = [
        settingsLayers({ profile, folder }, agent.id, context),
        loadingOf({ agent }, context).settings,
      ];
      if (place && layers.length > 0) {
        settings.set(settingsFile(place, { agent, folder }, context), mergedSettings(layers));
      }
      for (const [name, origin] of context.isTeams ? [] : nativeFiles(profile, agent.id, context)) {
        files.set(context.disk.real(`${folder}/${name}`), origin);
      }
      for (const { path, origin } of instructionArtifacts({ profile, folder }, agent, context)) {
        if (!context.disk.typeOf(path)) files.set(context.disk.real(path), pathsOf(origin)[0] ?? "");
      }
    });
  }
  return { files, settings };
}

function fileArtifacts({ profile, folder }: Install, agent: Agent, context: InstallContext): Artifact[] {
  if (context.root !== undefined) return [];
  const [tree, placeholders] = [new SourceTree(context.disk, "/", true), placeholdersOf(profile, folder, context)];
  return [...nativeFiles(profile, agent.id, context)].flatMap(([name, origin]): Artifact[] => {
    const path = `${folder}/${name}`;
    const format = sharedFormatOf(path, { agent, folder }, context);
    if (format) {
      const selfSaved = isFurtherSettings(path, { agent, folder }) ? agent.user.settings?.selfSaved : undefined;
      return settingEntries([readKitSettings(origin, placeholders, context.disk)], path, { format, selfSaved })
        .filter(({ key }) => !stateKeyOf(agent, key));
    }
    const { bytes, executable } = tree.file(origin);
    // Exact, so that no umask makes a file more open than it was on the machine that it came from.
    const mode = modeNumber(nativeOf(profile, agent.id).modes?.[name] ?? (executable ? "755" : "644"));
    return [{
      kind: "file",
      path,
      content: filledBytes(bytes, placeholders, origin),
      mode,
      folderModes: folderModes(path, (above) => nativeOf(profile, agent.id).modes?.[relative(folder, above) || "."]),
      label: `file ${name}`,
      subject: { kind: "file", name },
      origin: { via: "copy", path: origin, declared: declaredAt(profile, agent.id, "files") },
      within: name.includes("/") ? `${folder}/${name.split("/")[0]}` : folder,
    }];
  });
}

function instructionArtifacts(
  { profile, folder }: Pick<Install, "profile" | "folder">,
  agent: Agent,
  context: InstallContext,
): Artifact[] {
  const named = nativeOf(profile, agent.id).instructions;
  const path = instructionFile({ agent, folder }, context);
  if (named === undefined || path === undefined || context.root !== undefined) return [];
  const origin = absolutePath(named, context.home, profile.kit);
  requirePresent(context.disk, origin, profile.kit);
  const written = context.disk.text(origin, Exit.usage);
  if (written === undefined) {
    const remedy = `Bring it back, or take \`${agent.id}.instructions\` out of the profile.`;
    throw new KitbagError(Exit.usage, "is named in a profile, and does not exist", { path: origin, remedy });
  }
  const text = filled(written, placeholdersOf(profile, folder, context), origin);
  // A marker line in it would open a block that is not ours.
  const document = blockNamesIn(text).length === 0
    ? text
    : linesOf(text).map((line) => isMarkerLine(line) ? ` ${line}` : line).join("");
  return text.trim() === "" ? [] : [{
    kind: "document",
    path,
    text: document,
    label: "instructions",
    subject: { kind: "instructions", name: basename(path) },
    origin: { via: "copy", path: origin, declared: declaredAt(profile, agent.id, "instructions") },
  }];
}

function linkArtifacts({ installs }: InstalledScope, context: ScopeContext): Artifact[] {
  return installs.filter(() => context.root === undefined).flatMap(({ installer, profile, folder, slot }) =>
    Object.entries(nativeOf(profile, installer).links ?? {}).map(([name, target]): Artifact => ({
      kind: "link",
      path: absolutePath(name, context.home, folder),
      target: filled(target, placeholdersOf(profile, folder, context), profile.path),
      label: `link ${name}`,
      subject: { kind: "link", name },
      origin: { via: "entry", path: profile.path ?? "", declared: declaredAt(profile, installer, "links") },
      owners: [slot],
      grants: true,
    }))
  );
}

/** What a profile has for an agent in the agent's own forms: `ID.instructions`, `settings`, `files` and `links`. */
export const native: Installer = {
  id: "native settings and files",
  implicit: true,
  groundwork: linkArtifacts,
  artifacts: (_installs, context) => [
    ...linkArtifacts(context, context),
    ...context.installs.flatMap((install) => {
      const agent = context.agents.find(({ id }) => id === install.installer);
      const made = agent && orElse(
        () => [instructionArtifacts, settingArtifacts, fileArtifacts].flatMap((make) => make(install, agent, context)),
        (error) => context.freeze(install.slot, error),
      );
      return (made ?? []).map((each): Artifact => ({
        ...each,
        owners: [install.slot],
        grants: each.kind === "document" ? undefined : true,
      }));
    }),
  ],
};
