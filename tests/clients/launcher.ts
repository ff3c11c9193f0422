// What the launcher promises of both clients.
import { assert, ROOT, skill } from "../support/home.ts";
import { assertSent, clientTest } from "./harness.ts";
import { HAS_TMUX, openTerminal } from "./terminal.ts";

const ASK = { claude: ["-p", "say hi"], codex: ["exec", "say hi"] };
const AGAIN = { claude: ["--continue", "-p", "go on"], codex: ["exec", "resume", "--last", "go on"] };
const MODELS = { claude: "claude-haiku-5-5", codex: "gpt-6-luna" };

const server = (name) =>
  `{ command: sh, args: [-c, 'printenv DOCS_TOKEN >"$0"', "{{kitbag.home}}/${name}.ran"], env: { DOCS_TOKEN: "\${DOCS_TOKEN}" } }`;

async function twoAccounts(id, home, { url }) {
  const account = (name) =>
    `installers: [${id}]\nhooks: [${id === "claude" ? "session-start" : ""}]\n` +
    (id === "claude"
      ? `claude: { provider: { ANTHROPIC_BASE_URL: "${url}" }, keyCommand: [echo, ${name}-key] }\n`
      : `codex:\n  dir: ~/.codex-${name}\n  provider: { base_url: "${url}/v1" }\n  keyCommand: [echo, ${name}-key]\n` +
        "  settings: { developer_instructions: OWN-TEXT, analytics: { enabled: false }, features: { plugins: false, omit_skill_descriptions: false } }\n");
  home.write({
    "profiles/home.yaml": account("home"),
    "profiles/work.yaml":
      `${account("work")}folders: [~/acme]\nsources: [work]\nsecrets: { DOCS_TOKEN: [echo, docs-token] }\n` +
      `mcp:\n  docs: ${server("docs")}\n  db: ${server("db")}\n`,
    "modes/lean.md":
      "---\ndriver: haiku\ncodex: { model: gpt-6-luna, effort: low }\nskills: [kept]\nmcp: [docs]\n---\nLEAN-TEXT",
    "modes/next.md": "---\nskills: [kept]\n---\nNEXT-TEXT",
    "work/skills/kept/SKILL.md": skill("kept", "KEPT-SKILL."),
    "work/skills/dropped/SKILL.md": skill("dropped", "DROPPED-SKILL."),
    ...id === "claude" && { "work/commands/ship.md": "---\ndescription: DROPPED-COMMAND.\n---\nShip it." },
  }, "kit");
  await home.commit("acme");
  for (const name of ["home", "work"]) await home.run(["install", "--kit", home.path("kit"), "--profile", name]);
}

