import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { SCHEMA_PATH } from "../../tools/schema.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";

test("extends chains: maps merge, sources add up, lists replace and null removes", async (home) => {
  home.write({
    "profiles/base.yaml": `installers: [codex]
sources: [a]
vault: ~/notes
mcp: {one: {command: x, args: [old], env: {A: a, B: b}}, two: {command: y}}
claude: {dir: ~/base, settings: {env: {KEEP: k, DROP: d}}}`,
    "profiles/mid.yaml": "extends: base\nsources: [b]\nmcp: {two: null}\nvault: null",
    "profiles/top.yaml": `extends: mid
installers: [claude]
mcp: {one: {args: [1.10], env: {B: null, C: c}}}
claude: {settings: {env: {DROP: null}}}`,
    "a/skills/tea/SKILL.md": skill("tea"),
    "b/skills/jam/SKILL.md": skill("jam"),
  }, "kit");
  await home.run("install --profile top --kit kit");
  assert.deepEqual(home.list("."), [".agents", ".claude-top", "kit"]);
  assert.deepEqual(home.list(".claude-top/skills"), ["jam", "tea"]);
  assert.ok(!home.exists(".claude-top/rules"));
  assert.deepEqual(home.json(".claude-top/settings.json").env, { KEEP: "k" });
  assert.deepEqual(home.json(".claude-top/.claude.json").mcpServers, {
    one: { command: "x", args: ["1.10"], env: { A: "a", C: "c" } },
  });
  assert.match((await home.run("install --profile mid --kit kit", { code: 3 })).err, /lists no installers/);
});

test("a source listed again is the child's, and null drops them all", async (home) => {
  home.write({
    "profiles/base.yaml": "sources: [a]",
    "profiles/some.yaml": "extends: base\nsources: [{from: a, only: tea}]",
    "profiles/none.yaml": "extends: base\nsources: null",
    "a/skills/tea/SKILL.md": skill("tea"),
    "a/skills/jam/SKILL.md": skill("jam"),
  }, "kit");
  await home.run("install claude --profile some --kit kit");
  await home.run("install claude --profile none --kit kit");
  assert.deepEqual(home.list(".claude-some/skills"), ["tea"]);
  assert.ok(!home.exists(".claude-none/skills"));
});

