// The one check of all that leaves this machine. `import`, `push` and `lint` ask it before anything is committed.
import type { Disk } from "../base/disk.ts";
import { type Json, type JsonObject, mapText } from "../base/json.ts";
import { basename, resolve } from "../base/path.ts";
import { isWithin } from "../base/paths.ts";
import { onlyNamesSecret, secretFileKind } from "../base/secret_files.ts";
import { credentialLines, holdsToken } from "../base/secret_scan.ts";
import { isCredential, type NotSecret } from "../base/secrets.ts";
import { decodeLossily } from "../base/text.ts";
import { ignoredByLint, notSecretIn, notSecretRemedy, quotedValues } from "../kit/not_secrets.ts";
import { type Doubt, doubtId } from "./doubt.ts";
import { localProviders, type Setting } from "./logins.ts";
import { type PrivateVariable, privateVariables } from "./variables.ts";

export interface OutgoingFile {
  /** Where the user knows it. A doubt names a line of the file that is there. */
  path: string;
  /** What would leave, which may have placeholders where the live file has values. */
  bytes: Uint8Array;
  /** The version that has left already. Its lines are no news. */
  before?: Uint8Array;
}

/** What the user has said about the doubts of this run. */
export interface Consent {
  /** `-y`, which settles no doubt that needs a person. */
  yes?: boolean;
  /** By id, a person's answer to each doubt that they were shown. */
  answers?: ReadonlyMap<string, boolean>;
}

