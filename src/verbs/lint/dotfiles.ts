import { applies, DotfileEntry } from "../../../installers/files/entry.ts";
import { hasCause, type Notice, orElseLater } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import { pathsOf } from "../../core/origin.ts";
import { USER } from "../../kit/names.ts";
import type { Profile } from "../../kit/profile.ts";
import type { Inspection, Place } from "./inspection.ts";
import { placeOf } from "./profiles.ts";

function checkOrigins(inspection: Inspection, place: Place, destination: string, made: readonly Artifact[]): void {
  if (made.flatMap(({ origin }) => pathsOf(origin)).every((path) => isWithin(inspection.folder, path))) return;
  const reason = `files: ${destination}: comes from outside the kit, so another machine may lack it`;
  inspection.add("warning", place, reason, "Move it into the kit.");
}

/** Builds every entry of `files` as an install would, also those that are for other machines. */
export async function checkDotfiles(inspection: Inspection, profile: Profile): Promise<void> {
  for (const [destination, entries] of Object.entries(profile.files ?? {})) {
    const place = placeOf(inspection, profile, ["files", destination]);
    for (const entry of entries) {
      const context = { ...inspection.machine.contextAt(USER), notices: new Array<Notice>() };
      const checked = new DotfileEntry(destination, entry, profile, context).artifacts()
        .then((made) => checkOrigins(inspection, place, destination, made));
      await orElseLater(checked, (error) => {
        // An entry for another machine may use a variable that only that machine sets.
        const mayWorkThere = !applies(entry, profile, context) && hasCause(error, "undefined-variable");
        inspection.addFault(error, place, mayWorkThere ? "warning" : "error");
      });
      for (const { path = place.path, message } of context.notices) inspection.add("warning", { path }, message);
    }
  }
}
