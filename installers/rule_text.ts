import { toLf } from "../core/bytes.ts";
import { withClosedFences, withInertMentions } from "../core/parse/markdown.ts";

/** A text as it may stand among others in an instruction file. */
export function inertText(text: string): string {
  const trimmed = toLf(text).replace(/^(?:[ \t]*\n)+/, "").trimEnd();
  // At the top of a file, a horizontal rule would open frontmatter, and the text below it would be dropped.
  return withClosedFences(withInertMentions(trimmed.replace(/^---(?=[ \t]*\n)/, "***")));
}
