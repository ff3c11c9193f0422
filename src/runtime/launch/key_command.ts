import { reasonOf } from "../../base/disk.ts";
import { expandHome } from "../../base/paths.ts";
import type { Launchable } from "./catalog.ts";
import { refusal } from "./provider.ts";

/** The first line that the command prints, since `pass` keeps notes on the others. No error repeats its output. */
export async function fetchToken(command: readonly string[], profile: Launchable, home: string): Promise<string> {
  const [program = "", ...args] = command.map((word) => expandHome(word, home));
  const failure = (what: string) =>
    refusal(profile.path, `claude.keyCommand: "${program}" ${what}`, "Run it by hand: it must print the token.");
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command(
      program.includes("/") && !program.startsWith("/") ? `${profile.kit}/${program}` : program,
      {
        args,
        // The working folder may be someone else's checkout, whose files must not decide what runs.
        cwd: profile.kit,
        // It may ask for a passphrase, but must not eat a prompt that is piped to Claude.
        stdin: Deno.stdin.isTerminal() ? "inherit" : "null",
        stdout: "piped",
        stderr: "inherit",
      },
    ).output();
  } catch (error) {
    throw failure(error instanceof Deno.errors.NotFound ? "was not found" : `could not start: ${reasonOf(error)}`);
  }
  if (!output.success) throw failure(output.signal ? `was ended by ${output.signal}` : `exited with ${output.code}`);
  const token = new TextDecoder().decode(output.stdout).split("\n")[0]?.trim();
  if (!token || /\p{Cc}/u.test(token)) throw failure("printed no token on its first line");
  return token;
}
