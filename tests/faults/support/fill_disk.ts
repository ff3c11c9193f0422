// Runs with TMPDIR on a small tmpfs: tries each verb with more and more room, until it fits.
import { assert, Home } from "../../support/home.ts";
import { assertNothingLeft, rehearse, stateOf, VERBS, withSpareFolder } from "./journey.ts";
import { dice, QUICK, SEED } from "./settings.ts";

const PAGE = 4096;
const [roomyFolder] = Deno.args;
const ballast = `${Deno.env.get("TMPDIR")}/ballast`;

function leaveFree(pages) {
  using file = Deno.openSync(ballast, { create: true, append: true });
  assert.throws(() => {
    while (true) file.writeSync(new Uint8Array(PAGE));
  }, /No space left/);
  file.truncateSync(Math.max(0, file.statSync().size - pages * PAGE));
}

for (const verb of QUICK ? ["uninstall"] : Object.keys(VERBS)) {
  const [home, roll] = [new Home(), dice(`full ${verb}`)];
  await withSpareFolder(async (spare) => {
    const { before, after, rewind } = await rehearse(home, verb, spare);
    await rewind();
    let refusals = 0;
    for (let pages = 0;; pages += QUICK ? 10 + roll(10) : 1 + roll(8), refusals++) {
      leaveFree(pages);
      const { code, text } = await home.run(VERBS[verb], { code: "any" });
      const moment = `seed ${SEED}, ${verb} with ${pages} pages free exited ${code}\n${text}`;
      assertNothingLeft(home, moment);
      if (code === 0) break;
      assert.ok([2, 4].includes(code) && pages < 500, moment);
      if (code === 4) assert.match(text, /no space left/, moment);
      // A source that could not be fetched holds back nothing else.
      if (code === 2) {
        Deno.removeSync(ballast);
        await rewind();
      } else assert.deepEqual(stateOf(home), before, moment);
    }
    assert.deepEqual(stateOf(home), after);
    assert.ok(refusals > 0);
    console.log(`${verb}: refused ${refusals} times for lack of room, then done`);
  }, roomyFolder);
  Deno.removeSync(ballast);
  home.remove(".");
}
