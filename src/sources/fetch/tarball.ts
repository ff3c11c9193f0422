import { Exit, KitbagError, messageOf } from "../../base/errors.ts";
import { run, type RunOptions } from "../../base/git.ts";
import { GITHUB } from "../location.ts";
import { SOURCE_LIMITS } from "../tree.ts";
import { tokenFor } from "./access.ts";
import type { FetchJob } from "./git.ts";

/** GitHub's address for a repository's files, if `url` is on GitHub. */
function tarballUrl(url: string, ref: string, host: string | undefined, withToken: boolean): string | undefined {
  const [, site, repository] = /^https:\/\/([^/]+)\/([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  if (site === undefined || (site !== GITHUB && site !== host)) return undefined;
  const name = encodeURI(ref);
  if (!withToken) return `https://${site}/${repository}/archive/${name}.tar.gz`;
  return `https://${site === GITHUB ? `api.${GITHUB}` : `${site}/api/v3`}/repos/${repository}/tarball/${name}`;
}

/** For a machine without git. Gives the commit, or nothing for a repository that is not on GitHub. */
export async function fetchTarball(url: string, job: FetchJob, options: RunOptions): Promise<string | undefined> {
  const token = job.auth ? await tokenFor(url, options) : undefined;
  const address = tarballUrl(url, job.ref ?? "HEAD", options.env.GH_HOST, token !== undefined);
  if (!address) return undefined;
  const response = await fetch(address, {
    signal: options.signal,
    headers: token ? { authorization: `Bearer ${token}` } : {},
  })
    .catch((error) => {
      options.signal?.throwIfAborted();
      throw new KitbagError(Exit.unreachable, messageOf(error));
    });
  if (!response.ok || !response.body) {
    throw new KitbagError(Exit.unreachable, `${address} answered ${response.status}`, {
      cause: [401, 403, 404].includes(response.status) ? "access-denied" : undefined,
    });
  }
  const archive = `${job.into}/.git`;
  let [size, head] = [0, ""];
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      if (size < 1024) head += new TextDecoder().decode(chunk.subarray(0, 1024));
      size += chunk.length;
      if (size > SOURCE_LIMITS.bytes) {
        throw new KitbagError(Exit.overBudget, `it is over ${SOURCE_LIMITS.bytes >> 20} MiB`);
      }
      controller.enqueue(chunk);
    },
  });
  await Deno.writeFile(archive, response.body.pipeThrough(new DecompressionStream("gzip")).pipeThrough(meter));
  // `git archive` names the commit in the archive's first header.
  const commit = /comment=([\da-f]{40,64})\n/.exec(head)?.[1];
  if (!commit) throw new KitbagError(Exit.unreachable, `${address} is not an archive of a commit`);
  await run("tar", ["-xf", archive, "--strip-components=1", "--no-same-owner"], { ...options, cwd: job.into });
  Deno.removeSync(archive);
  return commit;
}
