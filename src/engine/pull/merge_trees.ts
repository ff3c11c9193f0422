// Merges the files of two commits. That is done apart from the work tree and the index, which then only move to the
// result, so a conflict leaves no markers and nothing half done.
import { dirname } from "../../base/path.ts";
import { makeScratch, removeIfPresent } from "../../base/write.ts";
import { mergeTexts, settleTexts } from "../../formats/merge.ts";
import type { Sides } from "../../formats/merge_lines.ts";
import { isNote } from "../../formats/notes.ts";
import type { Checkout } from "../../kit/checkout.ts";
import { SKILL_FILE } from "../../sources/skill.ts";

interface Staged {
  mode: string;
  blob: string;
}

const SIDES = ["base", "ours", "theirs"] as const;

/** Chooses the side that wins where two edits of a file touch, or none. */
export type Settle = (path: string, texts: Sides<string>) => Promise<"ours" | "theirs" | undefined>;

/** Returns null if the file goes, and nothing if it conflicts. */
async function mergeFile(
  checkout: Checkout,
  path: string,
  staged: Partial<Sides<Staged>>,
  scratch: string,
  settle: Settle | undefined,
): Promise<Staged | null | undefined> {
  const { base, ours, theirs } = staged;
  if (!Object.values(staged).every(({ mode }) => mode.startsWith("100"))) return undefined;
  // An edit of a note beats its deletion.
  if (isNote(path) && !(ours && theirs)) return ours ?? theirs ?? null;
  const read = async (side?: Staged): Promise<string> =>
    side ? await checkout.git(["cat-file", "--filters", `--path=${path}`, side.blob]) : "";
  const texts = { base: await read(base), ours: await read(ours), theirs: await read(theirs) };
  const isText = Object.values(texts).every((text) => !text.includes("\uFFFD"));
  const merged = isText && ours && theirs ? mergeTexts(path, texts) : undefined;
  const winner = merged === undefined ? await settle?.(path, texts) : undefined;
  if (!ours || !theirs || !isText) return winner && (staged[winner] ?? null);
  const text = merged ?? (winner && settleTexts(path, texts, winner));
  if (text === undefined) return undefined;
  Deno.writeTextFileSync(`${scratch}/merged`, text);
  const blob = (await checkout.git(["hash-object", "-w", `--path=${path}`, `${scratch}/merged`])).trim();
  return { mode: ours.mode === base?.mode ? theirs.mode : ours.mode, blob };
}

/** Returns the files of the skill around `path`, as the side has them that did not delete that skill. */
async function filesOfDeletedSkill(
  checkout: Checkout,
  path: string,
  keeper: string,
  deleter: string,
): Promise<string[][]> {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    const holds = (commit: string): Promise<unknown> =>
      checkout.ask("rev-parse", "-q", "--verify", `${commit}:${folder}/${SKILL_FILE}`);
    if (!await holds(keeper) || await holds(deleter)) continue;
    const listing = await checkout.git(["ls-tree", "-rz", "--full-tree", keeper, "--", folder]);
    return [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g)].map((match) => match.slice(1));
  }
  return [];
}

/** Returns the merged tree, or else the files that conflict. */
export async function mergeTrees(
  checkout: Checkout,
  commits: Sides<string>,
  settle?: Settle,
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
      const file = await mergeFile(checkout, path, staged, scratch, settle);
      if (file) await apart("update-index", "--add", "--cacheinfo", file.mode, file.blob, path);
      else if (file === null) await apart("update-index", "--force-remove", "--", path);
      else conflicts.push(path);
      if (file === undefined || (staged.ours && staged.theirs)) continue;
      // A skill that one side deleted and the other edited stays whole, or goes whole.
      const [keeper, deleter] = staged.ours ? [commits.ours, commits.theirs] : [commits.theirs, commits.ours];
      for (const [mode = "", blob = "", name = ""] of await filesOfDeletedSkill(checkout, path, keeper, deleter)) {
        await apart("update-index", ...file ? ["--add", "--cacheinfo", mode, blob] : ["--force-remove", "--"], name);
      }
    }
    return conflicts.length > 0 ? { conflicts } : { tree: (await apart("write-tree")).trim(), conflicts };
  } finally {
    removeIfPresent(scratch);
  }
}

/** Makes a commit of `tree` that has both HEAD and the remote's `tip` for parents. No branch moves. */
export async function commitMerge(checkout: Checkout, tree: string, tip: string, remote: string): Promise<string> {
  const signs = await checkout.signsCommits() ? ["-S"] : [];
  return (await checkout.git(["commit-tree", ...signs, "-p", "HEAD", "-p", tip, "-m", `Merge ${remote}`, tree])).trim();
}
