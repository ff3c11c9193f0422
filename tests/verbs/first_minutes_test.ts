// What a new user meets.
import { assert, KITBAG as WORDS, skill, test } from "../support/home.ts";
import { terminalTest } from "../support/terminal.ts";

const KITBAG = WORDS.map((word) => `'${word}'`).join(" ");
const MANIFEST = ".config/kitbag/profiles/default.yaml";

terminalTest("init offers to import, then the hook and the statusline, and shows the plan", async (home, pane) => {
  home.write({ ".claude/skills/tea/SKILL.md": skill("tea"), ".codex/AGENTS.md": "Warm the pot.\n" });
  await pane.type(`${KITBAG} init`);
  for (
    const [question, key] of [[/Found Claude Code, Codex, with 2 things/, "Enter"], [/every session/, "y"], [
      /statusline/,
      "y",
    ]]
  ) {
    await pane.sees(question);
    await pane.keys(key);
  }
  await pane.sees(/Go ahead/);
  assert.ok(!home.exists(MANIFEST));
  await pane.keys("y");
  await pane.sees(/takes it back\.\nNext: /);
  assert.match(home.read(MANIFEST), /statusline[^]*session-start|session-start[^]*statusline/);
  assert.ok(home.exists(".config/kitbag/skills/tea/SKILL.md") && home.exists(".config/kitbag/.git"));
  assert.deepEqual(Object.keys(home.json(".claude/settings.json")).sort(), ["hooks", "statusLine"]);
  assert.deepEqual((await home.runJson("sync")).changes, []);
});

terminalTest("init gives the starter to the agents that are there, and a no leaves nothing", async (home, pane) => {
  home.write({ ".gemini/.keep": "" });
  for (const answer of ["n", "y"]) {
    await pane.type(`clear; ${KITBAG} init`);
    for (
      const [question, key] of [[/◆.*get the starter/, "Enter"], [/◆.*every session/, "n"], [/◆.*statusline/, "n"], [
        /◆.*Go ahead/,
        answer,
      ]]
    ) {
      await pane.sees(question);
      await pane.keys(key);
    }
    await pane.sees(answer === "y" ? /Next: / : /Nothing was changed/);
    assert.deepEqual([MANIFEST, ".gemini/GEMINI.md", ".pi"].map((path) => home.exists(path)), [
      answer === "y",
      answer === "y",
      false,
    ]);
  }
});

terminalTest("a bare install asks before it puts the starter in a home", async (home, { type, sees, keys }) => {
  await type(`${KITBAG} install`);
  await sees(/this is the starter[^]*Go ahead/);
  await keys("n");
  await sees(/Nothing was changed/);
  assert.ok(!home.exists(".codex"));
});

test("bare kitbag fits half a screen, with the daily verbs first", async (home) => {
  const { out } = await home.run([]);
  assert.ok(out.split("\n").length < 22);
  assert.match(out, /EVERY DAY\n {2}init [^]*MORE[^]*uninstall/);
});

test("a plan has one line for each file, calls no old file new, and repeats no note", async (home) => {
  home.write({
    ".codex/config.toml": 'model = "m"\n',
    "kit/profiles/default.yaml":
      "sources: [{ from: ., rule: true }]\nmcp: { a: { command: sh }, b: { command: sh } }\n",
    "kit/skills/tea/SKILL.md": skill("tea"),
  });
  const { out } = await home.run("install codex --kit kit");
  assert.deepEqual(out.match(/.*config\.toml.*/g), ["~ update  ~/.codex/config.toml  MCP server a, MCP server b"]);
  assert.match(out, /skill list/);
  home.write({ "kit/rules/tea.md": "Warm the pot.\n" });
  assert.doesNotMatch((await home.run("sync")).out, /skill list/);
  assert.equal((await home.run("sync")).out, "Nothing to do.\n");
});

test("a bad command line or value is explained in kitbag's own words", async (home) => {
  home.write({ "kit/profiles/default.yaml": "hooks: [{ session-start: true }]\n" });
  for (
    const [line, said] of [
      ["history -p", "unknown flag -p"],
      ["install --kit", "--kit needs a value"],
      ["install --kit a --kit b", "--kit is given twice"],
      ["sync --check=maybe", "--check takes no value but false"],
      ["sync now", '"now" is a word too many: sync takes only flags'],
      ["add", "add needs SOURCE"],
      ["install codex --kit kit", 'unknown value {"session-start":true}'],
    ]
  ) assert.ok((await home.run(line, { code: 1 })).err.includes(said), line);
});

test("a file that a run makes and then edits has one line, as new", async (home) => {
  const { text } = await home.run("new profile local --provider ollama");
  assert.match(text.match(/.*provider\.env {2}.*/g).join("\n"), /^\+ create [^\n]*the token[^\n]*$/);
  assert.doesNotMatch(text, /warning/);
  await home.run("undo");
  home.write({ ".claude/CLAUDE.md": "Mine.\n" });
  assert.match((await home.run("import --verbose")).out, /\+ create .*default\.yaml/);
});

terminalTest("a plan that was agreed to is not shown again", async (home, { type, sees, keys }) => {
  home.write({ "kit/profiles/default.yaml": "sources: [{ from: ., rule: true }]\n", "kit/rules/tea.md": "Tea.\n" });
  await home.run("install codex --kit kit");
  await type(`${KITBAG} uninstall codex`);
  await sees(/AGENTS\.md[^]*Go ahead/);
  await keys("y");
  await sees(/Yes\s+\d removed[^\n]*takes it back/);
});
