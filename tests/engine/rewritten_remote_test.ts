import { passTime } from "../support/git_server.ts";
import { assert, skill } from "../support/home.ts";
import { KIT, twoMachines } from "../support/two_machines.ts";

const SECRET = "The staging door opens with maple syrup";
const DB = "skills/db/SKILL.md";
const db = (line) => skill("db", "Does db.", `${line}\n\nOne.\nTwo.\nThree.\n`);

async function leak(from, to) {
  from.write({ [`.claude/${DB}`]: db(SECRET) });
  await from.run("push");
  await to.run("update");
}

/** Each takes the secret out of the remote's history. */
const SCRUBS = {
  reset: (home) => home.git(KIT, "reset", "-q", "--hard", "HEAD~1"),
  async amend(home) {
    home.write({ [DB]: db("Ask for the word.") }, KIT);
    await home.git(KIT, "commit", "-qa", "--amend", "--no-edit");
  },
  async whole(home) {
    home.write({ [DB]: db("Ask for the word.") }, KIT);
    await home.git(KIT, "add", "-A");
    const root = await home.git(KIT, "commit-tree", "-m", "Start again", await home.git(KIT, "write-tree"));
    await home.git(KIT, "reset", "-q", "--hard", root);
  },
};

async function scrub(home, how) {
  await SCRUBS[how](home);
  await home.git(KIT, "push", "-qf");
}

async function commit(home, subject, files) {
  home.write(files, KIT);
  await home.git(KIT, "add", "-A");
  await home.git(KIT, "commit", "-qm", subject);
}

const remoteLog = (a) => a.git("remote.git", "log", "--all", "-p", "-m");

async function assertScrubbed(a, b) {
  assert.ok(!(await remoteLog(a)).includes(SECRET), "the remote has the secret");
  assert.ok(!(await b.git(KIT, "log", "-p", "-m")).includes(SECRET), "the kit has the secret");
  assert.ok(!JSON.stringify(b.snapshot({ under: ".claude" })).includes(SECRET), "the agent has the secret");
}

for (const how of Object.keys(SCRUBS)) {
  for (const first of ["push", "update", "sync --quiet"]) {
    twoMachines(`${first} follows a scrub (${how}), with this machine's commit on top`, async (a, b) => {
      await leak(a, b);
      await scrub(a, how);
      await commit(b, "Add mine", { "skills/mine/SKILL.md": skill("mine") });
      if (b.exists(".agents/kitbag/store")) passTime(b);
      await b.run(first);
      await assertScrubbed(a, b);
      await b.run("push");
      await assertScrubbed(a, b);
      assert.match(await remoteLog(a), /Add mine[^]*Body of mine/);
    });
  }
}

twoMachines("the machine that pushed the secret follows, after a plain fetch, and keeps its new work", async (a, b) => {
  await leak(a, b);
  await scrub(b, "reset");
  await a.git(KIT, "fetch", "-q");
  a.write({ ".claude/skills/live/SKILL.md": skill("live"), [`${KIT}/skills/draft/SKILL.md`]: skill("draft") });
  assert.match((await a.run("push --dry-run")).text, /would be pulled/);
  assert.match((await a.run("push")).text, /was rewritten/);
  await assertScrubbed(a, a);
  for (const name of ["live", "draft"]) assert.match(await remoteLog(a), new RegExp(`Body of ${name}`));
});

twoMachines("a clone that came with the secret follows, after a plain fetch", async (a, b) => {
  await leak(a, b);
  b.remove(KIT);
  await b.git(".", "clone", "-q", a.path("remote.git"), KIT);
  await scrub(a, "amend");
  await b.git(KIT, "fetch", "-q");
  await b.run("push");
  await assertScrubbed(a, b);
});

twoMachines("a scrub is followed without a reflog", async (a, b) => {
  await leak(a, b);
  await scrub(a, "reset");
  await b.git(KIT, "fetch", "-q");
  b.remove(`${KIT}/.git/logs`);
  await b.run("push");
  await assertScrubbed(a, b);
});

