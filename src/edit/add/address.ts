// What people paste or type for a source: a forge's page, or a short form.
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { absolutePath } from "../../base/paths.ts";
import { isCredential } from "../../base/secrets.ts";
import { fetchTimeoutMs } from "../../engine/fetcher.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { remoteRefs } from "../../sources/fetch/git.ts";
import { CONTENT_FOLDERS, KINDS } from "../../sources/kinds.ts";
import { GITHUB, isGitUrl, refuseOddSource, shorthandUrl } from "../../sources/location.ts";

export type Address = Pick<SourceEntry, "from" | "pin" | "subdir" | "only" | "plugin">;

type Page = { from: string; text: string };

/** The repository, and then a ref and a path that no mark parts. In order: GitLab, GitHub, Forgejo and Bitbucket. */
const PAGES = [
  /^(https?:\/\/[^/]+\/.+?)\/-\/(?:tree|blob|raw|commit|tags)\/(.+)$/,
  /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(?:tree|blob|commits?|releases\/tag|(?:src|raw)(?:\/(?:branch|tag|commit))?)\/(.+)$/,
];
const RAW = /^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\//;
const SHORT = /^(@?[A-Za-z\d][\w-]*\/[\w.-]+)(?:\/([^#@]+))?(?:#([^@]+))?(?:@(.+))?$/;

/** A file stands for the item that it is, or is a part of. */
function atPath(path: string): Omit<Address, "from"> {
  const parts = path.split("/").filter(Boolean);
  const file = parts.at(-1) ?? "";
  if (!/\.(?:mdc?|json)$/i.test(file)) return { subdir: parts.join("/") || undefined };
  const above = (count: number): Omit<Address, "from"> => ({ subdir: parts.slice(0, count).join("/") || undefined });
  const at = parts.findLastIndex((part) => CONTENT_FOLDERS.includes(part));
  if (/^(?:skill|readme)\.md$/i.test(file)) return above(-1);
  if (file.endsWith(".json")) return above(parts.at(-2) === ".claude-plugin" ? -2 : -1);
  if (parts[at] === KINDS.skill.folder) return above(at + 2);
  return at < 0 ? { ...above(-1), only: [file] } : { ...above(at), only: [parts.slice(at).join("/")] };
}

function withScheme(typed: string): string {
  return (/^(?:[a-z\d-]+\.)+[a-z]{2,}\/[^/]+\/[^/]/i.test(typed) ? `https://${typed}` : typed)
    .replace(RAW, `https://${GITHUB}/$1/raw/`).replace(`https://www.${GITHUB}/`, `https://${GITHUB}/`);
}

/** A page of a forge: its repository, and its ref and path as one text. */
export function pageOf(url: string): Page | undefined {
  const [, from, rest] = PAGES.map((page) => page.exec(withScheme(url).replace(/[?#].*/, ""))).find(Boolean) ?? [];
  const text = rest?.replace(/(?:%[\da-f]{2})+/gi, (escaped) => new URLSearchParams(`=${escaped}`).get("") ?? "")
    .replace(/^refs\/(?:heads|tags)\//, "").replace(/\/+$/, "");
  return from && text ? { from, text } : undefined;
}

/** Without the repository's `refs`, the ref is taken to have no slash. */
export function onPage({ from, text }: Page, refs: readonly string[] = []): Address {
  const [pin = text.replace(/\/.*/, "")] = refs.filter((name) => `${text}/`.startsWith(`${name}/`))
    .sort((a, b) => b.length - a.length);
  return { from, pin, ...atPath(text.slice(pin.length)) };
}

/** The source that was meant. It asks the repository for its refs only where the words could be read in two ways. */
export async function addressOf(
  context: Context,
  typed: string,
  auth: boolean | undefined,
  mayAsk: boolean,
): Promise<Address> {
  refuseOddSource(typed);
  if (isCredential(typed) || new Disk().typeOf(absolutePath(typed, context.home, context.cwd))) return { from: typed };
  async function refNames(from: string): Promise<string[]> {
    const url = isGitUrl(from) ? from : shorthandUrl(from, context.env.GH_HOST || GITHUB);
    const options = { env: context.env, signal: AbortSignal.timeout(fetchTimeoutMs(context)) };
    // The fetch says why a repository cannot be reached.
    const refs = url && mayAsk ? await remoteRefs(url, auth, options).catch(() => undefined) : undefined;
    return [...refs?.keys() ?? []].map((name) => name.replace(/^refs\/\w+\//, ""));
  }

  const url = withScheme(typed);
  // Azure DevOps has the path and the ref in the query.
  const [, azure, query] = /^(https?:\/\/[^?#]+\/_git\/[^/?#]+)\?([^#]*)/.exec(url) ?? [];
  if (azure) {
    const values = new URLSearchParams(query);
    return { from: azure, pin: values.get("version")?.replace(/^G[BTC]/, ""), ...atPath(values.get("path") ?? "") };
  }
  const page = pageOf(url);
  if (page) return onPage(page, page.text.includes("/") ? await refNames(page.from) : []);
  if (isGitUrl(url)) {
    const [, repository = url, fragment] = /^([^?#]+)(?:\?[^#]*)?(?:#(.*))?$/.exec(url) ?? [];
    // A repository's own page has anchors, and no ref.
    const isRef = fragment &&
      (!url.startsWith("http") || repository.endsWith(".git") || /^[\da-f]{7,}$/.test(fragment) ||
        (await refNames(repository)).includes(fragment));
    return { from: repository, ...isRef && { pin: fragment } };
  }
  const [, repository, path = "", ref, word] = SHORT.exec(typed) ?? [];
  // A mistyped path in a folder that exists is no repository.
  if (!repository || path && new Disk().typeOf(`${context.cwd}/${typed.replace(/\/.*/, "")}`)) return { from: typed };
  const isRef = word !== undefined && ref === undefined &&
    (/^[\da-f]{40}$/.test(word) || (await refNames(repository)).includes(word));
  return {
    from: repository,
    pin: isRef ? word : ref,
    ...atPath(path),
    ...word !== undefined && !isRef && { only: [word] },
  };
}
