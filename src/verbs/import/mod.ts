import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import type { Artifact } from "../../core/artifact.ts";
import { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { ignoredByGit, initRepository } from "../shared/kit/git.ts";
import { importPaths } from "./paths.ts";
import { selectsProfile } from "./scan.ts";
import { importSetup } from "./setup.ts";

async function installedArtifacts({ context }: Call): Promise<Artifact[]> {
  const machine = new Machine(new Disk(), context);
  return (await Promise.all(machine.coveredScopes({}).map((scope) => new ResolvedScope(machine, scope).artifacts())))
    .flat();
}

async function importInto(call: Call): Promise<Result> {
  const { flags, args: paths, context } = call;
  const installed = paths.length > 0 ? await installedArtifacts(call) : undefined;
  const result = await carryOut(call, {
    // Here --force is about originals. It must not also replace hand edits, which are what an import is there to keep.
    force: false,
    edit: (machine) => installed ? importPaths(machine, installed, { ...flags, paths }) : importSetup(machine, flags),
  });
  const isForceSpent = installed || flags.force;
  result.failures = result.failures?.map((failure) =>
    isForceSpent && failure.cause === "in-the-way"
      ? failure.with({ remedy: failure.remedies.filter(({ flags }) => !flags) })
      : failure
  );
  if (flags.dryRun) return result;
  const { changes = [], notices = [] } = result;
  const started = await initRepository(context, changes);
  return {
    ...result,
    notices: [...notices, ...started, ...await ignoredByGit(new Machine(new Disk(), context), changes)],
  };
}

export async function run(call: Call): Promise<Result> {
  const { context, args, flags } = call;
  if (args.length === 0 && flags.profile !== undefined) {
    throw new KitbagError(Exit.usage, "--profile goes with a PATH", {
      remedy: "`kitbag import` alone takes in every profile, each under its own name.",
    });
  }
  if (args.length > 0 || !selectsProfile(new Disk(), context)) return await importInto(call);
  const { CLAUDE_CONFIG_DIR: path, ...env } = context.env;
  const result = await importInto({ ...call, context: { ...context, env } });
  const message = "is read as the profile of its name, beside ~/.claude. " +
    "Unset CLAUDE_CONFIG_DIR before `kitbag install`, which would move the default profile there.";
  return { ...result, notices: [...result.notices ?? [], { level: "warning", path, message } satisfies Notice] };
}
