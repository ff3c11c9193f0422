import { cloneOf, markOf } from "../base/git_folder.ts";
import { USER } from "../kit/names.ts";
import type { Machine } from "./machine.ts";

/**
 * Goes on tracking a clone whose folder was renamed. The old root stays on record, since Claude's notes for it may not
 * all be pushed yet.
 */
export function followRenamedClone({ state, disk, context }: Machine): void {
  const tracked = state.scopes[USER]?.tracked;
  const clone = tracked && cloneOf(disk, context.cwd);
  if (!tracked || !clone || tracked[clone.root]) return;
  const earlier = Object.entries(tracked).find(([root, { mark }]) => !disk.typeOf(root) && mark === markOf(clone));
  if (earlier) tracked[clone.root] = { ...earlier[1] };
}
