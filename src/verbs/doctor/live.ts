// Asks the clients that can say what they load without a model call, and corrects a diagnosis by their answer.
import type { LiveQuestion } from "../../agents/clients.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { isCarried, type Loadable, skipped } from "../../agents/loading/states.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { defaultFolder } from "../../agents/registry.ts";
import { findOnPath } from "../../base/context.ts";
import { reasonOf } from "../../base/disk.ts";
import { durationMs } from "../../base/duration.ts";
import type { Diagnosis } from "./model.ts";

export interface LiveAnswer {
  agent: string;
  command: string;
  status: "agrees" | "differs" | "unanswered";
  /** Why there is no answer. */
  reason?: string;
}

const TIMEOUT_MS = 20_000;

async function ask(
  program: string,
  args: string[],
  env: Record<string, string>,
  context: ScopeContext,
): Promise<unknown[]> {
  const patience = durationMs(context.env.KITBAG_LIVE_TIMEOUT ?? "") || TIMEOUT_MS;
  // In a process group of its own, since a client's command is often a wrapper around the real one.
  const child = new Deno.Command(program, {
    args,
    env,
    cwd: context.cwd,
    stdin: "null",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
  const signal = AbortSignal.timeout(patience);
  signal.onabort = () => {
    try {
      Deno.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  };
  try {
    const output = new Response(child.stdout.pipeThrough(new TransformStream(), { signal })).text();
    const [text, { success, code }] = await Promise.all([output, child.status]);
    if (!success) throw new Error(`it exited with ${code}`);
    const answer: unknown = JSON.parse(text);
    if (Array.isArray(answer)) return answer;
    throw new SyntaxError();
  } catch (error) {
    if (signal.aborted) throw new Error(`no answer in ${patience / 1000} s`);
    throw error instanceof SyntaxError ? new Error("its answer is not a list") : error;
  } finally {
    signal.onabort = null;
  }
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
  let answer: unknown[];
  try {
    answer = await ask(program, question.args, isMoved ? { [variable]: folder } : {}, context);
  } catch (error) {
    return { ...asked, status: "unanswered", reason: reasonOf(error) };
  }
  return { ...asked, status: correct(diagnosis, question, answer, asked.command, context) ? "agrees" : "differs" };
}
