import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
import { typedEntry } from "../../edit/add/mod.ts";
import { Fetcher, type FetchPolicy } from "../../engine/fetcher.ts";
import { Machine } from "../../engine/machine.ts";
import { peek } from "../../engine/peek.ts";
import { addedRef } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { textOf } from "../../sources/document.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import type { Item } from "../../sources/item.ts";
import { select } from "../../sources/select.ts";

export interface SourcePreview {
  items: { kind: Item["kind"]; name: string; plugin: string; description: string; selected: boolean }[];
  servers: string[];
  /** Plugins that its marketplace lists in other repositories. */
  remote: string[];
  notices: Notice[];
}

/** What a source has, without installing or storing any of it. `present` is how it was added before, if it was. */
export async function previewOf(
  context: Context,
  typed: SourceEntry,
  policy: Pick<FetchPolicy, "fetch" | "onFetch">,
  present?: SourceEntry,
): Promise<SourcePreview> {
  const machine = new Machine(new Disk(), context);
  const { auth, pin, fullDepth, internal } = present ?? {};
  const entry = { auth, pin, fullDepth, internal, ...typedEntry(machine, typed) };
  // With nothing selected nothing can be refused, and every candidate is still found.
  const ref = addedRef({ ...entry, only: [], profile: DEFAULT_PROFILE });
  using fetcher = new Fetcher(context, { ...policy, dryRun: true });
  const loader = await peek(fetcher, [ref]);
  for (const failure of fetcher.failures.values()) throw failure;
  const { discovery, readable, offered, leftOut, show } = loader.load(ref);
  const candidates = discovery.candidates.filter(({ plugin, path }) =>
    (present?.plugin?.includes(plugin.name) ?? true) && readable.some(({ origin }) => origin === path)
  );
  const isListed = ({ origin }: Item): boolean =>
    Boolean(typed.unlisted ?? present?.unlisted) || !discovery.unlisted.some(({ path }) => path === origin);
  const chosen = present ? select(candidates, { ...present, rule: true }).items : [];
  const selected = new Set(chosen.map(({ origin }) => origin));
  return {
    items: readable.filter(isListed).map(({ kind, name, plugin, document, origin }) => ({
      kind,
      name,
      plugin: plugin.name,
      description: textOf(document.data.description).replace(/\s+/g, " "),
      selected: selected.has(origin),
    })),
    servers: offered.map(({ name }) => name),
    remote: discovery.remote,
    notices: [...fetcher.notices, ...leftOut.map((notice) => ({ ...notice, path: notice.path && show(notice.path) }))],
  };
}
