// Whether a value is a credential, given what its place says about it.
import type { Role } from "./names.ts";
import { isRandom, isUuid } from "./randomness.ts";
import { isStandIn } from "./stand_ins.ts";
import type { TextKind } from "./text.ts";

/** Terms with a digit in them that are common in a sentence about passwords. */
const TECHNICAL_TERM =
  /^(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|ipv|http|tls|ssl|rfc|iso|cve|cwe|nist|owasp|fido|wpa|pkcs|x|ed|v|python|u?int|saml|auth|ec|s|k|i|log|win|ps)-?\d+[a-z]{0,2}(?:[._-][\w.-]*)?$|^\d+(?:[-.+]\d+)*[-+]?[A-Za-z-]*$|^[A-Z]+-\d+$/i;
const NAME_OF_THING =
  /[/:]|^[\w@-]+(?:\.[a-z\d][\w-]*)+$|^[A-Za-z]+\d?(?:_[A-Za-z]+\d?)+$|^[A-Za-z]+\d[A-Za-z-]*$|^[A-Z\d_-]+$|^[a-z-]+#\d+$|sha-?\d/;
const COMMON_WORD = /\b(?:the|an?|is|to|of|for|your|must|be|and|or|in|with|not|password|please|at)\b/i;

/** Whether a word has the mixture that people give a password: letters with digits, or with a sign inside. */
export function looksLikePassword(value: string): boolean {
  const isCodeOrTerm = /[\s()[\]{}<>|\\]|=./.test(value) || TECHNICAL_TERM.test(value);
  if (value.length < 6 || !/[A-Za-z]/.test(value)) return false;
  if (isCodeOrTerm) return /^[\w!@#$%^&*+-]+$/.test(value) && /[a-z]/.test(value) && isRandom(value, 10);
  return /\d|[A-Za-z][!@#$%^&*]+[A-Za-z]/.test(value) || (/^[A-Za-z]+$/.test(value) && isRandom(value, 12));
}

/** Like `looksLikePassword`, but also unlike a file, a host, a ticket or an identifier, which have digits too. */
export function standsOutAsPassword(value: string): boolean {
  const isWordAndDigit = /^[A-Za-z]{6,}\d$/.test(value);
  return looksLikePassword(value) && (isWordAndDigit || !NAME_OF_THING.test(value));
}

/** Whether a word is built as password rules ask: a word, and then digits with a capital or a sign. */
export function isStrongPassword(value: string): boolean {
  if (!/\d/.test(value) || !/^[A-Za-z].*[a-z]/.test(value) || !standsOutAsPassword(value)) return false;
  const hasSign = /[!#$%^&]|^[A-Z].*[@*]/.test(value) && !/\.\w|\$[A-Z_]{3}|\dm?s$|\w-\w-/.test(value);
  const isWordsAndNumber = /^(?:[A-Z][a-z]{2,}[_-]?){1,4}\d{2,4}$|^[a-z]{5,}(?:19|20)\d\d$/.test(value);
  const hasDigitsForLetters = /^[A-Z](?:[a-z-]*[01345][A-Za-z]){2}/.test(value) && value.length < 20;
  const endsInSize = /(?:Int|Uint|Float|Base|Utf|Sha|Aes|Win|Arm|Amd)\d+$/.test(value);
  return (hasSign || hasDigitsForLetters || (isWordsAndNumber && !endsInSize)) && !isStandIn(value, "prose");
}

/** Whether a value is several plain words, as in `correct-horse-battery-staple`, and no sentence. */
export function looksLikePassphrase(value: string): boolean {
  return /^[a-z]{3,}(?:[ .-][a-z]{3,}){2,7}$/i.test(value) && !COMMON_WORD.test(value);
}

function isPassword(value: string): boolean {
  const isWordsAndNumber = /^(?:[A-Za-z]+ ){1,3}[A-Za-z]*\d{2,}[!#$]*$/.test(value) && !COMMON_WORD.test(value);
  if (/\s/.test(value)) return isWordsAndNumber || looksLikePassphrase(value);
  const namesAnother = /^[a-z_./-]*(?:password|passwd|secret)s?(?:[_./-][a-z_./-]*)?$/i.test(value);
  const isFlagOrPattern = /^[-^]|\\|\.[*+]|\[:/.test(value);
  return (value.length >= 4 && !namesAnother && !isFlagOrPattern) || isRandom(value, 12);
}

function isToken(value: string, kind: TextKind): boolean {
  if (/[\s<>\\]/.test(value)) return false;
  if (isRandom(value, 12) || /^\d{16,}$/.test(value)) return true;
  const isSlug = /^[a-z]+\d?(?:[_./:-]+(?:[a-z]+\d?|\d{1,2}))+$/i.test(value) &&
    !/[a-z][A-Z]{2}/.test(value);
  if (looksLikePassword(value) && !isSlug) return value.length >= (kind === "settings" ? 6 : 8);
  const isLongWord = /^[A-Za-z]+$/.test(value) && (value.length >= 10 || /^[A-Z]{2,}[a-z]+$/.test(value));
  const isOwnInvention = /[a-z][A-Z]/.test(value) && value.length >= 16 && !/token|key|secret|auth|cred/i.test(value);
  return isLongWord && (kind === "settings" || isOwnInvention);
}

export function isSecretValue(value: string, role: Role, kind: TextKind): boolean {
  if (role === "public" || role === "unknown" || isStandIn(value, kind)) return false;
  if (role === "maybe") return /^[\w+/=.:%~-]+$/.test(value) && /[a-z\d]/.test(value) && isRandom(value, 16);
  return role === "password" ? isPassword(value) : isToken(value, kind);
}

/** A manifest maps a dotfile to its file in the kit, which has the same name. */
function isPathOfNamesake(name: string, value: string): boolean {
  if (!value.includes("/") || !/^[\w.~/-]+$/.test(value)) return false;
  const fileName = name.replace(/^.*\/|^\./g, "").replace(/^\./, "");
  return fileName !== "" && value.replace(/^.*\/\.?/, "") === fileName &&
    !value.split("/").some((folder) => isRandom(folder, 12));
}

/** Like `isSecretValue`, but a bare `key` is as often that of a record, which a UUID or a digest identifies. */
export function isNamedSecret(name: string, value: string, role: Role, kind: TextKind): boolean {
  if (isPathOfNamesake(name, value)) return false;
  const isRecordKey = /^(?:keys?|session)$/.test(name) && (isUuid(value) || /^[\da-f]{40}$/.test(value));
  // People choose the token of a service that they host themselves, as they would a password.
  const mayBeChosen = /SECRET(?:_KEY)?$/.test(name) ||
    (kind === "settings" && /(?:TOKEN|(?:API|MASTER)_KEY)$/.test(name));
  const isPhrase = /^[a-z]+(?:-[a-z\d]+){2,}$/i.test(value) && !COMMON_WORD.test(value);
  const isSecretPhrase = mayBeChosen && role !== "public" && isPhrase && !isStandIn(value, "prose");
  const isStrong = role === "maybe" && /[!@#$%]/.test(value) && isStrongPassword(value);
  // A gateway's key may be any word that its owner chose, and such a variable holds nothing else.
  const isKeyVariable = kind === "settings" && role === "token" && /^[A-Z\d_]*(?:TOKEN|API_?KEY|SECRET)$/.test(name) &&
    /^[a-z][\w-]{5,}$/.test(value) && !isStandIn(value, kind);
  return isKeyVariable || isSecretPhrase || isStrong || (!isRecordKey && isSecretValue(value, role, kind));
}
