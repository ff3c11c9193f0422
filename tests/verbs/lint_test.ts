import { assert, ROOT, skill, test } from "../support/home.ts";

const GOOD = "Brews a pot of tea and says when it is ready. Use when the user asks for tea, or for a hot drink.";
const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const memory = (body) => `---\ndescription: A note.\n---\n${body}\n`;

/** Lints `kit`, and asserts that exactly these lines are printed: each is `path:line` and a pattern. */
async function expectLint(home, expected, { code = 3, flags = [] } = {}) {
  const result = await home.run(["lint", ".", ...flags], { cwd: "kit", code });
  const lines = result.out.split("\n").filter((line) => /^\S+:\d+: /.test(line));
  for (const [place, pattern] of expected) {
    const index = lines.findIndex((line) => line.startsWith(`${place}: `) && pattern.test(line));
    assert.ok(index >= 0, `no ${place} ${pattern} in\n${result.text}`);
    lines.splice(index, 1);
  }
  assert.deepEqual(lines, []);
  return result;
}

test("the starter kit is strictly clean, and the program around it is not read", async (home) => {
  const { ok, problems, checked } = await home.runJson("lint . --strict", { cwd: ROOT });
  const items =
    ["rules", "skills", "prompts/session-start"].flatMap((folder) => home.list(`${ROOT}/templates/${folder}`)).length;
  assert.deepEqual({ ok, problems, items: checked.items }, { ok: true, problems: [], items });
  assert.deepEqual(home.list("."), []);
});

test("every fault of a manifest is found in one run, once, in the file that has it", async (home) => {
  home.write({
    "profiles/base.yaml": [
      "installers: [codex, claud]",
      "valut: x",
      "hook: []",
      "hooks: [gaurd, nudge, nuge]",
      "sources:",
      "  - {from: a/b, rule: maybe}",
      "  - {from: ., agents: [codx], only: [tae]}",
      "  - ./gone",
      "mcp:",
      "  a: {command: x, url: y}",
      "  b: {command: x, agents: [cloud], extra: {codeks: {}}}",
      "claude: {mode: quik}",
    ].join("\n"),
    "profiles/child.yaml": "extends: base\nwezterm: {theme: [1]}\n",
    "profiles/loop.yaml": "\nextends: loop\n",
    "profiles/torn.yaml": "vault: x\n\tsources: []\n",
    "skills/tea/SKILL.md": skill("tea", GOOD),
  }, "kit");
  await expectLint(home, [
    ["profiles/base.yaml:1", /unknown installer "claud". Did you mean "claude"/],
    ["profiles/base.yaml:2", /"valut". Did you mean "vault"/],
    ["profiles/base.yaml:3", /"hook". Did you mean "hooks"/],
    ["profiles/base.yaml:4", /hooks\[0\].*"guard"/],
    ["profiles/base.yaml:4", /hooks\[2\].*"nudge"/],
    ["profiles/base.yaml:6", /rule: expected boolean/],
    ["profiles/base.yaml:7", /unknown agent "codx"/],
    ["profiles/base.yaml:7", /warning: unknown name "tae"/],
    ["profiles/base.yaml:8", /gone is missing/],
    ["profiles/base.yaml:10", /either command or url/],
    ["profiles/base.yaml:11", /unknown agent "cloud"/],
    ["profiles/base.yaml:11", /unknown agent "codeks"/],
    ["profiles/base.yaml:12", /unknown mode "quik". Did you mean "quick"/],
    ["profiles/child.yaml:2", /wezterm.theme: expected string/],
    ["profiles/loop.yaml:2", /loop -> loop/],
    ["profiles/torn.yaml:2", /invalid YAML/],
  ]);
});

test("frontmatter that some agent refuses is an error, in a plain source too", async (home) => {
  home.write({
    "skills/bom/SKILL.md": `\uFEFF${skill("bom", GOOD)}`,
    "skills/colon/SKILL.md": skill("colon", `Note: ${GOOD}`),
    "skills/crlf/SKILL.md": skill("crlf", GOOD).replaceAll("\n", "\r\n"),
    "skills/long/SKILL.md": skill("long", "x".repeat(1025)),
    "skills/lower/skill.md": skill("lower", GOOD),
    "skills/moved/SKILL.md": skill("other", GOOD),
    "skills/mute/SKILL.md": "---\nname: mute\n---\nBody.\n",
    "skills/nameless/SKILL.md": `---\ndescription: ${GOOD}\n---\n`,
    "skills/open/SKILL.md": "---\nname: open\n",
    "agents/helper.md": "---\nname: helper\n---\nHelp.\n",
    "rules/a.md": "---\npaths: a\nagents: [codex, cluade]\n---\nA.\n",
    ".mcp.json": '{\n"fine": {"command": "x"},\n"empty": {}\n}',
  }, "kit");
  await expectLint(home, [
    [".mcp.json:3", /empty: give either command or url/],
    ["agents/helper.md:1", /has no description/],
    ["rules/a.md:3", /unknown agent "cluade"/],
    ["skills/bom/SKILL.md:1", /BOM/],
    ["skills/colon/SKILL.md:3", /not valid YAML/],
    ["skills/long/SKILL.md:3", /1025 characters/],
    ["skills/lower/skill.md:1", /only SKILL.md/],
    ["skills/moved/SKILL.md:2", /differs from its folder/],
    ["skills/mute/SKILL.md:1", /has no description/],
    ["skills/nameless/SKILL.md:1", /has no name/],
    ["skills/open/SKILL.md:1", /never closed/],
  ]);
});

