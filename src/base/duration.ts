export const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

/** `90s`, `1h30m`, `2d`, or `0`, in milliseconds. */
export function durationMs(text: string): number | undefined {
  if (!/^(?:0|(?:\d+(?:\.\d+)?(?:ms|[smhdw]))+)$/.test(text)) return undefined;
  return [...text.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
}
