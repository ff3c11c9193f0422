import { memory, publish } from "../support/git_server.ts";
import { assert, skill, test } from "../support/home.ts";

const RULES = ".codex/AGENTS.md";
const SKILLS = ".agents/skills";
const TEAM = { "rules/a.md": "Rule A\n", "skills/tea/SKILL.md": skill("tea"), "skills/pot/SKILL.md": skill("pot") };

test("add then remove gives back the bytes, and removing needs a yes", async (home) => {
  await publish(home, "acme/team", { ...TEAM, "memories/m.md": memory("m") });
  home.write({ [RULES]: "mine\r\nno newline" });
  const before = home.snapshot();
  await home.run("add acme/team --rule -a claude,codex");
  assert.match((await home.run("remove acme/team", { code: 1 })).err, /remove acme\/team -y/);
  assert.match((await home.run("remove acme/taem -y", { code: 1 })).err, /Did you mean "acme\/team"/);
  await home.run("remove --all");
  assert.deepEqual(home.snapshot(), before);
});

test("-a replaces the list, link and unlink edit it without a fetch, and no -a means the installed agents", async (home) => {
  await publish(home, "acme/team", TEAM);
  const agents = async () => (await home.runJson("list")).sources.at(-1).agents;
  assert.match((await home.run("add acme/team", { code: 1 })).err, /-a claude,codex/);
  await home.run("add acme/team -a claude-code");
  await home.run("add acme/team -a codex");
  assert.ok(!home.exists(".claude") && home.exists(`${SKILLS}/tea`));
  Deno.renameSync(home.path("hub"), home.path("away"));
  await home.run("link acme/team -a claude");
  await home.run("unlink acme/team -a codex");
  assert.ok(home.exists(".claude/skills/tea") && !home.exists(SKILLS));
  Deno.renameSync(home.path("away"), home.path("hub"));
  await home.run("remove acme/team -y");
  await home.run("install codex");
  await home.run("add acme/team");
  assert.deepEqual(await agents(), ["codex"]);
  await home.run("install claude");
  assert.deepEqual(await agents(), ["claude", "codex"]);
});

test("a selection grows, shrinks and starts over", async (home) => {
  await publish(home, "acme/team", TEAM);
  assert.match((await home.run("add acme/team -a codex -s tae", { code: 1 })).err, /Did you mean "tea"/);
  await home.run("add acme/team -a codex --skill tea");
  assert.match((await home.run("add acme/team --rule")).out, /1 of the 3 items.*--all/);
  await home.run("add acme/team --only pot");
  assert.deepEqual(home.list(SKILLS), ["pot", "tea"]);
  await home.run("add acme/team --all");
  await home.run("remove tea -y");
  await home.run("update");
  assert.deepEqual(home.list(SKILLS), ["pot"]);
  await home.run("add acme/team --only tea");
  assert.deepEqual(home.list(SKILLS), ["pot", "tea"]);
  assert.match(home.read(RULES), /Rule A/);
});

test("disable holds in one scope and across updates, and ends with its source", async (home) => {
  await publish(home, "acme/team", TEAM);
  await home.commit("shop");
  home.cwd = "shop";
  await home.run("add acme/team -a codex");
  await home.run("add acme/team -a codex -p");
  await home.run("disable tea pot");
  await home.run("enable pot");
  await publish(home, "acme/team", { "skills/tea/more.md": "more" });
  await home.run("update");
  assert.deepEqual([home.list(SKILLS), home.list(`shop/${SKILLS}`)], [["pot"], ["pot", "tea"]]);
  assert.match((await home.run("list -g")).out, /tea .*disabled/);
  assert.match((await home.run("disable tae", { code: 1 })).err, /Did you mean "tea"/);
  await home.run("remove acme/team -y");
  await home.run("add acme/team -a codex");
  assert.deepEqual(home.list(SKILLS), ["pot", "tea"]);
});

