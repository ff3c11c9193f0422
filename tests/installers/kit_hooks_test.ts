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
    const said of [
      /lacks the event Notification and the type prompt/g,
      /Gemini.* is not known to run hooks/g,
      /approve it/g,
    ]
  ) {
    assert.equal(text.match(said)?.length, 1, text);
  }
  assert.equal(home.json(".claude/settings.json").hooks.Stop[0].hooks.length, 4);
  const printed = () =>
    Promise.all(
      home.json("it's mine/hooks.json").hooks.Stop.flatMap((group) => group.hooks)
        .map(async ({ command }) => (await home.exec("sh", ["-c", command])).text.trim()),
    );
  assert.doesNotMatch((await home.run("sync")).text, /lacks|not known|approve/);
  home.write({ "kit/bin/say": script("two") });
  await home.run("hook session-start --agent claude", { stdin: "{}" });
  assert.deepEqual(await printed(), ["mine", ...FORMS.map(() => "one note")]);
  await home.run("sync");
  assert.deepEqual(await printed(), ["mine", ...FORMS.map(() => "two note")]);
  await home.run("uninstall codex -y");
  assert.deepEqual([home.list("it's mine"), home.read("it's mine/hooks.json")], [["hooks.json"], mine]);
});

const handlersOf = (home, file, event) => home.json(file).hooks[event]?.flatMap((group) => group.hooks) ?? [];
const SHOW_ARGUMENTS = { text: "#!/bin/sh\nprintf '[%s]' \"$@\"\n", mode: 0o755 };

test("Codex gets a hook's args as text in its command, from a kit and from a plugin", async (home) => {
  const words = ["a b", "", "it's", "$(touch ran)", "`touch ran`", "$HOME", "*", "~", "a\\\\b\\", "x;y\nz", "A=1"];
  const handler = { ...run("sh"), args: ["${CLAUDE_PLUGIN_ROOT}/hooks/show", ...words, "${CLAUDE_PROJECT_DIR}/a b"] };
  const files = {
    "hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [handler] }] } }),
    "hooks/show": SHOW_ARGUMENTS,
  };
  home.write(files, "kit");
  home.write({ ...files, ".claude-plugin/plugin.json": '{"name":"tea"}' }, "tea");
  await home.commit("my shop", { "src/a": "" });
  await home.run("install claude codex --kit kit");
  await home.run("add ./tea --hooks");
  assert.deepEqual(handlersOf(home, ".claude/settings.json", "Stop")[0].args.slice(1, -1), words);

  const handlers = handlersOf(home, ".codex/hooks.json", "Stop");
  assert.deepEqual(handlers.map(Object.keys), [["type", "command"], ["type", "command"]]);
  const expected = [...words, home.path("my shop/a b")].map((word) => `[${word}]`).join("");
  for (const shell of ["/bin/sh", "/bin/zsh", "/usr/bin/fish"].filter((path) => home.exists(path))) {
    for (const { command } of handlers) {
      const { text } = await home.exec(shell, ["-c", command], { cwd: "my shop/src", stdin: "touch ran" });
      assert.equal(text, expected, shell);
    }
  }
  assert.deepEqual(home.list("my shop/src"), ["a"]);
});

test("a hook with a key that Codex would ignore is left out and named, also when it gains the key", async (home) => {
  const kitWith = (...handlers) =>
    home.write({ "kit/hooks/hooks.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: handlers }] } }) });
  const kept = { ...run("exit 2"), timeout: 5 };
  kitWith(
    { ...run("true"), if: "Bash(git push *)" },
    { ...run("true"), shell: "powershell" },
    { ...run("true"), notYetInvented: 1 },
    { ...kept, description: "Blocks.", once: false },
  );
  const { text } = await home.run("install codex --kit kit");
  assert.match(text, /Codex would ignore `if` and `shell` and `notYetInvented`, so it does not get 3 PreToolUse hooks/);
  assert.deepEqual(handlersOf(home, ".codex/hooks.json", "PreToolUse"), [kept]);

  kitWith({ ...kept, if: "Bash(git push *)" });
  assert.match((await home.run("sync -y")).text, /Codex would ignore `if`/);
  assert.ok(!home.exists(".codex/hooks.json") || !home.read(".codex/hooks.json").includes("exit 2"));
});

test("in Codex a hook finds the project's folder, and gets the shell that it asks for", async (home) => {
  const handlers = [
    run('"$CLAUDE_PROJECT_DIR"/where'),
    run("${CLAUDE_PLUGIN_ROOT}/hooks/where"),
    { ...run("${CLAUDE_PLUGIN_ROOT}/hooks/where"), args: [] },
    { ...run('[[ -n $BASH ]] && echo "$CLAUDE_PROJECT_DIR"'), shell: "bash" },
  ];
  const where = { text: '#!/bin/sh\necho "$CLAUDE_PROJECT_DIR"\n', mode: 0o755 };
  home.write({ "hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: handlers }] } }), where }, "kit/hooks");
  await home.commit("my shop", { where, "src/a": "" });
  await home.run("install codex --kit kit");
  const installed = handlersOf(home, ".codex/hooks.json", "Stop");
  assert.equal(installed.length, handlers.length);
  for (const { command } of installed) {
    assert.equal((await home.exec("sh", ["-c", command], { cwd: "my shop/src" })).text, `${home.path("my shop")}\n`);
  }
});
