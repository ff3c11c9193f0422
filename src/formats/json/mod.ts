import { isObject, type Json, type JsonObject, sameJson } from "../../base/json.ts";
import { type EntryEditor, eolOf, forgetEntry, type Found, type Memo, memoKey, type Slot, splice } from "../editor.ts";
import { expectKind, locate, type Place, walk } from "./locate.ts";
import { appendChild, hasComment, removeChild, replaceValue, spell, styleOf, tailOf } from "./splice.ts";
import { type Container, type JsonFormat, parseTree, valueOf } from "./tree.ts";

/** Blank text is the empty object. */
export function parseJsonText(text: string, format: JsonFormat): Json {
  const root = parseTree(text, format);
  return root ? valueOf(root) : {};
}

const LARGE_FILE = 256 * 1024;
let lastLarge: { text: string; data: unknown } | undefined;

/**
 * Claude's `.claude.json` grows to megabytes, where a tree with positions takes seconds, and most runs only compare
 * values. Gives the object that holds `key`, or nothing where the tree is needed after all.
 */
function holderInLargeFile(text: string, key: readonly string[]): JsonObject | undefined {
  if (text.length < LARGE_FILE) return undefined;
  try {
    if (lastLarge?.text !== text) lastLarge = { text, data: JSON.parse(text) };
  } catch {
    // The tree's parser names the line.
    return undefined;
  }
  const holder = key.slice(0, -1).reduce(
    (at, name) => isObject(at) && Object.hasOwn(at, name) ? at[name] : undefined,
    lastLarge.data,
  );
  return isObject(holder) ? holder : undefined;
}

class JsonEditor implements EntryEditor {
  constructor(private readonly format: JsonFormat) {}

  read(text: string, slot: Slot): Found | undefined {
    const holder = this.format === "json" && !slot.item ? holderInLargeFile(text, slot.key) : undefined;
    if (holder) {
      const name = slot.key.at(-1) ?? "";
      const spelling = (): string => this.readFromTree(text, slot)?.raw ?? "";
      return Object.hasOwn(holder, name)
        ? {
          value: holder[name] ?? null,
          get raw() {
            return spelling();
          },
        }
        : undefined;
    }
    return this.readFromTree(text, slot);
  }

  private readFromTree(text: string, slot: Slot): Found | undefined {
    const node = this.find(text, slot)?.child.node;
    return node && { value: valueOf(node), raw: text.slice(node.start, node.end) };
  }

  comments(raw: string): string[] {
    return raw.match(/"(?:[^"\\]|\\.)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g)?.filter((token) => token.startsWith("/")) ?? [];
  }

  write(text: string, slot: Slot, value: Json, memo: Memo): string {
    const root = this.rootOf(text);
    if (!root) return this.write(addRoot(text, memo), slot, value, memo);
    const place = locate(text, root, slot);
    if (place) {
      if (sameJson(valueOf(place.child.node), value)) return text;
      return this.checked(replaceValue(text, place.child, styleOf(text, root), spell(value)));
    }
    // A value that its own slot does not match would otherwise be appended on every run.
    if (slot.item && locate(text, root, { key: slot.key, item: { equals: value } })) return text;
    return this.checked(insert(text, root, slot, value, memo));
  }

  restore(text: string, slot: Slot, raw: string, memo: Memo): string {
    if (!this.find(text, slot)) text = this.write(text, slot, parseJsonText(raw, this.format), memo);
    const place = this.find(text, slot);
    const restored = place ? this.checked(splice(text, place.child.node, raw)) : text;
    forgetEntry(memo, slot);
    return restored;
  }

  remove(text: string, slot: Slot, memo: Memo): string {
    const place = this.find(text, slot);
    if (place) {
      const { parent, child } = place.group && isOwnGroup(text, place, slot, memo) ? place.group : place;
      text = removeChild(text, parent, child);
    }
    for (let depth = slot.key.length - (slot.item ? 0 : 1); depth >= 0; depth--) {
      text = this.tidy(text, slot.key.slice(0, depth), memo);
    }
    forgetEntry(memo, slot);
    return text;
  }

  /** If the container at `path` is empty: removes it when we made it, else gives it its old spelling. */
  private tidy(text: string, path: readonly string[], memo: Memo): string {
    const root = this.rootOf(text);
    if (!root) return text;
    const place = walk(text, root, path)[path.length - 1];
    const node = path.length ? place?.child.node : root;
    if (!node || node.kind === "scalar" || node.children.length) return text;

    const made = memo[memoKey("made", path)], padding = memo[memoKey("padding", path)];
    delete memo[memoKey("made", path)];
    delete memo[memoKey("padding", path)];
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

  private find(text: string, slot: Slot): Place | undefined {
    const root = this.rootOf(text);
    return root && locate(text, root, slot);
  }

  /** Never hands back text that does not parse. The next call finds the parse cached. */
  private checked(text: string): string {
    this.rootOf(text);
    return text;
  }
}

function insert(text: string, root: Container, slot: Slot, value: Json, memo: Memo): string {
  const { key, item } = slot;
  const places = walk(text, root, key);
  const existing = key.slice(0, places.length);
  const [name, ...below] = key.slice(places.length);
  const parent = expectKind(text, places.at(-1)?.child.node ?? root, name === undefined ? "list" : "object", existing);

  memo[memoKey("added", slot)] = null;
  for (let depth = existing.length + 1; depth <= key.length - (item ? 0 : 1); depth++) {
    memo[memoKey("made", key.slice(0, depth))] = null;
  }
  if (!parent.children.length) {
    const { start, end } = tailOf(text, parent);
    memo[memoKey("padding", existing)] ??= text.slice(start, end);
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
function isOwnGroup(text: string, { child, group }: Place, slot: Slot, memo: Memo): boolean {
  const shape = slot.item && "matches" in slot.item ? slot.item.group : undefined;
  if (!group || !shape || !(memoKey("added", slot) in memo) || hasComment(text, group.child)) return false;
  return sameJson(valueOf(group.child.node), { ...shape.with, [shape.field]: [valueOf(child.node)] });
}

function addRoot(text: string, memo: Memo): string {
  const lineBreak = /^\uFEFF?$|\n$/.test(text) ? "" : eolOf(text);
  memo[memoKey("made", [])] = lineBreak;
  return `${text}${lineBreak}{}${eolOf(text)}`;
}

function removeRoot(text: string, root: Container, addedLineBreak: string): string {
  const before = text.slice(0, root.start);
  const after = text.slice(root.end).replace(/^\r?\n/, "");
  if (after || !before.endsWith(addedLineBreak)) return before + after;
  return before.slice(0, before.length - addedLineBreak.length);
}

export const jsonEditor: EntryEditor = new JsonEditor("json");
export const jsoncEditor: EntryEditor = new JsonEditor("jsonc");
