import { toLf } from "../core/bytes.ts";
import { findInProse, withClosedFences, withInertMentions } from "../core/parse/markdown.ts";

/** Claude and Qwen drop comments, so one left open would take the later texts with it, as far as our next marker. */
function withClosedComment(text: string): string {
  const isOpen = text.lastIndexOf("<!--") > text.lastIndexOf("-->") &&
    findInProse(text, /<!--|-->/g).at(-1)?.match[0] === "<!--";
  return isOpen ? `${text}\n-->` : text;
}

/** A text as it may stand among others in an instruction file. */
export function inertText(text: string): string {
  const trimmed = toLf(text).replace(/^(?:[ \t]*\n)+/, "").trimEnd();
  // At the top of a file, a horizontal rule would open frontmatter, and the text below it would be dropped.
  return withClosedComment(withClosedFences(withInertMentions(trimmed.replace(/^---(?=[ \t]*\n)/, "***"))));
}
