import { type Finding, isCarried, type Loadable } from "../../agents/loading/findings.ts";
import { SESSION_START } from "../../agents/loading/hooks.ts";
import { columns, type Paint } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import type { Diagnosis } from "../../diagnosis/model.ts";
import type { CheckResult } from "../../runtime/checks/registry.ts";
import type { Expectation } from "./expect.ts";
import type { LiveAnswer } from "./live.ts";

export interface Examination {
  project: string | undefined;
  diagnoses: Diagnosis[];
  findings: (Finding & { agent?: string })[];
  checks: (CheckResult & { snoozed: boolean })[];
  live: LiveAnswer[];
  expectations: Expectation[];
}

const HOOK_WORDS: Partial<Record<Loadable["status"], string>> = {
  loaded: "hook runs",
  unverified: "hook needs trust",
  skipped: "hook blocked",
};

function summary(
  { examined: { agent, label, installed, folder }, tier, rules, skills, servers, hooks, findings }: Diagnosis,
): string[] {
  const starts = hooks.filter(({ name }) => name === SESSION_START);
  const hook = starts.find(({ status }) => status === "loaded") ?? starts[0];
  const problems = findings.filter(({ level }) => level === "problem").length;
  const isTested = agent.checked?.version !== undefined;
  return [
    label,
    problems > 0 ? counted(problems, "problem") : isTested ? "ok" : "should load",
    `tier ${tier}`,
    hook?.status === "loaded" && !isTested ? "hook should run" : hook && HOOK_WORDS[hook.status] || "no hook",
    counted(rules.filter(isCarried).length, "rule file"),
    counted(new Set(skills.filter(isCarried).map(({ name }) => name)).size, "skill"),
    counted(servers.filter(isCarried).length, "server"),
    installed ? folder : `${folder} (not installed)`,
  ];
}

function findingLines({ level, path, reason, remedy }: Finding, who: string, paint: Paint): string[] {
  const head = level === "problem" ? paint("red", "problem:") : paint("dim", "note:");
  return [`${head} ${paint(undefined, [who, path, reason].filter(Boolean).join(": "))}`, paint("dim", `  ${remedy}`)];
}

/** Problems come first, and what several agents have in common is said once. */
function allFindingLines(findings: readonly (Finding & { agent?: string })[], paint: Paint): string[] {
  const sorted = findings.toSorted((a, b) => Number(b.level === "problem") - Number(a.level === "problem"));
  return [...Map.groupBy(sorted, ({ path, reason, remedy }) => [path, reason, remedy].join("\n")).values()].flatMap((
    same,
  ) => same[0] ? findingLines(same[0], same.flatMap(({ agent }) => agent ?? []).join(", "), paint) : []);
}

function detailLines({ examined: { agent, label }, rules, skills, servers, hooks }: Diagnosis, paint: Paint): string[] {
  const row = (
    what: string,
    { status, path, fault }: Loadable,
  ): string[] => [status, what, path + (fault ? `  (${fault.reason})` : "")];
  const rows = [
    ...rules.map((file) => row(file.importedBy ? "import" : "rules", file)),
    ...skills.map((skill) => row(`skill ${skill.name}`, skill)),
    ...servers.map((server) => row(`server ${server.name}`, server)),
    ...hooks.map((hook) => row(`hook ${hook.name}`, hook)),
  ];
  const proof = agent.checked?.version ? `tested against ${agent.checked.version}` : "from its documentation";
  return [
    "",
    `${paint("bold", label)} ${paint("dim", `${agent.name}, ${proof}`)}`,
    ...columns(rows).map((line) => paint(undefined, `  ${line}`)),
    ...(agent.notes ?? []).map((note) => paint("dim", `  ${note}`)),
  ];
}

function expectationLines({ name, met, agents, misses }: Expectation, paint: Paint): string[] {
  if (met) return [`${paint("green", "expected:")} ${paint(undefined, `${name} loads for ${agents.join(", ")}`)}`];
  return misses.flatMap(({ agent, reason, remedy }) => [
    `${paint("red", "expected:")} ${
      paint(undefined, `${name} will not load${agent ? ` for ${agent}` : ""}: ${reason}`)
    }`,
    paint("dim", `  ${remedy}`),
  ]);
}

function checkLines(checks: Examination["checks"], paint: Paint): string[] {
  const passed = checks.filter(({ status }) => status === "ok").map(({ name }) => name);
  return [
    ...checks.filter(({ status }) => status !== "ok").map(({ name, status, message, snoozed }) =>
      paint(status === "warn" && !snoozed ? "yellow" : "dim", `check ${name}${snoozed ? " (snoozed)" : ""}:`) +
      paint(undefined, ` ${message.replaceAll("\n", "\n  ")}`)
    ),
    ...passed.length > 0 ? [paint("dim", `checks passed: ${passed.join(", ")}`)] : [],
  ];
}

function liveLine({ command, status, reason }: LiveAnswer, paint: Paint): string {
  const outcome = status === "unanswered" ? `gave nothing to compare: ${reason}` : status;
  return paint(status === "agrees" ? "green" : "yellow", "live:") + paint(undefined, ` \`${command}\` ${outcome}`);
}

function lastLine({ diagnoses, findings, checks, project, expectations }: Examination, verbose: boolean): string {
  if (diagnoses.length === 0) return "No agent was found here. `kitbag install codex` sets one up.";
  const problems =
    new Set(findings.filter(({ level }) => level === "problem").map(({ path, reason }) => `${path} ${reason}`)).size;
  const warnings = checks.filter(({ status, snoozed }) => status === "warn" && !snoozed).length;
  const unmet = expectations.filter(({ met }) => !met).length;
  const faults = [unmet > 0 && counted(unmet, "unmet expectation"), problems > 0 && counted(problems, "problem")];
  return (faults.filter(Boolean).join(", ") || "No problems") +
    (warnings === 0 ? "" : `, and ${counted(warnings, "warning")} at start-up`) +
    (project ? `, for sessions in ${project}.` : ".") + (verbose ? "" : " --verbose lists every file.");
}

export function doctorLines(examination: Examination, verbose: boolean, paint: Paint): string[] {
  const { diagnoses, findings, checks, live, expectations } = examination;
  // One declaration can stand for clients of two tiers.
  const tierNotes = diagnoses.filter(({ tier }) => tier === 1 && !verbose).flatMap(({ examined: { agent, label } }) =>
    agent.tierNote ? paint("dim", `${label}: ${agent.tierNote}`) : []
  );
  const sections = [
    [...columns(diagnoses.map(summary)).map((line) => paint(undefined, line)), ...tierNotes],
    verbose ? diagnoses.flatMap((each) => detailLines(each, paint)).slice(1) : [],
    allFindingLines(findings, paint),
    [
      ...checkLines(checks, paint),
      ...live.map((each) => liveLine(each, paint)),
      ...expectations.flatMap((each) => expectationLines(each, paint)),
    ],
    [paint("bold", lastLine(examination, verbose))],
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines]).slice(1);
}
