import type { Disk } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import type { SourceEntry } from "./entry.ts";
import { type RemotePlugin, remotePlugins } from "./plugins.ts";
import { pluginRevision, type Store } from "./store.ts";
import { SourceTree } from "./tree.ts";

interface Stored {
  key: string;
  entry: SourceEntry;
}

/** The chosen plugins that this revision has in other repositories, each with its repository's folder in the store. */
export function storedPlugins(
  disk: Disk,
  store: Store,
  { key, entry }: Stored,
  revision: string,
): (RemotePlugin & { folder?: string })[] {
  const folder = entry.plugin && store.revision(disk, key, revision);
  if (!folder) return [];
  // A marketplace that cannot be read is refused when the source is.
  const plugins = orElse(() =>
    remotePlugins(
      new SourceTree(disk, folder, false),
      entry.subdir ? `${folder}/${entry.subdir}` : folder,
      entry.plugin ?? [],
    )
  );
  return (plugins ?? []).map((plugin) => ({
    ...plugin,
    folder: store.revision(disk, key, pluginRevision(revision, plugin.name)),
  }));
}

export function lackingPlugins(disk: Disk, store: Store, source: Stored, revision: string): RemotePlugin[] {
  return storedPlugins(disk, store, source, revision).filter(({ folder }) => folder === undefined);
}
