// What an agent loads, set against what it is meant to get. `doctor` and `budget` both print it.
import type { AgentInstall, SourceItems } from "../../installers/installer.ts";
import type {
  Finding,
  FoundSkill,
  Gauge,
  LoadState,
  NamedLoadable,
  RuleFile,
  ScopeKind,
} from "../agents/loading/findings.ts";
import type { AgentHome } from "../agents/loading/places.ts";
import type { SourceRef } from "../engine/source_refs.ts";
import type { Item } from "../sources/item.ts";

/** An agent in one folder, as doctor and budget look at it. */
export interface ExaminedHome extends AgentHome {
  profile?: string;
  /** Its id, with the profile where it has several. */
  label: string;
  installed: boolean;
  /** What it is meant to get. */
  installs: Partial<Record<ScopeKind, AgentInstall>>;
}

/** An item that an agent is meant to get. */
export interface ExpectedItem {
  item: Item;
  source: SourceItems & { ref?: SourceRef };
  scope: ScopeKind;
}

/** What became of an item of a source. */
export interface Delivery extends LoadState {
  kind: Item["kind"];
  name: string;
  source: string;
  scope: ScopeKind;
  /** Every file that brings it to the model. */
  paths: string[];
  bytes: number;
}

/** What an agent finds on the disk. */
export interface Loads {
  examined: ExaminedHome;
  rules: RuleFile[];
  skills: FoundSkill[];
  servers: NamedLoadable[];
  hooks: NamedLoadable[];
}

export interface Delivered extends Loads {
  items: Delivery[];
}

export interface Diagnosis extends Delivered {
  /** 1 with a session-start hook of ours that runs, else 2. */
  tier: 1 | 2;
  /** Why the client would not start at all. */
  fatal?: Finding;
  /** The size of the client's own skills in its list. */
  builtInBytes: number;
  /** What it gets of the index of learned notes. */
  index?: { path: string; bytes: number };
  gauges: Gauge[];
  findings: Finding[];
}
