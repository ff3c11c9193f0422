// Asks the clients that can say what they load without a model call, and corrects a diagnosis by their answer.
import type { ScopeContext } from "../../agents/loading/places.ts";
import { defaultFolder } from "../../agents/registry.ts";
import { absolutePath, findOnPath } from "../../base/context.ts";
import { reasonOf } from "../../base/disk.ts";
import { durationMs } from "../../base/duration.ts";
import { isObject } from "../../base/json.ts";
import { withoutBom } from "../../base/text.ts";
import { type Diagnosis, type Found, type FoundSkill, isCarried, type RuleFile, skipped } from "./model.ts";

export interface LiveAnswer {
  agent: string;
  command: string;
  status: "agrees" | "differs" | "unanswered";
  /** Why there is no answer. */
  reason?: string;
}

interface Question {
  args: string[];
  hasRule(answer: unknown[], file: RuleFile, context: ScopeContext): boolean;
  hasSkill?(answer: unknown[], skill: FoundSkill): boolean;
}

const TIMEOUT_MS = 20_000;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.replaceAll("\r\n", "\n")];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

const QUESTIONS = new Map<string, Question>([
  ["codex", {
    args: ["debug", "prompt-input", "hi"],
    hasRule(answer, { status, text, whole }) {
      // Where a file is cut may differ by a character or a line ending, so its first half stands for it.
      const sought = withoutBom(status === "cut" ? text.slice(0, text.length / 2) : whole).trim();
      return stringsIn(answer).some((each) => each.includes(sought));
    },
    hasSkill: (answer, { name }) => stringsIn(answer).some((text) => text.includes(`\n- ${name}: `)),
  }],
  ["copilot", {
    args: ["instruction", "list", "--json"],
    hasRule: (answer, { path, importedBy }, { disk, home, cwd, root }) =>
      importedBy !== undefined ||
      answer.filter(isObject).filter(({ defaultDisabled }) => !defaultDisabled)
        .flatMap(({ sourcePath }) => String(sourcePath).split(" + "))
        .some((each) => disk.real(absolutePath(each, home, root ?? cwd)) === disk.real(path)),
  }],
]);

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
  question: Question,
  answer: unknown[],
  command: string,
  context: ScopeContext,
): boolean {
  const remedy = `Run \`${command}\` to see what it loads.`;
  const differs = (found: Found, reason: string): void => {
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
  const { agent, folder, label } = diagnosis.subject;
  const question = QUESTIONS.get(agent.id);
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
