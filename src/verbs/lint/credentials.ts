import { basename } from "node:path";
import { orElse, orElseLater } from "../../base/errors.ts";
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
import { notSecretRemedy, quotedValues } from "../../kit/not_secrets.ts";
import type { Inspection, Place } from "./inspection.ts";

const REMEDY = "Take it out. If it is only an example, list the file under ignore in lint.yaml.";

/** Whether the line was said to be no secret, or each value in it that looks like one. */
function isExcused({ notSecret }: Inspection, line: string, kind: TextKind): boolean {
  const rest = quotedValues(line).filter(({ value }) => notSecret(value))
    .reduce((text, { written }) => text.replace(written, '""'), line);
  return notSecret(line) || (rest !== line && !credentialLevel(rest, kind));
}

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
    if (isExcused(inspection, line, kind)) continue;
    const [place, remedy] = [{ path, line: index + 1 }, `Take it out. ${notSecretRemedy(path, index + 1)}`];
    if (isSure && fails(line)) inspection.add("error", place, "holds a credential, and this file is shared", remedy);
    else inspection.add("warning", place, "may hold a credential, and this file is shared", remedy);
  }
}

/** In an item or a mode only a known token's shape is an error, since the rest is often an example. */
export function checkTextCredentials(inspection: Inspection, path: string, text: string): void {
  checkLines(inspection, path, text, kindOfText(path), hasTokenShape);
}

/** A file of `ID.settings` or `ID.files`. Only what import is sure of is an error. */
export function checkAgentFileCredentials(
  inspection: Inspection,
  path: string,
  bytes = inspection.machine.disk.bytes(path),
): void {
  const [text, kind] = [tryDecode(bytes ?? new Uint8Array()) ?? "", kindOfText(path)];
  checkLines(inspection, path, text, kind, (line) => credentialLevel(line, kind) === "sure");
}

/** `destination` is given where the file is installed as it is, so that its name there tells what it holds. */
export function checkDotfileCredentials(
  inspection: Inspection,
  path: string,
  bytes: Uint8Array,
  destination = "",
): void {
  const [isText, kind] = [tryDecode(bytes) !== undefined, kindOfDotfile(path)];
  checkLines(inspection, path, decodeLossily(bytes), kind, (line) => isText && credentialLevel(line, kind) === "sure");
  const named = secretFileKind(destination, "refuse");
  if (named && !inspection.hasProblemIn(path)) {
    inspection.add("warning", { path }, `is installed as ${named}, and this file is shared`, REMEDY);
  }
}

/** Warns of the values in a parsed file that import would leave out. Reading the file refuses the sure ones. */
export function checkLikelyCredentials(inspection: Inspection, data: unknown, at: (key: KeyPath) => Place): void {
  const { notSecret, machine: { disk } } = inspection;
  const isLikely = (value: string, name: string): boolean =>
    holdsToken(value, name, notSecret) && !isCredential(value, name);
  for (const key of credentialKeys(data, isLikely)) {
    const { path, line = 1 } = at(key);
    if (notSecret(orElse(() => disk.text(path))?.split("\n")[line - 1] ?? "")) continue;
    const reason = `${key.join(".")} may hold a credential, and this file is shared`;
    inspection.add("warning", { path, line }, reason, `Take it out. ${notSecretRemedy(path, line)}`);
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
