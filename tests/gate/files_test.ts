// What may leave a machine, through import and push.
import { shellQuote } from "../../src/base/paths.ts";
import { assert, KITBAG, skill, test } from "../support/home.ts";
import { terminalTest } from "../support/terminal.ts";
import { editSettings, KIT, SETTINGS, twoMachines } from "../support/two_machines.ts";

const SECRET = ["q7Zk", "P2mX9", "vB4nR8", "tL3wY6", "hJ5dF1"].join("");
const history = (home) => home.git("remote.git", "log", "--all", "-p", "--text");
const inKit = (home) => JSON.stringify(home.snapshot({ under: KIT }));
const hook = (command, more = {}) => ({ hooks: [{ type: "command", command, ...more }] });

twoMachines("a credential stays, with its file and line, and the rest goes, with -y too", async (a) => {
  a.write({
    ".claude/rules/tracker.md": `Be brief.\nFor the tracker use this key: ${SECRET}\n`,
    ".claude/hooks/notify.sh": `#!/bin/sh\ncurl -F "token=${SECRET}" https://push.invalid\n`,
    ".claude/skills/cake/SKILL.md": skill("cake"),
    [`${KIT}/skills/tea/.env`]: `TEA_API_KEY=${SECRET}\n`,
  });
  const { text } = await a.run("push -y", { code: 3 });
  for (const place of ["tracker.md:2", "notify.sh:2", "tea/.env:1"]) assert.ok(text.includes(place), text);
  assert.ok(!text.includes(SECRET) && !(await history(a)).includes(SECRET));
  assert.match(await history(a), /Body of cake/);
  assert.ok(a.read(".claude/hooks/notify.sh").includes(SECRET));
});

twoMachines("where a new version is withheld, the other machine keeps the old one", async (a, b) => {
  editSettings(a, ({ hooks }) => hooks.Stop = [hook(`notify --loud --token ${SECRET}`)]);
  a.edit(".claude/hooks/ring.sh", (text) => `${text}export API_TOKEN=${SECRET}\n`);
  a.edit(".claude/skills/tea/SKILL.md", (text) => `${text}API key: ${SECRET}\n`);
  await a.run("push");
  await b.run("push");
  assert.deepEqual(b.json(SETTINGS).hooks.Stop, [hook("notify --loud")]);
  assert.equal(b.read(".claude/hooks/ring.sh"), "echo ring\n");
  assert.ok(!(await history(a)).includes(SECRET));
  assert.equal(a.json(SETTINGS).hooks.Stop.length, 1);
}, {
  [SETTINGS]: JSON.stringify({ hooks: { Stop: [hook("notify --loud")] } }),
  ".claude/hooks/ring.sh": "echo ring\n",
});

twoMachines("a revoked permission goes, though another in its list stays here", async (a, b) => {
  editSettings(a, ({ permissions }) => permissions.allow = ["Read", `Bash(PGPASSWORD=${SECRET} psql:*)`]);
  await a.run("push");
  await b.run("push");
  assert.deepEqual(b.json(SETTINGS).permissions.allow, ["Read"]);
});

twoMachines("the value of one of this machine's vars is not pushed", async (a) => {
  await a.run("config set vars.phrase Maple-Harbour-7");
  await a.run("config set vars.role work");
  a.write({ [`${KIT}/native/claude.json`]: JSON.stringify({ hooks: { Stop: [hook("say {{kitbag.vars.phrase}}")] } }) });
  await a.run("push");
  editSettings(a, ({ hooks }) => hooks.Stop[0].hooks[0].timeout = 9);
  a.write({ ".claude/rules/door.md": "Say Maple-Harbour-7.\n", ".claude/rules/desk.md": "At work, be brief.\n" });
  assert.match((await a.run("push")).text, /door\.md:1.*vars\.phrase/);
  assert.doesNotMatch(await history(a), /Maple/);
  assert.match(await history(a), /At work, be brief/);
  assert.match(await a.git("remote.git", "show", "HEAD:native/claude.json"), /kitbag\.vars\.phrase/);
});

const PRIVATE = {
  ".netrc": "machine db.invalid login me password MARK\n",
  "token.txt": "MARK\n",
  "cookies.json": '[{"name": "sid", "value": "MARK"}]',
  "env/pyvenv.cfg": "home = MARK\n",
  "env/lib/six.py": "# MARK\n",
};

test("a skill's logins, packages and outside links stay, whatever -y says", async (home) => {
  home.write({ "SKILL.md": skill("db"), "run.py": "print(1)\n", ...PRIVATE }, ".claude/skills/db");
  home.write({ "Documents/a.md": "MARK\n", ".claude/skills/db/data": { link: home.path("Documents") } });
  const { text } = await home.run("import -y");
  assert.deepEqual(home.list(`${KIT}/skills/db`), ["SKILL.md", "run.py"]);
  for (const name of [".netrc", "token.txt", "cookies.json", "db/env", "db/data"]) assert.ok(text.includes(name), name);
  assert.ok(home.exists(".claude/skills/db/.netrc"));
});

