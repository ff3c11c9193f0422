import { Disk, type Node, shareFirstLook } from "../base/disk.ts";
import { orElseLater } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { FOLDER_MARKER, isWithin } from "../base/paths.ts";
import type { Paint } from "../base/terminal.ts";
import { tryDecode } from "../base/text.ts";
import type { Change } from "../core/artifact.ts";
import type { Step } from "../core/draft.ts";
import { kitsInUse } from "../engine/kit_pulls.ts";
import { Machine } from "../engine/machine.ts";
import { doubtNotices } from "../gate/doubt.ts";
import type { Config } from "../state/config.ts";
import { changeLabels, changeOf } from "../take/local_change.ts";
import { previewTake } from "../take/mod.ts";
import type { Call, Result } from "./shared/call.ts";
import { compare } from "./shared/compare.ts";
import { conflictNotices, masked, sideBySide, sidesOf } from "./shared/conflicts.ts";
import { DIFF_STYLES, diffLines } from "./shared/render.ts";

/** One change of text, and every file that gets it. */
interface Patch {
  paths: string[];
  label?: string;
  /** Unified, with credentials masked. Empty where there is no text to show, as for a binary file or a new mode. */
  lines: string[];
}

interface Texts {
  path: string;
  label?: string;
  before: string;
  after: string;
}

/** A file that only its owner may read is not shown. */
function textOf(node: Node | null): string {
  if (node?.type === "link") return `link to ${node.target}\n`;
  return node?.type === "file" && node.mode & 0o044 ? tryDecode(node.bytes) ?? "" : "";
}

function textsOf(steps: readonly Step[], label?: string): Texts[] {
  return steps.filter(({ path, before, after }) =>
    basename(path) !== FOLDER_MARKER && [before, after].some((node) => node && node.type !== "folder")
  ).map(({ path, before, after }) => ({ path, label, before: textOf(before), after: textOf(after) }));
}

function changedTexts({ path, label, diff }: Change, steps: readonly Step[]): Texts[] {
  return diff ? [{ path, label, ...diff }] : textsOf(steps.filter((step) => isWithin(path, step.path)), label);
}

/** The copies that several agents get of one change are one patch. */
async function patchesOf(texts: readonly Texts[], config: Config): Promise<Patch[]> {
  const patches = new Map<string, Patch>();
  for (const { path, label, before, after } of texts) {
    const diff = { before: masked(before, config), after: masked(after, config) };
    const lines = (await diffLines(diff, (_style, text) => text, true)).map((line) => line.slice(4));
    const key = [label ?? path, ...lines.filter((line) => /^[+-]./.test(line))].join("\n");
    const patch = patches.get(key) ?? { paths: [], label, lines };
    patches.set(key, { ...patch, paths: [...new Set([...patch.paths, path])] });
  }
  return [...patches.values()];
}

function patchLines({ paths, label, lines }: Patch, paint: Paint): string[] {
  return [
    paint("bold", paths.join(", ")) + paint("dim", label ? `  ${label}` : ""),
    ...lines.map((line) => `    ${paint(DIFF_STYLES[line.charAt(0)], line)}`),
  ];
}

export async function run({ context, flags }: Call): Promise<Result> {
  using _look = shareFirstLook();
  const machine = new Machine(new Disk(), context);
  const { config } = machine;
  const { sync, syncSteps, toKit: local, edited, doubts, ...compared } = await compare(machine, flags);
  const toMachine = await patchesOf(compared.toMachine.flatMap((each) => changedTexts(each, syncSteps)), config);
  const { steps = [] } = local.length > 0 && await orElseLater(previewTake(context, {})) || {};
  const kits = kitsInUse(machine).map((kit) => machine.disk.real(kit));
  const toKit = await patchesOf(textsOf(steps.filter(({ path }) => kits.some((kit) => isWithin(kit, path)))), config);
  const conflicts = await sideBySide(context, local.filter(({ theirs }) => theirs !== undefined).map(sidesOf));
  const notices = [...edited, ...doubtNotices(doubts), ...conflictNotices(local)];
  const lines = (paint: Paint): string[] => {
    const section = (title: string, rows: string[]): string[] =>
      rows.length > 0 ? [paint("yellow", title), ...rows] : [];
    const all = [
      ...section("`kitbag sync` would change on this machine:", toMachine.flatMap((each) => patchLines(each, paint))),
      ...section("`kitbag push` would change in the kit:", [
        ...changeLabels(local).map((label) => paint(undefined, `  ${label}`)),
        ...toKit.flatMap((each) => patchLines(each, paint)),
      ]),
      ...conflicts(paint),
    ];
    return all.length + notices.length + sync.failures.length > 0 ? all : ["No differences."];
  };
  return { data: { toMachine, toKit, localChanges: local.map(changeOf) }, notices, failures: sync.failures, lines };
}
