// The line by which a project's root file leads a model to rules that lie elsewhere.
import { staysBelow } from "../../base/paths.ts";

/** Where a project keeps such rules, unless they are a package's. */
export const POINTED_RULES = ".agents/kitbag-rules";

export function pointerLine(when: string, path: string): string {
  return `Before you work ${when}, read \`${path}\`, unless you have its rules already.`;
}

/** The files that a text's lines lead to, relative to the root. */
export function pointedAt(text: string): string[] {
  return [...text.matchAll(/^Before you work .*, read `([^`]+)`, unless/gm)].map(([, path = ""]) => path).filter(
    staysBelow,
  );
}
