import { type Fault, isCarried, LOADED, type LoadState, skipped } from "../../agents/loading/findings.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { enabledPlugins, OWN_MARKET } from "../../agents/plugins.ts";
import { basename, dirname } from "../../base/path.ts";
import { absolutePath } from "../../base/paths.ts";
import { suggestion } from "../../base/words.ts";
import type { AgentList } from "../../diagnosis/agent_list.ts";
import { deliver, expectedBy, memoryLine } from "../../diagnosis/delivery.ts";
import { diagnose } from "../../diagnosis/diagnose.ts";
import type { Delivery, Diagnosis, ExaminedHome, ExpectedItem } from "../../diagnosis/model.ts";
import { movedFinding, otherFolder } from "../../diagnosis/moved.ts";
import { linkCommand } from "../../diagnosis/remedies.ts";
import { addLine, commandLine } from "../../engine/commands.ts";
import { blockNamesIn } from "../../formats/block.ts";
import { isDisabled } from "../../state/state.ts";

export interface Expectation {
  name: string;
  met: boolean;
  /** The agents for which it loads. */
  agents: string[];
  misses: (Fault & { agent?: string })[];
}

function isCalled(name: string, { item, source }: ExpectedItem, { context }: AgentList): boolean {
  const asSource = [name, name.replace(/^@/, ""), absolutePath(name, context.home, context.cwd)];
  return item.name === name || [source.id, source.name].some((each) => asSource.includes(each));
}

/** A skill, rule file or memory of that name that no source of this machine accounts for. */
function onDisk(name: string, { rules, skills }: Diagnosis): LoadState[] {
  const stem = (path: string): string =>
    basename(path).replace(/(?:\.instructions)?\.mdc?$/, "").replace(/^kitbag-(?:project-)?/, "");
  const held = [
    ...skills.filter((skill) => skill.name === name || basename(dirname(skill.path)) === name),
    ...rules.filter(({ path, whole }) =>
      stem(path) === name || basename(path) === name || blockNamesIn(whole).includes(`source-${name}`) ||
      memoryLine(whole, name)
    ),
  ];
  const arrived = held.find(({ status }) => status !== "skipped" && status !== "cut");
  return arrived ? [LOADED] : held.slice(0, 1).map(({ fault }) => ({ status: "skipped", fault }));
}

function whyUnknown(name: string, agentList: AgentList): Fault {
  for (const [scope, { sources, intent }] of agentList.resolvedScopes) {
    for (const { items, heldBack, id, ref } of sources.all()) {
      if (items.some((item) => item.name === name)) {
        return isDisabled(intent, name, ref.disabled)
          ? { reason: "it is disabled", remedy: `Run \`${commandLine(["enable", name], scope)}\`.` }
          : { reason: "it is meant for other agents", remedy: "`kitbag list` shows who gets its source." };
      }
      if (heldBack.some((item) => item.name === name)) {
        const remedy = ref.added
          ? `Run \`${addLine(ref, scope, "--rule")}\`.`
          : 'Set "rule: true" on it, and run `kitbag sync`.';
        return { reason: `the rules of ${id} are held back`, remedy };
      }
    }
  }
  const known = agentList.homes.flatMap(expectedBy).flatMap(({ item, source }) => [item.name, source.label]);
  const hint = known.length > 0 ? `${suggestion(name, [...new Set(known)])} ` : "";
  return {
    reason: "no agent has a rule, memory, skill or source of that name",
    remedy: `${hint}\`kitbag list\` shows what is installed.`,
  };
}

/** What becomes of each item in a session started from this shell, which may point the agent at another folder. */
function deliveries(expected: readonly ExpectedItem[], diagnosis: Diagnosis, agentList: AgentList): Delivery[] {
  const { examined } = diagnosis;
  const view = new AgentView(examined, agentList.context);
  const own = expectedBy(examined);
  const installed = expected.map((each) =>
    diagnosis.items[own.findIndex(({ item, scope }) => item === each.item && scope === each.scope)] ??
      deliver(view, diagnosis, each)
  );
  const folder = otherFolder(view, examined);
  if (folder === undefined) return installed;
  const started = diagnose({ ...examined, folder }, agentList);
  const [there, fault] = [
    new AgentView(started.examined, agentList.context),
    movedFinding(examined, folder, agentList),
  ];
  return expected.map((each, index) => {
    const delivery = deliver(there, started, each);
    return delivery.status === "skipped" && installed[index]?.status !== "skipped" ? { ...delivery, fault } : delivery;
  });
}

