// What differs between machines stands in a kit as `{{kitbag.NAME}}`, and is filled in when it is installed.
import { Exit, KitbagError } from "../base/errors.ts";
import { type Json, type JsonObject, mapText } from "../base/json.ts";
import { encode, tryDecode } from "../base/text.ts";

export interface Placeholders {
  home: string;
  /** Its other spelling, where a link leads to it. */
  realHome?: string;
  /** The agent's folder, where the text is for one agent. */
  folder?: string;
  /** The root of the clone or work tree, where the text is for a tracked repository. */
  project?: string;
  vars: JsonObject;
}

const START = "{{kitbag.";
/** `{{kitbag.literal.home}}` gives the text `{{kitbag.home}}`. */
const LITERAL = "literal.";
export const PLACEHOLDER = /\{\{kitbag\.((?:literal\.)*(?:home|folder|project|vars\.[\w.-]+))\}\}/g;

export function hasPlaceholders(text: string): boolean {
  return text.includes(START);
}

/** `config set` gives text, and "false" is true to a template, so an override keeps the type that the profile chose. */
function typedLike(usual: Json | undefined, override: Json): Json {
  if (typeof usual === "boolean" && (override === "true" || override === "false")) return override === "true";
  const isNumber = typeof usual === "number" && typeof override === "string" && String(Number(override)) === override;
  return isNumber ? Number(override) : override;
}

/** A profile's variables, under this machine's. */
export function varsOf(profile: { vars?: JsonObject }, config: { vars?: JsonObject }): JsonObject {
  const vars = { ...profile.vars };
  for (const [name, value] of Object.entries(config.vars ?? {})) vars[name] = typedLike(vars[name], value);
  return vars;
}

/** `path` is the kit's file, for an error. Without values, as in a project, the text stays as it is. */
export function filled(text: string, values: Placeholders | undefined, path: string | undefined): string {
  if (!values || !hasPlaceholders(text)) return text;
  return text.replace(PLACEHOLDER, (whole, name: string) => {
    if (name.startsWith(LITERAL)) return `${START}${name.slice(LITERAL.length)}}}`;
    const isPath = name === "home" || name === "folder" || name === "project";
    const value = isPath ? values[name] : values.vars[name.slice("vars.".length)];
    if (value !== undefined && typeof value !== "object") return String(value);
    const remedy = isPath
      ? `It is for what one ${
        name === "folder" ? "agent" : "tracked repository"
      } gets. Write {{kitbag.home}} and the rest of the path.`
      : `Set it under vars in the profile, or here with \`kitbag config set ${name} VALUE\`.`;
    throw new KitbagError(Exit.usage, `${whole} has no value`, { path, remedy, cause: "undefined-variable" });
  });
}

/** Bytes that are not text stay as they are. */
export function filledBytes(bytes: Uint8Array, values: Placeholders | undefined, path: string): Uint8Array {
  const text = values && bytes.includes(0x7b) ? tryDecode(bytes) : undefined;
  return text !== undefined && hasPlaceholders(text) ? encode(filled(text, values, path)) : bytes;
}

/** Keys are filled in too. The values go in as text, so no quote in them can change the structure. */
export function filledJson<T>(data: T, values: Placeholders | undefined, path: string | undefined): T {
  return mapText(data, (text) => filled(text, values, path));
}

/** The reverse of filling in a path, for text on its way into a kit. */
export function withPathPlaceholder(text: string, path: string, name: "home" | "project" = "home"): string {
  return text.replace(new RegExp(`(?<![\\w.~-])${RegExp.escape(path)}(?![\\w-]|\\.\\w)`, "g"), `${START}${name}}}`);
}

/** Returns a live text in such a form that filling it in gives it back: what looks like a placeholder stays text. */
export function withPlaceholdersEscaped(text: string): string {
  return text.replace(PLACEHOLDER, `${START}${LITERAL}$1}}`);
}
