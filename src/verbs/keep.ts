import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import { Draft } from "../core/draft.ts";
import { union } from "../edit/add/selection.ts";
import { Machine, MachineDraft } from "../engine/machine.ts";
import { isNamed, type Nameable, nameableOf, settledName } from "../engine/naming.ts";
import { compareScope } from "../engine/plan_scope.ts";
import { USER } from "../kit/names.ts";
import { gateOf } from "../take/answers.ts";
import { importContext } from "../take/homes.ts";
import type { Offer } from "../take/offer.ts";
import { offersOf } from "../take/offers.ts";
import { listerOn } from "../take/walk.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";

// What stays as it is on this machine: it is neither pushed nor overwritten.

/** Returns all that can be named, by whether kitbag has installed it or it is new. */
async function nameables(context: Context): Promise<{ installed: Nameable[]; changed: Offer[] }> {
  const machine = new MachineDraft(new Draft(new Disk(), context.kitbagHome), importContext(context));
  const comparison = await compareScope(machine, USER, listerOn(machine.disk));
  const installed = comparison.report.claims.map((claim) => nameableOf(claim));
  return { installed, changed: offersOf(comparison, gateOf(machine)).offers };
}

async function namesToKeep(context: Context, names: readonly string[]): Promise<string[]> {
  const { installed, changed } = await nameables(context);
  const all = [...installed, ...changed];
  return names.map((name) => {
    // A skill is kept whole, unless the file is one that the kit does not have.
    const skill = installed.find(({ kind, path }) => kind === "skill" && name.startsWith(`${path}/`));
    const isInstalledFile = skill && !changed.some(({ path, isNewFile }) => isNewFile && isWithin(name, path));
    if (isInstalledFile) return skill.path;
    if (all.some((each) => isNamed(each, name)) || (name.startsWith("/") && new Disk().typeOf(name))) return name;
    throw unknownName("name", name, [...new Set(all.map((each) => each.name))]);
  });
}

export async function run(call: Call): Promise<Result> {
  const { context, flags, args } = call;
  const names = args.map((typed) => settledName(typed, context));
  const { kept = [] } = new Machine(new Disk(), context).intent(USER);
  if (names.length === 0 && flags.stop) {
    throw new KitbagError(Exit.usage, "--stop needs a name", { remedy: "`kitbag keep` lists what is kept." });
  }
  if (names.length === 0) {
    return {
      data: { kept },
      lines: (paint) => kept.length > 0 ? kept.map((name) => paint(undefined, name)) : ["Nothing is kept."],
    };
  }
  const unknown = flags.stop ? names.find((name) => !kept.includes(name)) : undefined;
  if (unknown !== undefined) throw unknownName("kept name", unknown, kept);
  const after = flags.stop
    ? kept.filter((name) => !names.includes(name))
    : union(kept, await namesToKeep(context, names));
  const message = flags.stop
    ? `${names.join(", ")}: \`kitbag push\` and \`kitbag sync\` see it again`
    : `${names.join(", ")}: stays as it is on this machine, until \`kitbag keep --stop NAME\``;
  return await carryOut(call, {
    editOnly: true,
    edit(machine) {
      machine.intent(USER).kept = after?.length ? after : undefined;
      return { scopes: [], notices: [{ level: "info", message }] };
    },
  });
}
