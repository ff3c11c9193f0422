// The user's own settings.json, and the variable that says where it is.
import { assert, KITBAG, test } from "../support/home.ts";
import { launch } from "../support/stub_claude.ts";

const SETTINGS = ".claude/settings.json";
const PROFILE = "kit/profiles/default.yaml";
const withSetting = (days) => `claude: { settings: { cleanupPeriodDays: ${days} } }\n`;

/** Root may read and write anything, so it gives that up for one run. */
function runUnprivileged(home, line) {
  const command = [...KITBAG, ...line.split(" ")];
  const [program, ...args] = Deno.uid() === 0
    ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search", ...command]
    : command;
  return home.exec(program, args);
}

test("a change of provider keeps hooks, plugins and new keys, and a project run leaves them alone", async (home) => {
  const mine = {
    hooks: { Stop: [{ hooks: [{ type: "command", command: "echo hi" }] }] },
    enabledPlugins: { "tea@shop": true },
    futureKey: 1,
  };
  const profile = (host, days) =>
    `claude: { provider: { ANTHROPIC_BASE_URL: "https://${host}" }, settings: { cleanupPeriodDays: ${days} } }\n`;
  home.write({ [SETTINGS]: JSON.stringify(mine), [PROFILE]: profile("a.invalid", 7) });
  await home.run("install claude --kit kit");
  home.edit(SETTINGS, (text) => text.replace("{", '{"byHand":2,'));
  home.write({ [PROFILE]: profile("b.invalid", 8) });
  await home.run("sync");
  assert.deepEqual(home.json(SETTINGS), { ...mine, byHand: 2, cleanupPeriodDays: 8 });
  assert.match(home.read(".claude/provider.env"), /b\.invalid/);

  home.write({ [PROFILE]: profile("c.invalid", 9) });
  await home.commit("shop");
  const before = home.snapshot({ all: true, under: ".claude" });
  await home.run("install claude -p --kit ~/kit", { cwd: "shop" });
  assert.equal(home.json(`shop/${SETTINGS}`).cleanupPeriodDays, 9);
  assert.deepEqual(home.snapshot({ all: true, under: ".claude" }), before);
});

test("settings that may not be read are named, and never taken for empty", async (home) => {
  home.write({ [SETTINGS]: { text: '{"mine": 1}', mode: 0o200 }, [PROFILE]: withSetting(7) });
  const { code, err } = await runUnprivileged(home, "install claude --kit kit");
  assert.equal(code, 4, err);
  assert.match(err, /settings\.json: .*permission denied/i);
  Deno.chmodSync(home.path(SETTINGS), 0o600);
  assert.equal(home.read(SETTINGS), '{"mine": 1}');
});

test("settings behind two links, one in a read-only folder, are edited at the real file", async (home) => {
  home.write({
    "dots/claude.json": { text: '{"mine": 1}', mode: 0o600 },
    "ro/hop.json": { link: home.path("dots/claude.json") },
    [SETTINGS]: { link: "../ro/hop.json" },
    [PROFILE]: withSetting(7),
  });
  Deno.chmodSync(home.path("ro"), 0o555);
  const { code, text } = await runUnprivileged(home, "install claude --kit kit");
  Deno.chmodSync(home.path("ro"), 0o755);
  assert.equal(code, 0, text);
  assert.ok(home.isLink(SETTINGS) && home.isLink("ro/hop.json"));
  assert.deepEqual(home.json("dots/claude.json"), { mine: 1, cleanupPeriodDays: 7 });
  assert.equal(home.mode("dots/claude.json"), 0o600);
});

test("an empty CLAUDE_CONFIG_DIR is unset, at install and at launch", async (home) => {
  home.write({ [PROFILE]: withSetting(7), "shop/.keep": "" });
  const options = { env: { CLAUDE_CONFIG_DIR: "" }, cwd: "shop" };
  await home.run("install claude --kit ~/kit", options);
  assert.equal(home.json(SETTINGS).cleanupPeriodDays, 7);
  assert.equal((await launch(home, "default", options)).env.CLAUDE_CONFIG_DIR, undefined);
  assert.deepEqual(home.list("shop"), [".keep"]);
});
