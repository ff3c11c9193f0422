// `when`: the machines that get a profile, a source, a server, a file or an item.
import * as z from "zod";
import type { JsonObject } from "../base/json.ts";
import { oneOf, strict } from "../formats/validate.ts";
import { scalarText, words } from "./entry.ts";

const os = oneOf(["linux", "macos", "darwin"]);

export const whenSchema = strict({
  os: z.union([os.transform((one) => [one]), z.array(os)]).optional(),
  hostname: words.optional(),
  vars: z.record(z.string(), z.union([z.array(scalarText), scalarText.transform((one) => [one])])).optional(),
}).optional().describe("The machines that get it");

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
