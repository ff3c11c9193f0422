// A project's root file is read in every session, and by agents that have the same rule scoped. So a rule that does not
// belong there lies elsewhere, and the root has one line that leads to it.
import { POINTED_RULES, pointerLine } from "../../../src/agents/loading/pointers.ts";
import type { RuleLocation } from "../../../src/agents/loading/rules.ts";
import { basename, dirname, relative } from "../../../src/base/path.ts";
import { staysBelow } from "../../../src/base/paths.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import type { InstallContext } from "../../installer.ts";
import {
  artifactsAt,
  common,
  fitsAlone,
  type Limit,
  ownName,
  type RuleText,
  withoutBraces,
  withScopeInWords,
} from "./files.ts";

const PACKAGE_FILES = [
  "package.json",
  "deno.json",
  "deno.jsonc",
  "Cargo.toml",
  "go.mod",
  "pyproject.toml",
  "setup.py",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
  "composer.json",
  "Gemfile",
  "mix.exs",
  "pubspec.yaml",
  "Package.swift",
];

/** The innermost package below the root that holds all that a glob matches. */
export function packageOf(glob: string, { disk, root }: Pick<InstallContext, "disk" | "root">): string | undefined {
  const fixed = glob.replace(/^\.?\//, "").replace(/[^/]*[*?[{!].*/s, "").replace(/\/$/, "");
  for (let folder = fixed; folder !== "" && folder !== "." && staysBelow(folder); folder = dirname(folder)) {
    if (
      PACKAGE_FILES.some((name) =>
        disk.typeOf(`${root}/${folder}`) === "folder" && disk.typeOf(`${root}/${folder}/${name}`)
      )
    ) return folder;
  }
}

function packagesOf({ paths = [] }: RuleText, context: InstallContext): string[] {
  const packages = paths.flatMap(withoutBraces).map((glob) => packageOf(glob, context));
  return packages.includes(undefined) ? [] : [...new Set(packages)].filter((name) => name !== undefined);
}

function pointer(ruleText: RuleText, when: string, path: string): RuleText {
  const text = inertText(pointerLine(when, path));
  return { ...ruleText, text, paths: undefined, origin: undefined, kind: undefined };
}

/** The artifacts for one place of a project. `scopedBeside` tells the rules that a reader of it also has scoped. */
export function projectArtifactsAt(
  location: RuleLocation,
  ruleTexts: readonly RuleText[],
  limit: Limit | undefined,
  scopedBeside: (ruleText: RuleText) => boolean,
  context: InstallContext,
): Artifact[] {
  const { root = "" } = context;
  const isRootFile = location.place.folder === undefined && dirname(location.path) === root &&
    location.path.endsWith(".md");
  const byPackage = new Map<string, RuleText[]>();
  const apart: Artifact[] = [];
  const kept = ruleTexts.flatMap((ruleText): RuleText[] => {
    const packages = isRootFile ? packagesOf(ruleText, context) : [];
    if (packages.length > 0) {
      return packages.flatMap((name) => {
        const path = `${name}/${basename(location.path)}`;
        return byPackage.getOrInsert(path, []).push(ruleText) > 1 ? [] : pointer(ruleText, `in \`${name}/\``, path);
      });
    }
    const isTooLong = context.isTeams && location.place.folder !== undefined && !fitsAlone(ruleText, limit);
    if (!isTooLong && !scopedBeside(ruleText)) return [ruleText];
    const path = `${root}/${POINTED_RULES}/${ownName(ruleText)}.md`;
    apart.push({ kind: "file", path, content: withScopeInWords(ruleText), sealed: true, ...common([ruleText]) });
    const when = ruleText.paths
      ? `on files that match ${ruleText.paths.map((glob) => `\`${glob}\``).join(", ")}`
      : "here";
    return [{ ...pointer(ruleText, when, relative(root, path)), paths: isTooLong ? ruleText.paths : undefined }];
  });
  return [
    ...artifactsAt(location, kept, limit, context),
    ...[...byPackage].flatMap(([path, texts]) =>
      artifactsAt({ ...location, path: `${root}/${path}` }, texts, limit, context)
    ),
    ...apart,
  ];
}
