import { parseEnv } from "../../src/formats/env.ts";
import { MODEL_IDS } from "../../src/kit/models.ts";
import { assert, test } from "../support/home.ts";
import { launch, recordKit, stubClaude } from "../support/stub_claude.ts";

test("a mode sets the model, effort, text and escalation pin, and says so to the statusline", async (home) => {
  const { flag, env, text } = await launch(home, "--mode deep-work", { env: { CLAUDE_CODE_EFFORT_LEVEL: "low" } });
  assert.equal(text, "");
  assert.deepEqual([flag("--model"), flag("--effort")], [MODEL_IDS.sonnet, "high"]);
  assert.match(flag("--append-system-prompt"), /^# Mode: deep-work[^]*Hard-bug consult/);
  assert.equal(env.ANTHROPIC_DEFAULT_OPUS_MODEL, MODEL_IDS.opus);
  assert.equal(env.CLAUDE_CODE_EFFORT_LEVEL, undefined);
  const active = {
    CLAUDE_PROFILE: "default",
    CLAUDE_MODE: "deep-work",
    CLAUDE_DRIVER: "Sonnet",
    CLAUDE_MODEL_ID: MODEL_IDS.sonnet,
    CLAUDE_ESCALATES_TO: "Opus",
    CLAUDE_PROJECT: "",
    CLAUDE_PROVIDER: "",
  };
  assert.deepEqual(Object.fromEntries(parseEnv(home.read(".claude/active-mode.env"))), active);
  assert.deepEqual({ ...env, ...active }, env);
  assert.deepEqual(home.list(".claude"), ["active-mode.env"]);
  assert.equal(home.exists(".agents"), false);
});

test("the profile gives the usual mode and its models, and the kit's modes lie over the starter's", async (home) => {
  recordKit(home, {
    "profiles/default.yaml": "claude: { mode: quick }",
    "profiles/work.yaml": "claude: { models: { sonnet: claude-sonnet-4-6, opus: claude-opus-4-6 } }",
    "modes/quick.md": "\uFEFF---\r\ndriver: Opus\r\npermission_mode: plan\r\n---\r\nMine $(id).\r\n",
  });
  const usual = await launch(home, "");
  assert.deepEqual(usual.args, [
    "--model",
    MODEL_IDS.opus,
    "--permission-mode",
    "plan",
    "--append-system-prompt",
    "Mine $(id).",
  ]);
  const work = await launch(home, "--profile=work --mode deep-work");
  assert.deepEqual([work.flag("--model"), work.env.ANTHROPIC_DEFAULT_OPUS_MODEL], [
    "claude-sonnet-4-6",
    "claude-opus-4-6",
  ]);
  assert.deepEqual((await launch(home, "work")).args, []);
});

test("only a profile outside ~/.claude gets CLAUDE_CONFIG_DIR, also from inside another", async (home) => {
  home.write({ ".claude-hand/settings.json": "{}" });
  const outer = await launch(home, "hand --mode deep-work", { env: { DENO_NO_UPDATE_CHECK: "kitbag" } });
  assert.equal(outer.env.CLAUDE_CONFIG_DIR, home.path(".claude-hand"));
  assert.equal(outer.env.DENO_NO_UPDATE_CHECK, undefined);
  const { env } = await launch(home, "--mode quick", { env: outer.env });
  assert.deepEqual([env.CLAUDE_CONFIG_DIR, env.ANTHROPIC_DEFAULT_OPUS_MODEL, env.CLAUDE_ESCALATES_TO], [
    undefined,
    undefined,
    "",
  ]);

  const fromOwn = await launch(home, "hand", { env: { CLAUDE_CONFIG_DIR: "~/own" } });
  assert.equal((await launch(home, "", { env: fromOwn.env })).env.CLAUDE_CONFIG_DIR, home.path("own"));
});

test("the user's arguments reach Claude and do not displace the mode", async (home) => {
  const given = ["--append-system-prompt=Also this.", "--add-dir", "x", "--model", "opus", "a prompt"];
  const { args, flag, env, err } = await launch(home, ["--mode", "deep-work", "--", ...given]);
  assert.match(flag("--append-system-prompt"), /^# Mode: deep-work[^]*\n\nAlso this\.$/);
  assert.deepEqual(args.slice(-5), ["--add-dir", "x", "--model", MODEL_IDS.opus, "a prompt"]);
  assert.deepEqual([env.CLAUDE_DRIVER, flag("--effort"), flag("--system-prompt-snapshot")], [
    "Opus",
    "high",
    undefined,
  ]);
  assert.match(err, /your --model replaces deep-work's driver/);
  for (const resume of ["-c", "-pc", "--resume=abc"]) {
    assert.equal((await launch(home, `--mode quick -- ${resume}`)).flag("--system-prompt-snapshot"), "off");
  }
});

test("a preset names profile, mode and project, and flags override it", async (home) => {
  recordKit(home, {
    "profiles/work.yaml": "",
    "presets.yaml": "shop: { profile: work, mode: plan, project: ~/my shop }",
  });
  home.write({ "my shop/.keep": "" });
  const { env, cwd } = await launch(home, "--preset shop");
  assert.deepEqual([env.CLAUDE_PROFILE, env.CLAUDE_MODE, env.CLAUDE_PROJECT, cwd], [
    "work",
    "plan",
    cwd,
    home.path("my shop"),
  ]);
  const changed = await launch(home, "--preset shop --mode quick --project kit");
  assert.deepEqual([changed.env.CLAUDE_MODE, changed.cwd], ["quick", home.path("kit")]);
  assert.match((await launch(home, "--preset shp", { code: 1 })).err, /Did you mean "shop"/);
});

test("a mistake names what is valid, and starts nothing", async (home) => {
  recordKit(home, {
    "profiles/work.yaml": "claude:\n  mode: quik",
    "modes/typo.md": "---\ndriver: sonnet\neffort: hihg\n---\n",
    "modes/alias.md": "---\ndriver: opsu\n---\n",
  });
  home.write({ "kit/profiles/later.yaml": "" });
  const mistakes = {
    "wrok": /Did you mean "work"\? Valid: default, work/,
    "later": /`.* install claude --profile later/,
    "work": /work\.yaml:2: claude\.mode: unknown mode "quik"/,
    "--mode ../profiles/work": /Valid: alias, deep-work, plan, quick, review, typo/,
    "--mode typo": /typo\.md:3: effort[^]*Did you mean "high"/,
    "--mode alias": /driver: unknown model "opsu"/,
    "wrok -p hi": /`.* new profile wrok` makes it/,
    "-c work": /"work" stands among the client's words/,
    "quick": /give --mode quick/,
    "default work": /two profiles/,
    "--mode": /needs a value/,
    "default quick": /Give --mode quick/,
    "--project nowhere": /is not a folder/,
  };
  for (const [line, message] of Object.entries(mistakes)) {
    const { err, started } = await launch(home, line, { code: 1 });
    assert.match(err, message);
    assert.equal(started, false);
  }
});

test("a broken kit stops only its own profile, and the remedy that it names works", async (home) => {
  recordKit(home, { "profiles/default.yaml": "", "profiles/work.yaml": "claude: [" });
  assert.ok((await launch(home, "")).started);
  assert.match((await launch(home, "--list")).out, /work +broken/);
  assert.match((await launch(home, "work", { code: 1 })).err, /work\.yaml:\d[^]*`claude-profile work --no-kit`/);
  home.remove("kit");
  assert.match((await launch(home, "work", { code: 2 })).err, /is missing[^]*--no-kit/);
  home.write({ ".agents/kitbag/state.json": "{" });
  assert.match((await launch(home, "work", { code: 4 })).err, /--no-kit/);
  assert.equal((await launch(home, "work --no-kit --mode quick")).env.CLAUDE_CONFIG_DIR, home.path(".claude-work"));
});

test("--list and --dryrun write and start nothing, and speak JSON", async (home) => {
  stubClaude(home);
  const before = home.snapshot({ all: true });
  const listed = JSON.parse((await launch(home, "--list --json")).out);
  assert.deepEqual(listed.modes.map(({ name }) => name), ["deep-work", "plan", "quick", "review"]);
  assert.deepEqual(listed.modes.filter(({ error }) => error), []);
  assert.match(
    (await launch(home, "--mode quick --dryrun")).out,
    /export CLAUDE_DRIVER=Haiku[^]*claude --model claude-haiku/,
  );
  const dry = JSON.parse((await launch(home, "--mode quick -n --json")).out);
  assert.deepEqual([dry.ok, dry.changes, dry.command[2]], [true, [], MODEL_IDS.haiku]);
  const { ok, error } = JSON.parse((await launch(home, "nope --dry-run --json", { code: 1 })).out);
  assert.deepEqual([ok, error.code, error.remedy.split("\n")[0]], [false, 1, "Valid: default."]);
  assert.deepEqual(home.snapshot({ all: true }), before);
});

test("a remembered choice gives the same launch, and gives way to any change in the kit", async (home) => {
  recordKit(home, { "profiles/work.yaml": "claude: { mode: quick }", "modes/mine.md": "---\ndriver: opus\n---\nOld." });
  const cached = () => Object.values(home.snapshot({ under: ".agents/kitbag/cache" })).join();
  // Files that have only just changed are not trusted.
  await new Promise((resolve) => setTimeout(resolve, 2100));
  for (const line of ["work", "work --mode mine"]) {
    const first = await launch(home, line);
    assert.ok(cached().includes(`"name":"${first.env.CLAUDE_MODE}"`));
    const again = await launch(home, line);
    assert.deepEqual([again.args, again.env], [first.args, first.env]);
  }
  home.edit("kit/modes/mine.md", (text) => text.replace("Old", "New"));
  assert.equal((await launch(home, "work --mode mine")).flag("--append-system-prompt"), "New.");
  home.write({ "kit/modes/quick.md": "---\ndriver: sonnet\n---\n" });
  assert.equal((await launch(home, "work")).env.CLAUDE_DRIVER, "Sonnet");
  for (const name of home.list(".agents/kitbag/cache")) home.write({ [`.agents/kitbag/cache/${name}`]: "[null" });
  assert.ok((await launch(home, "work")).started);
});
