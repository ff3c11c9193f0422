// What an agent finds on the disk, and whether it loads it.

export type ScopeKind = "user" | "project";

export interface Fault {
  reason: string;
  remedy: string;
}

/** A `note` is something that does not load, or may not, and that can well be meant so. */
export interface Finding extends Fault {
  level: "problem" | "note";
  code: string;
  path?: string;
}

/** `scoped` loads only at times, `cut` in part, and `unverified` if a switch that cannot be read is on. */
export type LoadStatus = "loaded" | "scoped" | "cut" | "unverified" | "skipped";

export interface LoadState {
  status: LoadStatus;
  fault?: Fault & { code: string };
}

/** A rule file, skill, server or hook on the disk. */
export interface Loadable extends LoadState {
  scope: ScopeKind;
  path: string;
}

export interface RuleFile extends Loadable {
  /** The file's text, and as much of it as the agent reads. */
  whole: string;
  text: string;
  /** The size of what is sent. */
  bytes: number;
  /** How much of that we did not write. */
  ownBytes: number;
  importedBy?: string;
  /** The file that the agent reads in its place. */
  hider?: string;
}

export interface FoundSkill extends Loadable {
  name: string;
  description: string;
  ours: boolean;
  /** The size of its line in the list that the model is sent. */
  bytes: number;
  /** What is left of a description that does not fit. */
  cutTo?: number;
}

export interface NamedLoadable extends Loadable {
  name: string;
}

export interface Gauge {
  name: string;
  used: number;
  limit: number;
}

export const LOADED: LoadState = { status: "loaded" };

export function faulty(status: LoadStatus, code: string, reason: string, remedy: string): LoadState {
  return { status, fault: { code, reason, remedy } };
}

export function skipped(code: string, reason: string, remedy: string): LoadState {
  return faulty("skipped", code, reason, remedy);
}

/** Whether it is part of every conversation, as far as can be told. */
export function isCarried({ status }: LoadState): boolean {
  return status === "loaded" || status === "cut" || status === "unverified";
}

import type { Json, JsonObject } from "../../base/json.ts";
import { shellQuote } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";

export const SYNC = "Run `kitbag sync`.";

export function editCommand(path: string): string {
  return `\${EDITOR:-vi} ${shellQuote(path)}`;
}

export function edit(path: string, what: string): string {
  return `${what}: \`${editCommand(path)}\``;
}

/** Nothing is deleted, and no agent reads the new name. */
export function moveAside(path: string, lead: string): string {
  return `${lead}: \`mv ${shellQuote(path)} ${shellQuote(`${path}.off`)}\``;
}

export function copyOverLink(path: string, real: string): string {
  return `Make it a regular file: \`rm ${shellQuote(path)} && cp ${shellQuote(real)} ${shellQuote(path)}\``;
}

export function seeBudget(agent: string): string {
  return `\`kitbag budget -a ${agent}\` shows what to leave out.`;
}

export function rename(path: string, to: string): string {
  return `Rename it: \`mv ${shellQuote(path)} ${shellQuote(to)}\``;
}

export function removeLink(path: string): string {
  return `Bring back its target, or remove it: \`rm ${shellQuote(path)}\``;
}

const NAMES_SHOWN = 3;

export function some(names: readonly string[]): string {
  return firstFew([...new Set(names)], NAMES_SHOWN);
}

export interface FoundHook {
  name: string;
  path: string;
  /** For an entry in settings: itself, its group's matcher, and its group's index with its own. */
  entry?: { handler: JsonObject; matcher: Json | undefined; position: string };
}

/** The longest description that every agent accepts. */
export const MAX_DESCRIPTION_LENGTH = 1024;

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
