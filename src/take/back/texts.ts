import { withoutFrontmatter } from "../../agents/loading/scoping.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, sameBytes, tryDecode } from "../../base/text.ts";
import { type Artifact, NOTE } from "../../core/artifact.ts";
import { type ManifestPlace, pathsOf } from "../../core/origin.ts";
import type { Difference } from "../../core/plan/compare.ts";
import { mergePathOf } from "../../core/plan/receive.ts";
import { isExecutable } from "../../core/plan/whole.ts";
import { editableKits } from "../../engine/kit_pulls.ts";
import { linesOf } from "../../formats/markdown.ts";
import { withoutStamp } from "../../formats/markers.ts";
import { mergeTexts, settleTexts } from "../../formats/merge.ts";
import { ownKeysIn, withoutOwnKeys, withOwnKeys } from "../../formats/own_keys.ts";
import { unionOfLines } from "../../formats/union.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { filled, type Placeholders } from "../../kit/placeholders.ts";
import { doubtsAboutSkillFile } from "../doubts.ts";
import { isInherited, nativePlace, recordMode } from "../files.ts";
import { instructionsPlace } from "../find/instructions.ts";
import { KitHistory } from "../history.ts";
import { KitWriter } from "../kit_writer.ts";
import { belongsIn, bothChanged, type Offer, offerAt } from "../offer.ts";
import { portable, portableBytes, portableEdit } from "../portable.ts";
import { Survey } from "../survey.ts";
import { itemAt } from "./deletions.ts";
import { SourceFile } from "./source_file.ts";
import { carryBack } from "./trace.ts";

// The way back for an edited file, block or document.

/** Returns the side that the user has named for a conflict. Where the two edits do not touch, both count. */
export type WinnerOf = (difference: Difference) => "ours" | "theirs" | undefined;

/** The kit's files, each with its bytes before and after an edit. Without `after`, it goes. */
type Writes = { path: string; before?: Uint8Array; after?: Uint8Array }[];

class TextEdit {
  readonly offer: Offer;
  /** The files of the kit, or of a source, that the text comes from. */
  readonly origins: string[];
  readonly #values: Placeholders | undefined;

  constructor(readonly survey: Survey, readonly difference: Difference, readonly artifact: Artifact) {
    const { file } = difference;
    this.offer = offerAt(difference);
    this.origins = pathsOf(artifact.origin).map((path) => file === undefined ? path : `${path}/${file}`);
    this.#values = survey.valuesFor(this.offer.slot);
  }

