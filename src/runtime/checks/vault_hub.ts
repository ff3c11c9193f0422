import { mainRootOf } from "../../base/git_folder.ts";
import { withoutBom } from "../../base/text.ts";
import { FRONTMATTER } from "../../formats/markdown.ts";
import { type Check, type CheckContext, OK } from "./checks.ts";

const HUB_SETTING = /^[ \t]*(?:vault[-_]?)?hub(?:[-_]note)?[ \t]*[:=](.*)$/im;
const AT_ONCE = 32;

/** The note that a project's settings name: bare, quoted, or as a wikilink. */
function hubIn(config: string): string | undefined {
  const value = HUB_SETTING.exec(withoutBom(config))?.[1]?.trim().replace(/^(["'])(.*)\1$/, "$2");
  return value?.replace(/^\[\[([^|#]*)(?:[|#].*)?\]\]$/, "$1").trim().replace(/\.md$/, "") || undefined;
}

/** `visited` holds real paths, so that a loop of links ends. */
async function* notesIn(folder: string, visited = new Set<string>()): AsyncGenerator<string> {
  const real = await Deno.realPath(folder);
  if (visited.has(real)) return;
  visited.add(real);
  for await (const { name, isDirectory, isSymlink } of Deno.readDir(folder)) {
    if (name.startsWith(".") || name === "_archive" || name === "node_modules") continue;
    const path = `${folder}/${name}`;
    // A link may lead nowhere.
    const isFolder = isSymlink ? await Deno.stat(path).then((info) => info.isDirectory, () => false) : isDirectory;
    if (isFolder) yield* notesIn(path, visited);
    else if (name.endsWith(".md")) yield path;
  }
}

async function hasTag(notes: readonly string[], name: string): Promise<boolean> {
  const tag = `project/${RegExp.escape(name)}(?![\\p{L}\\p{N}_/-]|\\.[\\p{L}\\p{N}])`;
  const [inline, listed] = [new RegExp(`(?<!\\S)#${tag}`, "iu"), new RegExp(`(?<![\\w/])${tag}`, "iu")];
  const isTagged = (text: string): boolean => inline.test(text) || listed.test(FRONTMATTER.exec(text)?.[0] ?? "");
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
function projectName(project: NonNullable<CheckContext["project"]>): string {
  return (mainRootOf(project) ?? project.root).replace(/^.*\/|\.git$/g, "");
}

export const vaultHub: Check = async ({ disk, project, session: { vault }, isMuted }) => {
  if (!project || !vault || isMuted("vault-hub") || disk.real(vault) === project.root) return OK;
  if (disk.typeOf(vault) !== "folder") {
    return {
      status: "warn",
      message: `the vault ${vault} is missing. Bring it back, or name another with \`kitbag install --vault DIR\`.`,
    };
  }
  const config = `${project.root}/.kitbag/config`;
  const hub = hubIn(disk.status(config)?.type === "file" ? disk.text(config) ?? "" : "");
  const notes = await Array.fromAsync(notesIn(vault));
  if (hub !== undefined) {
    const ending = `/${hub}.md`.normalize().toLowerCase();
    if (notes.some((path) => path.normalize().toLowerCase().endsWith(ending))) return OK;
    // The name may be a stranger's, and a warning may reach the model, so it is never repeated.
    return {
      status: "warn",
      message: "the vault lacks the note that .kitbag/config names as this project's hub. Write it, or mend the name.",
    };
  }
  const name = projectName(project);
  if (await hasTag(notes, name.replace(/\s+/g, "-"))) return OK;
  const tag = name.replace(/\s+/g, "-");
  return {
    status: "warn",
    message:
      `the vault has no hub note for this project. Tag one project/${tag}, or put "hub = NOTE" in .kitbag/config.`,
  };
};