/** Files that age, GnuPG or sops have encrypted are made to be committed, and look random throughout. */
const ENCRYPTED = /^(?:age-encryption\.org\/|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)-----)|\bENC\[AES256_GCM,/;
const TO_THE_ENVIRONMENT =
  "Move it to the environment. Or run `kitbag config set vars.NAME VALUE`, and write {{kitbag.vars.NAME}} in the kit.";

/** All of a binary file looks random, so only the known shapes of a credential count there. */
function suspectLines(text: string, path: string): number[] {
  if (!text.includes("\0")) return credentialLines(text, path);
  return text.split("\n").flatMap((line, index) => isCredential(line) ? index + 1 : []);
}

export class Gate {
  /** The doubts that kept something back in this run. */
  readonly withheld: Doubt[] = [];
  /** The doubts that the user's consent settled in this run. */
  readonly settled: Doubt[] = [];
  readonly notSecret: NotSecret;
  readonly #variables: readonly PrivateVariable[];
  #ignored?: string[];

  /** `vars` are this machine's own. */
  constructor(readonly disk: Disk, readonly kit: string, vars: JsonObject = {}, readonly consent: Consent = {}) {
    this.notSecret = notSecretIn(disk, kit);
    this.#variables = privateVariables(vars);
  }

  /** Whether something with these doubts may leave. It notes them, so that they are named or recorded. */
  admits(doubts: readonly Doubt[]): boolean {
    const { yes, answers } = this.consent;
    const open = doubts.filter((doubt) => !answers?.get(doubtId(doubt)) && !(yes && doubt.needs === "yes"));
    if (open.length > 0) this.withheld.push(...open);
    else this.settled.push(...doubts);
    return open.length === 0;
  }

  #variableIn(text: string): Pick<Doubt, "reason" | "remedy"> | undefined {
    const name = this.#variables.find(({ isIn }) => isIn(text))?.name;
    if (name === undefined) return undefined;
    const remedy = `Make the change in the kit, with {{kitbag.vars.${name}}} for the value.`;
    return { reason: `holds the value of vars.${name}`, remedy };
  }

  /** Whether the line was said to be no secret, or each value in it that looks like one. */
  #isExcused(line: string, path: string): boolean {
    const rest = quotedValues(line).filter(({ value }) => this.notSecret(value))
      .reduce((text, { written }) => text.replace(written, '""'), line);
    return this.notSecret(line) || (rest !== line && credentialLines(rest, path).length === 0);
  }

  #liveLines(path: string): string[] {
    return this.disk.typeOf(path) === "file" ? decodeLossily(this.disk.bytes(path)).split("\n") : [];
  }

  #doubtsAboutLines({ path, before }: OutgoingFile, text: string): Doubt[] {
    const suspects = new Set(suspectLines(text, path));
    if (suspects.size === 0 && !this.#variableIn(text)) return [];
    const known = new Set(decodeLossily(before).split("\n").map((line) => line.trim()));
    const live = this.#liveLines(path);
    return text.split("\n").flatMap((written, index): Doubt[] => {
      const credential = { reason: "holds a credential", remedy: TO_THE_ENVIRONMENT };
      const found = this.#variableIn(written) ?? (suspects.has(index + 1) ? credential : undefined);
      if (!found || known.has(written.trim()) || this.#isExcused(written, path)) return [];
      const line = live[index] === written ? index + 1 : live.indexOf(written) + 1 || index + 1;
      const remedy = `${found.remedy} ${notSecretRemedy(path, line)}`;
      return [{ path, line, reason: found.reason, remedy, needs: "person", texts: [written] }];
    });
  }

  /** Returns the doubts about a file, by its name and by its lines. */
  doubtsAboutFile(file: OutgoingFile): Doubt[] {
    const { path, bytes } = file;
    this.#ignored ??= ignoredByLint(this.disk, this.kit).map((name) => resolve(this.kit, name));
    if (bytes.length === 0 || this.#ignored.some((ignored) => isWithin(ignored, path))) return [];
    const text = decodeLossily(bytes);
    if (ENCRYPTED.test(text)) return [];
    const lines = this.#doubtsAboutLines(file, text);
    const isScriptOrTemplate = /^#!|\{\{ *[\w.]+ *\}\}/.test(text);
    const isJudgedByLines = file.before !== undefined || isScriptOrTemplate || onlyNamesSecret(basename(path));
    const kind = isJudgedByLines ? undefined : secretFileKind(path, "refuse");
    if (!kind || this.notSecret(text)) return lines;
    const texts = [text, ...lines.flatMap(({ texts = [] }) => texts)];
    const remedy = notSecretRemedy(path);
    return [{ path, line: lines[0]?.line, reason: `is ${kind}`, remedy, needs: "person", texts }];
  }

  /** Names a setting's line. The remedy is offered only for a value that is alone there, since it excuses the line. */
  #doubtAt(path: string, texts: readonly string[], found: Pick<Doubt, "reason" | "remedy">): Doubt {
    const lines = this.#liveLines(path).map((line) => quotedValues(line).map(({ value }) => value));
    const index = lines.findIndex((values) => values.some((value) => texts.includes(value)));
    const excuse = lines[index]?.length === 1 ? ` ${notSecretRemedy(path, index + 1)}` : "";
    return { path, line: index + 1 || undefined, ...found, remedy: found.remedy + excuse, needs: "person", texts };
  }

  /** Returns the doubts about one value of the settings file at `path`. */
  doubtsAboutSetting(path: string, { key, value }: Setting): Doubt[] {
    const name = key.join(".");
    const withVariable = textsIn(value).filter((text) => this.#variableIn(text) && !this.notSecret(text));
    const variable = this.#variableIn(withVariable.join("\n"));
    if (variable) return [this.#doubtAt(path, withVariable, { ...variable, reason: `${name} ${variable.reason}` })];
    if (!holdsToken(value, key.at(-1), this.notSecret)) return [];
    const others = (text: string): NotSecret => (each) => each !== text || this.notSecret(each);
    const alone = textsIn(value).filter((text) => holdsToken(value, key.at(-1), others(text)));
    const suspects = alone.length > 0 ? alone : textsIn(value);
    return [this.#doubtAt(path, suspects, { reason: `${name} holds a credential`, remedy: TO_THE_ENVIRONMENT })];
  }

  /** Returns a function that gives the doubts about each of a file's settings, as part of a server's set-up. */
  doubtsAboutProviders(path: string, all: readonly Setting[]): (setting: Setting) => Doubt[] {
    const isSecret = (setting: Setting): boolean => this.doubtsAboutSetting(path, setting).length > 0;
    const providers = localProviders(all, isSecret).flatMap(({ address: { key, value }, includes, reason }) => {
      const texts = textsIn(value).filter((text) => !this.notSecret(text));
      const remedy = "To use it on every machine, write it in the kit, with the way to its credential.";
      const found = { reason: `${key.join(".")} ${reason}`, remedy };
      return texts.length === 0 ? [] : { includes, doubt: { ...this.#doubtAt(path, texts, found), remedy } };
    });
    return (setting) => providers.filter(({ includes }) => includes(setting)).map(({ doubt }) => doubt);
  }
}

/** Returns every string and key in a value. */
export function textsIn(value: Json): string[] {
  const texts: string[] = [];
  mapText(value, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}
