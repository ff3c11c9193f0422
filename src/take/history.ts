import { trackedOwnerOf } from "../../installers/owners.ts";
import { readGit } from "../base/git.ts";
import { workTreeOf } from "../base/git_folder.ts";
import type { Json } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { shellQuote } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import { NOTE } from "../core/artifact.ts";
import { revertPart } from "../core/parts.ts";
import type { Doubt } from "../gate/doubt.ts";
import { textsIn } from "../gate/mod.ts";
import type { Offer } from "./offer.ts";
import { portable, portableValue } from "./portable.ts";
import { Survey } from "./survey.ts";

// A machine that met its kit with files of its own, or lost its journal, has no receipt to tell old from new. Git does.

export class KitHistory {
  /** Without their indentation or a closing comma. */
  readonly #lines = new Set<string>();
  readonly #paths: string[] = [];

  /** Reads what a folder of the kit dropped before `until`. */
  constructor(readonly survey: Survey, folder: string, until: string) {
    const { disk, context: { env }, gate: { kit } } = survey;
    const format = ["--format=", "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--diff-filter=MD"];
    const args = [
      "-c",
      "core.quotePath=false",
      "log",
      ...format,
      `--until=${until}`,
      "--",
      `:(literal)${relative(kit, folder) || "."}`,
    ];
    const log = workTreeOf(disk, kit) ? decodeLossily(readGit(disk, args, { env, cwd: kit })) : "";
    for (const [, path = ""] of log.matchAll(/^--- (.+?)\t?\n\+\+\+ \/dev\/null$/gm)) this.#paths.push(path);
    for (const [, line = ""] of log.matchAll(/^-(?!-- )[ \t]*(.*\S)/gm)) this.#lines.add(line.replace(/,$/, ""));
  }

  hadLine(line: string): boolean {
    return /\p{L}/u.test(line) && this.#lines.has(line.trim().replace(/,$/, ""));
  }

  /** Whether an offer has only what the kit once had: a thing that it dropped, or its earlier version of one. */
  isOldCopy(offer: Offer): boolean {
    const value = portableValue(offer.value ?? null, this.survey.valuesFor(offer.slot));
    // A note may be learned again under an old name.
    const isRelearned = offer.kind === NOTE &&
      String(offer.value).split("\n").some((line) => /\p{L}/u.test(line) && !this.hadLine(line));
    if (offer.action === "added") return !isRelearned && this.#had(offer, value);
    if (offer.theirs === undefined) return false;
    if (offer.places[0]?.part?.kind !== "entry") {
      const current = new Set(String(offer.theirs).split("\n"));
      const own = String(offer.value).split("\n").filter((line) => !current.has(line) && /\p{L}/u.test(line));
      return own.every((line) => this.hadLine(portable(line, this.survey.valuesFor(offer.slot))));
    }
    const [key, spelled] = [offer.name.split(".").at(-1), JSON.stringify(value)];
    return [`"${key}": ${spelled}`, `${key} = ${spelled}`, `${key}: ${value}`].some((line) => this.#lines.has(line));
  }

  /** Whether the kit has had what an offer would add. `value` is as the kit would spell it. */
  #had({ kind, name, detail, inKit }: Offer, value: Json): boolean {
    if (inKit !== undefined) return this.#paths.some((path) => `${path}/`.includes(`/${inKit}/`));
    const key = kind === "setting" ? name.split(".").at(-1) ?? "" : name;
    const starts = [`"${key}":`, `${key}:`, `${key} =`];
    if (detail === undefined) {
      return this.#lines.values().some((line) => starts.some((start) => line.startsWith(start)));
    }
    // A list's item is known by its longest text, such as a hook's command.
    const [longest = ""] = textsIn(value).sort((a, b) => b.length - a.length);
    const spellings = [JSON.stringify(longest), `- ${longest}`, `: ${longest}`];
    return this.#lines.values().some((line) =>
      line.includes(spellings[0] ?? "") || spellings.some((each) => line.endsWith(each))
    );
  }
}

/** Returns a reader of the history that counts for an owner: a tracked repository's own, else the whole kit's. */
export function historiesOf(survey: Survey, metKitAt: string | undefined): (slot: string) => KitHistory | undefined {
  const read = new Map<string, KitHistory>();
  return (slot) => {
    const at = trackedOwnerOf(slot)?.root ?? "";
    const home = survey.tracked.find(({ root, workTrees }) => root === at || workTrees.includes(at));
    const since = home && survey.resolved.intent.tracked?.[home.root]?.since;
    const [folder, until] = home && since ? [home.project.folder, since] : [survey.gate.kit, metKitAt];
    return until ? read.getOrInsertComputed(folder + until, () => new KitHistory(survey, folder, until)) : undefined;
  };
}

export function oldCopyDoubt({ path, kind, name, detail }: Offer): Doubt {
  return {
    path,
    reason: `has the ${kind} ${name}${detail ? ` ${detail}` : ""}, which the kit once had and has dropped`,
    remedy: `Delete it here too. To have it everywhere again, run \`kitbag push --only ${
      shellQuote(detail ?? name)
    }\`.`,
    needs: "person",
  };
}

/** Returns the offer that gives an old copy up: the kit's version takes its place, or it goes. */
export function givenUp(offer: Offer): Offer {
  const { action, kind, name, places } = offer;
  const write: Offer["write"] = (kit) => {
    for (const { path, part } of action === "added" ? places.filter(({ file }) => file === undefined) : []) {
      const label = `${kind} ${name}, which the kit has dropped`;
      if (part) kit.write(path, revertPart(decodeLossily(kit.bytes(path)), part, undefined, {}), label);
      else kit.remove(path, label);
    }
  };
  return { ...offer, settles: "given-up", isSilent: true, conflict: undefined, doubts: [], verify: undefined, write };
}
