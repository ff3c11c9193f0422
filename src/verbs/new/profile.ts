import { claudeFolder } from "../../agents/claude/profiles.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { commaList } from "../../base/lists.ts";
import { unknownName } from "../../base/words.ts";
import { install } from "../../edit/install.ts";
import { openManifest, ownKit } from "../../edit/kit/own_kit.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { envEditor, parseEnv } from "../../formats/env.ts";
import { yamlText } from "../../formats/yaml.ts";
import { AUTH_TOKEN, providerFile, type Variables } from "../../kit/claude_variables.ts";
import { profileNames } from "../../kit/kit.ts";
import { CLIENT_IDS, DEFAULT_PROFILE } from "../../kit/names.ts";
import { canAsk, carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";

const MODEL = "ANTHROPIC_MODEL";

export function taken(path: string): KitbagError {
  return new KitbagError(Exit.conflict, "exists already", { path, remedy: "Edit it, or choose another name." });
}

function templateOf({ program }: Context, typed: string): Variables {
  const [disk, folder] = [new Disk(), `${program.root}/templates/providers`];
  const names = disk.list(folder).map((file) => file.replace(/\.env$/, ""));
  if (!names.includes(typed)) throw unknownName("provider", typed, names);
  return Object.fromEntries(parseEnv(disk.text(`${folder}/${typed}.env`) ?? ""));
}

/** The template's keys, with what a person fills in. */
async function providerOf(call: Call, typed: string): Promise<Variables> {
  const variables = templateOf(call.context, typed);
  if (!canAsk(call) || call.flags.dryRun) return variables;
  const { ask, password, text } = await import("../../base/prompts.ts");
  const later = "(Enter to fill it in later)";
  const token = variables[AUTH_TOKEN] || await ask(password, { message: `Your key for ${typed} ${later}` });
  const model = await ask(text, { message: `The model's id ${later}` });
  return { ...variables, [AUTH_TOKEN]: token?.trim() ?? "", [MODEL]: model?.trim() ?? "" };
}

/** Returns the clients that get an account of their own. */
function clientsOf({ agent, provider }: Call["flags"]): string[] {
  const clients = commaList(agent) ?? ["claude"];
  const unknown = clients.find((id) => !CLIENT_IDS.some((each) => each === id));
  if (unknown !== undefined) throw unknownName("client", unknown, CLIENT_IDS);
  if (provider === undefined || clients.includes("claude")) return clients;
  const remedy = "Leave it out, and write codex.provider in the new profile.";
  throw new KitbagError(Exit.usage, "--provider is for Claude", { remedy });
}

/** The token stays on this machine, and the provider's other keys go into the kit. */
function makeProfile(machine: MachineDraft, { flags }: Call, name: string, variables: Variables | undefined): Edit {
  const kit = ownKit(machine, flags.kit, name);
  const names = profileNames(machine.disk, kit);
  if (names.includes(name)) {
    const { path = kit, codex, installers = [] } = machine.profile(kit, name);
    if (name === DEFAULT_PROFILE || codex?.dir || clientsOf(flags).join() !== "codex") throw taken(path);
    const editor = openManifest(machine, kit, name);
    editor.set("installers", [...new Set([...installers, "codex"])]);
    editor.set("codex", {
      ...isObject(editor.get("codex")) && editor.get("codex") as JsonObject,
      dir: `~/.codex-${name}`,
    });
    return install(machine, { installers: [], profile: name, kit, force: flags.force, global: true });
  }
  const { [AUTH_TOKEN]: token = "", ...rest } = variables ?? {};
  const provider = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== ""));
  const clients = clientsOf(flags);
  const installers = clients.flatMap((id) => id === "claude" ? [id, "statusline"] : id);
  const body = [
    ...names.includes(DEFAULT_PROFILE) ? [`extends: ${DEFAULT_PROFILE}`] : [],
    `installers: [${installers.join(", ")}]`,
    ...clients.includes("codex") ? [`codex: { dir: ~/.codex-${name} }`] : [],
    "",
  ].join("\n");
  openManifest(machine, kit, name, body + (variables ? yamlText({ claude: { provider } }) : ""));
  const file = providerFile(claudeFolder({ name }, undefined, machine.context));
  const present = machine.disk.text(file);
  if (variables && (token || present === undefined)) {
    machine.write(file, envEditor.write(present ?? "", { key: [AUTH_TOKEN] }, token, {}), {
      label: "the token",
      mode: 0o600,
    });
    machine.settle();
  }
  const edit = install(machine, { installers: [], profile: name, kit, force: flags.force, global: true });
  const steps = [
    ...variables && !token ? [`set ${AUTH_TOKEN} in ${file}, or claude.keyCommand in the profile`] : [],
    ...variables && !provider[MODEL] ? [`to choose the model, set ${MODEL} in ${file}`] : [],
    ...clients.map((id) =>
      id === "codex"
        ? `\`codex-profile ${name}\` starts it, and Codex then asks you to log in`
        : `\`claude-profile ${name}\` starts it${variables ? "" : ", and Claude then asks you to log in"}`
    ),
  ];
  return { ...edit, notices: steps.map((message) => ({ level: "info", message })) };
}

export async function newProfile(call: Call, name: string): Promise<Result> {
  const variables = call.flags.provider === undefined ? undefined : await providerOf(call, call.flags.provider);
  const result = await carryOut(call, { edit: (machine) => makeProfile(machine, call, name, variables) });
  // A token that came with the provider is for that server.
  const isMoot = ({ cause }: Notice): boolean => cause === "stranded-credential" && Boolean(variables?.[AUTH_TOKEN]);
  return { ...result, notices: result.notices?.filter((notice) => !isMoot(notice)) };
}
