// `deno task test [DENO-TEST-ARGS]`: builds the package once and runs the tests against it, since kitbag starts in half
// the time from its bundle. `--packed` takes the package as npm packs it.
import { ROOT } from "./home.ts";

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

const args = Deno.args.filter((arg) => arg !== "--packed");
const paths = args.some((arg) => arg.startsWith("tests/")) ? [] : ["tests/"];
const isBuilt = Deno.args.includes("--packed") ? pack() : build();
const passed = isBuilt &&
  run(Deno.execPath(), ["test", "-A", "--no-check", "--no-lock", "--parallel", ...args, ...paths], {
    KITBAG_TEST_PACKAGE: folder,
  });
Deno.removeSync(scratch, { recursive: true });
Deno.exit(passed ? 0 : 1);
