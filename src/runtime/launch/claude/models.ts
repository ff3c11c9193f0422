import { Exit, KitbagError, orElse } from "../../../base/errors.ts";
import { BASE_URL, isRouting, type Variables } from "../../../kit/claude_variables.ts";
import {
  aliasOf,
  aliasVariable,
  isFullId,
  MODEL_ALIASES,
  modelId,
  modelsOfMode,
  modelTable,
} from "../../../kit/models.ts";
import type { Launchable, LaunchRequest } from "../client.ts";
import { isSwitchedOn } from "./account.ts";
import type { Provider } from "./provider.ts";
import { readableVariables, type Settings } from "./settings.ts";

export interface Models {
  /** Full ids where we know them. With neither a mode nor a `--model`, Claude chooses the driver. */
  driver: string | undefined;
  escalatesTo: string | undefined;
  /** A subagent can ask only for an alias, so a model is pinned by redefining one. */
  pins: Variables;
}

function profileModels({ claude, path }: Launchable): Variables {
  const models = Object.entries(claude?.models ?? {});
  const [name, alias] = models.find(([, id]) => MODEL_ALIASES.includes(id.toLowerCase())) ?? [];
  if (name === undefined) return Object.fromEntries(models.map(([key, id]) => [key.toLowerCase(), id]));
  throw new KitbagError(Exit.usage, `claude.models.${name}: "${alias}" is an alias, which a client update can move`, {
    path,
    remedy: `Give a full id, such as ${modelTable().get("opus")}.`,
  });
}

function byAlias(idOf: (alias: string) => string | false | undefined): Variables {
  return Object.fromEntries(MODEL_ALIASES.map((alias) => [alias, idOf(alias)]).filter(([, id]) => id));
}

function providerModels(variables: Variables = {}): Variables {
  const main = variables.ANTHROPIC_MODEL;
  return byAlias((alias) => variables[aliasVariable(alias)] || !MODEL_ALIASES.includes(main ?? "") && main);
}

/** What the aliases mean to plain `claude` here. A cloud has ids of its own, which only Claude knows. */
function usersModels(inherited: Partial<Variables>, settings: readonly Settings[]): Variables {
  const variables = { ...inherited, ...Object.fromEntries(settings.flatMap(readableVariables)) };
  const hasOwnIds = settings.some(({ read }) => orElse(read)?.modelOverrides) ||
    Object.entries(variables).some(([name, value]) => isRouting(name) && name !== BASE_URL && isSwitchedOn(value));
  return byAlias((alias) => variables[aliasVariable(alias)] || hasOwnIds && alias);
}

/** `typed` is a `--model` among the user's arguments, and `inherited` the shell's environment as far as Claude gets it. */
export function resolveModels(
  { profile, mode, options, notices }: LaunchRequest,
  provider: Provider | undefined,
  typed: string | undefined,
  inherited: Partial<Variables>,
  settings: readonly Settings[],
): Models {
  const overrides = { ...profileModels(profile), ...providerModels(provider?.variables) };
  const users = usersModels({ ...inherited, ...provider?.variables }, settings);
  const table = modelTable({ ...users, ...overrides });
  const { driver, escalatesTo } = mode ? modelsOfMode(mode, table) : {};
  const pins = Object.fromEntries(
    Object.entries(byAlias((alias) => overrides[alias])).map(([alias, id]) => [aliasVariable(alias), id]),
  );
  if (mode?.escalates_to && escalatesTo && isFullId(escalatesTo)) {
    pins[aliasVariable(aliasOf(mode.escalates_to) ?? "opus")] = escalatesTo;
  }

  const saved = settings.map(({ read }) => orElse(read)?.model).findLast((model) => typeof model === "string");
  const main = typed ?? mode?.driver ?? (provider?.variables.ANTHROPIC_MODEL || saved || "opus");
  for (const name of new Set([main, mode?.escalates_to].map((name) => name?.toLowerCase().replace(/\[.*/, "") ?? ""))) {
    if (!provider?.host || options.subcommand || !table.has(name) || overrides[name] || users[name]) continue;
    const message = `names no model for ${name}, so ${provider.host} is asked for ${table.get(name)}. ` +
      `Set ANTHROPIC_MODEL or ${aliasVariable(name)}.`;
    notices.push({ level: "info", path: provider.path, message });
  }
  return { driver: typed === undefined ? driver : modelId(table, typed) ?? typed, escalatesTo, pins };
}
