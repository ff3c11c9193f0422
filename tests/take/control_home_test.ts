// Three machines share a kit, and a control home has no kitbag. All get the same everyday edits, and must end alike.
// KITBAG_TEST_SEED and KITBAG_TEST_RUNS try more sequences.
import { CLONE, setUp, THINGS, whatAgentsHave } from "../support/everyday_edits.ts";
import { assert, Home, test } from "../support/home.ts";
import { cloneAt } from "../support/tracked.ts";
import * as fc from "../support/fast_check.ts";

const SEED = Number(Deno.env.get("KITBAG_TEST_SEED") ?? 1);
const RUNS = Number(Deno.env.get("KITBAG_TEST_RUNS") ?? 1);
const KIT = ".config/kitbag";
const NAMES = Object.keys(THINGS);

const stepArbitrary = fc.record({
  machine: fc.constantFrom(0, 1, 2),
  edits: fc.array(fc.record({ name: fc.constantFrom(...NAMES), removes: fc.boolean() }), {
    minLength: 3,
    maxLength: 5,
  }),
  verb: fc.constantFrom("push", "push", "push", "update", "hook", "sync", "undo", "offline"),
  winner: fc.constantFrom("mine", "theirs"),
});

const valuesIn = (home) => Object.fromEntries(NAMES.map((name) => [name, THINGS[name].read(home)]));

/** What each machine should have, worked out with no knowledge of files. The control home stands for the remote. */
class World {
  log = [];
  conflicts = 0;
  #version = 0;

  constructor(control, homes) {
    this.control = control;
    this.machines = homes.map((home) => ({ home, base: valuesIn(home), committed: new Set() }));
  }

  equal(actual, expected, what) {
    assert.deepEqual(actual, expected, [what, JSON.stringify({ actual, expected }, null, 1), ...this.log].join("\n"));
  }

  async run({ home }, line) {
    const result = await home.run(line, { code: "any" });
    this.log.push(`$ ${[line].flat().join(" ")}: exit ${result.code}\n${result.text.replace(/^ {4}.*\n/gm, "")}`);
    return result;
  }

  edit(machine, { name, removes }) {
    const thing = THINGS[name];
    const present = thing.read(machine.home);
    const isContested = machine.base[name] !== thing.read(this.control) ||
      this.machines.some((other) => other !== machine && thing.read(other.home) !== other.base[name]);
    const value = thing.isSwitch
      ? !present || undefined
      : present && removes && thing.mayGo
      ? undefined
      : `v${++this.#version}`;
    // Whether a machine has seen that another made the very same change is not for this model to know.
    const isMadeTwice = isContested &&
      [this.control, ...this.machines.map(({ home }) => home)].some((home) => thing.read(home) === value);
    if ((thing.isExclusive && isContested) || isMadeTwice || machine.committed.has(name)) return;
    thing.write(machine.home, value);
    this.log.push(`${this.machines.indexOf(machine)}: ${name} = ${value}`);
  }

  /** No verb takes back a local change, and whatever else moves, moves to what the remote has. */
  async receive(machine, line, codes = [0]) {
    const before = valuesIn(machine.home);
    this.equal(codes.includes((await this.run(machine, line)).code), true, "its exit code");
    const [after, remote] = [valuesIn(machine.home), valuesIn(this.control)];
    for (const name of NAMES) {
      const isLocal = before[name] !== machine.base[name];
      const mayMove = !isLocal && (after[name] === remote[name] || line !== "update");
      if (!mayMove) this.equal(after[name], before[name], name);
      if (!isLocal) machine.base[name] = after[name];
    }
  }

  async undoUpdate(machine) {
    const before = whatAgentsHave(machine.home);
    const { transaction } = await machine.home.runJson("update");
    if (transaction !== undefined) await this.run(machine, "undo");
    this.equal(whatAgentsHave(machine.home), before, "undo");
  }

