import * as z from "zod/mini";
import { Exit, KitbagError } from "../base/errors.ts";
import { isObject, type Json } from "../base/json.ts";
import { type Document, parseDocument } from "../formats/frontmatter.ts";
import { proseLines } from "../formats/markdown.ts";
import { validate } from "../formats/validate.ts";
import type { SourceTree } from "./tree.ts";
import { type When, whenSchema } from "./when.ts";

/** Frontmatter may hold any key, so a slip in one that we act on would pass unseen. */
const MEANT_KEYS = new Map([
  ...["name", "description", "agents", "when", "paths", "globs", "applyTo", "alwaysApply"].map((key) =>
    [key.toLowerCase(), key] as const
  ),
  ["glob", "globs"],
]);

/** Reads one Markdown file of a source, and says where its frontmatter had to be guessed at. */
export function readDocument(tree: SourceTree, path: string, text = tree.text(path) ?? ""): Document {
  if (
    text.includes("<<<<<<< ") &&
    ["<<<<<<< ", ">>>>>>> "].every((mark) => proseLines(text).some((line) => line.startsWith(mark)))
  ) {
    throw new KitbagError(Exit.unreachable, "has merge conflict markers", { path, remedy: "Finish the merge." });
  }
  const document = parseDocument(text, path, Exit.refused);
  // Cursor's own syntax for globs is not YAML, so that is no fault of the author's.
  const guessed = document.repaired.filter((key) => key !== "globs");
  if (guessed.length > 0) {
    tree.warn(
      path,
      `${guessed.join(", ")}: YAML misreads this, so it was taken as plain text; quote it`,
      "guessed-frontmatter",
    );
  }
  for (const key of Object.keys(document.data)) {
    const meant = MEANT_KEYS.get(key.toLowerCase().replace(/[_-]/g, ""));
    if (meant && !(meant in document.data)) {
      tree.warn(path, `the key "${key}" is not read; write "${meant}"`, "unread-key");
    }
  }
  // Some authors say in words there when a skill is of use.
  if (document.data.when !== undefined && !isObject(document.data.when)) {
    tree.warn(path, "its `when` is no map such as `{ os: linux }`, so every machine gets it");
  }
  return document;
}

export function textOf(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return typeof value === "object" ? "" : String(value ?? "").trim();
}

export function isTrue(value: Json | undefined): boolean {
  return /^(?:true|yes|on)$/i.test(textOf(value));
}

/** A YAML list, or one string split at the commas outside braces. */
export function listOf(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(listOf);
  const parts = textOf(value).replace(/^\[(.*)\]$/, "$1").match(/(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+/g) ?? [];
  return parts.map((part) => part.trim().replace(/^(?:"(.*)"|'(.*)'|[“‘](.*)[”’])$/, "$1$2$3")).filter(Boolean);
}

/** Who gets an item: the keys of its frontmatter that are for kitbag, and not for an agent. */
export function audienceOf({ data }: Document, path: string): { agents?: string[]; when?: When; installAt?: string[] } {
  const remedy = "Write it as `when: { os: linux }`. Its keys are os, hostname and vars.";
  return {
    ...data.agents !== undefined && { agents: listOf(data.agents) },
    ...Array.isArray(data.installAt) && { installAt: data.installAt.map(textOf) },
    ...isObject(data.when) && validate(z.object({ when: whenSchema }), data, { path, exit: Exit.refused, remedy }),
  };
}
