import { isObject, type Json, type JsonObject, valueAt } from "../../src/base/json.ts";
import type { ManifestPlace } from "../../src/core/origin.ts";
import { lineOfKey, parseYamlAsText } from "../../src/formats/yaml.ts";
import { isEmptyContainer, type Leaf, readKitSettings, settingEntry } from "../native/settings.ts";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { Exit, KitbagError, type Notice } from "../../src/base/errors.ts";
import { basename } from "../../src/base/path.ts";
import { absolutePath } from "../../src/base/paths.ts";
import { decode, withoutBom } from "../../src/base/text.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { formatOf } from "../../src/formats/data.ts";
import type { CommentSyntax } from "../../src/formats/markers.ts";
import { type Dotfile, folderModes, modeNumber } from "../../src/kit/dotfile.ts";
import { filled, filledBytes, filledJson, type Placeholders } from "../../src/kit/placeholders.ts";
import type { Profile } from "../../src/kit/profile.ts";
import { requirePresent } from "../../src/sources/away.ts";
import { slug } from "../../src/sources/item.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import { holds } from "../../src/sources/when.ts";
import { factsOf, placeholdersOf } from "../installer.ts";

const BY_NAME: [RegExp, string][] = [
  [/\.(?:md|mdc|markdown|html?|xml|plist|svg)$/, "<!-- -->"],
  [/\.(?:lua|sql|hs|applescript)$/, "--"],
  [/\.(?:[cm]?[jt]sx?|jsonc|json5|kdl|rs|go|c|h|cpp|java|swift|zig|rasi|scss)$/, "//"],
  [/\.css$/, "/* */"],
  [/(?:\.vim|vimrc|exrc)$/, '"'],
  [/(?:\.(?:el|lisp|clj|scm|ini)|^\.emacs|^\.spacemacs)$/, ";"],
  [/^\.?X(?:resources|defaults|modmap)$/, "!"],
  [/\.(?:tex|erl)$/, "%"],
];

/** A file's comment syntax: as given, else by its name, else `#`. Plain JSON has none. */
function commentSyntaxOf(path: string, given: string | undefined): CommentSyntax | undefined {
  if (given === undefined && path.endsWith(".json")) return undefined;
  const [open = "#", close] = (given ?? BY_NAME.find(([pattern]) => pattern.test(basename(path)))?.[1] ?? "#").split(
    " ",
  );
  return { open, close };
}

export function applies({ when }: Dotfile, profile: Profile, context: ScopeContext): boolean {
  return holds(when, factsOf(profile, context));
}

/** An empty map asks only that there be one, so the user's keys in it stay. */
function keysOf(value: Json, key: readonly string[] = []): Leaf[] {
  if (!isObject(value) || (key.length > 0 && isEmptyContainer(value))) return [{ key, value }];
  return Object.entries(value).flatMap(([name, each]) => keysOf(each, [...key, name]));
}

/** One entry of a profile's `files`. */
export class DotfileEntry {
  readonly path: string;
  /** Where the entry is written, which for an inherited one is another profile's file. */
  readonly manifest: string | undefined;

  constructor(
    readonly destination: string,
    readonly entry: Dotfile,
    readonly profile: Profile,
    readonly context: ScopeContext & { notices: Notice[] },
  ) {
    this.path = absolutePath(destination, context.home, "/");
    const declarer = `${profile.kit}/profiles/${profile.filesFrom[destination]}`;
    this.manifest = [`${declarer}.yaml`, `${declarer}.yml`].find((path) => context.disk.typeOf(path)) ?? profile.path;
  }

