// A made-up set-up, and the things in it that people and agents change. Each can be read and written in any home.
import { parse, stringify } from "smol-toml";
import { skill } from "./home.ts";
import { entryOf, memoryOf } from "./tracked.ts";

const SETTINGS = ".claude/settings.json";
const CONFIG = ".codex/config.toml";
export const CLONE = "code/app";
const LOCAL = `${CLONE}/.claude/settings.local.json`;
const inMemory = (name) => (home) => `${memoryOf(home, CLONE)}/${name}`;
const slots = (mark) => ["one", "two", "three"].map((slot) => `${mark} ${slot}: v0\n\n`).join("");
const script = (body) => ({ text: `#!/bin/sh\n${body}`, mode: 0o755 });
const hook = (command) => ({ hooks: [{ type: "command", command }] });

export const setUp = ({ dir, path }) => ({
  [inMemory("MEMORY.md")({ path })]: entryOf("build"),
  [inMemory("build.md")({ path })]: `---\nname: build\n---\n${slots("-")}It is in ${dir}/${CLONE}.\n`,
  [LOCAL]: JSON.stringify({ permissions: { allow: ["Read", "Grep", "Glob", "Bash(ls)", "Bash(own)"] } }),
  [`${CLONE}/.claude/rules/mine.md`]: slots("-"),
  ".claude/CLAUDE.md": `# Mine\n\n${slots("-")}Notes are in ${dir}/notes.`,
  ".claude/rules/style.md": slots("-").replaceAll("\n", "\r\n"),
  ".claude/skills/tea/SKILL.md": skill("tea", "Brews.", slots("-")),
  ".claude/skills/tea/pour.sh": script("true\n"),
  ".claude/skills/named-v0/SKILL.md": skill("named-v0"),
  ".claude/skills/pot": { link: "../../.agents/skills/pot" },
  ".claude/commands/ship.md": "Ship it.\n",
  ".claude/agents/helper.md": skill("helper", "Helps.", slots("-")),
  ".claude/hooks/done.sh": script(`cd ${dir}/work\n\n${slots("#")}`),
  ".claude/hooks/plain.sh": "true\n",
  ".agents/skills/pot/SKILL.md": skill("pot", "Holds.", slots("-")),
  ".codex/AGENTS.md": `# Codex\n\n${slots("-")}`,
  ".codex/rules/default.rules": 'prefix_rule(pattern=["ls"], decision="allow")\n',
  ".tool/conf": slots("#"),
  ".claude.json": JSON.stringify({ userID: "someone", mcpServers: { docs: { command: "docs" } } }),
  [SETTINGS]: JSON.stringify({
    permissions: { allow: Array.from({ length: 12 }, (_, index) => `Bash(tool${index})`), deny: ["Read(./keys)"] },
    env: { KEPT: "1" },
    hooks: { Stop: [hook(`${dir}/.claude/hooks/done.sh v0`)] },
  }),
  [CONFIG]: `# Mine\n${["a", "b", "c", "d"].map((name) => `kept_${name} = 1\n`).join("")}`,
});

const textOf = (home, path) => home.exists(path) ? home.read(path) : undefined;
const versionIn = (text) => text && /v\d+/.exec(text)?.[0];

function line(path, slot) {
  const pattern = new RegExp(`(?<=${slot}: )v\\d+`);
  const pathIn = typeof path === "string" ? () => path : path;
  return {
    read: (home) => pattern.exec(home.read(pathIn(home)))[0],
    write: (home, value) => home.edit(pathIn(home), (text) => text.replace(pattern, value)),
  };
}

/** `whole` is what goes when the thing is deleted. */
function file(path, content, whole = path) {
  return {
    mayGo: true,
    read: (home) => versionIn(textOf(home, path)),
    write: (home, value) => value ? home.write({ [path]: content(value) }) : home.remove(whole),
  };
}

/** An agent saves the whole file anew, as its own library spells it. */
function entry(path, read, write) {
  const [load, save] = path.endsWith(".toml")
    ? [parse, stringify]
    : [JSON.parse, (data) => JSON.stringify(data, null, 2)];
  return {
    mayGo: true,
    read: (home) => read(load(home.read(path))),
    write: (home, value) =>
      home.edit(path, (text) => {
        const data = load(text);
        write(data, value, home);
        return save(data);
      }),
  };
}

const member = (path, holder, name, spell = (value) => value) =>
  entry(path, (data) => versionIn(JSON.stringify((holder ? data[holder] : data)?.[name])), (data, value) => {
    const map = holder ? data[holder] ??= {} : data;
    if (value) map[name] = spell(value);
    else delete map[name];
  });

/** A note with its line of the index. Two machines that write one at once rightly end with both texts. */
const learned = (name) => ({
  mayGo: true,
  isExclusive: true,
  read: (home) => versionIn(textOf(home, inMemory(`${name}.md`)(home))),
  write(home, value) {
    const path = inMemory(`${name}.md`)(home);
    if (value) home.write({ [path]: `${value}\n` });
    else home.remove(path);
    home.edit(inMemory("MEMORY.md")(home), (text) => text.replace(entryOf(name), "") + (value ? entryOf(name) : ""));
  },
});

