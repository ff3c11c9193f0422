import { claudeFolder, profileFolders } from "../../../agents/claude/profiles.ts";
import { claude } from "../../../agents/declarations/claude.ts";
import { shortName } from "../../../kit/models.ts";
import { DEFAULT_PROFILE } from "../../../kit/names.ts";
import type { Client } from "../client.ts";
import { flagWords } from "../options.ts";
import { listValues, resumes } from "./arguments.ts";
import { conversationFile, latestConversation, promptsIn, resumedId } from "./conversations.ts";
import { accountOf, prepare } from "./prepare.ts";

const SUBCOMMANDS =
  "accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade";
/** Claude has too many flags with a value to list, so these are the usual ones without. */
const SWITCHES =
  /^(?:-[cp]+|--(?:continue|print|verbose|ide|bare|fork-session|(?:allow-)?dangerously-skip-permissions))$/;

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
  resumes: ({ args }) => resumes(args),
  conversationFile,
  latestConversation,
  promptsIn,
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
