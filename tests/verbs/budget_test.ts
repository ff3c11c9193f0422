import { assert, skill, test } from "../support/home.ts";

const budget = async (home, agent) => (await home.runJson(`budget -a ${agent}`)).agents[0];
const manySkills = (count, length) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => `s${100 + index}`)
      .map((name) => [`${name}/SKILL.md`, skill(name, "d".repeat(length))]),
  );

test("every byte of a rule file goes to its source, and the command takes an item away", async (home) => {
  home.write({
    "kit/rules/big.md": `${"é".repeat(500)}\n`,
    "kit/rules/small.md": "Small.\n",
    ".gemini/GEMINI.md": "Mine.\n",
  });
  await home.run("install gemini --kit kit");
  const before = await budget(home, "gemini");
  assert.equal(before.bytes, Deno.statSync(home.path(".gemini/GEMINI.md")).size);
  assert.equal(before.tokens, Math.ceil(before.bytes / 4));
  assert.deepEqual(before.sources[0], { source: "kit", ours: true, bytes: 1006, tokens: 252 });
  assert.equal(before.sources.find(({ ours }) => !ours).source, home.path(".gemini/GEMINI.md"));
  assert.equal(before.items[0].command, "kitbag disable big");
  assert.match((await home.run("budget")).out, /1,000 B +rule big +`.* disable big`/);
  await home.run("disable big");
  assert.equal((await budget(home, "gemini")).bytes, before.bytes - 1002);
});

test("what is scoped, shadowed or stripped costs nothing, and an import does", async (home) => {
  home.write({
    ".claude/CLAUDE.md": "<!-- a long comment -->\n@more.md\n",
    ".claude/more.md": "12345\n",
    ".claude/rules/web.md": "---\npaths: web/**\n---\nWeb.\n",
    ".codex/AGENTS.md": "Shadowed.\n",
    ".codex/AGENTS.override.md": "123\n",
  });
  const sizes = async (agent) =>
    (await budget(home, agent)).items.filter(({ kind }) => kind === "file").map(({ bytes }) => bytes);
  assert.deepEqual(await sizes("claude"), [9, 6]);
  assert.deepEqual(await sizes("codex"), [4]);
});

test("Codex sends names alone, and with descriptions on it trims them evenly", async (home) => {
  home.write(manySkills(100, 300), ".agents/skills");
  const bare = await budget(home, "codex");
  assert.deepEqual([bare.cut, bare.bytes < 5000], [[], true]);
  home.write({ ".codex/config.toml": "[features]\nomit_skill_descriptions = false\n" });
  const { cut, bytes, limits: [list] } = await budget(home, "codex");
  assert.equal(cut.length, 100);
  assert.equal(new Set(cut.map(({ kept }) => kept)).size, 1);
  assert.ok(list.used > list.limit && bytes <= list.limit && bytes > list.limit - 100);
  assert.match(
    (await home.run("budget")).out,
    /█{20} \d+% +skill list.*\n +100 descriptions cut: s100, s101, s102 and 97 more/,
  );
  home.write({ ".codex/config.toml": "[skills]\nmax_context_tokens = 500\n" });
  assert.deepEqual((await budget(home, "codex")).cut.at(-1), { name: "s199", length: 300, kept: 0, listed: false });
});

test("in Claude's full list the last skills keep only their names", async (home) => {
  home.write(manySkills(60, 500), ".claude/skills");
  const { cut } = await budget(home, "claude");
  assert.deepEqual([60 - cut.length, cut.every(({ kept, listed }) => kept === 0 && listed)], [46, true]);
  home.write({ ".claude/settings.json": '{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "60000"}}' });
  assert.deepEqual((await budget(home, "claude")).cut, []);
});

test("past its limit dsh drops the user's file whole", async (home) => {
  home.write({ ".dsh/AGENTS.md": "u".repeat(30_000), "shop/.git/HEAD": "", "shop/AGENTS.md": "p".repeat(40_000) });
  home.cwd = home.path("shop");
  const { bytes, limits } = await budget(home, "dsh");
  assert.deepEqual([bytes, limits], [40_000, [{ name: "rules", used: 70_000, limit: 65_536 }]]);
});

test("the figure by which an install warns of Codex's skill list is shown too", async (home) => {
  home.write(manySkills(24, 1000), ".agents/skills");
  home.write({ "team/skills/tea/SKILL.md": skill("tea") });
  home.write({ ".codex/config.toml": "[features]\nomit_skill_descriptions = false\n" });
  const [, warned] = /skill list: (\d+) of/.exec((await home.run("add ./team -a codex")).out);
  const { limits: [sent] } = await budget(home, "codex");
  assert.deepEqual([sent.used > sent.limit, sent.used], [true, Number(warned)]);
});
