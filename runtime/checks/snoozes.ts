import type { Disk } from "../../core/disk.ts";
import { KitbagError } from "../../core/errors.ts";
import type { WorkTree } from "../../core/git_folder.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { parseStored, storedText } from "../../core/stored.ts";
import { replaceFile } from "../../core/write.ts";
import type { Context } from "../../kit/context.ts";

export const FOREVER = "forever";
const DAY_MS = 86_400_000;
const EXCLUDED = "/.kitbag/";

/** Which warnings are silenced here, and when the banner was last shown. A hook writes it, so it takes no lock. */
export class Snoozes {
  readonly path: string;
  readonly #project: WorkTree | undefined;

  constructor(readonly context: Context, readonly disk: Disk, project: WorkTree | undefined) {
    // A clone could make `.kitbag` a link, and have us write wherever it leads.
    const isOwn = project && (disk.status(`${project.root}/.kitbag`)?.type ?? "folder") === "folder";
    this.#project = isOwn ? project : undefined;
    this.path = `${this.#project ? `${this.#project.root}/.kitbag` : context.kitbagHome}/snooze.json`;
  }

  #read(): JsonObject {
    const text = this.disk.status(this.disk.ownPath(this.path))?.type === "file"
      ? this.disk.text(this.path)
      : undefined;
    return text === undefined ? { version: 1 } : parseStored(text, this.path);
  }

  /** For a hook, a file that cannot be read silences nothing. */
  #peek(): JsonObject {
    try {
      return this.#read();
    } catch (error) {
      if (error instanceof KitbagError) return {};
      throw error;
    }
  }

  /** Why nothing can be snoozed here, and the banner comes at every start. */
  fault(): string | undefined {
    try {
      this.#read();
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      return `${error.located}. Mend or delete it, or this banner comes at every start.`;
    }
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
    const info = `${
      common === undefined ? gitFolder : common.startsWith("/") ? common : `${gitFolder}/${common}`
    }/info`;
    const text = this.disk.text(`${info}/exclude`) ?? "";
    if (text.split(/\r?\n/).some((line) => /^\/?\.kitbag\/?$/.test(line))) return;
    Deno.mkdirSync(info, { recursive: true });
    Deno.writeTextFileSync(`${info}/exclude`, `${text === "" || text.endsWith("\n") ? "" : "\n"}${EXCLUDED}\n`, {
      append: true,
    });
  }

  #write(data: JsonObject): void {
    if (this.#project) this.#keepOutOfGit(this.#project);
    replaceFile(this.path, storedText(data));
  }

  bannerShown(): void {
    try {
      this.#write({ ...this.#read(), bannerAt: this.context.now.toISOString() });
    } catch {
      // Where that cannot be noted, the banner comes again.
    }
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
