// A scratch home and a way to run the real CLI in it, so that a test reads like a terminal session.
import { dirname, join, resolve } from "node:path";
import { programWords } from "../../src/base/context.ts";
import { flagNamed } from "../../src/runtime/entry.ts";
import { findVerb, flagsOf } from "../../src/verbs/table.ts";
import { runWarm } from "./warm.ts";
import assert from "node:assert/strict";

export { assert };
export const ROOT = resolve(import.meta.dirname, "../..");

/** Deno's package cache is shared, so that no test downloads anything. */
export const DENO_DIR = Deno.env.get("DENO_DIR") ??
  JSON.parse(
    new TextDecoder().decode(new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout),
  )
    .denoDir;

const PACKAGE = Deno.env.get("KITBAG_TEST_PACKAGE");
export const KITBAG = PACKAGE
  ? programWords({ program: { deno: Deno.execPath(), root: PACKAGE } })
  : [Deno.execPath(), "run", "-qA", join(ROOT, "mod.ts")];
/** The folder of `kitbag`, `claude-profile` and `codex-profile`. */
export const BIN = join(PACKAGE ?? ROOT, "bin");

/** What bin/run.sh gives Deno for a bundle. Under other flags of V8, each run would replace the cached code. */
const BUNDLE_FLAGS = [
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--unstable-lazy-dynamic-imports",
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4,--no-lazy",
];

/** Returns the arguments with which Deno runs some scripts and then kitbag, so that they can change its runtime. */
export function preloadedArgs(scripts, words) {
  const start = ["run", "-qA", ...scripts.flatMap((script) => ["--preload", script])];
  if (!PACKAGE) return [...start, join(ROOT, "mod.ts"), ...words];
  return [...start, ...BUNDLE_FLAGS, `${PACKAGE}/dist/${words[0] === "sync" ? "sync" : "cli"}/main.js`, ...words];
}

export const skill = (name, description = `Does ${name}.`, body = `Body of ${name}.\n`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}`;

/** The lines of remedy that a call printed, as text or as JSON. */
function remedyLines({ out, err }) {
  if (!/^\{\n {2}"ok": false/.test(out)) return err.split(/^error: /m).slice(1).join("").match(/(?<=^ {2}).*/gm) ?? [];
  return (JSON.parse(out).errors ?? []).flatMap(({ remedy }) => remedy?.split("\n") ?? []);
}

/** A verb offers only flags that it has. Any other stands in a whole command, or behind "With `COMMAND`". */
export function assertOffersOwnFlags(args, result) {
  const { name, verb } = findVerb(args);
  if (!verb) return;
  for (const line of remedyLines(result).filter((line) => !line.startsWith("With `"))) {
    const prose = line.replace(/`[^`]*`/g, (span) => span.startsWith("`-") ? span : "");
    for (const flag of prose.match(/(?<![\w-])--[a-z][\w-]*/g) ?? []) {
      assert.ok(flag === "--help" || flagNamed(flagsOf(verb), flag), `${name} has no ${flag}, but offers: ${line}`);
    }
  }
}

