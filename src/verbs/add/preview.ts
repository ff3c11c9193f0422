import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/notice.ts";
import { type FetchPolicy, Refresh } from "../../engine/fetcher.ts";
import { Bundles } from "../../engine/load_sources.ts";
import { World } from "../../engine/machine.ts";
import { addedUse } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { textOf } from "../../sources/document.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import type { Item } from "../../sources/item.ts";
import { select } from "../../sources/select.ts";
import { emptyIntent } from "../../state/state.ts";
import { typedEntry } from "./edit.ts";

export interface Offering {
  items: { kind: Item["kind"]; name: string; plugin: string; description: string; selected: boolean }[];
  servers: string[];
  /** Plugins that its marketplace lists in other repositories. */
  remote: string[];
  notices: Notice[];
}

/** What a source has, without installing or storing any of it. `present` is how it was added before, if it was. */
export async function offeringOf(
  context: Context,
  typed: SourceEntry,
  policy: Pick<FetchPolicy, "fetch" | "onFetch">,
  present?: SourceEntry,
): Promise<Offering> {
  const world = new World(new Disk(), context);
  const { auth, pin, fullDepth, internal } = present ?? {};
  const entry = { auth, pin, fullDepth, internal, ...typedEntry(world, typed) };
  // With nothing selected nothing can be refused, and every candidate is still found.
  const use = addedUse({ ...entry, only: [], profile: DEFAULT_PROFILE });
  using refresh = new Refresh(context, { ...policy, dryRun: true });
  const intent = emptyIntent();
  if (use.key !== undefined) {
    if (policy.fetch !== "never") await refresh.fetch([{ key: use.key, location: use.location, entry }]);
    for (const failure of refresh.failures.values()) throw failure;
    intent.revisions[use.key] = refresh.store.record(new Disk(), use.key).latest ?? "";
  }
  const { discovery, readable, offered } = new Bundles(new World(new Disk(), context), intent, refresh.store, {
    root: undefined,
    remarks: [],
  }).load(use);
  const candidates = discovery.candidates.filter(({ plugin, path }) =>
    (present?.plugin?.includes(plugin.name) ?? true) && readable.some(({ origin }) => origin === path)
  );
  const chosen = present ? select(candidates, { ...present, rule: true }).items : [];
  const selected = new Set(chosen.map(({ origin }) => origin));
  return {
    items: readable.map(({ kind, name, plugin, document, origin }) => ({
      kind,
      name,
      plugin: plugin.name,
      description: textOf(document.data.description).replace(/\s+/g, " "),
      selected: selected.has(origin),
    })),
    servers: offered.map(({ name }) => name),
    remote: discovery.remote,
    notices: refresh.notices,
  };
}
