import type { Disk } from "../../../base/disk.ts";
import { flagWords, type Options } from "../options.ts";

export function resumedId({ args }: Options): string | undefined {
  return /(?:^|\0)(?:--resume[=\0]|-p?r\0?)([\da-f]{8}-[\da-f-]{27})(?:\0|$)/.exec(flagWords(args).join("\0"))?.[1];
}

export function conversationFile(disk: Disk, folder: string, id: string): string | undefined {
  return disk.list(`${folder}/projects`).map((slug) => `${folder}/projects/${slug}/${id}.jsonl`)
    .find((path) => disk.typeOf(path) === "file");
}
