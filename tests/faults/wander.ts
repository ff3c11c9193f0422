// Random verbs among hand edits and links. Each piece of the user's text holds a word of its own, MINE<number>X.
import { dirname, relative } from "node:path";
import { assert, ROOT, skill, test } from "../support/home.ts";
import { dice, QUICK, SEED } from "./support/settings.ts";

const [WALKS, STEPS] = QUICK ? [2, 25] : [12, 50];
const KIT = ".config/kitbag";
const JOURNAL = ".agents/kitbag/journal";
const SETTINGS = ".claude/settings.json";
const LINKABLE = [".claude", ".claude/skills", ".claude/commands", ".claude/CLAUDE.md", SETTINGS, ".codex"];
const WORD = /MINE\d+X/g;

/** Permissions do not bind root, so root runs as an ordinary user who owns the same files. */
const AS_USER = Deno.uid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : ["env"];

const VERBS = [
  `install claude codex --kit ${KIT}`,
  `install claude codex hook --kit ${KIT} --force`,
  "install hook",
  "sync",
  "sync",
  "sync --force",
  "import",
  "import --force",
  "import --force",
  "add ./source -y",
  "remove ./source -y",
  "disable tea",
  "enable tea",
  "uninstall codex -y",
  "uninstall hook -y",
  "uninstall --all",
  "undo -y",
];

function wordsByPath(texts) {
  return new Map(
    Object.entries(texts).flatMap(([path, text]) =>
      (text.match(WORD) ?? []).map((word) => [`${path} ${word}`, { path, word }])
    ),
  );
}

class Walk {
  log = [];
  /** Every word that the user wrote, and has not deleted. */
  words = new Set();
  /** The words that stand in the repository as our copies, each as "PATH WORD". */
  copies = new Set();
  #count = 0;

  constructor(home, roll) {
    this.home = home;
    this.pick = (list) => list[roll(list.length)];
  }

  word() {
    const word = `MINE${++this.#count}X`;
    this.words.add(word);
    return word;
  }

  isFile(path) {
    try {
      return Deno.statSync(this.home.path(path)).isFile;
    } catch {
      return false;
    }
  }

  /** By path, the text of each file, without following links. */
  texts(under) {
    const files = Object.entries(this.home.snapshot({ under })).filter(([, what]) => what !== "folder");
    return Object.fromEntries(files.map(([path, what]) => [path, what.replace(/^\d+ /, "")]));
  }

  async start() {
    const { home } = this;
    home.write({ "profiles/default.yaml": "sources: [{from: ., rule: true}]\n", "rules/calm.md": "Be calm.\n" }, KIT);
    home.write({ "source/skills/jam/SKILL.md": skill("jam") });
    home.write({
      ".claude/CLAUDE.md": `${this.word()}\n`,
      ".claude/skills/tea/SKILL.md": skill("tea", "Tea.", `${this.word()}\n`),
      ".claude/commands/ship.md": `${this.word()}\n`,
      [SETTINGS]: JSON.stringify({ permissions: { allow: [this.word(), this.word()] } }, null, 2),
      ".codex/AGENTS.md": `${this.word()}\n`,
    });
    await home.commit("dots");
    for (let links = 0; links < 3; links++) this.link();
    await this.verb(this.pick(["import --force", `install claude codex hook --kit ${KIT}`]));
  }

  /** Moves a file or folder into the repository and links to it, as a user does who starts to track it. */
  link() {
    const { home } = this;
    const path = this.pick(LINKABLE);
    if (!home.exists(path) || Deno.realPathSync(home.path(dirname(path))) !== home.path(dirname(path))) return;
    if (Object.values(home.snapshot({ under: path })).some((what) => what.startsWith("->"))) return;
    const target = `dots/${++this.#count}`;
    Deno.renameSync(home.path(path), home.path(target));
    home.write({ [path]: { link: relative(dirname(path), target) } });
    const imported = Object.values(this.texts(KIT)).join("\n");
    for (const [place, { word }] of wordsByPath(this.texts(target))) {
      if (imported.includes(word)) this.copies.add(place);
    }
    this.log.push(`link ${path} to ${target}`);
  }

