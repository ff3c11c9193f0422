// Any sequence of verbs leaves the disk as a fresh install of the same intent would.
import * as fc from "../support/fast_check.ts";
import { memory, publish } from "../support/git_server.ts";
import { assert, Home, skill, test } from "../support/home.ts";

const SOURCES = ["north", "south"];
const AGENTS = ["claude", "codex"];
const KINDS = ["skill", "rule", "memory"];
const OWN = { ".codex/AGENTS.md": "Mine\n", "shop/AGENTS.md": "Ours\n", "shop/.git/HEAD": "ref: refs/heads/main\n" };
const SEED = Number(Deno.env.get("KITBAG_TEST_SEED") ?? 7);
const RUNS = Number(Deno.env.get("KITBAG_TEST_RUNS") ?? 4);

const content = (source, version) => ({
  [`skills/${source}-skill/SKILL.md`]: skill(`${source}-skill`, `Version ${version}.`),
  [`skills/${source}-skill/v${version}.txt`]: "",
  [`rules/${source}-rule.md`]: `Rule of ${source}, version ${version}.\n`,
  [`memories/${source}-memory.md`]: memory(`${source}-memory`, `Version ${version}.\n`),
});

const stepArbitrary = fc.record({
  verb: fc.constantFrom(..."add add remove drop disable enable link unlink update update sync undo".split(" ")),
  source: fc.constantFrom(...SOURCES),
  agents: fc.subarray(AGENTS, { minLength: 1 }),
  kind: fc.constantFrom(...KINDS),
  rule: fc.constantFrom(true, true, false),
  copy: fc.boolean(),
});

/** The test's own account of the intent: by source, its options, its commit, and what is skipped or disabled. */
class Model {
  intent = {};
  earlier = [];

  constructor(home, heads) {
    Object.assign(this, { home, heads });
  }

  /** Changes the intent as the step should, and gives its command line. A step that cannot apply adds the source. */
  async lineFor({ verb, source, agents, kind, rule, copy }, version) {
    const [entry, item, name] = [this.intent[source], `${source}-${kind}`, `acme/${source}`];
    const installed = KINDS.filter((each) => each === "skill" || entry?.rule).map((each) => `${source}-${each}`)
      .filter((each) => entry?.agents.length && !entry.skip.includes(each));
    const without = (list, ...gone) => list.filter((each) => !gone.includes(each));
    if (!entry || verb === "add") {
      const { skip = [], disabled = [] } = entry ?? {};
      [rule, copy] = [rule || Boolean(entry?.rule), copy || Boolean(entry?.copy)];
      this.intent[source] = { agents, rule, copy, skip, disabled, commit: this.heads[source] };
      return `add ${name} -a ${agents}${rule ? " --rule" : ""}${copy ? " --copy" : ""}`;
    }
    if (verb === "update") {
      this.home.remove(`hub/${name}/skills`);
      entry.commit = this.heads[source] = await publish(this.home, name, content(source, version));
      return `update ${name}`;
    }
    if (verb === "link" || verb === "unlink") {
      entry.agents = [...without(entry.agents, ...agents), ...verb === "link" ? agents : []].sort();
      return `${verb} ${name} -a ${agents}`;
    }
    if (verb === "remove") {
      delete this.intent[source];
      return `remove ${name} -y`;
    }
    if (verb === "sync" || !installed.includes(item) || (verb === "drop" && installed.length < 2)) return "sync";
    entry.disabled = [...without(entry.disabled, item), ...verb === "disable" ? [item] : []];
    if (verb !== "drop") return `${verb} ${item}`;
    entry.skip.push(item);
    return `remove ${item} -y`;
  }

  async take(step, version, scope) {
    if (step.verb === "undo" && this.earlier.length > 0) {
      this.intent = this.earlier.pop();
      return await this.home.run("undo");
    }
    const before = structuredClone(this.intent);
    const line = await this.lineFor({ ...step, verb: step.verb === "undo" ? "sync" : step.verb }, version);
    if ((await this.home.runJson(`${line} ${scope}`)).changes.length > 0) this.earlier.push(before);
  }
}

async function installFresh(home, intent, scope) {
  for (const [source, { agents, rule, copy, skip, disabled, commit }] of Object.entries(intent)) {
    if (agents.length === 0) continue;
    const leftOut = [...skip, ...disabled];
    if (leftOut.length === KINDS.length) continue;
    const flags = [rule && "--rule", copy && "--copy", leftOut.length && `--skip=${leftOut}`].filter(Boolean);
    await home.run(["add", `acme/${source}`, scope, "-a", `${agents}`, "--pin", commit, ...flags]);
  }
}

/** Blocks follow the order of adding, a link's target is told by its content, and homes differ by their path. */
function disk(home) {
  const files = Object.entries(home.snapshot()).filter(([path]) => !/^hub|^\.gitconfig/.test(path));
  return Object.fromEntries(files.map(([path, seen]) => {
    const text = (seen.startsWith("->") ? `-> ${home.read(path)}` : seen).replaceAll(home.dir, "~").replace(
      /sha=\w+/g,
      "",
    );
    return [path, path.endsWith("AGENTS.md") ? text.split(/\n*(?=<!-- kitbag:begin)|\n$/).sort() : text];
  }));
}

const sequences = await fc.sample(fc.array(stepArbitrary, { minLength: 14, maxLength: 14 }), {
  seed: SEED,
  numRuns: RUNS,
});
for (const [run, steps] of sequences.entries()) {
  const scope = run % 2 === 0 ? "-g" : "-p";
  test(`random verbs ${scope} end as a fresh install does (seed ${SEED}, run ${run})`, async (home) => {
    const [fresh, heads] = [new Home(), {}];
    try {
      for (const source of SOURCES) heads[source] = await publish(home, `acme/${source}`, content(source, 0));
      for (const each of [home, fresh]) {
        each.write({ ...OWN, ".gitconfig": home.read(".gitconfig") });
        each.cwd = "shop";
      }
      const [untouched, model] = [disk(home), new Model(home, heads)];
      for (const [index, step] of steps.entries()) await model.take(step, index + 1, scope);
      await installFresh(fresh, model.intent, scope);
      assert.deepEqual(disk(home), disk(fresh), JSON.stringify(steps));
      await home.run(`remove --all ${scope}`);
      assert.deepEqual(disk(home), untouched);
    } finally {
      fresh.remove(".");
    }
  });
}
