import * as z from "zod";
import type { Disk } from "../core/disk.ts";
import { strict } from "../core/parse/validate.ts";
import type { Context } from "./context.ts";
import { loadRecord } from "./state.ts";

export const configSchema = strict({
  version: z.number(),
  kit: z.string().optional(),
  skillBudget: z.union([z.literal("off"), z.number().int().positive()], { error: "expected a number of bytes, or off" })
    .optional(),
});

export type Config = z.output<typeof configSchema>;

export function configPath(context: Context): string {
  return `${context.kitbagHome}/config.json`;
}

export function loadConfig(disk: Disk, context: Context): Config {
  return loadRecord(disk, configPath(context), configSchema);
}
