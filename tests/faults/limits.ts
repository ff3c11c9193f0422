import { MAX_FILE_BYTES } from "../../src/base/disk.ts";
import { YAML_LIMITS } from "../../src/formats/yaml.ts";
import { SOURCE_LIMITS } from "../../src/sources/tree.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";
import { QUICK } from "./support/settings.ts";

const MEMORY_KIB = 1024 * 1024;
const CPU_SECONDS = 20;
/** Ends a run that waits for ever, as on a pipe, and so uses no CPU time. */
const PATIENCE_MS = 90_000;

async function capped(home, line, denoFlags = []) {
  const limit = `ulimit -d ${MEMORY_KIB}; ulimit -t ${CPU_SECONDS}; exec "$@"`;
  const { code, stdout, stderr } = await new Deno.Command("sh", {
    args: ["-c", limit, "sh", Deno.execPath(), "run", "-qA", ...denoFlags, `${ROOT}/mod.ts`, ...line.split(" ")],
    cwd: home.dir,
    clearEnv: true,
    env: home.env,
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).output();
  return { code, text: [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("") };
}

function sparse(home, path, size) {
  home.write({ [path]: "" });
  Deno.truncateSync(home.path(path), size);
}

const pipe = async (home, path) => assert.equal((await home.exec("mkfifo", [path])).code, 0);
const TEA = "kit/skills/tea";
const PROFILE = "kit/profiles/default.yaml";
const laughs = Array.from({ length: 10 }, (_, n) => `  a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

/** What to put in a kit, the exit code, and what the message must say. */
const IN_A_SOURCE = {
  "a file of 4 GiB": [(home) => sparse(home, `${TEA}/big`, 4 * 1024 ** 3), 8, /big: is larger than 32 MiB/],
  "too many bytes": [
    (home) => {
      for (let n = 0; n <= SOURCE_LIMITS.bytes / MAX_FILE_BYTES; n++) sparse(home, `${TEA}/${n}`, MAX_FILE_BYTES);
    },
    8,
    /256 MiB/,
  ],
  "folders nested too deep": [
    (home) => home.write({ [`${TEA}/${"d/".repeat(SOURCE_LIMITS.depth + 2)}f`]: "" }),
    8,
    /nested over 32 deep/,
  ],
  "link loops and a pipe": [
    async (home) => {
      home.write({ a: { link: "b" }, b: { link: "a" }, self: { link: "." }, up: { link: ".." } }, TEA);
      await pipe(home, `${TEA}/pipe`);
    },
    0,
    /pipe: skipped: not a regular file/,
  ],
  ...!QUICK && {
    "too many files": [
      (home) => {
        for (let n = 0; n <= SOURCE_LIMITS.files; n++) Deno.writeTextFileSync(home.path(`${TEA}/${n}`), "");
      },
      8,
      /over 50000 files/,
    ],
    "links that multiply a folder a billion times": [
      (home) => {
        for (let n = 0; n < 30; n++) {
          home.write({ a: { link: `../${n + 1}` }, b: { link: `../${n + 1}` } }, `${TEA}/${n}`);
        }
        home.write({ [`${TEA}/30/f`]: "" });
      },
      8,
      /over 50000 files/,
    ],
  },
};

const ELSEWHERE = {
  "YAML aliases that expand to billions": [
    (home) => home.write({ [PROFILE]: `vars:\n  a0: &a0 x\n${laughs}\n` }),
    1,
    /default\.yaml.*alias/,
  ],
  "YAML nested too deep": [
    (home) => home.write({ [PROFILE]: `vars: ${"[".repeat(100_000)}` }),
    1,
    /yaml.*(depth|nest)/i,
  ],
  "YAML that is too long": [
    (home) => home.write({ [PROFILE]: "#".repeat(YAML_LIMITS.bytes + 1) }),
    1,
    /larger than 1 MiB/,
  ],
  "a target of 4 GiB": [(home) => sparse(home, ".codex/AGENTS.md", 4 * 1024 ** 3), 4, /AGENTS\.md: larger than 32 MiB/],
  "a target that is a pipe": [(home) => pipe(home, ".codex/AGENTS.md"), 4, /AGENTS\.md: not a regular file/],
  "a target that is a link loop": [
    (home) => home.write({ ".codex/AGENTS.md": { link: "AGENTS.md" } }),
    4,
    /loop of links/,
  ],
  "a target nested too deep": [
    (home) =>
      home.write({
        [PROFILE]: "mcp: { docs: { command: docs } }",
        ".codex/config.toml": `a = ${"[".repeat(100_000)}${"]".repeat(100_000)}`,
      }),
    4,
    /config\.toml:1: /,
  ],
};

function check(name, [prepare, exit, message], line) {
  test(`${name}: \`${line}\` exits ${exit} within the caps`, async (home) => {
    home.write({ [`${TEA}/SKILL.md`]: skill("tea"), "kit/rules/a.md": "Rule.\n", ".codex/config.toml": "" });
    await prepare(home);
    const { code, text } = await capped(home, line);
    assert.equal(code, exit, text);
    assert.match(text, message);
    assert.equal(home.exists(".agents/skills/tea/SKILL.md"), exit === 0);
  });
}

for (const [name, fault] of Object.entries({ ...IN_A_SOURCE, ...ELSEWHERE })) {
  check(name, fault, "install codex --kit kit");
}
// An added folder is copied into the store first, by other code.
for (const [name, fault] of QUICK ? [] : Object.entries(IN_A_SOURCE)) check(name, fault, "add ./kit --agent codex -y");

/** Files that all differ, since equal ones are held in memory once. */
function fill(home, count, size) {
  home.write({ [`${TEA}/SKILL.md`]: skill("tea") });
  for (let n = 0; n < count; n++) {
    Deno.writeTextFileSync(home.path(`${TEA}/${n}`), String(n));
    Deno.truncateSync(home.path(`${TEA}/${n}`), size);
  }
}

for (const count of QUICK ? [27] : [27, 2700]) {
  test(`a kit of 270 MB in ${count} files exits 8 within the caps`, async (home) => {
    fill(home, count, 270e6 / count);
    const { code, text } = await capped(home, "install claude codex --kit kit");
    assert.equal(code, 8, text);
    assert.match(text, /256 MiB/);
  });
}

test("a kit just under the limit is installed, synced and uninstalled within the caps", async (home) => {
  fill(home, 32, SOURCE_LIMITS.bytes / 32 - 1024);
  for (const line of ["install claude codex --kit kit", "sync", "uninstall --all"]) {
    const { code, text } = await capped(home, line);
    assert.equal(code, 0, `${line}\n${text}`);
    assert.equal(home.exists(".claude/skills/tea/31"), line !== "uninstall --all");
  }
});

test("servers in a .claude.json of 20 MB are installed, changed and uninstalled in under 250 MB", async (home) => {
  const history = Array.from({ length: 30 }, (_, n) => ({ display: `fix “it” → ${n} `.repeat(4), pastedContents: {} }));
  const projects = Object.fromEntries(Array.from({ length: 4500 }, (_, n) => [`/p/${n}`, { history, mcpServers: {} }]));
  const original = JSON.stringify({ numStartups: 5, projects, userID: "id" }, null, 2);
  home.write({
    ".claude.json": original,
    "peak.js": 'onunload = () => console.log(Deno.readTextFileSync("/proc/self/status"));',
  });
  assert.ok(Deno.statSync(home.path(".claude.json")).size > 20e6);
  const isMeasured = Deno.build.os === "linux";
  for (const [command, line] of [["one", "install claude --kit kit"], ["two", "sync"], ["", "uninstall --all"]]) {
    const servers = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, { command }]));
    if (command) home.write({ [PROFILE]: JSON.stringify({ mcp: servers }) });
    const { code, text } = await capped(home, line, isMeasured ? ["--preload", home.path("peak.js")] : []);
    assert.equal(code, 0, text);
    if (isMeasured) assert.ok(/VmHWM:\s*(\d+)/.exec(text)[1] * 1024 < 250e6, text);
    if (command) assert.equal(home.json(".claude.json").mcpServers.d.command, command);
  }
  assert.ok(home.read(".claude.json") === original);
});
