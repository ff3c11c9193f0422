import { assert, ROOT, test } from "../support/home.ts";

const CONFIG = ".config/wezterm/wezterm.lua";
const USUAL =
  'local wezterm = require "wezterm"\nlocal config = wezterm.config_builder()\nconfig.font_size = 13\nreturn config\n';
const SCHEMES = { work: "Nord", play: "Dracula" };
const THEME = 'window:send("kitbag_theme", "work") print(window:scheme())';

const uninstall = (home) => home.run("uninstall --all");

/** The kit lies where a snapshot does not look. */
async function install(home, { schemes = SCHEMES, env = {} } = {}) {
  home.write({ ".agents/kitbag/kit/profiles/default.yaml": JSON.stringify({ wezterm: { schemes } }) });
  const { transaction, notices } = await home.runJson("install wezterm --kit .agents/kitbag/kit", { env });
  return { changed: transaction !== undefined, notices: notices.map(({ message }) => message).join("\n") };
}

/** Loads a config in real Lua, runs `script` against the stand-in, and gives the printed lines. */
async function wezterm(home, script, config = CONFIG) {
  const files = Object.fromEntries(
    Object.keys(home.snapshot()).filter((path) => path.endsWith(".lua")).map((
      path,
    ) => [home.path(path), home.read(path)]),
  );
  const standIn = Deno.readTextFileSync(`${ROOT}/tests/support/wezterm.lua`);
  const stdin = JSON.stringify({
    files,
    script: `HOME, CONFIG = [[${home.dir}]], [[${home.path(config)}]]\n${standIn}\n${script}`,
  });
  // The first run downloads wasmoon, and needs the caller's way to the registry.
  const env = { ...Deno.env.toObject(), ...home.env };
  const args = ["run", "-qA", "--no-config", "--no-lock", `${ROOT}/tests/support/lua.ts`];
  const { code, out, text } = await home.exec(Deno.execPath(), args, { stdin, env });
  assert.equal(code, 0, text);
  return out.trimEnd().split("\n");
}

test("the scheme follows the active pane, is set only on a change, and resets on an empty value", async (home) => {
  home.write({ [CONFIG]: USUAL });
  await install(home);
  const seen = await wezterm(
    home,
    `
    local function show() print(window:scheme() .. " " .. window.sets) end
    local first, second = window.pane, new_pane()
    window:focus(first) show()
    window:send("kitbag_theme", "work") show()
    window:focus(first) window:send("other", "play") show()
    window:send("kitbag_theme", "play", second) show()
    window:focus(second) show()
    window:send("kitbag_theme", "") show()
    window:focus(first) show()
    window:send("kitbag_theme", "unknown") show()
    first.variables = nil window:focus(first) show()
    print(config.font_size, wezterm.watched[HOME .. "/.config/wezterm/kitbag-theme.lua"])`,
  );
  assert.deepEqual(seen, [
    "nil 0",
    "Nord 1",
    "Nord 1",
    "Nord 1",
    "Dracula 2",
    "nil 3",
    "Nord 4",
    "nil 5",
    "nil 5",
    "13\ttrue",
  ]);
});

test("the user's overrides stay, and their scheme comes back in its own window", async (home) => {
  home.write({ [CONFIG]: USUAL });
  await install(home);
  const seen = await wezterm(
    home,
    `
    local mine = new_window({ color_scheme = "Mine", font_size = 20 })
    local function show() print(mine:scheme() .. " " .. mine.overrides.font_size .. " " .. window:scheme()) end
    mine:focus(mine.pane) show()
    mine:send("kitbag_theme", "work") window:focus(window.pane) show()
    mine:send("kitbag_theme", "play") mine:send("kitbag_theme", "") show()
    mine:send("kitbag_theme", "work") mine.overrides.color_scheme = "Toggled" mine:focus(mine.pane) show()
    mine:send("kitbag_theme", "") show()`,
  );
  assert.deepEqual(seen, ["Mine 20 nil", "Nord 20 nil", "Mine 20 nil", "Toggled 20 nil", "Toggled 20 nil"]);
});

