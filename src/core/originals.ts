import type { Node } from "../base/disk.ts";
import { hash } from "../base/hash.ts";
import { byText } from "../base/paths.ts";
import { encode, lineEndingOf, tryDecode } from "../base/text.ts";
import { onlyBlocks, outsideBlocks } from "../formats/block.ts";
import { blockNamesIn } from "../formats/markers.ts";
import type { Report } from "./artifact.ts";
import { describeNode, type Draft } from "./draft.ts";
import { loadNode } from "./journal/mod.ts";
import { noReceipts, type Original, readReceipts, writeReceipts } from "./receipts.ts";

const IN_THE_WAY = "is in the way of your imported original. Move it, and `kitbag sync` puts the original back.";

/** Takes the user's text out of a file, and leaves the blocks that are ours. */
function evictAroundBlocks(draft: Draft, path: string, node: Node & { type: "file" }, text: string): Original["nodes"] {
  const bytes = encode(outsideBlocks(text));
  draft.keep(path);
  draft.kept.set(hash(bytes), bytes);
  draft.write(path, { ...node, bytes: encode(onlyBlocks(text)) }, { durable: true });
  return { "": describeNode({ ...node, bytes }) };
}

/** Takes originals off the disk, into backups that are never pruned. Each comes back when none of its owners is left. */
export function takeOriginals(draft: Draft, scope: string, originals: ReadonlyMap<string, readonly string[]>): void {
  const recorded = readReceipts(draft)[scope] ?? noReceipts();
  for (const [path, owners] of originals) {
    const node = draft.read(path);
    const text = node?.type === "file" ? tryDecode(node.bytes) ?? "" : "";
    const nodes = node?.type === "file" && blockNamesIn(text).length > 0
      ? evictAroundBlocks(draft, path, node, text)
      : draft.evict(path);
    // A path can be imported more than once, and every generation of it comes back.
    (recorded.originals[path] ??= []).push({ owners, nodes });
  }
  writeReceipts(draft, scope, recorded);
}

/** Puts an original back, and tells whether it could. Text that was written there since follows the original's. */
function putBack(draft: Draft, path: string, { nodes }: Original): boolean {
  const [present, saved] = [draft.read(path), nodes[""] && loadNode(draft.home, nodes[""])];
  if (present?.type === "file" && saved?.type === "file") {
    const [old, since] = [tryDecode(saved.bytes), tryDecode(present.bytes)];
    if (old === undefined || since === undefined) return false;
    const gap = since === "" || old === "" || old.endsWith("\n") ? "" : lineEndingOf(old);
    draft.write(path, { ...saved, bytes: encode(since === old ? old : old + gap + since) }, { durable: true });
    return true;
  }
  if (present && (present.type !== "folder" || saved?.type !== "folder")) return false;
  const entries = Object.entries(nodes).sort(([a], [b]) => byText(a, b));
  if (entries.some(([relative, node]) => node.type !== "folder" && draft.read(path + relative))) return false;
  for (const [relative, node] of entries) draft.write(path + relative, loadNode(draft.home, node), { durable: true });
  return true;
}

export function returnOriginals(draft: Draft, scope: string, isInstalled: (owner: string) => boolean): Report {
  const report: Report = { changes: [], notices: [] };
  const recorded = readReceipts(draft)[scope] ?? noReceipts();
  for (const [path, generations] of Object.entries(recorded.originals)) {
    const left = generations.toReversed().filter((original) => {
      if (original.owners.some(isInstalled)) return true;
      const isBack = putBack(draft, path, original);
      if (isBack) report.changes.push({ action: "restore", kind: "file", path, label: "your original" });
      else report.notices.push({ level: "warning", path, message: IN_THE_WAY });
      return !isBack;
    }).reverse();
    if (left.length > 0) recorded.originals[path] = left;
    else delete recorded.originals[path];
  }
  if (report.changes.length > 0) writeReceipts(draft, scope, recorded);
  return report;
}
