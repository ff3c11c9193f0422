// What `guard` and `nudge` share: JSON in, JSON or nothing out, and exit 0 whatever happens.

export type Fields = Readonly<Record<string, unknown>>;

export interface Hook {
  name: string;
  summary: string;
  answer(payload: Fields, dryRun: boolean): Fields | undefined | Promise<Fields | undefined>;
}

const INPUT_PATIENCE_MS = 1000;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

/** A terminal is not read, and a pipe that stays open is not waited for. */
async function readInput(): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  // The first setTimeout of a process costs about 10 ms. This timer does not.
  const deadline = AbortSignal.timeout(INPUT_PATIENCE_MS);
  const patience = new Promise<null>((resolve) => deadline.onabort = () => resolve(null));
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(65536)];
  let text = "";
  for (let count; (count = await Promise.race([patience, Deno.stdin.read(buffer)]));) {
    text += decoder.decode(buffer.subarray(0, count), { stream: true });
  }
  return text;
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
