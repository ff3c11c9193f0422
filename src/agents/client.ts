import type { Json, JsonObject } from "../base/json.ts";
import type { Setting } from "./agent.ts";
import type { FoundHook, FoundSkill, LoadState, RuleFile } from "./loading/findings.ts";
import type { AgentHome, ScopeContext } from "./loading/places.ts";

/** A file of settings that the agent accepts. */
export interface SettingsLayer {
  path: string;
  data: JsonObject | undefined;
}

/** A setting, and the file that has it or would have it. */
export interface SettingValue {
  path: string;
  value: Json | undefined;
}

/** The part of an `AgentView` that a client's code reads. */
export interface ClientView extends AgentHome {
  readonly context: ScopeContext;
  real(path: string): string;
  text(path: string): string | undefined;
  settings(path: string, format: Setting["format"]): JsonObject | undefined;
  option(key: readonly string[]): SettingValue;
  reject(path: string, reason: string): void;
}

/** What a declaration cannot say of an agent, since it takes code. `quirks.client` names one. */
export interface Client {
  /** Its main settings, the strongest first. */
  layers?(view: ClientView): SettingsLayer[];
  /** Why it passes over the project's settings, hooks and servers, if it does. `isTotal`: its rules too. */
  distrust?(view: ClientView): { state: LoadState; isTotal: boolean } | undefined;
  hookApproval?(view: ClientView, hook: FoundHook): LoadState;
  /** Why a skill that it accepts is switched off, if it is. */
  skillSwitch?(view: ClientView, path: string, name: string): LoadState | undefined;
  isManualSkill?(view: ClientView, folder: string): boolean;
  /** How to have it send the skills' descriptions, while it sends only their names. */
  descriptionsRemedy?(view: ClientView): string | undefined;
  question?: LiveQuestion;
}

/** A command that makes the client say what it loads without a model call, and how to read the answer. */
export interface LiveQuestion {
  args: string[];
  hasRule(answer: unknown[], file: RuleFile, context: ScopeContext): boolean;
  hasSkill?(answer: unknown[], skill: FoundSkill): boolean;
}
