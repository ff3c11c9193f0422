import { Exit, KitbagError } from "../base/errors.ts";
import { unknownName } from "../base/nearest.ts";
import type { MachineDraft } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { BUILTIN, DEFAULT_PROFILE, profileNames } from "../kit/kit.ts";
import { slug } from "../sources/item.ts";
import { USER } from "../state/state.ts";
import { chooseKit } from "./install/edit.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { contentFolder, inheritedItems, openManifest } from "./shared/kit/own_kit.ts";

const SCAFFOLDS: Record<string, (name: string) => [path: string, text: string]> = {
  rule: (name) => [`rules/${name}.md`, `## ${name}\n\n- Say what the agent should do, and why.\n`],
  memory: (name) => [
    `memories/${name}.md`,
    `---\nname: "${name}"\ndescription: Say in one line what this memory holds and when it matters, since only this line is always loaded.\n---\n\nWrite down the details.\n`,
  ],
  skill: (name) => [
    `skills/${name}/SKILL.md`,
    `---\nname: "${name}"\ndescription: Say what this skill does, then when to use it, with the phrases that a person would really type.\n---\n\n` +
    `# ${name}\n\n1. List the steps.\n\n## Stop point\n\nSay where the agent stops and reports.\n\n## Never\n\n- Say what it must not do.\n`,
  ],
  mode: (name) => [
    `modes/${name}.md`,
    "---\ndescription: Say in one line what this mode is for.\ndriver: sonnet\n# escalates_to: opus\n# effort: high\n# permission_mode: plan\n---\n\nThis text is appended to the system prompt.\n",
  ],
};

function taken(path: string): KitbagError {
  return new KitbagError(Exit.conflict, "exists already", { path, remedy: "Edit it, or choose another name." });
}

export function scaffold(
  machine: MachineDraft,
  kind: string,
  name: string,
  options: { kit?: string; profile?: string },
): Edit {
  const { profile = DEFAULT_PROFILE } = options;
  const make = Object.hasOwn(SCAFFOLDS, kind) ? SCAFFOLDS[kind] : undefined;
  if (!make && kind !== "profile") throw unknownName("kind", kind, [...Object.keys(SCAFFOLDS), "profile"]);
  if (slug(name) !== name || name === "") {
    throw new KitbagError(Exit.usage, `"${name}" cannot be a name`, {
      remedy: `Use small letters, digits and hyphens, as in ${slug(name) || "my-name"}.`,
    });
  }
  const kit = chooseKit(machine, options.kit, USER, profile);
  if (kit === BUILTIN) {
    throw new KitbagError(Exit.usage, "there is no kit of your own yet", { remedy: "`kitbag init` makes one." });
  }
  if (!make) {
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
  const [relative, text] = make(name);
  const path = `${kind === "mode" ? kit : contentFolder(machine, kit, profile)}/${relative}`;
  if (machine.disk.status(machine.disk.ownPath(path))) throw taken(path);
  const inherited = kind === "mode" ? [] : inheritedItems(machine, kit, profile);
  const namesake = inherited.find((item) => item.kind === kind && item.name === name);
  if (namesake) throw taken(namesake.origin);
  machine.write(path, text, { label: `${kind} ${name}` });
  return {
    scopes: [],
    notices: [{
      level: "info",
      message: `edit it, then run ${kind === "mode" ? `\`claude-profile --mode ${name}\`` : "`kitbag sync`"}`,
    }],
  };
}

/** A scaffold is a placeholder, so it is not installed until the user has written it and syncs. */
export function run(call: Call): Promise<Result> {
  const [kind = "", name = ""] = call.args;
  return carryOut(call, { editOnly: true, edit: (machine) => scaffold(machine, kind, name, call.flags) });
}
