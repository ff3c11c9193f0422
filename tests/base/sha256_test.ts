import { hash } from "node:crypto";
import { sha256 } from "../../src/base/sha256.ts";
import { assert } from "../support/home.ts";

Deno.test("our SHA-256 is Node's at every length, before and after it hands over to Node", () => {
  const bytes = Uint8Array.from({ length: 3_000_000 }, (_, index) => index * 131 + (index >> 8));
  const short = Array.from({ length: 200 }, (_, length) => bytes.subarray(3, 3 + length));
  const samples = [...short, "", "tea", "thé 🍵", "lone \uD800", bytes.subarray(0, 70_000)];
  for (const content of [...samples, bytes, ...samples]) assert.equal(sha256(content), hash("sha256", content));
});
