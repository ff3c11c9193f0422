import { type Json, sameJson } from "../../base/json.ts";
import { lineEndingOf } from "../../base/text.ts";
import {
  type EntryAddress,
  type EntryEditor,
  forgetEntry,
  type FoundEntry,
  type LayoutNotes,
  noteKey,
  splice,
} from "../editor.ts";
import { expectKind, locate, type Place, walk } from "./locate.ts";
import type { JsonFormat } from "./scan.ts";
import { appendChild, hasComment, removeChild, replaceValue, spell, styleOf, tailOf } from "./splice.ts";
import { type Container, parseTree, valueOf } from "./tree.ts";

/** Blank text is the empty object. */
export function parseJsonText(text: string, format: JsonFormat): Json {
  const root = parseTree(text, format);
  return root ? valueOf(text, root) : {};
}

function listAt(text: string, key: readonly string[]): { root: Container; list: Container } {
  const root = parseTree(text, "jsonc");
  const node = root?.kind === "object" ? locate(text, root, { key })?.child.node : undefined;
  if (root?.kind !== "object" || node?.kind !== "list") throw new Error(`${key.join(".")} is no list`);
  return { root, list: node };
}

/** Removes strings from a list that keeps an item. It gives the same as removing each, and parses the text once. */
export function removeStrings(
  text: string,
  key: readonly string[],
  items: readonly string[],
  layout: LayoutNotes,
): string {
  const { root, list } = listAt(text, key);
  for (const equals of items) delete layout[noteKey("added", { key, item: { equals } })];
  // From the end, so that the offsets of the rest hold.
  return items.flatMap((equals) => locate(text, root, { key, item: { equals } })?.child ?? [])
    .sort((a, b) => b.start - a.start).reduce((rest, child) => removeChild(rest, list, child), text);
}

/** Adds strings to a list that has an item already. It gives the same as writing each, and parses the text once. */
export function appendStrings(
  text: string,
  key: readonly string[],
  items: readonly string[],
  layout: LayoutNotes,
): string {
  const { root, list } = listAt(text, key);
  for (const equals of items) layout[noteKey("added", { key, item: { equals } })] = null;
  return appendChild(
    text,
    list,
    styleOf(text, root),
    ({ space, eol }, indent) =>
      items.map((item) => JSON.stringify(item)).join(`,${indent === undefined ? space : eol + indent}`),
  );
}

class JsonEditor implements EntryEditor {
  constructor(private readonly format: JsonFormat) {}

  read(text: string, address: EntryAddress): FoundEntry | undefined {
    const node = this.find(text, address)?.child.node;
    return node && { value: valueOf(text, node), raw: text.slice(node.start, node.end) };
  }

