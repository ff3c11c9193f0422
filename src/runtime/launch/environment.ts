import type { Context } from "../../base/context.ts";
import { absolutePath, servedSecretsFile } from "../../base/paths.ts";
import type { Variables } from "../../kit/claude_variables.ts";
import { FORCED } from "../../kit/names.ts";
import type { Client, Environment, Fetched, LaunchRequest } from "./client.ts";
import { onlyPrints } from "./options.ts";

/** The names that a launch took from its profile and mode, so that a launch inside it can clear them. */
const LAUNCH_NAMES = "KITBAG_LAUNCH_VARS";

/** A client's part of its environment. */
export interface Wanted extends Pick<Environment, "fetched" | "active"> {
  /** An empty value means that the client must not inherit the name. */
  own: Variables;
  unwanted: readonly string[];
}

/** The variables for the client's folder, for a launched session's profile, and for the user's own folder in one. */
export function folderVariables({ agent }: Client): { folder: string; profile: string; kept: string } {
  const [moving, kept] = agent.home.variables ?? [];
  return { folder: moving?.name ?? "", profile: moving?.unless ?? "", kept: kept?.name ?? "" };
}

/** The shell's own environment, without what an outer launch added to it. */
export function shellVariables({ env }: Context): Context["env"] {
  const added = env[LAUNCH_NAMES]?.split(" ") ?? [];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !added.includes(name)));
}

export function secretsOf({ secrets = {} }: LaunchRequest["profile"]): Fetched[] {
  return Object.entries(secrets).map(([name, command]) => ({ name, key: `secrets.${name}`, command }));
}

/** Returns the secrets that a session gets. One that a server's script fetches stays out of the model's shell. */
export function sessionSecrets({ id }: Client, { profile, disk, context }: LaunchRequest): Fetched[] {
  const served = profile.secrets && disk.text(servedSecretsFile(context.kitbagHome, id, profile.name))?.split("\n");
  return secretsOf(profile).filter(({ name }) => !served?.includes(name));
}

export function environmentFor(client: Client, request: LaunchRequest, wanted: Wanted): Environment {
  const { context: { env, home, cwd }, profile, project, options } = request;
  const names = folderVariables(client);
  const fetched = onlyPrints(options) ? [] : wanted.fetched.filter(({ name }) => name !== names.folder);
  // Each stands for its value until the command has run.
  const own = { ...wanted.own, ...Object.fromEntries(fetched.map(({ name, key }) => [name, `(from ${key})`])) };
  const set: Variables = Object.fromEntries(
    Object.entries(own).filter(([name, value]) => value !== "" && name !== names.folder),
  );
  if (Object.keys(set).length > 0) set[LAUNCH_NAMES] = Object.keys(set).join(" ");
  if (!profile.isUsualFolder) set[names.folder] = profile.folder;
  const usersOwn = !env[names.profile] && env[names.folder];
  if (usersOwn) set[names.kept] = absolutePath(usersOwn, home, cwd);
  if (project) set.PWD = project;
  if (options.force) set[FORCED] = "1";
  Object.assign(set, { [names.profile]: profile.name }, wanted.active);

  const unwanted = new Set([
    ...env[LAUNCH_NAMES]?.split(" ") ?? [],
    ...Object.keys(own),
    ...wanted.unwanted,
    ...env.DENO_NO_UPDATE_CHECK === "kitbag" ? ["DENO_NO_UPDATE_CHECK"] : [],
    names.folder,
    LAUNCH_NAMES,
    FORCED,
  ]);
  const cleared = [...unwanted].filter((name) => env[name] !== undefined && !Object.hasOwn(set, name)).sort();
  return { set, cleared, fetched, active: wanted.active };
}

export function applied({ set, cleared }: Environment, inherited: Context["env"]): Variables {
  const kept = Object.entries(inherited).filter(([name]) => !cleared.includes(name));
  return { ...Object.fromEntries(kept.map(([name, value = ""]) => [name, value])), ...set };
}
