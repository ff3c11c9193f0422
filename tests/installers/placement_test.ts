// Where rules and skills go, when agents share files, read several, or hide one behind another.
import { parseYaml } from "../../src/formats/yaml.ts";
import { assert, skill, test } from "../support/home.ts";

const RULE = "Warm the pot first.";
const OWN = "Our shop closes at five.\n";
const KIT = {
  "profiles/default.yaml": "sources: [{ from: ., rule: true }]\n",
  "rules/tea.md": `${RULE}\n`,
  "skills/oolong/SKILL.md": skill("oolong"),
};

/** Installs the kit from inside the repository `shop`. */
async function install(home, line, { files = {}, ...options } = {}) {
  if (!home.exists("shop/.git")) await home.commit("shop");
  home.write(KIT, "kit");
  home.write(files);
  home.cwd = home.path("shop");
  return await home.run(`install ${line} --kit ../kit -y`, options);
}

/** The files outside the kit that hold a text. */
const holding = (home, text) =>
  Object.entries(home.snapshot()).filter(([path, bytes]) => !path.startsWith("kit/") && bytes.includes(text))
    .map(([path]) => path).sort();

test("agents that read AGENTS.md share one block and one skill, until the last of them leaves", async (home) => {
  await install(home, "codex opencode pi qwen cline copilot cursor amp zed warp dsh windsurf -p");
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
  assert.equal(home.read("shop/AGENTS.md").split(RULE).length, 2);
  assert.deepEqual(holding(home, "Body of oolong."), ["shop/.agents/skills/oolong/SKILL.md"]);
  await home.run("uninstall codex opencode pi qwen cline copilot cursor amp zed warp dsh -p -y");
  assert.deepEqual(holding(home, RULE), ["shop/.devin/rules/kitbag-kit.md"]);
});

test("Claude shares AGENTS.md only while no CLAUDE.md turns that off", async (home) => {
  await install(home, "claude codex -p");
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
  home.remove("shop/.claude/CLAUDE.md");
  home.write({ "shop/CLAUDE.md": OWN });
  await home.run("sync");
  assert.deepEqual(holding(home, RULE), ["shop/.claude/rules/kitbag-kit.md", "shop/AGENTS.md"]);
  home.write({ "shop/CLAUDE.md": "@AGENTS.md\n" });
  await home.run("sync");
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
});

test("Copilot is served by Claude's rules and skills", async (home) => {
  await install(home, "copilot claude -p");
  assert.deepEqual(holding(home, RULE), ["shop/.claude/rules/kitbag-kit.md"]);
  assert.deepEqual(holding(home, "Body of oolong."), ["shop/.claude/skills/oolong/SKILL.md"]);
});

test("files that are links to one another get one block", async (home) => {
  await install(home, "codex gemini -p", { files: { "shop/AGENTS.md": OWN, "shop/GEMINI.md": { link: "AGENTS.md" } } });
  assert.equal(home.read("shop/AGENTS.md").split(RULE).length, 2);
  assert.ok(home.isLink("shop/GEMINI.md"));
});

test("Gemini's context.fileName is followed", async (home) => {
  const files = { "shop/.gemini/settings.json": '// mine\n{"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}' };
  await install(home, "gemini codex -p", { files });
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
});

for (
  const [line, own, expected] of [
    ["pi -p", "shop/CLAUDE.md", "shop/CLAUDE.md"],
    ["pi -p", "shop/AGENTS.override.md", "shop/AGENTS.override.md"],
    ["pi -g", ".pi/agent/CLAUDE.md", ".pi/agent/CLAUDE.md"],
    ["amp -p", "shop/AGENT.md", "shop/AGENT.md"],
    ["warp -p", "shop/WARP.md", "shop/WARP.md"],
    ["zed -p", "shop/.cursorrules", "shop/.cursorrules"],
    ["zed -p", "shop/GEMINI.md", "shop/GEMINI.md"],
    ["cline -p", "shop/.clinerules", "shop/.cline/rules/kitbag-project-kit.md"],
    ["opencode -p", "shop/CLAUDE.md", "shop/.opencode/rules/kitbag-kit.md"],
    ["opencode -g", ".claude/CLAUDE.md", ".config/opencode/rules/kitbag-kit.md"],
  ]
) {
  test(`${line} neither hides nor is hidden by ${own}`, async (home) => {
    await install(home, line, { files: { [own]: OWN } });
    assert.deepEqual(holding(home, RULE), [expected]);
    assert.deepEqual(holding(home, OWN), [own]);
  });
}

test("OpenCode's rule folder is listed after the user's own instructions", async (home) => {
  const files = { "shop/CLAUDE.md": OWN, "shop/opencode.jsonc": '{"instructions": ["mine.md"]}' };
  await install(home, "opencode -p", { files });
  assert.deepEqual(home.json("shop/opencode.jsonc").instructions, ["mine.md", ".opencode/rules/kitbag-*.md"]);
  assert.ok(!home.exists("shop/opencode.json"));
});

