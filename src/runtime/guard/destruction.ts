// Rule table: git and file commands whose loss is hard to take back.
import { type Call, GIT_VALUED } from "./calls.ts";
import { lookUp, type Options, readOptions } from "./options.ts";

interface Rule {
  /** How the reason names it. */
  name: string;
  /** Its flags that take a value. */
  valued?: string;
  /** Its flags with which nothing is lost. */
  harmless?: string;
  destroys(options: Options, call: Call): boolean;
}

const always = () => true;
const flagged = (names: string) => ({ has }: Options) => has(names);
const verb = (...names: string[]) => ({ operands }: Options) => names.includes(operands[0] ?? "");

const REHEARSAL = "-n --dry-run";
/** No branch can have such a name. */
const ONLY_A_PATH = /^[./:]|\*|\/$/;
/** `a.ts`, but not `v1.x`. */
const LIKE_A_FILE = /\.(?!x$)[a-z][a-z\d]*$/;

function exists(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    // What cannot be reached cannot be overwritten.
    return false;
  }
}

/** A lone operand of `git checkout` may be a branch, which git prefers. The disk tells, or else its spelling. */
function isPath(operand: string, { folder }: Call): boolean {
  if (ONLY_A_PATH.test(operand)) return true;
  if (folder === undefined || /[$~?[{]/.test(operand)) return LIKE_A_FILE.test(operand);
  return operand !== "" && exists(`${folder}/${operand}`) && !exists(`${folder}/.git/refs/heads/${operand}`);
}

const GIT: Readonly<Record<string, Rule>> = {
  reset: { name: "git reset --hard", destroys: flagged("--hard") },
  clean: { name: "git clean", valued: "-e --exclude", harmless: REHEARSAL, destroys: always },
  push: {
    name: "a git push that forces or deletes",
    valued: "-o --push-option --repo",
    harmless: REHEARSAL,
    destroys: ({ has, operands }) =>
      has("-f --force --force-with-lease -d --delete --mirror --prune") ||
      operands.some((refspec) => /^[+:]./.test(refspec)),
  },
  checkout: {
    name: "git checkout over changed files or a branch",
    valued: "-b -B --orphan --conflict",
    destroys: ({ has, operands }, call) =>
      has("-f --force -B --ours --theirs --pathspec-from-file") || call.args.slice(0, -1).includes("--") ||
      operands.length > 1 || operands.some((operand) => isPath(operand, call)),
  },
  switch: {
    name: "a forced git switch",
    valued: "-c -C",
    destroys: flagged("-f --force --discard-changes -C --force-create"),
  },
  restore: {
    name: "git restore",
    valued: "-s --source",
    destroys: ({ has }) => has("-W --worktree") || !has("-S --staged"),
  },
  branch: { name: "git branch -D or --force", valued: "-u", destroys: flagged("-D -f --force") },
  stash: { name: "dropping a git stash", valued: "-m --message", destroys: verb("drop", "clear") },
  rm: { name: "git rm --force", harmless: `--cached ${REHEARSAL}`, destroys: flagged("-f --force") },
  worktree: {
    name: "git worktree remove --force",
    destroys: ({ has, operands }) => operands[0] === "remove" && has("-f --force"),
  },
  reflog: { name: "erasing the git reflog", harmless: REHEARSAL, destroys: verb("expire", "delete", "drop") },
  gc: { name: "git gc --prune=now", destroys: ({ flags }) => ["now", "all"].includes(flags.get("--prune") ?? "") },
  prune: { name: "git prune", harmless: REHEARSAL, destroys: always },
  "update-ref": { name: "git update-ref -d", valued: "-m", destroys: flagged("-d") },
  "filter-branch": { name: "git filter-branch", destroys: always },
  "filter-repo": { name: "git filter-repo", harmless: "--analyze --dry-run", destroys: always },
};

const FILES: Readonly<Record<string, Rule>> = {
  rm: {
    name: "rm, forced or of many files",
    destroys: ({ has, operands }, { inBulk }) =>
      inBulk || has("-r -R --recursive -f --force") || operands.some((path) => path.includes("*")),
  },
  find: {
    name: "find -delete",
    destroys: (_, { args }) =>
      args.some((arg, at) => arg === "-delete" && !/^-i?(?:name|path|regex)$/.test(args[at - 1] ?? "")),
  },
  rsync: {
    name: "rsync --delete",
    valued: "-e -f --exclude --include --filter",
    harmless: REHEARSAL,
    destroys: ({ flags }) => [...flags.keys()].some((flag) => /^--del(?:ete|$)/.test(flag)),
  },
  dd: { name: "dd", destroys: ({ operands }) => operands.some((arg) => /^of=(?!\/dev\/(?:null|std\w+)$)/.test(arg)) },
  shred: { name: "shred", destroys: always },
  truncate: {
    name: "truncate",
    valued: "-s --size",
    destroys: ({ flags }) => !/^[+>%]/.test(flags.get("-s") ?? flags.get("--size") ?? ""),
  },
  mkfs: { name: "mkfs", destroys: always },
  wipefs: { name: "wipefs", harmless: "-n --no-act", destroys: flagged("-a --all -o --offset") },
};

function judge(table: typeof FILES, call: Call, help: string): string | undefined {
  const rule = lookUp(table, call.program);
  if (!rule) return undefined;
  const options = readOptions(call.args, rule.valued);
  return !options.has(`${help} ${rule.harmless ?? ""}`) && rule.destroys(options, call) ? rule.name : undefined;
}

/** The name of the rule by which a call is destructive. */
export function destruction(call: Call): string | undefined {
  if (call.program !== "git") {
    return judge(FILES, { ...call, program: call.program.replace(/^mkfs\..*/, "mkfs") }, "--help --version");
  }
  const { has, flags, operands: [program = "", ...args] } = readOptions(call.args, GIT_VALUED, "leading");
  const folder = flags.has("-C") || flags.has("--work-tree") ? undefined : call.folder;
  return has("--help -h") ? undefined : judge(GIT, { ...call, program, args, folder }, "--help -h");
}
