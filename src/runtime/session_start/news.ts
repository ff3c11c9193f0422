// What a sync changed for each agent. It compares the files themselves, since a hand edit or a frozen source stays.
import { withScopeInWords } from "../../../installers/content/rules/files.ts";
import { ruleLayoutOf } from "../../../installers/content/rules/mod.ts";
import type { AgentInstall } from "../../../installers/installer.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { Disk } from "../../base/disk.ts";
import { isWithin } from "../../base/paths.ts";
import { toLf } from "../../base/text.ts";
import type { Report } from "../../core/artifact.ts";
import type { ResolvedScope } from "../../engine/resolve.ts";
import { FRONTMATTER } from "../../formats/markdown.ts";
import { isMarkerLine } from "../../formats/markers.ts";
import type { News } from "./briefing.ts";
import { folderOf } from "./install_briefings.ts";

/** A scope's plan, with the texts that it is about to replace. */
export interface Pending {
  resolved: ResolvedScope;
  changed: string[];
  before: Map<string, string>;
}

/** Lines that say nothing on their own, such as a code fence. */
const NO_RULE = /^[^\p{L}\p{N}]*$|^```/u;

function ruleText(disk: Disk, path: string): string {
  return toLf(disk.typeOf(path) === "file" ? disk.text(path) ?? "" : "");
}

/** The frontmatter of each text that holds `lines`. It says when they apply, so a rule changes with it. */
function scopesOf(lines: string, texts: readonly string[]): string[] {
  return texts.filter((text) => `\n${text}\n`.includes(`\n${lines}\n`)).map((text) =>
    FRONTMATTER.exec(text)?.[0] ?? ""
  );
}

/** The lines of `texts` that none of `others` has. */
function linesBeyond(texts: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others.flatMap((text) => text.split("\n")));
  return texts.flatMap((text) => text.replace(FRONTMATTER, "").split("\n")).filter((line) =>
    !known.has(line) && !isMarkerLine(line) && !NO_RULE.test(line)
  );
}

function ruleFilesOf(resolved: ResolvedScope, install: AgentInstall, changed: readonly string[]): string[] {
  const places = ruleLayoutOf(resolved.context).readers.get(install);
  const loaded = places?.locations.filter((location) => !places.hiderOf(location, [])).flatMap(({ loads }) => loads) ??
    [];
  return changed.filter((path) => loaded.some((real) => isWithin(real, path)));
}

/** Must run before the plan is applied, while the disk still has what the agents loaded. */
export function pendingOf(resolved: ResolvedScope, { changes }: Report): Pending {
  const changed = [...new Set(changes.map(({ path }) => path))];
  const files = new Set(resolved.agentInstalls.flatMap((install) => ruleFilesOf(resolved, install, changed)));
  return {
    resolved,
    changed,
    before: new Map([...files].map((path) => [path, ruleText(resolved.context.disk, path)])),
  };
}

/** All that an agent still loads from us, at either scope. */
function standingText({ owner }: AgentInstall, applied: readonly Pending[]): string {
  return applied.flatMap(({ resolved }) =>
    resolved.agentInstalls.filter((install) => install.owner === owner).flatMap((install) =>
      ruleLayoutOf(resolved.context).readBy(install)
    )
  ).map(({ text }) => text).join("\n");
}

export function newsOf(applied: readonly Pending[]): News[] {
  const disk = new Disk();
  return applied.flatMap(({ resolved, changed, before }) =>
    resolved.agentInstalls.map((install) => {
      const ruleFiles = ruleFilesOf(resolved, install, changed);
      const old = ruleFiles.map((path) => before.get(path) ?? "");
      const now = ruleFiles.map((path) => ruleText(disk, path));
      const fresh = ruleLayoutOf(resolved.context).readBy(install).filter((ruleText) =>
        [ruleText.text, withScopeInWords(ruleText)].some((form) =>
          scopesOf(form, now).some((scope) => !scopesOf(form, old).includes(scope))
        )
      ).map(withScopeInWords);
      // The copy of a hidden file is not among the rule texts.
      const added = linesBeyond(now, [...old, ...fresh]).join("\n");
      const skills = skillFolders(install, resolved.context).map((folder) => disk.real(folder));
      return {
        agent: install.agent.id,
        folder: folderOf(resolved, install.folder),
        rules: added ? [...fresh, added] : fresh,
        withdrawn: linesBeyond(old, [...now, standingText(install, applied)]),
        ruleFiles: ruleFiles.filter((_, index) => now[index]),
        skills: changed.some((path) => skills.some((folder) => isWithin(folder, path))),
      };
    })
  );
}
