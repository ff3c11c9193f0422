import { DEFINITION_KINDS, type Kind, KINDS } from "../../sources/kinds.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { absolutePath } from "../../base/paths.ts";
import type { Config } from "../../state/config.ts";
import type { Agent, Loading, Setting } from "../agent.ts";
import { defaultFolder } from "../registry.ts";

/** An agent in one folder. Each Claude profile is one. */
export interface AgentHome {
  agent: Agent;
  folder: string;
}

/** What a run knows while it looks at one scope. */
export interface ScopeContext extends Context {
  disk: Disk;
  config: Config;
  /** Every declared agent, installed or not. */
  agents: readonly Agent[];
  /** The project's root, or nothing at user scope. */
  root: string | undefined;
  /** The project follows its own kit, so what is planned for it must rest on nothing of this machine. */
  isTeams?: boolean;
}

/** Of the files that an agent may keep a setting in, the first that exists, else the first. */
export function settingsFile(
  { file, defaultFile }: Pick<Setting, "file" | "defaultFile">,
  agentHome: AgentHome,
  context: ScopeContext,
): string {
  const isAtDefault = agentHome.folder === defaultFolder(agentHome.agent, context);
  const isSetToDefault = agentHome.agent.home.variables?.some(({ name }) => context.env[name] === agentHome.folder);
  // A variable moves the file even where it names the usual folder. What is on the disk counts first, so that a run
  // without that variable finds the same file.
  const isMoved = isSetToDefault && defaultFile &&
    !context.disk.typeOf(placePath([defaultFile].flat()[0] ?? "", agentHome, context));
  const declared = isAtDefault && defaultFile && !isMoved ? [defaultFile, file] : [file];
  const paths = declared.flat().map((each) => placePath(each, agentHome, context));
  return paths.find((path) => context.disk.typeOf(path)) ?? paths[0] ?? "";
}

/** A file of the user's settings that the agent passes over, since another comes before it. */
export function hiddenSettings(
  agentHome: AgentHome,
  context: ScopeContext,
): { path: string; reason: string; remedy: string } | undefined {
  const { name, quirks } = agentHome.agent;
  const files = quirks?.readsOneSettingsFile ? [loadingOf(agentHome, context).settings?.file ?? []].flat() : [];
  const [read, path] = files.map((file) => placePath(file, agentHome, context)).filter((each) =>
    context.disk.typeOf(each)
  );
  return path === undefined ? undefined : {
    path,
    reason: `${name} does not read it while ${read} is there`,
    remedy: "Move what is yours in that file into this one, delete it, and run `kitbag sync`.",
  };
}

export function loadingOf(agentHome: Pick<AgentHome, "agent">, { root }: ScopeContext): Loading {
  return root === undefined ? agentHome.agent.user : agentHome.agent.project;
}

/** A path of an agent's declaration, made absolute. */
export function placePath(
  declared: string,
  agentHome: Pick<AgentHome, "folder">,
  { home, root }: ScopeContext,
): string {
  return absolutePath(declared.replace("{home}", () => agentHome.folder), home, root ?? home);
}

/** The folders that an agent reads skills from. The first is the one that we write. */
export function skillFolders(
  agentHome: AgentHome,
  context: ScopeContext,
): string[] {
  const { skills, skillsWhenMoved } = loadingOf(agentHome, context);
  const isMoved = skillsWhenMoved !== undefined && agentHome.folder !== defaultFolder(agentHome.agent, context);
  return (isMoved ? skillsWhenMoved : skills).map((declared) => placePath(declared, agentHome, context));
}

export interface ContentFolder {
  kind: Exclude<Kind, "memory" | "prompt">;
  folder: string;
  /** The ending of the files that the agent reads there. */
  suffix?: string;
}

/** The folders that hold an agent's items in a kit's own form. */
export function contentFolders(agentHome: AgentHome, context: ScopeContext): ContentFolder[] {
  const loading = loadingOf(agentHome, context);
  const pathOf = (declared: string): string => placePath(declared, agentHome, context);
  return [
    // A folder that is read only where the settings list it holds files that those settings name.
    ...loading.rules.flatMap(({ folder, listedIn, suffix }): ContentFolder[] =>
      folder && !listedIn ? [{ kind: "rule", folder: pathOf(folder), suffix }] : []
    ),
    ...skillFolders(agentHome, context).map((folder): ContentFolder => ({ kind: "skill", folder })),
    ...DEFINITION_KINDS.flatMap((kind): ContentFolder[] => {
      const place = loading[KINDS[kind].place];
      return place?.format === "claude" ? [{ kind, folder: pathOf(place.folder), suffix: place.suffix }] : [];
    }),
  ];
}

/** The file in the agent's own folder that holds a person's instructions, such as `CLAUDE.md`. */
export function instructionFile(agentHome: AgentHome, context: ScopeContext): string | undefined {
  const declared = agentHome.agent.user.rules.find(({ file }) => file?.startsWith("{home}/"))?.file;
  return declared && placePath(declared, agentHome, context);
}
