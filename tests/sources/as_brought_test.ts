import { publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

test("every address that people paste or type names the right part", async (home) => {
  await publish(home, "acme/tea", { "skills/brew/SKILL.md": skill("brew"), "skills/pour/SKILL.md": skill("pour") });
  const git = (...args) => home.git("hub/acme/tea", ...args);
  await git("tag", "v1.0.0");
  await publish(home, "acme/tea", {
    "libs/skills/oolong/SKILL.md": skill("oolong"),
    "skills/late/SKILL.md": skill("late"),
    "commands/sip.md": "Sip.",
  });
  await git("branch", "feature/oolong");
  await git("branch", "next", "v1.0.0");
  await home.git(".", "config", "--global", "--add", `url.${home.path("hub")}/.insteadOf`, "https://forge.example/");
  const page = "https://github.com/acme/tea";
  const addresses = {
    [`${page}/tree/feature/oolong/libs/skills`]: "oolong",
    [`${page}/tree/feature%2Foolong/libs/skills/?tab=x#readme`]: "oolong",
    [`${page}/blob/main/skills/brew/SKILL.md#L2`]: "brew",
    [`${page}/blob/main/commands/sip.md`]: "sip",
    [`${page}/releases/tag/v1.0.0`]: "brew pour",
    [`${page}?tab=readme-ov-file#install`]: "brew late pour sip",
    [`${page}#next`]: "brew pour",
    "https://raw.githubusercontent.com/acme/tea/refs/heads/main/skills/pour/SKILL.md": "pour",
    "https://forge.example/acme/tea/-/tree/feature/oolong/libs?ref_type=heads": "oolong",
    "https://forge.example/acme/tea/src/branch/next": "brew pour",
    "acme/tea#next": "brew pour",
    "acme/tea#next@pour": "pour",
    "acme/tea@brew": "brew",
    "acme/tea@v1.0.0": "brew pour",
    "acme/tea/skills/brew": "brew",
    "github.com/acme/tea": "brew late pour sip",
  };
  for (const [typed, names] of Object.entries(addresses)) {
    const { changes } = await home.runJson(["add", typed, "-a", "claude", "--dry-run"]);
    assert.equal(
      changes.flatMap(({ label }) => /^(?:skill|command) (.*)/.exec(label)?.[1] ?? []).sort().join(" "),
      names,
      typed,
    );
  }
});

test("submodules and pointer files are named, with the way to get them", async (home) => {
  const module = (path) => `[submodule "x"]\n\tpath = ${path}\n\turl = https://github.com/acme/leaf\n`;
  await publish(home, "acme/only", { ".gitmodules": module("skills/leaf") });
  assert.match(
    (await home.run("add acme/only -a claude", { code: 3 })).err,
    /the submodule skills\/leaf[^]*add https:\/\/github.com\/acme\/leaf/,
  );
  await publish(home, "acme/tea", {
    ".gitmodules": module("skills/brew/vendor"),
    "skills/brew/SKILL.md": skill("brew"),
    "skills/brew/big.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
  });
  assert.match(
    (await home.run("add acme/tea -a claude")).out,
    /the submodule skills\/brew\/vendor[^]*big\.bin: is only a pointer/,
  );
});

test("a file is installed as what it is", async (home) => {
  await publish(home, "acme/tea", {
    "agents/taster/taster.md": skill("taster"),
    "agents/taster/guides/scale.md": "From 1 to 5.",
    "commands/state.md": "Look: !`git status --short` and !`echo }`",
    "instructions/web.instructions.md": "---\ndescription: Web.\napplyTo: '**/*.tsx'\n---\nUse hooks.\n",
  });
  const { out } = await home.run("add acme/tea --rule -a claude,codex,gemini");
  assert.deepEqual(home.list(".codex/agents"), ["taster.toml"]);
  assert.match(out, /left out: 1 item .*taster\/guides\/scale[^]*its inline shell/);
  assert.match(home.read(".gemini/commands/state.toml"), /Look: !\{git status --short\} and !`echo \}`/);
  const scoped = async () => (await home.exec("grep", ["-rh", "-B6", "Use hooks", ".claude/rules"])).out;
  assert.match(await scoped(), /\*\*\/\*\.tsx/);
  await home.run("remove acme/tea -y");
  await home.run("add acme/tea --from instructions --rule -a claude");
  assert.match(await scoped(), /\*\*\/\*\.tsx/);
});

test("a source's server keeps the keys that an agent has, under a name that it takes", async (home) => {
  const mcpServers = { "Tea DB - Read Only": { command: "db", cwd: "/srv" } };
  await publish(home, "acme/tea", {
    ".claude-plugin/plugin.json": JSON.stringify({ name: "tea", mcpServers: [mcpServers, "./more.json"] }),
    "more.json": JSON.stringify({
      mcpServers: {
        web: { type: "streamable-http", url: "https://mcp.example", oauth: { clientId: "tea", callbackPort: 8080 } },
      },
    }),
  });
  assert.match((await home.run("add acme/tea --list")).out, /web, Tea DB - Read Only/);
  const { out } = await home.run(["add", "acme/tea", "-a", "claude,codex", "--mcp", "web,Tea DB - Read Only"]);
  assert.equal(home.json(".claude.json").mcpServers.web.oauth.callbackPort, 8080);
  assert.match(home.read(".codex/config.toml"), /\[mcp_servers\.Tea-DB-Read-Only\]\ncommand = "db"\ncwd = "\/srv"/);
  assert.match(out, /Claude Code cannot say its cwd/);
  assert.match(out, /Codex cannot say its oauth/);
});

for (const flags of ["", " --link", " --share"]) {
  test(`kitbag's own output is no content of ./.agents${flags}`, async (home) => {
    await publish(home, "acme/tea", { "skills/brew/SKILL.md": skill("brew"), "memories/m.md": skill("m") });
    await home.commit("shop", { ".agents/rules/own.md": "Ours.\n", ".agents/skills/own/SKILL.md": skill("own") });
    home.cwd = home.path("shop");
    await home.run("add acme/tea -p --rule -a claude,codex");
    await home.run(`add ./.agents -p --rule -a claude,codex${flags}`);
    await home.run("update");
    await home.run("sync --check");
    await home.run("remove acme/tea -p -y");
    assert.deepEqual([home.list("shop/.agents/skills"), home.list("shop/.claude/skills")], [["own"], ["own"]]);
    await home.run("remove ./.agents -p -y");
    assert.equal(await home.git("shop", "status", "--short"), "");
  });
}
