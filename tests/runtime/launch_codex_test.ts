import { assert, BIN, skill, test } from "../support/home.ts";
import { launch } from "../support/stub_claude.ts";

const codex = (home, line, options) => launch(home, line, { program: `${BIN}/codex-profile`, ...options });
const WORK = "extends: default\ninstallers: [codex]\nsources: [{ from: work, rule: true }]\n";
const DIR = "codex: { dir: ~/.codex-work }\n";

async function twoAccounts(home, install = "install") {
  home.write({
    "profiles/default.yaml": "installers: [codex]\nsources: [{ from: all, rule: true }]",
    "profiles/work.yaml": WORK + DIR,
    "all/skills/both/SKILL.md": skill("both"),
    "work/skills/acme/SKILL.md": skill("acme"),
    "work/rules/acme.md": "Acme's rule.\n",
  }, "kit");
  for (const name of ["work", "default"]) await home.run(`${install} --kit kit --profile ${name}`);
}

for (const install of ["install", "install codex"]) {
  test(`after \`${install}\`, a profile with codex.dir keeps its rules and skills to itself`, async (home) => {
    await twoAccounts(home, install);
    assert.deepEqual([home.list(".agents/skills"), home.list(".codex-work/skills")], [["both"], ["acme"]]);
    assert.match(home.read(".codex-work/AGENTS.md"), /Acme's rule/);
    assert.ok(!home.exists(".codex/AGENTS.md"));
    assert.match((await home.run("doctor")).out, /codex:work/);
    const inside = (await codex(home, "work")).env;
    await home.run("sync --check", { env: inside });
    assert.equal((await codex(home, "default", { env: inside })).env.CODEX_HOME, undefined);

    await home.run("uninstall codex -y");
    assert.deepEqual([home.exists(".agents/skills/both"), home.list(".codex-work/skills")], [false, ["acme", "both"]]);
    await home.run("uninstall codex --profile work -y");
    assert.ok(!home.exists(".codex-work"));
  });
}

test("an install follows its codex.dir as that comes and goes, and loses nothing meanwhile", async (home) => {
  await twoAccounts(home, "install codex");
  home.write({ "kit/profiles/work.yaml": WORK });
  assert.match((await home.run("sync", { code: 6 })).err, /has no codex\.dir any more/);
  assert.ok(home.exists(".codex-work/skills/acme"));
  await home.run("uninstall codex --profile work -y");
  assert.match((await home.run("install codex --profile work", { code: 6 })).err, /With codex\.dir/);
  await home.run("install codex --profile work --force");
  home.write({ "kit/profiles/work.yaml": WORK + DIR });
  await home.run("sync");
  assert.deepEqual([home.exists(".agents/skills/acme"), home.exists(".codex-work/skills/acme")], [false, true]);
  home.write({ "kit/profiles/work.yaml": "codex: [" });
  await home.run("sync", { code: "any" });
  assert.ok(home.exists(".codex-work/skills/acme"));
  home.write({ "kit/profiles/work.yaml": WORK + DIR });
  await home.run("install codex");
  assert.deepEqual([home.list(".agents/skills"), home.list(".codex-work/skills")], [["both"], ["acme"]]);
});

test("a mode's keys go first, and its text joins the user's instructions", async (home) => {
  await twoAccounts(home);
  home.write({
    "kit/modes/hunt.md": '---\neffort: high\ncodex: { model: gpt-x, sandbox: read-only }\n---\nSay "why".',
    ".codex-work/config.toml": 'developer_instructions = "Mine."\n',
  });
  const { args, env } = await codex(home, "work --mode hunt -m other", { env: { CODEX_API_KEY: "made-up" } });
  const keys = [
    'model="gpt-x"',
    'model_reasoning_effort="high"',
    'sandbox_mode="read-only"',
    'developer_instructions="Mine.\\n\\nSay \\"why\\"."',
  ];
  assert.deepEqual(args, [...keys.flatMap((key) => ["-c", key]), "--no-daemon", "-m", "other"]);
  assert.deepEqual([env.CODEX_HOME, env.CODEX_API_KEY], [home.path(".codex-work"), undefined]);
  const typed = (await codex(home, "exec --json -c developer_instructions=Typed. hi --mode hunt")).args;
  assert.deepEqual(typed.slice(6), [
    "exec",
    "--json",
    "-c",
    'developer_instructions="Typed.\\n\\nSay \\"why\\"."',
    "hi",
  ]);
  assert.ok((await codex(home, "--mode plan")).args.includes('sandbox_mode="read-only"'));

  const id = "11111111-2222-4333-8444-555555555555";
  home.write({ [`.codex-work/sessions/2026/01/02/rollout-2026-01-02T10-00-00-${id}.jsonl`]: "" });
  assert.equal((await codex(home, `resume ${id}`)).env.KITBAG_CODEX_PROFILE, "work");
  assert.match((await codex(home, "--list")).out, /work +~\/.codex-work[^]*hunt +gpt-x high/);
});

test("a provider gets its own key and no other", async (home) => {
  await twoAccounts(home);
  const provider = (keys, more = "") =>
    home.write({
      "kit/profiles/alt.yaml": `codex: { provider: { base_url: "https://llm.example/v1", ${keys} }, ${more} }`,
    });
  const env = { OPENAI_API_KEY: "made-up" };
  provider("model: big-1", "keyCommand: [printf, '%s-key', alt]");
  const launched = await codex(home, "alt", { env });
  assert.deepEqual([launched.env.KITBAG_CODEX_KEY, launched.env.OPENAI_API_KEY], ["alt-key", undefined]);
  assert.doesNotMatch(launched.args.join(" "), /alt-key/);
  assert.match((await codex(home, "--list")).out, /alt .*llm\.example/);
  const refused = {
    "env_key: OPENAI_API_KEY": /would send your shell's/,
    "env_key: ALT": /ALT is not set/,
    "requires_openai_auth: true": /your OpenAI login/,
  };
  for (const [keys, message] of Object.entries(refused)) {
    provider(keys);
    assert.match((await codex(home, "alt", { env, code: 3 })).err, message);
  }
});

test("a loadout switches off a server with a dot in its name, and effort max reaches the models that have it", async (home) => {
  await twoAccounts(home);
  home.write({
    "kit/modes/hard.md": "---\neffort: max\nmcp: []\n---\n",
    ".codex/config.toml": '[mcp_servers."docs.v2"]\ncommand = "true"\n',
  });
  const { args } = await codex(home, "--mode hard");
  assert.ok(args.includes('model_reasoning_effort="max"'), args.join(" "));
  assert.match(args.find((word) => word.startsWith("mcp_servers=")), /"docs\.v2" ?= ?\{ ?enabled ?= ?false/);
  assert.ok((await codex(home, "--mode hard -m gpt-5.5")).args.includes('model_reasoning_effort="xhigh"'));
});
