// Builds made-up secrets at run time, so that the repository holds no literal with a token's shape.

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const WORDS = ["maple", "harbor", "falcon", "velvet", "copper", "tundra", "walrus", "lantern", "orchid", "biscuit"];

/** A file's name, and its text. */
export type Sample = readonly [file: string, text: string];

export function linesOf(file: string, ...lines: string[]): Sample[] {
  return lines.map((line) => [file, line]);
}

/** A generator that gives the same strings for the same seed. */
export function madeUp(seed: number) {
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(state / 2 ** 32 * limit);
  };
  const from = (alphabet: string) => (length: number): string =>
    Array.from({ length }, () => alphabet[below(alphabet.length)]).join("");
  const word = (): string => WORDS[below(WORDS.length)] ?? "";
  const capital = (): string => word().replace(/^./, (first) => first.toUpperCase());
  const hex = from(`${DIGITS}abcdef`);
  return {
    hex,
    word,
    digits: from(DIGITS),
    mixed: from(DIGITS + LOWER + UPPER),
    lower: from(DIGITS + LOWER),
    upper: from(DIGITS + UPPER),
    urlSafe: from(`${DIGITS}${LOWER}${UPPER}_-`),
    base64: from(`${DIGITS}${LOWER}${UPPER}+/`),
    uuid: (): string => [8, 4, 4, 4, 12].map(hex).join("-"),
    password: (): string => `${capital()}${from("!#-_")(below(2))}${capital()}${10 + below(90)}${"!".repeat(below(2))}`,
    phrase: (): string => [word(), word(), word(), word()].join("-"),
  };
}

export type MadeUp = ReturnType<typeof madeUp>;