  #fetched(origin: string): SourceFile | undefined {
    return SourceFile.at(this.survey.resolved.sources.all(), origin);
  }

  #bytesOf(origin: string): Uint8Array | undefined {
    const { disk } = this.survey;
    return this.#fetched(origin)?.bytes() ??
      (origin.startsWith("/") && disk.typeOf(origin) === "file" ? disk.bytes(origin) : undefined);
  }

  /** Returns what is here. A link that the user has put there is read through. */
  here(): Uint8Array | undefined {
    const { disk } = this.difference;
    const isLink = !this.difference.claim.part &&
      this.survey.disk.status(this.survey.disk.ownPath(this.offer.path))?.type === "link";
    return disk && (isLink || !disk.content ? this.survey.disk.bytes(this.offer.path) : disk.content());
  }

  /** Returns the text with the kit's own change in it too, or nothing if the two conflict and there is no winner. */
  merged(history: KitHistory | undefined, winner?: "ours" | "theirs"): Uint8Array | undefined {
    const { base, kit, disk } = this.difference;
    if (kit && disk && [base?.digest, kit.digest].includes(disk.digest)) return kit.content?.();
    const fetched = this.origins.flatMap((origin) => this.#fetched(origin) ?? [])[0];
    const last = base && (base.content?.() ?? fetched?.earlier(base.digest));
    const [before, ours, theirs] = [last, this.here(), kit?.content?.()].map((bytes) => bytes && tryDecode(bytes));
    if (ours === undefined || theirs === undefined) return undefined;
    const path = mergePathOf(this.artifact, this.offer.path);
    const isOld = (line: string): boolean => history?.hadLine(portable(line, this.#values)) ?? false;
    const unseen = (isKept: (line: string) => boolean): string =>
      linesOf(ours).filter((line) => isKept(line) || !isOld(line)).join("");
    if (!base && this.offer.kind === "instructions") return encode(unionOfLines(unseen(() => false), theirs));
    const own = !base && this.offer.kind === NOTE ? unseen((line) => theirs.includes(line)) : ours;
    const needsNoPast = this.offer.kind === NOTE || (path.endsWith(".rules") && !base && !history);
    const common = before ?? (needsNoPast ? "" : undefined);
    const merged = common === undefined ? undefined : mergeTexts(path, { base: common, ours: own, theirs }) ??
      (winner && settleTexts(path, { base: common, ours, theirs }, winner));
    return merged === undefined ? undefined : encode(merged);
  }

  /** Returns the edit of a text that is installed as it is written, or nothing if this one is not. */
  #verbatim(origin: string, installed: string, edited: string): string | undefined {
    const written = decodeLossily(this.#bytesOf(origin));
    const values = this.#fetched(origin) ? undefined : this.#values;
    const gives = (text: string): boolean => orElse(() => filled(text, values, origin)) === installed;
    if (gives(written)) return portableEdit(written, edited, values);
    const bare = withoutOwnKeys(written);
    return gives(bare) ? withOwnKeys(portableEdit(bare, edited, values), ownKeysIn(written)) : undefined;
  }

  /** Returns what `edited` does to its origins. Throws if it has no one place there. */
  #edited(edited: Uint8Array | undefined): Writes {
    const { origin } = this.artifact;
    const [first = ""] = this.origins;
    const one = (after: Uint8Array | undefined): Writes => [{ path: first, before: this.#bytesOf(first), after }];
    const [installed, text] = [this.difference.kit?.content?.(), edited].map((bytes) => bytes && tryDecode(bytes));
    if (!edited || text === undefined) return one(edited);
    if (installed === undefined) return one(portableBytes(edited, this.#fetched(first) ? undefined : this.#values));
    const isTemplate = origin.via === "copy" && origin.isTemplate === true;
    const verbatim = origin.via === "joined" || isTemplate ? undefined : this.#verbatim(first, installed, text);
    if (verbatim !== undefined) return one(encode(verbatim));

    const written = this.origins.map((path) => decodeLossily(this.#bytesOf(path)));
    const values = isTemplate || this.#fetched(first) ? undefined : this.#values;
    const traced = carryBack(written, installed, text, isTemplate, values);
    if (!traced) {
      const orEdge = isTemplate ? ", or the edge of a tag's body" : "";
      throw new KitbagError(Exit.refused, `Your edit touches a line that kitbag generated${orEdge}`);
    }
    return this.origins.flatMap((path, index) => {
      const after = traced[index] ?? "";
      const isEmptied = origin.via === "joined" && withoutFrontmatter(after).trim() === "" && !this.#fetched(path);
      return after === written[index]
        ? []
        : { path, before: this.#bytesOf(path), after: isEmptied ? undefined : encode(after) };
    });
  }

  /** Returns the writes to the kit. An edit of someone else's item becomes a patch. */
  writes(edited: Uint8Array | undefined, mode: number | undefined): Writes {
    return this.#edited(edited).map((write) => {
      const fetched = this.#fetched(write.path);
      if (fetched) {
        const [path, after] = fetched.patchFor(write.after, mode === undefined ? undefined : isExecutable(mode));
        return { path, before: this.#bytesOf(path), after };
      }
      const { machine, context: { isTeams, root = "" } } = this.survey;
      if ([...editableKits(machine), ...isTeams ? [root] : []].some((kit) => isWithin(kit, write.path))) return write;
      throw new KitbagError(Exit.refused, "It comes from outside your kit");
    });
  }

  doubts(writes: Writes): Doubt[] {
    const { survey, offer: { path }, difference: { file, kit } } = this;
    const isNewFile = file !== undefined && !kit;
    return writes.flatMap(({ before = kit?.content?.(), after: bytes }) => {
      if (!bytes) return [];
      return isNewFile
        ? doubtsAboutSkillFile(survey, this.artifact.path, file, bytes)
        : survey.gate.doubtsAboutFile({ path, bytes, before });
    });
  }

  /** Whether the kit now gives `edited`. Only a template and a translation can fail to. */
  isGivenBy(artifacts: readonly Artifact[], edited: Uint8Array | undefined): boolean {
    const { artifact } = this;
    if (artifact.kind !== "file" || artifact.sealed || !edited) return true;
    const fresh = artifacts.find(({ path }) => path === artifact.path);
    const bare = (content: string | Uint8Array): string => withoutStamp(decodeLossily(encode(content)));
    return fresh?.kind === "file" && bare(fresh.content) === bare(edited);
  }
}

/** An edit of a file that a profile inherits is that profile's alone. Returns where its own copy goes, if it is such. */
function ownCopyOf(
  survey: Survey,
  kit: KitWriter,
  artifact: Artifact,
  declared: ManifestPlace,
  text: Uint8Array,
): string | undefined {
  const home = survey.homes.find(({ slot }) => artifact.owners?.includes(slot));
  if (!home || !isInherited(kit, artifact, declared)) return undefined;
  if (artifact.kind !== "document") return nativePlace(kit, home, artifact.path);
  const named = instructionsPlace(kit, home, decodeLossily(text));
  kit.set(declared, named);
  return `${kit.kit}/${named}`;
}

/** Returns the offer of an edit, of a new mode, or of a file that was added to a folder or deleted from it. */
export function textOffer(
  survey: Survey,
  difference: Difference,
  artifact: Artifact,
  history: KitHistory | undefined,
  winnerOf: WinnerOf,
): Offer {
  const { side, base, kit, disk, file } = difference;
  const edit = new TextEdit(survey, difference, artifact);
  const here = edit.here();
  const winner = winnerOf(difference);
  const merged = side === "both" ? edit.merged(history, winner) : undefined;
  const isConflict = side === "both" && !merged;
  const edited = merged ?? here;
  const mode = disk?.mode !== undefined && disk.mode !== (base ?? kit)?.mode ? disk.mode : undefined;
  const offer = {
    ...edit.offer,
    value: decodeLossily(here),
    theirs: isConflict ? decodeLossily(kit?.content?.()) : undefined,
  };
  const isKitsText = mode === undefined && merged && sameBytes(merged, kit?.content?.() ?? new Uint8Array());
  if (isKitsText) return { ...offer, isSilent: true, write: () => {} };

  return orElse((): Offer => {
    const writes = edit.writes(edited, mode);
    const { origin } = artifact;
    const declared = origin.via === "copy" ? origin.declared : undefined;
    // A block or a file of several rules is named after the one that was edited.
    const names = origin.via === "joined" ? writes.map(({ path }) => itemAt(survey, path)?.name ?? offer.name) : [];
    const name = names.length === 1 && names[0] || offer.name;
    const isRuleGone = writes.length > 0 && writes.every(({ after }) => !after) && origin.via === "joined";
    return {
      ...offer,
      name,
      ...isRuleGone && { action: "removed" },
      conflict: isConflict ? bothChanged(name) : undefined,
      isSettled: winner !== undefined && merged !== undefined,
      doubts: edit.doubts(writes),
      // The kit's side of a file that only this machine has is no file.
      giveUp: offer.isNewFile ? (writer) => writer.remove(offer.path, `${offer.kind} ${name}`) : undefined,
      write(writer) {
        if (winner) writer.machine.draft.keep(survey.disk.real(offer.path));
        for (const { path: shared, before, after } of writes) {
          const path = after && declared && ownCopyOf(survey, writer, artifact, declared, after) || shared;
          const label = `${offer.kind} ${name}`;
          if (after) {
            writer.edit(
              path,
              before,
              after,
              label,
              origin.via === "fetched" ? undefined : path === shared ? mode : survey.modeOf(artifact.path),
            );
          } else writer.remove(path, label);
        }
        if (mode !== undefined && declared && file === undefined) recordMode(survey, writer, artifact, declared);
      },
      verify: declared && origin.via === "copy" && !origin.isTemplate
        ? undefined
        : (artifacts) => edit.isGivenBy(artifacts, edited),
    };
  }, ({ message }) => ({ ...offer, conflict: belongsIn(edit.origins.join(" or "), offer.name, message) }));
}
