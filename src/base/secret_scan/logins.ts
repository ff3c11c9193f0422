// Rules for the ways that HTTP and connection strings carry a login: `user:password@`, Basic, Bearer and cookies.
import { isRandom } from "./randomness.ts";
import { decodeBase64, isStandIn, isTextbook } from "./stand_ins.ts";
import { type Span, spanAt, type TextKind } from "./text.ts";
import { isSecretValue, looksLikePassword } from "./values.ts";

/** `://user:password@host`, and the forms of Go's MySQL driver and of Oracle's. */
const USER_AND_PASSWORD =
  /(?::\/\/([^\s/:@"'`]{0,100}):|\b(\w{1,40}):(?=[^\s@]{1,100}@tcp\()|:thin:(\w{1,40})\/)([^\s/"'`]{1,200})@([\w.[\]${}-]{1,100})/g;
const TOKEN_AS_USER = /(?<=:\/\/)[\w-]{16,200}(?=(?::[\w-]{0,20})?@)/g;
/** Loopback, a container's one-word name, and the domains that are kept for examples. */
const THROWAWAY_HOST = /^(?:[\w-]+|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal|(?:.*\.)?example\.\w+)$/;
/** A line of `.pgpass`: host, port, database, user and password. */
const PGPASS_LINE = /^[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,64}:([\w.@*-]{1,64}):(\S{4,200})$/gm;
const BASIC = /(?<=\bBasic )[A-Za-z\d+/]{8,}={0,2}/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{8,}/gi;
const COOKIES = /(?:\bcookies?\\?["']?[ \t]?[:=]|\s(?:--cookie|-b)\b)[^\n]{1,2000}/gi;
const COOKIE = /(?<![\w.-])([\w.-]{1,60})=([\w%.:+/=|~-]{12,})/g;
const TRACKING_COOKIE = /^(?:_ga|_gid|_fbp|__utm|ajs_|commit|id$)/;
/** A row of the cookie file that curl and browsers' extensions write. */
const COOKIE_ROW = /(?<=\t(?:TRUE|FALSE)\t\d{1,12}\t[^\t\n]{1,80}\t)\S{12,}/g;

/** Whether `password` is a real one for `user`. A password that repeats the user's name protects nothing. */
export function isLogin(user: string, password: string, kind: TextKind): boolean {
  return password !== user && isSecretValue(password, "password", kind);
}

export function* urlLogins(text: string, kind: TextKind): Iterable<Span> {
  for (const match of text.matchAll(USER_AND_PASSWORD)) {
    const [whole, urlUser, goUser, oracleUser, password = "", host = ""] = match;
    const isThrowaway = THROWAWAY_HOST.test(host) && /^[a-z_-]+\d*$/.test(password) &&
      (isTextbook(password) || !looksLikePassword(password)) && !isRandom(password, 12);
    if (isThrowaway || !isLogin(urlUser ?? goUser ?? oracleUser ?? "", password, kind)) continue;
    yield spanAt(match.index + whole.length - `${password}@${host}`.length, password);
  }
  for (const { 0: line, 1: user = "", 2: password = "", index } of text.matchAll(PGPASS_LINE)) {
    if (isLogin(user, password, kind)) yield spanAt(index + line.length - password.length, password);
  }
  for (const { 0: token, index } of text.matchAll(TOKEN_AS_USER)) {
    if (isSecretValue(token, "maybe", kind)) yield spanAt(index, token);
  }
}

/** Whether base64 stands for a `user:password` that only a guide would use. */
export function isExampleLogin(encoded: string, kind: TextKind): boolean {
  const [, user, password] = /^([ -9;-~]*):([ -~]*)$/.exec(decodeBase64(encoded) ?? "") ?? [];
  return user !== undefined && password !== undefined && !isLogin(user, password, kind) && !isRandom(user, 16);
}

export function* authorizations(text: string, kind: TextKind): Iterable<Span> {
  for (const { 0: encoded, index } of text.matchAll(BASIC)) {
    if (/^[ -~]*$/.test(decodeBase64(encoded) ?? "\0") && decodeBase64(encoded)?.includes(":")) {
      if (!isStandIn(encoded, kind)) yield spanAt(index, encoded);
    }
  }
  for (const { 0: token, index } of text.matchAll(BEARER)) {
    const isWordOrCutShort = /^[A-Za-z]+\d$|\.{3}$/.test(token);
    if (!isWordOrCutShort && isSecretValue(token, "token", "prose")) yield spanAt(index, token);
  }
}

export function* cookies(text: string, kind: TextKind): Iterable<Span> {
  for (const { 0: header, index: headerIndex } of text.matchAll(COOKIES)) {
    for (const { 1: name = "", 2: value = "", index } of header.matchAll(COOKIE)) {
      const isSecret = !TRACKING_COOKIE.test(name) && isRandom(value, 12) && !isStandIn(value, kind);
      if (isSecret) yield spanAt(headerIndex + index + name.length + 1, value);
    }
  }
  if (!text.includes("E\t")) return;
  for (const { 0: value, index } of text.matchAll(COOKIE_ROW)) {
    if (isRandom(value, 12)) yield spanAt(index, value);
  }
}
