// Lint's checks for credentials, on what is about to leave this machine.
import { resolve } from "node:path";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily, encode } from "../../base/text.ts";
import { Machine } from "../../engine/machine.ts";
import { gitCommand } from "../../sources/away.ts";
import { checkAgentFileCredentials, checkDotfileCredentials, checkTextCredentials } from "../lint/credentials.ts";
import { Inspection, type Problem, readSettings } from "../lint/inspection.ts";
import type { Branch } from "./branch.ts";

function problemsIn(machine: Machine, kit: string, files: Iterable<[path: string, bytes: Uint8Array]>): Problem[] {
  const inspection = new Inspection(machine, kit);
  const { ignore = [] } = readSettings(new Inspection(machine, kit));
  for (const [path, bytes] of files) {
    if (ignore.some((ignored) => isWithin(resolve(kit, ignored), path))) continue;
    const isItem = isWithin(kit, path) && !isWithin(`${kit}/files`, path) &&
      /\.md$|\/skills\//.test(path.slice(kit.length));
    if (isWithin(`${kit}/native`, path)) checkAgentFileCredentials(inspection, path, bytes);
    else if (isItem) checkTextCredentials(inspection, path, decodeLossily(bytes));
    else checkDotfileCredentials(inspection, path, bytes);
  }
  return inspection.problems;
}

/** Throws for the sure ones, all at once, and gives the doubtful ones. */
function refuse(problems: readonly Problem[], where: string, first: readonly string[] = []): Notice[] {
  const sure = problems.filter(({ level }) => level === "error");
  if (sure.length === 0) {
    return problems.map(({ path, line, reason }) => ({ level: "warning", path: `${path}:${line}`, message: reason }));
  }
  const places = sure.map(({ path, line }) => `\n  ${path}:${line}`).join("");
  const remedy = [...first, ...new Set(sure.flatMap(({ remedy }) => remedy ?? []))];
  throw new KitbagError(Exit.refused, `nothing was pushed, since ${where} a credential:${places}`, { remedy });
}

/** A file that git gives to a filter, as git-crypt's are, is checked once it is committed, as the remote will get it. */
export async function checkUncommitted(context: Context, branch: Branch, names: readonly string[]): Promise<Notice[]> {
  const machine = new Machine(new Disk(), context);
  const listing = [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--full-name",
    "--",
    ":(attr:!filter)",
  ];
  const plain = new Set((await branch.git(listing)).split("\0"));
  const files = names.filter((name) => plain.has(name)).flatMap((name): [string, Uint8Array][] => {
    const [path, node] = [`${branch.root}/${name}`, machine.disk.node(`${branch.root}/${name}`)];
    return node?.type === "file" ? [[path, node.bytes]] : [];
  });
  return refuse(problemsIn(machine, machine.disk.real(branch.kit), files), "these lines hold");
}

/** Every version of every file in the commits that the remote lacks, since a later commit takes nothing out of history. */
export async function checkUnpushed(context: Context, branch: Branch, tip: string | undefined): Promise<Notice[]> {
  if (!await branch.head()) return [];
  const known = tip && await branch.ask("cat-file", "-e", tip) !== undefined ? [tip] : [];
  const range = ["HEAD", "--not", `--remotes=${branch.remote}`, ...known];
  const format = ["--format=", "--raw", "-c", "-z", "--root", "--no-abbrev", "--no-renames", "--no-show-signature"];
  const log = await branch.git(["log", ...format, ...range, "--"]);
  const files: [string, Uint8Array][] = [];
  for (const [, blob = "", name] of log.matchAll(/:[:\d ]*100\d{3} (?:\w{40,} )+?(\w{40,}) [AMT]+\0([^\0]+)/g)) {
    files.push([`${branch.root}/${name}`, encode(await branch.git(["cat-file", "blob", blob]))]);
  }
  const machine = new Machine(new Disk(), context);
  const base = known[0] ? await branch.ask("merge-base", "HEAD", known[0]) : undefined;
  const back = gitCommand(branch.root, ...base ? ["reset", "--soft", base.slice(0, 12)] : ["update-ref", "-d", "HEAD"]);
  const first = `${back} takes back the unpushed commits, and keeps your files as they are.`;
  return refuse(problemsIn(machine, machine.disk.real(branch.kit), files), "an unpushed commit holds", [first]);
}
