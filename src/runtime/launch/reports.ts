import { type Notice, orElse } from "../../base/errors.ts";
import type { Output } from "../../base/output.ts";
import { abbreviateHome, shellQuote } from "../../base/paths.ts";
import { flagBefore, maskText, namesCredential } from "../../base/secrets.ts";
import { columns } from "../../base/terminal.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { loadMode, modeNames } from "../../kit/mode.ts";
import type { Catalog } from "./catalog.ts";
import type { Launch } from "./start.ts";
import { CUSTOM_HEADERS } from "../../kit/claude_variables.ts";

const MASK = "***";

function holdsSecret(name: string): boolean {
  return namesCredential(name) || name === CUSTOM_HEADERS || /SECRET|PASSWORD|TOKEN(?!S)|API_KEY|_HEADERS$/.test(name);
}

/** The command and how its environment differs from the shell's, with every credential masked. */
export function describe(launch: Launch): Output {
  const { client, profile, mode, cwd, environment: { set, cleared, fetched } } = launch;
  // A placeholder such as "ollama" is no secret, and masking it would garble paths and names.
  const secrets = Object.entries(set).filter(([name, value]) => holdsSecret(name) && value.length >= 8);
  const mask = (name: string, text: string): string =>
    holdsSecret(name) ? MASK : maskText(secrets.reduce((rest, [, secret]) => rest.replaceAll(secret, MASK), text));
  const keyOf = (name: string): string | undefined => fetched.find((each) => each.name === name)?.key;
  const env = Object.fromEntries(
    Object.entries(set).map(([name, value]) => [name, keyOf(name) ? MASK : mask(name, value)]),
  );
  const args = launch.args.map((word, index) => mask(flagBefore(launch.args, index), word));
  const command = [launch.program ?? client.id, ...args];
  const keyCommand = fetched.find(({ key }) => key.endsWith(".keyCommand"))?.command[0];
  return {
    data: {
      client: client.id,
      profile: profile.name,
      mode: mode?.name ?? null,
      folder: profile.folder,
      cwd,
      command,
      env,
      cleared,
      keyCommand,
    },
    lines: [
      `cd ${shellQuote(cwd)}`,
      ...cleared.length > 0 ? [`unset ${cleared.join(" ")}`] : [],
      ...Object.entries(env).map(([name, value]) =>
        `export ${name}=${shellQuote(value)}${keyOf(name) ? ` # from ${keyOf(name)}` : ""}`
      ),
      command.map(shellQuote).join(" "),
    ],
  };
}

/** One profile, mode or preset: `cells` for a person, `fields` for a script. */
export interface Row {
  name: string;
  cells: string[];
  fields: Record<string, unknown>;
}

/** What cannot be read is listed with its fault, and hides nothing else. */
function row(name: string, describe: () => Omit<Row, "name">): Row {
  return { name, ...orElse(describe, ({ located }) => ({ cells: ["broken", located], fields: { error: located } })) };
}

export function profileRows(catalog: Catalog): Row[] {
  return catalog.profileNames().map((name) =>
    row(name, () => {
      const { disk, context, client } = catalog;
      const profile = catalog.profile(name);
      const { folder, [client.id]: { mode } = {} } = profile;
      const account = orElse(() => client.accountOf(disk, context, profile)) ?? "";
      return { cells: [abbreviateHome(folder, context.home), account, mode ?? ""], fields: { folder, mode, account } };
    })
  );
}

export function modeRows({ disk, context, client }: Catalog, kit: string): Row[] {
  return modeNames(disk, context, kit).map((name) =>
    row(name, () => {
      const mode = loadMode(disk, context, kit, name);
      const { name: _name, body: _body, ...fields } = mode;
      return { cells: [client.modelOf(mode), fields.description?.trim().replace(/\s+/g, " ") ?? ""], fields };
    })
  );
}

function presetRows(catalog: Catalog, profile: string): Row[] {
  return [...catalog.presets(profile)].map(([name, fields]) => ({
    name,
    cells: [fields.profile, fields.mode, fields.project, fields.description].map((cell) => cell ?? ""),
    fields,
  }));
}

/** Every profile, with the modes and presets that `named` can use. */
export function listing(catalog: Catalog, named: string | undefined): Output {
  const kit = named === undefined ? catalog.kitFolderOf(DEFAULT_PROFILE) : catalog.profile(named).kit;
  const notices: Notice[] = [];
  const presets = orElse(() => presetRows(catalog, named ?? DEFAULT_PROFILE), ({ located }) => {
    notices.push({ level: "warning", message: located });
    return [];
  });
  const sections = Object.entries({ Profiles: profileRows(catalog), Modes: modeRows(catalog, kit), Presets: presets });
  return {
    notices,
    data: Object.fromEntries(
      sections.map(([title, rows]) => [title.toLowerCase(), rows.map(({ name, fields }) => ({ name, ...fields }))]),
    ),
    lines: sections.filter(([, rows]) => rows.length > 0).flatMap(([title, rows]) => [
      title,
      ...columns(rows.map(({ name, cells }) => [`  ${name}`, ...cells])),
    ]),
  };
}