  unlink() {
    const links = Object.entries(this.home.snapshot()).filter(([, what]) => what.startsWith("->"));
    const [path] = this.pick(links) ?? [];
    if (path === undefined) return;
    Deno.removeSync(this.home.path(path));
    this.log.push(`remove the link ${path}`);
  }

  #edit(path, change) {
    if (!this.isFile(path)) return;
    const word = this.word();
    this.home.edit(path, (text) => change(text, word));
    if (this.home.read(path).includes(word)) this.log.push(`write ${word} in ${path}`);
    else this.words.delete(word);
  }

  editText() {
    const path = this.pick([
      ...[".claude/CLAUDE.md", ".claude/commands/ship.md", ".claude/rules/kitbag-kit.md", ".codex/AGENTS.md"],
      ...[".claude/skills/tea/SKILL.md", ".claude/skills/jam/SKILL.md", ".agents/skills/jam/SKILL.md"],
    ]);
    this.#edit(path, (text, word) => `${text}${word}\n`);
  }

  editSettings() {
    this.#edit(SETTINGS, (text, word) => text.replace('"allow": [', `"allow": ["${word}", `).replace(/,\s*\]/, "]"));
  }

  editHook() {
    for (const path of [SETTINGS, ".codex/hooks.json"]) {
      this.#edit(path, (text, word) => text.replace(/--agent \w+/, `$& && echo ${word}`));
    }
  }

  /** The words on the disk, in the kit, and in the backups that are never pruned. */
  found() {
    const { home } = this;
    const texts = Object.values(this.texts("."));
    const records = home.exists(JOURNAL) ? home.list(`${JOURNAL}/transactions`) : [];
    const kept = records.flatMap((name) => home.json(`${JOURNAL}/transactions/${name}`).kept);
    const backups = kept.map((hash) => home.read(`${JOURNAL}/backups/${hash}`));
    return new Set([...texts, ...backups].join("\n").match(WORD));
  }

  async verb(line = this.pick(VERBS)) {
    const { home } = this;
    const before = this.texts("dots");
    const [program, ...prefix] = [...AS_USER, Deno.execPath(), "run", "-qA", `${ROOT}/mod.ts`];
    const { code, text } = await home.exec(program, [...prefix, ...line.split(" ")]);
    this.log.push(`kitbag ${line} (exit ${code})`);
    const story = (fault) => `${fault}, with --seed=${SEED}\n${this.log.join("\n")}\n${text}`;
    assert.doesNotMatch(text, /internal error/, story("it crashed"));
    const found = this.found();
    for (const word of this.words) assert.ok(found.has(word), story(`${word} is gone`));
    this.checkRepository(before, line, story);
  }

  /** Only our own copies may leave the repository, and with --force the edits to them. */
  checkRepository(before, line, story) {
    const [was, is] = [wordsByPath(before), wordsByPath(this.texts("dots"))];
    for (const [place, { path, word }] of was) {
      const isEdit = /kitbag/.test(path + before[path]) || `${dirname(path)}/.kitbag` in before ||
        [...this.copies].some((copy) => copy.startsWith(`${path} `));
      const mayGo = this.copies.has(place) || (isEdit && line.includes("--force") && !line.startsWith("import"));
      assert.ok(is.has(place) || mayGo, story(`${word} left ${path}`));
    }
    for (const place of is.keys()) if (!was.has(place)) this.copies.add(place);
  }
}

for (let index = 1; index <= WALKS; index++) {
  test(`random verbs, edits and links lose no text, and take none from a repository (${index})`, async (home) => {
    const walk = new Walk(home, dice(`wander ${index}`));
    await walk.start();
    for (let step = 0; step < STEPS; step++) {
      await walk
        [
          walk.pick(["verb", "verb", "verb", "verb", "verb", "link", "unlink", "editText", "editSettings", "editHook"])
        ]();
    }
    for (const line of ["sync", "uninstall --all"]) await walk.verb(line);
  });
}
