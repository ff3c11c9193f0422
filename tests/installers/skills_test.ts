import { load } from "js-yaml";
import { assert, skill, test } from "../support/home.ts";

const SKILLS = ".agents/skills";
const frontmatter = (home, name) => load(home.read(`${SKILLS}/${name}/SKILL.md`).split(/^---\r?$/m)[1]);

test("a skill is copied whole: bytes, exec bits, dotfiles, and links as files", async (home) => {
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  home.write({
    "common/tea.md": skill("tea"),
    "skills/tea/SKILL.md": { link: "../../common/tea.md" },
    "skills/tea/blob": bytes,
    "skills/tea/latin.md": new Uint8Array([0xe9]),
    "skills/tea/lib/__init__.py": "",
    "skills/tea/.env.example": "A=1\n",
    "skills/tea/notes/README.md": "notes\n",
    "skills/tea/pour": { text: "#!/bin/sh\n", mode: 0o755 },
  }, "kit");
  await home.run("install codex --kit kit");
  assert.deepEqual(home.list(`${SKILLS}/tea`), [
    ".env.example",
    ".kitbag",
    "SKILL.md",
    "blob",
    "latin.md",
    "lib",
    "notes",
    "pour",
  ]);
  assert.deepEqual(Deno.readFileSync(home.path(`${SKILLS}/tea/blob`)), bytes);
  assert.deepEqual([...Deno.readFileSync(home.path(`${SKILLS}/tea/latin.md`))], [0xe9]);
  assert.ok(!home.isLink(`${SKILLS}/tea/SKILL.md`));
  assert.equal(home.read(`${SKILLS}/tea/SKILL.md`), skill("tea"));
  assert.ok(home.mode(`${SKILLS}/tea/pour`) & 0o100);
  Deno.chmodSync(home.path("kit/skills/tea/pour"), 0o644);
  await home.run("sync");
  assert.equal(home.mode(`${SKILLS}/tea/pour`) & 0o111, 0);
});

test("a skill at a repository's root keeps its siblings, but not .git", async (home) => {
  await home.commit("tea", { "SKILL.md": skill("tea"), "lib/__init__.py": "" });
  await home.run("install codex --kit tea");
  assert.deepEqual(home.list(`${SKILLS}/tea`), [".kitbag", "SKILL.md", "lib"]);
});

test("an update removes stale files, and keeps the user's additions and edits", async (home) => {
  home.write(
    { "skills/tea/SKILL.md": skill("tea"), "skills/tea/old/a.md": "a", "skills/pot/SKILL.md": skill("pot") },
    "kit",
  );
  await home.run("install codex --kit kit");
  home.write({ "mine.txt": "mine", "SKILL.md": "my edit" }, `${SKILLS}/tea`);
  home.remove("kit/skills/tea/old");
  home.remove("kit/skills/pot");
  home.write({ "new/a.md": "a", "SKILL.md": skill("tea", "Newer.") }, "kit/skills/tea");
  assert.match((await home.run("sync")).out, /tea\/SKILL\.md: kept your edit.*kit\/skills\/tea\/SKILL\.md/);
  assert.deepEqual(home.list(SKILLS), ["tea"]);
  assert.deepEqual(home.list(`${SKILLS}/tea`), [".kitbag", "SKILL.md", "mine.txt", "new"]);
  await home.run("uninstall --all");
  assert.equal(home.read(`${SKILLS}/tea/SKILL.md`), "my edit");
  await home.run("sync --force");
  assert.deepEqual(home.list(`${SKILLS}/tea`), ["mine.txt"]);
});

for (const shape of ["folder", "link"]) {
  for (const back of ["undo", "uninstall --all"]) {
    test(`the user's own skill, a ${shape}, is a conflict; after --force, ${back} brings it back`, async (home) => {
      home.write({ "kit/skills/tea/SKILL.md": skill("tea"), "kit/rules/a.md": "A\n" });
      home.write(
        { "SKILL.md": "mine", "deep/run": { text: "x", mode: 0o750 } },
        shape === "link" ? "own" : `${SKILLS}/tea`,
      );
      if (shape === "link") home.write({ [`${SKILLS}/tea`]: { link: "../../own" } });
      const before = home.snapshot();
      const { err } = await home.run("install codex --kit kit", { code: 6 });
      for (const offer of ["--rename tea=NEW", "--skip tea", "--force"]) assert.ok(err.includes(offer), offer);
      assert.deepEqual(home.snapshot(), before);
      await home.run("install codex --kit kit --force");
      assert.ok(!home.isLink(`${SKILLS}/tea`));
      assert.deepEqual(home.list(`${SKILLS}/tea`), [".kitbag", "SKILL.md"]);
      if (shape === "link") assert.equal(home.read("own/SKILL.md"), "mine");
      await home.run(back);
      assert.deepEqual(home.snapshot(), before);
    });
  }
}

