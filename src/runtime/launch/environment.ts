import type { Context } from "../../base/context.ts";
import type { Notice } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { shortName } from "../../kit/models.ts";
import type { Choice } from "./choose.ts";
import type { Models } from "./models.ts";
import type { Provider } from "./provider.ts";
import {
  AUTH_TOKEN,
  BASE_URL,
  EFFORT,
  foreignHost,
  isProviderVariable,
  type Variables,
} from "../../kit/claude_variables.ts";

/** The names that a launch took from its provider and models, so that a launch inside it can clear them. */
const LAUNCH_NAMES = "KITBAG_LAUNCH_VARS";

/** How Claude's environment differs from the launcher's. */
export interface Environment {
  set: Variables;
  cleared: string[];
  /** The part of `set` that the statusline reads. Empty values too, so that nothing of an outer launch shows. */
  active: Variables;
}

/** Stands for the token until `keyCommand` has run. */
const PENDING = "(from claude.keyCommand)";

export function environmentFor(
  { env, home, cwd }: Context,
  { profile, mode, project }: Choice,
  provider: Provider | undefined,
  models: Models,
  notices: Notice[],
): Environment {
  const own = { ...provider?.variables, ...models.pins, ...provider?.keyCommand && { [AUTH_TOKEN]: PENDING } };
  const unwanted = new Set([
    ...env[LAUNCH_NAMES]?.split(" ") ?? [],
    ...Object.keys(own),
    ...provider ? Object.keys(env).filter(isProviderVariable) : [],
    // These would beat --effort, and the model that a consult asks for.
    ...mode?.effort ? [EFFORT] : [],
    ...models.escalatesTo ? ["CLAUDE_CODE_SUBAGENT_MODEL_FORCE"] : [],
    ...env.DENO_NO_UPDATE_CHECK === "kitbag" ? ["DENO_NO_UPDATE_CHECK"] : [],
    "CLAUDE_CONFIG_DIR",
    LAUNCH_NAMES,
  ]);

  const shellHost = unwanted.has(BASE_URL) ? undefined : foreignHost(env[BASE_URL]);
  if (shellHost) {
    notices.push({ level: "info", message: `your shell exports ${BASE_URL}, so Claude talks to ${shellHost}.` });
  }
  const active = {
    CLAUDE_PROFILE: profile.name,
    CLAUDE_MODE: mode?.name ?? "",
    CLAUDE_DRIVER: shortName(models.driver ?? ""),
    CLAUDE_MODEL_ID: models.driver ?? "",
    CLAUDE_ESCALATES_TO: shortName(models.escalatesTo ?? ""),
    CLAUDE_PROJECT: project ?? "",
    CLAUDE_PROVIDER: provider?.host ?? shellHost ?? "",
  };

  const set: Variables = Object.fromEntries(
    Object.entries(own).filter(([name, value]) => value !== "" && name !== "CLAUDE_CONFIG_DIR"),
  );
  if (Object.keys(set).length > 0) set[LAUNCH_NAMES] = Object.keys(set).join(" ");
  if (!profile.isClaudesDefault) set.CLAUDE_CONFIG_DIR = profile.folder;
  if (env.CLAUDE_CONFIG_DIR && !env.CLAUDE_PROFILE) {
    set.KITBAG_CLAUDE_CONFIG_DIR = absolutePath(env.CLAUDE_CONFIG_DIR, home, cwd);
  }
  if (project) set.PWD = project;
  Object.assign(set, active);
  const cleared = [...unwanted].filter((name) => env[name] !== undefined && !Object.hasOwn(set, name)).sort();
  return { set, cleared, active };
}

export function applied({ set, cleared }: Environment, inherited: Context["env"]): Variables {
  const kept = Object.entries(inherited).filter(([name]) => !cleared.includes(name));
  return { ...Object.fromEntries(kept.map(([name, value = ""]) => [name, value])), ...set };
}
