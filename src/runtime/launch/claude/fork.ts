import type { Disk } from "../../../base/disk.ts";
import type { Launchable, LaunchRequest } from "../client.ts";
import { flagWords, usage } from "../options.ts";
import { conversationFile, resumedId } from "./conversations.ts";

/** Claude shortens the folder name of a longer path, and adds a hash. */
const MAX_SLUG = 200;

function latestConversation(disk: Disk, folder: string, cwd: string): string | undefined {
  const slug = disk.real(cwd).replace(/[^a-z\d]/gi, "-");
  const files = disk.list(`${folder}/projects`)
    .filter((name) => slug.length > MAX_SLUG ? name.startsWith(slug.slice(0, MAX_SLUG)) : name === slug)
    .map((name) => `${folder}/projects/${name}`)
    .flatMap((project) =>
      disk.list(project).filter((name) => /^[\da-f-]{36}\.jsonl$/.test(name)).map((name) => `${project}/${name}`)
    );
  const writtenAt = (path: string): number => Number(Deno.statSync(path).mtime);
  return files.filter((path) => disk.typeOf(path) === "file").sort((a, b) => writtenAt(b) - writtenAt(a))[0];
}

/** The user's arguments, with the conversation of `--from` in place of their `--continue` or `--resume ID`. */
export function forkedArguments(
  { disk, options, profile, cwd, notices }: LaunchRequest,
  from: Launchable,
  account: string,
): readonly string[] {
  const { args } = options;
  const id = resumedId(options);
  const at = flagWords(args).findIndex((word) => (id ? /^(?:--resume|-p?r)/ : /^(?:--continue|-p?c)$/).test(word));
  const flag = args[at];
  if (flag === undefined) throw usage("--from needs --continue or --resume ID", "Add one of them.");
  const file = id ? conversationFile(disk, from.folder, id) : latestConversation(disk, from.folder, cwd);
  if (file === undefined) {
    const what = id ? `no conversation ${id}` : `no conversation in ${cwd}`;
    throw usage(
      `the profile "${from.name}" has ${what}`,
      "Name the profile that it was held in, from the folder that it was held in.",
    );
  }
  const message = `the whole conversation of "${from.name}" goes to the account of "${profile.name}" (${account}), ` +
    "as a fork. The original stays as it is.";
  notices.push({ level: "warning", message });
  const fork = [...flag.startsWith("-p") ? ["-p"] : [], "--resume", file, "--fork-session"];
  return args.toSpliced(at, id && !flag.includes(id) ? 2 : 1, ...fork);
}
