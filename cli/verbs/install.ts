import { install } from "../../engine/install.ts";
import { carryOut } from "../ask.ts";
import type { Call, Result } from "../result.ts";
import { commaList, renames, skillBudget } from "../values.ts";

export function run(call: Call): Promise<Result> {
  const { flags, args } = call;
  const options = {
    ...flags,
    installers: args,
    rename: renames(flags.rename),
    skip: commaList(flags.skip),
    skillBudget: skillBudget(flags.skillBudget),
  };
  return carryOut(call, { edit: (world) => install(world, options) });
}
