import { Exit, KitbagError } from "../base/errors.ts";
import { audienceOf, isTrue, listOf, readDocument, textOf } from "./document.ts";
import { installAsOf, type MarkdownItem, type Plugin, safeName } from "./item.ts";
import { traitsOf } from "./kinds.ts";
import type { SourceTree } from "./tree.ts";

const EVERY_FILE = ["**", "**/*", "*", "**/*.*"];

/** Reads an item that is one file. */
export function readMarkdownItem(
  tree: SourceTree,
  plugin: Plugin,
  kind: MarkdownItem["kind"],
  path: string,
  placeName: string,
  text = tree.text(path) ?? "",
): MarkdownItem {
  const document = readDocument(tree, path, text);
  const { data } = document;
  const declared = traitsOf(kind).namesItself ? textOf(data.name) || placeName.replaceAll("/", "-") : undefined;
  const name = declared === undefined ? placeName : safeName(declared, path);
  const aliases = [...new Set([name, placeName, declared ?? name])];
  const installAs = kind === "subagent" ? installAsOf(document, path, true) : undefined;
  const common = {
    name,
    aliases,
    origin: path,
    plugin,
    document,
    text,
    ...installAs !== undefined && { installAs },
    ...audienceOf(document, path),
  };
  if (kind === "rule") {
    const scope = isTrue(data.alwaysApply) ? [] : listOf(data.paths ?? data.globs ?? data.applyTo);
    return {
      kind,
      ...common,
      ...scope.length > 0 && !scope.some((glob) => EVERY_FILE.includes(glob)) && { paths: scope },
      ...data.alwaysApply === false && scope.length === 0 && textOf(data.description) !== "" && { isOnRequest: true },
    };
  }
  if (kind !== "memory") return { kind, ...common };
  const description = textOf(data.description).replace(/\s+/g, " ");
  if (description !== "") return { kind, ...common, description };
  const remedy = "Give its frontmatter a one-line description.";
  throw new KitbagError(Exit.refused, "a memory needs a description", { path, line: 1, remedy });
}
