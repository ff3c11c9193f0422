import type { Agent } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
import type { Variables } from "../../kit/claude_variables.ts";
import type { Binding } from "../../kit/folders.ts";
import type { Mode } from "../../kit/mode.ts";
import type { Profile, ProfileName } from "../../kit/profile.ts";
import type { ClientSyntax, Options } from "./options.ts";

/** A profile that can be launched. One made by hand has no manifest, and so no `path`. */
export interface Launchable
  extends Pick<Profile, "name" | "kit" | "path" | "claude" | "codex" | "secrets" | "wezterm"> {
  folder: string;
  /** The client's own default. Naming that folder would make Claude look for its login elsewhere. */
  isUsualFolder: boolean;
}

/** What a launch must know of this machine before it can say what it asks for. */
export interface Survey {
  bindings: Binding[];
  /** Those that are installed or have a manifest. */
  profiles: string[];
  modes: string[];
}

export interface Choice {
  profile: Launchable;
  mode: Mode | undefined;
  /** The folder that `--project` or the preset names. */
  project: string | undefined;
  /** The profile that `--from` names. */
  from?: Launchable;
  survey: Survey;
  /** The profile that the working folder is bound to. */
  bound?: string;
  /** The conversation that is resumed was last in this mode. */
  hasModeAlready: boolean;
  /** It rests on an answer or on a conversation, and so holds for this launch alone. */
  isPassing: boolean;
}

/** A variable whose value a command prints. `key` is where the manifest has the command. */
export interface Fetched {
  name: string;
  key: string;
  command: readonly string[];
}

/** How the client's environment differs from the launcher's. */
export interface Environment {
  set: Variables;
  cleared: string[];
  fetched: Fetched[];
  /** The part of `set` that the statusline reads. Empty values too, so that nothing of an outer launch shows. */
  active?: Variables;
}

/** What a client is given to prepare a launch. It reads through `disk`, and runs and writes nothing. */
export interface LaunchRequest extends Choice {
  disk: Disk;
  context: Context;
  options: Options;
  cwd: string;
  notices: Notice[];
}

export interface Prepared {
  args: string[];
  environment: Environment;
}

/** All that the launcher knows of one agent. */
export interface Client extends ClientSyntax {
  agent: Agent;
  /** The command that installs it. */
  install: string;
  /** Where its installers put it, below the home folder. A person may reach those only through a shell alias. */
  programFolders: readonly string[];
  /** Whether a person is about to talk to it. */
  isInteractive(options: Options): boolean;
  /** The folder that these arguments make it work in, if not the one that it starts in. */
  workingFolder?(args: readonly string[]): string | undefined;
  /** The further folders that these arguments open to it. */
  addedFolders(args: readonly string[]): string[];
  /** The id of the conversation that is to be resumed. */
  resumedId(options: Options): string | undefined;
  resumes(options: Options): boolean;
  /** The conversation that these arguments go on with, if they ask for the latest one of a folder. */
  latestConversation(disk: Disk, folder: string, cwd: string, options: Options): string | undefined;
  /** The lines of a conversation's file that may hold the text of its mode, the oldest first. */
  promptsIn(lines: readonly string[]): string[];
  conversationFile(disk: Disk, folder: string, id: string): string | undefined;
  /** A profile's folder, if that is not the one that profiles share. */
  ownFolder(profile: ProfileName, context: Context): string | undefined;
  /** The profiles that are only a folder. */
  handMade(disk: Disk, home: string): string[];
  /** For the pickers and `--list`. */
  accountOf(disk: Disk, context: Context, profile: Launchable): string;
  modelOf(mode: Mode): string;
  prepare(request: LaunchRequest): Promise<Prepared>;
}
