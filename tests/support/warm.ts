// The pool of warm runners that `deno task test` starts. Without a free one, a test starts a process.
import { join } from "node:path";

const POOL = Deno.env.get("KITBAG_TEST_RUNNERS");
/** These read their input, start a program on their own streams, or have an entry file of their own. */
const NEED_A_PROCESS = ["launch", "statusline", "mcp-serve", "__fetch", "hook", "edit", "shell-init"];

/** Starts the runners, with their sockets in `folder`. Disposing of the result ends them. */
export function startRunners(root, folder, count) {
  Deno.mkdirSync(folder);
  const runners = Array.from({ length: count }, (_, index) => {
    const script = join(import.meta.dirname, "warm_runner.ts");
    // Starting git forks the runner, which takes the longer the more memory it has.
    const small = "--v8-flags=--max-semi-space-size=2,--optimize-for-size,--no-turbofan";
    const args = ["run", "-qA", "--no-config", "--no-lock", "--no-npm", small, script, root, `${folder}/${index}.sock`];
    const env = { HOME: folder, MALLOC_ARENA_MAX: "1", DENO_NO_UPDATE_CHECK: "1" };
    return new Deno.Command(Deno.execPath(), { args, env, clearEnv: true, stdin: "null", stdout: "null" }).spawn();
  });
  return {
    async [Symbol.asyncDispose]() {
      for (const runner of runners) runner.kill();
      await Promise.all(runners.map(({ status }) => status));
    },
  };
}

/** Returns what a command line gives in a warm runner, or nothing if none can take it. */
export async function runWarm(request) {
  const [verb = "--help"] = request.args;
  if (!POOL || NEED_A_PROCESS.includes(verb)) return undefined;
  const body = JSON.stringify(request);
  for (const { name } of [...Deno.readDirSync(POOL)].filter(({ name }) => name.endsWith(".sock"))) {
    using lock = Deno.openSync(`${POOL}/${name}.lock`, { create: true, write: true });
    if (!lock.tryLockSync(true)) continue;
    using client = Deno.createHttpClient({ proxy: { transport: "unix", path: `${POOL}/${name}` } });
    const { code, out, err } = await (await fetch("http://localhost/", { method: "POST", body, client })).json();
    return { code, out, err, text: out + err };
  }
}
