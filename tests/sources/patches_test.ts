import { passTime, publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const [CLAUDE, SHARED] = [".claude/skills/pdf", ".agents/skills/pdf"];
const steps = (first = "first", fifth = "fifth") => ({
  "skills/pdf/SKILL.md": skill("pdf", "Reads.", [first, "second", "third", "fourth", fifth, "sixth", ""].join("\n")),
});

async function installed(home) {
  await publish(home, "acme/tea", { ...steps(), "skills/pdf/old.md": "Old.\n", "rules/a.md": "Be kind.\n" });
  home.write({ "kit/profiles/default.yaml": "installers: [claude, codex]\nsources: [{ from: acme/tea, rule: true }]" });
  await home.run("install --kit kit");
}

test("an edit becomes a patch that holds for every agent, revision and machine", async (home) => {
  await installed(home);
  home.edit(`${CLAUDE}/SKILL.md`, (text) => text.replace("fifth", `mine in ${home.dir}`));
  home.write({ [`${CLAUDE}/bin/run.sh`]: { text: "echo hi\n", mode: 0o755 } });
  home.remove(`${CLAUDE}/old.md`);
  home.edit(".codex/AGENTS.md", (text) => text.replace("kind", "brief"));
  await home.run(["import", CLAUDE, ".codex/AGENTS.md"]);
  assert.deepEqual(home.list("kit/patches/acme-tea/skills/pdf"), ["SKILL.md.patch", "bin", "old.md.patch"]);
  await home.run("sync --check");
  await publish(home, "acme/tea", steps("newer"));
  await home.run("update");

  const other = new Home();
  try {
    other.write({ ".gitconfig": home.read(".gitconfig") });
    await other.exec("cp", ["-r", home.path("kit"), "kit"]);
    await other.run("install --kit kit");
    for (const [machine, folder] of [[home, CLAUDE], [home, SHARED], [other, CLAUDE], [other, SHARED]]) {
      assert.match(machine.read(`${folder}/SKILL.md`), /newer[^]*mine in \//);
      assert.deepEqual([machine.exists(`${folder}/old.md`), machine.mode(`${folder}/bin/run.sh`) & 0o100], [
        false,
        0o100,
      ]);
      assert.match(machine.read(".claude/rules/kitbag-acme-tea.md"), /Be brief/);
    }
  } finally {
    other.remove(".");
  }
});

test("a patch that no longer applies keeps the last good revision, and says where", async (home) => {
  await installed(home);
  home.edit(`${CLAUDE}/SKILL.md`, (text) => text.replace("fifth", "mine"));
  await home.run(`import ${CLAUDE}/SKILL.md`);
  await publish(home, "acme/tea", steps("newer", "theirs"));
  assert.match(
    (await home.run("update", { code: 2 })).err,
    /acme\/tea stays at .*skills\/pdf\/SKILL\.md:\d+: your patch .*SKILL\.md\.patch no longer applies/,
  );
  passTime(home);
  await home.run("sync --quiet");
  assert.match(home.read(`${SHARED}/SKILL.md`), /first[^]*mine/);
  await publish(home, "acme/tea", steps("newer", "mine"));
  assert.match((await home.run("update")).out, /the source has this change now/);
});

test("an edit that an update passed over is merged, and taking it back removes the patch", async (home) => {
  await installed(home);
  home.edit(`${CLAUDE}/SKILL.md`, (text) => text.replace("fifth", "mine"));
  await publish(home, "acme/tea", steps("newer"));
  await home.run("update", { code: "any" });
  await home.run(`import ${CLAUDE}`);
  assert.match(home.read(`${SHARED}/SKILL.md`), /newer[^]*mine/);
  home.edit(`${SHARED}/SKILL.md`, (text) => text.replace("mine", "fifth"));
  await home.run(`import ${SHARED}`);
  assert.deepEqual([
    home.exists("kit/patches/acme-tea/skills/pdf/SKILL.md.patch"),
    /mine/.test(home.read(`${CLAUDE}/SKILL.md`)),
  ], [false, false]);
});
