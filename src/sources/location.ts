import { Exit, KitbagError } from "../base/errors.ts";

export type Location =
  | { type: "git"; url: string }
  /** A live folder is read where it is. Any other is copied to the store, as a repository is. */
  | { type: "folder"; path: string; live: boolean };

export const GITHUB = "github.com";
const SHORTHAND = /^@?([A-Za-z\d][\w-]*\/[\w.-]+)$/;

export function isGitUrl(from: string): boolean {
  return /^(?:(?:https?|ssh|git|file|git\+ssh):\/\/|[\w][\w.-]*(?:@[\w.-]+)?:(?!:|\/\/))/.test(from);
}

/** The URL of `owner/repo`, if that is what `from` is. */
export function shorthandUrl(from: string, host = GITHUB): string | undefined {
  const repository = SHORTHAND.exec(from)?.[1];
  return repository && `https://${host}/${repository}`;
}

/** Git would run `ext::` as a command, and read a leading dash as an option. */
export function refuseOddSource(from: string): void {
  if (!/^-|^[\w+-]+::|\p{Cc}/u.test(from) && (isGitUrl(from) || !from.includes("://"))) return;
  const remedy = "Give owner/repo, an https, ssh, git or file URL, or a folder.";
  throw new KitbagError(Exit.usage, `"${from}" is not a source`, { remedy });
}

/** The same for every spelling of one repository over one protocol. */
export function repositoryId(url: string): string {
  return url.replace(/\/+$/, "").replace(/\.git$/, "").replace(`https://${GITHUB}/`, "");
}

export function sourceId({ from, subdir }: { from: string; subdir?: string }): string {
  const base = isGitUrl(from) ? repositoryId(from) : repositoryId(from.replace(/^@/, "")) || "/";
  return subdir ? `${base}#${subdir}` : base;
}
