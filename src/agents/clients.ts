import { isObject } from "../base/json.ts";
import { absolutePath } from "../base/paths.ts";
import type { Quirks } from "./agent.ts";
import { claudeClient } from "./claude/mod.ts";
import { codexClient } from "./codex/mod.ts";
import type { FoundSkill, LoadState, RuleFile } from "./loading/findings.ts";
import type { FoundHook } from "./loading/hooks.ts";
import type { ScopeContext } from "./loading/places.ts";
import type { AgentView, SettingsLayer } from "./loading/view.ts";

const copilotClient: Client = {
  question: {
    args: ["instruction", "list", "--json"],
    hasRule: (answer, { path, importedBy }, { disk, home, cwd, root }) =>
      importedBy !== undefined ||
      answer.filter(isObject).filter(({ defaultDisabled }) => !defaultDisabled)
        .flatMap(({ sourcePath }) => String(sourcePath).split(" + "))
        .some((each) => disk.real(absolutePath(each, home, root ?? cwd)) === disk.real(path)),
  },
};

/** What a declaration cannot say of an agent, since it takes code. `quirks.client` names one. */
export interface Client {
  /** Its main settings, the strongest first. */
  layers?(view: AgentView): SettingsLayer[];
  /** Why it passes over the project's settings, hooks and servers, if it does. `isTotal`: its rules too. */
  distrust?(view: AgentView): { state: LoadState; isTotal: boolean } | undefined;
  hookApproval?(view: AgentView, hook: FoundHook): LoadState;
  /** Why a skill that it accepts is switched off, if it is. */
  skillSwitch?(view: AgentView, path: string, name: string): LoadState | undefined;
  isManualSkill?(view: AgentView, folder: string): boolean;
  /** How to have it send the skills' descriptions, while it sends only their names. */
  descriptionsRemedy?(view: AgentView): string | undefined;
  question?: LiveQuestion;
}

/** A command that makes the client say what it loads without a model call, and how to read the answer. */
export interface LiveQuestion {
  args: string[];
  hasRule(answer: unknown[], file: RuleFile, context: ScopeContext): boolean;
  hasSkill?(answer: unknown[], skill: FoundSkill): boolean;
}

export const CLIENTS: Record<NonNullable<Quirks["client"]>, Client> = {
  claude: claudeClient,
  codex: codexClient,
  copilot: copilotClient,
};
