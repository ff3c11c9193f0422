import { type ContentFolder, contentFolders } from "../../agents/loading/places.ts";
import { isStatePath } from "../../agents/machine_state.ts";
import { Exit, orElse } from "../../base/errors.ts";
import { basename, relative } from "../../base/path.ts";
import { abbreviateHome, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, sameBytes, tryDecode } from "../../base/text.ts";
import type { FolderFile } from "../../core/artifact.ts";
import { folderDigest } from "../../core/folder_files.ts";
import { type Side, sideOf } from "../../core/plan/compare.ts";
import { isExecutable } from "../../core/plan/whole.ts";
import { inheritedItems, itemsIn, ownFolders } from "../../edit/kit/own_kit.ts";
import { type Document, parseDocument } from "../../formats/frontmatter.ts";
import { ownKeysIn, withoutOwnKeys, withOwnKeys, withOwnList } from "../../formats/own_keys.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { isPackageFolder } from "../../gate/skill_files.ts";
import type { Item, Skill } from "../../sources/item.ts";
import { KINDS } from "../../sources/kinds.ts";
import { readMarkdownItem } from "../../sources/markdown_item.ts";
import { isInternal } from "../../sources/select.ts";
import { mainFileOf, SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { hiddenCharacters } from "../../sources/vet.ts";
import { doubtsAboutSkillFile } from "../doubts.ts";
import type { Home } from "../homes.ts";
import { KitWriter } from "../kit_writer.ts";
import { bothChanged, type Offer, offerOfNew, type Place } from "../offer.ts";
import { portable, portableBytes } from "../portable.ts";
import { Survey } from "../survey.ts";
import { contentDigest, forgetOriginals, originalOf, sideSinceImport } from "./originals.ts";

// Finds the rules, skills, subagents and commands that no artifact claims. Each goes into the kit as it is, with two
// keys in its frontmatter that say whose it is and where it lies. What cannot be an item is left to the finder of files.

/** How many grouping folders may lie between a folder of skills and a skill. */
const SKILL_GROUP_DEPTH = 2;

interface Found {
  kind: ContentFolder["kind"];
  /** Its name by its place. */
  name: string;
  path: string;
  /** The homes that it is for. The first has it in its own folder, if any does. */
  homes: Home[];
}

/** An item as the kit would have it, without our keys. */
interface Read extends Found {
  text: string;
  document: Document;
  /** A skill's other files, each with what the gate has against it. */
  files: Map<string, FolderFile & { doubts: Doubt[] }>;
}

function findIn(survey: Survey, { kind, folder, suffix = ".md" }: ContentFolder, homes: Home[]): Found[] {
  const { disk } = survey;
  const found: Found[] = [];
  const enter = (path: string): boolean => {
    const name = relative(folder, path);
    const home = survey.homeOf(path);
    const isState = isStatePath(home?.agent, relative(home?.folder ?? folder, path));
    if (isState || basename(name).startsWith(".") || survey.isAccountedFor(path)) return false;
    if (kind !== "skill") return true;
    if (!disk.lists(path, SKILL_FILE)) return name.split("/").length <= SKILL_GROUP_DEPTH && !disk.lists(path, ".git");
    if (!survey.isAccountedFor(`${path}/${SKILL_FILE}`)) found.push({ kind, name: basename(path), path, homes });
    return false;
  };
  const files = survey.walk(folder, enter).filter((path) =>
    path.endsWith(suffix) && !/^readme\./i.test(basename(path))
  );
  return kind === "skill"
    ? found
    : files.map((path) => ({ kind, name: relative(folder, path).slice(0, -suffix.length), path, homes }));
}

function findAll(survey: Survey): Found[] {
  const read = survey.homes.flatMap((home) => contentFolders(home, survey.context).map((place) => ({ home, place })));
  return [...Map.groupBy(read, ({ place }) => `${place.kind} ${place.folder}`).values()].flatMap((readers) => {
    const place = readers[0]?.place;
    if (!place || survey.isAccountedFor(place.folder)) return [];
    const owner = readers.find(({ home }) => home === survey.homeOf(place.folder))?.home;
    const homes = owner
      ? [owner]
      : readers.map(({ home }) => home).filter(({ profile }) => profile === readers[0]?.home.profile);
    return findIn(survey, place, homes);
  });
}

function placeName({ path, homes: [home] }: Found, userHome: string): string {
  return home && isWithin(home.folder, path)
    ? `${home.agent.id}:${relative(home.folder, path)}`
    : abbreviateHome(path, userHome);
}

/** Returns nothing for what our keys cannot be put into and taken out of again. Throws for what an install would refuse. */
function read(survey: Survey, found: Found): Read[] {
  const { disk, context: { home } } = survey;
  const { kind, name, path, homes } = found;
  const values = survey.valuesFor(homes[0]?.slot ?? "");
  const main = mainFileOf({ kind, origin: path });
  const live = tryDecode(disk.bytes(main) ?? new Uint8Array());
  if (live === undefined) return [];
  const text = portable(live, values);
  const marked = withOwnList(text, "installAt", [placeName(found, home)]);
  const asFile = kind === "skill" ? "subagent" : kind;
  const item = orElse(() =>
    readMarkdownItem(new SourceTree(disk, "/", true), { name: "", root: path }, asFile, main, name, marked)
  );
  if (!item?.installAt || item.agents || item.when || isInternal(item) || withoutOwnKeys(marked) !== text) return [];

  const files: Read["files"] = new Map();
  const isNoPackage = (each: string): boolean => {
    const isPackages = disk.typeOf(each) === "folder" && isPackageFolder(disk, each);
    if (isPackages) survey.warn(each, "skipped: it holds installed packages. Install them on each machine.");
    return !isPackages;
  };
  for (const file of kind === "skill" ? survey.walk(path, isNoPackage).filter((each) => each !== main) : []) {
    survey.orSkip(file, () => {
      const bytes = portableBytes(disk.bytes(file) ?? new Uint8Array(), values);
      const doubts = doubtsAboutSkillFile(survey, path, relative(path, file), bytes);
      files.set(relative(path, file), { bytes, executable: isExecutable(survey.modeOf(file)), doubts });
      return [];
    });
  }
  const asSkill: Skill = { ...item, kind: "skill", origin: path, description: "", files, pluginFiles: new Map() };
  for (const refusal of [{ ...item, text }, asSkill].flatMap(hiddenCharacters)) throw refusal;
  survey.accountFor(path);
  return [{ ...found, text, document: item.document, files }];
}

/** Returns the items of the kit that a profile gets, as they are written. */
function itemsOf(survey: Survey, home: Home): Item[] {
  const { machine, gate: { kit } } = survey;
  if (!survey.profileOf(home)) return [];
  const own = ownFolders(machine, kit, home.profile).flatMap((from) =>
    itemsIn(machine, from, { from, rule: true, internal: true })
  );
  return [...own, ...inheritedItems(machine, kit, home.profile)];
}

function digestOf(item: Item): string {
  return contentDigest(item.kind, item.document, item.kind === "skill" ? item.files : undefined);
}

/** Equal live items, which are one item of the kit. */
class NewItem {
  readonly first: Read;

  constructor(readonly survey: Survey, readonly copies: readonly [Read, ...Read[]], readonly home: Home) {
    [this.first] = copies;
  }

  /** Writes the main file at `origin`. The kit's `known` item keeps its other keys, agents and places. */
  #writeMain(kit: KitWriter, origin: string, text: string, known?: Item): void {
    const { copies, first: { kind, name, path: live }, survey } = this;
    const path = mainFileOf({ kind, origin });
    const ids = copies.flatMap(({ homes }) => homes.map(({ agent }) => agent.id));
    // A deletion in this same run, as in a move, has taken its agent and its place out of the kit's file.
    const current = kit.bytes(path);
    const { data } = parseDocument(decodeLossily(current), path, Exit.usage);
    const listed = (key: string): string[] => [data[key] ?? []].flat().map(String);
    const isNarrowed = current !== undefined && !sameBytes(current, survey.disk.bytes(path) ?? current);
    const others = isNarrowed || !current ? listed("agents") : known?.agents ?? [];
    const agents = known && !known.agents && others.length === 0 ? undefined : [...new Set([...others, ...ids])].sort();
    const places = [
      ...new Set([...listed("installAt"), ...copies.map((each) => placeName(each, survey.context.home))]),
    ];
    const keyed = withOwnKeys(text, ownKeysIn(decodeLossily(current ?? (known && survey.disk.bytes(path)))));
    const mode = kind === "skill" ? survey.modeOf(mainFileOf({ kind, origin: live })) : undefined;
    kit.requireInPlace(this.home.profile);
    kit.write(path, withOwnList(withOwnList(keyed, "agents", agents), "installAt", places), `${kind} ${name}`, mode);
    if (known) forgetOriginals(survey, known);
  }

  #freeOrigin(kit: KitWriter): string {
    const { first: { kind, name }, home } = this;
    const folder = `${kit.contentFolder(home.profile)}/${KINDS[kind].folder}`;
    const originOf = (each: string): string => `${folder}/${each}${kind === "skill" ? "" : ".md"}`;
    for (let count = 0;; count++) {
      const origin = originOf(count === 0 ? name : `${name}-${count === 1 ? home.agent.id : count}`);
      if (kit.isFree(origin)) return origin;
    }
  }

  /** The main file is one offer. Each other file of a skill that is in doubt is one of its own, and waits alone. */
  offers(known: Item | undefined, side: Side | undefined): Offer[] {
    const { survey, copies, first: { kind, name, path, text, files }, home } = this;
    const label = `${kind} ${name}`;
    const placesOf = (names: readonly string[]): Place[] =>
      copies.flatMap(({ path }) => names.map((file) => ({ path, file })));
    const inKit = known?.kind === "skill" ? known.files : new Map<string, FolderFile>();
    const isKnown = (file: string): boolean =>
      sameBytes(inKit.get(file)?.bytes ?? new Uint8Array(1), files.get(file)?.bytes ?? new Uint8Array());
    const waiting = [...files].filter(([file, { doubts }]) => doubts.length > 0 && !isKnown(file));
    const sure = [...files].filter((each) => !waiting.some(([file]) => file === each[0]));
    const writeFile = (kit: KitWriter, origin: string, [file, { bytes }]: [string, FolderFile]): void =>
      kit.write(`${origin}/${file}`, bytes, known && label, survey.modeOf(`${path}/${file}`));
    const kitsText = known && decodeLossily(survey.disk.bytes(mainFileOf(known)));
    const keepKits = (kit: KitWriter): void =>
      known && this.#writeMain(kit, known.origin, withoutOwnKeys(kitsText ?? ""), known);

    let written: [KitWriter, origin: string] | undefined;
    const base = { ...offerOfNew({ kind, name, path }, home.slot), settles: "into-kit" as const };
    const main: Offer = {
      ...base,
      action: side ? "changed" : "added",
      places: [
        ...copies.map(({ path }) => ({ path })),
        ...placesOf([SKILL_FILE, ...sure.map(([file]) => file), ...inKit.keys()]),
      ],
      value: text,
      inKit: `${KINDS[kind].folder}/${name}${kind === "skill" ? "" : ".md"}`,
      doubts: survey.gate.doubtsAboutFile({
        path: mainFileOf({ kind, origin: path }),
        bytes: encode(text),
        before: known && encode(kitsText ?? ""),
      }),
      ...side === "both" &&
        { conflict: bothChanged(name, `It differs from ${known?.origin}`), theirs: withoutOwnKeys(kitsText ?? "") },
      giveUp: keepKits,
      write: side === "kit" ? keepKits : (kit) => {
        const origin = known?.origin ?? this.#freeOrigin(kit);
        written = [kit, origin];
        this.#writeMain(kit, origin, text, known);
        for (const file of sure) writeFile(kit, origin, file);
        for (const file of inKit.keys()) {
          if (file !== SKILL_FILE && !files.has(file)) kit.remove(`${origin}/${file}`, label);
        }
      },
    };
    const rest = waiting.map((file): Offer => ({
      ...base,
      path: `${path}/${file[0]}`,
      places: placesOf([file[0]]),
      doubts: [...file[1].doubts, ...main.doubts],
      write: (kit) => written?.[0] === kit ? writeFile(kit, written[1], file) : undefined,
    }));
    return [main, ...rest];
  }
}

