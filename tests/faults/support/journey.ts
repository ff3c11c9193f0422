// A lived-in home, and the four runs that every fault is tried on.
import { canonicalJson } from "../../../src/base/json.ts";
import { assert, ROOT, skill } from "../../support/home.ts";

export const KITBAG = ["run", "-qA", "--preload", `${import.meta.dirname}/saboteur.ts`, `${ROOT}/mod.ts`];
export const SETTINGS = ".claude/settings.json";
export const PENDING = ".agents/kitbag/journal/pending.json";

const OWN = {
  ".codex/AGENTS.md": { link: "../notes/agents.md" },
  "notes/agents.md": "MINE-notes\r\nwithout a final newline",
  ".codex/config.toml": { text: '# MINE-toml\nmodel = "x"\n', mode: 0o600 },
  [SETTINGS]: '{\n\t"theme": "MINE-theme",\n\t"permissions": { "allow": ["Read"] }\n}\n',
  ".claude.json": '{"userID":"MINE-id"}',
  ".claude/skills/own/SKILL.md": skill("own", "MINE-own"),
  // These two are in the way, and are taken over.
  ".claude/skills/tea/SKILL.md": skill("tea", "MINE-tea"),
  ".toolrc": "MINE-rc\n",
};
export const OWN_TEXTS = JSON.stringify(OWN).match(/MINE-[a-z]+/g);

const profile = (home, version) => `
installers: [claude, codex]
sources: [{ from: "file://${home.path("upstream")}", rule: true }]
hooks: [session-start]
mcp: { docs: { command: docs-${version} } }
claude: { settings: { permissions: { allow: [Tool${version}] } } }
files: { ~/.toolrc: { template: toolrc }, ~/.config/tool/${version}: { template: toolrc } }
`;

async function publish(home, version) {
  home.write({ "kit/profiles/default.yaml": profile(home, version), "kit/toolrc": `${version}\n` });
  if (home.exists("upstream/skills")) home.remove("upstream/skills");
  await home.commit("upstream", {
    "rules/style.md": `Style ${version}.\n`,
    "skills/tea/SKILL.md": skill("tea", `Brews ${version}.`),
    [`skills/tea/scripts/${version}`]: { text: "#!/bin/sh\n", mode: 0o755 },
    [`skills/only-${version}/SKILL.md`]: skill(`only-${version}`),
    [`skills/only-${version}/notes/long.md`]: "A line.\n".repeat(2000),
  });
}

export const VERBS = {
  install: ["install", "--kit", "kit", "--force"],
  update: ["update"],
  uninstall: ["uninstall", "--all"],
  undo: ["undo", "2"],
};

/** Brings an empty home to the moment before `verb`. */
export async function leadUpTo(home, verb) {
  home.write(OWN);
  await publish(home, "v1");
  if (verb === "install") return;
  await home.run(VERBS.install);
  if (verb === "uninstall") return;
  await publish(home, "v2");
  if (verb === "undo") await home.run(VERBS.update);
}

/** When a machine met its kit differs from run to run. */
const TIME = /(?<="metKitAt": ")[^"]+/;

/** The user's files and kitbag's records of them. A record is taken back key by key, so its order may change. */
export function stateOf(home) {
  const records = ["state.json", "config.json", "journal/receipts.json"].map((name) => `.agents/kitbag/${name}`);
  return {
    ...home.snapshot(),
    ...home.exists(".agents/kitbag/bin") && home.snapshot({ under: ".agents/kitbag/bin" }),
    ...Object.fromEntries(
      records.filter((path) => home.exists(path)).map((
        path,
      ) => [path, canonicalJson(home.json(path), 2).replace(TIME, "")]),
    ),
  };
}

export function assertNothingLeft(home, message) {
  const litter = /\/\.kitbag-tmp-|\/pending\.json|\.new$|\/partial$/;
  assert.deepEqual(Object.keys(home.snapshot({ all: true })).filter((path) => litter.test(`/${path}`)), [], message);
}

/** Does the run once, undisturbed, and gives what it does. `rewind` puts the home back to before it. */
export async function rehearse(home, verb, spare) {
  const copy = async (from, to) => assert.equal((await home.exec("cp", ["-a", from, to], { cwd: "/" })).code, 0);
  await leadUpTo(home, verb);
  await copy(home.dir, `${spare}/home`);
  const [before, start] = [stateOf(home), performance.now()];
  const run = await home.exec(Deno.execPath(), [...KITBAG, ...VERBS[verb]], { env: { FAULT_LOG: `${spare}/calls` } });
  assert.equal(run.code, 0, run.text);
  const [duration, after] = [performance.now() - start, stateOf(home)];
  assert.notDeepEqual(after, before);
  async function rewind() {
    home.remove(".");
    await copy(`${spare}/home`, home.dir);
  }
  return { before, after, duration, calls: Deno.readTextFileSync(`${spare}/calls`).trimEnd().split("\n"), rewind };
}

export async function withSpareFolder(work, dir = undefined) {
  const spare = Deno.makeTempDirSync({ prefix: "kitbag-faults-", dir });
  try {
    return await work(spare);
  } finally {
    Deno.removeSync(spare, { recursive: true });
  }
}
