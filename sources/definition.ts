import { listOf, readDocument, textOf } from "./document.ts";
import { type Definition, type Plugin, safeName } from "./item.ts";
import type { SourceTree } from "./tree.ts";

/** A subagent is named by its frontmatter, and a command by its path. */
export function readDefinition(
  tree: SourceTree,
  plugin: Plugin,
  kind: Definition["kind"],
  path: string,
  placeName: string,
): Definition {
  const document = readDocument(tree, path);
  const { name: declared, agents } = document.data;
  const name = kind === "subagent" ? safeName(textOf(declared) || placeName.replaceAll("/", "-"), path) : placeName;
  return {
    kind,
    name,
    aliases: [...new Set([name, placeName])],
    origin: path,
    plugin,
    document,
    ...agents !== undefined && { agents: listOf(agents) },
  };
}
