import type { KitbagError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { repositoryId } from "../sources/location.ts";
import type { RemotePlugin } from "../sources/plugins.ts";
import type { SourceRef } from "./source_refs.ts";

/** Where one revision's files are, and what a person calls them. Those of a plugin from elsewhere lie under `@NAME`. */
export class SourcePlaces {
  /** By the start of their names. */
  readonly #folders: [prefix: string, folder: string][];
  readonly #title: string;

  constructor(
    readonly ref: SourceRef,
    readonly folder: string,
    readonly revision: string,
    readonly plugins: readonly (RemotePlugin & { folder?: string })[],
  ) {
    this.#folders = [
      ...plugins.flatMap(({ name, folder }): [string, string][] => folder ? [[`/@${name}`, folder]] : []),
      ["", folder],
    ];
    this.#title = ref.location.type === "git" ? repositoryId(ref.location.url) : ref.location.path;
  }

  pluginRoots(): Map<string, string> {
    return new Map(
      this.plugins.flatMap(({ name, folder, subdir }) =>
        folder ? [[name, subdir ? `${folder}/${subdir}` : folder]] : []
      ),
    );
  }

  /** A store path means nothing to a person, so it is shown as a path inside the source. */
  show(path: string): string {
    const [prefix, folder] = this.#folders.find(([, each]) => isWithin(each, path)) ?? [];
    return folder === undefined || this.ref.key === undefined ? path : this.#title + prefix + path.slice(folder.length);
  }

  shownIn(error: KitbagError): KitbagError {
    const { path } = error.details;
    return path === undefined ? error : error.with({ path: this.show(path) });
  }

  /** The name in the source of a path that `show` gave. */
  nameOf(shown: string): string | undefined {
    return shown.startsWith(`${this.#title}/`) ? shown.slice(this.#title.length + 1) : undefined;
  }

  pathOf(name: string): string {
    const [prefix = "", folder] = this.#folders.find(([each]) => `/${name}`.startsWith(`${each}/`)) ?? [];
    return folder + `/${name}`.slice(prefix.length);
  }
}
