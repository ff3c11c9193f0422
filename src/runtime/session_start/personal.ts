// The personal rules and the index of notes for a tracked clone, as parts of a session's context.
import type { PersonalContext } from "../../../installers/tracked/context.ts";
import { INDEX_LIMITS } from "../../agents/claude/memory.ts";
import { Disk } from "../../base/disk.ts";
import { decodeLossily } from "../../base/text.ts";
import { NOTE_INDEX } from "../../formats/notes.ts";
import { attempt } from "../entry.ts";

const LINES_PER_STEP = 5;

function ruleForms({ rules }: PersonalContext): string[] {
  const heading = "The user's own rules for this repository";
  return rules.length === 0 ? [] : [
    `${heading}:\n\n${rules.map(({ text }) => text).join("\n\n")}`,
    `${heading} are in ${rules.map(({ path }) => path).join(", ")}. Read them first.`,
  ];
}

/** The index is read now, since this start's own sync may have changed it. */
function indexForms({ notes }: PersonalContext): string[] {
  const text = decodeLossily(attempt(() => new Disk().bytes(`${notes}/${NOTE_INDEX}`))).replace(/<!--[^]*?-->/g, "")
    .trim();
  const lines = text.split("\n");
  const heading = `Notes from earlier sessions in this repository are in ${notes}/. ` +
    "When one bears on the work, read it, and do not change it. Their index:";
  const forms: string[] = [];
  for (
    let count = Math.min(lines.length, INDEX_LIMITS.lines);
    text && count > -LINES_PER_STEP;
    count -= LINES_PER_STEP
  ) {
    const rest = count < lines.length ? [`(${NOTE_INDEX} there has the rest.)`] : [];
    forms.push([heading, "", ...lines.slice(0, Math.max(count, 0)), ...rest].join("\n"));
  }
  return forms;
}

/** Returns each part in its forms, the longest first. */
export function personalParts(personal: PersonalContext): string[][] {
  return [ruleForms(personal), indexForms(personal)];
}
