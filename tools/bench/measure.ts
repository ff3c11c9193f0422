import { TOOLS } from "./tools.ts";

/** One command, in a scratch home with a cleared environment. */
export interface Contender {
  argv: string[];
  home: string;
  env?: Record<string, string>;
  stdin?: string;
  /** Runs before each timing, and is not timed. */
  prepare?(): void;
  /** Throws unless the run did its work, so that failing fast cannot win. */
  verify?(stdout: string): void;
}

export interface Figures {
  ms: number;
  megabytes: number;
}

async function runOnce(
  { argv, home, env, stdin, prepare, verify }: Contender,
  wrapper: string[] = [],
): Promise<{ ms: number; stderr: string }> {
  prepare?.();
  const [program = "", ...args] = [...wrapper, ...argv];
  const input = stdin === undefined ? undefined : new TextEncoder().encode(stdin);
  const command = new Deno.Command(program, {
    args,
    cwd: home,
    clearEnv: true,
    env: { HOME: home, PATH: Deno.env.get("PATH") ?? "", DENO_DIR: `${TOOLS}/deno`, DENO_NO_UPDATE_CHECK: "1", ...env },
    stdin: input ? "piped" : "null",
    stdout: "piped",
    stderr: "piped",
  });
  const start = performance.now();
  const child = command.spawn();
  if (input) {
    const writer = child.stdin.getWriter();
    await writer.write(input).then(() => writer.close());
  }
  const output = await child.output();
  const ms = performance.now() - start;
  const [stdout = "", stderr = ""] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!output.success) throw new Error(`${argv.join(" ")} exited ${output.code}:\n${stdout}${stderr}`);
  verify?.(stdout);
  return { ms, stderr };
}

export async function runUntimed(contender: Contender): Promise<void> {
  await runOnce(contender);
}

/** Times the contenders in turn, round after round, so that a noisy moment hits them all. Gives medians. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
): Promise<Record<Name, Figures>> {
  const entries = Object.entries<Contender>(contenders).map(([name, contender]) => ({
    name,
    contender,
    times: [] as number[],
    megabytes: 0,
  }));
  // The first run warms the caches, and the second measures memory.
  for (const entry of entries) {
    await runOnce(entry.contender);
    entry.megabytes =
      Number((await runOnce(entry.contender, ["/usr/bin/time", "-f", "%M"])).stderr.trim().split("\n").at(-1)) / 1024;
  }
  for (let round = 0; round < rounds; round++) {
    for (const { contender, times } of entries) times.push((await runOnce(contender)).ms);
  }
  const figures = entries.map((
    { name, times, megabytes },
  ) => [name, { ms: times.sort((a, b) => a - b)[times.length >> 1] ?? NaN, megabytes }]);
  return Object.fromEntries(figures);
}