test("where Codex needs an AGENTS.md that hides CLAUDE.md from Pi, it carries a copy", async (home) => {
  const { out } = await install(home, "codex pi opencode -p", { files: { "shop/CLAUDE.md": OWN } });
  assert.match(out, /hides CLAUDE.md from Pi/);
  assert.equal(home.read("shop/AGENTS.md").split(OWN).length, 2);
  home.write({ "shop/CLAUDE.md": "Now at six.\n" });
  await home.run("sync");
  assert.match(home.read("shop/AGENTS.md"), /Now at six/);
  assert.doesNotMatch(home.read("shop/AGENTS.md"), /five/);
  await home.run("uninstall codex pi -p -y");
  assert.ok(!home.exists("shop/AGENTS.md"));
});

test("the copy stays when the user writes beside it, and ends when they delete it", async (home) => {
  await install(home, "codex pi -p", { files: { "shop/CLAUDE.md": OWN } });
  home.edit("shop/AGENTS.md", (text) => `${text}One more line.\n`);
  await home.run("sync --check");
  home.edit("shop/AGENTS.md", (text) => text.replace(/<!-- kitbag:begin copy-of[^]*?kitbag:end.*\n/, ""));
  await home.run("sync --check");
});

test("a file that would outlast our block keeps it, since it hides the next place even when empty", async (home) => {
  await install(home, "pi -p", { files: { "shop/AGENTS.md": "", "shop/CLAUDE.md": OWN } });
  await home.run("sync --check");
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
  assert.deepEqual(holding(home, OWN), ["shop/AGENTS.md", "shop/CLAUDE.md"]);
  await home.run("uninstall pi -p -y");
  assert.equal(home.read("shop/AGENTS.md"), "");

  await install(home, "zed -p", { files: { "shop/.rules": "Old.\n" } });
  home.edit("shop/.rules", (text) => text.replace("Old.\n", ""));
  await home.run("sync");
  await home.run("doctor --expect tea");
  await home.run("sync --check");
});

test("Zed gets the first of its files that exists, and a folder of that name is none", async (home) => {
  const files = { "shop/.clinerules/a.md": OWN, "shop/.github/copilot-instructions.md": OWN, "shop/AGENTS.md": OWN };
  await install(home, "zed -p", { files });
  assert.deepEqual(holding(home, RULE), ["shop/.github/copilot-instructions.md"]);
  home.write({ "shop/.rules": "" });
  await home.run("sync");
  assert.deepEqual(holding(home, RULE), ["shop/.rules"]);
});

test("each agent's variable moves its files, and a later sync keeps them there", async (home) => {
  const env = {
    GEMINI_CLI_HOME: home.path("gemini"),
    COPILOT_HOME: "~/copilot",
    OPENCODE_CONFIG_DIR: home.path("opencode"),
    PI_CODING_AGENT_DIR: home.path("pi"),
    QWEN_HOME: home.path("qwen"),
    CLINE_DIR: home.path("cline"),
    DSH_HOME: home.path("dsh"),
    XDG_CONFIG_HOME: home.path("xdg"),
  };
  await install(home, "gemini copilot opencode pi qwen cline dsh zed", { env });
  assert.deepEqual(
    holding(home, RULE),
    [
      "cline/rules/kitbag-kit.md",
      "copilot/instructions/kitbag-kit.instructions.md",
      "dsh/AGENTS.md",
      "gemini/.gemini/GEMINI.md",
      "opencode/AGENTS.md",
      "pi/AGENTS.md",
      "qwen/rules/kitbag-kit.md",
      Deno.build.os === "linux" ? "xdg/zed/AGENTS.md" : ".config/zed/AGENTS.md",
    ].sort(),
  );
  // Once moved, Copilot and Gemini no longer read the shared folder.
  assert.deepEqual(
    holding(home, "Body of oolong."),
    [".agents", "copilot", "gemini/.agents"].map((folder) => `${folder}/skills/oolong/SKILL.md`),
  );
  assert.deepEqual((await home.runJson("sync")).changes, []);
});

test("-g on Cursor warns that rules are skipped, and installs the rest", async (home) => {
  assert.match((await install(home, "cursor -g")).text, /Cursor has no file for rules at this scope.*in a project/);
  assert.deepEqual(holding(home, RULE), []);
  assert.deepEqual(holding(home, "Body of oolong."), [".agents/skills/oolong/SKILL.md"]);
});

