import { declaredAt } from "../../../installers/installer.ts";
import { shellQuote } from "../../base/paths.ts";
import { recordPath } from "../../core/journal/records.ts";
import { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { listedInstallers } from "../../engine/installs.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { USER } from "../../kit/names.ts";
import type { Profile } from "../../kit/profile.ts";
import { sourceId } from "../../sources/location.ts";
import { KitWriter } from "../kit_writer.ts";
import { type Offer, offerOfNew } from "../offer.ts";
import { Survey } from "../survey.ts";

// The choices that were made for this machine alone, such as an `add` without `--save`. Each goes to the kit on a yes.

export function choiceOffers(survey: Survey): Offer[] {
  const { resolved: { intent, profiles, installs }, machine, gate: { kit }, context } = survey;
  const own = [...profiles.values()].filter((profile) => profile.kit === kit);
  const path = recordPath(context.kitbagHome, "state");
  const offer = (kind: string, name: string, write: Offer["write"]): Offer => {
    const remedy = `\`kitbag push --only ${shellQuote(name)}\` takes it to every machine.`;
    const doubt: Doubt = { path, reason: `has the ${kind} ${name}, which the kit lacks`, remedy, needs: "yes" };
    return { ...offerOfNew({ kind, name, path }, ""), places: [], doubts: [doubt], write };
  };
  const append = (
    writer: KitWriter,
    profile: Profile,
    key: "hooks" | "disabled" | "installers",
    name: string,
  ): void => {
    const place = declaredAt(profile, key);
    writer.set(place, [...new Set([...[writer.get(place) ?? profile[key] ?? []].flat(), name])]);
  };

  const sources = Object.entries(intent.sources).flatMap(
    ([key, { profile: name, folders: _folders, out, shared: _shared, ...entry }]) => {
      const profile = own.find((each) => each.name === name);
      // A folder of this machine is on no other.
      if (!profile || out !== undefined || entry.from.startsWith("/")) return [];
      return offer("source", sourceId(entry), () => {
        new ManifestEditor(machine, USER, name, kit).editSource(sourceId(entry), () => entry);
        delete intent.sources[key];
      });
    },
  );
  const lackHook = intent.hook ? own.filter(({ hooks }) => !hooks?.includes("session-start")) : [];
  const hook = lackHook.length === 0 ? [] : [offer("installer", "hook", (writer) => {
    for (const profile of lackHook) append(writer, profile, "hooks", "session-start");
  })];
  const disabled = Object.keys(own.length > 0 ? intent.disabled : {}).map((name) =>
    offer("disabled item", name, (writer) => {
      for (const profile of own) append(writer, profile, "disabled", name);
      delete intent.disabled[name];
    })
  );
  // A profile's `files` come with any of its installers, listed or not.
  const unlisted = installs.filter(({ installer, profile }) =>
    installer !== "files" && profile.kit === kit && profile.installers &&
    !listedInstallers(machine, profile).includes(installer)
  ).map(({ installer, profile }) =>
    offer("installer", installer, (writer) => append(writer, profile, "installers", installer))
  );
  return [...sources, ...hook, ...disabled, ...unlisted];
}
