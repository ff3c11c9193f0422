import { type ExitCode, KitbagError, orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson } from "../base/json.ts";
import { lineEndingOf, withoutBom } from "../base/text.ts";
import { FRONTMATTER, linesOf } from "./markdown.ts";
import { checkSpaces, parseYaml, yamlText } from "./yaml.ts";

/** Markdown with optional YAML frontmatter. */
export interface Document {
  data: JsonObject;
  /** The frontmatter as written, between its fences. */
  yaml: string | undefined;
  /** Everything after the frontmatter, untouched. */
  body: string;
  /** The keys whose value was not YAML, and was read as plain text. */
  repaired: string[];
}

interface Field {
  key: string | undefined;
  text: string;
}

const KEY = /^([A-Za-z_][\w-]*)[ \t]*:(?=\s|$)/;

/** Splits YAML at its top-level keys. */
function fieldsOf(yaml: string): Field[] {
  const fields: Field[] = [];
  for (const line of linesOf(yaml)) {
    const [key, last] = [KEY.exec(line)?.[1], fields.at(-1)];
    if (key === undefined && last && !line.startsWith("#")) last.text += line;
    else fields.push({ key, text: line });
  }
  return fields;
}

function tryYaml(yaml: string, exit: ExitCode): unknown {
  return orElse(() => parseYaml(yaml, "", exit) ?? {});
}

/** The value of a field that a person meant as text, where YAML fails on it or would take `#4` for a comment. */
function intendedText({ key, text }: Field, exit: ExitCode): string | undefined {
  const value = text.replace(KEY, "");
  if (key === undefined || /^[ \t]*(?:\r?\n|[|>&])/.test(value)) return undefined;
  const losesText = key === "description" && /^\s*[^\s"'].* #\S/.test(value);
  return losesText || tryYaml(text, exit) === undefined ? value.trim().replace(/\s*\n\s*/g, " ") : undefined;
}

/** Refuses `key:value`, which YAML would read as prose or as more of the value above it. */
function checkColons(yaml: string, path: string, exit: ExitCode): void {
  const index = linesOf(yaml).findIndex((line) => /^[A-Za-z_][\w-]*:(?!\/\/)[^\s:]/.test(line));
  if (index < 0) return;
  const remedy = "Write it as key: value.";
  throw new KitbagError(exit, "the colon after a key needs a space behind it", { path, line: index + 2, remedy });
}

export function parseDocument(source: string, path: string, exit: ExitCode): Document {
  const unmarked = withoutBom(source);
  // Classic Mac line endings would make the whole file one line.
  const text = unmarked.includes("\n") ? unmarked : unmarked.replaceAll("\r", "\n");
  const match = FRONTMATTER.exec(text);
  const plain: Document = { data: {}, yaml: undefined, body: text, repaired: [] };
  if (!match) {
    if (!/^\s*---[ \t]*\r?\n[\w-]+:/.test(text)) return plain;
    const remedy = "End it with a --- line.";
    throw new KitbagError(exit, "the frontmatter is never closed", { path, line: 1, remedy });
  }
  const [whole, yaml = ""] = match;
  const body = text.slice(whole.length);
  const data = tryYaml(yaml, exit);
  if (isObject(data) && !/^description:.* #\S/m.test(yaml)) return { data, yaml, body, repaired: [] };
  checkSpaces(yaml, path, exit, 2);
  if (!isObject(data)) checkColons(yaml, path, exit);
  const fields = fieldsOf(yaml);
  // Prose between two horizontal rules.
  if (fields.every(({ key }) => key === undefined) && !isObject(data)) return plain;
  const repaired: string[] = [];
  const mended = fields.map((field) => {
    const value = intendedText(field, exit);
    if (value === undefined || field.key === undefined) return field.text;
    repaired.push(field.key);
    return `${field.key}: ${JSON.stringify(value)}${"\n".repeat(linesOf(field.text).length)}`;
  });
  const second = parseYaml(mended.join(""), path, exit, 2);
  if (isObject(second)) return { data: second, yaml, body, repaired };
  const remedy = "Write key: value lines.";
  throw new KitbagError(exit, "the frontmatter is not a map of keys", { path, line: 2, remedy });
}

/** The document with `data` as its frontmatter. Fields that are valid and unchanged keep their spelling. */
export function renderDocument(
  document: Document,
  data: Record<string, Json | undefined>,
  body = document.body,
): string {
  const wanted = Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined));
  if (Object.keys(wanted).length === 0) return body;
  const eol = lineEndingOf(document.yaml ?? body);
  const fresh = (value: unknown): string => yamlText(value).replaceAll("\n", eol);
  const fenced = (yaml: string): string => `---${eol}${yaml}---${eol}${body}`;
  const isKept = (key: string): boolean =>
    sameJson(wanted[key], document.data[key]) && !document.repaired.includes(key);
  if (Object.keys({ ...wanted, ...document.data }).every(isKept)) return fenced(document.yaml ?? "");
  const fields = fieldsOf(document.yaml ?? "");
  const added = Object.keys(wanted).filter((key) => !fields.some((field) => field.key === key));
  const edited = [...added.map((key) => ({ key, text: "" })), ...fields].map(({ key, text }) => {
    if (key === undefined || isKept(key)) return text;
    return key in wanted ? fresh({ [key]: wanted[key] }) : "";
  }).join("");
  // Flow style and anchors do not survive an edit by field.
  return fenced(sameJson(tryYaml(edited, 1), wanted) ? edited : fresh(wanted));
}
