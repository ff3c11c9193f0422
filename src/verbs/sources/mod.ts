// The verbs that change one thing about sources that are already there.
import { Exit, KitbagError } from "../../base/errors.ts";
import { carryOut, carryOutIfAgreed } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { commaList } from "../shared/values.ts";
import { type EditOptions, link, remove, setEnabled, setShared } from "./edits.ts";

function optionsOf({ flags, args }: Call): EditOptions {
  return { ...flags, names: args };
}

function relink(call: Call, linked: boolean): Promise<Result> {
  const agents = commaList(call.flags.agent);
  if (!agents?.length) {
    throw new KitbagError(Exit.usage, "no agent is named", { remedy: "Give -a AGENT." });
  }
  return carryOut(call, { edit: (machine) => link(machine, { ...optionsOf(call), agents }, linked) });
}

export const verbs = {
  remove: (call: Call) =>
    carryOutIfAgreed(
      call,
      { edit: (machine) => remove(machine, { ...optionsOf(call), all: call.flags.all }) },
      "removing needs a yes",
    ),
  enable: (call: Call) => carryOut(call, { edit: (machine) => setEnabled(machine, optionsOf(call), true) }),
  disable: (call: Call) => carryOut(call, { edit: (machine) => setEnabled(machine, optionsOf(call), false) }),
  link: (call: Call) => relink(call, true),
  unlink: (call: Call) => relink(call, false),
  share: (call: Call) =>
    carryOut(call, { project: true, edit: (machine) => setShared(machine, optionsOf(call), true) }),
  unshare: (call: Call) =>
    carryOut(call, { project: true, edit: (machine) => setShared(machine, optionsOf(call), false) }),
} satisfies Record<string, (call: Call) => Promise<Result>>;
