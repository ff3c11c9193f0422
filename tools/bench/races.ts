import { type Contender, type Figures, race, runUntimed } from "./measure.ts";
import { exists, remove, TOOLS } from "./tools.ts";
import { addRuntime, LAYOUTS, USUAL, write } from "./workload.ts";

export interface Row {
  work: string;
  ours: Figures;
  /** What it is held against, and the most that the ratio may be. */
  against?: { name: string; figures: Figures; target?: number };
}

export function row(work: string, ours: Figures, name: string, figures: Figures, target?: number): Row {
  return { work, ours, against: { name, figures, target } };
}

const GH_INSTALL =
  'for a in claude-code codex; do gh skill install "$0" --from-local --all --force --scope user --agent $a || exit; done';
const SETTLE_MS = 2200;
/** What Claude Code and the launcher set for a hook or a statusline. */
const LAUNCHED_SESSION = {
  CLAUDECODE: "1",
  CLAUDE_PROFILE: "default",
  CLAUDE_MODE: "deep-work",
  CLAUDE_DRIVER: "Sonnet",
  CLAUDE_MODEL_ID: "claude-sonnet-5-6",
  CLAUDE_ESCALATES_TO: "Opus",
};

export function expect(holds: boolean, what: string): void {
  if (!holds) throw new Error(`a contender did not ${what}`);
}

/** Each tool with its own source and home. The home is emptied before every run. */
function installers(work: string, scale: number, names: readonly (keyof typeof LAYOUTS)[]) {
  const [kit, source] = [`${work}/kit`, `${work}/chezmoi-source`];
  const folders = { kitbag: kit, chezmoi: source };
  for (const name of names) LAYOUTS[name](folders[name], scale);
  const contender = (home: string, argv: string[]): Contender => ({
    home,
    argv,
    prepare() {
      Deno.mkdirSync(home, { recursive: true });
      for (const { name } of [...Deno.readDirSync(home)]) remove(`${home}/${name}`);
      // What the last run left to be written must not be paid for by this one.
      new Deno.Command("sync").outputSync();
    },
    verify: () =>
      expect(
        [".claude", ".agents"].every((agent) =>
          exists(`${home}/${agent}/skills/s${USUAL.skills * scale - 1}/assets/data.txt`)
        ),
        "install the skills",
      ),
  });
  return {
    // Past about 450 skills not even their names fit Codex's list, which kitbag would rightly refuse.
    kitbag: contender(`${work}/kitbag`, [
      "kitbag",
      "install",
      "--kit",
      kit,
      ...scale > 1 ? ["--skill-budget", "off"] : [],
    ]),
    chezmoi: contender(`${work}/chezmoi`, ["chezmoi", "-S", source, "--no-tty", "apply"]),
    // It takes one agent at a time, and no rules.
    gh: {
      ...contender(`${work}/gh`, ["sh", "-c", GH_INSTALL, kit]),
      env: { GH_TELEMETRY: "false" },
      verify: () => expect(exists(`${work}/gh/.claude/skills/s0/assets/data.txt`), "install the skills"),
    },
  };
}

/** kitbag remembers a run only once the files that it read are over a second old. */
export function settled(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
}

function idleSync({ home }: Contender): Contender {
  return {
    home,
    argv: ["kitbag", "sync"],
    verify: (stdout) => expect(stdout.includes("Nothing to do"), "find nothing to do"),
  };
}

let edits = 0;

/** A run after a new last line in each of `rules`. It must print that line, or write it to `output`. */
export function afterEdit(base: Contender, argv: string[], rules: readonly string[], output?: string): Contender {
  const originals = rules.map((path) => Deno.readTextFileSync(path));
  return {
    home: base.home,
    argv,
    prepare() {
      edits++;
      rules.forEach((path, index) => Deno.writeTextFileSync(path, `${originals[index]}Edit ${edits}.\n`));
    },
    verify: (stdout) =>
      expect(
        output ? Deno.readTextFileSync(output).includes(`Edit ${edits}.`) : stdout.includes("AGENTS.md"),
        "see the edit",
      ),
  };
}

