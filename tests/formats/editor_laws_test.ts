import assert from "node:assert/strict";
import { Exit, KitbagError } from "../../src/base/errors.ts";
import { canonicalJson } from "../../src/base/json.ts";
import { envEditor, parseEnv } from "../../src/formats/env.ts";
import { jsoncEditor, jsonEditor, parseJsonText } from "../../src/formats/json/mod.ts";
import { parseTomlText } from "../../src/formats/toml/document.ts";
import { tomlEditor } from "../../src/formats/toml/mod.ts";
import * as fc from "../support/fast_check.ts";

const runs = { seed: 20, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 200) };
const oneOf = fc.constantFrom;
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const some = (part, maxLength) => fc.array(part, { maxLength }).map((texts) => texts.join(""));
const same = (a, b) => assert.equal(canonicalJson(a), canonicalJson(b));

/** Any line ending, with or without a BOM and a final newline. */
const dressed = (body) =>
  fc.tuple(oneOf("", "\uFEFF"), body, oneOf("\n", "\r\n"), fc.boolean())
    .map(([bom, text, eol, cut]) => bom + (cut ? text.replace(/\n$/, "") : text).replaceAll("\n", eol));

function jsonText(comments) {
  const gap = some(oneOf(" ", "\n", "\n  ", "\n\t", ...comments ? ["// c, }\n", '/* " */', "/*\n*/"] : []), 2);
  const container = (open, close, children) =>
    fc.tuple(fc.subarray(children), gap, fc.boolean()).chain(([chosen, tail, comma]) =>
      fc.tuple(...chosen.map((child) => joined(gap, child, gap))).map((texts) =>
        open + texts.join(",") + (comments && comma && texts.length ? "," : "") + tail + close
      )
    );
  const object = (members) =>
    container("{", "}", Object.entries(members).map(([name, value]) => joined(oneOf(`"${name}":`), gap, value)));
  const scalar = oneOf("1.0", '"a\\u0041//"', "null", "12345678901234567890", "[ ]");
  const list = container("[", "]", [oneOf('"theirs"'), scalar]);
  const group = object({ hooks: container("[", "]", [oneOf('{"command":"echo hi"}')]) });
  const root = object({
    old: scalar,
    a: object({ old: list, b: object({ old: scalar }) }),
    list,
    hooks: object({ Start: container("[", "]", [group, scalar]) }),
  });
  return dressed(fc.oneof({ weight: 5, arbitrary: joined(gap, root, gap) }, { weight: 1, arbitrary: gap }));
}

function tomlText() {
  const end = joined(oneOf("\n", "  \n", " # c\n"), some(oneOf("\n", "# [x]\n"), 2));
  const lines = (...texts) =>
    fc.shuffledSubarray(texts).chain((chosen) => joined(...chosen.map((line) => joined(oneOf("", "  "), line, end))));
  const value = oneOf("9223372036854775807", "1979-05-27 07:32:00Z", '"""\n[a]\n""""', "[\n 1, # ]\n]", "'#'", "nan");
  const table = (header) => joined(oneOf(header), end, lines(joined(oneOf("p=", "'p' = "), value)));
  const tables = ["[a]", "[ a . 'b' ]", "[a.old]", '[a."old".env]', "[[rows]]", "[[rows]]", "[z]"].map(table);
  return dressed(joined(
    some(oneOf("\n", "# top\n", " \n"), 2),
    lines(joined(oneOf("old = "), value), oneOf("dotted.old.p = 1"), oneOf("dotted.old.q = { r = 1 }"), oneOf("k=1")),
    fc.shuffledSubarray(tables).chain((chosen) => joined(...chosen)),
  ));
}

const envText = dressed(some(
  oneOf("\n", "# c\n", "OLD=1\n", "export OLD = 'a b' # c\n", ' B="q\\"" \n', "C=$(id -u)\n", "OLD= # none\n"),
  5,
));

const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string(), oneOf("it's", '": x', "$&", "a #b", "\\"));
const { tomlValue } = fc.letrec((tie) => ({
  tomlValue: fc.oneof(
    { maxDepth: 2 },
    text,
    oneOf("\x7f\n\t", true, 1e20),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.array(tie("tomlValue"), { maxLength: 2 }),
    fc.dictionary(text, tie("tomlValue"), { maxKeys: 2 }),
  ),
}));

const keyed = (value, ...keys) => keys.map((key) => fc.tuple(fc.constant({ key: key.split(".") }), value));
const nested = ["x", "y", "a.x", "a.y", "a.b.x", "n.m.x", "n.m.y", "n.x", "__proto__.constructor", "dotted.x"];
const jsonValue = fc.jsonValue({ maxDepth: 2 });
const jsonEntries = [
  ...keyed(jsonValue, ...nested),
  ...["one", "two"].flatMap((name) => [
    fc.constant([{ key: ["list"], item: { equals: name } }, name]),
    fc.constant([
      { key: ["hooks", "Start"], item: { matches: `run ${name}`, group: { field: "hooks", with: { matcher: "*" } } } },
      { command: `run ${name}` },
    ]),
  ]),
];
const jsonSubject = (editor, format) => ({
  editor,
  texts: jsonText(format === "jsonc"),
  parse: (text) => parseJsonText(text, format),
  entries: jsonEntries,
  replacements: keyed(jsonValue, "old", "a.old", "a.b"),
});

