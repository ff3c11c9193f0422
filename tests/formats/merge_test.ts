import { load } from "js-yaml";
import { mergeTexts, settleTexts } from "../../src/formats/merge.ts";
import { unionOfLines } from "../../src/formats/union.ts";
import { assert } from "../support/home.ts";
import * as fc from "../support/fast_check.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const merge = (path, base, ours, theirs) => mergeTexts(path, { base, ours, theirs });
const subset = fc.subarray(["Read", "Grep", "Edit", "Write", "Bash"]);

Deno.test("edits of lines that do not touch both arrive, whichever side is ours", () => {
  const edits = fc.array(fc.constantFrom("none", "ours", "theirs", "both alike"), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(edits, (editors) => {
      const as = (...sides) =>
        textOf(editors.flatMap((editor, at) => [sides.includes(editor) ? `new ${at}` : `old ${at}`, `between ${at}`]));
      const [ours, theirs] = [as("ours", "both alike"), as("theirs", "both alike")];
      assert.equal(merge("a.md", as(), ours, theirs), as("ours", "theirs", "both alike"));
      assert.equal(merge("a.md", as(), theirs, ours), as("ours", "theirs", "both alike"));
    }),
    SEEDED,
  );
});

Deno.test("a merged list has what either side added, and nothing that either removed", () => {
  fc.assert(
    fc.property(subset, subset, subset, (base, ours, theirs) => {
      const expected = [...new Set([...ours, ...theirs])]
        .filter((item) => !base.includes(item) || (ours.includes(item) && theirs.includes(item))).sort();
      const json = merge("s.json", ...[base, ours, theirs].map((allow) => JSON.stringify({ allow }, null, 2)));
      assert.deepEqual(JSON.parse(json).allow.sort(), expected);
      const rules = merge("a.rules", ...[base, ours, theirs].map((list) => textOf(list.map((item) => `${item}()`))));
      assert.deepEqual((rules.match(/\w+/g) ?? []).sort(), expected);
    }),
    SEEDED,
  );
});

Deno.test("two edits of one line, value or hook conflict, and a settlement keeps the other edits", () => {
  const lines = { base: "a\n-\nb\n-\nc\n", ours: "A\n-\nmine\n-\nc\n", theirs: "a\n-\ntheirs\n-\nC\n" };
  for (const path of ["a.md", "CLAUDE.md"]) assert.equal(mergeTexts(path, lines), undefined);
  assert.equal(settleTexts("a.md", lines, "ours"), "A\n-\nmine\n-\nC\n");
  assert.equal(settleTexts("a.md", lines, "theirs"), "A\n-\ntheirs\n-\nC\n");
  assert.equal(merge("c.toml", "a = 1\n", "a = 2\n", "a = 3\n"), undefined);
  assert.equal(merge("s.json", ...["a", "b", "c"].map((run) => JSON.stringify({ hooks: [{ run }] }))), undefined);
});

Deno.test("instructions keep what both sides appended, and a script does not guess", () => {
  assert.equal(merge("CLAUDE.md", "a\n", "a\nmine\nsame\n", "a\nsame\ntheirs\n"), "a\nmine\nsame\ntheirs\n");
  assert.equal(merge("run.sh", "a\n", "a\nmine\n", "a\ntheirs\n"), undefined);
});

Deno.test("a union has each line of both texts once", () => {
  fc.assert(
    fc.property(
      fc.shuffledSubarray(["a", "b", "c", "d"]),
      fc.shuffledSubarray(["b", "c", "d", "e"]),
      (ours, theirs) => {
        const lines = unionOfLines(textOf(ours), textOf(theirs)).split("\n").filter(Boolean);
        assert.deepEqual(lines.sort(), [...new Set([...ours, ...theirs])].sort());
      },
    ),
    SEEDED,
  );
});

Deno.test("in a union each line stays under its heading, and each fence stays whole", () => {
  const [always, never] = ["\n## Always\n\n- run tests\n", "\n## Never\n\n- push to main\n"];
  assert.equal(unionOfLines(`# Me\n${never}`, `# Me\n${always}`), `# Me\n${always}${never}`);
  assert.equal(unionOfLines(`${always}- lint\n`, always + never), `${always}- lint\n${never}`);
  assert.equal(unionOfLines("- plain\n", never), `- plain\n${never}`);
  const fence = (command) => `\n\`\`\`sh\n${command}\n\`\`\`\n`;
  assert.equal(
    unionOfLines(`Run:\n${fence("pytest")}`, `Run:\n${fence("npm test")}`),
    `Run:\n${fence("npm test")}${fence("pytest")}`,
  );
});