  /** Its key, in the profile that declares it. */
  get #declared(): ManifestPlace {
    const { profile, destination, entry } = this;
    const key = ["files", destination, String(profile.files?.[destination]?.indexOf(entry))];
    return { kit: profile.kit, profile: profile.filesFrom[destination] ?? profile.name, key };
  }

  get #placeholders(): Placeholders | undefined {
    return placeholdersOf(this.profile, undefined, this.context);
  }

  #invalid(message: string, remedy: string): KitbagError {
    const path = this.manifest;
    const line = path === undefined
      ? undefined
      : lineOfKey(this.context.disk.text(path) ?? "", ["files", this.destination]);
    return new KitbagError(Exit.usage, `files: ${this.destination}: ${message}`, { path, line, remedy });
  }

  #origin(named: string): string {
    const origin = absolutePath(named, this.context.home, this.profile.kit);
    requirePresent(this.context.disk, origin, this.profile.kit);
    if (this.context.disk.typeOf(origin)) return origin;
    throw this.#invalid(`${origin} does not exist`, "A path here starts at the kit's folder.");
  }

  async #whole(origin: string, isTemplate: boolean): Promise<Artifact[]> {
    const tree = new SourceTree(this.context.disk, "/", true, origin);
    const files = tree.typeOf(origin) === "folder"
      ? [...tree.files(origin)].map(([name, file]) => [`/${name}`, file] as const)
      : [["", tree.file(origin)] as const];
    this.context.notices.push(...tree.notices);
    const render = isTemplate ? (await import("./template.ts")).renderer(this.profile, this.context) : undefined;
    const modes = new Map(
      Object.entries(this.entry.modes ?? {}).map(([path, mode]) => [absolutePath(path, this.context.home, "/"), mode]),
    );
    return files.map(([name, { bytes, executable }]) => {
      const content = render
        ? render(decode(bytes, origin + name, Exit.usage), origin + name)
        : filledBytes(bytes, this.#placeholders, origin + name);
      const path = this.path + name;
      const mode = modes.get(path) ?? this.entry.mode;
      return {
        kind: "file",
        path,
        content,
        executable,
        origin: { via: "copy", path: origin + name, declared: this.#declared, isTemplate },
        within: name === "" ? undefined : this.path,
        staysIfDropped: name === "",
        mode: mode === undefined ? undefined : modeNumber(mode),
        umask: 0o022,
        folderModes: folderModes(path, (folder) => modes.get(folder)),
      };
    });
  }

  #block(block: string): Artifact {
    const comment = commentSyntaxOf(this.path, this.entry.comment);
    if (!comment) throw this.#invalid("JSON has no comments to mark a block with", "Use merge, or give comment.");
    const origin = block.includes("\n") ? undefined : this.#origin(block);
    const text = origin === undefined ? block : withoutBom(this.context.disk.text(origin, Exit.usage) ?? "");
    const name = `files-${slug(this.profile.filesFrom[this.destination] ?? "")}`.replace(/[^\w.]+/g, "-");
    return {
      kind: "block",
      path: this.path,
      name,
      label: `block ${name}`,
      text: filled(text, this.#placeholders, origin ?? this.manifest),
      comment,
      origin: origin === undefined
        ? { via: "derived", path: this.manifest ?? "" }
        : { via: "copy", path: origin, declared: this.#declared },
    };
  }

  /** YAML reads `12.0` as 12, which TOML would make an integer. */
  #floatSpelling({ key, value }: Leaf): { spelling?: string } {
    if (!Number.isInteger(value)) return {};
    const manifest = parseYamlAsText(this.context.disk.text(this.manifest ?? "") ?? "") as Json;
    const entry = [valueAt(manifest, ["files", this.destination])].flat()[Number(this.#declared.key.at(-1))];
    const written = String(valueAt(entry, ["merge", ...key]));
    return /^-?\d+\.0+$/.test(written) ? { spelling: written } : {};
  }

  /** The keys are read as an agent's settings are, but a list is one value. */
  #merge(merge: NonNullable<Dotfile["merge"]>): Artifact[] {
    if (/\.(?:ya?ml|ini|conf|cfg)$/.test(this.path)) {
      throw this.#invalid("only JSON and TOML can be merged into", "Use block or template.");
    }
    const { manifest = "", context: { disk } } = this;
    const isFile = typeof merge === "string";
    const layer = isFile
      ? readKitSettings(this.#origin(merge), this.#placeholders, disk)
      : { values: filledJson(merge as JsonObject, this.#placeholders, manifest), path: manifest };
    const declared = isFile ? undefined : { ...this.#declared, key: [...this.#declared.key, "merge"] };
    const format = formatOf(this.path);
    return keysOf(layer.values).map((leaf) => ({
      ...settingEntry(leaf, layer, this.path, format, declared),
      ...!isFile && format === "toml" && this.#floatSpelling(leaf),
      label: `key ${leaf.key.join(".")}`,
    }));
  }

  async artifacts(): Promise<Artifact[]> {
    const { copy, template, link, block, merge } = this.entry;
    if (link !== undefined) {
      return [{
        kind: "link",
        path: this.path,
        target: this.#origin(link),
        origin: { via: "derived", path: this.#origin(link) },
      }];
    }
    if (block !== undefined) return [this.#block(block)];
    if (merge !== undefined) return this.#merge(merge);
    return await this.#whole(this.#origin(template ?? copy ?? ""), template !== undefined);
  }
}
