import { DAY_MS } from "../../base/duration.ts";
import type { Paint, Style } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { placeOfDoubt } from "../../gate/doubt.ts";
import { BUILTIN, USER } from "../../kit/names.ts";
import type { KitStatus } from "../../kit/repository.ts";
import { countedKind, type Kind } from "../../sources/kinds.ts";
import { changeLabels } from "../../take/local_change.ts";
import type { LocalThing } from "./local_only.ts";
import type { StatusReport } from "./report.ts";

export interface KitState {
  kit: string;
  /** None if it is in no repository, or cannot be read. */
  git?: KitStatus;
  problem?: string;
}

export interface Status extends Omit<StatusReport, "staleAfterMs" | "warnings"> {
  stale: { source: string; reason: string }[];
  kits: KitState[];
}

interface Section {
  title: string;
  rows: string[];
  style?: Style;
  /** What to do about it. */
  next?: string;
}

const ROWS_SHOWN = 4;
const TITLE_WIDTH = 11;

const LOCAL_LABELS: Record<LocalThing["kind"], string> = {
  source: "added sources",
  installer: "installers that the profile does not list",
  kept: "kept as it is",
  untracked: "memory or personal settings, until `kitbag track` there",
  ignored: "ignored by git",
  disabled: "disabled",
  skipped: "skipped",
  renamed: "renamed",
  vault: "vault",
  variable: "variables",
  original: "left in place by import",
};

function installRows({ installs, items, sources }: Status): string[] {
  const groups = Map.groupBy(
    installs,
    ({ profile, kit, scope }) =>
      `profile ${profile}${kit === BUILTIN ? " of the starter kit" : ""}${scope === USER ? "" : `, in ${scope}`}`,
  );
  const counts = Object.entries(items).map(([kind, count]) => countedKind(count, kind as Kind));
  const sourceCount = counted(new Set(sources.map(({ source }) => source)).size, "source");
  return [
    ...counts.length > 0 ? [`${counts.join(", ")} from ${sourceCount}`] : [],
    ...[...groups].map(([where, group]) => `${group.map(({ installer }) => installer).join(", ")} (${where})`),
  ];
}

/** Returns the whole days since the remote was last seen. */
function daysUnseen({ git }: KitState, now: Date): number {
  return git?.upstream?.seenAt === undefined
    ? 0
    : Math.floor((now.getTime() - Date.parse(git.upstream.seenAt)) / DAY_MS);
}

/** Whether something may wait between a kit and its remote. */
function isWaiting(state: KitState, now: Date): boolean {
  const { uncommitted = 0, upstream } = state.git ?? {};
  return upstream !== undefined && uncommitted + upstream.ahead + upstream.behind + daysUnseen(state, now) > 0;
}

function kitRow(state: KitState, now: Date): string {
  const { kit, git, problem } = state;
  if (!git) return `${kit}: ${problem ?? "not in a git repository"}`;
  const { uncommitted, upstream } = git;
  const context = [
    uncommitted > 0 ? counted(uncommitted, "uncommitted change") : "clean",
    !upstream && "no upstream branch",
    upstream?.ahead && counted(upstream.ahead, "unpushed commit"),
    upstream?.behind && `${counted(upstream.behind, "commit")} behind ${upstream.name}`,
    upstream?.ahead === 0 && upstream.behind === 0 && `level with ${upstream.name}`,
    daysUnseen(state, now) > 0 && `as of ${counted(daysUnseen(state, now), "day")} ago (\`kitbag update\` looks again)`,
  ];
  return `${kit}: ${context.filter(Boolean).join(", ")}`;
}

function shortened(all: readonly string[], verbose: boolean): string[] {
  if (verbose || all.length <= ROWS_SHOWN + 1) return [...all];
  return [...all.slice(0, ROWS_SHOWN), `and ${all.length - ROWS_SHOWN} more (--verbose)`];
}

function sectionsOf(found: Status, verbose: boolean, now: Date): Section[] {
  const { drift, stale, kits, problems, localChanges, localOnly, edited, withheld, counts } = found;
  const installed = installRows(found);
  const isMatching =
    drift.length + edited.length + withheld.filter(({ isEdit }) => isEdit).length + localChanges.length +
        problems.length === 0;
  const isUnused = installed.length + found.sources.length === 0 && isMatching;
  const start = kits.length > 0 ? "`kitbag init --apply` installs your kit." : "`kitbag init` starts a kit.";
  const state = kits.some((kit) => isWaiting(kit, now)) ? "matches the kit" : "in sync";
  return [
    { title: "Installed", rows: isUnused ? [`nothing. ${start}`] : installed },
    { title: "Kit", rows: kits.map((kit) => kitRow(kit, now)) },
    { title: "Disk", style: "green", rows: isMatching && !isUnused ? [state] : [] },
    {
      title: "Problems",
      style: "red",
      rows: problems.map(({ message, remedy }) => remedy ? `${message}\n${remedy}` : message),
    },
    {
      title: "Drifted",
      style: "yellow",
      rows: drift.map(({ action, path, label }) => `to ${action}: ${path}${label ? ` (${label})` : ""}`),
      next: `${counted(counts.toMachine, "change")} for this machine. \`kitbag sync\` applies this.`,
    },
    {
      title: "Changed",
      style: "yellow",
      rows: changeLabels(localChanges),
      next: `${counted(counts.toKit, "change")} for the kit. \`kitbag diff\` shows this, and \`kitbag push\` takes it.`,
    },
    { title: "Edited", style: "yellow", rows: edited.map(({ path, message }) => `${path}: ${message}`) },
    {
      title: "Withheld",
      style: "yellow",
      rows: withheld.map((doubt) => `${placeOfDoubt(doubt)} ${doubt.reason}${verbose ? `\n${doubt.remedy}` : ""}`),
      next:
        "This stays on this machine. --verbose says how to take it along, and `kitbag keep NAME` ends the reminder.",
    },
    {
      title: "Stale",
      style: "yellow",
      rows: stale.map(({ source, reason }) => `${source}: ${reason}`),
      next: "`kitbag update` fetches again.",
    },
    {
      title: "Only here",
      rows: [...Map.groupBy(localOnly, ({ kind }) => kind)].map(([kind, group]) =>
        `${LOCAL_LABELS[kind]}: ${shortened(group.map(({ name }) => name), verbose).join(", ")}`
      ),
      next: localOnly.some(({ kind }) => ["source", "installer", "disabled"].includes(kind))
        ? "`kitbag push --only NAME` takes a source, an installer or a disabled item to every machine."
        : undefined,
    },
  ];
}

function sectionLines({ title, rows, style, next }: Section, verbose: boolean, paint: Paint): string[] {
  if (rows.length === 0) return [];
  const lines = shortened(rows, verbose).flatMap((row) => row.split("\n")).map((line) => paint(undefined, line));
  return [...lines, ...next ? [paint("dim", next)] : []].map((line, index) =>
    paint(style ?? "bold", (index === 0 ? title : "").padEnd(TITLE_WIDTH)) + line
  );
}

export function statusLines(found: Status, verbose: boolean, now: Date, paint: Paint): string[] {
  return sectionsOf(found, verbose, now).flatMap((each) => sectionLines(each, verbose, paint));
}
