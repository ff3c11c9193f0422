// Merges the files of two commits. That is done apart from the work tree and the index, which then only move to the
// result, so a conflict leaves no markers and nothing half done.
import { basename, dirname } from "../../base/path.ts";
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

/** Returns the skills that one side deleted while the other changed or added a file there, with that other side. */
async function splitSkills(checkout: Checkout, commits: Sides<string>): Promise<[folder: string, "ours" | "theirs"][]> {
  const changesOf = async (commit: string): Promise<{ isDeletion: boolean; path: string }[]> => {
    const listing = await checkout.git(["diff-tree", "-r", "-z", "--name-status", commits.base, commit]);
    return [...listing.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path = ""]) => ({
      isDeletion: status === "D",
      path,
    }));
  };
  const [ours, theirs] = await Promise.all([changesOf(commits.ours), changesOf(commits.theirs)]);
  const split = (deleter: typeof ours, keeper: typeof ours): string[] =>
    deleter.filter(({ isDeletion, path }) =>
      isDeletion && basename(path) === SKILL_FILE && !keeper.some((each) => each.isDeletion && each.path === path)
    ).map(({ path }) => dirname(path))
      .filter((folder) => keeper.some(({ isDeletion, path }) => !isDeletion && path.startsWith(`${folder}/`)));
  return [
    ...split(theirs, ours).map((folder): [string, "ours"] => [folder, "ours"]),
    ...split(ours, theirs).map((folder): [string, "theirs"] => [folder, "theirs"]),
  ];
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
    // Such a skill stays whole, or goes whole.
    for (const [folder, keeper] of await splitSkills(checkout, commits)) {
      const path = `${folder}/${SKILL_FILE}`;
      const text = await checkout.git(["cat-file", "blob", `${commits[keeper]}:${path}`]);
      const winner = await settle?.(path, { base: text, ours: "", theirs: "", [keeper]: text });
      for (const name of unmerged.keys()) if (name.startsWith(`${folder}/`)) unmerged.delete(name);
      if (winner) {
        await apart("--literal-pathspecs", "reset", "-q", commits[winner], "--", folder);
      } else conflicts.push(path);
    }
    for (const [path, staged] of unmerged) {
      const file = await mergeFile(checkout, path, staged, scratch, settle);
      if (file) await apart("update-index", "--add", "--cacheinfo", file.mode, file.blob, path);
      else if (file === null) await apart("update-index", "--force-remove", "--", path);
      else conflicts.push(path);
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
