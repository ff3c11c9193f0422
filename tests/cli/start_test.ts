// How kitbag is started: from a checkout, and by the package's shell scripts.
import { join } from "node:path";
import { deadProxy } from "../support/dead_proxy.ts";
import { assert, ROOT, test } from "../support/home.ts";

test("a checkout that cannot download its libraries says so in one line", async (home) => {
  await using proxy = deadProxy();
  const env = { ...proxy.env, DENO_DIR: home.path("empty") };
  for (const verb of ["status", "sync"]) {
    const { code, err } = await home.exec(Deno.execPath(), ["run", "-qA", join(ROOT, "mod.ts"), verb], { env });
    assert.equal(code, 2);
    assert.match(err, /^error: a checkout downloads its libraries once.*\n$/);
  }
});

Deno.test("the lock names no registry, and neither locks nor lists Deno itself", () => {
  assert.doesNotMatch(Deno.readTextFileSync(join(ROOT, "deno.lock")), /https?:|npm:deno@|"deno@/);
});

const PACKAGE = "my tools/node_modules/kitbag";
const FAKE_DENO = { text: `#!/bin/sh\nprintf '%s\\n' "$DENO_NO_UPDATE_CHECK" "$0" "$@"\n`, mode: 0o755 };

/** The real scripts behind a chain of links, and a way to see how they would start Deno. */
function scripts(home) {
  for (const name of ["kitbag", "claude-profile", "run.sh"]) {
    home.write({ [`bin/${name}`]: { text: home.read(join(ROOT, "bin", name)), mode: 0o755 } }, PACKAGE);
    home.write({ [`one/${name}`]: { link: `../${PACKAGE}/bin/${name}` }, [`two/${name}`]: { link: `../one/${name}` } });
  }
  home.write({ "path/readlink": { link: ["/usr/bin/readlink", "/bin/readlink"].find((path) => home.exists(path)) } });
  return async (name, args = [], env = {}) => {
    const command = ["-u", "DENO_NO_UPDATE_CHECK", ...Object.entries(env).map((pair) => pair.join("="))];
    const result = await home.exec("/usr/bin/env", [...command, `two/${name}`, ...args], {
      env: { PATH: home.path("path") },
    });
    const [updateCheck, deno, ...words] = result.out.split("\n").slice(0, -1);
    return { ...result, updateCheck, deno, words };
  };
}

test("the nearest Deno is used, and none at all is a clear error", async (home) => {
  const start = scripts(home);
  const missing = await start("kitbag");
  assert.equal(missing.code, 1);
  assert.match(missing.err, /cannot find Deno.*\n.*npm install -g deno/);

  home.write({ "my tools/node_modules/deno/package.json": "{}" });
  for (
    const place of [
      "path",
      "my tools/node_modules/@deno/any",
      "my tools/node_modules/deno/node_modules/@deno/any",
      `${PACKAGE}/node_modules/@deno/any`,
      `${PACKAGE}/node_modules/deno/node_modules/@deno/any`,
    ]
  ) {
    home.write({ deno: FAKE_DENO }, place);
    assert.equal(Deno.realPathSync((await start("kitbag")).deno), home.path(`${place}/deno`));
  }
});

test("what runs beside an agent starts at its own entry, with the arguments after the verb", async (home) => {
  const start = scripts(home);
  home.write({ "path/deno": FAKE_DENO });
  const at = (file) => home.path(join(PACKAGE, file));
  const full = ["run", "-q", "-A", "--config", at("deno.json"), "--frozen"];
  const alone = ["run", "-q", "-A", "--no-config", "--no-lock", "--no-npm", "--unstable-lazy-dynamic-imports"];
  const bare = [...alone, "--no-code-cache"];
  const cli = (entry) => [...full, "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4", at(entry)];
  const rest = ["two words", "", "*"];

  for (const verb of ["launch", "statusline", "hook guard", "hook nudge", "hook session-start"]) {
    const words = verb.split(" ");
    const started = (await start("kitbag", [...words, ...rest])).words;
    assert.deepEqual(started, [
      ...(/launch|session-start/.test(verb) ? full : bare),
      ...verb === "launch" ? ["--v8-flags=--min-semi-space-size=8"] : [],
      ...verb === "hook session-start" ? ["--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4"] : [],
      at(`src/runtime/${words.at(-1).replace("-", "_")}/main.ts`),
      ...rest,
    ]);
  }
  assert.deepEqual((await start("kitbag")).words, cli("src/cli/main.ts"));
  assert.deepEqual((await start("kitbag", ["hook"])).words, [...cli("src/cli/main.ts"), "hook"]);
  assert.deepEqual((await start("kitbag", ["sync", "-n"])).words, [...cli("src/cli/sync.ts"), "sync", "-n"]);
  assert.deepEqual((await start("claude-profile", rest)).words, [
    ...full,
    "--v8-flags=--min-semi-space-size=8",
    at("src/runtime/launch/main.ts"),
    ...rest,
  ]);

  home.write({ "dist/.keep": "" }, PACKAGE);
  assert.deepEqual((await start("kitbag", ["statusline"])).words, [...bare, at("dist/statusline/main.js")]);
  assert.deepEqual((await start("kitbag")).words.slice(-1), [at("dist/cli/main.js")]);
  assert.deepEqual((await start("kitbag", ["status"])).words.slice(-2), [at("dist/status/main.js"), "status"]);
  home.write({ "tools/.keep": "" }, PACKAGE);
  assert.deepEqual((await start("kitbag")).words, cli("src/cli/main.ts"), "a checkout never runs an old bundle");
});

test("Deno's update check is off, and the user's own setting is kept", async (home) => {
  const start = scripts(home);
  home.write({ "path/deno": FAKE_DENO });
  assert.equal((await start("kitbag")).updateCheck, "kitbag");
  assert.equal((await start("kitbag", [], { DENO_NO_UPDATE_CHECK: "1" })).updateCheck, "1");
});
