// Files as people save and paste them. Each gives the clean file's result, or a message that names the cause.
import { parseEnv } from "../../src/formats/env.ts";
import { parseDocument } from "../../src/formats/frontmatter.ts";
import { parseJsonText } from "../../src/formats/json/mod.ts";
import { parseTomlText } from "../../src/formats/toml/document.ts";
import { parseYaml } from "../../src/formats/yaml.ts";
import { vaultIn } from "../../src/kit/vault.ts";
import { assert, skill, test } from "../support/home.ts";
import { launch, recordKit } from "../support/stub_claude.ts";

const NBSP = "\u00A0";
const SAVED = {
  "on Windows": (text) => `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`,
  "on two systems": (text) => text.replace("\n", "\r\n"),
  "with stray spaces": (text) => `${text.replaceAll("\n", " \n")}  \n\n`,
};
const WITH_OLD_MAC = { ...SAVED, "with CR alone": (text) => text.replaceAll("\n", "\r") };
const utf16 = (text) => new Uint8Array(Uint16Array.from(`\uFEFF${text}`, (letter) => letter.charCodeAt(0)).buffer);
const latin1 = (text) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));

const KIT = {
  "profiles/default.yaml": "sources:\n  - from: .\n    rule: true\nmcp:\n  pot:\n    command: pot\n" +
    "claude:\n  settings:\n    cleanupPeriodDays: 7\n",
  "presets.yaml": "tea:\n  description:\n  profile: default\n  mode: deep\n",
  "modes/deep.md": "---\ndriver: opus\neffort: high\n---\nThink naïvely.\n",
  "rules/web.md": "---\npaths:\n  - src/**\n---\nType it.\n",
  "skills/tea/SKILL.md": "---\nname: tea\ndescription: Brews café tea.\n---\nBoil.\n",
};
const PROVIDER = "ANTHROPIC_BASE_URL=https://a.invalid\nANTHROPIC_AUTH_TOKEN=made-up\nANTHROPIC_MODEL=big-1\n";
const SHARED = {
  ".claude/settings.json": '{\n  "model": "café"\n}\n',
  ".codex/config.toml": '# café\nmodel = "x"\n',
  ".codex/AGENTS.md": "# Mine\n\nBe naïve.\n",
};
const each = (files, save) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)]));

for (const [how, save] of Object.entries(WITH_OLD_MAC)) {
  test(`files saved ${how} install and launch as clean ones do, and come back as they were`, async (home) => {
    // TOML and env files have no such line end.
    const saveStrict = SAVED[how] ?? ((text) => text);
    home.write(each(KIT, save), "kit");
    home.write({ ...each(SHARED, save), ".codex/config.toml": saveStrict(SHARED[".codex/config.toml"]) });
    home.write({ ".claude/provider.env": { text: saveStrict(PROVIDER), mode: 0o600 } });
    const shared = () => [".claude", ".codex"].map((under) => home.snapshot({ under }));
    const before = shared();

    assert.doesNotMatch((await home.run("install claude codex --kit kit")).text, /warning/);
    assert.match(home.read(".codex/AGENTS.md"), /Be naïve[^]*`src\/\*\*`[^]*Type it\./);
    assert.match(home.read(".codex/config.toml"), /^\[mcp_servers\.pot\]\r?\ncommand = "pot"/m);
    assert.deepEqual(JSON.parse(home.read(".claude/settings.json").trim()), { model: "café", cleanupPeriodDays: 7 });
    assert.match(home.read(".agents/skills/tea/SKILL.md"), /^--- ?\r?\nname: tea\s+description: Brews café tea\.\s/);

    const { flag, env } = await launch(home, "--preset tea");
    assert.deepEqual(
      [flag("--effort"), flag("--append-system-prompt"), env.ANTHROPIC_BASE_URL, env.ANTHROPIC_MODEL],
      ["high", "Think naïvely.", "https://a.invalid", "big-1"],
    );
    home.remove(".claude/active-mode.env");
    await home.run("uninstall --all");
    assert.deepEqual(shared(), before);
  });
}

