// Puts what git is about to commit or push before the gate.
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { relative } from "../../base/path.ts";
import { foldersAbove, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode } from "../../base/text.ts";
import { Machine } from "../../engine/machine.ts";
import { type Doubt, refusalOf } from "../../gate/doubt.ts";
import { type Consent, Gate, type OutgoingFile } from "../../gate/mod.ts";
import { gitCommand } from "../../sources/away.ts";
import { recordNotSecrets } from "../../take/answers.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call } from "../shared/call.ts";
import { askConsent } from "../shared/consent.ts";
import type { Branch } from "./branch.ts";

/** The kit's uncommitted files that stay out of the commit. */
export interface Withheld {
  /** By their paths from the repository's root. */
  names: string[];
  doubts: Doubt[];
}

function gateOf({ context }: Call, { kit }: Pick<Branch, "kit">, consent?: Consent): Gate {
  const { disk, config } = new Machine(new Disk(), context);
  return new Gate(disk, disk.real(kit), config.vars, consent);
}

export function checkMessage(call: Call, kit: string): void {
  const { message } = call.flags;
  const [doubt] = message
    ? gateOf(call, { kit }).doubtsAboutFile({ path: `${kit}/message.md`, bytes: encode(message) })
    : [];
  if (doubt) throw new KitbagError(Exit.refused, `the message ${doubt.reason}`, { remedy: "Leave that out." });
}

/** So many files of the unpushed commits are in memory at once. */
const BLOBS_AT_ONCE = 200;

/** Returns the doubts about the lines that a file has gained. Git is asked for the old version only if there are any. */
async function newDoubts(gate: Gate, branch: Branch, file: OutgoingFile, earlier: string): Promise<Doubt[]> {
  if (gate.doubtsAboutFile(file).length === 0) return [];
  const [before] = await branch.blobs([earlier]);
  return gate.doubtsAboutFile({ ...file, before });
}

/** Returns the manifests that would be committed naming a file or folder that the commit lacks. */
async function manifestsNaming(
  branch: Branch,
  names: readonly string[],
  withheld: readonly string[],
): Promise<string[]> {
  const disk = new Disk();
  const kit = disk.real(branch.kit);
  const pathOf = (name: string): string => `${branch.root}/${name}`;
  const committed = (await branch.ask("ls-tree", "-rz", "--name-only", "HEAD") ?? "").split("\0");
  const arriving = [...committed, ...names.filter((name) => !withheld.includes(name))].map(pathOf);
  const lacking = withheld.map(pathOf).flatMap((path) => [...foldersAbove(path), path])
    .filter((path) => isWithin(kit, path) && !arriving.some((other) => isWithin(path, other)))
    .map((path) => new RegExp(`(?<![\\w-])${RegExp.escape(relative(kit, path))}/?(?![\\w./-])`));
  return names.filter((name) =>
    isWithin(`${kit}/profiles`, pathOf(name)) &&
    lacking.some((named) => named.test(decodeLossily(disk.bytes(pathOf(name)))))
  );
}

/** A file that git gives to a filter, as git-crypt's are, is checked once it is committed, as the remote will get it. */
export async function checkUncommitted(call: Call, branch: Branch, names: readonly string[]): Promise<Withheld> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(attr:!filter)"];
  const plain = new Set((await branch.git(listing)).split("\0"));
  const unasked = gateOf(call, branch);
  const doubts = new Map<string, Doubt[]>();
  for (const name of names.filter((each) => plain.has(each))) {
    const path = `${branch.root}/${name}`;
    const node = unasked.disk.node(path);
    if (node?.type !== "file") continue;
    doubts.set(name, await newDoubts(unasked, branch, { path, bytes: node.bytes }, `HEAD:${name}`));
  }
  const gate = gateOf(call, branch, await askConsent(call, () => [...doubts.values()].flat()));
  const withheld = [...doubts].filter(([, ofFile]) => !gate.admits(ofFile)).map(([name]) => name);
  const texts = gate.settled.flatMap(({ texts = [] }) => texts);
  if (texts.length > 0) {
    await carryOut(call, {
      editOnly: true,
      edit(machine) {
        recordNotSecrets(machine, branch.kit, texts);
        return { scopes: [] };
      },
    });
  }
  const manifests = withheld.length > 0 ? await manifestsNaming(branch, names, withheld) : [];
  return { names: [...withheld, ...manifests], doubts: gate.withheld };
}

/** Checks every version of every file in the commits that the remote lacks: a later commit takes nothing out of history. */
export async function checkUnpushed(call: Call, branch: Branch, tip: string | undefined): Promise<void> {
  if (!await branch.head()) return;
  // A dry run has not fetched the tip.
  const known = branch.remoteBranches.map((name) => `refs/remotes/${branch.remote}/${name}`);
  const range = ["--ignore-missing", "HEAD", "--not", ...known, ...tip ? [tip] : []];
  const format = ["--format=", "--raw", "-c", "-z", "--root", "--no-abbrev", "--no-renames", "--no-show-signature"];
  const log = await branch.git(["log", ...format, ...range, "--"]);
  const gate = gateOf(call, branch);
  const doubts: Doubt[] = [];
  const files = [...log.matchAll(/:[:\d ]*100\d{3} ((?:\w{40,} )+?)(\w{40,}) [AMT]+\0([^\0]+)/g)];
  let blobs: (Uint8Array | undefined)[] = [];
  for (const [index, [, parents = "", , name]] of files.entries()) {
    if (blobs.length === 0) {
      blobs = await branch.blobs(files.slice(index, index + BLOBS_AT_ONCE).map(([, , blob = ""]) => blob));
    }
    const file = { path: `${branch.root}/${name}`, bytes: blobs.shift() ?? new Uint8Array() };
    // A line of a merge is new only if none of its parents had it.
    const byParent = await Promise.all(parents.trim().split(" ").map((old) => newDoubts(gate, branch, file, old)));
    const isInAll = ({ line }: Doubt): boolean => byParent.every((each) => each.some((other) => other.line === line));
    doubts.push(...byParent[0]?.filter(isInAll) ?? []);
  }
  if (doubts.length === 0) return;
  const base = tip && await branch.ask("merge-base", "HEAD", tip);
  const back = gitCommand(branch.root, ...base ? ["reset", "--soft", base.slice(0, 12)] : ["update-ref", "-d", "HEAD"]);
  const first = `${back} takes back the unpushed commits, and keeps your files as they are.`;
  throw refusalOf(doubts, "nothing was pushed, because of what an unpushed commit holds", [first]);
}
