// `deno task test:package [DENO-TEST-ARGS]`: runs tests against the package as npm packs it, and not the sources.
import { ROOT } from "./home.ts";

const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "kitbag-package-" }));
const run = (program, args, env = {}) =>
  new Deno.Command(program, { args, cwd: ROOT, env, stdout: "inherit", stderr: "inherit" }).outputSync().success;
const tarball = `${scratch}/kitbag-${JSON.parse(Deno.readTextFileSync(`${ROOT}/package.json`)).version}.tgz`;
const passed = run("npm", ["pack", "--silent", "--pack-destination", scratch]) &&
  run("tar", ["-xzf", tarball, "-C", scratch]) &&
  run(Deno.execPath(), ["test", "-A", "--no-check", "--no-lock", "--parallel", ...Deno.args], {
    KITBAG_TEST_PACKAGE: `${scratch}/package`,
  });
Deno.removeSync(scratch, { recursive: true });
Deno.exit(passed ? 0 : 1);
