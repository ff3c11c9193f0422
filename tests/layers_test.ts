// The shape of the source, as docs/architecture.md gives it.
import { dirname, join, relative } from "node:path";
import { installersFor } from "../installers/mod.ts";
import { ENTRIES, LOADERS } from "../src/cli/loaders.ts";
import { VERBS } from "../src/verbs/table.ts";
import { assert, ROOT } from "./support/home.ts";

/** A file may import from its own layer and from earlier ones. */
const LAYERS = [
  "src/base",
  "src/formats",
  "src/core",
  "src/sources",
  "src/kit",
  "src/gate",
  "src/state",
  "src/agents",
  "installers",
  "src/engine",
  "src/edit",
  "src/take",
  "src/runtime",
  "src/diagnosis",
  "src/verbs",
  "src/cli",
];

const filesIn = (folder) =>
  [...Deno.readDirSync(join(ROOT, folder))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
const SOURCE = new Map(
  ["src", "installers"].flatMap(filesIn).filter((path) => path.endsWith(".ts"))
    .map((path) => [path, Deno.readTextFileSync(join(ROOT, path))]),
);
const layerOf = (path) => LAYERS.findIndex((layer) => path.startsWith(`${layer}/`));
const importsOf = (path) =>
  [...SOURCE.get(path).matchAll(/(?:from |import\(|resolve\()"(\.[^"]+)"/g)]
    .map(([, target]) => relative(ROOT, join(ROOT, dirname(path), target)));
const holding = (pattern, under = "") =>
  [...SOURCE].filter(([path, text]) => path.startsWith(under) && pattern.test(text)).map(([path]) => path).sort();

Deno.test("every file is in a layer, and imports from no later one", () => {
  assert.deepEqual([...SOURCE.keys()].filter((path) => layerOf(path) < 0), []);
  const upward = [...SOURCE.keys()].flatMap((path) =>
    importsOf(path).filter((target) => layerOf(target) > layerOf(path)).map((target) => `${path} -> ${target}`)
  );
  assert.deepEqual(upward, []);
});

Deno.test("no verb imports another, and what the verbs share imports no verb", () => {
  const verbOf = (path) => /^src\/verbs\/(?!shared\/|table\.ts)(\w+)/.exec(path)?.[1];
  const crossing = [...SOURCE.keys()].filter((path) => path.startsWith("src/verbs/")).flatMap((path) =>
    importsOf(path).filter((target) => verbOf(target) && verbOf(target) !== verbOf(path))
      .map((target) => `${path} -> ${target}`)
  );
  assert.deepEqual(crossing, []);
});

Deno.test("no files import each other in a circle, even for a type or lazily", () => {
  const circles = [];
  const visited = new Set();
  function visit(path, trail) {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
    if (visited.has(path) || !SOURCE.has(path)) return;
    visited.add(path);
    for (const target of new Set(importsOf(path))) visit(target, [...trail, path]);
  }
  for (const path of SOURCE.keys()) visit(path, []);
  assert.deepEqual(circles, []);
});

Deno.test("every verb of the table has its code", () => {
  assert.deepEqual([...Object.keys(LOADERS), ...Object.keys(ENTRIES)].sort(), Object.keys(VERBS).sort());
});

Deno.test("the engine knows no installer by name", () => {
  const known = new Set([...SOURCE.keys()].filter((path) => path.startsWith("src/engine/")).flatMap(importsOf));
  assert.deepEqual(
    [...known].filter((path) => /^installers\/(?!(?:mod|installer|owners)\.ts|shims\/)/.test(path)),
    [],
  );
  // A hook is also a kind of power.
  const names = installersFor([]).map(({ id }) => id).filter((id) => id !== "hook").join("|");
  assert.deepEqual(holding(new RegExp(`"(?:${names})"`), "src/engine/"), []);
});

Deno.test("installers and the model of what agents load read only through the plan's disk", () => {
  const direct = ["installers/", "src/agents/"].flatMap((layer) => holding(/\bDeno\.\w|new Disk\(|statusOf\(/, layer));
  assert.deepEqual(direct, ["installers/shims/program_copy.ts"]);
});

Deno.test("an entry evaluates no package and no part of Node before it needs one", () => {
  const entries = [...SOURCE.keys()].filter((path) => /^src\/(?:runtime\/\w+\/main|cli\/sync)\.ts$/.test(path))
    // It runs detached, and always needs the engine.
    .filter((path) => path !== "src/runtime/fetch/main.ts");
  const reached = new Set(entries);
  for (const path of reached) {
    const eager =
      SOURCE.get(path)?.split("= `")[0].matchAll(/^(?:import|export) (?!type |defer )[^;]*? from "([^"]+)"/gm) ?? [];
    for (const [, target] of eager) reached.add(target.startsWith(".") ? join(dirname(path), target) : target);
  }
  assert.ok(entries.length > 5);
  assert.deepEqual([...reached].filter((path) => !SOURCE.has(path)), []);
});

Deno.test("no file imports a part of Node, since loading any one takes a tenth of a run or more", () => {
  // From the first "= `" on, a file may hold the text of a script that it writes.
  const importers = [...SOURCE].filter(([, text]) => /(?:from |import )"node:/.test(text.split("= `")[0]));
  assert.deepEqual(importers.map(([path]) => path), []);
});

Deno.test("one file starts git, and one spells the markers", () => {
  assert.deepEqual(holding(/\("git",/), ["src/base/git.ts"]);
  assert.deepEqual(holding(/(?:<!--|\}) \??kitbag:/), ["src/formats/markers.ts"]);
});

Deno.test("there are at most ten top-level folders, and every file name is in snake_case", () => {
  const folders = [...Deno.readDirSync(ROOT)].filter(({ name, isDirectory }) =>
    isDirectory && !/^\.|^(?:node_modules|coverage|dist)$/.test(name)
  );
  assert.ok(folders.length <= 10, folders.map(({ name }) => name).join());
  const code = ["src", "installers", "tools", "tests"].flatMap(filesIn).filter((path) => path.endsWith(".ts"));
  assert.deepEqual(code.filter((path) => !/^[a-z\d_/]+\.ts$/.test(path)), []);
});
