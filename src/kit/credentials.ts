import { Exit, KitbagError } from "../base/errors.ts";
import defer * as scanner from "../base/secret_scan.ts";
import { credentialKeys, isCredential, type KeyPath, type NotSecret } from "../base/secrets.ts";
import { lineOfKey } from "../formats/yaml.ts";
import { notSecretRemedy } from "./not_secrets.ts";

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
export function credentialFaults(data: unknown, path: string, text: string, notSecret?: NotSecret): KitbagError[] {
  // The first check is cheap, and spares most runs the loading of the second.
  const holds = (value: string, name: string): boolean =>
    isCredential(value, name) && scanner.holdsToken(value, name, notSecret);
  return credentialKeys(data, holds).flatMap((key) => {
    const [lines, first] = [text.split("\n"), lineOfKey(text, key)];
    const value = String(key.reduce((node, name) => Reflect.get(Object(node), name), data));
    // A value may stand below its key, and span lines. Each that looks like a credential has to be excused.
    const suspects = value.split("\n").filter((part) => isCredential(part));
    const holders = (suspects.length > 0 ? suspects : [value]).map((part) =>
      lines.findIndex((line, index) => index >= first - 1 && line.includes(part))
    );
    const held = holders.find((index) => index < 0 || !notSecret?.(lines[index] ?? ""));
    if (held === undefined) return [];
    const line = held + 1 || first;
    return new KitbagError(Exit.refused, `${key.join(".")} holds a credential, and this file is shared`, {
      path,
      line,
      remedy: [remedyFor(key), ...notSecret ? [notSecretRemedy(path, line)] : []],
    });
  });
}

/** A kit and a lock are pushed to git, so neither may hold a credential. */
export function refuseCredentials(data: unknown, path: string, text: string): void {
  const [fault] = credentialFaults(data, path, text);
  if (fault) throw fault;
}
