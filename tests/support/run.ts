// `deno task test [DENO-TEST-ARGS]`: builds the package once and runs the tests against its bundle, most command lines
// in warm runners. `--packed` takes the package as npm packs it, and starts a process for every line.
import { ROOT } from "./home.ts";
import { startRunners } from "./warm.ts";

const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "kitbag-package-" }));
const folder = `${scratch}/package`;
const { version, files } = JSON.parse(Deno.readTextFileSync(`${ROOT}/package.json`));
const run = (program, args, env = {}) =>
  new Deno.Command(program, { args, cwd: ROOT, env, stdout: "inherit", stderr: "inherit" }).outputSync().success;

function pack() {
  return run("npm", ["pack", "--silent", "--pack-destination", scratch]) &&
    run("tar", ["-xzf", `${scratch}/kitbag-${version}.tgz`, "-C", scratch]);
}

function build() {
  Deno.mkdirSync(folder);
  return run("cp", ["-R", "package.json", ...files.filter((name) => name !== "dist"), folder]) &&
    run(Deno.execPath(), ["run", "-qA", "--no-config", "tools/build.ts", `${folder}/dist`]);
}

/** Returns a new folder in memory, where flushing a file costs nothing. A container's may be small, or run no programs. */
function folderInMemory() {
  const script = `[ -d /dev/shm ] && [ "$(df -Pk /dev/shm | awk 'END { print $4 }')" -gt 2000000 ] &&
    grep ' /dev/shm ' /proc/mounts | tail -n 1 | grep -qv noexec`;
  return run("sh", ["-c", script]) ? Deno.makeTempDirSync({ dir: "/dev/shm", prefix: "kitbag-homes-" }) : undefined;
}

const args = Deno.args.filter((arg) => arg !== "--packed");
const isPacked = Deno.args.includes("--packed");
const all = isPacked ? ["tests/", "tests/package/install.ts"] : ["tests/"];
const paths = args.some((arg) => arg.startsWith("tests/")) ? [] : all;
const homes = folderInMemory();

async function test() {
  // Some tests mostly wait, so one more worker keeps every core busy.
  const jobs = Number(Deno.env.get("DENO_JOBS") ?? navigator.hardwareConcurrency + 1);
  await using _runners = isPacked ? undefined : startRunners(folder, `${scratch}/runners`, jobs);
  return run(Deno.execPath(), ["test", "-A", "--no-check", "--no-lock", "--parallel", ...args, ...paths], {
    KITBAG_TEST_PACKAGE: folder,
    DENO_JOBS: String(jobs),
    ...!isPacked && { KITBAG_TEST_RUNNERS: `${scratch}/runners` },
    ...homes && { TMPDIR: homes },
  });
}

const passed = (isPacked ? pack() : build()) && await test();
Deno.removeSync(scratch, { recursive: true });
if (homes) Deno.removeSync(homes, { recursive: true });
Deno.exit(passed ? 0 : 1);
