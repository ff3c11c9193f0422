import type { Context } from "../../../base/context.ts";
import type { Disk } from "../../../base/disk.ts";
import { valueAt } from "../../../base/json.ts";
import { BASE_URL, EFFORT, foreignHost, isAuth } from "../../../kit/claude_variables.ts";
import { shortName } from "../../../kit/models.ts";
import type { Client, Launchable, LaunchRequest, Prepared } from "../client.ts";
import { applied, environmentFor, sessionSecrets, type Wanted } from "../environment.ts";
import { type Inheritance, inheritanceOf, withheldNotices } from "./account.ts";
import { claudeArguments, flagValue } from "./arguments.ts";
import { guardCredential, guardWithheldKey, settingsNotices } from "./guard.ts";
import { type Models, resolveModels } from "./models.ts";
import { loadProvider, type Provider } from "./provider.ts";
import { settingsFile, settingsOf, stateFile } from "./settings.ts";

export function accountOf(disk: Disk, context: Context, profile: Launchable): string {
  const provider = loadProvider(disk, profile, []);
  if (provider?.host ?? provider?.credential) return provider.host ?? "its own key";
  const state = stateFile(disk, context, profile).read();
  const email = valueAt(state, ["oauthAccount", "emailAddress"]);
  if (typeof email === "string") return email;
  const hasLogin = state.primaryApiKey ??
    settingsFile(disk, `${profile.folder}/.credentials.json`).read().claudeAiOauth;
  return hasLogin ? "logged in" : "no login";
}

function wantedVariables(
  client: Client,
  request: LaunchRequest,
  provider: Provider | undefined,
  models: Models,
  { inherited, withheld }: Inheritance,
): Wanted {
  const { profile, mode, project, notices } = request;
  const shellHost = foreignHost(inherited[BASE_URL]);
  if (shellHost) {
    notices.push({ level: "info", message: `your shell exports ${BASE_URL}, so Claude talks to ${shellHost}.` });
  }
  return {
    own: { ...provider?.variables, ...models.pins },
    fetched: [
      ...provider?.fetched ? [provider.fetched] : [],
      ...sessionSecrets(client, request).filter(({ name }) => !isAuth(name)),
    ],
    unwanted: [
      ...withheld,
      // These would beat --effort, and the model that a consult asks for.
      ...mode?.effort ? [EFFORT] : [],
      ...models.escalatesTo ? ["CLAUDE_CODE_SUBAGENT_MODEL_FORCE"] : [],
    ],
    active: {
      CLAUDE_PROFILE: profile.name,
      CLAUDE_MODE: mode?.name ?? "",
      CLAUDE_DRIVER: shortName(models.driver ?? ""),
      CLAUDE_MODEL_ID: models.driver ?? "",
      CLAUDE_ESCALATES_TO: shortName(models.escalatesTo ?? ""),
      CLAUDE_PROJECT: project ?? "",
      CLAUDE_PROVIDER: provider?.host ?? shellHost ?? "",
    },
  };
}

// Few launches need these. Their names are computed, so that Deno does not analyse them for the others.
const loadouts = (): Promise<typeof import("./loadout.ts")> => import(import.meta.resolve("./loadout.ts"));
const forks = (): Promise<typeof import("./fork.ts")> => import(import.meta.resolve("./fork.ts"));
const parties = (): Promise<typeof import("./party.ts")> => import(import.meta.resolve("./party.ts"));

export async function prepare(client: Client, request: LaunchRequest): Promise<Prepared> {
  const { disk, context, profile, mode, from, options, cwd, notices } = request;
  const provider = loadProvider(disk, profile, notices);
  if (provider?.fetched && provider.variables[BASE_URL] !== profile.claude?.provider?.[BASE_URL]) {
    (await parties()).checkCommandsParty(disk, context.kitbagHome, profile, provider);
  }
  const given = from ? (await forks()).forkedArguments(request, from, accountOf(disk, context, profile)) : options.args;
  const typedSettings = flagValue(given, "--settings");
  const settings = settingsOf(disk, context, profile.folder, cwd, typedSettings);
  const inheritance = inheritanceOf(request, provider);
  const models = resolveModels(request, provider, flagValue(given, "--model"), inheritance.inherited, settings);
  const hasLoadout = mode?.skills ?? mode?.mcp ?? mode?.plugins;
  const loadout = hasLoadout && (await loadouts()).settingsFor(client, request, typedSettings);
  const args = claudeArguments(
    given,
    mode,
    { model: models.driver, settings: loadout },
    notices,
    options.mode !== undefined,
  );
  const environment = environmentFor(client, request, wantedVariables(client, request, provider, models, inheritance));

  if (!provider?.credential) guardWithheldKey(settings, inheritance.withheld, context, profile.folder);
  guardCredential(
    disk,
    provider,
    profile.folder,
    stateFile(disk, context, profile),
    settings,
    applied(environment, context.env),
  );
  if (!provider) notices.push(...withheldNotices(request, inheritance));
  const effort = mode?.effort && flagValue(args, "--effort");
  notices.push(...settingsNotices(settings, provider, { ...models.pins, ...effort && { [EFFORT]: effort } }));
  if (effort && (environment.set[EFFORT] ?? effort) !== effort) {
    notices.push({ level: "info", path: provider?.path, message: `${EFFORT} replaces the effort ${effort}.` });
  }
  return { args, environment };
}
