// Which files of an agent's folder, beside its items and settings, are configuration.
import { dirname, relative } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { orElse } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { absolutePath, FOLDER_MARKER, isWithin } from "../../base/paths.ts";
import { tryDecode } from "../../base/text.ts";
import { SourceTree } from "../../sources/tree.ts";
import { isConfigPath, isStatePath } from "./machine_state.ts";
import type { ImportScan } from "./scan.ts";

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
  readonly #tracked = new Map<string, boolean>();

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
      if (disk.typeOf(`${path}/${FOLDER_MARKER}`) || outer.some((each) => isWithin(disk.real(path), each))) return [];
      const inner = disk.typeOf(`${path}/.git`) ? undefined : orElse(() => this.#walk(`${name}/`, outer));
      if (!inner) this.#closed.push(name);
      return inner ?? [];
    });
  }

  /** A folder is asked about first, which saves a call of git for each of its files. */
  #isInGit(real: string): boolean {
    const { disk, context: { env } } = this.scan.machine;
    const root = workTreeOf(disk, real)?.root;
    if (root === undefined || root === real) return root !== undefined;
    const args = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", relative(root, real)];
    const isTracked = this.#tracked.get(real) ??
      (this.#isInGit(dirname(real)) && askGit(disk, args, { env, cwd: root }) === true);
    this.#tracked.set(real, isTracked);
    return isTracked;
  }

  /** Scripts, Markdown, what lies in a known place, and what the user keeps in git. */
  configuration(): string[] {
    return [...Map.groupBy(this.names, (name) => name.split("/")[0]).values()].flatMap((names) =>
      names.filter((name) => {
        const path = `${this.folder}/${name}`;
        return isConfigPath(this.agent, name) ||
          (names.length <= MOST_FILES && (/\.mdx?$/i.test(name) || isScript(this.scan, path))) ||
          this.#isInGit(this.scan.machine.disk.real(path));
      })
    );
  }

  /** Names what was not taken, a folder's files as one. */
  listRest(taken: ReadonlySet<string>): void {
    const rest = this.names.filter((name) => !taken.has(`${this.folder}/${name}`));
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
