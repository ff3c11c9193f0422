// The verbs that change one thing about sources that are already there.
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElseLater } from "../base/errors.ts";
import { git } from "../base/git.ts";
import { projectRootOf } from "../base/git_folder.ts";
import { commaList } from "../base/lists.ts";
import { relative } from "../base/path.ts";
import { isWithin } from "../base/paths.ts";
import { firstFew } from "../base/words.ts";
import type { EditOptions } from "../edit/sources/choices.ts";
import { link } from "../edit/sources/link.ts";
import { remove } from "../edit/sources/remove.ts";
import { setEnabled, setShared } from "../edit/sources/switches.ts";
import { followsOwnKit } from "../state/state.ts";
import { carryOut, carryOutIfAgreed } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";

function optionsOf({ flags, args }: Call): EditOptions {
  return { ...flags, names: args };
}

async function relink(call: Call, linked: boolean): Promise<Result> {
  const agents = commaList(call.flags.agent);
  if (!agents?.length) {
    throw new KitbagError(Exit.usage, "no agent is named", { remedy: "Give -a AGENT." });
  }
  const project = call.flags.project ? await import("../take/project/mod.ts") : undefined;
  return await carryOut(call, {
    agreesToProject: project !== undefined,
    edit(machine) {
      const isTeams = project && followsOwnKit(machine.state, machine.projectRoot());
      const names = isTeams ? project.linkOwnFiles(machine, call.args, agents, linked) : call.args;
      return link(machine, { ...optionsOf(call), names, agents }, linked);
    },
  });
}

/** A choice of one person's can change files that the team has committed. */
async function sayingWhatIsCommitted({ context, flags }: Call, work: Promise<Result>): Promise<Result> {
  const result = await work;
  const paths = (flags.project && !flags.save && result.changes || []).filter(({ kind }) => kind !== "record").map((
    { path },
  ) => path);
  const root = projectRootOf(new Disk(), context.cwd);
  const inProject = [...new Set(paths.filter((path) => isWithin(root, path)).map((path) => relative(root, path)))];
  const listed = inProject.length > 0 &&
    await orElseLater(
      git(["--literal-pathspecs", "ls-files", "-z", "--", ...inProject], { env: context.env, cwd: root }),
    );
  const tracked = inProject.filter((path) => listed && listed.split("\0").some((name) => isWithin(path, name)));
  if (tracked.length === 0) return result;
  const message =
    `this changes files that are committed: ${
      firstFew(tracked, 5)
    }. It is your choice alone, so commit none of that. ` +
    "With a project's kit, --save makes it the team's.";
  return { ...result, notices: [...result.notices ?? [], { level: "warning", message }] };
}

export const verbs = {
  remove: (call: Call) =>
    carryOutIfAgreed(
      call,
      { edit: (machine) => remove(machine, { ...optionsOf(call), all: call.flags.all }) },
      "removing needs a yes",
    ),
  enable: (call: Call) => carryOut(call, { edit: (machine) => setEnabled(machine, optionsOf(call), true) }),
  disable: (call: Call) =>
    sayingWhatIsCommitted(call, carryOut(call, { edit: (machine) => setEnabled(machine, optionsOf(call), false) })),
  link: (call: Call) => relink(call, true),
  unlink: (call: Call) => relink(call, false),
  share: (call: Call) =>
    carryOut(call, { project: true, edit: (machine) => setShared(machine, optionsOf(call), true) }),
  unshare: (call: Call) =>
    carryOut(call, { project: true, edit: (machine) => setShared(machine, optionsOf(call), false) }),
} satisfies Record<string, (call: Call) => Promise<Result>>;
