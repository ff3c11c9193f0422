import { Exit, inFile, KitbagError, type Notice } from "../../base/errors.ts";
import { canonicalJson, isObject, type Json, type JsonObject, sameJson } from "../../base/json.ts";
import { distinct } from "../../base/lists.ts";
import type { Machine, MachineDraft } from "../../engine/machine.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { withKey } from "../../formats/yaml_edit.ts";
import { IMPLICIT_MANIFEST } from "../../kit/kit.ts";
import { BUILTIN } from "../../kit/names.ts";
import { isLaterRelease } from "../../kit/needs.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { sourceId } from "../../sources/location.ts";
import { followsOwnKit } from "../../state/state.ts";
import { chooseKit } from "../install.ts";

/** An entry with its unchanged values as the user wrote them, such as one name in place of a list of one. */
function spelledAsBefore(changed: SourceEntry, parsed: SourceEntry | undefined, written: Json | undefined): Json {
  const values = Object.entries(changed).filter(([, value]) => value !== undefined).map(([key, value]) => [
    key,
    isObject(written) && sameJson(value, parsed?.[key as keyof SourceEntry]) ? written[key] : value,
  ]);
  return typeof written === "string" && values.length === 1 ? changed.from : Object.fromEntries(values);
}

/** A profile's manifest, open for edits that the plan will write. */
export class ManifestEditor {
  readonly kit: string;
  readonly path: string;

  constructor(readonly machine: MachineDraft, scope: string, readonly profile: string, kit?: string) {
    this.kit = chooseKit(machine, kit, scope, profile);
    if (this.kit === BUILTIN) {
      const remedy = "`kitbag init` makes one.";
      throw new KitbagError(Exit.usage, "there is no kit of your own to save to", { remedy });
    }
    const { path } = machine.profile(this.kit, profile);
    this.path = path ?? `${this.kit}/profiles/${profile}.yaml`;
    if (path === undefined) this.#write(IMPLICIT_MANIFEST);
  }

  #write(text: string): void {
    this.machine.write(this.path, text, { label: "manifest" });
    this.machine.settle();
  }

  #text(): string {
    return this.machine.disk.text(this.path) ?? "";
  }

  /** The key as this file has it, without what it inherits. */
  get(key: string): Json | undefined {
    const data = parseYaml(this.#text(), this.path, Exit.usage);
    return isObject(data) ? data[key] : undefined;
  }

  set(key: string, value: unknown): void {
    this.#write(inFile(this.path, () => withKey(this.#text(), key, value)));
    this.machine.profile(this.kit, this.profile);
  }

  /** Keeps every kitbag before `release` from reading the manifest. A verb calls it when it writes a form of that release. */
  needs(release: string): void {
    if (isLaterRelease(release, String(this.get("needs") ?? "0"))) this.set("needs", release);
  }

  /** Replaces a source's entry with what `change` makes of it; nothing removes it. Tells whether it was there. */
  editSource(id: string, change: (entry: SourceEntry | undefined) => SourceEntry | undefined): boolean {
    const written = [this.get("sources") ?? []].flat();
    const entryOf = (item: Json): JsonObject => isObject(item) ? item : { from: item };
    const isIt = (item: Json): boolean => sourceId(entryOf(item) as SourceEntry) === id;
    const parsed = this.machine.profile(this.kit, this.profile).sources?.filter((entry) => sourceId(entry) === id) ??
      [];
    const replacing = (item: Json | undefined): Json[] => {
      // A manifest may list one source several times, each for other agents.
      const before = parsed.shift();
      const changed = change(before);
      return changed ? [spelledAsBefore(changed, before, item)] : [];
    };
    const isListed = written.some(isIt);
    const changed = isListed
      ? written.flatMap((item) => isIt(item) ? replacing(item) : [item])
      : [...written, ...replacing(undefined)];
    this.set("sources", distinct(changed, (item) => canonicalJson(item)));
    return isListed;
  }
}

/** Tells someone who has a kit that `--save` would put this change in it. */
export function savingHint(machine: Machine, scope: string, profile: string): Notice[] {
  if (followsOwnKit(machine.state, scope)) {
    return [{
      level: "info",
      message: "recorded on this machine only; with --save it goes in the project's kit, for the team",
    }];
  }
  if (scope.startsWith("/") || chooseKit(machine, undefined, scope, profile) === BUILTIN) return [];
  return [{ level: "info", message: "recorded on this machine only; with --save it goes in your kit, and travels" }];
}
