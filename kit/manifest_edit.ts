import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { BOM, lineEndingOf, toLf, withoutBom } from "../core/bytes.ts";
import { sameJson } from "../core/json.ts";

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Changes only the nodes that differ, so that the comments on all the others stay. */
function assign(document: Document, path: readonly unknown[], value: unknown): void {
  const node = document.getIn(path, true);
  const present: unknown = isNode(node) ? node.toJS(document) : node;
  if (sameJson(present, value)) return;
  if (value === undefined) document.deleteIn(path);
  else if (isMap(node) && isPlainObject(value) && isPlainObject(present)) {
    for (const key of Object.keys({ ...present, ...value })) assign(document, [...path, key], value[key]);
  } else if (isSeq(node) && Array.isArray(value) && Array.isArray(present)) {
    if (present.length === value.length) {
      return value.forEach((item, index) => assign(document, [...path, index], item));
    }
    const kept = value.map((item) =>
      node.items[present.findIndex((old) => sameJson(old, item))] ?? document.createNode(item)
    );
    node.flow &&= node.items.length > 0;
    node.items = kept;
  } else {
    const isWordList = Array.isArray(value) && value.every((item) => typeof item === "string");
    const fresh = document.createNode(value, { flow: isWordList });
    if (isScalar(node)) Object.assign(fresh, { comment: node.comment, commentBefore: node.commentBefore });
    document.setIn(path, fresh);
  }
}

/** Sets one top-level key of a manifest, or removes it. Every byte outside that key stays, and comments inside it. */
export function withKey(source: string, key: string, value: unknown): string {
  const eol = lineEndingOf(source);
  const text = withoutBom(source);
  const { contents } = parseDocument(text);
  const pair = isMap(contents)
    ? contents.items.find((item) => isScalar(item.key) && item.key.value === key)
    : undefined;
  const isFlow = isMap(contents) && contents.flow;
  const last = pair?.value?.range[1] ?? pair?.key.range[1];
  const start = isFlow ? 0 : pair?.key.range[0] ?? text.length;
  const end = isFlow || last === undefined ? text.length : text.indexOf("\n", last - 1) + 1 || text.length;
  const old = toLf(text.slice(start, end));
  const document: Document = parseDocument(old);
  if (!isMap(document.contents)) document.contents = document.createNode({});
  assign(document, [key], value);
  const indent = /\n( +)\S/.exec(old)?.[1]?.length;
  const options = {
    lineWidth: 0,
    flowCollectionPadding: /[[{] /.test(old),
    indentSeq: !/\n- /.test(old),
    indent: /\n- /.test(old) ? 2 : indent ?? 2,
  };
  const fresh = value === undefined && !isFlow ? "" : document.toString(options).replaceAll("\n", eol);
  const head = text.slice(0, start);
  return (source.startsWith(BOM) ? BOM : "") + head + (head && !head.endsWith("\n") && fresh ? eol : "") + fresh +
    text.slice(end);
}
