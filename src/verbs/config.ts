import { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { commaList } from "../base/lists.ts";
import { absolutePath } from "../base/paths.ts";
import { columns } from "../base/terminal.ts";
import { unknownName } from "../base/words.ts";
import { agentIds } from "../edit/add/mod.ts";
import type { Machine } from "../engine/machine.ts";
import { BUILTIN, USER } from "../kit/names.ts";
import { Catalog } from "../runtime/launch/catalog.ts";
import { client as claudeClient } from "../runtime/launch/claude/mod.ts";
import { client as codexClient } from "../runtime/launch/codex/mod.ts";
import { requireUsable } from "../sources/tree.ts";
import { type Config, DEFAULTS, loadConfig } from "../state/config.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { badValue, configValue } from "./shared/values.ts";
import { CONFIG_KEYS } from "./table.ts";

type Key = typeof CONFIG_KEYS[number];

function keyOf(typed: string): Key {
  const key = CONFIG_KEYS.find((each) => each.toLowerCase() === typed.replace(/[-_]/g, "").toLowerCase());
  if (!key) throw unknownName("setting", typed, [...CONFIG_KEYS, "vars.NAME"]);
  return key;
}

function knownProfile({ disk, context }: Machine, typed: string): string {
  const catalogs = [claudeClient, codexClient].map((client) => new Catalog(disk, context, client));
  if (catalogs.some((catalog) => catalog.knows(typed))) return typed;
  throw unknownName("profile", typed, [...new Set(catalogs.flatMap((catalog) => catalog.profileNames()))]);
}

function parsed(machine: Machine, key: Key, typed: string): Config[Key] {
  if (key === "agents") return agentIds(machine, commaList([typed]) ?? []);
  if (key === "profile") return knownProfile(machine, typed);
  if (key !== "kit") return configValue(key, typed);
  if (typed === BUILTIN) return typed;
  const folder = absolutePath(typed, machine.context.home, machine.context.cwd);
  requireUsable(machine.disk, folder, "kit");
  return folder;
}

function oneValue(key: string, value: unknown = null): Result {
  return { data: { key, value }, lines: (paint) => [paint(undefined, String(value ?? ""))], verbatim: true };
}

function get({ context }: Call, key: Key | undefined): Result {
  const config: Partial<Config> = { ...DEFAULTS, ...loadConfig(new Disk(), context) };
  const shown = (each: Key): string => String(config[each] ?? "");
  if (key) return oneValue(key, config[key]);
  const data = { config: Object.fromEntries(CONFIG_KEYS.map((each) => [each, config[each] ?? null])) };
  return {
    data,
    lines: (paint) =>
      columns(CONFIG_KEYS.map((each) => [each, shown(each) || "(not set)"])).map((row) => paint(undefined, row)),
  };
}

/** `vars.NAME` is one variable for templates. */
async function variable(call: Call, action: string, name: string, value: string | undefined): Promise<Result> {
  if (action === "get") return oneValue(`vars.${name}`, loadConfig(new Disk(), call.context).vars?.[name]);
  if (action === "set" && name === "") throw badValue("the key", "vars.", "vars.NAME");
  const request = {
    edit({ config }: Machine) {
      const vars = Object.entries({ ...config.vars, [name]: value }).flatMap(([key, each]) =>
        each === undefined ? [] : [[key, each]]
      );
      config.vars = vars.length > 0 ? Object.fromEntries(vars) : undefined;
      return { scopes: [USER] };
    },
  };
  const result = await carryOut(call, request);
  // A template may lack several variables, and they can only be set one at a time.
  const lacking = result.failures?.find(({ cause }) => cause === "undefined-variable");
  if (!lacking || value === undefined) return result;
  const saved = await carryOut(call, { ...request, editOnly: true });
  return { ...saved, notices: [{ level: "warning", message: `${lacking.located}. ${lacking.details.remedy}` }] };
}

export function run(call: Call): Result | Promise<Result> {
  const [action = "get", name, value] = call.args;
  if (!["get", "set", "unset"].includes(action)) throw unknownName("action", action, ["get", "set", "unset"]);
  const isComplete = (action === "set") === (value !== undefined);
  if (name?.startsWith("vars.") && isComplete) return variable(call, action, name.slice("vars.".length), value);
  const key = name === undefined || name.startsWith("vars.") ? undefined : keyOf(name);
  if (action === "get" && value === undefined) return get(call, key);
  if (!key || !isComplete) {
    throw new KitbagError(Exit.usage, `config ${action} takes a key${action === "set" ? " and a value" : " alone"}`, {
      remedy: "For example: `kitbag config set cooldown 30m`.",
    });
  }
  return carryOut(call, {
    edit(machine) {
      Object.assign(machine.config, { [key]: value === undefined ? undefined : parsed(machine, key, value) });
      return { scopes: [USER] };
    },
  });
}
