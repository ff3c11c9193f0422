// Edits YAML by splicing its text, since printing a parsed document respells numbers and realigns comments.
// The parser is slow to load, and most runs edit no manifest.
import type { Document, Pair, ParsedNode, YAMLMap, YAMLSeq } from "yaml";
import defer * as yaml from "yaml";
import { Exit, KitbagError } from "../base/errors.ts";
import { isObject, type Json, sameJson } from "../base/json.ts";
import { BOM, lineEndingOf, withoutBom } from "../base/text.ts";

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type Member = ParsedNode | Pair<ParsedNode, ParsedNode | null>;

function isFilled(node: ParsedNode | null): node is Collection {
  return yaml.isCollection(node) && node.items.length > 0;
}

function startOf(member: Member): number {
  return (yaml.isPair(member) ? member.key : member).range[0];
}

/** Where its own text ends, before any comment that follows. */
function endOf(member: Member): number {
  if (yaml.isPair(member)) return endOf(member.value ?? member.key);
  const last = isFilled(member) && !member.flow ? member.items.at(-1) : undefined;
  return last ? endOf(last) : member.range[1];
}

function fitsOneLine(value: Json): boolean {
  if (Array.isArray(value)) return value.every((item) => typeof item !== "object");
  return !isObject(value) || Object.keys(value).length === 0;
}

function inline(value: Json, inFlow: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(", ")}]`;
  if (isObject(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${inline(key, true)}: ${inline(item, true)}`);
    return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
  }
  if (typeof value === "string" && (inFlow ? /[\n,[\]{}]/ : /\n/).test(value)) return JSON.stringify(value);
  return yaml.stringify(value, { lineWidth: 0 }).trimEnd();
}

function blockLines(value: Json): string[] {
  const linesOf = (item: Json): string[] => fitsOneLine(item) ? [inline(item, false)] : blockLines(item);
  if (Array.isArray(value)) {
    return value.flatMap((item) => linesOf(item).map((line, index) => (index === 0 ? "- " : "  ") + line));
  }
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) =>
    fitsOneLine(item)
      ? `${inline(key, false)}: ${inline(item, false)}`
      : [`${inline(key, false)}:`, ...blockLines(item).map((line) => `  ${line}`)]
  );
}

/** A manifest's text, which ends in a newline. Each method gives the text after one small edit. */
class Splicer {
  readonly document: Document.Parsed;

  constructor(readonly text: string, readonly eol: string) {
    this.document = yaml.parseDocument(text);
  }

  valueOf(node: ParsedNode | null): Json {
    return node?.toJS(this.document) ?? null;
  }

