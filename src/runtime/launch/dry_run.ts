import type { Output } from "../../base/output.ts";
import { shellQuote } from "../../base/paths.ts";
import { flagBefore, maskText, namesCredential } from "../../base/secrets.ts";
import type { Launch } from "./prepare.ts";
import { AUTH_TOKEN, CUSTOM_HEADERS } from "./variables.ts";

const MASK = "***";

function holdsSecret(name: string): boolean {
  return namesCredential(name) || name === CUSTOM_HEADERS || /SECRET|PASSWORD|TOKEN(?!S)|API_KEY|_HEADERS$/.test(name);
}

/** The command and how its environment differs from the shell's, with every credential masked. */
export function describe(launch: Launch): Output {
  const { profile, mode, provider, cwd, environment: { set, cleared } } = launch;
  // A placeholder such as "ollama" is no secret, and masking it would garble paths and names.
  const secrets = Object.entries(set).filter(([name, value]) => holdsSecret(name) && value.length >= 8);
  const mask = (name: string, text: string): string =>
    holdsSecret(name) ? MASK : maskText(secrets.reduce((rest, [, secret]) => rest.replaceAll(secret, MASK), text));
  const env = Object.fromEntries(Object.entries(set).map(([name, value]) => [name, mask(name, value)]));
  const args = launch.args.map((word, index) => mask(flagBefore(launch.args, index), word));
  const command = [launch.program ?? "claude", ...args];
  const keyCommand = provider?.keyCommand?.[0];
  return {
    data: {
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
        `export ${name}=${shellQuote(value)}${keyCommand && name === AUTH_TOKEN ? " # from claude.keyCommand" : ""}`
      ),
      command.map(shellQuote).join(" "),
    ],
  };
}
