import { shimPath } from "../../../installers/shims/mod.ts";
import { SYNC } from "../../agents/loading/remedies.ts";
import { LOADED, type LoadState, skipped } from "../../agents/loading/states.ts";
import type { AgentView } from "../../agents/loading/view.ts";
import { findOnPath } from "../../base/context.ts";

const WORD = String.raw`((?:'[^']*'|\\'|[^\s'"\\])+)`;

function unquote(word = ""): string {
  return word.replace(/'([^']*)'|\\(')/g, "$1$2");
}

/** Whether the shim that `command` calls leads to kitbag. A broken one exits 0 under a hook, so nothing else tells. */
export function shimState(view: AgentView, command = ""): LoadState {
  const context = view.context;
  const called = unquote(new RegExp(`^${WORD}`).exec(command)?.[1]);
  const path = /^\/.*\/bin\/kitbag$/.test(called) ? called : shimPath(context);
  if (!view.isExecutable(path)) return skipped("dangling-shim", `the shim ${path} is missing or cannot be run`, SYNC);
  const [, deno, root] = new RegExp(`^deno=${WORD} root=${WORD}$`, "m").exec(view.text(path) ?? "") ?? [];
  const hasDeno = view.isExecutable(unquote(deno)) || findOnPath(context, "deno");
  const hasProgram = view.typeOf(`${unquote(root)}/bin/run.sh`) === "file";
  const other = findOnPath(context, "kitbag");
  if (root === undefined || hasDeno && hasProgram || other && view.real(other) !== view.real(path)) return LOADED;
  return skipped(
    "dangling-shim",
    `the shim ${path} points at ${unquote(hasProgram ? deno : root)}, which is gone`,
    SYNC,
  );
}
