import { dirname } from "node:path";
import type { Artifact } from "../core/artifact.ts";
import { yamlText } from "../core/parse/yaml.ts";
import { counted } from "../core/words.ts";
import { slug } from "../sources/item.ts";
import type { Spot } from "./rule_places.ts";
import { inertText } from "./rule_text.ts";
import type { Seat } from "./seat.ts";

/** One text for the always-loaded layer: a rule, or a line of ours. */
export interface Passage {
  text: string;
  /** Globs that it is limited to. */
  paths?: string[];
  name: string;
  /** The rule file and the block that it goes in. */
  file: string;
  block: string;
  origin?: string;
  isRule?: boolean;
  seats: Seat[];
  owners: string[];
}

/** Where an agent cannot scope a rule, the model is told its scope in words. */
function withScopeInWords({ text, paths }: Passage): string {
  if (!paths) return text;
  return `${
    inertText(`The following applies only to files that match ${paths.map((glob) => `\`${glob}\``).join(", ")}.`)
  }\n\n${text}`;
}

function common(passages: readonly Passage[]): Pick<Artifact, "label" | "origin" | "origins" | "owners"> {
  const origins = passages.flatMap(({ origin }) => origin ?? []);
  const rules = passages.filter(({ isRule }) => isRule).length;
  return {
    label: rules > 0 ? counted(rules, "rule") : passages[0]?.name,
    origin: origins.length > 1 ? dirname(origins[0] ?? "") : origins[0],
    origins,
    owners: [...new Set(passages.flatMap(({ owners }) => owners))],
  };
}

function frontmatter({ place }: Spot, paths: string[] | undefined): string {
  return place.scoping && paths ? `---\n${yamlText({ paths })}---\n\n` : "";
}

/** Agents load a folder in no set order, so a source's rules share one file. Only a scoped rule needs its own. */
function ruleFiles(spot: Spot, passages: readonly Passage[]): Artifact[] {
  const isScoped = ({ paths }: Passage): boolean => paths !== undefined && spot.place.scoping !== undefined;
  const files = Map.groupBy(
    passages,
    (passage) => isScoped(passage) ? `${passage.file}--${passage.name.split("/").map(slug).join("--")}` : passage.file,
  );
  return [...files].map(([name, group]) => {
    const paths = group.find(isScoped)?.paths;
    const content = frontmatter(spot, paths) +
      group.map((passage) => paths ? passage.text : withScopeInWords(passage)).join("\n\n");
    return { kind: "file", path: `${spot.path}/kitbag-${name}.md`, content, sealed: true, ...common(group) };
  });
}

/** The blocks or files that put `passages` in one place. */
export function artifactsAt(
  spot: Spot,
  passages: readonly Passage[],
  limit: { bytes: number; reader: string } | undefined,
): Artifact[] {
  if (spot.place.folder !== undefined) return ruleFiles(spot, passages);
  return [...Map.groupBy(passages, ({ block }) => block)].map(([name, group]) => (
    { kind: "block", path: spot.path, name, text: group.map(withScopeInWords).join("\n\n"), limit, ...common(group) }
  ));
}
