// The commands that a remedy offers, spelled so that they can be pasted.
import { shellQuote } from "../base/paths.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import type { SourceRef } from "./source_refs.ts";

/** Any `scope` but the user's is a project. */
export function commandLine(words: readonly string[], scope: string = USER, profile: string = DEFAULT_PROFILE): string {
  const flags = [...profile === DEFAULT_PROFILE ? [] : ["--profile", profile], ...scope === USER ? [] : ["-p"]];
  return `kitbag ${[...words, ...flags].map(shellQuote).join(" ")}`;
}

/** Adds a source again, with these flags. */
export function addLine({ entry: { from, subdir }, profile }: SourceRef, scope: string, ...flags: string[]): string {
  return commandLine(["add", from, ...subdir ? ["--from", subdir] : [], ...flags], scope, profile);
}
