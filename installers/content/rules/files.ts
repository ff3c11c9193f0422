import type { RulePlace } from "../../../src/agents/agent.ts";
import { settingsFile } from "../../../src/agents/loading/places.ts";
import type { RuleLocation } from "../../../src/agents/loading/rules.ts";
import { Exit, KitbagError, withFlags } from "../../../src/base/errors.ts";
import { relative } from "../../../src/base/path.ts";
import { PROJECT_KIT } from "../../../src/base/paths.ts";
import { byteLength } from "../../../src/base/text.ts";
import { counted } from "../../../src/base/words.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { MADE } from "../../../src/core/origin.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { section, sourceName } from "../../../src/formats/markers.ts";
import { yamlText } from "../../../src/formats/yaml.ts";
import { type Item, slug } from "../../../src/sources/item.ts";
import type { AgentInstall, InstallContext } from "../../installer.ts";

/** One text for the always-loaded layer: a rule, a prompt, or a line of ours. */
export interface RuleText {
  text: string;
  /** Globs that it is limited to. */
  paths?: string[];
  /** What it is about, for an agent that chooses rules by that. */
  description?: string;
  isOnRequest?: boolean;
  lies?: Item["lies"];
  name: string;
  /** The rule file and the block that it goes in. */
  file: string;
  block: string;
  origin?: string;
  kind?: "rule" | "prompt";
  installs: AgentInstall[];
  owners: string[];
}

export interface Limit {
  bytes: number;
  reader: string;
  /** The reader counts these in place of bytes. */
  unit?: "bytes" | "characters";
}

function fitsSealed(text: string, limit: Limit | undefined): boolean {
  return !limit || (limit.unit === "characters" ? text.length : byteLength(text)) + SEAL_LENGTH <= limit.bytes;
}

/** Room for the seal, and the blank line above it. */
const SEAL_LENGTH = 40;
/** Room for the line that names a text's source. */
const SOURCE_LINE_LENGTH = 200;

