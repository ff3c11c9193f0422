import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { LITTER } from "../../base/litter.ts";
import { absolutePath } from "../../base/paths.ts";
import type { Change } from "../../core/artifact.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { BUILTIN, USER } from "../../kit/names.ts";
import { CONTENT_FOLDERS } from "../../sources/kinds.ts";
import { SourceTree } from "../../sources/tree.ts";
import { recordedProfiles } from "../../state/state.ts";

const SCHEMA_FILE = "schemas/profile.schema.json";
/** Makes editors complete and check a manifest. */
export const SCHEMA_LINE = `# yaml-language-server: $schema=../${SCHEMA_FILE}\n`;
const KIT_LABEL = "kit";

const README = `# My set-up for coding agents

kitbag keeps the agents on each of my machines in step with this folder.

- On a new machine: \`kitbag init GIT-URL --apply\`
- After a change to a live file, or to this folder: \`kitbag push\`
- What differs: \`kitbag status\` and \`kitbag diff\`

\`profiles/default.yaml\` says who gets what. Keep this repository private.
`;

export function newKitFolder(context: Context, typed: string | undefined): string {
  return absolutePath(typed ?? "~/.config/kitbag", context.home, context.cwd);
}

export function makesKit({ action, kind, label }: Change): boolean {
  return action === "create" && kind === "folder" && label === KIT_LABEL;
}

export function isKit(disk: Disk, folder: string): boolean {
  return disk.list(folder).some((name) => ["profiles", "modes", "SKILL.md", ...CONTENT_FOLDERS].includes(name));
}

/** Whether a kit is there already. A folder that holds something else cannot become one. */
export function hasKit(disk: Disk, folder: string): boolean {
  const names = disk.list(folder).filter((name) => !/^(?:\.git|readme|license)/i.test(name));
  if (isKit(disk, folder)) return true;
  if (names.length === 0 && (disk.typeOf(folder) ?? "folder") === "folder") return false;
  const remedy = "Choose another folder with --kit DIR.";
  throw new KitbagError(Exit.conflict, "is in use, and is not a kit", { path: folder, remedy });
}

export function writeSchema(machine: MachineDraft, kit: string, label?: string): void {
  machine.write(`${kit}/${SCHEMA_FILE}`, machine.disk.bytes(`${machine.context.program.root}/${SCHEMA_FILE}`) ?? "", {
    label,
  });
}

/** Throws if something is installed from this missing kit or profile. A blank one would make the next sync remove it all. */
export function refuseToReplace(machine: MachineDraft, kit: string, profile?: string): void {
  const isInstalled = recordedProfiles(machine.intent(USER))
    .some((each) => each.kit === kit && (profile ?? each.profile) === each.profile);
  if (!isInstalled) return;
  const [what, flag] = profile === undefined
    ? ["is missing", ""]
    : [`has lost the profile "${profile}"`, ` --profile ${profile}`];
  const remedy = `Bring it back. Or start afresh: \`kitbag uninstall --all${flag}\` puts your originals back.`;
  throw new KitbagError(Exit.unreachable, `the kit ${kit} ${what}, and what it installed is still in use`, { remedy });
}

/** Writes a new kit: a copy of the starter, with its content at the root, or an empty one. */
export function startKit(machine: MachineDraft, folder: string, fromStarter: boolean): void {
  refuseToReplace(machine, folder);
  const { disk, context: { program: { root } } } = machine;
  const tree = new SourceTree(disk, root, true);
  const copied = fromStarter ? [["modes", "modes"], ...CONTENT_FOLDERS.map((name) => [`templates/${name}`, name])] : [];
  for (const [from, to] of copied) {
    for (const [name, { bytes }] of tree.files(`${root}/${from}`)) machine.write(`${folder}/${to}/${name}`, bytes);
  }
  const manifest = fromStarter
    ? (disk.text(`${root}/profiles/default.yaml`) ?? "").replace("from: templates", "from: .")
    : `${SCHEMA_LINE}sources:\n  - from: .\n    rule: true\n`;
  machine.write(`${folder}/profiles/default.yaml`, manifest);
  if (fromStarter) machine.write(`${folder}/lint.yaml`, disk.bytes(`${root}/lint.yaml`) ?? "");
  writeSchema(machine, folder);
  const names = disk.list(folder);
  if (!names.some((name) => /^readme/i.test(name))) machine.write(`${folder}/README.md`, README);
  if (!names.includes(".gitignore")) machine.write(`${folder}/.gitignore`, `${LITTER.join("\n")}\n`);
  machine.changes.push({ action: "create", kind: "folder", path: folder, label: KIT_LABEL });
  machine.settle();
  if (!fromStarter) return;
  // What was installed from the starter follows its copy from now on.
  for (const { installs, follows } of Object.values(machine.state.scopes)) {
    for (const install of [...Object.values(installs), ...Object.values(follows)]) {
      if (install.kit === BUILTIN) install.kit = folder;
    }
  }
}
