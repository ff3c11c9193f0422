import { unknownName } from "../../base/nearest.ts";
import type { Call, Result } from "../shared/call.ts";
import { scriptFor, SHELLS } from "./scripts.ts";

export function run({ context, args: [typed = ""] }: Call): Result {
  const shell = SHELLS.find((each) => each === typed);
  if (!shell) throw unknownName("shell", typed, SHELLS);
  const script = scriptFor(shell, context);
  return { data: { shell, script }, lines: () => [script] };
}
