import { Exit, KitbagError } from "../base/errors.ts";
import { credentialKeys, isCredential, type KeyPath } from "../base/secrets.ts";
import { lineOfKey } from "../formats/yaml.ts";

function remedyFor(key: KeyPath): string {
  if (key.includes("provider")) {
    return "Put it in provider.env in the profile's folder, or let claude.keyCommand print it.";
  }
  if (key.includes("sources")) return "Take it out of the URL, and set `auth: true`.";
  if (key[0] === "vars") return `Set it on each machine, with \`kitbag config set vars.${key[1]} VALUE\`.`;
  if (key[0] === "files") return "Use a template, and set the value with `kitbag config set vars.NAME VALUE`.";
  return "Write ${NAME} in its place, and set that variable on each machine.";
}

/** One error for each credential in a parsed file. None repeats the credential. */
export function credentialFaults(data: unknown, path: string, text: string): KitbagError[] {
  return credentialKeys(data, isCredential).map((key) =>
    new KitbagError(Exit.refused, `${key.join(".")} holds a credential, and this file is shared`, {
      path,
      line: lineOfKey(text, key),
      remedy: remedyFor(key),
    })
  );
}

/** A kit and a lock are pushed to git, so neither may hold a credential. */
export function refuseCredentials(data: unknown, path: string, text: string): void {
  const [fault] = credentialFaults(data, path, text);
  if (fault) throw fault;
}
