// `sync --check` for what a project commits. It needs nothing of this machine, so it is the command for CI.
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { ignoredOf } from "../../base/git.ts";
import { relative } from "../../base/path.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import type { Change } from "../../core/artifact.ts";
import type { ScopeReport } from "../../core/plan/options.ts";
import { followProject, hasKitOrLock, hasProjectKit } from "../../edit/project.ts";
import { commandLine } from "../../engine/commands.ts";
import { converge } from "../../engine/converge.ts";
import type { Machine } from "../../engine/machine.ts";
import type { Outcome } from "../../engine/request.ts";
import { hasConflict } from "../../engine/team/merge.ts";
import { markedOutput } from "../../engine/team/mod.ts";
import { lockPath } from "../../state/project_lock.ts";
import { Audience } from "../../take/project/audience.ts";
import { listerOn } from "../../take/walk.ts";
import { requestOf } from "../shared/ask.ts";
import type { Call } from "../shared/call.ts";

const INSTALL = "Run `kitbag install`, and commit what it changes.";
const FORCE =
  "`kitbag import -p` takes the edit in, or says which file it belongs in. Or `kitbag install --force` replaces it, with a backup.";

function drift(path: string | undefined, message: string, remedy: string): KitbagError {
  return new KitbagError(Exit.usage, message, { path, remedy });
}

/** An install would keep what this person has switched off, which the team's files must not lack. */
function remedyForDrift(machine: Machine): string {
  const off = Object.keys(machine.state.scopes[machine.projectRoot()]?.disabled ?? {});
  if (off.length === 0) return INSTALL;
  const enable = commandLine(["enable", ...off], machine.projectRoot());
  return `You have disabled ${
    off.join(", ")
  } here. Commit none of that, or run \`${enable}\`. For the rest: ${INSTALL}`;
}

/** Returns a failure for each file that a teammate added for some of the team's agents, and the kit does not list. */
function unsharedFiles(machine: Machine, root: string): KitbagError[] {
  const audience = orElse(() => new Audience(machine, root));
  return (audience?.newcomers() ?? []).flatMap((file) => {
    const lacking = audience?.team.filter((agent) => audience.lacks(agent, file)).map(({ id }) => id) ?? [];
    const remedy = "`kitbag import -p` takes it in where it lies, and says who gets it.";
    return lacking.length > 0
      ? drift(file.path, `${lacking.join(" and ")} would not get the ${file.kind} ${file.name}`, remedy)
      : [];
  });
}

/** Output with no kit or lock to say what it should be. */
export function orphanedOutput(machine: Machine): KitbagError[] {
  const root = machine.projectRoot();
  const isKnown = hasKitOrLock(machine) || machine.state.scopes[root] ||
    root === machine.disk.real(machine.context.home);
  const [output] = isKnown ? [] : markedOutput(machine, root);
  const remedy =
    "Commit the project's .agents/kit and .agents/kitbag.lock. `kitbag share` makes a lock where the sources were added.";
  return output ? [drift(lockPath(root), `is missing, though ${output.path} is kitbag's output`, remedy)] : [];
}

export async function checkProject(call: Call, machine: Machine): Promise<Outcome> {
  const root = machine.projectRoot();
  const isInstalledHere = machine.state.scopes[root] !== undefined;
  let planned: ScopeReport | undefined;
  const outcome = await converge(
    call.context,
    requestOf(call, {
      ...{ project: true, allProjects: false, dryRun: true, force: false, agreesToProject: true, checksProject: true },
      listsAdded: listerOn(machine.disk),
      inspect: (_resolved, report) => planned = report,
      edit(fresh) {
        // What one person has switched off is no reason for the team's files to lack it.
        if (hasProjectKit(fresh)) Object.assign(fresh.intent(root), { disabled: {}, choices: {} });
        return followProject(fresh, false);
      },
    }),
  );
  const { differences = [], claims = [] } = planned ?? {};
  // A sync keeps a file that was added to a skill's copy, and an agent would read it.
  const stray = differences.flatMap(({ claim, file, kit, base }) =>
    file && !kit && !base ? `${claim.path}/${file}` : []
  );
  const shared = new Set(claims.flatMap(({ artifact }) => artifact?.kind === "block" ? artifact.path : []));
  const inConflict = [...shared].filter((path) => hasConflict(orElse(() => machine.disk.text(path)) ?? ""));
  const inProject = outcome.changes.filter(({ path, kind }) =>
    kind !== "record" && isWithin(root, path) && !isWithin(call.context.kitbagHome, path)
  );
  const probe = ({ path, files }: Change): string => files?.[0]?.path ?? path;
  const ignored = ignoredOf(machine.disk, { env: call.context.env, cwd: root }, [...stray, ...inProject.map(probe)]);
  // A repository may ignore its output, which a fresh clone then lacks.
  const changes = inProject.filter((change) =>
    isInstalledHere || change.action !== "create" || change.path === lockPath(root) || !ignored.has(probe(change))
  );
  const paths = [...new Set(changes.map(({ path }) => relative(root, path)))];
  const failures = [
    ...outcome.failures.map((failure) =>
      failure.exit === Exit.unreachable
        ? failure
        : failure.with({ exit: Exit.usage, remedy: failure.cause === "in-the-way" ? FORCE : failure.remedies })
    ),
    ...outcome.notices.filter(({ level }) => level === "edited").map(({ path }) =>
      drift(path, "is not what the project's kit and lock give", FORCE)
    ),
    ...stray.filter((path) =>
      !ignored.has(path) && !changes.some(({ files }) => files?.some((file) => file.path === path))
    )
      .map((path) =>
        drift(
          path,
          "is no part of the skill that it lies in",
          `\`kitbag import -p\` adds it to the skill's source. Or run \`rm ${shellQuote(path)}\`.`,
        )
      ),
    ...inConflict.map((path) =>
      drift(path, "has git's conflict markers", "Settle that by hand, and run `kitbag sync`.")
    ),
    ...hasProjectKit(machine) ? unsharedFiles(machine, root) : [],
    ...paths.length > 0
      ? [
        drift(
          undefined,
          `the project has drifted from its kit and lock:\n  ${paths.join("\n  ")}`,
          remedyForDrift(machine),
        ),
      ]
      : [],
  ];
  return { changes, failures, notices: outcome.notices.filter(({ level }) => level === "warning") };
}
