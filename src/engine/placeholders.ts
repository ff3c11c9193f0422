import { sameJson } from "../base/json.ts";
import { renderDocument } from "../formats/frontmatter.ts";
import { filled, filledBytes, filledJson, hasPlaceholders, type Placeholders } from "../kit/placeholders.ts";
import type { Item } from "../sources/item.ts";
import { itemDigest } from "./load_sources.ts";

/** An item of the user's own kit, with its placeholders filled in. One that has none is given back as it is. */
export function filledItem(item: Item, values: Placeholders | undefined): Item {
  const { origin } = item;
  const files = item.kind === "skill" &&
    [...item.files].map(([name, file]) => [name, file, filledBytes(file.bytes, values, `${origin}/${name}`)] as const);
  const isPlain = files
    ? files.every(([, file, bytes]) => bytes === file.bytes)
    : "text" in item && !hasPlaceholders(item.text);
  if (!values || isPlain) return item;
  // The frontmatter is spelled anew where it changes, since a value may need quotes.
  const { data, body, repaired } = item.document;
  const fresh = filledJson(data, values, origin);
  const changed = Object.keys(data).filter((key) => !sameJson(data[key], fresh[key]));
  const document = {
    ...item.document,
    data: fresh,
    body: filled(body, values, origin),
    repaired: [...repaired, ...changed],
  };
  const own = files
    ? { files: new Map(files.map(([name, file, bytes]) => [name, { ...file, bytes }])) }
    : { text: renderDocument(document, fresh) };
  const described = "description" in item && { description: filled(item.description, values, origin) };
  const filledIn = { ...item, ...own, ...described, document } as Item;
  return { ...filledIn, variant: itemDigest(filledIn) };
}
