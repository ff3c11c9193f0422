// Edits YAML by splicing its text, since printing a parsed document respells numbers and realigns comments.
import { Exit, KitbagError } from "../base/errors.ts";
import { isObject, type Json, sameJson, valueAt } from "../base/json.ts";
import { BOM, lineEndingOf, withoutBom } from "../base/text.ts";
import { yamlScalar } from "./yaml.ts";
import { parseYamlTree, SPELLED, type YamlMember, type YamlNode } from "./yaml_tree.ts";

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
  if (typeof value === "string" && value.startsWith(SPELLED)) return value.slice(SPELLED.length);
  if (typeof value === "string" && (inFlow ? /[\n,[\]{}]/ : /\n/).test(value)) return JSON.stringify(value);
  return yamlScalar(value);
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
  constructor(readonly text: string, readonly eol: string) {}

  #splice(start: number, end: number, fresh = ""): string {
    return this.text.slice(0, start) + fresh + this.text.slice(end);
  }

  #lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  #nextLine(end: number): number {
    return this.text.indexOf("\n", end - 1) + 1;
  }

  #column({ start }: YamlNode): number {
    return start - this.#lineStart(start);
  }

  withLines(at: number, lines: readonly string[], column: number): string {
    return this.#splice(at, at, lines.map((line) => " ".repeat(column) + line + this.eol).join(""));
  }

  /** `addition` is a list or map of one member. */
  #insert(parent: YamlNode, index: number, addition: Json): string {
    const previous = parent.members[index - 1];
    if (!parent.isFlow) {
      const at = previous ? this.#nextLine(previous.end) : this.#lineStart(parent.start);
      return this.withLines(at, blockLines(addition), this.#column(parent));
    }
    const member = inline(addition, true).slice(1, -1).trim();
    const lead = this.text.slice(this.#lineStart(previous?.start ?? 0), previous?.start);
    const rest = previous && /^ *(,?) *(?:#.*)?\r?\n/.exec(this.text.slice(previous.end));
    // In a list with one item on each line, the new one gets a line too, so that no comment changes its item.
    if (previous && rest && lead.trim() === "") {
      const grown = this.withLines(this.#nextLine(previous.end), [member + rest[1]], lead.length);
      return rest[1] ? grown : `${grown.slice(0, previous.end)},${grown.slice(previous.end)}`;
    }
    const at = previous ? previous.end : (parent.members[0] ?? parent).start;
    return this.#splice(at, at, previous ? `, ${member}` : `${member}, `);
  }

  #remove(parent: YamlNode, index: number): string {
    const { kind, isFlow, members } = parent;
    const previous = members[index - 1];
    const next = members[index + 1];
    const { start, end } = members[index] ?? parent;
    const lead = kind === "list" && !isFlow ? this.text.lastIndexOf("-", start - 1) : start;
    const opensLine = this.text.slice(this.#lineStart(lead), lead).trim() === "";
    const closesLine = !isFlow || /^\s*,?\s*(?:#.*)?\s*$/.test(this.text.slice(end, this.#nextLine(end)));
    if (opensLine && closesLine) return this.#splice(this.#lineStart(lead), this.#nextLine(end));
    const gap = this.text.slice(end, next?.start);
    // The comments above an item's second key stay above it.
    if (next && !isFlow && /\n *#/.test(gap)) return this.#splice(start, end + gap.search(/(?<=\n *)#/));
    if (next) return this.#splice(start, next.start);
    const comma = isFlow && /^\s*,/.exec(this.text.slice(end))?.[0] || "";
    const followsComment = previous && this.text.slice(previous.end, start).includes("#");
    return previous && !followsComment ? this.#splice(previous.end, end) : this.#splice(lead, end + comma.length);
  }

  /** Puts `value` in place of a scalar, an alias, an empty value or a flow collection. */
  #replace(parent: YamlNode, { key, node: { start, end } }: YamlMember, value: Json): string {
    if (parent.isFlow || fitsOneLine(value)) {
      return this.#splice(start, end, (start === end ? " " : "") + inline(value, parent.isFlow ?? false));
    }
    const lines = blockLines(value);
    const grown = (added: readonly string[]): string =>
      this.withLines(this.#nextLine(end), added, this.#column(parent) + 2).slice(end);
    const head = this.text.slice(0, start).trimEnd();
    return key !== undefined ? head + grown(lines) : `${head} ${lines[0]}${grown(lines.slice(1))}`;
  }

  #change(parent: YamlNode, index: number, value: Json | undefined): string {
    const member = parent.members[index];
    if (value === undefined || !member) return this.#remove(parent, index);
    const { node } = member;
    const holdsComments = node.kind === "list" && this.text.slice(node.start, node.end).includes("#");
    if (node.members.length === 0 && holdsComments && Array.isArray(value)) {
      const line = inline(value[0] ?? null, true) + ",";
      return this.withLines(this.#lineStart(node.end - 1), [line], this.#column(parent) + 2);
    }
    if (node.members.length === 0) return this.#replace(parent, member, value);
    if (node.kind === "map" ? isObject(value) : Array.isArray(value)) return this.toward(node, value);
    return node.isFlow ? this.#replace(parent, member, value) : this.#remove(node, node.members.length - 1);
  }

  /** One step from a collection toward a differing value of its own kind. */
  toward(node: YamlNode, value: Json): string {
    const values = node.members.map((member) => member.node.value);
    if (node.kind === "map") {
      const wanted = isObject(value) ? value : {};
      const keys = node.members.map(({ key }) => key ?? "");
      const added = Object.keys(wanted).find((key) => !keys.includes(key));
      if (added !== undefined) return this.#insert(node, keys.length, { [added]: wanted[added] ?? null });
      const index = keys.findIndex((key, at) => !sameJson(values[at], valueAt(wanted, [key])));
      return this.#change(node, index, valueAt(wanted, [keys[index] ?? ""]));
    }
    const wanted = Array.isArray(value) ? value : [];
    const differing = values.findIndex((item, at) => !sameJson(item, wanted[at]));
    const index = differing < 0 ? values.length : differing;
    const present = values.slice(index);
    // An item that stays is never written over, so that its comments stay with it.
    const stays = wanted.slice(index).some((item) => sameJson(item, present[0]));
    const comesLater = present.some((item) => sameJson(item, wanted[index]));
    const inserts = stays === comesLater ? values.length < wanted.length : stays;
    if (inserts) return this.#insert(node, index, wanted.slice(index, index + 1));
    return this.#change(node, index, comesLater || values.length > wanted.length ? undefined : wanted[index]);
  }
}

function aliasesIn(node: YamlNode): YamlNode[] {
  return node.alias === undefined ? node.members.flatMap((member) => aliasesIn(member.node)) : [node];
}

/** Returns the text one step nearer to `wanted`. Before an anchor goes, each alias of it becomes its value. */
function stepToward(splicer: Splicer, root: YamlNode, wanted: Json): string {
  const { text } = splicer;
  if (root.members.length === 0) {
    const isEmptyMap = root.kind === "map";
    return isEmptyMap
      ? text.slice(0, root.start) + text.slice(root.end).trimStart()
      : splicer.withLines(text.length, blockLines(wanted), 0);
  }
  const next = splicer.toward(root, wanted);
  const orphan = aliasesIn(root).find(({ alias = "" }) => !new RegExp(`&${RegExp.escape(alias)}\\s`).test(next));
  return orphan ? text.slice(0, orphan.start) + inline(orphan.value, true) + text.slice(orphan.end) : next;
}

/** Far more steps than any manifest has values. */
const MAX_STEPS = 5000;

/** Gives a document the data that `change` makes of its own. Only the values that differ are touched. */
function edited(source: string, what: string, change: (data: Json) => Json, keepsSpelling = false): string {
  const hasOnlyCr = source.includes("\r") && !source.includes("\n");
  if (hasOnlyCr) return edited(source.replaceAll("\r", "\n"), what, change, keepsSpelling).replaceAll("\n", "\r");
  const eol = lineEndingOf(source);
  const original = withoutBom(source);
  const lacksNewline = original !== "" && !original.endsWith("\n");
  let text = lacksNewline ? original + eol : original;
  let wanted: Json | undefined;
  for (let step = 0; step < MAX_STEPS; step++) {
    const root = parseYamlTree(text, keepsSpelling);
    if (!root) break;
    wanted ??= change(root.value ?? {});
    if (sameJson(root.value ?? {}, wanted)) {
      return (source.startsWith(BOM) ? BOM : "") + (lacksNewline ? text.replace(/\r?\n$/, "") : text);
    }
    text = stepToward(new Splicer(text, eol), root, wanted);
  }
  const remedy = "Make the change by hand, or write it without tags.";
  throw new KitbagError(Exit.badTarget, `${what} is written in a way that cannot be edited safely`, { remedy });
}

/** Sets one top-level key of a manifest, or removes it. */
export function withKey(source: string, key: string, value: unknown): string {
  return edited(source, `"${key}"`, (data) => {
    const { [key]: _old, ...others } = isObject(data) ? data : {};
    return { ...others, ...JSON.parse(JSON.stringify({ [key]: value })) };
  });
}

/** With `keepsSpelling`, `data` is as `parseYamlTree` gives it with that option. */
export function withYamlData(source: string, data: Json, keepsSpelling = false): string {
  return edited(source, "it", () => data, keepsSpelling);
}
