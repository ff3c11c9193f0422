// This machine's `vars` are the documented place for a secret, so their values must not reach a kit.
import type { JsonObject } from "../base/json.ts";
import { namesCredential } from "../base/secrets.ts";

export interface PrivateVariable {
  name: string;
  isIn(text: string): boolean;
}

/** A plain word or a short number, such as `work` or `8080`, is in many texts by chance. */
const COMMON_VALUE = /^(?:[A-Z]?[a-z]{0,15}|\d{0,7}|.{0,5})$/;
const SHORTEST_SECRET = 4;

/** Returns the variables whose values can be told from ordinary text. */
export function privateVariables(vars: JsonObject): PrivateVariable[] {
  return Object.entries(vars).flatMap(([name, given]) => {
    if (typeof given !== "string" && typeof given !== "number") return [];
    const value = String(given);
    const isNamedSecret = namesCredential(name);
    if (isNamedSecret ? value.length < SHORTEST_SECRET : COMMON_VALUE.test(value)) return [];
    const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)].map(RegExp.escape);
    const edge = value.length < 12 ? "[A-Za-z\\d]" : "(?!)";
    const anywhere = new RegExp(`(?<!${edge})(?:${spellings.join("|")})(?!${edge})`);
    // A `when` has to spell out the value that it asks for, as in `vars: { role: work-laptop }`.
    const condition = new RegExp(`(?:^\\s+|vars: *\\{.*)${RegExp.escape(name)}: `);
    return { name, isIn: (text: string) => anywhere.test(text) && (isNamedSecret || !condition.test(text)) };
  });
}
