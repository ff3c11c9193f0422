// What `guard` and `nudge` share: JSON in, JSON or nothing out, and exit 0 whatever happens.
import { readInput } from "./stdin.ts";

export type Fields = Readonly<Record<string, unknown>>;

export interface Hook {
  name: string;
  summary: string;
  answer(payload: Fields, dryRun: boolean): Fields | undefined | Promise<Fields | undefined>;
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

function usage({ name, summary }: Hook): string {
  return `USAGE
  kitbag hook ${name} --agent claude

${summary}
Claude Code runs it with JSON on stdin. \`hooks: [${name}]\` in a profile sets it up.

FLAGS
     --json      Print the answer, or null, inside one JSON document
  -n --dry-run   Answer, but write nothing
  -h --help      Print this text`;
}

export async function runHook(hook: Hook, args: readonly string[]): Promise<number> {
  const given = (...flags: string[]) => flags.some((flag) => args.includes(flag));
  if (given("--help", "-h")) {
    console.log(usage(hook));
    return 0;
  }
  let answer: Fields | undefined;
  try {
    answer = await hook.answer(fieldsOf(JSON.parse(await readInput())), given("--dry-run", "--dryrun", "-n"));
  } catch {
    // No fault, of the input or of ours, may stand in the agent's way.
  }
  if (given("--json")) console.log(JSON.stringify({ ok: true, changes: [], notices: [], answer: answer ?? null }));
  else if (answer) console.log(JSON.stringify(answer));
  return 0;
}
