import { ResultCache } from "../../base/cache.ts";
import type { Context } from "../../base/context.ts";
import { hash } from "../../base/hash.ts";

/** Returns the cache of a verb that looks for agents. Any variable may name one's folder, but two differ for each command. */
export function commandCache<T>(context: Context, verb: string, given: readonly unknown[]): ResultCache<T> {
  const lasting = Object.entries(context.env).filter(([name]) => name !== "_" && name !== "OLDPWD").sort();
  return new ResultCache<T>(context, verb, [context.cwd, ...given, hash(JSON.stringify(lasting))]);
}
