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
}
