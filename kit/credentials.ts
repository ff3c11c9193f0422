import { Exit, KitbagError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { lineOfKey } from "../core/parse/yaml.ts";
import { flagBefore, isCredential } from "../core/secrets.ts";

/** Maps whose keys are names of things, which say nothing about their values. */
const NAME_MAPS = ["rename", "models", "schemes", "sources"];
/** Ollama wants some token, and its guide gives this one. */
const PLACEHOLDERS = ["ollama"];

function credentialKey(
  value: unknown,
  key: readonly (string | number)[],
  name: string,
): (string | number)[] | undefined {
  if (typeof value === "string") {
    return isCredential(value, name) && !PLACEHOLDERS.includes(value) ? [...key] : undefined;
  }
  const members: [string | number, unknown, string][] = Array.isArray(value)
    ? value.map((item, index) => [index, item, flagBefore(value, index)])
    : Object.entries(isObject(value) ? value : {}).map((
      [inner, item],
    ) => [inner, item, NAME_MAPS.includes(name) ? "" : inner]);
  for (const [inner, item, itsName] of members) {
    const found = credentialKey(item, [...key, inner], itsName);
    if (found) return found;
  }
}

/** A kit and a lock are pushed to git, so neither may hold a credential. The error never repeats it. */
export function refuseCredentials(data: unknown, path: string, text: string): void {
  const key = credentialKey(data, [], "");
  if (!key) return;
  const remedy = key.includes("provider")
    ? "Put it in provider.env in the profile's folder, or let claude.keyCommand print it."
    : key.includes("sources")
    ? "Take it out of the URL, and set `auth: true`."
    : "Write ${NAME} in its place, and set that variable on each machine.";
  throw new KitbagError(Exit.refused, `${key.join(".")} holds a credential, and this file is shared`, {
    path,
    line: lineOfKey(text, key),
    remedy,
  });
}
