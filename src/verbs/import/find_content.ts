import { basename } from "node:path";
import { reachedFrom } from "../../agents/loading/imports.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { RulePlaces } from "../../agents/loading/rules.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { Exit, inFile, KitbagError, orElse } from "../../base/errors.ts";
import { FOLDER_MARKER } from "../../base/paths.ts";
import { kindOfText, tokenLine } from "../../base/secret_scan.ts";
import { encode, tryDecode, withoutBom } from "../../base/text.ts";
import type { FolderFile } from "../../core/artifact.ts";
import { outsideBlocks } from "../../formats/block.ts";
import { vaultIn } from "../../kit/vault.ts";
import { type Item, type MarkdownItem, type Rule, slug } from "../../sources/item.ts";
import { DEFINITION_KINDS, KINDS } from "../../sources/kinds.ts";
import { readMarkdownItem } from "../../sources/markdown_item.ts";
import { readSkill, SKILL_FILE, skillFileIn } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { hiddenCharacters } from "../../sources/vet.ts";
import { USER } from "../../state/state.ts";
import type { ImportedHome, ImportScan } from "./scan.ts";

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
}

const NOT_CONTENT = /(?:^|\/)(?:__pycache__|\.DS_Store)(?:\/|$)/;

function filesOf(item: Item): ReadonlyMap<string, FolderFile> {
  return item.kind === "skill" ? item.files : new Map([["", { bytes: encode(item.text) }]]);
}

/** Refuses what an install would refuse, and what must not be pushed. */
function vetted<T extends Item>(item: T): T {
  for (const [name, { bytes }] of filesOf(item)) {
    const line = tokenLine(tryDecode(bytes) ?? "", kindOfText(name || item.origin));
    if (line) {
      throw new KitbagError(Exit.refused, "it holds a credential", {
        path: name ? `${item.origin}/${name}` : item.origin,
        line,
      });
    }
  }
  for (const refusal of hiddenCharacters(item)) throw refusal;
  return item;
}

class ContentFinder {
  constructor(readonly scan: ImportScan, readonly agentHome: ImportedHome) {}

  get disk(): ImportScan["machine"]["disk"] {
    return this.scan.machine.disk;
  }

