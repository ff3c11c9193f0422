import { applies, DotfileEntry } from "../../../installers/files/entry.ts";
import { hasCause } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import { isWithin } from "../../base/paths.ts";
import type { Artifact } from "../../core/artifact.ts";
import type { Profile } from "../../kit/profile.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import { checkCredentials } from "./credentials.ts";
import type { Inspection, Place } from "./inspection.ts";
import { placeOf } from "./profiles.ts";

function checkOrigins(inspection: Inspection, place: Place, destination: string, made: readonly Artifact[]): void {
  const { machine: { disk }, folder } = inspection;
  const tree = new SourceTree(disk, "/", true);
  for (const origin of new Set(made.map((artifact) => artifact.origin))) {
    if (origin === undefined || origin === place.path) continue;
    if (!isWithin(folder, origin)) {
      const reason = `files: ${destination}: comes from outside the kit, so another machine may lack it`;
      inspection.add("warning", place, reason, "Move it into the kit.");
      continue;
    }
    const paths = tree.typeOf(origin) === "folder" ? tree.walk(origin).map((name) => `${origin}/${name}`) : [origin];
    for (const path of paths) checkCredentials(inspection, path, tree.file(path).bytes, "error");
  }
}

/** Builds every entry of `files` as an install would, also those that are for other machines. */
export async function checkDotfiles(inspection: Inspection, profile: Profile): Promise<void> {
  for (const [destination, entries] of Object.entries(profile.files ?? {})) {
    const place = placeOf(inspection, profile, ["files", destination]);
    for (const entry of entries) {
      const context = { ...inspection.machine.contextAt(USER), notices: new Array<Notice>() };
      try {
        checkOrigins(
          inspection,
          place,
          destination,
          await new DotfileEntry(destination, entry, profile, context).artifacts(),
        );
      } catch (error) {
        // The machine that it is for may set the variable itself.
        const mayWorkThere = !applies(entry, context) && hasCause(error, "undefined-variable");
        inspection.addFault(error, place, mayWorkThere ? "warning" : "error");
      }
      for (const { path = place.path, message } of context.notices) inspection.add("warning", { path }, message);
    }
  }
}
