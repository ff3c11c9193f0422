// What one agent loads from the disk here. `doctor` and `budget` are views of it.
import type { AgentInstall, SourceItems } from "../../../installers/installer.ts";
import type { Agent } from "../../agents/agent.ts";
import type { SourceRef } from "../../engine/source_refs.ts";
import type { Item } from "../../sources/item.ts";

export type Scope = "user" | "project";

/** One agent in one folder. Each Claude profile is one. */
export interface Subject {
  agent: Agent;
  folder: string;
  profile?: string;
  /** Its id, with the profile where it has several. */
  label: string;
  installed: boolean;
  /** What it is meant to get. */
  installs: Partial<Record<Scope, AgentInstall>>;
}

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
export type Status = "loaded" | "scoped" | "cut" | "unverified" | "skipped";

export interface Verdict {
  status: Status;
  fault?: Fault & { code: string };
}

export interface Found extends Verdict {
  scope: Scope;
  path: string;
}

export interface RuleFile extends Found {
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

export interface FoundSkill extends Found {
  name: string;
  description: string;
  ours: boolean;
  /** The size of its line in the list that the model is sent. */
  bytes: number;
  /** What is left of a description that does not fit. */
  cutTo?: number;
}

export interface Named extends Found {
  name: string;
}

export interface Gauge {
  name: string;
  used: number;
  limit: number;
}

export interface Wanted {
  item: Item;
  source: SourceItems & { ref?: SourceRef };
  scope: Scope;
}

/** What became of an item of a source. */
export interface Delivery extends Verdict {
  kind: Item["kind"];
  name: string;
  source: string;
  scope: Scope;
  /** Every file that brings it to the model. */
  paths: string[];
  bytes: number;
}

export interface Diagnosis {
  subject: Subject;
  /** 1 with a session-start hook of ours that runs, else 2. */
  tier: 1 | 2;
  /** Why the client would not start at all. */
  fatal?: Finding;
  rules: RuleFile[];
  skills: FoundSkill[];
  /** The size of the client's own skills in its list. */
  builtInBytes: number;
  servers: Named[];
  hooks: Named[];
  items: Delivery[];
  gauges: Gauge[];
  findings: Finding[];
}

export const LOADED: Verdict = { status: "loaded" };

export function verdict(status: Status, code: string, reason: string, remedy: string): Verdict {
  return { status, fault: { code, reason, remedy } };
}

export function skipped(code: string, reason: string, remedy: string): Verdict {
  return verdict("skipped", code, reason, remedy);
}

/** Whether it is part of every conversation, as far as can be told. */
export function isCarried({ status }: Verdict): boolean {
  return status === "loaded" || status === "cut" || status === "unverified";
}
