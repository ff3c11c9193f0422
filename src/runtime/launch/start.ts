import { type Context, isExecutable, placesOnPath } from "../../base/context.ts";
import { type Disk, reasonOf } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { expandHome } from "../../base/paths.ts";
import { replaceFile } from "../../base/write.ts";
import { envEditor } from "../../formats/env.ts";
import type { Client, Fetched, Launchable, LaunchRequest, Prepared } from "./client.ts";
import { applied } from "./environment.ts";

const DEPTH = "KITBAG_LAUNCH_DEPTH";
const MAX_DEPTH = 8;
const MAX_WRAPPER_BYTES = 8192;

/** All of a launch, checked. */
export interface Launch extends LaunchRequest, Prepared {
  client: Client;
  /** The client's executable, if there is one. */
  program: string | undefined;
}

/** Passes over a script of the client's name that calls the launcher. */
export function findProgram(disk: Disk, context: Context, { id, programFolders }: Client): string | undefined {
  const callsLauncher = (path: string): boolean =>
    (disk.status(disk.real(path))?.size ?? 0) < MAX_WRAPPER_BYTES &&
    new RegExp(`^[^#\\n]*(?:\\b${id}-profile|\\bkitbag['"]? +launch)['"]?\\s.*\\$(?:\\{?[@*]|argv)`, "m")
      .test(orElse(() => disk.text(path)) ?? "");
  return [...placesOnPath(context, id), ...programFolders.map((folder) => `${context.home}/${folder}/${id}`)]
    .find((path) => isExecutable(disk, path) && !callsLauncher(path));
}

/** The first line that the command prints, since `pass` keeps notes on the others. No error repeats its output. */
async function fetchValue({ key, command }: Fetched, profile: Launchable, home: string): Promise<string> {
  const [program = "", ...args] = command.map((word) => expandHome(word, home));
  const failure = (what: string): KitbagError =>
    new KitbagError(Exit.refused, `${key}: "${program}" ${what}`, {
      path: profile.path,
      remedy: "Run it by hand: it must print the token.",
    });
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command(
      program.includes("/") && !program.startsWith("/") ? `${profile.kit}/${program}` : program,
      {
        args,
        // The working folder may be someone else's checkout, whose files must not decide what runs.
        cwd: profile.kit,
        // It may ask for a passphrase, but must not eat a prompt that is piped to the client.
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

export function programMissing({ id, agent, install }: Client): KitbagError {
  return new KitbagError(Exit.usage, `cannot find ${id} on PATH`, { remedy: `Install ${agent.name}: \`${install}\`` });
}

/** Sessions read their own environment. The file is for tools outside them, so failing to write it stops nothing. */
function recordActiveMode({ disk, profile, environment: { active } }: Launch): Notice[] {
  if (!active) return [];
  const path = `${profile.folder}/active-mode.env`;
  const text = Object.entries(active).reduce(
    (lines, [name, value]) => envEditor.write(lines, { key: [name] }, value.replace(/\p{Cc}/gu, " "), {}),
    "",
  );
  if (orElse(() => disk.text(path)) === text) return [];
  return orElse(() => replaceFile(path, text), ({ message }): Notice[] => [{ level: "warning", path, message }]) ?? [];
}

/** Runs the profile's commands and records the mode. Returns the function that starts the client. */
export async function readyToSpawn(
  launch: Launch,
  warn: (notices: Notice[]) => void,
): Promise<() => Deno.ChildProcess> {
  const { client, context, program, args, cwd, profile, environment } = launch;
  if (program === undefined) throw programMissing(client);
  const env = applied(environment, context.env);
  // A wrapper may reach the launcher in a way that its text does not show.
  const depth = Number(env[DEPTH]) || 0;
  if (depth >= MAX_DEPTH) {
    throw new KitbagError(Exit.usage, `starts the launcher again, ${depth} times so far`, {
      path: program,
      remedy: `Remove that script, or give the launcher the real ${client.id}'s path as its first word.`,
    });
  }
  env[DEPTH] = String(depth + 1);
  // One at a time, since each may ask for a passphrase.
  for (const fetched of environment.fetched) env[fetched.name] = await fetchValue(fetched, profile, context.home);
  warn(recordActiveMode(launch));
  return () => {
    try {
      return new Deno.Command(program, { args, cwd, env, clearEnv: true }).spawn();
    } catch (error) {
      throw new KitbagError(Exit.usage, `cannot be started: ${reasonOf(error)}`, {
        path: program,
        remedy: (error as { code?: string }).code === "E2BIG"
          ? "Shorten the mode's text."
          : `Check that \`${client.id} --version\` works.`,
      });
    }
  };
}
