import { ResultCache } from "../../base/cache.ts";
import { absolutePath, type Context } from "../../base/context.ts";
import type { Choice } from "./choose.ts";
import type { Options } from "./options.ts";

/**
 * Loading the schemas and the YAML parser takes half of a launch, so a choice that needed no question is remembered.
 * Providers and settings never are.
 */
export function choiceCache(context: Context, options: Options, canAsk: boolean): ResultCache<Choice> {
  const { home, cwd, env } = context;
  const paths = [options.project, env.CLAUDE_CONFIG_DIR, env.KITBAG_CLAUDE_CONFIG_DIR].map((path) =>
    path && absolutePath(path, home, cwd)
  );
  const { profile, mode, preset, noKit } = options;
  return new ResultCache(context, "launch", [profile, mode, preset, noKit, canAsk, paths, !env.CLAUDE_PROFILE]);
}
