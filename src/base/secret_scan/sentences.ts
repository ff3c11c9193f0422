// The rule for a password that a sentence, a comment or a table gives away: "the staging password is …".
import { isStandIn } from "./stand_ins.ts";
import { literalAt, type Span, type TextKind } from "./text.ts";
import { isSecretValue, looksLikePassphrase, looksLikePassword } from "./values.ts";

const PASSWORD_WORD = /(?<![\w.$/-])(?:pass(?:word|phrase|code|wd)|pwd?)(?![\w(/-])/gi;
/** From that word to its value: "is", "for the staging box is", "(prod):", or a colon and then a fenced line. */
const STATES =
  /(?:\*\*)?(?: [\w@.()'`/-]{1,40}){0,7}?(?: is(?: now| still| just| set to|:)?| was| to| ?[:=]| [-–—→])(?:\*\*)?(?:\s{1,4}```\w{0,10})?\s{1,8}(?:\*\*)?/y;
const FOLLOWS = /(?:\*\*)? (?:\*\*)?/y;
/** "log in as admin / …", "credentials: admin:…", "sign in as admin with …". */
const GIVES_LOGIN =
  /\b(?:log ?in|sign in|credentials?|creds|account)\b[^\n]{0,60}?[ `][\w@.+-]{2,60}`?(?: \/ |\/|:(?! )| with | and )(?=\S)/gi;
const BEFORE_ITS_NAME = /(?<=\s)\S{6,60}(?= (?:as|is|for) (?:the |your |my )?(?:\w{1,20} )?password\b)/gi;
const TABLE_HEAD = /^\|[^\n]{0,300}\n\|[ :|-]{3,400}\n/gm;

/** A file, a host, a version or an identifier has digits too. A password in a sentence looks like none of them. */
function standsOut(value: string): boolean {
  const isNameOfThing = /[/:]|^[\w-]+(?:\.[a-z][\w-]*)+$|^[A-Za-z]+\d?(?:_[A-Za-z]+\d?)+$|^[A-Za-z]+\d[A-Za-z-]*$/;
  const isWordAndDigit = /^[A-Za-z]{6,}\d$/.test(value);
  return looksLikePassword(value) && (isWordAndDigit || !isNameOfThing.test(value));
}

/** `isStated` means that the sentence calls the value the password, so that plain words in quotes count too. */
function passwordAt(text: string, index: number, isStated: boolean): Span | undefined {
  const literal = literalAt(text, index);
  if (!literal || isStandIn(literal.value, "prose")) return;
  const { value, isQuoted, end } = literal;
  const endsSentence = /^\.?(?:\r?\n|$|\s[A-Z(])/.test(text.slice(end, end + 3));
  const isPhrase = looksLikePassphrase(value) && (isQuoted || endsSentence);
  const isQuotedWord = isQuoted && /^[\w!@#$%^&*-]{6,}$/.test(value) && !/_/.test(value);
  const isTakenAtItsWord = isStated && (isPhrase || isQuotedWord || (endsSentence && looksLikePassword(value)));
  return (standsOut(value) || isTakenAtItsWord) && isSecretValue(value, "password", "prose") ? literal : undefined;
}

function* afterPasswordWord(text: string, kind: TextKind): Iterable<Span | undefined> {
  for (const { 0: word, index } of text.matchAll(PASSWORD_WORD)) {
    for (const link of [STATES, FOLLOWS]) {
      link.lastIndex = index + word.length;
      const words = link.exec(text)?.[0];
      const isAssignmentInCode = kind === "code" && /^ ?[:=]/.test(words ?? "");
      if (words === undefined || isAssignmentInCode) continue;
      const isStated = /^(?: (?:for|of|on|to) .*)? is(?: now| still| just|:)?\s+$/.test(words) ||
        (kind === "prose" && /^[*:]+ +$/.test(words) && text[link.lastIndex] === "`");
      yield passwordAt(text, link.lastIndex, isStated);
    }
  }
}

/** Reads the cells under a heading such as "Password" in a Markdown table. */
function* inTables(text: string): Iterable<Span | undefined> {
  for (const { 0: head, index } of text.matchAll(TABLE_HEAD)) {
    const column = head.split("|").findIndex((cell) => /^\W*(?:\w+ )?pass(?:word|phrase)?\W*$/i.test(cell));
    if (column < 0) continue;
    const row = new RegExp(`((?:\\|[^|\\n]*){${column - 1}}\\| *)[^\\n]*\\n?`, "y");
    row.lastIndex = index + head.length;
    for (let count = 0, match = row.exec(text); match && count < 100; count++, match = row.exec(text)) {
      yield passwordAt(text, match.index + (match[1]?.length ?? 0), false);
    }
  }
}

function* candidates(text: string, kind: TextKind): Iterable<Span | undefined> {
  yield* afterPasswordWord(text, kind);
  yield* inTables(text);
  for (const { 0: lead, index } of text.matchAll(GIVES_LOGIN)) {
    const span = passwordAt(text, index + lead.length, false);
    // These words are common, so the value needs more than letters and a version's digit.
    if (span && /[!@#$%^&*]|\d\d|\d\D+\d/.test(text.slice(span.start, span.end))) yield span;
  }
  if (!/(?:as|is|for) (?:\w+ ){0,2}password/i.test(text)) return;
  for (const { index } of text.matchAll(BEFORE_ITS_NAME)) yield passwordAt(text, index, false);
}

export function* statedPasswords(text: string, kind: TextKind): Iterable<Span> {
  for (const span of candidates(text, kind)) {
    if (span) yield span;
  }
}