export class Home {
  dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "kitbag-test-" }));
  cwd = this.dir;
  env = {
    HOME: this.dir,
    PATH: "/usr/bin:/bin",
    DENO_DIR,
    DENO_NO_UPDATE_CHECK: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TEMPLATE_DIR: join(ROOT, "tests/support/git_template"),
    GIT_AUTHOR_NAME: "test",
    GIT_AUTHOR_EMAIL: "test@example.invalid",
    GIT_COMMITTER_NAME: "test",
    GIT_COMMITTER_EMAIL: "test@example.invalid",
  };

  path = (path) => resolve(this.dir, path);
  read = (path) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(this.path(path)));
  json = (path) => JSON.parse(this.read(path));
  list = (path) => [...Deno.readDirSync(this.path(path))].map((entry) => entry.name).sort();
  mode = (path) => Deno.statSync(this.path(path)).mode & 0o777;
  isLink = (path) => Deno.lstatSync(this.path(path)).isSymlink;
  remove = (path) => Deno.removeSync(this.path(path), { recursive: true });
  edit = (path, change) => this.write({ [path]: change(this.read(path)) });

  exists(path) {
    try {
      return Boolean(Deno.lstatSync(this.path(path)));
    } catch {
      return false;
    }
  }

  /** Values are text, bytes, `{ link }` or `{ text, mode }`. */
  write(files, under = ".") {
    for (const [name, content] of Object.entries(files)) {
      const path = this.path(join(under, name));
      Deno.mkdirSync(dirname(path), { recursive: true });
      if (typeof content === "string") Deno.writeTextFileSync(path, content);
      else if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
      else if (content.link) Deno.symlinkSync(content.link, path);
      else {
        Deno.writeTextFileSync(path, content.text);
        Deno.chmodSync(path, content.mode);
      }
    }
  }

  /** Every path with its bytes and mode. `all` adds kitbag's own home (less its cache) and modification times. */
  snapshot({ all = false, under = "." } = {}) {
    const seen = {};
    const skipped = all ? ".agents/kitbag/cache" : ".agents/kitbag";
    const visit = (path) => {
      if (path === skipped || path.endsWith("/.git")) return;
      const stat = Deno.lstatSync(this.path(path));
      if (stat.isSymlink) seen[path] = `-> ${Deno.readLinkSync(this.path(path))}`;
      else if (stat.isDirectory) {
        if (all || path !== ".agents") seen[path] = "folder";
        for (const name of this.list(path)) visit(join(path, name));
      } else if (path.includes("/kitbag/runtime/")) {
        // Under npx this holds Deno itself.
        seen[path] = `${stat.size} ${stat.mtime.getTime()}`;
      } else {
        const bytes = Array.from(Deno.readFileSync(this.path(path)), (byte) => String.fromCharCode(byte)).join("");
        seen[path] = `${stat.mode.toString(8)} ${all ? `${stat.mtime.getTime()} ${stat.ino} ` : ""}${bytes}`;
      }
    };
    visit(under);
    return seen;
  }

  /** Runs a program with a cleared environment. `text` is stdout and stderr together. */
  async exec(program, args, { env = {}, cwd = this.cwd, stdin = undefined } = {}) {
    const child = new Deno.Command(program, {
      args,
      cwd: this.path(cwd),
      clearEnv: true,
      env: { ...this.env, ...env },
      stdin: stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    if (stdin !== undefined) await new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
    const output = await child.output();
    const [out, err] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
    return { code: output.code, out, err, text: out + err };
  }

  /** With `aheadMs`, its clock runs ahead. */
  async #kitbag(args, { aheadMs, ...options }) {
    const { env, cwd = this.cwd, stdin } = options;
    const request = { args, env: { ...this.env, ...env }, cwd: this.path(cwd), aheadMs };
    // Deno reads its own variables when it starts.
    const needsProcess = stdin !== undefined || Object.keys(env ?? {}).some((name) => /^DENO_|_PROXY$/i.test(name));
    const result = needsProcess ? undefined : await runWarm(request);
    if (result || !aheadMs) return result ?? await this.exec(KITBAG[0], [...KITBAG.slice(1), ...args], options);
    const preloaded = preloadedArgs([join(ROOT, "tests/support/clock.ts")], args);
    return await this.exec(Deno.execPath(), preloaded, {
      ...options,
      env: { ...env, TEST_CLOCK_AHEAD_MS: `${aheadMs}` },
    });
  }

  /** Runs kitbag, given a line of words or a list, and asserts its exit code: 0 unless `code` says otherwise. */
  async run(line, { code = 0, ...options } = {}) {
    const args = typeof line === "string" ? line.split(" ") : line;
    const result = await this.#kitbag(args, options);
    if (code !== "any") {
      assert.equal(result.code, code, `kitbag ${args.join(" ")} exited ${result.code}\n${result.text}`);
    }
    assert.doesNotMatch(result.err, /^\s+at .*\.ts:\d+/m, "no stack trace");
    assertOffersOwnFlags(args, result);
    return result;
  }

  async runJson(line, options = {}) {
    const args = typeof line === "string" ? line.split(" ") : line;
    return JSON.parse((await this.run([...args, "--json"], options)).out);
  }

  async git(dir, ...args) {
    const result = await this.exec("git", args, { cwd: dir });
    assert.equal(result.code, 0, result.text);
    return result.out.trim();
  }

  /** Writes files into a repository, made if need be, commits them, and gives the commit. */
  async commit(dir, files = {}) {
    Deno.mkdirSync(this.path(dir), { recursive: true });
    if (!this.exists(join(dir, ".git"))) await this.git(dir, "init", "-q", "-b", "main");
    this.write(files, dir);
    await this.git(dir, "add", "-A");
    await this.git(dir, "commit", "-q", "--allow-empty", "-m", "change");
    return await this.git(dir, "rev-parse", "HEAD");
  }
}

export function test(name, body) {
  Deno.test(name, async () => {
    const home = new Home();
    try {
      await body(home);
    } finally {
      Deno.removeSync(home.dir, { recursive: true });
    }
  });
}
