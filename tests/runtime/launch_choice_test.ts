// Which words are the launcher's, and which profile a launch takes.
import { assert, BIN, skill, test } from "../support/home.ts";
import { launch, LAUNCHER, recordKit, stubClaude } from "../support/stub_claude.ts";
import { terminalTest } from "../support/terminal.ts";

const ID = "11111111-2222-4333-8444-555555555555";
const BOUND = { "profiles/default.yaml": "{}", "profiles/work.yaml": "folders: [~/acme]", "profiles/home.yaml": "{}" };
const profileOf = async (...args) => (await launch(...args)).env.CLAUDE_PROFILE;
const settle = () => new Promise((resolve) => setTimeout(resolve, 2200));

test("what is not the launcher's goes to the client, in order", async (home) => {
  recordKit(home, {
    "profiles/work.yaml": "{}",
    "profiles/doctor.yaml": "{}",
    "presets.yaml": "shop: { profile: work }",
  });
  const lines = [
    ["work -p hi --add-dir a b", "work", "-p hi --add-dir a b"],
    ["-p hi --profile work", "work", "-p hi"],
    ["shop hello", "work", "hello"],
    ["work -p -- --mode", "work", "-p -- --mode"],
    ["mcp list --json --help", "default", "mcp list --json --help"],
    ["--permission-mode default", "default", "--permission-mode default"],
    ["doctor --verbose", "doctor", "--verbose"],
  ];
  for (const [line, profile, passed] of lines) {
    const { env, args } = await launch(home, line);
    assert.deepEqual([env.CLAUDE_PROFILE, args.join(" ")], [profile, passed]);
  }
  assert.deepEqual((await launch(home, ["fix the bug"])).args, ["fix the bug"]);
  assert.match((await launch(home, "work --help")).out, /--preset/);
});

test("an IDE's call names the program, and a wrapper on PATH does not loop", async (home) => {
  recordKit(home, BOUND);
  stubClaude(home);
  const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
  home.write({
    "ide/claude": script('echo "bundled $CLAUDE_PROFILE $*"'),
    "wrap/claude": script(`exec '${LAUNCHER}' work -- "$@"`),
    "hidden/claude": script('exec "$NEXT" work'),
  });
  assert.equal((await launch(home, `work ${home.path("ide/claude")} --version -n`)).out, "bundled work --version -n\n");
  const behind = (folder) => ({ PATH: `${home.path(folder)}:${home.env.PATH}`, NEXT: LAUNCHER });
  assert.equal(await profileOf(home, "-p hi", { program: home.path("wrap/claude"), env: behind("wrap") }), "work");
  assert.match(
    (await launch(home, "", { env: behind("hidden"), code: 1 })).err,
    /hidden\/claude: starts the launcher again/,
  );
});

test("a bound folder decides the profile, in its work trees too, and also from memory", async (home) => {
  recordKit(home, BOUND);
  await home.commit("acme/shop", { "src/a": "", "profiles/home.yaml": "folders: [~/acme/shop]" });
  await home.git("acme/shop", "worktree", "add", "-q", home.path("elsewhere"));
  await home.run("config set profile home");
  await home.run("config set profile hoem", { code: 1 });
  await settle();
  for (const _round of [1, 2]) {
    for (
      const [cwd, profile] of Object.entries({ "acme/shop/src": "work", ".": "home", elsewhere: "work", kit: "home" })
    ) {
      assert.equal(await profileOf(home, "", { cwd }), profile, cwd);
    }
    assert.equal(await profileOf(home, "default"), "default");
    assert.match((await launch(home, "default", { cwd: "acme", code: 3 })).err, /bound to the profile "work"/);
  }
  assert.equal(await profileOf(home, "--project acme"), "work");
  assert.equal(await profileOf(home, "home --force", { cwd: "acme" }), "home");
  home.write({ "kit/profiles/home.yaml": "folders: [~/acme]" });
  assert.match((await launch(home, "", { cwd: "acme", code: 3 })).err, /bound to both/);
  home.write({ "kit/profiles/home.yaml": "{}", "kit/profiles/work.yaml": "folders: [~/acme" });
  assert.match((await launch(home, "", { cwd: "acme", code: 1 })).err, /work\.yaml[^]*may bind this folder/);
});

for (const shell of ["bash", "zsh", "fish"]) {
  const isThere = new Deno.Command("sh", { args: ["-c", `command -v ${shell}`] }).outputSync().success;
  (isThere ? test : Deno.test.ignore)(`in ${shell}, plain claude and codex go through the launcher`, async (home) => {
    recordKit(home, BOUND);
    home.write({ "acme/.keep": "", "other/.keep": "", init: (await home.run(`shell-init ${shell}`)).out });
    const typed = (line, options) => launch(home, ["-c", `source $HOME/init; ${line}`], { program: shell, ...options });
    const { env, args } = await typed("claude home --help --mode 'a b'", { cwd: "acme" });
    assert.deepEqual([env.CLAUDE_PROFILE, args], ["work", ["home", "--help", "--mode", "a b"]]);
    assert.equal((await typed("codex exec hi", { cwd: "acme" })).env.KITBAG_CODEX_PROFILE, "work");
    for (const folder of [".claude-home", "other"].map(home.path)) {
      assert.equal((await typed("claude", { env: { CLAUDE_CONFIG_DIR: folder } })).env.CLAUDE_CONFIG_DIR, folder);
    }
  });
}

