import { dirname } from "node:path";
import { absolutePath } from "../../base/context.ts";
import { KitbagError } from "../../base/errors.ts";
import { decodeLossily, withoutBom } from "../../base/text.ts";
import { outsideBlocks } from "../../formats/block.ts";
import { findInProse } from "../../formats/markdown.ts";
import { blockNamesIn } from "../../formats/markers.ts";
import type { RulePlace } from "../agent.ts";
import { type AgentHome, loadingOf, placePath, readSetting, type ScopeContext } from "./places.ts";

/** Starts the name of a block that holds a copy of a hidden file. */
export const COPY_BLOCK = "copy-of-";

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

/** How one agent loads rules at this scope. It answers for the disk as it will be once `written` are written. */
export class RulePlaces {
  readonly locations: RuleLocation[];

  constructor(readonly agentHome: AgentHome, readonly context: ScopeContext) {
    this.locations = loadingOf(agentHome, context).rules.flatMap((place) =>
      this.#pathsOf(place).map((path) => {
        const real = context.disk.real(path);
        return {
          place,
          agentHome,
          path,
          real,
          loads: [real, ...place.imports ? this.#importsOf(real) : []],
          hiders: this.#hidersOf(place),
        };
      })
    );
  }

  #pathsOf({ file, folder, namedBy = [] }: RulePlace): string[] {
    const path = placePath(file ?? folder ?? "", this.agentHome, this.context);
    const named = namedBy.map((setting) => readSetting(setting, this.agentHome, this.context)).find((value) =>
      value !== undefined
    );
    const names = [named].flat().filter((name) => typeof name === "string" && /^[^/]+$/.test(name));
    return names.length > 0 ? names.map((name) => `${dirname(path)}/${name}`) : [path];
  }

  /** How many bytes of a file there the agent reads. */
  limitOf({ place: { limit, limitFrom } }: RuleLocation): number | undefined {
    const configured = limitFrom && readSetting(limitFrom, this.agentHome, this.context);
    return typeof configured === "number" ? configured : limit;
  }

  #hidersOf({ hiddenBy = [], hiddenFromAbove }: RulePlace): string[] {
    const hiders = hiddenBy.map((declared) => placePath(declared, this.agentHome, this.context));
    for (let folder = this.context.root; hiddenFromAbove && folder && folder !== "/";) {
      folder = dirname(folder);
      hiders.push(
        ...hiddenBy.filter((name) => !name.includes("/")).map((name) => `${folder === "/" ? "" : folder}/${name}`),
      );
    }
    return hiders;
  }

  #importsOf(real: string): string[] {
    const context = this.context;
    const { disk } = context;
    return findInProse(this.usersText(real), /(?<!\S)@(\S+\.md)\b/g)
      .map(({ match }) => disk.real(absolutePath(match[1] ?? "", context.home, dirname(real))));
  }

  readonly #texts = new Map<string, { whole: string; own: string }>();

  #read(path: string): { whole: string; own: string } {
    const { disk } = this.context;
    try {
      const whole = disk.text(path) ?? "";
      return { whole: withoutBom(whole), own: withoutBom(outsideBlocks(whole)) };
    } catch (error) {
      // Only a file that we write to has to be well formed, and the plan checks that.
      if (!(error instanceof KitbagError)) throw error;
      const whole = decodeLossily(disk.bytes(path));
      return { whole, own: whole };
    }
  }

  #textAt(path: string): { whole: string; own: string } | undefined {
    if (!this.#texts.has(path) && this.context.disk.typeOf(path) === "file") this.#texts.set(path, this.#read(path));
    return this.#texts.get(path);
  }

  /** The user's own text in a file. */
  usersText(path: string): string {
    return this.#textAt(path)?.own ?? "";
  }

  /** One that holds only our blocks hides too: it may outlast them, empty, or be a teammate's to remove. */
  #hiders({ hiders, place }: RuleLocation, written: readonly string[]): string[] {
    return hiders.filter((path) => {
      // A folder of rule files hides nothing: only a file of that name would.
      if (written.includes(this.context.disk.real(path)) && /\.md$/.test(path)) return true;
      const text = this.#textAt(path)?.whole;
      return text !== undefined && (place.hiddenByEmpty || text.trim() !== "");
    });
  }

  /** The file that keeps the agent from reading a spot. */
  hiderOf(location: RuleLocation, written: readonly string[]): string | undefined {
    return this.#hiders(location, written)[0];
  }

  writable(): RuleLocation[] {
    return this.locations.filter(({ place, real }) =>
      place.write === undefined
        ? place.folder === undefined || this.context.disk.typeOf(real) !== "file"
        : place.write === "if-present" && this.#textAt(real) !== undefined
    );
  }

  /** Where the agent wants a file, another's folder may stand or be made: `.clinerules` is both. */
  #isFolderForFile({ place, real }: RuleLocation): boolean {
    if (place.file === undefined) return false;
    const type = this.context.disk.typeOf(real);
    return type === undefined ? place.write !== undefined && !real.endsWith(".md") : type === "folder";
  }

  /** Which of `places` the agent loads, while `others` are written too. */
  reads(places: readonly string[], others: readonly string[] = []): string[] {
    const open = this.locations.filter((location) =>
      !location.place.legacy && !this.#isFolderForFile(location) && !this.hiderOf(location, [...places, ...others])
    );
    return places.filter((real) => open.some(({ loads }) => loads.includes(real)));
  }

  /** Whether a file is there by the user's choice. One that carries a copy stays our doing, whatever they add to it. */
  #isUsers(path: string): boolean {
    return this.usersText(path).trim() !== "" &&
      !blockNamesIn(this.#textAt(path)?.whole ?? "").some((name) => name.startsWith(COPY_BLOCK));
  }

  /** The user's files that the agent would load, but for one of `written`. */
  lostTo(written: readonly string[]): RuleLocation[] {
    return this.locations.filter((location) => {
      if (!location.place.file || this.usersText(location.real).trim() === "") return false;
      const hiders = this.#hiders(location, written);
      const read = hiders[0] && this.context.disk.real(hiders[0]);
      return read && read !== location.real && written.includes(read) && !hiders.some((path) => this.#isUsers(path));
    });
  }
}
