// Rule table: the commands that write to a file. Whether that is a secret file is judged by its name alone.
import { basename, normalize } from "../../base/path.ts";
import { onlyNamesSecret, secretFileKind } from "../../base/secret_files.ts";
import type { Call } from "./calls.ts";
import { lookUp, type Options, readOptions } from "./options.ts";

interface Writer {
  /** Its flags that take a value. */
  valued?: string;
  targets(options: Options, args: readonly string[]): readonly (string | undefined)[];
}

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const everyOperand = ({ operands }: Options) => operands;
const valuesOf = (...names: string[]) => ({ flags }: Options) => names.map((name) => flags.get(name));

/** The files that a copy writes. The disk is not read, so only the command can show that its target is a folder. */
function destinations({ flags, operands }: Options): string[] {
  const folder = flags.get("-t") ?? flags.get("--target-directory");
  const [sources, last] = folder ? [operands, folder] : [operands.slice(0, -1), operands.at(-1) ?? ""];
  const isFolder = folder || sources.length > 1 || /(?:\/|(?:^|\/)\.(?:\.?|ssh|gnupg|aws)|^~|^\$HOME)$/.test(last);
  return sources.map((source) => isFolder ? `${last}/${nameOf(source)}` : last);
}

function editedInPlace({ has, operands }: Options): string[] {
  if (!has("-i --in-place")) return [];
  // The empty word is the backup suffix that BSD sed wants.
  return operands.filter(Boolean).slice(has("-e -f --expression --file") ? 0 : 1);
}

/** The files that openssl writes. Its long flags have one dash, so `readOptions` cannot read them. */
function opensslOutputs(_: Options, args: readonly string[]): string[] {
  return args.filter((_, at) => /^--?(?:key)?out$/.test(args[at - 1] ?? ""));
}

function generatedKeys({ has, flags }: Options): string[] {
  const onlyReads = has("-l -y -e -i -B -F -L -Q -R -r -Y --help");
  return onlyReads ? [] : [flags.get("-f") ?? "~/.ssh/id_ed25519"];
}

const COPIER: Writer = { valued: "-t -S --target-directory --suffix", targets: destinations };
const WRITERS: Readonly<Record<string, Writer>> = {
  tee: { targets: everyOperand },
  sponge: { targets: everyOperand },
  rm: { targets: everyOperand },
  unlink: { targets: everyOperand },
  truncate: { valued: "-s -r --size --reference", targets: everyOperand },
  cp: COPIER,
  mv: COPIER,
  ln: COPIER,
  install: { valued: `${COPIER.valued} -m -o -g --mode --owner --group`, targets: destinations },
  sed: { valued: "-e -f --expression --file", targets: editedInPlace },
  perl: { valued: "-e -M -I", targets: editedInPlace },
  dd: { targets: ({ operands }) => operands.map((arg) => /^of=(.*)/.exec(arg)?.[1]) },
  curl: { valued: "-o --output -X -H -d -u", targets: valuesOf("-o", "--output") },
  wget: { valued: "-O --output-document", targets: valuesOf("-O", "--output-document") },
  openssl: { targets: opensslOutputs },
  "ssh-keygen": { valued: "-a -b -f -m -t -C -E -F -N -O -P -R -Y -r", targets: generatedKeys },
};

/** What kind of secret a file of this name holds, if any. Case is ignored, as macOS ignores it. */
export function secretKind(path: string): string | undefined {
  const plain = normalize(`/${path.toLowerCase()}`);
  return onlyNamesSecret(basename(plain)) ? undefined : secretFileKind(plain, "ask");
}

/** The kind of the first secret file that a call writes to. */
export function secretWritten({ program, args, writes }: Call): string | undefined {
  const writer = lookUp(WRITERS, program);
  const targets = writer?.targets(readOptions(args, writer.valued), args) ?? [];
  return [...writes, ...targets].map((path) => secretKind(path ?? "")).find(Boolean);
}
