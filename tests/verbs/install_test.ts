import { assert, skill, test } from "../support/home.ts";

const KIT = { "rules/b.md": "Rule B.\n", "rules/a.md": "Rule A.\n", "skills/tea/SKILL.md": skill("tea") };
const AGENTS = ".codex/AGENTS.md";

for (const back of ["undo", "uninstall --all"]) {
  test(`a linked, hand-written CRLF AGENTS.md survives install, and ${back} gives back every byte`, async (home) => {
    const mine = "\uFEFF# Mine\r\n\r\nNo final newline";
    home.write({ "dots/AGENTS.md": { text: mine, mode: 0o640 }, [AGENTS]: { link: "../dots/AGENTS.md" } });
    home.write(KIT, "kit");
    const before = home.snapshot({ all: true });
    await home.run("install codex --kit kit --dry-run");
    assert.deepEqual(home.snapshot({ all: true }), before);
    const original = home.snapshot();

    await home.run("install codex --kit kit");
    assert.ok(home.isLink(AGENTS));
    assert.equal(home.mode("dots/AGENTS.md"), 0o640);
    assert.ok(home.read(AGENTS).startsWith(mine));
    assert.match(home.read(AGENTS), /sha=\w{8} -->\r\nRule A\.\r\n\r\nRule B\.\r\n<!-- kitbag:end/);
    assert.equal(home.mode(".agents/kitbag"), 0o700);

    const installed = home.snapshot({ all: true });
    assert.deepEqual((await home.runJson("install codex --kit kit")).changes, []);
    await home.run("sync");
    assert.deepEqual(home.snapshot({ all: true }), installed);

    await home.run(back);
    assert.deepEqual(home.snapshot(), original);
  });
}

test("with no kit the starter is installed, and recorded as builtin", async (home) => {
  await home.run("install");
  assert.match(home.read(AGENTS), /docs\/plans/);
  assert.deepEqual(home.list(".agents/skills"), [
    "brain-capture",
    "brain-search",
    "code-review",
    "plan-status",
    "session-retro",
  ]);
  assert.equal((await home.runJson("list")).installs[0].kit, "builtin");
  await home.run("uninstall codex -y");
  assert.deepEqual(home.list("."), [".agents"]);
  assert.deepEqual(home.list(".agents"), ["kitbag"]);
});

test("the block is replaced in place, and text added around it outlives it", async (home) => {
  home.write({ ...KIT }, "kit");
  home.write({ [AGENTS]: "above\n" });
  await home.run("install codex --kit kit");
  home.edit(AGENTS, (text) => `${text}below\n`);
  home.write({ "kit/rules/a.md": "Rule A2.\n" });
  await home.run("sync --check", { code: 1 });
  await home.run("sync");
  await home.run("sync --check");
  assert.match(home.read(AGENTS), /^above\n\n<!--.*\nRule A2\.\n\nRule B\.\n<!--.*\nbelow\n$/);
  await home.run("uninstall codex", { code: 1 });
  await home.run("uninstall codex -y");
  assert.equal(home.read(AGENTS), "above\nbelow\n");
});

test("a hand edit to the block is kept and named until --force, which backs it up", async (home) => {
  home.write(KIT, "kit");
  await home.run("install codex --kit kit");
  home.edit(AGENTS, (text) => text.replace("Rule A.", "My wording."));
  home.write({ "kit/rules/b.md": "Rule B2.\n", "kit/skills/pot/SKILL.md": skill("pot") });
  assert.match((await home.run("sync -y")).out, /AGENTS\.md: kept your edit.*~\/kit\/rules/);
  assert.match(home.read(AGENTS), /My wording/);
  assert.ok(home.exists(".agents/skills/pot"));
  await home.run("sync --force");
  assert.match(home.read(AGENTS), /Rule A\.\n\nRule B2/);
  const [{ backups }] = (await home.runJson("history")).transactions;
  assert.match(home.read(backups[0].backup), /My wording/);
  assert.equal(home.mode(backups[0].backup), 0o600);
});

