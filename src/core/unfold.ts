// Taking something over replaces the links that lead to it, so that the repository behind them is not written.
import type { Node } from "../base/disk.ts";
import { inFile } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { dirname, isAbsolute, relative, resolve } from "../base/path.ts";
import { pathsDownTo } from "../base/paths.ts";
import { decodeLossily, encode, sameBytes } from "../base/text.ts";
import type { Change } from "./artifact.ts";
import type { Draft } from "./draft.ts";
import { readPart, revertPart } from "./parts.ts";
import { linkIntoRepository } from "./plan/places.ts";
import { receiptsToEdit, type ScopeReceipts, writeReceipts } from "./receipts.ts";

/** A shared file as the user had it, without the parts that we wrote into it. */
function withoutOurParts(
  file: Node & { type: "file" },
  path: string,
  recorded: ScopeReceipts,
): Node & { type: "file" } {
  const ours = Object.values(recorded.artifacts).filter((receipt) => receipt.path === path).reverse();
  const memo = { ...recorded.files[path]?.memo };
  const text = ours.reduce(
    (text, { part, digest, replaced }) =>
      inFile(
        path,
        () =>
          part && readPart(text, part)?.fingerprint === digest
            ? revertPart(text, part, typeof replaced === "string" ? replaced : undefined, memo)
            : text,
      ),
    decodeLossily(file.bytes),
  );
  return { ...file, mode: file.mode | 0o200, ...ours.length > 0 && { bytes: encode(text) } };
}

/** Makes a folder with a link to each thing in `real` that is not ours. Stow knows only relative links for its own. */
function linkEach(draft: Draft, folder: string, real: string, isRelative: boolean, recorded: ScopeReceipts): void {
  const ours = new Set(Object.values(recorded.artifacts).flatMap(({ part, path }) => part ? [] : path));
  // A first run has yet to make kitbag's home, which may lie in here.
  const toHome = pathsDownTo(draft.home).filter((path) => dirname(path) === real);
  const paths = new Set([...draft.list(real).map((name) => `${real}/${name}`), ...toHome]);
  draft.write(folder, { type: "folder", mode: draft.disk.status(real)?.mode }, { durable: true });
  for (const path of paths) {
    if (ours.has(path) || path === `${real}/.git`) continue;
    const target = isRelative ? relative(folder, path) : path;
    draft.write(folder + path.slice(real.length), { type: "link", target }, { durable: true });
  }
}

/**
 * Replaces each link into another repository at `path` or above it: a file's by a copy, and a folder's by a folder of
 * links. Each is recorded as an original. The draft is settled afterwards.
 */
export function unfold(draft: Draft, scope: string, home: string, path: string): Change[] {
  const link = linkIntoRepository(draft.disk, home, path);
  const node = link === undefined ? null : draft.read(link);
  if (link === undefined || node?.type !== "link") return [];
  const recorded = receiptsToEdit(draft, scope);
  const real = draft.disk.real(link);
  const behind = draft.read(real);
  const copy = behind?.type === "file" ? withoutOurParts(behind, real, recorded) : undefined;
  if (copy) draft.write(link, copy, { durable: true });
  else linkEach(draft, link, real, !isAbsolute(node.target), recorded);
  (recorded.originals[link] ??= []).push({ owners: [], nodes: { "": node }, copied: copy && hash(copy.bytes) });
  writeReceipts(draft, scope, recorded);
  draft.settle();
  const label = `your link becomes a ${copy ? "copy" : "folder of links"}, so that ${real} is not written`;
  return [{ action: "replace", kind: "link", path: link, label }, ...unfold(draft, scope, home, path)];
}

/** What would be lost if a link to `target` took the place of what `unfold` made at `path`. */
export function addedSince(draft: Draft, path: string, target: string, copied?: string): string[] {
  const [node, real] = [draft.read(path), draft.disk.real(target)];
  if (node?.type === "folder") {
    return draft.list(path).flatMap((name) => addedSince(draft, `${path}/${name}`, `${real}/${name}`));
  }
  if (node?.type === "link") return real === draft.disk.real(resolve(dirname(path), node.target)) ? [] : [path];
  const behind = draft.read(real);
  return !node || hash(node.bytes) === copied || (behind?.type === "file" && sameBytes(behind.bytes, node.bytes))
    ? []
    : [path];
}
