// After an install that gave no warning, `doctor` finds no problem, whatever the home and the project hold.
import * as fc from "../support/fast_check.ts";
import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { assert, skill, test } from "../support/home.ts";

const SEED = Number(Deno.env.get("KITBAG_TEST_SEED") ?? 7);
const RUNS = Number(Deno.env.get("KITBAG_TEST_RUNS") ?? 20);

const KIT = {
  "profiles/default.yaml": "sources: [{ from: ., rule: true }]\n",
  "rules/tabs.md": "Indent with tabs.\n",
  "rules/jam.md": '---\npaths: ["pantry/**"]\n---\nLabel every jar.\n',
  "skills/brew/SKILL.md": skill("brew"),
};

const own = (...paths) => Object.fromEntries(paths.map((path) => [path, `The user's own ${path}.\n`]));
const geminiReads = (...fileName) => JSON.stringify({ context: { fileName } });
const codexFallsBackTo = (name) => ({ ".codex/config.toml": `project_doc_fallback_filenames = ["${name}"]\n` });

/** Each list is one choice, of files by their path in the home folder. */
const CHOICES = {
  claude: [
    own("shop/CLAUDE.md"),
    own("shop/.claude/CLAUDE.md"),
    own("shop/CLAUDE.local.md"),
    own("CLAUDE.md"),
    { "shop/CLAUDE.md": "" },
    { "shop/CLAUDE.md": "@AGENTS.md\n" },
    { "shop/CLAUDE.md": "Read @AGENTS.md.\n" },
    { "shop/CLAUDE.md": "Ours.\n\n<!-- @AGENTS.md -->\n" },
    { "shop/CLAUDE.md": "Write `@AGENTS.md` to import.\n" },
    { "shop/CLAUDE.md": "@docs/a.md\n", "shop/docs/a.md": "@../AGENTS.md\n" },
    { "shop/CLAUDE.md": { link: "AGENTS.md" }, ...own("shop/AGENTS.md") },
  ],
  agents: [own("shop/AGENTS.md"), { "shop/AGENTS.md": "" }, own("shop/AGENTS.override.md"), own("shop/AGENT.md")],
  fallback: [
    { ...codexFallsBackTo("TEAM.md"), ...own("shop/TEAM.md") },
    codexFallsBackTo("CLAUDE.md"),
    codexFallsBackTo("GEMINI.md"),
  ],
  gemini: [
    own("shop/GEMINI.md"),
    { "shop/GEMINI.md": "@./AGENTS.md\n" },
    { "shop/.gemini/settings.json": geminiReads("AGENTS.md") },
    { ".gemini/settings.json": geminiReads("CONTEXT.md", "AGENTS.md") },
  ],
  others: [
    own("shop/.cursorrules"),
    own("shop/.clinerules"),
    own("shop/WARP.md"),
    own("shop/.github/copilot-instructions.md"),
    { "shop/QWEN.md": "See @AGENTS.md, too.\n" },
  ],
  user: [
    own(".claude/CLAUDE.md"),
    own(".codex/AGENTS.md", ".pi/agent/CLAUDE.md"),
    own(".codex/AGENTS.override.md"),
    { ".claude/CLAUDE.md": "@~/.codex/AGENTS.md\n" },
    { ".codex/AGENTS.md": { link: "../.claude/CLAUDE.md" }, ...own(".claude/CLAUDE.md") },
  ],
  skills: [
    { ".agents/skills/mine/SKILL.md": skill("mine") },
    { ".claude/skills": { link: "../.agents/skills" }, ".agents/skills/mine/SKILL.md": skill("mine") },
    { "shop/.claude/skills": { link: "../.agents/skills" }, "shop/.agents/skills/ours/SKILL.md": skill("ours") },
  ],
};

const sometimes = (values) => fc.option(fc.constantFrom(...values), { freq: 2, nil: {} });
const situations = fc.record({
  scopes: fc.constantFrom(["-p"], ["-p"], ["-g"], ["-g", "-p"], ["-p", "-g"]),
  // Claude and Codex have the most ways to read a file, so most cases have them.
  main: fc.constantFrom(["claude", "codex"], ["claude", "codex"], ["claude"], ["codex"], []),
  more: fc.subarray(BUILT_IN_AGENTS.slice(2).map(({ id }) => id), { maxLength: 3 }),
  choices: fc.tuple(
    fc.constantFrom({}, ...CHOICES.claude),
    ...Object.values(CHOICES).slice(1).map(sometimes),
  ),
}).filter(({ main, more }) => main.length + more.length > 0);

// Whatever the seed, each way to have a CLAUDE.md or a fallback name is first tried alone.
const examples = [...CHOICES.claude, ...CHOICES.fallback.slice(0, 1)].map((files) => (
  { scopes: ["-p"], main: ["claude", "codex"], more: [], choices: [files] }
));
const cases = [...examples, ...await fc.sample(situations, { seed: SEED, numRuns: RUNS, unbiased: true })];
for (const [run, { scopes, main, more, choices }] of cases.entries()) {
  test(`doctor finds no problem after an install without a warning (seed ${SEED}, run ${run})`, async (home) => {
    const [agents, files] = [[...main, ...more], Object.assign({}, ...choices)];
    home.write(KIT, "kit");
    home.write(files);
    await home.commit("shop");
    home.cwd = "shop";
    const notices = [];
    for (const scope of scopes) {
      notices.push(...(await home.runJson(["install", ...agents, scope, "--kit", home.path("kit")])).notices);
    }
    const report = await home.runJson("doctor");
    const situation = JSON.stringify({ agents, scopes, files });
    if (!notices.some(({ level }) => level === "warning")) assert.deepEqual(report.problems, [], situation);
    // With no other agent to serve, Claude and Codex can always get a rule from one file of each scope.
    if (more.length > 0) return;
    const twice = report.agents.filter(({ id }) => main.includes(id)).flatMap(({ rules }) =>
      Object.values(Object.groupBy(rules.filter(({ status }) => status === "loaded"), ({ scope }) => scope))
        .map((same) => same.map(({ path }) => path).filter((path) => home.read(path).includes("Indent with tabs.")))
        .filter((paths) => paths.length > 1)
    );
    assert.deepEqual(twice, [], situation);
  });
}
