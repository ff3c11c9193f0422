import { isSourceOwner } from "../../../installers/owners.ts";
import { claudeFolder } from "../../agents/claude/profiles.ts";
import { SUPERSEDED } from "../../agents/plugins.ts";
import { isDetected } from "../../agents/registry.ts";
import { Exit, KitbagError, withFlags } from "../../base/errors.ts";
import { absolutePath, byText } from "../../base/paths.ts";
import { isCredential } from "../../base/secrets.ts";
import { unknownName } from "../../base/words.ts";
import type { Machine, MachineDraft, ScopeFlags } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { addedKey, type SourceRef } from "../../engine/source_refs.ts";
import { validate } from "../../formats/validate.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { type SourceEntry, sourceEntrySchema } from "../../sources/entry.ts";
import { GITHUB, isGitUrl, refuseOddSource, shorthandUrl, sourceId } from "../../sources/location.ts";
import { isDisabled } from "../../state/state.ts";
import { followedNotices, type FollowedProfile, ownAgents, requireOwnAgents } from "../followed_profile.ts";
import { chooseKit } from "../install.ts";
import { savingHint } from "../kit/manifest_editor.ts";
import { onPage, pageOf } from "./address.ts";
import { recordHere, saveToKit } from "./record.ts";
import { checkSelection, narrowedNotice } from "./selection.ts";

