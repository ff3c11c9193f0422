import { type Context, findOnPath } from "./context.ts";
import type { Disk } from "./disk.ts";
import { decodeLossily } from "./text.ts";

/** Where macOS keeps the name. */
const PREFERENCES = "/Library/Preferences/SystemConfiguration/preferences.plist";

let asked: string | undefined;

/** A Mac's own name, in small letters. Its host name is whatever the network gave it last. */
export function localHostName(context: Context, disk: Disk): string | undefined {
  if (context.os !== "macos") return undefined;
  // So that a remembered run notices a new name.
  disk.status(PREFERENCES);
  // A hook's PATH may lack /usr/sbin.
  const scutil = findOnPath({ ...context, disk, env: { PATH: `${context.env.PATH}:/usr/sbin` } }, "scutil");
  if (scutil === undefined) return undefined;
  return asked ??= decodeLossily(new Deno.Command(scutil, { args: ["--get", "LocalHostName"] }).outputSync().stdout)
    .trim().toLowerCase();
}
