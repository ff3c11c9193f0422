import * as z from "zod";
import { type ExitCode, KitbagError } from "../errors.ts";
import { suggestion } from "./nearest.ts";
import { lineOfKey } from "./yaml.ts";

/** An object whose unknown keys are errors that name the nearest valid one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key "${issue.keys[0]}"\n${suggestion(issue.keys[0] ?? "", Object.keys(shape))}`
        : undefined,
  });
}

/** One of a few words, with the nearest offered for any other. */
export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodEnum<{ [Key in Word]: Key }> {
  return z.enum(words, {
    error: ({ input }) =>
      `${input === undefined ? "missing" : `unknown value "${input}"`}\n${suggestion(String(input), words)}`,
  });
}

/** In a union, the complaint of the branch that the value came closest to. */
function mostTelling(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== "invalid_union") return issue;
  const [inner] = issue.errors.find(([first]) => first && (first.path.length > 0 || first.code !== "invalid_type")) ??
    issue.errors.at(-1) ?? [];
  return inner ? mostTelling({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

export interface Whence {
  path?: string;
  exit: ExitCode;
  /** The YAML or JSON that the value was read from, and the line that it starts on. */
  text?: string;
  firstLine?: number;
  remedy?: string;
  /** For a value that was merged from several files: the one that has this key. */
  holder?(keys: readonly PropertyKey[]): { path: string; text: string };
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, whence: Whence): z.output<Schema> {
  const result = schema.safeParse(value, { jitless: true });
  if (result.success) return result.data;
  const issues = result.error.issues.map(mostTelling);
  // A misspelt key also shows up as a missing one, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (!issue) throw result.error;
  const keys = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const detail = issue.code === "invalid_key" ? issue.issues[0]?.message ?? issue.message : issue.message;
  const [reason = "", remedy] = detail.replace(/^Invalid input: /, "").replace(
    /, received undefined$/,
    ", but it is missing",
  ).split("\n");
  const where = issue.path.map((key) => typeof key === "number" ? `[${key}]` : `.${String(key)}`).join("").replace(
    /^\./,
    "",
  );
  const { path, text } = whence.holder?.(keys) ?? whence;
  throw new KitbagError(whence.exit, where ? `${where}: ${reason}` : reason, {
    path,
    line: text === undefined ? undefined : safeLine(text, keys) + (whence.firstLine ?? 1) - 1,
    remedy: whence.remedy ?? remedy ?? "Mend that value.",
  });
}

function safeLine(text: string, keys: readonly PropertyKey[]): number {
  try {
    return lineOfKey(text, keys);
  } catch {
    // Repaired frontmatter, and JSON indented with tabs, are not YAML.
    return 1;
  }
}
