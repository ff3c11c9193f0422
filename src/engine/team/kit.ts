// A project's own kit. It came with a clone, so it reaches nothing outside the project, and its sources stay at the
// commits of the lock.
import type { Notice } from "../../base/errors.ts";
import { canonicalJson } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { byText } from "../../base/paths.ts";
import { type Artifact, partOf } from "../../core/artifact.ts";
import { nativeOf, USER_KEYS, USER_ONLY_NATIVE_KEYS } from "../../kit/profile.ts";
import { type LockFile, readLock } from "../../state/project_lock.ts";
import type { Machine } from "../machine.ts";
import type { ResolvedScope } from "../resolve.ts";
import type { SourceRef } from "../source_refs.ts";
import { isPersonal } from "./generated.ts";

export function unusedKeyNotices({ profiles, machine }: ResolvedScope): Notice[] {
  return [...profiles.values()].flatMap((profile) => {
    const keys = [
      ...USER_KEYS.filter((key) => profile[key] !== undefined),
      ...machine.agentIds.flatMap((id) =>
        USER_ONLY_NATIVE_KEYS.filter((key) => nativeOf(profile, id)[key]).map((key) => `${id}.${key}`)
      ),
    ];
    return keys.length > 0
      ? {
        level: "warning",
        path: profile.path,
        message: `a project's kit writes only agents' files in the project, so these do nothing: ${keys.join(", ")}`,
      }
      : [];
  });
}

/** Sets the revisions of the kit's sources to the lock's. One whose pin has changed since has none, and is fetched anew. */
export function followLock(machine: Machine, root: string, refs: readonly SourceRef[]): void {
  const [{ revisions }, locked] = [machine.intent(root), readLock(machine.disk, root)?.kit?.sources];
  for (const { id, key, entry } of refs.filter(({ isLocked }) => isLocked)) {
    if (key !== undefined && locked?.[id] && locked[id].pin === entry.pin) revisions[key] = locked[id].commit;
  }
}

/** A folder has its marker, a block its two, and a rule file its seal. */
function isMarked(artifact: Artifact): boolean {
  return artifact.kind === "folder" || artifact.kind === "block" ||
    artifact.kind === "file" && artifact.sealed === true;
}

/** The lock's part for the kit. It holds no digest of the kit's own text, so editing that leaves it alone. */
export function lockedKit(
  { refs, intent, scope, frozen, machine }: ResolvedScope,
  artifacts: readonly Artifact[],
): LockFile["kit"] {
  if (frozen.size > 0) return readLock(machine.disk, scope)?.kit;
  const sources = refs.flatMap(({ id, key = "", entry: { pin }, isLocked }) =>
    isLocked && intent.revisions[key] ? [[id, { commit: intent.revisions[key], pin }]] : []
  );
  const outputs = artifacts.filter((each) => !isMarked(each) && !isPersonal(each, refs)).map((artifact) => {
    const part = partOf(artifact);
    return relative(scope, artifact.path) + (part ? ` ${canonicalJson(part)}` : "");
  });
  return sources.length + outputs.length > 0
    ? { sources: Object.fromEntries(sources), outputs: [...new Set(outputs)].sort(byText) }
    : undefined;
}
