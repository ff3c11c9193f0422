// Faults that people met in similar tools, where no test of a single feature has the same input.
import { VERBS } from "../src/verbs/table.ts";
import { assert, ROOT, skill, test } from "./support/home.ts";
import { launch, LAUNCHER, recordKit, stubClaude } from "./support/stub_claude.ts";

const SETTINGS = ".claude/settings.json";
const PROFILE = "kit/profiles/default.yaml";
const withSetting = (days) => `claude: { settings: { cleanupPeriodDays: ${days} } }\n`;

/** Root may read and write anything, so it gives that up for one run. */
function runUnprivileged(home, line) {
  const command = [Deno.execPath(), "run", "-A", `${ROOT}/mod.ts`, ...line.split(" ")];
  const [program, ...args] = Deno.uid() === 0
    ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search", ...command]
    : command;
  return home.exec(program, args);
}

test("a change of provider keeps hooks, plugins and new keys, and a project run leaves them alone", async (home) => {
  const mine = {
    hooks: { Stop: [{ hooks: [{ type: "command", command: "echo hi" }] }] },
    enabledPlugins: { "tea@shop": true },
    futureKey: 1,
  };
  const profile = (host, days) =>
    `claude: { provider: { ANTHROPIC_BASE_URL: "https://${host}" }, settings: { cleanupPeriodDays: ${days} } }\n`;
  home.write({ [SETTINGS]: JSON.stringify(mine), [PROFILE]: profile("a.invalid", 7) });
  await home.run("install claude --kit kit");
  home.edit(SETTINGS, (text) => text.replace("{", '{"byHand":2,'));
  home.write({ [PROFILE]: profile("b.invalid", 8) });
  await home.run("sync");
  assert.deepEqual(home.json(SETTINGS), { ...mine, byHand: 2, cleanupPeriodDays: 8 });
  assert.match(home.read(".claude/provider.env"), /b\.invalid/);

  home.write({ [PROFILE]: profile("c.invalid", 9) });
  await home.commit("shop");
  const before = home.snapshot({ all: true, under: ".claude" });
  await home.run("install claude -p --kit ~/kit", { cwd: "shop" });
  assert.equal(home.json(`shop/${SETTINGS}`).cleanupPeriodDays, 9);
  assert.deepEqual(home.snapshot({ all: true, under: ".claude" }), before);
});

test("settings that may not be read are named, and never taken for empty", async (home) => {
  home.write({ [SETTINGS]: { text: '{"mine": 1}', mode: 0o200 }, [PROFILE]: withSetting(7) });
  const { code, err } = await runUnprivileged(home, "install claude --kit kit");
  assert.equal(code, 4, err);
  assert.match(err, /settings\.json: .*permission denied/i);
  Deno.chmodSync(home.path(SETTINGS), 0o600);
  assert.equal(home.read(SETTINGS), '{"mine": 1}');
});

test("settings behind two links, one in a read-only folder, are edited at the real file", async (home) => {
  home.write({
    "dots/claude.json": { text: '{"mine": 1}', mode: 0o600 },
    "ro/hop.json": { link: home.path("dots/claude.json") },
    [SETTINGS]: { link: "../ro/hop.json" },
    [PROFILE]: withSetting(7),
  });
  Deno.chmodSync(home.path("ro"), 0o555);
  const { code, text } = await runUnprivileged(home, "install claude --kit kit");
  Deno.chmodSync(home.path("ro"), 0o755);
  assert.equal(code, 0, text);
  assert.ok(home.isLink(SETTINGS) && home.isLink("ro/hop.json"));
  assert.deepEqual(home.json("dots/claude.json"), { mine: 1, cleanupPeriodDays: 7 });
  assert.equal(home.mode("dots/claude.json"), 0o600);
});

const DRY_RUNS = [
  "install codex claude --kit ~/kit",
  "uninstall --all",
  "sync",
  "update",
  "add ~/more --rule -a codex",
  "remove ~/team -y",
  "enable pot",
  "disable tea",
  "link ~/team -a claude",
  "unlink ~/team -a codex",
  "share",
  "unshare",
  "init --kit ~/fresh",
  "import",
  "new rule extra --kit ~/kit",
  "lint ~/kit",
  "status",
  "completions bash",
  "snooze vault-hub",
  "hook session-start --agent codex",
  "config set cap 30",
  "undo",
  "history",
  "launch default --mode quick",
];
const READERS = ["list", "doctor", "budget", "statusline"];

Deno.test("the dry runs below leave out no verb", () => {
  const tried = [...DRY_RUNS, ...READERS].map((line) => line.split(" ")[0]);
  assert.deepEqual(Object.keys(VERBS).filter((verb) => !VERBS[verb].hidden && !tried.includes(verb)), []);
});

