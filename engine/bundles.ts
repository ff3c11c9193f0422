import { basename, relative } from "node:path";
import type { Notice } from "../core/change.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { canonicalJson } from "../core/json.ts";
import { isWithin } from "../core/paths.ts";
import { type Bundle, PROFILE_BLOCK } from "../installers/seat.ts";
import { absolutePath } from "../kit/context.ts";
import { requireUsable } from "../kit/kit.ts";
import type { Profile } from "../kit/profile.ts";
import type { Choices } from "../kit/state.ts";
import { discover } from "../sources/discover.ts";
import type { SourceEntry } from "../sources/entry.ts";
import { slug } from "../sources/item.ts";
import { select } from "../sources/select.ts";
import { SourceTree } from "../sources/tree.ts";
import type { World } from "./world.ts";

/** A source as a profile uses it, with this machine's choices laid over the manifest's. */
export interface SourceUse {
  id: string;
  name: string;
  block: string;
  entry: SourceEntry;
  folder: string;
  /** Links may lead anywhere inside this folder. */
  boundary: string;
}

export function profileSources({ context }: World, profile: Profile, choices: Choices = {}): SourceUse[] {
  return (profile.sources ?? []).map((listed) => {
    const folder = absolutePath(listed.from, context.home, profile.kit);
    const inKit = isWithin(profile.kit, folder);
    const name = profile.kit === context.program.root
      ? "starter"
      : slug(inKit ? `kit ${relative(profile.kit, folder)}` : basename(folder));
    const entry = {
      ...listed,
      rename: { ...listed.rename, ...choices.rename },
      skip: [...listed.skip ?? [], ...choices.skip ?? []],
    };
    return {
      id: inKit ? name : folder,
      name,
      block: PROFILE_BLOCK,
      entry,
      folder,
      boundary: inKit ? profile.kit : folder,
    };
  });
}

/** Reads each source once for a scope, however many agents get it. */
export class Bundles {
  readonly #loaded = new Map<string, Bundle>();

  constructor(readonly world: World, readonly notices: Notice[]) {}

  load(use: SourceUse): Bundle {
    const key = canonicalJson(use);
    const bundle = this.#loaded.get(key) ?? this.#read(use);
    this.#loaded.set(key, bundle);
    return bundle;
  }

  #read({ id, name, block, entry, folder, boundary }: SourceUse): Bundle {
    const { disk, context } = this.world;
    if (boundary !== context.program.root) requireUsable(disk, folder, "source");
    const tree = new SourceTree(disk, boundary);
    const selected = select(discover(tree, folder), entry);
    const items = selected.filter(({ kind }) => entry.rule || kind !== "rule");
    const held = selected.length - items.length;
    if (held > 0) {
      this.notices.push({
        level: "info",
        path: folder,
        message: `${held} rules held back; "rule: true" publishes them`,
      });
    }
    this.notices.push(...tree.notices);
    return { id, name, block, items };
  }
}

/** Name is identity: two different items of one kind cannot share one. */
export function refuseClashes(bundles: readonly Bundle[]): void {
  const named = new Map<string, string>();
  for (const { kind, name, origin, aliases, plugin } of bundles.flatMap(({ items }) => items)) {
    const other = named.get(`${kind} ${name}`) ?? origin;
    named.set(`${kind} ${name}`, origin);
    if (other === origin) continue;
    throw new KitbagError(Exit.conflict, `two ${kind}s are named "${name}":\n  ${other}\n  ${origin}`, {
      remedy: `--rename ${plugin.name}/${aliases[0]}=NEW renames the second, and is remembered.`,
    });
  }
}