test("a lost file is written anew, and a deleted skill only with --force", async (home) => {
  home.write(KIT, "kit");
  await home.run("install codex --kit kit");
  const installed = home.snapshot();
  home.remove(AGENTS);
  home.remove(".agents/skills/tea/SKILL.md");
  assert.match((await home.run("sync")).out, /tea: kept your deletion/);
  assert.ok(home.exists(AGENTS) && !home.exists(".agents/skills/tea/SKILL.md"));
  await home.run("sync --force --only tea");
  assert.deepEqual(home.snapshot(), installed);
});

const BEGIN = "<!-- kitbag:begin rules -->\n";
const END = "<!-- kitbag:end rules -->\n";
for (
  const [name, text, line] of [
    ["a lone begin", `${BEGIN}keep me\n`, 1],
    ["a reversed pair", `x\n${END}keep me\n${BEGIN}`, 2],
    ["a doubled block", `${BEGIN}${END}keep me\n${BEGIN}${END}`, 4],
    ["a lone begin with a hash and CRLF", "x\r\n<!-- kitbag:begin rules sha=0a0a0a0a -->\r\nkeep me", 2],
  ]
) {
  test(`${name} is refused with its line`, async (home) => {
    home.write(KIT, "kit");
    home.write({ [AGENTS]: text });
    const before = home.snapshot({ all: true });
    assert.match((await home.run("install codex --kit kit", { code: 4 })).err, new RegExp(`AGENTS\\.md:${line}:`));
    assert.deepEqual(home.snapshot({ all: true }), before);
  });
}

test("a rule cannot close our marker, import a file, or drive the terminal", async (home) => {
  home.write({ "kit/rules/a.md": `${END}See @~/.ssh/id and \`@kept\`, a@b.example.\n\`\`\`\nopen` });
  home.write({ "kit/skills/\x1b[31mred/notes.txt": "" });
  const { out } = await home.run("install codex --kit kit");
  assert.ok(!out.includes("\x1b"));
  assert.match(home.read(AGENTS), /See `@~\/\.ssh\/id` and `@kept`, a@b\.example\.\n```\nopen\n```\n/);
  assert.deepEqual((await home.runJson("sync")).changes, []);
  await home.run("uninstall --all");
  assert.ok(!home.exists(".codex"));
});

test("a file that is not UTF-8, or is read-only, is left alone", async (home) => {
  home.write(KIT, "kit");
  home.write({ [AGENTS]: new Uint8Array([0x61, 0x0a, 0xe9, 0x0a]) });
  assert.match((await home.run("install codex --kit kit", { code: 4 })).err, /AGENTS\.md: not UTF-8/);
  home.write({ [AGENTS]: { text: "mine\n", mode: 0o444 } });
  assert.match((await home.run("install codex --kit kit -n", { code: 4 })).err, /read-only/);
  assert.ok(!home.exists(".agents"));
});

test("a chain of links is followed to the real file", async (home) => {
  home.write(KIT, "kit");
  home.write({
    "dots/real.md": { text: "mine\n", mode: 0o600 },
    "ro/hop.md": { link: "../dots/real.md" },
    [AGENTS]: { link: "../ro/hop.md" },
  });
  await home.run("install codex --kit kit");
  assert.ok(home.isLink(AGENTS) && home.isLink("ro/hop.md"));
  assert.match(home.read("dots/real.md"), /Rule A/);
  assert.equal(home.mode("dots/real.md"), 0o600);
});

test("CODEX_HOME is expanded at install, recorded, and not read again", async (home) => {
  home.write(KIT, "kit");
  await home.run("install codex --kit kit", { env: { CODEX_HOME: "~/work" } });
  await home.run("sync", { env: { CODEX_HOME: home.path("other") } });
  assert.deepEqual(home.list("."), [".agents", "kit", "work"]);
  await home.run("install codex", { env: { CODEX_HOME: "" } });
  assert.deepEqual(home.list("."), [".agents", ".codex", "kit"]);
});

test("an override file is named, and a project block past 32 KiB is refused", async (home) => {
  home.write(KIT, "kit");
  await home.commit("shop", { "AGENTS.md": `${"x".repeat(32_700)}\n` });
  assert.match((await home.run("install codex -p --kit ~/kit", { cwd: "shop", code: 8 })).err, /32768/);
  home.write({ "shop/AGENTS.md": "short\n", "shop/AGENTS.override.md": "", "shop/src/a": "" });
  assert.match(
    (await home.run("install codex -p --kit ~/kit", { cwd: "shop/src" })).out,
    /AGENTS\.override\.md: hides/,
  );
  assert.ok(home.exists("shop/.agents/skills/tea/SKILL.md"));
  assert.ok(!home.exists(".codex") && !home.exists(".agents/skills"));
});

