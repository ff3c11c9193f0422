import { passTime, publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const manifest = (data, folder = "") => ({ [`${folder}.claude-plugin/plugin.json`]: JSON.stringify(data) });
const market = (...plugins) => ({ ".claude-plugin/marketplace.json": JSON.stringify({ name: "shop", plugins }) });
const skills = (folder, ...names) =>
  Object.fromEntries(names.map((name) => [`${folder}/${name}/SKILL.md`, skill(name)]));
const hooks = (command) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });

test("what a plugin has and a copy lacks is named, and its hooks come only when asked and attended", async (home) => {
  await publish(home, "acme/tea", {
    ...market({ name: "tea", source: "./" }),
    ...manifest({ name: "tea", lspServers: { tea: {} } }),
    ...skills("skills", "brew"),
    "hooks/hooks.json": hooks('sh "${CLAUDE_PLUGIN_ROOT}/hooks/say.sh"'),
    "hooks/say.sh": 'cat "$CLAUDE_PLUGIN_ROOT/words.txt"\n',
    "words.txt": "one",
  });
  for (const line of ["add acme/tea --list", "add acme/tea -a claude,codex"]) {
    const { out } = await home.run(line);
    assert.match(out, /left out: the hooks of tea \(SessionStart\)\. --hooks/);
    assert.match(
      out,
      /language servers of tea.* --plugin tea --whole /,
    );
  }
  assert.ok(!home.exists(".claude/settings.json"));
  assert.match((await home.run("add acme/tea --hooks")).out, /^\d new powers\n +hook +SessionStart/);
  const said = async (file) =>
    (await home.exec("sh", ["-c", home.json(file).hooks.SessionStart[0].hooks[0].command])).out;
  assert.deepEqual([await said(".claude/settings.json"), await said(".codex/hooks.json")], ["one", "one"]);
  await publish(home, "acme/tea", { "words.txt": "two" });
  passTime(home);
  assert.match((await home.run("sync --quiet")).out, /waiting/);
  assert.equal(await said(".claude/settings.json"), "one");
  await home.run("sync");
  assert.equal(await said(".claude/settings.json"), "two");
  assert.match((await home.run("import --dry-run", { code: "any" })).text, /^(?![^]*say\.sh)/);
  await home.run("remove acme/tea -y");
  assert.deepEqual(
    [".claude/kitbag-plugins", ".claude/settings.json", ".codex/hooks.json"].filter(home.exists, home),
    [],
  );
});

test("a plugin from another repository comes at the commit that its marketplace pins", async (home) => {
  const pin = (sha) =>
    market({ name: "far", source: { source: "git-subdir", url: "https://github.com/acme/far", path: "p", sha } }, {
      name: "near",
      source: "./near",
    }, { name: "packed", source: { source: "npm", package: "x" } });
  const first = await publish(home, "acme/far", skills("p/skills", "one"));
  const second = await publish(home, "acme/far", skills("p/skills", "two"));
  await publish(home, "acme/shop", { ...pin(first), ...skills("near/skills", "near") });
  await home.run("add acme/shop --plugin near --pin main -a claude");
  assert.match((await home.run("add acme/shop --plugin far --dry-run")).out, /skills\/one/);
  await home.run("add acme/shop --plugin far");
  assert.deepEqual(home.list(".claude/skills"), ["near", "one"]);
  await publish(home, "acme/shop", pin(second));
  await home.run("update");
  assert.deepEqual(home.list(".claude/skills"), ["near", "one", "two"]);
  home.remove(".agents/kitbag/store");
  await home.run("sync --check");
  assert.match((await home.run("add acme/shop --plugin packed", { code: 3 })).err, /is in no git repository/);
});

test("an install loses no item unattended that its manifest leaves out, and is told the flag", async (home) => {
  await publish(home, "acme/tea", { ...skills("skills/hot", "brew"), ...skills("skills/old", "stew") });
  await home.run("add acme/tea -a claude");
  await publish(home, "acme/tea", manifest({ name: "tea", skills: ["./skills/hot/brew"] }));
  passTime(home);
  assert.match(
    (await home.run("sync --quiet")).out,
    /1 installed item of acme\/tea \(stew\)[^]*add acme\/tea .*--unlisted` keeps/,
  );
  assert.deepEqual(home.list(".claude/skills"), ["brew", "stew"]);
  const [, command] = /(add acme\/tea .*--unlisted)` brings/.exec((await home.run("sync")).out);
  assert.deepEqual(home.list(".claude/skills"), ["brew"]);
  await home.run(command);
  assert.deepEqual(home.list(".claude/skills"), ["brew", "stew"]);
});

test("a lock that was made from all of a plugin's folders still gives them", async (home) => {
  await publish(home, "acme/tea", {
    ...manifest({ name: "tea", skills: ["./skills/hot/brew"] }),
    ...skills("skills/hot", "brew", "stew"),
  });
  await home.commit("shop");
  await home.run("add acme/tea --share --unlisted -a claude", { cwd: "shop" });
  const lock = home.json("shop/.agents/kitbag.lock");
  delete lock.sources["acme/tea"].unlisted;
  await home.commit("clone", { ".agents/kitbag.lock": JSON.stringify(lock) });
  await home.run("install --frozen -y", { cwd: "clone" });
  assert.deepEqual(home.list("clone/.claude/skills"), ["brew", "stew"]);
});

test("all refusals come in one run, and the command that it prints takes the rest for good", async (home) => {
  await publish(home, "acme/shop", {
    ...market({ name: "a", source: "./a" }, { name: "b", source: "./b" }),
    ...skills("a/skills", "same", "good"),
    ...skills("b/skills", "same"),
    "a/skills/hides/SKILL.md": skill("hides", "Hides.", "a\u200Bb"),
    "b/agents/bad.md": "---\nname: ../up\n---\n",
    "a/commands/help.md": "A's.",
    "b/commands/help.md": "B's.",
  });
  const { err } = await home.run("add acme/shop -a claude", { code: 3 });
  assert.match(err, /3 refusals[^]*bad\.md[^]*U\+200B[^]*skill "same"/);
  const { out } = await home.run(/ (add acme.* --skip-refused)`/.exec(err)[1]);
  assert.match(out, /subagent bad[^]*skill hides[^]*skill b\/same/);
  assert.deepEqual([home.list(".claude/skills"), home.list(".claude/commands")], [["good", "same"], ["a", "b"]]);
  await publish(home, "acme/shop", { ...skills("b/skills", "good", "fresh") });
  assert.match((await home.run("update")).out, /skill b\/good/);
  assert.deepEqual(home.list(".claude/skills"), ["fresh", "good", "same"]);
});

test("a long plan and like warnings are grouped, and what does not fit Codex's list can be skipped", async (home) => {
  const names = Array.from({ length: 40 }, (_, index) => `tea-${index + 10}`);
  await publish(home, "acme/tea", Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, "Brews."])));
  await home.run("config set skillBudget 2500");
  await home.run("add acme/tea -a claude,codex", { code: 8 });
  const { out } = await home.run("add acme/tea -a claude,codex --skip-refused");
  assert.match(out, /\.claude\/skills\/ +40 in all[^]*and 39 more like it[^]*no room for their names/);
  assert.ok(out.split("\n").length < 12 && home.list(".agents/skills").length < 40, out);
  await home.run("sync --check");
});
