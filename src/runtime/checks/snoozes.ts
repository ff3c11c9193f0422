import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { DAY_MS } from "../../base/duration.ts";
import { KitbagError, orElse } from "../../base/errors.ts";
import type { WorkTree } from "../../base/git_folder.ts";
import { isObject, type Json, type JsonObject, withValueAt } from "../../base/json.ts";
import { absolutePath } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { replaceFile } from "../../base/write.ts";
import { parseStored, storedText } from "../../core/stored/mod.ts";
import { attempt } from "../entry.ts";

export const FOREVER = "forever";
const EXCLUDED = "/.kitbag/";
const IN_PROJECT = ".kitbag/snooze.json";
const GIT_PATIENCE_MS = 1000;

/** The file's data, or why it cannot be read. */
type Stored = JsonObject | KitbagError;

function readStored(disk: Disk, path: string): Stored | undefined {
  return orElse(() => {
    const text = disk.status(disk.ownPath(path))?.type === "file" ? disk.text(path) : undefined;
    return text === undefined ? undefined : parseStored("snooze", text, path);
  }, (error) => error);
}

/** An id of this clone. A snooze file that holds it was written here, so git need not be asked whether it is tracked. */
function cloneMark({ gitFolder }: WorkTree): string {
  return String(Deno.statSync(gitFolder).ino);
}

async function cameWithClone({ env }: Context, project: WorkTree, stored: Stored): Promise<boolean> {
  if (!(stored instanceof KitbagError) && stored.clone === cloneMark(project)) return false;
  const { git } = await import("../../base/git.ts");
  const options = { env, cwd: project.root, signal: AbortSignal.timeout(GIT_PATIENCE_MS) };
  // If git fails here, the file counts as untracked.
  const tracked = await git(["ls-files", "-z", "--", ":(icase).kitbag"], options).catch(() => "");
  // The folder itself is listed when it is a submodule.
  return tracked.toLowerCase().split("\0").some((name) => name === IN_PROJECT || name === ".kitbag");
}

/** Which warnings are silenced here, and when the banner was last shown. A hook writes it, so it takes no lock. */
export class Snoozes {
  readonly #project: WorkTree | undefined;
  readonly #stored: Stored;

  private constructor(
    readonly context: Context,
    readonly disk: Disk,
    readonly path: string,
    stored: Stored | undefined,
    project?: WorkTree,
  ) {
    this.#project = project;
    this.#stored = stored ?? {};
  }

  /** The project's own file, or else the one in kitbag's home. */
  static async open(context: Context, disk: Disk, project: WorkTree | undefined): Promise<Snoozes> {
    // A work tree may have lost its repository. A clone could make `.kitbag` a link, to have us write where it leads.
    if (
      project && disk.typeOf(project.gitFolder) === "folder" &&
      (disk.status(`${project.root}/.kitbag`)?.type ?? "folder") === "folder"
    ) {
      const path = `${project.root}/${IN_PROJECT}`;
      const stored = readStored(disk, path);
      if (!stored || !await cameWithClone(context, project, stored)) {
        return new Snoozes(context, disk, path, stored, project);
      }
    }
    const path = `${context.kitbagHome}/snooze.json`;
    return new Snoozes(context, disk, path, readStored(disk, path));
  }

  #read(): JsonObject {
    if (this.#stored instanceof KitbagError) throw this.#stored;
    return this.#stored;
  }

  /** For a hook, a file that cannot be read silences nothing. */
  #peek(): JsonObject {
    return this.#stored instanceof KitbagError ? {} : this.#stored;
  }

  /** Why nothing can be snoozed here, and the banner comes at every start. */
  fault(): string | undefined {
    if (!(this.#stored instanceof KitbagError)) return undefined;
    return `${this.#stored.located}. Mend or delete it, or this banner comes at every start.`;
  }

  has(check: string): boolean {
    const { checks } = this.#peek();
    const until = isObject(checks) ? checks[check] : undefined;
    return until === FOREVER || Date.parse(String(until)) > this.context.now.getTime();
  }

  isBannerDue(): boolean {
    return !(Math.abs(this.context.now.getTime() - Date.parse(String(this.#peek().bannerAt))) < DAY_MS);
  }

  #keepOutOfGit({ gitFolder }: WorkTree): void {
    const common = this.disk.text(`${gitFolder}/commondir`)?.trim();
    const info = `${absolutePath(common ?? ".", "", gitFolder)}/info`;
    // Git takes any encoding here.
    const text = decodeLossily(this.disk.bytes(`${info}/exclude`));
    if (text.split(/\r?\n/).some((line) => /^\/?\.kitbag\/?$/.test(line))) return;
    Deno.mkdirSync(info, { recursive: true });
    Deno.writeTextFileSync(`${info}/exclude`, `${text === "" || text.endsWith("\n") ? "" : "\n"}${EXCLUDED}\n`, {
      append: true,
    });
  }

  #write(data: JsonObject): void {
    if (this.#project) this.#keepOutOfGit(this.#project);
    replaceFile(this.path, storedText("snooze", { ...data, clone: this.#project && cloneMark(this.#project) }));
  }

  /** `silenced` are the checks that are not to speak again. Where this cannot be written, the banner comes again. */
  bannerShown(silenced: readonly string[]): void {
    // The hook has run for a while, and a `snooze` may have written meanwhile.
    const stored = readStored(new Disk(), this.path) ?? this.#stored;
    if (stored instanceof KitbagError) return;
    const checks = silenced.reduce<Json | undefined>((all, name) => withValueAt(all, [name], FOREVER), stored.checks);
    attempt(() => this.#write({ ...stored, ...checks && { checks }, bannerAt: this.context.now.toISOString() }));
  }

  /** `until` is an ISO time or `FOREVER`; nothing ends the snooze. Tells whether that changes anything. */
  set(check: string, until: string | undefined, dryRun: boolean | undefined): boolean {
    const data = this.#read();
    const { [check]: present, ...others } = isObject(data.checks) ? data.checks : {};
    if (present !== until && !dryRun) {
      this.#write({ ...data, checks: until === undefined ? others : { ...others, [check]: until } });
    }
    return present !== until;
  }
}
