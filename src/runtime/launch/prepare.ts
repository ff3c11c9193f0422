import { type Context, findOnPath } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/notice.ts";
import type { Choice } from "./choose.ts";
import { claudeArguments, flagValue } from "./claude_args.ts";
import { applied, type Environment, environmentFor } from "./environment.ts";
import { guardCredential, settingsNotices } from "./guard.ts";
import { resolveModels } from "./models.ts";
import { loadProvider, type Provider } from "./provider.ts";
import { settingsFile, settingsOf } from "./settings.ts";
import { EFFORT } from "./variables.ts";

/** All of a launch, checked. Preparing it runs and writes nothing. */
export interface Launch extends Choice {
  /** Claude's executable, if there is one. */
  program: string | undefined;
  args: string[];
  cwd: string;
  environment: Environment;
  provider: Provider | undefined;
}

/** Claude's installers use these folders, which a person may reach only through a shell alias. */
function findClaude(context: Context): string | undefined {
  const { env, home } = context;
  return findOnPath({ ...context, env: { PATH: `${env.PATH}:${home}/.local/bin:${home}/.claude/local` } }, "claude");
}

export function prepare(
  disk: Disk,
  context: Context,
  choice: Choice,
  given: readonly string[],
  notices: Notice[],
): Launch {
  const { profile, mode, project: cwd = context.cwd } = choice;
  const provider = loadProvider(disk, context.kitbagHome, profile, notices);
  const models = resolveModels(choice, provider, flagValue(given, "--model"), notices);
  const args = claudeArguments(given, mode, models.driver, notices);
  const environment = environmentFor(context, choice, provider, models, notices);

  const settings = settingsOf(disk, context, profile.folder, cwd, flagValue(given, "--settings"));
  const state = settingsFile(disk, `${environment.set.CLAUDE_CONFIG_DIR ?? context.home}/.claude.json`);
  guardCredential(disk, provider, profile.folder, state, settings, applied(environment, context.env));
  const effort = mode?.effort && flagValue(args, "--effort");
  notices.push(...settingsNotices(settings, provider, { ...models.pins, ...effort && { [EFFORT]: effort } }));
  if (effort && (environment.set[EFFORT] ?? effort) !== effort) {
    notices.push({ level: "info", path: provider?.path, message: `${EFFORT} replaces the effort ${effort}.` });
  }
  return { ...choice, program: findClaude(context), args, cwd, environment, provider };
}
