import { factsOf } from "../../../installers/installer.ts";
import { sharedFormatOf } from "../../../installers/native/mod.ts";
import { profileWideOwner } from "../../../installers/owners.ts";
import { instructionFile } from "../../agents/loading/places.ts";
import { isConfigPath, isStatePath } from "../../agents/machine_state.ts";
import { orElse } from "../../base/errors.ts";
import { dirname, relative } from "../../base/path.ts";
import { abbreviateHome, absolutePath, isWithin, shellQuote } from "../../base/paths.ts";
import { secretFileKind } from "../../base/secret_files.ts";
import { decodeLossily, encode, tryDecode } from "../../base/text.ts";
import { isExecutable } from "../../core/plan/whole.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { textsIn } from "../../gate/mod.ts";
import { isTextOrCode } from "../../gate/skill_files.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { holds } from "../../sources/when.ts";
import { doubtsAboutMode, isPrivate } from "../doubts.ts";
import { addDotfile, dotfileName, nativeName, nativePlace, recordNativeModes } from "../files.ts";
import { declaredPaths, type Home, sharedFolder } from "../homes.ts";
import { type Offer, offerOfNew } from "../offer.ts";
import { portableBytes } from "../portable.ts";
import { Survey } from "../survey.ts";

// Finds the other files of a set-up: those in the agents' folders, and those that its texts name.

/** A folder with more files than this is some program's, unless it is a known place or in git. */
const MOST_FILES = 200;
const MOST_BYTES = 1 << 20;

function sizeOf({ disk }: Survey, path: string): number {
  return disk.status(disk.real(path))?.size ?? 0;
}

function isScript(survey: Survey, path: string): boolean {
  if (/\.(?:sh|bash|zsh|fish|ps1|py|rb|pl|lua|[cm]?[jt]s)$/.test(path)) return true;
  return isExecutable(survey.modeOf(path)) && sizeOf(survey, path) <= MOST_BYTES &&
    tryDecode(orElse(() => survey.disk.bytes(path)) ?? new Uint8Array()) !== undefined;
}

/** Returns the paths that a text names. `folder` is the agent's, which its own variable or a bare name stands for. */
function pathsNamedIn(text: string, home: string, folder: string): string[] {
  const start = `~|${
    RegExp.escape(home)
  }|\\{\\{kitbag\\.home\\}\\}|\\$\\{?(?:HOME|(CLAUDE_CONFIG_DIR|[A-Z]+_HOME))(?::-[^}]*)?\\}?"?`;
  const absolute = [...text.matchAll(new RegExp(`(?:${start})/([\\w./@+-]*\\w)`, "g"))]
    .map(([, variable, rest]) => absolutePath(`./${rest}`, home, variable ? folder : home));
  const bare = [...text.matchAll(/^(?:\{file:)?([\w./-]+)\}?$(?![^])|(?<=^|\s)@([\w./-]*\w)/g)];
  return [...absolute, ...bare.map(([, whole, imported]) => absolutePath(whole ?? imported ?? "", folder, folder))];
}

/** Returns the offer of a file as one of `ID.files`, or as a dotfile at or below `destination`. */
export function fileOffer(survey: Survey, path: string, profile: string, destination?: string): Offer[] {
  const { disk, gate, context } = survey;
  const home = destination === undefined ? survey.homeOf(path) : undefined;
  const slot = home?.slot ?? profileWideOwner(profile);
  survey.accountFor(path);
  return survey.orSkip(path, () => {
    const bytes = portableBytes(disk.bytes(path) ?? new Uint8Array(), survey.valuesFor(slot));
    const neighbour = destination && isPrivate(survey, path)
      ? survey.walk(destination).find((each) => !isPrivate(survey, each))
      : undefined;
    const name = home ? relative(home.folder, path) : abbreviateHome(path, context.home);
    return [{
      ...offerOfNew({ kind: "file", name, path }, slot),
      value: tryDecode(bytes),
      inKit: home ? `${nativeName(home)}/${name}` : `files/${dotfileName(path, context.home)}`,
      doubts: [...gate.doubtsAboutFile({ path, bytes }), ...doubtsAboutMode(survey, path, neighbour ?? path)],
      write(kit) {
        if (!home) return addDotfile(survey, kit, profile, destination ?? path, path);
        kit.write(nativePlace(kit, home, path), bytes, "file", survey.modeOf(path));
        recordNativeModes(survey, kit, home, path);
      },
    }];
  });
}

/** Whether no finder and no artifact has a file, or a part of it. */
export function isFree(survey: Survey, path: string): boolean {
  return !survey.isAccountedFor(path) && !survey.isAccountedFor(survey.disk.real(path)) &&
    survey.partsIn(path).length === 0;
}

/** The files below one agent's folder, or the shared one, that nothing else accounts for. */
class FolderFiles {
  readonly offers: Offer[] = [];
  /** By path, those that are not offered yet. */
  readonly #rest: Set<string>;
  /** The clones of a repository, which are not entered. */
  readonly #clones: string[] = [];

