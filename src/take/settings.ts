import { furtherSettings } from "../../installers/native/mod.ts";
import { isEmptyContainer, type Leaf, leavesOf } from "../../installers/native/settings.ts";
import { trackedOwner } from "../../installers/owners.ts";
import { staysInClone } from "../../installers/tracked/artifacts.ts";
import { personalSettingsOf, serversOf } from "../../installers/tracked/places.ts";
import { hasProfiles } from "../agents/claude/profiles.ts";
import { loadingOf, type ScopeContext, settingsFile } from "../agents/loading/places.ts";
import { isStatePath, stateKeyOf } from "../agents/machine_state.ts";
import type { Context } from "../base/context.ts";
import { inFile, orElse } from "../base/errors.ts";
import { canonicalJson, type Json, parseExactly, valueAt } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { isWithin, shellQuote } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import { type EntryArtifact, isRecognised, itemOf, type Part } from "../core/artifact.ts";
import { revertPart } from "../core/parts.ts";
import { type Claim, partId } from "../core/plan/claims.ts";
import type { Difference } from "../core/plan/compare.ts";
import { detailOf, type Nameable, qualifiedName } from "../engine/naming.ts";
import { parseData, parseFile } from "../formats/data.ts";
import type { EntryFormat } from "../formats/editor.ts";
import { CONFLICT, mergeValues } from "../formats/merge.ts";
import type { Doubt } from "../gate/doubt.ts";
import type { Setting } from "../gate/logins.ts";
import { doubtsAboutLoss } from "../gate/losses.ts";
import { textsIn } from "../gate/mod.ts";
import { providerFile } from "../kit/claude_variables.ts";
import { nativeOf } from "../kit/profile.ts";
import { nativeName, nativePlace, recordNativeModes } from "./files.ts";
import type { Home } from "./homes.ts";
import { KitWriter } from "./kit_writer.ts";
import { type SettingsPlaces, SettingsWriter } from "./layers.ts";
import { belongsIn, bothChanged, type Offer, offerAt, offerOfNew } from "./offer.ts";
import { losesVariable, portableValue } from "./portable.ts";
import { Survey } from "./survey.ts";

// What this machine added, changed or removed in its files of settings.

/** A live file that holds entries. */
interface SettingsFile {
  path: string;
  format: EntryFormat;
  home: Home;
  kind: "setting" | "provider";
  /** The top-level keys that the agent saves by itself. */
  selfSaved?: readonly string[];
  /** The key that holds MCP servers, which are declared apart. */
  serversKey?: readonly string[];
  /** It is the file that `ID.settings` is for. */
  isMain?: boolean;
  /** For a tracked repository's personal settings, their file in the kit. */
  inKit?: string;
}

function settingsFilesOf(home: Home, context: ScopeContext): SettingsFile[] {
  const { agent, folder } = home;
  const { settings, mcp, hook } = loadingOf(home, context);
  const selfSaved = settings?.selfSaved;
  const pathOf = (place: Parameters<typeof settingsFile>[0]): string => settingsFile(place, home, context);
  const declared = [settings, mcp, hook && "format" in hook ? hook : undefined].flatMap((place) =>
    place ? { path: pathOf(place), format: place.format, isMain: place === settings } : []
  );
  const further = settings && context.root === undefined
    ? furtherSettings(home, context).map((path) => ({ path, format: settings.format, isMain: false }))
    : [];
  const files = [...Map.groupBy([...declared, ...further], ({ path }) => path).values()].flatMap(([first]) =>
    first ?? []
  )
    .filter(({ path, isMain }) => isMain || (isWithin(folder, path) && !isStatePath(agent, relative(folder, path))))
    .map((file): SettingsFile => {
      const serversKey = mcp && pathOf(mcp) === file.path ? mcp.key : undefined;
      return { ...file, home, kind: "setting", selfSaved, serversKey };
    });
  const provider: SettingsFile = { path: providerFile(folder), format: "env", home, kind: "provider" };
  return hasProfiles(agent.id) && context.root === undefined ? [...files, provider] : files;
}

