import type { KitbagError } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import { inert, painter, writeLines } from "../../base/terminal.ts";

/** What the launcher has to say. The CLI's renderer is not used, since it loads more than a launch needs. */
export interface Report {
  notices: Notice[];
  lines?: string[];
  /** The same as `lines`, for `--json`. */
  data?: Record<string, unknown>;
  failure?: KitbagError;
}

/** Notices go to stderr: stdout is Claude's. */
export function print({ notices: raised, lines = [], data, failure }: Report, json = false): void {
  const notices = raised.map(({ remedy, ...notice }) =>
    remedy ? { ...notice, message: `${notice.message} ${remedy.text}` } : notice
  );
  if (json) {
    const error = failure && { code: failure.exit, message: failure.located, ...failure.details };
    const document = { ok: !failure, changes: [], notices, ...data, error };
    return writeLines(Deno.stdout, [inert(JSON.stringify(document, null, 2))]);
  }
  const paint = painter(Deno.stderr, Deno.env.toObject());
  writeLines(Deno.stdout, lines.map(inert));
  writeLines(Deno.stderr, [
    ...notices.map(({ level, path, message }) => {
      const head = level === "info" ? paint("dim", "note:") : paint("yellow", `${level}:`);
      return `${head} ${inert(path === undefined ? message : `${path}: ${message}`)}`;
    }),
    ...failure ? [`${paint("red", "error:")} ${inert(failure.located)}`] : [],
    ...failure?.details.remedy?.split("\n").map((line) => `  ${inert(line)}`) ?? [],
  ]);
}
