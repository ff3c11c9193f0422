import { assert, ROOT, test } from "../support/home.ts";

const ENTRY = ["run", "-qA", "--no-config", "--no-lock", "--no-npm", `${ROOT}/src/runtime/statusline/main.ts`];
const LAUNCH = {
  CLAUDE_PROFILE: "work",
  CLAUDE_MODE: "deep-work",
  CLAUDE_DRIVER: "Sonnet",
  CLAUDE_MODEL_ID: "claude-sonnet-5-6",
  CLAUDE_ESCALATES_TO: "Opus",
  CLAUDE_PROVIDER: "",
};
const SESSION = { CLAUDECODE: "1", ...LAUNCH };
const LEFT_BEHIND = Object.entries({ ...LAUNCH, CLAUDE_MODE: "old" }).map(([name, value]) => `${name}=${value}\n`).join(
  "",
);

const payload = (home, more = {}) =>
  JSON.stringify({
    model: { id: "claude-sonnet-5-6", display_name: "Sonnet 5.6" },
    workspace: { current_dir: home.path("shop"), project_dir: home.path("shop") },
    cost: { total_cost_usd: 0.4199 },
    context_window: { context_window_size: 1000000, total_input_tokens: 150000, used_percentage: 11 },
    ...more,
  });

/** There is no PATH, so a subprocess could not give the branch. */
async function line(home, { env = SESSION, stdin = payload(home), args = [] } = {}) {
  const { code, out, err } = await home.exec(Deno.execPath(), [...ENTRY, ...args], {
    env: { PATH: "", NO_COLOR: "1", ...env },
    stdin,
  });
  assert.deepEqual({ code, err }, { code: 0, err: "" });
  assert.match(out, /^[^\n]+\n$/);
  return out.trimEnd();
}
const only = (home, segments, options = {}) => line(home, { ...options, args: ["--segments", segments] });

test("a launched session shows its own mode, whatever the file says", async (home) => {
  await home.commit("shop");
  home.write({ ".claude/active-mode.env": LEFT_BEHIND });
  assert.equal(await line(home), "work · deep-work [Sonnet→Opus] · shop (main) · ▓░░░░ 11% · $0.42");
  const env = { ...SESSION, CLAUDE_MODE: "quick", CLAUDE_ESCALATES_TO: "" };
  assert.equal(await only(home, "mode,model", { env }), "quick [Sonnet]");
  assert.equal(await only(home, "mode,model", { env: { CLAUDE_PROFILE: "work", CLAUDE_MODE: "" } }), "[Sonnet 5.6]");
});

test("a plain session shows no mode, and a run by hand shows the file's", async (home) => {
  home.write({ ".claude/active-mode.env": LEFT_BEHIND, "other/active-mode.env": "CLAUDE_MODE=other\n" });
  const shown = (options) => only(home, "profile,mode,model", options);
  assert.equal(await shown({ env: { CLAUDECODE: "1" } }), "[Sonnet 5.6]");
  assert.equal(await shown({ env: { CLAUDECODE: "1" }, stdin: "{" }), "claude");
  assert.equal(await shown({ env: {} }), "work · old [Sonnet→Opus]");
  assert.equal(await shown({ env: { CLAUDECODE: "1", CLAUDE_CONFIG_DIR: "" }, stdin: "" }), "work · old [Sonnet→Opus]");
  assert.equal(await shown({ env: { CLAUDE_CONFIG_DIR: "~/other" }, stdin: "" }), "other");
});

test("a stdin that stays open is not waited for", async (home) => {
  home.write({ ".claude/active-mode.env": LEFT_BEHIND });
  const child = new Deno.Command(Deno.execPath(), {
    args: [...ENTRY, "--segments=mode"],
    clearEnv: true,
    env: home.env,
    stdin: "piped",
    stdout: "piped",
    signal: AbortSignal.timeout(20000),
  }).spawn();
  assert.equal(await new Response(child.stdout).text(), "old\n");
  assert.equal((await child.status).code, 0);
  await child.stdin.close();
});

test("the file and the payload stay text", async (home) => {
  home.write({
    ".claude/active-mode.env": "\uFEFFexport CLAUDE_MODE='$(touch ran)'\r\nbroken line\r\nCLAUDE_PROFILE=a\x1b[2Jb\r\n",
  });
  const stdin = payload(home, { model: { display_name: "x\ny\u009b\u202e" } });
  assert.equal(await only(home, "profile,mode,model", { env: {}, stdin }), "a [2Jb · $(touch ran) [x y]");
  assert.ok(!home.exists("ran"));
});

test("the model follows /model, but not a suffix for the window", async (home) => {
  const shown = (id) => only(home, "model", { stdin: payload(home, { model: { id, display_name: "Haiku 5.5" } }) });
  assert.equal(await shown("claude-haiku-5-5"), "[Haiku 5.5→Opus]");
  assert.equal(await shown("claude-sonnet-5-6[1m]"), "[Sonnet→Opus]");
});

