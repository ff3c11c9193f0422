// How kitbag marks its own text: a block between two comment lines, or a whole Markdown file that ends in a seal.
import { hash } from "../base/hash.ts";
import { toLf } from "../base/text.ts";
import { proseLines } from "./markdown.ts";

export interface CommentSyntax {
  open: string;
  close?: string;
}

export const HTML_COMMENT: CommentSyntax = { open: "<!--", close: "-->" };

/** Matches a marker line, with the groups `begin` or `end`, the block's name, and its hash. */
export function markerPattern({ open, close = "" }: CommentSyntax): RegExp {
  const [opening, closing] = [RegExp.escape(open), RegExp.escape(close)];
  return new RegExp(`^${opening} ?kitbag:(begin|end)(?: +(\\S+?)(?: +sha=(\\w*))? *${closing}\\s*$|\\b)`);
}

/** The short hash by which a marker shows that its text is as kitbag wrote it. */
export function markerHash(text: string): string {
  return hash(text).slice(0, 8);
}

export function markedBlock(name: string, content: string, { open, close }: CommentSyntax = HTML_COMMENT): string {
  const marker = (words: string): string => `${open} kitbag:${words}${close ? ` ${close}` : ""}\n`;
  return marker(`begin ${name} sha=${markerHash(content)}`) + (content && `${content}\n`) + marker(`end ${name}`);
}

/** A regular expression for the line that begins a block, in a syntax whose `open` needs no escape. */
export function beginLinePattern(name: string, { open }: CommentSyntax): string {
  return `^${open} kitbag:begin ${name} `;
}

export function isMarkerLine(line: string): boolean {
  return line.startsWith("<!-- kitbag:");
}

const SEAL = /^<!-- kitbag:file sha=(\w+) -->$/m;

/** A line of the text that looks like a marker is indented, so that it is none. */
export function sealed(text: string): string {
  const body = `${toLf(text).replace(/^(?=<!-- kitbag:)/gm, " ").trimEnd()}\n\n`;
  return `${body}<!-- kitbag:file sha=${markerHash(body)} -->\n`;
}

/** A sealed file's own text. */
export function unsealed(text: string): string {
  return toLf(text).replace(/\n?^<!-- kitbag:file sha=\w+ -->$\n?/m, "").trimEnd();
}

/** Whether a sealed file is still as it was written. Nothing for one that has no seal. */
export function isSealIntact(written: string): boolean | undefined {
  const text = toLf(written);
  const match = SEAL.exec(text);
  if (!match) return undefined;
  return text.slice(match.index).trimEnd() === match[0] && markerHash(text.slice(0, match.index)) === match[1];
}

/** A seal in a code fence is an example. */
export function hasSeal(text: string): boolean {
  return isSealIntact(text) || proseLines(text).some((line) => SEAL.test(line));
}
