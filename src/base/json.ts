export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !exact.isRawJSON(value);
}

/** What TypeScript's library does not declare yet. */
const exact = JSON as typeof JSON & { rawJSON(text: string): Json; isRawJSON(value: unknown): boolean };

/** Like `JSON.parse`, but an integer that a number would round stays as it was written, and is stringified so. */
export function parseExactly(text: string): Json {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, { source = "" }: { source?: string } = {}) => {
    const isRounded = typeof value === "number" && /^-?\d+$/.test(source) && !Number.isSafeInteger(value);
    return isRounded ? exact.rawJSON(source) : value;
  });
}

/** Whether a value holds an integer that only a JSON or TOML file can keep exact. */
export function hasLongInteger(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return exact.isRawJSON(value) || (typeof value === "object" && Object.values(value ?? {}).some(hasLongInteger));
}

/** Returns a copy of `data` with `value` at `key`. Without a value, the key goes, and each map that this leaves empty. */
export function withValueAt(data: Json | undefined, key: readonly string[], value: Json | undefined): Json | undefined {
  const [name, ...below] = key;
  if (name === undefined) return value;
  if (Array.isArray(data)) {
    const item = withValueAt(data[Number(name)], below, value);
    const list = data.toSpliced(Number(name), 1, ...item === undefined ? [] : [item]);
    return list.length > 0 ? list : undefined;
  }
  const members = new Map(Object.entries(isObject(data) ? data : {}));
  const member = withValueAt(members.get(name), below, value);
  if (member === undefined) members.delete(name);
  else members.set(name, member);
  return members.size > 0 ? Object.fromEntries(members) : undefined;
}

export function valueAt(data: Json | undefined, key: readonly string[]): Json | undefined {
  return key.reduce((value, name) => isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined, data);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, member: unknown) =>
      isObject(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => a < b ? -1 : 1)) : member,
    indent,
  );
}

/** Whether two values would be the same JSON: key order, and members that are undefined, do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  if (exact.isRawJSON(a)) return JSON.stringify(a) === JSON.stringify(b);
  if (!isObject(a) || !isObject(b)) return Number.isNaN(a) && Number.isNaN(b);
  const member = (object: JsonObject, key: string): unknown => Object.hasOwn(object, key) ? object[key] : undefined;
  return Object.keys(a).every((key) => sameJson(a[key], member(b, key))) &&
    Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key));
}

/** The same data with every string and key changed. Whatever else it holds, such as a date, stays. */
export function mapText<T>(data: T, change: (text: string) => string): T {
  if (typeof data === "string") return change(data) as T;
  if (Array.isArray(data)) return data.map((item) => mapText(item, change)) as T;
  if (!isObject(data) || data instanceof Date) return data;
  return Object.fromEntries(Object.entries(data).map(([key, member]) => [change(key), mapText(member, change)])) as T;
}

/** Maps merge and null removes. Anything else, a list too, replaces. */
export function overlay(base: Json | undefined, over: Json): Json {
  if (!isObject(over)) return over;
  const merged = new Map(Object.entries(isObject(base) ? base : {}));
  for (const [key, value] of Object.entries(over)) {
    if (value === null) merged.delete(key);
    else merged.set(key, overlay(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
