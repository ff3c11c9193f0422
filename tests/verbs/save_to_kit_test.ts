import * as fc from "../support/fast_check.ts";
import { dump, load } from "js-yaml";
import { withKey } from "../../src/formats/yaml_edit.ts";
import { publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const PATH = "kit/profiles/default.yaml";
const SKILLS = ".agents/skills";
const MANIFEST = `# My set-up
installers: [ codex ]

sources:      # in order
    # mine
    - from: own            # relative to the kit
      rule: true


    - from: "acme/old"
      pin: 1.10            # not 1.1
      only: cup

# The end
`;

async function withKit(home) {
  await publish(home, "acme/old", { "skills/cup/SKILL.md": skill("cup") });
  await home.git("hub/acme/old", "tag", "1.10");
  await publish(home, "acme/team", {
    "rules/a.md": "Rule A\n",
    "skills/tea/SKILL.md": skill("tea"),
    "skills/pot/SKILL.md": skill("pot"),
  });
  home.write({ [PATH]: MANIFEST, "kit/own/rules/own.md": "Own\n" });
  await home.run("install --kit kit");
}

test("--save edits the manifest and nothing else in it, and the change travels", async (home) => {
  await withKit(home);
  assert.match((await home.run("add acme/team --only tea,a")).out, /this machine only; with --save/);
  assert.equal(home.read(PATH), MANIFEST);
  await home.run("add acme/team --rule --save");
  await home.run("link acme/old -a codex --save");
  await home.run("disable cup --save");
  await home.run("add kit/own --save");
  const entry = "      agents: [codex]\n    - from: acme/team\n      rule: true\n      only: [a, tea]\n";
  const sorted = (text) => text.split("\n").sort();
  assert.deepEqual(sorted(home.read(PATH)), sorted(MANIFEST.replace("cup\n", `cup\n${entry}disabled: [cup]\n`)));
  assert.deepEqual(home.json(".agents/kitbag/state.json").scopes.user.sources, {});

  const other = new Home();
  try {
    other.write({ ".gitconfig": home.read(".gitconfig") });
    await other.run(`install --kit ${home.path("kit")}`);
    assert.deepEqual([other.list(SKILLS), other.read(".codex/AGENTS.md")], [["tea"], home.read(".codex/AGENTS.md")]);
  } finally {
    other.remove(".");
  }
  assert.match((await home.run("enable cup", { code: 1 })).err, /enable cup --save/);
  await home.run("enable cup --save");
  await home.run("remove acme/team --save -y");
  assert.equal(home.read(PATH), MANIFEST.replace("cup\n", "cup\n      agents: [codex]\n"));
});

test("a refused --save leaves the manifest alone, and undo takes a saved one back", async (home) => {
  await withKit(home);
  await home.run("add acme/lost --save", { code: 2 });
  await home.run("add acme/team --save --only tae", { code: 1 });
  assert.equal(home.read(PATH), MANIFEST);
  await home.run("add acme/team --save");
  await home.run("undo");
  assert.deepEqual([home.read(PATH), home.list(SKILLS)], [MANIFEST, ["cup"]]);
});

test("without --save, a manifest's source is changed on this machine alone", async (home) => {
  await withKit(home);
  await home.run("add acme/old --rename cup=mug");
  assert.deepEqual(home.list(SKILLS), ["mug"]);
  await home.run("remove acme/old -y");
  assert.ok(!home.exists(SKILLS));
  await home.run("link acme/old -a codex");
  assert.deepEqual([home.read(PATH), home.list(SKILLS)], [MANIFEST, ["cup"]]);
  home.write({ "kit/extra/skills/jar/SKILL.md": skill("jar") });
  await home.run("add kit/extra");
  assert.equal((await home.runJson("list")).sources.at(-1).revision, undefined, "a kit's own folder is read live");
});

test("--save in a profile that extends another keeps what it inherits", async (home) => {
  home.write({
    [PATH]: "sources: [.]\ndisabled: [pot]\n",
    "kit/profiles/work.yaml": "extends: default\n",
    ...Object.fromEntries(["cup", "pot", "tea"].map((name) => [`kit/skills/${name}/SKILL.md`, skill(name)])),
  });
  await home.run("install codex --kit kit --profile work");
  await home.run("disable tea --save --profile work");
  assert.deepEqual(home.list(SKILLS), ["cup"]);
  await home.run("enable tea pot --save --profile work");
  await home.run("remove cup --save --profile work -y");
  assert.deepEqual(home.list(SKILLS), ["pot", "tea"]);
  assert.equal(home.read(PATH), "sources: [.]\ndisabled: [pot]\n");
});

test("--save needs a kit, and gives a kit without profiles its manifest", async (home) => {
  await publish(home, "acme/team", { "skills/tea/SKILL.md": skill("tea") });
  assert.match((await home.run("add acme/team --save", { code: 1 })).err, /init/);
  home.write({ "kit/skills/pot/SKILL.md": skill("pot") });
  await home.run("install codex --kit kit");
  await home.run("add acme/team --save");
  assert.equal(home.read(PATH), "sources:\n  - from: .\n    rule: true\n  - from: acme/team\n");
  assert.deepEqual(home.list(SKILLS), ["pot", "tea"]);
});

Deno.test("a manifest edit follows the layout that it finds", () => {
  const b = { from: "b", only: ["x"] };
  for (
    const [before, value, after] of [
      ["", ["a"], "sources: [a]\n"],
      ["# only a comment\n", [b], "# only a comment\nsources:\n  - from: b\n    only: [x]\n"],
      ["sources: []  # none\nx: 1\n", [b], "sources:  # none\n  - from: b\n    only: [x]\nx: 1\n"],
      ["sources: # none\n", ["a"], "sources: [a] # none\n"],
      ["\uFEFFsources:\r\n- a   # one", ["a", b], "\uFEFFsources:\r\n- a   # one\r\n- from: b\r\n  only: [x]"],
      ["sources:\n  - b   # bare\n  - c\n", [b, "c"], "sources:\n  - from: b   # bare\n    only: [x]\n  - c\n"],
      ["sources: [ a,  c ]\n", ["a", b, "c"], "sources: [ a, { from: b, only: [x] },  c ]\n"],
      ["sources: [\n  a, # one\n  c, # two\n]\n", ["c"], "sources: [\n  c, # two\n]\n"],
      ["sources: # why\n- a\nx: 1\n", [], "sources: [] # why\nx: 1\n"],
      ["x: 0600\nsources:\n  - a\n# end\n", undefined, "x: 0600\n# end\n"],
      ["sources: >- # why\n  a\n  b\n\nx: 1\n", "c", "sources: c\n\nx: 1\n"],
      ["sources:\n-\n- 'a'\n", ["b", "a"], "sources:\n- b\n- 'a'\n"],
      ["x: &one [a]\nsources: *one # same\n", ["b"], "x: &one [a]\nsources: [b] # same\n"],
      ["sources: [from: a, [], ] # two\n", 1, "sources: 1 # two\n"],
      ["# only a comment\n", ["<<"], '# only a comment\nsources: ["<<"]\n'],
      ["sources: [\n  a, # one\n  b # two\n]\n", ["a", "b", "c"], "sources: [\n  a, # one\n  b, # two\n  c\n]\n"],
      ["sources: [a, # one\n  b]\n", ["a"], "sources: [a, # one\n  ]\n"],
      ["sources:\n  a: &one [x]\n  b: *one\n", { b: ["x"] }, "sources:\n  b: [x]\n"],
      ["{ x: 1 }\n", ["a,b", "1.10"], '{ x: 1, sources: ["a,b", "1.10"] }\n'],
    ]
  ) assert.equal(withKey(before, "sources", value), after);
});

Deno.test("a list item keeps its comments while others come and go", () => {
  const text = "only:\n  - b # bee\n  # above a\n  - a # ay\n";
  assert.equal(withKey(text, "only", ["a", "c"]), "only:\n  # above a\n  - a # ay\n  - c\n");
  assert.equal(withKey(text, "only", ["c", "b"]), "only:\n  - c\n  - b # bee\n  # above a\n");
});

test("adding a source of the manifest starts from its entry, and can bring back what was removed here", async (home) => {
  await withKit(home);
  await publish(home, "acme/old", {
    "skills/cup/SKILL.md": skill("cup", "Newer."),
    "skills/jug/SKILL.md": skill("jug"),
  });
  assert.deepEqual((await home.runJson("add acme/old")).changes, []);
  await home.run("add acme/old --unpin --only jug --save");
  assert.match(home.read(PATH), /"acme\/old"\n +only: \[cup, jug\]\n/);
  const saved = home.read(PATH);
  for (const back of ["--only jug", "--all", "--only jug --save"]) {
    await home.run("remove jug -y");
    assert.deepEqual(home.list(SKILLS), ["cup"]);
    await home.run(`add acme/old ${back}`);
    assert.deepEqual([home.list(SKILLS), home.read(PATH)], [["cup", "jug"], saved], back);
    if (back === "--all") await home.run("undo").then(() => home.run("undo"));
  }
  await home.commit("shop");
  assert.match((await home.run("add acme/team -p --save", { cwd: "shop", code: 1 })).err, /this project does not have/);
  await home.run("add acme/team --profile defualt", { code: 1 });
});

Deno.test("a manifest edit turns any value into any other, and leaves the other keys' text", async () => {
  const word = fc.constantFrom("a", "b", "-c", "1.10", "x: y", "a,b", "*", "", "two\nlines", "#", "true");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(word, fc.boolean(), fc.nat(9), fc.constant(null)),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(word.filter((key) => !key.includes("\n")), tie("value"), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const layout = fc.record({ flowLevel: fc.constantFrom(-1, 1, 2), indent: fc.constantFrom(2, 4) });
  await fc.assert(
    fc.property(value, value, layout, (before, after, options) => {
      const [head, tail] = ["first:   0600   # kept\n", "\n# also kept\nlast: 1.10\n"];
      const text = withKey(head + dump({ key: before }, options) + tail, "key", after);
      assert.deepEqual(load(text).key, after);
      assert.ok(text.startsWith(head) && text.endsWith(tail), text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("an edit of a manifest keeps the comments and odd values around it", () => {
  assert.equal(withKey("# why\ra: 1\r", "b", 2), "# why\ra: 1\rb: 2\r");
  assert.equal(withKey("a: .inf\n", "b", 1), "a: .inf\nb: 1\n");
  assert.equal(withKey("s: [\n  # a/b,\n]\n", "s", ["c"]), "s: [\n  # a/b,\n  c,\n]\n");
  assert.equal(withKey("s:\n  - a: 1\n    # why\n    b: 2\n", "s", [{ b: 2 }]), "s:\n  - # why\n    b: 2\n");
  assert.equal(withKey("s:\n  constructor: 1\n  b: 2\n", "s", { b: 2 }), "s:\n  b: 2\n");
});
