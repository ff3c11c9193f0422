import type { Agent } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
import type { Mode } from "../../kit/mode.ts";
import type { CLIENT_IDS } from "../../kit/names.ts";
import type { ProfileName } from "../../kit/profile.ts";
import type { Launchable } from "./catalog.ts";
import type { Choice } from "./choose.ts";
import type { Environment } from "./environment.ts";
import type { Options } from "./options.ts";

/** What a client is given to prepare a launch. It reads through `disk`, and runs and writes nothing. */
export interface Request extends Choice {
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
export interface Client {
  id: typeof CLIENT_IDS[number];
  agent: Agent;
  /** The command that installs it. */
  install: string;
  /** Where its installers put it, below the home folder. A person may reach those only through a shell alias. */
  programFolders: readonly string[];
  subcommands: readonly string[];
  /** Whether the word after this flag belongs to it. */
  takesValue(flag: string): boolean;
  /** Whether a person is about to talk to it. */
  isInteractive(options: Options): boolean;
  /** The folder that these arguments make it work in, if not the one that it starts in. */
  workingFolder?(args: readonly string[]): string | undefined;
  /** The further folders that these arguments open to it. */
  addedFolders(args: readonly string[]): string[];
  /** The id of the conversation that is to be resumed. */
  resumedId(options: Options): string | undefined;
  conversationFile(disk: Disk, folder: string, id: string): string | undefined;
  /** A profile's folder, if that is not the one that profiles share. */
  ownFolder(profile: ProfileName, context: Context): string | undefined;
  /** The profiles that are only a folder. */
  handMade(disk: Disk, home: string): string[];
  /** For the pickers and `--list`. */
  accountOf(disk: Disk, context: Context, profile: Launchable): string;
  modelOf(mode: Mode): string;
  prepare(request: Request): Promise<Prepared>;
}
