// A manifest's `needs`: the oldest kitbag that reads it rightly. Releases before 0.2.0 refuse the key as unknown.
import { type Context, programVersion } from "../base/context.ts";
import { Exit, KitbagError } from "../base/errors.ts";

/** Compares release numbers part by part, so 0.10.0 is later than 0.9.0. */
export function isLaterRelease(release: string, other: string): boolean {
  const others = other.split(".");
  const steps = release.split(".").map((part, index) => parseInt(part) - parseInt(others[index] ?? "0"));
  return (steps.find((step) => step !== 0) ?? 0) > 0;
}

/** Throws if the manifest needs a later kitbag than this one. */
export function refuseLaterRelease(context: Context, needs: unknown, path: string): void {
  if (!needs || !isLaterRelease(String(needs), programVersion(context))) return;
  throw new KitbagError(Exit.badTarget, `needs kitbag ${needs}, and this is ${programVersion(context)}`, {
    path,
    cause: "newer-format",
    remedy: "Upgrade kitbag. What the kit installed stays as it is until then.",
  });
}
