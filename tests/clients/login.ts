// Which server gets which of Claude's credentials.
import { assert, Home, ROOT } from "../support/home.ts";
import { KIT, SETTINGS } from "../support/two_machines.ts";
import { clientTest } from "./harness.ts";
import { startMock } from "./mock.ts";
import { SECOND_ADDRESS } from "./namespace.ts";

const DAY_MS = 86_400_000;

function logIn(home, folder, accessToken) {
  const login = { accessToken, expiresAt: Date.now() + DAY_MS, scopes: ["user:inference"], subscriptionType: "max" };
  home.write({ [`${folder}/.credentials.json`]: { text: JSON.stringify({ claudeAiOauth: login }), mode: 0o600 } });
}

const credentialsSent = ({ requests }) => [
  ...new Set(requests.flatMap(({ headers }) => [headers.authorization, headers["x-api-key"]].filter(Boolean))),
];

export function loginTests() {
  clientTest(
    "claude",
    "the shell's token runs the default profile, and never a bound one",
    async (home, { ask, mock }) => {
      const settings = `claude: { settings: { env: { ANTHROPIC_BASE_URL: "${mock.url}" } } }\n`;
      home.write({ "default.yaml": "{}\n", "work.yaml": `folders: [~/shop]\n${settings}` }, "kit/profiles");
      await home.run("install claude --kit ~/kit --profile work");
      logIn(home, ".claude-work", "made-up-work");
      const launcher = `${ROOT}/bin/claude-profile`;
      const env = { ANTHROPIC_AUTH_TOKEN: "", CLAUDE_CODE_OAUTH_TOKEN: "made-up-personal" };
      const sentBy = async (...command) => {
        await ask({ command, env });
        return credentialsSent(mock);
      };
      const withoutLauncher = await sentBy("env", `CLAUDE_CONFIG_DIR=${home.path(".claude-work")}`, "claude");
      assert.deepEqual(withoutLauncher, ["Bearer made-up-personal"]);
      assert.deepEqual(await sentBy(launcher), ["Bearer made-up-work"]);
      assert.deepEqual(await sentBy(launcher, "default", "--force"), ["Bearer made-up-personal"]);
    },
  );

  clientTest("claude", "one machine's relay never gets another machine's login", async (second, { run, mock }) => {
    const first = new Home();
    const relay = startMock(SECOND_ADDRESS);
    try {
      const env = { ANTHROPIC_BASE_URL: relay.url, ANTHROPIC_AUTH_TOKEN: `sk-${crypto.randomUUID()}` };
      first.write({ [SETTINGS]: JSON.stringify({ cleanupPeriodDays: 9, env }) });
      await first.run("import -y");
      await first.git(".", "init", "-q", "--bare", "remote.git");
      await first.git(KIT, "remote", "add", "origin", first.path("remote.git"));
      await first.run("push");
      assert.deepEqual(first.json(SETTINGS).env, env);

      logIn(second, ".claude", "made-up-second");
      await second.run(`init file://${first.path("remote.git")} --apply`);
      assert.equal(second.json(SETTINGS).cleanupPeriodDays, 9);
      // The mock plays Anthropic. It is named in the environment, which a base URL in the settings would beat.
      await run(["-p", "say hi"], { env: { ANTHROPIC_AUTH_TOKEN: "" } });
      assert.deepEqual(
        { relay: credentialsSent(relay), anthropic: credentialsSent(mock) },
        { relay: [], anthropic: ["Bearer made-up-second"] },
      );
      assert.equal(relay.requests.length, 0);
    } finally {
      await relay.stop();
      first.remove(".");
    }
  });
}