  #orSkip(path: string, read: () => FoundItem[]): FoundItem[] {
    return orElse(read, (error) => {
      const { path: at = path, line } = error.details;
      return this.scan.skip(
        path,
        at !== path ? error.located : line ? `${error.message}, on line ${line}` : error.message,
      );
    });
  }

  /** A file that is more private than the one that it belongs to was hidden on purpose, and a kit would show it. */
  #refusePrivate(path: string, belongsTo: string): void {
    if (!this.scan.isPrivate(path) || this.scan.isPrivate(belongsTo)) return;
    throw new KitbagError(Exit.refused, "only you may read it, and a kit is shared. `chmod go+r` lets it in.", {
      path,
    });
  }

  #plainRule(path: string, name: string, data: Rule["document"]["data"] = {}): Rule {
    const text = withoutBom(inFile(path, () => outsideBlocks(this.disk.text(path) ?? "")));
    const document = { data, yaml: undefined, body: text, repaired: [] };
    return vetted({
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
  #importsOf({ origin, document: { data: { paths } } }: Item, original: string): FoundItem[] {
    const view = this.scan.viewOf(this.agentHome);
    const imported = reachedFrom(view, { imports: view.quirks.importsInFolders }, "user", origin).slice(1)
      .filter(({ path }) => this.disk.typeOf(path) === "file");
    return [...new Map(imported.map((each) => [this.disk.real(each.path), each])).values()].map(
      ({ path, importedBy }) => {
        this.#refusePrivate(path, importedBy ?? origin);
        const name = slug(basename(path).replace(/\.md$/i, "")) || "imported";
        return { item: this.#plainRule(path, name, paths ? { paths } : {}), agentHome: this.agentHome, original };
      },
    );
  }

  instructions(path: string): FoundItem[] {
    return this.#orSkip(path, () => {
      if (this.disk.typeOf(path) !== "file" || this.scan.isOurs(path)) return [];
      const whole = this.#plainRule(path, "instructions");
      if (whole.text.trim() === "") return [];
      // The vault is a path of this machine, which the manifest can say for every machine.
      const vault = vaultIn(whole.text, this.scan.machine.context.home);
      const text = vault ? whole.text.replace(/^Brain vault: .*\r?\n?/m, "") : whole.text;
      const item = { ...whole, text, document: { ...whole.document, body: text } };
      return [{
        item,
        agentHome: this.agentHome,
        original: path,
        isInstructions: true,
        vault: text === whole.text ? undefined : vault,
      }, ...this.#importsOf(item, path)];
    });
  }

  markdown(kind: MarkdownItem["kind"], folder: string): FoundItem[] {
    const tree = new SourceTree(this.disk, "/", true);
    const found = tree.walk(folder).flatMap((name) => {
      const path = `${folder}/${name}`;
      if (this.scan.isOurs(path) || basename(name).startsWith(".")) return [];
      if (!name.endsWith(".md") || /^readme\./i.test(basename(name))) return [];
      const link = name.split("/").slice(0, -1).map((_, index, parts) =>
        `${folder}/${parts.slice(0, index + 1).join("/")}`
      )
        .find((each) => this.disk.status(this.disk.ownPath(each))?.type === "link");
      return this.#orSkip(path, () => {
        const item = vetted(
          readMarkdownItem(tree, { name: "", root: folder }, kind, path, name.slice(0, -".md".length)),
        );
        const original = link ?? path;
        return [
          { item, agentHome: this.agentHome, original },
          ...kind === "rule" ? this.#importsOf(item, original) : [],
        ]
          .map((each) => ({ ...each, isBehindLink: link !== undefined }));
      });
    });
    this.scan.notices.push(...tree.notices.filter(({ cause }) => cause === "skipped"));
    return found;
  }

  skills(folder: string): FoundItem[] {
    return this.disk.list(folder).filter((name) => !name.startsWith(".")).flatMap((name) => {
      const path = `${folder}/${name}`;
      return this.#orSkip(path, () => {
        if (this.disk.typeOf(`${path}/${FOLDER_MARKER}`)) return [];
        if (this.scan.isOurs(path) || this.scan.isOurs(`${path}/${SKILL_FILE}`)) return [];
        const tree = new SourceTree(this.disk, "/", true);
        if (!skillFileIn(tree, path)) return [];
        const skill = readSkill(tree, { name: "", root: path }, path);
        const files = new Map([...skill.files].filter(([file]) => !NOT_CONTENT.test(file)));
        if ([...skill.files.keys()].some((file) => /(?:^|\/)(?:node_modules|\.venv)\//.test(file))) {
          return this.scan.skip(path, "it holds installed packages, which a kit should not carry and the skill needs");
        }
        for (const file of files.keys()) {
          if (file !== SKILL_FILE) this.#refusePrivate(`${path}/${file}`, path);
        }
        return [{ item: vetted({ ...skill, files }), agentHome: this.agentHome, original: path }];
      });
    });
  }
}

export function instructionsPath(scan: ImportScan, agentHome: ImportedHome): string {
  return scan.pathOf(agentHome.agent.user.rules.find(({ file }) => file)?.file ?? "", agentHome);
}

/** The folders that hold an agent's items in a kit's own form. Of several for skills, the first is the one that we write. */
export function contentFolders(
  scan: ImportScan,
  agentHome: ImportedHome,
): { kind: MarkdownItem["kind"] | "skill"; folder: string }[] {
  const { user } = agentHome.agent;
  return [
    ...user.rules.flatMap(({ folder }) =>
      folder ? { kind: "rule" as const, folder: scan.pathOf(folder, agentHome) } : []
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
  return scan.agentHomes.flatMap((agentHome) =>
    new ContentFinder(scan, agentHome).instructions(instructionsPath(scan, agentHome))
  )
    .filter(({ isInstructions }) => isInstructions).map(({ original }) => original);
}

/** The instructions, rules, skills, subagents and commands that the user made for one agent. */
export function findContent(scan: ImportScan, agentHome: ImportedHome): FoundItem[] {
  const finder = new ContentFinder(scan, agentHome);
  const [path, places] = [
    instructionsPath(scan, agentHome),
    new RulePlaces(new AgentView(agentHome, scan.machine.contextAt(USER))),
  ];
  const [hider] = places.locations.flatMap((location) => location.path === path && places.hiderOf(location, []) || []);
  return [
    ...hider
      ? scan.skip(hider, `it hides ${basename(path)}. Merge the two, and import again.`)
      : finder.instructions(path),
    ...contentFolders(scan, agentHome).flatMap(({ kind, folder }) =>
      kind === "skill" ? finder.skills(folder) : finder.markdown(kind, folder)
    ),
  ];
}
