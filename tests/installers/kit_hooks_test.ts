import { assert, test } from "../support/home.ts";

const run = (command) => ({ type: "command", command });
const script = (word) => ({ text: `#!/bin/sh\necho ${word} "$(cat "$CLAUDE_PLUGIN_ROOT/hooks/note")"\n`, mode: 0o755 });
const FORMS = [
  "${CLAUDE_PLUGIN_ROOT}/bin/say",
  '"${CLAUDE_PLUGIN_ROOT}/bin/say"',
  "sh '${CLAUDE_PLUGIN_ROOT}/bin/say'",
];

test("a kit's hooks run from a copy, in a folder with spaces, beside the user's own", async (home) => {
  const hooks = {
    Stop: [{ hooks: [...FORMS.map(run), { type: "prompt", prompt: "Done?" }] }],
    Notification: [{ hooks: [run("true")] }],
  };
  home.write({ "hooks/hooks.json": JSON.stringify({ hooks }), "hooks/note": "note", "bin/say": script("one") }, "kit");
  const mine = JSON.stringify({ hooks: { Stop: [{ hooks: [run("echo mine")] }] } });
  home.write({ "it's mine/hooks.json": mine });
  home.env.CODEX_HOME = home.path("it's mine");
  const { text } = await home.run("install claude codex gemini --kit kit");
  for (
    const said of [/lacks the event Notification and the type prompt/g, /Gemini.* cannot run hooks/g, /approve it/g]
  ) {
    assert.equal(text.match(said)?.length, 1, text);
  }
  assert.equal(home.json(".claude/settings.json").hooks.Stop[0].hooks.length, 4);
  const printed = () =>
    Promise.all(
      home.json("it's mine/hooks.json").hooks.Stop.flatMap((group) => group.hooks)
        .map(async ({ command }) => (await home.exec("sh", ["-c", command])).text.trim()),
    );
  assert.doesNotMatch((await home.run("sync")).text, /lacks|cannot run|approve/);
  home.write({ "kit/bin/say": script("two") });
  await home.run("hook session-start --agent claude", { stdin: "{}" });
  assert.deepEqual(await printed(), ["mine", ...FORMS.map(() => "one note")]);
  await home.run("sync");
  assert.deepEqual(await printed(), ["mine", ...FORMS.map(() => "two note")]);
  await home.run("uninstall codex -y");
  assert.deepEqual([home.list("it's mine"), home.read("it's mine/hooks.json")], [["hooks.json"], mine]);
});
