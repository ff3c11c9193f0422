// A profile's settings and files for an agent, in the agent's own forms.
import { parseTomlExactly } from "../../src/formats/toml/document.ts";
import { assert, skill, test } from "../support/home.ts";

const kit = (home, manifest, files = {}) => home.write({ "profiles/default.yaml": manifest, ...files }, "kit");
const GROUP = { matcher: "Bash", hooks: [{ type: "command", command: "{{kitbag.folder}}/hooks/guard.sh" }] };

test("Codex's settings arrive from a TOML file with their types, beside the user's, and leave without a trace", async (home) => {
  const toml = 'model = "big"\nheat = 1.0\nbig = 9007199254740993\nday = 2026-01-02\nat = 2026-01-02T03:04:05Z\n' +
    'mixed = [1, 2.0]\n\n[tui]\nnotify = ["a", "a"]\n\n[[skills.config]]\npath = "x"\nweight = 3.0\n';
  kit(home, "codex: { settings: native/codex.toml }\n", { "native/codex.toml": toml });
  home.write({ ".codex/config.toml": '# Mine\n[projects."/a"]\ntrust_level = "trusted"\n' });
  const before = home.snapshot();
  await home.run("install codex --kit kit");
  const { projects, ...arrived } = parseTomlExactly(home.read(".codex/config.toml"));
  assert.deepEqual(arrived, { ...parseTomlExactly(toml) });
  assert.equal(projects["/a"].trust_level, "trusted");
  await home.run("sync --check");
  await home.run("uninstall --all");
  assert.deepEqual(home.snapshot(), before);
});

test("a model that the agent saved by itself blocks no install and no sync", async (home) => {
  kit(home, "codex: { settings: { model: big, personality: dry } }\ngemini: { settings: { model: { name: big } } }\n");
  home.write({ ".gemini/settings.json": '{"model": {"name": "mine"}}' });
  await home.run("install codex gemini --kit kit");
  home.edit(".codex/config.toml", (text) => text.replace("big", "small"));
  await home.run("sync --check");
  assert.match(home.read(".codex/config.toml"), /small/);
  assert.equal(home.json(".gemini/settings.json").model.name, "mine");
});

test("files are laid into the agent's folder with their modes, and hooks stand beside ours and the user's", async (home) => {
  kit(home, "hooks: [session-start]\ncodex: { files: native/codex, modes: { rules/own.rules: 600 } }\n", {
    "native/codex/hooks/guard.sh": { text: "cd {{kitbag.home}}\n", mode: 0o775 },
    "native/codex/rules/own.rules": "allow\n",
    "native/codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: [GROUP], SessionStart: [GROUP] } }),
  });
  home.write({ ".codex/hooks.json": '{"hooks": {"PreToolUse": [{"hooks": []}]}}' });
  const before = home.snapshot();
  await home.run("install codex --kit kit");
  assert.deepEqual([home.mode(".codex/hooks/guard.sh"), home.mode(".codex/rules/own.rules")], [0o755, 0o600]);
  assert.equal(home.read(".codex/hooks/guard.sh"), `cd ${home.dir}\n`);
  const { PreToolUse, SessionStart } = home.json(".codex/hooks.json").hooks;
  assert.deepEqual(PreToolUse.map(({ hooks }) => hooks[0]?.command), [undefined, home.path(".codex/hooks/guard.sh")]);
  assert.equal(SessionStart.length, 2);
  await home.run("uninstall --all");
  assert.deepEqual(home.snapshot(), before);
});

test("a profile's settings go over the file that it inherits", async (home) => {
  kit(home, "claude: { settings: native/claude.json }\n", {
    "native/claude.json": '{"theme": "dark", "language": "de", "verbose": true}',
    "profiles/work.yaml": "extends: default\nclaude: { settings: { theme: light, verbose: null } }\n",
  });
  await home.run("install claude --kit kit --profile work");
  assert.deepEqual(home.json(".claude-work/settings.json"), { theme: "light", language: "de" });
});

