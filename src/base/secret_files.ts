// The names of files that hold secrets. The guard loads this before every tool call, so it imports nothing.

/**
 * What a name is enough for.
 * - `ask`: the guard asks before the file is written.
 * - `refuse`: the file stays on its machine, whatever it seems to hold.
 */
type Consequence = "ask" | "refuse";

const ENV = "an env file";
const KEY = "a key file";
const LOGIN = "a credentials file";

const SECRET_FILES: readonly (readonly [kind: string, path: RegExp, ...Consequence[]])[] = [
  [ENV, /\.env$|\/\.env(?:rc|[._-][^/]*)$|\/\.dev\.vars$/, "ask"],
  [KEY, /\.pem$/, "ask"],
  [KEY, /\.(?:key|p12|pfx|jks|keystore|ppk)$|\/id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$/, "ask", "refuse"],
  ["SSH or GnuPG set-up", /\/\.(?:ssh|gnupg)\/(?!known_hosts$)|\/authorized_keys$/, "ask"],
  [LOGIN, /\/\.(?:netrc|pgpass|git-credentials|vault-token|htpasswd|secrets)$/, "ask", "refuse"],
  [LOGIN, /\/\.?(?:credentials|secrets?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt)$/, "ask", "refuse"],
  [LOGIN, /\/\.(?:npmrc|pypirc)$|\/gh\/hosts\.yml$/, "ask"],
  [LOGIN, /\/\.(?:(?:aws|gem|cargo)\/credentials|kube\/config|docker\/config\.json|codex\/auth\.json)$/, "ask"],
  // The guard would ask too often about these: a project may have an `auth.json` of translations.
  [LOGIN, /\/(?:(?:auth|\.claude)\.json|\.?credentials|_netrc|netrc|pgpass\.conf)$|\.kdbx$/, "refuse"],
  [LOGIN, /[/._-](?:token|api[_-]?key|password|creds)(?:\.(?:txt|json|pickle))?$/i, "refuse"],
  [
    "a browser's session",
    /\/(?:[^/]*cookies?(?:[_.-]?jar)?(?:\.(?:txt|json|sqlite|db|pkl))?|storage[_-]?state\.json|[^/]*\.(?:har|session))$/i,
    "refuse",
  ],
  [
    "a history, which may hold any secret that was typed",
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
