import { Exit, KitbagError } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { lineAt } from "../../base/text.ts";
import type { EntryAddress, ListItem } from "../editor.ts";
import { type Child, type Container, type JsonNode, valueOf } from "./tree.ts";

export interface Place {
  parent: Container;
  child: Child;
  /** The group that holds a grouped item. */
  group?: Place;
}

/** The node at `path`, which must be of this kind. */
export function expectKind(text: string, node: JsonNode, kind: Container["kind"], path: readonly string[]): Container {
  if (node.kind === kind) return node;
  const wanted = kind === "list" ? "a list" : "an object";
  throw new KitbagError(Exit.badTarget, `${path.length ? `"${path.join(".")}"` : "the top level"} is not ${wanted}`, {
    line: lineAt(text, node.start),
    remedy: `make it ${wanted}, or remove it`,
  });
}

/** The members along `path`, as far as they exist. */
export function walk(text: string, root: Container, path: readonly string[]): Place[] {
  const places: Place[] = [];
  for (const [depth, name] of path.entries()) {
    const parent = expectKind(text, places.at(-1)?.child.node ?? root, "object", path.slice(0, depth));
    const [child, duplicate] = parent.children.filter((member) => member.name === name);
    if (duplicate) {
      throw new KitbagError(Exit.badTarget, `the key "${name}" appears twice`, {
        line: lineAt(text, duplicate.start),
        remedy: "merge the two into one",
      });
    }
    if (!child) break;
    places.push({ parent, child });
  }
  return places;
}

export function locate(text: string, root: Container, { key, item }: EntryAddress): Place | undefined {
  const member = walk(text, root, key)[key.length - 1];
  if (!member || !item) return member;
  const list = expectKind(text, member.child.node, "list", key);
  if (!("equals" in item) || typeof item.equals !== "string") {
    return candidates(text, list, item).find(matcherOf(text, item));
  }
  const child = stringsIn(text, list).get(item.equals);
  return child && { parent: list, child };
}

const indexes = new WeakMap<Container, Map<string, Child>>();

/** Returns the first item with each string. Lists of permissions are long, and every item is looked up. */
function stringsIn(text: string, list: Container): Map<string, Child> {
  return indexes.getOrInsertComputed(list, () => {
    const strings = list.children.filter(({ node }) => text[node.start] === '"');
    return new Map(strings.reverse().map((child) => [JSON.parse(text.slice(child.node.start, child.node.end)), child]));
  });
}

function candidates(text: string, list: Container, item: ListItem): Place[] {
  const itemsOf = (parent: Container): Place[] => parent.children.map((child) => ({ parent, child }));
  const field = "matches" in item ? item.group?.field : undefined;
  if (field === undefined) return itemsOf(list);
  return itemsOf(list).flatMap((group) => {
    // A group of another shape is not ours, so it is skipped.
    const items = group.child.node.kind === "object" ? walk(text, group.child.node, [field])[0]?.child.node : undefined;
    return items?.kind === "list" ? itemsOf(items).map((place) => ({ ...place, group })) : [];
  });
}

function matcherOf(text: string, item: ListItem): (place: Place) => boolean {
  if ("equals" in item) return ({ child }) => sameJson(valueOf(text, child.node), item.equals);
  const pattern = new RegExp(item.matches);
  // Compact text, so that neither the file's layout nor its choice of escapes decides.
  return ({ child }) => pattern.test(JSON.stringify(valueOf(text, child.node)));
}
