import { trackedOwnerOf } from "../../../installers/owners.ts";
import type { Notice } from "../../base/errors.ts";
import { basename, dirname } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import { counted, firstFew } from "../../base/words.ts";
import { makesKit } from "../../edit/kit/new_kit.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { countedKind, type Kind, KINDS } from "../../sources/kinds.ts";
import { changeLabels } from "../../take/local_change.ts";
import type { Offer } from "../../take/offer.ts";
import type { Result } from "./call.ts";
import type { Flags } from "./flags.ts";
import { byFile, groupedNotices } from "./grouping.ts";
import type { Took } from "./taking.ts";

// What a large import says in place of its plan: what it took, by agent and kind, and what to do next.

/** A plan with more files than this is summed up. */
const LONGEST_PLAN = 8;
const MOST_NOTICES = 16;

function countOf(kind: string, offers: readonly Offer[]): string {
  const names = changeLabels(offers);
  if (kind === "instructions") return offers[0]?.name ?? "";
  return Object.hasOwn(KINDS, kind)
    ? countedKind(names.length, kind as Kind)
    : counted(names.length, kind === "server" ? "MCP server" : kind);
}

function kindsOf(offers: readonly Offer[]): string {
  return [...Map.groupBy(offers, ({ action }) => action)].map(([action, ofAction]) => {
    const counts = [...Map.groupBy(ofAction, ({ kind }) => kind)].map(([kind, ofKind]) => countOf(kind, ofKind)).join(
      ", ",
    );
    return action === "added" ? counts : `${action} ${counts}`;
  }).join("; ");
}

function holderOf({ slot }: Offer): string {
  const tracked = trackedOwnerOf(slot);
  if (!tracked && slot.includes(" ")) return "dotfiles";
  const agent = (tracked?.slot ?? slot).replace(`:${DEFAULT_PROFILE}`, "") || "choices";
  return tracked ? `${agent} in ${basename(tracked.root)}` : agent;
}

/** Says how an item that one agent has can reach another. */
function sharingHint(written: readonly Offer[]): string[] {
  const agentOf = ({ slot }: Offer): string => slot.replace(/:.*/, "");
  const agents = new Set(written.filter(({ slot }) => !slot.includes(" ")).map(agentOf));
  const isAlone = ({ action, kind, path, places }: Offer): boolean =>
    action === "added" && Object.hasOwn(KINDS, kind) && places.every((place) => place.path === path) &&
    !written.some((link) =>
      link.kind === "link" &&
      (basename(link.path) === basename(path) || basename(link.path) === basename(dirname(path)))
    );
  return [...Map.groupBy(written.filter(isAlone), agentOf)].flatMap(([agent, own]) => {
    const other = [...agents].find((each) => each !== agent);
    const example = own.find(({ kind }) => kind === "skill") ?? own[0];
    if (!other || !example) return [];
    return `Only ${agent} has ${kindsOf(own)}. \`kitbag link ${shellQuote(example.name)} -a ${other}\` shares one.`;
  });
}

/** Returns the result with a summary in place of a plan that would not fit a screen. */
export function summarised(result: Took, { dryRun, verbose, json }: Flags): Result {
  const { changes = [], notices = [], take: { written } } = result;
  const isLong = changes.some(makesKit) || byFile(changes).length > LONGEST_PLAN;
  if (verbose || json || written.length === 0 || !isLong) return result;

  const bySlot = [...Map.groupBy(written, holderOf)];
  const width = Math.max(...bySlot.map(([slot]) => slot.length));
  const losses = changes.filter(({ loss, action }) => loss || action === "replace");
  const entries = changes.filter(({ kind, action }) => kind === "entry" && action !== "remove");
  const arriving = [...new Set(entries.flatMap(({ label }) => label ?? []))];
  const grouped = groupedNotices(notices);
  const rest = grouped.length - MOST_NOTICES;
  const more: Notice = { level: "warning", message: `and ${rest} more. \`kitbag import --verbose\` lists them.` };
  return {
    ...result,
    isShown: true,
    notices: rest > 1 ? [...grouped.slice(0, MOST_NOTICES), more] : grouped,
    lines: (paint) => [
      ...losses.length > 0
        ? [paint("red", `Replaced, with a backup: ${firstFew(losses.map(({ path }) => path), 3)}`)]
        : [],
      paint("bold", dryRun ? "Would copy into the kit:" : "Copied into the kit:"),
      ...bySlot.map(([slot, offers]) => paint(undefined, `  ${slot.padEnd(width)}  ${kindsOf(offers)}`)),
      ...arriving.length > 0 ? [paint(undefined, `From the kit: ${firstFew(arriving, 6)}`)] : [],
      ...sharingHint(written.filter(({ slot }) => !trackedOwnerOf(slot))).map((line) => paint(undefined, line)),
    ],
  };
}
