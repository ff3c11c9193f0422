// Imports all of a profile that is not an item: settings, MCP servers and files.
import { furtherSettings, sharedFormatOf } from "../../../installers/native/mod.ts";
import { entryName, mergedSettings, readKitSettings, settingsLayers } from "../../../installers/native/settings.ts";
import { hasProfiles } from "../../agents/claude/profiles.ts";
import { settingsFile } from "../../agents/loading/places.ts";
import { isStatePath } from "../../agents/machine_state.ts";
import { orElse } from "../../base/errors.ts";
import { type Json, mapText } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { secretFileKind } from "../../base/secret_files.ts";
import { decodeLossily } from "../../base/text.ts";
import type { Artifact } from "../../core/artifact.ts";
import { type Receipt, receiptsIn } from "../../core/receipts.ts";
import type { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { openManifest } from "../../edit/kit/own_kit.ts";
import { installRecords } from "../../engine/installs.ts";
import { providerFile } from "../../kit/claude_variables.ts";
import { USER } from "../../state/state.ts";
import { declareServers } from "./declare_servers.ts";
import { dotfileHome, type FileHome, nativeHome } from "./file_homes.ts";
import { FileImport, unusualMode } from "./files.ts";
import { FolderFiles, isScript, MOST_BYTES, pathsNamedIn } from "./find_files.ts";
import { KitLayer, nativeValue, ownLayers, setNativeValue } from "./kit_settings.ts";
import { setEntriesLeft } from "./left_in_place.ts";
import type { ImportedHome, ImportScan } from "./scan.ts";
import { importSettings, type SettingsFile } from "./settings.ts";

/** Settings that name a path to allow or forbid it, and not because they need it. */
const ACCESS_KEYS = /permission|sandbox|deny|allow|exclude|ignore/i;

export class NativeImport {
  readonly #receipts: Receipt[];
  /** The files that hold a block or an entry of ours. */
  readonly #sharedFiles: ReadonlySet<string>;
  readonly #files: FileImport;
  /** The entries that become ours, each as its file and its name. */
  readonly #adopted = new Set<string>();
  /** By real path of an agent's settings, the kit's file for them. */
  readonly #settingsFiles = new Map<string, string>();
  /** The files that have been compared. */
  readonly #seen = new Set<string>();
  #hasSharedFolder = false;

  constructor(readonly scan: ImportScan, readonly kit: string) {
    this.#receipts = receiptsIn(scan.machine.draft, USER);
    this.#sharedFiles = new Set(this.#receipts.flatMap(({ part, path }) => part ? path : []));
    this.#files = new FileImport(scan, this.#receipts);
  }

  #mayAdopt(path: string): boolean {
    return this.scan.force || !this.scan.repositoryOf(path);
  }

  #settingsOf(editor: ManifestEditor, agentHome: ImportedHome, home: FileHome): SettingsFile[] {
    const { machine } = this.scan;
    const { agent, agent: { id, user: { settings, mcp, hook } }, folder, slot } = agentHome;
    const [context, { placeholders }] = [machine.contextAt(USER), home];
    const pathOf = (place: Parameters<typeof settingsFile>[0]): string => settingsFile(place, agentHome, context);
    const files: SettingsFile[] = [];
    if (settings) {
      const path = pathOf(settings);
      const shared = this.#settingsFiles.get(machine.disk.real(path));
      if (shared && !nativeValue(editor, id, "settings")) setNativeValue(editor, id, "settings", shared);
      const profile = machine.profile(this.kit, editor.profile);
      const parent = profile.extends === undefined ? undefined : machine.profile(this.kit, profile.extends);
      const isInstalled = installRecords(machine, USER).get(slot)?.kit === this.kit;
      files.push({
        path,
        format: settings.format,
        kind: "setting",
        selfSaved: isInstalled ? settings.selfSaved : [],
        serversKey: mcp && pathOf(mcp) === path ? mcp.key : undefined,
        declared: mergedSettings(settingsLayers({ profile, folder }, id, context)),
        layers: ownLayers(editor, agentHome, settings.format),
        inherited: parent &&
          mergedSettings(settingsLayers({ profile: { ...parent, vars: profile.vars }, folder }, id, context)),
        placeholders,
      });
    }
    const further = furtherSettings(agentHome, context).map((path) => ({ ...settings, path, key: undefined }));
    const apart = [hook && "format" in hook ? { ...hook, key: undefined } : [], mcp ?? []].flat()
      .map((place) => ({ ...place, path: pathOf(place) }));
    for (const { path, format, key: serversKey } of [...apart, ...further]) {
      const selfSaved = further.some((each) => each.path === path) ? files[0]?.selfSaved : undefined;
      const isApart = isWithin(folder, path) && !files.some((file) => file.path === path);
      if (!format || !isApart || isStatePath(agent, relative(folder, path))) continue;
      const origin = home.origins.get(path);
      const declared = origin ? readKitSettings(origin, placeholders, machine.disk).values : {};
      const layers = [KitLayer.ofFile(editor, origin ?? home.placeFor(path))];
      files.push({ path, format, kind: "setting", selfSaved, serversKey, declared, layers, placeholders });
    }
    if (hasProfiles(agent.id)) {
      const store = (map: Json): void => setNativeValue(editor, id, "provider", map);
      files.push({
        path: providerFile(folder),
        format: "env",
        kind: "provider",
        declared: machine.profile(this.kit, editor.profile).claude?.provider ?? {},
        layers: [KitLayer.ofMap(nativeValue(editor, id, "provider"), store)],
      });
    }
    return files;
  }

  /** Gives the texts of the settings that the kit carries. A file that is missing has had nothing removed from it. */
  #settings(editor: ManifestEditor, agentHome: ImportedHome, home: FileHome): string[] {
    const { scan, scan: { machine } } = this;
    const [texts, differing] = [new Array<string>(), new Array<string>()];
    const files = this.#settingsOf(editor, agentHome, home);
    const main = agentHome.agent.user.settings && files[0]?.path;
    for (const file of files) {
      const { path } = file;
      this.#seen.add(path);
      if (!machine.disk.typeOf(path) || scan.isOurs(path) || this.#isInKit(path)) continue;
      const outcome = importSettings(scan, agentHome, file, this.#receipts, this.#mayAdopt(path));
      for (const name of outcome.adopted) this.#adopted.add(`${path} ${name}`);
      differing.push(...outcome.differing);
      for (const { key, value } of outcome.carried) {
        if (!key.some((name) => ACCESS_KEYS.test(name)) || key[0] === "hooks") {
          mapText(value, (text) => (texts.push(text), text));
        }
      }
      const isNew = file.layers.some(({ before }) => before === "") && outcome.carried.length > 0;
      if (isNew) home.record(path, unusualMode(scan, path));
      const named = nativeValue(editor, agentHome.agent.id, "settings");
      if (path === main && typeof named === "string") {
        this.#settingsFiles.set(machine.disk.real(path), named);
      }
    }
    setEntriesLeft(machine.intent(USER), agentHome.slot, ["setting", "provider"], differing);
    return texts;
  }

  #isInKit(path: string): boolean {
    const { disk, context: { kitbagHome } } = this.scan.machine;
    return [this.kit, kitbagHome].some((own) => isWithin(disk.real(own), disk.real(path)));
  }

  /** Whether something other than the import of files accounts for a path. */
  #isSpokenFor(path: string): boolean {
    const { scan, scan: { machine } } = this;
    const context = machine.contextAt(USER);
    return this.#seen.has(path) || scan.claimed.has(path) || scan.isOurs(path) || this.#isInKit(path) ||
      this.#sharedFiles.has(machine.disk.real(path)) ||
      scan.agentHomes.some((agentHome) =>
        agentHome.folder === path || sharedFormatOf(path, agentHome, context) ||
        agentHome.agent.user.rules.some(({ file, write }) => file && !write && scan.pathOf(file, agentHome) === path)
      );
  }

  /** Gives the texts of those that the kit carries. */
  #take(home: FileHome, paths: Iterable<string>): string[] {
    return [...new Set(paths)].filter((path) => !this.#seen.has(path)).flatMap((path) => {
      this.#seen.add(path);
      const bytes = this.#files.take(home, path) ? this.scan.machine.disk.bytes(path) : undefined;
      return bytes ? decodeLossily(bytes) : [];
    });
  }

  /** Takes a folder's configuration, and then whatever of it a carried text names. Gives all carried texts. */
  #folder(home: FileHome, found: FolderFiles, known: readonly string[], named: readonly string[]): string[] {
    const { folder } = found;
    const pathOf = (name: string): string => `${folder}/${name}`;
    const all = new Set(found.names.map(pathOf));
    const texts = [
      ...named,
      ...this.#take(home, [...known, ...found.configuration([...home.origins.keys()]).map(pathOf)]),
    ];
    for (const text of texts) {
      // A setting may also name a file relative to the agent's folder.
      const whole = /^(?:\{file:)?([\w./-]+)\}?$/.exec(text)?.[1];
      const paths = pathsNamedIn(text, this.scan.machine.context.home, folder);
      if (whole) paths.push(absolutePath(whole, folder, folder));
      texts.push(...this.#take(home, paths.filter((path) => all.has(path))));
    }
    texts.push(...this.#take(home, found.admitted(this.#seen).map(pathOf)));
    found.listRest(this.#seen);
    return texts;
  }

  /** A file elsewhere in the home is taken if a setting names it, and if any other text does, only as a script. */
  #namedElsewhere(texts: readonly string[], settings: readonly string[], folder: string): string[] {
    const { scan, scan: { machine: { disk, context: { home } } } } = this;
    const pathsIn = (of: readonly string[]): string[] => of.flatMap((text) => pathsNamedIn(text, home, folder));
    const needed = pathsIn(settings);
    return [...new Set(pathsIn(texts))].filter((path) =>
      isWithin(home, path) && !scan.agentHomes.some((each) => isWithin(each.folder, path)) &&
      orElse(() => disk.typeOf(path)) === "file" && !secretFileKind(path) && !this.#isSpokenFor(path) &&
      ![...scan.claimed].some((claimed) => isWithin(claimed, path)) &&
      !this.#receipts.some((receipt) => isWithin(receipt.path, disk.real(path))) &&
      (isScript(scan, path) ||
        (needed.includes(path) && (disk.status(disk.real(path))?.size ?? 0) <= MOST_BYTES &&
          /\.(?:md|txt|json|toml|ya?ml)$/.test(path)))
    );
  }

  /** `itemTexts` are those of the items that the profile takes. */
  profile(editor: ManifestEditor, agentHomes: readonly ImportedHome[], itemTexts: readonly string[]): void {
    const { scan, scan: { machine } } = this;
    const servers = declareServers(scan, editor, agentHomes, this.#receipts, (path) => this.#mayAdopt(path));
    for (const name of servers.adopted) this.#adopted.add(name);
    const [elsewhere, carried] = [new Array<string>(), new Array<string>()];
    for (const agentHome of agentHomes) {
      const { agent, folder } = agentHome;
      const home = nativeHome(editor, agentHome);
      const settings = [...this.#settings(editor, agentHome, home), ...servers.texts];
      const known = [...home.origins.keys()].filter((path) =>
        !sharedFormatOf(path, agentHome, machine.contextAt(USER))
      );
      const found = new FolderFiles(scan, folder, agent, (path) => this.#isSpokenFor(path));
      const texts = this.#folder(home, found, machine.disk.typeOf(folder) ? known : [], [...settings, ...itemTexts]);
      machine.settle();
      home.save();
      carried.push(...texts);
      elsewhere.push(...this.#namedElsewhere(texts, settings, folder));
    }
    const home = dotfileHome(editor, agentHomes.map(({ slot }) => slot));
    const declared = Object.keys(machine.profile(this.kit, editor.profile).files ?? {})
      .map((destination) => absolutePath(destination, machine.context.home, "/"));
    const isDeclared = (path: string): boolean => declared.some((each) => isWithin(each, path));
    // A dotfile that was never here is the plan's to install, or to find in its way.
    const known = [...home.origins.keys()].filter((path) =>
      scan.isOurs(path) || machine.intent(USER).leftAs?.[home.owner]?.[path] !== undefined
    );
    this.#take(home, [...known, ...elsewhere.filter((path) => !isDeclared(path))]);
    if (!this.#hasSharedFolder) {
      const shared = `${machine.context.home}/.agents`;
      const found = new FolderFiles(scan, shared, undefined, (path) => isDeclared(path) || this.#isSpokenFor(path));
      this.#folder(home, found, [], carried);
    }
    this.#hasSharedFolder = true;
    machine.settle();
    home.save();
  }

  takeOver(): void {
    this.#files.takeOver();
  }

  adopts(artifact: Artifact): boolean {
    return artifact.kind === "entry" && this.#adopted.has(`${artifact.path} ${entryName(artifact.path, artifact)}`);
  }
}

/** Adds files of an installed agent's folder to its `ID.files`. Tells whether `path` is such a file or folder. */
export function addNativeFiles(scan: ImportScan, kit: string, path: string, files: readonly string[]): boolean {
  const { machine } = scan;
  const installed = installRecords(machine, USER);
  const agentHome = scan.agentHomes.find(({ folder, slot }) =>
    isWithin(folder, path) && installed.get(slot)?.kit === kit
  );
  if (!agentHome || files.some((file) => sharedFormatOf(file, agentHome, machine.contextAt(USER)))) return false;
  const home = nativeHome(openManifest(machine, kit, agentHome.profile), agentHome);
  const job = new FileImport(scan, []);
  for (const file of files) job.take(home, file);
  machine.settle();
  home.save();
  job.takeOver();
  return true;
}
