// Saves a home in which real runs have written every stored format: deno run -A tests/support/capture_formats.ts FOLDER
import { assert, Home, ROOT, skill } from "./home.ts";
import { changesBetween, filesOf, portable } from "./saved_home.ts";
import { launch } from "./stub_claude.ts";

const PROFILE = `installers: [claude, codex, statusline]
sources:
  - from: .
    rule: true
hooks: [session-start, guard, nudge]
mcp:
  docs: { command: docs-mcp, args: [--stdio] }
claude:
  mode: steep
  settings: { cleanupPeriodDays: 7, permissions: { allow: ["Bash(git status)"] } }
  provider: { ANTHROPIC_MODEL: big-1 }
vars: { email: me@example.invalid }
files:
  ~/.config/tea.conf: { template: templates/tea.conf }
`;
const HANDMADE = {
  ".claude/CLAUDE.md": "Milk first.\n",
  ".claude/skills/tea/SKILL.md": skill("tea", "My own tea."),
  ".claude/settings.json": '{"permissions": {"allow": ["Read"]}, "cleanupPeriodDays": 7}\n',
  ".claude.json": '{"mcpServers": {"urn": {"command": "urn", "env": {"API_KEY": "made-up-1"}}}}\n',
};
const ACME = { id: "acme", name: "Acme", home: { default: "~/.acme" }, user: { rules: [{ file: "{home}/RULES.md" }] } };
const DIE_BEFORE_COMMIT = `const rename = Deno.renameSync;
Deno.renameSync = (from, to) => from.endsWith("/pending.json") ? Deno.kill(Deno.pid, "SIGKILL") : rename(from, to);`;

const [folder] = Deno.args;
// A released version's files are never captured again, so the folder must be new.
Deno.mkdirSync(folder);
const home = new Home();
try {
  home.write({
    "kit/profiles/default.yaml": PROFILE,
    "kit/profiles/plain.yaml": "sources: [{ from: ., rule: true }]\n",
    "kit/presets.yaml": "tea: { profile: default, mode: steep }\n",
    "kit/modes/steep.md": "---\ndriver: big-1\neffort: high\n---\nTake your time.\n",
    "kit/rules/warm.md": "Warm the pot.\n",
    "kit/prompts/session-start/hello.md": "Put the kettle on.\n",
    "kit/skills/tea/SKILL.md": skill("tea"),
    "kit/skills/tea/pour": { text: "#!/bin/sh\n", mode: 0o755 },
    "kit/templates/tea.conf": "email = {{ email }}\n",
    ".agents/kitbag/agents.json": JSON.stringify({ version: 1, agents: [ACME] }),
    ".agents/skills/tea/SKILL.md": skill("tea", "My own tea."),
    ".claude/settings.json": '{\n\t"statusLine": {"type": "command", "command": "echo mine"},\n\t"futureKey": 1\n}',
    ".claude/provider.env": { text: "# mine\nANTHROPIC_AUTH_TOKEN=made-up\n", mode: 0o600 },
    ".codex/AGENTS.md": "\uFEFF# Mine\r\n\r\nNo final newline",
    ".codex/config.toml": '# mine\n[mcp_servers.kettle]\ncommand = "k"\nwait = 30\n',
    ".gitconfig": `[url "file://${home.path("hub")}/"]\n\tinsteadOf = https://forge.invalid/\n`,
  });
  await home.commit("hub/acme/team", { "skills/pot/SKILL.md": skill("pot"), "rules/team.md": "Share the pot.\n" });
  await home.commit("shop", { "AGENTS.md": "# Shop\n" });
  const original = filesOf(home);

  await home.run("install --kit kit --force");
  await home.run("install acme --profile plain --kit kit");
  await home.run("config set cap 30");
  await home.run("add https://forge.invalid/acme/team -p --rule --share -a codex", { cwd: "shop" });
  home.write({ "kit/rules/warm.md": "Warm the pot first.\n" });
  await home.run("sync");
  await home.run("config set cooldown 5m");
  await home.run("undo");
  await home.run("snooze vault-hub --forever", { cwd: "shop" });
  await launch(home, "--preset tea");
  for (const stub of ["bin", "seen.args", "seen.env", "seen.cwd"]) home.remove(stub);
  const installed = filesOf(home);

  const preload = `data:text/javascript,${encodeURIComponent(DIE_BEFORE_COMMIT)}`;
  const killed = await home.exec(Deno.execPath(), [
    "run",
    "-A",
    "--preload",
    preload,
    `${ROOT}/mod.ts`,
    "disable",
    "tea",
  ]);
  assert.equal(killed.code, 137, killed.text);
  const interrupted = changesBetween(installed, filesOf(home));

  for (const name of home.list(".")) home.remove(name);
  home.write(HANDMADE);
  const handmade = filesOf(home);
  await home.run("import");
  home.edit(".config/kitbag/profiles/default.yaml", (text) => text.replace(/\n *cleanupPeriodDays: 7/, ""));
  await home.run("sync");
  const imported = filesOf(home);

  const states = portable(home, { original, installed, interrupted, handmade, imported });
  for (const [name, state] of Object.entries(states)) {
    Deno.writeTextFileSync(`${folder}/${name}.json`, `${JSON.stringify(state, null, 2)}\n`);
  }
} finally {
  home.remove(".");
}
