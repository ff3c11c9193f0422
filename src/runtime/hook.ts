// What `guard` and `nudge` share: JSON in, JSON or nothing out, and exit 0 whatever happens.
import { HOOK_FLAGS, readInput, readWords } from "./entry.ts";

export type Fields = Readonly<Record<string, unknown>>;

type Hook = (payload: Fields, dryRun?: boolean) => Fields | undefined | Promise<Fields | undefined>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

export async function runHook(hook: Hook, args: readonly string[]): Promise<number> {
  const { dryRun, json } = readWords(HOOK_FLAGS, args).flags;
  let answer: Fields | undefined;
  try {
    answer = await hook(fieldsOf(JSON.parse(await readInput())), dryRun);
  } catch {
    // No fault, of the input or of ours, may stand in the agent's way.
  }
  if (json) (await import("../base/output.ts")).print({ data: { answer: answer ?? null } }, { json });
  else if (answer) console.log(JSON.stringify(answer));
  return 0;
}
