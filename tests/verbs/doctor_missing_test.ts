import { assert, test } from "../support/home.ts";

test("doctor finds the files and variables that settings name and this machine lacks", async (home) => {
  const commands = ['bash "$HOME/my hooks/stop.sh" hush-hush > /no/log', "test ! -x ~/maybe || ~/maybe"];
  home.write({
    ".claude/settings.json": JSON.stringify({
      hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] },
      statusLine: { type: "command", command: "~/line.sh" },
      outputStyle: "Very Terse",
    }),
    ".claude.json": JSON.stringify({ mcpServers: { a: { command: "true", env: { A: "${TEA}", B: "${PIE:-1}" } } } }),
  });
  const { out } = await home.run("doctor --json", { code: "any" });
  for (const lacking of [/stop\.sh, which is missing/, /line\.sh, which/, /Very Terse.. has no file/, /variable TEA/]) {
    assert.match(out, lacking);
  }
  assert.doesNotMatch(out, /hush-hush|maybe|PIE|no\/log/);
  home.write({ "my hooks/stop.sh": "", "line.sh": "", ".claude/output-styles/t.md": "---\nname: Very Terse\n---\n" });
  assert.doesNotMatch((await home.run("doctor --json", { env: { TEA: "1" } })).out, /no-file|unset-variable/);
});
