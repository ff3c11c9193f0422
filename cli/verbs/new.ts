import { scaffold } from "../../engine/scaffold.ts";
import { carryOut } from "../ask.ts";
import type { Call, Result } from "../result.ts";

/** A scaffold is a placeholder, so it is not installed until the user has written it and syncs. */
export function run(call: Call): Promise<Result> {
  const [kind = "", name = ""] = call.args;
  return carryOut(call, { editOnly: true, edit: (world) => scaffold(world, kind, name, call.flags) });
}