function notInstalled({ source: { ref }, scope }: ExpectedItem, { agent }: ExaminedHome): LoadState {
  const remedy = ref ? `Run ${linkCommand(ref, agent.id, scope)}.` : "`kitbag list` shows who gets its source.";
  return skipped("missing", "it is not installed for this agent", remedy);
}

/** Whether the agent has a whole plugin switched on that is called so, or has an item of that name. */
function hasInPlugin(name: string, { examined }: Diagnosis, agentList: AgentList): boolean {
  const sources = [...agentList.resolvedScopes.values()].flatMap(({ sources }) => sources.all());
  const items = sources.flatMap(({ plugins, items }) => plugins ? items : []);
  return enabledPlugins(new AgentView(examined, agentList.context)).some((each) =>
    each.market === OWN_MARKET && each.folder &&
    items.some((item) => item.plugin.name === each.name && [item.name, each.name].includes(name))
  );
}

function statesFor(name: string, diagnosis: Diagnosis, agentList: AgentList, isRequired: boolean): LoadState[] {
  const { examined, fatal } = diagnosis;
  if (!fatal && hasInPlugin(name, diagnosis, agentList)) return [LOADED];
  const called = (expected: ExpectedItem): boolean => isCalled(name, expected, agentList);
  const [own, others] = [expectedBy(examined).filter(called), agentList.homes.flatMap(expectedBy).filter(called)];
  // An unknown name may belong to a source that cannot be read.
  if (agentList.unread.has(examined) || others.length === 0 && agentList.findings.length > 0) {
    const [cause] = agentList.findings;
    return [skipped("records", `what it should get is unknown: ${cause?.reason}`, cause?.remedy ?? "")];
  }
  if (own.length === 0 && others.length > 0 && !isRequired) return [];
  if (others.length === 0) {
    const found = isRequired || examined.installed || !agentList.homes.some(({ installed }) => installed)
      ? onDisk(name, diagnosis)
      : [];
    const { reason, remedy } = whyUnknown(name, agentList);
    return found.length > 0 || !isRequired ? found : [skipped("missing", reason, remedy)];
  }
  if (fatal) return [{ status: "skipped", fault: fatal }];
  const expected = own.length > 0 ? own : others;
  return deliveries(expected, diagnosis, agentList).flatMap(({ status, fault, kind, name: item }, index) => {
    if (status !== "skipped" || !fault) return LOADED;
    if (fault.code === "no-place" && !isRequired) return [];
    const foreign = own.length === 0 && expected[index];
    if (foreign) return notInstalled(foreign, examined);
    return { status, fault: { ...fault, reason: item === name ? fault.reason : `${kind} ${item}: ${fault.reason}` } };
  });
}

/** Whether `name` loads for every agent that should get it. With `areNamed`, each of these agents should. */
export function expect(
  name: string,
  diagnoses: readonly Diagnosis[],
  agentList: AgentList,
  areNamed: boolean,
): Expectation {
  const results = [...Map.groupBy(diagnoses, ({ examined }) => examined.agent).values()].flatMap((profiles) => {
    const judge = (isRequired: boolean, among = profiles) =>
      among.map((each) => ({ agent: each.examined.label, states: statesFor(name, each, agentList, isRequired) }))
        .filter(({ states }) => states.length > 0);
    const meant = judge(false);
    // With `-a claude`, only the profiles that are meant to get it must load it.
    return areNamed
      ? judge(
        true,
        meant.length > 0
          ? profiles.filter(({ examined }) => meant.some(({ agent }) => agent === examined.label))
          : profiles.slice(0, 1),
      )
      : meant;
  });
  const misses: Expectation["misses"] = results.flatMap(({ agent, states }) => {
    const fault = states.find((each) => !isCarried(each))?.fault;
    return fault ? { agent, reason: fault.reason, remedy: fault.remedy } : [];
  });
  if (results.length === 0) {
    // Agents with no place for it are passed over only while another gets it.
    const meant = diagnoses.filter(({ examined }) =>
      expectedBy(examined).some((each) => isCalled(name, each, agentList))
    );
    if (meant.length > 0 && !areNamed) return expect(name, meant, agentList, true);
    misses.push(whyUnknown(name, agentList));
  }
  const agents = results.map(({ agent }) => agent).filter((agent) => !misses.some((miss) => miss.agent === agent));
  return { name, met: misses.length === 0, agents, misses };
}