const TEXT = "{{kitbag.home}} {{kitbag.folder}} {{kitbag.vars.who}} {{other}} {{kitbag.other}}";

test("placeholders are filled in, for each agent, in every text of the user's own kit", async (home) => {
  const manifest =
    `sources: [{from: ., rule: true}]\nvars: { who: 'a "b": c' }\nmcp: { tea: { command: sh, args: ["${TEXT}"] } }\n` +
    "files: { ~/.a: files/a, ~/.b: { template: files/a } }\n";
  kit(home, manifest, {
    "rules/a.md": `${TEXT}\n`,
    "skills/tea/SKILL.md": skill("tea", '"For {{kitbag.vars.who}}"', TEXT),
    "commands/go.md": TEXT,
    "files/a": "{{kitbag.home}} {{kitbag.vars.who}}",
  });
  await home.run("install claude codex --kit kit");
  const text = (folder) => `${home.dir} ${home.path(folder)} a "b": c {{other}} {{kitbag.other}}`;
  for (const path of [".claude/rules/kitbag-kit.md", ".claude/skills/tea/SKILL.md", ".claude/commands/go.md"]) {
    assert.ok(home.read(path).includes(text(".claude")), path);
  }
  for (const path of [".codex/AGENTS.md", ".agents/skills/tea/SKILL.md"]) {
    assert.ok(home.read(path).includes(text(".codex")), path);
  }
  assert.deepEqual(home.json(".claude.json").mcpServers.tea.args, [text(".claude")]);
  for (const path of [".a", ".b"]) assert.equal(home.read(path), `${home.dir} a "b": c`);
  assert.deepEqual((await home.runJson("doctor")).problems, []);
  await home.run("sync --check");
});

test("placeholders mean nothing in a project or in another's source, and one without a value is named", async (home) => {
  home.write({ "kit/rules/a.md": `${TEXT}\n`, "team/rules/b.md": `${TEXT}\n`, "shop/.git/HEAD": "" });
  await home.run("install codex -p --kit ../kit", { cwd: "shop" });
  await home.run("add ./team --rule -a claude");
  for (const path of ["shop/AGENTS.md", ".claude/rules/kitbag-team.md"]) {
    assert.ok(home.read(path).includes(TEXT), path);
  }
  assert.match(
    (await home.run("install codex --kit kit", { code: 1 })).err,
    /a\.md: .*vars\.who.*\n.*config set vars\.who/,
  );
});

test("rules go at once where the files and settings that arrive with them make an agent read", async (home) => {
  const manifest = "installers: [claude, gemini, opencode]\nsources: [{ from: ., rule: true }]\n" +
    "claude: { files: native/claude }\ngemini: { settings: { context: { fileName: [NOTES.md] } } }\n";
  kit(home, manifest, { "native/claude/CLAUDE.md": "Mine.\n", "rules/a.md": "Brew tea.\n" });
  await home.run("install --kit kit");
  assert.match(home.read(".gemini/NOTES.md"), /Brew tea/);
  // That file would hide CLAUDE.md from OpenCode.
  assert.ok(!home.exists(".config/opencode/AGENTS.md"));
  await home.run("sync --check");
});

test("an integer that a map would round never reaches TOML, and a TOML file carries it", async (home) => {
  home.write({ "kit/profiles/default.yaml": "codex: { settings: { ids: [1, 123456789012345678] } }\n" });
  const { err } = await home.run("install codex --kit kit", { code: 1 });
  assert.match(err, /default\.yaml: ids is too large to stay exact\n.*TOML file/);
  assert.ok(!home.exists(".codex/config.toml"));

  home.write({
    "kit/profiles/default.yaml": "codex: { settings: codex.toml }\n",
    "kit/codex.toml": "ids = [1, 123456789012345678]\n",
  });
  await home.run("install codex --kit kit");
  assert.equal(home.read(".codex/config.toml"), "ids = [1, 123456789012345678]\n");
});
