import { Exit, hasCause, KitbagError, orElseLater } from "../../base/errors.ts";
import { AS_COMMITTED, git, type RunOptions } from "../../base/git.ts";
import { accessTo } from "./access.ts";
import { type Extent, neededPaths } from "./sparse.ts";

export interface FetchJob extends Extent {
  /** A branch, tag or commit; the default branch if not given. */
  ref?: string;
  auth?: boolean;
  /** An empty folder for the files. */
  into: string;
  /** Whether the store has this revision already, in which case nothing is downloaded. */
  has(revision: string): boolean;
  onSkipped?(path: string): void;
}

const COMMIT = /^(?:[\da-f]{40}|[\da-f]{64})$/;

/** Outranks the repository's own attributes, so that no filter runs and no byte is converted. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";
const SETTINGS = [
  ...AS_COMMITTED,
  ["core.sparseCheckout", "true"],
  ["core.sparseCheckoutCone", "false"],
] as const;

/** Fetches one commit's files, and gives the commit. */
export async function fetchGit(url: string, job: FetchJob, options: RunOptions): Promise<string> {
  try {
    return await checkOut(url, job, options, ["--filter=blob:none"]);
  } catch (error) {
    // A server may agree to leave the files out, and then refuse to send them.
    if (!hasCause(error, "not-by-id")) throw error;
    Deno.removeSync(job.into, { recursive: true });
    Deno.mkdirSync(job.into);
    return await checkOut(url, job, options, []);
  }
}

/** A repository's commits by full ref, with `HEAD`. An annotated tag gives the commit that it names. */
export async function remoteRefs(
  url: string,
  auth: boolean | undefined,
  options: RunOptions,
): Promise<Map<string, string>> {
  // No repository's own settings may count.
  const { env, settings } = await accessTo(url, auth ?? false, { ...options, cwd: "/" });
  const listed = await git(["ls-remote", "--", url, "HEAD", "refs/heads/*", "refs/tags/*"], {
    ...options,
    env,
    cwd: "/",
  }, settings);
  return new Map(
    [...listed.matchAll(/^(\w+)\t(.+?)(?:\^\{\})?$/gm)].map(([, commit = "", name = ""]) => [name, commit]),
  );
}

async function checkOut(url: string, job: FetchJob, options: RunOptions, filter: readonly string[]): Promise<string> {
  const { ref = "HEAD", into } = job;
  const { env, settings } = await accessTo(url, job.auth ?? false, { ...options, cwd: into });
  const run = (...args: string[]): Promise<string> =>
    git(args, { ...options, env, cwd: into }, [...settings, ...SETTINGS]);

  const names = [`refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`, ref];
  const advertised = COMMIT.test(ref)
    ? []
    : (await run("ls-remote", "--", url, ...names)).split("\n").map((line) => line.split("\t"));
  const [known = COMMIT.test(ref) ? ref : undefined, fullName] =
    names.map((name) => advertised.find(([, each]) => each === name)).find(Boolean) ?? [];
  if (known && job.has(known)) return known;
  if (!known && !/^[\da-f]{7,}$/.test(ref)) {
    throw new KitbagError(Exit.unreachable, job.ref ? `it has no branch or tag "${ref}"` : "it has no commits", {
      remedy: "Check the source and its pin.",
    });
  }

  // The remote decides the kind of hash, whatever the user's own repositories get.
  await run("init", "-q", "--template=", `--object-format=${known?.length === 64 ? "sha256" : "sha1"}`, ".");
  await run("remote", "add", "--", "origin", url);
  const fetch = (...args: string[]): Promise<string> =>
    run("fetch", "-q", "--no-tags", "--no-recurse-submodules", ...filter, ...args);
  const wanted = fullName?.replace("^{}", "") ?? known;
  const isShallow = wanted !== undefined && await fetch("--depth=1", "origin", wanted).then(() => true, (error) => {
    // A plain HTTP server cannot be shallow, and some servers hand out no commit by its id.
    if (hasCause(error, "not-shallow", "not-by-id")) return false;
    throw error;
  });
  if (!isShallow) await fetch("origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*");
  const commit =
    (await orElseLater(run("rev-parse", "-q", "--verify", `${isShallow ? "FETCH_HEAD" : known ?? ref}^{commit}`)))
      ?.trim();
  if (!commit) {
    const remedy = "Check its pin. If a lock names it, `kitbag add SOURCE --share --force` locks the source anew.";
    throw new KitbagError(Exit.unreachable, `it has no commit ${ref}`, { remedy });
  }

  const entries = (await run("ls-tree", "-r", "-z", commit)).split("\0").filter(Boolean)
    .map((line) => ({ path: line.slice(line.indexOf("\t") + 1), isLink: line.startsWith("120000") }));
  const patterns = neededPaths(entries, job)?.map((path) => `/${path.replace(/[\\*?[\] !#]/g, "\\$&")}`) ?? ["/*"];
  Deno.mkdirSync(`${into}/.git/info`, { recursive: true });
  Deno.writeTextFileSync(`${into}/.git/info/attributes`, ATTRIBUTES);
  Deno.writeTextFileSync(`${into}/.git/info/sparse-checkout`, `${patterns.join("\n")}\n`);
  await run("checkout", "-q", "--detach", commit);
  Deno.removeSync(`${into}/.git`, { recursive: true });
  return commit;
}
