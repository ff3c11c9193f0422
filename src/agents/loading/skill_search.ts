import { Exit, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { FOLDER_MARKER } from "../../base/paths.ts";
import { type Document, parseDocument } from "../../formats/frontmatter.ts";
import { textOf } from "../../sources/document.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import type { ListedSkill, ScopeKind } from "./findings.ts";
import { skillFolders } from "./places.ts";
import type { AgentView } from "./view.ts";

const SEARCHED_DEPTH = 6;

export interface SkillFolder {
  scope: ScopeKind;
  folder: string;
  /** Its SKILL.md, as it is spelled there. */
  file: string;
  /** 1 right below a folder that the agent reads. */
  depth: number;
}

interface SkillSearch {
  isLeftOut?(folder: string): boolean;
  /** Also looks inside each skill, and for a SKILL.md in other letters. That is too much for a plan to watch. */
  isThorough?: boolean;
}

/** Every skill below the folders that the agent reads, each once however many links lead to it. */
export function findSkills(view: AgentView, { isLeftOut, isThorough }: SkillSearch = {}): SkillFolder[] {
  const visited = new Set<string>();
  const fileIn = (folder: string): string | false | undefined =>
    isThorough
      ? view.list(folder).find((name) => name.toLowerCase() === SKILL_FILE.toLowerCase())
      : view.typeOf(`${folder}/${SKILL_FILE}`) === "file" && SKILL_FILE;
  function visit(scope: ScopeKind, folder: string, depth: number): SkillFolder[] {
    view.reportIfDangling("note", folder);
    if (view.typeOf(folder) !== "folder" || visited.has(view.real(folder)) || isLeftOut?.(folder)) return [];
    visited.add(view.real(folder));
    const file = depth > 0 && fileIn(folder);
    const own = file ? [{ scope, folder, file, depth }] : [];
    // To an agent that searches no subfolders, a skill inside a skill is only an example.
    if (depth === SEARCHED_DEPTH || file && !(isThorough && view.quirks.skillDepth)) return own;
    const names = view.list(folder).filter((name) => !name.startsWith("."));
    return [...own, ...names.flatMap((name) => visit(scope, `${folder}/${name}`, depth + 1))];
  }
  return view.scopes.flatMap((scope) =>
    skillFolders(view, view.contextAt(scope)).flatMap((root) => visit(scope, root, 0))
  );
}

export function isOurSkill(view: AgentView, folder: string): boolean {
  return view.typeOf(`${folder}/${FOLDER_MARKER}`) === "file";
}

/** One that cannot be read has no `document`, and goes by its folder's name. */
export function readSkillFile(view: AgentView, { folder, file }: SkillFolder): ListedSkill & { document?: Document } {
  const text = view.text(`${folder}/${file}`);
  const document = text === undefined ? undefined : orElse(() => parseDocument(text, folder, Exit.refused));
  const name = !view.quirks.namesByFolder && textOf(document?.data.name) || basename(folder);
  return { name, description: textOf(document?.data.description), folder, document };
}
