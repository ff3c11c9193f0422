// A YAML document as a tree of places in its text, which an edit can splice.
import {
  COLLECTION_STYLE,
  CORE_SCHEMA,
  EVENT_ID,
  getScalarValue,
  loadAll,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from "js-yaml";
import { type Json, valueAt } from "../base/json.ts";
import { withClosersIndented } from "./yaml.ts";

interface Range {
  start: number;
  /** Where its own text ends, before any comment that follows. */
  end: number;
}

export interface YamlNode extends Range {
  kind: "scalar" | "list" | "map";
  value: Json;
  /** It is written in brackets or braces. */
  isFlow?: boolean;
  /** For an alias, the name of its anchor. */
  alias?: string;
  members: YamlMember[];
}

/** An item of a list, or a key with its value. */
export interface YamlMember extends Range {
  key?: string;
  node: YamlNode;
}

/** Starts a value that stands for a number as it is spelled, such as `1.10` or `0600`. No YAML text holds this character. */
export const SPELLED = "\uFFFF";

/** Blanks and comments, and the commas of a flow collection. */
const GAP = /(?:[\s,]|#.*)*/y;

function afterGap(text: string, offset: number): number {
  GAP.lastIndex = offset;
  return offset + (GAP.exec(text)?.[0].length ?? 0);
}

/** An event has the range of a scalar's content, without its quotes or its header. `after` is the end of what precedes it. */
function rangeOf(text: string, { valueStart, valueEnd, style }: ScalarEvent, after: number): Range {
  if (style === SCALAR_STYLE.PLAIN) {
    return valueStart < 0 ? { start: after, end: after } : { start: valueStart, end: valueEnd };
  }
  const isQuoted = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
  if (isQuoted) return { start: valueStart - 1, end: valueEnd + 1 };
  return { start: after + text.slice(after).search(/[|>]/), end: text.slice(0, valueEnd).trimEnd().length };
}

function treeOf(text: string, data: Json, keepsSpelling: boolean): YamlNode {
  const events = parseEvents(text, {});
  let at = 1;

  function read(value: Json, after: number): YamlNode {
    const event = events[at++];
    const leaf = (range: Range): YamlNode => ({ kind: "scalar", value, members: [], ...range });
    if (event?.type === EVENT_ID.SCALAR) {
      const node = leaf(rangeOf(text, event, after));
      const written = text.slice(node.start, node.end);
      const isRespelled = typeof value === "number" && String(value) !== written;
      return keepsSpelling && isRespelled ? { ...node, value: SPELLED + written } : node;
    }
    if (event?.type === EVENT_ID.ALIAS) {
      const { anchorStart: start, anchorEnd: end } = event;
      return { ...leaf({ start: start - 1, end }), alias: text.slice(start, end) };
    }
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) {
      return leaf({ start: after, end: after });
    }
    const { start } = event;
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    // The map in `[a: b]` has no braces.
    const hasBrackets = isFlow && /[[{]/.test(text.charAt(start));
    const members: YamlMember[] = [];
    let end = hasBrackets ? start + 1 : start;
    while (at < events.length && events[at]?.type !== EVENT_ID.POP) {
      const member = event.type === EVENT_ID.MAPPING ? readPair(value, end) : readItem(value, members.length, end);
      members.push(member);
      end = member.end;
    }
    at++;
    const kind = event.type === EVENT_ID.MAPPING ? "map" : "list";
    const entries = members.map(({ key, node }): [string, Json] => [key ?? "", node.value]);
    const own = kind === "map" ? Object.fromEntries(entries) : entries.map(([, item]) => item);
    return { kind, value: own, isFlow, members, start, end: hasBrackets ? afterGap(text, end) + 1 : end };
  }

  /** Returns the place after the next `-` or `:`, which is where an empty value stands. */
  function afterSign(sign: string, offset: number): number {
    const next = afterGap(text, offset);
    return text[next] === sign ? next + 1 : offset;
  }

  function readItem(list: Json, index: number, after: number): YamlMember {
    const node = read(Array.isArray(list) ? list[index] ?? null : null, afterSign("-", after));
    return { start: node.start, end: node.end, node };
  }

  function readPair(map: Json, after: number): YamlMember {
    const event = events[at];
    const { start, end } = read(null, after);
    const written = event?.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : "";
    // The data has a key such as `007` as the number that it is.
    const name = valueAt(map, [written]) === undefined ? String(Number(written)) : written;
    const node = read(valueAt(map, [name]) ?? null, afterSign(":", end));
    return { start, end: node.end, key: name, node };
  }

  return read(data, 0);
}

/** Moves every range to where it is in the text that lacks the spaces at `added`. */
function unshift(node: YamlNode, added: readonly number[]): YamlNode {
  const moved = ({ start, end }: Range): Range => ({
    start: start - added.filter((at) => at < start).length,
    end: end - added.filter((at) => at < end).length,
  });
  const members = node.members.map((member) => ({ ...member, ...moved(member), node: unshift(member.node, added) }));
  return { ...node, ...moved(node), members };
}

/** Returns nothing for invalid YAML. A merge key is a key like any other here. */
export function parseYamlTree(written: string, keepsSpelling = false): YamlNode | undefined {
  const { text, added } = withClosersIndented(written);
  try {
    const root = treeOf(text, loadAll(text, { schema: CORE_SCHEMA })[0] as Json ?? null, keepsSpelling);
    return added.length > 0 ? unshift(root, added) : root;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
  }
}

/** Returns the comments of a valid document. A `#` inside a value starts none. */
export function yamlComments(text: string): string[] {
  const scalarsIn = (node: YamlNode): YamlNode[] =>
    node.kind === "scalar" ? [node] : node.members.flatMap((member) => scalarsIn(member.node));
  const root = parseYamlTree(text);
  const scalars = root ? scalarsIn(root) : [];
  const starts = [0, ...scalars.map(({ end }) => end)];
  return starts.flatMap((start, at) => text.slice(start, scalars[at]?.start).match(/(?<=^|\s)#.*/gm) ?? []);
}