test("keys and schemes stay text, and a built-in scheme fills a gap or is switched off", async (home) => {
  const hostile = '"]] os.exit(3) \\ $& --[[PATH]] \n1é';
  await install(home, { schemes: { 'ü"]': hostile, work: "" } });
  const seen = await wezterm(
    home,
    `for _, key in ipairs({ 'ü"]', "personal", "work" }) do
    window:send("kitbag_theme", key) print(window:scheme()) end`,
  );
  assert.equal(seen.join("\n"), `${hostile}\nCatppuccin Mocha\nnil`);
});

for (
  const [name, text] of Object.entries({
    "that ends in return config": USUAL,
    "with CRLF and no last newline": USUAL.trimEnd().replaceAll("\n", "\r\n"),
    "that is one table": "return {\n  keys = { function()\n    return 1\n  end },\n}\n-- the end\n",
    "with keywords in comments and strings": `-- if do\nlocal a = "if \\" do" .. [==[ function ]] ]==]\n${USUAL}`,
  })
) {
  test(`a config ${name} is hooked once, and restored to the byte`, async (home) => {
    home.write({ [CONFIG]: text });
    const before = home.snapshot();
    assert.equal((await install(home)).notices, "");
    assert.deepEqual(await wezterm(home, THEME), ["Nord"]);
    assert.ok(!home.read(CONFIG).includes(home.dir), "the config suits another machine");
    assert.equal((await install(home)).changed, false);
    await uninstall(home);
    assert.deepEqual(home.snapshot(), before);
  });
}

for (
  const [name, file] of Object.entries({
    "a return in a last comment": `${USUAL}--[[\nreturn old\n]]\n`,
    "a return in a nested function": "return {\n  f = function()\nreturn 1\nend }\n",
    "returns in branches": "if true then\nreturn {}\nelse\nreturn {}\nend\n",
    "a return in mid-line": "local config = {} return config\n",
    "no write permission": { text: USUAL, mode: 0o444 },
  })
) {
  test(`a config with ${name} is left alone, and the printed line works`, async (home) => {
    home.write({ [CONFIG]: file });
    const line = /at its top: (.+)/.exec((await install(home)).notices)[1];
    assert.equal(home.read(CONFIG), file.text ?? file);
    Deno.chmodSync(home.path(CONFIG), 0o644);
    home.edit(CONFIG, (text) => `${line}\n${text}`);
    assert.deepEqual(await wezterm(home, THEME), ["Nord"]);
    assert.deepEqual(await install(home), { changed: false, notices: "" });
  });
}

test("with no config one is made, which goes again or gives way to the user's settings", async (home) => {
  const before = home.snapshot();
  await install(home);
  assert.deepEqual(await wezterm(home, THEME), ["Nord"]);
  assert.equal((await install(home)).changed, false);
  await uninstall(home);
  assert.deepEqual(home.snapshot(), before);

  await install(home);
  home.edit(CONFIG, (text) => text.replace(/-- kitbag:begin wezterm-empty-config[^]*/, USUAL));
  assert.equal((await install(home)).notices, "");
  assert.deepEqual(await wezterm(home, `${THEME} print(config.font_size)`), ["Nord", "13"]);
  await uninstall(home);
  assert.equal(home.read(CONFIG).trimStart(), USUAL);
});

test("the config is found wherever WezTerm looks, and no second one is made", async (home) => {
  for (
    const [path, env] of [
      [".wezterm.lua", {}],
      [".wezterm.lua", { WEZTERM_CONFIG_FILE: home.path(".wezterm.lua") }],
      ["xdg/wezterm/wezterm.lua", { XDG_CONFIG_HOME: home.path("xdg") }],
      ['my "dots"/term.lua', { WEZTERM_CONFIG_FILE: '~/my "dots"/term.lua' }],
    ]
  ) {
    home.write({ [path]: USUAL });
    await install(home, { env });
    assert.deepEqual(await wezterm(home, THEME, path), ["Nord"]);
    assert.ok(!home.exists(CONFIG) && !home.exists("kitbag-theme.lua"));
    await uninstall(home);
    home.remove(path);
  }
});

test("a hooked config still loads on a machine without the module", async (home) => {
  home.write({ [CONFIG]: USUAL });
  await install(home);
  home.remove(".config/wezterm/kitbag-theme.lua");
  assert.deepEqual(await wezterm(home, `${THEME} print(config.font_size)`), ["nil", "13"]);
});
