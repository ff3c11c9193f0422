import type { Notice, Remedy } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { EntryFormat, ListItem } from "../formats/editor.ts";
import type { CommentSyntax } from "../formats/markers.ts";
import type { Origin } from "./origin.ts";

/** What a person calls an artifact, on any machine and for any agent. */
export interface Subject {
  /** Such as `skill`, `setting`, `server` or `file`. */
  kind: string;
  /** An item's or server's name, a setting's dotted key, or a file's path in its agent's folder. */
  name: string;
}

/** The kind of what an agent has learned. It changes all day, so that is never worth a notice, and never a conflict. */
export const NOTE = "note";

interface Common {
  /** Absolute. */
  path: string;
  /** What a plan calls it, such as `skill brainstorming`. */
  label?: string;
  subject?: Subject;
  origin: Origin;
  /** If this folder is missing, it was lost or reset, and nobody deleted this one thing. By default its own folder. */
  within?: string;
  /** Its place was emptied or made anew, so if it is missing, nobody deleted this one thing. */
  wasReset?: boolean;
  /** Once taken on, it stays on the disk when the kit drops it, as a dotfile must. */
  staysIfDropped?: boolean;
  /** Who wants it. While one of them is frozen, it is neither changed nor removed. */
  owners?: readonly string[];
  /**
   * Set when it can run or grant something, so that unattended runs leave it to a person: `true` for any change, or a
   * digest of the part that does, for changes to that part alone.
   */
  grants?: true | string;
  /** The digest in `grants` needs one yes, for however many places have it. */
  sharesGrants?: boolean;
  /** A warning for the run that writes it, and for no later one. */
  whenWritten?: string;
  /** Ways past a conflict, other than `--force`. */
  remedy?: string | Remedy;
}

export interface FileArtifact extends Common {
  kind: "file";
  content: string | Uint8Array;
  /** Exact permissions. Without them the umask and `executable` decide. */
  mode?: number;
  executable?: boolean;
  /** Permissions that a new file does not get, whatever the umask allows. */
  umask?: number;
  /** By path, the permissions of the folders above it, if they have to be made. */
  folderModes?: Readonly<Record<string, number>>;
  /** With no text it counts as edited, and not as lost. */
  mayBeEmpty?: boolean;
  /** Ends Markdown with a hash of itself, which proves it ours on a machine that has no receipt. */
  sealed?: boolean;
}

export interface FolderFile {
  bytes: Uint8Array;
  executable?: boolean;
}

/** A copied tree, with a `.kitbag` file that lists what is ours in it. */
export interface FolderArtifact extends Common {
  kind: "folder";
  /** By relative path. */
  files: ReadonlyMap<string, FolderFile>;
  /** The file whose deletion is a deletion of the whole. */
  main?: string;
}

export interface LinkArtifact extends Common {
  kind: "link";
  target: string;
}

/** Text between two markers in a file that the user shares. */
export interface BlockArtifact extends Common {
  kind: "block";
  name: string;
  text: string;
  /** An HTML comment unless given. */
  comment?: CommentSyntax;
  /** A regular expression. A new block goes above the last line that matches, not at the end. */
  above?: string;
  /** The file's reader stops after this many bytes. */
  limit?: { bytes: number; reader: string };
}

/** All of a Markdown file that lies outside our blocks. */
export interface DocumentArtifact extends Common {
  kind: "document";
  text: string;
}

/** One key, or one item of a list, in a file that the user shares. */
export interface EntryArtifact extends Common {
  kind: "entry";
  format: EntryFormat;
  key: readonly string[];
  item?: ListItem;
  value: Json;
  /** In TOML, how the value is written, where JSON cannot tell: `12.0`, a date, a huge integer. */
  spelling?: string;
  /** For a setting that its program saves by itself: another value is neither a conflict nor a hand edit. */
  ifAbsent?: boolean;
  /** The permissions of the file, if it has to be made. */
  mode?: number;
}

export type PartArtifact = BlockArtifact | DocumentArtifact | EntryArtifact;
export type Artifact = FileArtifact | FolderArtifact | LinkArtifact | PartArtifact;

/** The place of a block, a document or an entry inside its file. */
export type Part =
  | Pick<BlockArtifact, "kind" | "name" | "comment" | "above">
  | Pick<DocumentArtifact, "kind">
  | Pick<EntryArtifact, "kind" | "format" | "key" | "item">;

/** Returns the value by which a part is one item of a list, if it is such. */
export function itemOf(part: Part | undefined): Json | undefined {
  return part?.kind === "entry" && part.item && "equals" in part.item ? part.item.equals : undefined;
}

export function partOf(artifact: Artifact): Part | undefined {
  if (artifact.kind === "block") {
    return { kind: "block", name: artifact.name, comment: artifact.comment, above: artifact.above };
  }
  if (artifact.kind === "document") return { kind: "document" };
  if (artifact.kind !== "entry") return undefined;
  return { kind: "entry", format: artifact.format, key: artifact.key, item: artifact.item };
}

/** Whether it is a list item that is known by its content, as a hook is by its command. */
export function isRecognised(part: Part | undefined): boolean {
  return part?.kind === "entry" && part.item !== undefined && "matches" in part.item;
}

export type Action = "create" | "update" | "replace" | "restore" | "remove";

/** The label of a file that is gone only from where it was. */
export const MOVED = "moved into the kit";
/** The label of another tool's output, which ours replaces. */
export const REGENERATED = "generated anew";

/** One line of a plan, as a person or a script reads it. */
export interface Change {
  action: Action;
  kind: Artifact["kind"] | "record";
  path: string;
  label?: string;
  subject?: Subject;
  /** It creates a block or an entry in a file that is there already. */
  inFile?: boolean;
  /** Text of the user's leaves the disk, and is kept in a backup. */
  loss?: boolean;
  /** Our text in a shared file, with credentials masked. */
  diff?: { before: string; after: string };
  /** The files that change inside a folder. */
  files?: { action: Action; path: string }[];
}

export interface Report {
  changes: Change[];
  notices: Notice[];
}
