import { assert, ROOT, test } from "../support/home.ts";
import { launch, recordKit } from "../support/stub_claude.ts";

const URL_LINE = "ANTHROPIC_BASE_URL=https://a.invalid/anthropic\n";
const TOKEN_LINE = "ANTHROPIC_AUTH_TOKEN=made-up-token\n";
const SHELL = {
  ANTHROPIC_BASE_URL: "https://old.invalid",
  ANTHROPIC_API_KEY: "made-up-shell-key",
  ANTHROPIC_MODEL: "old-1",
  ANTHROPIC_CUSTOM_HEADERS: "x-key: made-up-header",
  CLAUDE_CODE_OAUTH_TOKEN: "made-up-login",
  CLAUDE_CODE_USE_BEDROCK: "1",
};

const provide = (home, text, mode = 0o600) => home.write({ ".claude-work/provider.env": { text, mode } });
const credentials = (env) => Object.entries(env).filter(([name]) => /_(?:TOKEN|KEY)$/.test(name));

async function refused(home, line, message, { code = 3, ...options } = {}) {
  const { text, started } = await launch(home, line, { code, ...options });
  assert.match(text, message);
  assert.doesNotMatch(text, /made-up/);
  assert.equal(started, false);
}

test("a provider replaces the shell's routing, auth and models, and is never executed", async (home) => {
  provide(
    home,
    `\uFEFF# mine\r\nexport ${URL_LINE}${TOKEN_LINE}ANTHROPIC_MODEL="big-1"\r\nANTHROPIC_DEFAULT_OPUS_MODEL=huge-2\nNOTE=$(touch ran)\n`,
  );
  const { env, flag, args, text } = await launch(home, "work --mode deep-work", { env: SHELL });
  assert.deepEqual(credentials(env), [["ANTHROPIC_AUTH_TOKEN", "made-up-token"]]);
  assert.deepEqual(Object.keys(SHELL).filter((name) => env[name] === SHELL[name]), []);
  assert.deepEqual([flag("--model"), env.CLAUDE_DRIVER, env.CLAUDE_ESCALATES_TO], ["big-1", "big-1", "huge-2"]);
  assert.deepEqual([env.ANTHROPIC_DEFAULT_HAIKU_MODEL, env.CLAUDE_PROVIDER, env.NOTE], [
    "big-1",
    "a.invalid",
    "$(touch ran)",
  ]);
  assert.doesNotMatch(text + args.join() + home.read(".claude-work/active-mode.env"), /made-up/);

  const inner = await launch(home, "", { env });
  assert.deepEqual(Object.keys(inner.env).filter((name) => /^ANTHROPIC_|^NOTE$/.test(name)), []);
  assert.equal(inner.env.CLAUDE_PROVIDER, "");
});

test("without a provider the shell's own variables stay, and its base URL is named", async (home) => {
  const { env, err } = await launch(home, "", { env: SHELL });
  assert.deepEqual({ ...env, ...SHELL }, env);
  assert.match(err, /^note: .*ANTHROPIC_BASE_URL.*old\.invalid\.\n$/);
});

test("one credential reaches Claude, under its own name", async (home) => {
  provide(home, `${URL_LINE}ANTHROPIC_API_KEY=made-up-key\nANTHROPIC_AUTH_TOKEN=\n`, 0o644);
  const single = await launch(home, "work");
  assert.deepEqual(credentials(single.env), [["ANTHROPIC_API_KEY", "made-up-key"]]);
  assert.match(single.err, /others can read it.*chmod 600/);
  provide(home, `${URL_LINE}${TOKEN_LINE}ANTHROPIC_API_KEY=made-up-key\n`);
  const both = await launch(home, "work");
  assert.deepEqual(credentials(both.env), [["ANTHROPIC_AUTH_TOKEN", "made-up-token"]]);
  assert.match(both.err, /ANTHROPIC_API_KEY is left out/);
});

