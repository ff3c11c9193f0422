import { shimPath } from "../../../installers/shims/mod.ts";
import { findOnPath } from "../../base/context.ts";
import { LOADED, skipped, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { SYNC } from "./wording.ts";

const WORD = String.raw`((?:'[^']*'|\\'|[^\s'"\\])+)`;

function unquote(word = ""): string {
  return word.replace(/'([^']*)'|\\(')/g, "$1$2");
}

/** Whether the shim that `command` calls leads to kitbag. A broken one exits 0 under a hook, so nothing else tells. */
export function shimVerdict(probe: Probe, command = ""): Verdict {
  const context = probe.context;
  const called = unquote(new RegExp(`^${WORD}`).exec(command)?.[1]);
  const path = /^\/.*\/bin\/kitbag$/.test(called) ? called : shimPath(context);
  if (!probe.isExecutable(path)) return skipped("dangling-shim", `the shim ${path} is missing or cannot be run`, SYNC);
  const [, deno, root] = new RegExp(`^deno=${WORD} root=${WORD}$`, "m").exec(probe.text(path) ?? "") ?? [];
  const hasDeno = probe.isExecutable(unquote(deno)) || findOnPath(context, "deno");
  const hasProgram = probe.typeOf(`${unquote(root)}/bin/run.sh`) === "file";
  const other = findOnPath(context, "kitbag");
  if (root === undefined || hasDeno && hasProgram || other && probe.real(other) !== probe.real(path)) return LOADED;
  return skipped(
    "dangling-shim",
    `the shim ${path} points at ${unquote(hasProgram ? deno : root)}, which is gone`,
    SYNC,
  );
}
