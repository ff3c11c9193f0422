import { toLf } from "../core/bytes.ts";
import { withClosedFences, withInertMentions } from "../core/parse/markdown.ts";
import type { Rule } from "../sources/item.ts";

/** A text as it may stand among others in an instruction file. */
export function inertText(text: string): string {
  return withClosedFences(withInertMentions(toLf(text).replace(/^(?:[ \t]*\n)+/, "").trimEnd()));
}

/** Where an agent cannot scope a rule, the model is told its scope in words. */
export function ruleText({ document, paths }: Rule): string {
  const scope = paths &&
    `The following applies only to files that match ${paths.map((glob) => `\`${glob}\``).join(", ")}.\n\n`;
  return inertText((scope ?? "") + document.body.replace(/^(?:[ \t]*\r?\n)+/, ""));
}
