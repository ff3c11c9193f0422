import { stateKeyOf } from "../../src/agents/machine_state.ts";
import { serverName } from "../../src/agents/mcp_shapes.ts";
import { KitbagError, orElse } from "../../src/base/errors.ts";
import { hash } from "../../src/base/hash.ts";
import { canonicalJson } from "../../src/base/json.ts";
import { relative } from "../../src/base/path.ts";
import { byText } from "../../src/base/paths.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { MADE } from "../../src/core/origin.ts";
import { loadProfile, manifestFiles } from "../../src/kit/kit.ts";
import { DEFAULT_PROFILE } from "../../src/kit/names.ts";
import { filledJson } from "../../src/kit/placeholders.ts";
import { holds } from "../../src/sources/when.ts";
import { mcpArtifacts } from "../content/mcp.ts";
import { declaredAt, factsOf, type InstallContext, type WantedServer } from "../installer.ts";
import { readKitSettings, settingEntries } from "../native/settings.ts";
import { isOpen, ownersAt, type TrackedHome, trackedHomes, valuesAt } from "./homes.ts";
import { mirrorArtifacts } from "./mirrors.ts";
import { mirrorsOf, type PersonalServers, type PersonalSettings, personalSettingsOf, serversOf } from "./places.ts";

/** It goes when `git clean` or a new checkout takes the personal files, so their absence is then nobody's deletion. */
const WITNESS = ".kitbag/personal";

/** Whether a key of the personal settings records trust or other state, which never travels. */
export function staysInClone({ agent }: Pick<TrackedHome, "agent">, key: readonly string[]): boolean {
  return agent.personal?.localKeys?.includes(key[0] ?? "") || stateKeyOf(agent, key) !== undefined;
}

function settingArtifacts(home: TrackedHome, place: PersonalSettings, context: InstallContext): Artifact[] {
  if (!context.disk.typeOf(place.inKit)) return [];
  const layer = readKitSettings(place.inKit, valuesAt(home, place.at, context), context.disk);
  return settingEntries([layer], place.live, place).filter(({ key }) => !staysInClone(home, key));
}

function wantedServers(home: TrackedHome, name: string, at: string, context: InstallContext): WantedServer[] {
  const { agent, project: { folder } } = home;
  if (!manifestFiles(context.disk, folder).has(name)) return [];
  const manifest = loadProfile(context.disk, context, folder, name, { agentIds: context.agents.map(({ id }) => id) });
  return Object.entries(manifest.mcp ?? {})
    .filter(([, { agents, when }]) =>
      (agents?.includes(agent.id) ?? true) && holds(when, factsOf(home.profile, context))
    )
    .map(([key, server]) => ({
      name: serverName(server.name ?? key, agent),
      server: filledJson(server, valuesAt(home, at, context), manifest.path),
      origin: { via: "server", path: manifest.path ?? "", declared: declaredAt(manifest, "mcp", key), agent: agent.id },
      owners: [],
    }));
}

function serverArtifacts(home: TrackedHome, place: PersonalServers, context: InstallContext): Artifact[] {
  return mcpArtifacts(home, wantedServers(home, place.profile, place.at, context), context, place);
}

/** One yes to a permission or a script holds for every clone and work tree of that repository, and for no other. */
function withSharedGrants(artifact: Artifact, { project }: TrackedHome): Artifact {
  const granted = artifact.kind === "entry" ? [artifact.subject?.name, artifact.value] : artifact.grants;
  return granted ? { ...artifact, grants: hash(canonicalJson([project.key, granted])), sharesGrants: true } : artifact;
}

function patternOf(name: string): string {
  return `/${name.replace(/[\\*?[\] ]/g, "\\$&").replace(/\p{Cc}/gu, "?")}`;
}

/** Says so where the kit has settings for a file that the team has committed. */
function nameClosedSettings(home: TrackedHome, context: InstallContext): void {
  const { agent: { id, name, personal }, project, root, workTrees } = home;
  if (!personal || workTrees.length === 0 || personalSettingsOf(home, context).length > 0) return;
  const { file, format } = personal.settings;
  const hasServers = !personal.serversBelow && wantedServers(home, DEFAULT_PROFILE, root, context).length > 0;
  if (!hasServers && !context.disk.typeOf(`${project.folder}/native/${id}.${format}`)) return;
  const message = `is the team's, so ${name} does not get your own settings and servers for this repository`;
  context.notices.push({ level: "warning", path: `${workTrees[0]}/${file}`, message });
}

/** Returns a home's artifacts, and the patterns that hide them from git. */
function artifactsOf(home: TrackedHome, context: InstallContext): { artifacts: Artifact[]; patterns: string[] } {
  const { disk } = context;
  nameClosedSettings(home, context);
  const placed = [
    ...mirrorsOf(home, context).map((place) => (
      { place, made: mirrorArtifacts(place, valuesAt(home, place.at, context), context) }
    )),
    ...personalSettingsOf(home, context).map((place) => ({ place, made: settingArtifacts(home, place, context) })),
    ...serversOf(home, context).map((place) => ({ place, made: serverArtifacts(home, place, context) })),
  ];
  const patterns: string[] = [];
  const artifacts = placed.flatMap(({ place: { at, isInWorkTree }, made }) => {
    const owned = made.map((artifact) => ({ ...withSharedGrants(artifact, home), owners: ownersAt(home, at) }));
    if (!isInWorkTree) return owned;
    const open = owned.filter(({ path }) => isOpen(disk, at, path));
    const scripts = owned.filter(({ origin }) => origin.via === "made");
    const witness = `${at}/${WITNESS}`;
    if (open.length === 0 || !isOpen(disk, at, witness)) return [];
    patterns.push("/.kitbag/", ...open.map(({ path }) => patternOf(relative(at, disk.ownPath(path)))));
    const content = "kitbag keeps your personal files in this work tree. See `kitbag track --help`.\n";
    return [
      ...scripts,
      ...open.map((artifact) => ({ ...artifact, wasReset: artifact.wasReset || !disk.typeOf(witness) })),
      { kind: "file", path: witness, content, origin: MADE, owners: ownersAt(home, at) } as const,
    ];
  });
  return { artifacts, patterns };
}

export function trackedArtifacts(context: InstallContext): Artifact[] {
  return [...Map.groupBy(trackedHomes(context, context), ({ root }) => root)].flatMap(([root, homes]) => {
    const freeze = (home: TrackedHome, error: KitbagError): undefined => {
      for (const at of [root, home.folder, ...home.workTrees]) context.freeze(ownersAt(home, at)[0], error);
    };
    const made = homes.flatMap((home) =>
      orElse(() => artifactsOf(home, context), (error) => freeze(home, error)) ?? []
    );
    const patterns = [...new Set(made.flatMap(({ patterns }) => patterns))].sort(byText);
    const exclude: Artifact = {
      kind: "block",
      path: `${homes[0]?.clone?.gitFolder}/info/exclude`,
      name: "personal",
      comment: { open: "#" },
      text: patterns.join("\n"),
      label: "hides your personal files from git",
      subject: { kind: "file", name: "exclude" },
      origin: MADE,
      owners: homes.flatMap((home) => ownersAt(home, root)),
    };
    return [...made.flatMap(({ artifacts }) => artifacts), ...patterns.length > 0 ? [exclude] : []];
  });
}
