import * as z from "zod";
import { parseYaml } from "../../src/formats/yaml.ts";
import { SCHEMA_PATH, schemaText } from "../../tools/schema.ts";
import { assert, ROOT } from "../support/home.ts";

const shipped = () => JSON.parse(Deno.readTextFileSync(SCHEMA_PATH));
const accepts = (yaml) => z.fromJSONSchema(shipped()).safeParse(parseYaml(yaml, "", 1) ?? null).success;

Deno.test("the shipped JSON Schema is the generated one", () => {
  assert.ok(Deno.readTextFileSync(SCHEMA_PATH) === schemaText(), "It is stale. Run `deno task schema`.");
});

Deno.test("the JSON Schema takes what a manifest may spell, and refuses the rest", () => {
  for (
    const yaml of [
      "",
      Deno.readTextFileSync(`${ROOT}/profiles/default.yaml`),
      "{extends: a, vault: null, sources: null, mcp: {a: null, b: {type: null, env: {X: null}}}, files: {~/a: null}}",
      "sources: [a/b, {from: a/b, pin: 1.10, only: x}]",
      "files: {~/a: a, ~/b: {copy: b, mode: 600}, ~/c: [{link: c, when: {os: linux}}], ~/d: {merge: {a: [1]}}}",
    ]
  ) assert.ok(accepts(yaml), yaml);
  for (const yaml of ["valut: x", "hooks: [null]", "sources: [{from: a, pin: null}]", "claude: {mood: x}"]) {
    assert.ok(!accepts(yaml), yaml);
  }
});

Deno.test("the starter's manifest points editors at the schema", () => {
  const [, path] = /^# yaml-language-server: \$schema=(.+)/.exec(
    Deno.readTextFileSync(`${ROOT}/profiles/default.yaml`),
  );
  assert.equal(Deno.realPathSync(`${ROOT}/profiles/${path}`), Deno.realPathSync(SCHEMA_PATH));
});
