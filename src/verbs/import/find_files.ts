// Which files of an agent's folder, beside its items and settings, are configuration.
import type { Agent } from "../../agents/agent.ts";
import { isConfigPath, isStatePath } from "../../agents/machine_state.ts";
import { orElse } from "../../base/errors.ts";
import { absolutePath, FOLDER_MARKER, isWithin, shellQuote } from "../../base/paths.ts";
import { tryDecode } from "../../base/text.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { isPackageFolder } from "../../gate/skill_files.ts";
import { SourceTree } from "../../sources/tree.ts";
import { declaredPaths, type ImportScan } from "./scan.ts";

/** A folder with more files than this is some program's, unless it is a known place or in git. */
const MOST_FILES = 200;
export const MOST_BYTES = 1 << 20;

export function isScript({ machine: { disk } }: ImportScan, path: string): boolean {
  if (/\.(?:sh|bash|zsh|fish|ps1|py|rb|pl|lua|[cm]?[jt]s)$/.test(path)) return true;
  const { mode = 0, size = 0 } = disk.status(disk.real(path)) ?? {};
  return (mode & 0o100) !== 0 && size <= MOST_BYTES && tryDecode(disk.bytes(path) ?? new Uint8Array()) !== undefined;
}

/** The paths in the home that a text names. `folder` is what an agent's own variable stands for. */
export function pathsNamedIn(text: string, home: string, folder: string): string[] {
  const start = `~|${RegExp.escape(home)}|\\$\\{?(?:HOME|(CLAUDE_CONFIG_DIR|[A-Z]+_HOME))(?::-[^}]*)?\\}?"?`;
  return [...text.matchAll(new RegExp(`(?:${start})/([\\w./@+-]*\\w)`, "g"))]
    .map(([, variable, rest]) => absolutePath(`./${rest}`, home, variable ? folder : home));
}

/** The files below one folder that nothing else accounts for. */
export class FolderFiles {
  /** By relative path. */
  readonly names: string[];
  /** Folders that are not entered: clones of a repository, and what cannot be read. */
  readonly #closed: string[] = [];
  /** The scripts and Markdown in unknown folders. */
  readonly #waiting = new Set<string>();

  constructor(
    readonly scan: ImportScan,
    readonly folder: string,
    readonly agent: Agent | undefined,
    readonly isSpokenFor: (path: string) => boolean,
  ) {
    this.names = this.#walk("", []);
  }

  #walk(below: string, trail: readonly string[]): string[] {
    const { disk } = this.scan.machine;
    const outer = [...trail, disk.real(`${this.folder}/${below}`.replace(/\/$/, ""))];
    return disk.list(`${this.folder}/${below}`.replace(/\/$/, "")).flatMap((entry) => {
      const [name, path] = [below + entry, `${this.folder}/${below}${entry}`];
      const type = isStatePath(this.agent, name) ? undefined : orElse(() => disk.typeOf(path));
      if (!type || this.isSpokenFor(path)) return [];
      if (type !== "folder") return type === "file" ? [name] : [];
      if (isPackageFolder(disk, path)) return [];
      if (disk.typeOf(`${path}/${FOLDER_MARKER}`) || outer.some((each) => isWithin(disk.real(path), each))) return [];
      const inner = disk.typeOf(`${path}/.git`) ? undefined : orElse(() => this.#walk(`${name}/`, outer));
      if (!inner) this.#closed.push(name);
      return inner ?? [];
    });
  }

  /** Returns the folder that a file lies in, if the agent's declaration does not know that folder. */
  #unknownFolderOf(name: string): string | undefined {
    const folder = /^(?:skills\/)?[^/]+(?=\/)/.exec(name)?.[0];
    const declared = this.agent ? declaredPaths(this.agent) : [];
    return folder === "skills" || declared.includes(`{home}/${folder}`) ? undefined : folder;
  }

  /**
   * Returns what lies in a known place, what the user keeps in git, and scripts and Markdown. Agents keep adding folders
   * for their own state, so one that neither the agent's declaration nor the kit (`held`) has waits for a yes.
   */
  configuration(held: readonly string[]): string[] {
    const { scan } = this;
    return [...Map.groupBy(this.names, (name) => name.split("/")[0]).values()].flatMap((names) =>
      names.filter((name) => {
        const path = `${this.folder}/${name}`;
        if (isConfigPath(this.agent, name) || scan.isInGit(scan.machine.disk.real(path))) return true;
        if (names.length > MOST_FILES || !(/\.mdx?$/i.test(name) || isScript(scan, path))) return false;
        const folder = this.#unknownFolderOf(name);
        if (!folder || held.some((each) => isWithin(`${this.folder}/${folder}`, each))) return true;
        this.#waiting.add(name);
        return false;
      })
    );
  }

  /** Returns the waiting files that the gate lets through, of those that are not `taken` yet. */
  admitted(taken: ReadonlySet<string>): string[] {
    const names = [...this.#waiting].filter((name) => !taken.has(`${this.folder}/${name}`));
    return [...Map.groupBy(names, (name) => this.#unknownFolderOf(name))].flatMap(([folder, inFolder]) => {
      const path = `${this.folder}/${folder}`;
      const remedy = `If it is part of your set-up, run \`kitbag import ${shellQuote(path)}\`.`;
      const doubt: Doubt = { path, reason: "is a folder that kitbag has not seen before", remedy, needs: "yes" };
      return this.scan.gate.admits([doubt]) ? inFolder : [];
    });
  }

  /** Names what was not taken, a folder's files as one. */
  listRest(taken: ReadonlySet<string>): void {
    const rest = this.names.filter((name) => !taken.has(`${this.folder}/${name}`) && !this.#waiting.has(name));
    const groups = [
      ...[...Map.groupBy(rest, (name) => name.split("/")[0])].map(([top, names]) =>
        names.length > 2 ? `${top}/ (${names.length} files)` : names.join(", ")
      ),
      ...this.#closed.map((name) => `${name}/`),
    ];
    if (groups.length === 0) return;
    const message = `skipped, as they may not be configuration: ${
      groups.join(", ")
    }. \`kitbag import PATH\` takes one.`;
    this.scan.warn(this.folder, message);
  }
}

/** The text of a file, or of each file in a folder. */
export function textsAt({ machine: { disk } }: ImportScan, path: string): string[] {
  const tree = new SourceTree(disk, "/", true);
  const files = orElse(() => disk.typeOf(path) === "folder" ? [...tree.files(path).values()] : [tree.file(path)]);
  return (files ?? []).flatMap(({ bytes }) => tryDecode(bytes) ?? []);
}