const permission = (rule, path = SETTINGS) => ({
  ...entry(path, ({ permissions }) => permissions.allow.includes(rule) || undefined, ({ permissions }, value) => {
    permissions.allow = [...permissions.allow.filter((each) => each !== rule), ...value ? [rule] : []];
  }),
  isSwitch: true,
});

const execBit = (path) => ({
  isSwitch: true,
  read: (home) => (home.mode(path) & 0o100) !== 0 || undefined,
  write: (home, value) => Deno.chmodSync(home.path(path), value ? 0o755 : 0o644),
});

/**
 * By name, each thing. A switch is on or off, and any other has a version. One that `isExclusive` is replaced when it
 * changes, so two machines that change it at once rightly end with both.
 */
export const THINGS = {
  "instructions, top": line(".claude/CLAUDE.md", "one"),
  "instructions, end": line(".claude/CLAUDE.md", "three"),
  "Codex's instructions": line(".codex/AGENTS.md", "two"),
  "rule with CRLF": line(".claude/rules/style.md", "two"),
  "skill, top": line(".claude/skills/tea/SKILL.md", "one"),
  "skill, end": line(".claude/skills/tea/SKILL.md", "three"),
  "skill behind a link": line(".claude/skills/pot/SKILL.md", "two"),
  "subagent": line(".claude/agents/helper.md", "two"),
  "script, top": line(".claude/hooks/done.sh", "one"),
  "script, end": line(".claude/hooks/done.sh", "three"),
  "dotfile in a folder": line(".tool/conf", "two"),
  "new skill": file(".claude/skills/jam/SKILL.md", (value) => skill("jam", "Spreads.", value), ".claude/skills/jam"),
  "new file of a skill": file(".claude/skills/tea/notes.md", (value) => `${value}\n`),
  "new command": file(".claude/commands/test.md", (value) => `Test ${value}.\n`),
  "new script": file(".claude/hooks/new.sh", (value) => `echo ${value}\n`),
  "variable": member(SETTINGS, "env", "NOTE"),
  "server": member(".claude.json", "mcpServers", "db", (value) => ({ command: "db", args: [value] })),
  "Codex's setting": member(CONFIG, undefined, "personality"),
  "Codex's server": member(CONFIG, "mcp_servers", "web", (value) => ({ command: "web", args: [value] })),
  "permission": permission("Bash(tool1)"),
  "new permission": permission("Bash(make)"),
  "note, top": { ...line(inMemory("build.md"), "one"), isExclusive: true },
  "note, end": { ...line(inMemory("build.md"), "three"), isExclusive: true },
  "new note": learned("tests"),
  "another note": learned("deploy"),
  "personal rule": line(`${CLONE}/.claude/rules/mine.md`, "two"),
  "personal permission": permission("Bash(own)", LOCAL),
  "new personal permission": permission("Bash(seed)", LOCAL),
  "personal server": entry(".claude.json", (data) => versionIn(JSON.stringify(data.projects)), (data, value, home) => {
    data.projects = { [home.path(CLONE)]: { mcpServers: value ? { own: { command: "own", args: [value] } } : {} } };
  }),
  "mode of a script": execBit(".claude/hooks/plain.sh"),
  "mode in a skill": execBit(".claude/skills/tea/pour.sh"),
  "hook": {
    ...entry(
      SETTINGS,
      ({ hooks }) => hooks.Stop.map((each) => /v\d+(?=")/.exec(JSON.stringify(each))[0]).join(),
      (data, value, { dir }) => {
        data.hooks.Stop = [hook(`${dir}/.claude/hooks/done.sh ${value}`)];
      },
    ),
    mayGo: false,
    isExclusive: true,
  },
  "name of a skill": {
    isExclusive: true,
    read: (home) => home.list(".claude/skills").filter((name) => name.startsWith("named-")).map(versionIn).join(),
    write(home, value) {
      Deno.renameSync(home.path(`.claude/skills/named-${this.read(home)}`), home.path(`.claude/skills/named-${value}`));
      home.write({ [`.claude/skills/named-${value}/SKILL.md`]: skill(`named-${value}`) });
    },
  },
};

function sorted(value) {
  if (Array.isArray(value)) return value.map(sorted).sort((a, b) => JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);
  if (typeof value !== "object") return value;
  const members = Object.entries(value).map(([key, each]) => [key, sorted(each)]);
  return Object.fromEntries(members.filter(([key, each]) => key !== "userID" && JSON.stringify(each) !== "{}"));
}

/** What the agents have: each file's path, mode and bytes. Files of settings count by their values. */
export function whatAgentsHave(home) {
  const files = Object.entries(home.snapshot()).filter(([path, seen]) =>
    /^\.(?:claude|codex|agents|tool)|^code\/app\/\.claude/.test(path) && seen !== "folder" && !path.endsWith("/.kitbag")
  );
  return Object.fromEntries(files.map(([path, seen]) => {
    const load = { [SETTINGS]: JSON.parse, ".claude.json": JSON.parse, [LOCAL]: JSON.parse, [CONFIG]: parse }[path] ??
      (path.endsWith("/MEMORY.md") && ((text) => text.split("\n")));
    return [
      path.replace(memoryOf(home, CLONE), "memory"),
      (load ? JSON.stringify(sorted(load(home.read(path)))) : seen).replaceAll(home.dir, "~"),
    ];
  }));
}
