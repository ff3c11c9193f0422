import { membersOf } from "../agents/mcp_shapes.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { valueAt } from "../base/json.ts";
import { isLitter } from "../base/litter.ts";
import { basename, isAbsolute } from "../base/path.ts";
import { byText } from "../base/paths.ts";
import { isCredential } from "../base/secrets.ts";
import { encode } from "../base/text.ts";
import { isExecutable, usualMode } from "../core/plan/whole.ts";
import { union } from "../edit/add/selection.ts";
import { ManifestEditor } from "../edit/kit/manifest_editor.ts";
import { MachineDraft } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import type { SourceRef } from "../engine/source_refs.ts";
import { parseData } from "../formats/data.ts";
import { USER } from "../kit/names.ts";
import { installedName } from "../sources/item.ts";
import { sourceId } from "../sources/location.ts";
import { sharedFolder } from "./homes.ts";
import { KitWriter } from "./kit_writer.ts";
import type { Offer } from "./offer.ts";

// Skills that `npx skills add -g` installed. An import copies them like any other, and then turns the copies into sources.

/** One repository, and the skills of it that are here as they were installed. */
export interface SkillSource {
  from: string;
  skills: Offer[];
}

/** Returns the id that git gives to a folder, which is what the lock file records. */
async function treeId(disk: Disk, folder: string): Promise<Uint8Array> {
  const idOf = async (type: string, parts: Uint8Array[]): Promise<Uint8Array> => {
    const body = new Blob(parts as BlobPart[]);
    return new Uint8Array(
      await crypto.subtle.digest("SHA-1", await new Blob([`${type} ${body.size}\0`, body]).bytes()),
    );
  };
  const sortKey = (name: string): string => disk.typeOf(`${folder}/${name}`) === "folder" ? `${name}/` : name;
  const entries: Uint8Array[] = [];
  for (
    const name of disk.list(folder).filter((each) => !isLitter(each)).sort((a, b) => byText(sortKey(a), sortKey(b)))
  ) {
    const node = disk.node(disk.real(`${folder}/${name}`));
    if (node?.type !== "file") entries.push(encode(`40000 ${name}\0`), await treeId(disk, `${folder}/${name}`));
    else {entries.push(
        encode(`100${usualMode(isExecutable(node.mode)).toString(8)} ${name}\0`),
        await idOf("blob", [node.bytes]),
      );}
  }
  return await idOf("tree", entries);
}

/** Returns the upstreams of the skills that were just taken, and apart those whose skills were changed here since. */
export async function upstreamsOf(
  disk: Disk,
  context: Context,
  written: readonly Offer[],
): Promise<{ intact: SkillSource[]; edited: SkillSource[] }> {
  const shared = sharedFolder(context);
  const paths = [`${shared}/.skill-lock.json`, `${context.env.XDG_STATE_HOME}/skills/.skill-lock.json`];
  const path = paths.find((each) => isAbsolute(each) && disk.typeOf(each) === "file");
  const lock = path === undefined ? undefined : orElse(() => parseData(disk.text(path) ?? "", "jsonc"));
  const found = { intact: new Map<string, Offer[]>(), edited: new Map<string, Offer[]>() };
  for (const offer of written.filter(({ kind, inKit, action }) => kind === "skill" && inKit && action === "added")) {
    const { source, sourceType, sourceUrl, skillFolderHash } = Object.fromEntries(
      membersOf(valueAt(lock, ["skills", offer.name])),
    );
    const from = sourceType === "github" ? source : sourceUrl;
    if (typeof from !== "string" || sourceType === "local" || isCredential(from)) continue;
    const isIntact = (await treeId(disk, offer.path)).toHex() === skillFolderHash;
    found[isIntact ? "intact" : "edited"].getOrInsert(from, []).push(offer);
  }
  const listed = (bySource: Map<string, Offer[]>): SkillSource[] =>
    [...bySource].map(([from, skills]) => ({ from, skills }));
  return { intact: listed(found.intact), edited: listed(found.edited) };
}

/** Replaces the kit's copies of an upstream's skills with a source. The live files stay as they are until the next sync. */
export function followUpstream(machine: MachineDraft, { from, skills }: SkillSource): Edit {
  const names = skills.map(({ name }) => name);
  const { sources, installs } = new ResolvedScope(machine, USER);
  const profile = installs.find(({ slot }) => slot === skills[0]?.slot)?.profile;
  const copies = sources.all().flatMap(({ isOwn, ref, items }) => isOwn && ref.profile === profile?.name ? items : [])
    .filter(({ kind, origin }) => kind === "skill" && names.includes(basename(origin)));
  if (!profile) return { scopes: [] };
  const writer = new KitWriter(machine, profile.kit);
  for (const { origin, name } of copies) writer.remove(origin, `skill ${name}`);
  writer.flush();
  const agents = [...new Set(copies.flatMap(({ agents = [] }) => agents))];
  new ManifestEditor(machine, USER, profile.name, profile.kit).editSource(sourceId({ from }), (entry) => (
    entry ? { ...entry, only: entry.only && union(entry.only, names) } : { from, only: names, agents }
  ));
  const isOfIt = ({ id }: SourceRef): boolean => id === sourceId({ from });
  return {
    scopes: [USER],
    requires: isOfIt,
    holds: ({ artifact }) => skills.some(({ places }) => places.some(({ path }) => path === artifact?.path)),
    verify({ frozen, sources }) {
      for (const error of frozen.values()) throw error;
      const given = sources.all().filter(({ ref }) => isOfIt(ref)).flatMap(({ items }) => items.map(installedName));
      const missing = names.find((name) => !given.includes(name));
      if (missing !== undefined) throw new KitbagError(Exit.refused, `it has no skill ${missing}`);
    },
  };
}
