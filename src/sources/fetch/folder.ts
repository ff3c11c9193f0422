import { Disk, MAX_FILE_BYTES } from "../../base/disk.ts";
import { Exit, KitbagError, orElse, withFlags } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { dirname, relative } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { partsKeptApart, requirePresent } from "../away.ts";
import { CONTENT_FOLDERS } from "../kinds.ts";
import { ownOutput } from "../own_output.ts";
import { isContent, requireUsable, SOURCE_LIMITS } from "../tree.ts";
import type { FetchJob } from "./git.ts";
import { type Extent, neededPaths, type TreeEntry } from "./sparse.ts";

function entriesOf(disk: Disk, root: string, store: string): TreeEntry[] {
  const entries: TreeEntry[] = [];
  const [pending, isOutput] = [[""], ownOutput(disk, store)];
  for (
    let folder = pending.pop();
    folder !== undefined && entries.length <= SOURCE_LIMITS.files * 4;
    folder = pending.pop()
  ) {
    for (const name of disk.list(`${root}/${folder}`)) {
      const path = folder + name;
      if (!isContent(name) || path === "node_modules" || `${root}/${path}` === store || isOutput(`${root}/${path}`)) {
        continue;
      }
      const type = disk.status(`${root}/${path}`)?.type;
      if (type === "folder") pending.push(`${path}/`);
      else entries.push({ path, isLink: type === "link" });
    }
  }
  return entries;
}

/** Throws if a part of the content is away or in conflict, so that the last good copy stays. */
function requireContent(disk: Disk, root: string, { subdir }: Extent, entries: readonly TreeEntry[]): void {
  const base = subdir ? `${root}/${subdir}` : root;
  const tops = subdir || disk.typeOf(`${base}/SKILL.md`) ? [base] : CONTENT_FOLDERS.map((name) => `${base}/${name}`);
  const links = entries.filter(({ isLink }) => isLink).map(({ path }) => `${root}/${path}`);
  const isInContent = (path: string): boolean => tops.some((top) => isWithin(top, path));
  for (const path of [...tops, ...[...links, ...partsKeptApart(disk, root)].filter(isInContent)]) {
    // What leads outside, or nowhere, is refused or skipped when it is read.
    const real = orElse(() => disk.real(path));
    if (real && isWithin(root, real)) requirePresent(disk, path, root);
  }
}

/** Copies what a folder offers, and gives a hash of it as its revision. */
export function fetchFolder(path: string, job: FetchJob, kitbagHome: string): string {
  const disk = new Disk();
  requireUsable(disk, path, "source");
  const root = disk.real(path);
  const entries = entriesOf(disk, root, disk.real(kitbagHome));
  requireContent(disk, root, job, entries);
  const needed = neededPaths(entries, job);
  const digests: string[] = [];
  let total = 0;
  for (const { path: name } of entries.filter((entry) => needed?.some((each) => isWithin(each, entry.path)) ?? true)) {
    const [from, to] = [`${root}/${name}`, `${job.into}/${name}`];
    const { size = 0, type } = disk.status(from) ?? {};
    if (size > MAX_FILE_BYTES || (total += size) > SOURCE_LIMITS.bytes) {
      const fault = size > MAX_FILE_BYTES
        ? `is larger than ${MAX_FILE_BYTES >> 20} MiB`
        : `takes its source past ${SOURCE_LIMITS.bytes >> 20} MiB`;
      const remedy = ["Move it away.", withFlags("Take a part with --from SUBDIR.", "from")];
      throw new KitbagError(Exit.overBudget, fault, { path: from, remedy });
    }
    if (type === "special") job.onSkipped?.(from);
    const node = type === "special" ? null : disk.node(from);
    if (node) Deno.mkdirSync(dirname(to), { recursive: true });
    if (node?.type === "file") {
      Deno.writeFileSync(to, node.bytes, { mode: node.mode & 0o100 ? 0o755 : 0o644 });
      digests.push(`${name} ${hash(node.bytes)} ${node.mode & 0o100}`);
    } else if (node?.type === "link") {
      // A link within the folder must lead within the copy. Any other stays as it is, and is refused if it is read.
      const inner = [root, path].find((base) => isWithin(base, node.target));
      const target = inner ? relative(dirname(from), root + node.target.slice(inner.length)) || "." : node.target;
      Deno.symlinkSync(target, to);
      digests.push(`${name} -> ${target}`);
    }
  }
  return hash(digests.sort().join("\n"));
}