test("the hook tells a session on the wrong profile, every time", async (home) => {
  const hooks = "installers: [claude]\nhooks: [session-start]\n";
  home.write({
    "kit/profiles/default.yaml": hooks,
    "kit/profiles/work.yaml": `${hooks}folders: ~/acme`,
    "acme/.keep": "",
  });
  for (const name of ["default", "work"]) await home.run(`install --kit kit --profile ${name}`);
  const banner = async (cwd, env) => {
    const stdin = JSON.stringify({ session_id: crypto.randomUUID() });
    return (await home.run("hook session-start --agent claude", { cwd, env, stdin })).out;
  };
  for (const _round of [1, 2]) assert.match(await banner("acme"), /"systemMessage":"kitbag: WRONG PROFILE.*work/);
  const quiet = [["acme", { CLAUDE_CONFIG_DIR: home.path(".claude-work") }], ["acme", { KITBAG_LAUNCH_FORCED: "1" }], [
    ".",
  ]];
  for (const [cwd, env] of quiet) assert.doesNotMatch(await banner(cwd, env), /WRONG/);
});

test("the environment's folder and a conversation each name their profile", async (home) => {
  recordKit(home, { "profiles/work.yaml": "{}", "profiles/home.yaml": "{}" });
  const env = { CLAUDE_CONFIG_DIR: home.path(".claude-work") };
  assert.equal(await profileOf(home, "", { env }), "work");
  assert.equal((await launch(home, "default", { env })).env.CLAUDE_CONFIG_DIR, undefined);

  const file = `.claude-work/projects/${home.dir.replace(/[^a-z\d]/gi, "-")}/${ID}.jsonl`;
  home.write({ [file]: "{}\n" });
  const resumed = await launch(home, `--resume ${ID}`);
  assert.deepEqual([resumed.env.CLAUDE_PROFILE, resumed.flag("--system-prompt-snapshot")], ["work", undefined]);
  for (const line of ["home --continue --from work", `home -r ${ID} --from work`]) {
    const { args, err } = await launch(home, line);
    assert.deepEqual(args.slice(-3), ["--resume", home.path(file), "--fork-session"]);
    assert.match(err, /conversation of "work" goes to the account of "home"/);
  }
  assert.match((await launch(home, "work -c --from home", { code: 1 })).err, /"home" has no conversation/);
  assert.match((await launch(home, "home --from work", { code: 1 })).err, /needs --continue/);
});

terminalTest("nothing is asked that is settled, or that nobody will use", async (home, { sees, type }) => {
  recordKit(home, { "profiles/work.yaml": "claude: { mode: plan }", "profiles/home.yaml": "claude: { mode: none }" });
  const lines = ["work", "home", "default --mode none", "-p hi", "-- --version", "mcp list"];
  await type(`${lines.map((line) => `'${LAUNCHER}' ${line} && `).join("")}echo done=$?`);
  await sees(/done=0/);
});

test("new profile leaves one that launches, with the kit's content", async (home) => {
  home.write({
    "profiles/default.yaml": "sources: [{ from: ., rule: true }]",
    "rules/a.md": "Be brief.\n",
    "skills/b/SKILL.md": skill("b"),
  }, "kit");
  await home.run("install claude --kit kit");
  assert.match((await home.run("new profile cheap --provider deepsek", { code: 1 })).err, /Did you mean "deepseek"/);
  assert.match((await home.run("new profile cheap --provider deepseek")).text, /set ANTHROPIC_AUTH_TOKEN in/);
  assert.ok(home.exists(".claude-cheap/skills/b/SKILL.md") && home.list(".claude-cheap/rules").length === 1);
  assert.ok(home.json(".claude-cheap/settings.json").statusLine);
  assert.equal(home.mode(".claude-cheap/provider.env"), 0o600);
  await launch(home, "cheap", { code: 3 });
  home.edit(".claude-cheap/provider.env", (text) => text.replace(/AUTH_TOKEN=.*/, "AUTH_TOKEN=made-up"));
  const { env, err } = await launch(home, "cheap");
  assert.deepEqual([env.CLAUDE_PROVIDER, env.ANTHROPIC_AUTH_TOKEN], ["api.deepseek.com", "made-up"]);
  assert.match(err, /names no model for opus/);
  assert.match((await launch(home, "--list")).out, /cheap +~\/.claude-cheap +api.deepseek.com/);
  await home.run("sync --check");
});

terminalTest("new profile starts a kit, and asks for the key without showing it", async (home, { sees, type }) => {
  await type(`'${BIN}/kitbag' new profile cheap --provider zai --verbose; echo code=$?`);
  await sees(/Your key for zai/);
  await type("made-up-key-1");
  await sees(/The model's id/);
  await type("big-1");
  await sees(/code=0/);
  const { env } = await launch(home, "cheap");
  assert.deepEqual([env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_MODEL], ["made-up-key-1", "big-1"]);
  const kit = home.json(".agents/kitbag/config.json").kit;
  assert.doesNotMatch(home.read("raw") + home.read(`${kit}/profiles/cheap.yaml`), /made-up-key-1/);
});
