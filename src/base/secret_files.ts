// The names of files that hold secrets. The guard loads this before every tool call, so it imports nothing.

/**
 * What a name is enough for. Lint reads a file of any of these names.
 * - `ask`: the guard asks before the file is written.
 * - `refuse`: import refuses the file whatever it holds, and lint warns of it as a dotfile.
 * - `fail`: a credential in it is an error for lint, and not only a warning.
 */
type Consequence = "ask" | "refuse" | "fail";

const [ENV, KEY, LOGIN] = ["an env file", "a key file", "a credentials file"];
export const HISTORY = "a history";

const SECRET_FILES: readonly (readonly [kind: string, path: RegExp, ...Consequence[]])[] = [
  [ENV, /\.env$|\/\.env(?:rc|\.\w+)$/, "ask", "fail"],
  [ENV, /\/\.env[._-][^/]*$|\/\.dev\.vars$/, "ask"],
  [KEY, /\.pem$/, "ask", "fail"],
  [KEY, /\.(?:key|p12|pfx|jks|keystore|ppk)$|\/id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$/, "ask"],
  [KEY, /\/id_\w+$/, "fail"],
  ["SSH or GnuPG set-up", /\/\.(?:ssh|gnupg)\/(?!known_hosts$)|\/authorized_keys$/, "ask"],
  [LOGIN, /\/\.(?:netrc|credentials\.json)$/, "ask", "refuse", "fail"],
  [LOGIN, /\/\.(?:pgpass|git-credentials|vault-token)$/, "ask", "refuse"],
  [LOGIN, /\/\.npmrc$/, "ask", "fail"],
  [
    LOGIN,
    /\/\.?(?:credentials|secrets?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt)$|\/\.(?:secrets|pypirc|htpasswd)$/,
    "ask",
  ],
  [LOGIN, /\/\.(?:(?:aws|gem|cargo)\/credentials|kube\/config|docker\/config\.json|codex\/auth\.json)$/, "ask"],
  [LOGIN, /\/gh\/hosts\.yml$/, "ask"],
  // The guard would ask too often about these: a project may have an `auth.json` of translations.
  [LOGIN, /\/(?:auth|\.claude)\.json$/, "refuse", "fail"],
  [LOGIN, /\/\.?credentials(?:\.json)?$/, "refuse"],
  [
    HISTORY,
    /\/(?:[^/]*_history|\.(?:z?history|histfile|lesshst|viminfo)|history(?:\.(?:jsonl|db|sqlite3?))?)$/,
    "refuse",
  ],
];

/** What kind of secret file `path` is, if its name has that consequence. The path starts with a slash. */
export function secretFileKind(path: string, consequence?: Consequence): string | undefined {
  return SECRET_FILES.find(([, pattern, ...all]) => (!consequence || all.includes(consequence)) && pattern.test(path))
    ?.[0];
}

/** Whether it is a template, a public key, a document or code, which may be named after a secret but holds none. */
export function onlyNamesSecret(fileName: string): boolean {
  return /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:$|[._-])|\.(?:pub|md|[cm]?[jt]s|py)$/
    .test(fileName);
}
