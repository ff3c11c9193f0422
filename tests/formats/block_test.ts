import assert from "node:assert/strict";
import * as fc from "../support/fast_check.ts";
import { readBlock, removeBlock, writeBlock } from "../../src/formats/block.ts";
import { KitbagError } from "../../src/base/errors.ts";
import { parseDocument, renderDocument } from "../../src/formats/frontmatter.ts";
import { test } from "../support/home.ts";

const settings = { seed: 2026, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 1500) };
const textOf = (...pieces) =>
  fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3, unit: "grapheme" })), { maxLength: 14 }).map((
    parts,
  ) => parts.join(""));
const PROSE = ["\n", "\n", "\r\n", "\r", " ", "text", "```", "~~~", "\uFEFF", "\n```\n<!-- kitbag:begin a -->\n```\n"];
const MARKERS = [
  "<!-- kitbag:begin a -->\n",
  "<!-- kitbag:end a -->\n",
  "<!-- kitbag:begin b sha=00 -->",
  "<!-- kitbag:end",
];
const [a, b] = [{ name: "a" }, { name: "b" }];

Deno.test("any text is refused with a line, or takes a block and gives every byte back", async () => {
  await fc.assert(
    fc.property(textOf(...PROSE, ...MARKERS), textOf(...PROSE, ...MARKERS), (text, content) => {
      const place = { name: "ours" };
      let once;
      try {
        once = writeBlock(text, place, content);
      } catch (error) {
        return assert.ok(error instanceof KitbagError && error.details.line > 0);
      }
      assert.ok(readBlock(once, place).intact);
      assert.equal(writeBlock(once, place, content), once);
      assert.equal(removeBlock(once, place), text);
    }),
    settings,
  );
});

Deno.test("two blocks come out in either order", async () => {
  await fc.assert(
    fc.property(textOf(...PROSE.slice(0, -1)), fc.boolean(), (text, oldestFirst) => {
      const both = writeBlock(writeBlock(text, a, "one"), b, "two");
      assert.equal((oldestFirst ? [a, b] : [b, a]).reduce(removeBlock, both), text);
    }),
    settings,
  );
});

Deno.test("any frontmatter is refused clearly, or is written so that it parses back without repair", async () => {
  const pieces = [
    "\n",
    "\n",
    "\r\n",
    "name: ",
    "description: ",
    "a: b",
    " #4",
    "[",
    "]",
    "{",
    '"',
    "'",
    ">-",
    "  ",
    "- ",
    "*",
    "&x ",
    "---",
  ];
  await fc.assert(
    fc.property(textOf(...pieces), fc.string({ unit: "binary" }), (yaml, description) => {
      let document;
      try {
        document = parseDocument(`---\n${yaml}\n---\nbody`, "SKILL.md", 3);
      } catch (error) {
        return assert.ok(error instanceof KitbagError, error.stack);
      }
      const again = parseDocument(renderDocument(document, { ...document.data, description }), "SKILL.md", 3);
      assert.equal(again.data.description, description);
      assert.deepEqual(again.repaired, []);
      assert.equal(again.body, document.body);
    }),
    settings,
  );
});

test("a marker quoted in a code fence is text, also in a user's file past 32 KiB", async (home) => {
  const mine = `\`\`\`\n<!-- kitbag:begin rules -->\n\`\`\`\nkeep me\n${"x".repeat(32_700)}`;
  home.write({ ".codex/AGENTS.md": mine, "kit/rules/a.md": "v1\n" });
  await home.run("install codex --kit kit");
  home.write({ "kit/rules/a.md": "v2\n" });
  await home.run("sync");
  assert.match(home.read(".codex/AGENTS.md").replace(mine, ""), /^\n+<!-- kitbag:begin.*\nv2\n<!-- kitbag:end.*\n?$/);
  await home.run("uninstall --all");
  assert.equal(home.read(".codex/AGENTS.md"), mine);
});
