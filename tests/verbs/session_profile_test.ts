// `new` and `add` write to the profile of the session or folder that they are run in.
import { assert, skill, test } from "../support/home.ts";

const KIT = ".config/kitbag";

/** A personal Claude and Codex, a cheap profile, and `work`, which has both agents and the folder `acme`. */
async function threeProfiles(home, work = "extends: default\n") {
  home.write({
    "profiles/default.yaml": "installers: [claude, codex]\nsources: [{ from: ., rule: true }]\n",
    "profiles/cheap.yaml": "extends: default\ninstallers: [claude]\n",
    "profiles/work.yaml": `${work}installers: [claude, codex]\ncodex: { dir: ~/.codex-work }\nfolders: [~/acme]\n`,
    "rules/tea.md": "Steep it.\n",
  }, KIT);
  home.write({ "acme/src/.keep": "", "team/skills/billing/SKILL.md": skill("billing") });
  for (const name of ["default", "cheap", "work"]) await home.run(`install --kit ${KIT} --profile ${name}`);
}

/** The agents' folders that hold a skill. */
const holders = (home, name) =>
  home.list(".").filter((folder) => folder.startsWith(".") && home.exists(`${folder}/skills/${name}`));
const WORK = [".claude-work", ".codex-work"];

test("in a work session or a bound folder, new and add reach only that profile's agents", async (home) => {
  await threeProfiles(home);
  const places = [
    [{ env: { CLAUDE_PROFILE: "work" } }, "session"],
    [{ env: { KITBAG_CODEX_PROFILE: "work", CLAUDE_PROFILE: "default" } }, "session"],
    [{ env: { CLAUDE_CONFIG_DIR: home.path(".claude-work") } }, "session"],
    [{ env: { CODEX_HOME: home.path(".codex-work") } }, "session"],
    [{ cwd: "acme/src" }, "folder"],
  ];
  for (const [index, [place, reason]] of places.entries()) {
    const said = new RegExp(`for the profile "work", which this ${reason}`);
    home.write({ [`team${index}/skills/added-${index}/SKILL.md`]: skill(`added-${index}`) });
    assert.match((await home.run(`new skill own-${index}`, place)).text, said);
    assert.match((await home.run(`add ~/team${index}${index % 2 ? " --save" : ""}`, place)).text, said);
  }
  await home.run("sync");
  for (const index of places.keys()) {
    assert.deepEqual([holders(home, `own-${index}`), holders(home, `added-${index}`)], [WORK, WORK]);
  }
});

test("a named profile, a project and a personal session are not redirected", async (home) => {
  await threeProfiles(home);
  await home.commit("acme");
  await home.run("new skill named --profile default", { cwd: "acme" });
  await home.run("new skill personal", { env: { CLAUDE_PROFILE: "default" } });
  assert.deepEqual(home.list(`${KIT}/skills`), ["named", "personal"]);
  assert.doesNotMatch((await home.run("add ~/team -p", { cwd: "acme" })).text, /for the profile/);
  assert.deepEqual(holders(home, "billing"), []);
  const env = { CLAUDE_PROFILE: "cheap", KITBAG_CODEX_PROFILE: "work" };
  assert.match((await home.run("new skill whose", { env, code: 1 })).err, /both "cheap" and "work"/);
});

test("new keeps out of a folder that the default profile lists too", async (home) => {
  await threeProfiles(home, "sources: [{ from: ., rule: true }]\n");
  await home.run("new skill billing", { cwd: "acme" });
  await home.run("sync");
  assert.deepEqual(holders(home, "billing"), WORK);
});

test("add keeps a profile's source from an agent that profiles share", async (home) => {
  await threeProfiles(home);
  const env = { CLAUDE_PROFILE: "cheap" };
  assert.match((await home.run("add ~/team -a codex", { env, code: 3 })).err, /"cheap", which shares codex/);
  await home.run("config set agents claude,codex");
  await home.run("add ~/team", { env });
  assert.deepEqual(holders(home, "billing"), [".claude-cheap"]);
});

test("add follows a profile that is only a folder, and new writes nothing for it", async (home) => {
  await threeProfiles(home);
  home.write({ ".claude-side/settings.json": "{}" });
  const env = { CLAUDE_CONFIG_DIR: home.path(".claude-side") };
  await home.run("add ~/team", { env });
  assert.deepEqual(holders(home, "billing"), [".claude-side"]);
  assert.match((await home.run("new skill own", { env, code: 1 })).err, /no profile "side"/);
});
