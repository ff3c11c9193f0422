import type { Json } from "../../base/json.ts";
import { lineEndingOf } from "../../base/text.ts";
import { type Span, splice } from "../editor.ts";
import { type Child, type Container, skipTrivia, triviaAt } from "./tree.ts";

/** How a file spells things, so that new text looks like its neighbours. */
export interface Style {
  eol: string;
  indent: string;
  /** What follows a colon or a comma within a line. */
  space: string;
  oneLine: boolean;
}

/** Spells a value: over several lines at `indent`, or on one line when there is none. */
export type Speller = (style: Style, indent: string | undefined) => string;

export function styleOf(text: string, root: Container): Style {
  const first = root.children[0];
  const indents = root.children.values().map((child) => ownLineIndent(text, child.start));
  const indent = indents.find((indent) => indent !== undefined);
  return {
    eol: lineEndingOf(text),
    indent: indent?.slice(indentOfLine(text, root.start).length) ?? "  ",
    space: first && text[first.node.start - 1] === ":" ? "" : " ",
    oneLine: first !== undefined && !text.slice(root.start, root.end).includes("\n"),
  };
}

export function spell(value: Json): Speller {
  return (style, indent) =>
    // Strings have their tabs and line breaks escaped, so the ones here are all layout.
    JSON.stringify(value, null, "\t").replace(/(?<=\n\t+"(?:[^"\\\n]|\\.)*":) /g, style.space)
      .replace(
        /(,?)\n(\t*)/g,
        (_all, comma: string, tabs: string) =>
          comma + (indent === undefined ? comma && style.space : style.eol + indent + style.indent.repeat(tabs.length)),
      );
}

export function replaceValue(text: string, child: Child, style: Style, speller: Speller): string {
  return splice(text, child.node, speller(style, ownLineIndent(text, child.start)));
}

/** Adds a last child, behind any comments, so that they stay with what they describe. */
export function appendChild(text: string, parent: Container, style: Style, speller: Speller): string {
  const last = parent.children.at(-1);
  const tail = tailOf(text, parent);
  const outer = indentOfLine(text, parent.start);
  const inner = outer + style.indent;
  if (!last) {
    if (style.oneLine) return splice(text, tail, speller(style, undefined));
    return splice(text, tail, style.eol + inner + speller(style, inner) + style.eol + outer);
  }
  const indent = ownLineIndent(text, last.start) ?? (tail.afterLineComment ? inner : undefined);
  const lead = indent === undefined ? style.space : style.eol + indent;
  const toLineEnd = indent === undefined ? 0 : Math.max(0, text.slice(tail.start, tail.end).search(/[\r\n]/));
  const at = tail.start + toLineEnd;
  const added = lead + speller(style, indent);
  if (commaAfter(text, last)) return splice(text, { start: at, end: at }, `${added},`);
  return splice(text, { start: last.end, end: at }, `,${text.slice(last.end, at)}${added}`);
}

/** The inverse of `appendChild`, for a child in any place. Comments around it stay. */
export function removeChild(text: string, parent: Container, child: Child): string {
  const previous = parent.children[parent.children.indexOf(child) - 1];
  const previousComma = previous && commaAfter(text, previous);
  const ownComma = commaAfter(text, child);
  if (ownComma) text = splice(text, ownComma);

  const before = triviaAt(text, previousComma?.end ?? parent.start + 1);
  const indent = ownLineIndent(text, child.start);
  let next = child.end;
  while (isSpace(text[next])) next++;
  const endsLine = /[\r\n]/.test(text.charAt(next));
  const closes = /[\]}]/.test(text.charAt(next));

  let span: Span;
  if (indent === undefined) {
    span = previous || endsLine || closes
      ? { start: spaceBefore(text, child.start), end: child.end }
      : { start: child.start, end: next };
  } else if (endsLine || (closes && !before.at(-2)?.startsWith("//"))) {
    const lineStart = child.start - indent.length;
    span = { start: lineStart - (text[lineStart - 2] === "\r" ? 2 : 1), end: child.end };
  } else {
    // Something else shares the line, and must not slide up into a comment.
    span = { start: child.start, end: next };
  }
  text = splice(text, span);
  return previousComma && !ownComma ? splice(text, previousComma) : text;
}

/** The white space before a container's closing bracket. */
export function tailOf(text: string, parent: Container): Span & { afterLineComment: boolean } {
  const last = parent.children.at(-1);
  const pieces = triviaAt(text, last ? commaAfter(text, last)?.end ?? last.end : parent.start + 1);
  const space = pieces.at(-1)?.trim() === "" ? pieces.pop() ?? "" : "";
  const end = parent.end - 1;
  return { start: end - space.length, end, afterLineComment: pieces.at(-1)?.startsWith("//") ?? false };
}

export function hasComment(text: string, { start, end }: Span): boolean {
  return text.slice(start, end).replace(/"(?:[^"\\]|\\.)*"/g, "").includes("/");
}

function commaAfter(text: string, child: Child): Span | undefined {
  const start = skipTrivia(text, child.end);
  return text[start] === "," ? { start, end: start + 1 } : undefined;
}

function isSpace(character: string | undefined): boolean {
  return character === " " || character === "\t";
}

function spaceBefore(text: string, offset: number): number {
  while (isSpace(text[offset - 1])) offset--;
  return offset;
}

/** The indentation before `offset`; undefined when something else comes first on its line. */
function ownLineIndent(text: string, offset: number): string | undefined {
  const start = spaceBefore(text, offset);
  return text[start - 1] === "\n" ? text.slice(start, offset) : undefined;
}

function indentOfLine(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}
