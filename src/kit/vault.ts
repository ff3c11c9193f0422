import { Exit, KitbagError } from "../base/errors.ts";
import { absolutePath } from "../base/paths.ts";
import { toLf, withoutBom } from "../base/text.ts";
import { proseLines } from "../formats/markdown.ts";

/** The vault that a `Brain vault:` line in an instruction file names. */
export function vaultIn(text: string, home: string): string | undefined {
  for (const line of proseLines(toLf(withoutBom(text)))) {
    const value = /^[\s>*_-]*Brain vault[*_]*:[*_]*\s*(.+?)\s*$/i.exec(line)?.[1];
    const path = (/^([`"'])(.+?)\1/.exec(value ?? "")?.[2] ?? value)?.replace(/^\$(?:HOME|\{HOME\})/, "~");
    if (path && /^(?:~\/|\/)/.test(path)) return absolutePath(path, home, "/");
  }
  return undefined;
}

export function vaultPath(typed: string, home: string, base: string): string {
  if (typed === "" || /\p{Cc}/u.test(typed)) {
    const remedy = "For example: --vault ~/notes";
    throw new KitbagError(Exit.usage, "the vault must be a path on one line", { remedy });
  }
  return absolutePath(typed, home, base);
}
