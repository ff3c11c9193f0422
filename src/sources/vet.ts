import { Exit, KitbagError, type Notice, withFlags } from "../base/errors.ts";
import { decodeLossily, lineAt } from "../base/text.ts";
import { findInProse, proseLines } from "../formats/markdown.ts";
import type { Item } from "./item.ts";

/** Escape codes, zero-width characters, bidi controls, tag characters, and runs of variation selectors. */
const SUSPECT =
  /[^\P{Cc}\t\n\r\f]|[\u061C\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2064\u2066-\u2069\uFEFF\u{E0000}-\u{E007F}]|\p{VS}{2}/u;

const JOINING_SCRIPTS =
  "Arabic Syriac Nko Mongolian Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Myanmar Khmer Tibetan";

let legitimate: RegExp | undefined;

/** Where such characters are part of ordinary writing. Built on first need, since few texts have any. */
function legitimateUses(): RegExp {
  const joining = `[${JOINING_SCRIPTS.split(" ").map((script) => `\\p{scx=${script}}`).join("")}]`;
  return legitimate ??= new RegExp(
    [
      "^\\uFEFF",
      "(?<=[\\p{Extended_Pictographic}\\p{Emoji_Modifier}]\\uFE0F?)\\u200D(?=\\p{Extended_Pictographic})",
      "\\p{RGI_Emoji_Tag_Sequence}",
      `(?<=${joining})[\\u200C\\u200D]`,
    ].join("|"),
    "gv",
  );
}

/** The first character that a model would read and a person would not see. */
export function findHidden(text: string): { line: number; codePoint: string } | undefined {
  // Most texts are plain ASCII, which is far quicker to tell.
  if (!/[^\t\n\r -~]/.test(text) || !SUSPECT.test(text)) return undefined;
  const match = SUSPECT.exec(text.replace(legitimateUses(), (use) => " ".repeat(use.length)));
  if (!match) return undefined;
  const codePoint = `U+${(match[0].codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
  return { line: lineAt(text, match.index), codePoint };
}

const FOR_A_MODEL = /\.(?:md|mdc|mdx|markdown|txt)$|^agents\/openai\.yaml$/i;

/** UTF-16 and binary files, which no agent puts in a prompt as they are. A NUL alone must not make text one. */
function isAsset(bytes: Uint8Array): boolean {
  return bytes.includes(0) && decodeLossily(bytes).includes("\uFFFD");
}

function textsOf(item: Item): [path: string, text: string][] {
  if (item.kind !== "skill") return [[item.origin, item.text]];
  return ([[item.origin, item.files], [item.plugin.root, item.pluginFiles]] as const).flatMap(([root, files]) =>
    [...files].filter(([name]) => FOR_A_MODEL.test(name)).flatMap(([name, { bytes }]): [string, string][] =>
      isAsset(bytes) ? [] : [[`${root}/${name}`, decodeLossily(bytes)]]
    )
  );
}

export function hiddenCharacters(item: Item): KitbagError[] {
  const refusal = (path: string, line: number, codePoint: string): KitbagError =>
    new KitbagError(Exit.refused, `hidden character ${codePoint}, which a model reads and you cannot see`, {
      path,
      line,
      remedy: [
        "Remove it.",
        withFlags(
          `Leave the ${item.kind} out with --skip ${item.name}, or accept it with --allow-hidden.`,
          "skip",
          "allow-hidden",
        ),
      ],
    });
  const found = textsOf(item).flatMap(([path, text]) => {
    const hidden = findHidden(text);
    return hidden ? refusal(path, hidden.line, hidden.codePoint) : [];
  });
  // A YAML escape, or a file's name, can carry one that the text does not show.
  const escaped = found.length === 0 &&
    findHidden(` ${item.name} ${Object.values(item.document.data).flat().join(" ")}`);
  return escaped ? [refusal(item.origin, 1, escaped.codePoint)] : found;
}

/** Warns of a rule's HTML comments. A rendered page hides them from a reviewer, while most agents send them to the model. */
export function htmlComments(item: Item): Notice[] {
  if (item.kind !== "rule" || !item.text.includes("<!--")) return [];
  const prose = proseLines(item.document.body).join("\n").replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/<!--[^]*?(?:-->|$)/g)].map(([comment]) => (
    {
      level: "warning",
      cause: "html-comment",
      path: item.origin,
      message: `holds a comment that the model will read: ${comment.replace(/\s+/g, " ")}`,
    }
  ));
}

/** The `[[name]]` links of a memory that none of `items` answers to. */
export function unmetLinks(memory: Item, items: readonly Item[]): { name: string; line: number }[] {
  if (memory.kind !== "memory" || !memory.text.includes("[[")) return [];
  const known = new Set(items.flatMap(({ name, aliases }) => [name, ...aliases]).map((name) => name.toLowerCase()));
  return findInProse(memory.text, /\[\[([^\s[\]|#][^[\]|#]*)(?:[|#][^[\]]*)?\]\]/g)
    .map(({ match, line }) => ({ name: (match[1] ?? "").trim(), line })).filter(({ name }) =>
      !known.has(name.toLowerCase())
    );
}
