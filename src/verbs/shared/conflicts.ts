import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { distinct } from "../../base/lists.ts";
import { replaceTokens } from "../../base/secret_scan.ts";
import { maskText, PRIVATE_KEY } from "../../base/secrets.ts";
import { inert, type Paint } from "../../base/terminal.ts";
import { isMarkerLine } from "../../formats/markers.ts";
import { type Config, loadConfig } from "../../state/config.ts";
import { changeLabel } from "../../take/local_change.ts";
import type { Offer } from "../../take/offer.ts";
import type { Call } from "./call.ts";
import { DIFF_STYLES, diffLines, show } from "./render.ts";

// Shows a conflict with both its sides, and lets a person settle it.

export interface Conflict {
  name: string;
  mine: string;
  theirs: string;
}

export type Settlement = "mine" | "theirs" | "keep" | "later";

/** Returns a text with its credentials masked. This machine's variables may have been filled in there. */
export function masked(text: string, { vars = {} }: Config): string {
  const secrets = Object.values(vars).map(String).filter(({ length }) => length >= 8);
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(new RegExp(`${PRIVATE_KEY.source}[^]*?(?:-----END .*|$)`, "g"), "***");
  const lines = hidden.split("\n").filter((line) => !isMarkerLine(line));
  return lines.map((line) => maskText(replaceTokens(line, "", () => "***"))).join("\n").trim().replace(/.$/s, "$&\n");
}

export function sidesOf({ name, action, value, theirs }: Offer): Conflict {
  const textOf = (of: Json | undefined): string => typeof of === "string" ? of : JSON.stringify(of ?? null, null, 2);
  return { name, mine: action === "removed" ? "" : textOf(value), theirs: textOf(theirs) };
}

/** Returns a function that gives the lines which show both sides of each conflict. */
export async function sideBySide(context: Context, all: readonly Conflict[]): Promise<(paint: Paint) => string[]> {
  const config = loadConfig(new Disk(), context);
  const diffs = await Promise.all(
    distinct(all, (sides) => JSON.stringify(sides)).map(async ({ name, mine, theirs }) => {
      const diff = { before: masked(theirs, config), after: masked(mine, config) };
      return { name, lines: await diffLines(diff, (_style, text) => text, true) };
    }),
  );
  return (paint) =>
    diffs.flatMap(({ name, lines }) => [
      paint("bold", `Conflict in ${name}: - is the kit's (theirs), + is this machine's (mine)`),
      ...lines.map((line) => paint(DIFF_STYLES[line.trimStart().charAt(0)], line)),
    ]);
}

export async function askToSettle(call: Call, sides: Conflict, mayKeep: boolean): Promise<Settlement> {
  await show({ lines: await sideBySide(call.context, [sides]) }, call.flags, call.context);
  const prompts = await import("../../base/prompts.ts");
  const options: { value: Settlement; label: string }[] = [
    { value: "later", label: "Decide later" },
    { value: "mine", label: "Mine, on every machine" },
    { value: "theirs", label: "The kit's, and mine goes to a backup" },
    ...mayKeep ? [{ value: "keep" as const, label: "Each its own: keep mine on this machine alone" }] : [],
  ];
  return await prompts.ask(prompts.select<Settlement>, { message: inert(`Which ${sides.name}?`), options });
}

export function conflictsIn(offers: readonly Offer[]): KitbagError[] {
  return distinct(offers.filter(({ conflict }) => conflict), changeLabel).map(
    ({ action, kind, name, path, conflict: remedy, write }) => {
      const [exit, what] = write
        ? [Exit.conflict, "conflicts with the kit"]
        : [Exit.refused, "has no way into the kit"];
      return new KitbagError(exit, `${kind} ${name} was ${action} here, and ${what}`, { path, remedy });
    },
  );
}

export function conflictNotices(offers: readonly Offer[]): Notice[] {
  return conflictsIn(offers).map(({ message, details: { path }, remedies: [remedy] }) => (
    { level: "warning", path, message: `${message}.`, remedy }
  ));
}