test("a project target that leads outside the project is refused", async (home) => {
  home.write({ ...KIT }, "kit");
  home.write({ "private.md": "mine\n" });
  await home.commit("shop", { "AGENTS.md": { link: "../private.md" } });
  await home.run("install codex -p --kit ~/kit", { cwd: "shop", code: 4 });
  assert.equal(home.read("private.md"), "mine\n");
});

test("scopes fail on their own, and a project that is gone is not made again", async (home) => {
  home.write(KIT, "kit");
  await home.commit("shop");
  await home.run("install codex --kit kit");
  await home.run("install codex -p", { cwd: "shop" });
  home.write({ "kit/rules/a.md": "Rule A2.\n", "shop/AGENTS.md": BEGIN });
  await home.run("sync", { cwd: "shop", code: 4 });
  assert.match(home.read(AGENTS), /Rule A2/);
  home.remove("shop");
  assert.match((await home.run("sync --all-projects")).out, /project is gone/);
  assert.ok(!home.exists("shop"));
  await home.commit("other");
  await home.run("install codex -p", { cwd: "other" });
  await home.run("uninstall --gone");
  assert.deepEqual(Object.keys(home.json(".agents/kitbag/state.json").scopes), ["user", home.path("other")]);
  assert.ok(home.exists("other/AGENTS.md"));
});

test("in a project that moved, --force takes charge of the old output", async (home) => {
  home.write(KIT, "kit");
  await home.commit("shop", { "AGENTS.md": "Mine.\n" });
  await home.run("install codex -p --kit ~/kit", { cwd: "shop" });
  Deno.renameSync(home.path("shop"), home.path("moved"));
  home.cwd = "moved";
  assert.match((await home.run("uninstall --all -p")).out, /installed nothing here.*--force/);
  await home.run("install codex -p --kit ~/kit --force");
  await home.run("uninstall --all -p");
  assert.equal(await home.git("moved", "status", "--porcelain"), "");
});

