// Whose something is: behind links, on absent volumes, and when one place cannot be read or written.
import { shellQuote } from "../../src/base/paths.ts";
import { assert, KITBAG, skill, test } from "../support/home.ts";

const KIT = ".config/kitbag";
const MANIFEST = `${KIT}/profiles/default.yaml`;
const SETTINGS = ".claude/settings.json";
const AS_USER = Deno.uid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : ["env"];

const DOTFILES = {
  "CLAUDE.md": "Mine.\n",
  "skills/tea/SKILL.md": skill("tea"),
  "skills/notes/list.txt": "No skill.\n",
  "commands/ship.md": "Ship.\n",
  "hooks/mine.sh": "true\n",
  "settings.json": '{"permissions": {"allow": ["Read", "Bash"]}}\n',
};

const move = (home, from, to) => Deno.renameSync(home.path(from), home.path(to));
const changesIn = (home, repository) => home.git(repository, "status", "--porcelain");

function testWith([program, ...args], name, body) {
  try {
    if (new Deno.Command(program, { args }).outputSync().success) return test(name, body);
  } catch {
    // It is not installed.
  }
  Deno.test.ignore(`${name} (skipped: ${program} does not work here)`, () => {});
}

async function asUser(home, line, expected) {
  const [program, ...prefix] = [...AS_USER, ...KITBAG];
  const { code, text } = await home.exec(program, [...prefix, ...line.split(" ")]);
  assert.equal(code, expected, text);
  return text;
}

async function installBoth(home, more = "") {
  const manifest =
    "sources: [{from: ., rule: true}]\nmcp: {docs: {command: docs}}\nclaude: {settings: {theme: dark}}\n";
  home.write({ "profiles/default.yaml": manifest + more, "skills/jam/SKILL.md": skill("jam") }, KIT);
  home.write({ "rules/calm.md": "Be calm.\n" }, KIT);
  await home.run(`install claude codex --kit ${KIT} --force`);
}

async function linkDotfiles(home) {
  await home.commit("dots", DOTFILES);
  home.write({ ".claude/skills": { link: "../dots/skills" }, [SETTINGS]: { link: "../dots/settings.json" } });
}

test("a forced import replaces links into a repository, writes nothing there, and uninstalling puts them back", async (home) => {
  await linkDotfiles(home);
  const before = home.snapshot({ under: ".claude" });
  await home.run("import --force");
  assert.deepEqual([home.isLink(".claude/skills"), home.isLink(SETTINGS)], [false, false]);
  assert.equal(home.read(".claude/skills/notes/list.txt"), "No skill.\n");
  assert.deepEqual((await home.runJson("sync")).changes, []);
  assert.equal(await changesIn(home, "dots"), "");
  await home.run("uninstall --all");
  assert.deepEqual(home.snapshot({ under: ".claude" }), before);
  await home.run("import --force");
  await home.run("undo");
  assert.deepEqual(home.snapshot({ under: ".claude" }), before);
  await home.run("import --force");
  home.remove(".claude");
  await home.run("sync");
  assert.equal(await changesIn(home, "dots"), "");
});

testWith(
  ["stow", "--version"],
  "a folder that stow folded is taken over, and all else in it keeps working",
  async (home) => {
    home.write(DOTFILES, "dots/claude/.claude");
    await home.commit("dots");
    assert.equal((await home.exec("stow", ["claude"], { cwd: "dots" })).code, 0);
    await home.run("import --force");
    await home.run("install hook");
    assert.equal(home.read(".claude/hooks/mine.sh"), "true\n");
    home.write({ ".claude/history.jsonl": "{}\n" });
    assert.match((await home.run("uninstall --all")).out, /history\.jsonl: is in the way/);
    assert.equal(home.read(".claude/commands/ship.md"), "Ship.\n");
    home.remove(".claude/history.jsonl");
    await home.run("sync");
    assert.equal(Deno.readLinkSync(home.path(".claude")), "dots/claude/.claude");
    assert.equal(await changesIn(home, "dots"), "");
  },
);

test("a forced install replaces the link too, and a copy that has changed since stays", async (home) => {
  await linkDotfiles(home);
  await home.commit("dots", { "skills/jam/SKILL.md": skill("jam", "Mine."), "settings.json": '{"theme": "light"}' });
  await installBoth(home);
  assert.equal(await changesIn(home, "dots"), "");
  home.edit(SETTINGS, (text) => text.replace("{", '{"model": "opus", '));
  assert.match((await home.run("uninstall --all")).out, /settings\.json: is in the way/);
  assert.deepEqual(home.json(SETTINGS), { model: "opus", theme: "light" });
  assert.ok(home.isLink(".claude/skills"));
});

