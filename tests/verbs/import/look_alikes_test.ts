// Things of the user's that look like kitbag's, or like each other.
import { assert, skill, test } from "../../support/home.ts";

const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });

test("two scripts whose names differ by a dot both travel", async (home) => {
  const hooks = ["~/bin/x.sh", "~/.bin/x.sh"].map((command) => ({ type: "command", command }));
  home.write({
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks }] } }),
    "bin/x.sh": script("echo one"),
    ".bin/x.sh": script("echo two"),
  });
  await home.run("import");
  for (const path of ["bin", ".bin"]) home.remove(path);
  await home.run("sync");
  assert.deepEqual(["bin", ".bin"].map((path) => /one|two/.exec(home.read(`${path}/x.sh`))[0]), ["one", "two"]);
});

test("a skill or command of the user's may be called kitbag-something", async (home) => {
  home.write({
    ".claude/skills/kitbag-notes/SKILL.md": skill("kitbag-notes"),
    ".claude/commands/kitbag-push.md": "Push the kit.\n",
  });
  await home.run("import");
  assert.ok(home.exists(".config/kitbag/skills/kitbag-notes/SKILL.md"));
  assert.ok(home.exists(".config/kitbag/commands/kitbag-push.md"));
});

test("an edit of a skill's code is read as code, as the skill was", async (home) => {
  home.write({ ".claude/skills/tea/SKILL.md": skill("tea"), ".claude/skills/tea/a.py": "token=next_token\n" });
  await home.run("import");
  home.edit(".claude/skills/tea/a.py", (text) => `${text}print(2)\n`);
  await home.run("import");
  assert.match(home.read(".config/kitbag/skills/tea/a.py"), /print\(2\)/);
});

for (const marker of ["begin rules sha=1", "file sha=1"]) {
  test(`a project's text stays whole around an example of the marker ${marker}`, async (home) => {
    await home.commit("shop", { "AGENTS.md": `Mine.\n\n\`\`\`\n<!-- kitbag:${marker} -->\n\`\`\`\n\nMore of mine.\n` });
    await home.run("import -p -y", { cwd: home.path("shop") });
    assert.match(home.read("shop/AGENTS.md"), /Mine\.[^]*More of mine/);
  });
}

test("a project's files in any declared place are listed", async (home) => {
  await home.commit("shop", { "AGENTS.md": "Mine.\n", ".kiro/steering/a.md": "A.\n", "QWEN.md": "Q.\n" });
  const { text } = await home.run("import -p -y", { cwd: home.path("shop") });
  assert.match(text, /kiro +has 2 rules[^]*qwen +has 2 rules/);
});
