import { Disk } from "../base/disk.ts";
import { distinct } from "../base/lists.ts";
import { emptyIntent } from "../state/state.ts";
import type { Fetcher } from "./fetcher.ts";
import { SourceLoader } from "./load_sources.ts";
import { Machine } from "./machine.ts";
import type { SourceRef } from "./source_refs.ts";

/** Gives a reader of the newest revisions of sources that no scope has. With a dry run's fetcher, nothing is stored. */
export async function peek(fetcher: Fetcher, refs: readonly SourceRef[]): Promise<SourceLoader> {
  const orders = refs.flatMap(({ key, location, entry }) => key === undefined ? [] : { key, location, entry });
  if (fetcher.policy.fetch !== "never") await fetcher.fetch(distinct(orders, ({ key }) => key));
  const { store, context } = fetcher;
  const revisions = Object.fromEntries(orders.map(({ key }) => [key, store.record(new Disk(), key).latest ?? ""]));
  return new SourceLoader(new Machine(new Disk(), context), { ...emptyIntent(), revisions }, store, {
    root: undefined,
    sourceNotices: [],
  });
}