export async function syncRows(work: string, scale: 1 | 10): Promise<Row[]> {
  const [size, isUsual] = [scale === 1 ? "usual" : "10x", scale === 1];
  const { kitbag, chezmoi, gh } = installers(work, scale, ["kitbag", "chezmoi"]);
  // A new user's Deno has compiled nothing yet.
  const cold = { ...kitbag, env: { DENO_DIR: `${kitbag.home}/deno` } };
  const first = await race(isUsual ? 9 : 3, { cold, kitbag, gh });
  await runUntimed(chezmoi);
  await settled();
  const idle = await race(isUsual ? 31 : 11, { kitbag: idleSync(kitbag), chezmoi: { ...chezmoi, prepare: undefined } });
  const rule = [`${work}/kit/rules/r0.md`];
  const joined = ["dot_claude/rules/all.md", "dot_codex/AGENTS.md"].map((path) => `${work}/chezmoi-source/${path}`);
  const edited = await race(isUsual ? 15 : 7, {
    sync: afterEdit(kitbag, ["kitbag", "sync"], rule, `${kitbag.home}/.codex/AGENTS.md`),
    chezmoi: afterEdit(chezmoi, chezmoi.argv, joined, `${chezmoi.home}/.codex/AGENTS.md`),
    status: afterEdit(kitbag, ["kitbag", "status"], rule),
  });
  return [
    row(`first install, ${size}`, first.kitbag, "gh skill", first.gh, isUsual ? 0.9 : 1),
    ...isUsual ? [row("first install, empty Deno cache", first.cold, "gh skill", first.gh, 1.4)] : [],
    row(`sync with nothing to do, ${size}`, idle.kitbag, "chezmoi", idle.chezmoi, isUsual ? 0.8 : 0.3),
    row(`sync after editing one rule, ${size}`, edited.sync, "chezmoi", edited.chezmoi, isUsual ? 2.2 : 1),
    row(`status with that edit, ${size}`, edited.status, "that sync", edited.sync),
  ];
}

export async function growthRows(work: string): Promise<Row[]> {
  const [large, huge] = [10, 100].map((scale) => installers(`${work}/${scale}`, scale, ["kitbag"]).kitbag) as [
    Contender,
    Contender,
  ];
  const first = await race(3, { large, huge });
  await settled();
  const idle = await race(7, { large: idleSync(large), huge: idleSync(huge) });
  return [
    { work: "first install, 100x", ours: first.huge, against: { name: "10x", figures: first.large, target: 12 } },
    {
      work: "sync with nothing to do, 100x",
      ours: idle.huge,
      against: { name: "10x", figures: idle.large, target: 12 },
    },
  ];
}

/** What runs beside an agent, called as the agent calls it: the registered command line, through `sh -c`. */
export async function runtimeRows(work: string): Promise<Row[]> {
  const { kitbag } = installers(work, 1, ["kitbag"]);
  addRuntime(`${work}/kit`);
  await runUntimed(kitbag);
  const { home } = kitbag;
  const { statusLine, hooks } = JSON.parse(Deno.readTextFileSync(`${home}/.claude/settings.json`));
  write(`${work}/empty.ts`, "");
  write(`${work}/stub/claude`, '#!/bin/sh\necho "stub claude $*"\n', 0o755);
  write(`${work}/ccs/.ccs/config.json`, JSON.stringify({ profiles: { work: "~/.ccs/work.settings.json" } }));
  write(
    `${work}/ccs/.ccs/work.settings.json`,
    JSON.stringify({
      env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9", ANTHROPIC_AUTH_TOKEN: "made-up", ANTHROPIC_MODEL: "m" },
    }),
  );
  const agent = (command: string, input: object, expected: string): Contender => ({
    home,
    argv: ["sh", "-c", command],
    env: LAUNCHED_SESSION,
    stdin: JSON.stringify({ session_id: "s", cwd: home, ...input }),
    verify: (stdout) => expect(stdout.includes(expected), `print "${expected}"`),
  });
  const status = {
    model: { id: "claude-sonnet-5-6", display_name: "Sonnet 5.6" },
    workspace: { current_dir: home },
    transcript_path: `${home}/transcript.jsonl`,
    context_window: { used_percentage: 11 },
  };
  const launcher = (at: string, argv: string[]): Contender => ({
    home: at,
    argv,
    env: { PATH: `${work}/stub:${Deno.env.get("PATH")}` },
    verify: (stdout) => expect(stdout.includes("stub claude"), "start claude"),
  });
  await settled();
  const quick = await race(61, {
    empty: { home, argv: [Deno.execPath(), "run", `${work}/empty.ts`] },
    statusline: agent(statusLine.command, status, "Sonnet"),
    ccline: agent(`${TOOLS}/node_modules/@cometix/ccline-linux-x64/ccline`, status, "Sonnet"),
    guard: agent(hooks.PreToolUse[0].hooks[0].command, {
      tool_name: "Bash",
      tool_input: { command: "npm test && git reset --hard" },
    }, '"ask"'),
    start: agent(hooks.SessionStart[0].hooks[0].command, { source: "startup" }, "additionalContext"),
  });
  const slow = await race(11, {
    launch: launcher(home, ["claude-profile", "--mode", "deep-work"]),
    ccs: launcher(`${work}/ccs`, ["ccs", "work"]),
  });
  const empty = (target: number): Row["against"] => ({ name: "empty Deno script", figures: quick.empty, target });
  return [
    { work: "statusline", ours: quick.statusline, against: empty(1.4) },
    {
      work: "statusline",
      ours: quick.statusline,
      against: { name: "ccline", figures: quick.ccline },
    },
    { work: "guard hook", ours: quick.guard, against: empty(1.5) },
    { work: "session-start hook, nothing to do", ours: quick.start, against: empty(2.5) },
    { work: "claude-profile --mode M", ours: slow.launch, against: { name: "ccs", figures: slow.ccs, target: 0.25 } },
  ];
}