test("a file that an install cannot read is named with the cause", async (home) => {
  const cases = [
    ["kit/profiles/default.yaml", `claude:\n${NBSP}${NBSP}mode: deep\n`, 1, /default\.yaml:2: a no-break/],
    ["kit/profiles/default.yaml", utf16("vault: ~/a\n"), 1, /default\.yaml: not UTF-8/],
    ["kit/skills/tea/SKILL.md", latin1(KIT["skills/tea/SKILL.md"]), 3, /SKILL\.md: not UTF-8/],
    ["kit/rules/web.md", `---\npaths:${NBSP}src/**\n---\nType it.\n`, 3, /web\.md:2: a no-break/],
    [".claude/settings.json", utf16("{}"), 4, /settings\.json: not UTF-8/],
    [".codex/config.toml", latin1(SHARED[".codex/config.toml"]), 4, /config\.toml: not UTF-8/],
    [".codex/AGENTS.md", utf16("Mine\n"), 4, /AGENTS\.md: not UTF-8/],
  ];
  for (const [path, content, code, message] of cases) {
    home.write(KIT, "kit");
    home.write({ ...SHARED, [path]: content });
    assert.match((await home.run("install claude codex --kit kit", { code })).err, message);
  }
});

test("a slip in a frontmatter key is named, and curly quotes are no part of a glob", async (home) => {
  home.write({ "a.md": "---\nPaths: src/**\n---\nA.\n", "b.md": "---\npaths: “lib/**”\n---\nB.\n" }, "kit/rules");
  assert.match((await home.run("install codex --kit kit")).out, /a\.md: the key "Paths" is not read; write "paths"/);
  assert.match(home.read(".codex/AGENTS.md"), /`lib\/\*\*`/);
});

test("a mode's extension may be in capitals, and misnamed presets are not taken for none", async (home) => {
  recordKit(home, {
    "profiles/default.yaml": "{}",
    "modes/quick.MD": "---\ndriver: opus\n---\nMy own.\n",
    "presets.yml": "tea: { mode: quick }\n",
  });
  assert.equal((await launch(home, "default --mode quick")).flag("--append-system-prompt"), "My own.");
  assert.match((await launch(home, "--preset tea", { code: 1 })).err, /presets\.yml: .*\n.*Rename it to presets\.yaml/);
});

const refusal = (read) => {
  try {
    return `read as ${JSON.stringify(read())}`;
  } catch (error) {
    return error.located;
  }
};

Deno.test("pasted YAML and frontmatter are refused by line and cause, never read as something else", () => {
  const cases = [
    [`a: 1\nb:${NBSP}2\n`, 2, /U\+00A0/],
    [`a:\n  b:${NBSP}2\n`, 2, /U\+00A0/],
    [`a${NBSP}: 1\n`, 1, /U\+00A0/],
    [`a: x${NBSP}y\nb:\n  -${NBSP}c\n`, 3, /U\+00A0/],
    ["a:\n\u3000b: 1\n", 2, /U\+3000/],
  ];
  for (const [yaml, line, cause] of cases) {
    const messages = [() => parseYaml(yaml, "f", 1), () => parseDocument(`---\n${yaml}---\n`, "f", 1)].map(refusal);
    for (const [offset, message] of messages.entries()) {
      assert.match(message, new RegExp(`^f:${line + offset}: .*${cause.source}`), yaml);
    }
  }
  assert.match(refusal(() => parseYaml("```yaml\na: 1\n```\n", "f", 1)), /^f:1: .*code fence/);
  for (
    const [text, message] of [
      ["---\npaths:src/**\n---\n", /^f:2: the colon/],
      ["---\nname: tea\ndescription:Brews.\n---\n", /^f:3: the colon/],
      [`---\ndescription: Tea: green\nname:${NBSP}tea\n---\n`, /^f:3: a no-break/],
      ["\n---\nname: tea\nBody\n", /never closed/],
    ]
  ) assert.match(refusal(() => parseDocument(text, "f", 1)), message);
});