/** Returns the agents whose settings a project's kit generates. Any other's are the repository's own, and stay as they are. */
function teamSettingsHomes({ resolved, context }: Survey): Home[] {
  return resolved.agentInstalls.flatMap(({ agent, folder, profile, owner: slot }) =>
    context.isTeams && profile && nativeOf(profile, agent.id).settings
      ? { agent, folder, slot, profile: profile.name }
      : []
  );
}

function personalFiles({ tracked, context }: Survey): SettingsFile[] {
  return tracked.flatMap((home) =>
    personalSettingsOf(home, context).map(({ live: path, format, inKit, at }): SettingsFile => ({
      path,
      format,
      inKit,
      kind: "setting",
      home: { ...home, profile: home.profile.name, slot: trackedOwner(home.slot, at) },
      serversKey: serversOf(home, context).find(({ live }) => live === path)?.key,
    }))
  );
}

function startsWith(key: readonly string[], start: readonly string[]): boolean {
  return start.every((name, depth) => key[depth] === name);
}

/** Returns the entries of a file, less the hooks that kitbag wrote. */
function leavesIn(survey: Survey, path: string, format: EntryFormat): Leaf[] {
  const hooks = survey.partsIn(path).flatMap(({ part }) => part && isRecognised(part) ? [part] : []);
  return inFile(path, () => {
    const text = hooks.reduce((rest, part) => revertPart(rest, part, undefined, {}), survey.disk.text(path) ?? "");
    return leavesOf(parseData(text, format), format);
  });
}

/** A hook of ours is known by its command even where there is no receipt for it. */
function isOurs({ key, value }: Leaf, { kitbagHome }: Context): boolean {
  if (key[0] !== "hooks" && key[0] !== "statusLine") return false;
  const text = JSON.stringify(value);
  return isEmptyContainer(valueAt(value, ["hooks"])) || text.includes(`${kitbagHome}/`) ||
    text.includes(".agents/kitbag/");
}

function selfSavedDoubt(thing: Nameable, value: Json | undefined): Doubt {
  const { path, name } = thing;
  return {
    path,
    reason: `${name} = ${JSON.stringify(value ?? null)} was saved by the agent itself`,
    remedy: `\`kitbag push --only ${shellQuote(qualifiedName(thing))}\` makes it every machine's.`,
    needs: "yes",
  };
}

function placesFor(
  survey: Survey,
  kit: KitWriter,
  { path, format, home, kind, isMain, inKit }: SettingsFile,
): SettingsPlaces {
  const { profile, agent: { id }, slot } = home;
  const values = survey.valuesFor(slot);
  if (inKit) return { live: path, file: inKit, values };
  if (kind === "provider") return { live: path, declared: kit.at(profile, id, "provider"), values: undefined };
  if (isWithin(home.folder, path)) recordNativeModes(survey, kit, home, path);
  if (!isMain) return { live: path, file: nativePlace(kit, home, path), values };
  const file = `${kit.kit}/${nativeName(home)}.${format === "toml" ? "toml" : "json"}`;
  return { live: path, declared: kit.at(profile, id, "settings"), file, values };
}

