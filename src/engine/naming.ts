// How `--only`, `keep` and the like name a thing: as `status` prints it, or by the path of a live file.
import type { Context } from "../base/context.ts";
import { commaList } from "../base/lists.ts";
import { basename } from "../base/path.ts";
import { absolutePath, isWithin } from "../base/paths.ts";
import { itemOf, type Part, type Subject } from "../core/artifact.ts";
import type { Claim } from "../core/plan/claims.ts";
import { DEFAULT_PROFILE } from "../kit/names.ts";

export interface Nameable extends Subject {
  /** For one item of a list, that item. */
  detail?: string;
  path: string;
  /** The install that has it, such as `claude:default`. */
  slot?: string;
}

export function detailOf(part: Part | undefined): string | undefined {
  const item = itemOf(part);
  return item === undefined || typeof item === "string" ? item : JSON.stringify(item);
}

export function nameableOf({ artifact, receipt, path, part }: Claim, file?: string): Nameable {
  const subject = (artifact ?? receipt)?.subject ?? { kind: "file", name: path };
  const { owners = [] } = artifact ?? receipt ?? {};
  const slot = owners.find((owner) => !owner.includes(" ")) ?? owners[0];
  return { ...subject, slot, detail: detailOf(part), path: [artifact?.path ?? path, file ?? []].flat().join("/") };
}

/** Returns a name with a path in it made absolute, so that it means the same from any folder. */
export function settledName(typed: string, { home, cwd }: Pick<Context, "home" | "cwd">): string {
  return /^(?:~|\.\.?)?\//.test(typed) ? absolutePath(typed, home, cwd) : typed;
}

/** Returns the name that tells one agent's thing from another's, such as `codex:model`. */
export function qualifiedName({ slot = "", name }: Nameable): string {
  return `${slot.replace(`:${DEFAULT_PROFILE}`, "")}:${name}`;
}

/** A name also stands for the keys and files below it, as `permissions` does for `permissions.allow`. */
export function isNamed(thing: Nameable, settled: string): boolean {
  const { kind, name, detail, path } = thing;
  if (settled.startsWith("/")) return isWithin(settled, path);
  const full = detail === undefined ? name : `${name} ${detail}`;
  return [name, full, detail, `${kind} ${name}`, `${kind} ${full}`, basename(path), qualifiedName(thing)].includes(
    settled,
  ) ||
    name.startsWith(`${settled}.`) || name.startsWith(`${settled}/`) ||
    path.endsWith(`/${name}${settled.slice(name.length)}`) &&
      settled.startsWith(`${name}/`);
}

/** Returns the names that a flag was given. A path or a permission may hold a comma, and any other value is a list. */
export function namesOf(values: readonly string[] | undefined, context: Context): string[] | undefined {
  return values?.flatMap((value) => /[(/]/.test(value) ? value : commaList([value]) ?? []).map((name) =>
    settledName(name, context)
  );
}
