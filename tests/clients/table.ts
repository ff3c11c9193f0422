// The real clients. To add one: a row here, a route in mock.ts if its API is new, and its tests in suites/ID.ts.
const CPU = Deno.build.arch === "aarch64" ? "arm64" : "x64";

/**
 * `binary` is under node_modules, and goes on PATH under the client's id. `env` and `prompt` point the client at the
 * mock and make it send one request.
 */
export const CLIENTS = {
  claude: {
    packages: ["@anthropic-ai/claude-code@2.1.358"],
    binary: `@anthropic-ai/claude-code-linux-${CPU}/claude`,
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "made-up-token", DISABLE_AUTOUPDATER: "1" }),
    prompt: () => ["-p", "hi"],
  },
  codex: {
    packages: ["@openai/codex@0.177.3"],
    binary: `@openai/codex-linux-${CPU}/vendor/${Deno.build.arch}-unknown-linux-musl/bin/codex`,
    env: () => ({ MOCK_KEY: "made-up-key" }),
    prompt: (url) => [
      "exec",
      "--skip-git-repo-check",
      "--config=model_provider=mock",
      `--config=model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses",env_key="MOCK_KEY"}`,
      "hi",
    ],
  },
};
