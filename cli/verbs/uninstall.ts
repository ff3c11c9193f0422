import { uninstall } from "../../engine/uninstall.ts";
import type { World } from "../../engine/world.ts";
import { carryOut, carryOutIfAgreed } from "../ask.ts";
import type { Call, Result } from "../result.ts";

export function run(call: Call): Promise<Result> {
  const edit = (world: World) => uninstall(world, { ...call.flags, installers: call.args });
  return call.flags.gone ? carryOut(call, { edit }) : carryOutIfAgreed(call, { edit }, "uninstalling needs a yes");
}
