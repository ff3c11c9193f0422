// Named here and not in deno.json, so that no user downloads it. That is why the tests run without the lock.
// deno-lint-ignore no-import-prefix
export * from "npm:fast-check@5.0.1";
