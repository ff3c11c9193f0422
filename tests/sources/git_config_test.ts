import { assert, Home, skill, test } from "../support/home.ts";

/** Hooks in a config need a recent git, which the PATH that runs the tests may have. */
const PATH = Deno.env.get("PATH");
const EVENTS = ["post-checkout", "post-merge", "reference-transaction", "post-index-change"];

function declarePrograms(home: Home) {
  const mark = home.path("mark");
  home.env.PATH = PATH;
  home.write({
    mark: { text: `#!/bin/sh\necho "$@" >> ${home.path("ran")}\necho changed\n`, mode: 0o755 },
    attributes: "* filter=mine text eol=crlf\n",
    conditional: `[hook "late"]\ncommand = ${mark} late\n${EVENTS.map((event) => `event = ${event}\n`).join("")}`,
    config: `[hook "mine"]\ncommand = ${mark} hook\n${EVENTS.map((event) => `event = ${event}\n`).join("")}` +
      `[filter "mine"]\nsmudge = ${mark} smudge\nclean = ${mark} clean\nrequired = true\n` +
      `[core]\nfsmonitor = ${mark}\nautocrlf = true\nattributesFile = ${home.path("attributes")}\n` +
      `[includeIf "gitdir:${home.dir}/"]\npath = conditional\n` +
      `[url "file://${home.dir}/"]\ninsteadOf = https://hub.invalid/\n`,
  });
  return { env: { GIT_CONFIG_GLOBAL: home.path("config") } };
}

test("a fetch runs nothing that the user's git config declares, and follows insteadOf", async (home) => {
  await home.commit("team", { "skills/tea/SKILL.md": skill("tea") });
  await home.run("add https://hub.invalid/team -a claude -g -y", declarePrograms(home));
  assert.equal(home.read(".claude/skills/tea/SKILL.md"), skill("tea"));
  assert.equal(home.exists("ran") && home.read("ran"), false);
});

test("nor does a kit's clone, pull or status", async (home) => {
  await home.commit("mine", { "profiles/default.yaml": "files: { ~/.a: a }\n", a: "One.\n" });
  const options = declarePrograms(home);
  await home.run("init https://hub.invalid/mine --apply", options);
  assert.equal(home.read(".a"), "One.\n");
  await home.commit("mine", { a: "Two.\n" });
  await home.run("update", options);
  await home.run("status", options);
  assert.equal(home.read(".a"), "Two.\n");
  assert.equal(home.exists("ran") && home.read("ran"), false);
});

test("a file that the kit gives to a filter is named at a clone, and left to git pull", async (home) => {
  const files = { "profiles/default.yaml": "files: { ~/.a: a }\n", a: "One.\n", ".gitattributes": "a filter=mine\n" };
  await home.commit("mine", files);
  const options = declarePrograms(home);
  assert.match((await home.run("init https://hub.invalid/mine --apply", options)).text, /no git filter was run on a\./);
  await home.commit("mine", { a: "Two.\n" });
  assert.match((await home.run("update", options)).text, /a needs a git filter/);
  assert.equal(home.read(".a"), "One.\n");
  assert.ok(!home.exists("ran"));
});

test("a git that ignores settings in the environment is refused", async (home) => {
  await home.commit("team", { "skills/tea/SKILL.md": skill("tea") });
  home.write({
    "bin/git": { text: '#!/bin/sh\nunset GIT_CONFIG_COUNT\nPATH=${PATH#*:} exec git "$@"\n', mode: 0o755 },
  });
  const options = { code: 2, env: { PATH: `${home.path("bin")}:${home.env.PATH}` } };
  for (const verb of ["add -a claude -g -y", "init"]) {
    const { err } = await home.run(`${verb} file://${home.path("team")}`, options);
    assert.match(err, /older than 2\.31[^]*Install git 2\.31/);
  }
});
