// The code of each verb in the table. It is loaded on use, so that a run pays only for its own verb.
import type { Call, Result } from "../verbs/shared/call.ts";

type Load = () => Promise<{ run(call: Call): Result | Promise<Result> }>;

interface Entry {
  main(args: readonly string[]): Promise<number>;
  passesHelpOn?(args: readonly string[]): Promise<boolean>;
}

function sourceVerb(name: keyof typeof import("../verbs/sources.ts").verbs): Load {
  return async () => ({ run: (await import("../verbs/sources.ts")).verbs[name] });
}

export const LOADERS: Record<string, Load> = {
  install: () => import("../verbs/install.ts"),
  uninstall: () => import("../verbs/uninstall.ts"),
  sync: () => import("../verbs/sync/mod.ts"),
  update: () => import("../verbs/update.ts"),
  outdated: () => import("../verbs/outdated.ts"),
  undo: () => import("../verbs/undo.ts"),
  history: () => import("../verbs/history.ts"),
  add: () => import("../verbs/add/mod.ts"),
  remove: sourceVerb("remove"),
  enable: sourceVerb("enable"),
  disable: sourceVerb("disable"),
  link: sourceVerb("link"),
  unlink: sourceVerb("unlink"),
  share: sourceVerb("share"),
  unshare: sourceVerb("unshare"),
  config: () => import("../verbs/config.ts"),
  init: () => import("../verbs/init/mod.ts"),
  import: () => import("../verbs/import/mod.ts"),
  push: () => import("../verbs/push/mod.ts"),
  keep: () => import("../verbs/keep.ts"),
  track: () => import("../verbs/track.ts"),
  edit: () => import("../verbs/edit.ts"),
  new: () => import("../verbs/new/mod.ts"),
  lint: () => import("../verbs/lint/mod.ts"),
  list: () => import("../verbs/list.ts"),
  status: () => import("../verbs/status/mod.ts"),
  diff: () => import("../verbs/diff.ts"),
  doctor: () => import("../verbs/doctor/mod.ts"),
  budget: () => import("../verbs/budget/mod.ts"),
  hook: () => import("../verbs/hook.ts"),
  snooze: () => import("../verbs/snooze.ts"),
  "shell-init": () => import("../verbs/shell_init/mod.ts"),
  completions: () => import("../verbs/completions/mod.ts"),
  __complete: () => import("../verbs/completions/answer.ts"),
};

/** An entry reads its own words and prints its own output, so that bin/run.sh can start it without the CLI. */
export const ENTRIES: Record<string, () => Promise<Entry>> = {
  launch: () => import("../runtime/launch/main.ts"),
  statusline: () => import("../runtime/statusline/main.ts"),
  "hook session-start": () => import("../runtime/session_start/main.ts"),
  "hook guard": () => import("../runtime/guard/main.ts"),
  "hook nudge": () => import("../runtime/nudge/main.ts"),
  "mcp-serve": () => import("../runtime/mcp_serve/main.ts"),
};
