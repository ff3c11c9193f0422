// What is masked in output, and what a manifest may not hold. Every run loads this file, so the detector that judges
// what may leave the machine is apart, in secret_scan.ts.
import { isObject, type Json } from "./json.ts";
import { VENDOR_TOKEN } from "./token_shapes.ts";

const MASK = "***";
/** Ollama wants some token, and its guide gives this one. */
export const DUMMY_TOKEN = "ollama";
/** Maps whose keys are names of things, which say nothing about their values. */
const NAME_MAPS = ["rename", "models", "schemes", "sources", "files"];

/** The first line of one. */
export const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/;

/** Shapes that a manifest may not hold. A new one would stop existing kits from opening: add it to token_shapes.ts. */
const CREDENTIAL_SHAPES = new RegExp(
  [
    /\b(?:sk|rk)[-_](?=[\w-]*\d)[\w-]{16,}/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|AIza)(?=[\w-]*[\dA-Z])[\w-]{20,}/,
    /\bAKIA[0-9A-Z]{16}\b/,
    /\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}/,
    PRIVATE_KEY,
    /\bAGE-SECRET-KEY-1[0-9A-Z]{20,}/,
    /(?<=\/services\/T\w{1,20}\/B\w{1,20}\/|\/api\/webhooks\/\d{1,30}\/)(?=[\w-]*[a-z])[\w-]{20,}/,
    /(?<=:\/\/[^\s/:@]{0,200}:)(?!\$\{)[^\s/@]+(?=@)/,
    /(?<=https?:\/\/)[\w-]{20,}(?=@)/,
    /(?<=[?&][\w-]{0,40}(?:token|key|secret|password)=)(?!\$\{)[^\s&"']+/,
    /(?<=\bBearer )(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,}/,
  ].map((shape) => shape.source).join("|"),
  "g",
);

/** What a guide writes where the reader's own credential goes. */
const STAND_IN =
  /^(?:test(?:ing)?|pass(?:word|wd)?|pwd?|secret|token|postgres|example|dummy|change_?me|[xX*.]{3,}|<[\w -]+>|(?:your|my)(?:[_-]?(?:api|access|secret|token|key|password|here))+|(?:YOUR|MY)[A-Z_]+|PASSWORD|\w{0,6}(?:…|\.{3}))[`)\].,*]*$/;

/** Whether a line or a value is one that the user has said is no secret. */
export type NotSecret = (text: string) => boolean;

/** Whether a variable, header, flag or key of this name holds a credential. */
export function namesCredential(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2");
  return /^[A-Z\d_]+_KEY$|^AWS_BEARER_TOKEN_/.test(name) || /(?:password|passwd|passphrase|_pass)$/i.test(name) ||
    /(?:^|[_.-])(?:token|secret|password|passwd|pat|auth|authorization|credentials?|cookie)$/i.test(words) ||
    /(?:api|access|secret|private|license|app)[_.-]?key$|^--?key$|key[_-]data$/i.test(words);
}

const REFERENCE = /\$\{\w|\{env:|\{\{|^\$(?:$|[(@*]|\d$|(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+)(?:$|[\s/:.$["'`;)]))/;
const PATH = /^~\w*(?:$|\/)|^\/[a-z._-]*$|^\/(?:[a-z.][a-z\d._-]*|[A-Z][a-z]+)\//;

/** Whether `value` is a credential itself, as opposed to a `${VAR}` reference to one, a path or a switch. */
export function isCredential(value: string, name = ""): boolean {
  if (value.match(CREDENTIAL_SHAPES)?.some((found) => !STAND_IN.test(found))) return true;
  // Under a name such as `max_token`, a longer number is still a setting. Under `password` it is not.
  const setting = /pass|secret/i.test(name)
    ? /^(?:true|false|allow|deny|ask|\d{0,3})$/
    : /^(?:true|false|allow|deny|ask|\d{0,6})$/;
  return namesCredential(name) && ![REFERENCE, PATH, STAND_IN, setting].some((form) => form.test(value));
}

/** Masks what has the shape of a credential, whatever it is called. */
function maskShapes(text: string): string {
  // An identifier such as `secret_manager_client_v2` has a vendor's prefix too, but no long unbroken part.
  return text.replace(VENDOR_TOKEN, (found) => /[A-Za-z\d]{12}/.test(found) ? MASK : found)
    .replace(CREDENTIAL_SHAPES, (found) => STAND_IN.test(found) ? found : MASK);
}

/** Masks credentials by their shape, and by a name such as `token` before them. */
export function maskText(text: string): string {
  return maskShapes(text).replace(
    /(?<![\w.-])([\w.-]{1,80})(["']?[ \t]*[:=][ \t]*["']?)([\w+/=.!@#%^*-]{6,})/g,
    (whole, name: string, between: string, value: string) =>
      isCredential(value, name) && (/\d/.test(value) || /pass|token|secret/i.test(name) && between.includes("="))
        ? name + between + MASK
        : whole,
  );
}

export function maskJson(value: Json, name = ""): Json {
  if (typeof value === "string") return isCredential(value, name) && namesCredential(name) ? MASK : maskText(value);
  if (Array.isArray(value)) return value.map((item, index) => maskJson(item, flagBefore(value, index)));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, maskJson(member, key)]));
}

export type KeyPath = readonly (string | number)[];

/** The keys of the strings in a parsed file that `holds` takes for a credential, given each with its name. */
export function credentialKeys(data: unknown, holds: (value: string, name: string) => boolean): KeyPath[] {
  function visit(value: unknown, key: KeyPath, name: string): KeyPath[] {
    if (typeof value === "string") return value !== DUMMY_TOKEN && holds(value, name) ? [key] : [];
    if (Array.isArray(value)) {
      return value.flatMap((item, index) => visit(item, [...key, index], flagBefore(value, index)));
    }
    return Object.entries(isObject(value) ? value : {})
      .flatMap(([inner, item]) => visit(item, [...key, inner], NAME_MAPS.includes(name) ? "" : inner));
  }
  return visit(data, [], "");
}

/** In a list of arguments, the flag that names the value at `index`. */
export function flagBefore(list: readonly unknown[], index: number): string {
  const previous = list[index - 1];
  return typeof previous === "string" && previous.startsWith("-") ? previous : "";
}
