// What is taken from a source, when it is added for the first time or again.
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { byText, shellQuote } from "../../base/paths.ts";
import { counted, unknownName } from "../../base/words.ts";
import type { LoadedSource } from "../../engine/load_sources.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { SETUP_SCRIPTS } from "../../sources/fetch/sparse.ts";
import { repositoryId } from "../../sources/location.ts";
import { SKILL_FILE } from "../../sources/skill.ts";

/** Both lists as one. The old names keep their order, which in a manifest is the user's. */
export function union(old: readonly string[] | undefined, added: readonly string[] | undefined): string[] | undefined {
  return old || added ? [...new Set([...old ?? [], ...added?.toSorted(byText) ?? []])] : undefined;
}

/** Adds renames. An item that was renamed before may be given by its present name. */
export function withRenames(old: SourceEntry["rename"], added: SourceEntry["rename"]): SourceEntry["rename"] {
  const original = (name: string): string => Object.entries(old ?? {}).find(([, now]) => now === name)?.[0] ?? name;
  return added ? { ...old, ...Object.fromEntries(Object.entries(added).map(([was, is]) => [original(was), is])) } : old;
}

/** The typed old names that `withRenames` did not trace to an earlier rename. */
export function freshRenames(typed: SourceEntry["rename"], recorded: SourceEntry["rename"]): string[] {
  return Object.keys(typed ?? {}).filter((name) => Object.hasOwn(recorded ?? {}, name));
}

/** Adding a source again adds to what was chosen, and changes only the options that are given. `all` chooses anew. */
export function merged<Entry extends SourceEntry>(
  old: Entry | undefined,
  entry: SourceEntry,
  all: boolean,
): Partial<Entry> & SourceEntry {
  const given = Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined));
  const askedFor = [...entry.only ?? [], ...Object.keys(entry.rename ?? {})];
  const skip = union(all ? undefined : old?.skip?.filter((name) => !askedFor.includes(name)), entry.skip);
  // Naming what was removed from a whole source brings it back, and does not drop the rest.
  const bringsBack = old && !old.only && entry.only?.every((name) => old.skip?.includes(name));
  return {
    ...old ?? {} as Partial<Entry>,
    ...given,
    from: entry.from,
    only: bringsBack && !all ? undefined : union(all ? undefined : old?.only, entry.only),
    mcp: union(old?.mcp, entry.mcp),
    plugin: union(all && !entry.plugin ? undefined : old?.plugin, entry.plugin),
    skip: skip?.length ? skip : undefined,
    rename: withRenames(old?.rename, entry.rename),
  };
}

/** Throws for a source whose skills run files of a checkout that only its own script puts in place. */
function refuseOwnSetup({ ref: { id, entry }, places: { folder }, tree, discovery }: LoadedSource): void {
  const script = SETUP_SCRIPTS.find((name) => tree.disk.typeOf(`${folder}/${name}`) === "file");
  if (!script) return;
  // A fork may have another name than the folder that its skills expect.
  const atRoot = discovery.candidates.find(({ path }) => path === folder);
  const name = orElse(() => atRoot?.read().name) ?? basename(repositoryId(entry.from));
  const tops = tree.disk.list(folder).map((each) => `${folder}/${each}`);
  const needing = [...new Set([...discovery.candidates.map(({ path }) => path), ...tops])].filter((path) =>
    path !== folder && basename(path) !== name &&
    orElse(() => tree.disk.text(`${path}/${SKILL_FILE}`))?.includes(`.claude/skills/${name}/`)
  );
  if (needing.length === 0) return;
  const message = `${id} works only after its own ./${script}: ${counted(needing.length, "skill")} of it run files ` +
    `from ~/.claude/skills/${name}/. kitbag runs nothing from a source, so it installs no part of this one.`;
  throw new KitbagError(Exit.refused, message, { remedy: "Install it as its README says, on each machine." });
}

export function checkSelection(loaded: LoadedSource, { only = [], skip = [], rename }: SourceEntry): void {
  const { known, discovery, items, heldBack, servers, offered, readable, ref, hooks = [], leftOut } = loaded;
  refuseOwnSetup(loaded);
  if (loaded.plugins) return;
  const unknown = [...only, ...skip, ...freshRenames(rename, ref.entry.rename)].find((name) => !known.includes(name));
  if (unknown !== undefined && known.length > 0) {
    throw unknownName("name", unknown, [...new Set(readable.map(({ name }) => name))]);
  }
  if (items.length + heldBack.length + servers.size + hooks.length > 0) return;
  if (discovery.candidates.length > 0) {
    const isInternal = known.length === 0;
    const message = `nothing to install: every item of ${ref.id} is ${isInternal ? "marked internal" : "left out"}`;
    const remedy = isInternal ? "KITBAG_INSTALL_INTERNAL=1 takes those too." : "--all takes them all.";
    throw new KitbagError(Exit.refused, message, { remedy });
  }
  if (leftOut.length > 0) {
    const message = `nothing to install from ${ref.id}; ${leftOut.map((notice) => notice.message).join(" ")}`;
    const remedy = [
      ...leftOut.flatMap((notice) => notice.remedy ?? []),
      ...offered[0] ? [`--mcp ${shellQuote(offered[0].name)} installs its server.`] : [],
    ];
    throw new KitbagError(Exit.refused, message, { remedy });
  }
  throw new KitbagError(Exit.refused, `nothing to install: ${ref.id} has no skills, rules or other content`, {
    remedy: offered[0]
      ? `It has MCP servers, which are installed only by name: --mcp ${shellQuote(offered[0].name)}`
      : "--from SUBDIR looks in one of its folders, and --full-depth in all of them.",
  });
}

/** Says so when an earlier `--only` leaves out what this `--rule` or `--plugin` would bring. */
export function narrowedNotice({ id, ref, items, readable }: LoadedSource, typed: SourceEntry): Notice[] {
  if (typed.only || !ref.entry.only || !(typed.rule || typed.plugin) || items.length >= readable.length) return [];
  const message = `${items.length} of the ${readable.length} items of ${id} are selected; ` +
    "--only NAME adds one, and --all takes them all";
  return [{ level: "info", message }];
}
