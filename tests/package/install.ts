// The package as npm installs it. These tests fetch Deno from the registry, so `deno task test:package` runs them.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { deadProxy } from "../support/dead_proxy.ts";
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
