// Merges the files of two commits. That is done apart from the work tree and the index, which then only move to the
// result, so a conflict leaves no markers and nothing half done.
import { Exit, orElse, orElseLater } from "../../base/errors.ts";
import { makeScratch, removeIfPresent } from "../../base/write.ts";
import { mergeRuleLines } from "../../formats/rule_lines.ts";
import type { Checkout } from "../../kit/checkout.ts";
import { hasEntries, mergeEntries, type Sides } from "./entries.ts";

interface Staged {
  mode: string;
  blob: string;
}

const SIDES = ["base", "ours", "theirs"] as const;

/** Nothing if they conflict. */
async function mergeTexts(
  checkout: Checkout,
  path: string,
  texts: Sides<string>,
  scratch: string,
): Promise<string | undefined> {
  const byLines = (...flags: string[]): Promise<string | undefined> =>
    orElseLater(
      checkout.git(["merge-file", "-p", ...flags, ...["ours", "base", "theirs"].map((side) => `${scratch}/${side}`)]),
    );
  for (const side of SIDES) Deno.writeTextFileSync(`${scratch}/${side}`, texts[side]);
  if (!hasEntries(path)) return mergeRuleLines(path, texts.base, texts.ours, texts.theirs) ?? await byLines();
  const draft = await byLines("--theirs") ?? texts.theirs;
  return await orElse(
    () => mergeEntries(path, texts, draft),
    ({ exit }) => exit === Exit.conflict ? undefined : byLines(),
  );
}

async function mergeFile(
  checkout: Checkout,
  path: string,
  staged: Partial<Sides<Staged>>,
  scratch: string,
): Promise<Staged | undefined> {
  const { base, ours, theirs } = staged;
  if (!ours || !theirs || !Object.values(staged).every(({ mode }) => mode.startsWith("100"))) return undefined;
  const read = async (side?: Staged): Promise<string> =>
    side ? await checkout.git(["cat-file", "--filters", `--path=${path}`, side.blob]) : "";
  const texts = { base: await read(base), ours: await read(ours), theirs: await read(theirs) };
  const isText = Object.values(texts).every((text) => !text.includes("\uFFFD"));
  const text = isText ? await mergeTexts(checkout, path, texts, scratch) : undefined;
  if (text === undefined) return undefined;
  Deno.writeTextFileSync(`${scratch}/merged`, text);
  const blob = (await checkout.git(["hash-object", "-w", `--path=${path}`, `${scratch}/merged`])).trim();
  return { mode: ours.mode === base?.mode ? theirs.mode : ours.mode, blob };
}

/** Returns the merged tree, or else the files that conflict. */
export async function mergeTrees(
  checkout: Checkout,
  commits: Sides<string>,
): Promise<{ tree?: string; conflicts: string[] }> {
  const scratch = makeScratch();
  try {
    const apart = async (...args: string[]): Promise<string> => await checkout.git(args, { index: `${scratch}/index` });
    await apart("read-tree", "-i", "-m", "--aggressive", commits.base, commits.ours, commits.theirs);
    const unmerged = new Map<string, Partial<Sides<Staged>>>();
    for (
      const [, mode = "", blob = "", stage, path = ""] of (await apart("ls-files", "-uz")).matchAll(
        /(\d+) (\w+) (\d)\t([^\0]+)/g,
      )
    ) {
      unmerged.set(path, { ...unmerged.get(path), [SIDES[Number(stage) - 1] ?? ""]: { mode, blob } });
    }
    const conflicts: string[] = [];
    for (const [path, staged] of unmerged) {
      const file = await mergeFile(checkout, path, staged, scratch);
      if (file) await apart("update-index", "--add", "--cacheinfo", file.mode, file.blob, path);
      else conflicts.push(path);
    }
    return conflicts.length > 0 ? { conflicts } : { tree: (await apart("write-tree")).trim(), conflicts };
  } finally {
    removeIfPresent(scratch);
  }
}
