import { isSourceOwner } from "../../../installers/installer.ts";
import { claudeFolder } from "../../agents/claude/profiles.ts";
import { isDetected } from "../../agents/registry.ts";
import { absolutePath } from "../../base/context.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { unknownName } from "../../base/nearest.ts";
import { byText } from "../../base/paths.ts";
import { isCredential } from "../../base/secrets.ts";
import type { EditedWorld, ScopeFlags, World } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { Roster } from "../../engine/scope_installs.ts";
import { addedKey, sourceId, type SourceUse } from "../../engine/source_refs.ts";
import { validate } from "../../formats/validate.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../../kit/kit.ts";
import { type SourceEntry, sourceEntrySchema } from "../../sources/entry.ts";
import { GITHUB, isGitUrl, refuseOddSource, shorthandUrl } from "../../sources/location.ts";
import { USER } from "../../state/state.ts";
import { chooseKit } from "../install/edit.ts";
import { savingHint } from "../shared/kit/manifest_editor.ts";
import { recordHere, saveToKit } from "./record.ts";
import { checkSelection, narrowedNotice } from "./selection.ts";

export interface AddOptions extends ScopeFlags {
  /** The entry as typed. */
  entry: SourceEntry;
  profile?: string;
  out?: string;
  /** Everything, whatever was selected before. */
  all?: boolean;
  unpin?: boolean;
  share?: boolean;
  addHook?: boolean;
  save?: boolean;
  cap?: number;
  cooldown?: string;
}

/** Where a typed source is: a folder is made absolute, and a page of GitHub's is split into its parts. */
export function locate(
  { disk, context }: Pick<World, "disk" | "context">,
  typed: string,
): Pick<SourceEntry, "from" | "subdir" | "pin" | "link"> {
  refuseOddSource(typed);
  if (isGitUrl(typed) && isCredential(typed)) {
    throw new KitbagError(Exit.refused, "the URL holds a credential, which would be stored", {
      remedy: "Take it out, and give --auth.",
    });
  }
  const [, page, pin, folder] = /^(https:\/\/github\.com\/[^/]+\/[^/]+)\/tree\/([^/]+)(?:\/(.+))?$/.exec(typed) ?? [];
  if (page) return { from: page, pin, subdir: folder };
  if (isGitUrl(typed)) return { from: typed };
  const path = absolutePath(typed, context.home, context.cwd);
  const host = context.env.GH_HOST || GITHUB;
  const url = typed.startsWith("@") || disk.typeOf(path) !== "folder" ? shorthandUrl(typed, host) : undefined;
  if (url) return { from: host === GITHUB ? typed : url };
  return { from: path, ...path === context.cwd && { link: true } };
}

export function agentIds(world: World, typed: readonly string[]): string[] {
  const all = world.agents.map(({ id }) => id);
  return [
    ...new Set(typed.flatMap((name) => {
      const id = name === "*" ? all : world.agent(name)?.id;
      if (id === undefined) throw unknownName("agent", name, all);
      return id;
    })),
  ].sort(byText);
}

/** Nothing, when the source can simply follow the profile's installed agents. */
function defaultAgents(world: World, scope: string, profile: string): string[] | undefined {
  if (world.config.agents) return agentIds(world, world.config.agents);
  const rosters = [scope, USER].map((each) => new Roster(world, each));
  if (
    [...rosters[0]?.installs.values() ?? []].some((install) =>
      install.profile === profile && world.agent(install.installer)
    )
  ) return undefined;
  const inUse = rosters.map(({ posts }) =>
    [...posts.values()].map(({ agent }) => agent).filter((agent) => world.agents.includes(agent))
  );
  const agents = [...inUse, world.agents.filter((agent) => isDetected(agent, world.disk, world.context))].find((list) =>
    list.length > 0
  );
  if (agents) return agentIds(world, agents.map(({ id }) => id));
  throw new KitbagError(Exit.usage, "no agent is installed, and none was found on this machine", {
    remedy: `Name some with -a, as in -a claude,codex. Valid: ${world.agents.map(({ id }) => id).join(", ")}.`,
  });
}

