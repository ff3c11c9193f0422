// Random changes on two machines, with pushes and updates between them, all reach both.
import * as fc from "../support/fast_check.ts";
import { assert, skill } from "../support/home.ts";
import { allow, allowed, editSettings, KIT, revoke, SETTINGS, twoMachines } from "../support/two_machines.ts";

const SEED = Number(Deno.env.get("KITBAG_TEST_SEED") ?? 7);
const RUNS = Number(Deno.env.get("KITBAG_TEST_RUNS") ?? 2);
const SCRIPT = (name) => `.claude/hooks/${name}.sh`;
const SKILL = (name) => `.claude/skills/${name}`;

/** By kind, how to read one thing and how to change it. No value means that it is not there. */
const KINDS = {
  permission: {
    read: (home, name) => allowed(home).includes(`Bash(${name})`) || undefined,
    write: (home, name, value) => (value ? allow : revoke)(home, `Bash(${name})`),
  },
  setting: {
    read: (home, name) => home.json(SETTINGS).env?.[name],
    write: (home, name, value) => editSettings(home, (all) => all.env = { ...all.env, [name]: value }),
  },
  skill: {
    read: (home, name) => home.exists(SKILL(name)) ? /v\d+/.exec(home.read(`${SKILL(name)}/SKILL.md`))[0] : undefined,
    write: (home, name, value) =>
      value
        ? home.write({ [`${SKILL(name)}/SKILL.md`]: skill(name, "Does it.", `${value}\n`) })
        : home.remove(SKILL(name)),
  },
  script: {
    read: (home, name) => home.exists(SCRIPT(name)) ? /v\d+/.exec(home.read(SCRIPT(name)))[0] : undefined,
    write: (home, name, value) =>
      value
        ? home.write({ [SCRIPT(name)]: { text: `#!/bin/sh\necho ${value}\n`, mode: 0o755 } })
        : home.remove(SCRIPT(name)),
  },
};
const THINGS = Object.keys(KINDS).flatMap((kind) => ["one", "two"].map((name) => `${kind} ${name}`));

const stepArbitrary = fc.record({
  machine: fc.constantFrom(0, 1),
  changes: fc.array(fc.record({ thing: fc.constantFrom(...THINGS), removes: fc.boolean() }), {
    minLength: 2,
    maxLength: 4,
  }),
  verb: fc.constantFrom("push", "push", "update"),
});

function read(home, thing) {
  const [kind, name] = thing.split(" ");
  return KINDS[kind].read(home, name);
}

const sequences = await fc.sample(fc.array(stepArbitrary, { minLength: 10, maxLength: 10 }), {
  seed: SEED,
  numRuns: RUNS,
});
for (const [run, steps] of sequences.entries()) {
  twoMachines(
    `random changes on two machines converge, and none is lost (seed ${SEED}, run ${run})`,
    async (...homes) => {
      const [wanted, unpushed, log] = [new Map(), [new Set(), new Set()], []];
      let version = 0;
      for (const { machine, changes, ...step } of steps) {
        let { verb } = step;
        const home = homes[machine];
        for (const { thing, removes } of changes) {
          // A change to what the other machine has changed, unseen here, would be a real conflict.
          const present = read(home, thing);
          if (unpushed[1 - machine].has(thing) || present !== wanted.get(thing)) continue;
          const [kind, name] = thing.split(" ");
          const value = present && (removes || kind === "permission")
            ? undefined
            : kind === "permission" || `v${++version}`;
          // A skill that was deleted and written anew has lost our marker. A push takes it, and an update refuses.
          if (kind === "skill" && !present && unpushed[machine].has(thing)) verb = "push";
          KINDS[kind].write(home, name, value);
          wanted.set(thing, value);
          unpushed[machine].add(thing);
          log.push(`${machine}: ${thing} = ${value}`);
        }
        log.push(`${machine}: ${verb}`);
        const { code, text } = await home.run(verb, { code: "any" });
        assert.equal(code, 0, [...log, text].join("\n"));
        for (const thing of THINGS.filter((each) => !unpushed[1 - machine].has(each))) {
          assert.equal(read(home, thing), wanted.get(thing), [thing, ...log, text].join("\n"));
        }
        if (verb === "push") unpushed[machine].clear();
      }
      for (const home of [...homes, homes[0]]) await home.run("push");
      for (const home of homes) {
        assert.deepEqual(
          THINGS.map((thing) => read(home, thing)),
          THINGS.map((thing) => wanted.get(thing)),
          log.join("\n"),
        );
        assert.deepEqual((await home.runJson("status")).counts, { toMachine: 0, toKit: 0 });
      }
      assert.equal(...await Promise.all(homes.map((home) => home.git(KIT, "rev-parse", "HEAD"))));
    },
    { [SCRIPT("kept")]: { text: "#!/bin/sh\n", mode: 0o755 } },
  );
}
