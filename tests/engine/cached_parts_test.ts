// Deleting cache/ never changes a result.
import { hash } from "../../src/base/hash.ts";
import { assert, skill, test } from "../support/home.ts";

const CACHE = ".agents/kitbag/cache";
const MANIFEST = "kit/profiles/default.yaml";
const [SOURCE, COPY] = ["kit/skills/tea", ".agents/skills/tea"];
const manifest = (entry, rest = "") =>
  `installers: [claude, codex]\nsources: [{ from: ., rule: true, ${entry} }]\n${rest}`;
const drop = (path) => (home) => home.exists(path) && home.remove(path);
const put = (path, make) => (home, n) => {
  drop(path)(home);
  home.write({ [path]: make(n) });
};

const EDITS = {
  "a rule": put("kit/rules/a.md", (n) => `Rule ${n}.\n`),
  "a skill's text": put(`${SOURCE}/SKILL.md`, (n) => skill("tea", `Brews ${n}.`, "See ../pot/notes.md and kit:pot.\n")),
  "a file deep in a skill": put(`${SOURCE}/references/deep/b.md`, (n) => `Deep ${n}, for {{kitbag.vars.who}}.\n`),
  "that file goes": drop(`${SOURCE}/references/deep`),
  "a hidden character": put("kit/skills/pot/notes.md", () => "Pour\u200B.\n"),
  "it is mended": put("kit/skills/pot/notes.md", (n) => `Pour ${n}.\n`),
  "a script's mode": put(`${SOURCE}/run.sh`, (n) => ({ text: "#!/bin/sh\n", mode: n % 2 ? 0o755 : 0o644 })),
  "a link in a skill": put(`${SOURCE}/rule.md`, () => ({ link: "../../rules/a.md" })),
  "that link goes": drop(`${SOURCE}/rule.md`),
  "a neighbour is renamed": put(MANIFEST, (n) => manifest(`rename: { pot: urn${n} }`, "vars: { who: Ann }\n")),
  "a variable": put(MANIFEST, (n) => manifest("", `vars: { who: Bo${n} }\n`)),
  "a hand edit": put(`${COPY}/references/a.md`, (n) => `Mine ${n}.\n`),
  "a copy loses a file": drop(`${COPY}/references/a.md`),
  "a copy gains a file": put(".claude/skills/tea/references/own.md", (n) => `Own ${n}.\n`),
  "a copy goes": drop(COPY),
  "a new setting": put(".claude/settings.json", (n) => `{ "cleanupPeriodDays": ${n + 1} }`),
  "a new skill of the user's": put(".claude/skills/cup/SKILL.md", (n) => skill("cup", `Holds ${n}.`)),
};

for (const seed of [1, 2]) {
  test(`every kind of edit, in the order of seed ${seed}, is seen the same with and without the cache`, async (home) => {
    home.write({
      [MANIFEST]: manifest("", "vars: { who: Ann }\n"),
      "kit/rules/a.md": "Rule.\n",
      [`${SOURCE}/SKILL.md`]: skill("tea", "Brews.", "See ../pot/notes.md.\n"),
      [`${SOURCE}/references/a.md`]: "Steep.\n",
      "kit/skills/pot/SKILL.md": skill("pot"),
    });
    // With the clock ahead, every file is old enough to be remembered.
    const run = (...words) => home.runJson(words, { code: "any", aheadMs: 5000 });
    const look = async () => [await run("sync", "-n"), await run("diff"), await run("status")];
    await run("install", "--kit", "kit");
    await run("sync");
    await run("status");
    assert.ok(home.list(CACHE).some((name) => name.startsWith("status-")), "status is remembered");
    assert.ok(home.list(CACHE).some((name) => /"tree"/.test(home.read(`${CACHE}/${name}`))), "parts are remembered");

    const names = Object.keys(EDITS);
    const ranks = new Map(names.map((name) => [name, hash(`${seed} ${name}`)]));
    const order = names.toSorted((a, b) => ranks.get(a).localeCompare(ranks.get(b)));
    for (const [step, name] of order.entries()) {
      EDITS[name](home, step);
      const cached = await look();
      Deno.renameSync(home.path(CACHE), home.path("aside"));
      assert.deepEqual(cached, await look(), name);
      drop(CACHE)(home);
      Deno.renameSync(home.path("aside"), home.path(CACHE));
      assert.deepEqual((await run("sync")).changes, cached[0].changes, name);
      // A refusal would hide every later edit.
      if (name === "a hidden character") EDITS["it is mended"](home, step);
      await run("sync");
      await run("status");
    }
  });
}

const AFTER_AN_IDLE_IMPORT = {
  "a new skill": { ".claude/skills/cup/SKILL.md": skill("cup") },
  "a new file deep in a skill": { ".claude/skills/tea/references/b.md": "Stir.\n" },
  "an edited rule": { ".claude/rules/a.md": "Rule, edited.\n" },
  "a new setting": { ".claude/settings.json": '{ "cleanupPeriodDays": 3, "verbose": true }' },
  "a new server": { ".claude.json": '{ "mcpServers": { "pot": { "command": "pot" } } }' },
  "a new agent": { ".codex/AGENTS.md": "Be brief.\n" },
  "an edit in the kit": { ".config/kitbag/skills/tea/references/a.md": "Steep longer.\n" },
};

test("an import with nothing to do is remembered until anything changes", async (home) => {
  home.write({
    ".claude/rules/a.md": "Rule.\n",
    ".claude/settings.json": '{ "cleanupPeriodDays": 3 }',
    ".claude/skills/tea/SKILL.md": skill("tea"),
    ".claude/skills/tea/references/a.md": "Steep.\n",
    ".claude/odd.bin": "?",
  });
  const run = () => home.runJson("import", { aheadMs: 5000 });
  await run();
  for (const [name, files] of Object.entries(AFTER_AN_IDLE_IMPORT)) {
    home.remove(CACHE);
    const idle = await run();
    const stored = `${CACHE}/${home.list(CACHE).find((each) => each.startsWith("import-"))}`;
    home.edit(stored, (text) => text.replace("may not be configuration", "were recalled"));
    assert.equal(
      JSON.stringify(await run()),
      JSON.stringify(idle).replace("may not be configuration", "were recalled"),
    );
    home.write(files);
    assert.notDeepEqual((await run()).changes, [], name);
  }
});
