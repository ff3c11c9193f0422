import { isTrue, listOf, readDocument } from "./document.ts";
import type { Plugin, Rule } from "./item.ts";
import type { SourceTree } from "./tree.ts";

const EVERY_FILE = ["**", "**/*", "*", "**/*.*"];

export function readRule(tree: SourceTree, plugin: Plugin, path: string, name: string): Rule {
  const document = readDocument(tree, path);
  const { paths, globs, applyTo, alwaysApply, agents } = document.data;
  const scope = isTrue(alwaysApply) ? [] : listOf(paths ?? globs ?? applyTo);
  const isScoped = scope.length > 0 && !scope.some((glob) => EVERY_FILE.includes(glob));
  return {
    kind: "rule",
    name,
    aliases: [name],
    origin: path,
    plugin,
    document,
    ...isScoped && { paths: scope },
    ...agents !== undefined && { agents: listOf(agents) },
  };
}
