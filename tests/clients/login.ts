// Which server gets which of Claude's credentials.
import { assert, ROOT } from "../support/home.ts";
import { clientTest } from "./harness.ts";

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
}
