// What holds for every verb.
import { ENTRIES } from "../../src/cli/loaders.ts";
import { VERBS } from "../../src/verbs/table.ts";
import { assert, assertOffersOwnFlags, BIN, ROOT, test } from "../support/home.ts";
import { stubClaude } from "../support/stub_claude.ts";

test("--dry-run and --json may stand before a verb that runs beside an agent", async (home) => {
  stubClaude(home);
  assert.equal((await home.run("-n launch")).out, (await home.run("launch -n")).out);
  assert.deepEqual(JSON.parse((await home.run("--json statusline")).out), await home.runJson("statusline"));
  assert.equal((await home.run("-n launch -- -c")).out, (await home.run("launch -n -- -c")).out);
});

test("bin/run.sh starts the table's entries directly, and no other verb", async (home) => {
  const started = async (...words) => {
    const script = `deno=echo root=$0; . "$root/bin/run.sh"`;
    const { out } = await home.exec("sh", ["-c", script, ROOT, ...words]);
    return out.slice(out.lastIndexOf(`${ROOT}/src/`) + ROOT.length).trim().split(" ");
  };
  for (const name of Object.keys(VERBS)) {
    const entry = ENTRIES[name];
    const words = name.split(" ");
    const [file, ...rest] = await started(...words, "--", "--help");
    if (entry) assert.equal((await import(ROOT + file)).main, (await entry()).main, name);
    else assert.match(file, /^\/src\/cli\//, name);
    assert.deepEqual(rest, [...entry ? [] : words, "--", "--help"]);
    assert.match((await started(...words, "-n", "--help"))[0], /^\/src\/cli\//, name);
  }
});

test("an entry's help comes from the table", async (home) => {
  stubClaude(home);
  for (const [name, { brief, example }] of Object.entries(VERBS).filter(([name]) => ENTRIES[name])) {
    const { out } = await home.exec(`${BIN}/kitbag`, [...name.split(" "), "-h"]);
    for (const part of [`kitbag ${name} [`, brief, example, "--dry-run"]) assert.ok(out.includes(part), out);
  }
  assert.match((await home.runJson("launch --help")).help, /--no-kit/);
  assert.match((await home.run("statusline --help")).out, /profile,mode[^]*--segments/);
});

test("every failure is one JSON document with error and errors", async (home) => {
  const lines = {
    "instal": 1,
    "install --frce": 1,
    "launch --mdoe": 1,
    "launch nope -n": 1,
    "statusline --asci": 1,
    "statusline --segments": 1,
    "hook nope": 0,
    "hook session-start": 0,
  };
  for (const [line, code] of Object.entries(lines)) {
    const { ok, changes, notices, error, errors } = await home.runJson(line, { code });
    assert.deepEqual({ ok, changes, notices, errors }, { ok: false, changes: [], notices: [], errors: [error] }, line);
    assert.deepEqual(Object.keys(error), ["code", "message", "remedy"]);
  }
  for (const [line, code] of Object.entries({ "mcp-serve": 1, "hook session-start -a claude": 0 })) {
    assert.match((await home.runJson(line, { code, env: { HOME: "" } })).errors[0].message, /HOME/);
  }
});

Deno.test("the check on every call refuses a remedy with a flag that the verb lacks", () => {
  const forms = [
    (remedy) => ({ out: "", err: `error: no\n  ${remedy}\n` }),
    (remedy) => ({ out: JSON.stringify({ ok: false, errors: [{ remedy }] }, null, 2), err: "" }),
  ];
  for (const form of forms) {
    const check = (remedy) => assertOffersOwnFlags(["-n", "sync"], form(remedy));
    for (const remedy of ["Use --force.", "Run `kitbag add x --only y`.", "With `kitbag add`: --only"]) check(remedy);
    for (const remedy of ["Use --skip.", "Use `--skip NAME`."]) assert.throws(() => check(remedy), /no --skip/);
  }
});
