import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { commaList } from "../base/lists.ts";
import { isLockTrusted } from "../edit/from_lock.ts";
import { chooseKit, install } from "../edit/install.ts";
import { followProject, hasKitOrLock, hasProjectKit } from "../edit/project.ts";
import { Machine } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { approvedIn } from "../engine/team/mod.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { canAsk, carryOut, carryOutIfAgreed } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { configValue, renames } from "./shared/values.ts";

/** Installs the project's kit and lock. The first time needs a yes, before anything that it names is fetched. */
async function replay(call: Call, machine: Machine, cap: number | undefined): Promise<Result> {
  const { frozen = false, rename, skip } = call.flags;
  if (rename) {
    throw new KitbagError(Exit.usage, "the lock's names are the team's, so --rename cannot change them here", {
      remedy: "--skip NAME leaves an item out on this machine.",
    });
  }
  const edit = (fresh: Machine) => {
    if (cap !== undefined) fresh.config.cap = cap;
    return followProject(fresh, frozen, commaList(skip));
  };
  const hasKit = hasProjectKit(machine);
  const isKnown = (!hasKit || approvedIn(machine, machine.projectRoot())) &&
    (orElse(() => isLockTrusted(machine)) ?? true);
  const isAgreed = call.flags.yes || call.flags.dryRun;
  if (isKnown && !(hasKit && isAgreed)) {
    const result = await carryOut(call, { project: true, edit });
    if (!result.needsYes) return result;
  }
  const what = isKnown
    ? "what this project's kit newly brings"
    : `installing from this project's ${hasKit ? "kit" : "lock"} for the first time`;
  return await carryOutIfAgreed(call, { project: true, edit, agreesToProject: true }, `${what} needs a yes`, false);
}

export function run(call: Call): Promise<Result> {
  const { flags, args, context } = call;
  const cap = configValue("cap", flags.cap);
  const isBare = args.length === 0 && !flags.global && flags.profile === undefined && flags.kit === undefined;
  const machine = isBare ? new Machine(new Disk(), context) : undefined;
  if (machine && (flags.frozen || hasKitOrLock(machine))) {
    return replay(call, machine, cap);
  }
  if (flags.frozen) {
    const remedy = "Run `kitbag install --frozen`.";
    throw new KitbagError(Exit.usage, "--frozen installs a project's lock and nothing else", { remedy });
  }
  const options = {
    ...flags,
    cap,
    installers: args,
    rename: renames(flags.rename),
    skip: commaList(flags.skip),
    skillBudget: configValue("skillBudget", flags.skillBudget),
  };
  const edit = (fresh: Machine) => install(fresh, options);
  // Someone who expected a project's lock, or their own kit, did not ask for the starter.
  const isSurprise = machine && canAsk(call) && !machine.state.scopes[USER] &&
    chooseKit(machine, undefined, USER, DEFAULT_PROFILE) === BUILTIN;
  if (!isSurprise) return carryOut(call, { edit });
  const message = "there is no kit or lock here, so this is the starter. `kitbag init` can import your own set-up.";
  const withNotice = (fresh: Machine): Edit => ({ ...edit(fresh), notices: [{ level: "info", message }] });
  return carryOutIfAgreed(call, { edit: withNotice }, "installing the starter needs a yes");
}
