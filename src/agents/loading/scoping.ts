import { FRONTMATTER } from "../../formats/markdown.ts";
import type { RulePlace } from "../agent.ts";

export function withoutFrontmatter(text: string): string {
  return text.replace(FRONTMATTER, "");
}

/** Read by line, since Cursor's and Windsurf's bare globs are not YAML. */
function field(text: string, key: string): string[] {
  const value = new RegExp(`^${key}:(.*(?:\\n[ \\t-].*)*)`, "m").exec(FRONTMATTER.exec(text)?.[1] ?? "")?.[1] ?? "";
  return value.replace(/[ \t]#.*/g, "").split(/\n|,(?![^{]*\})/).map((each) =>
    each.replace(/^[\s["']*(?:- +["']?)?|[\s\]"']*$/g, "")
  ).filter(
    Boolean,
  );
}

/** When a rule file loads, if not always. */
export function conditionOf(scoping: RulePlace["scoping"], text: string): string | undefined {
  if (scoping === undefined) return undefined;
  const forFiles = (globs: string[]): string | undefined => globs.length > 0 ? `for ${globs.join(", ")}` : undefined;
  if (scoping === "paths" || scoping === "applyTo") {
    const globs = field(text, scoping);
    return globs.some((glob) => /^\*\*(?:\/\*)?$/.test(glob)) ? undefined : forFiles(globs);
  }
  const [key, always] = scoping === "cursor" ? ["alwaysApply", "true"] : ["trigger", "always_on"];
  return field(text, key)[0] === always ? undefined : forFiles(field(text, "globs")) ?? "when it is asked for";
}