test("rate limits show when given, and cost only for Anthropic", async (home) => {
  const stdin = payload(home, {
    rate_limits: { five_hour: { used_percentage: 23.5 }, seven_day: { used_percentage: 0 } },
  });
  const shown = (env) => only(home, "cost,limits", { stdin, env: { ...SESSION, ...env } });
  assert.equal(await shown({ ANTHROPIC_BASE_URL: "https://api.anthropic.com/" }), "$0.42 · 5h 24% 7d 0%");
  assert.equal(await shown({ CLAUDE_PROVIDER: "llm.example" }), "5h 24% 7d 0%");
  assert.equal(await shown({ ANTHROPIC_BASE_URL: "https://api.anthropic.com.example" }), "5h 24% 7d 0%");
});

test("what is unknown or malformed is left out", async (home) => {
  const wrong = { model: 3, workspace: [], cost: { total_cost_usd: "1" }, context_window: { used_percentage: null } };
  for (const stdin of ["", "{", "null", "[1]", new Uint8Array([255, 0]), JSON.stringify(wrong)]) {
    assert.equal(await only(home, "mode,model,context,cost,limits", { stdin }), "deep-work [Sonnet→Opus]");
  }
  const over = payload(home, { context_window: { used_percentage: 250 } });
  assert.equal(await only(home, "context", { stdin: over }), "▓▓▓▓▓ 100%");
});

test("the branch is read in a subfolder, a worktree and a detached head", async (home) => {
  const commit = await home.commit("shop", { "src/a": "" });
  await home.git("shop", "worktree", "add", "-q", "-b", "fix/tax", "../tree");
  await home.git("shop", "worktree", "add", "-q", "--detach", "../loose");
  home.write({ "module/.git": "gitdir: ../shop/.git\r\n", "shop/gone/.git": "gitdir: /missing\n" });
  const shown = (dir) => only(home, "project,branch", { stdin: JSON.stringify({ cwd: home.path(dir) }) });
  assert.deepEqual(
    await Promise.all(["shop/src", "tree", "loose", "module", "shop/gone"].map(shown)),
    ["src (main)", "tree (fix/tax)", `loose (${commit.slice(0, 7)})`, "module (main)", "gone"],
  );
});

test("the line fits COLUMNS, and keeps the mode longest", async (home) => {
  home.write({ "shop/.git/HEAD": `ref: refs/heads/${"枝".repeat(30)}\n` });
  const shown = (COLUMNS) => line(home, { env: { ...SESSION, COLUMNS } });
  assert.deepEqual(await Promise.all(["84", "60", "30", "14", "1"].map(shown)), [
    `work · deep-work [Sonnet→Opus] · shop (${"枝".repeat(9)}…) · ▓░░░░ 11% · $0.42`,
    "work · deep-work [Sonnet→Opus] · shop · ▓░░░░ 11%",
    "deep-work [Sonnet→Opus]",
    "deep-work…",
    "…",
  ]);
  assert.ok((await shown("wide")).includes("枝".repeat(30)));
});

test("flags pick the segments, their order, ASCII and JSON", async (home) => {
  const args = ["--segments", "context,model,mode", "--ascii", "-n"];
  assert.equal(await line(home, { args }), "#---- 11% | [Sonnet->Opus] | deep-work");
  const document = await home.runJson("statusline --segments=mode", { env: SESSION, stdin: payload(home) });
  assert.deepEqual([document.ok, document.line, document.status.contextPercent], [true, "deep-work", 11]);
  for (const [args, meant] of [[["--asci"], "--ascii"], [["--segments", "brnch"], "branch"]]) {
    const { code, err } = await home.exec(Deno.execPath(), [...ENTRY, ...args]);
    assert.equal(code, 1);
    assert.ok(err.includes(`Did you mean "${meant}"?`), err);
  }
});

test("it loads no package and nothing from node", async (home) => {
  const { out } = await home.exec(Deno.execPath(), ["info", "--json", "--no-config", "--no-lock", ENTRY.at(-1)]);
  assert.deepEqual(
    JSON.parse(out).modules.map(({ specifier }) => specifier).filter((url) => !url.startsWith("file:")),
    [],
  );
});

test("profiles, context and limits are coloured, and a nearly spent limit says when it resets", async (home) => {
  const env = { ...SESSION, NO_COLOR: "", TZ: "UTC" };
  const [soon, later] = [3600, 3 * 86400].map((ahead) => Math.floor(Date.now() / 1000) + ahead);
  const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 16);
  const limits = (five, seven) => ({
    env,
    stdin: payload(home, {
      rate_limits: {
        five_hour: { used_percentage: five, resets_at: soon },
        seven_day: { used_percentage: seven, resets_at: later },
      },
    }),
  });
  assert.equal(
    await only(home, "limits", limits(92, 65)),
    `\x1b[31m5h 92% until ${clock(soon)}\x1b[0m \x1b[33m7d 65%\x1b[0m`,
  );
  assert.match(await only(home, "limits", limits(5, 80)), new RegExp(`32m5h 5%.*7d 80% until \\w{3} ${clock(later)}`));
  const colourOf = async (name) =>
    (await only(home, "profile", { env: { ...env, CLAUDE_PROFILE: name } })).split("m")[0];
  assert.equal(new Set(await Promise.all(["default", "work", "personal"].map(colourOf))).size, 3);
  assert.equal(
    await line(home, { env, args: ["--segments", "profile", "--color", "teal"] }),
    "\x1b[1;38;5;37mwork\x1b[0m",
  );
  // The sequences take no room.
  assert.match(await line(home, { env: { ...env, COLUMNS: "68" } }), /\$0\.42$/);
});
