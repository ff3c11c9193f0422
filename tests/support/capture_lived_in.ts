// Saves a home that has been used for a while: deno run -A tests/support/capture_lived_in.ts FOLDER
import { Home, skill } from "./home.ts";
import { filesOf, portable } from "./saved_home.ts";
import { allow, KIT } from "./two_machines.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const HANDMADE = {
  ".claude/CLAUDE.md": "Milk first.\n",
  ".claude/settings.json": json({
    permissions: { allow: ["Read", "Bash(git status)"], deny: ["Read(./.env)"] },
    hooks: { Stop: [{ hooks: [{ type: "command", command: "~/.claude/hooks/whistle.sh" }] }] },
    model: "big-1",
  }),
  ".claude/hooks/whistle.sh": { text: "#!/bin/sh\necho ready\n", mode: 0o755 },
  ".claude/skills/tea/SKILL.md": skill("tea", "Makes tea.", "Boil.\n\nWarm the pot.\n\nSteep.\n\nPour.\n"),
  ".claude/agents/taster.md": "---\nname: taster\ndescription: Tastes tea.\n---\nSip twice.\n",
  ".claude.json": json({
    mcpServers: { urn: { command: "urn", env: { API_KEY: "made-up-1" } }, kettle: { command: "kettle" } },
  }),
  ".claude-work/settings.json": json({ permissions: { deny: ["Bash(rm:*)"] } }),
  ".claude-work/CLAUDE.md": "No tea at the desk.\n",
  ".codex/config.toml": '# mine\nmodel = "big-2"\n',
  ".codex/work.config.toml": 'model = "big-3"\n\n[projects."/srv/shop"]\ntrust_level = "trusted"\n',
  // These lead into another repository, so the import leaves them in place.
  ".claude/skills/scones": { link: "../../dotfiles/scones" },
  ".claude/hooks/jam.sh": { link: "../../dotfiles/jam.sh" },
  ".tearc": "strength = 3\n",
};

const [folder] = Deno.args;
// A released version's files are never captured again, so the folder must be new.
Deno.mkdirSync(folder);
const home = new Home();
try {
  home.write(HANDMADE);
  home.write({ ".gitconfig": `[url "file://${home.path("hub")}/"]\n\tinsteadOf = https://forge.invalid/\n` });
  await home.commit("dotfiles", { "scones/SKILL.md": skill("scones"), "jam.sh": "#!/bin/sh\necho jam\n" });
  await home.commit("hub/acme/team", { "skills/pot/SKILL.md": skill("pot") });
  await home.commit("shop", {
    "AGENTS.md": "# Shop\n\nOpen at nine.\n",
    ".claude/skills/till/SKILL.md": skill("till"),
  });
  const original = filesOf(home);

  await home.run("import");
  await home.run("import .tearc");
  await home.git("hub", "init", "-q", "--bare", "-b", "main", "kit.git");
  await home.git(KIT, "remote", "add", "origin", "https://forge.invalid/kit.git");
  await home.run("push");
  await home.run("install hook");
  await home.run("add https://forge.invalid/acme/team --save -y");
  home.edit(".claude/skills/pot/SKILL.md", (text) => `${text}Rinse it.\n`);
  await home.run("import .claude/skills/pot/SKILL.md");
  await home.run("import -p -y", { cwd: "shop" });
  allow(home, "Grep");
  await home.run("push");

  for (const [name, state] of Object.entries(portable(home, { original, lived: filesOf(home) }))) {
    Deno.writeTextFileSync(`${folder}/${name}.json`, json(state));
  }
} finally {
  home.remove(".");
}
