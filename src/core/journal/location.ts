// Our records hold absolute paths. This says where they were written, and respells them for a home that has moved.
import type { Disk } from "../../base/disk.ts";
import { isObject, type Json } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";

/** The user's home and kitbag's own folder, as the environment spells them and with links resolved. */
export interface HomeLocation {
  home: string;
  realHome: string;
  kitbagHome: string;
  realKitbagHome: string;
}

export interface Move {
  from: HomeLocation;
  to: HomeLocation;
}

/** Where one old folder has two new spellings, the first is taken. */
const REAL_FIRST = ["realKitbagHome", "kitbagHome", "realHome", "home"] as const;
const SPELLED_FIRST = ["kitbagHome", "realKitbagHome", "home", "realHome"] as const;
export const ORDERS: readonly (readonly (keyof HomeLocation)[])[] = [REAL_FIRST, SPELLED_FIRST];
/** Fields that quote the user's files, and so must go on matching them. */
const QUOTED = new Set(["part", "parts", "memo", "replaced", "nodes", "before", "after", "diff", "vars", "agents"]);

export function isLocation(value: unknown): value is HomeLocation {
  return isObject(value) && REAL_FIRST.every((name) => typeof value[name] === "string");
}

export function locationOf(disk: Disk, home: string, kitbagHome: string): HomeLocation {
  return { home, realHome: disk.real(home), kitbagHome, realKitbagHome: disk.real(kitbagHome) };
}

/** The location of which only kitbag's folder is known. That is taken to lie in its home as it does at `known`. */
export function locationLike(known: HomeLocation, kitbagHome: string, realKitbagHome: string): HomeLocation {
  function homeOf(folder: string, knownFolder: string, knownHome: string): string | undefined {
    const below = isWithin(knownHome, knownFolder) ? [knownFolder.slice(knownHome.length)] : [];
    const ending = [...below, "/.agents/kitbag"].find((each) => each !== "" && folder.endsWith(each));
    return folder === knownFolder || ending === undefined ? undefined : folder.slice(0, -ending.length) || "/";
  }
  const home = homeOf(kitbagHome, known.kitbagHome, known.home);
  const realHome = homeOf(realKitbagHome, known.realKitbagHome, known.realHome) ?? home ?? known.realHome;
  return { home: home ?? known.home, realHome, kitbagHome, realKitbagHome };
}

/** Nothing if `to` is the same place, also when it is reached by another link. */
export function moveBetween(disk: Disk, from?: HomeLocation, to?: HomeLocation): Move | undefined {
  if (!from || !to) return undefined;
  const isSame = from.realHome === to.realHome && from.realKitbagHome === to.realKitbagHome &&
    disk.real(from.home) === to.realHome && disk.real(from.kitbagHome) === to.realKitbagHome;
  return isSame ? undefined : { from, to };
}

/** Respells a path, or an id that starts with one: a receipt's, a source's or an output folder's. */
export function movedPath(
  { from, to }: Move,
  text: string,
  order: readonly (keyof HomeLocation)[] = REAL_FIRST,
): string {
  const start = /^(?:out:|file:\/\/)?/.exec(text)?.[0] ?? "";
  const path = text.slice(start.length);
  const [name] = order.filter((each) =>
    path.startsWith(from[each]) && /^(?:$|[/#])/.test(path.slice(from[each].length))
  )
    .sort((a, b) => from[b].length - from[a].length);
  return name ? start + to[name] + path.slice(from[name].length) : text;
}

function respell(move: Move, value: Json, field: string): Json {
  if (QUOTED.has(field)) return value;
  if (typeof value === "string") return movedPath(move, value, field.startsWith("folder") ? SPELLED_FIRST : REAL_FIRST);
  if (field === "owners" && Array.isArray(value)) {
    // A manifest may go on naming a source by its old path, so both spellings own it until the next sync.
    const moved = value.map((owner) => String(owner).split(" < ").map((id) => movedPath(move, id)).join(" < "));
    return [...new Set([...value, ...moved])];
  }
  if (Array.isArray(value)) return value.map((item) => respell(move, item, field));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => {
      // A source's key is PROFILE:ID.
      const cut = field === "sources" ? key.indexOf(":") + 1 : 0;
      const moved = key.slice(0, cut) + movedPath(move, key.slice(cut));
      return [moved, respell(move, member, field === "folders" ? field : key)];
    }),
  );
}

/** Stored data, with each of its paths as it is after the move. */
export function afterMove<T>(move: Move | undefined, data: T): T {
  return move ? respell(move, data as Json, "") as T : data;
}
