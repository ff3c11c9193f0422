// Tells generated strings from written ones. Entropy alone cannot: a long identifier has as many distinct letters as a key.

/** For each letter from a to z, the letters that often follow it in English words and in identifiers. */
const FOLLOWERS = (
  "bcdfgiklmnprstuvwxy aeilorsuy acehiklortuy adeilorsuy abcdefglmnpqrstvwxy aefilortu aeghilnorsu aeiortu " +
  "abcdefglmnoprstvxz aeosu eis adeilostuy abeimopsu acdefgiklnopstuvy abcdfgiklmnoprstuvwx aehiloprstu u " +
  "acdegiklmnorstuvy acehiklopstuwy acehilmoprstuy abcdegilmnprst aeio aehinors eipt elmnops aeio"
).split(" ");

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SEPARATORS = /[^A-Za-z\d]+/;
/** Words and identifiers score about 0.85, and random letters and digits about 0.3. */
const MOST_NATURAL_SHARE = 0.6;

function isDigit(character: string): boolean {
  return character <= "9";
}

function isNaturalPair(first: string, second: string): boolean {
  if (isDigit(first) || isDigit(second)) return isDigit(first) && isDigit(second);
  const startsNewWord = first >= "a" && second < "a";
  const followers = FOLLOWERS[first.toLowerCase().charCodeAt(0) - "a".charCodeAt(0)] ?? "";
  return !startsNewWord && followers.includes(second.toLowerCase());
}

/** Returns the share of neighbouring letters and digits for which `test` holds. */
function shareOfPairs(value: string, test: (first: string, second: string) => boolean): number {
  let pairs = 0;
  let passed = 0;
  for (const part of value.split(SEPARATORS)) {
    for (let index = 1; index < part.length; index++) {
      pairs++;
      if (test(part.charAt(index - 1), part.charAt(index))) passed++;
    }
  }
  return pairs === 0 ? 1 : passed / pairs;
}

export function isUuid(value: string): boolean {
  return UUID.test(value);
}

export function isHex(value: string): boolean {
  return /^(?:0x)?[\da-f]+$/i.test(value) && /\d/.test(value) && /[a-f]/i.test(value);
}

/** Whether a value mostly counts up or repeats one character, as `abcdef123456` and an alphabet do. */
export function isSequence(value: string): boolean {
  const isStep = (first: string, second: string): boolean =>
    first === second || second.charCodeAt(0) - first.charCodeAt(0) === 1;
  const interleavesTwo = /^(?:a1b2c3d4|1a2b3c4d)/.test(value);
  return interleavesTwo || shareOfPairs(value, isStep) >= 0.6;
}

/** Returns the longest part between separators. A model's name or a slug has only short ones. */
export function longestPart(value: string): string {
  return value.split(SEPARATORS).reduce((longest, part) => part.length > longest.length ? part : longest, "");
}

/** Whether a value looks generated, and has at least `length` characters. */
export function isRandom(value: string, length: number): boolean {
  if (value.length < length || !/[A-Za-z]/.test(value)) return false;
  if (isUuid(value.slice(-36))) return true;
  const core = longestPart(value);
  const isLongCore = core.length >= length;
  // In one case, a random word is often as pronounceable as a real one. Its scattered digits still tell.
  const hasScatteredDigits = /^(?:[a-z\d]+|[A-Z\d]+)$/.test(core) && core.split(/\d+/).length > 3;
  if (isLongCore && (isHex(core) || hasScatteredDigits || shareOfPairs(core, isNaturalPair) < MOST_NATURAL_SHARE)) {
    return true;
  }
  return core.length >= Math.min(length / 2, 8) && shareOfPairs(value, isNaturalPair) < MOST_NATURAL_SHARE - 0.1;
}
