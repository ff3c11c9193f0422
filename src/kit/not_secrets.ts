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

function listedUnder(disk: Disk, kit: string, key: string): Json[] {
  const path = lintSettingsPath(kit);
  return [valueAt(parseYaml(disk.text(path, Exit.usage) ?? "", path, Exit.usage) as Json, [key]) ?? []].flat();
}

export function recordedFingerprints(disk: Disk, kit: string): Json[] {
  return listedUnder(disk, kit, "notSecrets");
}

/** Returns the kit's paths that are not to be checked. A broken lint.yaml lists none. */
export function ignoredByLint(disk: Disk, kit: string): string[] {
  return orElse(() => listedUnder(disk, kit, "ignore").map(String)) ?? [];
}

/** The file is read only once something looks like a credential. One that is broken excuses nothing. */
export function notSecretIn(disk: Disk, kit: string): NotSecret {
  let recorded: Json[] | undefined;
  return (text) => (recorded ??= orElse(() => recordedFingerprints(disk, kit)) ?? []).includes(fingerprint(text));
}

/** Without a line, it is for a file that is in doubt by its name. */
export function notSecretRemedy(path: string, line?: number): string {
  const place = line === undefined ? path : `${path}:${line}`;
  return `If it is no secret, run \`kitbag lint --not-secret ${shellQuote(place)}\`.`;
}

/** The values in double quotes in a line of JSON, TOML or YAML, less the keys. */
export function quotedValues(line: string): { written: string; value: string }[] {
  return [...line.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?/g)].flatMap(([, written = "", colon]) =>
    colon ? [] : orElse(() => ({ written, value: String(parseYaml(written, "", Exit.usage)) })) ?? []
  );
}
