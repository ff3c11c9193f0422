/** The exit codes of every command. */
export const Exit = {
  done: 0,
  usage: 1,
  unreachable: 2,
  refused: 3,
  badTarget: 4,
  locked: 5,
  conflict: 6,
  unmetDependency: 7,
  overBudget: 8,
} as const;

export type ExitCode = typeof Exit[keyof typeof Exit];

export interface ErrorDetails {
  /** The next step, as a command where there is one. */
  remedy?: string;
  path?: string;
  line?: number;
}

/** A failure that a user can act on. Anything else that is thrown is a fault in kitbag. */
export class KitbagError extends Error {
  override name = "KitbagError";

  constructor(readonly exit: ExitCode, message: string, readonly details: ErrorDetails = {}) {
    super(message);
  }

  /** The message behind its file and line, where they are known. */
  get located(): string {
    const { path, line } = this.details;
    return path === undefined ? this.message : `${path}${line === undefined ? "" : `:${line}`}: ${this.message}`;
  }
}

/** Runs `work`, and names `path` in an error that names no file yet: parsers see only text. */
export function inFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof KitbagError) error.details.path ??= path;
    throw error;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof KitbagError) return error.located;
  return error instanceof Error ? error.message : String(error);
}

/** Anything that was thrown, as an error that can be shown without a stack trace. */
export function asFailure(error: unknown): KitbagError {
  if (error instanceof KitbagError) return error;
  const trace = Deno.env.get("KITBAG_DEBUG") && error instanceof Error ? error.stack : undefined;
  return new KitbagError(Exit.usage, `internal error: ${trace ?? messageOf(error)}`, {
    remedy: "This is a fault in kitbag. Please report it, with the output of this command under KITBAG_DEBUG=1.",
  });
}
