/** One value for each key: the last, in the place of the first. */
export function distinct<T>(values: readonly T[], keyOf: (value: T) => unknown): T[] {
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}
