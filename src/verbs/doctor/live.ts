// Asks the clients that can say what they load without a model call, and corrects a diagnosis by their answer.
import type { LiveQuestion } from "../../agents/client.ts";
import { isCarried, type Loadable, skipped } from "../../agents/loading/findings.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { defaultFolder } from "../../agents/registry.ts";
import { type Context, findOnPath } from "../../base/context.ts";
import { durationMs } from "../../base/duration.ts";
import { orElse, orElseLater } from "../../base/errors.ts";
import { run } from "../../base/git.ts";
import type { Diagnosis } from "../../diagnosis/model.ts";
import { parseJsonText } from "../../formats/json/mod.ts";

export interface LiveAnswer {
  agent: string;
  command: string;
  status: "agrees" | "differs" | "unanswered";
  /** Why there is no answer. */
  reason?: string;
}

const TIMEOUT_MS = 20_000;

/** The answer, or why there is none. What the client says of a failure is left out, since it may quote a secret. */
async function ask(program: string, args: string[], { env, cwd }: Context): Promise<unknown[] | string> {
  const patience = durationMs(env.KITBAG_LIVE_TIMEOUT ?? "") || TIMEOUT_MS;
  const signal = AbortSignal.timeout(patience);
  const text = await orElseLater(run(program, args, { env, cwd, signal }));
  if (text === undefined) return signal.aborted ? `no answer in ${patience / 1000} s` : "it failed";
  const answer = orElse(() => parseJsonText(text, "json"));
  return Array.isArray(answer) ? answer : "its answer is not a list";
}

function correct(
  diagnosis: Diagnosis,
  question: LiveQuestion,
  answer: unknown[],
  command: string,
  context: ScopeContext,
): boolean {
  const remedy = `Run \`${command}\` to see what it loads.`;
  const differs = (found: Loadable, reason: string): void => {
    diagnosis.findings.push({ level: "problem", code: "live", path: found.path, reason, remedy });
    if (!isCarried(found)) return;
    const lost = skipped("live", reason, remedy);
    Object.assign(found, lost);
    for (const item of diagnosis.items) {
      if (item.paths.length === 1 && item.paths[0] === found.path) Object.assign(item, lost);
    }
  };
  const before = diagnosis.findings.length;
  const missing = "it should load, but the client does not show it";
  const carried = diagnosis.rules.filter(isCarried).map(({ text }) => text).join("\n");
  for (const file of diagnosis.rules.filter(({ whole }) => whole.trim() !== "")) {
    const isShown = question.hasRule(answer, file, context);
    if (isCarried(file) && !isShown) differs(file, missing);
    else if (file.status === "skipped" && isShown && !carried.includes(file.whole.trim())) {
      differs(file, "it should not load, but the client shows it");
    }
  }
  for (const skill of diagnosis.skills.filter(isCarried)) {
    if (question.hasSkill?.(answer, skill) === false) differs(skill, missing);
  }
  return diagnosis.findings.length === before;
}

/** Nothing for an agent that cannot be asked. */
export async function askClient(diagnosis: Diagnosis, context: ScopeContext): Promise<LiveAnswer | undefined> {
  const { agent, folder, label } = diagnosis.examined;
  const { question } = new AgentView(diagnosis.examined, context).client;
  if (!question || !agent.command) return undefined;
  const asked = { agent: label, command: [agent.command, ...question.args].join(" ") };
  const program = findOnPath(context, agent.command);
  if (!program) return { ...asked, status: "unanswered", reason: `${agent.command} is not on PATH` };
  const variable = agent.home.variables?.[0]?.name;
  const isMoved = variable !== undefined &&
    (folder !== defaultFolder(agent, context) || context.env[variable]);
  const answer = await ask(program, question.args, {
    ...context,
    env: { ...context.env, ...isMoved && { [variable]: folder } },
  });
  if (typeof answer === "string") return { ...asked, status: "unanswered", reason: answer };
  return { ...asked, status: correct(diagnosis, question, answer, asked.command, context) ? "agrees" : "differs" };
}