twoMachines("so do those that appear in an installed skill", async (a) => {
  a.write({ ...PRIVATE, "more.md": "More tea.\n" }, ".claude/skills/tea");
  await a.run("push -y");
  assert.doesNotMatch(await history(a), /MARK/);
  assert.match(await history(a), /More tea/);
});

twoMachines("an unknown folder, and a skill's data, are named and wait for a yes", async (a) => {
  a.write({ ".claude/canvas/a/notes.md": "MARK canvas\n", ".claude/skills/tea/orders.csv": "MARK,1\n" });
  const { text } = await a.run("push");
  assert.match(text, /\.claude\/canvas.*not seen before/);
  assert.match(text, /orders\.csv/);
  assert.doesNotMatch(await history(a), /MARK/);
  await a.run("push -y");
  a.write({ ".claude/canvas/b.md": "MARK later\n" });
  await a.run("push");
  for (const mark of ["MARK canvas", "MARK,1", "MARK later"]) assert.ok((await history(a)).includes(mark), mark);
});

test("what a client keeps for an account or a conversation is never taken", async (home) => {
  home.write({
    ".claude/CLAUDE.md": "Be brief.\n",
    ".claude/skills/synced/org_user/prices/SKILL.md": skill("prices", "MARK"),
    ".claude/uploads/offer.md": "MARK\n",
    ".claude/later/0b7c9a2e-1f34-4c56-8d78-9e0fa1b2c3d4/a.md": "MARK\n",
    ".claude/settings.json": '{"skipDangerousModePermissionPrompt": "MARK", "verbose": true}',
    ".codex/visualizations/a/notes.md": "MARK\n",
    ".qwen/settings.json": '{"ui": {"theme": "Dark", "autoModeAcknowledged": "MARK"}}',
    ".qwen/scratch-workspaces/a/notes.md": "MARK\n",
  });
  await home.run("import -y");
  assert.doesNotMatch(inKit(home), /MARK/);
});

const TRUST = '\n[projects."/srv/merger"]\ntrust_level = "trusted"\n';

twoMachines("a Codex profile's file is owned by entry, so its trust records stay", async (a, b) => {
  assert.equal(b.read(".codex/work.config.toml").trim(), 'approval_policy = "never"');
  a.edit(".codex/work.config.toml", (text) => text.replace("never", "untrusted"));
  await a.run("push");
  await b.run("push");
  assert.match(b.read(".codex/work.config.toml"), /untrusted/);
  assert.match(a.read(".codex/work.config.toml"), /merger/);
  assert.doesNotMatch(await history(a), /merger/);
}, { ".codex/work.config.toml": `approval_policy = "never"\n${TRUST}` });

twoMachines("a manifest waits with the new file that it names", async (a, b) => {
  a.write({ [`${KIT}/files/toolrc`]: `token = ${SECRET}\n`, [`${KIT}/rules/new.md`]: "Be new.\n" });
  a.edit(`${KIT}/profiles/default.yaml`, (text) => `${text}files: { ~/.toolrc: files/toolrc }\n`);
  await a.run("push", { code: 3 });
  await b.run("push");
  assert.match(b.read(".claude/rules/kitbag-kit.md"), /Be new/);
});

test("import -p leaves what git ignores, and a credential that is not committed yet", async (home) => {
  await home.commit("shop", {
    "CLAUDE.md": "Team rules.\n",
    ".claude/skills/open/SKILL.md": skill("open"),
    ".claude/skills/mixed/SKILL.md": skill("mixed"),
    ".claude/skills/mixed/customers.csv": "MARK\n",
    ".claude/skills/mine/SKILL.md": skill("mine", "MARK"),
    ".claude/commands/mine.md": "MARK\n",
    ".gitignore": "mine*\ncustomers.csv\n",
  });
  home.write({ "shop/.claude/rules/key.md": `MARK: use this key: ${SECRET}\n` });
  assert.match((await home.run("import -p -y -a codex", { cwd: "shop" })).text, /key\.md:1/);
  await home.git("shop", "add", "-A");
  assert.equal(await home.git("shop", "grep", "-l", "--cached", "MARK\\|skills/mine"), ".claude/rules/key.md");
  assert.deepEqual(home.list("shop/.agents/skills"), ["mixed", "open"]);
  assert.ok(home.exists("shop/.claude/skills/mine") && home.exists("shop/.claude/commands/mine.md"));
});

terminalTest(
  "on a terminal it asks, records a yes in the kit, and remembers a no",
  async (home, { type, keys, sees }) => {
    home.write({
      ".claude/rules/a.md": `A: use this key: ${SECRET}\n`,
      ".claude/rules/b.md": `B: the key is ${SECRET}\n`,
    });
    const kitbag = KITBAG.map(shellQuote).join(" ");
    await type(`${kitbag} import`);
    await sees(/a\.md:1 holds a credential[^]*b\.md:1/);
    await keys("Space", "Enter");
    await sees(/Take these into the kit/);
    await keys("Enter");
    await sees(/takes it back/);
    assert.deepEqual(home.list(`${KIT}/rules`), ["a.md"]);
    await home.run("lint");
    await type(`clear; ${kitbag} import; echo code=$?`);
    await sees(/code=0/);
  },
);
