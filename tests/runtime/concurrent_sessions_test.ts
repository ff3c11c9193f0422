import { assert, BIN, ROOT, test } from "../support/home.ts";
import { launch, LAUNCHER, recordKit, stubClaude } from "../support/stub_claude.ts";

test("two open sessions of a profile show their own modes, change no settings and block no sync", async (home) => {
  recordKit(home, { "profiles/work.yaml": "sources: [{ from: ., rule: true }]", "rules/a.md": "Rule.\n" });
  home.write({ ".claude-work/settings.json": '{"mine": 1}' });
  const kitbag = `${BIN}/kitbag`;
  // The first session opens the second and syncs, before it draws its own line.
  stubClaude(
    home,
    `if [ "$CLAUDE_MODE" = deep-work ]; then
      '${LAUNCHER}' work --mode quick && '${kitbag}' sync >/dev/null || exit
    fi
    echo '{}' | '${kitbag}' statusline`,
  );
  const { out } = await launch(home, "work --mode deep-work", { env: { NO_COLOR: "1" } });
  assert.match(out, /^work · quick.*\nwork · deep-work.*\n$/);
  assert.equal(home.list(".claude-work/rules").length, 1);
  assert.equal(home.read(".claude-work/settings.json"), '{"mine": 1}');
});

test("a hundred statuslines stop no commit, and leave no lock in the repository", async (home) => {
  // A home may lie in /dev/shm, and a Deno that is denied anything reads nothing below /dev.
  const shop = Deno.makeTempDirSync({ dir: "/tmp", prefix: "kitbag-test-" });
  using _cleanUp = { [Symbol.dispose]: () => home.remove(shop) };
  await home.commit(shop);
  const stdin = JSON.stringify({ workspace: { current_dir: shop } });
  const args = ["run", "-qA", "--no-config", "--deny-net", `${ROOT}/src/runtime/statusline/main.ts`];
  for (let round = 0; round < 25; round++) {
    const [, ...lines] = await Promise.all([
      home.commit(shop, { count: String(round) }),
      ...Array.from({ length: 4 }, () => home.exec(Deno.execPath(), args, { stdin, cwd: shop })),
    ]);
    for (const { text } of lines) assert.match(text, /\bmain\b/);
  }
  assert.ok(!home.exists(`${shop}/.git/index.lock`));
});
