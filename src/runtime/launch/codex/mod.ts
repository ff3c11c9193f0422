import { codex } from "../../../agents/declarations/codex.ts";
import type { Disk } from "../../../base/disk.ts";
import { absolutePath } from "../../../base/paths.ts";
import type { Client } from "../client.ts";
import { newest } from "../newest.ts";
import { operandsOf, type Options } from "../options.ts";
import { flagValues, isInteractive, resumes, SUBCOMMANDS, takesValue } from "./arguments.ts";
import { prepare } from "./prepare.ts";
import { accountOf } from "./provider.ts";

const FIRST_BYTES = 8192;

/** Conversations lie in `sessions/YEAR/MONTH/DAY`. */
function rolloutsIn(disk: Disk, folder: string): string[] {
  return disk.list(folder).flatMap((name) =>
    /^\d+$/.test(name) ? rolloutsIn(disk, `${folder}/${name}`) : name.endsWith(".jsonl") ? `${folder}/${name}` : []
  );
}

/** A rollout's first line names the folder that it began in. */
function latestConversation(disk: Disk, folder: string, cwd: string, { args }: Options): string | undefined {
  if (!args.includes("--last")) return undefined;
  const isOfFolder = (path: string): boolean => {
    using file = Deno.openSync(path);
    const start = new Uint8Array(FIRST_BYTES);
    file.readSync(start);
    return new TextDecoder().decode(start).includes(`"cwd":${JSON.stringify(disk.real(cwd))}`);
  };
  return newest(rolloutsIn(disk, `${folder}/sessions`)).find((path) => args.includes("--all") || isOfFolder(path));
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
  conversationFile: (disk, folder, id) =>
    rolloutsIn(disk, `${folder}/sessions`).find((path) => path.endsWith(`${id}.jsonl`)),
  resumes,
  latestConversation,
  promptsIn: (lines) => lines.filter((line) => /^.{0,300}"role":"developer"/.test(line)),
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
