// Bundles kitbag and its libraries into dist/, so that the package needs no network and no cache. npm runs this.
import { cpSync, existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";

const ROOT = resolve(import.meta.dirname ?? ".", "..");
const ESBUILD = "npm:esbuild@0.28.2";
/** What a library asks Node for without the prefix. */
const NODE_MODULES = ["buffer", "crypto", "fs", "module", "path", "process", "stream", "util"];

/**
 * The daily verbs, each with its file as src/cli/loaders.ts imports it. Each gets a bundle without the other verbs,
 * which esbuild splits into a third as many files. bin/run.sh has the same list.
 */
const DAILY_VERBS: Record<string, string> = {
  add: "../verbs/add/mod.ts",
  import: "../verbs/import/mod.ts",
  install: "../verbs/install.ts",
  push: "../verbs/push/mod.ts",
  status: "../verbs/status/mod.ts",
  sync: "../verbs/sync/mod.ts",
};

/** By the name that bin/run.sh knows it by, each file that exports a `main`. */
const ENTRIES: Record<string, string> = {
  cli: "src/cli/main.ts",
  ...Object.fromEntries(Object.keys(DAILY_VERBS).map((name) => [name, "src/cli/main.ts"])),
  sync: "src/cli/sync.ts",
  ...Object.fromEntries(
    ["fetch", "guard", "launch", "mcp_serve", "nudge", "session_start", "statusline"].map((
      name,
    ) => [name, `src/runtime/${name}/main.ts`]),
  ),
};

function deno(cwd: string, ...args: string[]): void {
  const { success } = new Deno.Command(Deno.execPath(), { args, cwd, stderr: "inherit" }).outputSync();
  if (!success) throw new Error(`deno ${args.join(" ")} failed`);
}

function filesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
}

/** esbuild cannot bundle a deferred import, but evaluates a required module just as late. Nor can it follow `resolve`. */
function forEsbuild(source: string): string {
  return source
    .replace(
      /^import defer \* as (\w+) from ("[^"]+");/gm,
      "const $1 = new Proxy({}, { get: (_, name) => require($2)[name] });",
    )
    .replace(/\bimport\(import\.meta\.resolve\(([^()]+)\)\)/g, "import($1)");
}

/** Returns the source of the loaders, with no dynamic import but that of `file`. */
function withOneVerb(loaders: string, file: string): string {
  const kept = `import("${file}")`;
  if (!loaders.includes(kept)) throw new Error(`the loaders have no ${kept}`);
  return loaders.replace(/(?<!typeof )\bimport\("[^"]+"\)/g, (found) => found === kept ? found : "Promise.reject()");
}

/** The licences of the bundled libraries, which ask to travel with them. */
function licences(stage: string): string {
  const store = `${stage}/node_modules/.deno`;
  return [...Deno.readDirSync(store)].filter(({ name }) => /.@\d/.test(name)).map(({ name }) => name).sort()
    .flatMap((name) => {
      const folder = `${store}/${name}/node_modules/${name.replace(/(?<=.)@.*/, "").replace("+", "/")}`;
      return [...Deno.readDirSync(folder)].filter((file) => /^licen[cs]e/i.test(file.name))
        .map((file) => `${name.replace("+", "/")}\n\n${Deno.readTextFileSync(`${folder}/${file.name}`)}`);
    }).join("\n\n");
}

/**
 * To run this script for `npm install -g git+…`, npm installs its temporary clone, and globally, by a link. It would
 * then unpack the package through that link, and delete it with the clone. The link has also replaced the folder that
 * held the package's Deno, which is the release that runs this.
 */
function undoNpmsLink(): void {
  const installed = `${Deno.env.get("npm_config_global_prefix")}/lib/node_modules/kitbag`;
  const isLinked = existsSync(installed) && Deno.lstatSync(installed).isSymlink &&
    Deno.realPathSync(installed) === ROOT;
  if (!isLinked || !ROOT.includes("/_cacache/tmp/git-clone") || Deno.env.get("_PACOTE_NO_PREPARE_")) return;
  Deno.removeSync(installed);
  Deno.mkdirSync(`${installed}/node_modules/@deno/prepared`, { recursive: true });
  Deno.copyFileSync(Deno.execPath(), `${installed}/node_modules/@deno/prepared/deno`);
}

undoNpmsLink();
const [stage, out] = [Deno.makeTempDirSync({ prefix: "kitbag-build-" }), resolve(Deno.args[0] ?? `${ROOT}/dist`)];
try {
  for (const name of ["src", "installers", "deno.json", "deno.lock"]) {
    cpSync(`${ROOT}/${name}`, `${stage}/${name}`, { recursive: true });
  }
  deno(stage, "install", "-q", "--frozen", "--node-modules-dir=auto");
  for (const path of ["src", "installers"].flatMap((name) => filesIn(`${stage}/${name}`))) {
    if (path.endsWith(".ts")) Deno.writeTextFileSync(path, forEsbuild(Deno.readTextFileSync(path)));
  }
  rmSync(out, { recursive: true, force: true });
  const loadersPath = `${stage}/src/cli/loaders.ts`;
  const loaders = Deno.readTextFileSync(loadersPath);
  // Each entry is built alone, since shared chunks would make a hook load dozens of files.
  for (const [name, path] of Object.entries(ENTRIES)) {
    const verbFile = DAILY_VERBS[name];
    Deno.writeTextFileSync(loadersPath, verbFile ? withOneVerb(loaders, verbFile) : loaders);
    Deno.writeTextFileSync(
      `${stage}/main.ts`,
      `import { main } from "./${path}";\nexport { main };\nPromise.resolve(main(Deno.args)).then(Deno.exit);\n`,
    );
    deno(
      stage,
      ..."run -qA --no-config --node-modules-dir=none".split(" "),
      ESBUILD,
      "main.ts",
      ..."--bundle --splitting --minify --format=esm --platform=neutral --main-fields=module,main".split(" "),
      ..."--target=esnext --external:node:* --define:import.meta.main=false --log-level=warning".split(" "),
      ...NODE_MODULES.map((module) => `--alias:${module}=node:${module}`),
      // Two folders deep, as src/base/context.ts is.
      `--outdir=${out}/${name}`,
    );
  }
  Deno.writeTextFileSync(`${out}/LICENSES.txt`, licences(stage));
} finally {
  rmSync(stage, { recursive: true, force: true });
}
