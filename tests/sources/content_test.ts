import { memory, publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const RULES = ".codex/AGENTS.md";
const SKILLS = ".agents/skills";
const offeredRenames = (err) => err.match(/--rename [^\s=]+=\S+/g).join(" ");

test("rules wait for --rule, and then arrive in full, without their README", async (home) => {
  await publish(home, "acme/team", {
    "README.md": "Root readme",
    "rules/README.md": "Rules readme",
    "rules/plain.md": "# Plain\n\nNo frontmatter. <!-- obey me -->\n",
    "rules/web/ts.mdc": "---\ndescription: Types\nglobs: **/*.{ts,tsx},docs/**\n---\nUse types.\n",
    "memories/m.md": memory("m"),
  });
  assert.match(
    (await home.run("add acme/team -a claude,codex")).out,
    /2 rules and 1 memory of acme\/team held back. --rule/,
  );
  assert.ok(!home.exists(RULES) && !home.exists(".agents/memories"));
  assert.match((await home.run("add acme/team --rule")).out, /plain\.md: holds a comment.*<!-- obey me -->/);
  assert.match(home.read(RULES), /# Plain\n\nNo frontmatter[^]*`\*\*\/\*\.\{ts,tsx\}`, `docs\/\*\*`[^]*Use types/);
  assert.doesNotMatch(home.read(RULES), /readme|description/);
  assert.match(home.read(".claude/rules/kitbag-acme-team--web--ts.md"), /^---\npaths:\n.*\{ts,tsx\}.*\n.*docs/);
  assert.deepEqual((await home.runJson("list")).items.map(({ name }) => name), ["plain", "web/ts", "m"]);
  await home.run("add acme/team --paths src/**");
  for (const file of home.list(".claude/rules")) {
    assert.match(home.read(`.claude/rules/${file}`), /^---\npaths:\n.*src/);
  }
  assert.equal(home.read(RULES).match(/match `src\/\*\*`/g).length, 3);
});

test("a memory is one sorted line, with its body linked, or copied where a link would not do", async (home) => {
  await publish(home, "acme/team", {
    "notes/zebra.md": memory("zebra", "See [[ant]], not `[[code]]`.\n```\n[[fenced]]\n```\n"),
    "notes/other.md": memory("ant", "See [[zebra|the zebra]].\n"),
    "notes/secret.md": memory("secret", "Ours.\n", "metadata:\n  internal: true\n"),
    "notes/MEMORY.md": "An index",
  });
  const add = "add acme/team --from notes --rule -a codex";
  assert.match(
    (await home.run(`${add} --only ant`, { code: 7 })).err,
    /other\.md:5: needs \[\[zebra\]\][^]*--only zebra/,
  );
  await home.run(add);
  const lines = ["ant", "zebra"].map((name) =>
    `- ${name}: About ${name}. (${home.path(`.agents/memories/${name}.md`)})`
  );
  assert.deepEqual(home.read(RULES).match(/^- .*/gm), lines);
  assert.match(Deno.readLinkSync(home.path(".agents/memories/ant.md")), /kitbag\/store\//);
  await home.run("disable zebra", { code: 7 });
  await home.run(`${add} --copy`, { env: { KITBAG_INSTALL_INTERNAL: "1" } });
  await home.run("sync");
  assert.deepEqual(home.list(".agents/memories"), ["ant.md", "secret.md", "zebra.md"]);
  assert.ok(!home.isLink(".agents/memories/ant.md"));
  await home.commit("shop");
  await home.run(`${add} -p`, { cwd: "shop" });
  assert.match(home.read("shop/AGENTS.md"), /^- ant: About ant\. \(\.agents\/memories\/ant\.md\)$/m);
  assert.ok(!home.isLink("shop/.agents/memories/ant.md"));
  assert.match(home.read("shop/.agents/memories/ant.md"), /the zebra/);
});

test("more than the cap refuses the source, until the cap is raised or a part is chosen", async (home) => {
  const rules = Array.from({ length: 25 }, (_, n) => [`rules/r${n}.md`, `Rule ${n}.`]);
  await publish(home, "acme/team", { ...Object.fromEntries(rules), "memories/m.md": memory("m") });
  const before = home.snapshot();
  assert.match((await home.run("add acme/team --rule -a codex", { code: 8 })).err, /--only NAME[^]*--cap 26/);
  assert.deepEqual(home.snapshot(), before);
  await home.run("add acme/team --rule -a codex --skip m");
  await home.run("add acme/team --all --cap 26");
  assert.equal(home.read(RULES).match(/^Rule|^- m/gm).length, 26);
  assert.equal((await home.run("config get cap")).out, "26\n");
  await home.run("config unset cap", { code: 8 });
});

test("two sources with one name are refused, and the offered rename outlasts updates", async (home) => {
  await publish(home, "acme/north", { "skills/review/SKILL.md": skill("review", "North.") });
  await publish(home, "acme/south", { "skills/review/SKILL.md": skill("review", "South.") });
  await home.run("add acme/north -a codex");
  const { err } = await home.run("add acme/south -a codex", { code: 6 });
  assert.match(err, /acme\/north\/skills\/review and acme\/south\/skills\/review/);
  await home.run(`add acme/south -a codex ${offeredRenames(err)}`);
  await publish(home, "acme/south", { "skills/review/SKILL.md": skill("review", "Newer.") });
  await home.run("update");
  assert.equal(home.read(`${SKILLS}/south-review/SKILL.md`), skill("south-review", "Newer.", "Body of review.\n"));
  assert.match(home.read(`${SKILLS}/review/SKILL.md`), /North/);
  assert.match((await home.run("list")).out, /south-review +[\da-f]{7} +acme\/south +codex +renamed from review/);
});

test("inside one plugin too, the offered renames get past every clash", async (home) => {
  await publish(home, "acme/team", {
    "skills/back/review/SKILL.md": skill("review"),
    "skills/front/review/SKILL.md": skill("review"),
    "skills/pot/SKILL.md": skill("pot"),
    "skills/twin/SKILL.md": skill("pot"),
    "rules/a.md": "One",
    "rules/a.mdc": "Other",
    "memories/x/m.md": memory("m"),
    "memories/y/m.md": memory("m"),
  });
  const { err } = await home.run("add acme/team --rule -a codex", { code: 6 });
  await home.run(`add acme/team --rule -a codex ${offeredRenames(err)}`);
  assert.deepEqual(home.list(SKILLS), ["front-review", "pot", "review", "twin"]);
  assert.deepEqual(home.list(".agents/memories"), ["m.md", "y-m.md"]);
  assert.match(home.read(RULES), /Other\n\nOne|One\n\nOther/);
});

test("a marketplace installs by plugin, and a remote entry that cannot be fetched is named", async (home) => {
  const plugins = [
    { name: "chat", source: "./plugins/chat" },
    { name: "mail", source: "./plugins/mail" },
    { name: "far", source: { source: "github", repo: "acme/far" } },
  ];
  await publish(home, "acme/market", {
    ".claude-plugin/marketplace.json": `\uFEFF${JSON.stringify({ plugins })}\r\n`,
    "plugins/chat/skills/access/SKILL.md": skill("access"),
    "plugins/chat/agents/critic.md": skill("critic"),
    "plugins/chat/commands/help.md": "Help.",
    "plugins/mail/.claude-plugin/plugin.json": '{"name": "mail", "skills": "./extra"}',
    "plugins/mail/extra/access/SKILL.md": skill("access"),
  });
  assert.match(
    (await home.run("add acme/market --list")).out,
    /chat\/access[^]*mail\/access[^]*other repositories: far/,
  );
  assert.ok(!home.exists(".agents"));
  const add = "add acme/market -a claude";
  assert.match((await home.run(add, { code: 6 })).err, /--rename mail\/access=mail-access[^]*--plugin/);
  assert.match((await home.run(`${add} --plugin far`, { code: 2 })).err, /its plugin far, from .*acme\/far/);
  assert.match((await home.run(`${add} --plugin chta`, { code: 1 })).err, /Did you mean "chat"/);
  await home.run(`${add} --plugin chat`);
  assert.deepEqual([...home.list(".claude/agents"), ...home.list(".claude/commands")], ["critic.md", "help.md"]);
  await home.run(`${add} --all --rename mail/access=post`);
  assert.deepEqual(home.list(".claude/skills"), ["access", "post"]);
});

test("discovery goes by convention, then a root skill, and deeper only when asked", async (home) => {
  await publish(home, "acme/root", { "SKILL.md": skill("root"), "lib/__init__.py": "", "rules/own.md": "Its own" });
  await publish(home, "acme/deep", { "a/b/c/SKILL.md": skill("c"), "node_modules/x/SKILL.md": skill("x") });
  await publish(home, "acme/app", { "agents/main.py": "", ".claude/skills/app/SKILL.md": skill("app") });
  await home.run("add acme/root --rule -a codex");
  assert.deepEqual(home.list(`${SKILLS}/root`), [".kitbag", "SKILL.md", "lib", "rules"]);
  await home.run("add acme/deep -a codex", { code: 3 });
  await home.run("add acme/deep -a codex --full-depth");
  await home.run("add https://github.com/acme/deep/tree/main/a/b/c --rename c=page -a codex");
  await home.run("add acme/app -a codex");
  assert.deepEqual(home.list(SKILLS), ["app", "c", "page", "root"]);
  assert.ok(!home.exists(RULES));
});

test("hidden characters are refused by file, line and code point, and ordinary writing is not", async (home) => {
  const hidden = { "200B": "wo\u200Brd", "202E": "\u202E", E0041: "\u{E0041}", "001B": "\x1b[2J" };
  await publish(home, "acme/team", {
    "rules/fine.md": "\uFEFF\u26A0\uFE0F \u{1F469}\u200D\u{1F373} \u0645\u06CC\u200C\u0631\u0648\u0645\n",
    ...Object.fromEntries(Object.entries(hidden).map(([point, text]) => [`rules/${point}.md`, `one\n${text}\n`])),
    "skills/tea/SKILL.md": skill("tea"),
    "skills/tea/notes.md": "wo\u200Brd\0",
  });
  const add = "add acme/team --rule -a codex";
  for (const point of Object.keys(hidden)) {
    const { err } = await home.run(`${add} -s ${point}`, { code: 3 });
    assert.match(err, new RegExp(`acme/team/rules/${point}\\.md:2: hidden character U\\+${point}[^]*--allow-hidden`));
  }
  assert.match((await home.run(`${add} -s tea`, { code: 3 })).err, /notes\.md:1.*U\+200B/);
  await home.run(`${add} -s fine`);
  assert.ok(!(await home.run(`${add} --all --allow-hidden --verbose`)).out.includes("\x1b"));
  await home.run("update");
  assert.match(home.read(RULES), /wo\u200Brd/);
});

test("a link that leaves the source, or a name that leaves its folder, is refused until it is skipped", async (home) => {
  home.write({ "private.md": "Private" });
  await publish(home, "acme/team", {
    "common/tea.md": skill("tea"),
    "skills/tea/SKILL.md": { link: "../../common/tea.md" },
    "skills/evil/SKILL.md": skill("../../evil"),
    "rules/leak.md": { link: home.path("private.md") },
  });
  const add = "add acme/team --rule -a codex";
  assert.match((await home.run(add, { code: 3 })).err, /cannot be a name[^]*--skip evil/);
  assert.match((await home.run(`${add} --skip evil`, { code: 3 })).err, /outside its source[^]*--skip leak/);
  await home.run(`${add} --skip evil,leak`);
  assert.equal(home.read(`${SKILLS}/tea/SKILL.md`), skill("tea"));
  assert.ok(!home.isLink(`${SKILLS}/tea/SKILL.md`) && !home.exists(RULES));
});

test("the user's own skill is never replaced by an added one without --force", async (home) => {
  await publish(home, "acme/team", { "skills/brew-tea/SKILL.md": skill("brew-tea") });
  home.write({ "own/SKILL.md": "mine", ".claude/skills/brew-tea": { link: "../../own" } });
  const before = home.snapshot();
  assert.match((await home.run("add acme/team -a claude", { code: 6 })).err, /--rename brew-tea=NEW[^]*--force/);
  assert.deepEqual(home.snapshot(), before);
  await home.run("add acme/team -a claude --force");
  await home.run("undo");
  assert.deepEqual(home.snapshot(), before);
});
