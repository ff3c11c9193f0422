// Whether a value is a credential, given what its place says about it.
import type { Role } from "./names.ts";
import { isRandom, isUuid } from "./randomness.ts";
import { isStandIn } from "./stand_ins.ts";
import type { TextKind } from "./text.ts";

/** Terms with a digit in them that are common in a sentence about passwords. */
const TECHNICAL_TERM =
  /^(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|ipv|http|tls|ssl|rfc|iso|cve|cwe|nist|owasp|fido|wpa|pkcs|x|ed|v|python|u?int|auth|ec|s|k|i|log|win|ps)-?\d|^\d+(?:[-.+]\d+)*[-+]?[A-Za-z-]*$|^[A-Z]+-\d+$/i;
const COMMON_WORD = /\b(?:the|an?|is|to|of|for|your|must|be|and|or|in|with|not|password|please|at)\b/i;

/** Whether a word has the mixture that people give a password: letters with digits, or with a sign inside. */
export function looksLikePassword(value: string): boolean {
  const isCodeOrTerm = /[\s()[\]{}<>|\\]|=./.test(value) || TECHNICAL_TERM.test(value);
  if (value.length < 6 || !/[A-Za-z]/.test(value)) return false;
  if (isCodeOrTerm) return /^[\w!@#$%^&*+-]+$/.test(value) && /[a-z]/.test(value) && isRandom(value, 10);
  return /\d|[A-Za-z][!@#$%^&*]+[A-Za-z]/.test(value) || (/^[A-Za-z]+$/.test(value) && isRandom(value, 12));
}

/** Whether a value is several plain words, as in `correct-horse-battery-staple`, and no sentence. */
export function looksLikePassphrase(value: string): boolean {
  return /^[a-z]{3,}(?:[ .-][a-z]{3,}){2,7}$/i.test(value) && !COMMON_WORD.test(value);
}

function isPassword(value: string): boolean {
  if (/\s/.test(value)) return looksLikePassphrase(value.replace(/ \d+/g, ""));
  const namesAnother = /^[a-z_./-]*(?:password|passwd|secret)s?(?:[_./-][a-z_./-]*)?$/i.test(value);
  return value.length >= 4 && !namesAnother && !/^[-^]|\\|\.[*+]/.test(value.slice(0, 12)) || isRandom(value, 12);
}

function isToken(value: string, kind: TextKind): boolean {
  if (/[\s<>\\]/.test(value)) return false;
  if (isRandom(value, 12) || /^\d{16,}$/.test(value)) return true;
  const isSlug = /^[a-z]+\d?(?:[_./:-]+(?:[a-z]+\d?|\d{1,2}))+$/i.test(value);
  if (looksLikePassword(value) && !isSlug) return value.length >= (kind === "settings" ? 6 : 8);
  const isLongWord = /^[A-Za-z]+$/.test(value) && (value.length >= 12 || /^[A-Z]{2,}[a-z]+$/.test(value));
  return kind === "settings" && isLongWord;
}

export function isSecretValue(value: string, role: Role, kind: TextKind): boolean {
  if (role === "public" || role === "unknown" || isStandIn(value, kind)) return false;
  if (role === "maybe") return /^[\w+/=.:%~-]+$/.test(value) && isRandom(value, 16);
  return role === "password" ? isPassword(value) : isToken(value, kind);
}

/** Like `isSecretValue`, but a bare `key` is as often that of a record, which a UUID or a digest identifies. */
export function isNamedSecret(name: string, value: string, role: Role, kind: TextKind): boolean {
  const isRecordKey = /^(?:keys?|session)$/.test(name) && (isUuid(value) || /^[\da-f]{40}$/.test(value));
  const isSecretPhrase = /SECRET(?:_KEY)?$/.test(name) && looksLikePassphrase(value) && !isStandIn(value, "prose");
  return isSecretPhrase || (!isRecordKey && isSecretValue(value, role, kind));
}
