import { isDeepStrictEqual } from "node:util";
import { assert, test } from "../support/home.ts";
import {
  assertNothingLeft,
  KITBAG,
  OWN_TEXTS,
  PENDING,
  rehearse,
  stateOf,
  VERBS,
  withSpareFolder,
} from "./support/journey.ts";
import { dice, QUICK, SEED } from "./support/settings.ts";

const KILLS_PER_VERB = QUICK ? 2 : 50;

async function killAtCall(home, args, call) {
  const { code } = await home.exec(Deno.execPath(), [...KITBAG, ...args], { env: { FAULT_KILL_AT: String(call) } });
  return code === 137;
}

async function killAfter(home, args, ms) {
  const options = { cwd: home.dir, clearEnv: true, env: home.env, stdin: "null", stdout: "null", stderr: "null" };
  const child = new Deno.Command(Deno.execPath(), { args: [...KITBAG, ...args], ...options }).spawn();
  const timer = setTimeout(() => child.kill("SIGKILL"), ms);
  const { signal } = await child.status;
  clearTimeout(timer);
  return signal === "SIGKILL";
}

function assertWhole(home, { before, after }, moment) {
  const now = stateOf(home);
  for (const path of new Set([now, before, after].flatMap(Object.keys))) {
    if (path.includes(".kitbag-tmp-")) continue;
    assert.ok([before[path], after[path]].includes(now[path]), `${moment}: ${path} is neither old nor new`);
  }
  const everything = Object.values(home.snapshot({ all: true })).join("\n");
  assert.deepEqual(OWN_TEXTS.filter((text) => !everything.includes(text)), [], `${moment}: text is lost`);
}

async function killRepeatedly(home, verb, spare) {
  const [roll, args] = [dice(verb), VERBS[verb]];
  const run = await rehearse(home, verb, spare);
  const tally = { kills: 0, inApply: 0, inRepair: 0 };
  const begun = run.calls.findIndex((call) => call.endsWith(`/pending.json`)) + 2;
  const committed = run.calls.findIndex((call) => /transactions\/\d+\.json$/.test(call)) + 1;
  while (tally.kills < KILLS_PER_VERB) {
    await run.rewind();
    // Start-up is most of a run, so a clock alone would seldom hit the apply.
    const isTimed = tally.kills % 5 === 4;
    const [first, last] = tally.kills % 5 === 0 ? [begun, committed] : [1, run.calls.length];
    const [call, ms] = [last - roll(roll(2) ? last - first + 1 : (last - first) / 3), roll(run.duration)];
    const moment = `seed ${SEED}, ${verb} killed ${isTimed ? `after ${ms} ms` : `at ${run.calls[call - 1]}`}`;
    if (!await (isTimed ? killAfter(home, args, ms) : killAtCall(home, args, call))) {
      assert.ok(isTimed, `${moment}: it never got there`);
      continue;
    }
    assertWhole(home, run, moment);
    if (home.exists(PENDING)) tally.inApply++;
    if (home.exists(PENDING) && tally.kills % 2 === 0) {
      const wasKilled = await killAtCall(home, ["sync", "--no-fetch"], 3 + roll(QUICK ? 5 : 25));
      if (wasKilled && home.exists(PENDING)) tally.inRepair++;
      assertWhole(home, run, `${moment}, and its repair too`);
    }
    if (home.exists(PENDING) && verb !== "update" && verb !== "undo" && tally.kills % 3 === 0) {
      await home.run("sync");
      assert.deepEqual(stateOf(home), run.before, `${moment}: not rolled back`);
    }
    const wasDone = !home.exists(PENDING) && isDeepStrictEqual(stateOf(home), run.after);
    await home.run(args, { code: verb === "undo" && wasDone ? 1 : 0 });
    assert.deepEqual(stateOf(home), run.after, `${moment}: did not converge`);
    assertNothingLeft(home, moment);
    tally.kills++;
  }
  return tally;
}

for (const verb of Object.keys(VERBS)) {
  test(`kill -9 during ${verb}: every file is whole, and the next run converges`, async (home) => {
    const { kills, inApply, inRepair } = await withSpareFolder((spare) => killRepeatedly(home, verb, spare));
    console.log(`${verb}: ${kills} kills, ${inApply} of them inside the apply; ${inRepair} more inside the repair`);
    assert.ok(inApply >= kills / 2 && (QUICK || inRepair > 0));
  });
}
