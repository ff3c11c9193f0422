import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, messageOf, type Notice } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { shellQuote } from "../base/paths.ts";
import { columns } from "../base/terminal.ts";
import { addLine, commandLine } from "../engine/commands.ts";
import { fetchTimeoutMs } from "../engine/fetcher.ts";
import { Machine } from "../engine/machine.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import type { SourceRef } from "../engine/source_refs.ts";
import { USER } from "../kit/names.ts";
import { remoteRefs } from "../sources/fetch/git.ts";
import type { Call, Result } from "./shared/call.ts";

interface Newer {
  source: string;
  scope: string;
  installed: string;
  /** A commit, or a tag's name. */
  latest: string;
  kind: "commit" | "tag" | "moved tag";
  command: string;
}

const VERSION = /^(\D*)(\d+(?:\.\d+)*)(.*)$/;

/** The highest release of the tag's own series, if that is above it. A release is above its own pre-release. */
function newerTag(pinned: string, tags: readonly string[]): string | undefined {
  const [, series, version = "", suffix] = VERSION.exec(pinned) ?? [];
  const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });
  const [highest] = tags.flatMap((tag) => {
    const [, prefix, number, rest] = VERSION.exec(tag) ?? [];
    return number && prefix === series && rest === "" ? number : [];
  }).sort((a, b) => compare(b, a));
  return highest && compare(highest, version) >= (suffix ? 0 : 1) ? series + highest : undefined;
}

function newerOf(
  ref: SourceRef,
  scope: string,
  installed: string,
  refs: ReadonlyMap<string, string>,
  cwd: string | undefined,
): Newer[] {
  const { id: source, entry: { pin }, added } = ref;
  const cd = scope === USER || scope === cwd ? "" : `cd ${shellQuote(scope)} && `;
  const command = (...words: string[]): string => cd + commandLine(words, scope);
  const repin = (to: string): string => cd + addLine(ref, scope, "--pin", to, ...added ? [] : ["--save"], "-y");
  const found = (kind: Newer["kind"], latest: string | undefined, how: (latest: string) => string): Newer[] =>
    latest === undefined || latest === installed
      ? []
      : [{ source, scope, installed, latest, kind, command: how(latest) }];
  const update = (): string => command("update", source);
  const tags = [...refs.keys()].flatMap((name) => /^refs\/tags\/(.+)/.exec(name)?.[1] ?? []);
  const tag = tags.find((name) => name === pin);
  const branch = pin === undefined ? refs.get("HEAD") : refs.get(`refs/heads/${pin}`);
  if (!tag && branch) return found("commit", branch, update);
  const own = tag ?? tags.find((name) => refs.get(`refs/tags/${name}`) === installed);
  return [
    ...found("moved tag", tag && refs.get(`refs/tags/${tag}`), update),
    ...found("tag", own && newerTag(own, tags), repin),
    ...tag ? [] : found("commit", refs.get("HEAD"), repin),
  ];
}

/** Asks each repository for its refs, and fetches nothing. */
export async function run({ context, flags }: Call): Promise<Result> {
  const machine = new Machine(new Disk(), context);
  const options = { env: context.env, signal: AbortSignal.timeout(fetchTimeoutMs(context)) };
  const failures: KitbagError[] = [];
  const scopes = machine.coveredScopes(flags).filter((scope) => scope === USER || machine.disk.typeOf(scope));
  const asked = scopes.flatMap((scope) => {
    const { refs, intent, frozen } = new ScopeInstalls(machine, scope);
    failures.push(...new Set(frozen.values()));
    return distinct(refs, (ref) => ref.key).map(async (ref) => {
      const { location, entry, key = "" } = ref;
      const installed = intent.revisions[key];
      if (location.type !== "git" || installed === undefined) return [];
      const remote = await remoteRefs(location.url, entry.auth, options).catch((error) => {
        const remedy = "Check its address and the network, then run this again.";
        failures.push(new KitbagError(Exit.unreachable, `cannot reach ${entry.from}: ${messageOf(error)}`, { remedy }));
      });
      return remote ? newerOf(ref, scope, installed, remote, machine.projectRoot()) : [];
    });
  });
  const outdated = (await Promise.all(asked)).flat();
  const short = (name: string): string => name.replace(/^([\da-f]{7})[\da-f]{33,}$/, "$1");
  const notices = outdated.filter(({ kind }) => kind === "moved tag").map(({ source, installed, latest }): Notice => ({
    level: "warning",
    message: `the tag that ${source} is pinned to has moved from ${short(installed)} to ${
      short(latest)
    }. Read the update with --dry-run first.`,
  }));
  const rows = outdated.map((
    { source, installed, latest, kind, command },
  ) => [source, `${short(installed)} -> ${short(latest)}`, kind, command]);
  return {
    data: { outdated },
    notices,
    failures,
    lines: (paint) =>
      columns(rows.map((row) => row.map((cell) => paint(undefined, cell)))).concat(
        rows.length + failures.length === 0 ? ["Every repository is up to date."] : [],
      ),
  };
}
