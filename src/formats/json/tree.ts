import { type Json, parseExactly } from "../../base/json.ts";
import { keepingLast } from "../../base/text.ts";
import type { Span } from "../editor.ts";
import { type JsonFormat, Scanner, type Visitor } from "./scan.ts";

export type JsonNode = Container | Span & { kind: "scalar" };

export interface Container extends Span {
  kind: "object" | "list";
  /** Found when first asked for, so that an edit pays only for the containers on its way. */
  readonly children: Child[];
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
  const [scanner, children]: [Scanner, Child[]] = [new Scanner(text, format), []];
  const span = scanner.document(collector(scanner, children));
  return span && nodeAt(scanner, span, children);
}

function collector(scanner: Scanner, children: Child[]): Visitor {
  return (value, quoted) => {
    const name = quoted && JSON.parse(scanner.text.slice(quoted.start, quoted.end));
    children.push({ name, start: (quoted ?? value).start, end: value.end, node: nodeAt(scanner, value) });
  };
}

class LazyContainer implements Container {
  constructor(
    readonly kind: Container["kind"],
    readonly start: number,
    readonly end: number,
    private readonly scanner: Scanner,
    private found?: Child[],
  ) {}

  get children(): Child[] {
    if (!this.found) this.scanner.valueEnd(this.start, collector(this.scanner, this.found = []));
    return this.found;
  }
}

function nodeAt(scanner: Scanner, { start, end }: Span, children?: Child[]): JsonNode {
  const opener = scanner.text[start];
  if (opener !== "{" && opener !== "[") return { kind: "scalar", start, end };
  return new LazyContainer(opener === "{" ? "object" : "list", start, end, scanner, children);
}

export function valueOf(text: string, node: JsonNode): Json {
  const spelling = text.slice(node.start, node.end);
  // Only a comment or a trailing comma needs the tree.
  if (node.kind === "scalar" || !/\/[/*]|,\s*[\]}]/.test(spelling)) return parseExactly(spelling);
  if (node.kind === "list") return node.children.map((child) => valueOf(text, child.node));
  return Object.fromEntries(node.children.map((child) => [child.name, valueOf(text, child.node)]));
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
