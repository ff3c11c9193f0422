// What people do with git in their kit.
import { assert, skill } from "../support/home.ts";
import { allow, KIT, twoMachines } from "../support/two_machines.ts";

twoMachines("a skill that was cloned into the kit travels as its files, through the gate", async (a, b) => {
  const secret = `TOKEN=ghp_${"aB3x".repeat(9)}\n`;
  await a.commit(`${KIT}/skills/pot`, { "SKILL.md": skill("pot"), "A.sh": secret, "references/a.md": "Pour.\n" });
  assert.match((await a.run("push", { code: 3 })).err, /A\.sh:1/);
  await b.run("update");
  assert.equal(b.read(".claude/skills/pot/references/a.md"), "Pour.\n");
  assert.ok(!b.exists(".claude/skills/pot/A.sh"));
});

twoMachines("a push reaches every address of the remote, or fails", async (a) => {
  await a.git(".", "init", "-q", "--bare", "mirror.git");
  for (const name of ["remote.git", "mirror.git"]) {
    await a.git(KIT, "remote", "set-url", "--add", "--push", "origin", a.path(name));
  }
  allow(a, "Edit");
  await a.run("push");
  assert.equal(await a.git("mirror.git", "rev-parse", "HEAD"), await a.git(KIT, "rev-parse", "HEAD"));
  a.write({ "mirror.git/hooks/pre-receive": { text: "#!/bin/sh\nexit 1\n", mode: 0o755 } });
  allow(a, "Write");
  assert.match((await a.run("push", { code: 2 })).err, /was not pushed/);
});

twoMachines("a source that is gone holds up nothing else on a new machine", async (a, b) => {
  await a.commit("upstream", { "skills/pot/SKILL.md": skill("pot") });
  await a.run(`add file://${a.path("upstream")} --save`);
  await a.run("remove pot -y");
  await a.run("remove pot -y --save");
  a.edit(`${KIT}/profiles/default.yaml`, (text) => text.replace(/ *skip: \[pot\]\n/, ""));
  await a.run("push");
  a.remove("upstream");
  for (const name of b.list(".")) b.remove(name);
  assert.match((await b.run(`init file://${a.path("remote.git")} --apply`, { code: 2 })).err, /upstream/);
  assert.deepEqual(b.list(".claude/skills"), ["tea"]);
});
