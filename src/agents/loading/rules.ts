import { orElse } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { absolutePath, isWithin, pathsDownTo } from "../../base/paths.ts";
import { withoutBom } from "../../base/text.ts";
import { blockNamesIn, outsideBlocks } from "../../formats/block.ts";
import type { RulePlace } from "../agent.ts";
import type { ScopeKind } from "./findings.ts";
import { type Reached, reachedFrom } from "./imports.ts";
import { type AgentHome, loadingOf, placePath, type ScopeContext } from "./places.ts";
import type { AgentView } from "./view.ts";

/** Starts the name of a block that holds a copy of a hidden file. */
export const COPY_BLOCK = "copy-of-";
/** The block by which version 1 had one file import another. */
const IMPORT_BLOCK = "import";

/** A place of an agent's declaration, found on this disk. */
export interface RuleLocation {
  place: RulePlace;
  agentHome: AgentHome;
  path: string;
  real: string;
  /** The real paths that the agent loads through it: its own, and what it imports. */
  loads: string[];
  hiders: string[];
}

export function foldersDownTo(path: string): string[] {
  return ["/", ...pathsDownTo(path)];
}

/** The paths of a place: the `usual` one, unless a setting gives its file other names. */
export function pathsOf(
  view: AgentView,
  { namedBy = [] }: RulePlace,
  scope: ScopeKind,
  usual: string,
): { paths: string[]; namedIn?: string } {
  const named = namedBy.map((setting) => view.setting(setting, scope)).find(({ value }) => value !== undefined);
  const paths = stringsOf(named?.value).filter(Boolean).map((name) => `${dirname(usual)}/${name}`);
  return paths.length > 0 ? { paths, namedIn: named?.path } : { paths: [usual] };
}

export function stringsOf(value: Json | undefined): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** The paths at which a file would hide a place, for a session that starts in `start`. */
export function hidersOf(
  view: AgentView,
  { hiddenBy = [], hiddenFromAbove }: RulePlace,
  context: ScopeContext,
  start = context.root,
): string[] {
  const above = hiddenFromAbove && start ? foldersDownTo(start).reverse() : [];
  const bare = hiddenBy.filter((name) => !name.includes("/"));
  return [
    ...hiddenBy.map((declared) => placePath(declared, view, context)),
    ...above.flatMap((folder) => bare.map((name) => absolutePath(name, "", folder))),
  ];
}

/** A file that holds only our blocks hides too: it may outlast them, empty, or be a teammate's to remove. */
export function isHiding(view: AgentView, { hiddenByEmpty }: RulePlace, hider: string): boolean {
  return view.typeOf(hider) === "file" && Boolean(hiddenByEmpty || view.rawText(hider)?.trim());
}

/** How much of a file there the agent reads. */
export function limitOf(view: AgentView, { limit, limitFrom }: RulePlace, scope: ScopeKind): number | undefined {
  return [limitFrom ?? []].flat().map((setting) => view.setting(setting, scope).value).find((value) =>
    typeof value === "number"
  ) ?? limit;
}

/** The files that this machine's settings make the agent read in a project that has none of its usual ones. */
export function fallbackPlaces(view: AgentView): RulePlace[] {
  const [{ fallbackNames }, places] = [view.quirks, view.agent.project.rules];
  const names = fallbackNames ? stringsOf(view.option(fallbackNames).value) : [];
  const usual = places.flatMap(({ file }) => file ?? []);
  return names.map((file, index) => ({ ...places[0], file, hiddenBy: [...usual, ...names.slice(0, index)] }));
}

/** An agent's rule places in the innermost scope of a view. It answers for the disk as it is once `written` exist. */
export class RulePlaces {
  readonly scope: ScopeKind;
  readonly locations: RuleLocation[];
  readonly #usersTexts = new Map<string, string>();

