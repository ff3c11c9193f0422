import type { Loadable } from "../../agents/loading/findings.ts";
import type { Context } from "../../base/context.ts";
import { orElseLater } from "../../base/errors.ts";
import { AgentList } from "../../diagnosis/agent_list.ts";
import { diagnose } from "../../diagnosis/diagnose.ts";
import type { Diagnosis } from "../../diagnosis/model.ts";
import { checksHere } from "../../runtime/checks/here.ts";
import type { Call, Result } from "../shared/call.ts";
import { fitFailure } from "../shared/remedies.ts";
import { expect } from "./expect.ts";
import { doctorLines, type Examination } from "./lines.ts";
import { askClient } from "./live.ts";

/** Leaves out the files' texts, which may be private, since this output can end up in a CI log. */
function agentJson(
  { examined: { agent, label, profile, folder, installed }, tier, rules, skills, servers, hooks, items, findings }:
    Diagnosis,
): object {
  const flat = <T extends Pick<Loadable, "fault">>({ fault, ...rest }: T): object => ({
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
    tested: agent.checked?.version !== undefined,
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

function startUpChecks(context: Context): Promise<Examination["checks"]> {
  return orElseLater(checksHere(context), (error): Examination["checks"] => [
    { name: "all", status: "warn", message: `they cannot run: ${error.located}`, snoozed: false },
  ]);
}

export async function run({ context, flags }: Call): Promise<Result> {
  const agentList = new AgentList(context, fitFailure);
  const diagnoses = agentList.chosen(flags.agent).map((examined) => diagnose(examined, agentList));
  const checks = await startUpChecks(context);
  // A client writes caches of its own when it is asked, and a dry run writes nothing anywhere.
  const asked = flags.live && !flags.dryRun ? diagnoses : [];
  const live = (await Promise.all(asked.map((each) => askClient(each, agentList.context)))).filter((each) =>
    each !== undefined
  );
  const areNamed = Boolean(flags.agent?.length);
  const expectations = (flags.expect ?? []).map((name) => expect(name, diagnoses, agentList, areNamed));
  const findings = [
    ...agentList.findings,
    ...diagnoses.flatMap(({ examined, findings }) =>
      findings.map((finding) => ({ agent: examined.label, ...finding }))
    ),
  ];
  const [project, problems] = [agentList.context.root, findings.filter(({ level }) => level === "problem")];
  return {
    exit: expectations.some(({ met }) => !met) || flags.strict && problems.length > 0 ? 1 : undefined,
    data: { project, agents: diagnoses.map(agentJson), problems, checks, live, expectations },
    notices: flags.live && flags.dryRun
      ? [{ level: "info", message: "a dry run starts no client, so --live is left out" }]
      : [],
    lines: (paint) =>
      doctorLines({ project, diagnoses, findings, checks, live, expectations }, flags.verbose ?? false, paint),
  };
}
