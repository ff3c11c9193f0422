// Writes the JSON Schema by which editors check and complete a profile.
import * as z from "zod/mini";
import { BUILT_IN_AGENTS } from "../src/agents/registry.ts";
import { isObject, type Json, type JsonObject } from "../src/base/json.ts";
import { profileSchema } from "../src/kit/profile.ts";

export const SCHEMA_PATH = `${import.meta.dirname}/../schemas/profile.schema.json`;

function orNull(node: JsonObject): JsonObject {
  const { type, anyOf, enum: words } = node;
  if (Array.isArray(anyOf)) return { ...node, anyOf: [...anyOf, { type: "null" }] };
  if (type === undefined) return node;
  return { ...node, type: [type, "null"].flat(), ...Array.isArray(words) && { enum: [...words, null] } };
}

/** What a manifest may spell, where that is more than zod sees. A list replaces, so null removes nothing inside one. */
function asWritten(node: Json | undefined, inList: boolean): JsonObject {
  // The only references are to "any JSON value".
  if (!isObject(node) || node.$ref !== undefined) return {};
  const { properties, additionalProperties, items, anyOf } = node;
  const member = (each: Json, key?: string): JsonObject => {
    const written = { ...asWritten(each, inList), ...key === "pin" && { type: ["string", "number"] } };
    return inList ? written : orNull(written);
  };
  return {
    ...node,
    ...isObject(properties) &&
      { properties: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, member(each, key)])) },
    ...isObject(additionalProperties) && { additionalProperties: member(additionalProperties) },
    ...items !== undefined && { items: asWritten(items, true) },
    ...Array.isArray(anyOf) && { anyOf: anyOf.map((each) => asWritten(each, inList)) },
  };
}

export function schemaText(): string {
  const options = { io: "input", target: "draft-7" } as const;
  const { $schema, definitions: _anyJson, ...root } = z.toJSONSchema(profileSchema(["agent"]), options);
  const written = asWritten(root as JsonObject, false);
  // Every agent but Claude takes the same keys, which stand once.
  const { agent, ...own } = written.properties as JsonObject;
  const agents = Object.fromEntries(BUILT_IN_AGENTS.map(({ id }) => [id, own[id] ?? { $ref: "#/definitions/agent" }]));
  // A manifest may be empty.
  const manifest = orNull({ ...written, properties: { ...own, ...agents } });
  const schema = { $schema, title: "A kitbag profile", ...manifest, definitions: { agent } };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

if (import.meta.main) Deno.writeTextFileSync(SCHEMA_PATH, schemaText());
