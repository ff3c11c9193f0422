import { MADE } from "../../src/core/origin.ts";
import type { Context } from "../../src/base/context.ts";
import { shellQuote } from "../../src/base/paths.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { lastingProgram } from "./program_copy.ts";

export function shimPath({ kitbagHome }: Context, name = "kitbag"): string {
  return `${kitbagHome}/bin/${name}`;
}

/** A command line for an agent's settings, which keeps working when Deno or kitbag is upgraded. */
export function shimCommand(context: Context, ...words: string[]): string {
  return [shimPath(context), ...words].map(shellQuote).join(" ");
}

function shimText(context: Context, verb: string | undefined): string {
  const { kitbagHome, home, env } = context;
  const { root, deno } = lastingProgram(context);
  return [
    "#!/bin/sh",
    "# Written by kitbag. Hooks and the statusline call this path, and `kitbag sync` keeps it pointing at kitbag.",
    `deno=${shellQuote(deno)} root=${shellQuote(root)}`,
    ...kitbagHome === `${home}/.agents/kitbag` ? [] : [`export KITBAG_HOME=${shellQuote(kitbagHome)}`],
    ...env.DENO_DIR ? [`[ -n "$DENO_DIR" ] || export DENO_DIR=${shellQuote(env.DENO_DIR)}`] : [],
    ...verb ? [`set -- ${verb} "$@"`] : [],
    `[ -x "$deno" ] || deno=$(command -v deno)`,
    `[ -n "$deno" ] && [ -f "$root/bin/run.sh" ] && . "$root/bin/run.sh"`,
    `other=$(command -v kitbag) && ! [ "$other" -ef ${shellQuote(shimPath(context))} ] && exec "$other" "$@"`,
    `[ "$1" = hook ] && exit 0`,
    `echo "kitbag or Deno has moved. Run 'kitbag sync' from where it is now." >&2`,
    "exit 127",
    "",
  ].join("\n");
}

export function shimArtifacts(context: Context): Artifact[] {
  const common = { kind: "file", mode: 0o755, label: "shim", origin: MADE } as const;
  return [
    { path: shimPath(context), content: shimText(context, undefined), ...common },
    { path: shimPath(context, "claude-profile"), content: shimText(context, "launch"), ...common },
    { path: shimPath(context, "codex-profile"), content: shimText(context, "launch --client codex"), ...common },
  ];
}
