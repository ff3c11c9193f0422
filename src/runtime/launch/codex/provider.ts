import type { Context } from "../../../base/context.ts";
import type { Disk } from "../../../base/disk.ts";
import { Exit, KitbagError } from "../../../base/errors.ts";
import { type JsonObject, valueAt } from "../../../base/json.ts";
import { attempt } from "../../entry.ts";
import type { Fetched, Launchable, LaunchRequest } from "../client.ts";
import { shellVariables } from "../environment.ts";
import { onlyPrints } from "../options.ts";

const OPENAI = "https://api.openai.com/v1";
/** What a shell may hold of an OpenAI account. Codex takes some of these over a folder's login. */
export const OPENAI_CREDENTIALS = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"];
/** What else in a shell chooses the account, or the server that its login is sent to. */
export const OPENAI_ACCOUNT = [
  "OPENAI_BASE_URL",
  "OPENAI_ORGANIZATION",
  "OPENAI_PROJECT",
  "OPENAI_FEDERATION_RULE_ID",
  "OPENAI_IDENTITY_TOKEN",
  "OPENAI_IDENTITY_TOKEN_FILE",
  "CODEX_APP_SERVER_CHATGPT_BASE_URL",
  "CODEX_AUTHAPI_BASE_URL",
  "CODEX_REFRESH_TOKEN_URL_OVERRIDE",
  "CODEX_REVOKE_TOKEN_URL_OVERRIDE",
];

export interface Provider {
  /** Codex keeps it with each conversation, so it is the same on every launch of the profile. */
  id: string;
  table: JsonObject;
  model: string | undefined;
  /** The variable that carries its key. */
  credential: string | undefined;
  fetched: Fetched[];
}

/** Always a provider of our own, since the built-in one sends the stored login to whatever URL it is given. */
export function loadProvider({ context, profile, options }: LaunchRequest): Provider | undefined {
  const { provider, keyCommand: command } = profile.codex ?? {};
  if (!provider && !command) return undefined;
  const { model, ...own } = provider ?? { base_url: OPENAI, model: undefined };
  const credential = provider?.env_key ?? (command && "KITBAG_CODEX_KEY");
  const { host } = new URL(own.base_url);
  const isForeign = host !== new URL(OPENAI).host;
  const refusal = (message: string, remedy: string): KitbagError =>
    new KitbagError(Exit.refused, `codex.provider: ${message}`, { path: profile.path, remedy });
  if (isForeign && provider?.requires_openai_auth) {
    throw refusal(
      `requires_openai_auth would send your OpenAI login to ${host}`,
      "Remove it, and give codex.keyCommand.",
    );
  }
  if (credential && !command && !profile.secrets?.[credential] && !onlyPrints(options)) {
    if (isForeign && OPENAI_CREDENTIALS.includes(credential)) {
      throw refusal(
        `env_key would send your shell's ${credential} to ${host}`,
        "Name another variable, or give codex.keyCommand.",
      );
    }
    if (!shellVariables(context)[credential]?.trim()) {
      throw refusal(`${credential} is not set, so there is no key for ${host}`, "Export it, or give codex.keyCommand.");
    }
  }
  return {
    id: `kitbag-${profile.name.replace(/[^\w-]/g, "-")}`,
    table: { name: profile.name, wire_api: "responses", ...own, ...credential && { env_key: credential } },
    model,
    credential,
    fetched: credential && command ? [{ name: credential, key: "codex.keyCommand", command }] : [],
  };
}

export function accountOf(disk: Disk, _context: Context, { codex, folder }: Launchable): string {
  if (codex?.provider ?? codex?.keyCommand) {
    return codex.provider ? new URL(codex.provider.base_url).host : "its own key";
  }
  const text = disk.text(`${folder}/auth.json`);
  if (text === undefined) return "no login file";
  // The address is a claim of the login's token.
  const claims = attempt(() => {
    const [, payload = ""] = JSON.parse(text).tokens.id_token.split(".");
    return JSON.parse(new TextDecoder().decode(Uint8Array.fromBase64(payload, { alphabet: "base64url" })));
  });
  return String(valueAt(claims, ["email"]) ?? "API key");
}
