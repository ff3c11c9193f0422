import type { Context } from "../../../base/context.ts";
import type { Disk } from "../../../base/disk.ts";
import type { Notice } from "../../../base/errors.ts";
import { LOGIN_FOLDER, loginEvidence } from "./account.ts";
import { type Provider, refusal } from "./provider.ts";
import { readableVariables, type Settings, variablesIn } from "./settings.ts";
import {
  API_KEY,
  AUTH_TOKEN,
  BASE_URL,
  CUSTOM_HEADERS,
  foreignHost,
  isAuth,
  isRouting,
  LOGIN_TOKEN,
  providerFile,
  type Variables,
} from "../../../kit/claude_variables.ts";

function hasSameEffect(name: string, ours: string, theirs: string): boolean {
  const normal = (value: string): string =>
    name === BASE_URL ? foreignHost(value) ? value.replace(/\/+$/, "") : "" : value.replace(/^(?:0|false)$/, "");
  return normal(ours) === normal(theirs);
}

function checkSettings({ path, read }: Settings, provider: Provider): void {
  const data = read();
  const remedy = `Remove it there, and keep the provider in ${provider.path} alone.`;
  const party = provider.host ?? "Anthropic";
  for (const [name, value] of variablesIn(data)) {
    if (hasSameEffect(name, provider.variables[name] ?? "", value)) continue;
    if (isRouting(name)) {
      throw refusal(
        path,
        `env.${name} overrides the launcher, so the credential for ${party} would go elsewhere`,
        remedy,
      );
    }
    if (isAuth(name) || name === CUSTOM_HEADERS && /^[\w-]*(?:auth|key|token)[\w-]*:/im.test(value)) {
      throw refusal(path, `env.${name} overrides the launcher, so another credential could reach ${party}`, remedy);
    }
  }
  if (data.apiKeyHelper) {
    throw refusal(
      path,
      `apiKeyHelper would send a second credential to ${party}`,
      "Remove it, or make it the profile's claude.keyCommand.",
    );
  }
}

function valuesIn(places: Settings[], wanted: string): string[] {
  return places.flatMap(readableVariables).flatMap(([name, value]) => name === wanted && value ? value : []);
}

/** A server in the settings may have relied on the shell's key. Without that key, it would get the profile's login. */
export function guardWithheldKey(all: Settings[], withheld: readonly string[], { env }: Context, folder: string): void {
  const key = [AUTH_TOKEN, API_KEY].find((name) => withheld.includes(name) && env[name]);
  if (!key || valuesIn(all, AUTH_TOKEN).length > 0) return;
  for (const settings of all) {
    const host = foreignHost(valuesIn([settings], BASE_URL)[0]);
    if (!host) continue;
    throw refusal(
      settings.path,
      `env.${BASE_URL} has no token, since this profile does not get your shell's ${key}. Its login would go to ${host}`,
      `Move it to ${providerFile(folder)}, with ${AUTH_TOKEN}. If the login is meant for that server, unset ${key}.`,
    );
  }
}

/** Where the login is the credential, a project may not send it to a server that the user has not named. */
function guardLogin(all: Settings[], inherited: Context["env"]): void {
  // A token outranks the login.
  if (inherited[AUTH_TOKEN] || valuesIn(all, AUTH_TOKEN).length > 0) return;
  const named = [inherited[BASE_URL], ...valuesIn(all.filter(({ isProjects }) => !isProjects), BASE_URL)];
  for (const settings of all) {
    const host = foreignHost(valuesIn([settings], BASE_URL)[0]);
    if (!host || named.some((url) => foreignHost(url) === host)) continue;
    throw refusal(
      settings.path,
      `env.${BASE_URL} is set with no token, so Claude could send your Anthropic login or key to ${host}`,
      `Set env.${AUTH_TOKEN} in settings.local.json beside it, or the same env.${BASE_URL} if you trust that server.`,
    );
  }
}

/**
 * Stops a launch in which a credential could reach another party than the one it is for. `inherited` is the shell's
 * environment, as far as Claude gets it.
 */
export function guardCredential(
  disk: Disk,
  provider: Provider | undefined,
  folder: string,
  state: Settings,
  all: Settings[],
  inherited: Context["env"],
): void {
  if (!provider || !(provider.credential || provider.variables[LOGIN_TOKEN])) return guardLogin(all, inherited);
  for (const settings of [...all, state]) checkSettings(settings, provider);
  const moved = [
    inherited[LOGIN_FOLDER],
    ...all.map((settings) => Object.fromEntries(readableVariables(settings))[LOGIN_FOLDER]),
  ];
  const folders = [folder, ...moved.flatMap((each) => each || [])];
  const login = provider.host && provider.credential === API_KEY && loginEvidence(disk, folders, state);
  if (!login) return;
  throw refusal(
    provider.path,
    `${API_KEY} is set in a profile that is logged in to Anthropic (see ${login}). Claude asks whether to use the ` +
      `key, and on its default answer sends the login to ${provider.host}`,
    `Rename ${API_KEY} to ${AUTH_TOKEN}, or give this provider a profile of its own.`,
  );
}

/** What settings change about a launch, where no credential of the profile's is at stake. `origin` names `wanted`. */
export function settingsNotices(
  all: Settings[],
  provider: Provider | undefined,
  wanted: Variables,
  origin = "this launch's own",
): Notice[] {
  return all.flatMap((settings) =>
    readableVariables(settings).flatMap(([name, value]): Notice[] => {
      const { path } = settings;
      const host = name === BASE_URL && !provider?.host && foreignHost(value);
      if (host) return [{ level: "info", path, message: `env.${name} makes Claude talk to ${host}.` }];
      const isOverridden = Object.hasOwn(wanted, name) && wanted[name] !== value;
      return isOverridden ? [{ level: "warning", path, message: `env.${name} overrides ${origin}.` }] : [];
    })
  );
}
