// How Codex reads its settings. It runs a hook only once the user has approved it, and its record of that is only read.
import { canonicalJson, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { sha256 } from "../../base/sha256.ts";
import { withoutBom } from "../../base/text.ts";
import type { Client, ClientView, LiveQuestion } from "../client.ts";
import { type FoundHook, LOADED, type LoadState, skipped } from "../loading/findings.ts";
import { distrust, layers, userConfig } from "./config.ts";
import { descriptionsRemedy, isManualSkill, skillSwitch } from "./skills.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

/** The `currentHash` that Codex's `hooks/list` gives for a session-start handler. */
export function trustHash(matcher: Json | undefined, handler: JsonObject): string {
  const { type, command, timeout = DEFAULT_TIMEOUT_SECONDS, statusMessage } = handler;
  const hooks = [{ type, command, timeout, async: handler.async ?? false, statusMessage }];
  return `sha256:${sha256(canonicalJson({ event_name: "session_start", matcher, hooks }))}`;
}

export function hookApproval(view: ClientView, { name, path, entry }: FoundHook): LoadState {
  if (!entry || !/^session-?start/i.test(name)) return { status: "unverified" };
  const records = valueAt(userConfig(view).data, ["hooks", "state"]);
  const record = [path, view.real(path)].map((each) => valueAt(records, [`${each}:session_start:${entry.position}`]))
    .find(Boolean);
  const trusted = valueAt(record, ["trusted_hash"]);
  const remedy = "Start `codex`, and approve it under /hooks.";
  if (valueAt(record, ["enabled"]) === false) {
    return skipped("hooks-off", "it is switched off in Codex", "Start `codex`, and switch it on under /hooks.");
  }
  if (trusted === trustHash(entry.matcher, entry.handler)) return LOADED;
  const reason = trusted === undefined ? "it is not yet trusted" : "it has changed or moved since it was trusted";
  return skipped("untrusted", reason, remedy);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.replaceAll("\r\n", "\n")];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

const question: LiveQuestion = {
  args: ["debug", "prompt-input", "hi"],
  hasRule(answer, { status, text, whole }) {
    // Where a file is cut may differ by a character or a line ending, so its first half stands for it.
    const sought = withoutBom(status === "cut" ? text.slice(0, text.length / 2) : whole).trim();
    return stringsIn(answer).some((each) => each.includes(sought));
  },
  hasSkill: (answer, { name }) => stringsIn(answer).some((text) => text.includes(`\n- ${name}: `)),
};

export const codexClient: Client = {
  layers,
  distrust,
  hookApproval,
  skillSwitch,
  isManualSkill,
  descriptionsRemedy,
  question,
};
