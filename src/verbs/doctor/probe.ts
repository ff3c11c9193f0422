import type { AgentInstall, InstallContext } from "../../../installers/installer.ts";
import type { Setting } from "../../agents/agent.ts";
import { settingsFile } from "../../agents/loading/places.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { toLf } from "../../base/text.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { parseTomlText } from "../../formats/toml/mod.ts";
import type { Finding, Found, Gauge, Scope } from "./model.ts";
import { type Quirks, quirksOf } from "./quirks.ts";
import { edit } from "./wording.ts";

export type Here = Pick<InstallContext, "disk" | "context" | "config" | "root">;

/** Reads the disk for one agent. What cannot be read becomes a finding, and counts as absent, as it does for the client. */
export class Probe {
  readonly findings: Finding[] = [];
  readonly gauges: Gauge[] = [];
  readonly quirks: Quirks;
  readonly scopes: Scope[];
  /** The files that could not be read or parsed. */
  readonly broken: Map<string, Finding> = new Map();
  readonly #settings = new Map<string, JsonObject | undefined>();

  constructor(readonly install: Pick<AgentInstall, "agent" | "folder">, readonly here: Here) {
    this.quirks = quirksOf(install.agent);
    this.scopes = here.root === undefined ? ["user"] : ["user", "project"];
  }

  facts(scope: Scope): InstallContext {
    return { ...this.here, root: scope === "user" ? undefined : this.here.root, notices: [], sourceNotices: [] };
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
    return this.attempt(() => this.here.disk.typeOf(path));
  }

  real(path: string): string {
    return this.attempt(() => this.here.disk.real(path)) ?? path;
  }

  isLink(path: string): boolean {
    return this.attempt(() => this.here.disk.status(this.here.disk.ownPath(path))?.type) === "link";
  }

  isDangling(path: string): boolean {
    return this.isLink(path) && this.attempt(() => this.here.disk.typeOf(path) === undefined) === true;
  }

  isExecutable(path: string): boolean {
    return this.typeOf(path) === "file" && ((this.here.disk.status(this.real(path))?.mode ?? 0) & 0o111) !== 0;
  }

  list(path: string): string[] {
    return this.attempt(() => this.here.disk.list(path)) ?? [];
  }

  /** Clients read past bytes that are not UTF-8, and so does this. */
  text(path: string): string | undefined {
    const bytes = this.attempt(() => this.here.disk.bytes(path));
    return bytes && toLf(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
  }

  settings(path: string, format: Setting["format"]): JsonObject | undefined {
    if (this.#settings.has(path)) return this.#settings.get(path);
    const data = this.attempt(() =>
      inFile(path, () => {
        const text = this.here.disk.text(path) ?? "";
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
    const path = this.attempt(() => settingsFile(setting, this.install, this.facts(scope)));
    return { path: path ?? "", value: path && valueAt(this.settings(path, setting.format), setting.key) };
  }
}

export function findingOf({ message, details: { path, line, remedy } }: KitbagError): Finding {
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
