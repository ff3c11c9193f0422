// Codex's own switches. They are only read.
import { hash } from "node:crypto";
import { canonicalJson, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { LOADED, skipped, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { edit } from "./wording.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

export function isCodex({ install }: Probe): boolean {
  return install.agent.id === "codex";
}

export function codexConfig({ install }: Probe): string {
  return `${install.folder}/config.toml`;
}

export function projectTrust(probe: Probe): Json | undefined {
  const context = probe.context;
  const { root } = context;
  const config = probe.settings(codexConfig(probe), "toml");
  return [context.cwd, root ?? ""].map((folder) => valueAt(config, ["projects", folder, "trust_level"])).find(Boolean);
}

export function untrustedProject(probe: Probe): Verdict {
  const remedy = edit(
    codexConfig(probe),
    `Set trust_level = "trusted" under [projects.${JSON.stringify(probe.context.root)}]`,
  );
  return skipped("untrusted", "Codex does not trust this project", remedy);
}

/** A trusted project's settings go over the user's. */
export function codexSetting(probe: Probe, ...key: string[]): { path: string; value: Json | undefined } {
  const { root } = probe.context;
  const project = root !== undefined && projectTrust(probe) === "trusted" ? [`${root}/.codex/config.toml`] : [];
  const found = [...project, codexConfig(probe)].map((path) => ({
    path,
    value: valueAt(probe.settings(path, "toml"), key),
  }));
  return found.find(({ value }) => value !== undefined) ?? { path: codexConfig(probe), value: undefined };
}

/** The `currentHash` that Codex's `hooks/list` gives for a session-start handler. */
export function trustHash(matcher: Json | undefined, handler: JsonObject): string {
  const { type, command, timeout = DEFAULT_TIMEOUT_SECONDS, statusMessage } = handler;
  const hooks = [{ type, command, timeout, async: handler.async ?? false, statusMessage }];
  return `sha256:${hash("sha256", canonicalJson({ event_name: "session_start", matcher, hooks }))}`;
}

/** `position` is the group's index and the handler's, by which Codex keys its record. */
export function hookTrust(probe: Probe, path: string, position: string, currentHash: string): Verdict {
  const records = valueAt(probe.settings(codexConfig(probe), "toml"), ["hooks", "state"]);
  const record = [path, probe.real(path)].map((each) => valueAt(records, [`${each}:session_start:${position}`])).find(
    Boolean,
  );
  const trusted = valueAt(record, ["trusted_hash"]);
  const remedy = "Start `codex`, and approve it under /hooks.";
  if (valueAt(record, ["enabled"]) === false) {
    return skipped("hooks-off", "it is switched off in Codex", "Start `codex`, and switch it on under /hooks.");
  }
  if (trusted === currentHash) return LOADED;
  const reason = trusted === undefined ? "it is not yet trusted" : "it has changed or moved since it was trusted";
  return skipped("untrusted", reason, remedy);
}