/** Returns the offers of the entries that no artifact claims. */
function newEntries(
  survey: Survey,
  file: SettingsFile,
  leaves: readonly Leaf[],
  emptied: ReadonlySet<string>,
): Offer[] {
  const { path, format, home: { agent, slot }, kind, serversKey, selfSaved } = file;
  const claims = survey.partsIn(path);
  const isFirst = !survey.resolved.records.has(slot);
  const isContainer = ({ artifact }: Claim): boolean => artifact?.kind === "entry" && isEmptyContainer(artifact.value);
  const claimed = new Set(claims.flatMap(({ part, editedAs = part }) => editedAs ? partId(editedAs) : []));
  const holders = new Set(
    claims.filter((claim) => !isContainer(claim)).flatMap(({ part }) => part ? partId(part) : []),
  );
  const state = new Set<string>();
  let places: [KitWriter, SettingsPlaces] | undefined;
  const offers = leaves.flatMap((leaf): Offer[] => {
    const { key, item, value } = leaf;
    const name = key.join(".");
    const part: Part = { kind: "entry", format, key, item };
    const isHeld = key.some((_, depth) => holders.has(canonicalJson(key.slice(0, depth + 1))));
    if (claimed.has(partId(part)) || isHeld || (serversKey && startsWith(key, serversKey))) return [];
    const stateKey = stateKeyOf(agent, key, value) ?? (file.inKit && staysInClone({ agent }, key) ? key[0] : undefined);
    if (stateKey) state.add(stateKey);
    // Removing an entry can leave its map or list behind, and nobody chose that.
    const isLeftover = isEmptyContainer(value) && !item && !isFirst && !emptied.has(name);
    if (stateKey || isLeftover || isOurs(leaf, survey.context) || (name === "$schema" && leaves.length === 1)) {
      return [];
    }
    const isSelfSaved = selfSaved?.includes(key[0] ?? "") && !isFirst;
    return [{
      ...offerOfNew({ kind, name, detail: detailOf(part), path }, slot, part),
      value,
      isSelfSaved,
      doubts: isSelfSaved ? [selfSavedDoubt({ kind, name, path, slot }, value)] : [],
      write(kit) {
        if (places?.[0] !== kit) places = [kit, placesFor(survey, kit, file)];
        SettingsWriter.for(survey, ...places).edits.push({ key, isItem: item !== undefined, to: value });
      },
    }];
  });
  const message = `this machine's own state stays here: ${[...state].join(", ")}`;
  if (state.size > 0) survey.notices.push({ level: "info", path, message });
  return offers;
}

/** Returns the kit's value for an entry as it is written there, with its placeholders. */
function asWritten(survey: Survey, { origin, key }: EntryArtifact): Json {
  if (origin.via !== "entry") return null;
  const data = orElse(() => parseFile(origin.path, survey.disk.text(origin.path) ?? ""));
  const listed = origin.declared && /\.ya?ml$/.test(origin.path) && valueAt(data, origin.declared.key.slice(0, 2));
  const layers = listed ? [listed].flat().map((layer) => valueAt(layer, ["merge"]) ?? layer) : [data];
  return layers.map((layer) => valueAt(layer, key)).findLast((value) => value !== undefined) ?? null;
}

function changedEntry(survey: Survey, difference: Difference, artifact: EntryArtifact): Offer {
  const { side, base, kit, disk, claim } = difference;
  const { path, format, key, item, origin, ifAbsent } = artifact;
  const offer = offerAt(difference);
  const { declared, path: holder } = origin.via === "entry" ? origin : { declared: undefined, path: "" };
  const values = offer.kind === "provider" ? undefined : survey.valuesFor(offer.slot);
  const baseText = side === "both" ? base?.content?.() : undefined;
  const last = claim.editedAs ? itemOf(claim.receipt?.part) : baseText && parseExactly(decodeLossily(baseText));
  const merged = last === undefined
    ? undefined
    : mergeValues({ base: last, ours: disk?.value, theirs: kit?.value }, format, key);
  const isConflict = side === "both" && !ifAbsent && (merged === undefined || merged === CONFLICT);
  const to = merged === undefined || merged === CONFLICT ? disk?.value : merged;
  const written = item || to === undefined ? null : asWritten(survey, artifact);
  if (losesVariable(written, portableValue(to ?? null, values, written))) {
    return { ...offer, conflict: belongsIn(holder, offer.name, "The kit fills it in from a variable") };
  }
  const home = survey.homes.find(({ slot }) => slot === offer.slot);
  const newFile = home && declared && `${declared.kit}/${nativeName(home)}.${format === "toml" ? "toml" : "json"}`;
  return {
    ...offer,
    value: disk ? disk.value : kit?.value,
    theirs: isConflict ? kit?.value : undefined,
    conflict: isConflict ? bothChanged(offer.name, "The kit has another value") : undefined,
    isSelfSaved: ifAbsent,
    doubts: ifAbsent ? [selfSavedDoubt(offer, disk?.value)] : [],
    write: (writer) =>
      SettingsWriter.for(survey, writer, { live: path, declared, file: declared ? newFile : holder, values })
        .edits.push({ key, isItem: item !== undefined, from: kit?.value, to }),
  };
}

