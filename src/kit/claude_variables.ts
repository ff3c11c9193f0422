export type Variables = Record<string, string>;

export const BASE_URL = "ANTHROPIC_BASE_URL";
export const API_KEY = "ANTHROPIC_API_KEY";
export const AUTH_TOKEN = "ANTHROPIC_AUTH_TOKEN";
export const LOGIN_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN";
export const CUSTOM_HEADERS = "ANTHROPIC_CUSTOM_HEADERS";
export const EFFORT = "CLAUDE_CODE_EFFORT_LEVEL";

const CLOUDS = "(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\\w+)";
const ROUTING = new RegExp(`^(?:${BASE_URL}|ANTHROPIC_UNIX_SOCKET|CLAUDE_CODE_USE_${CLOUDS})$`);
const CLOUD_AUTH = new RegExp(`^CLAUDE_CODE_SKIP_${CLOUDS}_AUTH$`);
const LOGIN = /^CLAUDE_CODE_(?:OAUTH_\w+|API_KEY_FILE_DESCRIPTOR)$/;
const MODEL = /^CLAUDE_CODE_(?:\w+_MODEL|SUBAGENT_MODEL_FORCE|MAX_CONTEXT_TOKENS)$/;

/** Decides where requests go. */
export function isRouting(name: string): boolean {
  return ROUTING.test(name);
}

/** Carries a credential that Claude would send to the base URL. */
export function isAuth(name: string): boolean {
  return name === API_KEY || name === AUTH_TOKEN || LOGIN.test(name);
}

/** Belongs to one provider, and so must not pass from the shell to another. */
export function isProviderVariable(name: string): boolean {
  return name.startsWith("ANTHROPIC_") && name !== "ANTHROPIC_LOG" ||
    [ROUTING, CLOUD_AUTH, LOGIN, MODEL].some((pattern) => pattern.test(name));
}

/** The host behind a base URL, unless it is Anthropic's own. It never includes a user, password or query. */
export function foreignHost(baseUrl: string | undefined): string | undefined {
  const host = baseUrl ? URL.parse(baseUrl)?.host || "an invalid URL" : undefined;
  return host === "api.anthropic.com" ? undefined : host;
}

export function providerFile(claudeFolder: string): string {
  return `${claudeFolder}/provider.env`;
}