twoMachines("own merges keep what was settled in them, and bring nothing dropped", async (a, b) => {
  await commit(b, "Add mine", { "skills/mine/SKILL.md": skill("mine") });
  await leak(a, b);
  await b.git(KIT, "merge", "-q", "--no-commit", "@{upstream}");
  await commit(b, "Merge", { "skills/settled/SKILL.md": skill("settled") });
  await commit(b, "Edit db", { [DB]: `${db(SECRET)}Four.\n` });
  await scrub(a, "amend");
  await b.git(KIT, "pull", "-q", "--no-rebase", "--no-edit", "-X", "ours");
  await b.run("push");
  await assertScrubbed(a, b);
  for (const text of [/Body of mine/, /Body of settled/, /Edit db[^]*Four\./]) assert.match(await remoteLog(a), text);
});

for (
  const [work, change] of Object.entries({
    "edits the scrubbed line": (b) => commit(b, "Edit", { [DB]: db(`${SECRET}, twice`) }),
    "copies the scrubbed text": (b) => commit(b, "Copy", { "skills/copy/SKILL.md": skill("copy", "Copy.", SECRET) }),
  })
) {
  twoMachines(`a commit that ${work} stops the push, and stays`, async (a, b) => {
    await leak(a, b);
    await scrub(a, "amend");
    await change(b);
    const before = await b.git(KIT, "rev-parse", "HEAD");
    assert.match((await b.run("update", { code: 2 })).text, /was rewritten[^]*rebase -i --onto/);
    assert.match((await b.run("push", { code: 6 })).text, /was rewritten[^]*rebase -i --onto/);
    assert.equal(await b.git(KIT, "rev-parse", "HEAD"), before);
    assert.ok(!(await remoteLog(a)).includes(SECRET));
  });
}

twoMachines("a live edit of a skill that was scrubbed does not bring its text back", async (a, b) => {
  await leak(a, b);
  await scrub(a, "amend");
  b.edit(`.claude/${DB}`, (text) => `${text}Four.\n`);
  await b.run("push", { code: "any" });
  assert.ok(!(await remoteLog(a)).includes(SECRET));
  assert.match(b.read(`.claude/${DB}`), /Four\./);
});

twoMachines("a live edit of a skill that was dropped does not bring it back", async (a, b) => {
  await leak(a, b);
  await scrub(a, "reset");
  b.edit(`.claude/${DB}`, (text) => `${text}Four.\n`);
  for (const _round of [1, 2]) await b.run("push", { code: "any" });
  assert.ok(!(await remoteLog(a)).includes(SECRET));
  assert.match(b.read(`.claude/${DB}`), /Four\./);
});

twoMachines("another repository at the remote's address is not followed", async (_a, b) => {
  await b.commit("other", { "README.md": "New.\n" });
  await b.git("other", "branch", "-M", await b.git(KIT, "branch", "--show-current"));
  await b.git(KIT, "remote", "set-url", "origin", b.path("other"));
  assert.match((await b.run("push", { code: 6 })).text, /neither this kit nor its history/);
  assert.ok(b.exists(`${KIT}/skills/tea`));
});

twoMachines("a scrub between a push's pull and its push is followed too", async (a, b) => {
  await leak(a, b);
  const scrubOnce = `rm "$0"; git --git-dir=${a.path("remote.git")} update-ref HEAD HEAD~1`;
  b.write({ [`${KIT}/.git/hooks/post-commit`]: { text: `#!/bin/sh\n${scrubOnce}\n`, mode: 0o755 } });
  b.write({ ".claude/skills/mine/SKILL.md": skill("mine") });
  assert.match((await b.run("push")).text, /was rewritten/);
  await assertScrubbed(a, b);
  assert.match(await remoteLog(a), /Body of mine/);
});
