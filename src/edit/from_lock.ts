import { Exit, KitbagError, type Notice, orElse } from "../base/errors.ts";
import { repositoryOf } from "../base/git_folder.ts";
import { absolutePath, isWithin, projectKit } from "../base/paths.ts";
import { contentHash } from "../engine/load_sources.ts";
import type { Machine, ScopeFlags } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { addedKey, addedRef } from "../engine/source_refs.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { isGitUrl, shorthandUrl, sourceId } from "../sources/location.ts";
import { type Locked, lockPath, readLock } from "../state/project_lock.ts";
import { type AddedSource, followsOwnKit } from "../state/state.ts";

/** A lock's entry as a source of this machine. A lock comes with a clone, so it may name no folder outside the project. */
function fromLock(machine: Machine, root: string, locked: Locked): AddedSource {
  const { commit, hash: _hash, hashed: _hashed, ...entry } = locked;
  const refuse = (fault: string): KitbagError =>
    new KitbagError(Exit.refused, `${entry.from} ${fault}`, {
      path: lockPath(root),
      remedy: "Mend the lock, or ask whoever shared it.",
    });
  const agents = entry.agents?.map((id) => {
    const agent = machine.agent(id);
    if (!agent) throw refuse(`is for the unknown agent "${id}"`);
    return agent.id;
  });
  const shared = { ...entry, agents, profile: DEFAULT_PROFILE, shared: true };
  if (isGitUrl(entry.from) || shorthandUrl(entry.from)) {
    if (commit === undefined) throw refuse("has no commit");
    return shared;
  }
  const from = absolutePath(entry.from, machine.context.home, root);
  if (!isWithin(root, machine.disk.real(from))) throw refuse("lies outside the project");
  return { ...shared, from, link: true };
}

/** Whether the lock may be installed without asking: the user agreed before, or it names no new source. */
export function isLockTrusted(machine: Machine): boolean {
  const root = machine.projectRoot();
  const { sources } = machine.intent(root);
  const isSame = (scope: string): boolean =>
    scope !== USER && repositoryOf(machine.disk, scope) === repositoryOf(machine.disk, root);
  const replayed = Object.entries(machine.state.scopes).some(([scope, intent]) =>
    intent.replayed && orElse(() => isSame(scope))
  );
  const ours = Object.values(sources).filter(({ shared }) => shared).map(sourceId);
  return replayed ||
    Object.values(readLock(machine.disk, root)?.sources ?? {}).every((locked) =>
      ours.includes(sourceId(fromLock(machine, root, locked)))
    );
}

/** Says that the project has a kit or a lock which this machine has not installed. */
export function unfollowedLockNotice(machine: Machine, { global }: ScopeFlags): Notice[] {
  const root = machine.projectRoot();
  const isFollowed = Object.values(machine.state.scopes[root]?.sources ?? {}).some(({ shared }) => shared);
  const path = [projectKit(root), lockPath(root)].find((each) => machine.disk.typeOf(each));
  if (
    global || isFollowed || followsOwnKit(machine.state, root) || !path ||
    root === machine.disk.real(machine.context.home)
  ) return [];
  return [{ level: "info", path, message: "is not installed here; `kitbag install` follows it" }];
}

/** Makes the project's shared sources exactly those of its lock. */
export function replayLock(machine: Machine, frozen: boolean, skip: readonly string[] = []): Edit {
  const root = machine.editedScope({ project: true });
  const path = lockPath(root);
  const lock = readLock(machine.disk, root);
  if (!lock) {
    const remedy = "`kitbag share SOURCE` makes one.";
    throw new KitbagError(Exit.usage, "there is no lock to install from", { path, remedy });
  }
  const intent = machine.intent(root);
  intent.replayed = true;
  // The selection is the team's, so what this machine leaves out is only switched off.
  for (const name of skip) intent.disabled[name] = true;
  const before = Object.values(intent.sources);
  for (const [key, { shared }] of Object.entries(intent.sources)) if (shared) delete intent.sources[key];
  const earlier = (entry: AddedSource): AddedSource | undefined =>
    before.find((each) => sourceId(each) === sourceId(entry) && (each.shared || each.profile === DEFAULT_PROFILE));
  const expected = Object.values(lock.sources).map((locked) => {
    const shared = fromLock(machine, root, locked);
    // These are this machine's own choices, which no lock carries.
    const { profile = DEFAULT_PROFILE, mcp, out } = earlier(shared) ?? {};
    const added = intent.sources[addedKey(shared, profile)] = { ...shared, profile, mcp, out };
    const ref = addedRef(added, root);
    if (ref.key !== undefined && locked.commit) intent.revisions[ref.key] = locked.commit;
    return { ref, locked };
  });
  return {
    scopes: [root],
    lock: "replay",
    announces: ({ added }) => added?.shared === true,
    verify(resolved) {
      for (const error of resolved.frozen.values()) throw error;
      // A folder of the project changes with the project's commits, so only --frozen compares it with the lock.
      const differing = expected.find(({ ref, locked }) =>
        (frozen || ref.key) && resolved.agentsOf(ref).length > 0 &&
        contentHash(resolved.sources.load(ref), locked.hashed) !== locked.hash
      );
      if (!differing) return;
      const message = `the content of ${differing.ref.id} is not what the lock records`;
      throw new KitbagError(frozen ? Exit.usage : Exit.refused, message, {
        path,
        remedy: differing.ref.key
          ? "Restore the lock from git, or have it shared again."
          : `\`kitbag share ${differing.ref.id}\` records it as it is now.`,
      });
    },
    verifyPlan({ notices }) {
      const edited = frozen && notices.find(({ level }) => level === "edited");
      if (edited) {
        throw new KitbagError(Exit.usage, "was edited by hand, so it differs from the lock", {
          path: edited.path,
          remedy: "--force replaces it, with a backup.",
        });
      }
    },
  };
}
