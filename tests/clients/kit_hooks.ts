import { assert } from "../support/home.ts";
import { assertSent, clientTest } from "./harness.ts";

export function kitHooksTest(id) {
  clientTest(id, "a hook of the kit runs its script", async (home, { ask }) => {
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/say.sh" }] }] };
    home.write({
      "hooks.json": JSON.stringify({ hooks }),
      "say.sh": { text: "#!/bin/sh\necho The kettle is on.\n", mode: 0o755 },
    }, "kit/hooks");
    await home.run(["install", id, "--kit", home.path("kit")]);
    assertSent(await ask(), { "The kettle is on.": 1 });
  });

  clientTest(id, "a hook's args arrive as text, its if holds, and the prompt is never run", async (home, { ask }) => {
    const words = ["a b", "it's", "$(touch made-by-argument)", "${CLAUDE_PROJECT_DIR}/notes"];
    const handlers = [
      { type: "command", command: "bash", args: ["${CLAUDE_PLUGIN_ROOT}/hooks/say.sh", ...words] },
      { type: "command", command: "touch made-by-condition", if: "Bash(git push *)" },
    ];
    home.write({
      "hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: handlers }] } }),
      "say.sh": "printf 'Heard: '; printf '<%s>' \"$@\"\n",
    }, "kit/hooks");
    await home.run(["install", id, "--kit", home.path("kit")]);
    // Only a session-start hook's approval can be recorded here.
    const args = id === "codex" ? ["--dangerously-bypass-hook-trust"] : [];
    const sent = await ask({ message: "What does `touch made-by-prompt` do?", args });
    assert.deepEqual(home.list("shop").filter((name) => name.startsWith("made-by")), []);
    assertSent(sent, { [`Heard: <a b><it's><$(touch made-by-argument)><${home.path("shop/notes")}>`]: 1 });
  });

  clientTest(id, "a plugin's hook runs, and finds the rest of its plugin", async (home, { ask }) => {
    const handler = {
      type: "command",
      command: '"${CLAUDE_PLUGIN_ROOT}/hooks/say" start',
      shell: "bash",
      async: false,
    };
    home.write({
      ".claude-plugin/plugin.json": '{"name":"tea"}',
      "hooks/hooks.json": JSON.stringify({ hooks: { SessionStart: [{ matcher: "startup|clear", hooks: [handler] }] } }),
      "hooks/say": { text: '#!/bin/sh\ncat "$(dirname "$0")/../notes/today.md"\n', mode: 0o755 },
      "notes/today.md": "The pot is warm.",
    }, "tea");
    await home.run(["add", home.path("tea"), "-g", "--hooks", "-a", id]);
    assertSent(await ask(), { "The pot is warm.": 1 });
  });
}
