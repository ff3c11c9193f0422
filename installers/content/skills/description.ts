import { MAX_DESCRIPTION_LENGTH } from "../../../src/agents/loading/findings.ts";

function segments(text: string, granularity: "sentence" | "word"): string[] {
  return Array.from(new Intl.Segmenter("en", { granularity }).segment(text), ({ segment }) => segment);
}

/** Cuts between words, in scripts without spaces too. */
export function clampDescription(description: string): string {
  if (description.length <= MAX_DESCRIPTION_LENGTH) return description;
  const fit = (parts: readonly string[]): string => {
    let kept = "";
    for (const part of parts) {
      if (kept.length + part.length >= MAX_DESCRIPTION_LENGTH) break;
      kept += part;
    }
    return kept.trimEnd();
  };
  return `${fit(description.split(/(?<=\s)/)) || fit(segments(description, "word")) || fit([...description])}…`;
}

/** The first sentence and the trigger phrases: what the rest quotes, or else its first "Use when" sentence. */
export function shortenDescription(description: string): string {
  const [first = "", ...rest] = segments(description.replace(/\s+/g, " "), "sentence");
  const quoted = [
    ...new Set(rest.join("").match(/"[^"]{2,80}"|“[^”]{2,80}”|「[^」]{2,80}」|(?<!\w)'[^']{2,80}'(?!\w)/g)),
  ];
  const useWhen = rest.find((sentence) =>
    /\b(?:use[ds]?|triggers?|invoke[ds]?|activates?)\b.{0,30}\b(?:when|whenever|on|before|after|if)\b|^triggers?\b/i
      .test(sentence)
  );
  const triggers = quoted.length > 0 ? `Triggers: ${quoted.join(", ")}.` : useWhen ?? "";
  const shortened = `${first.trim()} ${triggers.trim()}`.trim();
  return shortened.length < description.length ? shortened : description;
}
