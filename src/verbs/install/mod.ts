import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { Machine } from "../../engine/machine.ts";
import { lockPath } from "../../state/project_lock.ts";
import { carryOut, carryOutIfAgreed } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { commaList, configValue, renames } from "../shared/values.ts";
import { install } from "./edit.ts";
import { isLockTrusted, replayLock } from "./from_lock.ts";

/** Installs the project's lock. The first time needs a yes, before anything that it names is fetched. */
function replay(call: Call, machine: Machine, cap: number | undefined): Promise<Result> {
  const { frozen = false, rename, skip } = call.flags;
  if (rename) {
    throw new KitbagError(Exit.usage, "the lock's names are the team's, so --rename cannot change them here", {
      remedy: "--skip NAME leaves an item out on this machine.",
    });
  }
  const edit = (fresh: Machine) => {
    if (cap !== undefined) fresh.config.cap = cap;
    return replayLock(fresh, frozen, commaList(skip));
  };
  if (isLockTrusted(machine)) return carryOut(call, { project: true, edit });
  return carryOutIfAgreed(
    call,
    { project: true, edit },
    "installing from this project's lock for the first time needs a yes",
    false,
  );
}

export function run(call: Call): Promise<Result> {
  const { flags, args, context } = call;
  const cap = configValue("cap", flags.cap);
  const isBare = args.length === 0 && !flags.global && flags.profile === undefined && flags.kit === undefined;
  const machine = isBare ? new Machine(new Disk(), context) : undefined;
  if (machine && (flags.frozen || machine.disk.typeOf(lockPath(machine.projectRoot())))) {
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
  return carryOut(call, { edit: (fresh) => install(fresh, options) });
}
