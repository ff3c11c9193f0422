import { lineAt } from "../base/text.ts";

/** Escape codes, zero-width characters, bidi controls, tag characters, and runs of variation selectors. */
const SUSPECT =
  /[^\P{Cc}\t\n\r\f]|[\u061C\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2064\u2066-\u2069\uFEFF\u{E0000}-\u{E007F}]|\p{VS}{2}/u;

const JOINING_SCRIPTS =
  "Arabic Syriac Nko Mongolian Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Myanmar Khmer Tibetan";

let legitimate: RegExp | undefined;

/** Where such characters are part of ordinary writing. Built on first need, since few texts have any. */
function legitimateUses(): RegExp {
  const joining = `[${JOINING_SCRIPTS.split(" ").map((script) => `\\p{scx=${script}}`).join("")}]`;
  return legitimate ??= new RegExp(
    [
      "^\\uFEFF",
      "(?<=[\\p{Extended_Pictographic}\\p{Emoji_Modifier}]\\uFE0F?)\\u200D(?=\\p{Extended_Pictographic})",
      "\\p{RGI_Emoji_Tag_Sequence}",
      `(?<=${joining})[\\u200C\\u200D]`,
    ].join("|"),
    "gv",
  );
}

/** The first character that a model would read and a person would not see. */
export function findHidden(text: string): { line: number; codePoint: string } | undefined {
  if (!SUSPECT.test(text)) return undefined;
  const match = SUSPECT.exec(text.replace(legitimateUses(), (use) => " ".repeat(use.length)));
  if (!match) return undefined;
  const codePoint = `U+${(match[0].codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
  return { line: lineAt(text, match.index), codePoint };
}
