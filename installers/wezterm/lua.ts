/** A comment or a string. Each may run to the end of a text that never closes it. */
const NOT_CODE = /(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)|--[^\n]*|(["'])(?:\\z\s*|\\\r\n|\\[^]|(?!\2)[^\\\n])*\2?/g;
const OPENS = new Set(["function", "do", "if", "repeat"]);
const CLOSES = new Set(["end", "until"]);

export function luaString(text: string): string {
  const escape = (character: string): string =>
    Array.from(new TextEncoder().encode(character), (byte) => `\\${String(byte).padStart(3, "0")}`).join("");
  return `"${text.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, escape)}"`;
}

/** Blanks comments, and strings too unless they are to be kept. Every offset stays the same. */
export function luaCode(text: string, { keepStrings = false } = {}): string {
  return text.replace(
    NOT_CODE,
    (found) => keepStrings && !found.startsWith("--") ? found : found.replace(/[^\n]/g, " "),
  );
}

/** The offset of the `return` that ends the file, as opposed to one in a function or a branch. */
export function finalReturn(text: string): number | undefined {
  let depth = 0;
  for (const { 0: word, index } of luaCode(text).matchAll(/\w+/g)) {
    if (OPENS.has(word)) depth++;
    else if (CLOSES.has(word)) depth--;
    else if (word === "return" && depth === 0) return index;
  }
  return undefined;
}
