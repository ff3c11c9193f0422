// The rule for tokens of unknown vendors: a long random word, unless its surroundings explain it.
import { type Role, roleOf } from "./names.ts";
import { isHex, isRandom, isSequence, isUuid, longestPart } from "./randomness.ts";
import { isStandIn } from "./stand_ins.ts";
import { lineAfter, lineBefore, type Span, spanAt, textBefore, type TextKind } from "./text.ts";
import { URL } from "./url_paths.ts";

const WORD = /(?<![\w+/-])[\w+/-]{16,}(?:\.[\w-]{6,})*={0,2}/g;
/** A longer word is data, such as a picture or a font. */
const LONGEST_TOKEN = 300;

/** Stretches that are random by nature. A URL has a rule of its own. */
const EXPLAINED = new RegExp(
  [
    URL,
    /(?:;base64,|<data>)[\w+/=\s]+/,
    /-----BEGIN [A-Z ]{1,40}-----[^-]*/,
    /\b(?:ssh-(?:rsa|dss|ed25519)|nistp\d{3}|@openssh\.com) [\w+/=]+/,
    /\b(?:sha\d{1,3}|SHA256|md5|h1)[-:=][\w+/=-]+|\$(?:2[aby]|argon2\w{1,2}|[156])\$\S+/,
    /\b(?:d|points)=["'][^"']*/,
    /^(?:[ \t]{0,20}[A-Za-z\d+/]{60,}\r?\n){2}[A-Za-z\d+/=\s]*/,
  ].map((pattern) => pattern.source).join("|"),
  "gm",
);

/** The prefixes of objects' ids at Stripe, Anthropic, OpenAI, Vercel and others, and the ids of YouTube and IPFS. */
const OBJECT_ID =
  /^(?:(?:acct|agent|asst|batch|call|ch|chatcmpl|cs|cus|dpl|env|evt|file|in|msg|msgbatch|org|pi|pm|price|prj|prod|proj|req|resp|run|sesn?|session|skill|srvtoolu|sub|team|thread|toolu|txn|user|vs|wrkspc|id)[_-]|UC[\w-]{22}$|PL[\w-]{32}$|Qm\w{44}$|bafy|AAAA[BCE]|iVBOR|R0lGOD|\/9j\/|UklGR|PHN2Zy|[0-7][\dA-HJKMNP-TV-Z]{25}$)/;
const CREDENTIAL_WORD =
  /\b(?:(?:api ?)?keys?|tokens?|secrets?|pass(?:word|phrase)|credentials?|bearer|auth\w*|pat|cookie)\b/;
const HARMLESS_WORD =
  /\b(?:ids?|[gu]uid|sha\d*|md5|hash\w*|digest|checksum|commits?|revision|fingerprint|public|publishable|gpg|pgp|keyserver|signing|cache|nonce|signature|base64|encoded|trace|item|dataset|spreadsheet|sheet|doc|document|folder|video|playlist|channel|address|wallet)\b/;
const TELLING_WORD = new RegExp(`${CREDENTIAL_WORD.source}|${HARMLESS_WORD.source}`, "g");
const NAMED_AFTER = /^\W{1,3}(?:as|is|for) (?:the|your|my|our) (?:\w+ ){0,2}(?:key|token|secret|API\b)/i;
const EXPLAINED_AFTER = new RegExp(`^\\W{1,3} +(?:#|//|\\(|is )[\\w ]{0,20}?${HARMLESS_WORD.source}`, "i");
const LICENCE_KEY = /^(?=.*\d)(?=.*[A-Z])(?:[A-Z\d]{4,6}-){3,7}[A-Z\d]{4,6}$/;
const LABEL =
  /([\w.-]{1,80})\\?["'`*\]]{0,3}[ \t]{0,20}(?:[:=]|:-)[ \t*]{0,20}\[?\\?["'`]?$|(--[\w-]{1,80})["',\s]{1,40}$/;

/** Returns what the nearest telling word before a value says. A value alone on its line is told by the lines above. */
function roleInSentence(text: string, index: number): Role {
  const line = lineBefore(text, index, 100);
  const lead = /[A-Za-z]/.test(line) ? line : textBefore(text, index, 120);
  const words = lead.toLowerCase().replaceAll("_", " ");
  const nearest = [...words.matchAll(TELLING_WORD)].at(-1);
  if (!nearest) return "unknown";
  const isPublicKey =
    /(?:public|publishable|primary|foreign|file|recv|gpg|pgp|signing|cache|site|idempotency|host)[\w -]{0,10}$/.test(
      words.slice(0, nearest.index),
    );
  return CREDENTIAL_WORD.test(nearest[0]) && !isPublicKey ? "token" : "public";
}

/** Whether a word can hardly be anything but a token: long and of both cases, or a prefix and a long random body. */
function isOpaque(word: string): boolean {
  if (OBJECT_ID.test(word) || isUuid(word.slice(-36))) return false;
  const core = longestPart(word);
  if (isHex(core)) return core.length >= 32 && /^[a-z]{2,10}(?:_[a-z\d]{2,6})?_[\da-f]+$/.test(word);
  const hasBothCases = /[a-z]/.test(core) && /[A-Z]/.test(core);
  if (hasBothCases) return isRandom(word, 24) && (/\d/.test(word) || isRandom(word, 32));
  return /\d/.test(core) && isRandom(core, /^[a-z]{2,10}_/.test(word) ? 24 : 32) && core.length >= 24 &&
    !/^\w+-/.test(word);
}

/** A path has slashes as base64 does, but it has words between them, or signs that base64 lacks. */
function isPath(word: string): boolean {
  return /(?:^|\/)(?:[a-z_-]{4,}|Users)\/|^\/[a-z]{3}\/|[_-].*\/|\/.*[_-]/.test(word);
}

/** Hex that is a whole value is a key more often than not, unless it may be a commit or a SHA-256. */
function isLoneHex(word: string, before: string, after: string, kind: TextKind): boolean {
  const hasDigestLength = word.length === 40 || (word.length === 64 && !/[A-Z]{2}(?:=|"?: )"?$/.test(before));
  if (!isHex(word) || word.startsWith("0x") || word.length < 32 || word.length > 64 || hasDigestLength) return false;
  const endsValue = /^(?:$|\\?["']|[,\r])/.test(after);
  const isSet = /[A-Z]{2}=["']?$/.test(before) || (before === "" && after === "" && kind === "settings");
  return isSet || (kind !== "prose" && endsValue && /(?:["'=]|: |echo )$/.test(before) && !/== ?.$/.test(before));
}

/** Whether the sentence calls a word a key or a token. "The token was fixed in …" names a commit. */
function isCalledToken(word: string, before: string): boolean {
  const isCommit = /^[\da-f]{40}$/.test(word) &&
    /(?:\b(?:in|at|since|see|from|by|of|after|before) |\()`?$/.test(before);
  const isKeyId = /^0x[\dA-F]{16}$/.test(word);
  if (isCommit || isKeyId || OBJECT_ID.test(word) || /[@/#]$/.test(before)) return false;
  return isUuid(word) || LICENCE_KEY.test(word) || longestPart(word).length >= 16 || isRandom(word, 24);
}

function isToken(text: string, index: number, word: string, kind: TextKind): boolean {
  if (word.length > LONGEST_TOKEN || !/[\dA-Z]/.test(word)) return false;
  if (!isRandom(word, 16) && !LICENCE_KEY.test(word)) return false;
  const after = lineAfter(text, index + word.length, 60);
  const isFileOrCutShort = /^(?:\.[a-z]|\.{3}|…|\()/.test(after);
  // The short groups of a licence key spell a word such as "no" by chance.
  const isExample = LICENCE_KEY.test(word) ? /X{4}/.test(word) : isStandIn(word, "prose");
  if (isFileOrCutShort || isSequence(word) || isPath(word) || isExample) return false;
  const [, key, flag] = LABEL.exec(textBefore(text, index, 100)) ?? [];
  const label = key ?? flag ?? "";
  const role = NAMED_AFTER.test(after) ? "token" : roleInSentence(text, index);
  if (roleOf(label) === "public" || role === "public") return false;
  // Settings and code name their values, so a nearby word counts only where there is no such name.
  const before = lineBefore(text, index, 100);
  const isSentence = kind === "prose" || label === "" || /(?:#|\/\/) /.test(before);
  if (role === "token" && isSentence && isCalledToken(word, before)) return true;
  if (EXPLAINED_AFTER.test(after)) return false;
  const isWholeText = text.length <= word.length + 2;
  return isOpaque(word) || isLoneHex(word, before, after, isWholeText ? "settings" : kind);
}

export function* randomWords(text: string, kind: TextKind): Iterable<Span> {
  const rest = text.replace(EXPLAINED, (stretch) => " ".repeat(stretch.length));
  for (const { 0: word, index } of rest.matchAll(WORD)) {
    if (isToken(rest, index, word, kind)) yield spanAt(index, word);
  }
}
