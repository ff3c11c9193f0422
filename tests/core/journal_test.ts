// kitbag's own records: kept out of git, small, readable, and never taken for empty.
import { apply, plan } from "../../mod.ts";
import { MAX_FILE_BYTES } from "../../src/base/disk.ts";
import { assert, KITBAG, ROOT, skill, test } from "../support/home.ts";
import { restore, savedStates } from "../support/saved_home.ts";

const OWN = ".agents/kitbag";
const JOURNAL = `${OWN}/journal`;
const converge = async (home, artifacts, { name = "demo", force = false } = {}) =>
  await apply(await plan(artifacts, { home: home.path(OWN), name, force }));
const note = (home, content, path = "note") => [{ kind: "file", path: home.path(path), content }];
const sizeOf = (home, folder) =>
  home.list(folder).reduce((sum, name) => sum + Deno.statSync(home.path(`${folder}/${name}`)).size, 0);

async function install(home) {
  home.write({ "kit/rules/a.md": "Rule.\n", "kit/skills/tea/SKILL.md": skill("tea") });
  await home.run("install codex --kit kit");
}

/** Runs the command, starting with `program`, that kitbag's output offers. */
async function follow(home, { text }, program) {
  const [, command] = new RegExp(`\`(${program} [^\`]+)\``).exec(text) ?? assert.fail(text);
  assert.equal((await home.exec("sh", ["-c", command])).code, 0);
}

test("kitbag's home ignores itself in git, also where it exists and a sync has nothing to do", async (home) => {
  await home.commit("dotfiles", { "agents/keep": "" });
  home.write({ ".agents": { link: "dotfiles/agents" } });
  await install(home);
  const staged = () => home.git("dotfiles", "status", "--porcelain", "-uall", "agents/kitbag");
  assert.equal(await staged(), "");
  // After this wait a sync is remembered, and the next ones are answered from the cache.
  await new Promise((resolve) => setTimeout(resolve, 2200));
  for (const line of ["sync", "sync", "sync --quiet", "hook session-start --agent codex"]) {
    home.remove(`${OWN}/.gitignore`);
    for (const dry of ["sync -n", "sync --check"]) await home.run(dry);
    assert.notEqual(await staged(), "");
    await home.run(line, { stdin: "{}" });
    assert.equal(await staged(), "", line);
  }
});

test("with the state deleted nothing is removed, and the remedy brings it back", async (home) => {
  await install(home);
  await home.run("disable tea");
  const [state, before] = [home.read(`${OWN}/state.json`), home.snapshot()];
  home.remove(`${OWN}/state.json`);
  await home.run("hook session-start --agent codex", { stdin: "{}" });
  await home.run("sync --quiet", { code: "any" });
  for (const line of ["sync --force", "uninstall --all", "install claude", "undo", "config set cap 3"]) {
    assert.match((await home.run(line, { code: 4 })).err, /state\.json: is missing/, line);
  }
  assert.deepEqual(home.snapshot(), before);
  await follow(home, await home.run("sync", { code: 4 }), "cp");
  assert.equal(home.read(`${OWN}/state.json`), state);
  home.remove(`${OWN}/state.json`);
  await follow(home, await home.run("sync", { code: 4 }), "echo");
  await home.run("install codex --kit kit");
});

test("undoing the first install out of turn leaves no frozen home", async (home) => {
  await install(home);
  home.write({ "kit/skills/pot/SKILL.md": skill("pot") });
  await home.run("sync");
  await home.run("undo 1");
  await home.run("sync");
  assert.ok(!home.exists(".agents/skills/pot"));
});

for (const writer of ["this version", "version 1"]) {
  test(`a damaged record of ${writer} names its exact copy`, async (home) => {
    if (writer === "version 1") restore(home, savedStates(home, "v1")("installed"));
    else {for (const step of [install, () => home.run("config set cap 3"), () => home.run("disable tea")]) {
        await step(home);
      }}
    for (const name of ["state.json", "config.json", "journal/receipts.json"]) {
      const text = home.read(`${OWN}/${name}`);
      for (const [line, damage] of [["sync --no-fetch", ""], ["undo", "{"]]) {
        home.write({ [`${OWN}/${name}`]: damage });
        await follow(home, await home.run(line, { code: 4 }), "cp");
        assert.equal(home.read(`${OWN}/${name}`), text);
      }
    }
  });
}

