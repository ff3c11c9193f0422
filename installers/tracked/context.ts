// What the session hook gives an agent in a tracked clone, where the agent cannot read it by itself.
import { memoryFolder } from "../../src/agents/claude/memory.ts";
import { hasProfiles } from "../../src/agents/claude/profiles.ts";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { projectRootOf } from "../../src/base/git_folder.ts";
import { filled } from "../../src/kit/placeholders.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import type { InstalledScope } from "../installer.ts";
import { isTeams, trackedHere, valuesAt } from "./homes.ts";
import { instructionsInKit, notesInKit } from "./places.ts";

export interface PersonalContext {
  /** Each with its file in the kit. */
  rules: { path: string; text: string }[];
  /** The folder of the notes that Claude has learned under the same profile. */
  notes: string;
}

export function personalContext(
  scope: InstalledScope,
  context: ScopeContext,
  slot: string,
): PersonalContext | undefined {
  const { disk, cwd } = context;
  const homes = trackedHere(scope, context);
  const home = homes.find((each) => each.slot === slot);
  if (!home || hasProfiles(home.agent.id)) return undefined;
  const { project: { folder }, profile, root, agent } = home;
  const claude = homes.find((each) =>
    hasProfiles(each.agent.id) && each.profile.name === profile.name && each.profile.kit === profile.kit
  );
  const workTree = projectRootOf(disk, cwd);
  const placed = homes.flatMap((each) => each.agent.personal?.rules ?? []);
  const readsThem = agent.project.rules.some((place) => placed.includes(place.folder ?? ""));
  const names = readsThem
    ? []
    : new SourceTree(disk, "/", true).walk(`${folder}/rules`).filter((name) =>
      name.endsWith(".md") && !placed.some((rules) => isTeams(disk, workTree, `${workTree}/${rules}/${name}`))
    );
  const rules = [instructionsInKit(home), ...names.map((name) => `${folder}/rules/${name}`)]
    .map((path) => ({ path, text: filled(disk.text(path) ?? "", valuesAt(home, workTree, context), path).trim() }));
  return {
    rules: rules.filter(({ text }) => text !== ""),
    notes: claude ? memoryFolder(disk, claude.folder, root, context.home) : notesInKit(home),
  };
}
