// What the user has said is no secret. A kit's lint.yaml lists a hash of each such text, and never the text.
import type { Disk } from "../base/disk.ts";
import { Exit, orElse } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { type Json, valueAt } from "../base/json.ts";
import { shellQuote } from "../base/paths.ts";
import type { NotSecret } from "../base/secrets.ts";
import { parseYaml } from "../formats/yaml.ts";

export function lintSettingsPath(kit: string): string {
  return `${kit}/lint.yaml`;
}

/** It has no path in it, since a line is the same line on this machine and in the kit. */
export function fingerprint(text: string): string {
  return hash(text.trim());
}

export function recordedFingerprints(disk: Disk, kit: string): Json[] {
  const path = lintSettingsPath(kit);
  return [valueAt(parseYaml(disk.text(path, Exit.usage) ?? "", path, Exit.usage) as Json, ["notSecrets"]) ?? []].flat();
}

/** The file is read only once something looks like a credential. One that is broken excuses nothing. */
export function notSecretIn(disk: Disk, kit: string): NotSecret {
  let recorded: Json[] | undefined;
  return (text) => (recorded ??= orElse(() => recordedFingerprints(disk, kit)) ?? []).includes(fingerprint(text));
}

export function notSecretRemedy(path: string, line: number): string {
  return `If it is no secret, run \`kitbag lint --not-secret ${shellQuote(`${path}:${line}`)}\`.`;
}

/** The values in double quotes in a line of JSON, TOML or YAML, less the keys. */
export function quotedValues(line: string): { written: string; value: string }[] {
  return [...line.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?/g)].flatMap(([, written = "", colon]) =>
    colon ? [] : orElse(() => ({ written, value: String(parseYaml(written, "", Exit.usage)) })) ?? []
  );
}
