import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { inFile } from "../../base/errors.ts";
import type { WorkTree } from "../../base/git_folder.ts";
import { parseEnv } from "../../formats/env.ts";
import { providerFile } from "../../kit/claude_variables.ts";
import { readableVariables, settingsOf } from "../launch/claude/settings.ts";
import { composedPrompts } from "../session_start/compose.ts";
import type { Session } from "../session_start/session.ts";

export interface CheckContext {
  context: Context;
  disk: Disk;
  /** Nothing outside a git project, where the checks of a project are silent. */
  project: WorkTree | undefined;
  session: Session;
  drift: readonly string[];
  /** Whether a warning of this check would go unseen, so that a costly search for one can be spared. */
  isMuted(name: string): boolean;
}

/** `ok` is silent, `note` is one line for the model, and `warn` is for the user and ends with its remedy. */
export interface Verdict {
  status: "ok" | "note" | "warn";
  message: string;
}

export type Check = (context: CheckContext) => Verdict | Promise<Verdict>;

export const OK: Verdict = { status: "ok", message: "" };

const SUBAGENT_VARIABLES = ["CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"];
const DECISION_FOLDERS = [
  "docs/adr",
  "docs/adrs",
  "docs/decisions",
  "docs/architecture/decisions",
  "docs/architecture/adr",
  "doc/adr",
  "adr",
  "decisions",
];
const SHOWN_DRIFT = 4;

/** These send subagents to another model than a mode names, and nothing on the screen shows it. */
export const subagentModel: Check = ({ context, disk, session }) => {
  if (session.agent !== "claude") return OK;
  const providerPath = providerFile(session.claudeFolder);
  const provider = inFile(providerPath, () => parseEnv(disk.text(providerPath) ?? ""));
  const places = [
    ...settingsOf(disk, context, session.claudeFolder, context.cwd).map((settings) =>
      [`the env of ${settings.path}`, Object.fromEntries(readableVariables(settings))] as const
    ),
    ["your environment", context.env] as const,
  ];
  for (const [place, variables] of places) {
    const name = SUBAGENT_VARIABLES.find((each) => variables[each] && variables[each] !== provider.get(each));
    if (name) {
      return {
        status: "warn",
        message: `${name} is set in ${place}, so subagents may not run on the model that a mode names. Unset it there.`,
      };
    }
  }
  return OK;
};

export const drift: Check = ({ drift }) => {
  const more = drift.length > SHOWN_DRIFT ? [`and ${drift.length - SHOWN_DRIFT} more. Run \`kitbag status\`.`] : [];
  return drift.length === 0 ? OK : { status: "warn", message: [...drift.slice(0, SHOWN_DRIFT), ...more].join("\n") };
};

export const track: Check = ({ session: { untracked } }) => {
  const message =
    `your kit has memory or personal settings for ${untracked}. If this clone is yours, run \`kitbag track\`.`;
  return untracked === undefined ? OK : { status: "warn", message };
};

export const prompts: Check = ({ session }) => {
  const { fault } = composedPrompts(session);
  return fault
    ? { status: "warn", message: `the session prompts ${fault}. Shorten them, or run \`kitbag disable NAME\`.` }
    : OK;
};

/** The note names a folder from our own list and a count, so that a clone can put no words in it. */
export const adr: Check = ({ disk, project, session }) => {
  if (!project || !session.checks.includes("adr")) return OK;
  for (const folder of DECISION_FOLDERS) {
    const count = disk.list(`${project.root}/${folder}`).filter((name) =>
      /\.(?:md|adoc|rst)$/i.test(name) && !/^(?:readme|index)\.|template/i.test(name)
    ).length;
    if (count > 0) {
      return {
        status: "note",
        message:
          `This project's decision records are in ${folder}/ (${count}). Read the ones that bear on a change before you make it.`,
      };
    }
  }
  return { status: "warn", message: "this project has no decision records. Start them in docs/adr/." };
};
