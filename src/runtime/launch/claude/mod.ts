import { claudeFolder, profileFolders } from "../../../agents/claude/profiles.ts";
import { claude } from "../../../agents/declarations/claude.ts";
import type { Disk } from "../../../base/disk.ts";
import { shortName } from "../../../kit/models.ts";
import { DEFAULT_PROFILE } from "../../../kit/names.ts";
import type { Client } from "../client.ts";
import { flagWords, type Options } from "../options.ts";
import { listValues } from "./arguments.ts";
import { accountOf, prepare } from "./prepare.ts";

const SUBCOMMANDS =
  "accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade";
/** Claude has too many flags with a value to list, so these are the usual ones without. */
const SWITCHES =
  /^(?:-[cp]+|--(?:continue|print|verbose|ide|bare|fork-session|(?:allow-)?dangerously-skip-permissions))$/;

export function resumedId({ args }: Options): string | undefined {
  return /(?:^|\0)(?:--resume[=\0]|-p?r\0?)([\da-f]{8}-[\da-f-]{27})(?:\0|$)/.exec(flagWords(args).join("\0"))?.[1];
}

export function conversationFile(disk: Disk, folder: string, id: string): string | undefined {
  return disk.list(`${folder}/projects`).map((slug) => `${folder}/projects/${slug}/${id}.jsonl`)
    .find((path) => disk.typeOf(path) === "file");
}

export const client: Client = {
  id: "claude",
  agent: claude,
  install: "npm install -g @anthropic-ai/claude-code",
  programFolders: [".local/bin", ".claude/local"],
  subcommands: SUBCOMMANDS.split(" "),
  takesValue: (flag) => !SWITCHES.test(flag),
  isInteractive: ({ subcommand, args }) =>
    !subcommand && !flagWords(args).some((word) => /^(?:--print$|-c?p)/.test(word)),
  addedFolders: (args) => listValues(args, "--add-dir"),
  resumedId,
  conversationFile,
  ownFolder: (profile, context) =>
    profile.name === DEFAULT_PROFILE && profile.claude?.dir === undefined
      ? undefined
      : claudeFolder(profile, undefined, context),
  handMade: (disk, home) => profileFolders(disk, home).filter(({ use }) => use !== "foreign").map(({ name }) => name),
  accountOf,
  modelOf: ({ driver, escalates_to }) =>
    [driver, escalates_to].flatMap((name) => name ? shortName(name) : []).join("→"),
  prepare: (request) => prepare(client, request),
};
