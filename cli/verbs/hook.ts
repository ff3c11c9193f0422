import { Exit, KitbagError } from "../../core/errors.ts";
import { suggestion } from "../../core/parse/nearest.ts";
import { HOOKS } from "../../kit/profile.ts";
import type { Call, Result } from "../result.ts";

/** Every known event has its own entry file, so only an unknown one gets here. A hook never fails its agent. */
export function run({ args: [event = ""] }: Call): Result {
  return {
    failures: [new KitbagError(Exit.usage, `unknown hook "${event}"`, { remedy: suggestion(event, HOOKS) })],
    exit: Exit.done,
  };
}
