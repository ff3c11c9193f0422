// `when`: the machines that get a profile, a source, a server, a file or an item.
import * as z from "zod/mini";
import type { JsonObject } from "../base/json.ts";
import { oneOf, option, strict } from "../formats/validate.ts";
import { scalarText, words } from "./entry.ts";

const os = oneOf(["linux", "macos", "darwin"]);

export const whenSchema = option(
  strict({
    os: z.optional(z.union([z.pipe(os, z.transform((one) => [one])), z.array(os)])),
    hostname: z.optional(words),
    vars: z.optional(
      z.record(z.string(), z.union([z.array(scalarText), z.pipe(scalarText, z.transform((one) => [one]))])),
    ),
  }),
  "The machines that get it",
);

export type When = z.output<typeof whenSchema>;

export interface MachineFacts {
  os: string;
  hostname: string;
  /** On a Mac, the name that stays when the network gives it another. */
  localName?(): string | undefined;
  vars: JsonObject;
}

/** Every key must match, by any of its values. A project is for all machines, so it has no facts and no `when` holds. */
export function holds(when: When, facts: MachineFacts | undefined): boolean {
  if (!when || !facts) return !when;
  const { os, hostname, vars } = facts;
  const hosts = [hostname, hostname.split(".")[0]].map((name) => name?.toLowerCase());
  const isHost = (name: string): boolean =>
    hosts.includes(name) || name.replace(/\.local$/, "") === facts.localName?.();
  return (when.os?.some((each) => each.replace("darwin", "macos") === os) ?? true) &&
    (when.hostname?.some((each) => isHost(each.toLowerCase())) ?? true) &&
    Object.entries(when.vars ?? {}).every(([name, values]) => name in vars && values.includes(String(vars[name])));
}
