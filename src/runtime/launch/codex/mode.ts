import { trustHash } from "../../../agents/codex/mod.ts";
import { orElse } from "../../../base/errors.ts";
import { isObject, type JsonObject, valueAt } from "../../../base/json.ts";
import { absolutePath } from "../../../base/paths.ts";
import { parseTomlText } from "../../../formats/toml/document.ts";
import type { Variables } from "../../../kit/claude_variables.ts";
import type { Mode } from "../../../kit/mode.ts";
import type { Client, LaunchRequest } from "../client.ts";
import { skillsIn, switches, viewsOf } from "../loadout.ts";
import { flagValues, resumes } from "./arguments.ts";
import { configFlags, type Override } from "./overrides.ts";

const INSTRUCTIONS = "developer_instructions";
/** The one model of Codex that has no effort `max`. */
const LACKS_MAX = "gpt-5.5";
const MODE_TEXT = "KITBAG_MODE_TEXT";

interface ModePart {
  overrides: Override[];
  variables: Variables;
  /** The user's arguments, with the mode's text joined to any instructions among them. */
  args: readonly string[];
}

/** A resumed conversation ignores new instructions. A hook adds the text, and since it is ours alone we vouch for it. */
function textOnResume(): Override[] {
  const handler = { type: "command", command: `printenv ${MODE_TEXT}` };
  return [
    ["hooks.SessionStart", [{ hooks: [handler] }]],
    ["hooks.state", {
      "/<session-flags>/config.toml:session_start:0:0": { trusted_hash: trustHash(undefined, handler) },
    }],
  ];
}

function loadout(
  request: LaunchRequest,
  skills: readonly string[],
  layers: readonly (JsonObject | undefined)[],
): Override[] {
  const named = (key: "mcp" | "plugins", table: string): Override[] => {
    const present = layers.flatMap((data) => isObject(data?.[table]) ? Object.keys(data[table]) : []);
    const all = switches(request, key, present);
    // Codex splits a key at every dot, quoted or not. It merges a table with the one in its settings.
    const dotted = all.filter(([name]) => name.includes(".")).map(([name, enabled]) => [name, { enabled }]);
    return [
      [table, dotted.length > 0 ? Object.fromEntries(dotted) : undefined],
      ...all.filter(([name]) => !name.includes(".")).map((
        [name, stays],
      ): Override => [`${table}.${name}.enabled`, stays]),
    ];
  };
  const dropped = switches(request, "skills", skills).flatMap(([name, enabled]) => enabled ? [] : { name, enabled });
  return [
    ["skills.config", dropped.length > 0 ? dropped : undefined],
    ...named("mcp", "mcp_servers"),
    ...named("plugins", "plugins"),
  ];
}

/** What a mode adds to a launch of Codex, apart from its model. */
export function partOf(client: Client, request: LaunchRequest, mode: Mode): ModePart {
  const { context, profile, options, options: { args } } = request;
  const cwd = absolutePath(client.workingFolder?.(args) ?? ".", context.home, request.cwd);
  const views = viewsOf(client, { ...request, cwd });
  const [overlay] = flagValues(args, "-p", "--profile").map((name) =>
    views[0]?.settings(`${profile.folder}/${name}.config.toml`, "toml")
  );
  const files = views.flatMap((view) => view.layers());
  const isUsers = ({ path }: { path: string }): boolean => path === `${profile.folder}/config.toml`;
  // The strongest first.
  const layers = [
    ...files.filter((file) => !isUsers(file)).map(({ data }) => data),
    overlay,
    files.find(isUsers)?.data,
  ];

  const typed = flagValues(args, "-c", "--config").findLast((pair) => pair.startsWith(`${INSTRUCTIONS}=`));
  // Codex takes a value that is not TOML as it stands.
  const typedText = typed &&
    (orElse(() => valueAt(parseTomlText(typed), [INSTRUCTIONS])) ?? typed.slice(INSTRUCTIONS.length + 1));
  const own = [typedText, ...layers.map((data) => data?.[INSTRUCTIONS])].find((text) => typeof text === "string");
  const joined = mode.body === "" ? undefined : [own, mode.body].filter(Boolean).join("\n\n");
  const [, replacement] = configFlags([[INSTRUCTIONS, joined]]);
  const model = flagValues(args, "-m", "--model").at(-1) ?? mode.codex?.model ??
    layers.find((data) => data?.model)?.model;
  const addsText = joined !== undefined && resumes(options) && !request.hasModeAlready;
  return {
    overrides: [
      [
        "model_reasoning_effort",
        mode.codex?.effort ?? (mode.effort === "max" && model === LACKS_MAX ? "xhigh" : mode.effort),
      ],
      ["sandbox_mode", mode.codex?.sandbox ?? (mode.permission_mode === "plan" ? "read-only" : undefined)],
      [INSTRUCTIONS, typed ? undefined : joined],
      ...addsText ? textOnResume() : [],
      ...loadout(request, mode.skills ? skillsIn(views).map(({ name }) => name) : [], layers),
    ],
    variables: addsText ? { [MODE_TEXT]: mode.body } : {},
    args: args.map((word) =>
      typed && replacement && word.endsWith(typed) ? word.slice(0, -typed.length) + replacement : word
    ),
  };
}
