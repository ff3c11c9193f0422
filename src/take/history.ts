import { readGit } from "../base/git.ts";
import { workTreeOf } from "../base/git_folder.ts";
import type { Json } from "../base/json.ts";
import { shellQuote } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import type { Doubt } from "../gate/doubt.ts";
import { textsIn } from "../gate/mod.ts";
import type { Offer } from "./offer.ts";
import { Survey } from "./survey.ts";

// A machine that met its kit with files of its own, or lost its journal, has no receipt to tell old from new. Git does.

export class KitHistory {
  /** Without their indentation or a closing comma. */
  readonly #lines = new Set<string>();
  readonly #paths: string[] = [];

  /** Reads what the kit dropped before `until`. */
  constructor({ disk, context: { env }, gate: { kit } }: Survey, until: string) {
    const format = ["--format=", "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--diff-filter=MD"];
    const args = ["-c", "core.quotePath=false", "log", ...format, `--until=${until}`, "--", "."];
    const log = workTreeOf(disk, kit) ? decodeLossily(readGit(disk, args, { env, cwd: kit })) : "";
    for (const [, path = ""] of log.matchAll(/^--- (.+?)\t?\n\+\+\+ \/dev\/null$/gm)) this.#paths.push(path);
    for (const [, line = ""] of log.matchAll(/^-(?!-- )\s*(.*\S)/gm)) this.#lines.add(line.replace(/,$/, ""));
  }

  hadLine(line: string): boolean {
    return /\p{L}/u.test(line) && this.#lines.has(line.trim().replace(/,$/, ""));
  }

  /** Whether the kit has had what an offer would add. `value` is as the kit would spell it. */
  had({ kind, name, detail, inKit }: Offer, value: Json): boolean {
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
