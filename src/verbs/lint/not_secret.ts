import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { withKey } from "../../formats/yaml_edit.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { fingerprint, lintSettingsPath, quotedValues, recordedFingerprints } from "../../kit/not_secrets.ts";
import { withHomePlaceholder } from "../../kit/placeholders.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { ownKit } from "../shared/kit/own_kit.ts";

/** The line at `PATH:LINE`. In a file of settings its quoted values too, since import spells such a line anew. */
function textsAt({ disk, context }: MachineDraft, typed: string): string[] {
  const [, named, number] = /^(.+):(\d+)$/s.exec(typed) ?? [];
  const path = named && absolutePath(named, context.home, context.cwd);
  const line = path && decodeLossily(disk.bytes(path)).split("\n")[Number(number) - 1];
  if (!path || !line?.trim()) {
    const remedy = "Give the file and the line that the refusal names, as in `kitbag lint --not-secret notes.md:12`.";
    throw new KitbagError(Exit.usage, `--not-secret: ${typed} is not a line of text in a file`, { remedy });
  }
  const quoted = /\.(?:jsonc?|toml|ya?ml)$/.test(path) ? quotedValues(line) : [];
  return [line, ...quoted.map(({ value }) => value)]
    .flatMap((text) => [text, withHomePlaceholder(text, context.home)]);
}

/** Records lines as no secrets, in `folder` or else in the user's kit. */
export function recordNotSecrets(call: Call, places: readonly string[], folder: string | undefined): Promise<Result> {
  return carryOut(call, {
    global: true,
    edit(machine) {
      const added = places.flatMap((place) => textsAt(machine, place)).map(fingerprint);
      const kit = folder ?? ownKit(machine, call.flags.kit, DEFAULT_PROFILE);
      const [path, all] = [lintSettingsPath(kit), new Set([...recordedFingerprints(machine.disk, kit), ...added])];
      machine.write(path, withKey(machine.disk.text(path) ?? "", "notSecrets", [...all]), { label: "not a secret" });
      machine.settle();
      return { scopes: [] };
    },
  });
}
