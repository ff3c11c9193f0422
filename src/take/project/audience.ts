// Who has which of a repository's own files, and who could get it too.
import type { Agent } from "../../agents/agent.ts";
import { claude } from "../../agents/declarations/claude.ts";
import { conditionOf } from "../../agents/loading/scoping.ts";
import { documentOf, type OwnFile, type ProjectContext, serverOf, textOf } from "../../agents/repository/own_file.ts";
import { reachOf } from "../../agents/repository/reach.ts";
import { orElse } from "../../base/errors.ts";
import { type JsonObject, valueAt } from "../../base/json.ts";
import { projectKit } from "../../base/paths.ts";
import { listedInstallers } from "../../engine/installs.ts";
import { Machine } from "../../engine/machine.ts";
import { parseData } from "../../formats/data.ts";
import { mcpServerSchema } from "../../kit/mcp.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { isTrue, listOf } from "../../sources/document.ts";
import { isDefinition, KINDS } from "../../sources/kinds.ts";
import { findOwnFiles } from "./find.ts";

/** With this share of its lines in another rule, a rule is a copy of that one. */
const COPY_SHARE = 0.8;

export function linesIn(text: string): string[] {
  return text.split("\n").map((line) => line.trim()).filter(Boolean);
}

export function shareIn(lines: readonly string[], known: ReadonlySet<string>): number {
  return lines.filter((line) => known.has(line)).length / Math.max(lines.length, 1);
}

/** Whether a server's entry says so, in any agent's words. */
export function isSwitchedOff({ disabled, enabled }: JsonObject = {}): boolean {
  return disabled === true || enabled === false;
}

export class Audience {
  readonly context: ProjectContext;
  readonly files: OwnFile[];
  /** As the manifest has it, with what this run adds. */
  readonly listed: Record<string, string[]>;
  readonly team: Agent[];
  readonly #lines = new Map<OwnFile, Set<string>>();
  readonly #reads = new Map<string, boolean>();

  constructor(machine: Machine, root: string) {
    this.context = { ...machine.contextAt(root), root };
    this.files = findOwnFiles(machine, this.context);
    const kit = projectKit(root);
    const profile = machine.disk.typeOf(`${kit}/profiles`) ? machine.profile(kit, DEFAULT_PROFILE) : undefined;
    this.listed = structuredClone(profile?.inPlace ?? {});
    this.team = (profile ? listedInstallers(machine, profile) : []).flatMap((id) => machine.agent(id) ?? []);
  }

  /** A key that ends in a slash lists all of a folder. */
  isListed({ key }: OwnFile): boolean {
    return Object.hasOwn(this.listed, key) ||
      Object.keys(this.listed).some((each) => each.endsWith("/") && key.startsWith(each));
  }

  /** Whether the agent has this very file. */
  gets(agent: Agent, file: OwnFile): boolean {
    return this.listed[file.key]?.includes(agent.id) ||
      this.#reads.getOrInsertComputed(`${agent.id} ${file.key}`, () => reachOf(agent, file, this.context) === "always");
  }

  #linesOf(file: OwnFile): Set<string> {
    return this.#lines.getOrInsertComputed(file, () => new Set(linesIn(documentOf(file, this.context)?.body ?? "")));
  }

  #isCopyOf(file: OwnFile, other: OwnFile): boolean {
    if (file.kind !== other.kind) return false;
    if (file.kind !== "rule") return file.name === other.name && file.scope === other.scope;
    return file.scope.startsWith(other.scope) && shareIn([...this.#linesOf(file)], this.#linesOf(other)) >= COPY_SHARE;
  }

  /** Whether the agent has this file, or a copy of it in another place. */
  has(agent: Agent, file: OwnFile): boolean {
    return this.gets(agent, file) || this.files.some((other) => this.#isCopyOf(file, other) && this.gets(agent, other));
  }

  /** Whether the agent has a place for it, and would use it only as its author meant. */
  canGet({ project, quirks }: Agent, file: OwnFile): boolean {
    const { context } = this;
    const { kind, path, place } = file;
    if (kind === "server") {
      const server = serverOf(file, context);
      return project.mcp !== undefined && mcpServerSchema.safeParse(server?.declared).success &&
        !isSwitchedOff(server?.extra) && !this.#disabledServers().includes(file.name);
    }
    const data = path.endsWith(".toml") ? undefined : documentOf(file, context)?.data;
    if (!data) return false;
    if (isDefinition(kind)) return project[KINDS[kind].place] !== undefined;
    if (kind === "rule") {
      const isManual = conditionOf(place?.scoping, textOf(file, context)) === "when it is asked for" &&
        !data.description;
      return project.rules.length > 0 && !isManual;
    }
    const wouldRunUnasked = isTrue(data["disable-model-invocation"]) && !quirks?.hidesManualSkills &&
      !orElse(() => context.disk.typeOf(`${path}/agents/openai.yaml`));
    return project.skills.length > 0 && !wouldRunUnasked;
  }

  /** Claude switches a server of `.mcp.json` off in its settings. */
  #disabledServers(): string[] {
    const { disk, root } = this.context;
    const settings = orElse(() => parseData(disk.text(`${root}/.claude/settings.json`) ?? "", "jsonc"));
    return listOf(claude.quirks?.refusedServers && valueAt(settings, claude.quirks.refusedServers));
  }

  /** A file whose package was renamed goes on to the agents that it had. */
  followMoves(): void {
    const gone = Object.keys(this.listed).filter((key) => !this.files.some((file) => file.key === key));
    for (const file of this.newcomers().filter(({ scope }) => scope !== "")) {
      const former = gone.find((key) => key.endsWith(`/${file.key.slice(file.scope.length)}`));
      if (former) this.listed[file.key] = this.listed[former] ?? [];
    }
  }

  lacks(agent: Agent, file: OwnFile): boolean {
    return !this.has(agent, file) && this.canGet(agent, file);
  }

  give(agent: Agent, { key }: OwnFile): void {
    this.listed[key] = [...new Set([...this.listed[key] ?? [], agent.id])].sort();
  }

  /** Returns the files that the manifest does not list. A root's instruction file is one agent's by its nature. */
  newcomers(): OwnFile[] {
    return this.files.filter((file) => !this.isListed(file) && !(file.place?.file && file.scope === ""));
  }
}
