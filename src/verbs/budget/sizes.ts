import { editCommand, type Gauge, isCarried } from "../../agents/loading/findings.ts";
import { distinct } from "../../base/lists.ts";
import { dirname } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import type { Delivery, Diagnosis } from "../../diagnosis/model.ts";
import { commandLine } from "../../engine/commands.ts";
import type { SkillUse } from "./use.ts";

const BYTES_PER_TOKEN = 4;

export interface Size {
  bytes: number;
  /** An estimate. */
  tokens: number;
}

/** One thing that is part of every conversation. */
export interface Load extends Size {
  kind: Delivery["kind"] | "file" | "built-in";
  name: string;
  /** A source of ours, or else where it lies. */
  source: string;
  ours: boolean;
  /** How to be rid of it. */
  command?: string;
}

export interface Budget extends Size {
  agent: string;
  sources: (Size & Pick<Load, "source" | "ours">)[];
  limits: Gauge[];
  /** The skills that lose their description, or its end, or their place in the list. */
  cut: { name: string; length: number; kept: number; listed: boolean }[];
  /** The largest first. */
  items: Load[];
  skillUse?: SkillUse[];
  /** With `--mode`: what its loadout takes off a launch without one. */
  saved?: Size & { mode: string; skills: number; servers: number };
}

export function sized(bytes: number): Size {
  return { bytes, tokens: Math.ceil(bytes / BYTES_PER_TOKEN) };
}

function sum(parts: readonly { bytes: number }[]): number {
  return parts.reduce((total, { bytes }) => total + bytes, 0);
}

function ourLoad({ kind, name, source, scope }: Delivery, bytes: number): Load {
  const command = commandLine(["disable", name], scope);
  return { kind, name, source, ours: true, ...sized(bytes), command };
}

/** The items whose text is in this file. One that is installed at both scopes counts as the file's scope's. */
function itemsIn({ items }: Diagnosis, { path, scope }: Pick<Delivery, "scope"> & { path: string }): Delivery[] {
  const held = items.filter((item) => item.status !== "skipped" && item.paths.includes(path));
  return [...Map.groupBy(held, ({ kind, name }) => `${kind} ${name}`).values()]
    .flatMap((same) => same.find((item) => item.scope === scope) ?? same.slice(0, 1));
}

function ruleLoads(diagnosis: Diagnosis): Load[] {
  return diagnosis.rules.filter(isCarried).flatMap((file) => {
    const { path, bytes, ownBytes } = file;
    let left = bytes - ownBytes;
    // A client may strip a part of a rule, and a rule may stand in the user's own text, which is counted as theirs.
    const ours = itemsIn(diagnosis, file).map((item) => {
      const share = Math.min(item.bytes, left);
      left -= share;
      return ourLoad(item, share);
    });
    return [
      ...ours,
      { kind: "file", name: path, source: "kitbag's other lines", ours: true, ...sized(left) },
      { kind: "file", name: path, source: path, ours: false, ...sized(ownBytes), command: editCommand(path) },
    ] satisfies Load[];
  });
}

function skillLoads(diagnosis: Diagnosis): Load[] {
  return diagnosis.skills.filter(isCarried).map((skill): Load => {
    const { name, path, bytes, ours } = skill;
    const [item] = itemsIn(diagnosis, skill);
    if (item) return ourLoad(item, bytes);
    const [folder, source] = [dirname(path), dirname(dirname(path))];
    const command = ours
      ? commandLine(["disable", name])
      : `mv ${shellQuote(path)} ${shellQuote(`${folder}/SKILL.off`)}`;
    return { kind: "skill", name, source, ours, ...sized(bytes), command };
  });
}

export function budgetOf(diagnosis: Diagnosis): Budget {
  const { examined, skills, hooks, gauges, builtInBytes, fatal, index } = diagnosis;
  const byHook = diagnosis.items.filter((item) =>
    isCarried(item) && hooks.some(({ path }) => item.paths.includes(path))
  );
  const loads: Load[] = [
    ...ruleLoads(diagnosis),
    ...skillLoads(diagnosis),
    ...distinct(byHook, (item) => item.name).map((item) => ourLoad(item, item.bytes)),
    ...[index ?? []].flat().map(({ path, bytes }): Load => (
      { kind: "file", name: path, source: path, ours: false, ...sized(bytes), command: editCommand(path) }
    )),
    {
      kind: "built-in",
      name: "skills",
      source: `${examined.agent.name}'s own skills`,
      ours: false,
      ...sized(builtInBytes),
    },
  ];
  const largestFirst = (a: Size, b: Size): number => b.bytes - a.bytes;
  const items = loads.filter(({ bytes }) => bytes > 0 && !fatal).sort(largestFirst);
  return {
    agent: examined.label,
    ...sized(sum(items)),
    sources: [...Map.groupBy(items, ({ source }) => source)]
      .map(([source, group]) => ({ source, ours: group.every(({ ours }) => ours), ...sized(sum(group)) })).sort(
        largestFirst,
      ),
    limits: gauges,
    cut: skills.filter(({ cutTo, fault }) => cutTo !== undefined || fault?.code === "limit")
      .map(({ name, description, cutTo }) => ({
        name,
        length: description.length,
        kept: cutTo ?? 0,
        listed: cutTo !== undefined,
      })),
    items,
  };
}
