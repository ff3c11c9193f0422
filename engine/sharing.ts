import { relative } from "node:path";
import { encode } from "../core/bytes.ts";
import type { Notice } from "../core/change.ts";
import type { Draft } from "../core/draft.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { sameJson } from "../core/json.ts";
import { isWithin } from "../core/paths.ts";
import type { Report } from "../core/plan.ts";
import { defaultMode } from "../core/reconcile/whole.ts";
import { absolutePath } from "../kit/context.ts";
import { DEFAULT_PROFILE } from "../kit/kit.ts";
import { type Locked, lockPath, lockText, readLock } from "../kit/lock_file.ts";
import type { AddedSource, ScopeIntent } from "../kit/state.ts";
import type { SourceEntry } from "../sources/entry.ts";
import { isGitUrl, shorthandUrl } from "../sources/location.ts";
import { contentHash } from "./bundles.ts";
import type { EditedWorld } from "./editing.ts";
import type { Edit } from "./request.ts";
import { addedKey, addedUse, sourceId, type SourceUse } from "./uses.ts";
import type { ScopeContent } from "./wanted.ts";
import type { World } from "./world.ts";

/** An entry as every teammate can read it. */
function portable({ entry: { mcp: _mcp, ...entry }, location }: SourceUse, root: string): SourceEntry {
  if (location.type === "git") return entry;
  if (isWithin(root, location.path)) return { ...entry, from: `./${relative(root, location.path)}`, link: true };
  throw new KitbagError(Exit.refused, `${entry.from} is a folder of this machine, so teammates cannot have it`, {
    remedy: "Move it into the project, or push it and share its git URL.",
  });
}

/** What of a shared source a lock depends on. */
function standing(intent: ScopeIntent, key: string): unknown {
  const added = intent.sources[key];
  return added?.shared ? [added, intent.revisions[addedUse(added).key ?? ""]] : undefined;
}

/** Edits the lock for the shared sources that this run changed. Any other entry may be a teammate's newer one. */
export function planLock(draft: Draft, content: ScopeContent<EditedWorld>, recorded: ScopeIntent): Report {
  const { intent, scope: root } = content;
  const keys = Object.keys({ ...recorded.sources, ...intent.sources }).filter((key) =>
    standing(intent, key) ?? standing(recorded, key)
  );
  if (keys.length === 0) return { changes: [], notices: [] };
  const path = lockPath(root);
  const lock = readLock(draft.disk, root) ?? { version: 1, sources: {} };
  const before = draft.disk.text(path);
  const notices: Notice[] = [];
  let edited = false;
  for (const key of keys) {
    const added = intent.sources[key] ?? recorded.sources[key];
    const use = added && addedUse(added);
    if (!use) continue;
    const entry = portable(use, root);
    const commit = use.location.type === "git" ? intent.revisions[use.key ?? ""] : undefined;
    if (sameJson(standing(intent, key), standing(recorded, key)) && !content.world.relocks.has(key)) {
      const locked = lock.sources[sourceId(entry)];
      if (!locked || locked.commit !== commit) {
        notices.push({ level: "warning", path, message: `has changed for ${use.id}; \`kitbag install\` follows it` });
      }
      continue;
    }
    edited = true;
    if (standing(intent, key)) {
      lock.sources[sourceId(entry)] = {
        ...entry,
        agents: content.agentsOf(use),
        commit,
        hash: contentHash(content.bundles.load(use)),
      };
    } else delete lock.sources[sourceId(entry)];
  }
  const after = Object.keys(lock.sources).length > 0 ? lockText(lock) : undefined;
  if (!edited || after === before) return { changes: [], notices };
  const real = draft.disk.real(path);
  if (!isWithin(root, real)) {
    throw new KitbagError(Exit.badTarget, `leads to ${real}, outside the project`, {
      path,
      remedy: "Replace the link with a real file.",
    });
  }
  draft.write(
    real,
    after === undefined
      ? null
      : { type: "file", bytes: encode(after), mode: draft.disk.status(real)?.mode ?? defaultMode() },
    { durable: true },
  );
  if (after === undefined) draft.removeIfEmpty(`${root}/.agents`);
  const action = before === undefined ? "create" : after === undefined ? "remove" : "update";
  return {
    changes: [{ action, kind: "file", path, label: "lock", diff: { before: before ?? "", after: after ?? "" } }],
    notices,
  };
}

/** A lock comes with a clone, so it may name a repository or a folder of the project, and nothing else. */
function fromLock(world: World, root: string, { commit, hash: _hash, ...entry }: Locked): AddedSource {
  const refuse = (fault: string): KitbagError =>
    new KitbagError(Exit.refused, `${entry.from} ${fault}`, {
      path: lockPath(root),
      remedy: "Mend the lock, or ask whoever shared it.",
    });
  const agents = entry.agents?.map((id) => {
    const agent = world.agent(id);
    if (!agent) throw refuse(`is for the unknown agent "${id}"`);
    return agent.id;
  });
  const shared = { ...entry, agents, profile: DEFAULT_PROFILE, shared: true };
  if (isGitUrl(entry.from) || shorthandUrl(entry.from)) {
    if (commit === undefined) throw refuse("has no commit");
    return shared;
  }
  const from = absolutePath(entry.from, world.context.home, root);
  if (!isWithin(root, world.disk.real(from))) throw refuse("lies outside the project");
  return { ...shared, from, link: true };
}

/** Makes the project's shared sources exactly those of its lock. */
export function replayLock(world: World, frozen: boolean): Edit {
  const root = world.editedScope({ project: true });
  const path = lockPath(root);
  const lock = readLock(world.disk, root);
  if (!lock) {
    throw new KitbagError(Exit.usage, "there is no lock to install from", {
      path,
      remedy: "`kitbag share SOURCE` makes one.",
    });
  }
  const intent = world.intent(root);
  const before = { ...intent.sources };
  for (const [key, { shared }] of Object.entries(intent.sources)) if (shared) delete intent.sources[key];
  const expected = Object.values(lock.sources).map((locked) => {
    const shared = fromLock(world, root, locked);
    const key = addedKey(shared, DEFAULT_PROFILE);
    // Servers are this machine's own choice, which no lock carries.
    const added = intent.sources[key] = { ...shared, mcp: before[key]?.mcp };
    const use = addedUse(added);
    if (use.key !== undefined && locked.commit) intent.revisions[use.key] = locked.commit;
    return { use, hash: locked.hash };
  });
  return {
    scopes: [root],
    leavesLock: true,
    announces: ({ added }) => added?.shared === true,
    verify(content) {
      for (const error of content.frozen.values()) throw error;
      // A folder of the project changes with the project, which only --frozen holds against it.
      const differing = expected.find(({ use, hash }) =>
        (frozen || use.key) && content.agentsOf(use).length > 0 && contentHash(content.bundles.load(use)) !== hash
      );
      if (!differing) return;
      throw new KitbagError(
        frozen ? Exit.usage : Exit.refused,
        `the content of ${differing.use.id} is not what the lock records`,
        {
          path,
          remedy: differing.use.key
            ? "Restore the lock from git, or have it shared again."
            : `\`kitbag share ${differing.use.id}\` records it as it is now.`,
        },
      );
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