test("--rename and --skip get past a conflict, and are remembered", async (home) => {
  home.write({
    "skills/tea/SKILL.md": skill("tea"),
    "skills/pot/SKILL.md": skill("pot"),
    "skills/cup/SKILL.md": skill("cup", "A cup.", "See kit:tea and ../tea/SKILL.md\n"),
  }, "kit");
  home.write({ "tea/SKILL.md": "mine", "pot/SKILL.md": "mine" }, SKILLS);
  await home.run("install codex --kit kit --skip pto", { code: 1 });
  await home.run("install codex --kit kit --rename tea=../x", { code: 3 });
  await home.run("install codex --kit kit --rename tea=chai --skip pot");
  await home.run("sync");
  assert.equal(frontmatter(home, "chai").name, "chai");
  assert.match(home.read(`${SKILLS}/cup/SKILL.md`), /See chai and \.\.\/chai\/SKILL\.md/);
  assert.equal(home.read(`${SKILLS}/tea/SKILL.md`) + home.read(`${SKILLS}/pot/SKILL.md`), "minemine");
});

test("a folder that already equals ours, or that is its own source, stays the user's", async (home) => {
  home.write({ "kit/skills/tea/SKILL.md": skill("tea"), [`${SKILLS}/tea/SKILL.md`]: skill("tea") });
  const before = home.snapshot();
  for (const kit of ["kit", ".agents"]) {
    await home.run(`install codex --kit ${kit} --force`);
    assert.deepEqual(home.snapshot(), before);
    await home.run("uninstall --all");
    assert.deepEqual(home.snapshot(), before);
  }
});

test("skills are read as people write them, and installed as every agent reads them", async (home) => {
  home.write({
    "bom/SKILL.md": "\uFEFF---\r\nname: bom\r\ndescription: >-\r\n  Folded\r\n  text\r\n---\r\nBody  \r\n",
    "colon/SKILL.md":
      "---\ndescription: Brews tea: green or black\nargument-hint: [leaf] [minutes]\nallowed-tools: Bash\nlicense: MIT\n---\n",
    "hash/SKILL.md": skill("hash", "Fixes ticket #4"),
    "folder/SKILL.md": skill("Other Name"),
    "long/SKILL.md": skill("long", "word ".repeat(300)),
    "manual/SKILL.md": "---\nname: manual\ndescription: By hand.\ndisable-model-invocation: true\n---\n",
    "plain/skill.md": "# Plain\n\nSteeps leaves.\n",
    "group/nested/SKILL.md": skill("nested"),
    "stray/notes.txt": "",
  }, "kit/skills");
  const { out } = await home.run("install codex --kit kit");
  assert.deepEqual(home.list(SKILLS), ["bom", "colon", "hash", "long", "manual", "nested", "other-name", "plain"]);
  assert.equal(home.read(`${SKILLS}/bom/SKILL.md`), home.read("kit/skills/bom/SKILL.md").slice(1));
  assert.deepEqual(frontmatter(home, "colon"), {
    name: "colon",
    description: "Brews tea: green or black",
    license: "MIT",
  });
  assert.equal(frontmatter(home, "hash").description, "Fixes ticket #4");
  assert.equal(frontmatter(home, "other-name").name, "other-name");
  assert.match(frontmatter(home, "long").description, /^(word ){200,204}word…$/);
  assert.equal(frontmatter(home, "manual")["disable-model-invocation"], true);
  assert.deepEqual(load(home.read(`${SKILLS}/manual/agents/openai.yaml`)), {
    policy: { allow_implicit_invocation: false },
  });
  assert.deepEqual(frontmatter(home, "plain"), { name: "plain", description: "Steeps leaves." });
  for (
    const said of [
      /stray: skipped/,
      /colon\/SKILL\.md: description, argument-hint/,
      /plain\/skill\.md: has no description/,
    ]
  ) assert.match(out, said);
});

test("Claude-only references work from the copy, and the plan names those that cannot", async (home) => {
  const body =
    "${CLAUDE_SKILL_DIR}/a.sh ${CLAUDE_PLUGIN_ROOT}/scripts/b.sh ${CLAUDE_PLUGIN_ROOT}/skills/pot/SKILL.md\n" +
    "brew:pot brew:lost ${CLAUDE_PLUGIN_ROOT}/gone.sh\n";
  home.write({
    ".claude-plugin/plugin.json": '\uFEFF{"name": "brew"}\r\n',
    "scripts/b.sh": "b",
    "skills/tea/SKILL.md": skill("tea", "Tea.", body),
    "skills/pot/SKILL.md": skill("pot"),
  }, "kit");
  const { out } = await home.run("install codex --kit kit");
  const copied = (root) =>
    `${root}/tea/a.sh ${root}/tea/.plugin/scripts/b.sh ${root}/pot/SKILL.md\npot brew:lost \${CLAUDE_PLUGIN_ROOT}/gone.sh\n`;
  assert.equal(home.read(`${SKILLS}/tea/SKILL.md`), skill("tea", "Tea.", copied(home.path(SKILLS))));
  assert.equal(home.read(`${SKILLS}/tea/.plugin/scripts/b.sh`), "b");
  assert.match(out, /skill tea: will not work.*gone\.sh, brew:lost/);
  await home.commit("shop");
  await home.run("install codex -p", { cwd: "shop" });
  assert.equal(home.read(`shop/${SKILLS}/tea/SKILL.md`), skill("tea", "Tea.", copied(SKILLS)));
});

