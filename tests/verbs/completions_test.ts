import { longName } from "../../src/runtime/entry.ts";
import { VERBS } from "../../src/verbs/table.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const ODD = "odd $(touch pwned) `touch pwned` it's: a*";

async function setUp(home) {
  home.write({
    "profiles/default.yaml": "sources: [.]",
    "profiles/work.yaml": "",
    "profiles/spare.yaml": "",
    "modes/focus.md": "---\ndriver: opus\n---\n",
    "presets.yaml": JSON.stringify({ shop: {}, [ODD]: {}, "two\nlines": {}, "\u001b[31m": {} }),
    "skills/tea/SKILL.md": skill("tea"),
  }, "kit");
  await home.run("install codex --kit kit");
  await home.run("install claude --profile work");
}

async function offered(home, line) {
  const { out } = await home.run(["__complete", "fish", ...line.split(" ").map((word) => `:${word}`)]);
  return out.trim().split("\n").map((each) => each.split("\t")[0]).slice(1);
}

test("verbs and flags come from the table, as the help does", async (home) => {
  const verbs = Object.keys(VERBS).filter((name) => !VERBS[name].hidden);
  assert.deepEqual(await offered(home, "kitbag "), verbs);
  const flags = [...VERBS.add.flags.map(longName), "dry-run", "json", "help"].map((name) => `--${name}`);
  assert.deepEqual(await offered(home, "kitbag -n add --"), flags);
  for (const verb of ["launch", "statusline"]) {
    const documented = (await home.run([verb, "--help"])).out.match(/(?<=^ +(?:-\w +)?\[?)--[\w-]+/gm);
    assert.deepEqual((await offered(home, `kitbag ${verb} -`)).sort(), documented.sort());
  }
  assert.doesNotMatch((await home.run("--help")).out, /__complete/);
  assert.match((await home.run("completions bsh", { code: 1 })).err, /Did you mean "bash"/);
  assert.deepEqual(home.list("."), []);
});

test("names are this machine's, and a broken kit only has none", async (home) => {
  await setUp(home);
  assert.deepEqual(await offered(home, "kitbag install --profile "), ["default", "spare", "work"]);
  assert.deepEqual(await offered(home, "claude-profile "), ["default", "work"]);
  assert.deepEqual(await offered(home, "claude-profile work "), []);
  assert.deepEqual(await offered(home, "kitbag launch --preset "), ["shop", ODD]);
  assert.ok((await offered(home, "claude-profile work --mode=")).includes("--mode=focus"));
  assert.ok((await offered(home, "kitbag add x -a claude,")).includes("claude,codex"));
  assert.deepEqual(await offered(home, "kitbag disable "), ["tea"]);
  assert.deepEqual(await offered(home, "kitbag new skill "), []);
  home.write({ "kit/presets.yaml": "[" });
  assert.deepEqual(await offered(home, "claude-profile --preset "), []);
});

/** Each starts on a terminal with the script loaded, and with both commands replaced by one that logs its words. */
const LOG = `printf '[%s]' "$@" >>log; echo >>log`;
const STUBS = `kitbag() { ${LOG}; }; claude-profile() { ${LOG}; }`;
const SHELLS = {
  bash: { start: "bash --rcfile rc -i", files: { rc: `. ./script; ${STUBS}` } },
  zsh: { start: "zsh -d -i", files: { ".zshrc": `autoload compinit; compinit -u; . ./script; ${STUBS}` } },
  fish: {
    start: "fish --no-config -C 'source rc' -i",
    files: {
      rc: "source script\n" +
        ["kitbag", "claude-profile"].map((name) => `function ${name}; ${LOG.replace('"$@"', "$argv")}; end\n`).join(""),
    },
  },
};
const TYPED = {
  "kitbag unins\tcod\t": "[uninstall][codex]",
  "kitbag install --prof\tsp\t": "[install][--profile][spare]",
  "kitbag add x --agent=claude,cod\t": "[add][x][--agent=claude,codex]",
  "kitbag install --kit kit/pr\t": /^\[install\]\[--kit\]\[kit\/profiles\/?\]$/,
  "kitbag install --kit=kit/pr\t": /^\[install\]\[--kit=kit\/profiles\/?\]$/,
  "kitbag import kit/pre\t": "[import][kit/presets.yaml]",
  "claude-profile wo\t--mode fo\t": "[work][--mode][focus]",
  "claude-profile --preset od\t": `[--preset][${ODD}]`,
  "claude-profile --preset odd\\ \t": `[--preset][${ODD}]`,
  "claude-profile --preset 'sh\t": "[--preset][shop]",
};

async function isInstalled(program) {
  const home = new Home();
  const { code } = await home.exec("sh", ["-c", `command -v ${program}`]);
  home.remove(".");
  return code === 0;
}

for (const [shell, { start, files }] of Object.entries(SHELLS)) {
  const name = `Tab completes in a real ${shell}, and a name stays text`;
  // The terminal comes from util-linux's script.
  if (Deno.build.os !== "linux" || !await isInstalled(shell) || !await isInstalled("script")) {
    Deno.test.ignore(name, () => {});
    continue;
  }
  test(name, async (home) => {
    await setUp(home);
    // Without this folder, fish would read every manual page in the background.
    const quiet = { ".local/share/fish/generated_completions/none": "" };
    home.write({ ...files, ...quiet, script: (await home.run(["completions", shell])).out, log: "" });
    const terminal = new Deno.Command("script", {
      args: ["-qec", start, "/dev/null"],
      cwd: home.dir,
      clearEnv: true,
      env: { ...home.env, TERM: "xterm", LANG: "C.UTF-8" },
      stdin: "piped",
      stdout: "null",
    }).spawn();
    const keys = terminal.stdin.getWriter();
    try {
      for (const [index, [typed, expected]] of [["kitbag ready", "[ready]"], ...Object.entries(TYPED)].entries()) {
        await keys.write(new TextEncoder().encode(`${typed}\n`));
        const deadline = Date.now() + 60_000;
        while (home.read("log").split("\n").length < index + 2 && Date.now() < deadline) {
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
        (expected instanceof RegExp ? assert.match : assert.equal)(home.read("log").split("\n")[index], expected);
      }
    } finally {
      // A shell that is killed writes its history while the home is being removed.
      const patience = setTimeout(() => terminal.kill("SIGKILL"), 20_000);
      await keys.write(new TextEncoder().encode("exit\n"));
      await terminal.status;
      clearTimeout(patience);
      await keys.close();
    }
    assert.ok(!home.exists("pwned"));
  });
}
