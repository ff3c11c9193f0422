import { Exit, KitbagError } from "../../base/errors.ts";
import { shellQuote } from "../../base/paths.ts";
import { unknownName } from "../../base/words.ts";
import { followedNotices } from "../../edit/followed_profile.ts";
import { chooseKit } from "../../edit/install.ts";
import { contentFolder, inheritedItems } from "../../edit/kit/own_kit.ts";
import { requireProjectKit } from "../../edit/project.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { followedProfile } from "../../runtime/launch/session_profile.ts";
import { slug } from "../../sources/item.ts";
import { ALL_KINDS, KINDS, traitsOf } from "../../sources/kinds.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { SCAFFOLDED } from "../table.ts";
import { newInstallScript } from "./install_script.ts";
import { newProfile, taken } from "./profile.ts";

const MODE_TEXT =
  "---\ndescription: Say in one line what this mode is for.\ndriver: sonnet\n# escalates_to: opus\n# effort: high\n# permission_mode: plan\n---\n\nThis text is appended to the system prompt.\n";

/** The path and text of a new file. */
function fileFor(typed: string, name: string): [path: string, text: string] | undefined {
  if (typed === "mode") return [`modes/${name}.md`, MODE_TEXT];
  const kind = ALL_KINDS.find((each) => each === typed);
  const text = kind && traitsOf(kind).scaffold?.(name);
  if (kind && text) return [`${KINDS[kind].folder}/${name}${kind === "skill" ? `/${SKILL_FILE}` : ".md"}`, text];
}

function scaffold(
  machine: MachineDraft,
  kind: string,
  name: string,
  options: { kit?: string; profile?: string; project?: boolean },
): Edit {
  const isNamed = options.project || options.profile !== undefined;
  const followed = isNamed ? undefined : followedProfile(machine);
  const profile = options.profile ?? followed?.name ?? DEFAULT_PROFILE;
  const file = fileFor(kind, name);
  if (!file) throw unknownName("kind", kind, SCAFFOLDED);
  const kit = options.project ? requireProjectKit(machine) : chooseKit(machine, options.kit, USER, profile);
  if (kit === BUILTIN) {
    throw new KitbagError(Exit.usage, "there is no kit of your own yet", { remedy: "`kitbag init` makes one." });
  }
  const [relative, text] = file;
  const path = `${kind === "mode" ? kit : contentFolder(machine, kit, profile)}/${relative}`;
  if (machine.disk.status(machine.disk.ownPath(path))) throw taken(path);
  const inherited = kind === "mode" ? [] : inheritedItems(machine, kit, profile);
  const namesake = inherited.find((item) => item.kind === kind && item.name === name);
  if (namesake) throw taken(namesake.origin);
  machine.write(path, text, { label: `${kind} ${name}` });
  const message = `edit it, then run ${kind === "mode" ? `\`claude-profile --mode ${name}\`` : "`kitbag sync`"}`;
  // All profiles of a kit share its modes.
  const whose = kind === "mode" ? [] : followedNotices(followed);
  return { scopes: [], notices: [...whose, { level: "info", message }] };
}

/** A scaffold is a placeholder, so it is not installed until the user has written it and syncs. */
export function run(call: Call): Promise<Result> {
  const [kind = "", name = ""] = call.args;
  if (kind === "install-script") {
    return carryOut(call, { editOnly: true, edit: (machine) => newInstallScript(machine, call.flags.kit) });
  }
  if (name === "") {
    throw new KitbagError(Exit.usage, "NAME is missing", { remedy: `Run \`kitbag new ${shellQuote(kind)} NAME\`.` });
  }
  if (slug(name) !== name) {
    const remedy = `Use small letters, digits and hyphens, as in ${slug(name) || "my-name"}.`;
    throw new KitbagError(Exit.usage, `"${name}" cannot be a name`, { remedy });
  }
  if (call.flags.project && (kind === "profile" || kind === "mode")) {
    throw new KitbagError(Exit.usage, `a ${kind} is a person's, so a project's kit has none`, {
      remedy: "Leave out -p.",
    });
  }
  if (kind === "profile") return newProfile(call, name);
  if (call.flags.provider !== undefined || call.flags.agent) {
    const flag = call.flags.agent ? "-a" : "--provider";
    throw new KitbagError(Exit.usage, `only a profile has ${call.flags.agent ? "agents" : "a provider"}`, {
      remedy: `Leave out ${flag}.`,
    });
  }
  return carryOut(call, { editOnly: true, edit: (machine) => scaffold(machine, kind, name, call.flags) });
}
