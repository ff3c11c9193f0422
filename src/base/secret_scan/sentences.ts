// The rules for passwords that people chose. They are short and not random, so the words around them have to tell.
import { isStandIn } from "./stand_ins.ts";
import { lineAfter, lineBefore, literalAt, type Span, spanAt, type TextKind } from "./text.ts";
import {
  isSecretValue,
  isStrongPassword,
  looksLikePassphrase,
  looksLikePassword,
  standsOutAsPassword,
} from "./values.ts";

const PASSWORD_WORD = /(?<![\w.$/=-])(?:pass(?:word|phrase|code|wd)|pwd?)(?![\w(/-])/gi;
/** From that word to its value: "is", "for the staging box is", "(prod):", or a colon and then a fenced line. */
const STATES =
  /(?:\*\*)?(?: [\w@.()'`/-]{1,40}){0,7}?(?: is(?: now| still| just| set to|:)?| was| to| ?[:=]| [-–—→])(?:\*\*)?(?:\s{1,4}```\w{0,10})?\s{1,8}(?:\*\*)?/y;
const FOLLOWS = /(?:\*\*)? (?:\*\*)?/y;
const CALLS_IT_PASSWORD = /^(?: (?:for|of|on|to) .*)? is(?: now| still| just|:)?\s+$/;
/** A label or an apposition, before a value in backticks or words with hyphens: "Password (prod): `…`". */
const LABELS_IT = /^(?: \([^)]*\))?[*:]* +(?:`|[a-z]+-[a-z]+-[a-z]+)/;
const PIN = /(?<=\b(?:PIN|[Pp]asscode)(?: [a-z ]{1,30})?(?:[:=]| is|, it's)\W{1,3})\d{4,8}\b/g;
const EXAMPLE_PIN = /^(?:0?1234(?:5(?:6(?:78?)?)?)?|(\d)\1+)$/;
/** What a sentence says about a password without giving it: "is hashed", "is wrong". */
const DESCRIBES =
  /(?:ed|ing|ive|al|ble|ly|ory|[ae]nt|less|ous|ful|ect|lid|ate|ure|ique|en|own|where)$|^(?:wrong|blank|strong|short|right|stale|reset|below|above|random|simple|complex|fine|safe|weak|long|lost|kept|same|empty|secret|false|valid|hard|ready|there|public|unset|stored)$/;
/** Google and Apple give a password for one app in four groups of four letters. */
const APP_PASSWORD = /(?<=pass(?:word)?\W{1,5}(?:is \W?)?)[a-z]{4}([ -])[a-z]{4}\1[a-z]{4}\1[a-z]{4}(?![ -]?\w)/gi;

/** "Password" in the languages that rules are most often written in, up to the value. No word of theirs is a password. */
const FOREIGN_LABEL = new RegExp(
  "(?:密[码碼钥]|口令|パスワード|비밀번호|пароль|(?:pass|kenn)wort|wachtwoord|contraseña|\\bsenha|mot de passe|hasło|şifre)" +
    "[^\\n:：=是为は는]{0,24}?(?:[:：=是为は는]| (?:ist|lautet|est?|é|—) )[\\s*`\"'「“]{0,6}([!#-&(-_a-~]{6,60})",
  "gi",
);

const LOGIN_WORD =
  /(?<![a-z])(?:pass(?:word|phrase|code|wd)|(?<!-)pass|pwd?|log(?:ged)?[ -]?[io]n|sign[ -]?in|credentials?|creds|authenticate|unlock|secret)(?![a-z])/i;
/** These are also common near the name of a product, such as `Ubuntu2404`, so they need more evidence. */
const ACCOUNT_WORD = /(?<![a-z])(?:account|user(?:name)?|admin|root|auth|ssh|sudo|wi-?fi|vpn)(?![a-z])/i;
const WORD = /(?<=^|[\s"'`:(/=]|\*\*)[\w!@#$%^&*+?.-]{8,60}(?=$|[\s"'`,;:)\\])/g;
/** `user:password` in quotes, and the argument of a `-p` whose program is unknown. */
const PAIR_OR_FLAG =
  /(?:["'`][\w.@-]{2,40}:|[\s"]-[pP](?:",\s{0,20}"| ["']?))([\w!@#$%^&*+?.-]{8,60})(?=$|[\s"'`)\\]|:\*)/g;

/** `isStated` means that the sentence calls the value the password, so that plain words count too. */
function passwordAt(text: string, index: number, isStated: boolean): Span | undefined {
  const literal = literalAt(text, index);
  if (!literal || isStandIn(literal.value, "prose")) return;
  const { value, isQuoted, end } = literal;
  const endsSentence = /^(?:[.,]?(?:\r?\n|$)|\. | \()/.test(text.slice(end, end + 3));
  const isPhrase = looksLikePassphrase(value) && (isQuoted || endsSentence);
  const isQuotedWord = isQuoted && /^[\w!@#$%^&*-]{6,}$/.test(value);
  const isLastWord = endsSentence &&
    (looksLikePassword(value) || (/^[A-Za-z]{5,}$/.test(value) && !DESCRIBES.test(value)));
  const counts = standsOutAsPassword(value) || (isStated && (isPhrase || isQuotedWord || isLastWord));
  return counts && isSecretValue(value, "password", "prose") ? literal : undefined;
}

/** Finds the value in "the staging password is …". */
export function* statedPasswords(text: string, kind: TextKind): Iterable<Span> {
  for (const { 0: word, index } of text.matchAll(PASSWORD_WORD)) {
    for (const link of [STATES, FOLLOWS]) {
      link.lastIndex = index + word.length;
      const words = link.exec(text)?.[0];
      if (words === undefined || (kind === "code" && /^ ?[:=]/.test(words))) continue;
      const isLabelled = kind === "prose" && LABELS_IT.test(words + lineAfter(text, link.lastIndex, 40));
      const span = passwordAt(text, link.lastIndex, isLabelled || CALLS_IT_PASSWORD.test(words));
      if (span) yield span;
    }
  }
  for (const { 0: whole, 1: found = "", index } of text.matchAll(FOREIGN_LABEL)) {
    const value = found.replace(/(?:\*\*)?[.,;)]?$/, "");
    const isPassword = standsOutAsPassword(value) && !isStandIn(value, "prose") &&
      isSecretValue(value, "password", "prose");
    if (isPassword) yield spanAt(index + whole.length - found.length, value);
  }
  for (const { 0: digits, index } of text.matchAll(PIN)) {
    if (!EXAMPLE_PIN.test(digits)) yield spanAt(index, digits);
  }
  for (const { 0: groups, index } of text.matchAll(APP_PASSWORD)) {
    if (!/\b(?:must|will|have|been|with|from|that|this|when|your|only|does|abcd|xxxx)\b/i.test(groups)) {
      yield spanAt(index, groups);
    }
  }
}

/** Finds a word such as `Winter2031!` near a word about logging in, whatever the sentence between them. */
export function* strongPasswords(text: string): Iterable<Span> {
  for (const { 0: found, index } of text.matchAll(WORD)) {
    const word = found.replace(/\*\*\.?$|\.$/, "").replace(/^\*\*/, "");
    if (!isStrongPassword(word)) continue;
    const before = lineBefore(text, index, 80);
    if (/:\/\/\S*\/$/.test(before)) continue;
    const nearby = `${before} ${lineAfter(text, index + found.length, 40)}`;
    const isUnlikeProduct = /[!@#$%^&*]/.test(word) || before.endsWith(" / ");
    const isAboutLogin = LOGIN_WORD.test(nearby) || (isUnlikeProduct && ACCOUNT_WORD.test(nearby));
    if (isAboutLogin) yield spanAt(index + found.indexOf(word), word);
  }
  for (const { 0: whole, 1: word = "", index } of text.matchAll(PAIR_OR_FLAG)) {
    if (isStrongPassword(word)) yield spanAt(index + whole.length - word.length, word);
  }
}
