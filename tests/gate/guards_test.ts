// No permission is widened, and no `deny` rule lost, in silence.
import { assert, test } from "../support/home.ts";
import { editSettings, KIT, SETTINGS, twoMachines } from "../support/two_machines.ts";

const only = (rule, command) => ({
  permissions: { allow: [rule] },
  hooks: { Stop: [{ hooks: [{ type: "command", command }] }] },
});

twoMachines("an edit of a list's only item replaces it everywhere", async (a, b) => {
  a.write({ [SETTINGS]: JSON.stringify(only("Bash(git status)", "new-notify")) });
  await a.run("push");
  await b.run("push");
  for (const home of [a, b]) assert.deepEqual(home.json(SETTINGS), only("Bash(git status)", "new-notify"));
}, { [SETTINGS]: JSON.stringify(only("Bash(git:*)", "old-notify")) });

const PERMISSIONS = { allow: ["Read", "Grep"], deny: ["Read(./.env)"] };

twoMachines("a file that has lost most of its entries removes them only after a yes", async (a, b) => {
  a.write({ [SETTINGS]: '{"verbose": true}' });
  assert.match((await a.run("push")).text, /lost 3 of its 3 entries/);
  await b.run("push");
  assert.deepEqual(b.json(SETTINGS), { permissions: PERMISSIONS, verbose: true });
  await a.run("sync --force");
  assert.deepEqual(a.json(SETTINGS).permissions, PERMISSIONS);
  a.write({ [SETTINGS]: '{"verbose": true}' });
  await a.run("push -y");
  await b.run("push");
  assert.deepEqual(b.json(SETTINGS), { verbose: true });
}, { [SETTINGS]: JSON.stringify({ permissions: PERMISSIONS }) });

const WORK = ".claude-work/settings.json";
const editWork = (home, change) => {
  const settings = home.json(WORK);
  change(settings.permissions);
  home.write({ [WORK]: JSON.stringify(settings) });
};

async function withWorkProfile(home) {
  home.write({ [SETTINGS]: JSON.stringify({ permissions: { allow: ["Read", "Grep"], deny: ["one"] } }) });
  await home.run("import");
  await home.run("new profile work");
}

test("a profile's import writes only what it adds or removes, so its parent's later rules arrive", async (home) => {
  await withWorkProfile(home);
  editWork(home, (permissions) => Object.assign(permissions, { allow: ["Read"], deny: ["one", "work"], ask: ["x"] }));
  await home.run("import");
  assert.deepEqual(home.json(`${KIT}/native/claude-work.json`).permissions, {
    "allow-": ["Grep"],
    "deny+": ["work"],
    "ask+": ["x"],
  });
  editSettings(home, ({ permissions }) => permissions.deny.push("all"));
  await home.run("import");
  assert.deepEqual(home.json(WORK).permissions, { allow: ["Read"], deny: ["one", "work", "all"], ask: ["x"] });
  assert.deepEqual(home.json(SETTINGS).permissions, { allow: ["Read", "Grep"], deny: ["one", "all"] });
  editWork(home, (permissions) => Object.assign(permissions, { allow: ["Read", "Grep"], deny: ["one", "all"] }));
  await home.run("import");
  assert.deepEqual(home.json(`${KIT}/native/claude-work.json`).permissions, { "ask+": ["x"] });
});

test("doctor names each deny rule that a profile's own list hides, and its remedy works", async (home) => {
  await withWorkProfile(home);
  const manifest = `${KIT}/profiles/work.yaml`;
  home.write({
    [manifest]: "extends: default\ninstallers: [claude]\nclaude: { settings: { permissions: { deny: [w] } } }\n",
  });
  await home.run("sync");
  assert.match((await home.run("doctor")).text, /hides these rules of the profile default: one/);
  home.edit(manifest, (text) => text.replace("deny", "deny+"));
  await home.run("sync");
  assert.doesNotMatch((await home.run("doctor")).text, /hides/);
  assert.deepEqual(home.json(WORK).permissions.deny.toSorted(), ["one", "w"]);
});
