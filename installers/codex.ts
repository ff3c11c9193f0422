import type { Disk } from "../src/base/disk.ts";
import { isObject, type Json, valueAt } from "../src/base/json.ts";
import type { Notice } from "../src/base/notice.ts";
import type { Change } from "../src/core/change.ts";
import { parseJsonText } from "../src/formats/json/mod.ts";
import { hookPattern } from "./content/hooks.ts";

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
export function movedHookNotices(changes: readonly Change[], disk: Disk): Notice[] {
  return changes.filter(({ action, kind, path, diff }) =>
    action === "remove" && kind === "entry" && CODEX_HOOK.test(diff?.before ?? "") &&
    hasFollowers(parseJsonText(disk.text(path) ?? "", "json"))
  ).map(({ path }) => ({
    level: "warning",
    path,
    message: "your later SessionStart hooks move up, so Codex will not run them until you approve them under /hooks",
  }));
}
