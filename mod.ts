/**
 * kitbag's command line, and its core as a library.
 *
 * ```ts
 * import { apply, plan } from "./mod.ts";
 *
 * const home = Deno.makeTempDirSync();
 * const planned = await plan([{ kind: "block", path: `${home}/NOTES.md`, name: "hello", text: "Hello." }], {
 *   home: `${home}/.kitbag`,
 *   name: "notes",
 * });
 * await apply(planned);
 * ```
 *
 * @module
 */
import type { Plan } from "./src/core/apply/mod.ts";
import type { PlanOptions, ScriptArtifact as Artifact } from "./src/core/library.ts";

export type { Artifact, Plan, PlanOptions };
export type BlockArtifact = Extract<Artifact, { kind: "block" }>;
export type EntryArtifact = Extract<Artifact, { kind: "entry" }>;
export type FileArtifact = Extract<Artifact, { kind: "file" }>;
export type FolderArtifact = Extract<Artifact, { kind: "folder" }>;
export type LinkArtifact = Extract<Artifact, { kind: "link" }>;
export type { FolderFile } from "./src/core/artifact.ts";
export type { Notice } from "./src/base/errors.ts";
export type { Action, Change } from "./src/core/artifact.ts";
export type { Json } from "./src/base/json.ts";
export { Exit, type ExitCode, KitbagError } from "./src/base/errors.ts";

// The core is imported on use, so that a verb that does not need it does not pay for it.

/** Works out what would bring the disk to `artifacts`, and writes nothing. Rejects with a `KitbagError`. */
export async function plan(artifacts: readonly Artifact[], options: PlanOptions): Promise<Plan> {
  return (await import("./src/core/library.ts")).plan(artifacts, options);
}

/**
 * Carries out all of a plan or none of it, and gives the transaction's id if there was anything to do. Rejects with a
 * `KitbagError` if a file changed since the plan was made. `description` is what `kitbag history` shows.
 */
export async function apply(planned: Plan, description = "script"): Promise<number | undefined> {
  return await (await import("./src/core/library.ts")).apply(planned, description);
}

if (import.meta.main) {
  // An older Deno cannot parse what is imported next. bin/kitbag has the same check.
  if (/^(?:[01]|2\.[0-7])\./.test(Deno.version.deno)) {
    console.error(`kitbag: needs Deno 2.8 or later, and this is ${Deno.version.deno}. Run: deno upgrade`);
    Deno.exit(1);
  }
  // Not awaited: the CLI may import what imports this module.
  const entry = Deno.args[0] === "sync" ? import("./src/cli/sync.ts") : import("./src/cli/main.ts");
  entry.then(({ main }) => main(Deno.args)).then(Deno.exit);
}
