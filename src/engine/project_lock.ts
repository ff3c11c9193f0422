// Keeps a project's lock in step with the sources that this machine shares.
import { sourceOwner } from "../../installers/owners.ts";
import { outsideProject } from "../base/disk.ts";
import { Exit, KitbagError, type Notice, withFlags } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { isWithin, shellQuote } from "../base/paths.ts";
import { encode } from "../base/text.ts";
import { defaultMode } from "../base/write.ts";
import type { Change } from "../core/artifact.ts";
import type { Draft } from "../core/draft.ts";
import type { SourceEntry } from "../sources/entry.ts";
import { ALL_KINDS } from "../sources/kinds.ts";
import { sourceId } from "../sources/location.ts";
import { type Locked, type LockFile, lockPath, lockText, readLock } from "../state/project_lock.ts";
import type { ScopeIntent } from "../state/state.ts";
import { contentHash } from "./load_sources.ts";
import type { MachineDraft } from "./machine.ts";
import type { Request } from "./request.ts";
import type { ResolvedScope } from "./resolve.ts";
import { addedRef, type SourceRef } from "./source_refs.ts";

export interface LockReview {
  notices: Notice[];
  /** The owners of sources that the lock has moved on from. Their files may be a teammate's newer ones. */
  behind: string[];
  write(draft: Draft): Change[];
}

/** An entry as every teammate can read it. */
function portable({ entry: { mcp: _mcp, ...entry }, location }: SourceRef, root: string): SourceEntry {
  if (location.type === "git") return entry;
  if (isWithin(root, location.path)) return { ...entry, from: `./${relative(root, location.path)}`, link: true };
  throw new KitbagError(Exit.refused, `${entry.from} is a folder of this machine, so teammates cannot have it`, {
    remedy: "Move it into the project, or push it and share its git URL.",
  });
}

type Standing = Omit<Locked, "hash" | "hashed">;

/** A source's entry and commit, if it is shared. */
function standing(intent: ScopeIntent, key: string, root: string): Standing | undefined {
  const added = intent.sources[key];
  if (!added?.shared) return undefined;
  const ref = addedRef(added);
  return { ...portable(ref, root), commit: ref.location.type === "git" ? intent.revisions[ref.key ?? ""] : undefined };
}

/** Whether the lock says what this machine has. A source that follows the installed agents matches any list of them. */
function agrees(machine: MachineDraft, { hash: _hash, hashed: _hashed, ...locked }: Locked, ours?: Standing): boolean {
  const agents = locked.agents?.map((id) => machine.agent(id)?.id ?? id);
  return ours !== undefined && sameJson({ ...locked, agents }, { ...ours, agents: ours.agents ?? agents });
}

function notFollowed(path: string, id: string): KitbagError {
  return new KitbagError(Exit.conflict, `has an entry for ${id} that this machine has not followed`, {
    path,
    remedy: [
      "Run `kitbag install` first, and then this again.",
      withFlags("If that entry is of no use, --force overrules it.", "force"),
    ],
  });
}

function writeLock(draft: Draft, root: string, lock: LockFile): Change[] {
  const path = lockPath(root);
  const before = draft.disk.text(path);
  const after = Object.keys(lock.sources).length > 0 || lock.kit ? lockText(lock) : undefined;
  const real = draft.disk.real(path);
  if (!isWithin(root, real)) throw outsideProject(path, real);
  const mode = draft.disk.status(real)?.mode ?? defaultMode();
  draft.write(real, after === undefined ? null : { type: "file", bytes: encode(after), mode }, { durable: true });
  if (after === undefined) draft.removeIfEmpty(`${root}/.agents`);
  const action = before === undefined ? "create" : after === undefined ? "remove" : "update";
  return [{ action, kind: "file", path, label: "lock", diff: { before: before ?? "", after: after ?? "" } }];
}

/** Works out the lock's entries for the shared sources that this run changed, and never over a teammate's change. */
export function reviewLock(
  resolved: ResolvedScope<MachineDraft>,
  recorded: ScopeIntent,
  { renews, force }: Pick<Request, "renews" | "force">,
  kit: LockFile["kit"],
): LockReview {
  const { intent, scope: root, machine } = resolved;
  const path = lockPath(root);
  const sources = Object.entries({ ...recorded.sources, ...intent.sources }).filter(([key, { shared }]) =>
    shared || recorded.sources[key]?.shared
  );
  const found: LockFile = (sources.length > 0 || resolved.context.isTeams ? readLock(machine.disk, root) : undefined) ??
    { sources: {} };
  const lock = structuredClone(found);
  if (resolved.context.isTeams) lock.kit = kit;
  const report: Omit<LockReview, "write"> = { notices: [], behind: [] };
  const warn = (message: string): number => report.notices.push({ level: "warning", path, message });
  const unfollowed = new Set(Object.keys(found.sources));
  for (const [key, added] of sources) {
    const ref = addedRef(added, root);
    const id = sourceId(portable(ref, root));
    const [was, is, locked] = [standing(recorded, key, root), standing(intent, key, root), found.sources[id]];
    const isRequested = machine.relocks.has(key);
    const isEdited = isRequested || !sameJson(was, is);
    const isDropped = !locked && was !== undefined && !isRequested;
    const isBehind = locked !== undefined && !agrees(machine, locked, was) && !agrees(machine, locked, is);
    unfollowed.delete(id);
    if (isBehind && isEdited && !force) throw notFollowed(path, id);
    if (!is) delete lock.sources[id];
    else if ((isBehind && !isEdited) || isDropped) {
      if (!isEdited) report.behind.push(...[...resolved.agentSources.keys()].map((slot) => sourceOwner(slot, ref.id)));
      const name = shellQuote(id);
      warn(
        isBehind
          ? `has changed for ${id}; \`kitbag install\` follows it`
          : `no longer has ${id}; \`kitbag remove ${name} -p\` drops it here too, and \`kitbag unshare ${name}\` keeps it`,
      );
    } else if (isEdited || (ref.key === undefined && renews?.(ref) && resolved.frozen.size === 0)) {
      if (added.out !== undefined && resolved.agentsOf(ref).length === 0) {
        throw new KitbagError(Exit.usage, `${id} goes only to the folder of -o, which a lock cannot name`, {
          remedy: ["Commit that folder, and do not share the source.", withFlags("Name its agents with -a.", "agent")],
        });
      }
      if (added.mcp?.length) {
        warn(
          `cannot name a server, so teammates' kitbag will not know ${
            added.mcp.join(", ")
          }. A project's kit can: run \`kitbag init -p\`, and add the source with -p --save.`,
        );
      }
      // A live folder has no revision to move, so an update records its content.
      const hash = contentHash(resolved.sources.load(ref), ALL_KINDS);
      // A longer list of kinds alone is no reason to change a committed file.
      const hashed = hash === locked?.hash ? locked.hashed : ALL_KINDS;
      lock.sources[id] = { ...is, agents: resolved.agentsOf(ref), hash, hashed };
    }
  }
  for (const id of unfollowed) warn(`has the new source ${id}; \`kitbag install\` follows it`);
  return { ...report, write: (draft) => sameJson(lock, found) ? [] : writeLock(draft, root, lock) };
}
