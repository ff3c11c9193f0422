// What a project commits for its team: a kit, a lock, or both.
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { projectKit } from "../base/paths.ts";
import { listedInstallers } from "../engine/installs.ts";
import type { Machine } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { DEFAULT_PROFILE } from "../kit/names.ts";
import { lockPath, readLock } from "../state/project_lock.ts";
import { replayLock } from "./from_lock.ts";

export function hasProjectKit(machine: Machine): boolean {
  const { disk, context } = machine;
  return machine.projectRoot() !== disk.real(context.home) &&
    disk.typeOf(projectKit(machine.projectRoot())) !== undefined;
}

export function hasKitOrLock(machine: Machine): boolean {
  return hasProjectKit(machine) || machine.disk.typeOf(lockPath(machine.projectRoot())) !== undefined;
}

export function requireProjectKit(machine: Machine): string {
  const kit = projectKit(machine.editedScope({ project: true }));
  if (hasProjectKit(machine)) return kit;
  const remedy = "`kitbag init -p` starts one, and `kitbag import -p` makes one from what the repository has.";
  throw new KitbagError(Exit.usage, "this project has no kit", { remedy });
}

/** The project's kit takes the place of whichever kit was installed there as the default profile. */
export function followKit(machine: Machine): Edit {
  const [root, kit] = [machine.projectRoot(), requireProjectKit(machine)];
  const [intent, profile] = [machine.intent(root), machine.profile(kit, DEFAULT_PROFILE)];
  if (listedInstallers(machine, profile).length === 0) {
    const remedy = "Name the team's agents in profiles/default.yaml, as in `installers: [claude, codex]`.";
    throw new KitbagError(Exit.refused, "lists no installers", { path: profile.path ?? kit, remedy });
  }
  intent.installs = Object.fromEntries(
    Object.entries(intent.installs).filter(([, install]) => install.profile !== DEFAULT_PROFILE),
  );
  intent.follows[DEFAULT_PROFILE] = { kit, folders: {}, except: [] };
  return {
    scopes: [root],
    lock: "replay",
    verify({ frozen }) {
      for (const error of frozen.values()) throw error;
    },
  };
}

/** Makes the project what its kit and its lock say. With `frozen`, anything that differs from the lock is an error. */
export function followProject(machine: Machine, frozen: boolean, skip: readonly string[] = []): Edit {
  if (!hasProjectKit(machine)) return replayLock(machine, frozen, skip);
  const root = machine.projectRoot();
  const hasShared = Object.values(machine.intent(root).sources).some(({ shared }) => shared);
  const lock = orElse(() => readLock(machine.disk, root));
  const replay = lock && (hasShared || Object.keys(lock.sources).length > 0) ? replayLock(machine, frozen) : undefined;
  for (const name of skip) machine.intent(root).disabled[name] = true;
  const edit = followKit(machine);
  return {
    ...edit,
    ...replay,
    verifyPlan(report) {
      replay?.verifyPlan?.(report);
      if (!frozen || !report.changes.some(({ path }) => path === lockPath(root))) return;
      const remedy = "Run `kitbag install`, and commit the lock.";
      throw new KitbagError(Exit.usage, "is not what the project's kit needs", { path: lockPath(root), remedy });
    },
  };
}
