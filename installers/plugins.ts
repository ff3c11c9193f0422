// Whole plugins. Each is laid where its agent's plugin system finds it, so no client is run and none fetches anything.
import { loadingOf, placePath, type ScopeContext, settingsFile } from "../src/agents/loading/places.ts";
import { AgentView } from "../src/agents/loading/view.ts";
import { OWN_MARKET, SUPERSEDED, switchKey } from "../src/agents/plugins.ts";
import { Exit, KitbagError } from "../src/base/errors.ts";
import type { Json } from "../src/base/json.ts";
import { encode } from "../src/base/text.ts";
import type { Artifact, EntryArtifact, FolderFile } from "../src/core/artifact.ts";
import { MADE } from "../src/core/origin.ts";
import { EXTENSION_MANIFEST, MANIFEST_FILES, MARKETPLACE_FILES } from "../src/sources/plugin_parts.ts";
import type { WholePlugin } from "../src/sources/whole.ts";
import type { AgentInstall, InstallContext, Installer, SourceItems } from "./installer.ts";
import { sourceOwner } from "./owners.ts";

type Wanted = WholePlugin & { source: SourceItems };

function jsonText(value: Json): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function wantedBy({ sources }: AgentInstall): Wanted[] {
  return sources.flatMap((source) => (source.plugins ?? []).map((plugin) => ({ ...plugin, source })));
}

function canTake({ agent: { plugins } }: AgentInstall, { files }: Wanted): boolean {
  return plugins !== undefined && (plugins.form !== "extension" || files.has(EXTENSION_MANIFEST));
}

/** Returns the keys that switch on, under their own marketplaces, the plugins that an install gets from kitbag. */
export function supersededKeys(install: AgentInstall): string[][] {
  return wantedBy(install).flatMap(({ name, market }) => {
    const key = market && market !== OWN_MARKET ? switchKey(install.agent, `${name}@${market}`) : undefined;
    return key ? [key] : [];
  });
}

/** A plugin may have a manifest for the other agent alone, or only its entry in a marketplace. */
function withManifest({ name, files }: Wanted): Map<string, FolderFile> {
  const [claudes] = MANIFEST_FILES;
  return files.has(claudes) ? files : new Map(files).set(claudes, { bytes: encode(jsonText({ name })) });
}

function settingArtifacts(
  install: AgentInstall,
  wanted: readonly Wanted[],
  folder: string,
  context: ScopeContext,
): Artifact[] {
  const { agent, owner } = install;
  const place = loadingOf(install, context).settings;
  if (!place) return [];
  const entry = (key: readonly string[], value: Json, label: string, sources = wanted): EntryArtifact => ({
    kind: "entry",
    path: settingsFile(place, install, context),
    format: place.format,
    key,
    value,
    label,
    origin: MADE,
    owners: [owner, ...sources.map(({ source }) => sourceOwner(owner, source.id))],
    grants: true,
  });
  const view = new AgentView(install, context, "strict");
  const superseded = supersededKeys(install).filter((key) => view.option(key).value !== undefined);
  const source = { source: "directory", path: folder };
  return [
    ...agent.plugins?.form === "marketplace"
      ? [entry(["extraKnownMarketplaces", OWN_MARKET], { source }, "marketplace")]
      : [],
    // The agent's own switch for a plugin holds for that machine.
    ...wanted.flatMap((plugin) => {
      const key = switchKey(agent, `${plugin.name}@${OWN_MARKET}`);
      return key ? { ...entry(key, true, `plugin ${plugin.name}`, [plugin]), ifAbsent: true } : [];
    }),
    ...superseded.map((key) => (
      {
        ...entry(key, false, `${key[1]}, switched off`),
        subject: { kind: SUPERSEDED, name: key[1] ?? "" },
        ifAbsent: true,
      }
    )),
  ];
}

function pluginArtifacts(install: AgentInstall, context: InstallContext): Artifact[] {
  const { agent, owner } = install;
  const { true: wanted = [], false: others = [] } = Object.groupBy(
    wantedBy(install),
    (each) => `${canTake(install, each)}`,
  );
  for (const { name, source } of others) {
    const message =
      `${agent.name} does not get ${name}, which is no plugin in its form. Without \`whole\` it gets the parts.`;
    context.sourceNotices.push({ source: source.id, notice: { level: "warning", message } });
  }
  if (!agent.plugins || wanted.length === 0) return [];
  const twice = wanted.find(({ name }, index) => wanted.findIndex((each) => each.name === name) !== index);
  if (twice) {
    throw new KitbagError(Exit.conflict, `two sources have a plugin ${twice.name}`, { remedy: "Keep one of them." });
  }

  const { form } = agent.plugins;
  const folder = placePath(agent.plugins.folder, install, context);
  const copies = wanted.map((plugin): Artifact => ({
    kind: "folder",
    path: `${folder}/${plugin.name}${form === "cache" ? "/local" : ""}`,
    files: form === "extension" ? plugin.files : withManifest(plugin),
    label: `plugin ${plugin.name}`,
    subject: { kind: "plugin", name: plugin.name },
    origin: { via: "fetched", path: plugin.source.show(plugin.root) },
    owners: [owner, sourceOwner(owner, plugin.source.id)],
    grants: true,
    // Its agent may clear the folder, and a plugin is removed by its source.
    wasReset: true,
  }));
  const plugins = wanted.map(({ name, listing }) => ({ ...listing, name, source: `./${name}` }));
  const marketplace: Artifact = {
    kind: "file",
    path: `${folder}/${MARKETPLACE_FILES[0]}`,
    content: jsonText({ name: OWN_MARKET, owner: { name: OWN_MARKET }, plugins }),
    label: "marketplace",
    origin: MADE,
    owners: copies.flatMap(({ owners = [] }) => owners),
    grants: true,
  };
  return [
    ...copies,
    ...form === "marketplace" ? [marketplace] : [],
    ...settingArtifacts(install, wanted, folder, context),
  ];
}

export const plugins: Installer = {
  id: "whole plugins",
  implicit: true,
  artifacts: (_installs, context) => context.agentInstalls.flatMap((install) => pluginArtifacts(install, context)),
};
