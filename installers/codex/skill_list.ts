import { basename, dirname } from "node:path";
import { type AgentHome, type ScopeContext, skillFolders } from "../../src/agents/loading/places.ts";
import type { Disk } from "../../src/base/disk.ts";
import { Exit, inFile, KitbagError, withFlags } from "../../src/base/errors.ts";
import { isObject } from "../../src/base/json.ts";
import { byText, FOLDER_MARKER } from "../../src/base/paths.ts";
import { byteLength, tryDecode } from "../../src/base/text.ts";
import { parseDocument } from "../../src/formats/frontmatter.ts";
import { parseTomlText } from "../../src/formats/toml/mod.ts";
import { textOf } from "../../src/sources/document.ts";
import { SKILL_FILE } from "../../src/sources/skill.ts";
import { MAX_DESCRIPTION_LENGTH, shortenDescription } from "../content/skills/description.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";

export interface ListedSkill {
  name: string;
  description: string;
  folder: string;
}

export interface SkillRoom {
  allowed: number;
  builtIn: { described: number; named: number };
  /** The size of a skill's line in the list. */
  bytesOf(skill: ListedSkill): number;
}

const BYTES_PER_TOKEN = 4;
const WINDOW_SHARE = 0.02;
const MAX_LIST_TOKENS = 10_000;
const MAX_SKILL_DEPTH = 6;

/** The room in Codex's skill list: what the user set for kitbag, else what `config.toml` implies, else the default. */
export function skillRoom(
  install: AgentHome,
  { disk, config }: ScopeContext,
): SkillRoom | undefined {
  const { skillList } = install.agent;
  if (!skillList?.fitted) return undefined;
  const path = `${install.folder}/config.toml`;
  const settings = inFile(path, () => parseTomlText(disk.text(path) ?? ""));
  const skills = isObject(settings.skills) ? settings.skills : {};
  const window = settings.model_context_window;
  const tokens = typeof skills.max_context_tokens === "number"
    ? Math.min(skills.max_context_tokens, MAX_LIST_TOKENS)
    : typeof window === "number" && Math.floor(window * WINDOW_SHARE);
  const configured = tokens === false ? undefined : tokens * BYTES_PER_TOKEN;
  const chosen = typeof config.skillBudget === "number" ? config.skillBudget : undefined;
  const bundled = !(isObject(skills.bundled) && skills.bundled.enabled === false);
  return {
    allowed: chosen === undefined ? configured ?? skillList.bytes : Math.min(chosen, configured ?? chosen),
    builtIn: bundled && skillList.builtIn || { described: 0, named: 0 },
    bytesOf({ name, description, folder }) {
      // A chosen budget is for older releases, which list the whole path.
      const where = chosen === undefined ? `r0/${basename(folder)}` : folder;
      return byteLength(`- ${name}: ${description.slice(0, MAX_DESCRIPTION_LENGTH)} (file: ${where}/${SKILL_FILE})\n`);
    },
  };
}

/** Someone else's skill is only counted, so one that cannot be read counts by its name. */
function readListed(disk: Disk, folder: string): ListedSkill {
  try {
    const { data } = parseDocument(
      tryDecode(disk.bytes(`${folder}/${SKILL_FILE}`) ?? new Uint8Array()) ?? "",
      folder,
      Exit.refused,
    );
    return { name: textOf(data.name) || basename(folder), description: textOf(data.description), folder };
  } catch (error) {
    if (error instanceof KitbagError) return { name: basename(folder), description: "", folder };
    throw error;
  }
}

/** The skills below these folders, each once however many links lead to it. */
function skillsOnDisk(
  disk: Disk,
  roots: readonly string[],
  isLeftOut: (folder: string) => boolean,
): ListedSkill[] {
  const visited = new Set<string>();
  function visit(folder: string, depth: number): ListedSkill[] {
    try {
      if (disk.typeOf(folder) !== "folder" || visited.has(disk.real(folder)) || isLeftOut(folder)) return [];
      visited.add(disk.real(folder));
      if (depth > 0 && disk.typeOf(`${folder}/${SKILL_FILE}`) === "file") return [readListed(disk, folder)];
      const names = depth < MAX_SKILL_DEPTH ? disk.list(folder).filter((name) => !name.startsWith(".")) : [];
      return names.flatMap((name) => visit(`${folder}/${name}`, depth + 1));
    } catch (error) {
      // The agent cannot list what is unreadable either.
      if (error instanceof KitbagError) return [];
      throw error;
    }
  }
  return roots.flatMap((root) => visit(root, 0));
}

function othersSkills(install: AgentInstall, ours: readonly ListedSkill[], context: InstallContext): ListedSkill[] {
  const { disk, root } = context;
  const roots = [...new Set([undefined, root])].flatMap((each) => skillFolders(install, { ...context, root: each }));
  const taken = new Set(ours.map(({ folder }) => disk.ownPath(folder)));
  const ourRoots = new Set([...taken].map((folder) => dirname(folder)));
  return skillsOnDisk(disk, roots, (folder) => {
    const path = disk.ownPath(folder);
    return taken.has(path) || (ourRoots.has(dirname(path)) && disk.typeOf(`${path}/${FOLDER_MARKER}`) === "file");
  });
}

/** Shortens the descriptions of `ours` in place, longest first, and only as far as the agent's list needs. */
export function fitSkillList(install: AgentInstall, ours: readonly ListedSkill[], context: InstallContext): void {
  const room = context.config.skillBudget === "off" || ours.length === 0 ? undefined : skillRoom(install, context);
  if (!room) return;
  const { allowed, builtIn, bytesOf } = room;
  const others = othersSkills(install, ours, context);
  const total = (skills: readonly ListedSkill[]): number => skills.reduce((sum, skill) => sum + bytesOf(skill), 0);
  const all = [...ours, ...others];
  const namesAlone = builtIn.named + total(all.map((skill) => ({ ...skill, description: "" })));
  const list = `${install.agent.name}'s skill list`;
  if (namesAlone > allowed) {
    throw new KitbagError(
      Exit.overBudget,
      `the names of ${all.length} skills need ${namesAlone} bytes of ${list}, which has ${allowed}`,
      {
        remedy: withFlags(
          "Leave some out with --skip NAME, or install them all the same with --skill-budget off.",
          "skip",
          "skill-budget",
        ),
      },
    );
  }
  let used = builtIn.described + total(all);
  let shortened = 0;
  const longestFirst = used <= allowed
    ? []
    : ours.toSorted((a, b) => byteLength(b.description) - byteLength(a.description) || byText(a.name, b.name));
  for (const skill of longestFirst) {
    if (used <= allowed) break;
    const before = bytesOf(skill);
    skill.description = shortenDescription(skill.description);
    used -= before - bytesOf(skill);
    if (bytesOf(skill) < before) shortened++;
  }
  const figures = `${list}: ${used} of ${allowed} bytes` +
    (others.length > 0 ? `, with ${others.length} not ours` : "") +
    (shortened > 0 ? `; shortened ${shortened} to fit` : "");
  context.notices.push(
    used <= allowed ? { level: "info", message: figures } : {
      level: "warning",
      message: `${figures}. That is over budget, so descriptions may be cut.`,
      remedy: { text: "`kitbag disable NAME` leaves a skill out." },
    },
  );
}