test("hidden characters, dangling links and clashes are errors, agent by agent", async (home) => {
  home.write({
    "rules/a.md": "One.\nTw\u200Bo.\n",
    "memories/kettle.md": memory("See [[teapot]], `[[code]]`,\n[[teapto]] and [[mine]]."),
    "memories/teapot.md": memory("Round."),
    "memories/twin.md": "---\nname: teapot\ndescription: Again.\n---\n",
    "memories/mine.md": "---\ndescription: Claude's.\nagents: claude\n---\n",
    "memories/ours.md": "---\nname: own\ndescription: Claude's.\nagents: claude\n---\n",
    "memories/theirs.md": "---\nname: own\ndescription: Codex's.\nagents: codex\n---\n",
  }, "kit");
  await expectLint(home, [
    ["memories/kettle.md:5", /\[\[teapto\]\].*Did you mean \[\[teapot\]\]/],
    ["memories/kettle.md:5", /\[\[mine\]\] leads to nothing/],
    ["memories/twin.md:2", /memories\/teapot.md is also named "teapot"/],
    ["rules/a.md:2", /hidden character U\+200B/],
  ]);
});

test("a source elsewhere is not fetched, so a link that may lead there is a warning", async (home) => {
  home.write({
    "profiles/default.yaml": `sources: [{from: ., rule: true}, "file://${home.path("nowhere")}"]`,
    "memories/a.md": memory("[[elsewhere]]"),
  }, "kit");
  await expectLint(home, [["memories/a.md:4", /warning: \[\[elsewhere\]\]/]], { code: 0 });
});

test("budgets and sections are warnings unless --strict, and lint.yaml sets them", async (home) => {
  home.write({
    "rules/big.md": "é".repeat(4097),
    "rules/scoped.md": `---\npaths: "*.ts"\n---\n${"x".repeat(9000)}`,
    "skills/brief/SKILL.md": skill("brief", "Short.", "## never\n```\n## Stop point\n```\n"),
    "skills/tea/SKILL.md": skill("tea", GOOD),
  }, "kit");
  const usual = [["rules/big.md:1", /warning: .* 8194 bytes, .* 8192/], ["skills/brief/SKILL.md:3", /warning: .* 80/]];
  await expectLint(home, usual, { code: 0 });
  await expectLint(home, usual, { flags: ["--strict"] });
  home.write({
    "kit/lint.yaml": "budgets: {rules: 9000, description: {min: 0, max: 90}, descriptions: 100}\n" +
      "sections: {require: [Stop point, Never], only: [brief, tae]}\nbudget: 1\n",
  });
  await expectLint(home, [
    ["lint.yaml:2", /warning: unknown skill "tae"/],
    ["lint.yaml:3", /unknown key "budget"/],
    ["skills/brief/SKILL.md:1", /warning: has no "## Stop point"/],
    ["skills/tea/SKILL.md:3", /over the budget of 90/],
    ["skills/tea/SKILL.md:3", /descriptions come to 103 characters/],
  ]);
  home.write({ "kit/lint.yaml": "ignore: [rules/, skills/brief/SKILL.md]" });
  await expectLint(home, [], { code: 0, flags: ["--strict"] });
});

test("modes, their drivers and presets are checked against the profiles", async (home) => {
  home.write({
    "profiles/default.yaml": "claude:\n  mode: local\n",
    "profiles/lab.yaml": "claude: {models: {big: big-1}, mode: local}\n",
    "modes/local.md": "---\ndriver: big\n---\n",
    "modes/typo.md": "---\neffort: high\ndriver: sonet\n---\n",
    "modes/bare.md": "No frontmatter.\n",
    "presets.yaml": "a: {mode: quick}\nb: {mode: qick}\nc: {profile: lba}\nd: {projekt: x}\n",
  }, "kit");
  await expectLint(home, [
    ["modes/bare.md:1", /names no driver/],
    ["modes/typo.md:3", /unknown model "sonet". Did you mean "sonnet"/],
    ["presets.yaml:2", /unknown mode "qick"/],
    ["presets.yaml:3", /warning: unknown profile "lba"/],
    ["presets.yaml:4", /"projekt"/],
    ["profiles/default.yaml:2", /needs the model "big"/],
  ]);
});

