// A whole home as one JSON file, so that git keeps its modes and line ends and no agent loads what is in it.
//
// Paths of one machine are saved as {{HOME}} and the like. A hash of text that holds one is saved as {{hash:N}}, with
// that text as `hashed[N]`, and is worked out again for the home that it is restored to.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { assert, DENO_DIR, ROOT } from "./home.ts";

// These two are part of the formats. They are not imported, so that a change to the program's own fails the tests.
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32);
const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const canonical = (value) =>
  JSON.stringify(
    value,
    (_key, member) =>
      isMap(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => a < b ? -1 : 1)) : member,
  );

/** By path, a folder's mode, a file's mode and text, or a link's target. What is disposable, and git's own files, are left out. */
export function filesOf(home, under = ".") {
  return Object.fromEntries(
    home.list(under).map((name) => join(under, name)).flatMap((path) => {
      if (path === ".agents/kitbag/cache" || /(^|\/)(\.git|hub)$/.test(path)) return [];
      if (home.isLink(path)) return [[path, { link: Deno.readLinkSync(home.path(path)) }]];
      const mode = home.mode(path).toString(8);
      return Deno.statSync(home.path(path)).isDirectory
        ? [[path, { mode }], ...Object.entries(filesOf(home, path))]
        : [[path, { mode, text: home.read(path) }]];
    }),
  );
}

/** What `restore` needs to turn one state into the other. A path that is gone is null. */
export function changesBetween(before, after) {
  const paths = Object.keys({ ...before, ...after });
  return Object.fromEntries(
    paths.filter((path) => canonical(before[path]) !== canonical(after[path])).map((
      path,
    ) => [path, after[path] ?? null]),
  );
}

const valuesIn = (value) => [value, ...typeof value === "object" ? Object.values(value ?? {}).flatMap(valuesIn) : []];

/** All that kitbag may have hashed in a file: the whole, and each entry. */
function hashable(text) {
  try {
    return [text, ...valuesIn(JSON.parse(text)).map(canonical)];
  } catch {
    return [text];
  }
}

/** Takes this machine out of several states of one home, each from `filesOf`. */
export function portable(home, states) {
  const places = { HOME: home.dir, ROOT, DENO: Deno.execPath(), DENO_DIR };
  const texts = Object.values(states).flatMap(Object.values).flatMap((file) => file?.text ? hashable(file.text) : []);
  const marked = texts.find((text) => /^<!-- kitbag:/m.test(text) && text.includes(home.dir));
  assert.equal(marked, undefined, "a marker's short hash is not worked out again, so its text may hold no path");
  const whole = JSON.stringify(states);
  const hashed = [...new Set(texts)].filter((text) => text.includes(home.dir) && whole.includes(hash(text)));
  const swaps = [
    ...Object.entries(places).sort(([, a], [, b]) => b.length - a.length),
    ...hashed.map((text, index) => [`hash:${index}`, hash(text)]),
  ];
  const text = JSON.stringify({ ...states, hashed });
  return JSON.parse(swaps.reduce((rest, [name, value]) => rest.replaceAll(value, `{{${name}}}`), text));
}

/** Reads the states that `portable` gave, as they would be in this home after Deno and kitbag have moved. */
export function savedStates(home, folder) {
  const read = (name) => JSON.parse(Deno.readTextFileSync(`${ROOT}/tests/fixtures/${folder}/${name}.json`));
  const places = { HOME: home.dir, ROOT: "/gone/kitbag", DENO: "/gone/deno", DENO_DIR };
  const hashed = read("hashed");
  const fill = (text) =>
    text.replace(
      /\{\{(?:hash:(\d+)|([A-Z_]+))\}\}/g,
      (_whole, index, place) => place ? places[place] : hash(fill(hashed[index])),
    );
  return (name) => JSON.parse(fill(JSON.stringify(read(name))));
}

export function restore(home, files) {
  for (const [path, file] of Object.entries(files)) {
    if (file === null) {
      if (home.exists(path)) home.remove(path);
      continue;
    }
    if (file.link) {
      home.write({ [path]: file });
      continue;
    }
    const { mode, text } = file;
    if (text === undefined) Deno.mkdirSync(home.path(path), { recursive: true });
    else home.write({ [path]: text });
    Deno.chmodSync(home.path(path), parseInt(mode, 8));
  }
}
