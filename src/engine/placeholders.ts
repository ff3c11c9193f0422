import { cachedPart } from "../base/cached_parts.ts";
import { mapText, sameJson } from "../base/json.ts";
import { encode, tryDecode } from "../base/text.ts";
import type { FolderFile } from "../core/artifact.ts";
import { renderDocument } from "../formats/frontmatter.ts";
import { filled, hasPlaceholders, type Placeholders } from "../kit/placeholders.ts";
import type { Item } from "../sources/item.ts";
import { itemDigest } from "./load_sources.ts";

/** The item with `change` made to each of its texts. If that changes nothing, it is given back as it is. */
function withTexts<T extends Item>(item: T, change: (text: string, path: string) => string): T {
  const { origin } = item;
  const changedFile = (name: string, file: FolderFile): FolderFile => {
    const text = tryDecode(file.bytes);
    const fresh = text && change(text, `${origin}/${name}`);
    return !fresh || fresh === text ? file : { ...file, bytes: encode(fresh) };
  };
  const files = item.kind === "skill" &&
    [...item.files].map(([name, file]) => [name, changedFile(name, file), file] as const);
  const isPlain = files
    ? files.every(([, fresh, file]) => fresh === file)
    : "text" in item && change(item.text, origin) === item.text;
  if (isPlain) return item;
  // The frontmatter is spelled anew where it changes, since a value may need quotes.
  const { data, body, repaired } = item.document;
  const fresh = mapText(data, (text) => change(text, origin));
  const changed = Object.keys(data).filter((key) => !sameJson(data[key], fresh[key]));
  const document = { ...item.document, data: fresh, body: change(body, origin), repaired: [...repaired, ...changed] };
  const own = files
    ? { files: new Map(files.map(([name, file]) => [name, file])) }
    : { text: item.installAt && "text" in item ? change(item.text, origin) : renderDocument(document, fresh) };
  const described = "description" in item && { description: change(item.description, origin) };
  return { ...item, ...own, ...described, document };
}

/** An item of the user's own kit, with its placeholders filled in. One that has none is given back as it is. */
export function filledItem(item: Item, values: Placeholders | undefined): Item {
  const isPlain = values && item.kind === "skill" && cachedPart(
    () => ["plain", itemDigest(item)],
    () => ![...item.files.values()].some(({ bytes }) => hasPlaceholders(tryDecode(bytes) ?? "")),
  );
  const filledIn = values && !isPlain ? withTexts(item, (text, path) => filled(text, values, path)) : item;
  return filledIn === item ? item : { ...filledIn, variant: itemDigest(filledIn) };
}
