// A clock that can run ahead, so that every file counts as old enough to be remembered. As a preload, it reads by how
// much from TEST_CLOCK_AHEAD_MS.
let aheadMs = Number(Deno.env.get("TEST_CLOCK_AHEAD_MS") ?? 0);

export function setClockAhead(ms) {
  aheadMs = ms;
}

globalThis.Date = new Proxy(Date, {
  construct: (Real, given, target) =>
    Reflect.construct(Real, given.length > 0 ? given : [Real.now() + aheadMs], target),
});
