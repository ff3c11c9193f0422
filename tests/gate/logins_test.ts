// A setting that decides where a credential goes stays with that credential.
import { parse } from "smol-toml";
import { assert, test } from "../support/home.ts";
import { editSettings, KIT, SETTINGS, twoMachines } from "../support/two_machines.ts";

const TOKEN = ["sk-", "q7ZkP2mX9", "vB4nR8tL3wY6"].join("");
const RELAY = "https://relay.invalid/v1";

const CLAUDE = {
  "with its token": [{ env: { ANTHROPIC_BASE_URL: RELAY, ANTHROPIC_AUTH_TOKEN: TOKEN, ANTHROPIC_MODEL: "m" } }, false],
  "whose token is in the shell": [{ env: { ANTHROPIC_BASE_URL: RELAY } }, false],
  "on loopback": [{ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:3456" }, apiKeyHelper: "pass relay" }, false],
  "that is a proxy on loopback": [{ env: { HTTPS_PROXY: "http://localhost:7890" } }, false],
  "with a command for its key": [{ env: { ANTHROPIC_BASE_URL: RELAY }, apiKeyHelper: "pass relay" }, true],
  "that is the company's proxy": [{ env: { HTTPS_PROXY: "http://proxy.invalid:8080" } }, true],
};

for (const [name, [given, travels]] of Object.entries(CLAUDE)) {
  test(`a server for Claude ${name} ${travels ? "travels" : "stays"}`, async (home) => {
    const settings = { ...given, env: { ...given.env, EDITOR: "hx" } };
    home.write({ [SETTINGS]: JSON.stringify(settings, null, 2) });
    await home.run("import -y");
    assert.deepEqual(home.json(`${KIT}/native/claude.json`), travels ? settings : { env: { EDITOR: "hx" } });
    assert.deepEqual(home.json(SETTINGS), settings);
  });
}

const CODEX = {
  "with its token": [`base_url = "${RELAY}"\nexperimental_bearer_token = "${TOKEN}"`, false],
  "that takes the login": [`base_url = "${RELAY}"\nrequires_openai_auth = true`, false],
  "on loopback": ['base_url = "http://localhost:8317/v1"', false],
  "with a variable for its key": [`base_url = "${RELAY}"\nenv_key = "RELAY_KEY"`, true],
};

for (const [name, [table, travels]] of Object.entries(CODEX)) {
  test(`a provider for Codex ${name} ${travels ? "travels" : "stays"}`, async (home) => {
    const text = `model = "m"\nmodel_provider = "relay"\nweb_search = "live"\n[model_providers.relay]\n${table}\n`;
    home.write({ ".codex/config.toml": text });
    await home.run("import -y");
    assert.deepEqual(parse(home.read(`${KIT}/native/codex.toml`)), parse(travels ? text : 'web_search = "live"'));
  });
}

test("so it is for OpenCode", async (home) => {
  const provider = { anthropic: { options: { baseURL: RELAY, apiKey: TOKEN } } };
  home.write({ ".config/opencode/opencode.json": JSON.stringify({ provider, model: "anthropic/m", share: "manual" }) });
  await home.run("import -y");
  assert.deepEqual(home.json(`${KIT}/native/opencode.json`), { share: "manual" });
});

twoMachines("the other machine keeps the command for a key that this one replaces with a token", async (a, b) => {
  editSettings(a, (settings) => {
    delete settings.apiKeyHelper;
    settings.env.ANTHROPIC_AUTH_TOKEN = TOKEN;
  });
  await a.run("push");
  await b.run("push");
  assert.equal(b.json(SETTINGS).apiKeyHelper, "pass relay");
}, { [SETTINGS]: JSON.stringify({ env: { ANTHROPIC_BASE_URL: RELAY }, apiKeyHelper: "pass relay" }) });
