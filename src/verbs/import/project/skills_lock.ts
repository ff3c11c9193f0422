// The sources that the lock of `npx skills` names.
import { membersOf } from "../../../agents/mcp_shapes.ts";
import { Disk } from "../../../base/disk.ts";
import { orElse } from "../../../base/errors.ts";
import { valueAt } from "../../../base/json.ts";
import { dirname, relative } from "../../../base/path.ts";
import { Fetcher } from "../../../engine/fetcher.ts";
import { peek } from "../../../engine/peek.ts";
import { addedRef } from "../../../engine/source_refs.ts";
import { parseJsonText } from "../../../formats/json/mod.ts";
import { DEFAULT_PROFILE } from "../../../kit/names.ts";
import { textOf } from "../../../sources/document.ts";
import type { SourceEntry } from "../../../sources/entry.ts";
import { isGitUrl, shorthandUrl } from "../../../sources/location.ts";
import { showProgress } from "../../shared/ask.ts";
import type { Call } from "../../shared/call.ts";
import { substanceOf } from "./items.ts";

/** A skill of the lock, and each place where its source has one of that name now. */
export interface LockedSkill {
  name: string;
  from: string;
  offers: { entry: SourceEntry; substance: string }[];
}

/** Looks at each source without storing it. One that cannot be reached offers nothing. */
export async function lockedSkills(call: Call, root: string): Promise<LockedSkill[]> {
  const { context } = call;
  const lock = orElse(() => parseJsonText(new Disk().text(`${root}/skills-lock.json`) ?? "{}", "json"));
  const locked = membersOf(valueAt(lock, ["skills"])).flatMap(([name, skill]) => {
    const [from = "", pin] = ["source", "ref"].map((key) => textOf(valueAt(skill, [key])) || undefined);
    const ref = (isGitUrl(from) || shorthandUrl(from)) && !pin?.startsWith("-") &&
      orElse(() => addedRef({ from, pin, fullDepth: true, only: [], profile: DEFAULT_PROFILE }));
    return ref ? { name, ref } : [];
  });
  using fetcher = new Fetcher(context, { dryRun: true, onFetch: showProgress(call) });
  const loader = await peek(fetcher, locked.map(({ ref }) => ref), root);
  return locked.map(({ name, ref }) => {
    const { from, pin } = ref.entry;
    const source = orElse(() => loader.load(ref));
    const offers = (source?.readable ?? []).flatMap((item) => {
      if (item.kind !== "skill" || !item.aliases.includes(name)) return [];
      // Its own folder of the repository is all that need be fetched.
      const path = relative(source?.places.folder ?? "", item.origin);
      const subdir = path === "" ? undefined : dirname(path) === "." ? path : dirname(path);
      return { entry: { from, pin, subdir, only: [item.name] }, substance: substanceOf(item) };
    });
    return { name, from, offers };
  });
}
