// A project's root file is read in every session, and by agents that have the same rule scoped. So a rule that does not
// belong there lies elsewhere, and the root has one line that leads to it.
import type { Agent } from "../../../src/agents/agent.ts";
import { POINTED_RULES, pointerLine } from "../../../src/agents/loading/pointers.ts";
import type { RuleLocation } from "../../../src/agents/loading/rules.ts";
import { basename, dirname, relative } from "../../../src/base/path.ts";
import { staysBelow } from "../../../src/base/paths.ts";
import { byteLength, decodeLossily } from "../../../src/base/text.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { usersPart } from "../../../src/formats/block.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { sourceName } from "../../../src/formats/markers.ts";
import type { InstallContext } from "../../installer.ts";
import {
  artifactsAt,
  common,
  fitsAlone,
  joined,
  type Limit,
  ownName,
  type RuleText,
  withoutBraces,
  withScopeInWords,
} from "./files.ts";

/** Room for a line of ours, which names a source or leads to one. */
const LINE_BYTES = 300;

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
  return { ...ruleText, text, paths: undefined, isOnRequest: false, origin: undefined, kind: undefined };
}

function whenOf({ paths, isOnRequest, description }: RuleText): string {
  if (paths) return `on files that match ${paths.map((glob) => `\`${glob}\``).join(", ")}`;
  return isOnRequest ? `on this (${description?.replace(/\s+/g, " ")})` : "here";
}

/**
 * Returns a repository's own file as one place gets it. Where the place cannot say when it applies, a line leads to
 * it. An agent that has it already, and skips comments, does not get it twice.
 */
function fromOwnFile(ruleText: RuleText, key: string, { place }: RuleLocation, readers: readonly Agent[]): RuleText {
  const { paths, isOnRequest, lies, text } = ruleText;
  const skipper = readers.find(({ id, quirks }) => quirks?.stripsComments && lies?.readBy.includes(id));
  const isUnsayable = paths ? !place.scoping : isOnRequest && place.scoping !== "cursor";
  if (isUnsayable || (skipper && text.includes("-->"))) return pointer(ruleText, whenOf(ruleText), key);
  const why = `These rules apply. They stand in a comment only because ${skipper?.name} has them from ${
    sourceName(key, "/")
  }.`;
  return skipper ? { ...ruleText, text: `<!-- ${why}\n\n${text}\n\n-->` } : ruleText;
}

/** The artifacts for one place of a project. `readers` are the agents that read it. */
export function projectArtifactsAt(
  location: RuleLocation,
  ruleTexts: readonly RuleText[],
  limit: Limit | undefined,
  readers: readonly Agent[],
  context: InstallContext,
): Artifact[] {
  const { root = "" } = context;
  const isRootFile = location.place.folder === undefined && dirname(location.path) === root &&
    location.path.endsWith(".md");
  const isReadByScoper = !location.place.scoping &&
    readers.some(({ project }) => project.rules.some(({ scoping, write }) => scoping && write === undefined));
  // A repository's own file is copied only while the agent would read all of it.
  const sizeOf = ({ text }: RuleText): number => byteLength(text) + LINE_BYTES;
  const own = location.place.folder === undefined ? usersPart(decodeLossily(context.disk.bytes(location.path))) : "";
  let room = ruleTexts.reduce(
    (rest, each) => rest - (each.lies || each.paths ? LINE_BYTES : sizeOf(each)),
    (limit?.bytes ?? Infinity) - byteLength(own),
  );
  const byPackage = new Map<string, RuleText[]>();
  const apart: Artifact[] = [];
  const kept = ruleTexts.flatMap((ruleText): RuleText[] => {
    if (ruleText.lies) {
      const given = fromOwnFile(ruleText, ruleText.lies.key, location, readers);
      const isTooLong = location.place.folder === undefined ? sizeOf(given) > room : !fitsAlone(given, limit);
      if (isTooLong) return [{ ...pointer(ruleText, whenOf(ruleText), ruleText.lies.key), paths: given.paths }];
      room -= sizeOf(given);
      return [given];
    }
    const packages = isRootFile ? packagesOf(ruleText, context) : [];
    if (packages.length > 0) {
      return packages.flatMap((name) => {
        const path = `${name}/${basename(location.path)}`;
        return byPackage.getOrInsert(path, []).push(ruleText) > 1 ? [] : pointer(ruleText, `in \`${name}/\``, path);
      });
    }
    const isTooLong = context.isTeams && location.place.folder !== undefined && !fitsAlone(ruleText, limit);
    if (!isTooLong && !(isReadByScoper && ruleText.paths)) return [ruleText];
    const path = `${root}/${POINTED_RULES}/${ownName(ruleText)}.md`;
    apart.push({
      kind: "file",
      path,
      content: joined([ruleText], withScopeInWords, context),
      sealed: true,
      ...common([ruleText]),
    });
    return [{
      ...pointer(ruleText, whenOf({ ...ruleText, isOnRequest: false }), relative(root, path)),
      paths: isTooLong ? ruleText.paths : undefined,
    }];
  });
  return [
    ...artifactsAt(location, kept, limit, context),
    ...[...byPackage].flatMap(([path, texts]) =>
      artifactsAt({ ...location, path: `${root}/${path}` }, texts, limit, context)
    ),
    ...apart,
  ];
}
