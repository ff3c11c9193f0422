import { basename } from "node:path";
import type { CommentSyntax } from "../../src/formats/markers.ts";

const BY_NAME: [RegExp, string][] = [
  [/\.(?:md|mdc|markdown|html?|xml|plist|svg)$/, "<!-- -->"],
  [/\.(?:lua|sql|hs|applescript)$/, "--"],
  [/\.(?:[cm]?[jt]sx?|jsonc|json5|kdl|rs|go|c|h|cpp|java|swift|zig|rasi|scss)$/, "//"],
  [/\.css$/, "/* */"],
  [/(?:\.vim|vimrc|exrc)$/, '"'],
  [/(?:\.(?:el|lisp|clj|scm|ini)|^\.emacs|^\.spacemacs)$/, ";"],
  [/^\.?X(?:resources|defaults|modmap)$/, "!"],
  [/\.(?:tex|erl)$/, "%"],
];

/** A file's comment syntax: as given, else by its name, else `#`. Plain JSON has none. */
export function commentSyntaxOf(path: string, given: string | undefined): CommentSyntax | undefined {
  if (given === undefined && path.endsWith(".json")) return undefined;
  const [open = "#", close] = (given ?? BY_NAME.find(([pattern]) => pattern.test(basename(path)))?.[1] ?? "#").split(
    " ",
  );
  return { open, close };
}
