import { trackedHere } from "../../installers/tracked/homes.ts";
import { projectFolderName } from "../agents/claude/folder_name.ts";
import { movedMemory } from "../agents/claude/memory.ts";
import { hasProfiles } from "../agents/claude/profiles.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, type Notice, orElseLater } from "../base/errors.ts";
import { type Clone, cloneOf, markOf } from "../base/git_folder.ts";
import { relative } from "../base/path.ts";
import { absolutePath, isWithin } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import type { Change } from "../core/artifact.ts";
import { existingKit } from "../edit/kit/own_kit.ts";
import { Machine, type MachineDraft } from "../engine/machine.ts";
import { pullKit } from "../engine/pull/mod.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { doubtNotices } from "../gate/doubt.ts";
import { Gate } from "../gate/mod.ts";
import { Checkout } from "../kit/checkout.ts";
import { USER } from "../kit/names.ts";
import { keyOf, keysOf, PROJECTS, projectsIn, projectWith, REMOTES } from "../kit/projects.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { conflictNotices } from "./shared/conflicts.ts";
import { summarised } from "./shared/summary.ts";
import { takeChanges } from "./shared/taking.ts";

// Opts a clone in: what Claude learns there, and the user's personal things, then follow its repository.

const REMOTES_HEADER = "# A clone with one of these remotes is this repository. Add a line for a fork.\n";

function cloneHere({ disk, context: { cwd, home } }: Machine): Clone {
  const clone = cloneOf(disk, cwd);
  if (clone && !isWithin(clone.root, disk.real(home))) return clone;
  const message = clone
    ? "your home folder cannot be tracked: its files are the user scope"
    : "is in no git repository";
  throw new KitbagError(Exit.usage, message, { path: cwd, remedy: "Run `kitbag track` inside a clone." });
}

/** Records a clone under its repository's key, and gives the kit that repository if it lacks it. */
function record(machine: MachineDraft, kit: string, clone: Clone, typed: string | undefined): string {
  const { disk } = machine;
  const intent = machine.intent(USER);
  const remotes = keysOf(disk, clone);
  const known = intent.tracked?.[clone.root];
  const asked = typed === undefined
    ? [...known?.mark === markOf(clone) ? [known.key] : [], ...remotes]
    : [keyOf(typed)];
  const project = projectWith(disk, kit, asked);
  const key = project?.key ?? asked[0];
  if (!key) {
    const remedy = "Give it a name, the same on each machine: `kitbag track NAME`.";
    throw new KitbagError(Exit.usage, "has no remote to know it by", { path: clone.root, remedy });
  }
  const around = projectsIn(disk, kit).find((each) =>
    each.key !== key && (isWithin(each.key, key) || isWithin(key, each.key))
  );
  if (around) {
    throw new KitbagError(Exit.conflict, `${key} and ${around.key} cannot both be folders of the kit`, {
      remedy: "Give it another name: `kitbag track NAME`.",
    });
  }
  const [rival] =
    Object.entries(intent.tracked ?? {}).find(([root, other]) =>
      root !== clone.root && other.key !== key && projectFolderName(root) === projectFolderName(clone.root)
    ) ?? [];
  if (rival) {
    const remedy = "Rename one of the two folders, so that they differ in an ASCII letter or a digit.";
    throw new KitbagError(Exit.conflict, `shares Claude's memory with ${rival}`, { path: clone.root, remedy });
  }

  const path = `${kit}/${PROJECTS}/${key}/${REMOTES}`;
  const further = remotes.slice(0, 1).filter((remote) => !project?.keys.includes(remote));
  if (!project || further.length > 0) {
    const text = (disk.text(path) ?? REMOTES_HEADER).replace(/\n?$/, "\n");
    machine.write(path, text + further.map((remote) => `${remote}\n`).join(""), { label: `repository ${key}` });
    machine.settle();
  }
  // What the kit has dropped by now may still lie in this clone.
  const since = known?.key === key ? known.since : project && machine.context.now.toISOString();
  intent.tracked = { ...intent.tracked, [clone.root]: { key, mark: markOf(clone), since } };
  return key;
}

