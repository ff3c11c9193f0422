// Takes what this machine added, changed or removed in one file of an agent's settings.
import { listEditKey } from "../../../installers/native/list_edits.ts";
import { entryName, isEmptyContainer, type Leaf, leavesOf } from "../../../installers/native/settings.ts";
import { stateKeyOf } from "../../agents/machine_state.ts";
import { inFile } from "../../base/errors.ts";
import { type Json, type JsonObject, mapText, sameJson, valueAt } from "../../base/json.ts";
import { revertPart } from "../../core/parts.ts";
import type { Receipt } from "../../core/receipts.ts";
import { parseData } from "../../formats/data.ts";
import type { EntryFormat } from "../../formats/editor.ts";
import { parseTomlExactly, startsWith } from "../../formats/toml/document.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { doubtsAboutLoss, isOldVersionOf } from "../../gate/losses.ts";
import { filledJson, hasPlaceholders, type Placeholders, withHomePlaceholder } from "../../kit/placeholders.ts";
import { USER } from "../../state/state.ts";
import type { KitLayer } from "./kit_settings.ts";
import { setLeftAs } from "./left_in_place.ts";
import { CHOOSE, type ImportedHome, type ImportScan } from "./scan.ts";
import { digestOf, localAction } from "./three_way.ts";

/** A file of the agent's that holds entries, and the kit's side of it. */
export interface SettingsFile {
  path: string;
  format: EntryFormat;
  /** What the labels of its entries start with. */
  kind: "setting" | "provider";
  /** The top-level keys whose value here wins over the kit's. */
  selfSaved?: readonly string[];
  /** The key that holds MCP servers, which are declared apart. */
  serversKey?: readonly string[];
  /** All that the profile has for it, filled in. */
  declared: JsonObject;
  /** Where changes go. The last takes what is new. */
  layers: readonly KitLayer[];
  /** For a profile that builds on another, what that one has. */
  inherited?: JsonObject;
  /** Absent where the kit's values are installed as they are written. */
  placeholders?: Placeholders;
}

export interface SettingsOutcome {
  /** The entries that the kit has as they are here. */
  carried: Leaf[];
  /** The labels of the user's entries that stay, though the kit has another value. */
  differing: string[];
  /** The names of the entries that become ours. */
  adopted: string[];
}

class SettingsImport {
  readonly #receipts: Receipt[];
  readonly #text: string;
  /** The keys of the entries that kitbag wrote for its own use. */
  readonly #ownKeys: (readonly string[])[];