export function typedEntry(world: Pick<World, "disk" | "context">, { from, ...given }: SourceEntry): SourceEntry {
  const internal = world.context.env.KITBAG_INSTALL_INTERNAL === "1" || undefined;
  const defined = Object.fromEntries(Object.entries({ ...given, internal }).filter(([, value]) => value !== undefined));
  const entry = validate(sourceEntrySchema, { ...locate(world, from), ...defined }, { exit: Exit.usage });
  const isFolder = entry.from.startsWith("/");
  if (isFolder ? entry.pin !== undefined : entry.link) {
    throw new KitbagError(
      Exit.usage,
      isFolder ? "a folder has no revisions to --pin" : "only a folder can be read live with --link",
      {
        remedy: isFolder
          ? `For a repository on this machine, add file://${entry.from}.`
          : "Clone it, and add the clone.",
      },
    );
  }
  return entry;
}

function scopeOf(world: World, options: AddOptions): string {
  return world.editedScope({ ...options, project: options.project || (options.share && !options.global) });
}

/** The entry that adding would change, if the source is there already. */
export function presentEntry(world: World, options: AddOptions): SourceEntry | undefined {
  const id = sourceId(typedEntry(world, options.entry));
  return new Roster(world, scopeOf(world, options)).uses.find((use) =>
    use.id === id && use.profile === (options.profile ?? DEFAULT_PROFILE)
  )?.entry;
}

/** A profile needs no manifest, but one that nothing knows of is a slip, and would get a Claude folder of its own. */
function checkProfile(world: World, scope: string, profile: string): void {
  const isInUse = Object.values(world.intent(scope).sources).some((added) => added.profile === profile);
  if (
    profile === DEFAULT_PROFILE || isInUse ||
    world.disk.typeOf(claudeFolder(world.context, { name: profile }, undefined))
  ) return;
  const kit = chooseKit(world, undefined, scope, profile);
  if (kit !== BUILTIN) world.profile(kit, profile);
}

function outputFolder({ disk, context }: World, typed: string): string {
  const path = absolutePath(typed, context.home, context.cwd);
  if ((disk.typeOf(path) ?? "folder") === "folder") return path;
  throw new KitbagError(Exit.badTarget, "is not a folder", { path, remedy: "Give -o a folder, which need not exist." });
}

export function add(world: EditedWorld, options: AddOptions): Edit {
  const { profile = DEFAULT_PROFILE, all = false, unpin = false, save, share } = options;
  const scope = scopeOf(world, options);
  if ((share && scope === USER) || (save && (share || options.out))) {
    throw new KitbagError(
      Exit.usage,
      save ? "--save cannot go with --share or -o" : "only a project's source can be shared",
      { remedy: "Give one of them." },
    );
  }
  checkProfile(world, scope, profile);
  const intent = world.intent(scope);
  const typed = typedEntry(world, options.entry);
  const entry = {
    ...typed,
    agents: typed.agents && agentIds(world, typed.agents),
    rule: options.out !== undefined || typed.rule,
  };
  if (options.addHook) intent.hook = true;
  if (options.cap !== undefined) world.config.cap = options.cap;
  if (options.cooldown !== undefined) world.config.cooldown = options.cooldown;
  for (const [old, renamed] of Object.entries(entry.rename ?? {})) {
    if (intent.disabled[old]) intent.disabled[renamed] = true;
    delete intent.disabled[old];
  }
  const addition = { world, scope, profile, all, unpin };
  const id = save ? saveToKit(addition, entry) : sourceId(entry);
  const out = options.out === undefined ? undefined : outputFolder(world, options.out);
  if (!save) recordHere(addition, entry, { out, share }, () => defaultAgents(world, scope, profile));
  const record = save ? undefined : intent.sources[addedKey(entry, profile)];
  const isIt = (use: SourceUse): boolean => use.id === id && use.profile === profile && use.added === record;
  return {
    scopes: [scope],
    notices: record ? savingHint(world, scope, profile) : [],
    requires: isIt,
    announces: isIt,
    verify(content) {
      for (const [owner, error] of content.frozen) {
        if (isSourceOwner(owner, id) || error.exit !== Exit.unreachable) throw error;
      }
      const use = [...content.posts.values()].flatMap(({ uses }) => uses).find(isIt);
      if (use) {
        content.facts.notices.push(...narrowedNotice(content.bundles.load(use), entry));
        return checkSelection(content.bundles.load(use), entry);
      }
      content.facts.notices.push({
        level: "warning",
        message: `no agent gets ${id} yet. \`kitbag install AGENT --profile ${profile}\` installs one.`,
      });
    },
  };
}
