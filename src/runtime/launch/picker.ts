import { ask, select } from "../../base/prompts.ts";
import { columns, inert } from "../../base/terminal.ts";
import { DEFAULT_PROFILE, NO_MODE } from "../../kit/names.ts";
import type { Catalog } from "./catalog.ts";
import type { Launchable } from "./client.ts";
import { modeRows, profileRows, type Row } from "./reports.ts";

/** The picker's frame and marker. */
const MARGIN = 6;

/** A hint shows only on the selected row, so what tells the rows apart is in their labels. */
function pick(message: string, rows: readonly Pick<Row, "name" | "cells">[], initialValue: string): Promise<string> {
  const labels = columns(rows.map(({ name, cells }) => [name, ...cells].map(inert)));
  const width = (Deno.consoleSize().columns || Infinity) - MARGIN;
  const options = rows.map(({ name }, index) => {
    const label = labels[index] ?? "";
    return { value: name, label: label.length > width ? `${label.slice(0, width - 1)}…` : label };
  });
  return ask(select<string>, { message, options, initialValue });
}

export function pickProfile(catalog: Catalog): Promise<string> {
  return pick("Profile", profileRows(catalog), DEFAULT_PROFILE);
}

/** Enter alone gives what a launch without a terminal would. */
export function pickMode(catalog: Catalog, profile: Launchable): Promise<string> {
  const options = [
    ...modeRows(catalog, profile.kit),
    { name: NO_MODE, cells: ["", `${catalog.client.agent.name}'s own model and settings`] },
  ];
  return pick(`Mode for ${inert(profile.name)}`, options, NO_MODE);
}
