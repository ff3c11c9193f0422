import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { keepingLast } from "../../base/text.ts";
import { MAX_DEPTH, type Span, tooDeep } from "../editor.ts";
import { pasteError } from "../pasted.ts";

export type JsonFormat = "json" | "jsonc";

export type JsonNode = Container | Span & { kind: "scalar"; value: Json };

export interface Container extends Span {
  kind: "object" | "list";
  children: Child[];
}

/** An object's member, from its name to the end of its value, or a list's item, which has no name. */
export interface Child extends Span {
  name?: string;
  node: JsonNode;
}

const PARSERS = {
  json: keepingLast((text) => buildTree(text, "json")),
  jsonc: keepingLast((text) => buildTree(text, "jsonc")),
};

/** The tree with its offsets in `text`; undefined when the text holds no value. */
export function parseTree(text: string, format: JsonFormat): JsonNode | undefined {
  return PARSERS[format](text);
}

function buildTree(text: string, format: JsonFormat): JsonNode | undefined {
  // A space in place of the BOM keeps every offset.
  const source = text.replace(/^\uFEFF/, " ");
  if (format === "json" ? /^[ \t\r\n]*$/.test(source) : skipTrivia(source, 0) === source.length) return undefined;

  function invalid(line: number): KitbagError {
    const remedy = `fix the syntax${format === "json" ? " (this file allows no comments or trailing commas)" : ""}`;
    return pasteError(source.split(/\r\n?|\n/)[line - 1] ?? "", Exit.badTarget, { line }) ??
      new KitbagError(Exit.badTarget, "not valid JSON", { line, remedy });
  }

  function convert(node: ValueNode, depth: number): JsonNode {
    const start = node.loc.start.offset, end = node.loc.end.offset;
    if (depth > MAX_DEPTH) throw tooDeep(node.loc.start.line);
    if (node.type === "Object") {
      const children = node.members.map((member) => {
        const value = convert(member.value, depth + 1);
        const name = String(valueOf(convert(member.name as ValueNode, depth)));
        return { name, start: member.loc.start.offset, end: value.end, node: value };
      });
      return { kind: "object", start, end, children };
    }
    if (node.type === "Array") {
      const items = node.elements.map((element) => convert(element.value, depth + 1));
      return { kind: "list", start, end, children: items.map((node) => ({ start: node.start, end: node.end, node })) };
    }
    try {
      // momoa lets through scalars that the agents' own parsers reject, such as a string with a raw line break.
      return { kind: "scalar", start, end, value: JSON.parse(source.slice(start, end)) };
    } catch {
      throw invalid(node.loc.start.line);
    }
  }

  let body: ValueNode;
  try {
    body = parse(source, { mode: format, allowTrailingCommas: format === "jsonc" }).body;
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    throw error instanceof RangeError ? tooDeep(1) : invalid((error as { line?: number }).line ?? 1);
  }
  return convert(body, 0);
}

export function valueOf(node: JsonNode): Json {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.children.map((child) => valueOf(child.node));
  return Object.fromEntries(node.children.map((child) => [child.name, valueOf(child.node)]));
}

const TRIVIA = /[ \t\r\n]+|\/\/[^\r\n]*|\/\*[^]*?\*\//y;

/** The runs of white space and the comments that start at `offset`, in order. */
export function triviaAt(text: string, offset: number): string[] {
  const pieces: string[] = [];
  TRIVIA.lastIndex = offset;
  for (let match; (match = TRIVIA.exec(text));) pieces.push(match[0]);
  return pieces;
}

export function skipTrivia(text: string, offset: number): number {
  return offset + triviaAt(text, offset).join("").length;
}
