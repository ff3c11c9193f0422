import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { inert, painter, writeLines } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { converge } from "../../engine/converge.ts";
import type { Outcome, Request } from "../../engine/request.ts";
import { rangeOf } from "../../engine/updates.ts";
import type { Call, Result } from "./call.ts";
import { fitResult } from "./remedies.ts";
import { show } from "./render.ts";

export function hasTerminal({ flags }: Call): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && !flags.json && !flags.quiet;
}

export function canAsk(call: Call): boolean {
  return hasTerminal(call) && !call.flags.yes;
}

async function confirm(message: string): Promise<boolean> {
  const prompts = await import("../../base/prompts.ts");
  return await prompts.ask(prompts.confirm, { message, initialValue: false });
}

/**
 * Whether a kit's pull may put these changes into effect. A terminal is asked first. Elsewhere the command was the yes,
 * and they join its `notices`. A quiet run has nobody to see them.
 */
export async function acceptsPull(call: Call, changes: Notice[], notices: Notice[]): Promise<boolean> {
  if (call.flags.quiet) return false;
  if (!canAsk(call)) {
    notices.push(...changes);
    return true;
  }
  await show({ notices: changes }, call.flags, call.context);
  return await confirm("Pull the kit?");
}

export function showProgress({ flags, context }: Call): Request["onFetch"] {
  if (!Deno.stderr.isTerminal() || flags.quiet) return undefined;
  return (sources) =>
    writeLines(Deno.stderr, [painter(Deno.stderr, context.env)("dim", `Fetching ${sources.join(", ")}…`)]);
}

export function requestOf(call: Call, own: Partial<Request>): Request {
  const { flags, command } = call;
  const { dryRun, force, global, project, allProjects, quiet: unattended } = flags;
  return {
    command,
    dryRun,
    force,
    global,
    project,
    allProjects,
    unattended,
    onFetch: showProgress(call),
    canAsk: canAsk(call) && !(own.dryRun ?? dryRun),
    showsText: flags.verbose,
    ...own,
    ...flags.noFetch && { fetch: "never" },
  };
}

export async function carryOut(call: Call, own: Partial<Request> = {}): Promise<Result> {
  const request = requestOf(call, own);
  return await askWhatIsOpen(call, request, await converge(call.context, request));
}

/** On a terminal, a run ends with a question for each update that it held, and one for the hand edits that it kept. */
export async function askWhatIsOpen(call: Call, request: Request, outcome: Outcome): Promise<Result> {
  const { held = [] } = outcome;
  if (held.length === 0 || !request.canAsk) return await offerToReplaceEdits(call, request, outcome);
  const notices = outcome.notices.filter(({ cause }) => cause !== "held-update");
  await show(
    fitResult({ ...outcome, notices, changes: outcome.changes.length > 0 ? outcome.changes : undefined }, call.verb),
    call.flags,
    call.context,
  );
  const approved = new Set<string>();
  for (const { revision, powers, ...update } of held) {
    await show({ powers, updates: [update] }, call.flags, call.context);
    if (await confirm(inert(`Update ${update.source} (${rangeOf(revision)})?`))) {
      approved.add(revision.key + revision.to);
    }
  }
  const exit = outcome.failures[0]?.exit;
  if (approved.size === 0) return { exit, notices: outcome.notices.filter(({ cause }) => cause === "held-update") };
  const again = {
    ...request,
    edit: undefined,
    take: undefined,
    renews: undefined,
    fetch: "missing",
    approved,
  } as const;
  return await offerToReplaceEdits(call, again, { ...await converge(call.context, again), powers: [], updates: [] });
}

async function offerToReplaceEdits(call: Call, request: Request, outcome: Outcome): Promise<Result> {
  const edits = outcome.notices.flatMap(({ edit }) => edit ?? []);
  if (edits.length === 0 || request.dryRun || outcome.failures.length > 0 || !canAsk(call)) return outcome;
  await show(fitResult(outcome, call.verb), call.flags, call.context);
  if (!await confirm(`Replace ${counted(edits.length, "hand edit")}, keeping a backup?`)) return {};
  return await converge(call.context, {
    ...request,
    edit: undefined,
    take: undefined,
    renews: undefined,
    fetch: "missing",
    agreed: new Set(edits),
  });
}

/** Shows the plan, and carries it out if the user agrees. No lock is held while it asks. */
export async function carryOutIfAgreed(
  call: Call,
  own: Partial<Request>,
  needsYes: string,
  mayPreview = true,
): Promise<Result> {
  const { flags, context } = call;
  if (flags.yes || flags.all || flags.dryRun) return await carryOut(call, own);
  const preview = mayPreview || canAsk(call)
    ? await converge(context, requestOf(call, { ...own, dryRun: true }))
    : undefined;
  if (preview?.changes.length === 0) return preview;
  if (!preview || !canAsk(call)) {
    const remedy = `Run \`kitbag ${call.command} -y\`, or see the plan first with --dry-run.`;
    throw new KitbagError(Exit.usage, `${needsYes}, and there is no terminal to ask on`, { remedy });
  }
  await show(fitResult({ ...preview, isPreview: true }, call.verb), flags, context);
  if (!await confirm("Go ahead?")) return { lines: () => ["Nothing was changed."] };
  const result = await carryOut(call, own);
  return { ...result, isShown: sameJson([result.changes, result.powers], [preview.changes, preview.powers]) };
}
