import * as z from "zod/mini";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { durationMs } from "../base/duration.ts";
import { strict } from "../formats/validate.ts";
import { loadRecord } from "./state.ts";

export const DEFAULTS = { cooldown: "1h", cap: 25 } as const;

export const configSchema = strict({
  kit: z.optional(z.string()),
  /** What the launcher takes outside a bound folder. */
  profile: z.optional(z.string()),
  agents: z.optional(z.array(z.string())),
  cooldown: z.optional(
    z.string().check(z.refine((text) => durationMs(text) !== undefined, "expected a duration, such as 30m, 1h or 0")),
  ),
  /** This machine's values for templates, over those of any profile. */
  vars: z.optional(z.record(z.string(), z.json())),
  cap: z.optional(z.number("expected a whole number above 0").check(z.int(), z.positive())),
  skillBudget: z.optional(z.custom<number | "off">(
    (value) => value === "off" || (Number.isInteger(value) && Number(value) > 0),
    "expected a whole number of bytes above 0, or off",
  )),
});

export type Config = z.output<typeof configSchema>;

export function loadConfig(disk: Disk, context: Context): Config {
  return loadRecord(disk, context, "config", configSchema);
}

export function cooldownMs(config: Config): number {
  return durationMs(config.cooldown ?? DEFAULTS.cooldown) ?? 0;
}