/** Says what will not follow the repository on this machine. */
function limitsHere(machine: Machine): Notice[] {
  const resolved = new ResolvedScope(machine, USER);
  const { disk, context } = machine;
  return trackedHere(resolved, resolved.context).flatMap(({ agent, slot, folder, root }): Notice[] => {
    if (hasProfiles(agent.id)) {
      const path = [`${root}/.claude/settings.json`, `${folder}/settings.json`].find((each) =>
        movedMemory(disk, each, context.home)
      );
      const message = "moves Claude's memory with autoMemoryDirectory, so those notes do not travel. " +
        "Set that in .claude/settings.local.json, or not at all.";
      return path ? [{ level: "warning", path, message }] : [];
    }
    const hasHook = resolved.agentInstalls.some(({ owner, hooks }) =>
      owner === slot && hooks.includes("session-start")
    );
    const message =
      `${agent.name} gets the notes and your rules through the session hook. \`kitbag install hook\` adds it.`;
    return hasHook || !agent.session?.channel ? [] : [{ level: "warning", message }];
  });
}

/** Commits what was written to a kit that has a remote. Left uncommitted, a file would hold back the hook's pull. */
async function commitChanges(
  context: Context,
  kit: string,
  changes: readonly Change[],
  message: string,
): Promise<void> {
  const { disk, config, context: { env } } = new Machine(new Disk(), context);
  // A file may hold an earlier edit by hand, which has not passed the gate yet.
  const gate = new Gate(disk, kit, config.vars);
  const paths = changes.filter(({ path }) => isWithin(kit, path) && disk.typeOf(path) === "file")
    .filter(({ path }) => gate.doubtsAboutFile({ path, bytes: disk.bytes(path) ?? new Uint8Array() }).length === 0)
    .map(({ path }) => `:(literal)${relative(kit, path)}`);
  if (paths.length === 0 || !disk.typeOf(`${kit}/.git`)) return;
  const checkout = new Checkout(kit, kit, { env });
  if (!await checkout.ask("rev-parse", "@{upstream}") || await checkout.signsCommits()) return;
  await checkout.ask("add", "-A", "--", ...paths);
  await checkout.ask("commit", "-q", "-m", message, "--", ...paths);
}

async function stop(call: Call, machine: Machine, typed: string | undefined): Promise<Result> {
  const { tracked = {} } = machine.intent(USER);
  const { home, cwd } = call.context;
  const named = typed === undefined ? cloneHere(machine).root : machine.disk.real(absolutePath(typed, home, cwd));
  const mark = tracked[named]?.mark;
  const entries = Object.entries(tracked);
  const stopped = entries.filter(([, each]) =>
    each.mark === mark || (typed !== undefined && each.key === keyOf(typed))
  );
  if (stopped.length === 0) throw unknownName("tracked clone", typed ?? named, Object.keys(tracked));
  const rest = entries.filter((entry) => !stopped.includes(entry));
  const message = `${stopped[0]?.[1].key} is no longer tracked here. Its files stay, here and in the kit.`;
  return await carryOut(call, {
    edit(fresh) {
      fresh.intent(USER).tracked = rest.length > 0 ? Object.fromEntries(rest) : undefined;
      return { scopes: [USER], notices: [{ level: "info", message }] };
    },
  });
}

export async function run(call: Call): Promise<Result> {
  const { context, flags, args: [typed] } = call;
  const machine = new Machine(new Disk(), context);
  if (flags.stop) return await stop(call, machine, typed);
  const clone = cloneHere(machine);
  const kit = existingKit(machine, flags.kit);
  // Another machine may have tracked it since the last pull. Offline, the two are merged later.
  const pulled = flags.dryRun ? [] : await orElseLater(pullKit(context, kit, { isUnattended: true })) ?? [];
  let key = "";
  const took = await takeChanges(call, {
    kit,
    tracks: true,
    prepare: (draft) => key = record(draft, kit, clone, typed),
  });
  const { offers, withheld } = took.take;
  const isDone = !flags.dryRun && (took.failures ?? []).every(({ exit }) => exit === Exit.unreachable);
  const done: Notice = {
    level: "info",
    message: `this clone is tracked as ${key}. \`kitbag push\` shares what it learns.`,
  };
  if (isDone) await commitChanges(context, kit, took.changes ?? [], `Track ${key}`);
  const notices = [
    ...pulled.filter(({ level }) => level !== "info"),
    ...doubtNotices(withheld, flags.verbose),
    ...conflictNotices(offers),
    ...took.notices ?? [],
    ...isDone ? [...limitsHere(new Machine(new Disk(), context)), done] : [],
  ];
  return summarised({ ...took, notices }, flags);
}
