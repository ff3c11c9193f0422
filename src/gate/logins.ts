// Settings that decide where an agent sends a credential. On a machine that lacks the credential they were set with,
// the agent sends its own login there. So they travel together with the way to that credential, or not at all.
import { isObject, type Json, sameJson } from "../base/json.ts";
import { isProviderVariable, isRouting } from "../kit/claude_variables.ts";

export interface Setting {
  key: readonly string[];
  value: Json;
}

/** The settings that belong to one server, and why they are this machine's. */
export interface LocalProvider {
  /** The setting that holds the server's address. */
  address: Setting;
  reason: string;
  includes(setting: Setting): boolean;
}

const ADDRESS_NAME = /base_?url$|api_?(?:base|url|host)$|endpoint$|(?:^|_)proxy$/i;
const LOOPBACK = /^(?:\w+:\/\/)?(?:[^/@]*@)?(?:(?:[\w-]+\.)*localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(?:[:/]|$)/i;
const VENDORS_OWN = /^https:\/\/(?:api\.(?:anthropic|openai)\.com|chatgpt\.com|\w+\.googleapis\.com)(?:\/|$)/;
/** Addresses to which an agent sends the login that it has, unless it is given another credential. */
const TAKES_THE_LOGIN = new RegExp(
  [
    /^env\.(?:ANTHROPIC|OPENAI|GOOGLE_GEMINI|GOOGLE_VERTEX)_BASE_URL$|^env\.CODE_ASSIST_ENDPOINT$/,
    /(?:^|\.)(?:openai|chatgpt)_base_url$|^amp\.url$/,
    /^provider\.(?:anthropic|openai|google|github-copilot)\.options\.baseURL$/,
  ].map(({ source }) => source).join("|"),
);
const WAY_TO_A_CREDENTIAL = /^(?:apiKeyHelper|api_?key|env_?key)$|_(?:API_KEY|AUTH_TOKEN)$/i;

function nameOf({ key }: Setting): string {
  return key.at(-1) ?? "";
}

/** Returns the addresses in a setting. An item of a list of providers has its own inside it. */
function addressesIn(name: string, value: Json): string[] {
  if (isObject(value)) return Object.entries(value).flatMap(([inner, member]) => addressesIn(inner, member));
  return typeof value === "string" && (ADDRESS_NAME.test(name) || isRouting(name) || name === "amp.url") ? [value] : [];
}

function isBelow(table: readonly string[], { key }: Setting): boolean {
  return table.every((name, depth) => key[depth] === name);
}

/** Variables belong together by their first word, as `OPENAI_BASE_URL` and `OPENAI_MODEL` do. */
function sameVariables(address: Setting): (setting: Setting) => boolean {
  const vendorOf = (name: string): string =>
    isProviderVariable(name) ? "ANTHROPIC" : name.replace(/^(?:GOOGLE|CODE_ASSIST)_/, "GEMINI_").replace(/_.*/, "");
  const vendor = vendorOf(nameOf(address));
  return (setting) =>
    setting.key[0] === "env"
      ? vendorOf(nameOf(setting)) === vendor
      : vendor === "ANTHROPIC" && ["apiKeyHelper", "model"].includes(setting.key.join("."));
}

/** A provider's table, the settings that choose it, and the model that was chosen beside those. */
function sameProvider(table: readonly string[], all: readonly Setting[]): (setting: Setting) => boolean {
  const provider = table.at(-1);
  const chooses = (setting: Setting): boolean =>
    /(?:provider|model)$/i.test(nameOf(setting)) && String(setting.value).split("/")[0] === provider;
  const models = all.filter(chooses).map(({ key }) => key.with(-1, "model").join("."));
  return (setting) => isBelow(table, setting) || chooses(setting) || models.includes(setting.key.join("."));
}

function groupOf(address: Setting, all: readonly Setting[]): (setting: Setting) => boolean {
  const { key, value } = address;
  const isAddress = (setting: Setting): boolean => sameJson([setting.key, setting.value], [key, value]);
  if (isObject(value) || /proxy$/i.test(nameOf(address))) return isAddress;
  if (key[0] === "env") return sameVariables(address);
  const depth = key.findIndex((name) => /providers?$/i.test(name));
  if (depth >= 0 && depth < key.length - 2) return sameProvider(key.slice(0, depth + 2), all);
  return key.length > 1 ? (setting) => isBelow(key.slice(0, -1), setting) : isAddress;
}

/** Returns the servers in a file's settings that must stay here. `isSecret` tells a credential that stays. */
export function localProviders(all: readonly Setting[], isSecret: (setting: Setting) => boolean): LocalProvider[] {
  return all.flatMap((address) => {
    const urls = addressesIn(nameOf(address), address.value).filter((url) => !VENDORS_OWN.test(url));
    if (urls.length === 0) return [];
    const includes = groupOf(address, all);
    const group = all.filter(includes);
    const takesLogin = TAKES_THE_LOGIN.test(address.key.join(".")) ||
      group.some((each) => nameOf(each) === "requires_openai_auth" && each.value === true);
    const bringsCredential = group.some((each) => WAY_TO_A_CREDENTIAL.test(nameOf(each)));
    if (urls.some((url) => LOOPBACK.test(url))) return { address, includes, reason: "names a server on this machine" };
    if (group.some(isSecret)) return { address, includes, reason: "belongs with a credential of this machine" };
    if (!takesLogin || bringsCredential) return [];
    return { address, includes, reason: "would send another machine's own login to that server" };
  });
}