for (const state of ["empty", "outdated"]) {
  test(`no dry run and no reading verb writes anything on an ${state} home`, async (home) => {
    stubClaude(home);
    home.write({ "kit/rules/a.md": "v1\n", "kit/skills/tea/SKILL.md": skill("tea"), "more/rules/m.md": "More.\n" });
    await home.commit("shop");
    home.cwd = "shop";
    if (state === "outdated") {
      home.write({ "team/skills/pot/SKILL.md": skill("pot") });
      await home.run("install codex --kit ~/kit");
      await home.run("add ~/team -a codex --cooldown 0");
      home.write({ "kit/rules/a.md": "v2\n", "team/skills/cup/SKILL.md": skill("cup") });
    }
    const everything = () => ({
      files: home.snapshot({ all: true }),
      cache: home.exists(".agents/kitbag/cache") && home.snapshot({ all: true, under: ".agents/kitbag/cache/" }),
      exclude: home.exists("shop/.git/info/exclude") && home.read("shop/.git/info/exclude"),
    });
    const before = everything();
    for (const line of [...DRY_RUNS.map((each) => `${each} --dry-run`), ...READERS]) {
      // Some have nothing to work on, and say so. None may fail for the way that it was called.
      assert.doesNotMatch((await home.run(line, { code: "any" })).text, /internal error|unknown (flag|verb)/, line);
      assert.deepEqual(everything(), before, line);
    }
  });
}

test("a marker quoted in a code fence is text, also in a user's file past 32 KiB", async (home) => {
  const mine = `\`\`\`\n<!-- kitbag:begin rules -->\n\`\`\`\nkeep me\n${"x".repeat(32_700)}`;
  home.write({ ".codex/AGENTS.md": mine, "kit/rules/a.md": "v1\n" });
  await home.run("install codex --kit kit");
  home.write({ "kit/rules/a.md": "v2\n" });
  await home.run("sync");
  assert.match(home.read(".codex/AGENTS.md").replace(mine, ""), /^\n+<!-- kitbag:begin.*\nv2\n<!-- kitbag:end.*\n?$/);
  await home.run("uninstall --all");
  assert.equal(home.read(".codex/AGENTS.md"), mine);
});

test("doctor names a SKILL.md that is a link, which Codex would skip", async (home) => {
  home.write({
    "kit/rules/a.md": "Rule.\n",
    "common/tea.md": skill("brew-tea"),
    ".agents/skills/brew-tea/SKILL.md": { link: "../../../common/tea.md" },
  });
  await home.run("install codex --kit kit");
  assert.match((await home.run("doctor -a codex", { code: "any" })).text, /brew-tea\/SKILL\.md.*link/);
});

test("an empty CLAUDE_CONFIG_DIR is unset, at install and at launch", async (home) => {
  home.write({ [PROFILE]: withSetting(7), "shop/.keep": "" });
  const options = { env: { CLAUDE_CONFIG_DIR: "" }, cwd: "shop" };
  await home.run("install claude --kit ~/kit", options);
  assert.equal(home.json(SETTINGS).cleanupPeriodDays, 7);
  assert.equal((await launch(home, "default", options)).env.CLAUDE_CONFIG_DIR, undefined);
  assert.deepEqual(home.list("shop"), [".keep"]);
});

test("a fetched skill at a repository's root keeps its READMEs, dotfiles and odd bytes", async (home) => {
  const files = {
    "SKILL.md": skill("tea"),
    "lib/__init__.py": "",
    "notes/README.md": "Notes.\n",
    ".env.example": "A=1\n",
    "latin.txt": new Uint8Array([0x63, 0x61, 0x66, 0xe9]),
  };
  await home.commit("tea", files);
  await home.run(`add file://${home.path("tea")} -a codex`);
  for (const name of Object.keys(files)) {
    const [source, copy] = ["tea", ".agents/skills/tea"].map((at) => Deno.readFileSync(home.path(`${at}/${name}`)));
    assert.deepEqual(copy, source, name);
  }
});

test("two open sessions of a profile show their own modes, change no settings and block no sync", async (home) => {
  recordKit(home, { "profiles/work.yaml": "sources: [{ from: ., rule: true }]", "rules/a.md": "Rule.\n" });
  home.write({ ".claude-work/settings.json": '{"mine": 1}' });
  const kitbag = `${ROOT}/bin/kitbag`;
  // The first session opens the second and syncs, before it draws its own line.
  stubClaude(
    home,
    `if [ "$CLAUDE_MODE" = deep-work ]; then
      '${LAUNCHER}' work --mode quick && '${kitbag}' sync >/dev/null || exit
    fi
    echo '{}' | '${kitbag}' statusline`,
  );
  const { out } = await launch(home, "work --mode deep-work", { env: { NO_COLOR: "1" } });
  assert.match(out, /^work · quick.*\nwork · deep-work.*\n$/);
  assert.equal(home.list(".claude-work/rules").length, 1);
  assert.equal(home.read(".claude-work/settings.json"), '{"mine": 1}');
});

test("a hundred statuslines stop no commit, and leave no lock in the repository", async (home) => {
  await home.commit("shop");
  const stdin = JSON.stringify({ workspace: { current_dir: home.path("shop") } });
  const args = ["run", "-qA", "--no-config", "--deny-net", `${ROOT}/src/runtime/statusline/main.ts`];
  for (let round = 0; round < 25; round++) {
    const [, ...lines] = await Promise.all([
      home.commit("shop", { count: String(round) }),
      ...Array.from({ length: 4 }, () => home.exec(Deno.execPath(), args, { stdin, cwd: "shop" })),
    ]);
    for (const { text } of lines) assert.match(text, /\bmain\b/);
  }
  assert.ok(!home.exists("shop/.git/index.lock"));
});
