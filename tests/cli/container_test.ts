import { assert, BIN, Home, skill, test } from "../support/home.ts";
import { allowed, editSettings, KIT, revoke, twoMachines } from "../support/two_machines.ts";

async function moveOn(a) {
  a.remove(".claude/skills/old");
  revoke(a, "Grep");
  editSettings(a, (settings) => settings.cleanupPeriodDays = 90);
  a.write({ ".claude/rules/style.md": "New style.\n" });
  await a.run("push");
}

function assertMatches(home) {
  assert.deepEqual(
    [
      allowed(home),
      home.json(".claude/settings.json").cleanupPeriodDays,
      home.list(".claude/skills"),
      home.read(".claude/rules/style.md"),
    ],
    [["Read"], 90, ["tea"], "New style.\n"],
  );
}

const FILES = {
  ".claude/skills/old/SKILL.md": skill("old"),
  ".claude/rules/style.md": "Old style.\n",
  ".codex/AGENTS.md": "Be brief.\n",
};

twoMachines(
  "install.sh needs no terminal, and a rebuild that keeps only Claude's folder matches the kit",
  async (a) => {
    assert.match(
      (await a.run("new install-script", { env: { KITBAG_PACKAGE: "https://example.com/kitbag.tgz" } })).text,
      /example\.com\/kitbag\.tgz/,
    );
    await a.run("push");
    const box = new Home();
    const build = async (PATH = `${BIN}:${Deno.execPath().replace(/\/[^/]+$/, "")}:/usr/bin:/bin`) => {
      await box.git(
        ".",
        "clone",
        "-q",
        "--depth=1",
        "-b",
        await a.git(KIT, "branch", "--show-current"),
        `file://${a.path("remote.git")}`,
        "dotfiles",
      );
      return await box.exec(box.path("dotfiles/install.sh"), [], { env: { PATH } });
    };
    try {
      box.write({
        "tools/npm": { text: '#!/bin/sh\necho "$@"; exit 9\n', mode: 0o755 },
        ".claude/skills/tea/SKILL.md": skill("tea", "The image's."),
      });
      assert.match(
        (await build(`${box.path("tools")}:/usr/bin:/bin`)).out,
        /^install --global .* https:\/\/example\.com\/kitbag\.tgz$/m,
      );
      box.remove("dotfiles");
      assert.equal((await build()).code, 0);
      assert.equal(box.read(".claude/skills/tea/SKILL.md"), skill("tea"));
      await moveOn(a);
      for (const name of box.list(".").filter((each) => each !== ".claude")) box.remove(name);
      box.write({ ".codex/AGENTS.md": "The image's.\n" });
      box.edit(".claude/skills/tea/SKILL.md", (text) => `${text}Unpushed.\n`);
      const { code, text } = await build();
      assert.equal(code, 0, text);
      assert.match(box.read(".claude/skills/tea/SKILL.md"), /Unpushed/);
      assertMatches(box);
      assert.equal(box.read(".codex/AGENTS.md"), "Be brief.\n");
      assert.doesNotMatch((await box.run("status")).out, /^(?:Drifted|Problems|Edited)/m);
    } finally {
      box.remove(".");
    }
  },
  FILES,
);

twoMachines(
  "init on a folder that an earlier kitbag filled drops what the kit has dropped, and keeps what is new",
  async (a, b) => {
    await moveOn(a);
    for (const name of [".agents", ".config"]) b.remove(name);
    b.write({ ".claude/commands/mine.md": "Mine.\n" });
    await b.run(`init file://${a.path("remote.git")} --apply`);
    assertMatches(b);
    assert.ok(b.exists(".claude/commands/mine.md"));
  },
  FILES,
);

test("new profile makes a second Codex account", async (home) => {
  await home.run("new profile work -a codex");
  assert.match((await home.run("launch --client codex work --dry-run")).out, /CODEX_HOME=.*\.codex-work/);
  assert.equal(home.exists(".claude-work"), false);
  await home.run("new profile shop");
  await home.run("new profile shop -a codex");
  assert.match((await home.run("launch --client codex shop --dry-run")).out, /CODEX_HOME=.*\.codex-shop/);
});

test("doctor knows Claude's own styles, and a key that stops Codex", async (home) => {
  home.write({ ".claude/settings.json": '{"outputStyle":"Concise"}', ".codex/config.toml": 'profile = "work"\n' });
  const { text } = await home.run("doctor -a claude,codex", { code: "any" });
  assert.doesNotMatch(text, /output style/);
  assert.match(text, /Codex will not start: it refuses the key "profile"/);
});

test("a kit's hooks reach Qwen and Copilot, and Codex's further events", async (home) => {
  const group = [{ hooks: [{ type: "command", command: "true" }] }];
  home.write({ "kit/hooks/hooks.json": JSON.stringify({ hooks: { Stop: group, PreCompact: group } }) });
  const { text } = await home.run(["install", "qwen", "copilot", "codex", "--kit", home.path("kit")]);
  for (const path of [".qwen/settings.json", ".copilot/hooks/kitbag-hooks.json"]) {
    assert.deepEqual(home.json(path).hooks, { Stop: group });
  }
  assert.deepEqual(Object.keys(home.json(".codex/hooks.json").hooks), ["Stop", "PreCompact"]);
  assert.match(text, /Qwen Code is not known to run the event PreCompact/);
});