const subjects = {
  json: jsonSubject(jsonEditor, "json"),
  jsonc: jsonSubject(jsoncEditor, "jsonc"),
  toml: {
    editor: tomlEditor,
    texts: tomlText(),
    parse: parseTomlText,
    entries: keyed(tomlValue, ...nested),
    replacements: keyed(tomlValue, "old", "a.old", "dotted.old", "rows", "a"),
  },
  env: {
    editor: envEditor,
    texts: envText,
    parse: (text) => Object.fromEntries(parseEnv(text)),
    entries: keyed(text, "X", "Y", "__proto__", "export"),
    replacements: keyed(text, "OLD", "B", "C"),
  },
};

for (const [name, { editor, texts, parse, entries, replacements }] of Object.entries(subjects)) {
  const chosen = fc.shuffledSubarray(entries, { minLength: 1, maxLength: 4 }).chain((picks) => fc.tuple(...picks));
  const inTwoOrders = chosen.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))
  );
  const writeAll = (text, all, memo) =>
    all.reduce((text, [slot, value]) => editor.write(text, slot, value, memo), text);
  const removeAll = (text, all, memo) => all.reduce((text, [slot]) => editor.remove(text, slot, memo), text);

  Deno.test(`${name}: entries read back, twice equals once, and removal in any order restores the bytes`, async () => {
    await fc.assert(
      fc.property(texts, inTwoOrders, (original, [written, removed]) => {
        const memo = {};
        const edited = writeAll(original, written, memo);
        for (const [slot, value] of written) same(editor.read(edited, slot).value, value);
        if (original.includes("\r\n")) assert.doesNotMatch(edited, /(?<!\r)\n/);
        assert.equal(writeAll(edited, written, memo), edited);
        assert.equal(removeAll(edited, removed, memo), original);
        assert.deepEqual(memo, {});
      }),
      runs,
    );
  });

  Deno.test(`${name}: a replaced value comes back in its own spelling`, async () => {
    await fc.assert(
      fc.property(texts, fc.oneof(...replacements), (original, [slot, value]) => {
        const memo = {}, found = editor.read(original, slot);
        if (!found) return;
        const edited = editor.write(original, slot, value, memo);
        same(editor.read(edited, slot).value, value);
        assert.equal(editor.restore(edited, slot, found.raw, memo), original);
        assert.deepEqual(memo, {});
        const deleted = editor.remove(original, slot, {});
        same(editor.read(editor.restore(deleted, slot, found.raw, {}), slot).value, found.value);
      }),
      runs,
    );
  });

  Deno.test(`${name}: entries added by someone else stay, with or without the memo`, async () => {
    await fc.assert(
      fc.property(texts, chosen, fc.boolean(), (original, [theirs, ...ours], forgotten) => {
        const memo = {};
        let edited = writeAll(writeAll(original, ours, memo), [theirs], {});
        if (name.startsWith("json")) edited = canonicalJson(parse(edited), 4);
        edited = removeAll(edited, ours, forgotten ? {} : memo);
        same(editor.read(edited, theirs[0]).value, theirs[1]);
        for (const [slot] of ours) assert.equal(editor.read(edited, slot), undefined);
        if (!forgotten) assert.deepEqual(memo, {});
      }),
      runs,
    );
  });

  Deno.test(`${name}: mutated text is edited reversibly or refused with exit 4`, async () => {
    const noise = fc.oneof(oneOf(..."{}[],:=.\"'\\/*#\n\r\t \0\uFEFF\u2028\u00a0", "", "SECRET"), fc.string());
    const mutations = fc.array(fc.tuple(fc.nat(), fc.nat(3), noise), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.property(texts, mutations, fc.oneof(...entries, ...replacements), (valid, mutations, [slot, value]) => {
        const original = mutations.reduce((text, [place, cut, noise]) => {
          const at = place % (text.length + 1);
          return text.slice(0, at) + noise + text.slice(at + cut);
        }, valid);
        const memo = {};
        let found, edited;
        try {
          found = editor.read(original, slot);
          edited = editor.write(original, slot, value, memo);
        } catch (error) {
          if (!(error instanceof KitbagError)) throw error;
          assert.equal(error.exit, Exit.badTarget);
          assert.ok(error.details.line >= 1 && error.details.remedy);
          assert.doesNotMatch(error.message, /SECRET/);
          return;
        }
        if (name === "json") JSON.parse(edited.replace(/^\uFEFF/, ""));
        assert.equal(
          found ? editor.restore(edited, slot, found.raw, memo) : editor.remove(edited, slot, memo),
          original,
        );
      }),
      { ...runs, numRuns: runs.numRuns * 2 },
    );
  });
}
