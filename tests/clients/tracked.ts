// What is learned in a tracked repository on one machine reaches the first request on another.
import { assert, Home, skill } from "../support/home.ts";
import { entryOf, learn, memoryOf, note } from "../support/tracked.ts";
import { assertSent, clientTest } from "./harness.ts";

const KIT = ".config/kitbag";
const TEAM = { "AGENTS.md": "TEAM-TEXT\n" };

/** Gives both homes one kit, and a clone each. */
async function share(first, firstClone, second, secondClone) {
  first.write({ "profiles/default.yaml": "installers: [claude, codex]\nhooks: [session-start]\n" }, KIT);
  await first.commit(KIT);
  await first.git(".", "init", "-q", "--bare", "-b", "main", "remote.git");
  await first.git(KIT, "remote", "add", "origin", first.path("remote.git"));
  await first.run(["install", "--kit", first.path(KIT)]);
  await first.run("push");
  await second.run(`init file://${first.path("remote.git")} --apply`);
  await second.run("config set cooldown 0");
  for (
    const [home, dir, url] of [[first, firstClone, "git@example.com:acme/shop"], [
      second,
      secondClone,
      "https://example.com/acme/shop.git",
    ]]
  ) {
    await home.commit(dir, TEAM);
    await home.git(dir, "remote", "add", "origin", url);
  }
}

function withOtherHome(id, name, body) {
  clientTest(id, name, async (home, client) => {
    const other = new Home();
    try {
      await body(home, other, client);
    } finally {
      other.remove(".");
    }
  });
}

export function learningTest() {
  withOtherHome(
    "claude",
    "a note that it writes is in its first request on another machine",
    async (home, other, { ask, mock }) => {
      const clone = `elsewhere/${"é long name ".repeat(18)}/shop`;
      await share(home, "shop", other, clone);
      await other.run("track", { cwd: clone });
      await home.run("track");
      const memory = home.path(memoryOf(home, "shop"));
      mock.toolCalls.push(
        { name: "Write", input: { file_path: `${memory}/build.md`, content: note("build", "Run make.") } },
        { name: "Write", input: { file_path: `${memory}/MEMORY.md`, content: entryOf("build") } },
      );
      await ask();
      await home.run("push");
      assertSent(await ask({ cwd: other.path(clone), env: { HOME: other.dir } }), { [entryOf("build").trim()]: 1 });
      assert.match(other.read(`${memoryOf(other, clone)}/build.md`), /Run make/);
    },
  );
}

export function trackedTest(id) {
  withOtherHome(
    id,
    "a work tree of a tracked clone has the index, personal things and the team's text",
    async (home, other, { ask }) => {
      await share(other, "code/shop", home, "shop");
      learn(other, memoryOf(other, "code/shop"), "build");
      other.write({
        "CLAUDE.local.md": "OWN-TEXT\n",
        ".claude/rules/mine.md": "OWN-RULE\n",
        ".claude/skills/own-seed/SKILL.md": skill("own-seed"),
      }, "code/shop");
      await other.run("track", { cwd: "code/shop" });
      await other.run("push");
      await home.git("shop", "worktree", "add", "-q", home.path("tree"));
      await home.run("update");
      await home.run("track");
      for (const cwd of ["shop", "tree"]) {
        const counts = {
          "(build.md) — about build": 1,
          "OWN-TEXT": 1,
          "OWN-RULE": 1,
          "- own-seed:": 1,
          "TEAM-TEXT": 1,
        };
        assertSent(await ask({ cwd: home.path(cwd) }), counts);
      }
    },
  );
}
