import type { Artifact } from "../../core/artifact.ts";
import { Disk } from "../../core/disk.ts";
import { importPaths } from "../../engine/import/paths.ts";
import { importSetup } from "../../engine/import/setup.ts";
import { initRepository } from "../../engine/kit_git.ts";
import { ScopeContent } from "../../engine/wanted.ts";
import { World } from "../../engine/world.ts";
import { carryOut } from "../ask.ts";
import type { Call, Result } from "../result.ts";

async function installedArtifacts({ context }: Call): Promise<Artifact[]> {
  const world = new World(new Disk(), context);
  return (await Promise.all(world.coveredScopes({}).map((scope) => new ScopeContent(world, scope).artifacts()))).flat();
}

export async function run(call: Call): Promise<Result> {
  const { flags, args: paths, context } = call;
  const installed = paths.length > 0 ? await installedArtifacts(call) : undefined;
  const result = await carryOut(call, {
    // Here --force is about originals. It must not also replace hand edits, which are what an import is there to keep.
    force: false,
    edit: (world) => installed ? importPaths(world, installed, { ...flags, paths }) : importSetup(world, flags),
  });
  return {
    ...result,
    notices: [...result.notices ?? [], ...flags.dryRun ? [] : await initRepository(context, result.changes ?? [])],
  };
}
