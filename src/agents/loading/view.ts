import { isExecutable } from "../../base/context.ts";
import { Exit, inFile, KitbagError, orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { decodeLossily, toLf } from "../../base/text.ts";
import { parseData } from "../../formats/data.ts";
import type { Agent, Quirks, Setting } from "../agent.ts";
import type { Client, SettingsLayer, SettingValue } from "../client.ts";
import { edit, faulty, type Finding, type Gauge, type LoadState, removeLink, type ScopeKind } from "./findings.ts";
import { type AgentHome, type ScopeContext, settingsFile } from "./places.ts";
import { isPrivateText } from "./private_files.ts";
// Most plans never ask for a client's code.
import defer * as clients from "../clients.ts";

/** What a run is about to put in agents' folders. A view takes it for what the disk lacks. */
export interface Coming {
  /** By real path, the kit's file for it. */
  files: ReadonlyMap<string, string>;
  /** By path of a file of settings. */
  settings: ReadonlyMap<string, JsonObject>;
}

/**
 * The disk as one agent sees it. What cannot be read becomes a finding and counts as absent, as it does for the client.
 * A `strict` view throws instead, for a caller that decides by it what to write.
 */
export class AgentView implements AgentHome {
  readonly agent: Agent;
  readonly folder: string;
  readonly quirks: Quirks;
  readonly scopes: ScopeKind[];
  readonly findings: Finding[] = [];
  readonly gauges: Gauge[] = [];
  /** The files that could not be read or parsed. */
  readonly broken: Map<string, Finding> = new Map();
  readonly #texts = new Map<string, string | undefined>();
  readonly #settings = new Map<string, JsonObject | undefined>();

  constructor(
    { agent, folder }: AgentHome,
    readonly context: ScopeContext,
    readonly mode?: "strict",
    readonly coming?: Coming,
  ) {
    [this.agent, this.folder, this.quirks] = [agent, folder, agent.quirks ?? {}];
    this.scopes = context.root === undefined ? ["user"] : ["user", "project"];
  }

  get client(): Client {
    return this.quirks.client ? clients.CLIENTS[this.quirks.client] : {};
  }

  contextAt(scope: ScopeKind): ScopeContext {
    return { ...this.context, root: scope === "user" ? undefined : this.context.root };
  }

  report(finding: Finding): void {
    const isKnown = this.findings.some(({ path, reason }) => path === finding.path && reason === finding.reason);
    if (!isKnown) this.findings.push(finding);
  }

  attempt<T>(read: () => T): T | undefined {
    return this.mode === "strict" ? read() : orElse(read, (error) => void this.#reportBroken(findingOf(error)));
  }

  #reportBroken(finding: Finding): void {
    if (finding.path) this.broken.set(finding.path, finding);
    this.report(finding);
  }

  #stored(path: string): string {
    const { disk } = this.context;
    const origin = this.coming?.files.size ? this.coming.files.get(disk.real(path)) : undefined;
    return origin && !disk.typeOf(path) ? origin : path;
  }

  typeOf(path: string): string | undefined {
    return this.attempt(() => this.context.disk.typeOf(this.#stored(path)));
  }

  real(path: string): string {
    return this.attempt(() => this.context.disk.real(path)) ?? path;
  }

  isLink(path: string): boolean {
    return this.attempt(() => this.context.disk.status(this.context.disk.ownPath(path))?.type) === "link";
  }

  reportIfDangling(level: Finding["level"], path: string): void {
    if (!this.isLink(path) || !this.attempt(() => this.context.disk.typeOf(path) === undefined)) return;
    this.report({ level, code: "dangling", path, reason: "it is a link to nothing", remedy: removeLink(path) });
  }

  isExecutable(path: string): boolean {
    return this.typeOf(path) === "file" && isExecutable(this.context.disk, path);
  }

  list(path: string): string[] {
    return this.attempt(() => this.context.disk.list(path)) ?? [];
  }

  /** With its own line endings. Clients read past bytes that are not UTF-8, and so does this. */
  rawText(path: string): string | undefined {
    return this.#texts.getOrInsertComputed(path, () => {
      const bytes = this.attempt(() => this.context.disk.bytes(this.#stored(path)));
      return bytes && decodeLossily(bytes);
    });
  }

  text(path: string): string | undefined {
    const text = this.rawText(path);
    return text && toLf(text);
  }

  settings(path: string, format: Setting["format"]): JsonObject | undefined {
    const parse = (): JsonObject => {
      const parsed = parseData(this.context.disk.text(path) ?? "", format);
      if (isObject(parsed)) return parsed;
      throw new KitbagError(Exit.badTarget, "is not a JSON object");
    };
    return this.#settings.getOrInsertComputed(path, () => this.attempt(() => inFile(path, parse)));
  }

  /** For a file that parses, and that the client ignores all the same. */
  reject(path: string, reason: string): void {
    this.#settings.set(path, undefined);
    this.#reportBroken({ level: "problem", code: "unparsable", path, reason, remedy: edit(path, "Mend it") });
  }

  /** The value in the one file that a declaration names. */
  setting(setting: Setting, scope: ScopeKind): SettingValue {
    const path = this.attempt(() => settingsFile(setting, this, this.contextAt(scope)));
    const at = (data: JsonObject | undefined): Json | undefined => valueAt(data, setting.key);
    const [present, coming] = path
      ? [at(this.settings(path, setting.format)), at(this.coming?.settings.get(path))]
      : [];
    const value = scope === "project" ? coming ?? present : present ?? coming;
    return { path: path ?? "", value };
  }

  /** The agent's main settings here, the strongest first. Unless its client says otherwise, they hold its hooks. */
  layers(): SettingsLayer[] {
    return this.client.layers?.(this) ?? this.scopes.toReversed().flatMap((scope) => {
      const { hook } = this.agent[scope];
      if (!hook || "template" in hook) return [];
      const { path } = this.setting(hook, scope);
      return { path, data: this.settings(path, hook.format) };
    });
  }

  /** The value in the strongest of the main settings that has one. */
  option(key: readonly string[]): SettingValue {
    const values = this.layers().map(({ path, data }) => ({ path, value: valueAt(data, key) }));
    return values.find(({ value }) => value !== undefined) ?? values.at(-1) ?? { path: "", value: undefined };
  }

  /** For what loads only in a trusted project, where the client's record of that cannot be read. */
  unknownTrust(): LoadState {
    const { id, name, command = id } = this.agent;
    const remedy = `Start \`${command}\` here, and answer its question.`;
    return faulty("unverified", "needs-trust", `${name} loads it only in a project that you trust`, remedy);
  }
}

/** The verbs that show findings take no flag that a remedy could name, so such remedies are left out. */
export function findingOf({ message, remedies, details: { path, line } }: KitbagError): Finding {
  const remedy = remedies.flatMap(({ text, flags }) => flags ? [] : text).join(" ") ||
    "`kitbag sync` says how to mend it.";
  const common = { level: "problem", code: "unparsable", path } as const;
  if (path === undefined || line === undefined) return { ...common, reason: message, remedy };
  return { ...common, reason: `line ${line}: ${message}`, remedy: edit(path, remedy.replace(/\.$/, "")) };
}

/** A project as a fresh clone has it. */
class TeamsView extends AgentView {
  readonly #private = new Map<string, boolean>();

  #isPrivate(path: string): boolean {
    return this.#private.getOrInsertComputed(
      path,
      () => this.attempt(() => isPrivateText(path, this.context)) ?? false,
    );
  }

  override typeOf(path: string): string | undefined {
    return this.#isPrivate(path) ? undefined : super.typeOf(path);
  }

  override rawText(path: string): string | undefined {
    return this.#isPrivate(path) ? undefined : super.rawText(path);
  }
}

/** The view by which a plan decides. A team's project is seen as from a machine that has no set-up of its own. */
export function planningView(
  { agent, folder }: AgentHome,
  context: ScopeContext,
  mode?: "strict",
  coming?: Coming,
): AgentView {
  if (!context.isTeams) return new AgentView({ agent, folder }, context, mode, coming);
  const nowhere = `${context.kitbagHome}/nobody`;
  return new TeamsView({ agent, folder: nowhere }, { ...context, home: nowhere }, mode, coming);
}
