import { Exit, KitbagError, messageOf } from "../core/errors.ts";

/** Anything that was thrown, as an error that can be shown without a stack trace. */
export function asFailure(error: unknown): KitbagError {
  if (error instanceof KitbagError) return error;
  const trace = Deno.env.get("KITBAG_DEBUG") && error instanceof Error ? error.stack : undefined;
  return new KitbagError(Exit.usage, `internal error: ${trace ?? messageOf(error)}`, {
    remedy: "This is a fault in kitbag. Please report it, with the output of this command under KITBAG_DEBUG=1.",
  });
}
