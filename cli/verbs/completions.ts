import { unknownName } from "../../core/parse/nearest.ts";
import { scriptFor, SHELLS } from "../completion/scripts.ts";
import type { Call, Result } from "../result.ts";

export function run({ context, args: [typed = ""] }: Call): Result {
  const shell = SHELLS.find((each) => each === typed);
  if (!shell) throw unknownName("shell", typed, SHELLS);
  const script = scriptFor(shell, context);
  return { data: { shell, script }, lines: () => [script] };
}
