import { type Gauge, some } from "../../agents/loading/findings.ts";
import { distinct } from "../../base/lists.ts";
import { columns, type Paint } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { AgentList } from "../../diagnosis/agent_list.ts";
import { diagnose } from "../../diagnosis/diagnose.ts";
import type { Diagnosis, ExaminedHome } from "../../diagnosis/model.ts";
import { chooseKit } from "../../edit/install.ts";
import { kitFolder } from "../../kit/kit.ts";
import { loadMode } from "../../kit/mode.ts";
import { CLIENT_IDS, DEFAULT_PROFILE, NO_MODE, USER } from "../../kit/names.ts";
import type { Call, Result } from "../shared/call.ts";
import { fitFailure } from "../shared/remedies.ts";
import { type Budget, budgetOf, type Load, sized } from "./sizes.ts";
import { skillUse } from "./use.ts";

const BAR_WIDTH = 20;
const SOURCES_SHOWN = 4;
const LARGEST_SHOWN = 5;

function figure(count: number): string {
  return count.toLocaleString("en").padStart(7);
}

function gaugeLine({ name, used, limit }: Gauge, paint: Paint): string {
  const share = used / Math.max(limit, 1);
  const bar = "█".repeat(Math.min(Math.ceil(share * BAR_WIDTH), BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const words = `${Math.round(share * 100)}%  ${name}: ${figure(used).trim()} of ${figure(limit).trim()}`;
  return `  ${paint(share > 1 ? "red" : share > 0.8 ? "yellow" : "green", bar)} ${paint(undefined, words)}`;
}

function cutLines({ cut }: Budget, verbose: boolean): string[] {
  if (verbose) {
    return cut.map(({ name, length, kept, listed }) =>
      listed ? `cut: ${name} keeps ${kept} of ${length} characters` : `not listed: ${name}`
    );
  }
  return [...Map.groupBy(cut, ({ listed }) => listed)].map(([listed, group]) =>
    `${listed ? `${counted(group.length, "description")} cut` : `${counted(group.length, "skill")} not listed`}: ${
      some(group.map(({ name }) => name))
    }`
  );
}

function savedLines({ saved, bytes }: Budget): string[] {
  if (!saved) return [];
  const share = Math.round(100 * saved.bytes / Math.max(bytes + saved.bytes, 1));
  return [
    `${saved.mode} saves ${figure(saved.bytes).trim()} bytes (${share}%): it leaves out ${
      counted(saved.skills, "skill")
    }` +
    (saved.servers > 0 ? `, and ${counted(saved.servers, "MCP server")}, whose tools are not counted` : ""),
  ];
}

function useLines({ skillUse = [] }: Budget, verbose: boolean): string[] {
  const shown = skillUse.slice(0, verbose ? undefined : LARGEST_SHOWN);
  const rest = skillUse.length - shown.length;
  return shown.length === 0 ? [] : [
    `Skills by last use${rest > 0 ? ` (--verbose shows ${rest} more)` : ""}`,
    ...shown.map(({ name, bytes, lastUsed }) =>
      `${figure(bytes)} B  ${(lastUsed?.slice(0, 10) ?? "never").padEnd(10)}  ${name}`
    ),
  ];
}

function agentLines(budget: Budget, verbose: boolean, paint: Paint): string[] {
  const { agent, bytes, tokens, sources, limits } = budget;
  const shown = verbose || sources.length <= SOURCES_SHOWN + 1 ? sources : sources.slice(0, SOURCES_SHOWN);
  const rest = sources.slice(shown.length);
  return [
    paint("bold", agent) + `  ${figure(bytes).trim()} bytes, about ${figure(tokens).trim()} tokens` +
    paint("dim", limits.length > 0 ? "" : "; no known limit applies"),
    ...shown.map(({ source, ours, bytes, tokens }) =>
      `  ${figure(bytes)} B ${figure(tokens)} tok  ${paint(undefined, source)}${
        paint("dim", ours ? "" : " (not ours)")
      }`
    ),
    ...rest.length > 0
      ? [paint("dim", `  ${figure(rest.reduce((sum, each) => sum + each.bytes, 0))} B in ${rest.length} more`)]
      : [],
    ...limits.map((gauge) => gaugeLine(gauge, paint)),
    ...cutLines(budget, verbose).map((line) => paint("yellow", `  ${line}`)),
    ...savedLines(budget).map((line) => paint("green", `  ${line}`)),
    ...useLines(budget, verbose).map((line) => paint(undefined, `  ${line}`)),
    "",
  ];
}

/** Agents mostly carry the same things, so there is one list, with each item at its largest. */
function largestLines(budgets: readonly Budget[], verbose: boolean, paint: Paint): string[] {
  const all = budgets.flatMap(({ items }) => items).filter(({ command }) => command).sort((a, b) => b.bytes - a.bytes);
  const items = [...Map.groupBy(all, ({ kind, command }) => `${kind} ${command}`).values()].flatMap((same): Load[] =>
    same.slice(0, 1)
  );
  const rows = items.slice(0, verbose ? undefined : LARGEST_SHOWN)
    .map(({ bytes, kind, name, command }) =>
      [`${figure(bytes)} B`, `${kind} ${name}`, `\`${command}\``].map((cell) => paint(undefined, cell))
    );
  return rows.length === 0 ? [] : [paint("bold", "Largest"), ...columns(rows).map((line) => `  ${line}`)];
}

function budgetIn(name: string, whole: Diagnosis, agentList: AgentList): Budget {
  const [{ machine }, { examined }] = [agentList, whole];
  const kit = examined.installs.user?.profile?.kit ??
    kitFolder(machine.context, chooseKit(machine, undefined, USER, DEFAULT_PROFILE));
  const part = diagnose(
    examined,
    agentList,
    name === NO_MODE ? undefined : loadMode(machine.disk, machine.context, kit, name),
  );
  const budget = budgetOf(part);
  const [skills, servers] = [whole.skills.length - part.skills.length, whole.servers.length - part.servers.length];
  return { ...budget, saved: { mode: name, ...sized(budgetOf(whole).bytes - budget.bytes), skills, servers } };
}

export function run({ context, flags }: Call): Result {
  const agentList = new AgentList(context, fitFailure);
  const isLaunched = ({ agent }: ExaminedHome): boolean => CLIENT_IDS.some((id) => id === agent.id);
  const homes = agentList.chosen(flags.agent).filter((examined) => !flags.mode || flags.agent || isLaunched(examined));
  const diagnoses = homes.map((examined) => diagnose(examined, agentList));
  const budgets = diagnoses.map((diagnosis) => ({
    ...flags.mode && isLaunched(diagnosis.examined) ? budgetIn(flags.mode, diagnosis, agentList) : budgetOf(diagnosis),
    skillUse: skillUse(diagnosis, agentList.context),
  }));
  const unread = [
    ...agentList.findings,
    ...diagnoses.flatMap(({ findings }) => findings.filter(({ code }) => code === "unparsable")),
  ];
  const notices = unread.map(({ path, reason }) => ({
    level: "warning" as const,
    path,
    message: `${reason}. \`kitbag doctor\` says how to mend it.`,
  }));
  const verbose = flags.verbose ?? false;
  return {
    data: { project: agentList.context.root, agents: budgets },
    notices: distinct(notices, (notice) => `${notice.path} ${notice.message}`),
    lines: (paint) =>
      budgets.length === 0 ? [paint(undefined, "No agent was found here. `kitbag install codex` sets one up.")] : [
        ...budgets.flatMap((budget) => agentLines(budget, verbose, paint)),
        ...largestLines(budgets, verbose, paint),
      ],
  };
}
