import * as fc from "../support/fast_check.ts";
import { openForParts } from "../../src/core/parts.ts";
import { jsonEditor, parseJsonText } from "../../src/formats/json/mod.ts";
import { assert } from "../support/home.ts";

const encode = (text) => new TextEncoder().encode(text);
const entry = (...key) => ({ kind: "entry", format: "json", key });
const projects = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`/p/${n}`, ["é → ".repeat(20)]]));

Deno.test("a large file gets the very bytes and notes that editing all of its text gives", () => {
  for (const data of [{ projects }, { "é": projects, mcp: {}, more: projects }, { mcp: { own: 1 }, projects }]) {
    for (const [indent, eol] of [[0, "\n"], [2, "\n"], ["\t", "\r\n"]]) {
      for (const part of [entry("mcp", "docs"), entry("projects", "new"), entry("é", "new")]) {
        const original = JSON.stringify(data, null, indent).replaceAll("\n", eol);
        const [notes, wholeNotes] = [{}, {}];
        const opened = openForParts(encode(original), "f", [part]);
        if (part.key[0] === "mcp") assert.ok(opened.text.length < original.length / 5);
        const bytes = opened.bytesOf(jsonEditor.write(opened.text, part, { a: ["ü"] }, notes));
        assert.ok(new TextDecoder().decode(bytes) === jsonEditor.write(original, part, { a: ["ü"] }, wholeNotes));
        assert.deepEqual(notes, wholeNotes);
        const again = openForParts(bytes, "f", [part]);
        assert.ok(new TextDecoder().decode(again.bytesOf(jsonEditor.remove(again.text, part, notes))) === original);
      }
    }
  }
});

Deno.test("a fault in a large file is reported with its own line", () => {
  const text = JSON.stringify({ projects, mcp: null }, null, 2);
  for (const [broken, needle] of [[text, '"mcp"'], [text.replace('"/p/2000"', "oops"), "oops"]]) {
    const line = broken.slice(0, broken.indexOf(needle)).split("\n").length;
    const part = entry("mcp", "docs");
    const read = () => jsonEditor.read(openForParts(encode(broken), "f", [part]).text, part);
    assert.throws(read, (error) => error.details.line === line);
  }
});

Deno.test("strict JSON is exactly what JSON.parse takes", () => {
  const piece = fc.constantFrom(...'{}[],:"\\/ \n\t-+.eE01u', "true", "null", "\\u00e9", "\x01", "");
  fc.assert(
    fc.property(fc.json(), fc.nat(), piece, fc.nat(1), (json, place, inserted, cut) => {
      const at = place % (json.length + 1);
      const text = json.slice(0, at) + inserted + json.slice(at + cut);
      let expected;
      try {
        expected = text.trim() ? JSON.parse(text) : {};
      } catch {
        return void assert.throws(() => parseJsonText(text, "json"), { name: "KitbagError" });
      }
      // An integer beyond 2^53 keeps its spelling, and becomes a number only by way of its text.
      assert.equal(JSON.stringify(JSON.parse(JSON.stringify(parseJsonText(text, "json")))), JSON.stringify(expected));
    }),
    { numRuns: 5000, seed: 1 },
  );
});
