// A rule cannot import a file, so a file that does is carried as it is, with all that it imports.
import type { RulePlace } from "../../agents/agent.ts";
import { type Reached, reachedFrom } from "../../agents/loading/imports.ts";
import type { AgentHome } from "../../agents/loading/places.ts";
import { RulePlaces } from "../../agents/loading/rules.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { orElse } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { dirname, relative, resolve } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import type { ImportScan } from "./scan.ts";

export function rulePlacesOf({ machine }: ImportScan, agentHome: AgentHome): RulePlaces {
  return new RulePlaces(new AgentView(agentHome, machine.contextAt(USER)));
}

/** The files that an agent loads because `path` imports them, each once. */
export function importedBy(scan: ImportScan, agentHome: AgentHome, place: RulePlace, path: string): Reached[] {
  const { disk } = scan.machine;
  const reached = reachedFrom(scan.viewOf(agentHome), place, "user", path).slice(1)
    .filter(({ path, leaves }) => !leaves && disk.typeOf(path) === "file");
  return distinct(reached, (each) => disk.real(each.path));
}

/** `path` and what it imports, if all of that is in the agent's folder and would be found from a copy of `path`. */
function liveWith(scan: ImportScan, agentHome: AgentHome, place: RulePlace, path: string): string[] {
  const { disk } = scan.machine;
  const imported = importedBy(scan, agentHome, place, path);
  const inFolder = imported.flatMap(({ path: target }) =>
    [target, resolve(dirname(path), relative(dirname(disk.real(path)), target))]
      .find((each) => isWithin(agentHome.folder, each) && disk.real(each) === disk.real(target)) ?? []
  );
  // An import of a file that is missing here is often meant for another machine.
  const imports = imported.length > 0 ||
    reachedFrom(scan.viewOf(agentHome), place, "user", path).slice(1).some((each) => each.path.endsWith(".md"));
  return imports && inFolder.length === imported.length ? [path, ...inFolder] : [];
}

/** The files that are to be no rules. A file that kitbag writes blocks into cannot be installed whole, and is not one. */
export function liveFiles(scan: ImportScan): Set<string> {
  const { disk } = scan.machine;
  const tree = new SourceTree(disk, "/", true);
  const live = scan.agentHomes.flatMap((agentHome) =>
    rulePlacesOf(scan, agentHome).locations.flatMap(({ place, path }) => {
      const paths = place.folder !== undefined
        ? tree.walk(path).filter((name) => name.endsWith(".md")).map((name) => `${path}/${name}`)
        : place.write === "never"
        ? [path]
        : [];
      // What cannot be read is named when it is read as a rule.
      return paths.flatMap((each) => orElse(() => liveWith(scan, agentHome, place, each)) ?? []);
    })
  );
  return new Set(live.map((path) => disk.ownPath(path)));
}
