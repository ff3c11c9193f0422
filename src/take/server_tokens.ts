import { membersOf, variablesIn } from "../agents/mcp_shapes.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { replaceTokens } from "../base/secret_scan.ts";
import { flagBefore } from "../base/secrets.ts";
import { Gate } from "../gate/mod.ts";

// A server's token stays on this machine, and the kit gets a variable in its place.

/** Gives out the variables of one run. No variable stands for two tokens. */
export class Tokens {
  /** By variable, its token. It is empty for a variable that a manifest has already, for an unknown token. */
  readonly #tokens = new Map<string, string>();

  constructor(readonly gate: Gate) {
    const { disk, kit } = gate;
    const manifests = disk.list(`${kit}/profiles`).filter((name) => /\.ya?ml$/.test(name));
    for (const name of manifests.flatMap((file) => variablesIn(disk.text(`${kit}/profiles/${file}`) ?? ""))) {
      this.#tokens.set(name, "");
    }
  }

  #variableFor(server: string, token: string, wanted: string): string {
    const spelled = (words: string): string => words.toUpperCase().replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
    let name = spelled(wanted);
    while ((this.#tokens.get(name) ?? token) !== token) {
      name = name.startsWith(`${spelled(server)}_`) ? `${name}_2` : spelled(`${server}_${name}`);
    }
    this.#tokens.set(name, token);
    return name;
  }

  /** Returns a server with a `${VAR}` in place of every token, and those variables. */
  without(server: string, declared: JsonObject): { declared: JsonObject; variables: string[] } {
    const { notSecret } = this.gate;
    const variables = new Set<string>();
    const refer = (token: string, wanted: string): string => {
      const name = this.#variableFor(server, token, wanted);
      variables.add(name);
      return `\${${name}}`;
    };
    const clean = (value: Json, name: string, variable: string): Json =>
      typeof value === "string" && !notSecret(value)
        ? replaceTokens(value, name, (token) => refer(token, variable))
        : value;
    // Whoever sets a variable of an entry's own name expects to give all of its value.
    const cleanVariable = (value: Json, name: string): Json => {
      const text = String(value);
      return replaceTokens(text, name, () => "") === text || notSecret(text) ? value : refer(text, name);
    };
    const usual = `${server}_TOKEN`;
    const cleanHeader = (value: Json, name: string): Json =>
      clean(value, name, /^authorization$/i.test(name) ? usual : `${server}_${name}`);
    const cleanMap = (map: Json, cleaner: typeof cleanHeader): Json =>
      Object.fromEntries(membersOf(map).map(([name, value]) => [name, cleaner(value, name)]));

    const { args, env, headers, url } = declared;
    const cleaned = {
      ...declared,
      ...Array.isArray(args) && { args: args.map((arg, index) => clean(arg, flagBefore(args, index), usual)) },
      ...env && { env: cleanMap(env, cleanVariable) },
      ...url && { url: clean(url, "", usual) },
      ...headers && { headers: cleanMap(headers, cleanHeader) },
    };
    return { declared: cleaned, variables: [...variables] };
  }
}
