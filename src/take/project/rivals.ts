// Moves the sources of ruler and rulesync into a project's kit, each for the agents that it was for.
import { MCP_JSON } from "../../agents/declarations/shapes.ts";
import { declarationOf, membersOf } from "../../agents/mcp_shapes.ts";
import { Exit, type Notice, orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { firstFew } from "../../base/words.ts";
import { MOVED } from "../../core/artifact.ts";
import { isExecutable } from "../../core/plan/whole.ts";
import { MachineDraft } from "../../engine/machine.ts";
import { literalGlob } from "../../engine/team/own_files.ts";
import { formatOf, parseData } from "../../formats/data.ts";
import { type Document, parseDocument } from "../../formats/frontmatter.ts";
import { yamlText } from "../../formats/yaml.ts";
import { Gate } from "../../gate/mod.ts";
import { mcpServerSchema } from "../../kit/mcp.ts";
import { listOf } from "../../sources/document.ts";
import { type Kind, KINDS } from "../../sources/kinds.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { KitWriter } from "../kit_writer.ts";
import { walk } from "../walk.ts";
import { isSwitchedOff } from "./audience.ts";
import { isLink } from "./find.ts";

const AGENT_NAMES: Record<string, string> = {
  claudecode: "claude",
  codexcli: "codex",
  agentsmd: "codex",
  agentsskills: "codex",
  geminicli: "gemini",
  qwencode: "qwen",
};
/** Its groups are the folder that the source is for, the tool, and the path in the tool's folder. */
const SOURCE = /^((?:[^./][^/]*\/)*)\.(ruler|rulesync)\/(.+)$/;
const KIND_BY_FOLDER: Record<string, Kind | undefined> = {
  rules: "rule",
  skills: "skill",
  agents: "subagent",
  subagents: "subagent",
  commands: "command",
};
const SERVER_FILES = [".ruler/ruler.toml", ".ruler/mcp.json", ".rulesync/mcp.json", ".rulesync/.mcp.json"];

type RivalKind = Kind | "server";

/** One of a rival's sources, which the kit now has. */
export interface Moved {
  kind: RivalKind;
  name: string;
  /** Its path from the root. */
  from: string;
  text: string;
  /** Without a list, it is for all of the team. */
  agents?: string[];
}

/** Removes a file or a folder. What git ignores in it is one person's, and stays. */
export function removeShared(
  kit: KitWriter,
  root: string,
  name: string,
  paths: readonly string[],
  label: string,
): void {
  const { disk } = kit.machine;
  const shared = paths.filter((each) => isWithin(name, each)).map((each) => `${root}/${each}`);
  const hasOthers = walk(disk, `${root}/${name}`).some((path) => !shared.includes(path));
  for (const path of hasOthers && !isLink(disk, `${root}/${name}`) ? shared : [`${root}/${name}`]) {
    kit.remove(path, label);
  }
}

export class Rivals {
  readonly moved: Moved[] = [];
  readonly servers: Record<string, JsonObject> = {};
  readonly notices: Notice[] = [];
  readonly #unknown = new Set<string>();

  /** `paths` are those that git shares, and `admits` tells whether one of them may go into the kit. */
  constructor(
    readonly kit: KitWriter,
    readonly root: string,
    readonly paths: readonly string[],
    readonly gate: Gate,
    readonly admits: (path: string) => boolean,
  ) {}

  get #machine(): MachineDraft {
    return this.kit.machine;
  }

  #dataIn(name: string): Json | undefined {
    const text = this.paths.includes(name) ? this.#machine.disk.text(`${this.root}/${name}`) : undefined;
    return text === undefined ? undefined : orElse(() => parseData(text, formatOf(name)));
  }

  /** Returns the agents of a list of targets, or nothing for a list that takes in all. */
  #agentsOf(targets: readonly string[]): string[] | undefined {
    if (targets.length === 0 || targets.includes("*")) return undefined;
    const idOf = (name: string): string | undefined => this.#machine.agent(AGENT_NAMES[name] ?? name)?.id;
    for (const name of targets) if (!idOf(name)) this.#unknown.add(name);
    return [...new Set(targets.flatMap((name) => idOf(name) ?? []))].sort();
  }

  /** Returns the agents that a tool writes one kind for. */
  #toolAgents(tool: string, kind: RivalKind): string[] | undefined {
    const feature = kind === "server" ? "mcp" : `${kind}s`;
    const config = this.#dataIn(tool === "ruler" ? ".ruler/ruler.toml" : "rulesync.jsonc");
    const isOff = (...key: string[]): boolean => valueAt(config, [...key, "enabled"]) === false;
    const targets = valueAt(config, [tool === "ruler" ? "default_agents" : "targets"]);
    const has = (features: Json | undefined): boolean =>
      isObject(features)
        ? Boolean(features[feature] ?? features["*"])
        : !features || listOf(features).some((each) => each === feature || each === "*");
    const named = isObject(targets) ? Object.keys(targets) : listOf(targets);
    const on = named.filter((name) => {
      const features = isObject(targets) ? targets : valueAt(config, ["features"]);
      return has(isObject(features) ? features[name] ?? features : features) &&
        !isOff("agents", name) && !isOff("agents", name, feature) && !isOff(feature);
    });
    return named.length > 0 && on.length === 0 ? [] : this.#agentsOf(on);
  }

  #audience(tool: string, kind: RivalKind, targets: Json | undefined): string[] | undefined {
    const [all, own] = [this.#toolAgents(tool, kind), this.#agentsOf(listOf(targets))];
    return all && own ? own.filter((id) => all.includes(id)) : own ?? all;
  }

  /** rulesync keeps each tool's frontmatter under that tool's name. A kit has Claude's form, and Cursor's for a rule. */
  #frontmatter(kind: RivalKind, { data }: Document, scope: string): Record<string, Json | undefined> {
    if (kind !== "rule") {
      const isTools = ([key, value]: [string, Json | undefined]): boolean =>
        key === "targets" || (isObject(value) && this.#machine.agent(AGENT_NAMES[key] ?? key) !== undefined);
      return {
        ...Object.fromEntries(Object.entries(data).filter((field) => !isTools(field))),
        ...isObject(data.claudecode) && data.claudecode,
      };
    }
    const cursor = isObject(data.cursor) ? data.cursor : data;
    const globs = listOf(data.globs ?? cursor.globs).filter((glob) => !/^\*\*?(?:\/\*)?$/.test(glob));
    const paths = (globs.length > 0 || scope === "" ? globs : ["**"]).map((glob) => literalGlob(scope) + glob);
    const alwaysApply = cursor.alwaysApply === false && paths.length === 0 ? false : undefined;
    return {
      description: cursor.description ?? data.description,
      paths: paths.length > 0 ? paths : undefined,
      alwaysApply,
    };
  }

  #move(from: string): void {
    const [, scope = "", tool = "", inTool = ""] = SOURCE.exec(from) ?? [];
    const [, folder = "", inFolder = inTool] = /^(\w+)\/(.+)$/.exec(inTool) ?? [];
    const kind = KIND_BY_FOLDER[folder] ?? (tool === "ruler" ? "rule" : undefined);
    const isMain = kind === "skill" ? /^[^/.][^/]*\/SKILL\.md$/.test(inFolder) : from.endsWith(".md");
    if (!kind || !isMain) return;
    const { disk } = this.#machine;
    const files = kind === "skill" ? this.paths.filter((name) => name.startsWith(`${dirname(from)}/`)) : [from];
    const document = orElse(() => parseDocument(decodeLossily(disk.bytes(`${this.root}/${from}`)), from, Exit.refused));
    if (!document?.body.trim() || !files.every((name) => this.admits(`${this.root}/${name}`))) return;

    const stem = (KIND_BY_FOLDER[folder] ? inFolder : inTool).replace(/(?:\/SKILL)?\.md$/, "");
    // A file called AGENTS.md would be read where it lies, and one called README.md is no rule.
    const name = kind === "rule"
      ? (scope + stem).replace(/(?:agents|claude|gemini|readme)$/i, (word) => `${word.toLowerCase()}-rules`)
      : stem;
    const agents = this.#audience(tool, kind, document.data.targets);
    const data = JSON.parse(JSON.stringify({ ...this.#frontmatter(kind, document, scope), agents }));
    const text = (Object.keys(data).length > 0 ? `---\n${yamlText(data)}---\n\n` : "") + document.body.trimStart();
    const place = `${this.kit.kit}/${KINDS[kind].folder}/${name}`;
    if (!this.kit.isFree(kind === "skill" ? place : `${place}.md`)) return;
    for (const file of files) {
      const path = `${this.root}/${file}`;
      const to = kind === "skill" ? place + file.slice(dirname(from).length) : `${place}.md`;
      const executable = isExecutable(disk.status(disk.real(path))?.mode ?? 0);
      this.#machine.write(to, file === from ? text : disk.bytes(path) ?? "", {
        executable,
        label: file === from ? `${kind} ${name}` : undefined,
      });
    }
    removeShared(this.kit, this.root, from.replace(`/${SKILL_FILE}`, ""), this.paths, MOVED);
    this.moved.push({ kind, name: stem, from, text: document.body, agents });
  }

  #takeServers(from: string): void {
    const data = this.#dataIn(from);
    for (const [name, entry] of membersOf(valueAt(data, ["mcpServers"]) ?? valueAt(data, ["mcp_servers"]))) {
      const { declared, extra } = declarationOf(isObject(entry) ? entry : {}, { file: from, ...MCP_JSON });
      const doubts = this.gate.doubtsAboutSetting(`${this.root}/${from}`, { key: [name], value: declared });
      if (isSwitchedOff(extra) || !mcpServerSchema.safeParse(declared).success || !this.gate.admits(doubts)) continue;
      // Their Copilot is the editor's, whose file stays. The CLI's file is Claude's too.
      const agents = this.#audience(SOURCE.exec(from)?.[2] ?? "", "server", extra.targets)?.filter((id) =>
        id !== "copilot"
      );
      this.servers[name] = { ...declared, ...agents && { agents } };
      this.moved.push({ kind: "server", name, from, text: "", agents });
    }
  }

  move(): this {
    for (const name of this.paths.filter((each) => SOURCE.test(each))) this.#move(name);
    for (const name of SERVER_FILES) this.#takeServers(name);
    const warn = (message: string): number => this.notices.push({ level: "warning", message });
    if (this.#unknown.size > 0) {
      warn(`kitbag has no agent for the targets ${[...this.#unknown].join(", ")}, so their files stay as they are`);
    }
    const left = this.paths.filter((name) =>
      (SOURCE.test(name) || /^rulesync\.(?:jsonc|lock)$/.test(name)) && this.kit.bytes(`${this.root}/${name}`)
    );
    if (this.moved.length > 0 && left.length > 0) {
      warn(`no agent loads ${firstFew(left, 6)}. Once the kit is committed, delete that, and whatever runs its tool`);
    }
    return this;
  }
}
