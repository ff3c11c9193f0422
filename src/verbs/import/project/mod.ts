// `import -p`: makes a project's kit from what its repository has.
import { Disk } from "../../../base/disk.ts";
import { Exit, KitbagError } from "../../../base/errors.ts";
import { ignoredOf } from "../../../base/git.ts";
import { isObject, type JsonObject } from "../../../base/json.ts";
import { commaList } from "../../../base/lists.ts";
import { relative } from "../../../base/path.ts";
import { isWithin, projectKit } from "../../../base/paths.ts";
import { Draft } from "../../../core/draft.ts";
import { rootWithoutKit, startProjectKit } from "../../../edit/kit/project_kit.ts";
import { Machine, MachineDraft } from "../../../engine/machine.ts";
import type { Edit } from "../../../engine/request.ts";
import type { Doubt } from "../../../gate/doubt.ts";
import { type Consent, Gate } from "../../../gate/mod.ts";
import type { SourceEntry } from "../../../sources/entry.ts";
import type { Skill } from "../../../sources/item.ts";
import { sourceId } from "../../../sources/location.ts";
import { findHidden, hiddenCharacters } from "../../../sources/vet.ts";
import { recordNotSecrets } from "../../../take/answers.ts";
import { carryOut } from "../../shared/ask.ts";
import type { Call, Result } from "../../shared/call.ts";
import { askConsent } from "../../shared/consent.ts";
import { findSkills, importDefinitions, substanceOf, writeSkill } from "./items.ts";
import { noteRivals } from "./rivals.ts";
import { type FoundRule, importRules, mostBytes, WHOLE } from "./rules.ts";
import { importSettings } from "./settings.ts";
import { type LockedSkill, lockedSkills } from "./skills_lock.ts";
import { Survey } from "./survey.ts";

const KIB = 1024;

/** A locked skill follows its source if that gives the same text. Else the repository's copy goes into the kit. */
function sourcesFor(survey: Survey, locked: readonly LockedSkill[], skills: Map<string, Skill>): SourceEntry[] {
  const entries = new Map<string, SourceEntry>();
  const kept: string[] = [];
  for (const { name, from, offers } of locked) {
    const own = [...skills.values()].find(({ aliases }) => aliases.includes(name));
    const { entry } = offers.find(({ substance }) => !own || substance === substanceOf(own)) ?? {};
    if (!entry) {
      kept.push(`${name} (${from}${own ? "" : "; no copy here either"})`);
      continue;
    }
    const allowHidden = own && hiddenCharacters(own).length > 0 || entries.get(sourceId(entry))?.allowHidden;
    entries.set(sourceId(entry), {
      ...entry,
      allowHidden,
      only: [...entries.get(sourceId(entry))?.only ?? [], ...entry.only ?? []],
    });
    skills.delete(own?.name ?? name);
  }
  const message =
    `these skills of skills-lock.json follow no source, since theirs is out of reach or has other text now: ${
      kept.join(", ")
    }. ` +
    "To follow one, delete it from the kit, and run `kitbag add SOURCE --only NAME -p --save`.";
  if (kept.length > 0) survey.notices.push({ level: "warning", message });
  return [...entries.values()];
}

/** An agent that reads only so much of its files is told to read all that the repository had. */
function withRoomForRules(
  survey: Survey,
  agents: readonly string[],
  rules: readonly FoundRule[],
  keys: JsonObject,
): void {
  for (
    const { id, name, project: { rules: [place], settings } } of survey.machine.agents.filter(({ id }) =>
      agents.includes(id)
    )
  ) {
    const [key] = [place?.limitFrom ?? []].flat().find(({ file }) => file === settings?.file)?.key ?? [];
    const needed = mostBytes(survey, rules, id);
    if (!key || needed <= (place?.limit ?? Infinity)) continue;
    const [own, bytes] = [keys[id], Math.ceil(needed / (16 * KIB) + 0.5) * 16 * KIB];
    keys[id] = { settings: [...[isObject(own) && own.settings || []].flat(), { [key]: bytes }] };
    const message =
      `${name} reads ${place?.limit} bytes of rules, and these need ${needed}. The kit sets ${key}, which holds once a person trusts the project.`;
    survey.notices.push({ level: "warning", message });
  }
}

