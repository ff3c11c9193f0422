import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { encode, toLf } from "../../base/text.ts";
import { folderDigest } from "../../core/folder_files.ts";
import { itemsIn } from "../../edit/kit/own_kit.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { portableItem } from "../../engine/placeholders.ts";
import { renderDocument } from "../../formats/frontmatter.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import type { Item } from "../../sources/item.ts";
import { KINDS, traitsOf } from "../../sources/kinds.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import type { FoundItem } from "./find_content.ts";
import type { ImportScan } from "./scan.ts";

const digests = new WeakMap<Item, string>();

/** What an agent would load from an item, whoever it is for and wherever it is installed. */
export function contentDigest(item: Item, home: string): string {
  return digests.getOrInsertComputed(item, () => {
    const portable = portableItem(item, home);
    const { agents: _agents, when: _when, alwaysApply: _alwaysApply, installAs: _installAs, ...data } =
      portable.document.data;
    const files = portable.kind === "skill" ? [...portable.files].filter(([name]) => name !== SKILL_FILE) : [];
    return hash(canonicalJson([item.kind, data, toLf(portable.document.body).trim(), folderDigest(new Map(files))]));
  });
}

/** The item's own file, for these agents alone. Without a list it is for all. */
function withAgents({ document }: Item, agents: readonly string[] | undefined): string {
  const { data, yaml, body } = document;
  const text = renderDocument(document, { ...data, agents: agents && [...agents] });
  return yaml === undefined && text === body && /^\s*---/.test(body) ? `---\n---\n${body}` : text;
}

/** Makes an item of the kit one for these agents alone. */
export function setAgents(machine: MachineDraft, item: Item, agents: readonly string[] | undefined): void {
  const path = item.kind === "skill" ? `${item.origin}/${SKILL_FILE}` : item.origin;
  machine.write(path, withAgents(item, agents), { label: `${item.kind} ${item.name}` });
}

/** Takes a file or folder out of the kit, into a backup. */
export function removeFromKit(machine: MachineDraft, path: string, label: string): void {
  const kind = machine.disk.typeOf(path) === "folder" ? "folder" : "file";
  machine.draft.evict(machine.disk.ownPath(path));
  machine.changes.push({ action: "remove", kind, path, label });
}

/** Writes an item at its `origin`, over the `earlier` text there. `keeps` names files of that one that are not to go. */
export function writeItem(machine: MachineDraft, item: Item, earlier?: Item, keeps?: (name: string) => boolean): void {
  const label = `${item.kind} ${item.name}`;
  if (item.kind !== "skill") return setAgents(machine, item, item.agents);
  for (const [name, { bytes, executable }] of item.files) {
    const content = name === SKILL_FILE ? encode(withAgents(item, item.agents)) : bytes;
    machine.write(`${item.origin}/${name}`, content, { executable, label: earlier && label });
  }
  if (earlier?.kind !== "skill") {
    return void machine.changes.push({ action: "create", kind: "folder", path: item.origin, label });
  }
  for (const name of earlier.files.keys()) {
    if (!item.files.has(name) && !keeps?.(name)) removeFromKit(machine, `${item.origin}/${name}`, label);
  }
}

/** The name that an item asks for. Instructions name their profile, so that one profile can come to extend another. */
export function wantedName(
  { item, agentHome: { profile }, isInstructions }: FoundItem,
  agents: readonly string[],
): string {
  if (!isInstructions) return item.name;
  return [...profile === DEFAULT_PROFILE ? [] : [profile], ...agents.length === 1 ? agents : [], item.name].join("-");
}

/** Adds new items to one content folder of the kit. */
export class ContentWriter {
  readonly held: Item[];

  /** The profile has the `others` from elsewhere, so their names are taken too. */
  constructor(readonly scan: ImportScan, readonly folder: string, readonly others: () => readonly Item[]) {
    this.held = itemsIn(scan.machine, folder, { from: folder, rule: true, internal: true });
  }

  #freeName(kind: Item["kind"], base: string, agents: readonly string[]): string {
    const taken = [
      ...this.held.map(({ origin }) => origin.replace(/\.mdc?$/, "")),
      ...this.others().map(({ kind, name }) => `${this.folder}/${KINDS[kind].folder}/${name}`),
    ].map((path) => path.toLowerCase());
    const candidates = [base, `${base}-${agents.join("-")}`, ...taken.map((_, index) => `${base}-${index + 2}`)];
    return candidates.find((each) => !taken.includes(`${this.folder}/${KINDS[kind].folder}/${each}`.toLowerCase())) ??
      base;
  }

  /** Gives the item as the kit has it. Unless `isForAll`, it names its agents. */
  add(found: FoundItem, agents: readonly string[], isForAll: boolean): Item {
    const { item } = found;
    const base = wantedName(found, agents);
    const place = this.#freeName(item.kind, base, agents);
    if (item.kind === "rule" && place !== base) {
      const message = `becomes the rule ${place}, beside the kit's ${base}, whose text differs. ` +
        "If one is a version of the other, merge them in the kit.";
      this.scan.warn(item.origin, message);
    }
    const origin = `${this.folder}/${KINDS[item.kind].folder}/${place}${item.kind === "skill" ? "" : ".md"}`;
    const isNamedByPlace = !traitsOf(item.kind).namesItself;
    const document = isNamedByPlace || place === item.name || item.installAs ? item.document : {
      ...item.document,
      data: { ...item.document.data, name: item.name },
      repaired: [...item.document.repaired, "name"],
    };
    const name = isNamedByPlace ? place : item.name;
    const placed = { ...item, document, origin, name, agents: isForAll ? undefined : [...agents] };
    writeItem(this.scan.machine, placed);
    this.held.push(placed);
    return placed;
  }
}