test("Cursor's globs are split outside braces, and written with each agent's own key", async (home) => {
  const files = { "kit/rules/web.mdc": "---\nglobs: **/*.{ts,tsx},docs/**\nalwaysApply: false\n---\nType it.\n" };
  await install(home, "cursor claude qwen -p", { files });
  await home.commit("stall");
  await home.run("install devin -p --kit ../kit", { cwd: home.path("stall") });
  await home.run("install copilot gemini -g --kit ../kit");
  const globs = "**/*.ts,**/*.tsx,docs/**";
  const frontmatter = (path) => home.read(path).split("---\n")[1];
  assert.equal(frontmatter("shop/.cursor/rules/kitbag-kit--web.mdc"), `globs: ${globs}\nalwaysApply: false\n`);
  assert.equal(frontmatter("shop/.cursor/rules/kitbag-kit.mdc"), "alwaysApply: true\n");
  assert.equal(frontmatter("stall/.devin/rules/kitbag-kit--web.md"), `trigger: glob\nglobs: ${globs}\n`);
  assert.equal(frontmatter(".copilot/instructions/kitbag-kit--web.instructions.md"), `applyTo: "${globs}"\n`);
  for (const folder of [".claude", ".qwen"]) {
    const { paths } = parseYaml(frontmatter(`shop/${folder}/rules/kitbag-kit--web.md`), "", 1);
    assert.deepEqual(paths, ["**/*.{ts,tsx}", "docs/**"]);
  }
  assert.match(home.read(".gemini/GEMINI.md"), /only to files that match `\*\*\/\*\.\{ts,tsx\}`, `docs\/\*\*`/);
});

test("Devin's project rules are split to fit, and what cannot fit is refused", async (home) => {
  const long = (letter, length) => `${letter.repeat(length)}\n`;
  await install(home, "windsurf -p", {
    files: { "kit/rules/a.md": long("a", 7000), "kit/rules/b.md": long("b", 7000) },
  });
  const names = home.list("shop/.devin/rules");
  assert.deepEqual(names, ["kitbag-kit--a.md", "kitbag-kit--b.md", "kitbag-kit--tea.md"]);
  home.write({ "kit/rules/a.md": long("a", 12_000) });
  assert.match((await home.run("sync", { code: 8 })).err, /a.md.*12,?000 characters that Devin reads/);
});

test("text that git does not share is never copied into a file that it does", async (home) => {
  await install(home, "codex pi -p", { files: { "shop/CLAUDE.md": OWN } });
  home.write({ "shop/.git/info/exclude": "CLAUDE.md\n" });
  assert.match((await home.run("sync")).out, /warning: .*hides CLAUDE\.md from Pi, and holds no copy/);
  assert.deepEqual(holding(home, OWN), ["shop/CLAUDE.md"]);
  assert.match((await home.runJson("doctor")).problems[0].remedy, /makes no copy/);
  home.write({ "shop/.git/info/exclude": "CLAUDE.md\nAGENTS.md\n" });
  await home.run("sync");
  assert.deepEqual(holding(home, OWN), ["shop/AGENTS.md", "shop/CLAUDE.md"]);
  home.remove("shop/CLAUDE.md");
  home.write({ "shop/.git/info/exclude": "", "private.md": OWN, "shop/CLAUDE.md": { link: "../private.md" } });
  await home.run("sync --quiet");
  assert.deepEqual(holding(home, OWN), ["private.md"]);
});

test("Cline's folder is not taken for Zed's file of that name", async (home) => {
  await install(home, "cline zed -p");
  assert.deepEqual(holding(home, RULE), ["shop/AGENTS.md"]);
  home.write({ "shop/.clinerules/mine.md": OWN });
  assert.deepEqual((await home.runJson("sync")).changes, []);
});

test("a new file that hides the user's from an agent outside the project is told of, and can be mended", async (home) => {
  await install(home, "opencode pi", { files: { "shop/CLAUDE.md": OWN, "team/rules/t.md": "Team.\n" } });
  const { out } = await home.run("add ../team --rule -p -a codex");
  for (const name of ["OpenCode", "Pi"]) assert.match(out, new RegExp(`warning: .*hides CLAUDE.md from ${name}`));
  const { problems } = await home.runJson("doctor");
  assert.deepEqual(problems.map(({ agent, code }) => `${agent} ${code}`), ["opencode displaced", "pi displaced"]);
  await home.run(/`kitbag ([^`]+)`/.exec(problems[1].remedy)[1]);
  assert.deepEqual(holding(home, OWN), ["shop/AGENTS.md", "shop/CLAUDE.md"]);
  assert.deepEqual((await home.runJson("doctor --expect t")).problems, []);
});

test("a comment that a rule leaves open cannot swallow the next rule", async (home) => {
  await install(home, "claude", { files: { "kit/rules/a.md": "A.\n<!-- to do\n", "kit/rules/b.md": "Use `<!--`.\n" } });
  assert.match(home.read(".claude/rules/kitbag-kit.md"), /^A\.\n<!-- to do\n-->\n\nUse `<!--`\.\n\nWarm/);
});
