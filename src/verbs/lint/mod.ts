import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { relative, resolve } from "../../base/path.ts";
import { absolutePath, byText, isWithin } from "../../base/paths.ts";
import { maskText } from "../../base/secrets.ts";
import { localiser, type Paint } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { chooseKit } from "../../edit/install.ts";
import { Machine } from "../../engine/machine.ts";
import { kitFolder } from "../../kit/kit.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { presetsPath } from "../../kit/presets.ts";
import type { Call, Result } from "../shared/call.ts";
import { checkSkillStyle, checkTotals } from "./budgets.ts";
import { checkCoherence, checkContent } from "./content.ts";
import { checkCredentials } from "./credentials.ts";
import { checkDotfiles } from "./dotfiles.ts";
import { Inspection, type Problem, readSettings } from "./inspection.ts";
import { checkNative } from "./native.ts";
import { checkLauncher, checkProfiles } from "./profiles.ts";

function folderOf(machine: Machine, { context, flags, args: [typed] }: Call): string {
  if (typed !== undefined) return absolutePath(typed, context.home, context.cwd);
  const kit = chooseKit(machine, flags.kit, USER, DEFAULT_PROFILE);
  return kit === BUILTIN && flags.kit === undefined ? context.cwd : kitFolder(context, kit);
}

/** A problem as `path:line: reason`, which editors and CI turn into a link. */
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
  const machine = new Machine(new Disk(), call.context);
  const folder = folderOf(machine, call);
  if (machine.disk.typeOf(folder) !== "folder") {
    const remedy = "Give the folder of a kit or a source, as in `kitbag lint DIR`.";
    throw new KitbagError(Exit.unreachable, `${folder} is not a folder`, { remedy });
  }
  if (call.flags.notSecret) {
    const { excuse } = await import("./not_secret.ts");
    return await excuse(call, call.flags.notSecret, call.args.length > 0 ? folder : undefined);
  }
  const { problems: found, checked } = await lint(machine, folder);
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

interface LintReport {
  problems: Problem[];
  checked: { profiles: number; items: number };
}

/** Every problem of a kit or a source, in file order. It fetches nothing and writes nothing. */
async function lint(machine: Machine, folder: string): Promise<LintReport> {
  const inspection = new Inspection(machine, folder);
  const settings = readSettings(inspection);
  const profiles = checkProfiles(inspection);
  const contents = profiles.map((profile) => checkContent(inspection, profile));
  for (const content of contents) {
    checkCoherence(inspection, content);
    checkTotals(inspection, content, settings);
    await checkDotfiles(inspection, content.profile);
    checkNative(inspection, content.profile);
  }
  checkSkillStyle(inspection, contents, settings);
  checkLauncher(inspection, profiles);
  const checked = {
    profiles: profiles.filter(({ path }) => path !== undefined).length,
    items: new Set(contents.flatMap(({ read }) => read.map(({ origin }) => origin))).size,
  };
  const isEmpty = checked.profiles + checked.items + inspection.problems.length === 0 &&
    ![`${folder}/modes`, presetsPath(folder), `${folder}/.mcp.json`].some((path) => machine.disk.typeOf(path));
  if (isEmpty) {
    const remedy = "Give the folder of a kit or a source, or start a kit with `kitbag init`.";
    throw new KitbagError(Exit.refused, `nothing to check: ${folder} has no profiles, skills or rules`, { remedy });
  }
  await checkCredentials(inspection);
  const problems = inspection.problems
    .filter(({ path }) => !settings.ignore?.some((ignored) => isWithin(resolve(folder, ignored), path)))
    .sort((a, b) => byText(a.path, b.path) || a.line - b.line);
  return { problems, checked };
}
