import type { Context } from "../../base/context.ts";
import { reasonOf } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { expandHome } from "../../base/paths.ts";
import { replaceFile } from "../../base/write.ts";
import { envEditor } from "../../formats/env.ts";
import type { Launchable } from "./catalog.ts";
import { applied } from "./environment.ts";
import type { Launch } from "./prepare.ts";
import { refusal } from "./provider.ts";
import { AUTH_TOKEN } from "../../kit/claude_variables.ts";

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

export function claudeMissing(): KitbagError {
  const remedy = "Install Claude Code: `npm install -g @anthropic-ai/claude-code`";
  return new KitbagError(Exit.usage, "cannot find claude on PATH", { remedy });
}

/** Sessions read their own environment. The file is for tools outside them, so failing to write it stops nothing. */
function recordActiveMode({ profile, environment }: Launch): Notice[] {
  const path = `${profile.folder}/active-mode.env`;
  const text = Object.entries(environment.active).reduce(
    (lines, [name, value]) => envEditor.write(lines, { key: [name] }, value.replace(/\p{Cc}/gu, " "), {}),
    "",
  );
  return orElse(() => replaceFile(path, text), ({ message }): Notice[] => [{ level: "warning", path, message }]) ?? [];
}

/** Fetches the token and records the mode. Returns the function that starts Claude. */
export async function readyToSpawn(
  launch: Launch,
  context: Context,
  warn: (notices: Notice[]) => void,
): Promise<() => Deno.ChildProcess> {
  const { program, args, cwd, profile, provider } = launch;
  if (program === undefined) throw claudeMissing();
  const env = applied(launch.environment, context.env);
  if (provider?.keyCommand) env[AUTH_TOKEN] = await fetchToken(provider.keyCommand, profile, context.home);
  warn(recordActiveMode(launch));
  return () => {
    try {
      return new Deno.Command(program, { args, cwd, env, clearEnv: true }).spawn();
    } catch (error) {
      throw new KitbagError(Exit.usage, `cannot be started: ${reasonOf(error)}`, {
        path: program,
        remedy: (error as { code?: string }).code === "E2BIG"
          ? "Shorten the mode's text."
          : "Check that `claude --version` works.",
      });
    }
  };
}
