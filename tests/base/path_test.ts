import * as node from "node:path";
import * as own from "../../src/base/path.ts";
import * as fc from "../support/fast_check.ts";
import { assert } from "../support/home.ts";

const path = fc.tuple(fc.constantFrom("", "/"), fc.array(fc.constantFrom("a", "b.c", ".", ".."), { minLength: 1 }))
  .map(([start, parts]) => start + parts.join("/"));

Deno.test("the path functions agree with Node's", () => {
  const agree = (first, second) => {
    for (const name of ["normalize", "dirname", "basename"]) assert.equal(own[name](first), node[name](first), name);
    for (const name of ["join", "resolve", "relative"]) {
      assert.equal(own[name](first, second), node[name](first, second), name);
    }
  };
  fc.assert(fc.property(path, path, agree), { seed: 1, numRuns: 500 });
});
