import assert from "node:assert/strict";
import { envEditor, parseEnv } from "../../src/formats/env.ts";
import { jsoncEditor, jsonEditor, parseJsonText } from "../../src/formats/json/mod.ts";
import { parseTomlText } from "../../src/formats/toml/document.ts";
import { tomlEditor } from "../../src/formats/toml/mod.ts";

const at = (...key) => ({ key });
const hook = { key: ["Start"], item: { matches: "kitbag", group: { field: "hooks" } } };

function assertRefused(work, message, line) {
  assert.throws(work, (error) => {
    assert.match(error.message, message);
    assert.deepEqual([error.exit, error.details.line], [4, line]);
    return true;
  });
}

Deno.test("new JSON follows the file's layout", () => {
  for (
    const [before, after] of [
      ["", '{\n  "b": [\n    1\n  ]\n}\n'],
      ['{"a":1}', '{"a":1,"b":[1]}'],
      ['{ "a": 1 }', '{ "a": 1, "b": [1] }'],
      ['{\r\n\t"a": 1, // why\r\n}', '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t1\r\n\t],\r\n}'],
    ]
  ) assert.equal(jsoncEditor.write(before, at("b"), [1], {}), after);
  assert.deepEqual(parseJsonText("\uFEFF \n", "json"), {});
});

Deno.test("a hook is replaced in place, and its group's other handlers outlive it", () => {
  const memo = {};
  const shared = jsonEditor.write('{"a":1}', hook, "kitbag 1", memo).replace('"kitbag 1"', '"kitbag 1","echo"');
  const updated = jsonEditor.write(shared, hook, "kitbag 2", memo);
  assert.equal(updated, '{"a":1,"Start":[{"hooks":["kitbag 2","echo"]}]}');
  assert.equal(jsonEditor.remove(updated, hook, memo), '{"a":1,"Start":[{"hooks":["echo"]}]}');
});

Deno.test("a comment keeps a container that we made", () => {
  const memo = {};
  const edited = jsoncEditor.write("{}", at("a", "b"), 1, memo).replace('"b": 1', '"b": 1 // mine');
  assert.equal(jsoncEditor.remove(edited, at("a", "b"), memo), '{\n  "a": {\n    // mine\n  }\n}');
});

Deno.test("JSON that cannot take the entry is refused with its line", () => {
  const read = (text) => () => jsonEditor.read(text, at("a", "b"));
  assertRefused(read('{\n"a": {} // c\n}'), /^not valid JSON$/, 2);
  assertRefused(read('```json\n{"a": {}}\n```\n'), /code fence/, 1);
  assertRefused(read("{\n\u201Ca\u201D: {}\n}"), /curly quotes/, 2);
  assertRefused(read('{\n"a":\u00A0{}\n}'), /no-break/, 2);
  assertRefused(read('{\n"a": "\u201C\u00A0" 1\n}'), /^not valid JSON$/, 2);
  assertRefused(read("\n[]"), /top level is not an object/, 2);
  assertRefused(read('{\n"a": null}'), /"a" is not an object/, 2);
  assertRefused(read('{"a": {},\n"a": {}}'), /appears twice/, 2);
  assertRefused(read("[".repeat(100_000)), /levels deep/, 1);
});

Deno.test("a TOML key goes before the first header, and a table at the end", () => {
  const keyed = tomlEditor.write("#:schema x\n[tui]\na = 1\n", at("model"), "m", {});
  assert.equal(
    tomlEditor.write(keyed, at("mcp", "my.db"), { args: ["x"], env: { A: "1" } }, {}),
    '#:schema x\nmodel = "m"\n[tui]\na = 1\n\n[mcp."my.db"]\nargs = ["x"]\nenv = { A = "1" }\n',
  );
});

Deno.test("a TOML table is read and removed with its sub-tables", () => {
  const text = 'k = 1\n\n[mcp.db]\ncommand = "x"\n\n# theirs\n[tui]\n\n[mcp.db.env]\nA = "1"\n';
  assert.deepEqual(tomlEditor.read(text, at("mcp", "db")).value, { command: "x", env: { A: "1" } });
  assert.equal(tomlEditor.remove(text, at("mcp", "db"), {}), "k = 1\n\n# theirs\n[tui]\n");
});

Deno.test("what TOML cannot take is refused", () => {
  assertRefused(() => tomlEditor.write("\nmcp = {}", at("mcp", "db"), {}, {}), /inline table/, 2);
  assertRefused(() => tomlEditor.write("", at("a"), { b: null }, {}), /null/, undefined);
  assertRefused(() => tomlEditor.read("a = []", { key: ["a"], item: { equals: 1 } }), /one item/, 1);
  assertRefused(() => parseTomlText("a = 1\ntoken = sk-secret"), /^not valid TOML$/, 2);
  assertRefused(() => parseTomlText(`[${"a.".repeat(50_000)}a]`), /levels deep/, 1);
  assertRefused(() => parseTomlText(`a = ${"[".repeat(100_000)}`), /not valid TOML/, 1);
});

Deno.test("an env file is read as text", () => {
  const text = '\uFEFFA=1\r\nexport A = "x \\"y\\"" # c\r\nB=$(id -u) # c\r\nC=a#b\r\nD=';
  assert.deepEqual(Object.fromEntries(parseEnv(text)), { A: 'x "y"', B: "$(id -u)", C: "a#b", D: "" });
  assertRefused(() => parseEnv("A=1\nsk-secret"), /^not KEY=value$/, 2);
  assertRefused(() => parseEnv("A='open\n"), /quote/, 1);
});

Deno.test("a shell reads a written env value as the same text", () => {
  const value = `it's $(echo no) \`echo no\` ~ "\\ #`;
  const script = `${envEditor.write("A= old\n", at("A"), value, {})}printf %s "$A"`;
  const { stdout } = new Deno.Command("/bin/sh", { args: ["-c", script], clearEnv: true }).outputSync();
  assert.equal(new TextDecoder().decode(stdout), value);
});
