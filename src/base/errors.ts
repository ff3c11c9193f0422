// What a run has to tell a person: the errors that stop it, and the notices that do not.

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

/** Why something failed or is said, where code acts on that. No code reads a message. */
export type Cause =
  | "in-the-way"
  | "stale-plan"
  | "newer-format"
  | "missing-program"
  | "missing-profile"
  | "nothing-to-install"
  | "nothing-to-import"
  | "undefined-variable"
  | "unknown-key"
  | "skipped"
  | "skill-file-name"
  | "guessed-frontmatter"
  | "unread-key"
  | "renamed"
  | "broken-in-copy"
  | "long-description"
  | "skill-room"
  | "odd-name"
  | "html-comment"
  | "also-a-plugin"
  | "pointer-file"
  | "refused-item"
  | "held-update"
  | "stranded-credential"
  | "access-denied"
  | "ssh-refused"
  | "not-by-id"
  | "not-shallow";

/** One way on. A verb that lacks one of its `flags` says which verb has them, or leaves it out. */
export interface Remedy {
  text: string;
  /** Long names, without their dashes. A flag inside a whole `kitbag ...` command is not one of them. */
  flags?: readonly string[];
}

export function withFlags(text: string, ...flags: string[]): Remedy {
  return { text, flags };
}

export interface ErrorOptions {
  /** The next step, as a command where there is one. */
  remedy?: string | Remedy | readonly (string | Remedy)[];
  cause?: Cause;
  path?: string;
  line?: number;
}

/** A failure that a user can act on. Anything else that is thrown is a fault in kitbag. */
export class KitbagError extends Error {
  override name = "KitbagError";

  override readonly cause?: Cause;
  readonly remedies: readonly Remedy[];
  /** What `--json` shows. `remedy` is the remedies, one on each line. */
  readonly details: { readonly remedy?: string; path?: string; line?: number };

  constructor(readonly exit: ExitCode, message: string, { remedy = [], cause, ...place }: ErrorOptions = {}) {
    super(message);
    this.cause = cause;
    this.remedies = [remedy].flat().map((each) => typeof each === "string" ? { text: each } : each);
    const lines = this.remedies.map(({ text }) => text).join("\n");
    this.details = { ...place, ...lines && { remedy: lines } };
  }

  /** A copy that differs in these parts. */
  with(changes: ErrorOptions & { exit?: ExitCode; message?: string }): KitbagError {
    const { exit = this.exit, message = this.message, ...rest } = changes;
    return new KitbagError(exit, message, { ...this.details, cause: this.cause, remedy: this.remedies, ...rest });
  }

  /** The message behind its file and line, where they are known. */
  get located(): string {
    const { path, line } = this.details;
    return path === undefined ? this.message : `${path}${line === undefined ? "" : `:${line}`}: ${this.message}`;
  }
}

/** The person cancelled a question. It is no failure: the run ends in silence, with a shell's code for Ctrl-C. */
export class Interrupted extends Error {
  readonly exit = 130;
}

/** Runs `work`. If it throws a `KitbagError`, gives what `otherwise` makes of that, or else nothing. */
export function orElse<T, F = undefined>(work: () => T, otherwise?: (error: KitbagError) => F): T | F {
  try {
    return work();
  } catch (error) {
    if (error instanceof KitbagError) return otherwise?.(error) as F;
    throw error;
  }
}

/** `orElse` for a promise. */
export function orElseLater<T, F = undefined>(work: Promise<T>, otherwise?: (error: KitbagError) => F): Promise<T | F> {
  return work.catch((error) => error instanceof KitbagError ? otherwise?.(error) as F : Promise.reject(error));
}

export function hasCause(error: unknown, ...causes: Cause[]): error is KitbagError & { cause: Cause } {
  return error instanceof KitbagError && causes.some((cause) => cause === error.cause);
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
  if (error instanceof TypeError && /Failed (?:caching npm package|loading https?:)/.test(error.message)) {
    const message = "a checkout downloads its libraries once, and cannot now. Go online, or install the npm package";
    return new KitbagError(Exit.unreachable, message);
  }
  const trace = Deno.env.get("KITBAG_DEBUG") && error instanceof Error ? error.stack : undefined;
  const remedy = "This is a fault in kitbag. Please report it, with the output of this command under KITBAG_DEBUG=1.";
  return new KitbagError(Exit.usage, `internal error: ${trace ?? messageOf(error)}`, { remedy });
}

export interface Notice {
  /** `edited`: a hand edit was kept. `waiting`: an unattended run left a change to a person. */
  level: "info" | "warning" | "edited" | "waiting";
  message: string;
  path?: string;
  cause?: Cause;
  /** Follows the message when it is shown. */
  remedy?: Remedy;
  /** Identifies a kept hand edit as it is now, so that a yes replaces it and no later one. */
  edit?: string;
}