test("every entry of files is built, also those for other machines", async (home) => {
  home.write({
    "profiles/default.yaml": `vars: {a: 1}
files:
  ~/gone: {link: dots/gone, when: {hostname: elsewhere}}
  ~/a: {template: dots/a}
  ~/b: {template: dots/b, when: {hostname: elsewhere}}
  ~/c: {template: dots/c}
  ~/d.json: {block: dots/a}
  ~/e: ../outside
`,
    "profiles/child.yaml": "extends: default\n",
    "dots/a": "{{ a }}\n{{ email }}\n",
    "dots/b": "{{ theirs }}\n",
    "dots/c": "\n{% if a %}\n",
    "../outside": "",
  }, "kit");
  await expectLint(home, [
    ["dots/a:2", /: undefined variable: email/],
    ["dots/b:1", /warning: undefined variable: theirs/],
    ["dots/c:2", /not closed/],
    ["profiles/default.yaml:3", /dots\/gone does not exist/],
    ["profiles/default.yaml:7", /JSON has no comments/],
    ["profiles/default.yaml:8", /warning: .*outside the kit/],
  ]);
});

test("credentials are found wherever git would push them, and never printed", async (home) => {
  await home.commit("kit", {
    "profiles/default.yaml":
      `sources: [.]\nmcp:\n  a: {command: x, env: {A: ${TOKEN}}}\n  b: {url: x, headers: {B: ${TOKEN}}}\n` +
      "vars: {id: x}\nfiles: {~/.netrc: dots/netrc, ~/.npmrc: {template: dots/npmrc}}\n",
    "dots/netrc": "\npassword=hunter22\n",
    "dots/npmrc": "token={{id}}\nurl=https://me:{{id}}@example.invalid\n",
    "skills/tea/SKILL.md": skill("tea", GOOD, "postgres://user:hunter2@localhost\n"),
    "skills/tea/run.sh": `curl -u ${TOKEN}\n`,
    "provider.env": "ANTHROPIC_AUTH_TOKEN=abc123def\n",
    "local.env": `TOKEN=${TOKEN}\n`,
    ".gitignore": "local.env\n",
  });
  const { text } = await expectLint(home, [
    ["dots/netrc:2", /: is a credentials file/],
    ["profiles/default.yaml:3", /mcp.a.env.A holds a credential/],
    ["profiles/default.yaml:4", /mcp.b.headers.B holds a credential/],
    ["provider.env:1", /: holds a credential/],
    ["skills/tea/SKILL.md:5", /: holds a credential/],
    ["skills/tea/run.sh:1", /: holds a credential/],
  ]);
  assert.doesNotMatch(text + (await home.run("lint kit --json", { code: 3 })).out, /ghp_|hunter22|abc123def/);
});

test("with no folder it takes --kit, else the user's kit, else the working folder", async (home) => {
  home.write({ "kit/rules/a.md": "A.\n", "other/rules/b.md": "\u202E\n", "empty/notes.txt": "" });
  const folderOf = async (line, options) => (await home.runJson(line, { cwd: "other", ...options })).folder;
  assert.equal(await folderOf("lint", { code: 3 }), home.path("other"));
  await home.run("install codex --kit kit");
  assert.equal(await folderOf("lint"), home.path("kit"));
  const { ok, error, problems: [{ remedy: _, ...problem }] } = await home.runJson("lint --kit other", { code: 3 });
  assert.deepEqual([ok, error.code, problem.path, problem.line], [false, 3, home.path("other/rules/b.md"), 1]);
  assert.match((await home.run("lint empty", { code: 3 })).err, /nothing to check/);
  assert.match((await home.run("lint gone", { code: 2 })).err, /is not a folder/);
});

/** Made-up dotfiles that import refuses. */
const DOTFILES = {
  ".shape": `echo ${TOKEN}`,
  ".url": "url https://me:madeup@host.invalid",
  ".query": "url https://host.invalid/?api_key=madeup12345",
  ".bearer": "header Bearer madeup12345abc",
  ".named": "export API_TOKEN=madeup12345",
  ".pem": "-----BEGIN RSA PRIVATE KEY-----",
  ".notes.md": `Use ${TOKEN}.`,
  ".mysql": 'alias db="mysql -u root -pmadeup12345"',
  ".curl": "alias api='curl -u me:madeup host.invalid'",
  ".sshpass": "alias box='sshpass -p madeup ssh box'",
  ".flag": "alias t='tool --token madeup12345'",
  ".qualified": "export API_KEY_PROD=madeup12345",
  ".quoted": '{ "apiKey": "madeUpMadeUpMadeUp" }',
  ".fish": "set -gx API_TOKEN madeup12345abcdef",
  ".msmtprc": "password madeup22x",
  ".authinfo": "machine mail.invalid login me password madeup22x",
  ".hosts.yml": "oauth_token: madeupabcdefghijkl",
  ".braces": `style={{ a: "${TOKEN}" }}`,
  ".latin1": Uint8Array.from("TOKEN=madeup12345 # caf\xE9", (letter) => letter.charCodeAt(0)),
  ".pgpass": "host:5432:shop:me:madeup",
  ".vault-token": "madeup",
  ".tool/auth.json": "{}",
  ".tool/credentials": "madeup",
  ".bash_history": "ls",
};

