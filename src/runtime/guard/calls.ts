// Finds the programs that a script runs, through those that only start another.
import { lookUp, readOptions } from "./options.ts";
import { type Command, commandsOf } from "./shell.ts";

export interface Call {
  /** Its name, without a folder. */
  program: string;
  args: readonly string[];
  /** The files that its redirections write to. */
  writes: readonly string[];
  /** Whether `xargs` or `find` hands it files that the script does not name. */
  inBulk: boolean;
  /** The folder that it runs in, where that is known. */
  folder?: string;
}

interface Wrapper {
  /** Its flags that take a value. */
  valued?: string;
  /** Its flags with which it runs nothing. */
  idle?: string;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** The subcommand with which it runs a command. */
  verb?: string;
}

const MAX_DEPTH = 16;
const SHELL = /^(?:ba|da|z|k|a)?sh$/;
export const GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env";
const CONDA_RUN: Wrapper = { verb: "run", valued: "-n -p -r --name --prefix --cwd" };
const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  sudo: {
    valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type",
    idle: "-l -v -V --list --validate",
  },
  doas: { valued: "-u -C", idle: "-C" },
  env: { valued: "-u -C -P -S --unset --chdir --split-string" },
  xargs: { valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" },
  nice: { valued: "-n --adjustment" },
  ionice: { valued: "-c -n --class --classdata" },
  time: { valued: "-f -o --format --output" },
  timeout: { valued: "-k -s --kill-after --signal", operands: 1 },
  command: { idle: "-v -V" },
  exec: { valued: "-a" },
  stdbuf: { valued: "-i -o -e" },
  builtin: {},
  busybox: {},
  nohup: {},
  setsid: {},
  corepack: {},
  npx: { valued: "-p --package" },
  uv: { verb: "run", valued: "-p --python --with --project --directory" },
  poetry: { verb: "run" },
  pipenv: { verb: "run" },
  pdm: { verb: "run" },
  conda: CONDA_RUN,
  mamba: CONDA_RUN,
  micromamba: CONDA_RUN,
  bundle: { verb: "exec" },
};

/** The text on a command's stdin, where the script spells it out. */
function inputOf({ input, pipedFrom }: Command): string | undefined {
  if (input !== undefined || !pipedFrom) return input;
  const [program, ...args] = pipedFrom.words;
  if (program === "echo") return readOptions(args, "", "leading").operands.join(" ");
  return program === "cat" && args.length === 0 ? pipedFrom.input : undefined;
}

function submoduleScript(args: readonly string[]): string | undefined {
  const [verb, ...rest] = readOptions(args, GIT_VALUED, "leading").operands;
  if (verb !== "submodule") return undefined;
  const [action, ...script] = readOptions(rest, "", "leading").operands;
  return action === "foreach" ? readOptions(script, "", "leading").operands.join(" ") : undefined;
}

/** The script that a program is given to run. */
function scriptOf({ program, args }: Call, command: Command): string | undefined {
  if (program === "eval") return args.join(" ");
  if (program === "git") return submoduleScript(args);
  if (program === "su") return readOptions(args, "-c").flags.get("-c");
  if (!SHELL.test(program)) return undefined;
  const dashed = args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, "-"));
  const { has, operands } = readOptions(dashed, "-o -O --rcfile --init-file", "leading");
  if (has("-n")) return undefined;
  if (has("-c")) return operands[0];
  return has("-s") || operands.length === 0 ? inputOf(command) : undefined;
}

/** The words of each command that a program starts. */
function startedBy({ program, args }: Call): string[][] {
  if (program === "find") {
    const started: string[][] = [];
    let words: string[] | undefined;
    for (const arg of args) {
      if (arg === ";" || arg === "+") words = undefined;
      else if (words) words.push(arg);
      else if (/^-(?:exec|ok)(?:dir)?$/.test(arg)) started.push(words = []);
    }
    return started;
  }
  if (/^python[\d.]*$/.test(program)) {
    const at = args.findIndex((arg) => arg.startsWith("-m"));
    if (at < 0 || readOptions(args.slice(0, at), "-W -X").operands.length > 0) return [];
    return [[args[at]?.slice(2) ?? "", ...args.slice(at + 1)].filter(Boolean)];
  }
  const wrapper = lookUp(WRAPPERS, program);
  if (!wrapper || (wrapper.verb && args[0] !== wrapper.verb)) return [];
  const { has, flags, operands } = readOptions(args.slice(wrapper.verb ? 1 : 0), wrapper.valued, "leading");
  if (has(`--help --version ${wrapper.idle ?? ""}`)) return [];
  const split = flags.get("-S") ?? flags.get("--split-string") ?? "";
  const words = (commandsOf(split)[0]?.words ?? []).concat(operands.slice(wrapper.operands));
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  return start < 0 ? [] : [words.slice(start)];
}

function unwrap(command: Command, inBulk: boolean, depth: number): Call[] {
  if (depth > MAX_DEPTH) return [];
  const [path = "", ...args] = command.words;
  const call: Call = { program: path.slice(path.lastIndexOf("/") + 1), args, writes: command.writes, inBulk };
  const handsOut = inBulk || call.program === "xargs" || call.program === "find";
  const inner = commandsOf(scriptOf(call, command) ?? "")
    .concat(startedBy(call).map((words) => ({ ...command, words, writes: [] })));
  return [call].concat(inner.flatMap((started) => unwrap(started, handsOut, depth + 1)));
}

function changesFolder({ program, args }: Call): boolean {
  if (program === "git") return args.includes("foreach");
  return ["cd", "pushd", "popd", "find"].includes(program) ||
    (Object.hasOwn(WRAPPERS, program) && args.some((arg) => /^(?:-[CD]|--(?:chdir|cwd|directory))/.test(arg)));
}

/** `folder` is where the script starts. */
export function callsOf(script: string, folder?: string): Call[] {
  const calls = commandsOf(script).flatMap((command) => unwrap(command, false, 0));
  return folder === undefined || calls.some(changesFolder) ? calls : calls.map((call) => ({ ...call, folder }));
}
