import { assert, ROOT, test } from "../../support/home.ts";

test("files and the folders made for them arrive no more open than they were", async (home) => {
  const modes = { ".ssh": 0o700, ".ssh/config": 0o644, ".gnupg": 0o700, ".gnupg/gpg.conf": 0o640 };
  home.write({ ".ssh/config": "Host a\n", ".gnupg/gpg.conf": "armor\n", "b/.keep": "" });
  for (const [path, mode] of Object.entries(modes)) Deno.chmodSync(home.path(path), mode);
  await home.run("import .ssh/config .gnupg");
  home.write({ ".config/kitbag/native/own/a": "a\n" });
  home.write({
    ".config/kitbag/profiles/own.yaml": "installers: [codex]\ncodex: { files: native, modes: { own: 700 } }\n",
  });
  const init = [
    Deno.execPath(),
    "run",
    "-qA",
    `${ROOT}/mod.ts`,
    "init",
    "--apply",
    "--kit",
    home.path(".config/kitbag"),
  ];
  const { code, text } = await home.exec("sh", ["-c", 'umask 002; exec "$@"', "sh", ...init], {
    env: { HOME: home.path("b") },
  });
  assert.equal(code, 0, text);
  for (const [path, mode] of Object.entries({ ...modes, ".codex/own": 0o700 })) {
    assert.equal(home.mode(`b/${path}`), mode, path);
  }
});
