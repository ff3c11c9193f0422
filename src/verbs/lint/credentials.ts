import { basename } from "node:path";
import { orElseLater } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { onlyNamesSecret, secretFileKind } from "../../base/secret_files.ts";
import {
  credentialLevel,
  hasTokenShape,
  holdsToken,
  kindOfDotfile,
  kindOfText,
  type TextKind,
} from "../../base/secret_scan.ts";
import { credentialKeys, isCredential, type KeyPath } from "../../base/secrets.ts";
import { decodeLossily, tryDecode } from "../../base/text.ts";
import type { Inspection, Place } from "./inspection.ts";

const REMEDY = "Take it out. If it is only an example, list the file under ignore in lint.yaml.";

/** Reports each line that holds a credential. It is an error if the scanner is sure and `fails` agrees. */
function checkLines(
  inspection: Inspection,
  path: string,
  text: string,
  kind: TextKind,
  fails: (line: string) => boolean,
): void {
  for (const [index, line] of text.split("\n").entries()) {
    const isSure = credentialLevel(line, "settings") === "sure";
    if (!isSure && !credentialLevel(line, kind)) continue;
    const place = { path, line: index + 1 };
    if (isSure && fails(line)) inspection.add("error", place, "holds a credential, and this file is shared", REMEDY);
    else inspection.add("warning", place, "may hold a credential, and this file is shared", REMEDY);
  }
}

/** In an item or a mode only a known token's shape is an error, since the rest is often an example. */
export function checkTextCredentials(inspection: Inspection, path: string, text: string): void {
  checkLines(inspection, path, text, kindOfText(path), hasTokenShape);
}

/** `destination` is given where the file is installed as it is, so that its name there tells what it holds. */
export function checkDotfileCredentials(
  inspection: Inspection,
  path: string,
  bytes: Uint8Array,
  destination = "",
): void {
  const isText = tryDecode(bytes) !== undefined;
  checkLines(inspection, path, decodeLossily(bytes), kindOfDotfile(path), () => isText);
  const kind = secretFileKind(destination, "refuse");
  if (kind && !inspection.hasProblemIn(path)) {
    inspection.add("warning", { path }, `is installed as ${kind}, and this file is shared`, REMEDY);
  }
}

/** Warns of the values in a parsed file that import would leave out. Reading the file refuses the sure ones. */
export function checkLikelyCredentials(inspection: Inspection, data: unknown, at: (key: KeyPath) => Place): void {
  for (const key of credentialKeys(data, (value, name) => holdsToken(value, name) && !isCredential(value, name))) {
    const reason = `${key.join(".")} may hold a credential, and this file is shared`;
    inspection.add("warning", at(key), reason, REMEDY);
  }
}

/** Git also pushes the files that no profile installs, so those with the name of a secret file are read too. */
export async function checkStrayCredentials(inspection: Inspection): Promise<void> {
  const { machine: { disk, context: { env } }, folder } = inspection;
  if (!workTreeOf(disk, folder)) return;
  const listing = git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { env, cwd: folder });
  const listed = await orElseLater(listing, (error) => inspection.addFault(error, { path: folder }, "warning")) ?? "";
  for (const name of listed.split("\0").filter((each) => secretFileKind(`/${each}`))) {
    const [path, fails] = [`${folder}/${name}`, secretFileKind(`/${name}`, "fail") !== undefined];
    if (disk.status(path)?.type !== "file" || (!fails && inspection.hasProblemIn(path))) continue;
    const bytes = inspection.attempt({ path }, () => disk.bytes(path), fails ? "error" : "warning");
    const kind = onlyNamesSecret(basename(name)) ? "prose" : "settings";
    checkLines(inspection, path, (bytes && tryDecode(bytes)) ?? "", kind, () => fails);
  }
}
