import { basename, dirname } from "node:path";
import { absolutePath } from "../../base/context.ts";
import { suggestion } from "../../base/nearest.ts";
import { shellQuote } from "../../base/paths.ts";
import type { Census } from "./agent_list.ts";
import { deliver, memoryLine, sourceLabel, wantedBy } from "./delivery.ts";
import { diagnose } from "./diagnose.ts";
import {
  type Delivery,
  type Diagnosis,
  type Fault,
  isCarried,
  LOADED,
  skipped,
  type Subject,
  type Verdict,
  type Wanted,
} from "./model.ts";
import { movedFinding, otherFolder } from "./moved.ts";
import { Probe } from "./probe.ts";
import { linkCommand } from "./remedies.ts";

export interface Expectation {
  name: string;
  met: boolean;
  /** The agents for which it loads. */
  agents: string[];
  misses: (Fault & { agent?: string })[];
}

function isCalled(name: string, { item, bundle }: Wanted, { here: { context } }: Census): boolean {
  const asSource = [name, name.replace(/^@/, ""), absolutePath(name, context.home, context.cwd)];
  return item.name === name || [bundle.id, bundle.name].some((each) => asSource.includes(each));
}

/** A skill, rule file or memory of that name that no source of this machine accounts for. */
function onDisk(name: string, { rules, skills }: Diagnosis): Verdict[] {
  const stem = (path: string): string =>
    basename(path).replace(/(?:\.instructions)?\.mdc?$/, "").replace(/^kitbag-(?:project-)?/, "");
  const held = [
    ...skills.filter((skill) => skill.name === name || basename(dirname(skill.path)) === name),
    ...rules.filter(({ path, whole }) =>
      stem(path) === name || basename(path) === name || whole.includes(`kitbag:begin source-${name} `) ||
      memoryLine(whole, name)
    ),
  ];
  const arrived = held.find(({ status }) => status !== "skipped" && status !== "cut");
  return arrived ? [LOADED] : held.slice(0, 1).map(({ fault }) => ({ status: "skipped", fault }));
}

function whyUnknown(name: string, census: Census): Fault {
  for (const [scope, { bundles, intent, profiles }] of census.contents) {
    for (const { items, heldBack, id, use } of bundles.all()) {
      const flag = scope === "project" ? " -p" : "";
      if (items.some((item) => item.name === name)) {
        return intent.disabled[name] || profiles.get(use.profile)?.disabled?.includes(name)
          ? { reason: "it is disabled", remedy: `Run \`kitbag enable ${shellQuote(name)}${flag}\`.` }
          : { reason: "it is meant for other agents", remedy: "`kitbag list` shows who gets its source." };
      }
      if (heldBack.some((item) => item.name === name)) {
        const remedy = use.added
          ? `Run \`kitbag add ${shellQuote(id)} --rule${flag}\`.`
          : 'Set "rule: true" on it, and run `kitbag sync`.';
        return { reason: `the rules of ${id} are held back`, remedy };
      }
    }
  }
  const known = census.subjects.flatMap(wantedBy).flatMap(({ item, bundle }) => [item.name, sourceLabel(bundle)]);
  const hint = known.length > 0 ? `${suggestion(name, [...new Set(known)])} ` : "";
  return {
    reason: "no agent has a rule, memory, skill or source of that name",
    remedy: `${hint}\`kitbag list\` shows what is installed.`,
  };
}

/** What becomes of each item in a session started from this shell, which may point the agent at another folder. */
function deliveries(wanted: readonly Wanted[], diagnosis: Diagnosis, census: Census): Delivery[] {
  const { subject } = diagnosis;
  const probe = new Probe(subject, census.here);
  const own = wantedBy(subject);
  const installed = wanted.map((each) =>
    diagnosis.items[own.findIndex(({ item, scope }) => item === each.item && scope === each.scope)] ??
      deliver(probe, diagnosis, each)
  );
  const folder = otherFolder(probe, subject);
  if (folder === undefined) return installed;
  const started = diagnose({ ...subject, folder }, census);
  const [there, fault] = [new Probe(started.subject, census.here), movedFinding(subject, folder, census)];
  return wanted.map((each, index) => {
    const delivery = deliver(there, started, each);
    return delivery.status === "skipped" && installed[index]?.status !== "skipped" ? { ...delivery, fault } : delivery;
  });
}

