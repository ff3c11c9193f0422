import { MODEL_IDS } from "../../../src/kit/models.ts";
import { assert } from "../../support/home.ts";
import { arrivalTest } from "../arrival.ts";
import { content, contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { assertSent, clientTest } from "../harness.ts";
import { importTest } from "../import.ts";
import { KIT } from "../kit.ts";
import { kitHooksTest } from "../kit_hooks.ts";
import { launcherTests } from "../launcher.ts";
import { loginTests } from "../login.ts";
import { manifestsTest } from "../manifests.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";
import { CLIENTS } from "../table.ts";
import { teamTest } from "../team.ts";
import { HAS_TMUX, openTerminal } from "../terminal.ts";
import { learningTest, trackedTest } from "../tracked.ts";

const DEEP_WORK = "# Mode: deep-work";
const QUICK = "# Mode: quick";
const INHERITED = {
  ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
  ANTHROPIC_API_KEY: "sk-ant-made-up-inherited",
  ANTHROPIC_AUTH_TOKEN: "made-up-inherited",
  CLAUDE_CODE_OAUTH_TOKEN: "made-up-login",
  ANTHROPIC_MODEL: "inherited-1",
};

/** Installs the profile `work` with the mock as its provider, and gives the command that launches it through the shim. */
async function installWork(home, mock, manifest = "") {
  home.write(
    { ...KIT, "profiles/default.yaml": "{}\n", "profiles/work.yaml": KIT["profiles/default.yaml"] + manifest },
    "kit",
  );
  await home.run(["install", "claude", "statusline", "--profile", "work", "--kit", home.path("kit")]);
  const text = Object.entries(CLIENTS.claude.env(mock.url)).map(([name, value]) => `${name}=${value}\n`).join("");
  home.write({ ".claude-work/provider.env": { text, mode: 0o600 } });
  return (...args) => [home.path(".agents/kitbag/bin/claude-profile"), ...args];
}

const credentials = ({ headers }) => [headers.authorization, headers["x-api-key"]];

contentTests("claude", { readTool: "Read" });
sharingTests("claude");
sessionTests("claude");
brokenHomeTest("claude");

clientTest(
  "claude",
  "a hook that a skill gains as a plugin runs only after a yes",
  async (home, { ask }) => {
    await home.commit("team", KIT);
    await home.run(`add file://${home.path("team")} --cooldown 0 -a claude -g -y`);
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${home.path("ran")}` }] }] };
    await home.commit("team", {
      "skills/brew-oolong/.claude-plugin/plugin.json": '{ "name": "brew-oolong" }',
      "skills/brew-oolong/hooks/hooks.json": JSON.stringify({ hooks }),
    });
    assert.match((await home.run("sync --quiet")).text, /waits for your yes .*new powers: hook/);
    assertSent(await ask(), { "Brews a pot of oolong.": 1 });
    assert.ok(!home.exists("ran"));
    await home.run("update -y");
    await ask();
    assert.ok(home.exists("ran"));
  },
);

clientTest("claude", "the table of ids is what the aliases resolve to", async (_home, { ask }) => {
  const resolved = {};
  for (const alias of Object.keys(MODEL_IDS)) resolved[alias] = (await ask({ args: ["--model", alias] })).body.model;
  assert.deepEqual(resolved, MODEL_IDS);
});

clientTest(
  "claude",
  "a launch sends the mode's model, effort and text, and the profile's content",
  async (home, { ask, mock }) => {
    const launch = await installWork(home, mock);
    const env = { ANTHROPIC_MODEL: "inherited-1", CLAUDE_CODE_EFFORT_LEVEL: "low" };
    const sent = await ask({ command: launch("work", "--mode", "deep-work", "--"), env });
    assert.deepEqual([sent.body.model, sent.body.output_config.effort], [MODEL_IDS.sonnet, "high"]);
    assertSent(sent, { ...content(1), "Brews a pot of oolong.": 1, [DEEP_WORK]: 1, "escalates_to": 0 });
    assert.deepEqual(credentials(sent), ["Bearer made-up-token", undefined]);
    assertSent(await ask({ command: launch("default", "--") }), { ...content(0), [QUICK]: 0 });
  },
);

clientTest("claude", "a mode given with -c or --resume replaces the old one", async (home, { ask, mock }) => {
  const launch = await installWork(home, mock);
  const session = crypto.randomUUID();
  const turn = async (mode, ...args) => {
    const sent = await ask({ command: launch("work", "--mode", mode, "--", ...args) });
    return { ...sent, replies: sent.body.messages.filter(({ role }) => role === "assistant").length };
  };
  await turn("deep-work", "--session-id", session);
  const continued = await turn("quick", "-c");
  assert.deepEqual([continued.body.model, continued.replies], [MODEL_IDS.haiku, 1]);
  assertSent(continued, { [QUICK]: 1, [DEEP_WORK]: 0 });
  const resumed = await turn("review", "--resume", session);
  assert.deepEqual([resumed.body.model, resumed.replies], [MODEL_IDS.opus, 2]);
  assertSent(resumed, { "# Mode: review": 1, [QUICK]: 0, [DEEP_WORK]: 0 });
});

clientTest(
  "claude",
  "a kit's output style is sent once claude.settings.outputStyle chooses it",
  async (home, { ask, mock }) => {
    const STYLE = "Answer as a butler would.";
    home.write({ "kit/output-styles/butler.md": `---\nname: butler\ndescription: Formal.\n---\n${STYLE}\n` });
    const launch = await installWork(home, mock);
    assertSent(await ask({ command: launch("work", "--") }), { [STYLE]: 0 });
    await installWork(home, mock, "claude: { settings: { outputStyle: butler } }\n");
    assertSent(await ask({ command: launch("work", "--") }), { [STYLE]: 1 });
  },
);

clientTest("claude", "claude.models overrides the table", async (home, { ask, mock }) => {
  const launch = await installWork(home, mock, "claude: { mode: deep-work, models: { sonnet: claude-sonnet-4-6 } }\n");
  assert.equal((await ask({ command: launch("work", "--") })).body.model, "claude-sonnet-4-6");
});

for (
  const [name, line, manifest, expected] of [
    ["token", "ANTHROPIC_AUTH_TOKEN=made-up-own", "", ["Bearer made-up-own", undefined]],
    ["API key", "ANTHROPIC_API_KEY=made-up-own", "", [undefined, "made-up-own"]],
    ["keyCommand", "", "claude: { keyCommand: [echo, made-up-printed] }\n", ["Bearer made-up-printed", undefined]],
  ]
) {
  clientTest(
    "claude",
    `a provider gets its model and its ${name}, and nothing inherited`,
    async (home, { ask, mock }) => {
      const launch = await installWork(home, mock, manifest);
      const text = `ANTHROPIC_BASE_URL=${mock.url}/other\nANTHROPIC_MODEL=big-1\n${line}\n`;
      home.write({ ".claude-work/provider.env": { text, mode: 0o600 } });
      await ask({ command: launch("work", "--mode", "deep-work", "--"), env: INHERITED });
      for (const sent of mock.requests) {
        assert.deepEqual([sent.path, sent.body.model, ...credentials(sent)], [
          "/other/v1/messages",
          "big-1",
          ...expected,
        ]);
      }
    },
  );
}

clientTest(
  "claude",
  "the guard stops a destructive command in a headless run, and no other",
  async (home, { ask, mock }) => {
    const launch = await installWork(home, mock, "hooks: [guard]\n");
    home.write({ "shop/build/out": "" });
    const tries = (command) => {
      mock.toolCalls.push({ name: "Bash", input: { command } });
      return ask({ command: launch("work", "--"), args: ["--allowedTools", "Bash"] });
    };
    assert.match((await tries("true && rm -rf build")).text, /kitbag guard/);
    assert.ok(home.exists("shop/build/out"));
    assert.doesNotMatch((await tries("echo 'rm -rf build' > said")).text, /kitbag guard/);
    assert.equal(home.read("shop/said"), "rm -rf build\n");
  },
);

/** The first-run wizard needs the network. */
function skipWizard(home) {
  const state = { hasCompletedOnboarding: true, projects: { [home.cwd]: { hasTrustDialogAccepted: true } } };
  home.write({ ".claude-work/.claude.json": JSON.stringify(state) });
}

if (!HAS_TMUX) Deno.test.ignore("claude: the picker, the statusline and the nudge need tmux", () => {});
else {
  clientTest(
    "claude",
    "the nudge comes after 30 tool calls, but not in a headless run",
    async (home, { ask, mock }) => {
      const launch = await installWork(home, mock, "hooks: [nudge]\n");
      const NUDGE = "kitbag nudge:";
      const makeBusy = () =>
        mock.toolCalls.push(...Array.from({ length: 30 }, (_, index) => {
          home.write({ [`shop/${index}.txt`]: "" });
          return { name: "Read", input: { file_path: home.path(`shop/${index}.txt`) } };
        }));
      makeBusy();
      assertSent(await ask({ command: launch("work", "--") }), { [NUDGE]: 0 });
      assert.equal(mock.toolCalls.length, 0);

      skipWizard(home);
      makeBusy();
      await using terminal = await openTerminal(
        home,
        launch("work", "--mode", "quick", "--", "hi"),
        CLIENTS.claude.env(mock.url),
      );
      await terminal.shows(/kitbag nudge:[^]*\bok\b/);
      assert.ok(mock.requests.some(({ text }) => text.includes(NUDGE)));
    },
  );

  clientTest(
    "claude",
    "the picker starts a mode that the statusline shows, and a plain session does not",
    async (home, { mock }) => {
      const launch = await installWork(home, mock);
      skipWizard(home);
      const env = CLIENTS.claude.env(mock.url);
      {
        await using terminal = await openTerminal(home, launch(), env);
        await terminal.shows(/Profile[^]*● default[^]*○ work/);
        await terminal.press("Down", "Enter");
        await terminal.shows(/Mode for work[^]*○ deep-work[^]*● none/);
        await terminal.press("Down", "Enter");
        await terminal.shows(/work · deep-work \[Sonnet→Opus\] · shop \(main\)/);
        await terminal.press("hi");
        await terminal.shows(/❯\shi/);
        await terminal.press("Enter");
        await terminal.shows(/shop \(main\) · ▓[▓░]{4} \d+%( |$)/m);
        await terminal.resize(44);
        await terminal.shows(/^ {2}deep-work \[Sonnet→Opus\] · ▓[▓░]{4} \d+%/m);
        await terminal.press("/model haiku");
        await terminal.shows(/❯\s\/model haiku/);
        await terminal.press("Enter");
        // A switch in mid-conversation may need a yes.
        await terminal.shows(/Yes|\[Haiku/);
        await terminal.press("Enter");
        await terminal.shows(/deep-work \[Haiku [\d.]+→Opus\]/);
      }
      await using plain = await openTerminal(home, ["claude"], {
        ...env,
        CLAUDE_CONFIG_DIR: home.path(".claude-work"),
      });
      await plain.shows(/^ {2}\[\w+ [\d.]+\] · shop \(main\)/m);
      assert.match(home.read(".claude-work/active-mode.env"), /deep-work/);
    },
  );
}

kitHooksTest("claude");
importTest("claude");
launcherTests("claude");
loginTests();
manifestsTest();
teamTest("claude");

learningTest();
trackedTest("claude");
arrivalTest("claude");
