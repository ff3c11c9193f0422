// `deno task test:faults [--quick] [--seed=N]`
export const QUICK = Deno.args.includes("--quick");
export const SEED = Number(Deno.args.find((word) => word.startsWith("--seed="))?.slice("--seed=".length) ?? 1);

/** Whole numbers below a bound, in an order that only the seed and the name decide. */
export function dice(name) {
  let state = [...`${name} ${SEED}`].reduce((sum, letter) => (sum * 131 + letter.charCodeAt(0)) % 2147483646, 0) + 1;
  return (bound) => {
    state = state * 48271 % 2147483647;
    return Math.floor(state / 2147483647 * bound);
  };
}
