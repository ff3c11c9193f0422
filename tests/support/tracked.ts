// Clones of one made-up repository, and what Claude learns in them.
import { projectFolderName } from "../../src/agents/claude/folder_name.ts";

export const PROJECT = ".config/kitbag/projects/example.com/acme/app";

export async function cloneAt(home, dir, { url = "git@example.com:Acme/app.git", files = {} } = {}) {
  await home.commit(dir, { "README.md": "App.\n", ...files });
  if (url) await home.git(dir, "remote", "add", "origin", url);
}

export const memoryOf = (home, dir, folder = ".claude") =>
  `${folder}/projects/${projectFolderName(home.path(dir))}/memory`;

export const note = (name, body, modified = "2026-01-01T00:00:00.000Z") =>
  `---\nname: ${name}\ndescription: About ${name}\nmetadata:\n  node_type: memory\n  type: project\n` +
  `  originSessionId: ${crypto.randomUUID()}\n  modified: ${modified}\n---\n\n${body}\n`;

export const entryOf = (name) => `- [${name}](${name}.md) — about ${name}\n`;

/** Writes a note and its line of the index, as Claude does. */
export function learn(home, memory, name, body = `Fact of ${name}.`) {
  const index = `${memory}/MEMORY.md`;
  home.write({
    [`${memory}/${name}.md`]: note(name, body),
    [index]: (home.exists(index) ? home.read(index) : "") + entryOf(name),
  });
}

export function forget(home, memory, name) {
  home.remove(`${memory}/${name}.md`);
  home.edit(`${memory}/MEMORY.md`, (text) => text.replace(entryOf(name), ""));
}
