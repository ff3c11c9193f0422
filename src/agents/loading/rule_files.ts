import { basename, dirname, relative } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import { byteLength, decodeLossily, encode } from "../../base/text.ts";
import { usersPart } from "../../formats/block.ts";
import type { RulePlace } from "../agent.ts";
import {
  copyOverLink,
  edit,
  faulty,
  isCarried,
  LOADED,
  type LoadState,
  rename,
  type RuleFile,
  seeBudget,
  skipped,
} from "./findings.ts";
import { type Reached, reachedFrom, sentText } from "./imports.ts";
import { type Candidate, ruleCandidates } from "./rule_candidates.ts";
import { limitOf } from "./rules.ts";
import { conditionOf } from "./scoping.ts";
import type { AgentView } from "./view.ts";

type Opened = Omit<RuleFile, "ownBytes"> & { place: RulePlace };

function linkCommand(target: string, path: string): string {
  return `mkdir -p ${shellQuote(dirname(path))} && ln -s ${shellQuote(relative(dirname(path), target))} ${
    shellQuote(path)
  }`;
}

function outsideState(view: AgentView, { path, importedBy, leaves }: Reached): LoadState {
  if (!leaves) return LOADED;
  const { root } = view.context;
  const linkable = view.agent.project.rules.find(({ file }) => `${root}/${file}` === path)?.importedBy?.[0];
  const remedy = importedBy === undefined && view.isLink(path)
    ? copyOverLink(path, view.real(path))
    : linkable && !view.typeOf(`${root}/${linkable}`)
    ? `Link to it, which works from every folder: \`${linkCommand(path, `${root}/${linkable}`)}\`.`
    : edit(importedBy ?? path, `Keep the text inside ${leaves}`);
  const why = view.quirks.confines === "project"
    ? `, which needs approval, and \`${view.agent.command} -p\` skips it`
    : "";
  return skipped("outside", `it leads outside ${leaves}${why}`, remedy);
}

function open(view: AgentView, candidate: Candidate, reached: Reached): Opened[] {
  const [{ place }, { path, importedBy }] = [candidate, reached];
  view.reportIfDangling("problem", path);
  const whole = view.typeOf(path) === "file" ? view.text(path) : undefined;
  if (whole === undefined) return [];
  const condition = importedBy === undefined ? conditionOf(place.scoping, whole) : undefined;
  const scoped = condition
    ? faulty("scoped", "scoped", `it loads only ${condition}`, edit(path, "Change its frontmatter"))
    : LOADED;
  const { status, fault } = [candidate, outsideState(view, reached)].find(({ status }) => status !== "loaded") ??
    scoped;
  const bytes = byteLength(sentText(view, place, whole));
  return [{ ...candidate, path, status, fault, whole, text: whole, bytes, importedBy }];
}

function openWithImports(view: AgentView, candidate: Candidate): Opened[] {
  const [first, ...imported] = reachedFrom(view, candidate.place, candidate.scope, candidate.path);
  const own = first ? open(view, candidate, first) : [];
  return own[0]?.status === "loaded" ? [...own, ...imported.flatMap((each) => open(view, candidate, each))] : own;
}

/** Keeps one entry for a file that is reached twice: one that loads, if there is one. */
function once(view: AgentView, files: readonly Opened[]): Opened[] {
  return [...Map.groupBy(files, ({ path }) => view.real(path)).values()].flatMap((same) =>
    same.find(isCarried) ?? same.slice(0, 1)
  );
}

function hideNamesakes(files: readonly Opened[]): void {
  const inFolders = files.filter((file) => file.place.folder !== undefined && isCarried(file));
  for (const file of inFolders.filter(({ scope }) => scope === "project")) {
    const hider = inFolders.find(({ scope, path }) => scope === "user" && basename(path) === basename(file.path));
    const remedy = rename(file.path, `${dirname(file.path)}/project-${basename(file.path)}`);
    if (hider) Object.assign(file, skipped("shadowed", `it is shadowed by ${hider.path}`, remedy));
  }
}

function mergeCopies(files: readonly Opened[]): void {
  const named = files.filter((file) => file.place.file !== undefined && file.scope === "project" && isCarried(file));
  for (const [first, ...copies] of Map.groupBy(named, ({ whole }) => whole).values()) {
    for (const copy of copies) Object.assign(copy, skipped("copy", `it equals ${first?.path}, and is sent once`, ""));
  }
}

/** Cuts the files that, in this order, do not fit in one limit. */
function share(view: AgentView, name: string, files: readonly Opened[], limit: number): void {
  const { sharedLimit, limitUnit: unit = "bytes" } = view.quirks;
  const inCharacters = unit === "characters";
  const sizeOf = ({ whole }: Opened): number => inCharacters ? whole.length : byteLength(whole);
  const used = files.reduce((sum, file) => sum + sizeOf(file), 0);
  if (files.length > 0) view.gauges.push({ name, used, limit });
  let room = limit;
  for (const file of files) {
    if (sizeOf(file) > room) {
      file.text = inCharacters ? file.whole.slice(0, room) : decodeLossily(encode(file.whole).slice(0, room));
      file.bytes = byteLength(file.text);
      const reason = `${room > 0 ? "its end" : "it"} is past the limit: ${used} of ${limit} ${unit}`;
      const remedy = sharedLimit
        ? edit(view.option(sharedLimit).path, `Shorten it, or set ${sharedLimit.join(".")} = ${used}`)
        : seeBudget(view.agent.id);
      Object.assign(file, faulty(room > 0 ? "cut" : "skipped", "limit", reason, remedy));
    }
    room = Math.max(0, room - sizeOf(file));
  }
}

function applyLimits(view: AgentView, files: readonly Opened[]): void {
  const [{ rulesLimit }, { sharedLimit }] = [view.agent, view.quirks];
  const limited = files.filter(({ place }) => place.limit !== undefined);
  if (rulesLimit !== undefined) {
    // The project's files come first, and the user's is dropped whole.
    const [project, user] = [
      files.filter(({ scope }) => scope === "project"),
      files.filter(({ scope }) => scope === "user"),
    ];
    share(view, "rules", [...project, ...user], rulesLimit);
    for (const file of user) if (file.status === "cut" && project.length > 0) file.status = "skipped";
  } else if (sharedLimit) {
    const { value } = view.option(sharedLimit);
    share(view, "project rules", limited, typeof value === "number" ? value : limited[0]?.place.limit ?? 0);
  } else {
    for (const file of limited) share(view, basename(file.path), [file], limitOf(view, file.place, file.scope) ?? 0);
  }
}

/** Every instruction file that the agent comes across, with what it makes of it. */
export function ruleFiles(view: AgentView): RuleFile[] {
  const files = once(
    view,
    view.scopes.flatMap((scope) => ruleCandidates(view, scope)).flatMap((each) => openWithImports(view, each)),
  );
  if (view.quirks.keysRulesByName) hideNamesakes(files);
  if (view.quirks.mergesCopies) mergeCopies(files);
  applyLimits(view, files.filter(isCarried));
  return files.map(({ place, ...file }) => {
    if (file.status === "skipped") return { ...file, text: "", bytes: 0, ownBytes: 0 };
    const own = sentText(view, place, usersPart(file.text));
    return { ...file, ownBytes: own.trim() === "" ? 0 : Math.min(byteLength(own), file.bytes) };
  });
}
