import { dirname } from "node:path";

/** The usual workload, for two agents. A skill has 4 files of 3 KB. */
export const USUAL = { rules: 25, skills: 50 } as const;

const PROFILE = "installers: [claude, codex]\nsources: [{from: ., rule: true}]\n";

export function write(path: string, text: string, mode = 0o644): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text, { mode });
}

function prose(seed: string, bytes: number): string {
  let text = `# ${seed}\n\n`;
  for (let line = 1; text.length < bytes; line++) {
    text += `${line}. When working on ${seed}, check step ${line} before you go on to the next one.\n`;
  }
  return text;
}

function skillFiles(scale: number): [string, string][] {
  return Array.from({ length: USUAL.skills * scale }, (_, index): [string, string][] => {
    const name = `s${index}`;
    return [
      [
        `${name}/SKILL.md`,
        `---\nname: ${name}\ndescription: Does task ${index}. Use when the user asks for task ${index}.\n---\n${
          prose(name, 3000)
        }`,
      ],
      ...["references/guide.md", "references/examples.md", "assets/data.txt"].map((
        file,
      ): [string, string] => [`${name}/${file}`, prose(`${name}/${file}`, 3000)]),
    ];
  }).flat();
}

function rules(scale: number): [string, string][] {
  return Array.from({ length: USUAL.rules * scale }, (_, index) => [`r${index}.md`, prose(`rule ${index}`, 300)]);
}

/** The same rules and skills, for Claude Code and Codex, in each tool's own layout. */
export const LAYOUTS = {
  kitbag(folder: string, scale: number): void {
    for (const [name, text] of skillFiles(scale)) write(`${folder}/skills/${name}`, text);
    for (const [name, text] of rules(scale)) write(`${folder}/rules/${name}`, text);
    write(
      `${folder}/profiles/default.yaml`,
      PROFILE,
    );
  },
  chezmoi(folder: string, scale: number): void {
    for (const [name, text] of skillFiles(scale)) {
      for (const agent of ["claude", "agents"]) write(`${folder}/dot_${agent}/skills/${name}`, text);
    }
    const joined = rules(scale).map(([, text]) => text).join("\n");
    for (const path of ["dot_claude/rules/all.md", "dot_codex/AGENTS.md"]) write(`${folder}/${path}`, joined);
  },
};

/** Adds to a kit what runs beside an agent, which the other installers have no counterpart of. */
export function addRuntime(kit: string): void {
  write(`${kit}/prompts/session-start/10-start.md`, prose("start", 300));
  write(
    `${kit}/profiles/default.yaml`,
    `${PROFILE.replace("codex", "codex, statusline")}hooks: [session-start, guard]\n`,
  );
}

function each(count: number, make: (index: number) => [string, string][]): [string, string][] {
  return Array.from({ length: count }, (_, index) => make(index)).flat();
}

/** Returns Claude's settings: 190 entries, nearly all of them permissions, as Claude saves them. */
function realSettings(): string {
  const permissions = (tool: string, count: number): string[] =>
    Array.from({ length: count }, (_, index) => `${tool}(tool${index} run:*)`);
  const hook = (index: number): object[] => [{ hooks: [{ type: "command", command: `~/.claude/hooks/h${index}.sh` }] }];
  const settings = {
    cleanupPeriodDays: 30,
    env: Object.fromEntries(each(6, (index) => [[`FEATURE_${index}`, "1"]])),
    permissions: { allow: permissions("Bash", 150), deny: permissions("Read", 30) },
    hooks: { PreToolUse: hook(0), PostToolUse: hook(1), Stop: hook(2) },
  };
  return `${JSON.stringify(settings, null, 2)}\n`;
}

/** Writes a made-up home in the shape of a real one: 70 files, and 200 entries of settings. */
export function writeRealHome(home: string): void {
  const described = (name: string): string =>
    `---\nname: ${name}\ndescription: Does ${name}.\n---\n${prose(name, 2000)}`;
  const server = (index: number): string => `[mcp_servers.m${index}]\ncommand = "serve"\nargs = ["m${index}"]\n`;
  const files: [string, string][] = [
    [".claude/CLAUDE.md", prose("Claude", 3000)],
    [".claude/settings.json", realSettings()],
    [".codex/AGENTS.md", prose("Codex", 3000)],
    [".codex/config.toml", `approval_policy = "on-request"\n\n${[...Array(9).keys()].map(server).join("\n")}`],
    ...skillFiles(10 / USUAL.skills).map(([name, text]): [string, string] => [`.claude/skills/${name}`, text]),
    ...each(6, (index) => [[`.claude/rules/r${index}.md`, prose(`rule ${index}`, 800)]]),
    ...each(11, (index) => [[`.claude/agents/a${index}.md`, described(`a${index}`)]]),
    ...each(6, (index) => [[`.claude/commands/c${index}.md`, prose(`command ${index}`, 1000)]]),
    ...each(3, (index) => [[`.claude/hooks/h${index}.sh`, `#!/bin/sh\necho hook ${index}\n`]]),
  ];
  for (const [name, text] of files) write(`${home}/${name}`, text, name.endsWith(".sh") ? 0o755 : 0o644);
}
