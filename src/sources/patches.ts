// A user's changes to someone else's files, as one unified diff for each file.
import { applyPatch, createTwoFilesPatch, parsePatch, reversePatch } from "diff";
import { Exit, KitbagError } from "../base/errors.ts";
import { encode } from "../base/text.ts";
import { SourceTree } from "./tree.ts";

const SUFFIX = ".patch";
const NO_FILE = "/dev/null";
/** Lines of context that may differ. Those that touch a change must always match. */
const FUZZ = 2;
const EXECUTABLE = "new file mode 100755\n";

export function patchPath(folder: string, name: string): string {
  return `${folder}/${name}${SUFFIX}`;
}

/** Nothing for a text stands for no file. */
export function patchText(
  name: string,
  before: string | undefined,
  after: string | undefined,
  revision: string,
  executable?: boolean,
): string {
  const [from, to] = [before === undefined ? NO_FILE : `a/${name}`, after === undefined ? NO_FILE : `b/${name}`];
  const diff = createTwoFilesPatch(from, to, before ?? "", after ?? "", undefined, undefined, { context: 3 });
  return `Made on ${revision}\n${executable && before === undefined ? EXECUTABLE : ""}${
    diff.slice(diff.indexOf("--- "))
  }`;
}

function parsed(text: string, path: string): ReturnType<typeof parsePatch>[number] {
  try {
    const [patch] = parsePatch(text);
    if (patch?.oldFileName) return patch;
  } catch {
    // It is refused below, as one that holds no diff is.
  }
  throw new KitbagError(Exit.refused, "is not a unified diff", { path, remedy: "Restore it from git, or delete it." });
}

/** Lays the patches in `folder` over the tree. `pathOf` gives a file's place from its name in the source. */
export function applyPatches(tree: SourceTree, folder: string, pathOf: (name: string) => string): void {
  const patches = new SourceTree(tree.disk, folder, true);
  for (const file of patches.walk(folder).filter((name) => name.endsWith(SUFFIX))) {
    const [name, patchFile] = [file.slice(0, -SUFFIX.length), `${folder}/${file}`];
    const [path, text] = [pathOf(name), patches.text(patchFile) ?? ""];
    const [patch, before] = [parsed(text, patchFile), tree.text(path)];
    const [makes, removes] = [patch.oldFileName === NO_FILE, patch.newFileName === NO_FILE];
    if (removes) {
      tree.patched.set(path, undefined);
      continue;
    }
    const isTakenUp = before !== undefined &&
      (makes
        ? applyPatch("", patch) === before
        : applyPatch(before, patch) === false && applyPatch(before, reversePatch(patch)) !== false);
    if (isTakenUp) {
      tree.notices.push({
        level: "info",
        path: patchFile,
        message: "the source has this change now, so the patch can go",
      });
      continue;
    }
    const after = makes === (before === undefined) && applyPatch(before ?? "", patch, { fuzzFactor: FUZZ });
    if (after !== false) {
      tree.patched.set(path, {
        bytes: encode(after),
        executable: makes ? text.includes(`\n${EXECUTABLE}---`) : tree.file(path).executable,
      });
      continue;
    }
    const hunk = patch.hunks.find((each) =>
      applyPatch(before ?? "", { ...patch, hunks: [each] }, { fuzzFactor: FUZZ }) === false
    );
    const why = makes
      ? "the source has a file of its own here"
      : before === undefined
      ? "the file is gone"
      : "the text here has changed";
    const revision = /^Made on ([\da-f]{40})$/m.exec(text)?.[1];
    throw new KitbagError(Exit.unreachable, `your patch ${patchFile} no longer applies: ${why}`, {
      path,
      line: before === undefined ? undefined : hunk?.oldStart,
      remedy: [
        "Move the patch away, run `kitbag update`, make your edit again, and `kitbag import` that path.",
        ...revision ? [`Or pin the source to ${revision}, which the patch was made on.`] : [],
      ],
    });
  }
}
