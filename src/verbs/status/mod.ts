import { Disk, shareFirstLook } from "../../base/disk.ts";
import { isWithin } from "../../base/paths.ts";
import type { Paint, Style } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { Machine } from "../../engine/machine.ts";
import { BUILTIN } from "../../kit/names.ts";
import { countedKind, type Kind } from "../../sources/kinds.ts";
import { USER } from "../../state/state.ts";
import type { LocalChange } from "../import/local_changes.ts";
import type { Call, Result } from "../shared/call.ts";
import { changeLabels } from "../shared/differences.ts";
import type { LocalThing } from "./local_only.ts";
import { type KitState, status, type StatusReport } from "./report.ts";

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
  skill: "skills of your own",
  server: "MCP servers of your own",
  permission: "permissions of your own",
  ignored: "ignored by git",
  disabled: "disabled",
  skipped: "skipped",
  renamed: "renamed",
  vault: "vault",
  variable: "variables",
  original: "left in place by import",
};

function installRows({ installs, items, sources }: StatusReport): string[] {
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

function kitRow({ kit, git, problem }: KitState): string {
  if (!git) return `${kit}: ${problem ?? "not in a git repository"}`;
  const { uncommitted, upstream } = git;
  const context = [
    uncommitted > 0 ? counted(uncommitted, "uncommitted change") : "clean",
    !upstream && "no upstream branch",
    upstream?.ahead && counted(upstream.ahead, "unpushed commit"),
    upstream?.behind && `${counted(upstream.behind, "commit")} behind ${upstream.name}`,
    upstream?.ahead === 0 && upstream.behind === 0 && `level with ${upstream.name}`,
  ];
  return `${kit}: ${context.filter(Boolean).join(", ")}`;
}

function shortened(all: readonly string[], verbose: boolean): string[] {
  if (verbose || all.length <= ROWS_SHOWN + 1) return [...all];
  return [...all.slice(0, ROWS_SHOWN), `and ${all.length - ROWS_SHOWN} more (--verbose)`];
}

function isSame(thing: LocalThing, { kind, name, detail = "", path }: LocalChange): boolean {
  if (thing.kind === "permission") return `permissions.${thing.name}`.startsWith(`${name} ${detail}`);
  return thing.kind === kind && [name, path].includes(thing.name);
}

function sectionsOf(found: StatusReport, verbose: boolean): Section[] {
  const { incoming: drift, stale, kits, problems, localChanges, counts } = found;
  // A local change is told once, under its own title.
  const edited = found.edited.filter(({ path }) => !localChanges.some((each) => isWithin(each.path, path ?? "")));
  const localOnly = found.localOnly.filter((thing) => !localChanges.some((each) => isSame(thing, each)));
  const installed = installRows(found);
  const isInSync = drift.length + edited.length + localChanges.length + problems.length === 0;
  const isUnused = installed.length + found.sources.length === 0 && isInSync;
  const start = kits.length > 0 ? "`kitbag init --apply` installs your kit." : "`kitbag init` starts a kit.";
  const editedPaths = (areEntries: boolean): string[] => [
    ...new Set(
      edited.filter(({ isEntry = false }) => isEntry === areEntries).map(({ path, message }) => path ?? message),
    ),
  ];
  return [
    { title: "Installed", rows: isUnused ? [`nothing. ${start}`] : installed },
    { title: "Kit", rows: kits.map(kitRow) },
    { title: "Disk", style: "green", rows: isInSync && !isUnused ? ["in sync"] : [] },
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
    {
      title: "Edited",
      style: "yellow",
      rows: editedPaths(false),
      next: "`kitbag import PATH` carries an edit to the kit, and `kitbag sync --force` replaces it.",
    },
    {
      title: "Edited",
      style: "yellow",
      rows: editedPaths(true),
      next: "Make the same change to that key in the kit, or `kitbag sync --force` replaces it.",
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

export async function run({ context, flags }: Call): Promise<Result> {
  shareFirstLook();
  const { warnings, incoming, ...found } = await status(new Machine(new Disk(), context), flags);
  const verbose = flags.verbose ?? false;
  return {
    data: found,
    notices: warnings,
    lines: (paint) =>
      sectionsOf({ ...found, warnings, incoming }, verbose).flatMap((each) => sectionLines(each, verbose, paint)),
  };
}