  comments(raw: string): string[] {
    return raw.match(/"(?:[^"\\]|\\.)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g)?.filter((token) => token.startsWith("/")) ?? [];
  }

  write(text: string, address: EntryAddress, value: Json, layout: LayoutNotes): string {
    const root = this.rootOf(text);
    if (!root) return this.write(addRoot(text, layout), address, value, layout);
    const place = locate(text, root, address);
    if (place) {
      if (sameJson(valueOf(text, place.child.node), value)) return text;
      return this.checked(replaceValue(text, place.child, styleOf(text, root), spell(value)));
    }
    // A value that its own slot does not match would otherwise be appended on every run.
    if (address.item && locate(text, root, { key: address.key, item: { equals: value } })) return text;
    return this.checked(insert(text, root, address, value, layout));
  }

  restore(text: string, address: EntryAddress, raw: string, layout: LayoutNotes): string {
    if (!this.find(text, address)) text = this.write(text, address, parseJsonText(raw, this.format), layout);
    const place = this.find(text, address);
    const restored = place ? this.checked(splice(text, place.child.node, raw)) : text;
    forgetEntry(layout, address);
    return restored;
  }

  remove(text: string, address: EntryAddress, layout: LayoutNotes): string {
    const place = this.find(text, address);
    if (place) {
      const { parent, child } = place.group && isOwnGroup(text, place, address, layout) ? place.group : place;
      text = removeChild(text, parent, child);
    }
    for (let depth = address.key.length - (address.item ? 0 : 1); depth >= 0; depth--) {
      text = this.tidy(text, address.key.slice(0, depth), layout);
    }
    forgetEntry(layout, address);
    return text;
  }

  /** If the container at `path` is empty: removes it when we made it, else gives it its old spelling. */
  private tidy(text: string, path: readonly string[], layout: LayoutNotes): string {
    const root = this.rootOf(text);
    if (!root) return text;
    const place = walk(text, root, path)[path.length - 1];
    const node = path.length ? place?.child.node : root;
    if (!node || node.kind === "scalar" || node.children.length) return text;

    const made = layout[noteKey("made", path)], padding = layout[noteKey("padding", path)];
    delete layout[noteKey("made", path)];
    delete layout[noteKey("padding", path)];
    if (made !== undefined && !hasComment(text, place?.child ?? root)) {
      return place ? removeChild(text, place.parent, place.child) : removeRoot(text, root, made ?? "");
    }
    const tail = tailOf(text, node);
    if (typeof padding !== "string" || (tail.afterLineComment && !/^[\r\n]/.test(padding))) return text;
    return splice(text, tail, padding);
  }

  private rootOf(text: string): Container | undefined {
    const root = parseTree(text, this.format);
    return root && expectKind(text, root, "object", []);
  }

  private find(text: string, address: EntryAddress): Place | undefined {
    const root = this.rootOf(text);
    return root && locate(text, root, address);
  }

  /** Never hands back text that does not parse. The next call finds the parse cached. */
  private checked(text: string): string {
    this.rootOf(text);
    return text;
  }
}

function insert(text: string, root: Container, address: EntryAddress, value: Json, layout: LayoutNotes): string {
  const { key, item } = address;
  const places = walk(text, root, key);
  const existing = key.slice(0, places.length);
  const [name, ...below] = key.slice(places.length);
  const parent = expectKind(text, places.at(-1)?.child.node ?? root, name === undefined ? "list" : "object", existing);

  layout[noteKey("added", address)] = null;
  for (let depth = existing.length + 1; depth <= key.length - (item ? 0 : 1); depth++) {
    layout[noteKey("made", key.slice(0, depth))] = null;
  }
  if (!parent.children.length) {
    const { start, end } = tailOf(text, parent);
    layout[noteKey("padding", existing)] ??= text.slice(start, end);
  }

  const group = item && "matches" in item ? item.group : undefined;
  const entry = group ? { ...group.with, [group.field]: [value] } : value;
  if (name === undefined) return appendChild(text, parent, styleOf(text, root), spell(entry));
  const spellValue = spell(below.reduceRight<Json>((inner, name) => ({ [name]: inner }), item ? [entry] : entry));
  return appendChild(
    text,
    parent,
    styleOf(text, root),
    (style, indent) => `${JSON.stringify(name)}:${style.space}${spellValue(style, indent)}`,
  );
}

/** Whether we made the item's group, and it still holds nothing but what we put there. */
function isOwnGroup(text: string, { child, group }: Place, address: EntryAddress, layout: LayoutNotes): boolean {
  const shape = address.item && "matches" in address.item ? address.item.group : undefined;
  if (!group || !shape || !(noteKey("added", address) in layout) || hasComment(text, group.child)) return false;
  return sameJson(valueOf(text, group.child.node), { ...shape.with, [shape.field]: [valueOf(text, child.node)] });
}

function addRoot(text: string, layout: LayoutNotes): string {
  const lineBreak = /^\uFEFF?$|\n$/.test(text) ? "" : lineEndingOf(text);
  layout[noteKey("made", [])] = lineBreak;
  return `${text}${lineBreak}{}${lineEndingOf(text)}`;
}

function removeRoot(text: string, root: Container, addedLineBreak: string): string {
  const before = text.slice(0, root.start);
  const after = text.slice(root.end).replace(/^\r?\n/, "");
  if (after || !before.endsWith(addedLineBreak)) return before + after;
  return before.slice(0, before.length - addedLineBreak.length);
}

export const jsonEditor: EntryEditor = new JsonEditor("json");
export const jsoncEditor: EntryEditor = new JsonEditor("jsonc");
