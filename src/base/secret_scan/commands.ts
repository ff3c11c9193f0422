// The rule for passwords that a program takes by a short flag or by position, where no name tells what they are.
import { isLogin } from "./logins.ts";
import { literalAt, type Span, spanAt, type TextKind } from "./text.ts";
import { isSecretValue, looksLikePassword } from "./values.ts";

interface PasswordArgument {
  program: RegExp;
  /** Matches, in the rest of the command, what comes right before the argument. */
  lead: RegExp;
  /** The argument is `user:password`, with this between the two. */
  separator?: string;
  /** Only a value that looks like a password counts, since the same words also occur in sentences. */
  isLoose?: boolean;
}

const ARGUMENTS: readonly PasswordArgument[] = [
  { program: /\b(?:mysql|mariadb)[\w-]{0,12}/g, lead: /\s-p(?=\S)/ },
  { program: /\b(?:mysql|mariadb)[\w-]{0,12}/g, lead: /\s-p /, isLoose: true },
  { program: /\b(?:7za?|unrar|rar|sshpass)(?=[\s"',])/g, lead: /\s-p(?=\S)/ },
  { program: /\bsshpass(?=["',]*\s+["']?-p)/g, lead: /\s-p +/ },
  { program: /\b(?:redis|valkey|keydb)-cli\b/g, lead: /\s(?:-a|AUTH|auth) +/ },
  { program: /\b(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf)["', ]{1,4}login\b/g, lead: /\s-p[ =]?/ },
  { program: /\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|rabbitmqadmin)\b/g, lead: /\s-p +/ },
  { program: /\b(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|unzip|zip)\b/g, lead: /\s-P ?/ },
  { program: /\bldap(?:search|add|modify|delete|whoami)\b/g, lead: /\s-w +/ },
  { program: /\bsecurity (?:add-\w+-password|unlock-keychain)/g, lead: /\s-[wp] +/ },
  { program: /\bssh-keygen\b/g, lead: /\s-N +/ },
  { program: /\bopenssl\b/g, lead: /\spass:|\s-k +/ },
  { program: /\bhtpasswd -\w*b\w*/g, lead: /^ \S+ \S+ / },
  { program: /\bvault login\b/g, lead: /^ /, isLoose: true },
  { program: /\bIDENTIFIED (?:WITH \w+ )?BY\b|\b(?:WITH|LOGIN|ENCRYPTED) PASSWORD\b/gi, lead: /^ (?=')/ },
  {
    program: /\b(?:echo|printf)(?= [^|\n]{1,200}\|[^|\n]{0,100}(?:sudo -S|chpasswd|-stdin|--with-token))/g,
    lead: /^ (?:-n )?/,
  },
  { program: /\b(?:curl|lftp)\b/g, lead: /\s(?:-[A-Za-z]{0,4}[uU] ?|--(?:proxy-)?user[ =])/, separator: ":" },
  { program: /\blftp\b/g, lead: /\s-u /, separator: "," },
  { program: /\b(?:https?|xh)(?= )/g, lead: /\s(?:-a|--auth)[ =]/, separator: ":" },
  { program: /\bsmbclient\b/g, lead: /\s-U ?/, separator: "%" },
  { program: /\bsqlplus\b/g, lead: /^ (?:-\w+ )?/, separator: "/" },
  // A login in code: `auth=("me", "…")` or `smtp.login("me", "…")`.
  { program: /(?:\bauth ?= ?|Auth|\.login)\([^,()]{1,80},/g, lead: /^ ?(?=["'])/ },
];
const LONGEST_COMMAND = 400;
/** A line's continuation, or what stands between two words of a command that JSON, TOML or code gives as a list. */
const BETWEEN_WORDS = /\\\r?\n|["'](?:,?\s+"?args"? ?[:=] ?\[\s*|,\s*)["']/g;

/** Returns the command from `index` on. Continuations and a list's punctuation become spaces, so that offsets hold. */
function commandAt(text: string, index: number): string {
  const joined = text.slice(index, index + LONGEST_COMMAND)
    .replace(BETWEEN_WORDS, (gap) => " ".repeat(gap.length));
  return joined.split(/\n|&&| \| |; /, 1)[0] ?? "";
}

function passwordIn(command: string, argument: PasswordArgument, kind: TextKind): Span | undefined {
  const lead = argument.lead.exec(command);
  if (!lead) return;
  const afterLead = lead.index + lead[0].length;
  const literal = literalAt(command, afterLead + Math.max(0, command.slice(afterLead).search(/\S/)));
  if (!literal || literal.value.startsWith("-")) return;
  if (!argument.separator) {
    const isPlausible = !argument.isLoose || (looksLikePassword(literal.value) && !/^[a-z\d_]+$/.test(literal.value));
    return isPlausible && isSecretValue(literal.value, "password", kind) ? literal : undefined;
  }
  const [user = "", ...rest] = literal.value.split(argument.separator);
  const password = rest.join(argument.separator);
  if (/^\$\{\w+$/.test(user)) return;
  if (isLogin(user, password, kind)) return spanAt(literal.end - password.length, password);
  return password.length < 2 && isSecretValue(user, "maybe", kind) ? spanAt(literal.start, user) : undefined;
}

export function* commandPasswords(text: string, kind: TextKind): Iterable<Span> {
  for (const argument of ARGUMENTS) {
    for (const { 0: program, index } of text.matchAll(argument.program)) {
      const offset = index + program.length;
      const span = passwordIn(commandAt(text, offset), argument, kind);
      if (span) yield { start: offset + span.start, end: offset + span.end };
    }
  }
}
