// Slow to load: import it only when there is a question to ask.
import { isCancel, updateSettings } from "@clack/prompts";
import { Interrupted } from "./errors.ts";
import { listen } from "./signals.ts";

// Ctrl-D closes the input, after which a prompt would wait for ever.
updateSettings({ aliases: { "\x04": "cancel" } });

export { confirm, multiselect, password, select, text } from "@clack/prompts";

/** Gives the answer, or throws `Interrupted`. A signal ends the run as it would have, once the terminal is put back. */
export async function ask<Options, Answer>(
  prompt: (options: Options & { signal: AbortSignal }) => Promise<Answer>,
  options: Options,
): Promise<Exclude<Answer, symbol>> {
  const closer = new AbortController();
  using listening = listen(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"], (signal) => {
    // After a hang-up there may be no terminal left to put back.
    try {
      closer.abort();
    } finally {
      listening[Symbol.dispose]();
      Deno.kill(Deno.pid, signal);
    }
  });
  const answer = await prompt({ ...options, signal: closer.signal });
  // Another thread delivers the signal.
  if (closer.signal.aborted) await new Promise((resolve) => setTimeout(resolve, 200));
  if (isCancel(answer)) throw new Interrupted();
  return answer as Exclude<Answer, symbol>;
}
