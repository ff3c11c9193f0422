import { assert, test } from "../support/home.ts";
import {
  assertNothingLeft,
  KITBAG,
  leadUpTo,
  rehearse,
  SETTINGS,
  stateOf,
  VERBS,
  withSpareFolder,
} from "./support/journey.ts";
import { dice, QUICK, SEED } from "./support/settings.ts";

const AT_ONCE = 16;

async function runAtOnce(home, lines) {
  const results = await Promise.all(lines.map((line) => home.run(line, { code: "any" })));
  for (const { code, text } of results) assert.ok(code === 0 || code === 5, `exit ${code}\n${text}`);
  assertNothingLeft(home);
  return results;
}

for (const verb of QUICK ? ["install"] : ["install", "update", "uninstall"]) {
  test(`${AT_ONCE} runs of ${verb} at once make one transaction`, (home) =>
    withSpareFolder(async (spare) => {
      const { after, rewind } = await rehearse(home, verb, spare);
      const transactions = home.list(".agents/kitbag/journal/transactions");
      await rewind();
      await runAtOnce(home, Array(AT_ONCE).fill(VERBS[verb]));
      assert.deepEqual(stateOf(home), after);
      assert.deepEqual(home.list(".agents/kitbag/journal/transactions"), transactions);
    }));
}

if (!QUICK) {
  test(`${AT_ONCE} different runs at once lose none of each other's work`, async (home) => {
    const names = Array.from({ length: AT_ONCE }, (_, index) => `skill${index}`);
    for (const name of names) {
      home.write({ [`${name}/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: One.\n---\n` });
    }
    await home.run("install codex");
    const results = await runAtOnce(home, names.map((name) => `add ./${name} -y`));
    const added = names.filter((_, index) => results[index].code === 0);
    assert.ok(added.length > 1);
    assert.deepEqual(home.list(".agents/skills").filter((name) => names.includes(name)), added.sort());
    await home.run("sync --check");
  });
}

const rewriting = (home, verb, at) =>
  home.exec(Deno.execPath(), [...KITBAG, ...VERBS[verb]], {
    env: { FAULT_REWRITE: home.path(SETTINGS), FAULT_REWRITE_AT: at },
  });

for (const verb of QUICK ? ["install"] : Object.keys(VERBS)) {
  test(`what a program saves in settings.json during ${verb} is kept`, (home) =>
    withSpareFolder(async (spare) => {
      const { calls, rewind } = await rehearse(home, verb, spare);
      const [roll, wanted] = [dice(`rewrite ${verb}`), home.json(SETTINGS)];
      const begun = calls.findIndex((call) => call.endsWith("/pending.json")) + 1;
      const renamed = calls.findIndex((call) => call === `renameSync ${home.path(SETTINGS)}`) + 1;
      assert.ok(begun > 0 && renamed > begun);
      // The last moment before our rename, then several in a run, so that they meet the rollback and the retry too.
      const moments = [[renamed - 1], [renamed - 1, renamed + 1, renamed + 5]];
      while (moments.length < (QUICK ? 2 : 8)) moments.push([begun + roll(calls.length - begun)]);
      for (const at of moments) {
        await rewind();
        const { code, text } = await rewriting(home, verb, at.join());
        const moment = `seed ${SEED}, after ${calls[at[0] - 1]}\n${text}`;
        assert.equal(code, 0, moment);
        const saved = Object.fromEntries(at.map((call) => [`saved${call}`, true]));
        assert.deepEqual(home.json(SETTINGS), { ...wanted, ...saved }, moment);
        assertNothingLeft(home, moment);
      }
    }));
}

test("a program that never stops rewriting settings.json makes the run give up, whole", async (home) => {
  await leadUpTo(home, "install");
  const [before, own] = [stateOf(home), home.json(SETTINGS)];
  const { code, text } = await rewriting(home, "install", "staged");
  assert.equal(code, 4, text);
  assert.match(text, /settings\.json: was changed by another program/);
  const theirs = Object.entries(home.json(SETTINGS)).filter(([key]) => !key.startsWith("saved"));
  assert.deepEqual(Object.fromEntries(theirs), own);
  assert.deepEqual({ ...stateOf(home), [SETTINGS]: "" }, { ...before, [SETTINGS]: "" });
  assertNothingLeft(home);
});
