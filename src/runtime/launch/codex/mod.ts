import { codex } from "../../../agents/declarations/codex.ts";
import type { Disk } from "../../../base/disk.ts";
import { absolutePath } from "../../../base/paths.ts";
import type { Client } from "../client.ts";
import { operandsOf } from "../options.ts";
import { flagValues, isInteractive, SUBCOMMANDS, takesValue } from "./arguments.ts";
import { prepare } from "./prepare.ts";
import { accountOf } from "./provider.ts";

/** Conversations lie in `sessions/YEAR/MONTH/DAY`. */
function rolloutIn(disk: Disk, folder: string, id: string): string | undefined {
  for (const name of disk.list(folder).toReversed()) {
    const path = `${folder}/${name}`;
    const found = /^\d+$/.test(name) ? rolloutIn(disk, path, id) : name.includes(`${id}.jsonl`) && path;
    if (found) return found;
  }
}

export const client: Client = {
  id: "codex",
  agent: codex,
  install: "npm install -g @openai/codex",
  programFolders: [".local/bin"],
  subcommands: SUBCOMMANDS,
  takesValue,
  isInteractive,
  workingFolder: (args) => flagValues(args, "-C", "--cd").at(-1),
  addedFolders: (args) => flagValues(args, "--add-dir"),
  resumedId: ({ args }) =>
    /^(?:(?:exec|e) )?(?:resume|fork) ([\da-f-]{36})(?: |$)/.exec(operandsOf(client, args).join(" "))?.[1],
  conversationFile: (disk, folder, id) => rolloutIn(disk, `${folder}/sessions`, id),
  ownFolder: ({ codex }, { home }) => codex?.dir && absolutePath(codex.dir, home, home),
  handMade: (disk, home) =>
    disk.list(home).flatMap((entry) => {
      const name = /^\.codex-(.+)/.exec(entry)?.[1];
      return name && disk.typeOf(`${home}/${entry}/auth.json`) && !disk.typeOf(`${home}/${entry}/.kitbag-profile`)
        ? name
        : [];
    }),
  accountOf,
  modelOf: ({ codex, effort }) => [codex?.model, codex?.effort ?? effort].filter(Boolean).join(" "),
  prepare: (request) => prepare(client, request),
};