  constructor(readonly view: AgentView, places = loadingOf(view, view.context).rules) {
    const { context } = view;
    this.scope = context.root === undefined ? "user" : "project";
    // What is planned for a project must hold for every teammate, so one person's files count for nothing.
    const isForAll = context.root !== undefined && view.mode === "strict";
    const personal = places.flatMap(({ personal, file = "" }) => personal ? placePath(file, view, context) : []);
    const isShared = (path: string): boolean =>
      !isForAll || isWithin(context.root ?? "/", path) && !personal.includes(path);
    this.locations = places.filter((place) => !(isForAll && place.personal)).flatMap((place) => {
      const usual = placePath(place.file ?? place.folder ?? "", view, context);
      return pathsOf(view, place, this.scope, usual).paths.map((path) => {
        const reached: Reached[] = place.imports ? reachedFrom(view, place, this.scope, path) : [{ path }];
        return {
          // A name from the settings may lead into any other folder, where we do not write.
          place: dirname(path) === dirname(usual) ? place : { ...place, write: "never" },
          agentHome: view,
          path,
          real: view.real(path),
          loads: reached.flatMap((each) => each.leaves ? [] : orElse(() => view.real(each.path)) ?? []),
          hiders: hidersOf(view, place, context).filter(isShared),
        };
      });
    });
  }

  #wholeText(path: string): string {
    return this.view.typeOf(path) === "file" && this.view.rawText(path) || "";
  }

  /** The user's own text in a file. Only a file that we write to needs sound markers, and the plan checks that. */
  usersText(path: string): string {
    return this.#usersTexts.getOrInsertComputed(path, () => {
      const whole = this.#wholeText(path);
      return withoutBom(orElse(() => outsideBlocks(whole)) ?? whole);
    });
  }

  #hiders({ hiders, place }: RuleLocation, written: readonly string[]): string[] {
    // A folder of rule files hides nothing: only a file of that name would.
    const willBeFile = (path: string): boolean => written.includes(this.view.real(path)) && path.endsWith(".md");
    return hiders.filter((path) => willBeFile(path) || isHiding(this.view, place, path));
  }

  /** The file that keeps the agent from reading a location. */
  hiderOf(location: RuleLocation, written: readonly string[]): string | undefined {
    return this.#hiders(location, written)[0];
  }

  /** Such a file was made for another agent, and is no sign of where this one's rules belong. */
  onlyImports(path: string): boolean {
    return blockNamesIn(this.#wholeText(path)).join() === IMPORT_BLOCK && this.usersText(path).trim() === "";
  }

  writable(): RuleLocation[] {
    return this.locations.filter(({ place, real }) =>
      place.write === undefined
        ? place.folder === undefined || this.view.typeOf(real) !== "file"
        : place.write === "if-present" && this.view.typeOf(real) === "file" && !this.onlyImports(real)
    );
  }

  /** Whether the file that this agent reads is another agent's folder, or will be made as one, as `.clinerules` is. */
  #isFolderForFile({ place, real }: RuleLocation): boolean {
    if (place.file === undefined) return false;
    const type = this.view.typeOf(real);
    return type === undefined ? place.write !== undefined && !real.endsWith(".md") : type === "folder";
  }

  /** Which of `places` the agent loads, while `others` are written too. */
  reads(places: readonly string[], others: readonly string[] = []): string[] {
    const open = this.locations.filter((location) =>
      !location.place.legacy && !this.#isFolderForFile(location) && !this.hiderOf(location, [...places, ...others])
    );
    return places.filter((real) => open.some(({ loads }) => loads.includes(real)));
  }

  /** Whether a file is there by the user's choice. One that holds our copy of a hidden file never counts as that. */
  #isUsers(path: string): boolean {
    return this.usersText(path).trim() !== "" &&
      !blockNamesIn(this.#wholeText(path)).some((name) => name.startsWith(COPY_BLOCK));
  }

  /** The user's files that the agent would load, but for one of `written`. */
  lostTo(written: readonly string[]): RuleLocation[] {
    return this.locations.filter((location) => {
      if (!location.place.file || this.usersText(location.real).trim() === "") return false;
      const hiders = this.#hiders(location, written);
      const read = hiders[0] && this.view.real(hiders[0]);
      return read && read !== location.real && written.includes(read) && !hiders.some((path) => this.#isUsers(path));
    });
  }
}
