// Receipts store an entry's label, and have nothing else that tells what it is. So these are keys, and keep their spelling.
import type { EntryArtifact } from "../src/core/artifact.ts";

/** Each entry that comes from a kit's hooks/hooks.json. */
export const KIT_HOOK = "hook of the kit";

const STARTS = { setting: "setting ", server: "MCP server " } as const;

export function entryLabel(kind: keyof typeof STARTS, name: string): string {
  return STARTS[kind] + name;
}

export function isLabelOf(kind: keyof typeof STARTS, label: string | undefined): boolean {
  return label?.startsWith(STARTS[kind]) ?? false;
}

export function entryKind({ label, key }: EntryArtifact): "server" | "setting" | "hook" {
  return isLabelOf("server", label) ? "server" : isLabelOf("setting", label) && key[0] !== "hooks" ? "setting" : "hook";
}
