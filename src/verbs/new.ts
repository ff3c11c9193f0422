import { Exit, KitbagError } from "../base/errors.ts";
import { unknownName } from "../base/words.ts";
import type { MachineDraft } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { profileNames } from "../kit/kit.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../kit/names.ts";
import { slug } from "../sources/item.ts";
import { ALL_KINDS, KINDS, traitsOf } from "../sources/kinds.ts";
import { SKILL_FILE } from "../sources/skill.ts";
import { USER } from "../state/state.ts";
import { chooseKit } from "./install/edit.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { contentFolder, inheritedItems, openManifest } from "./shared/kit/own_kit.ts";
import { SCAFFOLDED } from "./table.ts";

const MODE_TEXT =
  "---\ndescription: Say in one line what this mode is for.\ndriver: sonnet\n# escalates_to: opus\n# effort: high\n# permission_mode: plan\n---\n\nThis text is appended to the system prompt.\n";

/** The path and text of a new file. A profile has none here, since it is made as a manifest. */
function fileFor(typed: string, name: string): [path: string, text: string] | undefined {
  if (typed === "mode") return [`modes/${name}.md`, MODE_TEXT];
  const kind = ALL_KINDS.find((each) => each === typed);
  const text = kind && traitsOf(kind).scaffold?.(name);
  if (kind && text) return [`${KINDS[kind].folder}/${name}${kind === "skill" ? `/${SKILL_FILE}` : ".md"}`, text];
}

function taken(path: string): KitbagError {
  return new KitbagError(Exit.conflict, "exists already", { path, remedy: "Edit it, or choose another name." });
}

function scaffold(
  machine: MachineDraft,
  kind: string,
  name: string,
  options: { kit?: string; profile?: string },
): Edit {
  const { profile = DEFAULT_PROFILE } = options;
  if (!SCAFFOLDED.includes(kind)) throw unknownName("kind", kind, SCAFFOLDED);
  const file = fileFor(kind, name);
  if (slug(name) !== name || name === "") {
    const remedy = `Use small letters, digits and hyphens, as in ${slug(name) || "my-name"}.`;
    throw new KitbagError(Exit.usage, `"${name}" cannot be a name`, { remedy });
  }
  const kit = chooseKit(machine, options.kit, USER, profile);
  if (kit === BUILTIN) {
    throw new KitbagError(Exit.usage, "there is no kit of your own yet", { remedy: "`kitbag init` makes one." });
  }
  if (!file) {
    const names = profileNames(machine.disk, kit);
    if (names.includes(name)) throw taken(machine.profile(kit, name).path ?? kit);
    openManifest(
      machine,
      kit,
      name,
      `${names.includes(DEFAULT_PROFILE) ? `extends: ${DEFAULT_PROFILE}\n` : ""}installers: [claude, statusline]\n`,
    );
    return {
      scopes: [],
      notices: [{ level: "info", message: `edit it, then run \`kitbag install --profile ${name}\`` }],
    };
  }
  const [relative, text] = file;
  const path = `${kind === "mode" ? kit : contentFolder(machine, kit, profile)}/${relative}`;
  if (machine.disk.status(machine.disk.ownPath(path))) throw taken(path);
  const inherited = kind === "mode" ? [] : inheritedItems(machine, kit, profile);
  const namesake = inherited.find((item) => item.kind === kind && item.name === name);
  if (namesake) throw taken(namesake.origin);
  machine.write(path, text, { label: `${kind} ${name}` });
  const message = `edit it, then run ${kind === "mode" ? `\`claude-profile --mode ${name}\`` : "`kitbag sync`"}`;
  return { scopes: [], notices: [{ level: "info", message }] };
}

/** A scaffold is a placeholder, so it is not installed until the user has written it and syncs. */
export function run(call: Call): Promise<Result> {
  const [kind = "", name = ""] = call.args;
  return carryOut(call, { editOnly: true, edit: (machine) => scaffold(machine, kind, name, call.flags) });
}
