import { stringify } from "smol-toml";
import type { DefinitionPlace } from "../../src/agents/agent.ts";
import { loadingOf, placePath, skillFolders } from "../../src/agents/loading/places.ts";
import { relative } from "../../src/base/path.ts";
import { lineAt, toLf } from "../../src/base/text.ts";
import { firstFew } from "../../src/base/words.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { renderDocument } from "../../src/formats/frontmatter.ts";
import { yamlText } from "../../src/formats/yaml.ts";
import { textOf } from "../../src/sources/document.ts";
import { SKILL_SHELL } from "../../src/sources/inline_shell.ts";
import { type Definition, installedName } from "../../src/sources/item.ts";
import { countedKind, DEFINITION_KINDS, type DefinitionKind, KINDS, traitsOf } from "../../src/sources/kinds.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";
import { definitionGrants } from "./grants.ts";
import { toTranslate } from "./in_place.ts";
import { References } from "./references.ts";
import { describeBroken, itemOrigin, ownersOf, renameOrSkip } from "./wanted.ts";

function definitionsFor(install: AgentInstall, kind: DefinitionKind, context: InstallContext): Artifact[] {
  const loading = loadingOf(install, context);
  const place = loading[KINDS[kind].place];
  const wanted = toTranslate([install], kind, context);
  for (const [source, skipped] of Map.groupBy(place ? [] : wanted, ({ source }) => source.id)) {
    const names = firstFew(skipped.map(({ item }) => item.name), 5);
    const count = countedKind(skipped.length, kind);
    const message = `${install.agent.name} has no ${KINDS[kind].plural} here; skipped ${count}: ${names}`;
    context.sourceNotices.push({ source, notice: { level: "info", message } });
  }
  if (!place) return [];
  const skills = skillFolders(install, context)[0] ?? "";
  return wanted.map((each): Artifact => {
    const { item, source } = each;
    const path = `${placePath(place.folder, install, context)}/${installedName(item)}${suffixOf(place)}`;
    const limit = place.format !== "claude" && kind === "subagent" && LIMITS.find((key) => key in item.document.data);
    if (limit && !context.disk.typeOf(path)) {
      const line = lineAt(item.text, Math.max(item.text.indexOf(`\n${limit}`) + 1, 0));
      context.powers.push({
        kind: "lost limits",
        detail: `${item.name} runs in ${install.agent.name} without its tool limits`,
        path: source.show(item.origin),
        line,
      });
    }
    const references = new References(item, {
      skillsFolder: context.root === undefined ? skills : relative(context.root, skills),
      neighbours: source.items,
      claudeOnly: place.format === "claude",
      mayNameSource: context.root === undefined,
    });
    const content = definitionText(item, place, references);
    describeBroken(each, [...references.broken], context);
    return {
      kind: "file",
      path,
      content,
      label: `${kind} ${item.name}`,
      subject: { kind, name: item.name },
      origin: itemOrigin(each),
      within: placePath(place.folder, install, context),
      owners: ownersOf([each]),
      grants: definitionGrants(content, place.with),
      remedy: renameOrSkip(item),
    };
  });
}

/** Subagents, commands and the like, in each agent's own form. */
export function definitionArtifacts(installs: readonly AgentInstall[], context: InstallContext): Artifact[] {
  return installs.flatMap((install) => DEFINITION_KINDS.flatMap((kind) => definitionsFor(install, kind, context)));
}

/** Claude's limits on a definition, which name tools and models that no other agent has. */
const LIMITS = ["tools", "disallowedTools", "allowed-tools", "permissionMode"];

function suffixOf({ suffix, format }: DefinitionPlace): string {
  return suffix ?? (format === "toml" ? ".toml" : ".md");
}

/** A subagent or command in one agent's own form. What that form cannot say is added to `references.broken`. */
function definitionText(item: Definition, place: DefinitionPlace, references: References): string {
  const { document, kind, name } = item;
  if (place.format === "claude") {
    const named = traitsOf(kind).namesItself &&
      { name: item.installAs && document.data.name || name, installAs: undefined };
    return references.rewrite(
      renderDocument(document, {
        ...document.data,
        agents: undefined,
        installAt: undefined,
        ...item.when && { when: undefined },
        ...named,
      }),
    );
  }
  for (const key of kind === "subagent" ? [] : LIMITS) if (key in document.data) references.broken.add(`its ${key}`);
  const placeholder = place.arguments ?? "$ARGUMENTS";
  const text = references.rewrite(document.body).replaceAll("$ARGUMENTS", () => placeholder);
  // Where {{args}} is the syntax, !{...} would run a command and @{...} would read a file.
  const inert = placeholder === "{{args}}" ? text.replace(/([!@])\{/g, "$1 {") : text;
  const body = kind !== "command" ? inert : inert.replace(SKILL_SHELL, (whole, command: string = "") => {
    // A brace without its partner would end the command early.
    const isSound = !place.shell?.includes("{") || !/[{}]/.test(command.replace(/\{(?:[^{}]|\{[^{}]*\})*\}/g, ""));
    if (place.shell && isSound && /^.+$/.test(command)) return place.shell.replace("COMMAND", () => command);
    references.broken.add("its inline shell");
    return whole;
  });
  const description = references.rewrite(textOf(document.data.description)) || name;
  const data = { ...place.named && { name }, description, ...place.with };
  if (place.format === "toml") return `${stringify({ ...data, [place.bodyKey ?? "prompt"]: toLf(body) }).trimEnd()}\n`;
  return place.format === "plain" ? body : `---\n${yamlText(data)}---\n${body}`;
}
