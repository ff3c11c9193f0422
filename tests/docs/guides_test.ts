// Runs each guide's `sh` blocks in order, with a yes to whatever would be asked.
import { shellQuote } from "../../src/base/paths.ts";
import { publish } from "../support/git_server.ts";
import { assert, Home, KITBAG, ROOT, skill, test } from "../support/home.ts";
import { cloneAt, learn, memoryOf, PROJECT } from "../support/tracked.ts";

const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
const TEAM = { "skills/review/SKILL.md": skill("review"), "rules/tea.md": "Warm the pot.\n" };

function equip(home) {
  const kitbag = KITBAG.map(shellQuote).join(" ");
  home.write({
    kitbag: script(`case $1 in install | uninstall | remove) set -- "$@" -y ;; esac\nexec ${kitbag} "$@"`),
    "claude-profile": script(`exec ${kitbag} launch "$@"`),
    claude: script('echo "claude in $CLAUDE_CONFIG_DIR"'),
    editor: script('echo "Written by hand." >>"$1"'),
  }, "bin");
  Object.assign(home.env, { PATH: `${home.path("bin")}:${home.env.PATH}`, EDITOR: "editor" });
}

/** Gives all that was printed. `homeFor` says where a section is followed, by its heading. */
async function follow(guide, homeFor) {
  let printed = "";
  for (const section of Deno.readTextFileSync(`${ROOT}/docs/${guide}.md`).split("\n## ")) {
    for (const [, block] of section.matchAll(/```sh\n([^]*?)```/g)) {
      const home = await homeFor(section.split("\n")[0]);
      const { code, text } = await home.exec("bash", ["-ec", block]);
      assert.equal(code, 0, `${block}\n${text}`);
      printed += text;
    }
  }
  return printed;
}

test("the guide Start", async (home) => {
  equip(home);
  assert.match(await follow("start", () => home), /Written by hand[^]*claude +ok/);
  assert.ok(!home.exists(".codex/AGENTS.md"));
});

test("the guide Two machines", async (first) => {
  const second = new Home();
  try {
    await publish(first, "acme/team", TEAM);
    await first.git(".", "init", "-q", "--bare", "-b", "main", "hub/me/kit.git");
    first.edit(".gitconfig", (text) => `${text}[init]\n\tdefaultBranch = main\n`);
    first.write({ ".claude/CLAUDE.md": "Mine.\n", ".claude/skills/tea/SKILL.md": skill("tea") });
    second.write({
      ".gitconfig": first.read(".gitconfig").replace(first.dir, second.dir),
      hub: { link: first.path("hub") },
    });
    [first, second].forEach(equip);
    await follow("two-machines", (heading) => heading === "On the first" ? first : second);
    assert.match(second.read(".claude/skills/tea/SKILL.md"), /Body of tea/);
  } finally {
    second.remove(".");
  }
});

test("the guide Accounts and modes", async (home) => {
  equip(home);
  assert.match(await follow("accounts", () => home), /claude in .*\.claude-work[^]*Written by hand/);
  assert.ok(home.exists(".claude-cheap/provider.env"));
});

test("the guide Other people's skills", async (home) => {
  equip(home);
  await publish(home, "acme/team", TEAM);
  await publish(home, "acme/plugins", {
    ".claude-plugin/marketplace.json": JSON.stringify({ name: "acme", plugins: [{ name: "tea", source: "./tea" }] }),
    "tea/skills/brew/SKILL.md": skill("brew"),
  });
  await home.git("hub/acme/plugins", "tag", "v1");
  await home.run("init --apply");
  assert.match(await follow("skills", () => home), /patches\/.*SKILL\.md\.patch/);
  assert.ok(!home.exists(".agents/skills/review"));
  assert.ok(home.exists(".codex/plugins/cache/kitbag/tea/local/skills/brew/SKILL.md"));
});

/** Gives a home a kit that has a remote. */
async function withKit(home) {
  equip(home);
  home.write({ ".claude/CLAUDE.md": "Mine.\n" });
  await home.run("import");
  await home.git(".", "init", "-q", "--bare", "kit.git");
  await home.git(".config/kitbag", "remote", "add", "origin", home.path("kit.git"));
}

test("the guide Memory", async (home) => {
  await withKit(home);
  await cloneAt(home, "code/shop");
  learn(home, memoryOf(home, "code/shop"), "testing");
  home.cwd = home.path("code/shop");
  await follow("memory", () => home);
  assert.ok(home.exists(`${PROJECT}/remotes`) && home.exists(".config/kitbag/memories/testing.md"));
});

test("the guide Containers", async (home) => {
  await withKit(home);
  assert.match(await follow("containers", () => home), /Pushed/);
  assert.ok(home.exists(".config/kitbag/install.sh"));
});

test("the guide A team", async (home) => {
  equip(home);
  await publish(home, "acme/team", TEAM);
  await home.commit("shop", { "AGENTS.md": "Shop.\n", ".claude/skills/tea/SKILL.md": skill("tea") });
  home.cwd = home.path("shop");
  await follow("teams", async (heading) => {
    if (heading === "Start") return home;
    await home.git(home.dir, "clone", "-q", "shop", heading);
    home.remove(".agents");
    home.write({ ".agents/.keep": "" });
    home.cwd = home.path(heading);
    return home;
  });
  assert.match(home.read("In CI/AGENTS.md"), /Written by hand/);
});
