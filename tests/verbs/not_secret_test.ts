import { assert, skill, test } from "../support/home.ts";

const KIT = ".config/kitbag";
const LINE = "API_TOKEN=9f8e7d6c5b4a";

test("stand-ins and words are no credentials, and a folder loses only the file that holds one", async (home) => {
  home.write({
    ".tool/a.conf": "# token = destination\nurl = postgres://test:test@localhost/db\nhttps://a.invalid/?key=YOUR_KEY\n",
    ".tool/b.conf": `${LINE}\n`,
  });
  const { text } = await home.run("import .tool");
  assert.deepEqual(home.list(`${KIT}/files/tool`), ["a.conf"]);
  assert.match(text, / lint --not-secret \S*b\.conf:1/);
  await home.run("lint --not-secret .tool/b.conf:9", { code: 1 });
  await home.run("lint --not-secret .tool/b.conf:1");
  assert.doesNotMatch(home.read(`${KIT}/lint.yaml`), /9f8e7d6c5b4a/);
  await home.run("import .tool");
  assert.equal(home.read(`${KIT}/files/tool/b.conf`), `${LINE}\n`);
  await home.run("lint --strict");
  home.write({ [`${KIT}/files/tool/b.conf`]: `${LINE}0\n` });
  await home.run("lint", { code: 3 });
});

test("a manifest may hold a line that is no secret, until the line changes", async (home) => {
  const manifest = "kit/profiles/default.yaml";
  home.write({ [manifest]: "mcp:\n  a:\n    command: x\n    env: { TOKEN: abc123def }\n" });
  assert.match((await home.run("install codex --kit kit", { code: 3 })).text, /--not-secret \S*default\.yaml:4/);
  await home.run(`lint --kit kit --not-secret ${manifest}:4`);
  await home.run("install codex --kit kit");
  home.edit(manifest, (text) => text.replace("abc", "abd"));
  await home.run("install codex --kit kit", { code: 3 });
});

test("lint reads an agent's settings and files, and only warns of frontmatter that an install mends", async (home) => {
  home.write({
    "profiles/default.yaml": "sources: [.]\ncodex: { settings: c.toml, files: native }\nclaude: { settings: c.json }\n",
    "skills/commit/SKILL.md": skill("git:commit"),
    "c.toml": "a = 1\n",
    "c.json": "{}",
    "native/run.sh": "true\n",
  }, "kit");
  await home.run("lint kit");
  home.write(
    {
      "hooks/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}',
      "c.toml": "a =",
      "c.json": '{"token": "9f8e7d6c5b4a"}',
      "native/run.sh": `ghp_${"a1B2".repeat(9)}`,
    },
    "kit",
  );
  const { problems } = await home.runJson("lint kit", { code: 3 });
  const failing = problems.filter(({ level }) => level === "error").map(({ path }) => path.split("/").pop());
  assert.deepEqual(failing, ["c.json", "c.toml", "hooks.json", "run.sh"]);
});

test("bare import takes a skill, a script and a setting once its own remedies have been run", async (home) => {
  home.write({
    ".claude/skills/tea/SKILL.md": skill("tea", "Brews.", "postgres://me:hunter2@db.invalid\n"),
    ".claude/hooks/run.sh": `#!/bin/sh\n${LINE}\n`,
    ".claude/settings.json": JSON.stringify({ env: { TEA_TOKEN: "abc123def" }, bash: { pwd: "allow" } }, null, 2),
  });
  const { text } = await home.run("import");
  const places = [...text.matchAll(/--not-secret ([^`]+)`/g)].map(([, place]) => place);
  assert.equal(places.length, 3, text);
  await home.run(["lint", ...places.flatMap((place) => ["--not-secret", place])]);
  assert.doesNotMatch((await home.run("import")).text, /credential/);
  const kit = JSON.stringify(home.snapshot({ under: KIT }));
  for (const taken of ["hunter2", LINE, "abc123def"]) assert.ok(kit.includes(taken), taken);
  assert.doesNotMatch((await home.run("lint")).text, /credential/);
});