  constructor(readonly survey: Survey, readonly folder: string, readonly profile: string, readonly home?: Home) {
    const { disk, context } = survey;
    const enter = (path: string): boolean => {
      const isOthers = survey.homeOf(path) !== home || (home && sharedFormatOf(path, home, context));
      if (isOthers || isStatePath(home?.agent, relative(folder, path)) || !isFree(survey, path)) return false;
      if (disk.lists(path, ".git")) this.#clones.push(path);
      return !disk.lists(path, ".git");
    };
    this.#rest = new Set(survey.walk(folder, enter));
  }

  #topOf(path: string): string {
    return relative(this.folder, path).split("/")[0] ?? "";
  }

  /** Agents keep adding folders for their own state, so one that neither the declaration nor the kit has waits for a yes. */
  #doubtsAboutFolder(path: string): Doubt[] {
    const name = /^(?:skills\/)?[^/]+(?=\/)/.exec(relative(this.folder, path))?.[0];
    const folder = `${this.folder}/${name}`;
    const isDeclared = name === "skills" || (this.home && declaredPaths(this.home.agent).includes(`{home}/${name}`));
    if (name === undefined || isDeclared || this.survey.disk.lists(folder, SKILL_FILE)) return [];
    if (this.survey.claims.some(({ artifact }) => artifact && isWithin(folder, artifact.path))) return [];
    const remedy = `If it is part of your set-up, run \`kitbag import ${shellQuote(folder)}\`.`;
    return [{ path: folder, reason: "is a folder that kitbag has not seen before", remedy, needs: "yes" }];
  }

  #offer(paths: readonly string[], doubtsOf: (path: string) => Doubt[] = () => []): Offer[] {
    const offers = paths.filter((path) => this.#rest.delete(path)).flatMap((path) =>
      fileOffer(this.survey, path, this.profile)
    );
    for (const offer of offers) offer.doubts.push(...doubtsOf(offer.path));
    this.offers.push(...offers);
    return offers;
  }

  /** Offers the configuration, and whatever one of `texts` names. It adds the texts of what it offers to those. */
  find(texts: string[]): void {
    const { survey, folder, home } = this;
    const sizes = Map.groupBy(this.#rest, (path) => this.#topOf(path));
    const isKnown = (path: string): boolean =>
      isConfigPath(home?.agent, relative(folder, path)) || survey.isInGit(path);
    const isLikely = (path: string): boolean =>
      (sizes.get(this.#topOf(path))?.length ?? 0) <= MOST_FILES && (/\.mdx?$/i.test(path) || isScript(survey, path));
    const likely = [...this.#rest].filter((path) => !isKnown(path) && isLikely(path));
    const sure = [
      ...[...this.#rest].filter(isKnown),
      ...likely.filter((path) => this.#doubtsAboutFolder(path).length === 0),
    ];
    texts.push(...travellingTexts(this.#offer(sure)));
    for (const text of texts) {
      if (this.#rest.size === 0) break;
      texts.push(...travellingTexts(this.#offer(pathsNamedIn(text, survey.context.home, folder))));
    }
    this.#offer(likely, (path) => this.#doubtsAboutFolder(path));
  }

  /** Names what was not offered, a folder's files as one. */
  nameRest(): void {
    const nameOf = (path: string): string => relative(this.folder, path);
    const groups = [...Map.groupBy(this.#rest, (path) => this.#topOf(path))]
      .map(([top, paths]) => paths.length > 2 ? `${top}/ (${paths.length} files)` : paths.map(nameOf).join(", "));
    const names = [...groups, ...this.#clones.map((path) => `${nameOf(path)}/`)].join(", ");
    const message = `skipped, as they may not be configuration: ${names}. \`kitbag import PATH\` takes one.`;
    if (names !== "") this.survey.warn(this.folder, message);
  }
}

export function travellingTexts(offers: readonly Offer[]): string[] {
  return offers.flatMap(({ action, doubts, value = null }) =>
    action === "removed" || doubts.length > 0 ? [] : textsIn(value)
  );
}

/** A file elsewhere in the home is taken if a setting names it, and if any other text does, only as a script. */
function namedElsewhere(
  survey: Survey,
  { agent, folder, profile }: Home,
  texts: readonly string[],
  settings: readonly string[],
): Offer[] {
  const { disk, context: { home } } = survey;
  const pathsIn = (of: readonly string[]): string[] => of.flatMap((text) => pathsNamedIn(text, home, folder));
  const needed = new Set(pathsIn(settings));
  const declared = Object.keys(survey.profileOf({ profile })?.files ?? {}).map((each) => absolutePath(each, home, "/"));
  const isUsersFile = (path: string): boolean =>
    isWithin(home, path) && !survey.homeOf(path) && !isWithin(sharedFolder(survey.context), path) &&
    orElse(() => disk.typeOf(path)) === "file" && !secretFileKind(path);
  const isNew = (path: string): boolean =>
    isFree(survey, path) && !survey.isInAccountedFolder(path) && !declared.some((each) => isWithin(each, path));
  const isWanted = (path: string): boolean =>
    isScript(survey, path) ||
    (needed.has(path) && sizeOf(survey, path) <= MOST_BYTES && /\.(?:md|txt|json|toml|ya?ml)$/.test(path));
  const named = [...new Set(pathsIn(texts))];
  const isState = (path: string): boolean => isWithin(folder, path) && isStatePath(agent, relative(folder, path));
  for (
    const path of named.filter((each) =>
      isState(each) && /\.(?:md|sh|py|[cm]?[jt]s)$/.test(each) && !each.includes("/plugins/")
    )
  ) {
    if (orElse(() => disk.typeOf(path)) !== "file" || !isFree(survey, path)) continue;
    survey.warn(path, `skipped: it lies among the agent's own state. \`kitbag import ${shellQuote(path)}\` takes it.`);
  }
  return named.filter((path) => isUsersFile(path) && isNew(path) && isWanted(path))
    .flatMap((path) => fileOffer(survey, path, profile));
}

/** Returns the offers of the Markdown outside the agent's folder that a text imports with `@`, at any depth. */
function importedElsewhere(survey: Survey, home: Home, path: string, seen = new Set([path])): Offer[] {
  const { disk, context } = survey;
  const text = orElse(() => disk.typeOf(path) === "file" ? decodeLossily(disk.bytes(path)) : "") ?? "";
  return [...text.matchAll(/(?<=^|\s)@([~\w./-]+\.md)\b/g)].flatMap(([, named = ""]) => {
    const imported = absolutePath(named, context.home, dirname(path));
    if (seen.has(imported) || !isWithin(context.home, imported) || orElse(() => disk.typeOf(imported)) !== "file") {
      return [];
    }
    seen.add(imported);
    const isNew = !survey.homeOf(imported) && isFree(survey, imported) && !survey.isInAccountedFolder(imported);
    const offers = isNew ? fileOffer(survey, imported, home.profile) : [];
    for (const { doubts } of offers) doubts.push(...doubtsAboutMode(survey, imported, path));
    return [...offers, ...importedElsewhere(survey, home, imported, seen)];
  });
}

/** Returns the offers of the files that are new in the folders that a profile's `files` copy. */
function newInDotfileFolders(survey: Survey): Offer[] {
  const { disk, context, context: { home }, gate: { kit } } = survey;
  return [...survey.resolved.profiles.values()].filter((profile) => profile.kit === kit).flatMap((profile) =>
    Object.entries(profile.files ?? {}).flatMap(([destination, [entry, ...variants]]) => {
      const folder = absolutePath(destination, home, "/");
      const origin = entry?.copy && variants.length === 0 && holds(entry.when, factsOf(profile, context)) &&
        absolutePath(entry.copy, home, kit);
      if (!origin || !isWithin(kit, origin) || disk.typeOf(origin) !== "folder") return [];
      const declarer = profile.filesFrom[destination] ?? profile.name;
      const offers = survey.walk(folder, (path) => isFree(survey, path)).flatMap((path) =>
        fileOffer(survey, path, declarer, folder)
      );
      // Programs keep their own state beside their configuration.
      const remedy = (path: string): string =>
        `If it is part of your set-up, run \`kitbag import ${shellQuote(path)}\`.`;
      for (
        const { path, doubts } of offers.filter(({ path, value }) => !isTextOrCode(path, encode(String(value ?? ""))))
      ) {
        doubts.push({ path, reason: "is new in a folder of dotfiles", remedy: remedy(path), needs: "yes" });
      }
      return offers;
    })
  );
}

/** `settings` are the texts of each home's settings, and `others` the offers of the other finders. */
export function fileOffers(survey: Survey, settings: ReadonlyMap<Home, string[]>, others: readonly Offer[]): Offer[] {
  const offers = newInDotfileFolders(survey);
  const all: string[] = [];
  for (const home of survey.homes) {
    const own = others.filter(({ slot, kind }) => slot === home.slot && kind !== "setting");
    const needing = [...settings.get(home) ?? [], ...travellingTexts(own.filter(({ kind }) => kind === "server"))];
    const texts = [...needing, ...travellingTexts(own)];
    const files = new FolderFiles(survey, home.folder, home.profile, home);
    files.find(texts);
    files.nameRest();
    offers.push(...files.offers, ...namedElsewhere(survey, home, texts, needing));
    const importers = [
      instructionFile(home, survey.context) ?? [],
      own.filter(({ kind }) => kind === "rule").map(({ path }) => path),
    ].flat();
    offers.push(...importers.flatMap((path) => importedElsewhere(survey, home, path)));
    all.push(...texts);
  }
  const [first] = survey.homes;
  if (!first) return offers;
  const shared = new FolderFiles(survey, sharedFolder(survey.context), first.profile);
  shared.find(all);
  shared.nameRest();
  return [...offers, ...shared.offers];
}
