import { stringify } from "smol-toml";
import type { DefinitionPlace } from "../agents/agent.ts";
import { renderDocument } from "../core/parse/frontmatter.ts";
import { yamlText } from "../core/parse/yaml.ts";
import { textOf } from "../sources/document.ts";
import type { Definition } from "../sources/item.ts";
import type { References } from "./references.ts";

/** Claude's limits on a definition, which name tools and models that no other agent has. */
const UNTRANSLATABLE = ["tools", "disallowedTools", "allowed-tools", "permissionMode"];

export function suffixOf({ suffix, format }: DefinitionPlace): string {
  return suffix ?? (format === "toml" ? ".toml" : ".md");
}

/** A subagent or command in one agent's own form. What that form cannot say is added to `references.broken`. */
export function definitionText(item: Definition, place: DefinitionPlace, references: References): string {
  const { document, kind, name } = item;
  if (place.format === "claude") {
    return references.rewrite(
      renderDocument(document, { ...document.data, agents: undefined, ...kind === "subagent" && { name } }),
    );
  }
  for (const key of UNTRANSLATABLE) if (key in document.data) references.broken.add(`its ${key}`);
  const placeholder = place.arguments ?? "$ARGUMENTS";
  const text = references.rewrite(document.body).replaceAll("$ARGUMENTS", () => placeholder);
  // Where {{args}} is the syntax, !{...} would run a command and @{...} would read a file.
  const body = placeholder === "{{args}}" ? text.replace(/([!@])\{/g, "$1 {") : text;
  const description = references.rewrite(textOf(document.data.description)) || name;
  const data = { ...place.named && { name }, description, ...place.with };
  if (place.format === "toml") return `${stringify({ ...data, [place.bodyKey ?? "prompt"]: body }).trimEnd()}\n`;
  return place.format === "plain" ? body : `---\n${yamlText(data)}---\n${body}`;
}
