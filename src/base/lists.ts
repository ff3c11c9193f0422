/** One value for each key: the last, in the place of the first. */
export function distinct<T>(values: readonly T[], keyOf: (value: T) => unknown): T[] {
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}

/** A repeatable flag's values, which commas may also separate. */
export function commaList(values: readonly string[] | undefined): string[] | undefined {
  return values?.flatMap((value) => value.split(",")).map((value) => value.trim()).filter(Boolean);
}
