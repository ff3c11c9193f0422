// Runs command lines through the package's bundle, one after the other, in this one process. A new process spends five
// sixths of a small run on loading and on cold code. Each line gets its own environment, folder and output.
import { setClockAhead } from "./clock.ts";

const [root, socket] = Deno.args;
const printed = { stdout: [], stderr: [] };
for (const name of ["stdout", "stderr"]) {
  Deno[name].writeSync = (bytes) => printed[name].push(bytes.slice()) && bytes.length;
}

/** A bundle runs once by itself when it is imported, and then exits. */
async function load(entry) {
  const { promise: hasEnded, resolve } = Promise.withResolvers();
  const { exit } = Deno;
  Object.defineProperty(Deno, "args", { value: ["--version"], configurable: true });
  Deno.exit = resolve;
  const { main } = await import(`${root}/dist/${entry}/main.js`);
  await hasEnded;
  Deno.exit = exit;
  return main;
}

const mains = new Map();

async function run({ args, env, cwd, aheadMs = 0 }) {
  for (const name of Object.keys(Deno.env.toObject())) Deno.env.delete(name);
  for (const [name, value] of Object.entries({ PWD: cwd, ...env })) Deno.env.set(name, value);
  Deno.chdir(cwd);
  setClockAhead(aheadMs);
  const main = await mains.getOrInsertComputed(args[0] === "sync" ? "sync" : "cli", load);
  Object.assign(printed, { stdout: [], stderr: [] });
  const code = await main(args);
  Deno.chdir("/");
  return { code, out: await new Blob(printed.stdout).text(), err: await new Blob(printed.stderr).text() };
}

Deno.serve({ path: socket, onListen() {} }, async (request) => Response.json(await run(await request.json())));
