// The promises that hold for every declaration, at both scopes.
import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { agentSchema } from "../../src/agents/schema.ts";
import { assert, skill, test } from "../support/home.ts";

const KIT = {
  "profiles/default.yaml": `sources: [{ from: ., rule: true }]
hooks: [session-start]
mcp: { kettle: { command: kettle-mcp, args: [--stdio], env: { WATER: "\${WATER}" } } }
`,
  "rules/tea.md": "Warm the pot first.\n",
  "rules/toast.md": '---\npaths: ["toast/**"]\n---\nButter to the edges.\n',
  "skills/oolong/SKILL.md": skill("oolong"),
  "agents/taster.md": skill("taster"),
  "commands/pour.md": "---\ndescription: Pours.\n---\nPour for $ARGUMENTS.\n",
};

/** Untidy on purpose: a writer that parses and prints would not give these back. */
const USERS_TEXT = {
  rules: "# Mine\r\n\r\nThe user's own words.",
  json: '{\n\t"zeta":   "The user\'s own words.",\n\t"alpha": [1,2]\n}',
  jsonc: '// The user\'s own words.\r\n{\r\n    "zeta": 1 /* kept */\r\n}\r\n',
  toml: "# The user's own words.\nzeta   = 1\n\n[alpha]\nlist = [ 1,2 ]",
  rows: "# The user's own words.\n- insert: []\n",
};

/** Turns a declared path into one under the scratch home. */
function locator(agent, scope) {
  return (declared) => {
    const path = [declared].flat()[0].replace("{home}", agent.home.default);
    return path.startsWith("~/") ? path.slice(2) : `${scope === "user" ? "." : "shop"}/${path}`;
  };
}

/** A file of the user's at each place that the agent shares with us, and beside ours in each folder. */
function usersFiles({ rules: [rules], skills, subagents, commands, mcp, hook, pluginRows }, at) {
  return Object.fromEntries([
    rules && [at(rules.file ?? `${rules.folder}/mine.md`), USERS_TEXT.rules],
    [at(`${skills[0]}/mine/SKILL.md`), skill("mine", "The user's own words.")],
    ...[subagents, commands].map((place) => place && [at(`${place.folder}/mine.md`), USERS_TEXT.rules]),
    ...[mcp, hook].map((place) => place?.format && [at(place.defaultFile ?? place.file), USERS_TEXT[place.format]]),
    pluginRows && [at(pluginRows), USERS_TEXT.rows],
  ].filter(Boolean));
}

function assertInstalled(home, agent, loading, at) {
  const { rules: [rules], skills, subagents, commands, mcp, hook, pluginRows } = loading;
  const textAt = (declared) => Object.values(home.snapshot({ under: at(declared) })).join("\n");
  const expected = [
    [rules?.file ?? rules?.folder, "Warm the pot first."],
    [rules?.file ?? rules?.folder, "Butter to the edges."],
    [skills[0], "Body of oolong."],
    [subagents?.folder, "Body of taster."],
    [commands?.folder, "Pour for "],
    [mcp?.defaultFile ?? mcp?.file ?? pluginRows, "--stdio"],
    [hook?.file, `hook session-start --agent ${agent.id}`],
  ];
  for (const [place, text] of expected.filter(([place]) => place)) {
    assert.equal(textAt(place).split(text).length - 1, 1, `"${text}" stands once in ${at(place)}`);
  }
}

function isSubsequence(part, whole) {
  let next = 0;
  for (const character of whole) if (character === part[next]) next++;
  return next === part.length;
}

for (const agent of BUILT_IN_AGENTS) {
  Deno.test(`${agent.id}: the declaration is one that agents.json would take`, () => {
    assert.deepEqual(agentSchema.parse(agent), agent);
  });

  for (const [scope, flag] of [["user", "-g"], ["project", "-p"]]) {
    test(`${agent.id}, ${scope} scope: the user's text stays, twice equals once, uninstall restores`, async (home) => {
      const at = locator(agent, scope);
      const own = usersFiles(agent[scope], at);
      home.write(KIT, "kit");
      await home.commit("shop");
      home.write(own);
      home.cwd = home.path("shop");
      const install = ["install", agent.id, flag, "--kit", "../kit", "-y"];
      const before = home.snapshot();

      await home.run(install);
      assertInstalled(home, agent, agent[scope], at);
      for (const [path, text] of Object.entries(own)) {
        assert.ok(isSubsequence(text, home.read(path)), `${path} was only added to`);
        assert.match(home.read(path), /The user's own words\./);
      }
      for (const [path, bytes] of Object.entries(home.snapshot())) {
        if (bytes === before[path]) continue;
        assert.equal(path.startsWith("shop/"), scope === "project", `${path} belongs to the other scope`);
        if (scope === "project") assert.ok(!bytes.includes(home.dir), `${path} names a path of this machine`);
      }

      const once = home.snapshot({ all: true });
      await home.run(install);
      assert.deepEqual(home.snapshot({ all: true }), once);

      await home.run(["uninstall", agent.id, flag, "-y"]);
      assert.deepEqual(home.snapshot(), before);
    });
  }
}

for (const [scope, flag] of [["user", "-g"], ["project", "-p"]]) {
  test(`all agents, ${scope} scope: an empty disk is empty again, whichever leaves first`, async (home) => {
    const ids = BUILT_IN_AGENTS.map(({ id }) => id);
    home.write(KIT, "kit");
    await home.commit("shop");
    home.cwd = home.path("shop");
    const before = home.snapshot();
    await home.run(["install", ...ids, flag, "--kit", "../kit", "-y"]);
    for (const half of [0, 1]) {
      assert.deepEqual((await home.runJson("sync")).changes, []);
      await home.run(["uninstall", ...ids.filter((_, index) => index % 2 === half), flag, "-y"]);
    }
    assert.deepEqual(home.snapshot(), before);
  });
}
