// `deno task test:clients [DENO-TEST-FLAGS]`: installs the pinned clients, then runs their suites with no network.
//   KITBAG_CLIENTS        the ids to test, such as claude,codex (default: all)
//   KITBAG_CLIENTS_CACHE  where they are kept (default: ~/.cache/kitbag-clients)
// No file here is named *_test.ts, so `deno test` never starts a client.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { DENO_DIR, ROOT } from "../support/home.ts";
import { isIsolated, raiseLoopback, UNSHARE } from "./namespace.ts";
import { CLIENTS, NODE } from "./table.ts";

const INSIDE = "--inside-namespace";
const env = Deno.env.toObject();

function stop(message) {
  console.error(`test:clients: ${message}`);
  Deno.exit(1);
}

async function succeeds([program, ...args], options = {}) {
  try {
    return (await new Deno.Command(program, { args, cwd: ROOT, stdin: "null", ...options }).spawn().status).success;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    console.error(`${program} is not installed`);
    return false;
  }
}

/** Gives the client's binary. A download that was cut short never takes the final name. */
async function install({ packages, binary, npmFlags = [] }) {
  const cache = resolve(env.KITBAG_CLIENTS_CACHE || `${env.XDG_CACHE_HOME || `${env.HOME}/.cache`}/kitbag-clients`);
  const folder = `${cache}/${packages[0].replaceAll("/", "+")}`;
  if (!existsSync(folder)) {
    console.log(`Installing ${packages.join(" ")} into ${folder}`);
    Deno.mkdirSync(cache, { recursive: true });
    const draft = Deno.makeTempDirSync({ dir: cache });
    const npm = ["npm", "install", "--prefix", draft, "--ignore-scripts", "--no-audit", "--no-fund"];
    npm.push(...npmFlags, ...packages);
    const done = await succeeds(npm, { cwd: draft }) && existsSync(`${draft}/node_modules/${binary}`);
    if (done && !existsSync(folder)) Deno.renameSync(draft, folder);
    else Deno.removeSync(draft, { recursive: true });
    if (!done) stop(`npm did not install ${binary}`);
  }
  return `${folder}/node_modules/${binary}`;
}

async function prepareAndEnter() {
  const ids = env.KITBAG_CLIENTS ? env.KITBAG_CLIENTS.split(",").map((id) => id.trim()) : Object.keys(CLIENTS);
  const unknown = ids.find((id) => !Object.hasOwn(CLIENTS, id));
  if (unknown !== undefined) stop(`unknown client "${unknown}". Valid: ${Object.keys(CLIENTS).join(", ")}.`);
  if (!await succeeds([...UNSHARE, "true"])) {
    stop(
      `cannot make a network namespace, so no client was run. It takes Linux and the right to \`${
        UNSHARE.join(" ")
      }\`.`,
    );
  }
  const binaries = {};
  for (const id of ids) binaries[id] = await install(CLIENTS[id]);
  if (ids.some((id) => CLIENTS[id].needsNode)) binaries.node = await install(NODE);
  if (!await succeeds([Deno.execPath(), "cache", "--frozen", "mod.ts"])) stop("cannot fetch kitbag's packages");

  const scratch = Deno.makeTempDirSync({ prefix: "kitbag-clients-" });
  const suites = ids.map((id) => `tests/clients/suites/${id}.ts`);
  try {
    return await succeeds([
      ...UNSHARE,
      Deno.execPath(),
      "run",
      "-A",
      import.meta.filename,
      INSIDE,
      ...Deno.args,
      ...suites,
    ], {
      clearEnv: true,
      env: {
        HOME: scratch,
        TMPDIR: scratch,
        PATH: env.PATH,
        DENO_DIR,
        DENO_NO_UPDATE_CHECK: "1",
        NO_COLOR: env.NO_COLOR ?? "",
        KITBAG_CLIENT_BINARIES: JSON.stringify(binaries),
      },
    });
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

function testInside() {
  if (!isIsolated()) stop("the namespace has a network, so no client was run");
  raiseLoopback();
  return succeeds([Deno.execPath(), "test", "-A", "--no-check", "--parallel", ...Deno.args.slice(1)]);
}

Deno.exit(await (Deno.args[0] === INSIDE ? testInside() : prepareAndEnter()) ? 0 : 1);
