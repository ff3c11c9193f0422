import { apply, plan } from "../../mod.ts";
import { assert, ROOT, test } from "../support/home.ts";

const bytes = (text) => new TextEncoder().encode(text);
const options = (home, force = false) => ({ home: home.path(".agents/kitbag"), name: "demo", force });
const converge = async (home, artifacts, force) => await apply(await plan(artifacts, options(home, force)));

const MINE = {
  "notes.md": "mine\r\n",
  "settings.json": '{\n\t"model": "x",\n\t"allow": ["a"]\n}',
  "config.toml": "# mine\n[mcp_servers.kettle]\nwait = 30 # seconds\n",
  "provider.env": "export A='1'\n",
  "taken": "mine",
  "tree/own": "mine",
};

function everyKind(home, version) {
  const at = home.path;
  return [
    { kind: "block", path: at("notes.md"), name: "demo", text: version },
    { kind: "entry", path: at("settings.json"), format: "json", key: ["model"], value: version },
    {
      kind: "entry",
      path: at("settings.json"),
      format: "json",
      key: ["allow"],
      item: { equals: version },
      value: version,
    },
    {
      kind: "entry",
      path: at("config.toml"),
      format: "toml",
      key: ["mcp_servers", "teapot"],
      value: { command: version },
    },
    { kind: "entry", path: at("provider.env"), format: "env", key: ["B"], value: version },
    { kind: "file", path: at("taken"), content: version },
    { kind: "link", path: at("new/deep/link"), target: version },
    { kind: "folder", path: at("tree"), files: new Map([[`${version}/a`, { bytes: bytes(version) }]]) },
  ];
}

test("a script installs, updates and removes every kind of artifact, and the bytes come back", async (home) => {
  home.write(MINE);
  const original = home.snapshot();
  await assert.rejects(plan(everyKind(home, "v1"), options(home)), { exit: 6 });
  await converge(home, everyKind(home, "v1"), true);
  await converge(home, everyKind(home, "v2"));
  assert.deepEqual(home.json("settings.json"), { model: "v2", allow: ["a", "v2"] });
  assert.equal(await converge(home, everyKind(home, "v2")), undefined);
  await converge(home, []);
  assert.deepEqual(home.snapshot(), original);
});

/** Makes the nth call that changes the disk throw, and tells whether there was one. */
async function withFailingWrite(nth, work) {
  const names = ["writeFileSync", "renameSync", "mkdirSync", "symlinkSync", "removeSync"];
  const originals = Object.fromEntries(names.map((name) => [name, Deno[name]]));
  let calls = 0;
  for (const name of names) {
    Deno[name] = (...args) => {
      if (++calls === nth) throw new Error("No space left on device");
      return originals[name](...args);
    };
  }
  try {
    await work();
    return false;
  } catch (error) {
    assert.equal(error.exit, 4, error.stack);
    return true;
  } finally {
    Object.assign(Deno, originals);
  }
}

test("a failed write at any step of an install, update or removal rolls it back", async (home) => {
  home.write(MINE);
  for (const artifacts of [everyKind(home, "v1"), everyKind(home, "v2"), []]) {
    const before = home.snapshot();
    let nth = 1;
    for (; await withFailingWrite(nth, () => converge(home, artifacts, true)); nth++) {
      assert.deepEqual(home.snapshot(), before, `write ${nth}`);
      assert.ok(!home.exists(".agents/kitbag/journal/pending.json"));
    }
    assert.ok(nth > 20, `only ${nth} writes`);
    assert.notDeepEqual(home.snapshot(), before);
  }
});

test("a run killed before any rename is repaired by the next one", async (home) => {
  home.write(MINE);
  const original = home.snapshot();
  home.write({
    ".agents/kitbag/die.ts": `
      import { apply, plan } from ${JSON.stringify(`${ROOT}/mod.ts`)};
      const bytes = ${bytes}, everyKind = ${everyKind}, rename = Deno.renameSync;
      let left = Number(Deno.args[0]);
      Deno.renameSync = (...args) => --left ? rename(...args) : Deno.kill(Deno.pid, "SIGKILL");
      const home = { path: (path) => Deno.cwd() + "/" + path };
      await apply(await plan(everyKind(home, "v1"), { home: ".agents/kitbag", name: "demo", force: true }));`,
  });
  let nth = 1;
  const script = ["run", "-qA", "--config", `${ROOT}/deno.json`, ".agents/kitbag/die.ts"];
  for (; (await home.exec(Deno.execPath(), [...script, String(nth)])).code === 137; nth++) {
    await home.run("sync");
    assert.deepEqual(home.snapshot(), original, `rename ${nth}`);
  }
  assert.ok(nth > 10, `only ${nth} renames`);
});

test("a file that changed between plan and apply is not overwritten", async (home) => {
  home.write(MINE);
  const planned = await plan(everyKind(home, "v1"), options(home, true));
  home.write({ "settings.json": '{"theirs": 1}' });
  const before = home.snapshot();
  await assert.rejects(apply(planned), /changed by another program/);
  assert.deepEqual(home.snapshot(), before);
});

test("an unparsable settings file is never read as empty", async (home) => {
  for (const text of ['{"model": "x" "env": {}}', "[]"]) {
    home.write({ "settings.json": text });
    const entry = { kind: "entry", path: home.path("settings.json"), format: "json", key: ["a"], value: 1 };
    await assert.rejects(plan([entry], options(home)), ({ exit, details }) => exit === 4 && details.line === 1);
  }
});

test("diffs show our entry alone, with credentials masked", async (home) => {
  home.write({ "a.json": '{"theirs": "private-words"}' });
  const value = { env: { API_TOKEN: "hunter2" }, url: "https://me:hunter2@host.invalid/" };
  const { changes } = await plan(
    [{ kind: "entry", path: home.path("a.json"), format: "json", key: ["ours"], value }],
    options(home),
  );
  assert.match(changes[0].diff.after, /API_TOKEN/);
  assert.doesNotMatch(JSON.stringify(changes), /hunter2|private-words/);
});

test("old transactions are pruned, but not the only copy of a user's text", async (home) => {
  home.write({ taken: "only copy" });
  for (let n = 0; n < 70; n++) {
    await converge(home, [{ kind: "file", path: home.path("taken"), content: `v${n}` }], true);
  }
  const ids = (await home.runJson("history")).transactions.map(({ id }) => id);
  assert.ok(ids.length < 60 && ids.includes(1) && !ids.includes(2));
  await converge(home, []);
  assert.equal(home.read("taken"), "only copy");
});

test("a block moves to a new comment syntax, and what cannot work is refused or left", async (home) => {
  home.write({ "notes": "mine\n", "dots/f": "mine", "cfg": { link: "dots" } });
  const before = home.snapshot();
  const block = { kind: "block", path: home.path("notes"), name: "demo", text: "Hi." };
  await converge(home, [block]);
  await converge(home, [{ ...block, comment: { open: "#" } }]);
  assert.match(home.read("notes"), /^mine\n\n# kitbag:begin[^<]*$/);
  await converge(home, [{ kind: "link", path: home.path("cfg/f"), target: home.path("dots/f") }], true);
  assert.deepEqual(home.snapshot(), before);
  await assert.rejects(converge(home, [{ ...block, above: "(" }]), { exit: 1 });
  const entry = { kind: "entry", path: home.path("a.json"), format: "json" };
  await assert.rejects(converge(home, [{ ...entry, key: ["a"], value: {} }, { ...entry, key: ["a", "b"], value: 1 }]), {
    exit: 6,
  });
});
