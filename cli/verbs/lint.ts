import { relative } from "node:path";
import { Disk } from "../../core/disk.ts";
import { Exit, KitbagError } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { maskText } from "../../core/secrets.ts";
import { counted } from "../../core/words.ts";
import { chooseKit } from "../../engine/install.ts";
import { World } from "../../engine/world.ts";
import { absolutePath } from "../../kit/context.ts";
import { BUILTIN, DEFAULT_PROFILE, kitFolder } from "../../kit/kit.ts";
import { USER } from "../../kit/state.ts";
import type { Problem } from "../../lint/inspection.ts";
import { lint } from "../../lint/lint.ts";
import { localiser } from "../terminal.ts";
import type { Call, Result } from "../result.ts";
import type { Paint } from "../terminal.ts";

function folderOf(world: World, { context, flags, args: [typed] }: Call): string {
  if (typed !== undefined) return absolutePath(typed, context.home, context.cwd);
  const kit = chooseKit(world, flags.kit, USER, DEFAULT_PROFILE);
  return kit === BUILTIN && flags.kit === undefined ? context.cwd : kitFolder(context, kit);
}

/** The form that editors and CI jump from. */
function problemLine({ path, line, level, reason, remedy }: Problem, { context }: Call, paint: Paint): string {
  const shown = isWithin(context.cwd, path) ? relative(context.cwd, path) || "." : path;
  return [
    paint("bold", `${shown}:${line}:`),
    ...level === "warning" ? [paint("yellow", "warning:")] : [],
    paint(undefined, remedy ? `${reason}.` : reason),
    ...remedy ? [paint("dim", localiser(context)(remedy.replaceAll("\n", " ")))] : [],
  ].join(" ");
}

export async function run(call: Call): Promise<Result> {
  const world = new World(new Disk(), call.context);
  const folder = folderOf(world, call);
  if (world.disk.typeOf(folder) !== "folder") {
    throw new KitbagError(Exit.unreachable, `${folder} is not a folder`, {
      remedy: "Give the folder of a kit or a source, as in `kitbag lint DIR`.",
    });
  }
  const { problems: found, checked, isEmpty } = await lint(world, folder);
  if (isEmpty) {
    throw new KitbagError(Exit.refused, `nothing to check: ${folder} has no profiles, skills or rules`, {
      remedy: "Give the folder of a kit or a source, or start a kit with `kitbag init`.",
    });
  }
  const problems = found.map((problem) => ({ ...problem, reason: maskText(problem.reason) }));
  const warnings = problems.filter(({ level }) => level === "warning").length;
  const counts = `${counted(problems.length - warnings, "error")} and ${counted(warnings, "warning")}`;
  const fails = problems.length > (call.flags.strict ? 0 : warnings);
  const scope = [...checked.profiles > 0 ? [counted(checked.profiles, "profile")] : [], counted(checked.items, "item")];
  const summary = `${problems.length > 0 ? counts : "No problems"} in ${folder} (${scope.join(", ")})`;
  const remedy = problems.length === warnings ? "Mend them, or run this without --strict." : "Mend the lines above.";
  return {
    data: { folder, checked, problems },
    failures: fails ? [new KitbagError(Exit.refused, summary, { remedy })] : [],
    verbatim: true,
    lines: (paint) => [
      ...problems.map((problem) => problemLine(problem, call, paint)),
      ...fails ? [] : [paint("bold", localiser(call.context)(`${summary}.`))],
    ],
  };
}
