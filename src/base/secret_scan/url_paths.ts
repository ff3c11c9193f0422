// The rule for a token in a URL's path. Most random parts of a path are ids, so the rest of the URL has to tell.
import { roleOf } from "./names.ts";
import { isRandom, isUuid } from "./randomness.ts";
import { isStandIn } from "./stand_ins.ts";
import { lineBefore, type Span, spanAt, type TextKind } from "./text.ts";

export const URL = /\b(?:https?|wss?):\/\/[^\s"'`<>)\]\\]+/g;
const PART = /(?<=\/)[\w=~+-]{16,}(?=$|[/.,;:*])/g;
/** Addresses that are themselves the permission to post, ping or call. */
const CAPABILITY =
  /hook|mcp|\/(?:tokens?|keys?|secrets?|trigger|ping|push|heartbeat|ingest)\/|\/private[/-]|\/sse$|hc-ping|ntfy|infura|alchemy|quiknode|\brpc\b|pipedream/i;
const NAMES_CAPABILITY = /(?:hook|mcp|rpc|secret|token|key)[\w -]{0,12}\W{1,6}$/i;
/** Sites whose paths hold the ids of documents, videos and commits. */
const CONTENT_HOST =
  /^\w+:\/\/(?!mcp\.|hooks\.)(?:[\w-]+\.)*(?:github(?:usercontent)?|gitlab|bitbucket|google(?:usercontent)?|gstatic|youtube|youtu|notion|figma|vercel|asciinema|spotify|dropbox|loom|miro|medium|claude|chatgpt|huggingface|sharepoint|atlassian|linear|airtable|canva|ipfs|etherscan)\.\w+\//;
const NAMES_ID =
  /\/(?:d|e|id|docs?|documents?|files?|folders?|pages?|videos?|channels?|commits?|blob|tree|assets|images?|posts?|users?|accounts?|zones?|projects?|databases?|orders?|items?|customers?|sessions?|shared_invite|hash|ipfs|tx)\/$/;
/** The token of a Zapier or Slack hook is known by its place, so it need not be long or random. */
const KNOWN_HOOK = /(\/hooks\/catch\/\d{1,12}\/|\/services\/T\w{1,20}\/B\w{1,20}\/)(\w{6,})/g;
const NAMES_FILE = /\.(?:png|jpe?g|gif|svg|webp|woff2?|ttf|css|js|mp4|pdf|zip|gz|whl|html)$/i;

function isTokenPart(part: string, lead: string, isCapability: boolean, kind: TextKind): boolean {
  if (!isRandom(part, 16) || isStandIn(part, kind)) return false;
  if (isCapability) return true;
  const followsCollection = /\/[a-z]{4,}s\/$/.test(lead) && part.length < 32;
  if (NAMES_ID.test(lead) || followsCollection || isUuid(part)) return false;
  const isEndpoint = /\/\/api\.|\/api\/|\/v\d\/$/.test(lead);
  const hasBothCases = /[a-z]/.test(part) && /[A-Z]/.test(part);
  return hasBothCases ? isRandom(part, isEndpoint ? 20 : 24) : isEndpoint && isRandom(part, 32) && part.length !== 40;
}

export function* urlTokens(text: string, kind: TextKind): Iterable<Span> {
  for (const { 1: lead = "", 2: token = "", index } of text.matchAll(KNOWN_HOOK)) {
    if (!isStandIn(token, "prose")) yield spanAt(index + lead.length, token);
  }
  for (const { 0: url, index: urlIndex } of text.matchAll(URL)) {
    const address = url.slice(0, 600).split(/[?#]/, 1)[0] ?? "";
    const isContent = CONTENT_HOST.test(address) && !/\/private-|\/macros\//.test(address);
    if (isContent || NAMES_FILE.test(address)) continue;
    const isCapability = CAPABILITY.test(address) || NAMES_CAPABILITY.test(lineBefore(text, urlIndex, 40));
    for (const { 0: part, index } of address.matchAll(PART)) {
      const lead = address.slice(0, index);
      if (!lead.endsWith("//") && isTokenPart(part, lead, isCapability, kind)) yield spanAt(urlIndex + index, part);
    }
    // A parameter with a telling name is found as a named value. `code` is the key of an Azure function, and an
    // `appid` in hex that of a weather service.
    for (const { 1: name = "", 2: value = "", index } of url.matchAll(/[?&](\w{1,30})=([\w%=+/-]{24,})/g)) {
      const isSuspect = name === "code" || /^app_?id=[\da-f]{32}$/i.test(`${name}=${value}`) ||
        (isCapability && roleOf(name) !== "public");
      if (isSuspect && isRandom(value, 24) && !isStandIn(value, kind)) {
        yield spanAt(urlIndex + index + name.length + 2, value);
      }
    }
  }
}
