import { projectFolderName } from "../../src/agents/claude/folder_name.ts";
import { mergeTexts } from "../../src/formats/merge.ts";
import { keyOf } from "../../src/kit/projects.ts";
import { assert } from "../support/home.ts";
import * as fc from "../support/fast_check.ts";

const INDEX = "projects/example.com/acme/app/memory/MEMORY.md";
const entry = (name, words = "") => `- [${name}](${name}.md)${words}\n`;

Deno.test("an index has each entry once, as the side that changed it left it", async () => {
  const side = fc.array(fc.constantFrom(undefined, " one", " two", " three"), { minLength: 6, maxLength: 6 });
  const textOf = (values) => values.map((value, index) => value ? entry(`n${index}`, value) : "").join("");
  for (const [base, ours, theirs] of await fc.sample(fc.tuple(side, side, side), { seed: 1, numRuns: 500 })) {
    const expected = base.map((before, index) =>
      ours[index] === before ? theirs[index] : theirs[index] === before ? ours[index] : ours[index] ?? theirs[index]
    );
    const merged = mergeTexts(INDEX, { base: textOf(base), ours: textOf(ours), theirs: textOf(theirs) });
    assert.deepEqual(merged.split("\n").sort(), textOf(expected).split("\n").sort());
  }
});

Deno.test("an index keeps its headings, blank lines and prose, and the order of the side that tidied it", () => {
  const base = `# Memory\n\nProse.\n\n## One\n${entry("a")}${entry("b")}\n## Two\n${entry("c")}`;
  const tidied = `# Memory\n\n## Two\n${entry("c")}${entry("b")}\n## One\n${entry("a")}`;
  const grown = `${base.replace(entry("a"), entry("a") + entry("new"))}\n## Three\n${entry("d")}`;
  for (const [ours, theirs] of [[tidied, grown], [grown, tidied]]) {
    const merged = mergeTexts(INDEX, { base, ours, theirs });
    const sections = merged.split("\n\n").map((section) => section.match(/\w+(?=\]|$)/gm).join(" "));
    assert.deepEqual(sections.sort(), ["Memory", "One a new", "Three d", "Two c b"]);
  }
});

Deno.test("two edits of one line of a note both stay, under one frontmatter", () => {
  const note = (day, line) => `---\nname: n\nmetadata:\n  modified: ${day}\n---\nTop.\n${line}\n`;
  const merged = mergeTexts("agent-memory/helper/n.md", {
    base: note(1, "Old."),
    ours: note(2, "Mine."),
    theirs: note(3, "Other."),
  });
  assert.equal(merged, note(3, "Other.\nMine."));
});

Deno.test("every spelling of a remote has one key, which stays below its folder", () => {
  const spellings = [
    "git@GitHub.com:Acme/app.git",
    "https://user:secret@github.com/acme/app/",
    "ssh://git@ssh.github.com:443/acme/app.git",
    "github.com/acme/app",
  ];
  assert.deepEqual([...new Set(spellings.map(keyOf))], ["github.com/acme/app"]);
  assert.equal(keyOf("git@ssh.dev.azure.com:v3/org/team/app"), keyOf("https://org@dev.azure.com/org/team/_git/app"));
  assert.equal(keyOf("file:///srv/app.git"), keyOf("/srv/app"));
  assert.equal(keyOf("host:../.git/hooks"), "host/_git/hooks");
});

Deno.test("Claude's name for a long root ends in a sum of it", () => {
  assert.equal(projectFolderName("/a b/é😀"), "-a-b----");
  assert.match(projectFolderName(`/${"x".repeat(200)}`), /^-x{199}-[\da-z]+$/);
});
