import { type Disk, type Node, statusOf } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { isObject, sameJson } from "../base/json.ts";
import { pendingPath, RECORDS, shellQuote } from "../base/paths.ts";
import type { LayoutNotes } from "../formats/editor.ts";
import type { Artifact, Part, Subject } from "./artifact.ts";
import type { Draft, SavedNode } from "./draft.ts";
import { parseRecord, restoreRemedy, withCopy } from "./journal/records.ts";
import { corrupt, storedText, versionOf } from "./stored/mod.ts";

/** What we last wrote for one artifact. */
export interface Receipt {
  kind: Artifact["kind"];
  path: string;
  /** The path as it was asked for, if links led from there to `path`. */
  via?: string;
  /** We wrote it elsewhere, and found it here behind a new link. */
  followed?: true;
  /** It is no longer wanted, and could not be removed. Each run tries again, and none fails for it. */
  stuck?: true;
  part?: Part;
  /** Of what the kit gave. */
  digest: string;
  /** Of the same on the disk, where that is spelled otherwise. */
  digestHere?: string;
  /** The permissions that the kit gave, and those on the disk where they were others. */
  mode?: number;
  modeHere?: number;
  /** For a folder without a marker, the hash of each file. */
  files?: Record<string, string>;
  executables?: string[];
  /** Its text is among the bases. */
  hasBase?: true;
  /** It was the user's, and the kit has the same. It outlasts an uninstall. */
  takenOn?: true;
  staysIfDropped?: boolean;
  /** Why what was taken on is not written: it is behind the user's link, or holds their credential. */
  stays?: "link" | "credential";
  label?: string;
  subject?: Subject;
  owners?: readonly string[];
  grants?: true | string;
  ifAbsent?: boolean;
  /** A teammate's kitbag wrote it first, and it came with the project. */
  inherited?: true;
  /** An entry of the user's that became ours. Once `withdrawn` it is off the disk, until its owners are uninstalled. */
  adopted?: true | "withdrawn";
  /** What stood there before, and comes back: a part's spelling, or nodes by relative path. */
  replaced?: string | Record<string, SavedNode>;
}

/** Something of the user's that was taken off the disk, by relative path. */
export interface Original {
  owners: readonly string[];
  nodes: Record<string, SavedNode>;
  /** For a link to a file, the hash of the copy that took its place. */
  copied?: string;
}

/** The receipts of one scope. */
export interface ScopeReceipts {
  artifacts: Record<string, Readonly<Receipt>>;
  /** The folders that we made. */
  folders: Record<string, true>;
  /** The shared files that hold a part of ours. */
  files: Record<string, { made?: true; memo: LayoutNotes }>;
  /** By artifact, the digest that was undone, which unattended runs must not bring back. */
  held: Record<string, string>;
  /** By path, oldest first. */
  originals: Record<string, Original[]>;
}

/** As they are stored. All readers share it, so it must not be changed. */
export type ReceiptsByScope = Readonly<Record<string, Readonly<ScopeReceipts>>>;

export function receiptsPath(draft: Draft): string {
  return draft.disk.real(`${draft.home}/${RECORDS.receipts}`);
}

function isScopeReceipts(value: unknown): value is Partial<ScopeReceipts> {
  return isObject(value) && Object.values(value).every(isObject) &&
    Object.values(value.artifacts ?? {}).every((receipt) =>
      isObject(receipt) && [receipt.kind, receipt.path, receipt.digest].every((field) => typeof field === "string")
    );
}

/** Returns the receipts of one scope, for the caller to change. Each receipt itself stays shared. */
export function receiptsToEdit(draft: Draft, scope: string): ScopeReceipts {
  const { artifacts, folders, ...rest } = readReceipts(draft)[scope] ?? noReceipts();
  return { artifacts: { ...artifacts }, folders: { ...folders }, ...JSON.parse(JSON.stringify(rest)) };
}

export function readReceipts(draft: Draft): ReceiptsByScope {
  const path = receiptsPath(draft);
  return orElse(() => parseReceipts(draft.read(path), path), (error) => {
    throw withCopy(error, draft.home, "receipts");
  });
}

/** Every scope's receipts as they are on the disk, for a run that has no draft. */
export function storedReceipts(disk: Disk, home: string): Receipt[] {
  const path = `${home}/${RECORDS.receipts}`;
  return Object.values(parseReceipts(disk.node(disk.real(path)), path)).flatMap(({ artifacts }) =>
    Object.values(artifacts)
  );
}

export function receiptsIn(draft: Draft, scope: string): Receipt[] {
  return Object.values(readReceipts(draft)[scope]?.artifacts ?? {});
}

/** Starts the name of a scope that a script made through the library. It has no intent in the state. */
export const SCRIPT_SCOPE = "script:";

/** Whether something is installed that only the state can account for. */
export function needsState(byScope: ReceiptsByScope): boolean {
  return Object.entries(byScope).some(([scope, { artifacts, originals }]) =>
    !scope.startsWith(SCRIPT_SCOPE) && Object.keys({ ...artifacts, ...originals }).length > 0
  );
}

/** Throws if the state is absent beside receipts. Taken for empty, it would have everything removed. */
export function requireState(disk: Disk, home: string): void {
  const [path, receipts] = [`${home}/${RECORDS.state}`, disk.real(`${home}/${RECORDS.receipts}`)];
  if (disk.typeOf(path) || !orElse(() => needsState(parseReceipts(disk.node(receipts), receipts)))) return;
  // A first install writes the receipts before the state, and may be under way or have ended since `disk` looked.
  if (statusOf(pendingPath(home)) || statusOf(disk.real(path)) || !statusOf(receipts)) return;
  const emptying = `echo '{"version": ${versionOf("state")}}' > ${shellQuote(path)}`;
  throw new KitbagError(Exit.badTarget, "is missing, so all that is installed stays as it is", {
    path,
    remedy: [
      ...restoreRemedy(home, "state"),
      `To start afresh, run \`${emptying}\`. The next run then removes what it does not install.`,
    ],
  });
}

const checked = new WeakMap<Uint8Array, ReceiptsByScope>();

export function parseReceipts(node: Node | null, path: string): ReceiptsByScope {
  if (!node) return {};
  if (node.type !== "file") throw corrupt(path, "not a file");
  return checked.getOrInsertComputed(node.bytes, (bytes) => scopesIn(bytes, path));
}

function scopesIn(bytes: Uint8Array, path: string): ReceiptsByScope {
  const { scopes = {} } = parseRecord("receipts", bytes, path);
  if (!isObject(scopes)) throw corrupt(path, "it has no scopes");
  return Object.fromEntries(
    Object.entries<unknown>(scopes).map(([scope, recorded]) => {
      if (!isScopeReceipts(recorded)) throw corrupt(path, `the receipts of ${scope} are malformed`);
      return [scope, { ...noReceipts(), ...recorded }];
    }),
  );
}

export function noReceipts(): ScopeReceipts {
  return { artifacts: {}, folders: {}, files: {}, held: {}, originals: {} };
}

export function writeReceipts(draft: Draft, scope: string, recorded: ScopeReceipts): void {
  const scopes = { ...readReceipts(draft) };
  if (sameJson(scopes[scope] ?? noReceipts(), recorded)) return;
  if (sameJson(recorded, noReceipts())) delete scopes[scope];
  else scopes[scope] = recorded;
  draft.writeRecord(receiptsPath(draft), storedText("receipts", { scopes }));
}
