// Joins the remote's commits with ours. The merge is made apart from the work tree and the index, which then only
// fast-forward to it, so a conflict leaves no markers and nothing half done.
import { Exit, KitbagError, orElse, orElseLater } from "../../base/errors.ts";
import { makeScratch, removeIfPresent } from "../../base/write.ts";
import { mergeRuleLines } from "../../formats/rule_lines.ts";
import { gitCommand } from "../../sources/away.ts";
import type { Branch } from "./branch.ts";
import { hasEntries, mergeEntries, type Sides } from "./entries.ts";

interface Staged {
  mode: string;
  blob: string;
}

const SIDES = ["base", "ours", "theirs"] as const;

/** Nothing if they conflict. */
async function mergeTexts(
  branch: Branch,
  path: string,
  texts: Sides<string>,
  scratch: string,
): Promise<string | undefined> {
  const byLines = (...flags: string[]): Promise<string | undefined> =>
    orElseLater(
      branch.git(["merge-file", "-p", ...flags, ...["ours", "base", "theirs"].map((side) => `${scratch}/${side}`)]),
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
  branch: Branch,
  path: string,
  staged: Partial<Sides<Staged>>,
  scratch: string,
): Promise<Staged | undefined> {
  const { base, ours, theirs } = staged;
  if (!ours || !theirs || !Object.values(staged).every(({ mode }) => mode.startsWith("100"))) return undefined;
  const read = async (side?: Staged): Promise<string> =>
    side ? await branch.git(["cat-file", "--filters", `--path=${path}`, side.blob]) : "";
  const texts = { base: await read(base), ours: await read(ours), theirs: await read(theirs) };
  const isText = Object.values(texts).every((text) => !text.includes("\uFFFD"));
  const text = isText ? await mergeTexts(branch, path, texts, scratch) : undefined;
  if (text === undefined) return undefined;
  Deno.writeTextFileSync(`${scratch}/merged`, text);
  const blob = (await branch.git(["hash-object", "-w", `--path=${path}`, `${scratch}/merged`])).trim();
  return { mode: ours.mode === base?.mode ? theirs.mode : ours.mode, blob };
}

/** Makes a commit that has both HEAD and `tip` for parents, and gives it. No branch moves. */
export async function mergeCommit(branch: Branch, tip: string): Promise<string> {
  const stop = (message: string, ...flags: string[]): KitbagError => {
    const pull = gitCommand(branch.root, "pull", "--no-rebase", ...flags, branch.remote, branch.ref);
    const remedy =
      `Your side is committed here. Run ${pull}, settle what it names, commit, and run \`kitbag push\` again.`;
    return new KitbagError(Exit.conflict, message, { path: branch.kit, remedy });
  };
  const base = await branch.ask("merge-base", "HEAD", tip);
  if (!base) throw stop(`has no history in common with ${branch.name}`, "--allow-unrelated-histories");
  const scratch = makeScratch();
  try {
    const apart = async (...args: string[]): Promise<string> => await branch.git(args, { index: `${scratch}/index` });
    await apart("read-tree", "-i", "-m", "--aggressive", base, "HEAD", tip);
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
      const file = await mergeFile(branch, path, staged, scratch);
      if (file) await apart("update-index", "--add", "--cacheinfo", file.mode, file.blob, path);
      else conflicts.push(path);
    }
    if (conflicts.length > 0) throw stop(`this machine and ${branch.name} both changed ${conflicts.join(", ")}`);
    const signs = await branch.ask("config", "--bool", "commit.gpgsign") === "true" ? ["-S"] : [];
    const tree = (await apart("write-tree")).trim();
    return (await apart("commit-tree", ...signs, "-p", "HEAD", "-p", tip, "-m", `Merge ${branch.name}`, tree)).trim();
  } finally {
    removeIfPresent(scratch);
  }
}
