import { passTime } from "../support/git_server.ts";
import { assert, BIN, skill, test } from "../support/home.ts";
import { terminalTest } from "../support/terminal.ts";

const KIT = ".config/kitbag";
const PROFILE = "profiles/default.yaml";
const PLAIN = "installers: [claude]\nhooks: [session-start]\nsources: [.]\n";
const RUNS = `${PLAIN}secrets: { TEA: [sh, bin/key.sh] }\nfiles: { ~/.tea: { link: files/tea } }\n`;
const SERVES = `${PLAIN}mcp: { tea: { command: sh, args: ["{{kitbag.home}}/${KIT}/skills/tea/run.sh"] } }\n`;
const TEA = ".claude/skills/tea/SKILL.md";
const NEW_TEXT = { "skills/tea/SKILL.md": skill("tea", "Does tea.", "New words.\n") };

async function cloned(home, profile) {
  await home.commit("remote", {
    [PROFILE]: profile,
    "skills/tea/SKILL.md": skill("tea"),
    "skills/tea/run.sh": "echo old\n",
    "bin/key.sh": ". skills/tea/run.sh\n",
    "files/tea/a.md": "Old.\n",
    "modes/calm.md": "---\ndriver: sonnet\n---\nOld.\n",
  });
  await home.run(`init file://${home.path("remote")} --apply`);
}

async function syncUnattended(home) {
  if (home.exists(".agents/kitbag/store")) passTime(home);
  return (await home.run("sync --quiet")).out;
}

const head = (home, folder = KIT) => home.git(folder, "rev-parse", "HEAD");

for (
  const [change, profile, files, shown] of [
    ["a new secret", PLAIN, { [PROFILE]: `${PLAIN}secrets: { TEA: [echo, hi] }\n` }, /secrets\.TEA is now .*echo/],
    ["a keyCommand", PLAIN, { [PROFILE]: `${PLAIN}codex: { keyCommand: [id] }\n` }, /codex\.keyCommand is now/],
    ["a binding", PLAIN, { "profiles/work.yaml": "folders: [~/work]\n" }, /folders is now/],
    ["a mode's grant", PLAIN, { "modes/calm.md": "---\npermission_mode: auto\n---\n" }, /permission_mode is now/],
    ["a preset", PLAIN, { "presets.yaml": "go: { mode: calm }\n" }, /presets\.yaml.*is new/],
    ["a secret's script", RUNS, { "bin/key.sh": "echo new\n" }, /key\.sh.*has changed/],
    ["what that script reads", RUNS, { "skills/tea/run.sh": "echo new\n" }, /run\.sh.*has changed/],
    ["a server's script", SERVES, { "skills/tea/run.sh": "echo new\n" }, /run\.sh.*has changed/],
    ["a linked dotfile", RUNS, { "files/tea/a.md": "New.\n" }, /a dotfile links to it/],
  ]
) {
  test(`an unattended pull leaves ${change} to update, which shows it`, async (home) => {
    await cloned(home, profile);
    const before = await head(home);
    await home.commit("remote", files);
    assert.match(await syncUnattended(home), /pull waits for you/);
    assert.equal(await head(home), before);
    assert.match((await home.run("update")).text, shown);
    assert.equal(await head(home), await head(home, "remote"));
  });
}

test("the banner names a pull that waits, until any pull has taken it", async (home) => {
  await cloned(home, RUNS);
  await home.commit("remote", { "files/tea/a.md": "New.\n" });
  await syncUnattended(home);
  const banner = async () => (await home.run("hook session-start --agent claude --dry-run")).out;
  assert.match(await banner(), /pull waits for you.*files\/tea\/a\.md.* update`/);
  assert.match((await home.run("update --dry-run")).text, /a dotfile links to it/);
  assert.match((await home.run("update --quiet")).text, /pull waits for you/);
  assert.equal(home.read(".tea/a.md"), "Old.\n");
  await home.git(KIT, "pull", "-q");
  assert.doesNotMatch(await banner(), /waits/);
});

test("an unattended pull takes text, and what a plan can hold back", async (home) => {
  await cloned(home, RUNS);
  await home.commit("remote", {
    ...NEW_TEXT,
    [PROFILE]: `${RUNS}claude: { settings: { cleanupPeriodDays: 9 } }\n`,
    "modes/calm.md": "---\ndriver: opus\n---\nNew.\n",
  });
  assert.doesNotMatch(await syncUnattended(home), /pull waits/);
  assert.match(home.read(TEA), /New words/);
  assert.doesNotMatch(home.read(".claude/settings.json"), /cleanupPeriodDays/);
});

test("where nothing runs from the kit, a skill's script is pulled, and waits for a sync", async (home) => {
  await cloned(home, PLAIN);
  await home.commit("remote", { "skills/tea/run.sh": "echo new\n" });
  await syncUnattended(home);
  assert.equal(await head(home), await head(home, "remote"));
  assert.equal(home.read(".claude/skills/tea/run.sh"), "echo old\n");
});

for (const verb of ["update", "push"]) {
  terminalTest(`on a terminal, ${verb} asks before a pull changes what runs`, async (home, { type, sees, keys }) => {
    await cloned(home, RUNS);
    await home.commit("remote", { "files/tea/a.md": "New.\n" });
    for (const [answer, text] of [["n", "Old.\n"], ["y", "New.\n"]]) {
      await type(`clear; '${BIN}/kitbag' ${verb}; echo ${answer}=$?`);
      await sees(/a dotfile links to it[^]*Pull the kit.*\n.*Yes \//);
      await keys(answer);
      await sees(new RegExp(`${answer}=\\d`));
      assert.equal(home.read(".tea/a.md"), text);
    }
  });
}
