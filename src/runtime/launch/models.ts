import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { aliasOf, aliasVariable, MODEL_ALIASES, modelId, modelsOfMode, modelTable } from "../../kit/models.ts";
import type { Choice } from "./choose.ts";
import type { Provider } from "./provider.ts";
import type { Variables } from "../../kit/claude_variables.ts";

export interface Models {
  /** Full ids. With neither a mode nor a `--model`, Claude chooses the driver. */
  driver: string | undefined;
  escalatesTo: string | undefined;
  /** A subagent can ask only for an alias, so a model is pinned by redefining one. */
  pins: Variables;
}

function profileModels({ claude, path }: Choice["profile"]): Variables {
  const models = Object.entries(claude?.models ?? {});
  const [name, alias] = models.find(([, id]) => MODEL_ALIASES.includes(id.toLowerCase())) ?? [];
  if (name === undefined) return Object.fromEntries(models.map(([key, id]) => [key.toLowerCase(), id]));
  throw new KitbagError(Exit.usage, `claude.models.${name}: "${alias}" is an alias, which a client update can move`, {
    path,
    remedy: `Give a full id, such as ${modelTable().get("opus")}.`,
  });
}

function providerModels(variables: Variables = {}): Variables {
  const main = variables.ANTHROPIC_MODEL;
  return Object.fromEntries(MODEL_ALIASES.flatMap((alias) => {
    const id = variables[aliasVariable(alias)] || !MODEL_ALIASES.includes(main ?? "") && main;
    return id ? [[alias, id]] : [];
  }));
}

/** `typed` is a `--model` among the user's arguments for Claude. */
export function resolveModels(
  { profile, mode }: Choice,
  provider: Provider | undefined,
  typed: string | undefined,
  notices: Notice[],
): Models {
  const ofProvider = providerModels(provider?.variables);
  const overrides = { ...profileModels(profile), ...ofProvider };
  const table = modelTable(overrides);
  const { driver, escalatesTo } = mode ? modelsOfMode(mode, table) : {};
  const pins: Variables = {};
  for (const [alias, id] of Object.entries(overrides)) {
    if (MODEL_ALIASES.includes(alias)) pins[aliasVariable(alias)] = id;
  }
  if (mode?.escalates_to && escalatesTo) pins[aliasVariable(aliasOf(mode.escalates_to) ?? "opus")] = escalatesTo;

  for (const name of new Set([typed ?? mode?.driver, mode?.escalates_to].map((name) => name?.toLowerCase() ?? ""))) {
    if (!provider?.host || !table.has(name) || Object.hasOwn(overrides, name)) continue;
    const message = `names no model for ${name}, so ${provider.host} is asked for ${table.get(name)}. ` +
      `Set ANTHROPIC_MODEL or ${aliasVariable(name)}.`;
    notices.push({ level: "info", path: provider.path, message });
  }
  return { driver: typed === undefined ? driver : modelId(table, typed) ?? typed, escalatesTo, pins };
}
