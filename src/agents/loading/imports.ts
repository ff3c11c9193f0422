// How an agent follows `@path` from one rule file to another.
import { orElse } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { findInProse } from "../../formats/markdown.ts";
import type { RulePlace } from "../agent.ts";
import type { ScopeKind } from "./findings.ts";
import { withoutFrontmatter } from "./scoping.ts";
import type { AgentView } from "./view.ts";

const MAX_HOPS = 4;
/** The punctuation that ends a sentence is no part of the path, and nor is a `#heading`. */
const IMPORT = /(?<!\S)@([^\s#]*[^\s#.,;:!?)])/g;
const OWN_LINE_COMMENT = /^<!--(?:(?!-->)[^])*-->[ \t]*(?:\n|$)/gm;

/** A path that an agent comes to. It need not exist. */
export interface Reached {
  path: string;
  importedBy?: string;
  /** The folder that it leads out of, where the agent does not follow it that far. */
  leaves?: string;
}

/** As much of a rule file as the agent sends to the model. */
export function sentText({ quirks }: AgentView, place: RulePlace, text: string): string {
  const body = place.scoping || quirks.stripsComments ? withoutFrontmatter(text) : text;
  return quirks.stripsComments ? body.replace(OWN_LINE_COMMENT, "") : body;
}

function boundsLeft(view: AgentView, scope: ScopeKind, path: string, importedBy?: string): string | undefined {
  const { confines } = view.quirks;
  const isConfined = confines === "project" ? scope === "project" : confines === "all" && importedBy !== undefined;
  if (!isConfined) return undefined;
  const bounds = scope === "project" ? view.context.root ?? "/" : view.real(view.folder);
  if (!isWithin(bounds, importedBy ?? path)) return undefined;
  // Claude holds an import against the folder that it starts in. A plan is for every folder.
  const isFromHere = confines === "project" && importedBy !== undefined && view.mode !== "strict";
  const reach = isFromHere ? view.real(view.context.cwd) : bounds;
  return isWithin(reach, view.real(path)) ? undefined : reach;
}

/** A rule file, and then all that it imports, in the order of reading. */
export function reachedFrom(view: AgentView, place: RulePlace, scope: ScopeKind, start: string): Reached[] {
  const follows = place.imports || place.folder !== undefined && view.quirks.importsInFolders;
  const fewestHops = new Map<string, number>();
  function visit(path: string, hops: number, importedBy?: string): Reached[] {
    const real = view.real(path);
    if ((fewestHops.get(real) ?? Infinity) <= hops) return [];
    const own = { path, importedBy, leaves: boundsLeft(view, scope, path, importedBy) };
    if (own.leaves) return [own];
    fewestHops.set(real, hops);
    if (!follows || hops === MAX_HOPS || view.typeOf(path) !== "file") return [own];
    const targets = findInProse(sentText(view, place, view.text(path) ?? ""), IMPORT)
      .map(({ match }) => absolutePath(match[1] ?? "", view.context.home, dirname(real)))
      // No file has a name that long, and asking for one is an error.
      .filter((target) => !/[^/]{256}|\0/.test(target));
    // An import that cannot be read leads no further.
    const follow = (target: string): Reached[] =>
      orElse(() => visit(target, hops + 1, path), () => [{ path: target, importedBy: path }]);
    return [own, ...targets.flatMap(follow)];
  }
  return visit(start, 0);
}
