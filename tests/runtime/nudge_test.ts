import { assert, ROOT, test } from "../support/home.ts";

const ENTRY = ["run", "-qA", "--no-config", "--no-lock", "--no-npm", `${ROOT}/src/runtime/nudge/main.ts`];
const ATTENDED = { CLAUDE_CODE_ENTRYPOINT: "cli", CLAUDE_CODE_SESSION_ATTENDED: "1" };
const MARKS = ".agents/kitbag/nudged";

/** Entries have the shape that Claude Code 2.1.358 writes. */
const entry = (type, content, more = {}) =>
  `${JSON.stringify({ isSidechain: false, message: { role: type, content }, type, ...more })}\n`;
const call = (id) => ({ type: "tool_use", id: `toolu_${id}`, name: "Bash", input: { command: "echo PRIVATE é" } });
const calls = (count) =>
  Array.from({ length: count }, (_, id) =>
    entry("assistant", [call(id)]) +
    entry("user", [{ tool_use_id: `toolu_${id}`, type: "tool_result", content: "PRIVATE" }])).join("");

/** Ends a turn, and gives whether the hook asked for a retro. */
async function nudges(home, { env = {}, args = [], stdin = undefined, ...fields } = {}) {
  stdin ??= JSON.stringify({
    session_id: "one",
    transcript_path: home.path("log.jsonl"),
    hook_event_name: "Stop",
    stop_hook_active: false,
    background_tasks: [],
    ...fields,
  });
  const { code, out, err } = await home.exec(Deno.execPath(), [...ENTRY, "--agent", "claude", ...args], {
    env: { ...ATTENDED, ...env },
    stdin,
  });
  assert.deepEqual([code, err], [0, ""]);
  if (out === "") return false;
  assert.match(out, /^\{"decision":"block","reason":"[^"]*session-retro[^"]*"\}\n$/);
  assert.doesNotMatch(out, /PRIVATE/);
  return true;
}

test("it asks at 30 tool calls, once per conversation, and keeps only an empty mark", async (home) => {
  home.write({ "log.jsonl": calls(29) });
  assert.deepEqual([await nudges(home), home.exists(".agents")], [false, false]);
  home.write({ "log.jsonl": calls(30) });
  assert.deepEqual([await nudges(home), await nudges(home)], [true, false]);
  assert.equal(await nudges(home, { session_id: "two" }), true);
  assert.deepEqual(home.list(".agents/kitbag"), ["nudged"]);
  assert.deepEqual(home.list(MARKS).map((name) => home.read(`${MARKS}/${name}`)), ["", ""]);
  assert.equal(home.mode(".agents/kitbag"), 0o700);
});

test("only the main agent's own calls count, each once", async (home) => {
  const noise = entry("assistant", [call(0)]) + entry("assistant", [call("side")], { isSidechain: true }) +
    entry("user", [call("quoted")]) + entry("assistant", [{ type: "text", text: JSON.stringify(call("said")) }, null]) +
    entry("assistant", "tool_use") + '"tool_use"\n{"type":"assistant","message":{"content":[{"type":"tool_use"\n';
  home.write({ "log.jsonl": noise + calls(29) });
  assert.equal(await nudges(home), false);
  home.write({ "log.jsonl": noise + calls(28) + entry("assistant", [call("a"), call("b")]).trimEnd() });
  assert.equal(await nudges(home), true);
});

test("it holds back when headless, in a subagent or busy, and asks later", async (home) => {
  home.write({ "log.jsonl": calls(30) });
  for (
    const when of [
      { env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } },
      { env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "" } },
      { hook_event_name: "SubagentStop" },
      { agent_id: "a1" },
      { stop_hook_active: true },
      { background_tasks: [{ id: "b1", type: "shell", status: "running" }] },
    ]
  ) assert.equal(await nudges(home, when), false, JSON.stringify(when));
  assert.equal(await nudges(home, { background_tasks: [{ id: "b1", status: "completed" }] }), true);
});

