// A stand-in for `claude` and `codex` that records how it was started, and a way to run the launcher against it.
import { dirname } from "node:path";
import { assert, BIN } from "./home.ts";

export const LAUNCHER = `${BIN}/claude-profile`;

const RECORD = `#!/bin/sh
printf '%s\\0' "$@" >"$HOME/seen.args"
env >"$HOME/seen.env"
pwd -P >"$HOME/seen.cwd"
`;

/** Puts the stub on the home's PATH. `then` is shell code that it runs after recording. */
export function stubClaude(home, then = "") {
  home.write({ "bin/claude": { text: RECORD + then, mode: 0o755 }, "bin/codex": { text: RECORD, mode: 0o755 } });
  home.env.PATH = `${home.path("bin")}:/usr/bin:/bin:${dirname(Deno.execPath())}`;
}

/** Writes a kit, and records its profiles as installed. */
export function recordKit(home, files) {
  home.write(files, "kit");
  const names = Object.keys(files).flatMap((path) => /^profiles\/(.+)\.yaml$/.exec(path)?.[1] ?? []);
  const installs = Object.fromEntries(
    names.map((profile) => [`claude:${profile}`, { installer: "claude", profile, kit: home.path("kit") }]),
  );
  home.write({ ".agents/kitbag/state.json": JSON.stringify({ version: 1, scopes: { user: { installs } } }) });
  for (const name of names) home.write({ [name === "default" ? ".claude/.keep" : `.claude-${name}/.keep`]: "" });
}

/** Runs the launcher, asserts its exit code, and adds what the stub saw. `started` tells whether it ran. */
export async function launch(home, line, { code = 0, program = LAUNCHER, ...options } = {}) {
  if (!home.exists("bin/claude")) stubClaude(home);
  if (home.exists("seen.env")) home.remove("seen.env");
  const result = await home.exec(program, typeof line === "string" ? line.split(" ").filter(Boolean) : line, options);
  assert.equal(result.code, code, `claude-profile ${line} exited ${result.code}\n${result.text}`);
  assert.doesNotMatch(result.text, /internal error/);
  if (!home.exists("seen.env")) return { ...result, started: false };
  const args = home.read("seen.args").split("\0").filter(Boolean);
  const env = Object.fromEntries(home.read("seen.env").trimEnd().split("\n").map((row) => row.split(/=(.*)/, 2)));
  const flag = (name) => args.includes(name) ? args[args.lastIndexOf(name) + 1] : undefined;
  return { ...result, started: true, args, env, flag, cwd: home.read("seen.cwd").trim() };
}
