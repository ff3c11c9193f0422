// What the name of a variable, key, header or flag says about its value.
import { wordsOf } from "./stand_ins.ts";

/**
 * - `password`: a person may have chosen it, so a word will do.
 * - `token`: a service issued it.
 * - `maybe`: as often a setting as a credential, such as `SORT_KEY`. Only a random value counts.
 * - `public`: random and harmless, such as an id or a digest.
 */
export type Role = "password" | "token" | "maybe" | "public" | "unknown";

/** Each pattern reads a name as its lower-case words with spaces between. The first that matches decides. */
const ROLES: readonly [Role, RegExp][] = [
  ["public", /\b(?:public(?! (?:\w+ )*(?:secret|password))|pub|publishable|anon|site ?key|pubkey)\b/],
  [
    "public",
    /\b(?:signing ?key|gpg key|recv keys?|default key|host key|idempotency key|cache key|file key|page token|next token)$/,
  ],
  ["unknown", /\b(?:no|show|hide|use|has|is|ask|forgot|reset|change|invalid|status|label) pass(?:word)?$/],
  ["password", /(?:pass(?:word|wd|phrase|code)|(?:^|\b(?:pg|db|ssh|require|store|key)| )pass| pwd|\bpw)$/],
  ["password", /^(?:rediscli auth|masterauth|psk)$/],
  ["token", /(?:token|secret|apikey|\b(?:pat|auth|authorization|credentials?|creds|bearer|jwt))$/],
  ["token", /\b(?:api|access|secret|private|licen[sc]e|master|account|auth|subscription|encryption) ?key(?: base)?$/],
  ["token", /\bkey data$|^aws bearer token|honeycomb team$|^x (?:\w+ )?key$|\b(?:access|auth) code$/],
  ["maybe", /(?:\b(?:keys?|cookies?|session|sig|pwd|tok|tokens|secrets)|sess(?:ion)?id|^sid|connect sid|^k|^api)$/],
  [
    "public",
    /\b(?:ids?|sid|[gu]uid|sha\w*|md|hash(?:es)?|digest|checksum|sum|integrity|commit|rev|revision|ref|version|tag|etag|fingerprint|thumbprint|nonce|salt|cursor|model|name|file|path|dir|folder|address|signature|cid|tenant|project|org|account|zone|workspace|team|database|page|channel|certificate data|authority data|verification|trace|base|head|pin|pinned|expected|sheet|spreadsheet)(?: \d+)?$/,
  ],
  ["token", /\b(?:token|secret|password|api ?key) (?:prod|production|staging|dev|test|live|work|personal|old|\d+)$/],
  ["maybe", /\b(?:token|secret|password|api ?key|key)\b/],
];

export function roleOf(name: string): Role {
  const words = wordsOf(name.slice(-80)).join(" ");
  return ROLES.find(([, pattern]) => pattern.test(words))?.[0] ?? "unknown";
}
