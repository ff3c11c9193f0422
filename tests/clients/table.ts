// The real clients. To add one: a row here, a route in mock.ts if its API is new, and its tests in suites/ID.ts.
import { trustProjectAndHooks } from "./codex_trust.ts";

const CPU = Deno.build.arch === "aarch64" ? "arm64" : "x64";
const KEY = "made-up-key";

/** For the clients that are scripts, some of which need a newer Node than the machine may have. */
export const NODE = { packages: [`node-linux-${CPU}@22.24.0`], binary: `node-linux-${CPU}/bin/node` };

const openCodeEnv = (url) => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({
    model: "mock/m",
    provider: {
      mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: KEY }, models: { m: {} } },
    },
  }),
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  npm_config_offline: "true",
});

const DSH = "0.1.0-rc.8";
/** npm cannot work out dsh's peers, and later releases of its framework do not fit it. */
const DSH_PACKAGES = [
  `dsh@${DSH}`,
  ...[
    "anonymous-user-id",
    "atomic-write",
    "bash-local",
    "code-runtime",
    "compaction",
    "fs",
    "invariants",
    "output-retention",
    "sandbox",
    "scope",
    "session-telemetry",
    "session-title-llm",
    "shell",
    "spill",
    "subagent-in-process-driver",
    "timeout",
    "workflow",
  ].map((name) => `dsh-${name}@${DSH}`),
  ...[
    "cordis@4.0.1",
    "cordis-plugin-group@1.0.1",
    "cordis-plugin-hmr@1.0.16",
    "cordis-plugin-include@1.0.6",
    "cordis-plugin-loader@1.0.2",
    "cordis-plugin-timer@1.1.3",
  ],
].map((name) => `@deepseek-ai/${name}`);

/**
 * `binary` is under node_modules, and goes on PATH under its agent's id, which is the row's unless `agent` is given.
 * `prepare`, `beforeTurn`, `env` and `prompt` point the client at the mock, grant its trust, and send one message.
 */
export const CLIENTS = {
  claude: {
    packages: ["@anthropic-ai/claude-code@2.1.358"],
    binary: `@anthropic-ai/claude-code-linux-${CPU}/claude`,
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "made-up-token", DISABLE_AUTOUPDATER: "1" }),
    prompt: (message) => ["-p", message],
  },
  codex: {
    packages: ["@openai/codex@0.177.3"],
    binary: `@openai/codex-linux-${CPU}/vendor/${Deno.build.arch}-unknown-linux-musl/bin/codex`,
    beforeTurn: trustProjectAndHooks,
    env: () => ({ MOCK_KEY: KEY }),
    prompt: (message, url) => [
      "exec",
      // Both wait for the network.
      "--config=analytics.enabled=false",
      "--config=features.plugins=false",
      "--config=model_provider=mock",
      `--config=model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses",env_key="MOCK_KEY"}`,
      message,
    ],
  },
  gemini: {
    packages: ["@google/gemini-cli@0.72.0"],
    binary: ".bin/gemini",
    needsNode: true,
    prepare: (home) =>
      home.write({ ".gemini/settings.json": '{ "security": { "auth": { "selectedType": "gemini-api-key" } } }\n' }),
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    prompt: (message) => ["-m", "gemini-2.5-pro", "-p", message],
  },
  copilot: {
    packages: ["@github/copilot@1.0.102"],
    binary: `@github/copilot-linux-${CPU}/copilot`,
    env: (url) => ({ COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "mock" }),
    prompt: (message) => ["--trust-folder", "-p", message],
  },
  opencode: {
    packages: ["opencode-ai@1.19.5"],
    binary: `opencode-linux-${CPU}/bin/opencode`,
    env: openCodeEnv,
    prompt: (message) => ["run", message],
  },
  opencode2: {
    agent: "opencode",
    packages: ["@opencode/cli@2.2.5"],
    binary: `@opencode/cli-linux-${CPU}/bin/opencode`,
    env: openCodeEnv,
    prompt: (message) => ["run", "--standalone", message],
  },
  pi: {
    packages: ["@earendil-works/pi-coding-agent@1.11.0"],
    binary: ".bin/pi",
    needsNode: true,
    prepare(home, url) {
      const mock = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "m" }] };
      home.write({ ".pi/agent/models.json": JSON.stringify({ providers: { mock } }) });
    },
    env: () => ({ PI_OFFLINE: "1" }),
    prompt: (message) => ["--approve", "--provider", "mock", "--model", "m", "-p", message],
  },
  qwen: {
    packages: ["@qwen-code/qwen-code@0.24.4"],
    binary: ".bin/qwen",
    needsNode: true,
    env: (url) => ({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "mock" }),
    prompt: (message) => ["--auth-type", "openai", "-p", message],
  },
  cline: {
    packages: ["cline@3.0.76"],
    binary: `@cline/cli-linux-${CPU}/bin/cline`,
    leavesDaemon: true,
    prepare: (_home, url, run) => run(["auth", "-p", "openai-compatible", "-k", KEY, "-m", "m", "-b", `${url}/v1`]),
    env: () => ({ CLINE_NO_AUTO_UPDATE: "1" }),
    // When it approves by itself, it asks again and again for a tool call that the mock never makes.
    prompt: (message) => ["--auto-approve", "false", message],
  },
  dsh: {
    packages: DSH_PACKAGES,
    npmFlags: ["--legacy-peer-deps"],
    binary: ".bin/dsh",
    needsNode: true,
    env: (url) => ({ DEEPSEEK_API_KEY: KEY, DEEPSEEK_BASE_URL: `${url}/v1`, DSH_TELEMETRY_DISABLED: "1" }),
    prompt: (message) => ["--profile", "headless", message],
  },
  // Its model is behind its maker's service, so it is only asked what it has loaded.
  amp: {
    packages: [`@ampcode/cli-linux-${CPU}@0.0.1790142911-g7618fb`],
    binary: `@ampcode/cli-linux-${CPU}/amp`,
    env: (url) => ({ AMP_API_KEY: KEY, AMP_URL: `${url}/amp/`, AMP_SKIP_UPDATE_CHECK: "1" }),
  },
};

export const agentOf = (id) => CLIENTS[id].agent ?? id;