function leaveTheRest(survey: Survey): void {
  const { machine: { disk }, root } = survey;
  const folders =
    /^(?:\.(?:windsurf|agents|rulesync\/(?=hooks|permissions|\.aiignore))|\.github\/(?:prompts|hooks|chatmodes)|\.vscode\/(?=mcp))/;
  const places = survey.machine.agents.flatMap(({ project }) =>
    project.rules.flatMap(({ file, folder }) => file ?? folder ?? [])
  );
  const isUnread = (name: string): boolean => !WHOLE.test(name) && places.some((place) => isWithin(place, name));
  const ownFolders = survey.machine.agents.map(({ id }) => `.${id}`);
  for (
    const name of survey.files.filter((each) =>
      (folders.test(each) || isUnread(each) || ownFolders.includes(each.replace(/\/.*/, ""))) &&
      !/^\.\w+\/(?:skills|kit)|kitbag/.test(each) && disk.typeOf(`${root}/${each}`)
    )
  ) {
    survey.leave(
      relative(root, survey.path(name)).split("/").slice(0, 2).join("/"),
      "a project's kit has no place for them",
    );
  }
}

function moveIn(
  machine: MachineDraft,
  locked: readonly LockedSkill[],
  typedAgents: readonly string[] | undefined,
  consent?: Consent,
): Edit & { doubts: Doubt[] } {
  const root = rootWithoutKit(machine);
  const gate = new Gate(machine.disk, projectKit(root), machine.config.vars, consent);
  const survey = new Survey(machine, root, gate);
  noteRivals(survey);
  const [rules, skills, definitions] = [importRules(survey), findSkills(survey), importDefinitions(survey)];
  const sources = sourcesFor(survey, locked, skills);
  for (const skill of skills.values()) writeSkill(survey, skill);
  const keys = importSettings(survey);
  if (rules.length + skills.size + definitions.length + sources.length + Object.keys(keys).length === 0) {
    const remedy = "`kitbag init -p` starts an empty kit.";
    throw new KitbagError(Exit.refused, "this project has no rules, skills, servers or settings to import", { remedy });
  }
  const hidden = [
    ...[...skills.values(), ...definitions].filter((item) => hiddenCharacters(item).length > 0),
    ...rules.filter(({ body }) => findHidden(body)),
  ];
  const message = `these hold characters that a model reads and you cannot see, so the kit has allowHidden: ${
    hidden.map(({ name }) => name).join(", ")
  }`;
  if (hidden.length > 0) survey.notices.push({ level: "warning", message });
  const agents = typedAgents ?? [...survey.agents];
  withRoomForRules(survey, agents, rules, keys);
  machine.settle();
  leaveTheRest(survey);
  const own = { from: ".", rule: true, allowHidden: hidden.length > 0 || undefined };
  const edit = startProjectKit(machine, agents, JSON.parse(JSON.stringify({ sources: [own, ...sources], ...keys })));
  recordNotSecrets(machine, gate.kit, gate.settled.flatMap(({ texts = [] }) => texts));
  return { ...edit, notices: survey.allNotices(), doubts: gate.withheld };
}

export async function importProject(call: Call): Promise<Result> {
  const { context, flags } = call;
  const machine = new Machine(new Disk(), context);
  const locked = await lockedSkills(call, rootWithoutKit(machine));
  const preview = (): Doubt[] =>
    moveIn(new MachineDraft(new Draft(new Disk(), context.kitbagHome), context), locked, commaList(flags.agent)).doubts;
  const consent = await askConsent(call, preview);
  const result = await carryOut(call, {
    agreesToProject: true,
    edit: (fresh) => moveIn(fresh, locked, commaList(flags.agent), consent),
  });
  const root = machine.projectRoot();
  const made = (result.changes ?? []).filter(({ action, path }) => action !== "remove" && isWithin(root, path)).map((
    { path },
  ) => path);
  const ignored = ignoredOf(new Disk(), { env: context.env, cwd: root }, made);
  const names = [
    ...new Set(
      made.filter((path) => ignored.has(path)).map((path) => relative(root, path).split("/").slice(0, 2).join("/")),
    ),
  ];
  const message = `git ignores ${
    names.join(", ")
  }. Teammates get such output only from \`kitbag install\`, and the kit and lock must be committed.`;
  // The repository could do all of it before, so none of its powers is new.
  return {
    ...result,
    powers: [],
    notices: [...result.notices ?? [], ...names.length > 0 ? [{ level: "warning" as const, message }] : []],
  };
}