test("an error names the file that has it, the line and the nearest key, and nothing is written", async (home) => {
  const cases = [
    ["extends: other", "\nextends: default", /other.yaml:2: extends runs in a circle: default -> other -> default/],
    ["\nextends: othr", "", /default.yaml:2: extends: unknown profile "othr"\n.*Did you mean "other"/],
    ["extends: other", "\n\nvalut: x", /other.yaml:3: unknown key "valut"\n.*Did you mean "vault"/],
    ["extends: other\nclaude: {mode: a}", "claude:\n  modells: {}", /other.yaml:2: claude: .*\n.*"models"/],
    ["extends: other\nsources:\n  - a\n  - {from: b, rul: true}", "sources: [c]", /default.yaml:4: .*\n.*"rule"/],
    ["extends: other\nmcp:\n  a: {url: y}", "mcp: {a: {command: x}}", /default.yaml:3: mcp.a: give either/],
    ["files:\n  ~/a:\n    when: {os: linus}\n    copy: a", "", /default.yaml:3: .*\n.*Did you mean "linux"/],
    ["files:\n  ~/a: {cpy: a}", "", /default.yaml:2: .*\n.*Did you mean "copy"/],
    ["files:\n  ~/a: {copy: a, link: a}", "", /default.yaml:2: .*exactly one of/],
    ["files:\n  ~/a: {copy: a, mode: 999}", "", /default.yaml:2: .*octal/],
    ["files:\n  .zshrc: a", "", /default.yaml:2: .*starts with ~\//],
    ["extends: other", "\nfiles:\n  ~/a: gone", /other.yaml:3: files: ~\/a: .*gone does not exist/],
  ];
  for (const [own, other, expected] of cases) {
    home.write({ "default.yaml": own, "other.yaml": other }, "kit/profiles");
    assert.match((await home.run("install codex --kit kit", { code: 1 })).err, expected);
    assert.deepEqual(home.list("."), ["kit"]);
  }
});

const WHOLE = `installers: [claude, codex, statusline]
sources: [{from: ., rule: true}]
vault: ~/notes
mcp: {docs: {command: docs-mcp}}
claude: {settings: {permissions: {allow: [Read]}}}
files: {~/.config/tool/rc: rules/a.md, ~/.zshrc: {block: rules/a.md}}
`;
const KIT = { "profiles/default.yaml": WHOLE, "rules/a.md": "Rule A.\n", "skills/tea/SKILL.md": skill("tea") };
const OWN = { ".zshrc": "mine", ".codex/config.toml": "# mine\n", ".claude/settings.json": '{ "own": 1 }\n' };

test("a bare install is one plan and one undo", async (home) => {
  home.write(KIT, "kit");
  home.write(OWN);
  const before = home.snapshot();
  const planned = await home.runJson("install --kit kit --dry-run");
  assert.deepEqual(home.snapshot(), before);
  assert.deepEqual((await home.runJson("install --kit kit")).changes, planned.changes);
  assert.ok(home.json(".claude/settings.json").statusLine && home.exists(".codex/AGENTS.md"));
  assert.equal((await home.runJson("history")).transactions.length, 1);
  assert.deepEqual((await home.runJson("install")).changes, []);
  await home.run("undo");
  assert.deepEqual(home.snapshot(), before);
  assert.deepEqual((await home.runJson("sync")).changes, []);
});

test("a bare install follows the list as it changes", async (home) => {
  home.write({ ...KIT, "profiles/default.yaml": "installers: [codex]\nsources: [{from: ., rule: true}]" }, "kit");
  await home.run("install --kit kit");
  home.edit("kit/profiles/default.yaml", (text) => text.replace("codex", "claude"));
  await home.run("sync");
  assert.ok(home.exists(".claude/skills/tea/SKILL.md"));
  assert.ok(!home.exists(".codex") && !home.exists(".agents/skills"));
});

test("whatever is taken out of a manifest leaves the disk at the next sync", async (home) => {
  home.write(KIT, "kit");
  home.write(OWN);
  const outsideKit = () => Object.entries(home.snapshot()).filter(([path]) => !path.startsWith("kit"));
  const before = outsideKit();
  await home.run("install --kit kit");
  for (const line of WHOLE.trim().split("\n").reverse()) {
    home.edit("kit/profiles/default.yaml", (text) => text.replace(line, ""));
    assert.ok((await home.runJson("sync")).changes.some(({ kind }) => kind !== "record"), line);
  }
  assert.deepEqual(outsideKit(), before);
});

Deno.test("the reference has every key of the schema", () => {
  const keysOf = (node) =>
    typeof node === "object" && node
      ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)]
      : [];
  const keys = new Set(keysOf(JSON.parse(Deno.readTextFileSync(SCHEMA_PATH))));
  const page = Deno.readTextFileSync(`${ROOT}/docs/manifest.md`);
  assert.ok(keys.has("keyCommand"));
  for (const { id } of BUILT_IN_AGENTS) assert.ok(keys.delete(id), id);
  assert.deepEqual([...keys].filter((key) => !new RegExp(`\`(?:\\w+\\.)*${key}[\`:]`).test(page)), []);
});

test("a child takes over a source of its parent, however it spells it", async (home) => {
  home.write({
    "profiles/default.yaml": "sources: [./x]\n",
    "profiles/work.yaml": "extends: default\nsources: [{ from: ./x/, skip: [a] }]\n",
    "x/skills/a/SKILL.md": skill("a"),
    "x/skills/b/SKILL.md": skill("b"),
  }, "kit");
  await home.run("install claude --kit kit --profile work");
  assert.deepEqual(home.list(".claude-work/skills"), ["b"]);
});

test("what a profile disables is not refused, and no name is disabled by itself", async (home) => {
  home.write({
    "profiles/default.yaml": "sources: [.]\ndisabled: [a]\n",
    "skills/a/SKILL.md": skill("a", "Does a.", "Hid\u200bden.\n"),
    "skills/constructor/SKILL.md": skill("constructor"),
    "modes/m.md": "---\ncodex:\n  model:\n---\nText.\n",
  }, "kit");
  await home.run("install claude --kit kit");
  assert.deepEqual(home.list(".claude/skills"), ["constructor"]);
  assert.doesNotMatch((await home.run("launch --list")).text, /expected string/);
});