function notInstalled({ bundle: { use }, scope }: Wanted, { agent }: Subject): Verdict {
  const remedy = use ? `Run ${linkCommand(use, agent.id, scope)}.` : "`kitbag list` shows who gets its source.";
  return skipped("missing", "it is not installed for this agent", remedy);
}

function verdictsFor(name: string, diagnosis: Diagnosis, census: Census, isRequired: boolean): Verdict[] {
  const { subject, fatal } = diagnosis;
  const called = (wanted: Wanted): boolean => isCalled(name, wanted, census);
  const [own, others] = [wantedBy(subject).filter(called), census.subjects.flatMap(wantedBy).filter(called)];
  // A name that no readable source has may belong to one that is out of reach.
  if (census.unread.has(subject) || others.length === 0 && census.findings.length > 0) {
    const [cause] = census.findings;
    return [skipped("records", `what it should get is unknown: ${cause?.reason}`, cause?.remedy ?? "")];
  }
  if (own.length === 0 && others.length > 0 && !isRequired) return [];
  if (others.length === 0) {
    const found = isRequired || subject.installed || !census.subjects.some(({ installed }) => installed)
      ? onDisk(name, diagnosis)
      : [];
    const { reason, remedy } = whyUnknown(name, census);
    return found.length > 0 || !isRequired ? found : [skipped("missing", reason, remedy)];
  }
  if (fatal) return [{ status: "skipped", fault: fatal }];
  const wanted = own.length > 0 ? own : others;
  return deliveries(wanted, diagnosis, census).flatMap(({ status, fault, kind, name: item }, index) => {
    if (status !== "skipped" || !fault) return LOADED;
    if (fault.code === "no-place" && !isRequired) return [];
    const foreign = own.length === 0 && wanted[index];
    if (foreign) return notInstalled(foreign, subject);
    return { status, fault: { ...fault, reason: item === name ? fault.reason : `${kind} ${item}: ${fault.reason}` } };
  });
}

/** Whether `name` loads for every agent that should get it. With `areNamed`, each of these agents should. */
export function expect(name: string, diagnoses: readonly Diagnosis[], census: Census, areNamed: boolean): Expectation {
  const results = [...Map.groupBy(diagnoses, ({ subject }) => subject.agent).values()].flatMap((profiles) => {
    const judge = (isRequired: boolean, among = profiles) =>
      among.map((each) => ({ agent: each.subject.label, verdicts: verdictsFor(name, each, census, isRequired) }))
        .filter(({ verdicts }) => verdicts.length > 0);
    const meant = judge(false);
    // Naming Claude does not ask it of the profiles that were never to get it.
    return areNamed
      ? judge(
        true,
        meant.length > 0
          ? profiles.filter(({ subject }) => meant.some(({ agent }) => agent === subject.label))
          : profiles.slice(0, 1),
      )
      : meant;
  });
  const misses: Expectation["misses"] = results.flatMap(({ agent, verdicts }) => {
    const fault = verdicts.find((each) => !isCarried(each))?.fault;
    return fault ? { agent, reason: fault.reason, remedy: fault.remedy } : [];
  });
  if (results.length === 0) {
    // Agents with no place for it are passed over only while another gets it.
    const meant = diagnoses.filter(({ subject }) => wantedBy(subject).some((each) => isCalled(name, each, census)));
    if (meant.length > 0 && !areNamed) return expect(name, meant, census, true);
    misses.push(whyUnknown(name, census));
  }
  const agents = results.map(({ agent }) => agent).filter((agent) => !misses.some((miss) => miss.agent === agent));
  return { name, met: misses.length === 0, agents, misses };
}
