import { resolve } from "node:path";
import { byText, isWithin } from "../core/paths.ts";
import type { World } from "../engine/world.ts";
import { presetsPath } from "../kit/presets.ts";
import { checkSkillStyle, checkTotals } from "./budgets.ts";
import { checkCoherence } from "./coherence.ts";
import { checkContent } from "./content.ts";
import { checkStrayCredentials } from "./credentials.ts";
import { checkDotfiles } from "./dotfiles.ts";
import { Inspection, type Problem } from "./inspection.ts";
import { checkLauncher } from "./launcher.ts";
import { checkProfiles } from "./profiles.ts";
import { readSettings } from "./settings.ts";

export interface LintReport {
  problems: Problem[];
  checked: { profiles: number; items: number };
  /** It is neither a kit nor a source. */
  isEmpty: boolean;
}

/** Every problem of a kit or a source, in file order. It fetches nothing and writes nothing. */
export async function lint(world: World, folder: string): Promise<LintReport> {
  const inspection = new Inspection(world, folder);
  const settings = readSettings(inspection);
  const profiles = checkProfiles(inspection);
  const contents = profiles.map((profile) => checkContent(inspection, profile));
  for (const content of contents) {
    checkCoherence(inspection, content);
    checkTotals(inspection, content, settings);
    await checkDotfiles(inspection, content.profile);
  }
  checkSkillStyle(inspection, contents, settings);
  checkLauncher(inspection, profiles);
  const checked = {
    profiles: profiles.filter(({ path }) => path !== undefined).length,
    items: new Set(contents.flatMap(({ read }) => read.map(({ origin }) => origin))).size,
  };
  const isEmpty = checked.profiles + checked.items + inspection.problems.length === 0 &&
    ![`${folder}/modes`, presetsPath(folder), `${folder}/.mcp.json`].some((path) => world.disk.typeOf(path));
  if (!isEmpty) await checkStrayCredentials(inspection);
  const problems = inspection.problems
    .filter(({ path }) => !settings.ignore?.some((ignored) => isWithin(resolve(folder, ignored), path)))
    .sort((a, b) => byText(a.path, b.path) || a.line - b.line);
  return { problems, checked, isEmpty };
}
