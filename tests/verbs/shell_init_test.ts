// Aliases to a client, in each shell that this machine has.
import { assert, test } from "../support/home.ts";
import { launch, recordKit, stubClaude } from "../support/stub_claude.ts";

const SOURCE = "source $HOME/init";

async function prepare(home, shell) {
  recordKit(home, { "profiles/default.yaml": "{}", "profiles/work.yaml": "folders: [~/acme]" });
  stubClaude(home);
  const copy = (name) => ({ text: `#!/bin/sh\nRAN=${name} exec "$HOME/bin/claude" "$@"\n`, mode: 0o755 });
  home.write({
    // Without these, an interactive fish reads every manual page in the background.
    ".local/share/fish/generated_completions/.keep": "",
    ".cache/fish/generated_completions/.keep": "",
    "my apps/claude": copy("own"),
    "my apps/codex": copy("own"),
    "versions/2.1": copy("pinned"),
    "bin/runner": copy("runner"),
    "acme/.keep": "",
    init: (await home.run(`shell-init ${shell}`)).out,
  });
}

/** Runs the lines as a script, since a shell expands an alias only in later lines. */
function typed(home, shell, lines, options = { cwd: "acme" }) {
  home.write({ script: [...shell === "bash" ? ["shopt -s expand_aliases"] : [], ...lines, ""].join("\n") });
  return launch(home, [home.path("script")], { program: shell, ...options });
}

for (const shell of ["bash", "zsh", "fish"]) {
  const isThere = new Deno.Command("sh", { args: ["-c", `command -v ${shell}`] }).outputSync().success;
  const shellTest = (name, body) =>
    (isThere ? test : Deno.test.ignore)(`in ${shell}, ${name}`, async (home) => {
      await prepare(home, shell);
      await body(home);
    });

  shellTest("an alias starts its own program and flags in the bound profile", async (home) => {
    const aliases = [
      ["claude", '"$HOME/my apps/claude" --name "a; b"', "own", ["--name", "a; b"]],
      ["claude", "true; env NOTE=1 ~/versions/2.1 --verbose", "pinned", ["--verbose"]],
      ["claude", "runner -y @anthropic-ai/claude-code@2 -c", "runner", [
        "-y",
        "@anthropic-ai/claude-code@2",
        "-c",
      ]],
      ["claude", "command claude --verbose", undefined, ["--verbose"]],
      ["claude", "claude --verbose", undefined, ["--verbose"]],
      ["yolo", '~/"my apps"/claude --verbose', "own", ["--verbose"]],
      ["codex", '~/"my apps"/codex --profile fast exec', "own", ["--profile", "fast", "exec"]],
    ];
    for (const [name, text, program, flags] of aliases) {
      const { env, args, err } = await typed(home, shell, [
        `alias ${name}='${text}'`,
        SOURCE,
        SOURCE,
        `${name} ';' --help`,
      ]);
      const profile = name === "codex" ? env.KITBAG_CODEX_PROFILE : env.CLAUDE_PROFILE;
      assert.deepEqual([profile, env.RAN, args, err.replace(/^note: .*\n/, "")], ["work", program, [
        ...flags,
        ";",
        "--help",
      ], ""], text);
      assert.equal(env.NOTE, text.includes("NOTE") ? "1" : undefined);
    }
  });

  shellTest("an alias's own flags are checked, and other aliases stay", async (home) => {
    const adding = `alias claude='~/"my apps"/claude --add-dir ~/acme'`;
    assert.equal((await typed(home, shell, [adding, SOURCE, "claude"], {})).env.CLAUDE_PROFILE, "work");
    const others = ["alias show='echo src/claude'", "alias bare='command claude'"];
    const { out, env } = await typed(home, shell, [...others, SOURCE, "show", "bare"]);
    assert.deepEqual([out, env.CLAUDE_PROFILE], ["src/claude\n", undefined]);
  });

  shellTest("an alias further down the start-up file is taken on at the first prompt", async (home) => {
    const startUp = `${SOURCE}\nalias claude='~/"my apps"/claude --verbose'\n`;
    home.write({ ".bashrc": startUp, ".zshrc": startUp, ".config/fish/config.fish": startUp });
    // Without a terminal, fish shows no prompt.
    const args = shell === "fish" ? ["-c", "emit fish_prompt; claude"] : ["-i"];
    const { env } = await launch(home, args, { program: shell, cwd: "acme", stdin: "claude\nexit\n" });
    assert.deepEqual([env.CLAUDE_PROFILE, env.RAN], ["work", "own"]);
  });
}
