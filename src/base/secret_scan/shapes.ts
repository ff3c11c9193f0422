// Rules for credentials that their own shape gives away, wherever they stand.
import { PRIVATE_KEY } from "../secrets.ts";
import { VENDOR_TOKEN } from "../token_shapes.ts";
import { isRandom, longestPart } from "./randomness.ts";
import { isStandIn } from "./stand_ins.ts";
import { type Span, spanAt, type TextKind } from "./text.ts";

/** The header alone is only a mention, so a key needs the start of its body. */
const KEY_BLOCK = new RegExp(
  PRIVATE_KEY.source + /(?:\s|\\[rn]|["',+]){0,40}(?:Proc-Type|Version:|Comment:|[A-Za-z\d+/]{16})/.source +
    /([^-]*)(?:-----END [A-Z ]{1,40}-----)?/.source,
  "g",
);

export function* vendorTokens(text: string): Iterable<Span> {
  for (const { 0: token, index } of text.matchAll(VENDOR_TOKEN)) {
    const end = index + token.length;
    const isCutShort = /^(?:\.{3}|…)/.test(text.slice(end, end + 3));
    const isInsideBase64 = /^[+/][A-Za-z\d+/]{40}$/.test(text.slice(end, end + 41));
    const core = longestPart(token);
    const hasBody = isRandom(token, 16) || /^A[KS]IA|:AA/.test(token) || (core.length >= 20 && /\d/.test(core));
    if (hasBody && !isCutShort && !isInsideBase64 && !isStandIn(token, "prose")) yield spanAt(index, token);
  }
}

export function* privateKeys(text: string, kind: TextKind): Iterable<Span> {
  // A text that starts with the header is a key, however its body is written.
  if (text.search(PRIVATE_KEY) === 0 && kind === "settings") yield spanAt(0, text);
  for (const { 0: block, 1: body = "", index } of text.matchAll(KEY_BLOCK)) {
    const isCutShort = kind !== "settings" && /\.{3}|…/.test(body.slice(0, 100));
    if (!isCutShort) yield spanAt(index, block);
  }
}
