import * as z from "zod/mini";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { projectKit } from "../base/paths.ts";
import { afterMove } from "../core/journal/location.ts";
import { Whereabouts } from "../core/journal/moved_home.ts";
import { readRecord, type RecordName, recordPath } from "../core/journal/records.ts";
import { requireState } from "../core/receipts.ts";
import { validate } from "../formats/validate.ts";
import { DEFAULT_PROFILE } from "../kit/names.ts";
import { sourceEntryShape } from "../sources/entry.ts";

const map = <Value extends z.ZodMiniType>(value: Value) => z._default(z.record(z.string(), value), () => ({}));

const installSchema = z.object({
  installer: z.string(),
  profile: z.string(),
  kit: z.string(),
  /** The agent's folder, as it was resolved when the user installed. */
  folder: z.optional(z.string()),
});

/** A bare `install`, which follows the profile's `installers` list as it changes. */
const followSchema = z.object({
  kit: z.string(),
  /** The agents' folders that a variable had moved. */
  folders: map(z.string()),
  /** Installers that were since uninstalled by name. */
  except: z._default(z.array(z.string()), () => []),
});

/** What the user chose for one profile on this machine. */
const choicesSchema = z.object({
  vault: z.optional(z.string()),
  /** The vault that Claude's `CLAUDE.md` named at install time. */
  foundVault: z.optional(z.string()),
  rename: z.optional(z.record(z.string(), z.string())),
  skip: z.optional(z.array(z.string())),
  /** Tells a deleted `profiles/` folder from a kit that never had one. */
  hadManifest: z.optional(z.boolean()),
  allowHidden: z.optional(z.boolean()),
  internal: z.optional(z.boolean()),
  /** `GH_HOST` at install time, for the manifest's `owner/repo` sources. */
  githubHost: z.optional(z.string()),
  /** By source, the agents that get it here, where that is not what the manifest says. */
  agents: z.optional(z.record(z.string(), z.array(z.string()))),
});

/** A source that `add` recorded, or that a project's lock was followed to. */
const addedSchema = z.object({
  ...sourceEntryShape,
  profile: z.string(),
  /** The agents' folders that a variable had moved. */
  folders: z.optional(z.record(z.string(), z.string())),
  /** A folder for a rule file that no agent owns. */
  out: z.optional(z.string()),
  shared: z.optional(z.boolean()),
});

const originalSchema = z.object({ paths: z.optional(z.array(z.string())), digest: z.optional(z.string()) });

const scopeSchema = z.object({
  installs: map(installSchema),
  follows: map(followSchema),
  choices: map(choicesSchema),
  sources: map(addedSchema),
  /**
   * By owner and "KIND NAME", the originals that an import of version 1 copied to the kit and left in place. While an
   * item's original is at one of its `paths`, the copy is not installed. `digest` is of both when they last agreed.
   */
  originals: z.optional(z.record(z.string(), z.record(z.string(), originalSchema))),
  /** The names of what stays as it is on this machine: it is neither pushed nor overwritten. */
  kept: z.optional(z.array(z.string())),
  /** By the root of a clone, its repository's key in the kit. `mark` tells the clone again once its folder is renamed. */
  tracked: z.optional(
    z.record(z.string(), z.object({ key: z.string(), mark: z.string(), since: z.optional(z.string()) })),
  ),
  /** By MCP server, where this machine has the program that the kit names. */
  programs: z.optional(z.record(z.string(), z.string())),
  /** When this machine met its kit with files of its own and no receipts. What the kit dropped before then is old. */
  metKitAt: z.optional(z.string()),
  /** The ids of the gate's doubts that a person chose to keep on this machine, and is not asked about again. */
  declined: z.optional(z.array(z.string())),
  /** Every agent of the scope gets the session-start hook, whatever its profile says. */
  hook: z.optional(z.boolean()),
  /** A person has agreed to install from this project's lock. */
  replayed: z.optional(z.boolean()),
  /** For a linked work tree, its repository. Such a project is forgotten once it is gone. */
  worktreeOf: z.optional(z.string()),
  disabled: map(z.literal(true)),
  /** By place in the store, the revision that is installed. */
  revisions: map(z.string().check(z.regex(/^[\da-f]+$/))),
});

const stateSchema = z.object({
  scopes: map(scopeSchema),
  /** By repository, the digests of the sources and powers of its kit that a person has said yes to. */
  approved: z.optional(z.record(z.string(), z.array(z.string()))),
});

export type InstallRecord = z.output<typeof installSchema>;
export type AddedSource = z.output<typeof addedSchema>;
export type Choices = z.output<typeof choicesSchema>;
export type ScopeIntent = z.output<typeof scopeSchema>;
export type State = z.output<typeof stateSchema>;

export function emptyIntent(): ScopeIntent {
  return scopeSchema.parse({}, { jitless: true });
}

/** The profiles that were installed, as a whole and then by installer, each with its kit. */
export function recordedProfiles({ follows, installs }: ScopeIntent): Pick<InstallRecord, "profile" | "kit">[] {
  return [...Object.entries(follows).map(([profile, { kit }]) => ({ profile, kit })), ...Object.values(installs)];
}

/** Whether the scope is a project that follows the kit in its own repository. */
export function followsOwnKit({ scopes }: State, scope: string): boolean {
  return scopes[scope]?.follows[DEFAULT_PROFILE]?.kit === projectKit(scope);
}

/** Reads one of the files in kitbag's home, with its paths as they are here. Only a missing one is empty. */
export function loadRecord<Schema extends z.ZodMiniType>(
  disk: Disk,
  context: Context,
  name: RecordName,
  schema: Schema,
): z.output<Schema> {
  const check = (data: JsonObject, text?: string): z.output<Schema> =>
    validate(schema, data, { path: recordPath(context.kitbagHome, name), text, exit: Exit.badTarget });
  const data = readRecord(disk, context.kitbagHome, name, check);
  return data ? afterMove(new Whereabouts(disk, context).move, data) : check({});
}

export function loadState(disk: Disk, context: Context): State {
  requireState(disk, context.kitbagHome);
  return loadRecord(disk, context, "state", stateSchema);
}

/** Whether an item is switched off, on this machine or by the names that its profile lists. */
export function isDisabled({ disabled }: ScopeIntent, name: string, listed?: readonly string[]): boolean {
  return disabled[name] === true || listed?.includes(name) === true;
}
