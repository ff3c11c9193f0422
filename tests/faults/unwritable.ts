import { assert, ROOT, test } from "../support/home.ts";
import { inNpxCache } from "../support/npx_cache.ts";
import { assertNothingLeft, leadUpTo, stateOf, VERBS, withSpareFolder } from "./support/journey.ts";
import { QUICK } from "./support/settings.ts";

function works([program, ...args]) {
  try {
    return new Deno.Command(program, { args }).outputSync().success;
  } catch {
    return false;
  }
}

function testIf(isPossible, lack, name, body) {
  if (isPossible) test(name, body);
  else Deno.test({ name: `${name} (skipped: ${lack})`, ignore: true, fn() {} });
}

/** The mount is seen by this command alone, and ends with it. */
const onSmallDisk = (folder) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  ...['mount -t tmpfs -o size=4m small "$0" && exec "$@"', folder],
];

const canMount = await withSpareFolder((folder) => works([...onSmallDisk(folder), "true"]));
testIf(canMount, "no tmpfs can be mounted here", "a full disk fails a run whole, and says so", async (home) => {
  Deno.mkdirSync(home.path("small"));
  const [program, ...args] = onSmallDisk(home.path("small"));
  // A Deno in npx's cache would be copied to the small disk.
  Deno.copyFileSync(Deno.execPath(), home.path("deno"));
  const script = [
    home.path("deno"),
    "run",
    "-A",
    `${import.meta.dirname}/support/fill_disk.ts`,
    home.dir,
    ...Deno.args,
  ];
  const { code, text } = await home.exec(program, [...args, ...script], { env: { TMPDIR: home.path("small") } });
  assert.equal(code, 0, text);
  console.log(text.trimEnd());
});

testIf(canMount, "no tmpfs can be mounted here", "no room for a copy of npx's Deno is a clear error", async (home) => {
  const { deno, args } = await inNpxCache(home);
  Deno.mkdirSync(home.path("small"));
  const [program, ...prefix] = onSmallDisk(home.path("small"));
  const listsLeftovers = ["sh", "-c", '"$@"; code=$?; cd "$HOME" && find . -type f | sort; exit $code', "sh"];
  const { code, out, err } = await home.exec(program, [
    ...prefix,
    ...listsLeftovers,
    deno,
    ...args,
    "install",
    "claude",
  ], {
    env: { HOME: home.path("small") },
  });
  assert.equal(code, 4, err);
  assert.match(err, /runtime\/deno-.*no space left/);
  assert.equal(out, "./.agents/kitbag/.gitignore\n./.agents/kitbag/lock\n");
});

testIf(
  canMount,
  "nothing can be mounted here",
  "on a read-only mount, a dry run exits as the run does",
  async (home) => {
    const script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && cd "$PWD" && exec "$@"';
    async function check(folder, line, expected) {
      const mounted = ["--map-root-user", "--mount", "sh", "-c", script, home.path(folder)];
      for (const flags of [["--dry-run"], []]) {
        const kitbag = [Deno.execPath(), "run", "-qA", `${ROOT}/mod.ts`, ...line, ...flags];
        const { code, text } = await home.exec("unshare", [...mounted, ...kitbag]);
        assert.equal(code, expected, `${folder}: ${line} ${flags}\n${text}`);
        if (expected) assert.match(text, /read-only file system/);
      }
    }
    home.write({ "kit/rules/a.md": "Rule.\n", ".codex/config.toml": "" });
    const install = ["install", "codex", "--kit", "kit"];
    for (const folder of [".", ".codex"]) await check(folder, install, 4);
    await home.run(install);
    await check(".", ["sync"], 0);
    for (const folder of [".", ".codex", ".agents/kitbag"]) await check(folder, ["uninstall", "--all"], 4);
  },
);

/** Permissions do not bind root, so root runs as an ordinary user who owns the same files. */
const AS_USER = Deno.uid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : ["env"];

const READ_ONLY = {
  install: [".claude/skills", ".claude/skills/tea", "notes", "."],
  update: [".claude", ".agents/skills/tea/scripts", ".agents/kitbag/journal/transactions", ".agents/kitbag"],
  uninstall: [".agents/skills/only-v1/notes", ".agents/kitbag/journal/backups", ".agents/kitbag/journal", ".codex"],
  undo: [".claude/skills", ".config/tool"],
};

for (const verb of QUICK ? ["install"] : Object.keys(VERBS)) {
  const name = `a read-only folder fails ${verb} whole, and its dry run alike`;
  testIf(works([...AS_USER, "true"]), "root cannot become another user here", name, async (home) => {
    const [program, ...prefix] = [...AS_USER, Deno.execPath(), "run", "-qA", `${ROOT}/mod.ts`];
    const run = (...flags) => home.exec(program, [...prefix, ...VERBS[verb], ...flags]);
    await leadUpTo(home, verb);
    const before = stateOf(home);
    for (const folder of READ_ONLY[verb].slice(0, QUICK ? 1 : undefined)) {
      const mode = home.mode(folder);
      Deno.chmodSync(home.path(folder), 0o555);
      const results = [await run("--dry-run"), await run()];
      Deno.chmodSync(home.path(folder), mode);
      for (const { code, text } of results) {
        assert.equal(code, 4, `${folder}\n${text}`);
        assert.match(text, /not writable|permission denied/);
      }
      assert.deepEqual(stateOf(home), before, folder);
      assertNothingLeft(home, folder);
    }
    assert.equal((await run()).code, 0);
    assert.notDeepEqual(stateOf(home), before);
  });
}