  async offline(machine) {
    const { home, base, committed } = machine;
    const url = await home.git(KIT, "remote", "get-url", "origin");
    await home.git(KIT, "remote", "set-url", "origin", home.path("away"));
    await this.receive(machine, "push", [2, 6]);
    await home.git(KIT, "remote", "set-url", "origin", url);
    this.equal(await home.git(KIT, "status", "--porcelain"), "", "all is committed");
    for (const name of NAMES) if (THINGS[name].read(home) !== base[name]) committed.add(name);
  }

  async push(machine, winner) {
    const { home, base } = machine;
    const [here, remote] = [valuesIn(home), valuesIn(this.control)];
    const changed = NAMES.filter((name) => here[name] !== base[name] && here[name] !== remote[name]);
    const contested = changed.filter((name) => remote[name] !== base[name]);
    let result = await this.run(machine, "push");
    this.equal(result.code, contested.length > 0 ? 6 : 0, `conflicts: ${contested}`);
    for (const name of contested) {
      this.conflicts++;
      this.equal(THINGS[name].read(home), here[name], `this machine's version of ${name} survives`);
    }
    let shown = result.out;
    // Commits that conflict are settled first, and live files after them.
    for (let round = 0; round < 2 && result.code === 6; round++) {
      const names = new Set(result.err.match(/(?<=--mine '?)[^\s'`]+/g));
      result = await this.run(machine, ["push", ...[...names].flatMap((name) => [`--${winner}`, name])]);
      shown += result.out;
    }
    for (const value of contested.flatMap((name) => [here[name], remote[name]]).filter(Boolean)) {
      this.equal(shown.includes(value), true, `${value} is shown`);
    }
    this.equal(result.code, 0, "all is settled");
    for (const name of changed) {
      if (winner === "mine" || !contested.includes(name)) THINGS[name].write(this.control, here[name]);
    }
    this.equal(whatAgentsHave(home), whatAgentsHave(this.control), "after a push");
    machine.base = valuesIn(home);
    machine.committed.clear();
  }

  async step({ machine: index, edits, verb, winner }) {
    const machine = this.machines[index];
    for (const edit of edits) this.edit(machine, edit);
    this.log.push(`${index}: ${verb}`);
    if (verb === "push") return await this.push(machine, winner);
    if (verb === "offline") return await this.offline(machine);
    if (verb === "undo") return await this.undoUpdate(machine);
    // The hook syncs once a minute.
    machine.home.write({ ".agents/kitbag/cache/quiet-sync": "" });
    await this.receive(machine, verb === "hook" ? "sync --quiet" : verb);
  }
}

async function share([first, ...others], control) {
  for (const home of [first, ...others]) await cloneAt(home, CLONE);
  for (const home of [first, control]) home.write(setUp(home));
  for (const line of ["import", "import .tool"]) await first.run(line);
  await first.run("track", { cwd: CLONE });
  assert.deepEqual(whatAgentsHave(first), whatAgentsHave(control), "nothing moves");
  await first.git(".", "init", "-q", "--bare", "remote.git");
  await first.git(KIT, "remote", "add", "origin", first.path("remote.git"));
  await first.run("push");
  for (const home of others) await home.run(`init file://${first.path("remote.git")} --apply`);
  for (const home of others) await home.run("track", { cwd: CLONE });
  for (const home of [first, ...others]) await home.run("config set cooldown 0");
}

const sequences = await fc.sample(fc.array(stepArbitrary, { minLength: 24, maxLength: 24 }), {
  seed: SEED,
  numRuns: RUNS,
});
for (const [run, steps] of sequences.entries()) {
  test(`three machines end with what a home without kitbag has (seed ${SEED}, run ${run})`, async (control) => {
    const homes = [new Home(), new Home(), new Home()];
    try {
      await share(homes, control);
      const world = new World(control, homes);
      for (const step of steps) await world.step(step);
      for (const index of [0, 1, 2, 0, 1]) {
        await world.step({ machine: index, edits: [], verb: "push", winner: "mine" });
      }
      for (const home of homes) {
        assert.deepEqual(whatAgentsHave(home), whatAgentsHave(control));
        assert.match((await home.run("status")).out, /^Disk +in sync$/m);
      }
      assert.ok(world.conflicts > 0, "the sequence has a real conflict");
    } finally {
      for (const home of homes) home.remove(".");
    }
  });
}