export interface AddOptions extends ScopeFlags {
  /** The entry as typed. */
  entry: SourceEntry;
  profile?: string;
  /** Set where `profile` was not typed. */
  followed?: FollowedProfile;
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

/** Where a typed source is: a folder is made absolute. */
export function locate(
  { disk, context }: Pick<Machine, "disk" | "context">,
  typed: string,
): Pick<SourceEntry, "from" | "subdir" | "pin" | "link"> {
  refuseOddSource(typed);
  if (isGitUrl(typed) && isCredential(typed)) {
    const remedy = ["Take it out.", withFlags("--auth lets a token be read for it.", "auth")];
    throw new KitbagError(Exit.refused, "the URL holds a credential, which would be stored", { remedy });
  }
  const page = isGitUrl(typed) && pageOf(typed);
  if (page) return onPage(page);
  if (isGitUrl(typed)) return { from: typed };
  const path = absolutePath(typed, context.home, context.cwd);
  const host = context.env.GH_HOST || GITHUB;
  const url = typed.startsWith("@") || disk.typeOf(path) !== "folder" ? shorthandUrl(typed, host) : undefined;
  if (url) return { from: host === GITHUB ? typed : url };
  return { from: path, ...path === context.cwd && { link: true } };
}

export function agentIds(machine: Machine, typed: readonly string[]): string[] {
  const all = machine.agents.map(({ id }) => id);
  return [
    ...new Set(typed.flatMap((name) => {
      const id = name === "*" ? all : machine.agent(name)?.id;
      if (id === undefined) throw unknownName("agent", name, all);
      return id;
    })),
  ].sort(byText);
}

/** The agents for a source that names none. Nothing, where it can follow the profile's installed agents. */
export function defaultAgents(machine: Machine, scope: string, profile: string): string[] | undefined {
  if (machine.config.agents) return agentIds(machine, machine.config.agents);
  const allInstalls = [scope, USER].map((each) => new ScopeInstalls(machine, each));
  if (
    [...allInstalls[0]?.records.values() ?? []].some((install) =>
      install.profile === profile && machine.agent(install.installer)
    )
  ) return undefined;
  const inUse = allInstalls.map(({ agentSources }) =>
    [...agentSources.values()].map(({ agent }) => agent).filter((agent) => machine.agents.includes(agent))
  );
  const agents = [...inUse, machine.agents.filter((agent) => isDetected(agent, machine.disk, machine.context))].find((
    list,
  ) => list.length > 0);
  if (agents) return agentIds(machine, agents.map(({ id }) => id));
  const remedy = `Name some with -a, as in -a claude,codex. Valid: ${machine.agents.map(({ id }) => id).join(", ")}.`;
  throw new KitbagError(Exit.usage, "no agent is installed, and none was found on this machine", { remedy });
}

export function typedEntry(machine: Pick<Machine, "disk" | "context">, { from, ...given }: SourceEntry): SourceEntry {
  const internal = machine.context.env.KITBAG_INSTALL_INTERNAL === "1" || undefined;
  const defined = Object.fromEntries(Object.entries({ ...given, internal }).filter(([, value]) => value !== undefined));
  const entry = validate(sourceEntrySchema, { ...locate(machine, from), ...defined }, { exit: Exit.usage });
  const isFolder = entry.from.startsWith("/");
  if (isFolder ? entry.pin !== undefined : entry.link) {
    const message = isFolder ? "a folder has no revisions to --pin" : "only a folder can be read live with --link";
    throw new KitbagError(Exit.usage, message, {
      remedy: isFolder ? `For a repository on this machine, add file://${entry.from}.` : "Clone it, and add the clone.",
    });
  }
  return entry;
}

function scopeOf(machine: Machine, options: AddOptions): string {
  return machine.editedScope({ ...options, project: options.project || (options.share && !options.global) });
}

/** The entry that adding would change, if the source is there already. */
export function presentEntry(machine: Machine, options: AddOptions): SourceEntry | undefined {
  const id = sourceId(typedEntry(machine, options.entry));
  return new ScopeInstalls(machine, scopeOf(machine, options)).refs.find((ref) =>
    ref.id === id && ref.profile === (options.profile ?? DEFAULT_PROFILE)
  )?.entry;
}

/** Throws for a profile that no kit, folder or source knows. A typing slip would otherwise get a Claude folder. */
function checkProfile(machine: Machine, scope: string, profile: string): void {
  const isInUse = Object.values(machine.intent(scope).sources).some((added) => added.profile === profile);
  if (
    profile === DEFAULT_PROFILE || isInUse ||
    machine.disk.typeOf(claudeFolder({ name: profile }, undefined, machine.context))
  ) return;
  const kit = chooseKit(machine, undefined, scope, profile);
  if (kit !== BUILTIN) machine.profile(kit, profile);
}

function outputFolder({ disk, context }: Machine, typed: string): string {
  const path = absolutePath(typed, context.home, context.cwd);
  if ((disk.typeOf(path) ?? "folder") === "folder") return path;
  throw new KitbagError(Exit.badTarget, "is not a folder", { path, remedy: "Give -o a folder, which need not exist." });
}

export function add(machine: MachineDraft, options: AddOptions): Edit {
  const { profile = DEFAULT_PROFILE, all = false, unpin = false, save, share, followed } = options;
  const scope = scopeOf(machine, options);
  if ((share && scope === USER) || (save && (share || options.out))) {
    const message = save ? "--save cannot go with --share or -o" : "only a project's source can be shared";
    throw new KitbagError(Exit.usage, message, { remedy: "Give one of them." });
  }
  checkProfile(machine, scope, profile);
  const intent = machine.intent(scope);
  const typed = typedEntry(machine, options.entry);
  const entry = {
    ...typed,
    agents: typed.agents && agentIds(machine, typed.agents),
    rule: options.out !== undefined || typed.rule,
  };
  if (followed) requireOwnAgents(machine, profile, entry.agents ?? []);
  if (options.addHook) intent.hook = true;
  if (options.cap !== undefined) machine.config.cap = options.cap;
  if (options.cooldown !== undefined) machine.config.cooldown = options.cooldown;
  for (const [old, renamed] of Object.entries(entry.rename ?? {})) {
    if (isDisabled(intent, old)) intent.disabled[renamed] = true;
    delete intent.disabled[old];
  }
  const addition = { machine, scope, profile, all, unpin };
  const id = save ? saveToKit(addition, entry) : sourceId(entry);
  const out = options.out === undefined ? undefined : outputFolder(machine, options.out);
  const agentsByDefault = (): string[] | undefined => {
    const usual = defaultAgents(machine, scope, profile);
    return followed && usual ? ownAgents(machine, profile, usual) : usual;
  };
  if (!save) recordHere(addition, entry, { out, share }, agentsByDefault);
  const record = save ? undefined : intent.sources[addedKey(entry, profile)];
  const isIt = (ref: SourceRef): boolean => ref.id === id && ref.profile === profile && ref.added === record;
  return {
    scopes: [scope],
    notices: [...followedNotices(followed), ...record ? savingHint(machine, scope, profile) : []],
    requires: isIt,
    announces: isIt,
    // The same plugin under its old marketplace is switched off, though that setting is the user's.
    taken: entry.whole ? ({ artifact }) => artifact?.subject?.kind === SUPERSEDED ? "over" : undefined : undefined,
    verify(resolved) {
      for (const [owner, error] of resolved.frozen) {
        if (isSourceOwner(owner, id) || error.exit !== Exit.unreachable) throw error;
      }
      const ref = [...resolved.agentSources.values()].flatMap(({ refs }) => refs).find(isIt);
      if (ref) {
        resolved.context.notices.push(...narrowedNotice(resolved.sources.load(ref), entry));
        return checkSelection(resolved.sources.load(ref), entry);
      }
      const message = `no agent gets ${id} yet. \`kitbag install AGENT --profile ${profile}\` installs one.`;
      resolved.context.notices.push({ level: "warning", message });
    },
  };
}
