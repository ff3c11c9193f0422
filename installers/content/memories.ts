import { itemOrigin, ownersOf, renameOrSkip, wantedOf } from "./wanted.ts";
import { byText } from "../../src/base/paths.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { inertText } from "../../src/formats/markdown.ts";
import type { Memory } from "../../src/sources/item.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";
import type { RuleText } from "./rules/files.ts";

/** Where the model finds a memory's body. The path stays the same from one revision to the next. */
function pointer({ name }: Memory, { home, root }: InstallContext): string {
  return `${root === undefined ? `${home}/` : ""}.agents/memories/${name}.md`;
}

/** One sorted line for each memory. Memories of one source that the same agents get form one list. */
export function memoryTexts(installs: readonly AgentInstall[], context: InstallContext): RuleText[] {
  const sorted = wantedOf(installs, "memory").sort((a, b) => byText(a.item.name, b.item.name));
  const lists = Map.groupBy(
    sorted,
    ({ source, installs }) => [source.id, ...installs.map(({ owner }) => owner)].join("\n"),
  );
  return [...lists.values()].flatMap((list) => {
    const [first] = list;
    if (!first) return [];
    const lines = list.map(({ item }) => {
      const former = item.aliases[0] === item.name ? "" : ` (linked to as [[${item.aliases[0]}]])`;
      return `- ${item.name}${former}: ${item.description} (${pointer(item, context)})`;
    });
    const { source, installs, item: { paths } } = first;
    const text = inertText(["Memories. When one bears on the work, read its file:", "", ...lines].join("\n"));
    return { text, paths, name: "memories", file: source.name, block: source.block, installs, owners: ownersOf(list) };
  });
}

/** A body is linked from the store, and copied where a link would not travel or was not wanted. */
export function memoryArtifacts(installs: readonly AgentInstall[], context: InstallContext): Artifact[] {
  return wantedOf(installs, "memory").flatMap((wanted): Artifact | Artifact[] => {
    const { item, source } = wanted;
    const path = context.root === undefined ? pointer(item, context) : `${context.root}/${pointer(item, context)}`;
    const remedy = renameOrSkip(item);
    const common = {
      path,
      label: `memory ${item.name}`,
      subject: { kind: "memory", name: item.name },
      origin: itemOrigin(wanted),
      owners: ownersOf([wanted]),
      remedy,
    };
    // A teammate has no receipt for a committed copy, so it has to show by itself that it is ours.
    if (context.root !== undefined) return { kind: "file", content: item.text, sealed: true, ...common };
    if (source.copiesMemories) return { kind: "file", content: item.text, ...common };
    if (source.isLive) return { kind: "link", target: item.origin, ...common };
    // An edit through the link must land in a file that the plan watches, never in a revision.
    const body = `${context.kitbagHome}/store/memories/${item.name}.md`;
    return [
      { kind: "file", content: item.text, ...common, path: body, label: `body of ${item.name}` },
      { kind: "link", target: body, ...common },
    ];
  });
}