  #splice(start: number, end: number, fresh = ""): string {
    return this.text.slice(0, start) + fresh + this.text.slice(end);
  }

  #lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  #nextLine(end: number): number {
    return this.text.indexOf("\n", end - 1) + 1;
  }

  #column(node: ParsedNode): number {
    return node.range[0] - this.#lineStart(node.range[0]);
  }

  withLines(at: number, lines: readonly string[], column: number): string {
    return this.#splice(at, at, lines.map((line) => " ".repeat(column) + line + this.eol).join(""));
  }

  /** `addition` is a list or map of one member. */
  #insert(parent: Collection, index: number, addition: Json): string {
    const previous = parent.items[index - 1];
    if (!parent.flow) {
      const at = previous ? this.#nextLine(endOf(previous)) : this.#lineStart(parent.range[0]);
      return this.withLines(at, blockLines(addition), this.#column(parent));
    }
    const member = inline(addition, true).slice(1, -1).trim();
    const at = previous ? endOf(previous) : startOf(parent.items[0] ?? parent);
    return this.#splice(at, at, previous ? `, ${member}` : `${member}, `);
  }

  #remove(parent: Collection, index: number): string {
    const [previous, member = parent, next] = [parent.items[index - 1], parent.items[index], parent.items[index + 1]];
    const [start, end] = [startOf(member), endOf(member)];
    const lead = yaml.isSeq(parent) && !parent.flow ? this.text.lastIndexOf("-", start - 1) : start;
    const opensLine = this.text.slice(this.#lineStart(lead), lead).trim() === "";
    const closesLine = !parent.flow || /^\s*,?\s*(?:#.*)?\s*$/.test(this.text.slice(end, this.#nextLine(end)));
    if (opensLine && closesLine) return this.#splice(this.#lineStart(lead), this.#nextLine(end));
    if (next) return this.#splice(start, startOf(next));
    const comma = parent.flow && /^\s*,/.exec(this.text.slice(end))?.[0] || "";
    return previous ? this.#splice(endOf(previous), end) : this.#splice(lead, end + comma.length);
  }

  /** Puts `value` in place of a scalar, an alias, an empty value or a flow collection. */
  #replace(parent: Collection, member: Member, value: Json): string {
    const node = yaml.isPair(member) ? member.value : member;
    const isEmpty = !node || node.range[0] === node.range[1];
    const afterSign = yaml.isPair(member) ? this.text.indexOf(":", member.key.range[1]) + 1 : startOf(member);
    const start = isEmpty ? afterSign : node.range[0];
    // A block scalar's range takes in its last newline.
    const end = isEmpty ? start : this.text.slice(0, node.range[1]).trimEnd().length;
    if (parent.flow || fitsOneLine(value)) {
      return this.#splice(start, end, (isEmpty ? " " : "") + inline(value, parent.flow ?? false));
    }
    const lines = blockLines(value);
    const grown = (added: readonly string[]): string =>
      this.withLines(this.#nextLine(end), added, this.#column(parent) + 2).slice(end);
    return yaml.isPair(member)
      ? this.text.slice(0, start).trimEnd() + grown(lines)
      : `${this.text.slice(0, start).trimEnd()} ${lines[0]}${grown(lines.slice(1))}`;
  }

  #change(parent: Collection, index: number, value: Json | undefined): string {
    const member = parent.items[index];
    if (value === undefined || !member) return this.#remove(parent, index);
    const node = yaml.isPair(member) ? member.value : member;
    if (!isFilled(node)) return this.#replace(parent, member, value);
    if (yaml.isMap(node) ? isObject(value) : Array.isArray(value)) return this.toward(node, value);
    return node.flow ? this.#replace(parent, member, value) : this.#remove(node, node.items.length - 1);
  }

  /** One step from a collection toward a differing value of its own kind. */
  toward(node: Collection, value: Json): string {
    if (yaml.isMap(node)) {
      const wanted = isObject(value) ? value : {};
      const keys = node.items.map(({ key }) => String(this.valueOf(key)));
      const added = Object.keys(wanted).find((key) => !keys.includes(key));
      if (added !== undefined) return this.#insert(node, keys.length, { [added]: wanted[added] ?? null });
      const index = node.items.findIndex((pair, at) => !sameJson(this.valueOf(pair.value), wanted[keys[at] ?? ""]));
      return this.#change(node, index, wanted[keys[index] ?? ""]);
    }
    const wanted = Array.isArray(value) ? value : [];
    const differing = node.items.findIndex((item, at) => !sameJson(this.valueOf(item), wanted[at]));
    const index = differing < 0 ? node.items.length : differing;
    const present = node.items.slice(index).map((item) => this.valueOf(item));
    // An item that stays is never written over, so that its comments stay with it.
    const stays = wanted.slice(index).some((item) => sameJson(item, present[0]));
    const comesLater = present.some((item) => sameJson(item, wanted[index]));
    const inserts = stays === comesLater ? node.items.length < wanted.length : stays;
    if (inserts) return this.#insert(node, index, wanted.slice(index, index + 1));
    return this.#change(node, index, comesLater || node.items.length > wanted.length ? undefined : wanted[index]);
  }
}

/** Far more steps than any manifest has values. */
const MAX_STEPS = 5000;

/** Sets one top-level key of a manifest, or removes it. Only the values that differ are touched. */
export function withKey(source: string, key: string, value: unknown): string {
  const eol = lineEndingOf(source);
  const original = withoutBom(source);
  const lacksNewline = original !== "" && !original.endsWith("\n");
  let text = lacksNewline ? original + eol : original;
  let wanted: Json | undefined;
  for (let step = 0; step < MAX_STEPS; step++) {
    const splicer = new Splicer(text, eol);
    const { contents, errors } = splicer.document;
    if (errors.length > 0) break;
    const present = splicer.valueOf(contents) ?? {};
    wanted ??= JSON.parse(JSON.stringify({ ...isObject(present) && present, [key]: value })) as Json;
    if (sameJson(present, wanted)) {
      return (source.startsWith(BOM) ? BOM : "") + (lacksNewline ? text.replace(/\r?\n$/, "") : text);
    }
    if (isFilled(contents)) text = splicer.toward(contents, wanted);
    else if (yaml.isMap(contents)) text = text.slice(0, contents.range[0]) + text.slice(contents.range[1]).trimStart();
    else text = splicer.withLines(text.length, blockLines(wanted), 0);
  }
  const remedy = "Make the change by hand, or write that key without anchors and tags.";
  throw new KitbagError(Exit.badTarget, `"${key}" is written in a way that cannot be edited safely`, { remedy });
}
