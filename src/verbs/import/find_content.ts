import type { RulePlace } from "../../agents/agent.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import type { RuleLocation } from "../../agents/loading/rules.ts";
import { inFile, orElse } from "../../base/errors.ts";
import { basename, dirname } from "../../base/path.ts";
import { FOLDER_MARKER, isWithin } from "../../base/paths.ts";
import { encode, withoutBom } from "../../base/text.ts";
import type { FolderFile } from "../../core/artifact.ts";
import { portableItem } from "../../engine/placeholders.ts";
import { outsideBlocks } from "../../formats/block.ts";
import { vaultIn } from "../../kit/vault.ts";
import { type Item, type MarkdownItem, type Rule, safeName, slug } from "../../sources/item.ts";
import { DEFINITION_KINDS, KINDS, traitsOf } from "../../sources/kinds.ts";
import { readMarkdownItem } from "../../sources/markdown_item.ts";
import { readSkill, SKILL_FILE, skillFileIn } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { hiddenCharacters } from "../../sources/vet.ts";
import { USER } from "../../state/state.ts";
import { importedBy, liveFiles, rulePlacesOf } from "./live_imports.ts";
import type { ImportedHome, ImportScan } from "./scan.ts";
import { admitsSkillFile, doubtsAboutMode } from "./vet.ts";

export interface FoundItem {
  item: Item;
  agentHome: ImportedHome;
  /** What has to leave the disk for the agent not to load it twice. An imported file goes with its importer. */
  original: string;
  /** The original is a link to a folder that may hold more than we import. */
  isBehindLink?: boolean;
  /** It is an agent's main instruction file, and has no name of its own. */
  isInstructions?: boolean;
  vault?: string;
  /** A file that the original imports, and that the kit has only as the text of a rule. */
  imports?: string;
  /** The original holds files that the kit does not get. */
  isPartial?: boolean;
}

/** What a program left in a skill's folder. */
export const LITTER = /(?:^|\/)(?:__pycache__|\.DS_Store)(?:\/|$)/;

/** Names what could not be read or may not be taken, with the way to take it. */
export function orSkip<T>(scan: ImportScan, path: string, read: () => T[]): T[] {
  return orElse(read, (error) => {
    const { path: at = path, line } = error.details;
    const why = at !== path ? error.located : line ? `${error.message}, on line ${line}` : error.message;
    return scan.skip(path, [`${why}.`, ...error.remedies.flatMap(({ text, flags }) => flags ? [] : text)].join(" "));
  });
}

/** Returns the item, unless the gate keeps it here. Throws for what an install would refuse. */
function vetted<T extends Item>({ gate }: ImportScan, item: T): T[] {
  for (const refusal of hiddenCharacters(item)) throw refusal;
  if (item.kind === "skill") return [item];
  return gate.admits(gate.doubtsAboutFile({ path: item.origin, bytes: encode(item.text) })) ? [item] : [];
}

/** The item, made to keep the place and the name that it has, where an install would give it others. */
function keepingName<T extends Item>(item: T, place: string): T {
  const { document, kind, name } = item;
  if (!traitsOf(kind).namesItself || (name === place && (document.data.name ?? name) === name)) return item;
  const data = { ...document.data, installAs: place };
  return {
    ...item,
    name: kind === "skill" ? safeName(place, item.origin) : name,
    installAs: place,
    document: { ...document, data, repaired: [...document.repaired, "installAs"] },
  };
}

/** An agent that takes no notice of a rule's globs has always loaded it. */
function scopedAsLoaded(rule: MarkdownItem, { scoping }: RulePlace): MarkdownItem {
  const { data, repaired } = rule.document;
  if (!(data.globs ?? data.applyTo) || data.paths || (scoping && scoping !== "paths")) return rule;
  const always = { data: { ...data, alwaysApply: true }, repaired: [...repaired, "alwaysApply"] };
  return { ...rule, document: { ...rule.document, ...always } };
}

class ContentFinder {
  constructor(readonly scan: ImportScan, readonly agentHome: ImportedHome, readonly live: ReadonlySet<string>) {}

  get disk(): ImportScan["machine"]["disk"] {
    return this.scan.machine.disk;
  }

