// Takes what this machine added, changed or removed in one file of an agent's settings.
import { entryName, isEmptyContainer, type Leaf, leavesOf } from "../../../installers/native/settings.ts";
import { inFile } from "../../base/errors.ts";
import { type Json, type JsonObject, mapText, sameJson, valueAt } from "../../base/json.ts";
import { holdsToken } from "../../base/secret_scan.ts";
import { decodeLossily } from "../../base/text.ts";
import { revertPart } from "../../core/parts.ts";
import type { Receipt } from "../../core/receipts.ts";
import { parseData } from "../../formats/data.ts";
import type { EntryFormat } from "../../formats/editor.ts";
import { parseTomlExactly, startsWith } from "../../formats/toml/document.ts";
import { notSecretRemedy, quotedValues } from "../../kit/not_secrets.ts";
import { filledJson, hasPlaceholders, type Placeholders, withHomePlaceholder } from "../../kit/placeholders.ts";
import { USER } from "../../state/state.ts";
import type { KitLayer } from "./kit_settings.ts";
import { setLeftAs } from "./left_in_place.ts";
import { stateKeyOf } from "./machine_state.ts";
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
  /** The profile builds on another. */
  inherits?: boolean;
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
  readonly #suspects: string[] = [];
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

  #put(leaf: Leaf, isRemoval: boolean): void {
    const { layers, declared, format, placeholders, path } = this.file;
    const [holder, key] = [this.#holder(leaf.key), this.#portable(leaf.key)];
    const layer = holder ?? layers.at(-1);
    if (!layer) return;
    // A list hides an inherited one, so it starts with that one's items.
    const inherited = leaf.item && !holder ? valueAt(declared, leaf.key) : undefined;
    if (inherited) layer.write({ key, value: this.#portable(inherited) });
    if (!isRemoval) {
      const exact = format === "toml" ? valueAt(parseTomlExactly(this.#text) as Json, leaf.key) : undefined;
      return layer.write(this.#portable(leaf), this.#portable(exact));
    }
    const written = [layer.valueAt(key) ?? []].flat().find((each) =>
      sameJson(filledJson(each, placeholders, path), leaf.value)
    );
    layer.remove({ key, item: leaf.item && { equals: written ?? null } }, this.file.inherits || layers.length > 1);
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
    const [state, secret] = [new Set<string>(), new Set<string>()];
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
        const isSecret = isHere && holdsToken(leaf.value, leaf.key.at(-1), (text) => this.#isExcused(text));
        const conflict = local.clashes && !isSelfSaved
          ? `The kit has another value. ${CHOOSE}`
          : kit.has(id)
          ? this.#obstacle(leaf, !isHere)
          : undefined;
        const detail = leaf.item && (typeof leaf.value === "string" ? leaf.value : JSON.stringify(leaf.value));
        if (isSecret) secret.add(name);
        agrees = !isSecret &&
          scan.changes.takes({ action: local.action, kind: "setting", name, detail, slot, path, conflict });
        if (agrees) this.#put(leaf, !isHere);
        else if ((isSecret || conflict) && isHere && kit.has(id) && !written.has(id)) outcome.differing.push(label);
      }
      if (agrees && isHere) outcome.carried.push(leaf);
      const becomesOurs = mayAdopt && isHere && (agrees || (!local && kit.has(id)));
      if (becomesOurs) outcome.adopted.push(id);
      if (agrees || becomesOurs) setLeftAs(intent, slot, id, becomesOurs || written.has(id) ? undefined : sides.here);
    }
    for (const layer of file.layers) layer.save();
    this.#forgetGone([...here.keys(), ...kit.keys()]);
    this.#explain([...state], [...secret]);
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

  /** Asks the kit, and notes a value that it does not excuse. */
  #isExcused(text: string): boolean {
    if (this.scan.notSecret(text)) return true;
    this.#suspects.push(text);
    return false;
  }

  /** Only for a value that is alone in its line, since the command excuses all that a line holds. */
  #excuses(): string[] {
    const { scan, file: { path } } = this;
    return decodeLossily(scan.machine.disk.bytes(path)).split("\n").flatMap((line, index) => {
      const [first, ...others] = quotedValues(line);
      return first && others.length === 0 && this.#suspects.includes(first.value)
        ? notSecretRemedy(path, index + 1)
        : [];
    });
  }

  #explain(state: readonly string[], secret: readonly string[]): void {
    const { scan, file: { path, kind } } = this;
    if (state.length > 0) {
      scan.notices.push({ level: "info", path, message: `this machine's own state stays here: ${state.join(", ")}` });
    }
    if (secret.length === 0) return;
    const way = kind === "provider"
      ? "Set it on each machine"
      : "To carry the key, write {{kitbag.vars.NAME}} in the kit, and run `kitbag config set vars.NAME VALUE` on each machine";
    const skipped = `skipped: the credential in ${secret.join(", ")}, which stays on this machine. ${way}.`;
    scan.warn(path, [skipped, ...this.#excuses()].join(" "));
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