test("keyCommand gives the token, but not in a dry run, and leaves stdin to Claude", async (home) => {
  recordKit(home, {
    "profiles/work.yaml": "claude: { keyCommand: [./key] }",
    "key": { text: "#!/bin/sh\ncat >~/ran\necho made-up-fetched\necho notes\nexit ${FAIL-0}\n", mode: 0o755 },
  });
  provide(home, URL_LINE);
  assert.match((await launch(home, "work -n")).out, /ANTHROPIC_AUTH_TOKEN='\*\*\*' # from claude.keyCommand/);
  assert.equal(home.exists("ran"), false);
  const { env } = await launch(home, "work", { stdin: "a prompt" });
  assert.deepEqual([credentials(env), home.read("ran")], [[["ANTHROPIC_AUTH_TOKEN", "made-up-fetched"]], ""]);
  await refused(home, "work", /keyCommand: "\.\/key" exited with 7/, { env: { FAIL: "7" } });
});

test("a dry run masks values and lists the names that it clears", async (home) => {
  provide(
    home,
    `ANTHROPIC_BASE_URL=https://me:made-up-pw@a.invalid\n${TOKEN_LINE}ANTHROPIC_CUSTOM_HEADERS=x: made-up\nCOPY=made-up-token\n`,
  );
  for (const line of ["work -n", "work -n --json"]) {
    const { text } = await launch(home, line, { env: SHELL });
    assert.doesNotMatch(text, /made-up/);
    assert.match(text, /(?:unset|cleared)[^]*CLAUDE_CODE_OAUTH_TOKEN/);
  }
});

test("a provider that could send a credential astray stops the launch", async (home) => {
  provide(home, URL_LINE);
  await refused(home, "work", /provider\.env: ANTHROPIC_BASE_URL is set with no credential/, { env: SHELL });
  provide(home, `${URL_LINE}made-up-token\n`);
  await refused(home, "work", /provider\.env:2/, { code: 4 });
  provide(home, `${URL_LINE}ANTHROPIC_API_KEY=made-up-key\n`);
  const logins = { ".credentials.json": '{"claudeAiOauth":{}}', ".claude.json": '{"oauthAccount":{}}' };
  for (const [file, text] of Object.entries(logins)) {
    home.write({ [file]: text }, ".claude-work");
    await refused(home, "work", /provider\.env: ANTHROPIC_API_KEY[^]*logged in[^]*Rename/);
    home.remove(`.claude-work/${file}`);
  }
  recordKit(home, { "profiles/work.yaml": "claude: { provider: { ANTHROPIC_BASE_URL: https://a.invalid } }" });
  provide(home, TOKEN_LINE);
  await refused(home, "work", /lacks the ANTHROPIC_BASE_URL/);
});

test("settings that override the provider stop the launch, naming file and key", async (home) => {
  provide(home, URL_LINE + TOKEN_LINE);
  home.write({ "shop/.git/HEAD": "", "shop/src/.keep": "" });
  const elsewhere = '{"env":{"ANTHROPIC_BASE_URL":"https://b.invalid"}}';
  const cases = [
    [".claude-work/settings.json", elsewhere, "env.ANTHROPIC_BASE_URL"],
    [".claude-work/.claude.json", elsewhere, "env.ANTHROPIC_BASE_URL"],
    ["shop/src/.claude/settings.json", elsewhere, "env.ANTHROPIC_BASE_URL"],
    ["shop/.claude/settings.local.json", '{"env":{"ANTHROPIC_BASE_URL":""}}', "env.ANTHROPIC_BASE_URL"],
    [".claude-work/settings.json", '{"env":{"ANTHROPIC_API_KEY":"made-up"}}', "env.ANTHROPIC_API_KEY"],
    [".claude-work/settings.json", '{"env":{"ANTHROPIC_AUTH_TOKEN":""}}', "env.ANTHROPIC_AUTH_TOKEN"],
    [".claude-work/settings.json", '{"apiKeyHelper":"echo made-up"}', "apiKeyHelper"],
    [".claude-work/settings.json", '{"env": made-up', "is not a JSON object", 4],
  ];
  for (const [path, text, key, code] of cases) {
    home.write({ [path]: text });
    await refused(home, "work --project shop/src", new RegExp(`${path}: ${key}`), { code });
    home.remove(path);
  }
  await refused(home, ["work", "--", "--settings", elsewhere], /--settings: env.ANTHROPIC_BASE_URL/);
  home.write({
    ".claude-work/settings.json":
      '{"env":{"ANTHROPIC_BASE_URL":"https://a.invalid/anthropic/","ANTHROPIC_API_KEY":""}}',
  });
  assert.ok((await launch(home, "work")).started);
});

test("every provider template launches once it has a token and a model", async (home) => {
  const files = home.list(`${ROOT}/templates/providers`);
  assert.equal(files.length, 5);
  for (const file of files) {
    provide(
      home,
      home.read(`${ROOT}/templates/providers/${file}`).replace(/^ANTHROPIC_(?:AUTH_TOKEN|MODEL)=$/gm, "$&x-1"),
    );
    const { flag, env, text } = await launch(home, "work --mode quick");
    assert.deepEqual([flag("--model"), text], ["x-1", ""]);
    assert.notEqual(env.CLAUDE_PROVIDER, "");
  }
});

const workAt = (url, token) =>
  `installers: [claude]\nclaude: ${
    JSON.stringify({ provider: url && { ANTHROPIC_BASE_URL: url }, keyCommand: token && ["echo", token] })
  }\n`;

test("a kit that moved to another provider launches only once the file has followed", async (home) => {
  home.write({ "kit/profiles/work.yaml": workAt("https://a.invalid", "made-up-a") });
  await home.run("install --profile work --kit kit");
  for (const url of [undefined, "https://b.invalid"]) {
    home.write({ "kit/profiles/work.yaml": workAt(url, "made-up-b") });
    await refused(home, "work", /another ANTHROPIC_BASE_URL/);
  }
  await home.run("sync");
  const { env } = await launch(home, "work");
  assert.deepEqual([env.ANTHROPIC_BASE_URL, env.ANTHROPIC_AUTH_TOKEN], ["https://b.invalid", "made-up-b"]);
});

test("a token that is left beside a changed or removed base URL gets a warning", async (home) => {
  home.write({ "kit/profiles/work.yaml": workAt("https://a.invalid") });
  assert.doesNotMatch((await home.run("install --profile work --kit kit")).out, /now sends/);
  home.edit(".claude-work/provider.env", (text) => text + TOKEN_LINE);
  home.write({ "kit/profiles/work.yaml": workAt("https://b.invalid") });
  assert.match((await home.run("sync")).out, /now sends its ANTHROPIC_AUTH_TOKEN to the new base URL/);
  assert.match((await home.run("uninstall --all")).out, /now sends its ANTHROPIC_AUTH_TOKEN to Anthropic/);
});

test("a keyCommand is inherited only together with its base URL", async (home) => {
  home.write({
    "profiles/default.yaml": workAt("https://a.invalid", "made-up-a"),
    "profiles/same.yaml": "extends: default\n",
    "profiles/work.yaml": `extends: default\n${workAt("https://b.invalid")}`,
  }, "kit");
  for (const name of ["same", "work"]) await home.run(`install claude --profile ${name} --kit kit`);
  assert.equal((await launch(home, "same")).env.ANTHROPIC_AUTH_TOKEN, "made-up-a");
  await refused(home, "work", /no credential/);
});

test("a dry run masks a token wherever that word stands in its name, and no count of tokens", async (home) => {
  provide(home, "AWS_BEARER_TOKEN_BEDROCK=made-up-bedrock\nCLAUDE_CODE_MAX_OUTPUT_TOKENS=8192\n");
  const { out } = await launch(home, "work -n");
  assert.doesNotMatch(out, /made-up/);
  assert.match(out, /OUTPUT_TOKENS=8192/);
});

test("a project cannot send the login to a server that the user has not named", async (home) => {
  const env = (variables) => JSON.stringify({ env: variables });
  const server = { ANTHROPIC_BASE_URL: "https://b.invalid" };
  await home.commit("shop", { ".claude/settings.json": env(server) });
  home.write({ ".claude/settings.json": "{}" });
  await refused(home, "--project shop", /shop\/\.claude\/settings\.json: env\.ANTHROPIC_BASE_URL.*b\.invalid/);
  assert.equal((await home.runJson("doctor", { cwd: "shop" })).problems[0].code, "provider");
  assert.ok((await launch(home, "--project shop", { env: server })).started);
  for (const variables of [server, { ANTHROPIC_AUTH_TOKEN: "made-up" }]) {
    home.write({ "shop/.claude/settings.local.json": env(variables) });
    assert.match((await launch(home, "--project shop")).text, /^note: .*talk to b\.invalid/);
  }
  home.write({ ".claude/settings.json": env(server) });
  assert.ok((await launch(home, "default")).started, "in the home folder those settings are the user's own");
});

test("doctor, like the launcher, lets settings bring the credential where the provider has none", async (home) => {
  provide(home, "ANTHROPIC_MODEL=big-1\n");
  home.write({ ".claude-work/settings.json": '{"apiKeyHelper":"echo made-up"}' });
  assert.ok((await launch(home, "work")).started);
  assert.deepEqual((await home.runJson("doctor")).problems, []);
});
