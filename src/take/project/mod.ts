// `import -p`: lists a repository's own files in its kit, where they lie, and gives them to further agents.
import type { Agent } from "../../agents/agent.ts";
import { isPresent, type OwnFile, ownFileAt, serverOf } from "../../agents/repository/own_file.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { readGit } from "../../base/git.ts";
import { type JsonObject, sameJson } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { absolutePath, byText, isWithin, projectKit } from "../../base/paths.ts";
import { byteLength } from "../../base/text.ts";
import { agentIds } from "../../edit/add/mod.ts";
import { union } from "../../edit/add/selection.ts";
import { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { itemsIn } from "../../edit/kit/own_kit.ts";
import { startProjectKit } from "../../edit/kit/project_kit.ts";
import { followProject, hasProjectKit } from "../../edit/project.ts";
import { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { withOwnList } from "../../formats/own_keys.ts";
import { type Doubt, refusalOf } from "../../gate/doubt.ts";
import { type Consent, Gate } from "../../gate/mod.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { mainFileOf } from "../../sources/skill.ts";
import { findHidden } from "../../sources/vet.ts";
import { recordNotSecrets } from "../answers.ts";
import { IN_PLACE_RELEASE, KitWriter } from "../kit_writer.ts";
import { Audience } from "./audience.ts";
import { takeEditedLinks } from "./edited_links.ts";
import { sharedPaths } from "./find.ts";
import { removeRivalOutput } from "./rival_output.ts";
import { type Moved, Rivals } from "./rivals.ts";

/** Past this many lines, a folder that no further agent gets is listed as one. */
const MOST_LISTED = 150;

export interface Listing extends Edit {
  audience: Audience;
  /** What this run gives to whom. */
  gains: { agent: Agent; file: Pick<OwnFile, "kind" | "name"> }[];
  doubts: Doubt[];
}

/** Returns the gate's doubts about a copy of a file. What is committed already is no news to the team. */
function doubtsAboutCopy(gate: Gate, { disk, context: { env } }: MachineDraft, root: string, path: string): Doubt[] {
  const file = { path, bytes: disk.bytes(path) ?? new Uint8Array() };
  if (gate.doubtsAboutFile(file).length === 0) return [];
  const before = readGit(disk, ["cat-file", "blob", `HEAD:./${relative(root, disk.real(path))}`], { env, cwd: root });
  return gate.doubtsAboutFile({ ...file, before });
}

/** Returns the doubts about giving a file to a further agent. A skill is linked, and all else is copied. */
function doubtsAboutGiving(gate: Gate, machine: MachineDraft, { context }: Audience, file: OwnFile): Doubt[] {
  if (file.kind === "skill") return [];
  return file.kind === "server"
    ? gate.doubtsAboutSetting(file.path, { key: [file.name], value: { ...serverOf(file, context) } })
    : doubtsAboutCopy(gate, machine, context.root, file.path);
}

function withFoldersAsOne(listed: Audience["listed"]): Audience["listed"] {
  const entries = Object.entries(listed).sort(([a], [b]) => byText(a, b));
  const folderOf = ([key, agents]: [string, string[]]): string =>
    entries.length > MOST_LISTED && agents.length === 0 && key.includes("/")
      ? key.replace(/(?<=^(?:\.[^/]+\/)?[^./][^/]*\/).*/s, "")
      : key;
  return Object.fromEntries(entries.map((entry) => [folderOf(entry), entry[1]]));
}

/** Writes the list and the team's agents to the manifest. */
function record(machine: MachineDraft, audience: Audience, joining: readonly Agent[]): void {
  const editor = new ManifestEditor(machine, audience.context.root, DEFAULT_PROFILE, projectKit(audience.context.root));
  const ids = joining.filter((agent) => !audience.team.includes(agent)).map(({ id }) => id);
  audience.team.push(...joining.filter(({ id }) => ids.includes(id)));
  if (ids.length > 0) editor.set("installers", [...[editor.get("installers") ?? []].flat(), ...ids]);
  const listed = withFoldersAsOne(audience.listed);
  if (sameJson(listed, editor.get("inPlace") ?? {})) return;
  editor.needs(IN_PLACE_RELEASE);
  editor.set("inPlace", Object.keys(listed).length > 0 ? listed : undefined);
}

/** Returns the agents that have a file in their own form. A folder that many agents read speaks for the first of them. */
function agentsWithFiles(machine: MachineDraft, { files, context: { root, disk } }: Audience): string[] {
  const hasOwn = ({ id, project: { settings, skills, rules } }: Agent): boolean =>
    [settings?.file ?? [], skills, rules.flatMap(({ file, personal }) => personal ? [] : file ?? [])].flat()
      .some((place) => place.toLowerCase().includes(id) && disk.typeOf(`${root}/${place}`));
  return [...files.map(({ agent }) => agent.id), ...machine.agents.filter(hasOwn).map(({ id }) => id)];
}

function moveRivals(machine: MachineDraft, before: Audience, gate: Gate): Rivals {
  const { context, context: { root } } = before;
  const [paths, writer] = [sharedPaths(context), new KitWriter(machine, gate.kit)];
  const admits = (path: string): boolean => gate.admits(doubtsAboutCopy(gate, machine, root, path));
  const rivals = new Rivals(writer, root, paths, gate, admits).move();
  if (rivals.moved.length === 0) return rivals;
  // ruler has git ignore its output.
  const ignored = machine.agents.flatMap(({ project }) => project.rules.flatMap(({ file }) => file ?? []))
    .filter((name) => !paths.includes(name)).flatMap((name) => ownFileAt(name, context) ?? [])
    .filter((file) => isPresent(file, context));
  removeRivalOutput(writer, rivals.moved, [...before.files, ...ignored], paths, context);
  machine.settle();
  return rivals;
}

/** Returns the settings by which an agent that reads only so much of its file reads all that the rivals gave it. */
function roomForRules({ agents }: MachineDraft, team: readonly string[], moved: readonly Moved[]): JsonObject {
  return Object.fromEntries(
    agents.filter(({ id }) => team.includes(id)).flatMap(({ id, project: { rules: [place], settings } }) => {
      const [key] = [place?.limitFrom ?? []].flat().find(({ file }) => file === settings?.file)?.key ?? [];
      const rules = moved.filter(({ kind, agents }) => kind === "rule" && (agents?.includes(id) ?? true));
      const needed = rules.reduce((sum, { text }) => sum + byteLength(text) + 200, 0);
      const limit = place?.limit ?? Infinity;
      return key && needed > limit * 0.75 ? [[id, { settings: { [key]: Math.ceil(needed / limit + 1) * limit } }]] : [];
    }),
  );
}

/** Starts the kit of a project that has none. Returns what is to be said of that. */
function start(
  machine: MachineDraft,
  root: string,
  typed: readonly string[],
  gate: Gate,
  movesRivals: boolean,
): Notice[] {
  const before = new Audience(machine, root);
  const { moved = [], servers = {}, notices = [] } = movesRivals ? moveRivals(machine, before, gate) : {};
  if (movesRivals && before.files.length + moved.length + agentsWithFiles(machine, before).length === 0) {
    const remedy = "`kitbag init -p` starts an empty kit.";
    throw new KitbagError(Exit.refused, "this project has no rules, skills, servers or settings to import", { remedy });
  }
  const found = movesRivals ? [...agentsWithFiles(machine, before), ...moved.flatMap(({ agents = [] }) => agents)] : [];
  const allowHidden = moved.some(({ text }) => findHidden(text)) || undefined;
  const keys = {
    sources: [{ from: ".", rule: true, allowHidden }],
    mcp: Object.keys(servers).length > 0 ? servers : undefined,
  };
  const team = [...new Set([...found, ...typed])].sort();
  startProjectKit(machine, team, JSON.parse(JSON.stringify({ ...keys, ...roomForRules(machine, team, moved) })));
  return notices;
}

/** Gives an agent the kit's own items and servers that are for others. A rule for one agent is about that agent. */
function widenKit(machine: MachineDraft, kit: string, agent: Agent): Listing["gains"] {
  const lacks = (agents: readonly string[] | undefined): agents is string[] => agents?.includes(agent.id) === false;
  const items = itemsIn(machine, kit, { from: ".", rule: true, internal: true })
    .filter(({ kind, agents }) => lacks(agents) && (kind !== "rule" || agents.length > 1));
  for (const item of items) {
    const text = withOwnList(
      machine.disk.text(mainFileOf(item)) ?? "",
      "agents",
      union(item.agents, [agent.id])?.toSorted(),
    );
    machine.write(mainFileOf(item), text, { label: `${item.kind} ${item.name}` });
  }
  const writer = new KitWriter(machine, kit);
  const servers = Object.entries(machine.profile(kit, DEFAULT_PROFILE).mcp ?? {}).filter(([, { agents }]) =>
    lacks(agents)
  );
  for (const [name, { agents = [] }] of servers) {
    writer.set(writer.at(DEFAULT_PROFILE, "mcp", name, "agents"), [...agents, agent.id]);
  }
  writer.flush();
  const gained = [...items, ...servers.map(([name]) => ({ kind: "server", name }))];
  return gained.map((file) => ({ agent, file: file as OwnFile }));
}

export interface ListOptions {
  /** The agents that are to get all the rest. */
  agents?: readonly string[];
  consent?: Consent;
  /** It is `init -p`: the kit starts empty, and each agent gets only what it had. */
  startsEmpty?: boolean;
}

/** Lists all of the repository's own files in its kit, which is started if need be. */
export function listOwnFiles(machine: MachineDraft, { agents = [], consent, startsEmpty }: ListOptions): Listing {
  const root = machine.editedScope({ project: true });
  const gate = new Gate(machine.disk, projectKit(root), machine.config.vars, consent);
  const typed = agentIds(machine, agents);
  const isFirst = !hasProjectKit(machine);
  const notices = isFirst ? start(machine, root, typed, gate, !startsEmpty) : [];
  const found = new Audience(machine, root);
  const audience = takeEditedLinks(machine, found) ? new Audience(machine, root) : found;
  audience.followMoves();
  const widened = startsEmpty ? [] : typed.flatMap((id) => machine.agent(id) ?? []);
  const gains = widened.flatMap((agent) => widenKit(machine, gate.kit, agent));
  const give = (agent: Agent, files: readonly OwnFile[]): void => {
    for (const file of files) {
      if (!audience.lacks(agent, file) || !gate.admits(doubtsAboutGiving(gate, machine, audience, file))) continue;
      audience.give(agent, file);
      gains.push({ agent, file });
    }
  };

  // A teammate's new file goes to each agent that has all the others of its kind.
  const newcomers = isFirst ? [] : audience.newcomers();
  for (const agent of audience.team) {
    const lacking = audience.files.filter((file) =>
      audience.isListed(file) && !(file.place?.file && file.scope === "") && audience.lacks(agent, file)
    );
    give(agent, newcomers.filter(({ kind }) => !lacking.some((file) => file.kind === kind)));
  }
  for (const agent of widened) give(agent, audience.files);
  for (const file of audience.files) if (!audience.isListed(file)) audience.listed[file.key] = [];
  for (const key of Object.keys(audience.listed)) {
    if (!audience.files.some((file) => file.key === key || (key.endsWith("/") && file.key.startsWith(key)))) {
      delete audience.listed[key];
    }
  }
  record(machine, audience, widened);
  recordNotSecrets(machine, gate.kit, gate.settled.flatMap(({ texts = [] }) => texts));
  return { ...followProject(machine, false), notices, audience, gains, doubts: gate.withheld };
}

/** Copies of one thing for several agents are one. */
function requireOne(typed: string, files: readonly OwnFile[]): void {
  if (new Set(files.map(({ kind, scope }) => `${kind} ${scope}`)).size < 2) return;
  const remedy = `Give one of ${files.map(({ key }) => key).join(", ")}.`;
  throw new KitbagError(Exit.usage, `several things are called ${typed}`, { remedy });
}

/** Gives the named files of the repository to these agents, or takes them away. Returns the names that are none of them. */
export function linkOwnFiles(
  machine: MachineDraft,
  names: readonly string[],
  ids: readonly string[],
  linked: boolean,
): string[] {
  const audience = new Audience(machine, machine.projectRoot());
  const agents = agentIds(machine, ids).flatMap((id) => machine.agent(id) ?? []);
  const filesCalled = (typed: string): OwnFile[] =>
    audience.files.filter(({ key, name, path }) =>
      [key, name].includes(typed) ||
      isWithin(absolutePath(typed, machine.context.home, machine.context.cwd), path) && /[/.]/.test(typed)
    );
  const gate = new Gate(machine.disk, projectKit(audience.context.root), machine.config.vars);
  for (const typed of names.filter((each) => !/[/.]/.test(each))) requireOne(typed, filesCalled(typed));
  for (const file of names.flatMap(filesCalled)) {
    const barred = agents.find((agent) => linked && !audience.has(agent, file) && !audience.canGet(agent, file));
    if (barred) {
      const isSkill = file.kind === "skill" && barred.project.skills.length > 0;
      const message = isSkill
        ? `is for a person to start, and ${barred.name} would start it by itself`
        : `is switched off, is only loaded by hand, or has no place in ${barred.name}`;
      const remedy = isSkill ? "Give it that limit in its agents/openai.yaml too." : `Leave ${barred.id} out of -a.`;
      throw new KitbagError(Exit.refused, message, { path: file.path, remedy });
    }
    const doubts = linked ? doubtsAboutGiving(gate, machine, audience, file) : [];
    if (doubts.length > 0) throw refusalOf(doubts, `${file.name} was not copied for another agent`);
    for (const agent of agents) {
      if (linked && !audience.has(agent, file)) audience.give(agent, file);
      if (linked) continue;
      if (!audience.listed[file.key]?.includes(agent.id) && audience.gets(agent, file)) {
        const remedy = "Move it out of the places that this agent reads.";
        throw new KitbagError(Exit.usage, `${agent.name} reads it by itself`, { path: file.path, remedy });
      }
      audience.listed[file.key] = audience.listed[file.key]?.filter((id) => id !== agent.id) ?? [];
    }
  }
  record(machine, audience, linked ? agents : []);
  return names.filter((typed) => filesCalled(typed).length === 0);
}
