// A first `kitbag init` on a terminal. Its answers go into the kit's manifest, so that they reach other machines too.
import { isDetected } from "../../agents/registry.ts";
import { Disk } from "../../base/disk.ts";
import { orElseLater } from "../../base/errors.ts";
import { ask, confirm, multiselect, select } from "../../base/prompts.ts";
import { counted } from "../../base/words.ts";
import { install } from "../../edit/install.ts";
import { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { startKit } from "../../edit/kit/new_kit.ts";
import { Machine, type MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { doubtNotices } from "../../gate/doubt.ts";
import { DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { importContext } from "../../take/homes.ts";
import { changeLabels } from "../../take/local_change.ts";
import { previewTake, take } from "../../take/mod.ts";
import { carryOutIfAgreed } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";

interface Answers {
  imports: boolean;
  installers: string[];
  hook: boolean;
}

async function askAll(machine: Machine, kit: string): Promise<Answers> {
  const { agents, disk, context } = machine;
  const found = agents.filter((agent) => isDetected(agent, disk, context));
  const things = changeLabels((await orElseLater(previewTake(context, { kit, joins: true })))?.offers ?? []).length;
  const where = found.map(({ name }) => name).join(", ");
  const imports = things > 0 && await ask(select<boolean>, {
    message: `Found ${where}, with ${counted(things, "thing")} of your own. How should your kit begin?`,
    options: [
      { value: true, label: "Import my set-up", hint: "credentials stay here" },
      { value: false, label: "From the starter", hint: "a few rules and skills, beside what you have" },
    ],
  });
  const ids = found.map(({ id }) => id);
  const chosen = imports ? ids : await ask(multiselect<string>, {
    message: `${where ? `Found ${where}` : "Found no agent"}. Which agents get the starter?`,
    options: [...new Set([...found, ...agents])].map(({ id, name }) => ({ value: id, label: name })),
    initialValues: ids,
    maxItems: 8,
  });
  const hook = await ask(confirm, { message: "Sync at the start of every session?" });
  const statusline = chosen.includes("claude") &&
    await ask(confirm, { message: "Show kitbag's statusline in Claude Code?", initialValue: false });
  return { imports, hook, installers: [...imports ? [] : chosen, ...statusline ? ["statusline"] : []] };
}

async function startWith(machine: MachineDraft, kit: string, { imports, installers, hook }: Answers): Promise<Edit> {
  if (!imports) startKit(machine, kit, true);
  const imported = imports ? await take(machine, { kit, joins: true }) : undefined;
  machine.config.kit = kit;
  const manifest = new ManifestEditor(machine, USER, DEFAULT_PROFILE, kit);
  const had = (key: string): unknown[] => imports ? [manifest.get(key) ?? []].flat() : [];
  manifest.set("installers", [...new Set([...had("installers"), ...installers])]);
  if (hook) manifest.set("hooks", [...new Set([...had("hooks"), "session-start"])]);
  if (imported) return { ...imported, notices: [...doubtNotices(imported.withheld), ...imported.notices ?? []] };
  return install(machine, { installers: [], kit });
}

export async function guidedInit(call: Call, kit: string): Promise<Result> {
  const context = importContext(call.context);
  const answers = await askAll(new Machine(new Disk(), context), kit);
  const request = { global: true, take: (machine: MachineDraft) => startWith(machine, kit, answers) };
  const result = await carryOutIfAgreed({ ...call, context }, request, "a new kit needs a yes");
  const next = "Next: `kitbag doctor` says what each agent loads, and `kitbag push` takes the kit to your git remote.";
  return result.transaction === undefined ? result : { ...result, next };
}
