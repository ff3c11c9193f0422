import { repositoryOf } from "../../base/git_folder.ts";
import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { Machine } from "../machine.ts";
import type { SourceRef } from "../source_refs.ts";

// What a person has said yes to in a repository.

export function approvedIn({ state, disk }: Machine, root: string): string[] | undefined {
  return state.approved?.[repositoryOf(disk, root)];
}

export function digestOf(root: string, id: string): string {
  return hash(id.replaceAll(root, "")).slice(0, 16);
}

export function approvalId({ location, entry }: SourceRef): string {
  return canonicalJson(["source", location, entry.auth]);
}

/** Nothing is fetched before its yes. */
export function mayFetch(machine: Machine, root: string, ref: SourceRef): boolean {
  return !ref.isLocked || (approvedIn(machine, root)?.includes(digestOf(root, approvalId(ref))) ?? false);
}