test("-o writes a rule file that no agent owns, and --profile goes to that profile's folder", async (home) => {
  await publish(home, "acme/team", TEAM);
  await home.run("add acme/team -o out");
  assert.match(home.read("out/kitbag-acme-team.md"), /Rule A/);
  assert.deepEqual(home.list("."), [".agents", ".gitconfig", "hub", "out"]);
  await home.run("add acme/team --profile work -a claude");
  assert.deepEqual(home.list(".claude-work/skills"), ["pot", "tea"]);
  await home.run("remove acme/team --profile default -y");
  assert.ok(!home.exists("out") && home.exists(".claude-work/skills/tea"));
});

test("config gets, sets and unsets, and refuses what it cannot use", async (home) => {
  await publish(home, "acme/team", TEAM);
  assert.equal((await home.run("config get cooldown")).out, "1h\n");
  await home.run("config set cooldown soon", { code: 1 });
  assert.match((await home.run("config set coldown 1h", { code: 1 })).err, /Did you mean "cooldown"/);
  await home.run("config set agents claude-code");
  await home.run("add acme/team");
  assert.deepEqual(home.list(".claude/skills"), ["pot", "tea"]);
  await home.run("config unset agents");
  assert.deepEqual(home.json(".agents/kitbag/config.json"), { version: 1 });
});

test("an edit through a memory's link is kept, and never reaches a revision", async (home) => {
  await publish(home, "acme/team", { "memories/m.md": memory("m", "One.\n") });
  await home.run("add acme/team --rule -a claude");
  home.edit(".agents/memories/m.md", (text) => `${text}My note.\n`);
  await home.commit("shop");
  await home.run("add acme/team -p --rule -a claude", { cwd: "shop" });
  assert.doesNotMatch(home.read("shop/.agents/memories/m.md"), /My note/);
  await publish(home, "acme/team", { "memories/m.md": memory("m", "Two.\n") });
  assert.match((await home.run("update")).out, /kept your edit/);
  assert.match(home.read(".agents/memories/m.md"), /My note/);
});

test("an item is named by any of its spellings, and outranks a source of its name", async (home) => {
  home.write(TEAM, "tea");
  await home.run("add ./tea -a codex");
  await home.run("disable tea/pot");
  await home.run("add ./tea --rename pot=jug");
  await home.run("add ./tea --rename jug=urn");
  assert.deepEqual(home.list(SKILLS), ["tea"]);
  await home.run("enable skills/pot");
  await home.run("remove tea -y");
  assert.deepEqual(home.list(SKILLS), ["urn"]);
});

test("an option can be switched off again, and a bad one changes nothing", async (home) => {
  await publish(home, "acme/team", TEAM);
  await home.run("add acme/team --rule --pin main -a codex -o out");
  await home.run("add acme/team --unpin");
  assert.equal((await home.runJson("list")).sources[0].pin, undefined);
  home.write({ file: "" });
  const before = home.snapshot();
  await home.run("add acme/team -o file", { code: 4 });
  await home.run("add https://github.com/acme/team.git --only tea", { code: 2 });
  assert.deepEqual(home.snapshot(), before);
  await home.run("update");
  await home.run("add acme/team --rule=false");
  assert.ok(!home.exists(RULES));
});

test("an item of a refused revision can be disabled, which lets the revision in", async (home) => {
  await publish(home, "acme/team", TEAM);
  await home.run("add acme/team --rule --add-hook -a codex");
  await publish(home, "acme/team", {
    "rules/a.md": "Rule A2\n",
    "prompts/session-start/long.md": "Line.\n".repeat(300),
  });
  await home.run("update", { code: 2 });
  await home.run("disable long");
  await home.run("sync");
  assert.match(home.read(RULES), /Rule A2/);
});

test("a command that is offered keeps its scope and its quotes", async (home) => {
  await home.commit("shop", { "README.md": "Shop.\n" });
  home.write({ "my src/skills/a/SKILL.md": skill("a") });
  const [source, cwd] = [home.path("my src"), home.path("shop")];
  await home.run(["add", source, "-p", "-a", "claude"], { cwd });
  const { err } = await home.run(["unlink", source, "-p", "-a", "claude", "--save"], { cwd, code: 1 });
  assert.match(err, /add '[^']*my src' --save -p`/);
});
