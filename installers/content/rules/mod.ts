import { limitOf, RulePlaces } from "../../../src/agents/loading/rules.ts";
import { planningView } from "../../../src/agents/loading/view.ts";
import { basename } from "../../../src/base/path.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import type { AgentInstall, InstallContext } from "../../installer.ts";
import { comingNatives } from "../../native/mod.ts";
import { choosePlaces } from "../placement.ts";
import { artifactsAt, type Limit, type RuleText } from "./files.ts";
import { copiesOfHidden, linksToHideable, warnOfUncopied } from "./hidden.ts";
import { projectArtifactsAt } from "./pointers.ts";
import { ruleTextsOf } from "./texts.ts";

/** Where every rule text of one scope goes, chosen across all of its agents at once. */
class RuleLayout {
  readonly readers: ReadonlyMap<AgentInstall, RulePlaces>;
  /** The real paths for each rule text, in the order of the text. */
  readonly placed: ReadonlyMap<RuleText, string[]>;
  readonly written: string[];

  constructor(installs: readonly AgentInstall[], readonly context: InstallContext) {
    const coming = comingNatives(context);
    this.readers = new Map(
      installs.map((install) => [install, new RulePlaces(planningView(install, context, "strict", coming))]),
    );
    this.placed = this.#placeAll(ruleTextsOf(this.readers, context).flatMap((ruleText) => this.#byScoping(ruleText)));
    this.written = [...new Set([...this.placed.values()].flat())];
  }

  #canScope(install: AgentInstall): boolean {
    return this.readers.get(install)?.writable().some(({ place }) => place.scoping) ?? false;
  }

  /** In a project, a scoped rule is placed apart for the agents that can scope it, so that the others cost them nothing. */
  #byScoping(ruleText: RuleText): RuleText[] {
    if (!ruleText.paths || this.context.root === undefined) return [ruleText];
    return [...Map.groupBy(ruleText.installs, (install) => this.#canScope(install)).values()].map((installs) => ({
      ...ruleText,
      installs,
    }));
  }

  /** Texts that the same agents want go to the same places. */
  #placeAll(ruleTexts: readonly RuleText[]): Map<RuleText, string[]> {
    const isScoped = ({ paths }: RuleText): boolean => paths !== undefined && this.context.root !== undefined;
    const keyOf = (each: RuleText): string => [isScoped(each), ...each.installs.map(({ owner }) => owner)].join("\n");
    const groups = new Map(ruleTexts.map((ruleText) => [keyOf(ruleText), ruleText]));
    const chosen = new Map<string, string[]>();
    // A file made for one group can hide what an earlier group chose, so each chooses again in sight of the others.
    for (let round = 0; round < Math.min(groups.size, 2); round++) {
      for (const [key, ruleText] of groups) {
        const others = [...chosen].flatMap(([each, reals]) => each === key ? [] : reals);
        const readers = [...this.readers].map(([install, places]) => {
          const wants = ruleText.installs.includes(install);
          // Copilot reads Claude's rule files, but not their scopes.
          const keepsScope = (real: string): boolean =>
            !wants || !isScoped(ruleText) || !this.#canScope(install) ||
            places.locations.some((each) => each.real === real && each.place.scoping);
          return {
            wants,
            candidates: places.writable().map(({ real }) => real),
            reads: (written: readonly string[]) => places.reads(written, others).filter(keepsScope),
          };
        });
        chosen.set(
          key,
          choosePlaces(
            readers,
            (written) => [...this.readers.values()].flatMap((places) => places.lostTo([...written, ...others])).length,
          ),
        );
      }
    }
    return new Map(ruleTexts.map((ruleText) => [ruleText, chosen.get(keyOf(ruleText)) ?? []]));
  }

  /** The texts that an agent loads, whether they were meant for it or not. */
  readBy(install: AgentInstall): RuleText[] {
    const read = new Set(this.readers.get(install)?.reads(this.written));
    return [...this.placed].filter(([, reals]) => reals.some((real) => read.has(real))).map(([ruleText]) => ruleText);
  }

  #warnOfUnread(): void {
    for (const [install, places] of this.readers) {
      const read = new Set(this.readBy(install));
      if ([...this.placed.keys()].every((ruleText) => read.has(ruleText) || !ruleText.installs.includes(install))) {
        continue;
      }
      const [location] = places.writable();
      const hider = location && places.hiderOf(location, this.written);
      const hint = this.context.root ? "" : ". They can go in a project";
      const message = hider
        ? `hides ${
          basename(location.path)
        } from ${install.agent.name}, and our rules with it. Merge it into that file and delete it.`
        : `${install.agent.name} has no file for rules at this scope, so they are skipped${hint}.`;
      this.context.notices.push({ level: "warning", path: hider, message });
    }
  }

  #limitAt(real: string): Limit | undefined {
    return [...this.readers].flatMap(([{ agent }, places]) =>
      places.locations.flatMap((location) => {
        const bytes = location.real === real && limitOf(places.view, location.place, places.scope);
        return bytes ? { bytes, reader: agent.name, unit: agent.quirks?.limitUnit } : [];
      })
    ).sort((a, b) => a.bytes - b.bytes)[0];
  }

  artifacts(): Artifact[] {
    this.#warnOfUnread();
    const copies = [...this.readers].flatMap(([install, places]) =>
      copiesOfHidden(install, places, this.written, this.context)
    );
    warnOfUncopied(this.written, copies, this.context);
    const locations = [...this.readers.values()].flatMap((places) => places.writable());
    const ours = this.written.flatMap((real) => {
      const ruleTexts = [...this.placed].filter(([, reals]) => reals.includes(real)).map(([ruleText]) => ruleText);
      const location = locations.find((each) => each.real === real);
      if (!location) return [];
      if (this.context.root === undefined) return artifactsAt(location, ruleTexts, this.#limitAt(real), this.context);
      const readers = [...this.readers].filter(([, places]) => places.reads(this.written).includes(real));
      const agents = readers.map(([{ agent }]) => agent);
      return projectArtifactsAt(location, ruleTexts, this.#limitAt(real), agents, this.context);
    });
    const links = [...this.readers].flatMap(([install, places]) => linksToHideable(install, places, this.written));
    return [...copies, ...ours, ...links];
  }
}

const layouts = new WeakMap<InstallContext, RuleLayout>();

/** It is worked out once, for the plan and for what a session is told of it. */
export function ruleLayoutOf(context: InstallContext): RuleLayout {
  return layouts.getOrInsertComputed(context, () => new RuleLayout(context.agentInstalls, context));
}
