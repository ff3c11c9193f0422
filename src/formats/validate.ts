import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { type ExitCode, KitbagError } from "../base/errors.ts";
import { suggestion } from "../base/words.ts";
import { lineOfKey } from "./yaml.ts";

// `zod/mini` builds a schema in less time than `zod`, but comes with no messages.
z.config(english());

/** A key that may be left out, with the description that editors show for it. */
export function option<Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  return z.optional(schema).check(z.describe(description));
}

/** An object whose unknown keys are errors that name the nearest valid one. */
export function strict<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key "${issue.keys[0]}"\n${suggestion(issue.keys[0] ?? "", Object.keys(shape))}`
        : undefined,
  });
}

/** One of a few words, with the nearest offered for any other. */
export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodMiniEnum<{ [Key in Word]: Key }> {
  return z.enum(words, {
    error: ({ input }) =>
      `${input === undefined ? "missing" : `unknown value ${JSON.stringify(input)}`}\n${
        suggestion(typeof input === "string" ? input : "", words)
      }`,
  });
}

/** The issue to report. For a union, that of the branch that the value came closest to. */
function mostTelling(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== "invalid_union") return issue;
  const [inner] = issue.errors.find(([first]) => first && (first.path.length > 0 || first.code !== "invalid_type")) ??
    issue.errors.at(-1) ?? [];
  return inner ? mostTelling({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

export interface ValueOrigin {
  path?: string;
  exit: ExitCode;
  /** The YAML or JSON that the value was read from, and the line that it starts on. */
  text?: string;
  firstLine?: number;
  remedy?: string;
  /** For a value that was merged from several files: the one that has this key. */
  holder?(keys: readonly PropertyKey[]): { path: string; text: string };
}

/** An issue in our words, and the keys that lead to it. */
function describe(issue: z.core.$ZodIssue, origin: ValueOrigin): { error: KitbagError; keys: PropertyKey[] } {
  const isUnknown = issue.code === "unrecognized_keys";
  const keys = isUnknown ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const detail = issue.code === "invalid_key" ? issue.issues[0]?.message ?? issue.message : issue.message;
  const plain = detail.replace(/^Invalid input: /, "").replace(/, received undefined$/, ", but it is missing");
  // Zod carries one text for an issue, so `strict` and `oneOf` put their suggestion on its second line.
  const [reason = "", remedy] = plain.split("\n");
  const where = issue.path.map((key) => typeof key === "number" ? `[${key}]` : `.${String(key)}`).join("");
  const { path, text } = origin.holder?.(keys) ?? origin;
  const error = new KitbagError(origin.exit, where ? `${where.replace(/^\./, "")}: ${reason}` : reason, {
    path,
    line: text === undefined ? undefined : safeLine(text, keys) + (origin.firstLine ?? 1) - 1,
    remedy: origin.remedy ?? remedy ?? "Mend that value.",
    cause: isUnknown ? "unknown-key" : undefined,
  });
  return { error, keys };
}

export function validate<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  origin: ValueOrigin,
): z.output<Schema> {
  const result = schema.safeParse(value, { jitless: true });
  if (result.success) return result.data;
  const issues = result.error.issues.map(mostTelling);
  // A misspelt key also shows up as a missing one, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  throw issue ? describe(issue, origin).error : result.error;
}

function safeLine(text: string, keys: readonly PropertyKey[]): number {
  try {
    return lineOfKey(text, keys);
  } catch {
    // Repaired frontmatter, and JSON indented with tabs, are not YAML.
    return 1;
  }
}

export type OnFault = (fault: KitbagError) => void;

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
export function validateLeniently<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  origin: ValueOrigin,
  onFault?: OnFault,
): z.output<Schema> {
  // Faults that show after a value was removed follow from the removal, so they are not reported. Removing an unknown
  // key causes none, and is the only way to see the next unknown key.
  for (let isIntact = true; onFault;) {
    const issues = schema.safeParse(value, { jitless: true }).error?.issues ?? [];
    const faults = issues.map((issue) => describe(mostTelling(issue), origin));
    const unknown = faults.find(({ error }) => error.cause === "unknown-key");
    if (isIntact) (unknown ? [unknown] : faults).forEach(({ error }) => onFault(error));
    isIntact &&= unknown !== undefined;
    const next = unknown ?? faults[0];
    if (!next || !removeAt(value, next.keys)) break;
  }
  return validate(schema, value, origin);
}