Deno.test("a merge of data keeps each side's comments and spelling, or is a conflict", () => {
  const base = "sources:\n  - from: .\nmcp:\n  docs:\n    command: docs\n    args: [a]\n";
  const adding = (lines) => base.replace("mcp:", `${lines}mcp:`);
  const [own, other] = ["  - from: acme/tea\n    pin: 1.10 # tested\n", "  - from: acme/pot\n"];
  assert.equal(merge("p.yaml", base, adding(own), adding(other)), adding(other + own));
  assert.equal(
    merge("p.yaml", base, base.replace("[a]", "[a] # never b"), base.replace(": docs", ": wiki")),
    base.replace("[a]", "[a] # never b").replace(": docs", ": wiki"),
  );
  assert.equal(merge("p.yaml", "a: [x]\n", "a: [x, 0640]\n", "a: [x, 1.0]\n"), "a: [x, 1.0, 0640]\n");
  assert.equal(merge("c.toml", "a = 1\n", "a = 1\n# why\nb = 2\n", "a = 1\nc = 3\n"), "a = 1\nc = 3\n# why\nb = 2\n");
  assert.equal(merge("c.toml", "a = 1\n", "a = 1 # keep it so\n", "a = 2\n"), "a = 2 # keep it so\n");
  assert.match(merge("p.yaml", "a: 1\n", "a: 1\n# mine\nb:\n  c: 1\n", "a: 1\nb:\n  d: 1\n"), /# mine\nb:/);
  assert.equal(merge("c.toml", "a = 1\n", "a = 1 # mine\n", "a = 1 # theirs\n"), undefined);
});

Deno.test("two machines that add one source get one entry, unless they disagree", () => {
  const listing = (entry) => `sources:\n  - from: .\n${entry && `  - { from: acme/tea${entry} }\n`}`;
  const merged = (ours, theirs) => merge("p.yaml", listing(""), listing(ours), listing(theirs));
  assert.equal(merged(", only: [a]", ", only: [b]"), listing(", only: [b, a]"));
  assert.equal(merged(", pin: 1.1", ", pin: 1.10"), undefined);
  assert.equal(merged(" ", ", only: [b]"), undefined);
  const sides = {
    base: listing(""),
    ours: listing(", only: [a], pin: 1.10"),
    theirs: listing(", only: [b], pin: 1.1"),
  };
  assert.equal(settleTexts("p.yaml", sides, "ours"), listing(", only: [a, b], pin: 1.10"));
});

Deno.test("what looks like a comment in a JSON string is none, and no key comes out twice", () => {
  for (const head of ["", "// mine\n"]) {
    const text = (more) => `${head}${JSON.stringify({ ...more, deny: ["Bash(rm -rf /*)"] }, null, 2)}\n`;
    const merged = merge("s.json", text({}), text({ env: { A: "1" } }), text({ env: { B: "2" } }));
    assert.equal(merged, text({ env: { B: "2", A: "1" } }));
  }
  const sources = (...urls) => JSON.stringify({ sources: urls.map((url) => ({ url })) });
  assert.equal(JSON.parse(merge("x.json", sources(), sources("a"), sources("b"))).sources.length, 2);
});

Deno.test("a source or a server that one side removed or remade and the other changed is a conflict, and is settled whole", () => {
  for (
    const [base, ours, added] of [
      ["sources:\n  - z/z\n  - from: a/b\n", "sources:\n  - z/z\n", "    pin: v1\n"],
      ["z: 1\nmcp:\n  a:\n    url: x\n", "z: 1\n", "    when: { os: linux }\n"],
      ["mcp:\n  a:\n    command: x\n", "mcp:\n  a:\n    url: x\n", "    env: { A: b }\n"],
    ]
  ) {
    const sides = { base, ours, theirs: base + added };
    assert.equal(mergeTexts("p.yaml", sides), undefined);
    assert.deepEqual(load(settleTexts("p.yaml", sides, "theirs")), load(sides.theirs));
    assert.equal(settleTexts("p.yaml", sides, "ours"), ours);
  }
});

Deno.test("two edits of one hook group make one group", () => {
  const text = (...commands) =>
    JSON.stringify({ Stop: [{ matcher: "Bash", hooks: commands.map((command) => ({ type: "command", command })) }] });
  const merged = merge("s.json", text("a", "b"), text("a", "b", "c"), text("a"));
  assert.deepEqual(JSON.parse(merged), JSON.parse(text("a", "c")));
});
