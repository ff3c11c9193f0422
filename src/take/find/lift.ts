// What `import NOTE` does: it moves one note of Claude's to the kit's `memories/`, for every project and agent.
import { hasProfiles } from "../../agents/claude/profiles.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { basename, dirname, relative } from "../../base/path.ts";
import { encode } from "../../base/text.ts";
import { NOTE } from "../../core/artifact.ts";
import { pathsOf } from "../../core/origin.ts";
import { linesOf } from "../../formats/markdown.ts";
import { NOTE_INDEX, noteListedBy } from "../../formats/notes.ts";
import { KINDS } from "../../sources/kinds.ts";
import { readMarkdownItem } from "../../sources/markdown_item.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { KitWriter } from "../kit_writer.ts";
import { type Offer, offerOfNew } from "../offer.ts";
import { portable } from "../portable.ts";
import type { Survey } from "../survey.ts";

/** Removes a note, and its line of the index beside it. */
function unlist(kit: KitWriter, path: string): void {
  const index = `${dirname(path)}/${NOTE_INDEX}`;
  const text = kit.machine.disk.text(index);
  const rest = linesOf(text ?? "").filter((line) => noteListedBy(line) !== basename(path)).join("");
  if (text !== undefined) kit.write(index, rest, `${NOTE} ${NOTE_INDEX}`);
  kit.remove(path, `${NOTE} ${basename(path)}`);
}

/** Returns the offer for a path that the user named, if that is a note. Throws if it can be no memory. */
export function liftOffer(survey: Survey, path: string): Offer[] {
  const { disk, claims } = survey;
  const home = survey.homeOf(path);
  const isNote = home && hasProfiles(home.agent.id) && basename(path) !== NOTE_INDEX &&
    /^projects\/[^/]+\/memory\/[^/]+\.md$/.test(relative(home.folder, path));
  const live = isNote ? disk.text(path) : undefined;
  if (!home || live === undefined) return [];
  const tree = new SourceTree(disk, "/", true);
  const { name } = readMarkdownItem(tree, { name: "", root: dirname(path) }, "memory", path, basename(path, ".md"));
  const text = portable(live, survey.valuesFor(home.slot));
  const tracked = pathsOf(claims.find(({ artifact }) => artifact?.path === path)?.artifact?.origin);
  return [{
    ...offerOfNew({ kind: "memory", name, path }, home.slot),
    value: text,
    doubts: survey.gate.doubtsAboutFile({ path, bytes: encode(text) }),
    write(kit) {
      const origin = `${kit.contentFolder(home.profile)}/${KINDS.memory.folder}/${basename(path)}`;
      const isTaken = !kit.isFree(origin) && kit.machine.disk.text(origin) !== text;
      if (isTaken) throw new KitbagError(Exit.conflict, `${origin} is another memory, so rename this note first`);
      kit.write(origin, text, `memory ${name}`);
      for (const each of [path, ...tracked]) unlist(kit, each);
    },
  }];
}