export function launcherTests(id) {
  const launcher = `${ROOT}/bin/${id}-profile`;
  const test = (name, body) =>
    clientTest(id, name, async (home, { run, mock }) => {
      await twoAccounts(id, home, mock);
      await body(home, mock, async (args, command = [launcher]) => {
        mock.requests.length = 0;
        const printed = await run(args, { command });
        assert.ok(mock.requests.length > 0, printed);
        return mock.requests.toSorted((a, b) => b.text.length - a.text.length)[0];
      });
    });
  const keyOf = ({ headers }) => new Headers(headers).get("authorization");

  test("a mode gives its model, text and loadout, on a resume too", async (home, _mock, send) => {
    const first = await send(["work", "--mode", "lean", ...ASK[id]]);
    assert.equal(first.body.model, MODELS[id]);
    const dropped = { "DROPPED-SKILL": 0, "DROPPED-COMMAND": 0 };
    assertSent(first, { "LEAN-TEXT": 1, "KEPT-SKILL": 1, ...dropped, "OWN-TEXT": id === "codex" ? 1 : 0 });
    assert.deepEqual([home.read("docs.ran"), home.exists("db.ran")], ["docs-token\n", false]);
    const resumed = await send(["work", ...AGAIN[id]]);
    assert.equal(resumed.body.model, MODELS[id]);
    assertSent(resumed, { "say hi": 1, "LEAN-TEXT": 1, ...dropped });
    assertSent(await send(["work", "--mode", "next", ...AGAIN[id]]), { "say hi": 1, "NEXT-TEXT": 1, ...dropped });
    assertSent(await send(["work", ...ASK[id]]), { "KEPT-SKILL": 1, "DROPPED-SKILL": 1, "LEAN-TEXT": 0 });
    assert.ok(home.exists("db.ran"));
  });

  test("each profile sends its own key, and the shell function takes the bound folder's", async (home, _mock, send) => {
    home.write({ init: (await home.run("shell-init bash")).out });
    await home.run("config set profile home");
    const plain = (folder) => send(ASK[id], ["bash", "-c", `. ~/init; cd ~/${folder}; ${id} "$@"`, "bash"]);
    const [personal, bound] = [await plain("shop"), await plain("acme")];
    assert.deepEqual([keyOf(personal), keyOf(bound)], ["Bearer home-key", "Bearer work-key"]);
    assertSent(personal, { "KEPT-SKILL": 0 });
    assertSent(bound, { "KEPT-SKILL": 1 });
  });

  if (id === "claude") {
    test(
      "a conversation is found by its id, forked to another account, and resumed in its mode",
      async (home, _mock, send) => {
        await send(["work", "--mode", "lean", ...ASK.claude]);
        const [project] = home.list(".claude-work/projects");
        const file = home.list(`.claude-work/projects/${project}`).find((name) => name.endsWith(".jsonl"));
        const resumed = await send(["--resume", file.replace(".jsonl", ""), "-p", "second"]);
        assertSent(resumed, { "say hi": 1, "LEAN-TEXT": 1 });
        const original = home.read(`.claude-work/projects/${project}/${file}`);
        const fork = await send(["home", "--from", "work", ...AGAIN.claude]);
        assertSent(fork, { "say hi": 1 });
        assert.deepEqual([keyOf(resumed), keyOf(fork)], ["Bearer work-key", "Bearer home-key"]);
        assert.equal(home.read(`.claude-work/projects/${project}/${file}`), original);
      },
    );
  }
  if (!HAS_TMUX) return;

  if (id === "claude") {
    test("a plain session on the wrong profile is told before it sends anything", async (home, mock) => {
      const projects = { [home.path("acme")]: { hasTrustDialogAccepted: true } };
      home.write({ ".claude-home/.claude.json": JSON.stringify({ hasCompletedOnboarding: true, projects }) });
      home.cwd = home.path("acme");
      const env = {
        CLAUDE_CONFIG_DIR: home.path(".claude-home"),
        ANTHROPIC_BASE_URL: mock.url,
        ANTHROPIC_AUTH_TOKEN: "made-up",
      };
      await using terminal = await openTerminal(home, ["claude"], env);
      await terminal.shows(/WRONG PROFILE\. This folder is bound to "work"/);
      assert.deepEqual(mock.requests, []);
    });
  } else {
    test("a session on a terminal has its profile's key and mode, and is resumed in another", async (home, mock) => {
      home.edit(
        ".codex-work/config.toml",
        (text) => `${text}\n[projects."${home.path("shop")}"]\ntrust_level = "trusted"\n`,
      );
      async function turn(terminal, message) {
        await terminal.shows(/›/);
        await terminal.press(message);
        await terminal.shows(new RegExp(`› ${message}`));
        await new Promise((resolve) => setTimeout(resolve, 1000));
        await terminal.press("Enter");
        const sent = () =>
          mock.requests.filter(({ text }) => text.includes(message)).toSorted((a, b) =>
            b.text.length - a.text.length
          )[0];
        await terminal.shows({ test: sent });
        return sent();
      }
      {
        await using terminal = await openTerminal(home, [launcher], {});
        await terminal.shows(/Profile[^]*○ work +~\/.codex-work +127\.0\.0\.1/);
        await terminal.press("Up", "Enter");
        await terminal.shows(/○ lean +gpt-6-luna low/);
        await terminal.press("Down", "Down", "Enter");
        const request = await turn(terminal, "first-turn");
        assert.deepEqual([keyOf(request), request.body.model], ["Bearer work-key", MODELS.codex]);
        assertSent(request, { "LEAN-TEXT": 1, "DROPPED-SKILL": 0 });
      }
      await using terminal = await openTerminal(home, [launcher, "work", "--mode", "next", "resume", "--last"], {});
      await terminal.shows(/first-turn/);
      assertSent(await turn(terminal, "second-turn"), { "first-turn": 1, "NEXT-TEXT": 1, "DROPPED-SKILL": 0 });
    });
  }
}
