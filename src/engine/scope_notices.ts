// What one scope's run tells the user about its sources and its kit.
import { isSourceOwner } from "../../installers/owners.ts";
import { Exit, KitbagError, type Notice, orElse } from "../base/errors.ts";
import { projectKit } from "../base/paths.ts";
import { firstFew } from "../base/words.ts";
import type { Artifact, Change } from "../core/artifact.ts";
import type { Power } from "../sources/powers.ts";
import type { Fetcher, NewRevision } from "./fetcher.ts";
import type { Outcome, ScopeRun } from "./request.ts";
import type { ResolvedScope } from "./resolve.ts";
import { rangeOf } from "./updates.ts";

function restated(error: KitbagError, exit: KitbagError["exit"], before: string, after: string): KitbagError {
  return new KitbagError(exit, `${before}${error.located}${after}`, { cause: error.cause, remedy: error.remedies });
}

/** The notices of sources that were added or changed, and of faults in the user's own files. */
export function sourceNoticesFor(
  { context, refs }: ResolvedScope,
  artifacts: readonly Artifact[],
  changes: readonly Change[],
  { edit, request }: ScopeRun,
): Notice[] {
  const changed = new Set(changes.filter(({ action }) => action !== "remove").map(({ path }) => path));
  const { disk } = context;
  const isChanged = ({ path }: Artifact): boolean =>
    orElse(() => changed.has(disk.ownPath(path)) || changed.has(disk.real(path))) ?? false;
  const owners = new Set(artifacts.filter(isChanged).flatMap((artifact) => artifact.owners ?? []));
  const isNews = (id: string): boolean =>
    [...owners].some((owner) => isSourceOwner(owner, id)) ||
    refs.some((ref) => ref.id === id && edit?.announces?.(ref));
  const news = new Set([...new Set(context.sourceNotices.map(({ source }) => source))].filter(isNews));
  return context.sourceNotices.filter(({ source, isFault }) => news.has(source) || (isFault && !request.unattended))
    .map((
      { notice },
    ) => notice);
}

export function failuresOf({ frozen, refs }: ResolvedScope, fetcher: Fetcher): KitbagError[] {
  const stale = refs.flatMap(({ key }) => fetcher.failures.get(key ?? "") ?? []).filter((error) =>
    ![...frozen.values()].includes(error)
  );
  // A new source that waits has its notice, and is no failure.
  const faults = [...frozen.values()].filter(({ cause }) => cause !== "held-update" || !fetcher.policy.unattended);
  return [
    ...faults.map((error) => restated(error, error.exit, "", "; what it installed stays as it is")),
    ...stale.map((error) => restated(error, Exit.unreachable, "", "; the last good copy stays")),
  ];
}

export function waitingForYes({ scope, edit }: ScopeRun, powers: readonly Power[]): Outcome {
  const brings = firstFew(powers.map(({ kind, detail }) => `${kind} ${detail.replace(/: .*/s, "")}`), 3);
  const message = `brings what needs your yes (${brings}), so the project stays as it is.`;
  const [path, remedy] = [projectKit(scope), "`kitbag install` there shows it and asks, and -y answers."];
  if (edit && !edit.lock) throw new KitbagError(Exit.usage, message, { path, remedy });
  return {
    changes: [],
    failures: [],
    needsYes: true,
    notices: [{ level: "waiting", cause: "held-update", path, message: `${message} ${remedy}` }],
  };
}

export function moveNotice(revision: NewRevision): Notice[] {
  const { ref, from, to } = revision;
  const commits = ref.location.type === "git" ? `, the commits ${rangeOf(revision)}` : "";
  return from === undefined
    ? []
    : [{ level: "info", message: `${ref.id}: ${from.slice(0, 7)} -> ${to.slice(0, 7)}${commits}` }];
}

export function refusalOf({ ref, from, to }: NewRevision, error: KitbagError): KitbagError {
  const refusal = restated(
    error,
    Exit.unreachable,
    `${ref.id} stays at ${from?.slice(0, 7)}, since ${to.slice(0, 7)} was refused: `,
    "",
  );
  const remedy = error.remedies.map(({ text, flags }) =>
    flags && ref.added ? `With \`kitbag add ${ref.entry.from}\`: ${text}` : { text, flags }
  );
  return refusal.with({ remedy });
}