test("descriptions are shortened only over budget, longest first, and the budget is remembered", async (home) => {
  const description = (length) => `Brews tea. ${"It also does more. ".repeat(length)}Say "put the kettle on".`;
  for (let n = 0; n < 40; n++) {
    home.write({ [`kit/skills/s${n}/SKILL.md`]: skill(`s${n}`, description(n === 7 ? 40 : 19)) });
  }
  home.write({ "kit/skills/ocha/SKILL.md": skill("ocha", `お茶を淹れます。${"詳しい説明が続きます。".repeat(30)}`) });
  for (let n = 0; n < 5; n++) home.write({ [`.codex/skills/own${n}/SKILL.md`]: skill(`own${n}`, "x".repeat(300)) });
  // Codex lists only names, unless this setting says otherwise.
  assert.doesNotMatch((await home.run("install codex --kit kit")).out, /shortened/);
  const described = "[features]\nomit_skill_descriptions = false\n";
  home.write({ ".codex/config.toml": described });
  assert.match(
    (await home.run("sync")).out,
    /: 2\d{4} of 21760 bytes, with 5 not ours; shortened 1 /,
  );
  assert.equal(frontmatter(home, "ocha").description, "お茶を淹れます。");
  assert.equal(frontmatter(home, "s7").description, description(40));

  home.write({ ".codex/config.toml": `model_context_window = 200000\n${described}` });
  assert.match((await home.run("sync")).out, /15\d{3} of 16000 bytes/);
  assert.equal(frontmatter(home, "s7").description, 'Brews tea. Triggers: "put the kettle on".');
  assert.equal(frontmatter(home, "s9").description, description(19));

  assert.match((await home.run("install codex --skill-budget 8000")).out, /warning: .* of 8000 bytes.*over budget/);
  assert.match((await home.run("sync")).out, /of 8000 bytes/);
  await home.run("install codex --skill-budget 900", { code: 8 });
  await home.run("install codex --skill-budget off");
  await home.run("sync");
  assert.equal(frontmatter(home, "s7").description, description(40));
});

test("unattended, a skill whose scripts changed waits for a person, and text does not", async (home) => {
  home.write({ "tea/SKILL.md": skill("tea"), "tea/run.sh": "old", "pot/SKILL.md": skill("pot") }, "kit/skills");
  await home.run("install codex --kit kit");
  home.write({ "tea/run.sh": "new", "pot/SKILL.md": skill("pot", "Newer.") }, "kit/skills");
  assert.match((await home.run("sync --quiet")).out, /^waiting: .*skill tea.*\n$/);
  assert.equal(home.read(`${SKILLS}/tea/run.sh`), "old");
  assert.equal(frontmatter(home, "pot").description, "Newer.");
  await home.run("sync");
  assert.equal(home.read(`${SKILLS}/tea/run.sh`), "new");
});

test("a link that leaves the source is refused", async (home) => {
  home.write({
    "secret": "s",
    "kit/skills/tea/SKILL.md": skill("tea"),
    "kit/skills/tea/key": { link: "../../../secret" },
  });
  assert.match((await home.run("install codex --kit kit", { code: 3 })).err, /outside its source/);
});

test("a Claude variable that is not rewritten is named, in whatever file it stands", async (home) => {
  home.write({
    "SKILL.md": skill("tea", "Tea.", "Keep notes in ${CLAUDE_PLUGIN_DATA}.\n"),
    "scripts/pour": "#!/bin/sh\ncd ${CLAUDE_SKILL_DIR}\n",
    "pot.json": '{"at": "${CLAUDE_PLUGIN_ROOT}"}',
  }, "kit/skills/tea");
  const { out } = await home.run("install codex --kit kit");
  for (const said of ["${CLAUDE_PLUGIN_DATA}", "CLAUDE_SKILL_DIR in scripts/pour", "CLAUDE_PLUGIN_ROOT in pot.json"]) {
    assert.ok(out.includes(said), out);
  }
});

test("an empty file that the user filled with binary data is a hand edit", async (home) => {
  const bytes = new Uint8Array([0xff, 13, 10]);
  home.write({ "SKILL.md": skill("tea"), "notes": "" }, "kit/skills/tea");
  await home.run("install codex --kit kit");
  home.write({ [`${SKILLS}/tea/notes`]: bytes });
  assert.match((await home.run("uninstall --all")).out, /kept your edit/);
  assert.deepEqual(Deno.readFileSync(home.path(`${SKILLS}/tea/notes`)), bytes);
});
