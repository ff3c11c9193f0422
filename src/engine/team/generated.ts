// A project's output says that it is generated and from what: in its own text, and to a forge that shows its diffs.
import { isSourceOwner } from "../../../installers/owners.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { isPrivateText } from "../../agents/loading/private_files.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { sameJson } from "../../base/json.ts";
import { basename, dirname, relative } from "../../base/path.ts";
import { byText, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, toLf } from "../../base/text.ts";
import type { Artifact, BlockArtifact } from "../../core/artifact.ts";
import { MADE } from "../../core/origin.ts";
import type { Claim } from "../../core/plan/claims.ts";
import { usersPart } from "../../formats/block.ts";
import { parseDocument } from "../../formats/frontmatter.ts";
import { sourceName, stamped } from "../../formats/markers.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { SourceRef } from "../source_refs.ts";

export const ATTRIBUTES = ".gitattributes";
export const ATTRIBUTES_BLOCK = { kind: "block", name: "generated", comment: { open: "#" } } as const;

/** Whether it comes from a source that one person added, and the team does not have. */
export function isPersonal({ owners = [] }: Artifact, refs: readonly SourceRef[]): boolean {
  return refs.some(({ id, added }) => added && !added.shared && owners.some((owner) => isSourceOwner(owner, id)));
}

function withStamp(artifact: Artifact, root: string): Artifact {
  const { origin, path } = artifact;
  if ((origin.via !== "copy" && origin.via !== "fetched") || !artifact.subject) return artifact;
  const source = sourceName(origin.path, root);
  if (artifact.kind === "file" && /\.(?:md|toml)$/.test(path)) {
    return { ...artifact, content: stamped(decodeLossily(encode(artifact.content)), source, path) };
  }
  const main = artifact.kind === "folder" && artifact.files.get(SKILL_FILE);
  if (!main) return artifact;
  const bytes = encode(stamped(decodeLossily(main.bytes), source, SKILL_FILE));
  return { ...artifact, files: new Map([...artifact.files, [SKILL_FILE, { ...main, bytes }]]) };
}

/** Whether another tool's copy of a skill stands where ours goes, and says just what ours says. */
export function isEqualButUnmarked(disk: Disk, { artifact, receipt, path }: Claim): boolean {
  if (receipt || artifact?.kind !== "folder" || disk.status(path)?.type !== "folder") return false;
  const names = orElse(() => new SourceTree(disk, path, true).walk(path)) ?? [];
  // Our stamp is a comment in the frontmatter.
  const meaningOf = (name: string, bytes: Uint8Array = new Uint8Array()): unknown => {
    const document = name === SKILL_FILE && orElse(() => parseDocument(decodeLossily(bytes), name, Exit.refused));
    return document ? [document.data, toLf(document.body).trim()] : hash(bytes);
  };
  const isEqual = (name: string): boolean =>
    sameJson(meaningOf(name, artifact.files.get(name)?.bytes), meaningOf(name, disk.bytes(`${path}/${name}`)));
  return names.length === artifact.files.size && names.every(isEqual);
}

/** Returns the pattern for an artifact that is all of its file or folder. */
function patternOf({ kind, path }: Artifact, context: ScopeContext): string | undefined {
  const { disk, root = "" } = context;
  const real = orElse(() => kind === "block" ? disk.real(path) : disk.ownPath(path)) ?? "";
  const isWhole = kind === "file" || kind === "folder" ||
    (kind === "block" &&
      (usersPart(orElse(() => disk.text(real)) ?? "").trim() === "" || isPrivateText(real, context)));
  if (!isWhole || !isWithin(root, real)) return undefined;
  const literal = (of: string): string =>
    `/${relative(root, of)}`.replace(/[*?[\\]/g, "\\$&").replace(/\s/g, "[[:space:]]");
  // One pattern serves all rule files of a folder, so a new rule leaves the list alone.
  if (kind === "file" && basename(real).startsWith("kitbag-")) return `${literal(dirname(real))}/kitbag-*`;
  return kind === "folder" ? `${literal(real)}/**` : literal(real);
}

export function withMarksOfOutput(
  artifacts: readonly Artifact[],
  refs: readonly SourceRef[],
  context: ScopeContext,
): Artifact[] {
  const { root = "" } = context;
  const listed = artifacts.filter((each) => !isPersonal(each, refs) && patternOf(each, context));
  const patterns = [...new Set(listed.map((each) => `${patternOf(each, context)} linguist-generated`))];
  const attributes: BlockArtifact = {
    ...ATTRIBUTES_BLOCK,
    path: `${root}/${ATTRIBUTES}`,
    text: patterns.sort(byText).join("\n"),
    label: "what is generated",
    origin: MADE,
    owners: [...new Set(listed.flatMap(({ owners = [] }) => owners))].sort(byText),
  };
  return [...artifacts.map((each) => withStamp(each, root)), ...listed.length > 0 ? [attributes] : []];
}
