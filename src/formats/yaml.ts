import {
  CORE_SCHEMA,
  defineScalarTag,
  dump,
  DUMP_SCHEMA,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  loadAll,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";
import { type ExitCode, KitbagError } from "../base/errors.ts";
import { lineAt, withoutBom } from "../base/text.ts";
import { pasteError, refuseOddSpaces } from "./pasted.ts";

export const YAML_LIMITS = { bytes: 1024 * 1024, depth: 64, aliases: 100, values: 100_000 } as const;

const DUMPING = { lineWidth: -1, noRefs: true, skipInvalid: true };
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);

/** A value with the tag `!!js`, which its reader runs. Here it is only text. */
export class Script {
  constructor(readonly source: string) {}
}

const scriptTag = defineScalarTag("tag:yaml.org,2002:js", {
  resolve: (source) => `\${${source}}`,
  identify: (value) => value instanceof Script,
  represent: ({ source }: Script) => source,
});
/** A code fence, or a curly quote that opens a value. Further inside a value, a curly quote is only text. */
const PASTED = /^```|(?<=[:,[-] *)[“‘]/;

/** A few aliases can stand for billions of values, or for a cycle, so the size is counted as expanded. */
function isTooLarge(root: unknown): boolean {
  const pending = [root];
  for (let count = 0; pending.length > 0; count++) {
    if (count + pending.length > YAML_LIMITS.values) return true;
    const value = pending.pop();
    if (typeof value === "object" && value !== null) {
      for (const member of Object.values(value)) pending.push(member);
    }
  }
  return false;
}

/**
 * People close a list of several lines below its key, with the `]` or `}` in that key's column. Most parsers take that,
 * though YAML does not. Returns the text with such brackets indented, and where each space was added.
 */
export function withClosersIndented(
  text: string,
  added: readonly number[] = [],
): { text: string; added: readonly number[] } {
  try {
    if (/^ *[\]}]/m.test(text)) parseEvents(text, {});
  } catch (error) {
    const { reason, mark } = error as YAMLException;
    const at = mark?.position ?? 0;
    const isCloser = reason === "deficient indentation" && /[\]}]/.test(text.charAt(at));
    if (isCloser) return withClosersIndented(`${text.slice(0, at)} ${text.slice(at)}`, [...added, at]);
  }
  return { text, added };
}

function readable(text: string): string {
  return withClosersIndented(withoutBom(text)).text;
}

function load(text: string, path: string, exit: ExitCode, firstLine: number, schema = SCHEMA): unknown {
  const fail = (reason: string, line = 0): KitbagError =>
    new KitbagError(exit, `invalid YAML: ${reason}`, {
      path,
      line: firstLine + line,
      remedy: /\btab\b/.test(reason) ? "Indent with spaces." : "Mend that line. Quote a value that holds : or #.",
    });
  if (text.length > YAML_LIMITS.bytes) throw fail("larger than 1 MiB");
  let documents: unknown[];
  try {
    documents = loadAll(readable(text), {
      schema,
      maxDepth: YAML_LIMITS.depth,
      maxAliases: YAML_LIMITS.aliases,
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const lines = withoutBom(text).split(/\r\n?|\n/);
    const fence = lines.findIndex((line) => line.startsWith("```"));
    const index = fence < 0 ? error.mark?.line ?? 0 : fence;
    throw pasteError(PASTED.exec(lines[index] ?? "")?.[0] ?? "", exit, { path, line: firstLine + index }) ??
      fail(error.reason, index);
  }
  const [document, ...others] = documents.filter((value) => value !== null);
  if (others.length > 0) throw fail("more than one document");
  if (isTooLarge(document)) throw fail(`its aliases expand to more than ${YAML_LIMITS.values} values`);
  return document;
}

export function checkSpaces(text: string, path: string, exit: ExitCode, firstLine: number, schema = SCHEMA): void {
  refuseOddSpaces(withoutBom(text), (each) => load(each, path, exit, firstLine, schema) ?? null, exit, {
    path,
    line: firstLine,
  });
}

/** One YAML document; nothing for a file that is empty or all comments. `firstLine` is where `text` starts. */
export function parseYaml(text: string, path: string, exit: ExitCode, firstLine = 1): unknown {
  checkSpaces(text, path, exit, firstLine);
  return load(text, path, exit, firstLine);
}

/** As `parseYaml`, and a `!!js` value is read as the text `${SOURCE}`. */
export function parseYamlWithScripts(text: string, path: string, exit: ExitCode): unknown {
  const schema = SCHEMA.withTags(scriptTag);
  checkSpaces(text, path, exit, 1, schema);
  return load(text, path, exit, 1, schema);
}

export function yamlWithScripts(value: unknown): string {
  return dump(value, { ...DUMPING, schema: DUMP_SCHEMA.withTags(scriptTag) });
}

/** Parses YAML that is known to be valid, and keeps every scalar as the text that it is spelled with. */
export function parseYamlAsText(text: string): unknown {
  return loadAll(readable(text), { schema: FAILSAFE_SCHEMA.withTags(mergeTag) })[0];
}

/** Returns a scalar on one line, in quotes only where YAML needs them. */
export function yamlScalar(value: unknown): string {
  return dump(value, { ...DUMPING, schema: SCHEMA, quoteStyle: "double" }).trimEnd();
}

export function yamlText(value: unknown): string {
  return dump(value, DUMPING);
}

/** The line of the deepest key on `path` that valid YAML, or JSON, has. */
export function lineOfKey(text: string, path: readonly PropertyKey[]): number {
  const source = readable(text);
  const events = parseEvents(source, {});
  const skip = (start: number): number => {
    let [index, depth] = [start, 0];
    do {
      const type = events[index++]?.type;
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      else if (type === EVENT_ID.POP || type === undefined) depth--;
    } while (depth > 0);
    return index;
  };
  let [at, offset] = [1, 0];
  for (const key of path) {
    const isMap = events[at]?.type === EVENT_ID.MAPPING;
    if (!isMap && events[at]?.type !== EVENT_ID.SEQUENCE) break;
    let found = false;
    at++;
    for (let position = 0; !found; position++) {
      const event = events[at];
      if (!event || event.type === EVENT_ID.POP) return lineAt(source, offset);
      found = isMap
        ? event.type === EVENT_ID.SCALAR && getScalarValue(source, event) === String(key)
        : position === key;
      if (found) {
        offset = Math.max(offset, "start" in event ? event.start : "valueStart" in event ? event.valueStart : 0);
      }
      if (isMap) at = skip(at);
      if (!found) at = skip(at);
    }
  }
  return lineAt(source, offset);
}
