// A project's kit needs a yes for each source and each power, once for all work trees of its repository.
import { isSourceOwner } from "../../../installers/owners.ts";
import { repositoryOf } from "../../base/git_folder.ts";
import { canonicalJson } from "../../base/json.ts";
import { distinct } from "../../base/lists.ts";
import { byText } from "../../base/paths.ts";
import type { Artifact, EntryArtifact } from "../../core/artifact.ts";
import { pathsOf } from "../../core/origin.ts";
import { type FoundPower, inEntry, inFiles, type Power } from "../../sources/powers.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { ScopeRun } from "../request.ts";
import type { ResolvedScope } from "../resolve.ts";
import { powersOf } from "../review.ts";
import type { SourceRef } from "../source_refs.ts";
import { approvalId, approvedIn, digestOf } from "./approvals.ts";

function entryKind({ subject, key }: EntryArtifact): "server" | "setting" | "hook" {
  if (subject?.kind === "server") return "server";
  return subject?.kind === "setting" && key[0] !== "hooks" ? "setting" : "hook";
}

/** Servers, hooks and settings, and the scripts that the kit's own hooks run. */
function grantsOf({ context: { disk }, profiles }: ResolvedScope, artifacts: readonly Artifact[]): FoundPower[] {
  const [{ path: manifest = "", kit = "" } = {}] = profiles.values();
  const entries = artifacts.flatMap((artifact) =>
    artifact.kind === "entry" && artifact.grants
      ? inEntry(entryKind(artifact), artifact, pathsOf(artifact.origin)[0] ?? manifest)
      : []
  );
  const tree = new SourceTree(disk, "/", true);
  return [...entries, ...inFiles(`${kit}/hooks`, tree.files(`${kit}/hooks`)).filter(({ kind }) => kind === "script")];
}

/**
 * What the kit can do and nobody here has agreed to. It records a yes: one that was given, and for a source that this
 * run adds or moves, since that is shown as it lands.
 */
export function unapproved(
  run: ScopeRun,
  resolved: ResolvedScope,
  artifacts: readonly Artifact[],
  moved: readonly string[],
): Power[] {
  const { machine, scope: root, request, edit } = run;
  const known = new Set(approvedIn(machine, root));
  const isOwnDoing = (ref: SourceRef): boolean => Boolean(edit?.requires?.(ref)) || moved.includes(ref.key ?? "");
  const manifest = [...resolved.profiles.values()][0]?.path ?? root;
  const sources = resolved.refs.filter(({ isLocked, key }) => isLocked && key)
    .map((ref) => ({
      kind: "source" as const,
      detail: ref.entry.from,
      path: manifest,
      line: 1,
      id: approvalId(ref),
      isAgreed: isOwnDoing(ref),
    }));
  // A new address in a rule is prose, and a hook or server counts as the entry that it becomes.
  const inItems = resolved.sources.all().filter(({ ref }) => !ref.added && !ref.inPlace).flatMap((source) =>
    powersOf({ ...source, servers: new Map() }, undefined).filter(({ kind }) => kind !== "host").map((power) => ({
      ...power,
      isAgreed: isOwnDoing(source.ref),
    }))
  );
  const isOwnEntry = ({ owners = [] }: Artifact): boolean =>
    resolved.refs.some((ref) => (ref.added || isOwnDoing(ref)) && owners.some((owner) => isSourceOwner(owner, ref.id)));
  const granted = [true, false].flatMap((isAgreed) =>
    grantsOf(resolved, artifacts.filter((each) => isOwnEntry(each) === isAgreed)).map((power) => ({
      ...power,
      isAgreed: isAgreed && power.kind !== "script",
    }))
  );
  const fresh = [...sources, ...inItems, ...granted].filter(({ id }) => !known.has(digestOf(root, id)));
  const agreed = fresh.filter(({ isAgreed }) => isAgreed || request.agreesToProject);
  if (agreed.length > 0 || request.agreesToProject) {
    const digests = [...new Set([...known, ...agreed.map(({ id }) => digestOf(root, id))])].sort(byText);
    machine.state.approved = { ...machine.state.approved, [repositoryOf(machine.disk, root)]: digests };
  }
  const open = fresh.filter(({ isAgreed }) => !isAgreed).map(({ id: _id, isAgreed: _isAgreed, ...power }) => power);
  return distinct(open, canonicalJson);
}
