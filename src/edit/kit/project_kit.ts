import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { projectKit } from "../../base/paths.ts";
import type { Machine, MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { yamlText } from "../../formats/yaml.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { agentIds, defaultAgents } from "../add/mod.ts";
import { followKit, hasProjectKit } from "../project.ts";

const USUAL_AGENTS = ["claude", "codex"];
const HEAD =
  "# This project's set-up for coding agents. After an edit, run `kitbag sync` and commit what it changes.\n";

/** The project's root, if it has no kit yet. */
export function rootWithoutKit(machine: Machine): string {
  const root = machine.editedScope({ project: true });
  if (!hasProjectKit(machine)) return root;
  const remedy = "`kitbag install` follows it, and `kitbag import -p` takes in what teammates have added.";
  throw new KitbagError(Exit.conflict, "this project has a kit already", { path: projectKit(root), remedy });
}

/** Writes the manifest of a project's kit, and follows it. */
export function startProjectKit(
  machine: MachineDraft,
  agents: readonly string[] | undefined,
  keys: JsonObject = {},
): Edit {
  const root = machine.projectRoot();
  const installers = agents?.length
    ? agentIds(machine, agents)
    : orElse(() => defaultAgents(machine, root, DEFAULT_PROFILE)) ?? USUAL_AGENTS;
  const manifest = { installers, sources: [{ from: ".", rule: true }], ...keys };
  machine.write(`${projectKit(root)}/profiles/${DEFAULT_PROFILE}.yaml`, HEAD + yamlText(manifest), {
    label: "the project's kit",
  });
  machine.settle();
  return followKit(machine);
}
