// Apart from powers.ts, so that printing a plan loads no package.

/** The gravest first. */
export const POWER_KINDS = [
  "source",
  "piped download",
  "hook",
  "server",
  "setting",
  "tools",
  "inline shell",
  "lost limits",
  "script",
  "host",
  "new item",
] as const;
