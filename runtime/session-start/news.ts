// What a sync changed for each agent. It compares the files themselves, since a hand edit or a frozen source stays.
import { toLf } from "../../core/bytes.ts";
import { Disk } from "../../core/disk.ts";
import { isWithin } from "../../core/paths.ts";
import type { Report } from "../../core/plan.ts";
import type { ScopeContent } from "../../engine/wanted.ts";
import { withScopeInWords } from "../../installers/rule_files.ts";
import { type Seat, skillFolders } from "../../installers/seat.ts";
import { folderOf } from "./audiences.ts";
import type { News } from "./briefing.ts";

/** A scope's plan, with the texts that it is about to replace. */
export interface Pending {
  content: ScopeContent;
  changed: string[];
  before: Map<string, string>;
}

const FRONTMATTER = /^---\n[^]*?\n---\n/;
/** Markers, and lines that say nothing on their own, such as a code fence. */
const NO_RULE = /^<!-- kitbag:|^[^\p{L}\p{N}]*$|^```/u;

function ruleText(disk: Disk, path: string): string {
  return toLf(disk.typeOf(path) === "file" ? disk.text(path) ?? "" : "").replace(FRONTMATTER, "");
}

function holds(text: string, lines: string): boolean {
  return `\n${text}\n`.includes(`\n${lines}\n`);
}

function ruleFilesOf(content: ScopeContent, seat: Seat, changed: readonly string[]): string[] {
  const spots = content.layout().readers.get(seat)?.spots ?? [];
  return changed.filter((path) => spots.some(({ real }) => isWithin(real, path)));
}

/** Must run before the plan is applied, while the disk still has what the agents loaded. */
export function pendingOf(content: ScopeContent, { changes }: Report): Pending {
  const changed = [...new Set(changes.map(({ path }) => path))];
  const files = new Set(content.seats.flatMap((seat) => ruleFilesOf(content, seat, changed)));
  return { content, changed, before: new Map([...files].map((path) => [path, ruleText(content.facts.disk, path)])) };
}

/** All that an agent still loads from us, at either scope. */
function standingText({ owner }: Seat, applied: readonly Pending[]): string {
  return applied.flatMap(({ content }) =>
    content.seats.filter((seat) => seat.owner === owner).flatMap((seat) => content.layout().readBy(seat))
  ).map(({ text }) => text).join("\n");
}

export function newsOf(applied: readonly Pending[]): News[] {
  const disk = new Disk();
  return applied.flatMap(({ content, changed, before }) =>
    content.seats.map((seat) => {
      const ruleFiles = ruleFilesOf(content, seat, changed);
      const old = ruleFiles.map((path) => before.get(path)).join("\n");
      const now = ruleFiles.map((path) => ruleText(disk, path)).join("\n");
      const fresh = content.layout().readBy(seat).filter((passage) =>
        [passage.text, withScopeInWords(passage)].some((form) => holds(now, form) && !holds(old, form))
      );
      const kept = new Set(`${now}\n${standingText(seat, applied)}`.split("\n"));
      const skills = skillFolders(seat, content.facts).map((folder) => disk.real(folder));
      return {
        agent: seat.agent.id,
        folder: folderOf(content, seat.folder),
        rules: fresh.map(withScopeInWords),
        withdrawn: old.split("\n").filter((line) => !kept.has(line) && !NO_RULE.test(line)),
        ruleFiles,
        skills: changed.some((path) => skills.some((folder) => isWithin(folder, path))),
      };
    })
  );
}