for (const line of ["sync", "sync --quiet"]) {
  test(`what was taken on through a link is installed anew by ${line} once the link is gone`, async (home) => {
    await linkDotfiles(home);
    move(home, "dots/.git", "git");
    await home.run("import --force");
    move(home, "git", "dots/.git");
    assert.equal(await changesIn(home, "dots"), "");
    home.remove(".claude/skills");
    home.remove(SETTINGS);
    await home.run(line);
    assert.equal(await changesIn(home, "dots"), "");
    assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea"));
    await home.run("uninstall --all");
    assert.equal(await changesIn(home, "dots"), "");
  });
}

test("equal text that a new link led to stays in its repository when the link goes", async (home) => {
  home.write({ [`${KIT}/commands/ship.md`]: "Ship.\n" });
  await installBoth(home);
  await home.commit("dots", {
    "commands/ship.md": home.read(".claude/commands/ship.md"),
    "settings.json": home.read(SETTINGS),
  });
  for (const name of ["commands", "settings.json"]) {
    home.remove(`.claude/${name}`);
    home.write({ [`.claude/${name}`]: { link: `../dots/${name}` } });
    await home.run("sync");
    home.remove(`.claude/${name}`);
    await home.run("sync");
  }
  assert.equal(await changesIn(home, "dots"), "");
});

for (
  const [what, change] of Object.entries({
    command: (text) => text.replace("--agent codex", "--agent codex && ~/bin/mine.sh"),
    timeout: (text) => text.replace(/"timeout": \d+/, '"timeout": 777'),
  })
) {
  test(`a hook whose ${what} was edited is kept and named, with its shim`, async (home) => {
    const HOOKS = ".codex/hooks.json";
    home.write({ [MANIFEST]: "hooks: [session-start]\n" });
    await home.run(`install codex --kit ${KIT}`);
    home.edit(HOOKS, change);
    const edited = home.read(HOOKS);
    home.write({ [MANIFEST]: "hooks: []\n" });
    for (const line of ["sync", "uninstall --all"]) {
      assert.match((await home.run(line)).out, /hooks\.json: kept your edit/);
      assert.equal(home.read(HOOKS), edited);
      assert.ok(home.exists(".agents/kitbag/bin/kitbag"));
    }
    await home.run("sync --force");
    assert.deepEqual([home.exists(HOOKS), home.exists(".agents/kitbag/bin/kitbag")], [false, false]);
  });
}

for (
  const [how, target, leavesMountPoint] of [["dangles", "vol/claude", false], [
    "leads below an empty mount point",
    "vol/claude",
    true,
  ], ["leads to an empty mount point", "vol", true]]
) {
  test(`what lies behind a link that ${how} is frozen, and the rest is done`, async (home) => {
    home.write(
      { "CLAUDE.md": "Mine.\n", "skills/tea/SKILL.md": skill("tea"), "settings.json": '{"theme":"x"}' },
      target,
    );
    home.write({ ".claude": { link: target }, ".codex/AGENTS.md": "Codex.\n" });
    const before = home.snapshot({ under: "vol" });
    await home.run("import");
    await home.run("install hook");
    move(home, "vol", "unplugged");
    if (leavesMountPoint) Deno.mkdirSync(home.path("vol"));
    for (const line of ["sync", "uninstall --all", "sync --force"]) {
      assert.match((await home.run(line, { code: 2 })).err, /~\/\.claude: leads to .*missing or empty/);
      assert.deepEqual(leavesMountPoint ? home.list("vol") : home.exists("vol"), leavesMountPoint && []);
    }
    assert.equal(home.read(".codex/AGENTS.md"), "Codex.\n");
    assert.ok(home.exists(".agents/kitbag/bin/kitbag"));
    move(home, "unplugged", "vol");
    await home.run("sync");
    assert.deepEqual(home.snapshot({ under: "vol" }), before);
  });
}

test("a deleted folder is made again, also where another agent's link leads to it", async (home) => {
  home.write({ ".claude/skills": { link: "../.agents/skills" } });
  await installBoth(home);
  for (const folder of [".agents/skills", ".claude"]) {
    home.remove(folder);
    await home.run("sync");
    assert.ok(home.exists(".claude/skills/jam/SKILL.md"));
  }
});

for (
  const [fault, damage] of Object.entries({
    "too large": (home) => Deno.truncateSync(home.path(".claude.json"), 33 << 20),
    "unparsable": (home) => home.write({ [SETTINGS]: "{" }),
    "not text": (home) => home.write({ [SETTINGS]: new Uint8Array([255]), ".claude/CLAUDE.md": new Uint8Array([255]) }),
  })
) {
  test(`a file of Claude's that is ${fault} blocks nothing of Codex, nor a forced uninstall`, async (home) => {
    await installBoth(home, "hooks: [session-start]\n");
    damage(home);
    assert.match((await home.run("uninstall codex -y")).out, /was left as it is/);
    assert.ok(!home.exists(".codex/config.toml"));
    await home.run(`install codex --kit ${KIT}`);
    assert.match((await home.run("uninstall --all", { code: 4 })).err, /--force/);
    await home.run("uninstall --all --force");
    assert.ok(!home.exists(".codex/config.toml"));
    assert.match((await home.run("sync")).out, /was left as it is/);
  });
}

