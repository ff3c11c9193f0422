import { counted } from "../../core/words.ts";
import { Census } from "../../diagnosis/census.ts";
import { diagnose } from "../../diagnosis/diagnose.ts";
import { expect, type Expectation } from "../../diagnosis/expect.ts";
import { SESSION_START } from "../../diagnosis/hooks.ts";
import { type Diagnosis, type Finding, type Found, isCarried } from "../../diagnosis/model.ts";
import type { Call, Result } from "../result.ts";
import { columns, type Paint } from "../terminal.ts";

const HOOK_WORDS: Partial<Record<Found["status"], string>> = {
  loaded: "hook runs",
  unverified: "hook needs trust",
  skipped: "hook blocked",
};

function summary(
  { subject: { label, installed, folder }, tier, rules, skills, servers, hooks, findings }: Diagnosis,
): string[] {
  const starts = hooks.filter(({ name }) => name === SESSION_START);
  const hook = starts.find(({ status }) => status === "loaded") ?? starts[0];
  const problems = findings.filter(({ level }) => level === "problem").length;
  return [
    label,
    problems > 0 ? counted(problems, "problem") : "ok",
    `tier ${tier}`,
    hook && HOOK_WORDS[hook.status] || "no hook",
    counted(rules.filter(isCarried).length, "rule file"),
    counted(skills.filter(isCarried).length, "skill"),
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

function detailLines({ subject: { agent, label }, rules, skills, servers, hooks }: Diagnosis, paint: Paint): string[] {
  const row = (
    what: string,
    { status, path, fault }: Found,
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

/** The texts stay out: they are the user's, and a CI log is not. */
function agentJson(
  { subject: { agent, label, profile, folder, installed }, tier, rules, skills, servers, hooks, items, findings }:
    Diagnosis,
): object {
  const flat = <T extends Pick<Found, "fault">>({ fault, ...rest }: T): object => ({
    ...rest,
    ...fault,
    remedy: fault?.remedy || undefined,
  });
  return {
    id: agent.id,
    label,
    profile,
    folder,
    installed,
    tier,
    rules: rules.map(({ whole: _whole, text: _text, ...file }) => flat(file)),
    skills: skills.map(({ description: _description, ...skill }) => flat(skill)),
    servers: servers.map(flat),
    hooks: hooks.map(flat),
    items: items.map(flat),
    findings,
    notes: agent.notes ?? [],
  };
}

export function run({ context, flags }: Call): Result {
  const census = new Census(context);
  const diagnoses = census.chosen(flags.agent).map((subject) => diagnose(subject, census));
  const expectations = (flags.expect ?? []).map((name) =>
    expect(name, diagnoses, census, Boolean(flags.agent?.length))
  );
  const findings = [
    ...census.findings,
    ...diagnoses.flatMap(({ subject, findings }) => findings.map((finding) => ({ agent: subject.label, ...finding }))),
  ];
  const problems = findings.filter(({ level }) => level === "problem");
  return {
    exit: expectations.every(({ met }) => met) ? undefined : 1,
    data: { project: census.here.root, agents: diagnoses.map(agentJson), problems, expectations },
    lines(paint) {
      const sections = [
        columns(diagnoses.map(summary)).map((line) => paint(undefined, line)),
        flags.verbose ? diagnoses.flatMap((each) => detailLines(each, paint)).slice(1) : [],
        allFindingLines(findings, paint),
        expectations.flatMap((each) => expectationLines(each, paint)),
        [paint(
          "bold",
          diagnoses.length === 0
            ? "No agent was found here. `kitbag install codex` sets one up."
            : `${problems.length === 0 ? "No problems" : counted(problems.length, "problem")}${
              census.here.root ? ` in ${census.here.root}` : ""
            }.${flags.verbose ? "" : " --verbose lists every file."}`,
        )],
      ];
      return sections.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines]).slice(1);
    },
  };
}
