import type { Disk } from "../../../base/disk.ts";
import { Exit, inFile, KitbagError, type Notice, type Remedy } from "../../../base/errors.ts";
import { shellQuote } from "../../../base/paths.ts";
import { parseEnv } from "../../../formats/env.ts";
import {
  API_KEY,
  AUTH_TOKEN,
  BASE_URL,
  foreignHost,
  isAuth,
  isRouting,
  LOGIN_TOKEN,
  providerFile,
  type Variables,
} from "../../../kit/claude_variables.ts";
import type { Fetched, Launchable } from "../client.ts";
import { secretsOf } from "../environment.ts";

export interface Provider {
  /** The profile's provider.env. With a `keyCommand` alone, it need not exist. */
  path: string;
  /** Holds at most one credential. An empty value means that Claude must not inherit the name. */
  variables: Variables;
  /** Set where the base URL is not Anthropic's. */
  host: string | undefined;
  /** The variable that carries the credential. */
  credential: string | undefined;
  /** Set where the credential is still to be fetched. */
  fetched: Fetched | undefined;
}

/** A stop before launch, because a credential is missing or could reach the wrong party. */
export function refusal(path: string | undefined, message: string, remedy: string): KitbagError {
  return new KitbagError(Exit.refused, message, { path, remedy });
}

function checkBaseUrl(profile: Launchable, path: string, baseUrl: string | undefined): void {
  if (baseUrl && !/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    throw new KitbagError(Exit.badTarget, `${BASE_URL} is not an http or https URL`, {
      path,
      remedy: "Write it out in full, from https:// on. Nothing in this file is expanded.",
    });
  }
  if (baseUrl || !profile.claude?.provider?.[BASE_URL]) return;
  throw refusal(
    path,
    `lacks the ${BASE_URL} of the profile's claude.provider, so its credential and prompts would go to Anthropic`,
    `Run ${reinstall(profile)}.`,
  );
}

export function reinstall({ name, kit }: Launchable): string {
  return `\`kitbag install claude --profile ${shellQuote(name)} --kit ${shellQuote(kit)}\``;
}

/** A secret that is Claude's credential is held to the same checks as `keyCommand`. Nothing can check a server's. */
function credentialCommands(profile: Launchable): Fetched[] {
  const [command, secrets] = [profile.claude?.keyCommand, secretsOf(profile)];
  const routing = secrets.find(({ name }) => isRouting(name));
  if (routing) {
    throw refusal(
      profile.path,
      `${routing.key} would choose the server after every check`,
      "Set it in provider.env instead.",
    );
  }
  return [
    ...command ? [{ name: AUTH_TOKEN, key: "claude.keyCommand", command }] : [],
    ...secrets.filter(({ name }) => isAuth(name)),
  ];
}

/** The profile's own provider or credential. Anthropic with a login needs none. */
export function loadProvider(
  disk: Disk,
  profile: Launchable,
  notices: Notice[],
): Provider | undefined {
  const path = providerFile(profile.folder);
  const variables = Object.fromEntries(inFile(path, () => parseEnv(disk.text(path) ?? "")));
  const warn = (message: string, remedy?: Remedy) => notices.push({ level: "warning", path, message, remedy });
  checkBaseUrl(profile, path, variables[BASE_URL]);
  const [command, ...spare] = credentialCommands(profile);
  if (Object.keys(variables).length === 0 && !command) return undefined;

  if ((disk.status(disk.real(path))?.mode ?? 0) & 0o044) {
    warn("others can read it.", { text: `Run \`chmod 600 ${shellQuote(path)}\`.` });
  }
  const inFileName = [AUTH_TOKEN, API_KEY].find((name) => variables[name]?.trim());
  const fetched = inFileName ? undefined : command;
  const credential = fetched?.name ?? inFileName;
  const host = foreignHost(variables[BASE_URL]);
  if (host && !credential) {
    throw refusal(
      path,
      `${BASE_URL} is set with no credential, so Claude would send your Anthropic login to ${host}`,
      `Set ${AUTH_TOKEN} in this file (any word will do for a server that wants none), or claude.keyCommand.`,
    );
  }
  if (inFileName && command) warn(`has ${inFileName}, so ${command.key} is not run.`);
  for (const { key } of spare) warn(`${key} is not run: only one credential may reach Claude, ${credential}.`);
  if (host && credential === LOGIN_TOKEN) {
    throw refusal(
      profile.path,
      `${fetched?.key} is an Anthropic login, and would go to ${host}`,
      "Remove it from this profile.",
    );
  }
  if (inFileName && /^\$[({A-Z_]|^`/.test(variables[inFileName] ?? "")) {
    warn(`${inFileName} is sent as written: nothing here is expanded. To run a command, use claude.keyCommand.`);
  }
  for (const name of Object.keys(variables).filter((name) => credential && name !== credential && isAuth(name))) {
    if (variables[name]?.trim()) warn(`${name} is left out: only one credential may reach Claude, ${credential}.`);
    variables[name] = "";
  }
  return { path, variables, host, credential, fetched };
}
