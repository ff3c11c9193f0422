import type { ScopeContext } from "../src/agents/loading/places.ts";
import { distinct } from "../src/base/lists.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { MADE } from "../src/core/origin.ts";
import type { InstalledScope, Installer } from "./installer.ts";
// Only a project's kit has such files.
import defer * as ownFiles from "../src/agents/repository/own_file.ts";
import defer * as reach from "../src/agents/repository/reach.ts";

function linkArtifacts({ installs, profiles }: InstalledScope, scope: ScopeContext): Artifact[] {
  const { root, isTeams, agents: declared } = scope;
  const listed = profiles.values().next().value?.inPlace;
  if (root === undefined || !isTeams || !listed) return [];
  const context = { ...scope, root };
  const links = ownFiles.listedFiles(listed, context).flatMap(({ file, agents }) =>
    installs.filter(({ installer }) => agents.includes(installer)).flatMap(({ installer, slot }): Artifact[] => {
      const agent = declared.find(({ id }) => id === installer);
      const link = agent && reach.linkTo(agent, file, context);
      const grants = file.kind === "skill" || undefined;
      return link
        ? [{ kind: "link", ...link, label: `link to ${file.key}`, origin: MADE, owners: [slot], grants }]
        : [];
    })
  );
  // Of two files for one place, the first gets the link. The other is then copied into that file.
  return distinct(links.toReversed(), ({ path }) => path);
}

/** The links that take a repository's own files to the further agents that its kit names. */
export const repository: Installer = {
  id: "links to a repository's own files",
  implicit: true,
  groundwork: linkArtifacts,
  artifacts: (_installs, context) => linkArtifacts(context, context),
};