testWith(
  [...AS_USER, "true"],
  "read-only links block no forced uninstall, which a sync finishes later",
  async (home) => {
    await installBoth(home);
    Deno.mkdirSync(home.path("store"));
    for (const name of ["settings.json", "skills"]) {
      move(home, `.claude/${name}`, `store/${name}`);
      home.write({ [`.claude/${name}`]: { link: `../store/${name}` } });
    }
    await home.exec("chmod", ["-R", "a-w", "store"]);
    try {
      await asUser(home, "uninstall --all", 4);
      assert.match(await asUser(home, "uninstall --all --force", 0), /replace the link ~\/\.claude\/settings\.json/);
      assert.ok(!home.exists(".codex"));
    } finally {
      await home.exec("chmod", ["-R", "u+w", "store"]);
    }
    await asUser(home, "sync", 0);
    assert.deepEqual(home.list("store/skills"), []);
  },
);

test("an agent's folder that cannot be followed freezes that agent alone", async (home) => {
  await installBoth(home);
  home.remove(".claude");
  home.write({ ".claude": { link: ".claude" } });
  assert.match((await home.run("uninstall codex -y", { code: 2 })).err, /loop of links/);
  assert.ok(!home.exists(".codex/config.toml"));
  assert.match((await home.run("uninstall --all --force")).out, /was left as it is/);
});

test("a missing backup blocks no forced uninstall, which names what cannot come back", async (home) => {
  home.write({ ".claude/skills/jam/SKILL.md": skill("jam", "Mine."), ".claude/commands/ship.md": "Ship.\n" });
  await installBoth(home);
  home.write({ "commands/ship.md": "The kit's.\n" }, KIT);
  await home.run("sync --force");
  home.remove(".agents/kitbag/journal/backups");
  assert.match((await home.run("uninstall --all", { code: 4 })).err, /--force goes on without/);
  const { out } = await home.run("uninstall --all --force");
  for (const lost of [/jam\/SKILL\.md: what you had here cannot/, /ship\.md: what you had here cannot/]) {
    assert.match(out, lost);
  }
  assert.equal((await home.run("sync")).out, "Nothing to do.\n");
});

if (Deno.uid() === 0) {
  testWith([...AS_USER, "true"], "another user's file is refused, with force too", async (home) => {
    home.write({ [MANIFEST]: "claude: {settings: {theme: dark}}\nfiles: {~/.a: a}\n", [`${KIT}/a`]: "Kit.\n" });
    for (const path of [SETTINGS, ".a"]) {
      home.write({ [path]: { text: "{}", mode: 0o664 } });
      Deno.chownSync(home.path(path), 7, 7);
      assert.match(await asUser(home, `install claude --kit ${KIT} --force`, 4), /belongs to another user/);
      assert.equal(home.read(path), "{}");
      home.remove(path);
    }
  });
}

testWith(
  ["script", "-qec", "true", "/dev/null"],
  "a yes replaces only the edits that were shown, as they were shown",
  async (home) => {
    await installBoth(home);
    const [shown, changed, late] = [".claude/skills/jam/SKILL.md", SETTINGS, ".claude/rules/kitbag-kit.md"];
    home.edit(shown, (text) => `${text}Shown.\n`);
    home.edit(changed, (text) => text.replace("dark", "light"));
    const child = new Deno.Command("script", {
      args: ["-qec", `stty cols 200; ${KITBAG.map(shellQuote).join(" ")} sync`, "/dev/null"],
      ...{ cwd: home.dir, clearEnv: true, env: home.env, stdin: "piped", stdout: "piped" },
    }).spawn();
    const keys = child.stdin.getWriter();
    let [screen, isAnswered] = ["", false];
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      screen += text;
      if (isAnswered || !screen.includes("Replace 2 hand edits")) continue;
      home.edit(changed, (text) => text.replace("light", "later"));
      home.edit(late, (text) => text.replace("calm.", "late."));
      await keys.write(new TextEncoder().encode("y"));
      isAnswered = true;
    }
    await keys.close();
    assert.equal((await child.status).code, 0, screen);
    assert.equal(home.read(shown), skill("jam"));
    assert.equal(home.json(changed).theme, "later");
    assert.match(home.read(late), /late\./);
  },
);
