import { withoutBom } from "../../core/bytes.ts";
import { type Check, type CheckContext, OK } from "./check.ts";

/** Read from a project, which may be a stranger's, so only a plain name is taken. */
const HUB_SETTING =
  /^\s*(?:vault[-_]?)?hub(?:[-_]note)?\s*[:=]\s*["']?([\p{L}\p{N}][\p{L}\p{N} ._/+-]{0,79}?)["']?\s*$/imu;
const AT_ONCE = 32;

async function* notesIn(folder: string): AsyncGenerator<string> {
  for await (const { name, isDirectory } of Deno.readDir(folder)) {
    if (name.startsWith(".") || name === "_archive" || name === "node_modules") continue;
    if (isDirectory) yield* notesIn(`${folder}/${name}`);
    else if (name.endsWith(".md")) yield `${folder}/${name}`;
  }
}

async function hasTag(notes: readonly string[], name: string): Promise<boolean> {
  const tag = `project/${RegExp.escape(name)}(?![\\w/-])`;
  const [inline, listed] = [new RegExp(`(?<!\\S)#${tag}`, "i"), new RegExp(`(?<![\\w/])${tag}`, "i")];
  const isTagged = (text: string): boolean =>
    inline.test(text) || listed.test(/^---\r?\n[^]*?\n---/.exec(withoutBom(text))?.[0] ?? "");
  // A hub is usually named after its project, so those are read first.
  const named = (path: string): number => Number(path.toLowerCase().includes(name.toLowerCase()));
  const likeliest = notes.toSorted((a, b) => named(b) - named(a));
  for (let start = 0; start < likeliest.length; start += AT_ONCE) {
    const texts = await Promise.all(
      likeliest.slice(start, start + AT_ONCE).map((path) => Deno.readTextFile(path).catch(() => "")),
    );
    if (texts.some(isTagged)) return true;
  }
  return false;
}

/** A linked work tree belongs to the project that holds the repository. */
function projectName({ root, gitFolder }: NonNullable<CheckContext["project"]>): string {
  const main = /^(.*)\/\.git\/worktrees\/[^/]+$/.exec(gitFolder)?.[1] ?? root;
  return main.slice(main.lastIndexOf("/") + 1);
}

export const vaultHub: Check = async ({ disk, project, listener: { vault }, isMuted }) => {
  if (!project || !vault || isMuted("vault-hub") || disk.real(vault) === project.root) return OK;
  if (disk.typeOf(vault) !== "folder") {
    return {
      status: "warn",
      message: `the vault ${vault} is missing. Bring it back, or name another with \`kitbag install --vault DIR\`.`,
    };
  }
  const config = `${project.root}/.kitbag/config`;
  const hub = HUB_SETTING.exec(disk.status(config)?.type === "file" ? disk.text(config) ?? "" : "")?.[1]?.replace(
    /\.md$/,
    "",
  );
  const notes = await Array.fromAsync(notesIn(vault));
  if (hub !== undefined) {
    if (notes.some((path) => path.toLowerCase().endsWith(`/${hub.toLowerCase()}.md`))) return OK;
    return {
      status: "warn",
      message:
        `the vault has no note "${hub}", which .kitbag/config names as this project's hub. Write it, or mend the name.`,
    };
  }
  const name = projectName(project);
  if (await hasTag(notes, name.replace(/\s+/g, "-"))) return OK;
  return {
    status: "warn",
    message: `the vault has no hub note for this project. Tag one project/${
      name.replace(/\s+/g, "-")
    }, or put "hub = NOTE" in .kitbag/config.`,
  };
};
