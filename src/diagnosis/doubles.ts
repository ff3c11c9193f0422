// What an agent is sent twice, and whether that can be helped.
import { type ScopeKind, some } from "../agents/loading/findings.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { dirname } from "../base/path.ts";
import { commandLine } from "../engine/commands.ts";
import { usersPart } from "../formats/block.ts";
import { expectedBy, textIn } from "./delivery.ts";
import type { Delivered, Delivery } from "./model.ts";

interface Double {
  item: Delivery;
  cause: "own copy" | "both scopes" | "shared places";
  where: string;
  scope: ScopeKind;
}

function copiesOf(
  { examined, rules, skills }: Delivered,
  item: Delivery,
): { place: string; scope: ScopeKind; ours: boolean }[] {
  const isHolder = ({ path }: { path: string }): boolean => item.paths.includes(path);
  const expected = expectedBy(examined).find(({ item: { kind, name } }) => kind === item.kind && name === item.name);
  return [
    ...skills.filter(isHolder).map(({ path, scope, ours }) => ({ place: dirname(dirname(path)), scope, ours })),
    ...rules.filter(isHolder).map(({ path, scope, whole }) => ({
      place: path,
      scope,
      ours: !expected || !textIn(usersPart(whole), expected),
    })),
  ];
}

function doublesOf(delivered: Delivered, item: Delivery): Double[] {
  const copies = copiesOf(delivered, item);
  const double = (
    cause: Double["cause"],
    among: typeof copies,
    scope = item.scope,
  ): Double[] => [{ item, cause, scope, where: among.map(({ place }) => place).join(" and ") }];
  if (copies.some(({ ours }) => !ours)) return double("own copy", copies);
  const byScope = [...Map.groupBy(copies, ({ scope }) => scope).values()];
  return [
    ...byScope.length > 1 ? double("both scopes", []) : [],
    ...byScope.filter((same) => same.length > 1).flatMap((same) => double("shared places", same, same[0]?.scope)),
  ];
}

export function reportDoubles(view: AgentView, delivered: Delivered): void {
  const { listsNamesakes, mergesEqualSkills } = view.quirks;
  const areListedApart = (paths: readonly string[]): boolean | undefined =>
    listsNamesakes && (!mergesEqualSkills || new Set(paths.map((path) => view.text(path))).size > 1);
  const doubles = delivered.items.filter(({ kind, paths }) =>
    paths.length > 1 && (kind !== "skill" || areListedApart(paths))
  )
    .flatMap((item) => doublesOf(delivered, item));
  for (
    const group of Map.groupBy(doubles, ({ cause, where, item }) => `${cause} ${where} ${item.kind === "skill"}`)
      .values()
  ) {
    if (!group[0]) continue;
    const { cause, where, scope, item: { source } } = group[0];
    const names = [...new Set(group.map(({ item }) => item.name))];
    const [reason, remedy] = {
      "own copy": [
        `in ${where}`,
        `Delete the copy that is yours, or run \`${commandLine(["disable", ...names], scope)}\`.`,
      ],
      "both scopes": [
        "once for you and once for the project",
        `To keep only the project's, run \`${commandLine(["disable", ...names, "-g"])}\`.`,
      ],
      "shared places": [
        `in ${where}. It reads what other agents need, so this cannot be arranged otherwise`,
        `It ends if one of those does without: \`${commandLine(["unlink", source], scope)} -a AGENT\`.`,
      ],
    }[cause];
    const what = some(group.map(({ item }) => `${item.kind} ${item.name}`));
    view.report({
      level: cause === "own copy" ? "problem" : "note",
      code: "twice",
      reason: `sees ${what} twice, ${reason}`,
      remedy: remedy ?? "",
    });
  }
}
