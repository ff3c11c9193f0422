export interface Options {
  /** Each flag, with its value or "". A cluster such as `-rf` is split. */
  flags: Map<string, string>;
  operands: string[];
  /** Whether any of these space-separated flags is given. */
  has(names: string): boolean;
}

/** Looks up a word from outside, which may well be `constructor`. */
export function lookUp<Value>(table: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/**
 * Reads arguments as getopt does. `valued` lists the flags that take a value, so that the value is read as neither a
 * flag nor an operand. With "leading", flags end at the first operand, as those of `sudo` and `git` do.
 */
export function readOptions(args: readonly string[], valued = "", where?: "leading"): Options {
  const takesValue = new Set(valued.split(" "));
  const flags = new Map<string, string>();
  const operands: string[] = [];
  let at = 0;
  for (let arg; (arg = args[at]) !== undefined;) {
    const isFlag = arg.startsWith("-");
    if (!isFlag && where === "leading") break;
    at++;
    if (arg === "--") break;
    if (!isFlag) operands.push(arg);
    else if (arg.startsWith("--")) {
      const equals = arg.indexOf("=");
      if (equals > 0) flags.set(arg.slice(0, equals), arg.slice(equals + 1));
      else flags.set(arg, takesValue.has(arg) ? args[at++] ?? "" : "");
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const flag = `-${arg[letter]}`;
        flags.set(flag, takesValue.has(flag) ? arg.slice(letter + 1) || (args[at++] ?? "") : "");
        if (takesValue.has(flag)) break;
      }
    }
  }
  return {
    flags,
    operands: operands.concat(args.slice(at)),
    has: (names) => names.split(" ").some((name) => flags.has(name)),
  };
}
