// The package as npm installs it, and the shell scripts that start it.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { assert, ROOT, test } from "../support/home.ts";

function inherit(...names) {
  return Object.fromEntries(names.map((name) => [name, Deno.env.get(name)]).filter(([, value]) => value));
}

/** All that npm and Deno are told about the way to the registry. */
const REGISTRY = {
  ...inherit("NPM_CONFIG_REGISTRY"),
  ...inherit("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "DENO_CERT", "DENO_TLS_CA_STORE"),
  ...inherit("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
};

async function succeed(home, program, args, options = {}) {
  const result = await home.exec(program, args, options);
  assert.equal(result.code, 0, `${program} ${args.join(" ")}\n${result.text}`);
  return result;
}

function npm(home, ...args) {
  const env = { ...REGISTRY, ...inherit("PATH") };
  return succeed(home, "npm", [...args, "--no-audit", "--no-fund", "--no-update-notifier"], { env });
}

/** Commits what git would see of the working tree to a new repository, so that the checkout needs no history. */
async function copyCheckout(home) {
  const copy = home.path("copy");
  await home.git(".", "init", "-q", copy);
  const list = ["ls-files", "-z", "--others", "--exclude-standard"];
  const files = new Set((await home.git(ROOT, `--git-dir=${copy}/.git`, `--work-tree=${ROOT}`, ...list)).split("\0"));
  if (home.exists(join(ROOT, ".git"))) {
    const tracked = await home.git(ROOT, `--git-dir=${ROOT}/.git`, "ls-files", "-z");
    for (const file of tracked.split("\0")) files.add(file);
  }
  for (const file of files) {
    if (!file || !home.exists(join(ROOT, file))) continue;
    Deno.mkdirSync(dirname(join(copy, file)), { recursive: true });
    Deno.copyFileSync(join(ROOT, file), join(copy, file));
  }
  await home.commit(copy);
  return copy;
}

/** A proxy on loopback that hangs up on every caller, and counts them. */
function deadProxy() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const url = `http://127.0.0.1:${listener.addr.port}`;
  const proxy = {
    calls: 0,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: "", no_proxy: "" },
    async [Symbol.asyncDispose]() {
      listener.close();
      await serving;
    },
  };
  const serving = (async () => {
    for await (const connection of listener) {
      proxy.calls++;
      connection.close();
    }
  })();
  return proxy;
}

/** Every path under a folder with its modification time. A snapshot would read Deno's whole binary. */
function times(path) {
  const stat = Deno.lstatSync(path);
  const inside = stat.isDirectory ? [...Deno.readDirSync(path)].flatMap(({ name }) => times(join(path, name))) : [];
  return [`${path} ${stat.mtime.getTime()}`, ...inside].sort();
}

async function installAndRun(home, ...what) {
  const prefix = home.path("npm prefix");
  await npm(home, "install", "-g", "--prefix", prefix, ...what);
  home.remove("copy");
  home.remove(".npm");
  const installed = times(prefix);

  // The working folder belongs to some other project, whose files Deno must not read.
  home.write({ "deno.json": "{ broken", "deno.lock": "{ broken", "package.json": "{ broken" }, "project");
  home.cwd = "project";
  const kitbag = join(prefix, "bin/kitbag");
  await using proxy = deadProxy();
  const offline = { ...proxy.env, DENO_DIR: home.path("deno cache") };
  const assertStarterKit = () => {
    assert.match(home.read(".codex/AGENTS.md"), /^<!-- kitbag:begin /m);
    assert(home.exists(".agents/skills/brain-search/SKILL.md"));
  };

  await succeed(home, kitbag, ["install", "codex"], { env: offline });
  assertStarterKit();
  await succeed(home, kitbag, ["uninstall", "--all"], { env: offline });
  assert(!home.exists(".agents/skills/brain-search"));
  await succeed(home, kitbag, ["install", "codex", "claude", "hook"], { env: offline });
  assertStarterKit();

  home.remove("deno cache");
  const [{ hooks: [{ command }] }] = home.json(".claude/settings.json").hooks.SessionStart;
  assert.match((await succeed(home, "sh", ["-c", command], { env: offline, stdin: "{}" })).out, /additionalContext/);
  assert.equal(proxy.calls, 0);
  const { code } = await home.exec("grep", ["-rlE", "--exclude=deno", "fast-check|pure-rand", prefix]);
  assert.equal(code, 1, "no test library ships");

  assert.deepEqual(times(prefix), installed, "nothing is written into the package");
  assert.deepEqual(home.list("project"), ["deno.json", "deno.lock", "package.json"]);
}

test("the packed tarball installs without scripts, and runs offline with no cache", async (home) => {
  const copy = await copyCheckout(home);
  const packed = await npm(home, "pack", copy, "--pack-destination", copy);
  await installAndRun(home, "--ignore-scripts", join(copy, packed.out.trim().split("\n").at(-1)));
});

test("the git repository installs, and runs offline with no cache", async (home) => {
  await installAndRun(home, `git+${pathToFileURL(await copyCheckout(home))}`);
});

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
