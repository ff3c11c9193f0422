import { Exit, KitbagError, type Notice } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { distinct } from "../base/lists.ts";

/** A reason for something to stay on this machine. */
export interface Doubt {
  path: string;
  line?: number;
  /** Follows the path in a sentence, as in "holds a credential". It never repeats the secret. */
  reason: string;
  remedy: string;
  /** What settles it: any `yes`, `-y` included, or only a `person` who was shown this very doubt. */
  needs: "yes" | "person";
  /** The texts that are recorded as no secret once a person agrees, so that no later check stops at them. */
  texts?: readonly string[];
}

/** Identifies a doubt, so that an answer holds for it and not for a later text at the same place. */
export function doubtId({ path, reason, texts = [] }: Doubt): string {
  return hash([path, reason, ...texts].join("\0"));
}

export function placeOfDoubt({ path, line }: Pick<Doubt, "path" | "line">): string {
  return line === undefined ? path : `${path}:${line}`;
}

/** How many doubts about one file get a line of their own. */
const SHOWN_PER_FILE = 5;

/** Returns the warnings that name what stays, each with its file and line. */
export function doubtNotices(doubts: readonly Doubt[], showsAll = false): Notice[] {
  return [...Map.groupBy(distinct(doubts, doubtId), ({ path }) => path)].flatMap(([path, ofFile]) => {
    const shown = ofFile.slice(0, showsAll ? undefined : SHOWN_PER_FILE).map((doubt): Notice => ({
      level: "warning",
      path: placeOfDoubt(doubt),
      message: `${doubt.reason}, and stays on this machine. ${doubt.remedy}`,
    }));
    const rest = ofFile.length - shown.length;
    return rest > 0
      ? [...shown, { level: "warning", path, message: `has ${rest} more like these; --verbose lists them` }]
      : shown;
  });
}

/** Returns the error for a run that doubts have stopped. `first` are the remedies to lead with. */
export function refusalOf(doubts: readonly Doubt[], what: string, first: readonly string[] = []): KitbagError {
  const places = doubts.map((doubt) => `\n  ${placeOfDoubt(doubt)} ${doubt.reason}`).join("");
  const remedy = [...first, ...new Set(doubts.map(({ remedy }) => remedy))];
  return new KitbagError(Exit.refused, `${what}:${places}`, { remedy });
}
