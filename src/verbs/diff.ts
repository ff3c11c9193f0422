import { Disk, type Node, shareFirstLook } from "../base/disk.ts";
import { basename } from "../base/path.ts";
import { FOLDER_MARKER, isWithin } from "../base/paths.ts";
import { replaceTokens } from "../base/secret_scan.ts";
import { maskText, PRIVATE_KEY } from "../base/secrets.ts";
import type { Paint } from "../base/terminal.ts";
import { tryDecode } from "../base/text.ts";
import type { Change } from "../core/artifact.ts";
import type { Step } from "../core/draft.ts";
import { Machine } from "../engine/machine.ts";
import { isMarkerLine } from "../formats/markers.ts";
import type { Call, Result } from "./shared/call.ts";
import { changeLabels, compare, conflictNotices } from "./shared/differences.ts";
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

/** `secrets` are this machine's variables, which a template may have filled in. */
function masked(text: string, secrets: readonly string[]): string {
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(new RegExp(`${PRIVATE_KEY.source}[^]*?(?:-----END .*|$)`, "g"), "***");
  const lines = hidden.split("\n").filter((line) => !isMarkerLine(line));
  return lines.map((line) => maskText(replaceTokens(line, "", () => "***"))).join("\n").trim().replace(/.$/s, "$&\n");
}

/** The copies that several agents get of one change are one patch. */
async function patchesOf(texts: readonly Texts[], secrets: readonly string[]): Promise<Patch[]> {
  const patches = new Map<string, Patch>();
  for (const { path, label, before, after } of texts) {
    const diff = { before: masked(before, secrets), after: masked(after, secrets) };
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
  shareFirstLook();
  const machine = new Machine(new Disk(), context);
  const { sync, syncSteps, local, kitSteps, ...differences } = await compare(machine, flags);
  const secrets = Object.values(machine.config.vars ?? {}).map(String).filter(({ length }) => length >= 8);
  const toMachine = await patchesOf(differences.toMachine.flatMap((each) => changedTexts(each, syncSteps)), secrets);
  const toKit = await patchesOf(textsOf(kitSteps), secrets);
  const edits = sync.notices.filter(({ level, path = "" }) =>
    level === "edited" && !local.some((each) => isWithin(each.path, path))
  );
  const notices = [...edits, ...conflictNotices(local)];
  const lines = (paint: Paint): string[] => {
    const section = (title: string, rows: string[]): string[] =>
      rows.length > 0 ? [paint("yellow", title), ...rows] : [];
    const all = [
      ...section("`kitbag sync` would change on this machine:", toMachine.flatMap((each) => patchLines(each, paint))),
      ...section("`kitbag import` would change in the kit:", [
        ...changeLabels(local).map((label) => paint(undefined, `  ${label}`)),
        ...toKit.flatMap((each) => patchLines(each, paint)),
      ]),
    ];
    return all.length + notices.length + sync.failures.length > 0 ? all : ["No differences."];
  };
  return { data: { toMachine, toKit, localChanges: local }, notices, failures: sync.failures, lines };
}
