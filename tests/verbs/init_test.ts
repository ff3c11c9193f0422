import { publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const FILES = { "profiles/default.yaml": "files: { ~/.a: a }\n", a: "Kit.\n" };

test("init takes the only branch of a remote whose HEAD names none", async (home) => {
  await home.commit("mine", FILES);
  await home.git(".", "init", "-q", "--bare", "-b", "main", "remote.git");
  await home.git("mine", "push", "-q", "../remote.git", "HEAD:master", "HEAD:other");
  const init = `init file://${home.path("remote.git")} --apply`;
  assert.match((await home.run(init, { code: 3 })).err, /master, other/);
  await home.git("mine", "push", "-q", "../remote.git", ":other");
  await home.run(init);
  assert.equal(home.read(".a"), "Kit.\n");
  assert.match((await home.run("status")).out, /level with origin\/master/);
});

test("init and status tell of a kit that is cloned and not installed", async (home) => {
  await home.commit("mine", FILES);
  home.write({ ".a": "Mine.\n" });
  await home.run("init ./mine");
  home.remove(".agents/kitbag/config.json");
  assert.match((await home.run("status")).out, /init --apply` installs[^]*Kit +~\/\.config\/kitbag/);
  home.remove(".a");
  assert.match((await home.run("init ./mine")).out, /is in ~\/\.config\/kitbag, and nothing was installed\.\n$/);
  assert.match((await home.run("init ./mine -n")).out, /Nothing was written/);
});

test("init makes no folder called builtin", async (home) => {
  await home.run("init --kit builtin", { code: 1 });
  assert.ok(!home.exists("builtin"));
});

test("init takes the branch and the folder from a page's address", async (home) => {
  await publish(home, "me/dots", { "README.md": "Dots.\n" });
  await home.git("hub/me/dots", "checkout", "-qb", "dev");
  await publish(home, "me/dots", {
    "kit/profiles/default.yaml": "installers: [claude]\nsources: [.]\n",
    "kit/skills/a/SKILL.md": skill("a"),
  });
  await home.git("hub/me/dots", "checkout", "-q", "-");
  await home.run("init https://github.com/me/dots/tree/dev/kit --apply");
  assert.deepEqual(home.list(".claude/skills"), ["a"]);
});
