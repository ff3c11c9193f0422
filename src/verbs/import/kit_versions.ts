// Receipts hold only digests. The text that was installed comes from the kit as it was, which git remembers.
import { itemArtifacts } from "../../../installers/content/mod.ts";
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { readGit } from "../../base/git.ts";
import { relative, resolve } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import type { Artifact } from "../../core/artifact.ts";
import { Draft } from "../../core/draft.ts";
import { editableKits } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { USER } from "../../state/state.ts";

/** How many of the commits that this machine has had checked out are tried. */
const COMMITS = 10;

function itemsOn(disk: Disk, { context }: Machine): Artifact[] {
  return orElse(() => itemArtifacts(new ResolvedScope(new Machine(disk, context), USER).context)) ?? [];
}

/** The items' artifacts as they were before this run, and then by each earlier commit of the kit that has `origins`. */
export function* earlierArtifacts(machine: Machine, origins: readonly string[]): Generator<Artifact[]> {
  const { disk, context: { env, kitbagHome } } = machine;
  yield itemsOn(new Disk(), machine);
  const kit = editableKits(machine).find((each) => origins.some((origin) => isWithin(each, origin)));
  if (kit === undefined) return;
  const read = (...args: string[]): Uint8Array | undefined => readGit(disk, args, { env, cwd: kit });
  const listed = (...args: string[]): string[] =>
    decodeLossily(read(...args) ?? new Uint8Array()).split(/[\0\n]/).filter(Boolean);
  const own = origins.filter((origin) => isWithin(kit, origin)).map((origin) => relative(kit, origin));
  for (const commit of new Set(listed("rev-list", "--walk-reflogs", `--max-count=${COMMITS}`, "HEAD"))) {
    const changed = listed("diff-tree", "-r", "-z", "--name-only", "--relative", commit, "HEAD", "--", "*.md");
    const draft = new Draft(new Disk(), kitbagHome);
    for (const name of new Set([...changed, ...own])) {
      const bytes = read("cat-file", "blob", `${commit}:./${name}`);
      draft.write(disk.real(resolve(kit, name)), bytes ? { type: "file", bytes, mode: defaultMode() } : null);
    }
    draft.settle();
    yield itemsOn(draft.disk, machine);
  }
}
