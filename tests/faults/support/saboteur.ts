// Preloaded into kitbag. It numbers the calls that change the disk, and strikes at the one that the environment names.
const CALLS = ["writeFileSync", "writeTextFileSync", "renameSync", "mkdirSync", "symlinkSync", "removeSync"];
const real = Object.fromEntries(CALLS.map((name) => [name, Deno[name]]));
const { FAULT_LOG, FAULT_KILL_AT, FAULT_REWRITE, FAULT_REWRITE_AT = "" } = Deno.env.toObject();
const rewritesAt = FAULT_REWRITE_AT.split(",").map(Number);
let count = 0;

/** What an agent does when it saves a setting: read, change, write in its own layout. */
function rewrite(path) {
  const settings = { ...JSON.parse(Deno.readTextFileSync(path)), [`saved${count}`]: true };
  real.writeTextFileSync(path, JSON.stringify(settings, null, 2));
}

for (const name of CALLS) {
  Deno[name] = (...args) => {
    count++;
    const path = name === "renameSync" || name === "symlinkSync" ? args[1] : args[0];
    if (FAULT_LOG) real.writeTextFileSync(FAULT_LOG, `${name} ${path}\n`, { append: true });
    if (count === Number(FAULT_KILL_AT)) {
      if (name.startsWith("write")) real[name](args[0], args[1].slice(0, args[1].length >> 1), args[2]);
      Deno.kill(Deno.pid, "SIGKILL");
    }
    const result = real[name](...args);
    if (rewritesAt.includes(count) || (FAULT_REWRITE_AT === "staged" && /\/\.claude\/\.kitbag-tmp-\w+$/.test(path))) {
      rewrite(FAULT_REWRITE);
    }
    return result;
  };
}