/** Gives each offer of one file the gate's doubts, which depend on the file's other entries too. */
function addDoubts(survey: Survey, path: string, leaves: readonly Leaf[], offers: readonly Offer[]): void {
  const { gate } = survey;
  const settingOf = ({ places: [place], value = null }: Offer): Setting => (
    { key: place?.part?.kind === "entry" ? place.part.key : [], value }
  );
  const settingsThat = (action: Offer["action"]): Setting[] =>
    offers.filter((each) => each.action === action).map(settingOf);
  const ours = survey.partsIn(path).flatMap(({ artifact, receipt }) =>
    receipt && artifact?.kind === "entry" && artifact.origin.via === "entry" ? [artifact] : []
  );
  const loss = doubtsAboutLoss(path, ours, settingsThat("removed"), settingsThat("added"));
  // The launcher guards the login of a profile whose provider.env names a server.
  const ofProviders = gate.doubtsAboutProviders(path, offers[0]?.kind === "provider" ? [] : leaves);
  for (const offer of offers) {
    const setting = settingOf(offer);
    offer.doubts.push(
      ...offer.action === "removed" ? loss : gate.doubtsAboutSetting(path, setting),
      ...ofProviders(setting),
    );
  }
}

/** `differences` are those of entries. The second result has the texts of the settings that may name a file. */
export function settingOffers(survey: Survey, differences: readonly Difference[]): [Offer[], Map<Home, string[]>] {
  const { disk, context } = survey;
  const changedByFile = Map.groupBy(differences, ({ claim }) => claim.path);
  const files = [...survey.homes, ...teamSettingsHomes(survey)].flatMap((home) => settingsFilesOf(home, context))
    .concat(personalFiles(survey)).filter(({ path }) =>
      orElse(() => disk.typeOf(path)) === "file" && !survey.isAccountedFor(path) && !survey.isInAccountedFolder(path)
    );
  for (const { path } of files) survey.accountFor(path);
  const fileByReal = Map.groupBy(files, ({ path }) => disk.real(path));
  const texts = new Map<Home, string[]>();
  const offers = [...new Set([...fileByReal.keys(), ...changedByFile.keys()])].flatMap((real) => {
    const [file] = fileByReal.get(real) ?? [];
    const changed = (changedByFile.get(real) ?? []).flatMap((difference) => {
      const { artifact } = difference.claim;
      return artifact?.kind === "entry" ? { difference, artifact } : [];
    });
    const { path = real, format = "json" } = file ?? changed[0]?.artifact ?? {};
    return survey.orSkip(path, () => {
      const leaves = leavesIn(survey, path, format);
      const ofFile = changed.map(({ difference, artifact }) => changedEntry(survey, difference, artifact));
      const emptied = new Set(ofFile.flatMap(({ action, name }) => action === "removed" ? name : []));
      const all = file ? [...ofFile, ...newEntries(survey, file, leaves, emptied)] : ofFile;
      if (all.length > 0) addDoubts(survey, path, leaves, all);
      if (file) texts.getOrInsert(file.home, []).push(...namingTexts(file.home, leaves, all));
      return all;
    });
  });
  return [offers, texts];
}

/** Settings that name a path to allow or forbid it, and not because they need it. */
const ACCESS_KEYS = /permission|sandbox|deny|allow|exclude|ignore/i;

/** Returns the texts of the settings that travel, and would need any file that they name. */
function namingTexts({ agent }: Home, leaves: readonly Leaf[], offers: readonly Offer[]): string[] {
  const withheld = new Set(offers.filter(({ doubts }) => doubts.length > 0).map(({ value }) => value));
  return leaves.filter(({ key, value }) =>
    (key[0] === "hooks" || !key.some((name) => ACCESS_KEYS.test(name))) && !withheld.has(value) &&
    !stateKeyOf(agent, key, value)
  ).flatMap(({ value }) => textsIn(value));
}