  constructor(
    readonly scan: ImportScan,
    readonly agentHome: ImportedHome,
    readonly file: SettingsFile,
    receipts: readonly Receipt[],
  ) {
    const { disk } = scan.machine;
    const inside = receipts.filter(({ path, part, adopted }) =>
      part?.kind === "entry" && path === disk.real(file.path) && adopted !== "withdrawn"
    );
    this.#receipts = inside.filter(({ label }) => label?.startsWith(`${file.kind} `));
    this.#ownKeys = inside.flatMap((each) =>
      each.part?.kind === "entry" && !this.#receipts.includes(each) ? [each.part.key] : []
    );
    // Our hook and our statusline are no settings of the user's.
    this.#text = inFile(file.path, () =>
      inside.filter((each) => !this.#receipts.includes(each)).reduce(
        (text, { part }) =>
          part?.kind === "entry" && !this.#isServer(part) ? revertPart(text, part, undefined, {}) : text,
        disk.text(file.path) ?? "",
      ));
  }

  #isServer({ key }: Pick<Leaf, "key">): boolean {
    return this.file.serversKey?.every((name, depth) => key[depth] === name) ?? false;
  }

  /** A hook of ours is known by its command even where there is no receipt for it. */
  #isOurs({ key, value }: Leaf): boolean {
    if (isEmptyContainer(value) && this.#ownKeys.some((own) => startsWith(own, key))) return true;
    if (key[0] !== "hooks" && key[0] !== "statusLine") return false;
    const text = JSON.stringify(value);
    const isEmptiedGroup = isEmptyContainer(valueAt(value, ["hooks"]));
    return isEmptiedGroup || text.includes(`${this.scan.machine.context.kitbagHome}/`) ||
      text.includes(".agents/kitbag/");
  }

  #portable<T>(data: T): T {
    const home = this.file.placeholders?.home;
    return home === undefined ? data : mapText(data, (text) => withHomePlaceholder(text, home));
  }

  /** The layer that gives the key its value, if this manifest lists it. */
  #holder(key: readonly string[]): KitLayer | undefined {
    return this.file.layers.findLast((layer) => layer.valueAt(this.#portable(key)) !== undefined);
  }

  /** Why a change to a value that the kit has cannot be written there. */
  #obstacle({ key, item }: Leaf, isRemoval: boolean): string | undefined {
    if (item) return undefined;
    const written = this.#holder(key)?.valueAt(this.#portable(key));
    if (written === undefined) {
      return isRemoval ? "It is inherited. Take it out of the profile that has it." : undefined;
    }
    const isComputed = hasPlaceholders(JSON.stringify(written).replaceAll("{{kitbag.home}}", ""));
    return isComputed && !isRemoval ? "The kit fills it in from a placeholder. Change it there." : undefined;
  }

  /** Returns the item as `layer` spells it in the list at `key`, if it has it there. */
  #writtenIn(layer: KitLayer, key: readonly string[], { value }: Leaf): Json | undefined {
    const { placeholders, path } = this.file;
    return [layer.valueAt(key) ?? []].flat().find((each) => sameJson(filledJson(each, placeholders, path), value));
  }

  /** A list would hide the inherited one, so a profile writes only what it adds to that, or removes from it. */
  #putOverInherited(leaf: Leaf, isRemoval: boolean): void {
    const key = this.#portable(leaf.key);
    const undone = listEditKey(key, isRemoval ? "add" : "remove");
    for (const layer of this.file.layers) {
      const written = this.#writtenIn(layer, undone, leaf);
      if (written !== undefined) layer.remove({ key: undone, item: { equals: written } });
    }
    const isInherited = [valueAt(this.file.inherited, leaf.key) ?? []].flat().some((each) =>
      sameJson(each, leaf.value)
    );
    if (isInherited !== isRemoval) return;
    this.file.layers.at(-1)?.write({ ...this.#portable(leaf), key: listEditKey(key, isRemoval ? "remove" : "add") });
  }

  #put(leaf: Leaf, isRemoval: boolean): void {
    const { layers, format, inherited } = this.file;
    const holder = this.#holder(leaf.key);
    if (leaf.item && !holder && inherited) return this.#putOverInherited(leaf, isRemoval);
    const key = this.#portable(leaf.key);
    const layer = holder ?? layers.at(-1);
    if (!layer) return;
    if (!isRemoval) {
      const exact = format === "toml" ? valueAt(parseTomlExactly(this.#text) as Json, leaf.key) : undefined;
      return layer.write(this.#portable(leaf), this.#portable(exact));
    }
    const item = leaf.item && { equals: this.#writtenIn(layer, key, leaf) ?? null };
    layer.remove({ key, item }, inherited !== undefined || layers.length > 1);
  }

  /** Returns a function that tells whether the gate lets a change to an entry into the kit. */
  #gateFor(here: ReadonlyMap<string, Leaf>, written: ReadonlyMap<string, Leaf>): (id: string, leaf: Leaf) => boolean {
    const { scan: { gate }, file: { path, kind } } = this;
    const added = [...here].filter(([id]) => !written.has(id)).map(([, leaf]) => leaf);
    const removed = [...written].filter(([id]) => !here.has(id)).map(([, leaf]) => leaf);
    const loss = doubtsAboutLoss(path, written.size, removed, added);
    // The launcher guards the login of a profile whose provider.env names a server.
    const ofProviders = gate.doubtsAboutProviders(path, kind === "provider" ? [] : [...here.values()]);
    const ownDoubts = (leaf: Leaf): Doubt[] => gate.doubtsAboutSetting(path, leaf);
    return (id, leaf) => {
      if (here.has(id)) return gate.admits([...ownDoubts(leaf), ...ofProviders(leaf)]);
      const ofNewVersion = added.filter((each) => leaf.item && isOldVersionOf(leaf, each)).flatMap(ownDoubts);
      return gate.admits([...loss, ...ofNewVersion, ...ofProviders(leaf)]);
    };
  }

  run(mayAdopt: boolean): SettingsOutcome {
    const { scan, file, agentHome: { agent, slot } } = this;
    const { path, format, kind } = file;
    const intent = scan.machine.intent(USER);
    const data = inFile(path, () => parseData(this.#text, format));
    const byName = (of: Json): Map<string, Leaf> =>
      new Map(
        leavesOf(of, format).filter((leaf) => !this.#isServer(leaf)).map((leaf) => [entryName(path, leaf), leaf]),
      );
    const [here, kit] = [byName(data), byName(file.declared)];
    const written = new Map(
      this.#receipts.flatMap(({ part, digest }) => part?.kind === "entry" ? [[entryName(path, part), digest]] : []),
    );
    const outcome: SettingsOutcome = { carried: [], differing: [], adopted: [] };
    const state = new Set<string>();
    const admits = this.#gateFor(
      here,
      new Map([...kit].filter(([id]) => written.has(id) || intent.leftAs?.[slot]?.[id])),
    );
    // Removals come first, so that a key can change from a value to a map or a list.
    for (const [id, leaf] of [...[...kit].filter(([id]) => !here.has(id)), ...here]) {
      const [name, isHere] = [leaf.key.join("."), here.has(id)];
      const stateKey = stateKeyOf(agent, leaf.key);
      if (!kit.has(id) && stateKey) state.add(stateKey);
      if (!kit.has(id) && (stateKey || this.#isOurs(leaf) || (name === "$schema" && here.size === 1))) continue;
      // An empty list or map that has been filled is not gone.
      if (!isHere && isEmptyContainer(leaf.value) && valueAt(data, leaf.key) !== undefined) continue;
      if (isEmptyContainer(leaf.value) && !kit.has(id) && valueAt(file.declared, leaf.key) !== undefined) continue;
      const sides = {
        here: digestOf(here.get(id)?.value),
        kit: digestOf(kit.get(id)?.value),
        last: written.get(id) ?? intent.leftAs?.[slot]?.[id],
      };
      const local = localAction(sides);
      let agrees = sides.here === sides.kit;
      if (local) {
        const label = `${kind} ${name}`;
        // The receipt of a self-saved value goes as soon as it differs, so none is needed to tell that it changed.
        const isSelfSaved = file.selfSaved?.includes(leaf.key[0] ?? "") && !intent.leftInPlace[slot]?.includes(label);
        const isWithheld = !admits(id, leaf);
        const conflict = local.clashes && !isSelfSaved
          ? `The kit has another value. ${CHOOSE}`
          : kit.has(id)
          ? this.#obstacle(leaf, !isHere)
          : undefined;
        const detail = leaf.item && (typeof leaf.value === "string" ? leaf.value : JSON.stringify(leaf.value));
        agrees = !isWithheld &&
          scan.changes.takes({ action: local.action, kind: "setting", name, detail, slot, path, conflict });
        if (agrees) this.#put(leaf, !isHere);
        else if ((isWithheld || conflict) && isHere && kit.has(id) && !written.has(id)) outcome.differing.push(label);
      }
      if (agrees && isHere) outcome.carried.push(leaf);
      const becomesOurs = mayAdopt && isHere && (agrees || (!local && kit.has(id)));
      if (becomesOurs) outcome.adopted.push(id);
      if (agrees || becomesOurs) setLeftAs(intent, slot, id, becomesOurs || written.has(id) ? undefined : sides.here);
    }
    for (const layer of file.layers) layer.save();
    this.#forgetGone([...here.keys(), ...kit.keys()]);
    const message = `this machine's own state stays here: ${[...state].join(", ")}`;
    if (state.size > 0) scan.notices.push({ level: "info", path, message });
    return outcome;
  }

  /** What neither side has any more is new if it comes back. */
  #forgetGone(names: readonly string[]): void {
    const [intent, { slot }] = [this.scan.machine.intent(USER), this.agentHome];
    const start = entryName(this.file.path, { key: [] }).slice(0, -1);
    for (const name of Object.keys(intent.leftAs?.[slot] ?? {})) {
      if (name.startsWith(start) && !names.includes(name)) setLeftAs(intent, slot, name, undefined);
    }
  }
}

/** The entries stay the user's unless `mayAdopt`. */
export function importSettings(
  scan: ImportScan,
  agentHome: ImportedHome,
  file: SettingsFile,
  receipts: readonly Receipt[],
  mayAdopt: boolean,
): SettingsOutcome {
  return new SettingsImport(scan, agentHome, file, receipts).run(mayAdopt);
}
