import { ask, select } from "../../base/prompts.ts";
import { inert } from "../../base/terminal.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import type { Catalog, Launchable } from "./catalog.ts";
import { modeRows, profileRows, type Row } from "./reports.ts";

/** No file can have this name. */
const NO_MODE = "/";

function optionOf({ name, cells }: Row): { value: string; label: string; hint: string } {
  return { value: name, label: inert(name), hint: inert(cells.filter(Boolean).join(" · ")) };
}

function pick(message: string, options: ReturnType<typeof optionOf>[], initialValue: string): Promise<string> {
  return ask(select<string>, { message, options, initialValue });
}

export function pickProfile(catalog: Catalog): Promise<string> {
  return pick("Profile", profileRows(catalog).map(optionOf), DEFAULT_PROFILE);
}

/** Enter alone gives what a launch without a terminal would. */
export async function pickMode(catalog: Catalog, profile: Launchable): Promise<string | undefined> {
  const options = [
    ...modeRows(catalog, profile.kit).map(optionOf),
    { value: NO_MODE, label: "no mode", hint: "Claude's own model and settings" },
  ];
  const picked = await pick(`Mode for ${inert(profile.name)}`, options, profile.claude?.mode ?? NO_MODE);
  return picked === NO_MODE ? undefined : picked;
}