test("of hooks that run at once, one asks", async (home) => {
  home.write({ "log.jsonl": calls(30) });
  const scopes = ["", "project", "", "project", "", "project"];
  const asked = await Promise.all(scopes.map((scope) => nudges(home, { env: { KITBAG_HOOK_SCOPE: scope } })));
  assert.equal(asked.filter(Boolean).length, 1);
});

test("an odd session id stays in the folder", async (home) => {
  home.write({ "log.jsonl": calls(30) });
  const ids = ["../../../out", "..", "a/b", "a_b", "A_B", "a\0b", "x".repeat(5000)];
  for (const session_id of ids) assert.equal(await nudges(home, { session_id }), true);
  for (const session_id of [ids[0], "", null, {}]) assert.equal(await nudges(home, { session_id }), false);
  assert.deepEqual([home.list("."), home.list(MARKS).length], [[".agents", "log.jsonl"], ids.length]);
});

test("KITBAG_HOME moves the marks", async (home) => {
  home.write({ "log.jsonl": calls(30) });
  assert.equal(await nudges(home, { env: { KITBAG_HOME: "~/moved" } }), true);
  assert.equal(await nudges(home, { env: { KITBAG_HOME: home.path("moved") } }), false);
  assert.deepEqual([home.list("moved/nudged").length, home.exists(".agents")], [1, false]);
});

test("old marks are pruned, but not that of a conversation still in use", async (home) => {
  home.write({ "log.jsonl": calls(30), [`${MARKS}/notes`]: "mine" });
  for (const session_id of ["left", "resumed"]) await nudges(home, { session_id });
  const longAgo = new Date(Date.now() - 91 * 86400000);
  for (const name of home.list(MARKS)) Deno.utimeSync(home.path(`${MARKS}/${name}`), longAgo, longAgo);
  const asked = [];
  for (const session_id of ["resumed", "new", "resumed", "left"]) asked.push(await nudges(home, { session_id }));
  assert.deepEqual([asked, home.read(`${MARKS}/notes`)], [[false, true, false, true], "mine"]);
});

test("a dry run answers as the real run would, and writes nothing", async (home) => {
  home.write({ "log.jsonl": calls(30) });
  for (const expected of [true, false]) {
    const before = home.snapshot({ all: true });
    for (const flag of ["--dry-run", "--dryrun", "-n"]) assert.equal(await nudges(home, { args: [flag] }), expected);
    assert.deepEqual(home.snapshot({ all: true }), before);
    assert.equal(await nudges(home), expected);
  }
});

test("it is silent on garbage, with no transcript, and where it cannot keep a mark", async (home) => {
  home.write({ "log.jsonl": calls(30), "file": "" });
  assert.equal((await home.exec("mkfifo", ["pipe"])).code, 0);
  for (
    const when of [
      ...["", "{", "null", "[]"].map((stdin) => ({ stdin })),
      ...["missing", ".", "pipe", 7].map((transcript_path) => ({ transcript_path })),
      { env: { KITBAG_HOME: home.path("file") } },
      { env: { HOME: "" } },
    ]
  ) assert.equal(await nudges(home, when), false, JSON.stringify(when));
  assert.deepEqual(home.list("."), ["file", "log.jsonl", "pipe"]);
});

test("a transcript larger than the heap is streamed", async (home) => {
  const append = (text) => Deno.writeTextFileSync(home.path("log.jsonl"), text, { append: true });
  const megabyte = "x".repeat(2 ** 20);
  for (let count = 0; count < 50; count++) append(entry("user", megabyte));
  for (let count = 0; count < 50; count++) append(megabyte);
  append(`\n${entry("assistant", [{ ...call("long"), input: { content: megabyte } }])}${calls(29)}`);
  assert.equal(await nudges(home, { env: { DENO_V8_FLAGS: "--max-old-space-size=32" } }), true);
});