/** With `takesOver`, an original that an import of version 1 left in place is taken on though it has not changed. */
export function itemOffers(survey: Survey, takesOver: boolean): Offer[] {
  const all = findAll(survey).flatMap((found) => survey.orSkip(found.path, () => read(survey, found)));
  const identity = ({ kind, name, text, files, homes }: Read): string =>
    [homes[0]?.profile, kind, name, text, folderDigest(files)].join("\0");
  const itemsByProfile = new Map<string, Item[]>();
  return [...Map.groupBy(all, identity).values()].flatMap(([first, ...others]) => {
    const home = first?.homes[0];
    if (!first || !home) return [];
    const item = new NewItem(survey, [first, ...others], home);
    const ids = item.copies.flatMap(({ homes }) => homes.map(({ agent }) => agent.id));
    const held = itemsByProfile.getOrInsertComputed(home.profile, () => itemsOf(survey, home)).filter(({ kind }) =>
      kind === first.kind
    );
    const digest = contentDigest(
      first.kind,
      first.document,
      new Map([...first.files].filter(([, { doubts }]) => doubts.length === 0)),
    );

    const copy = held.filter((each) => originalOf(survey, home.slot, each)?.paths?.includes(first.path));
    const earlier = copy.find(({ aliases }) => aliases.includes(first.name)) ?? copy[0];
    if (earlier) {
      const side = sideSinceImport(survey, home.slot, earlier, digestOf(earlier), digest);
      return takesOver || side === "disk" || side === "both" ? item.offers(earlier, side ?? "disk") : [];
    }
    const isSwitchedOff = held.some(({ installAt }) => installAt?.includes(placeName(first, survey.context.home)));
    if (isSwitchedOff && survey.resolved.records.has(home.slot)) {
      return survey.skip(first.path, `the kit has a ${first.kind} for this place, which is switched off here`);
    }
    const namesakes = held.filter(({ origin, aliases, installAt }) =>
      installAt ? basename(origin, ".md") === basename(first.name) : aliases.includes(first.name)
    );
    const isSameText = (each: Item): boolean =>
      !each.installAt || withoutOwnKeys(survey.disk.text(mainFileOf(each)) ?? "") === first.text;
    const equal = namesakes.find((each) => digestOf(each) === digest && isSameText(each));
    const rival = namesakes.find(({ installAt, agents }) =>
      !installAt && (agents?.some((id) => ids.includes(id)) ?? true)
    );
    const side = !equal && rival ? sideOf({ kit: { digest: digestOf(rival) }, disk: { digest } }) : undefined;
    return item.offers(equal ?? rival, side);
  });
}
