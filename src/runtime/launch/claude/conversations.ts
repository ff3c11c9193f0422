import { projectFolderName } from "../../../agents/claude/folder_name.ts";
import type { Disk } from "../../../base/disk.ts";
import { newest } from "../newest.ts";
import { flagWords, type Options } from "../options.ts";

export function resumedId({ args }: Options): string | undefined {
  return /(?:^|\0)(?:--resume[=\0]|-p?r\0?)([\da-f]{8}-[\da-f-]{27})(?:\0|$)/.exec(flagWords(args).join("\0"))?.[1];
}

export function conversationFile(disk: Disk, folder: string, id: string): string | undefined {
  return disk.list(`${folder}/projects`).map((slug) => `${folder}/projects/${slug}/${id}.jsonl`)
    .find((path) => disk.typeOf(path) === "file");
}

export function latestConversation(disk: Disk, folder: string, cwd: string, { args }: Options): string | undefined {
  if (!flagWords(args).some((word) => /^(?:--continue$|-p?c)/.test(word))) return undefined;
  const project = `${folder}/projects/${projectFolderName(disk.real(cwd))}`;
  return newest(disk.list(project).filter((name) => name.endsWith(".jsonl")).map((name) => `${project}/${name}`))[0];
}

/** Claude records its system prompt whenever that changes. A request without tools is one on the side, as for a title. */
export function promptsIn(lines: readonly string[]): string[] {
  return lines.filter((line) => /^.{0,200}"api-request-shape"/.test(line) && line.includes('"tools":[{')).slice(-1);
}
