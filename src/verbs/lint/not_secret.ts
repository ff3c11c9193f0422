import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { ownKit } from "../../edit/kit/own_kit.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { quotedValues } from "../../kit/not_secrets.ts";
import { recordNotSecrets } from "../../take/answers.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";

/**
 * Returns the line at `PATH:LINE`, and in a file of settings its quoted values too, since import spells such a line
 * anew. For a bare `PATH` it returns the whole text, which excuses the file's name and none of its lines.
 */
function textsAt({ disk, context }: MachineDraft, typed: string): string[] {
  const [, named = typed, number] = /^(.+):(\d+)$/s.exec(typed) ?? [];
  const path = absolutePath(named, context.home, context.cwd);
  const whole = disk.typeOf(path) === "file" ? decodeLossily(disk.bytes(path)) : "";
  const text = number === undefined ? whole : whole.split("\n")[Number(number) - 1];
  if (!text?.trim()) {
    const remedy = "Give the file and the line that the refusal names, as in `kitbag lint --not-secret notes.md:12`.";
    throw new KitbagError(Exit.usage, `--not-secret: ${typed} is not a line of text in a file`, { remedy });
  }
  const quoted = number !== undefined && /\.(?:jsonc?|toml|ya?ml)$/.test(path) ? quotedValues(text) : [];
  return [text, ...quoted.map(({ value }) => value)];
}

/** Records lines as no secrets, in `folder` or else in the user's kit. */
export function excuse(call: Call, places: readonly string[], folder: string | undefined): Promise<Result> {
  return carryOut(call, {
    global: true,
    edit(machine) {
      const texts = places.flatMap((place) => textsAt(machine, place));
      recordNotSecrets(machine, folder ?? ownKit(machine, call.flags.kit, DEFAULT_PROFILE), texts);
      return { scopes: [] };
    },
  });
}
