import type { Quirks, Setting } from "../../agents/agent.ts";
import { type AgentHome, type ScopeContext, settingsFile } from "../../agents/loading/places.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { decodeLossily, toLf } from "../../base/text.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { parseTomlText } from "../../formats/toml/mod.ts";
import { fitFailure } from "../shared/remedies.ts";
import type { Finding, Found, Gauge, Scope } from "./model.ts";
import { edit } from "./wording.ts";

/** Reads the disk for one agent. What cannot be read becomes a finding, and counts as absent, as it does for the client. */
export class Probe {
  readonly findings: Finding[] = [];
  readonly gauges: Gauge[] = [];
  readonly quirks: Quirks;
  readonly scopes: Scope[];
  /** The files that could not be read or parsed. */
  readonly broken: Map<string, Finding> = new Map();
  readonly #settings = new Map<string, JsonObject | undefined>();

  constructor(readonly install: AgentHome, readonly context: ScopeContext) {
    this.quirks = install.agent.quirks ?? {};
    this.scopes = context.root === undefined ? ["user"] : ["user", "project"];
  }

  contextAt(scope: Scope): ScopeContext {
    return { ...this.context, root: scope === "user" ? undefined : this.context.root };
  }

  report(finding: Finding): void {
    const isKnown = this.findings.some(({ path, reason }) => path === finding.path && reason === finding.reason);
    if (!isKnown) this.findings.push(finding);
  }

  reportFault(level: Finding["level"], { fault, path }: Pick<Found, "fault" | "path">): void {
    if (fault) this.report({ level, path, ...fault });
  }

  attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      const finding = findingOf(error);
      if (finding.path) this.broken.set(finding.path, finding);
      this.report(finding);
    }
  }

  typeOf(path: string): string | undefined {
    return this.attempt(() => this.context.disk.typeOf(path));
  }

  real(path: string): string {
    return this.attempt(() => this.context.disk.real(path)) ?? path;
  }

  isLink(path: string): boolean {
    return this.attempt(() => this.context.disk.status(this.context.disk.ownPath(path))?.type) === "link";
  }

  isDangling(path: string): boolean {
    return this.isLink(path) && this.attempt(() => this.context.disk.typeOf(path) === undefined) === true;
  }

  isExecutable(path: string): boolean {
    return this.typeOf(path) === "file" && ((this.context.disk.status(this.real(path))?.mode ?? 0) & 0o111) !== 0;
  }

  list(path: string): string[] {
    return this.attempt(() => this.context.disk.list(path)) ?? [];
  }

  /** Clients read past bytes that are not UTF-8, and so does this. */
  text(path: string): string | undefined {
    const bytes = this.attempt(() => this.context.disk.bytes(path));
    return bytes && toLf(decodeLossily(bytes));
  }

  settings(path: string, format: Setting["format"]): JsonObject | undefined {
    if (this.#settings.has(path)) return this.#settings.get(path);
    const data = this.attempt(() =>
      inFile(path, () => {
        const text = this.context.disk.text(path) ?? "";
        const parsed = format === "toml" ? parseTomlText(text) : parseJsonText(text, format);
        if (isObject(parsed)) return parsed;
        throw new KitbagError(Exit.badTarget, "is not a JSON object");
      })
    );
    this.#settings.set(path, data);
    return data;
  }

  /** For a file that parses, and that the client ignores all the same. */
  reject(path: string, reason: string): void {
    const finding: Finding = { level: "problem", code: "unparsable", path, reason, remedy: edit(path, "Mend it") };
    this.#settings.set(path, undefined);
    this.broken.set(path, finding);
    this.report(finding);
  }

  setting(setting: Setting, scope: Scope): { path: string; value: Json | undefined } {
    const path = this.attempt(() => settingsFile(setting, this.install, this.contextAt(scope)));
    return { path: path ?? "", value: path && valueAt(this.settings(path, setting.format), setting.key) };
  }
}

export function findingOf(error: KitbagError): Finding {
  const { message, details: { path, line, remedy } } = fitFailure(error);
  const hasCommand = remedy?.includes("`") || path === undefined;
  return {
    level: "problem",
    code: "unparsable",
    path,
    reason: line === undefined ? message : `line ${line}: ${message}`,
    remedy: hasCommand
      ? remedy ?? "Mend it, then run `kitbag sync`."
      : edit(path, remedy?.replace(/\.$/, "") ?? "Mend it"),
  };
}