/** Where an agent cannot scope a rule, the model is told its scope in words. */
export function withScopeInWords({ text, paths }: RuleText): string {
  if (!paths) return text;
  const scope = inertText(
    `The following applies only to files that match ${paths.map((glob) => `\`${glob}\``).join(", ")}.`,
  );
  return `${scope}\n\n${text}`;
}

export function common(ruleTexts: readonly RuleText[]): Pick<Artifact, "label" | "subject" | "origin" | "owners"> {
  const origins = ruleTexts.flatMap(({ origin }) => origin ?? []);
  const rules = ruleTexts.filter(({ kind }) => kind === "rule").length;
  return {
    label: rules > 0 ? counted(rules, "rule") : ruleTexts[0]?.name,
    subject: { kind: ruleTexts[0]?.kind ?? "rule", name: ruleTexts.length === 1 && ruleTexts[0]?.name || "rules" },
    origin: origins.length > 0 ? { via: "joined", paths: origins } : MADE,
    owners: [...new Set(ruleTexts.flatMap(({ owners }) => owners))],
  };
}

/** A list that is split at commas cannot hold `{a,b}`. */
export function withoutBraces(glob: string): string[] {
  const [, before, inner, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  return inner === undefined
    ? [glob]
    : inner.split(",").flatMap((choice) => withoutBraces(`${before}${choice}${after}`));
}

/** Whether a place of this kind keeps the text in a file of its own, which says when it applies. */
function standsAlone(scoping: RulePlace["scoping"], { paths, isOnRequest }: RuleText): boolean {
  return scoping !== undefined && (paths !== undefined || (scoping === "cursor" && isOnRequest === true));
}

/** In a project that has a kit, each text stands below a line that names its source. Our own lines come last. */
export function joined(
  ruleTexts: readonly RuleText[],
  textOf: (each: RuleText) => string,
  { isTeams, root = "" }: InstallContext,
): string {
  if (!isTeams) return ruleTexts.map(textOf).join("\n\n");
  const ours = ruleTexts.filter(({ origin }) => !origin).map(textOf).join("\n\n");
  return [
    ...ruleTexts.flatMap((each) => each.origin ? section(sourceName(each.origin, root), textOf(each)) : []),
    ...ours ? [section(PROJECT_KIT, ours)] : [],
  ].join("\n\n");
}

function frontmatter(scoping: RulePlace["scoping"], { paths, description }: Partial<RuleText> = {}): string {
  const described = description ? yamlText({ description: description.replace(/\s+/g, " ") }) : "";
  const globs = paths?.flatMap(withoutBraces).join(",").replace(/\s+/g, " ");
  const lines = {
    paths: paths && yamlText({ paths }),
    applyTo: `applyTo: ${JSON.stringify(globs ?? "**")}\n`,
    // Neither of these two reads quotes around its globs.
    cursor: described + (globs ? `globs: ${globs}\n` : "") + `alwaysApply: ${!globs && !description}\n`,
    windsurf: globs ? `trigger: glob\nglobs: ${globs}\n` : "trigger: always_on\n",
  };
  return scoping && lines[scoping] ? `---\n${lines[scoping]}---\n\n` : "";
}

export function ownName({ file, name }: RuleText): string {
  return `${file}--${name.replace(/\.md$/, "").split("/").map(slug).join("--")}`;
}

export function fitsAlone({ text, paths }: RuleText, limit: Limit | undefined): boolean {
  return fitsSealed(frontmatter("windsurf", { paths }) + text + " ".repeat(SOURCE_LINE_LENGTH), limit);
}

/** Agents load a folder in no set order, so a source's rules share one file, unless one is scoped or they do not fit. */
function ruleFiles(
  { path, place }: RuleLocation,
  ruleTexts: readonly RuleText[],
  limit: Limit | undefined,
  context: InstallContext,
): Artifact[] {
  const { scoping, prefix = "kitbag-", suffix = ".md" } = place;
  const contentOf = (group: readonly RuleText[]): string => {
    const alone = group.find((each) => standsAlone(scoping, each));
    return frontmatter(scoping, alone) + joined(group, alone ? ({ text }) => text : withScopeInWords, context);
  };
  const fits = (group: readonly RuleText[]): boolean => !limit || fitsSealed(contentOf(group), limit);
  const files = [
    ...Map.groupBy(ruleTexts, (ruleText) => standsAlone(scoping, ruleText) ? ownName(ruleText) : ruleText.file),
  ]
    .flatMap(([name, group]) => fits(group) ? [[name, group] as const] : [...Map.groupBy(group, ownName)]);
  return files.map(([name, group]) => {
    if (fits(group)) {
      return {
        kind: "file",
        path: `${path}/${prefix}${name}${suffix}`,
        content: contentOf(group),
        sealed: true,
        ...common(group),
      };
    }
    const message = `is longer than the ${limit?.bytes} ${
      limit?.unit ?? "bytes"
    } that ${limit?.reader} reads of a rule`;
    const remedy = ["Shorten it.", withFlags(`Leave it out with --skip ${group[0]?.name}.`, "skip")];
    throw new KitbagError(Exit.overBudget, message, { path: group[0]?.origin, remedy });
  });
}

/** The entry that makes an agent read a folder. It names only text, so it need not wait for a person. */
function listing(location: RuleLocation, ruleTexts: readonly RuleText[], context: InstallContext): Artifact[] {
  const { listedIn, prefix = "kitbag-", suffix = ".md" } = location.place;
  if (!listedIn) return [];
  const folder = context.root === undefined ? location.path : relative(context.root, location.path);
  const value = `${folder}/${prefix}*${suffix}`;
  const { format, key } = listedIn;
  return [{
    kind: "entry",
    path: settingsFile(listedIn, location.agentHome, context),
    format,
    key,
    item: { equals: value },
    value,
    label: "where our rules are",
    subject: { kind: "setting", name: key.join(".") },
    origin: MADE,
    owners: common(ruleTexts).owners,
  }];
}

/** The blocks or files that put rule texts in one place. */
export function artifactsAt(
  location: RuleLocation,
  ruleTexts: readonly RuleText[],
  limit: Limit | undefined,
  context: InstallContext,
): Artifact[] {
  if (location.place.folder !== undefined) {
    return [...ruleFiles(location, ruleTexts, limit, context), ...listing(location, ruleTexts, context)];
  }
  return [...Map.groupBy(ruleTexts, ({ block }) => block)].map(([name, group]) => (
    {
      kind: "block",
      path: location.path,
      name,
      text: joined(group, withScopeInWords, context),
      limit,
      ...common(group),
    }
  ));
}
