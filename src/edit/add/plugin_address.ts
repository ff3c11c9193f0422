// Reads `PLUGIN@MARKETPLACE`, by the marketplaces that this machine's agents and sources know.
import { AgentView } from "../../agents/loading/view.ts";
import { enabledPlugins, marketplacesOf, OWN_MARKET } from "../../agents/plugins.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { folderFor } from "../../engine/installs.ts";
import { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { USER } from "../../kit/names.ts";
import { remoteOf } from "../../sources/plugins.ts";
import type { Address } from "./address.ts";

/** Claude knows this one without a setting. */
const OFFICIAL = new Map([["claude-plugins-official", { from: "anthropics/claude-plugins-official", pin: undefined }]]);

/** With `keepsCommit`, a plugin that an agent has installed is pinned at the commit that it has. */
export function pluginAddress(context: Context, typed: string, keepsCommit = false): Address | undefined {
  const [, name, market] = /^(\w[\w.-]*)@(\w[\w.-]*)$/.exec(typed) ?? [];
  const disk = new Disk();
  if (!name || !market || disk.typeOf(absolutePath(typed, context.home, context.cwd))) return undefined;
  const machine = new Machine(disk, context);
  const resolved = new ResolvedScope(machine, USER);
  const usual = machine.agents.map((agent) => ({ agent, folder: folderFor(machine, agent.id) ?? "" }));
  const views = [...usual, ...resolved.agentInstalls].filter(({ agent }) => agent.plugins?.switch)
    .map((home) => new AgentView(home, machine.contextAt(USER)));

  const installed = views.flatMap(enabledPlugins).find(({ id, commit }) => id === typed && commit);
  const own = resolved.sources.all().find(({ discovery }) => discovery.declared.some((each) => each.market === market));
  if (own) {
    const { entry: { from, subdir }, key = "" } = own.ref;
    const [wanted, present] = [installed?.commit, resolved.intent.revisions[key]];
    const isOfIt = !(installed?.listing && remoteOf(installed.listing));
    if (keepsCommit && isOfIt && wanted && present && wanted !== present) {
      const message = `${typed} is installed at ${wanted.slice(0, 7)}, and kitbag has ${from} at ${
        present.slice(0, 7)
      }`;
      const remedy = `All its plugins come from one commit. Choose it with --pin ${wanted} or --pin ${present}.`;
      throw new KitbagError(Exit.conflict, message, { remedy });
    }
    return { from, subdir, plugin: [name] };
  }
  const known = [...views.map(marketplacesOf), OFFICIAL].map((each) => each.get(market)).find(Boolean);
  if (!known || market === OWN_MARKET) {
    const remedy = `Give its repository: \`kitbag add OWNER/REPO --plugin ${name}\`.`;
    throw new KitbagError(Exit.usage, `no agent or source of this machine knows the marketplace "${market}"`, {
      remedy,
    });
  }
  const isFolder = known.from.startsWith("/");
  const commit = keepsCommit && !isFolder ? installed?.commit : undefined;
  // The commit of a plugin from another repository is one of that repository.
  const remote = commit && installed?.listing && remoteOf(installed.listing);
  if (remote) return { from: remote.url, subdir: remote.subdir, pin: commit };
  return { from: known.from, pin: commit ?? (isFolder ? undefined : known.pin), plugin: [name] };
}
