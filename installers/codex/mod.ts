import { POLICY_FILE } from "../../src/agents/codex/skills.ts";
import { hookPattern } from "../../src/agents/loading/hooks.ts";
import { Exit, type Notice } from "../../src/base/errors.ts";
import { isObject, type Json, valueAt } from "../../src/base/json.ts";
import { absolutePath } from "../../src/base/paths.ts";
import { encode, tryDecode } from "../../src/base/text.ts";
import type { Change, FolderFile } from "../../src/core/artifact.ts";
import { parseJsonText } from "../../src/formats/json/mod.ts";
import { parseYaml, yamlText } from "../../src/formats/yaml.ts";
import { USER } from "../../src/kit/names.ts";
import type { ProfileName } from "../../src/kit/profile.ts";
import type { Skill } from "../../src/sources/item.ts";
import { isHiddenFromModel } from "../content/skills/copy.ts";
import { type InstallContext, type Installer, profileMarker } from "../installer.ts";
import { fitSkillList } from "./skill_list.ts";

const CODEX_HOOK = new RegExp(`${hookPattern("session-start")} --agent codex\\b`);

function listAt(value: Json | undefined, ...key: string[]): Json[] {
  const member = valueAt(value, key);
  return Array.isArray(member) ? member : [];
}

/** Whether a hook moves up when ours goes: one after it in its group, or in a later group if ours had its own. */
function hasFollowers(settings: Json | undefined): boolean {
  const groups = listAt(settings, "hooks", "SessionStart").map((group) => listAt(group, "hooks"));
  return groups.some((hooks, index) => {
    const ours = hooks.findIndex((hook) => isObject(hook) && CODEX_HOOK.test(String(hook.command)));
    return ours >= 0 && (hooks.length === 1 ? index < groups.length - 1 : ours < hooks.length - 1);
  });
}

/** Codex ties a hook's approval to its position, so taking ours out ends that of the user's later ones. */
function movedHookNotices(changes: readonly Change[], { disk }: InstallContext): Notice[] {
  return changes.filter(({ action, kind, path, diff }) =>
    action === "remove" && kind === "entry" && CODEX_HOOK.test(diff?.before ?? "") &&
    hasFollowers(parseJsonText(disk.text(path) ?? "", "json"))
  ).map(({ path }) => ({
    level: "warning",
    path,
    message: "your later SessionStart hooks move up, so Codex will not run them until you approve them under /hooks",
  }));
}

/** Codex ignores `disable-model-invocation`, and has this policy instead. */
function manualOnlyPolicy(skill: Skill): FolderFile {
  const own = skill.files.get(POLICY_FILE);
  const data = own && parseYaml(tryDecode(own.bytes) ?? "", `${skill.origin}/${POLICY_FILE}`, Exit.refused);
  const settings = isObject(data) ? data : {};
  const policy = isObject(settings.policy) ? settings.policy : {};
  if (own && policy.allow_implicit_invocation === false) return own;
  return { bytes: encode(yamlText({ ...settings, policy: { ...policy, allow_implicit_invocation: false } })) };
}

function hasOwnSlot({ codex }: ProfileName): boolean {
  return codex?.dir !== undefined;
}

/** What Codex needs beyond its declaration. It reads the skill folder that agents share, so it adapts those copies. */
export const codex: Installer = {
  id: "codex",
  hasOwnSlot,
  folder: ({ codex }, _recorded, { home }) => codex?.dir && absolutePath(codex.dir, home, home),
  needsShims: (installs, { scope }) => scope === USER && installs.some(({ profile }) => hasOwnSlot(profile)),
  artifacts: (installs, { scope }) =>
    installs.filter(({ profile }) => scope === USER && hasOwnSlot(profile)).map(profileMarker),
  adaptSkills(skills, context) {
    for (const { item, claudeOnly, extraFiles } of skills) {
      if (!claudeOnly && isHiddenFromModel(item)) extraFiles.set(POLICY_FILE, manualOnlyPolicy(item));
    }
    for (const install of context.agentInstalls) {
      const listed = skills.filter(({ installs, item }) => installs.includes(install) && !isHiddenFromModel(item));
      fitSkillList(install, listed, context);
    }
  },
  review: movedHookNotices,
};