test("lint reports every dotfile that import refuses", async (home) => {
  const cases = Object.entries(DOTFILES).map(([name, content]) => ({ name, content }));
  const kitOf = (some) => ({
    "profiles/default.yaml": JSON.stringify({
      files: { "~/dots": "files" },
    }),
    ...Object.fromEntries(some.map(({ name, content }) => [`files/${name}`, content])),
  });
  for (const { name, content } of cases) {
    home.write({ [name]: content });
    assert.match((await home.run(`import ${name}`, { code: 3 })).err, /nothing was imported/, name);
  }
  home.write(kitOf(cases), "kit");
  const { text } = await expectLint(home, cases.map(({ name }) => [`files/${name}:1`, /this file is shared/]));
  assert.doesNotMatch(text, /madeup|ghp_/i);
});

test("lint reports the skills, servers and settings that import leaves out or cleans", async (home) => {
  const files = {
    "run.sh": "mysql -u root -pmadeup12345",
    "call.py": 'client(api_key="madeUpMadeUpMadeUp")',
    "config.yaml": "password: madeupword",
    "notes.txt": "https://me:madeup@host.invalid",
  };
  const skills = Object.entries(files).map(([file, text], index) => [`skills/s${index}`, file, text]);
  for (const [folder, file, text] of skills) {
    for (const under of [".claude", "kit"]) {
      home.write({ "SKILL.md": skill(folder.slice(7), GOOD), [file]: text }, `${under}/${folder}`);
    }
  }
  const [server, settings] = [{ command: "sshpass -p madeup ssh" }, { env: { API_KEY_PROD: "madeup12345" } }];
  home.write({
    ".claude/rules/clean.md": "Clean.\n",
    ".claude/settings.json": JSON.stringify(settings),
    ".claude.json": JSON.stringify({ mcpServers: { box: server } }),
  });
  await home.run("import -y --kit ~/imported");
  assert.doesNotMatch(JSON.stringify(home.snapshot({ under: "imported" })), /madeup/i);
  home.write({
    "profiles/default.yaml": `sources: [.]\nmcp: ${JSON.stringify({ box: server })}\nclaude: ${
      JSON.stringify({ settings })
    }\n`,
    ".mcp.json": JSON.stringify({ box: server }),
  }, "kit");
  const places = [
    ...skills.map(([folder, file]) => `${folder}/${file}:1`),
    ".mcp.json:1",
    "profiles/default.yaml:2",
    "profiles/default.yaml:3",
  ];
  await expectLint(home, places.map((place) => [place, /holds a credential/]));
  await home.run("install claude --kit kit --dry-run --force");
});

test("references, placeholders and templates pass both import and lint", async (home) => {
  const text =
    'export ANTHROPIC_AUTH_TOKEN=ollama\nurl https://me:{{ id }}@host.invalid\nTOKEN="$OTHER"\nmysql -p shop\n';
  home.write({ ".harmless": text });
  await home.run("import .harmless --kit ~/kit");
  await home.commit("other", {
    "profiles/default.yaml": "vars: { id: x }\nfiles: { ~/.harmless: harmless, ~/.netrc: { template: netrc } }\n",
    "harmless": text,
    "netrc": "machine host.invalid password {{ id }}\n",
    ".env.example": "API_KEY=put_yours_here\n",
  });
  await home.run("lint other --strict");
});

test("a file that git would push is read, though no profile installs it", async (home) => {
  await home.commit("kit", {
    "rules/a.md": "A.\n",
    ".pypirc": "password=madeup12345\n",
    "secrets.yaml": `a: ${TOKEN}\n`,
  });
  await expectLint(home, [[".pypirc:1", /holds a credential/], ["secrets.yaml:1", /is a credentials file/]]);
});

test("a kit in the middle of a merge can be checked", async (home) => {
  const head = await home.commit("kit", { "profiles/default.yaml": "sources: [.]\n", "rules/a.md": "A.\n" });
  home.write({ "kit/.git/MERGE_HEAD": `${head}\n` });
  assert.match((await home.run("install codex --kit kit", { code: 2 })).err, /middle of a git merge/);
  await home.run("lint kit --strict");
});
