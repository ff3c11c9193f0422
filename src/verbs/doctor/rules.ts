import { basename, dirname } from "node:path";
import type { RulePlace } from "../../agents/agent.ts";
import { absolutePath } from "../../base/context.ts";
import { isWithin } from "../../base/paths.ts";
import { byteLength, decodeLossily, encode } from "../../base/text.ts";
import { findInProse } from "../../formats/markdown.ts";
import { usersPart } from "../../formats/markers.ts";
import { codexSetting, isCodex } from "./codex.ts";
import { isCarried, LOADED, type RuleFile, skipped, type Verdict, verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { type Candidate, ruleCandidates } from "./rule_candidates.ts";
import { conditionOf, withoutFrontmatter } from "./scoping.ts";
import { copyOverLink, edit, removeLink, rename, seeBudget } from "./wording.ts";

type Opened = Omit<RuleFile, "ownBytes"> & { place: RulePlace };

const MAX_IMPORT_HOPS = 4;
const OWN_LINE_COMMENT = /^<!--(?:(?!-->)[^])*-->[ \t]*(?:\n|$)/gm;

function sentText({ quirks }: Probe, place: RulePlace, text: string): string {
  const body = place.scoping || quirks.stripsComments ? withoutFrontmatter(text) : text;
  return quirks.stripsComments ? body.replace(OWN_LINE_COMMENT, "") : body;
}

/** Whether the agent follows a link or an import that far. */
function reach(probe: Probe, { scope, path }: Candidate, importedBy: string | undefined): Verdict {
  const { quirks: { confines }, context: { root }, install } = probe;
  const [real, bounds] = [probe.real(path), scope === "project" ? root ?? "/" : probe.real(install.folder)];
  const isConfined = confines === "project" ? scope === "project" : confines === "all" && importedBy !== undefined;
  if (!isConfined || isWithin(bounds, real) || !isWithin(bounds, importedBy ?? path)) return LOADED;
  const remedy = importedBy === undefined && probe.isLink(path)
    ? copyOverLink(path, real)
    : edit(importedBy ?? path, `Keep the text inside ${bounds}`);
  return skipped(
    "outside",
    `it leads outside ${bounds}${confines === "project" ? ", which needs approval, and `claude -p` skips it" : ""}`,
    remedy,
  );
}

function open(probe: Probe, candidate: Candidate, importedBy?: string, hops = 0): Opened[] {
  const { path, place } = candidate;
  if (probe.isDangling(path)) {
    probe.report({
      level: "problem",
      code: "dangling",
      path,
      reason: "it is a link to nothing",
      remedy: removeLink(path),
    });
  }
  const whole = probe.typeOf(path) === "file" ? probe.text(path) : undefined;
  if (whole === undefined) return [];
  const condition = importedBy === undefined ? conditionOf(place.scoping, whole) : undefined;
  const scoped = condition
    ? verdict("scoped", "scoped", `it loads only ${condition}`, edit(path, "Change its frontmatter"))
    : LOADED;
  const judged = [candidate, reach(probe, candidate, importedBy), scoped].find(({ status }) => status !== "loaded") ??
    LOADED;
  const sent = sentText(probe, place, whole);
  const file = {
    ...candidate,
    status: judged.status,
    fault: judged.fault,
    whole,
    text: whole,
    bytes: byteLength(sent),
    importedBy,
  };
  const follows = place.imports || place.folder !== undefined && probe.quirks.importsInFolders;
  if (!follows || file.status !== "loaded" || hops === MAX_IMPORT_HOPS) return [file];
  const targets = findInProse(sent, /(?<!\S)@(\S+)/g)
    .map(({ match }) => absolutePath(match[1] ?? "", probe.context.home, dirname(probe.real(path))))
    // No file has a name that long, and asking for one is an error.
    .filter((target) => !/[^/]{256}|\0/.test(target) && probe.real(target) !== probe.real(path));
  return [
    file,
    ...[...new Set(targets)].flatMap((target) => open(probe, { ...candidate, path: target }, path, hops + 1)),
  ];
}

/** A file that two roads lead to is read once, by the road that is open. */
function once(probe: Probe, files: readonly Opened[]): Opened[] {
  return [...Map.groupBy(files, ({ path }) => probe.real(path)).values()].flatMap((same) =>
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

/** Gives files, in order, the room that they share. */
function share(probe: Probe, name: string, files: readonly Opened[], limit: number, inCharacters = false): void {
  const sizeOf = ({ whole }: Opened): number => inCharacters ? whole.length : byteLength(whole);
  const used = files.reduce((sum, file) => sum + sizeOf(file), 0);
  if (files.length > 0) probe.gauges.push({ name, used, limit });
  let room = limit;
  for (const file of files) {
    if (sizeOf(file) > room) {
      file.text = inCharacters ? file.whole.slice(0, room) : decodeLossily(encode(file.whole).slice(0, room));
      file.bytes = byteLength(file.text);
      const reason = `${room > 0 ? "its end" : "it"} is past the limit: ${used} of ${limit} ${
        inCharacters ? "characters" : "bytes"
      }`;
      const remedy = isCodex(probe)
        ? edit(`${probe.install.folder}/config.toml`, `Shorten it, or set project_doc_max_bytes = ${used}`)
        : seeBudget(probe.install.agent.id);
      Object.assign(file, verdict(room > 0 ? "cut" : "skipped", "limit", reason, remedy));
    }
    room = Math.max(0, room - sizeOf(file));
  }
}

function applyLimits(probe: Probe, files: readonly Opened[]): void {
  const { id, rulesLimit } = probe.install.agent;
  const limited = files.filter(({ place }) => place.limit !== undefined);
  if (rulesLimit !== undefined) {
    // The project's files come first, and the user's is dropped whole.
    const [project, user] = [
      files.filter(({ scope }) => scope === "project"),
      files.filter(({ scope }) => scope === "user"),
    ];
    share(probe, "rules", [...project, ...user], rulesLimit);
    for (const file of user) if (file.status === "cut" && project.length > 0) file.status = "skipped";
  } else if (isCodex(probe)) {
    const { value } = codexSetting(probe, "project_doc_max_bytes");
    share(probe, "project rules", limited, typeof value === "number" ? value : limited[0]?.place.limit ?? 0);
  } else {
    for (const file of limited) {
      const { limit = 0, limitFrom } = file.place;
      const value = limitFrom && probe.setting(limitFrom, file.scope).value;
      share(probe, basename(file.path), [file], typeof value === "number" ? value : limit, id === "windsurf");
    }
  }
}

/** Every instruction file that the agent comes across, with what it makes of it. */
export function ruleFiles(probe: Probe): RuleFile[] {
  const files = once(
    probe,
    probe.scopes.flatMap((scope) => ruleCandidates(probe, scope)).flatMap((each) => open(probe, each)),
  );
  if (probe.quirks.keysRulesByName) hideNamesakes(files);
  if (probe.quirks.mergesCopies) mergeCopies(files);
  applyLimits(probe, files.filter(isCarried));
  return files.map(({ place, ...file }) => {
    if (file.status === "skipped") return { ...file, text: "", bytes: 0, ownBytes: 0 };
    const own = sentText(probe, place, usersPart(file.text));
    return { ...file, ownBytes: own.trim() === "" ? 0 : Math.min(byteLength(own), file.bytes) };
  });
}
