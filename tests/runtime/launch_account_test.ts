// Whose account a launch runs on, whatever the shell exports and whichever folders it is given.
import { assert, BIN, test } from "../support/home.ts";
import { launch, recordKit } from "../support/stub_claude.ts";

const KIT = { "profiles/default.yaml": "{}", "profiles/work.yaml": "folders: [~/acme]" };
const LOGIN = '{"claudeAiOauth":{}}';
const madeUp = (...names) => Object.fromEntries(names.map((name) => [name, "made-up"]));
const passed = (shell, { env }) => Object.keys(shell).filter((name) => env[name] === shell[name]);
const ACCOUNT = madeUp(
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_PROFILE",
  "ANTHROPIC_IDENTITY_TOKEN_FILE",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
  "CLAUDE_CODE_CUSTOM_OAUTH_URL",
  "CLAUDE_SECURESTORAGE_CONFIG_DIR",
);

test("the shell's account is the default profile's, and replaces no other's login", async (home) => {
  recordKit(home, KIT);
  home.write({ "acme/.keep": "", ".claude/.credentials.json": LOGIN });
  const env = { ...ACCOUNT, ANTHROPIC_MODEL: "big-1" };
  assert.deepEqual(passed(env, await launch(home, "", { env })), Object.keys(env));

  const first = await launch(home, "work", { env });
  assert.deepEqual(passed(env, first), ["ANTHROPIC_MODEL"]);
  assert.match(first.err, /does not get your shell's .*ANTHROPIC_API_KEY.*provider\.env/);
  home.write({ ".claude-work/.credentials.json": LOGIN });
  const bound = await launch(home, "", { env, cwd: "acme" });
  assert.deepEqual([passed(env, bound), bound.err], [["ANTHROPIC_MODEL"], ""]);
});

test("the shell's server gets no other profile's login, and its models stay with it", async (home) => {
  recordKit(home, KIT);
  home.write({ ".claude-work/.credentials.json": LOGIN });
  const servers = { ANTHROPIC_BASE_URL: "https://a.invalid", ANTHROPIC_UNIX_SOCKET: "s", CLAUDE_CODE_USE_BEDROCK: "1" };
  for (const [name, value] of Object.entries(servers)) {
    const env = { [name]: value, ANTHROPIC_MODEL: "big-1" };
    const launched = await launch(home, "work", { env });
    assert.deepEqual([passed(env, launched), launched.env.CLAUDE_PROVIDER], [[], ""]);
    assert.match(launched.err, new RegExp(`does not get your shell's ${name}`));
  }
});

test("a server in the settings does not get the login in place of the shell's token", async (home) => {
  recordKit(home, KIT);
  home.write({ ".claude-work/settings.json": '{"env":{"ANTHROPIC_BASE_URL":"https://a.invalid"}}' });
  const { err, started } = await launch(home, "work", { env: madeUp("ANTHROPIC_AUTH_TOKEN"), code: 3 });
  assert.match(err, /settings\.json: .*login would go to a\.invalid/);
  assert.equal(started, false);
});

test("plain claude keeps a key that comes with a folder of the user's, until that has a login", async (home) => {
  recordKit(home, KIT);
  home.write({ ".claude-glm/settings.json": "{}" });
  const key = madeUp("ANTHROPIC_AUTH_TOKEN");
  const tokenIn = async (folder) =>
    (await launch(home, "--plain", { env: { ...key, CLAUDE_CONFIG_DIR: home.path(folder) } })).env.ANTHROPIC_AUTH_TOKEN;
  assert.deepEqual([await tokenIn(".claude-glm"), await tokenIn(".claude-work")], ["made-up", undefined]);
  home.write({ ".claude-glm/.credentials.json": LOGIN });
  assert.equal(await tokenIn(".claude-glm"), undefined);
});

test("a Codex account of its own gets neither the shell's key nor its server", async (home) => {
  recordKit(home, { ...KIT, "profiles/work.yaml": "codex: { dir: ~/.codex-work }" });
  home.write({ ".codex-work/.keep": "" });
  const env = madeUp("CODEX_API_KEY", "OPENAI_BASE_URL", "CODEX_REFRESH_TOKEN_URL_OVERRIDE");
  const options = { env, program: `${BIN}/codex-profile` };
  assert.deepEqual(passed(env, await launch(home, "work", options)), []);
  assert.deepEqual(passed(env, await launch(home, "", options)), Object.keys(env));
});

test("an added folder binds the session as its working folder does, also from memory", async (home) => {
  recordKit(home, { ...KIT, "profiles/home.yaml": "folders: [~/diary]" });
  home.write({ "acme/src/.keep": "", "diary/.keep": "", "free/.keep": "", "shortcut": { link: "acme" } });
  // A choice is remembered only once its files are two seconds old.
  await new Promise((resolve) => setTimeout(resolve, 2200));
  const lines = [
    ["--add-dir free", "default"],
    ["--add-dir free acme/src -p hi", "work"],
    ["--add-dir=shortcut --add-dir free", "work"],
    [`--add-dir free ${"long".repeat(99)} -p acme`, "default"],
    ["home --force --add-dir acme", "home"],
  ];
  for (const [line, profile] of lines) assert.equal((await launch(home, line)).env.CLAUDE_PROFILE, profile, line);
  assert.match((await launch(home, "default --add-dir acme", { code: 3 })).err, /bound to the profile "work"/);
  assert.match(
    (await launch(home, "--add-dir ../acme", { cwd: "diary", code: 3 })).err,
    /"home", and .*acme to "work"/,
  );

  const program = `${BIN}/codex-profile`;
  for (const line of ["exec --add-dir acme hi", "-C free --add-dir=../acme", "--cd=acme --add-dir ../free", "-Cacme"]) {
    assert.equal((await launch(home, line, { program })).env.KITBAG_CODEX_PROFILE, "work", line);
  }
  await launch(home, "-C diary --add-dir ../acme", { program, code: 3 });
});
