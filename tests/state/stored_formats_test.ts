// What a released kitbag stored, every later one must open. When one of these fails, mend the program and not the
// fixture: docs/formats.md has the rule.
import { parseStored, versionOf } from "../../src/core/stored/mod.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";
import { filesOf, restore, savedStates } from "../support/saved_home.ts";
import { launch } from "../support/stub_claude.ts";

const VERSIONS = [...Deno.readDirSync(`${ROOT}/tests/fixtures`)].flatMap(({ name }) =>
  /^v(\d+)$/.exec(name)?.[1] ?? []
);
/** kitbag's own folder, the kit, and what a snooze and a launch write outside any transaction. */
const NOT_RESTORED =
  /^(?:\.agents\/kitbag|\.config\/kitbag|kit|shop\/\.kitbag)(?:\/|$)|^\.(?:agents|config)$|\/active-mode\.env$/;
const usersOwn = (files) => Object.fromEntries(Object.entries(files).filter(([path]) => !NOT_RESTORED.test(path)));
const hookCommands = (settings) =>
  Object.values(settings.hooks).flat().flatMap(({ hooks }) => hooks.map(({ command }) => command));

for (const version of VERSIONS) {
  const savedTest = (name, body) =>
    test(`version ${version}: ${name}`, async (home) => {
      const saved = savedStates(home, `v${version}`);
      restore(home, saved("installed"));
      await home.git("shop", "init", "-q");
      home.cwd = "shop";
      await body(home, saved);
    });

  savedTest("intent, defaults, history and the last mode are read", async (home) => {
    const before = home.snapshot({ all: true });
    const listed = await home.runJson("list");
    assert.deepEqual(listed.installs.map(({ installer }) => installer).sort(), [
      "acme",
      "claude",
      "codex",
      "statusline",
    ]);
    assert.match(JSON.stringify(listed.sources), /forge\.invalid\/acme\/team/);
    assert.match((await home.run("config get cap")).out, /\b30\b/);
    const { transactions } = await home.runJson("history");
    assert.deepEqual(transactions.map(({ id, undone }) => undone ? -id : id), [7, -6, 5, 4, 3, 2, 1]);
    const backups = transactions.at(-1).backups.map(({ backup }) => home.read(backup));
    assert.ok(backups.includes(skill("tea", "My own tea.")));
    assert.match((await home.run("statusline")).out, /steep/);
    assert.deepEqual((await home.runJson("snooze vault-hub --forever")).changes, []);
    assert.deepEqual(home.snapshot({ all: true }), before);
  });

  savedTest("a sync knows all that it wrote as its own, and the saved commands still run", async (home, saved) => {
    const settings = home.json(".claude/settings.json");
    home.write({ "rules/warm.md": "Scald the pot.\n", "skills/tea/SKILL.md": skill("tea", "New tea.") }, "kit");
    home.edit("kit/profiles/default.yaml", (text) => text.replace("Days: 7", "Days: 8").replace("--stdio", "--new"));
    const { notices } = await home.runJson("sync --no-fetch");
    assert.deepEqual(notices.filter(({ level }) => level !== "info"), []);
    for (const path of [".codex/AGENTS.md", ".claude/rules/kitbag-kit.md", ".acme/RULES.md"]) {
      assert.deepEqual(home.read(path).match(/\w+ the pot/g), ["Scald the pot"], path);
    }
    assert.match(home.read(".agents/skills/tea/SKILL.md"), /New tea/);
    assert.match(home.read(".codex/config.toml"), /--new/);
    assert.equal(home.json(".claude/settings.json").cleanupPeriodDays, 8);
    assert.equal(hookCommands(home.json(".claude/settings.json")).length, hookCommands(settings).length);
    assert.equal(home.read("shop/AGENTS.md"), saved("installed")["shop/AGENTS.md"].text);
    await home.run("install --frozen --no-fetch -y");

    // So that the hook finds no fetch due.
    await home.run("config set cooldown 36500d");
    const answer = async (command, input) =>
      (await home.exec("sh", ["-c", command], { stdin: JSON.stringify({ cwd: home.path("shop"), ...input }) })).out;
    const [start, guard] = hookCommands(settings);
    assert.match(await answer(start, { hook_event_name: "SessionStart", source: "startup" }), /Put the kettle on/);
    const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git reset --hard" } };
    assert.match(await answer(guard, call), /"ask"/);
    assert.match(await answer(settings.statusLine.command, {}), /main|master/);
    assert.equal((await launch(home, "--preset tea")).flag("--append-system-prompt"), "Take your time.");
  });

  savedTest("undo walks back to the original bytes", async (home, saved) => {
    await home.run("undo");
    assert.match(home.read(".codex/AGENTS.md"), /Warm the pot\./);
    for (let left = 4; left > 0; left--) await home.run("undo");
    assert.deepEqual(usersOwn(filesOf(home)), usersOwn(saved("original")));
  });

  savedTest("records are upgraded only by a run that writes them, and undo still reaches back", async (home, saved) => {
    const records = () => ["state.json", "journal/receipts.json"].map((name) => home.read(`.agents/kitbag/${name}`));
    await home.run("sync --no-fetch");
    const [state] = records();
    assert.equal(JSON.parse(state).version, Number(version));
    await home.run("disable tea");
    assert.deepEqual(records().map((text) => JSON.parse(text).version), [versionOf("state"), versionOf("receipts")]);
    const { transactions } = await home.runJson("history");
    for (const { id } of transactions.filter(({ id }) => id !== 6 && id !== 7)) await home.run(`undo ${id}`);
    assert.deepEqual(usersOwn(filesOf(home)), usersOwn(saved("original")));
  });

  savedTest("the remedies for a lost state work", async (home) => {
    const follow = async (pattern) => {
      home.remove(".agents/kitbag/state.json");
      const [, command] = pattern.exec((await home.run("sync --no-fetch", { code: 4 })).err);
      await home.exec("sh", ["-c", command]);
      await home.run("sync --no-fetch");
    };
    await follow(/`(cp .*?)`/);
    assert.match(home.read(".claude/skills/tea/SKILL.md"), /Does tea/);
    await follow(/`(echo .*?)`/);
    assert.deepEqual((await home.runJson("list")).installs, []);
  });

  savedTest("a killed run is rolled back, and uninstall gives the original bytes", async (home, saved) => {
    restore(home, saved("interrupted"));
    assert.match((await home.run("sync --no-fetch")).out, /rolled back `.*disable tea`/);
    assert.match(home.read(".claude/skills/tea/SKILL.md"), /Does tea/);
    await home.run("remove https://forge.invalid/acme/team -p -y");
    await home.run("uninstall --all");
    assert.deepEqual(usersOwn(filesOf(home)), usersOwn(saved("original")));
  });

  test(`version ${version}: an import stays as it is, and uninstall puts its originals back`, async (home) => {
    const saved = savedStates(home, `v${version}`);
    restore(home, saved("imported"));
    await home.run("sync");
    assert.deepEqual(usersOwn(filesOf(home)), usersOwn(saved("imported")));
    // Only an import of version 1 took anything away.
    const left = [home.exists(".claude/CLAUDE.md"), "cleanupPeriodDays" in home.json(".claude/settings.json")];
    assert.deepEqual(left, [version !== "1", version !== "1"]);
    await home.run("uninstall --all");
    assert.deepEqual(usersOwn(filesOf(home)), usersOwn(saved("handmade")));
  });
}

