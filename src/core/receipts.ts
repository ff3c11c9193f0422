import type { Node } from "../base/disk.ts";
import { Exit } from "../base/errors.ts";
import { isObject, sameJson } from "../base/json.ts";
import { decode } from "../base/text.ts";
import type { Memo } from "../formats/editor.ts";
import { corrupt, parseStored, storedText } from "../formats/stored.ts";
import type { Artifact, Part } from "./artifact.ts";
import type { Draft, SavedNode } from "./draft.ts";

/** What we last wrote for one artifact. */
export interface Receipt {
  kind: Artifact["kind"];
  path: string;
  part?: Part;
  digest: string;
  label?: string;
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
}

/** The receipts of one scope. */
export interface Ledger {
  artifacts: Record<string, Receipt>;
  /** The folders that we made. */
  folders: Record<string, true>;
  /** The shared files that hold a part of ours. */
  files: Record<string, { made?: true; memo: Memo }>;
  /** By artifact, the digest that was undone, which unattended runs must not bring back. */
  held: Record<string, string>;
  /** By path, oldest first. */
  originals: Record<string, Original[]>;
}

export function receiptsPath(draft: Draft): string {
  return draft.disk.real(`${draft.home}/journal/receipts.json`);
}

function isLedger(value: unknown): value is Partial<Ledger> {
  return isObject(value) && Object.values(value).every(isObject) &&
    Object.values(value.artifacts ?? {}).every((receipt) =>
      isObject(receipt) && [receipt.kind, receipt.path, receipt.digest].every((field) => typeof field === "string")
    );
}

export function readLedgers(draft: Draft): Record<string, Ledger> {
  const path = receiptsPath(draft);
  return parseLedgers(draft.read(path), path);
}

export function parseLedgers(node: Node | null, path: string): Record<string, Ledger> {
  if (!node) return {};
  if (node.type !== "file") throw corrupt(path, "not a file");
  const { scopes = {} } = parseStored(decode(node.bytes, path, Exit.badTarget), path);
  if (!isObject(scopes)) throw corrupt(path, "it has no scopes");
  return Object.fromEntries(
    Object.entries<unknown>(scopes).map(([scope, ledger]) => {
      if (!isLedger(ledger)) throw corrupt(path, `the receipts of ${scope} are malformed`);
      return [scope, { ...emptyLedger(), ...ledger }];
    }),
  );
}

export function emptyLedger(): Ledger {
  return { artifacts: {}, folders: {}, files: {}, held: {}, originals: {} };
}

export function writeLedger(draft: Draft, scope: string, ledger: Ledger): void {
  const scopes = readLedgers(draft);
  if (sameJson(scopes[scope] ?? emptyLedger(), ledger)) return;
  if (sameJson(ledger, emptyLedger())) delete scopes[scope];
  else scopes[scope] = ledger;
  draft.writeRecord(receiptsPath(draft), storedText({ version: 1, scopes }));
}