Deno.test("a bad paste has the same words in every format", () => {
  const parsers = {
    yaml: (text) => parseYaml(text, "f", 1),
    frontmatter: (text) => parseDocument(`---\n${text}\n---\n`, "f", 1),
    json: (text) => parseJsonText(text, "json"),
    toml: parseTomlText,
    env: parseEnv,
  };
  const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;
  const pastes = {
    "a no-break or wide space (U+00A0) stands where an ordinary one belongs": {
      yaml: `a:${NBSP}1`,
      frontmatter: `a:${NBSP}1`,
      json: `{"a":${NBSP}1}`,
      toml: `a =${NBSP}1`,
      env: `A=${NBSP}1`,
    },
    "curly quotes stand where straight ones belong": {
      yaml: "a: “b: c”",
      json: "{“a”: 1}",
      toml: "a = “b”",
      env: "A=“b”",
    },
    "a Markdown code fence was copied with it": {
      yaml: fenced("a: 1"),
      frontmatter: fenced("a: 1"),
      json: fenced("{}"),
      toml: fenced("a = 1"),
      env: fenced("A=1"),
    },
    "the lines end in CR alone": { toml: "a = 1\rb = 2\r", env: "A=1\r" },
  };
  for (const [message, texts] of Object.entries(pastes)) {
    for (const [format, text] of Object.entries(texts)) assert.throws(() => parsers[format](text), { message }, format);
  }
  // In a string or a comment, such a character is not the cause.
  assert.throws(() => parsers.toml(`a = "“${NBSP}" b # “\r\n`), { message: "not valid TOML" });
  assert.throws(() => parsers.json(`{"a": "“${NBSP}" b}`), { message: "not valid JSON" });
  assert.throws(() => parsers.yaml("a: say “hi”: twice"), /invalid YAML/);
});

Deno.test("a no-break space inside text stays text", () => {
  for (
    const [yaml, data] of [
      [`a: 5${NBSP}g${NBSP}\n`, { a: `5${NBSP}g${NBSP}` }],
      [`a: |-\n  Note${NBSP}: thé\n`, { a: `Note${NBSP}: thé` }],
      [`a: Note${NBSP}: thé\n`, { a: `Note${NBSP}: thé` }],
      [`my${NBSP}file: 1\n`, { [`my${NBSP}file`]: 1 }],
    ]
  ) assert.deepEqual(parseDocument(`---\n${yaml}---\n`, "f", 1).data, data);
});

Deno.test("the vault's line is found however its file was saved", () => {
  for (const [how, save] of Object.entries(WITH_OLD_MAC)) {
    assert.equal(vaultIn(save("# Mine\nBrain vault: ~/notes\nMore.\n"), "/home/me"), "/home/me/notes", how);
  }
});

test("a list of several lines may close in its key's column, in a manifest and in frontmatter", async (home) => {
  home.write({
    "kit/profiles/default.yaml":
      "installers: [\n  claude, # mine\n]\nsources:\n  - from: .\n    only: [\n      tea,\n    ]\n",
    "kit/skills/tea/SKILL.md": "---\nname: tea\ndescription: Brews.\nagents: [\n  claude,\n]\n---\n}\n",
    "kit/skills/pot/SKILL.md": skill("pot"),
  });
  assert.doesNotMatch((await home.run("install --kit kit")).text, /warning/);
  assert.deepEqual(home.list(".claude/skills"), ["tea"]);
  await home.run("disable tea --save");
  assert.match(
    home.read("kit/profiles/default.yaml"),
    /^installers: \[\n {2}claude, # mine\n\]\n[^]*\n {4}\]\ndisabled: \[tea\]\n$/,
  );
});
