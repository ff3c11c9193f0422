import * as z from "zod/mini";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { parseStored, sortedJson, storedText } from "../core/stored/mod.ts";
import { strict, validate } from "../formats/validate.ts";
import { refuseCredentials } from "../kit/credentials.ts";
import { sourceEntryShape } from "../sources/entry.ts";

// A lock comes with a clone, so it can name no command.
const { mcp: _mcp, ...lockableShape } = sourceEntryShape;

// Functions, since most runs read no lock and need not build these.
const commitSchema = () => z.string().check(z.regex(/^[\da-f]{40,64}$/, "expected a full commit id"));

const lockedSchema = () =>
  strict({
    ...lockableShape,
    commit: z.optional(commitSchema()),
    hash: z.string(),
    /** The kinds of content that the hash covers, so that a kind which is added later changes no lock. */
    hashed: z.array(z.string()),
  });

const lockSchema = () =>
  strict({
    sources: z._default(z.record(z.string(), lockedSchema()), () => ({})),
    /** For the project's own kit. */
    kit: z.optional(strict({
      sources: z.record(z.string(), strict({ commit: commitSchema(), pin: z.optional(z.string()) })),
      /** The files and entries that it makes, and that carry no mark of their own: a path, then any part as JSON. */
      outputs: z.array(z.string()),
    })),
  });

export type Locked = z.output<ReturnType<typeof lockedSchema>>;
export type LockFile = z.output<ReturnType<typeof lockSchema>>;

export function lockPath(root: string): string {
  return `${root}/.agents/kitbag.lock`;
}

export function readLock(disk: Disk, root: string): LockFile | undefined {
  const path = lockPath(root);
  const text = disk.text(path);
  if (text === undefined) return undefined;
  if (/^<{7} /m.test(text)) {
    const remedy = "Finish the merge. Of a source's two entries keep one whole, then run `kitbag install`.";
    throw new KitbagError(Exit.badTarget, "has merge conflict markers", { path, remedy });
  }
  return parseLock(text, path);
}

export function parseLock(text: string, path: string): LockFile {
  const data = parseStored("lock", text, path);
  refuseCredentials(data.sources && { sources: data.sources }, path, text);
  return validate(lockSchema(), data, { path, text, exit: Exit.badTarget });
}

export function lockText(lock: LockFile): string {
  return storedText("lock", lock, sortedJson);
}
