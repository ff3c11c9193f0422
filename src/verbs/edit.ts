import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { relative } from "../base/path.ts";
import { isWithin, projectKit } from "../base/paths.ts";
import { listen } from "../base/signals.ts";
import { unknownName } from "../base/words.ts";
import { existingKit } from "../edit/kit/own_kit.ts";
import { requireProjectKit } from "../edit/project.ts";
import { liveOrigins } from "../engine/live_origins.ts";
import { Machine } from "../engine/machine.ts";
import { settledName } from "../engine/naming.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { USER } from "../kit/names.ts";
import { mainFileOf, SKILL_FILE } from "../sources/skill.ts";
import { SourceTree } from "../sources/tree.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";

/** What a file answers to: its path in the kit, and each end of that, with and without its extension or `SKILL.md`. */
function namesOf(path: string): string[] {
  const ends = path.split("/").map((_, index, parts) => parts.slice(index).join("/"));
  return ends.flatMap((end) => [end, end.replace(`/${SKILL_FILE}`, "").replace(/(?<=[^/])\.\w+$/, "")]);
}

/** Returns the files of the kit that the installed things of this name, or at this path, come from. */
async function originsOf(machine: Machine, kit: string, typed: string): Promise<string[]> {
  const scope = kit === projectKit(machine.projectRoot()) ? machine.projectRoot() : USER;
  const resolved = orElse(() => new ResolvedScope(machine, scope));
  const items = resolved?.sources.all().flatMap(({ items }) => items).filter(({ name, aliases }) =>
    [name, ...aliases].includes(typed)
  );
  if (items?.length) return items.map(mainFileOf);

  return resolved ? await liveOrigins(resolved, settledName(typed, machine.context)) : [];
}

/** It goes by the files first, so that a kit which cannot be read can still be mended. */
async function fileNamed(machine: Machine, kit: string, typed: string): Promise<string> {
  const files = new SourceTree(machine.disk, "/", true).walk(kit, (name) => !name.startsWith(".git"));
  if (files.includes(typed)) return `${kit}/${typed}`;
  const origins = (await originsOf(machine, kit, typed)).map((path) => machine.disk.ownPath(path));
  const real = machine.disk.real(kit);
  const own = origins.filter((path) => isWithin(real, path)).map((path) => relative(real, path));
  const [first, ...others] = new Set(own.length > 0 ? own : files.filter((path) => namesOf(path).includes(typed)));
  if (first !== undefined && others.length === 0) return `${kit}/${first}`;
  if (first !== undefined) {
    const remedy = `Give one of their paths: ${[first, ...others].join(", ")}.`;
    throw new KitbagError(Exit.usage, `"${typed}" names several files of the kit`, { remedy });
  }
  if (origins.length > 0) {
    const remedy = "Edit the installed file, and `kitbag push` keeps that as a patch.";
    throw new KitbagError(Exit.refused, `"${typed}" comes from another source, and is not in your kit`, { remedy });
  }
  throw unknownName("name", typed, [
    ...new Set(files.flatMap((path) => namesOf(path).at(path.endsWith(SKILL_FILE) ? -3 : -1) ?? [])),
  ]);
}

/** The shell reads the editor's words, as it does for git. Ctrl-C belongs to the editor meanwhile. */
async function openIn(editor: string, path: string): Promise<number> {
  using _listening = listen(["SIGINT", "SIGQUIT"], () => {});
  return (await new Deno.Command("/bin/sh", { args: ["-c", `${editor} "$@"`, editor, path] }).spawn().status).code;
}

export async function run(call: Call): Promise<Result> {
  const { context, flags, args: [typed] } = call;
  const machine = new Machine(new Disk(), context);
  const kit = flags.project ? requireProjectKit(machine) : existingKit(machine, flags.kit);
  const path = typed === undefined ? kit : await fileNamed(machine, kit, typed);
  if (flags.dryRun) return { data: { path }, lines: (paint) => [paint(undefined, `Would open ${path}.`)] };
  const editor = context.env.VISUAL || context.env.EDITOR;
  if (!editor) {
    const remedy = `Set one, as in \`export EDITOR=vi\`. Or edit ${path} yourself, and run \`kitbag sync\`.`;
    throw new KitbagError(Exit.usage, "neither VISUAL nor EDITOR is set", { remedy });
  }
  const code = await openIn(editor, path);
  if (code !== 0) {
    const remedy = "Run `kitbag sync` to install what you saved.";
    throw new KitbagError(Exit.usage, `the editor \`${editor}\` exited with ${code}, so nothing was synced`, {
      remedy,
    });
  }
  return { ...await carryOut(call), data: { path } };
}
