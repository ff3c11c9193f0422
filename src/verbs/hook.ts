import { Exit, KitbagError } from "../base/errors.ts";
import { suggestion } from "../base/words.ts";
import { HOOKS } from "../kit/profile.ts";
import type { Call, Result } from "./shared/call.ts";

/** Every known event has its own entry file, so only an unknown one gets here. A hook never fails its agent. */
export function run({ args: [event = ""] }: Call): Result {
  const failure = new KitbagError(Exit.usage, `unknown hook "${event}"`, { remedy: suggestion(event, HOOKS) });
  return { failures: [failure], exit: Exit.done };
}
