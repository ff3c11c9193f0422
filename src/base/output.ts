// The one `--json` document, and the one way to show notices and errors, for every verb and entry.
import type { Context } from "./context.ts";
import { Exit, type KitbagError, type Notice, orElse } from "./errors.ts";
import { inert, localiser, painter, writeLines } from "./terminal.ts";
import { firstFew } from "./words.ts";

export interface Output {
  /** Set by the verbs that plan, even when it is empty. */
  changes?: readonly object[];
  notices?: Notice[];
  failures?: KitbagError[];
  transaction?: number;
  /** Further `--json` fields. */
  data?: Record<string, unknown>;
  /** Text for a person, already painted, before and after the notices. */
  lines?: string[];
  totals?: string[];
  /** In place of the first failure's exit code. */
  exit?: number;
}

export interface PrintOptions {
  json?: boolean;
  context?: Context;
  noticesTo?: typeof Deno.stdout;
}

/** A notice as it is shown: without its cause, and with its remedy at the end of its message. */
export function shownNotice({ cause: _cause, edit: _edit, remedy, ...notice }: Notice): Notice {
  return remedy?.text ? { ...notice, message: `${notice.message} ${remedy.text}` } : notice;
}

function errorJson({ exit, located, details }: KitbagError): Record<string, unknown> {
  return { code: exit, message: located, ...details };
}

/** Prints the output, and gives the exit code. If stdout takes no more, stderr says so, and what became of the work. */
export function print(output: Output, options: PrintOptions): number {
  return orElse(() => printAll(output, options), (error) => {
    const { transaction, failures = [] } = output;
    const done = `The changes were made all the same. \`kitbag undo ${transaction}\` takes them back.`;
    const unchanged = output.changes ? ["Nothing was changed."] : [];
    const remedy = [...transaction === undefined ? unchanged : [done], ...error.remedies];
    const rest = { failures: [...failures, error.with({ remedy })] };
    return printAll(rest, { context: options.context });
  });
}

function printAll(output: Output, { json, context, noticesTo = Deno.stdout }: PrintOptions): number {
  const { changes = [], failures = [], transaction, data, lines = [], totals = [] } = output;
  const notices = output.notices?.map(shownNotice) ?? [];
  // A failure that left its scope unchanged outranks one that only froze a source.
  const failure = failures.find(({ exit }) => exit !== Exit.unreachable) ?? failures[0];
  const exit = output.exit ?? failure?.exit ?? Exit.done;
  if (json) {
    const errors = failure && { error: errorJson(failure), errors: failures.map(errorJson) };
    const document = { ok: !failure && !exit, changes, notices, transaction, ...data, ...errors };
    writeLines(Deno.stdout, [inert(JSON.stringify(document, null, 2))]);
    return exit;
  }
  const [env, local] = [context?.env ?? Deno.env.toObject(), localiser(context)];
  const [paint, paintError] = [painter(noticesTo, env), painter(Deno.stderr, env)];
  const noticeLines = notices.map(({ level, path, message }) => {
    const head = level === "info" ? paint("dim", "note:") : paint("yellow", `${level}:`);
    return `${head} ${inert(local(path === undefined ? message : `${path}: ${message}`))}`;
  });
  const failureLines = failures.flatMap(({ located, details }) => [
    `${paintError("red", "error:")} ${inert(local(located))}`,
    ...details.remedy?.split("\n").map((line) => `  ${inert(local(line))}`) ?? [],
  ]);
  writeLines(Deno.stdout, lines);
  writeLines(noticesTo, noticeLines);
  writeLines(Deno.stdout, totals);
  writeLines(Deno.stderr, failureLines);
  return exit;
}

/** Everything that waits for a person is one notice. */
export function foldWaiting(notices: readonly Notice[]): Notice[] {
  // An update that is held has its own way on.
  const folds = ({ level, cause }: Notice): boolean => level === "waiting" && cause !== "held-update";
  const waiting = [...new Set(notices.filter(folds).map(({ message }) => message))];
  if (waiting.length === 0) return [...notices];
  const named = firstFew(waiting, 5);
  const message =
    `what can run or grant something waits for you (${named}). Review it with \`kitbag sync -n\`, then run \`kitbag sync\`.`;
  return [...notices.filter((notice) => !folds(notice)), { level: "waiting", message }];
}