  #isPassedOver(path: string): boolean {
    return this.scan.isOurs(path) || this.live.has(this.disk.ownPath(path));
  }

  #plainRule(path: string, name: string, data: Rule["document"]["data"] = {}): Rule[] {
    const text = withoutBom(inFile(path, () => outsideBlocks(this.disk.text(path) ?? "")));
    const document = { data, yaml: undefined, body: text, repaired: [] };
    this.scan.claimed.add(path);
    return vetted<Rule>(this.scan, {
      kind: "rule",
      name,
      aliases: [name],
      origin: path,
      plugin: { name: "", root: "" },
      document,
      text,
    });
  }

  /** A rule's `@path` is made inert, so each file that it names becomes a rule of its own, for the same `paths`. */
  #withImports(found: FoundItem, place: RulePlace): FoundItem[] {
    const { item: { origin, document: { data: { paths } } }, agentHome, original } = found;
    const imported = importedBy(this.scan, agentHome, place, origin);
    const rules = imported.flatMap(({ path, importedBy }) => {
      if (!this.scan.gate.admits(doubtsAboutMode(this.scan, path, importedBy ?? origin))) return [];
      const name = slug(basename(path).replace(/\.md$/i, "")) || "imported";
      return this.#plainRule(path, name, paths ? { paths } : {}).map((item) => ({ item, agentHome, original }));
    });
    if (rules.length < imported.length) {
      this.scan.claimed.add(original);
      return [];
    }
    return [found, ...rules].map((each) => ({ ...each, imports: imported[0]?.path }));
  }

  #instructionsAt({ path, place }: RuleLocation): FoundItem[] {
    return orSkip(this.scan, path, () => {
      if (this.disk.typeOf(path) !== "file" || this.#isPassedOver(path)) return [];
      const [whole] = this.#plainRule(path, "instructions");
      if (!whole?.text.trim()) return [];
      // The vault is a path of this machine, which the manifest can say for every machine.
      const vault = vaultIn(whole.text, this.scan.machine.context.home);
      const text = vault ? whole.text.replace(/^Brain vault: .*\r?\n?/m, "") : whole.text;
      const item = { ...whole, text, document: { ...whole.document, body: text } };
      return this.#withImports({
        item,
        agentHome: this.agentHome,
        original: path,
        isInstructions: true,
        vault: text === whole.text ? undefined : vault,
      }, place);
    });
  }

  instructions(): FoundItem[] {
    const places = rulePlacesOf(this.scan, this.agentHome);
    const files = places.locations.filter(({ place }) => place.file !== undefined);
    const found: FoundItem[] = [];
    // To take a file that hides another of the agent's would bring that one to light.
    const hiding = new Set<string>();
    for (const location of files) {
      const { path, place } = location;
      const hider = places.hiderOf(location, []);
      if (!hider || place.legacy || places.usersText(path).trim() === "") continue;
      hiding.add(hider);
      this.scan.claimed.add(path);
      this.scan.skip(hider, `it hides ${basename(path)}. Merge the two, and import again.`);
    }
    for (const location of files) {
      if (!hiding.has(location.path) && !places.hiderOf(location, [])) found.push(...this.#instructionsAt(location));
    }
    return found;
  }

  markdown(kind: MarkdownItem["kind"], folder: string, place: RulePlace = {}): FoundItem[] {
    const { suffix = ".md" } = place;
    const tree = new SourceTree(this.disk, "/", true);
    const found = tree.walk(folder).flatMap((name) => {
      const path = `${folder}/${name}`;
      if (this.#isPassedOver(path) || /(?:^|\/)\./.test(name)) return [];
      if (!name.endsWith(suffix) || /^readme\./i.test(basename(name))) return [];
      const link = name.split("/").slice(0, -1).map((_, index, parts) =>
        `${folder}/${parts.slice(0, index + 1).join("/")}`
      )
        .find((each) => this.disk.status(this.disk.ownPath(each))?.type === "link");
      return orSkip(this.scan, path, () => {
        const placeName = name.slice(0, -suffix.length);
        const [read] = vetted(this.scan, readMarkdownItem(tree, { name: "", root: folder }, kind, path, placeName));
        this.scan.claimed.add(path);
        if (!read) return [];
        const item = keepingName(kind === "rule" ? scopedAsLoaded(read, place) : read, placeName);
        const own = { item, agentHome: this.agentHome, original: link ?? path };
        return (kind === "rule" ? this.#withImports(own, place) : [own])
          .map((each) => ({ ...each, isBehindLink: link !== undefined }));
      });
    });
    this.scan.notices.push(...tree.notices.filter(({ cause }) => cause === "skipped"));
    return found;
  }

  skills(folder: string): FoundItem[] {
    return this.disk.list(folder).filter((name) => !name.startsWith(".")).flatMap((name) => {
      const path = `${folder}/${name}`;
      return orSkip(this.scan, path, () => {
        if (this.disk.typeOf(`${path}/${FOLDER_MARKER}`)) return [];
        if (this.scan.isOurs(path) || this.scan.isOurs(`${path}/${SKILL_FILE}`)) return [];
        const tree = new SourceTree(this.disk, "/", true);
        if (!skillFileIn(tree, path)) return [];
        const skill = readSkill(tree, { name: "", root: path }, path);
        const copy = `${this.scan.gate.kit}/${KINDS.skill.folder}/${name}`;
        const admits = ([file, { bytes }]: [string, FolderFile]): boolean => {
          const before = orElse(() => this.disk.bytes(`${copy}/${file}`));
          return admitsSkillFile(this.scan, path, file, { bytes, before });
        };
        const all = [...skill.files].filter(([file]) => !LITTER.test(file));
        this.scan.claimed.add(path);
        if (!all.filter(([file]) => file === SKILL_FILE).every(admits)) return [];
        const files = new Map(all.filter((each) => each[0] === SKILL_FILE || admits(each)));
        return vetted(this.scan, { ...skill, files }).map((read) => (
          {
            item: keepingName(read, name),
            agentHome: this.agentHome,
            original: path,
            isPartial: files.size < all.length,
          }
        ));
      });
    });
  }
}

/** The folders that hold an agent's items in a kit's own form. Of several for skills, the first is the one that we write. */
export function contentFolders(
  scan: ImportScan,
  agentHome: ImportedHome,
): { kind: MarkdownItem["kind"] | "skill"; folder: string; place?: RulePlace }[] {
  const { user } = agentHome.agent;
  return [
    // A folder that is read only where the settings list it holds files that those settings name.
    ...user.rules.flatMap((place) =>
      place.folder && !place.listedIn
        ? { kind: "rule" as const, folder: scan.pathOf(place.folder, agentHome), place }
        : []
    ),
    ...skillFolders(agentHome, scan.machine.contextAt(USER)).map((folder) => ({ kind: "skill" as const, folder })),
    ...DEFINITION_KINDS.flatMap((kind) => {
      const place = user[KINDS[kind].place];
      return place?.format === "claude" ? { kind, folder: scan.pathOf(place.folder, agentHome) } : [];
    }),
  ];
}

/** The agents' main instruction files that hold text of the user's own. */
export function ownInstructions(scan: ImportScan): string[] {
  const found = scan.agentHomes.flatMap((agentHome) => new ContentFinder(scan, agentHome, new Set()).instructions());
  return [...new Set(found.filter(({ isInstructions }) => isInstructions).map(({ original }) => original))];
}

/** Of an agent's skills with one name, the nearest is its own. The rest are left to the other agents that read them. */
function withoutBorrowedNamesakes(scan: ImportScan, found: readonly FoundItem[]): FoundItem[] {
  const skills = found.filter(({ item }) => item.kind === "skill");
  const distance = ({ agentHome, original }: FoundItem): number =>
    isWithin(agentHome.folder, original) ? 0 : scan.agentHomes.some(({ folder }) => isWithin(folder, original)) ? 2 : 1;
  const isReadByOthers = ({ agentHome, original }: FoundItem): boolean =>
    scan.agentHomes.some((other) =>
      other !== agentHome && skillFolders(other, scan.machine.contextAt(USER)).includes(dirname(original))
    );
  const borrowed = skills.filter((each) =>
    skills.some((other) => other.item.name === each.item.name && distance(other) < distance(each)) &&
    isReadByOthers(each)
  );
  return found.filter((each) => !borrowed.includes(each));
}

/** The instructions, rules, skills, subagents and commands that the user made, once for each agent that reads them. */
export function findContent(scan: ImportScan): FoundItem[] {
  const live = liveFiles(scan);
  return scan.agentHomes.flatMap((agentHome) => {
    const finder = new ContentFinder(scan, agentHome, live);
    return withoutBorrowedNamesakes(scan, [
      ...finder.instructions(),
      ...contentFolders(scan, agentHome).flatMap(({ kind, folder, place }) =>
        kind === "skill" ? finder.skills(folder) : finder.markdown(kind, folder, place)
      ),
    ]);
  }).map((each) => ({ ...each, item: portableItem(each.item, scan.machine.context.home) }));
}
