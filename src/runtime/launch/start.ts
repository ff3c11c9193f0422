import type { Context } from "../../base/context.ts";
import { reasonOf } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import { replaceFile } from "../../base/write.ts";
import { envEditor } from "../../formats/env.ts";
import { applied } from "./environment.ts";
import { fetchToken } from "./key_command.ts";
import type { Launch } from "./prepare.ts";
import { AUTH_TOKEN } from "./variables.ts";

export function claudeMissing(): KitbagError {
  return new KitbagError(Exit.usage, "cannot find claude on PATH", {
    remedy: "Install Claude Code: `npm install -g @anthropic-ai/claude-code`",
  });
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