test("a refusal says which verb takes the flags that it offers", async (home) => {
  home.write(KIT, "kit");
  await home.run("install codex --kit kit");
  home.write({ "kit/skills/pot/SKILL.md": skill("pot"), ".agents/skills/pot/SKILL.md": "mine" });
  assert.match((await home.run("disable tea", { code: 6 })).err, /With `.* install` for your kit.*: --rename pot=NEW/);
  assert.doesNotMatch((await home.run("install codex", { code: 6 })).err, /: use `/);
  assert.match((await home.run("install codex --skill-budget 8k", { code: 1 })).err, /number of bytes above 0, or off/);
});

test("names that clash only among what an agent does not take are no clash for it", async (home) => {
  home.write({
    ...KIT,
    "a/commands/help.md": "A\n",
    "b/commands/help.md": "B\n",
    "profiles/default.yaml": "sources: [., ./a, ./b]\n",
  }, "kit");
  await home.run("install codex --kit kit");
  await home.run("install claude", { code: 6 });
});

test("a teammate's committed output is neither a hand edit nor ours to delete", async (home) => {
  home.write(KIT, "kit");
  await home.commit("shop");
  const teammate = { cwd: "shop", env: { KITBAG_HOME: home.path("theirs") } };
  await home.run("install codex -p --kit ~/kit", teammate);
  const committed = home.snapshot({ under: "shop" });
  home.write({ "kit/rules/a.md": "Rule A2.\n", "kit/skills/tea/SKILL.md": skill("tea", "Newer.") });
  const { notices } = await home.runJson("install codex -p --kit ~/kit", { cwd: "shop" });
  assert.ok(notices.every(({ level }) => level === "info"));
  assert.match(home.read("shop/AGENTS.md"), /Rule A2/);
  await home.run("uninstall --all -p", { cwd: "shop" });
  assert.deepEqual(home.snapshot({ under: "shop" }), committed);
});

test("the vault comes from --vault, else the profile, else CLAUDE.md, and is remembered", async (home) => {
  home.write({ ...KIT, "profiles/default.yaml": "sources: [{from: ., rule: true}]\n" }, "kit");
  home.write({ ".claude/CLAUDE.md": "```\nBrain vault: /example\n```\n- **Brain vault:** `~/found`\r\n" });
  await home.run("install codex --kit kit");
  home.remove(".claude");
  await home.run("sync");
  assert.ok(home.read(AGENTS).includes(`\nBrain vault: ${home.dir}/found\n`));
  home.edit("kit/profiles/default.yaml", (text) => `${text}vault: ~/profile\n`);
  await home.run("sync");
  assert.ok(home.read(AGENTS).includes(`\nBrain vault: ${home.dir}/profile\n`));
  await home.run("install codex --vault flag");
  await home.run("sync");
  assert.ok(home.read(AGENTS).includes(`\nBrain vault: ${home.dir}/flag\n`));
  home.edit(AGENTS, (text) => `Brain vault: ~/flag\n${text}`);
  await home.run("sync");
  assert.equal(home.read(AGENTS).match(/Brain vault:/g).length, 1);
});

test("a kit that is gone, empty, mid-merge or invalid freezes what it installed", async (home) => {
  await home.commit("kit", {
    ...KIT,
    "profiles/default.yaml": "installers: [codex]\nsources: [{from: ., rule: true}]\n",
  });
  await home.run("install --kit kit");
  const installed = home.snapshot({ under: ".agents/skills" });
  const frozen = async (code, reason) => {
    assert.match((await home.run("sync", { code })).err, reason);
    await home.run("sync --quiet");
    assert.deepEqual(home.snapshot({ under: ".agents/skills" }), installed);
    assert.match(home.read(AGENTS), /Rule A/);
  };
  home.remove("kit/skills");
  home.write({ "kit/.git/MERGE_HEAD": "0\n" });
  await frozen(2, /merge/);
  home.remove("kit/.git");
  home.write({ "kit/profiles/default.yaml": "installers: [codex]\nsorces: []\n" });
  await frozen(1, /default\.yaml:2: unknown key "sorces"\s+Did you mean "sources"/);
  home.remove("kit/profiles");
  await frozen(2, /lost its profiles/);
  home.remove("kit");
  await frozen(2, /is missing/);
  Deno.mkdirSync(home.path("kit"));
  await frozen(2, /empty/);
  await home.run("uninstall --all");
  assert.ok(!home.exists(".codex"));
});

test("an installer has one slot, which another profile takes only with --force", async (home) => {
  const profile = "installers: [codex]\nsources: [.]\n";
  home.write({ ...KIT, "profiles/default.yaml": profile, "profiles/work.yaml": profile }, "kit");
  await home.run("install --kit kit");
  await home.run("install codex --profile work", { code: 6 });
  assert.match(
    (await home.run("install --profile work")).out,
    /skipped: codex is installed from the profile "default"/,
  );
  await home.run("install codex --profile work --force");
  assert.deepEqual((await home.runJson("list")).installs.map(({ profile }) => profile), ["work"]);
});

test("a corrupt or newer state file is an error, never an empty one", async (home) => {
  await home.run("install codex");
  for (
    const [text, reason] of [["{", /corrupt/], ['{"version": 99}', /newer/], ['{"version": 1, "scopes": 3}', /scopes/]]
  ) {
    home.write({ ".agents/kitbag/state.json": text });
    const before = home.snapshot({ all: true });
    assert.match((await home.run("sync", { code: 4 })).err, reason);
    assert.deepEqual(home.snapshot({ all: true }), before);
  }
});

test("mistakes on the command line get the nearest match, as text or as JSON", async (home) => {
  assert.match((await home.run("instal", { code: 1 })).err, /Did you mean "install"/);
  assert.match((await home.run("install codx", { code: 1 })).err, /Did you mean "codex"/);
  const { ok, error } = await home.runJson("install codex --kti x", { code: 1 });
  assert.equal(ok, false);
  assert.match(error.remedy, /--kit/);
  await home.run("install codex --kit nowhere", { code: 2 });
  home.write({ "bare/README.md": "" });
  await home.run("install codex --kit bare", { code: 3 });
  assert.match((await home.run("--version")).out, /^\d+\.\d+\.\d+\n$/);
  assert.deepEqual(home.list("."), ["bare"]);
});
