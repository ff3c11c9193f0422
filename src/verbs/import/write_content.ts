import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { encode, toLf } from "../../base/text.ts";
import { folderDigest } from "../../core/plan/folder.ts";
import { renderDocument } from "../../formats/frontmatter.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import type { Item } from "../../sources/item.ts";
import { KINDS, traitsOf } from "../../sources/kinds.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { USER } from "../../state/state.ts";
import { itemsIn } from "../shared/kit/own_kit.ts";
import type { FoundItem } from "./find_content.ts";
import type { ImportScan } from "./scan.ts";

const hashes = new WeakMap<Item, string>();

/** What an agent would load from an item, whoever it is for. A rule's name is not loaded. */
function contentHash(item: Item): string {
  return hashes.getOrInsertComputed(item, hashOf);
}

function hashOf(item: Item): string {
  const { agents: _agents, alwaysApply: _alwaysApply, ...data } = item.document.data;
  const rest = item.kind === "skill"
    ? folderDigest(new Map([...item.files].filter(([name]) => name !== SKILL_FILE)))
    : "";
  return hash(
    canonicalJson([item.kind, item.kind === "rule" ? "" : item.name, data, toLf(item.document.body).trim(), rest]),
  );
}

function withAgents({ document, kind }: Item, agents: readonly string[]): string {
  const { data, yaml, body } = document;
  const only = ["claude", "codex"].every((id) => agents.includes(id)) ? undefined : [...agents];
  // Claude takes no notice of `globs`, so such a rule was always loaded.
  const alwaysApply = kind === "rule" && (data.globs ?? data.applyTo) && !data.paths ? true : data.alwaysApply;
  const text = renderDocument(document, { ...data, agents: only, alwaysApply });
  return yaml === undefined && text === body && /^\s*---/.test(body) ? `---\n---\n${body}` : text;
}

/** It names its profile, so that one profile can come to extend another without a clash. */
function instructionsName({ item, agentHome: { profile } }: FoundItem, agents: readonly string[]): string {
  return [...profile === DEFAULT_PROFILE ? [] : [profile], ...agents.length === 1 ? agents : [], item.name].join("-");
}

/** An item's name and path in the kit. With `isRival`, another text has that name and path, and nothing was written. */
export interface Placed {
  name: string;
  origin: string;
  conflicts?: boolean;
}

/** Writes what was found into one content folder of the kit, each distinct item once. */
export class ContentWriter {
  readonly #held: Item[];
  readonly #leftBefore: Readonly<Record<string, readonly string[]>>;

  constructor(readonly scan: ImportScan, readonly folder: string, readonly inherited: readonly Item[]) {
    this.#leftBefore = scan.machine.intent(USER).leftInPlace;
    this.#held = itemsIn(scan.machine, folder, { from: folder, rule: true, internal: true });
  }

  #freeName(kind: Item["kind"], base: string, agents: readonly string[]): string {
    const taken = [
      ...this.#held.map(({ origin }) => origin.replace(/\.mdc?$/, "")),
      ...this.inherited.map(({ kind, name }) => `${this.folder}/${KINDS[kind].folder}/${name}`),
    ].map((path) => path.toLowerCase());
    const candidates = [base, `${base}-${agents.join("-")}`, ...taken.map((_, index) => `${base}-${index + 2}`)];
    return candidates.find((each) => !taken.includes(`${this.folder}/${KINDS[kind].folder}/${each}`.toLowerCase())) ??
      base;
  }

  #put(item: Item, agents: readonly string[], isNew: boolean): void {
    const { machine } = this.scan;
    const label = `${item.kind} ${item.name}`;
    if (item.kind !== "skill") return machine.write(item.origin, withAgents(item, agents), { label });
    if (!isNew) return machine.write(`${item.origin}/${SKILL_FILE}`, withAgents(item, agents), { label });
    for (const [name, { bytes, executable }] of item.files) {
      machine.write(`${item.origin}/${name}`, name === SKILL_FILE ? encode(withAgents(item, agents)) : bytes, {
        executable,
      });
    }
    machine.changes.push({ action: "create", kind: "folder", path: item.origin, label });
  }

  /** The copy of a rule that was left in place. One of the two has changed since, and nothing tells which. */
  #earlierCopy({ item, agentHome, isInstructions }: FoundItem): Item | undefined {
    const left = this.#leftBefore[agentHome.slot] ?? [];
    return this.#held.find(({ kind, name }) =>
      kind === "rule" && left.includes(`rule ${name}`) &&
      (name === item.name || (isInstructions && name.endsWith(`${agentHome.agent.id}-${item.name}`)))
    );
  }

  #write(group: readonly FoundItem[], first: FoundItem): Placed {
    const { item } = first;
    const agents = [...new Set(group.map(({ agentHome }) => agentHome.agent.id))].sort();
    const inherited = this.inherited.filter((each) => agents.every((id) => each.agents?.includes(id) ?? true));
    const held = [...this.#held, ...inherited];
    const same = held.find((each) => contentHash(each) === contentHash(item));
    if (same) {
      if (same.agents && agents.some((id) => !same.agents?.includes(id))) {
        this.#put(same, [...new Set([...same.agents, ...agents])].sort(), false);
      }
      return { name: same.name, origin: same.origin };
    }
    const conflicting = item.kind === "rule"
      ? this.#earlierCopy(first)
      : held.find((each) =>
        each.kind === item.kind && each.name === item.name &&
        (each.agents?.some((id) => agents.some((own) => own === id)) ?? true)
      );
    if (conflicting) return { name: conflicting.name, origin: conflicting.origin, conflicts: true };
    const base = first.isInstructions ? instructionsName(first, agents) : item.name;
    const place = this.#freeName(item.kind, base, agents);
    if (item.kind === "rule" && place !== base) {
      const message = `becomes the rule ${place}, beside the kit's ${base}, whose text differs. ` +
        "If one is a version of the other, merge them in the kit.";
      this.scan.warn(item.origin, message);
    }
    const origin = `${this.folder}/${KINDS[item.kind].folder}/${place}${item.kind === "skill" ? "" : ".md"}`;
    const isNamedByPlace = !traitsOf(item.kind).namesItself;
    const document = isNamedByPlace || place === item.name ? item.document : {
      ...item.document,
      data: { ...item.document.data, name: item.name },
      repaired: [...item.document.repaired, "name"],
    };
    const placed = { ...item, document, origin, agents, name: isNamedByPlace ? place : item.name };
    this.#put(placed, agents, true);
    this.#held.push(placed);
    return { name: placed.name, origin };
  }

  writeAll(found: readonly FoundItem[]): Map<FoundItem, Placed> {
    return new Map([...Map.groupBy(found, ({ item }) => contentHash(item)).values()].flatMap((group) => {
      const first = group.find(({ isInstructions }) => isInstructions) ?? group[0];
      const placed = first && this.#write(group, first);
      return placed ? group.map((each) => [each, placed] as const) : [];
    }));
  }
}