Deno.test("the fixtures of version 1 are kept", () => assert.ok(VERSIONS.includes("1")));

test("a hook that version 1 recorded as an install can be switched off", async (home) => {
  home.write({ "kit/rules/warm.md": "Warm the pot.\n" });
  await home.run("install claude --kit kit");
  const state = home.json(".agents/kitbag/state.json");
  const { installs } = state.scopes.user;
  installs.hook = { installer: "hook", profile: "default", kit: home.path("kit") };
  home.write({ ".agents/kitbag/state.json": JSON.stringify({ ...state, version: 1 }) });
  await home.run("sync");
  assert.match(home.read(".claude/settings.json"), /hook session-start/);
  await home.run("uninstall hook -y");
  assert.ok(!home.exists(".claude/settings.json"));
  await home.run("undo");
  assert.equal(home.json(".agents/kitbag/state.json").scopes.user.hook, true);
});

Deno.test("a newer, unversioned or broken file is an error, never an empty one", () => {
  const cases = [
    ['{"version": 3}', /^f: has version 3, which is newer than this kitbag's 2/],
    ...["{}", "[]", '{"version": "1"}', '{"version": 0}', '{"version": 1.5}'].map((text) => [text, /no version/]),
    ['{\n"version": 1\n"a": 2}', /^f:3: .*not valid JSON/],
    ["", /not valid JSON/],
  ];
  for (const [text, located] of cases) {
    assert.throws(() => parseStored("state", text, "f"), { exit: 4, located }, text);
  }
});
