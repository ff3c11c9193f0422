import { valueAt } from "../../base/json.ts";
import { basename } from "../../base/path.ts";
import { byteLength } from "../../base/text.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import type { ClientView } from "../client.ts";
import { edit, type LoadState, MAX_DESCRIPTION_LENGTH, type SkillRoom, skipped } from "../loading/findings.ts";
import { userConfig } from "./config.ts";

const BYTES_PER_TOKEN = 4;
const WINDOW_SHARE = 0.02;
const MAX_LIST_TOKENS = 10_000;

/** The file in a skill that says whether the model may call it. Codex ignores `disable-model-invocation`. */
export const POLICY_FILE = "agents/openai.yaml";

/** Unless this setting is false, Codex lists only the names of skills. */
export const OMITS_DESCRIPTIONS = ["features", "omit_skill_descriptions"];

export function isManualSkill(view: ClientView, folder: string): boolean {
  return /^\s*allow_implicit_invocation:\s*false\b/m.test(view.text(`${folder}/${POLICY_FILE}`) ?? "");
}

export function skillSwitch(view: ClientView, path: string, name: string): LoadState | undefined {
  const setting = view.option(["skills", "config"]);
  const isOff = [setting.value].flat().some((entry) => {
    const named = valueAt(entry, ["path"]);
    return valueAt(entry, ["enabled"]) === false &&
      (valueAt(entry, ["name"]) === name || typeof named === "string" && view.real(named) === view.real(path));
  });
  if (!isOff) return undefined;
  return skipped(
    "switched-off",
    "it is switched off in Codex",
    edit(setting.path, "Remove its [[skills.config]] entry"),
  );
}

export function descriptionsRemedy(view: ClientView): string | undefined {
  if (view.option(OMITS_DESCRIPTIONS).value === false) return undefined;
  return edit(userConfig(view).path, "Set omit_skill_descriptions = false under [features]");
}

/** The room in a `fitted` skill list: the bytes `chosen` for kitbag, else what `config.toml` implies, else the default. */
export function skillRoom(view: ClientView, chosen?: number): SkillRoom | undefined {
  const { skillList } = view.agent;
  if (!skillList?.fitted) return undefined;
  const { data } = userConfig(view);
  const [own, window] = [valueAt(data, ["skills", "max_context_tokens"]), data?.model_context_window];
  const tokens = typeof own === "number"
    ? Math.min(own, MAX_LIST_TOKENS)
    : typeof window === "number" && Math.floor(window * WINDOW_SHARE);
  const configured = tokens === false ? undefined : tokens * BYTES_PER_TOKEN;
  const hasBuiltIn = valueAt(data, ["skills", "bundled", "enabled"]) !== false;
  return {
    allowed: chosen === undefined ? configured ?? skillList.bytes : Math.min(chosen, configured ?? chosen),
    builtIn: hasBuiltIn && skillList.builtIn || { described: 0, named: 0 },
    bytesOf({ name, description, folder }) {
      // A chosen budget is for older releases, which list the whole path.
      const where = chosen === undefined ? `r0/${basename(folder)}` : folder;
      return byteLength(`- ${name}: ${description.slice(0, MAX_DESCRIPTION_LENGTH)} (file: ${where}/${SKILL_FILE})\n`);
    },
  };
}