test("a journal and receipts past the limit of other files are read back", async (home) => {
  // Long names reach that size with few files.
  const deep = Array(3).fill("d".repeat(240)).join("/");
  const script = `import { apply, plan } from ${JSON.stringify(`${ROOT}/mod.ts`)};
    const file = (n) => ({ kind: "file", path: ${
    JSON.stringify(home.path(deep))
  } + "/" + n, content: "", label: "x".repeat(70000) });
    const rename = Deno.renameSync;
    if (Deno.args[0]) Deno.renameSync = (from, to) => /transactions/.test(to) ? Deno.kill(Deno.pid, "SIGKILL") : rename(from, to);
    await apply(await plan(Array.from({ length: 500 }, (_, n) => file(n)), { home: "${OWN}", name: "demo" }));`;
  home.write({ "big.ts": script });
  const run = (...args) =>
    home.exec(Deno.execPath(), ["run", "-qA", "--config", `${ROOT}/deno.json`, "big.ts", ...args]);
  assert.equal((await run("die")).code, 137);
  for (const name of ["pending.json", "receipts.json"]) {
    assert.ok(Deno.statSync(home.path(`${JOURNAL}/${name}`)).size > MAX_FILE_BYTES);
  }
  assert.match((await home.run("sync")).out, /rolled back/);
  assert.equal((await run()).code, 0);
  assert.match((await home.run("history")).out, /500 changes/);
  await home.run("undo");
  assert.deepEqual(home.list("."), [".agents", "big.ts"]);
});

test("a transaction keeps only what it changed in the records", async (home) => {
  const kept = [];
  for (let n = 0; n < 40; n++) {
    await converge(home, note(home, "ours", `note-${n}`), { name: `scope-${n}` });
    const copy = Deno.statSync(home.path(`${JOURNAL}/receipts.json`)).size;
    kept.push(sizeOf(home, `${JOURNAL}/backups`) + sizeOf(home, `${JOURNAL}/transactions`) - copy);
  }
  assert.ok(kept[39] - kept[38] < 1.2 * (kept[2] - kept[1]), kept.join());
  await home.run("undo 20");
  assert.equal(Object.keys(home.json(`${JOURNAL}/receipts.json`).scopes).length, 39);
});

for (const damage of ["{", '{"version": 1, "id": 2, "steps": [null], "changes": [], "kept": []}']) {
  test(`the transaction ${damage} blocks only its own undo, and keeps its backups`, async (home) => {
    const path = `${JOURNAL}/transactions/2.json`;
    for (const content of ["v1", "v2"]) await converge(home, note(home, content));
    const whole = home.read(path);
    home.write({ [path]: damage });
    assert.match((await home.run("undo", { code: 4 })).err, /2\.json.* undo 1`/s);
    for (let n = 0; n < 59; n++) await converge(home, note(home, `${n}`, "other"), { name: "other" });
    assert.match((await home.run("undo")).text, /2\.json/);
    assert.ok((await home.runJson("history")).transactions.length < 55);
    await follow(home, await home.run("history"), "mv");
    assert.doesNotMatch((await home.run("history")).text, /2\.json/);
    home.write({ [path]: whole });
    await home.run("undo 2");
    assert.equal(home.read("note"), "v1");
  });
}

test("undo reaches fifty steps back", async (home) => {
  for (let n = 1; n <= 60; n++) await converge(home, note(home, `v${n}`));
  for (let steps = 50; steps > 0; steps--) await home.run("undo");
  assert.equal(home.read("note"), "v10");
});

const AS_USER = ["--user", "--map-user=1000", "--map-group=1000"];
const canDisown = Deno.uid() === 0 &&
  new Deno.Command("sh", { args: ["-c", `unshare ${AS_USER.join(" ")} true`] }).outputSync().success;

(canDisown ? test : Deno.test.ignore)(
  "another user's transaction is named, and blocks no undo (needs root and user namespaces)",
  async (home) => {
    for (const content of ["v1", "v2"]) await converge(home, note(home, content));
    Deno.chownSync(home.path(`${JOURNAL}/transactions/1.json`), 12345, 12345);
    for (const verb of ["history", "undo"]) {
      const { code, text } = await home.exec("unshare", [
        ...AS_USER,
        ...KITBAG,
        verb,
      ]);
      assert.equal(code, 0, text);
      assert.match(text, /1\.json: cannot be read.*`sudo chown -R 1000 ~\/\.agents\/kitbag\/journal`/s);
    }
    assert.equal(home.read("note"), "v1");
  },
);
