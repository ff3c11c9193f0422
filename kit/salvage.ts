import * as z from "zod";
import { KitbagError } from "../core/errors.ts";
import { validate, type Whence } from "../core/parse/validate.ts";

export type OnFault = (fault: KitbagError) => void;

interface Fault {
  error: KitbagError;
  keys: readonly PropertyKey[];
}

/** `validate` words only one issue, so it is shown each in turn. */
function faultsOf(issues: readonly z.core.$ZodIssue[], whence: Whence): Fault[] {
  return issues.flatMap((issue) => {
    let keys: readonly PropertyKey[] = [];
    const holder = (at: readonly PropertyKey[]): { path: string; text: string } => {
      keys = at;
      return whence.holder?.(at) ?? { path: whence.path ?? "", text: whence.text ?? "" };
    };
    const failing = z.unknown().check((parsed) => void parsed.issues.push({ ...issue } as z.core.$ZodRawIssue));
    try {
      validate(failing, undefined, { ...whence, holder });
      return [];
    } catch (error) {
      if (error instanceof KitbagError) return { error, keys };
      throw error;
    }
  });
}

/** Removes the deepest member on the way to `keys`, and says whether there was one. */
function removeAt(node: unknown, [key, ...rest]: readonly PropertyKey[]): boolean {
  if (key === undefined || typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return false;
  if (removeAt(Reflect.get(node, key), rest)) return true;
  return Array.isArray(node) ? node.splice(Number(key), 1).length > 0 : Reflect.deleteProperty(node, key);
}

/**
 * As `validate`. With `onFault` it reports every fault and takes each out of `value`, so that the rest can still be
 * checked; it then throws only if nothing can be kept.
 */
export function salvage<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  whence: Whence,
  onFault?: OnFault,
): z.output<Schema> {
  // Once a value is gone, what else fails is a consequence. An unknown key has none, and hides the next unknown one.
  for (let isIntact = true; onFault;) {
    const faults = faultsOf(schema.safeParse(value, { jitless: true }).error?.issues ?? [], whence);
    const unknown = faults.find(({ error }) => /(?:^|: )unknown key "/.test(error.message));
    if (isIntact) (unknown ? [unknown] : faults).forEach(({ error }) => onFault(error));
    isIntact &&= unknown !== undefined;
    const next = unknown ?? faults[0];
    if (!next || !removeAt(value, next.keys)) break;
  }
  return validate(schema, value, whence);
}
